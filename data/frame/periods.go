package frame

import (
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
)

// around is how many steps on either side of a stamp tell how long it lasts.
const around = 4

// Steps are alike if they differ by no more than one part in slack. That holds February and March together.
const slack = 8

// Alike reports whether two steps are the same but for a clock's jitter, or the lengths of days and months.
func Alike(a, b time.Duration) bool { return (a - b).Abs() <= min(a, b)/slack }

// Periods returns when the value at each of some stamps begins and ends. With closing set, a stamp is the end.
//
// A value lasts until the next stamp, unless that is further off than the step around it: then there is a gap.
// That step is the shortest one nearby, on whichever side has the longer, so that hours
// stay hours right up to where a file turns to quarters. Days and months are those of one of the zones.
func Periods(stamps []data.Stamp, closing bool, zones ...*time.Location) (starts, ends []data.Stamp) {
	shortest := func(from, to int) (step time.Duration) {
		for i := max(from, 0); i < min(to, len(stamps)-1); i++ {
			if next := time.Duration(stamps[i+1] - stamps[i]); step == 0 || next < step {
				step = next
			}
		}
		return step
	}
	way := 1
	if closing {
		way = -1
	}

	others := make([]data.Stamp, len(stamps))
	for i, stamp := range stamps {
		length := max(shortest(i-around, i), shortest(i, i+around), 1)
		next := i + way
		if next >= 0 && next < len(stamps) && time.Duration(stamps[next]-stamp).Abs() <= length+length/slack {
			others[i] = stamps[next]
		} else {
			others[i] = stepFrom(stamp, length, way, zones)
		}
	}
	if closing {
		return others, stamps
	}
	return stamps, others
}

// stepFrom goes a length forward or back. From a midnight, a day, a week or a month follows the calendar.
func stepFrom(stamp data.Stamp, length time.Duration, way int, zones []*time.Location) data.Stamp {
	for _, unit := range []data.TimeUnit{data.Days, data.Weeks, data.Months} {
		step := data.Length{Count: 1, Unit: unit}
		if !Alike(length, step.Duration()) {
			continue
		}
		for _, zone := range zones {
			isMidnight := stamp.Wall(zone)%data.Stamp(data.Day) == 0
			if other := step.Move(stamp, way, zone); isMidnight && other != data.NoStamp {
				return other
			}
		}
	}
	return stamp.Add(time.Duration(way) * length)
}

// Place gives the columns of one file's rows their periods. An empty cell is a gap, unless
// the column's values keep a longer step of their own, as hours do among quarters.
func Place(columns []*Column, closing bool, zones ...*time.Location) {
	if len(columns) == 0 {
		return
	}
	rows := columns[0].Stamps
	starts, ends := Periods(rows, closing, zones...)
	usual := usualLength(starts, ends)
	for _, c := range columns {
		present, values := c.Present()
		c.Stamps = starts
		c.Ends = ends
		c.Step = usual
		if len(present) == len(rows) || !hasOwnStep(present, rows) {
			continue
		}
		c.Stamps, c.Ends = Periods(present, closing, zones...)
		c.Values = values
		c.Step = usualLength(c.Stamps, c.Ends)
	}
}

// hasOwnStep reports whether four in five of some values lie in runs of even steps, of which some skip rows.
func hasOwnStep(present, rows []data.Stamp) bool {
	evenSteps := 0
	skipsRows := false
	for first := 0; first+1 < len(present); {
		step := time.Duration(present[first+1] - present[first])
		last := first + 1
		for last+1 < len(present) && Alike(time.Duration(present[last+1]-present[last]), step) {
			last++
		}
		if last-first >= around {
			evenSteps += last - first
			row, _ := slices.BinarySearch(rows, present[first])
			skipsRows = skipsRows || rows[row+1] != present[first+1]
		}
		first = last
	}
	return skipsRows && 5*evenSteps >= 4*(len(present)-1)
}

// usualLength is the median of a sample of some periods, or 0 for fewer than two.
func usualLength(starts, ends []data.Stamp) time.Duration {
	if len(starts) < 2 {
		return 0
	}
	const sample = 101
	var lengths []time.Duration
	for i := 0; i < len(starts); i += 1 + len(starts)/sample {
		lengths = append(lengths, time.Duration(ends[i]-starts[i]))
	}
	slices.Sort(lengths)
	return lengths[len(lengths)/2]
}

// periods returns when each value starts and ends. Ends is nil if all last the column's Step.
func (c *Column) periods() (starts, ends []data.Stamp) {
	if c.Step > 0 || c.Ends != nil {
		return c.Stamps, c.Ends
	}
	return Periods(c.Stamps, false)
}

// End returns when the last value's period ends, or data.NoStamp if there is none.
func (c *Column) End() data.Stamp {
	starts, ends := c.periods()
	switch {
	case len(starts) == 0:
		return data.NoStamp
	case ends == nil:
		return starts[len(starts)-1].Add(c.Step)
	default:
		return ends[len(ends)-1]
	}
}

// During is Within, and also has a value that began before the start and still lasts.
func (c *Column) During(start, end data.Stamp) *Column {
	placed := *c
	_, placed.Ends = c.periods()
	if before := placed.Within(data.NoStamp, start); before.End() > start {
		start = before.Stamps[len(before.Stamps)-1]
	}
	return placed.Within(start, end)
}

// Like returns a column without values that is like another, on those of the frame's rows that its own steps
// leave room for. Among rows of five minutes, an hourly column thus keeps one an hour, also in its gaps.
func (f *Frame) Like(c *Column, name string) *Column {
	like := *c
	like.Name = name
	like.Values = nil
	like.Shared = false
	if same(c.Stamps, f.Rows) {
		like.Stamps = f.Rows
		return &like
	}

	starts, ends := c.periods()
	like.Stamps = nil
	like.Ends = nil
	step := max(c.UsualStep(), 1)
	own := 0             // the column's first value at or after a row
	free := data.NoStamp // when the last row that was taken ends
	for _, row := range f.Rows {
		for own < len(starts) && starts[own] < row {
			own++
		}
		end := row.Add(step)
		switch {
		case own < len(starts) && starts[own] == row && ends != nil:
			end = ends[own]
		case own < len(starts) && starts[own] == row:
		case row < free.Add(-step/slack) && free != data.NoStamp:
			continue
		case own < len(starts):
			end = min(end, starts[own])
		}
		if n := len(like.Ends); n > 0 {
			like.Ends[n-1] = min(like.Ends[n-1], row)
		}
		like.Stamps = append(like.Stamps, row)
		like.Ends = append(like.Ends, end)
		free = end
	}
	if len(like.Stamps) == len(f.Rows) {
		like.Stamps = f.Rows
	}
	return &like
}
