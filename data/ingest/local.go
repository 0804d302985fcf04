package ingest

import (
	"math"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
)

// change is a moment at which a zone's offset changes.
type change struct {
	at            data.Stamp
	before, after time.Duration
}

// walls are the times on the wall, from and up to, that the change skips or repeats.
func (c change) walls() (from, to data.Stamp) {
	return c.at.Add(min(c.before, c.after)), c.at.Add(max(c.before, c.after))
}

func changeAt(t time.Time) change {
	_, before := t.Add(-time.Second).Zone()
	_, after := t.Zone()
	return change{
		at:     data.StampOf(t),
		before: time.Duration(before) * time.Second,
		after:  time.Duration(after) * time.Second,
	}
}

// ToUTC converts the stamps of one series from a zone's wall clock, in place.
// Their order tells the two passes through autumn's repeated hour apart; guessed
// has the rows for which it cannot, which count as the first. A stamp in the
// hour that spring skips becomes data.NoStamp. With ends set, a stamp closes its step.
func ToUTC(stamps []data.Stamp, zone data.Zone, ends bool) (guessed []int) {
	var from, to data.Stamp // the wall times that have the offset in hand, and no doubt
	var offset time.Duration
	doubtful := map[change][]int{}
	for row, wall := range stamps {
		if wall == data.NoStamp {
			continue
		}
		if wall < from || wall >= to {
			var near change
			from, to, offset, near = periodOf(wall, zone, ends)
			if wall < from || wall >= to {
				doubtful[near] = append(doubtful[near], row)
				continue
			}
		}
		stamps[row] = wall.Add(-offset)
	}
	for c, rows := range doubtful {
		// A night that is in the file twice counts twice.
		for len(rows) > 0 {
			n := 1
			for n < len(rows) && rows[n] == rows[n-1]+1 {
				n++
			}
			guessed = append(guessed, c.convert(stamps, rows[:n], ends)...)
			rows = rows[n:]
		}
	}
	slices.Sort(guessed)
	return guessed
}

// convert takes some rows that follow each other in the hour that the change skips or repeats.
func (c change) convert(stamps []data.Stamp, rows []int, ends bool) (guessed []int) {
	earlier, later := c.neighbours(stamps, rows)
	isNewestFirst := later >= 0 && later < rows[0] || earlier > rows[0]
	if isNewestFirst {
		slices.Reverse(rows)
	}
	if c.after > c.before {
		c.skip(stamps, rows, ends)
		return nil
	}
	single := c.repeat(stamps, rows)
	if earlier >= 0 || later < 0 {
		return single
	}
	// A series that starts in the repeated hour and goes on after it starts in the second pass.
	for _, row := range single {
		stamps[row] = stamps[row].Add(c.before - c.after)
	}
	return nil
}

// neighbours returns the rows next to some that are from just before the change and from just after it, or -1.
func (c change) neighbours(stamps []data.Stamp, rows []int) (earlier, later int) {
	earlier = -1
	later = -1
	for _, row := range []int{rows[0] - 1, rows[len(rows)-1] + 1} {
		isStamped := row >= 0 && row < len(stamps) && stamps[row] != data.NoStamp
		if !isStamped || time.Duration(stamps[row]-c.at).Abs() >= data.Day {
			continue
		}
		if stamps[row] < c.at && earlier < 0 {
			earlier = row
		} else if stamps[row] >= c.at && later < 0 {
			later = row
		}
	}
	return earlier, later
}

// periodOf returns the nearest period in which wall times are plain, and the change that a time outside it lies in.
func periodOf(wall data.Stamp, zone data.Zone, ends bool) (from, to data.Stamp, offset time.Duration, near change) {
	w := wall.Time()
	t := time.Date(w.Year(), w.Month(), w.Day(), w.Hour(), w.Minute(), w.Second(), 0, zone.Location)
	_, seconds := t.Zone()
	start, end := t.ZoneBounds()
	from = math.MinInt64
	to = math.MaxInt64
	offset = time.Duration(seconds) * time.Second
	if !start.IsZero() {
		near = changeAt(start)
		_, from = near.walls()
		if ends && near.after < near.before {
			from++ // the first pass may end at 03:00 too
		}
	}
	if !end.IsZero() {
		next := changeAt(end)
		to, _ = next.walls()
		if wall >= to {
			near = next
		}
	}
	return from, to, offset, near
}

// skip keeps only a step that ends as the clock jumps, which some write as 02:00 and others as 03:00.
func (c change) skip(stamps []data.Stamp, rows []int, ends bool) {
	jump, _ := c.walls()
	around := stamps[max(rows[0]-1, 0):min(rows[0]+2, len(stamps))]
	endsThere := ends && stamps[rows[0]] == jump && !slices.Contains(around, c.at)
	for _, row := range rows {
		stamps[row] = data.NoStamp
		if endsThere && len(rows) == 1 {
			stamps[row] = c.at
		}
	}
}

// repeat gives each row its pass. It returns those whose time is there once, and that it took for the first.
func (c change) repeat(stamps []data.Stamp, rows []int) (guessed []int) {
	_, end := c.walls()
	var turns []int // where the clock goes back
	counts := map[data.Stamp]int{}
	seen := map[data.Stamp]int{}
	for i, row := range rows {
		counts[stamps[row]]++
		if i > 0 && stamps[row] < stamps[rows[i-1]] {
			turns = append(turns, i)
		}
	}
	for i, row := range rows {
		wall := stamps[row]
		// Hourly rows, and rows that are sorted by the wall clock, have each time twice running.
		second := 2*seen[wall] >= counts[wall] || wall == end && counts[wall] == 1
		seen[wall]++
		if len(turns) == 1 {
			second = i >= turns[0]
		} else if counts[wall] == 1 && !second {
			guessed = append(guessed, row)
		}
		stamps[row] = wall.Add(-c.before)
		if second {
			stamps[row] = wall.Add(-c.after)
		}
	}
	return guessed
}
