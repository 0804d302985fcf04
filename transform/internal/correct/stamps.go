package correct

import (
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
)

// shift moves the stamps in a period.
type shift struct {
	data.Correction
	zone *time.Location
	// The zone has one offset during most days, and looking it up is slow.
	day       data.Stamp
	dayOffset time.Duration
}

func (s *shift) at(stamp data.Stamp) time.Duration {
	switch {
	case !s.Period.Holds(stamp):
		return 0
	case s.zone == nil:
		return s.By
	}
	offset := func(wall data.Stamp) time.Duration { return time.Duration(wall.FromWall(s.zone) - wall) }
	if day := stamp.Floor(data.Day); day != s.day {
		if offset(day) != offset(day.Add(data.Day)) {
			return s.By + offset(stamp)
		}
		s.day = day
		s.dayOffset = offset(day)
	}
	return s.By + s.dayOffset
}

// shifts add up.
type shifts []*shift

func shiftsAmong(corrections []data.Correction, applies func(data.Correction) bool) (all shifts) {
	for _, c := range corrections {
		if c.Verb != data.Shift || !applies(c) {
			continue
		}
		s := &shift{Correction: c, day: data.NoStamp}
		if c.Zone != "" {
			zone, _ := data.ParseZone(c.Zone) // it was checked when the line was read
			s.zone = zone.Location
		}
		all = append(all, s)
	}
	return all
}

// homeShifts are those of the whole table.
func homeShifts(corrections []data.Correction) shifts {
	return shiftsAmong(corrections, func(c data.Correction) bool { return len(c.Meters) == 0 })
}

func meterShifts(corrections []data.Correction, m data.Meter) shifts {
	return shiftsAmong(corrections, func(c data.Correction) bool { return c.IsAbout(m) })
}

// hasOwn reports whether any is for some meters only.
func (all shifts) hasOwn() bool {
	return slices.ContainsFunc(all, func(s *shift) bool { return len(s.Meters) > 0 })
}

func (all shifts) apply(stamp data.Stamp) data.Stamp {
	moved := stamp
	for _, s := range all {
		moved = moved.Add(s.at(stamp))
	}
	return moved
}

// period moves the bounds that are not open.
func (all shifts) period(p data.Period) data.Period { return mapBounds(p, all.apply) }

func mapBounds(p data.Period, move func(data.Stamp) data.Stamp) data.Period {
	if p.First != 0 {
		p.First = move(p.First)
	}
	if p.Last != 0 {
		p.Last = move(p.Last)
	}
	return p
}

// shiftsUnder returns those that move the rows of a correction.
func shiftsUnder(c data.Correction, applied []data.Correction) shifts {
	if len(c.Meters) > 0 {
		return meterShifts(applied, c.Meters[0])
	}
	return homeShifts(applied)
}

// AsSeen returns where the period of a correction lies in a corrected table.
func AsSeen(c data.Correction, applied []data.Correction) data.Period {
	return shiftsUnder(c, applied).period(c.Period)
}

// AsDelivered takes a correction whose period was seen in a corrected table, and gives it the delivered stamps.
func AsDelivered(c data.Correction, applied []data.Correction) data.Correction {
	all := shiftsUnder(c, applied)
	c.Period = mapBounds(c.Period, func(seen data.Stamp) data.Stamp {
		// The first guess is near enough to have the right shift, except within that shift of a change.
		guess := seen - (all.apply(seen) - seen)
		return seen - (all.apply(guess) - guess)
	})
	return c
}

// sources returns, for each row of the corrected grid, the delivered row or -1.
// Of two rows that come to one stamp, the later stays. It is nil if all rows keep their number.
func (all shifts) sources(delivered, corrected data.Grid) []int32 {
	if len(all) == 0 && delivered == corrected {
		return nil
	}
	sources := make([]int32, corrected.Len)
	data.Fill(sources, -1)
	keepsRows := delivered.Len == corrected.Len
	for source := range delivered.Len {
		row := corrected.Row(all.apply(delivered.At(source)))
		keepsRows = keepsRows && row == source
		if row >= 0 && row < corrected.Len {
			sources[row] = int32(source)
		}
	}
	if keepsRows {
		return nil
	}
	return sources
}

func leavesOutRows(c data.Correction) bool { return c.Verb == data.LeaveOut && len(c.Meters) == 0 }

// withoutLeftOut returns sources in which the rows that are left out altogether are -1.
func withoutLeftOut(sources []int32, delivered, corrected data.Grid, corrections []data.Correction) []int32 {
	if !slices.ContainsFunc(corrections, leavesOutRows) {
		return sources
	}
	kept := slices.Clone(sources)
	for row := len(sources); row < corrected.Len; row++ {
		kept = append(kept, int32(row))
	}
	for _, c := range corrections {
		if !leavesOutRows(c) {
			continue
		}
		for row, source := range kept {
			if source >= 0 && c.Period.Holds(delivered.At(int(source))) {
				kept[row] = -1
			}
		}
	}
	return kept
}

// Grid returns that of a corrected table. Shifts move it, and a period that is left out at either end shortens it.
func Grid(delivered data.Grid, corrections []data.Correction) (data.Grid, error) {
	if delivered.Len == 0 {
		return delivered, nil
	}
	for _, s := range shiftsAmong(corrections, func(data.Correction) bool { return true }) {
		if s.at(max(delivered.Start, s.Period.First))%delivered.Step != 0 {
			return delivered, lineError(s.Correction, "the home's steps are %s long", data.FormatDuration(delivered.Step))
		}
	}
	first, end, err := keptRows(delivered, corrections)
	if err != nil {
		return delivered, err
	}
	all := homeShifts(corrections)
	start := all.apply(delivered.At(first))
	last := all.apply(delivered.At(end - 1))
	// A shift of a part of the time can carry rows past the first or the last.
	for _, s := range all {
		if from, to := s.Period.Rows(delivered); max(from, first) < min(to, end) {
			start = min(start, all.apply(delivered.At(max(from, first))))
			last = max(last, all.apply(delivered.At(min(to, end)-1)))
		}
	}
	one := data.Grid{Start: start, Step: delivered.Step, Len: 1}
	return one.Union(data.Grid{Start: last, Step: delivered.Step, Len: 1})
}

// keptRows trims what is left out at the ends. The last row of that at the start stays, to say where the meters stand.
func keptRows(grid data.Grid, corrections []data.Correction) (first, end int, err error) {
	end = grid.Len
	for trimmed := true; trimmed; {
		trimmed = false
		for _, c := range corrections {
			from, to := c.Period.Rows(grid)
			atStart := from <= first+1 && to > first+1
			atEnd := from < end && to >= end
			switch {
			case !leavesOutRows(c) || from == to:
			case atStart && atEnd || atEnd && from <= first:
				return 0, 0, lineError(c, "it leaves nothing of the home; write \"exclude %d\"", c.Household)
			case atStart:
				first = to - 1
				trimmed = true
			case atEnd:
				end = from
				trimmed = true
			}
		}
	}
	return first, end, nil
}
