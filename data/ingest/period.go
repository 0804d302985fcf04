package ingest

import (
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
)

// periodWords stand between the two ends of a period. A dash without spaces is rather an offset from UTC.
var periodWords = []string{" to ", " tot ", " t/m ", " - ", " – "}

// parseMoment reads one, or the end of a period such as "2024-06-03 23:45 - 00:00".
func (style timeStyle) parseMoment(text string) (moment, bool) {
	if m, ok := style.parseUsual(text); ok {
		return m, true
	}
	for _, word := range periodWords {
		if from, to, isPeriod := strings.Cut(text, word); isPeriod {
			return style.parsePeriod(from, to)
		}
	}
	return moment{}, false
}

// parsePeriod takes none of whole days, whose last may or may not be a part of it.
func (style timeStyle) parsePeriod(from, to string) (moment, bool) {
	start, ok := style.parseUsual(from)
	if !ok || !strings.Contains(to, ":") {
		return start, false
	}
	end, hasDate := style.parseUsual(to)
	if !hasDate {
		clock, isZoned, ok := (&scanner{rest: to}).clock()
		if !ok || isZoned || start.zoned {
			return start, false
		}
		end = start
		end.Stamp = start.Floor(data.Day).Add(clock)
		if end.Stamp <= start.Stamp {
			end.Stamp = end.Add(data.Day)
		}
	}
	// Some end a period with its last minute or second, as in "12:00 to 12:59".
	const shortestRound = 5 * time.Minute
	if round := end.Add(time.Minute).Floor(shortestRound); round > end.Stamp && start.Add(2*time.Minute) < round {
		end.Stamp = round
	}
	return end, true
}
