package resample

import (
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
)

// Ladder sums a series over the intervals of the output tables, each from the one below it.
// It takes every rung on the way, so the last digit of a sum does not depend on which others are wanted.
type Ladder struct {
	rungs []rung // the first is the series itself
}

type rung struct {
	values []float64
	starts data.Grid
}

// Start takes a series whose stamps end its steps. The ladder keeps its memory.
func (l *Ladder) Start(values []float64, stamps data.Grid, bins data.Bins) {
	starts, skipped := bins.Starts(stamps)
	l.rungs = append(l.rungs[:0], rung{values: values[skipped:], starts: starts})
}

// Sum is that of an interval that [Fits] the series. It holds until the next start.
func (l *Ladder) Sum(interval data.Interval) []float64 {
	below := 0
	for _, next := range data.Intervals() {
		step := l.rungs[below].starts.Step
		if next.Step() <= step || next.Step() > interval.Step() || !Fits(step, next.Step()) {
			continue
		}
		if below == len(l.rungs)-1 {
			l.climb(next.Step())
		}
		below++
	}
	return l.rungs[below].values
}

func (l *Ladder) climb(step time.Duration) {
	top := l.rungs[len(l.rungs)-1]
	l.rungs = slices.Grow(l.rungs, 1)[:len(l.rungs)+1] // which keeps the memory of the last series' rung
	next := &l.rungs[len(l.rungs)-1]
	next.values = Sum(next.values, top.values, top.starts, step)
	next.starts = Grid(top.starts, step)
}
