package importer

import (
	"math"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
)

// rhythm counts the times between the rows of a series.
type rhythm struct {
	gaps int
	// steady are as long as the one before, onBeat a whole number of times the usual one, and long well over it.
	steady, onBeat, long int
	// repeats have the same value at both ends, and longIdle are long ones that start at 0.
	repeats, longIdle int
}

func (r *rhythm) add(p *points) {
	usual := p.parts[0].spacing
	var before time.Duration
	for i := 1; i < len(p.stamps) && usual > 0; i++ {
		gap := time.Duration(p.stamps[i] - p.stamps[i-1])
		if gap == 0 {
			continue
		}
		r.gaps++
		if (gap - before).Abs() <= gap/10 {
			r.steady++
		}
		if gap == usual || gap > usual/2 && (gap-gap.Round(usual)).Abs() <= usual/10 {
			r.onBeat++
		}
		if p.values[i] == p.values[i-1] {
			r.repeats++
		}
		if gap > usual*3/2 {
			r.long++
			if p.values[i-1] == 0 {
				r.longIdle++
			}
		}
		before = gap
	}
}

// hasFewLevels reports the values of a device that is on or off, or has a few stages.
func hasFewLevels(files []*points, rows int) bool {
	const mostLevels = 8
	var levels []float64
	for _, p := range files {
		for _, v := range p.values {
			if !data.IsNull(v) && !slices.Contains(levels, v) {
				levels = append(levels, v)
			}
			if len(levels) > min(mostLevels, rows/3) {
				return false
			}
		}
	}
	return true
}

// isHeld reports amounts or power that have a row when something changes, and not one for each step.
// A long time between two such rows is no gap.
func isHeld(files []*points) bool {
	if !files[0].isAmounts() {
		return false
	}
	var r rhythm
	for _, p := range files {
		r.add(p)
	}
	const enoughGaps = 6
	isPower := files[0].kind == Power
	if uneven := 2*r.steady < r.gaps && 3*r.onBeat < 2*r.gaps && 10*r.long >= r.gaps; uneven {
		return r.gaps >= enoughGaps || isPower && r.repeats == 0 && r.gaps > 2
	}
	// A logger that polls on the beat may leave out each value that is as the last.
	onChange := isPower && r.repeats == 0 && r.gaps >= enoughGaps && r.long > 1
	return onChange && (10*r.longIdle >= 9*r.long || hasFewLevels(files, r.gaps))
}

// longestHold returns for how long a value and an idle one can hold, before the silence is rather an outage.
func (p *points) longestHold() (usual, busy, idle time.Duration) {
	const (
		timesLong    = 20 // the time that nine in ten rows are within
		shortestOK   = 15 * time.Minute
		longestNight = 20 * time.Hour
	)
	gaps := make([]time.Duration, 0, len(p.stamps))
	repeats := false
	for i := 1; i < len(p.stamps); i++ {
		gaps = append(gaps, time.Duration(p.stamps[i]-p.stamps[i-1]))
		repeats = repeats || p.values[i] == p.values[i-1]
	}
	slices.Sort(gaps)
	busy = max(timesLong*min(gaps[len(gaps)*9/10], data.Day), shortestOK)
	idle = busy
	switch {
	case repeats: // such a logger also writes when nothing changes
	case p.meter == data.Solar || p.meter.IsImport():
		idle = longestNight
	default:
		idle = max(busy, 7*data.Day) // a device may well be off for days
	}
	return gaps[len(gaps)/2], busy, idle
}

// hold gives each row the time up to the next, or for stamps that mark the end, the time since the one before.
func (j *job) hold(p *points) {
	if len(p.stamps) < 2 {
		p.keep(func(int) bool { return false })
		return
	}
	forward := p.from.Time.Marks == Start || p.from.Time.Marks == "" && p.kind == Power
	usual, busy, idle := p.longestHold()
	highest := 0.0
	for _, v := range p.values {
		if math.Abs(v) > highest {
			highest = math.Abs(v)
		}
	}
	lengths := make([]time.Duration, len(p.stamps))
	for i, stamp := range p.stamps {
		other := i - 1
		if forward {
			other = i + 1
		}
		if other < 0 || other == len(p.stamps) {
			if p.kind == Energy {
				lengths[i] = usual
			}
			continue
		}
		longest := busy
		if math.Abs(p.values[i]) <= 2*standbyShare*highest {
			longest = idle
		}
		lengths[i] = time.Duration(p.stamps[other] - stamp).Abs()
		if lengths[i] > longest {
			lengths[i] = usual
			j.adjustPoint(silence, p, i)
		}
	}
	var starts []data.Stamp
	p.keep(func(i int) bool {
		if lengths[i] == 0 || data.IsNull(p.values[i]) {
			return false
		}
		if forward {
			p.stamps[i] = p.stamps[i].Add(lengths[i])
		}
		starts = append(starts, p.stamps[i].Add(-lengths[i]))
		return true
	})
	p.starts = starts
	if forward {
		j.report.note(p.home, p.name+" has a row at each change, and each value holds until the next row")
	} else {
		j.report.note(p.home, p.name+" has rows at uneven times, and each value is for the time since the row before")
	}
}
