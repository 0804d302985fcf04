package impute

import (
	"cmp"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
)

// Rows is the rows from From up to To.
type Rows struct{ From, To int }

// Len is the number of rows.
func (r Rows) Len() int { return r.To - r.From }

// Repeating finds where a meter repeats its reading between hourly updates: 24
// or more rises at least half an hour apart, of which two in three come about an
// hour, or a whole number of hours, after the one before. Each stretch starts and ends with a rise.
func Repeating(diffs []float64, step time.Duration) (stretches []Rows) {
	// A device on a daily timer has no rises that are one hour apart.
	const fewestRises, fewestHours = 24, 2
	hour := int(time.Hour / step)
	slack := hour / 12 // at 5 minutes, an update may fall on either side of a stamp
	for row := nextRise(diffs, 0); row < len(diffs) && hour >= 2; {
		first, last, rises, hours, regular := row, row, 1, 0, 0
		for row = nextRise(diffs, row+1); row < len(diffs) && row-last >= max(hour/2, 2); row = nextRise(diffs, row+1) {
			if apart := row - last; max(apart-hour, hour-apart) <= hour/4 {
				hours, regular = hours+1, regular+1
			} else if (apart+slack)%hour <= 2*slack {
				regular++
			}
			last, rises = row, rises+1
		}
		if rises >= fewestRises && hours >= fewestHours && 3*regular >= 2*rises {
			stretches = append(stretches, Rows{first, last + 1})
		}
		// No stretch can start within half a day before two rises in a row.
		for skip := 12 * hour; row+skip+1 < len(diffs) && diffs[row+skip] > 0 && diffs[row+skip+1] > 0; {
			row += skip
		}
	}
	return stretches
}

func nextRise(diffs []float64, from int) int {
	for i, d := range diffs[from:] {
		if d > 0 {
			return from + i
		}
	}
	return len(diffs)
}

// SpreadUpdates spreads each rise of a [Repeating] meter evenly over the hour
// that it is for, in a series that is filled. It returns the gaps in the memory
// given, with each of those hours as one.
func (s *Series) SpreadUpdates(step time.Duration, gaps []Gap) []Gap {
	var hours []Gap
	for _, rows := range Repeating(s.Original, step) {
		hours = s.spreadUpdates(hours, rows, int(time.Hour/step))
	}
	gaps = slices.AppendSeq(gaps[:0], s.Gaps())
	if len(hours) > 0 {
		gaps = append(slices.DeleteFunc(gaps, func(g Gap) bool { return g.Method&data.HourlyUpdate != 0 }), hours...)
		slices.SortFunc(gaps, func(a, b Gap) int { return cmp.Compare(a.From, b.From) })
	}
	return gaps
}

func (s *Series) spreadUpdates(hours []Gap, rows Rows, hour int) []Gap {
	// No earlier rise has a claim on the rows from free on.
	free, update := rows.From, rows.From
	for free > 1 && s.Original[free-1] == 0 {
		free--
	}
	for from, to := rows.From, 0; from < rows.To; from = to {
		jump, first, last := s.Original[from], from, from
		if to = from + 1; data.IsNull(jump) {
			// The readings around a gap are stale too, so its jump is for the updates inside it.
			to = s.endOfNulls(from)
			jump, first = s.Reading(to-1)-s.Reading(from-1), min(from+hour-1-(from-1-update)%hour, to-1)
			last = first + (to-1-first)/hour*hour
		} else if jump > 0 {
			update = from
		}
		gap, method := Gap{From: max(first+1-hour, free), To: last + 1, Jump: jump}, data.HourlyUpdate
		if gap.From-free <= hour/2 {
			gap.From = free // the update was late
		}
		switch {
		case jump >= 0 && jump < data.Epsilon:
		case jump > 0 && jump <= s.Limit*float64(gap.Rows()):
			if last > first {
				method |= data.LinearFill
			}
			s.set(free, to, 0, data.HourlyUpdate)
			s.set(gap.From, gap.To, data.Round10(jump/float64(gap.Rows())), method)
			hours, free = append(hours, s.measured(gap)), gap.To
		default:
			free = to
		}
	}
	return hours
}

// IsUpdates reports whether the gap is some hours of a [Repeating] meter in which no update was lost.
func (g Gap) IsUpdates() bool { return g.Method&^data.Analog == data.HourlyUpdate }

// updatesFrom takes hours that follow each other as one gap: the columns do not show where each ends.
func (s *Series) updatesFrom(from int) Gap {
	to := from + 1
	for to < len(s.Methods) && (s.Methods[to]^s.Methods[from])&^data.Analog == 0 {
		to++
	}
	gap := s.measured(Gap{From: from, To: to})
	gap.Jump = gap.Filled
	return gap
}
