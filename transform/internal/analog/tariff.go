package analog

import "github.com/etd-explorer/etd/data"

// tariff is which of the grid's two pairs of meters runs.
type tariff int

const (
	eitherTariff tariff = iota // not known, or the meter has none
	highTariff
	lowTariff
)

var tariffOf = [data.NumMeters]tariff{data.ImportHigh: highTariff, data.ExportHigh: highTariff, data.ImportLow: lowTariff, data.ExportLow: lowTariff}

var gridMeters = [...]data.Meter{data.ImportHigh, data.ImportLow, data.ExportHigh, data.ExportLow}

// tariffs tells the tariff of a row from the data, and not from a calendar:
// the hours differ by region, move with daylight saving, and yield to holidays.
type tariffs struct {
	*Filler
	// apart is false for a home whose pairs run at the same time.
	apart, likeNeighbours bool
}

func (t *tariffs) learn(f *Filler) {
	t.Filler = f
	var moved, told, compared, agreed int
	for row, stride := 0, f.sampleStride(1000); row < f.grid.Len; row += stride {
		own := t.seen(row)
		theirs := t.ofNeighbours(row)
		if f.flows[importFlow].root(row) > 0 {
			moved++
			if own != eitherTariff {
				told++
			}
		}
		if own != eitherTariff && theirs != eitherTariff {
			compared++
			if own == theirs {
				agreed++
			}
		}
	}
	t.apart = 4*told >= 3*moved
	t.likeNeighbours = compared > 0 && 100*agreed >= 99*compared
}

func onlyOne(can [3]bool) tariff {
	switch {
	case can[highTariff] == can[lowTariff]:
		return eitherTariff
	case can[highTariff]:
		return highTariff
	}
	return lowTariff
}

// seen goes by the home's own meters in a row: which moved, or else which can have.
func (t *tariffs) seen(row int) tariff {
	var moved, can [3]bool
	for _, id := range gridMeters {
		if m := &t.meters[id]; m.Series != nil && m.unsure[row] {
			can[tariffOf[id]] = true
		} else if m.Series != nil && m.Original[row] > 0 {
			moved[tariffOf[id]] = true
		}
	}
	if moved[highTariff] || moved[lowTariff] {
		return onlyOne(moved)
	}
	return onlyOne(can)
}

func (t *tariffs) ofNeighbours(row int) tariff {
	var moved [3]bool
	for _, id := range gridMeters {
		if m := &t.meters[id]; m.Series != nil && m.Average[row] > 0 {
			moved[tariffOf[id]] = true
		}
	}
	return onlyOne(moved)
}

// allows reports whether a meter can run in a row.
func (t *tariffs) allows(m data.Meter, row int) bool {
	if tariffOf[m] == eitherTariff || !t.apart {
		return true
	}
	at := t.at(row)
	return at == eitherTariff || at == tariffOf[m]
}

func (t *tariffs) at(row int) tariff {
	if t.likeNeighbours {
		if theirs := t.ofNeighbours(row); theirs != eitherTariff {
			return theirs
		}
	}
	// One row in which the running pair happens to stand still is no change of tariff.
	if own := t.seen(row); own != eitherTariff && (t.seen(max(row-1, 0)) == own || t.seen(min(row+1, t.grid.Len-1)) == own) {
		return own
	}
	// The first to have two of the nearest weeks wins, so that one holiday does not.
	// Failing that, other days of the same type vote too.
	var votes [3]int
	for _, days := range [...]int{7, 1} {
		for away := days * t.day; away <= min(farthestDay/7*days*t.day, t.grid.Len); away += days * t.day {
			for _, other := range [...]int{row - away, row + away} {
				if other >= 0 && other < t.grid.Len && (days == 7 || t.isWeekend(other) == t.isWeekend(row)) {
					then := t.seen(other)
					votes[then]++
					if then != eitherTariff && votes[then] == 2 {
						return then
					}
				}
			}
		}
	}
	return onlyOne([3]bool{highTariff: votes[highTariff] > 0, lowTariff: votes[lowTariff] > 0})
}
