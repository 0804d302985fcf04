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
	values := p.values()
	var before time.Duration
	for i := 1; i < len(p.Stamps) && usual > 0; i++ {
		gap := time.Duration(p.Stamps[i] - p.Stamps[i-1])
		if gap == 0 {
			continue
		}
		r.gaps++
		if (gap - before).Abs() <= gap/jitterShare {
			r.steady++
		}
		if gap == usual || gap > usual/2 && (gap-gap.Round(usual)).Abs() <= usual/jitterShare {
			r.onBeat++
		}
		if values[i] == values[i-1] {
			r.repeats++
		}
		if gap > usual*3/2 {
			r.long++
			if values[i-1] == 0 {
				r.longIdle++
			}
		}
		before = gap
	}
}

// isUneven reports rows that keep no pace: under half of the gaps are steady, under two thirds on the beat,
// and at least a tenth long.
func (r *rhythm) isUneven() bool {
	return 2*r.steady < r.gaps && 3*r.onBeat < 2*r.gaps && 10*r.long >= r.gaps
}

// restsWhenIdle reports that nine in ten long gaps start at 0.
func (r *rhythm) restsWhenIdle() bool { return 10*r.longIdle >= 9*r.long }

// hasFewLevels reports the values of a device that is on or off, or has a few stages.
func hasFewLevels(files []*points, rows int) bool {
	const mostLevels = 8
	var levels []float64
	for _, p := range files {
		for _, v := range p.values() {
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
	isPower := files[0].kind == kindPower
	if r.isUneven() {
		return r.gaps >= enoughGaps || isPower && r.repeats == 0 && r.gaps > 2
	}
	// A logger that polls on the beat may leave out each value that is as the last.
	onChange := isPower && r.repeats == 0 && r.gaps >= enoughGaps && r.long > 1
	return onChange && (r.restsWhenIdle() || hasFewLevels(files, r.gaps))
}

// longestHold returns for how long a value and an idle one can hold, before the silence is rather an outage.
func (p *points) longestHold() (usual, busy, idle time.Duration) {
	const (
		timesLong  = 20 // the time that nine in ten rows are within
		shortestOK = 15 * time.Minute
	)
	gaps := make([]time.Duration, 0, len(p.Stamps))
	repeats := false
	for i := 1; i < len(p.Stamps); i++ {
		gaps = append(gaps, time.Duration(p.Stamps[i]-p.Stamps[i-1]))
		repeats = repeats || p.values()[i] == p.values()[i-1]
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

// holdsForward reports that a value lasts up to the next row. Otherwise it is for the time since the one before.
func (p *points) holdsForward() bool {
	return p.marks == marksStart || p.marks == "" && p.kind == kindPower
}

// hold gives each point the time that its value lasts, and drops those that have none.
func (j *job) hold(p *points) {
	if len(p.Stamps) < 2 {
		p.Keep(func(int) bool { return false })
		return
	}
	p.Own()
	lengths := j.heldLengths(p)
	forward := p.holdsForward()
	var starts []data.Stamp
	p.Keep(func(i int) bool {
		if lengths[i] == 0 || data.IsNull(p.values()[i]) {
			return false
		}
		if forward {
			p.Stamps[i] = p.Stamps[i].Add(lengths[i])
		}
		starts = append(starts, p.Stamps[i].Add(-lengths[i]))
		return true
	})
	p.starts = starts
	if forward {
		j.report.note(p.home, p.name+" has a row at each change, and each value holds until the next row")
	} else {
		j.report.note(p.home, p.name+" has rows at uneven times, and each value is for the time since the row before")
	}
}

// heldLengths returns how long each value lasts. One beside an outage gets the usual length,
// and so does an amount at the end.
func (j *job) heldLengths(p *points) []time.Duration {
	usual, busy, idle := p.longestHold()
	low, high := data.Extremes(p.values())
	standby := 2 * standbyShare * max(-low, high)
	way := -1
	if p.holdsForward() {
		way = 1
	}

	lengths := make([]time.Duration, len(p.Stamps))
	for i, v := range p.values() {
		other := i + way
		if other < 0 || other == len(p.Stamps) {
			if p.kind == kindEnergy {
				lengths[i] = usual
			}
			continue
		}
		longest := busy
		if math.Abs(v) <= standby {
			longest = idle
		}
		lengths[i] = time.Duration(p.Stamps[other] - p.Stamps[i]).Abs()
		if lengths[i] > longest {
			lengths[i] = usual
			j.adjustPoint(silence, p, i)
		}
	}
	return lengths
}
