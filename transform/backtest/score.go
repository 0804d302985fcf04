package backtest

import (
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
)

// pooled is the project, the home or the class of length of a key that is about them all.
const pooled = math.MinInt32

// key says what some scores are of.
type key struct {
	project, home int64
	variable      string // a Diff's name, or a derived column's
	class         int    // of length
}

// score is sums in the variable's unit, over hidden rows that had been measured.
type score struct {
	gaps  int
	truth float64
	// step adds up |filled − true|, and duration the same after sorting both within each gap.
	step, duration float64
	// The peaks add up the gaps' highest values.
	filledPeaks, truePeaks float64

	// These compare the project's mean with fills and without: in each step that has
	// a hidden value, in each such day's peak, and in the peak of the whole period.
	mean, dailyPeak, peak deviation
}

func (s *score) add(other score) {
	s.gaps += other.gaps
	s.truth += other.truth
	s.step += other.step
	s.duration += other.duration
	s.filledPeaks += other.filledPeaks
	s.truePeaks += other.truePeaks
	s.mean.add(other.mean)
	s.dailyPeak.add(other.dailyPeak)
	s.peak.add(other.peak)
}

// deviation is a sum of absolute errors, with that of the true values.
type deviation struct{ off, truth float64 }

func deviationOf(filled, truth float64) deviation {
	return deviation{off: math.Abs(filled - truth), truth: math.Abs(truth)}
}

func (d *deviation) add(other deviation) {
	d.off += other.off
	d.truth += other.truth
}

// percent is null if nothing was compared.
func (d deviation) percent() float64 { return 100 * (d.off / d.truth) }

// scores has each method's.
type scores [NumMethods]score

// record counts scores in under a key. Those of a whole project also count for all projects.
func (r *Result) record(k key, more *scores) {
	if r.scores[k] == nil {
		r.scores[k] = &scores{}
	}
	for method := range more {
		r.scores[k][method].add(more[method])
	}
	if k.home == pooled && k.project != pooled {
		k.project = pooled
		r.record(k, more)
	}
}

// score returns false if a method left a measured row without a value.
func (c *hiddenCase) score() (all scores, complete bool) {
	truth := data.Sorted(c.truth)
	if len(truth) == 0 {
		return all, false
	}
	for method, filled := range c.filled {
		s := &all[method]
		compared := make([]float64, 0, len(truth))
		for i, v := range c.truth {
			if !data.IsNull(v) {
				compared = append(compared, filled[i])
				s.truth += math.Abs(v)
				s.step += math.Abs(filled[i] - v)
			}
		}
		if data.IsNull(s.step) {
			return all, false
		}
		slices.Sort(compared)
		for i, v := range compared {
			s.duration += math.Abs(v - truth[i])
		}
		s.gaps = 1
		s.filledPeaks = compared[len(compared)-1]
		s.truePeaks = truth[len(truth)-1]
	}
	return all, true
}

func (t *trial) scoreHome(project int64, h *home, cases []*hiddenCase, totals *projectTotals, keepExamples bool) {
	const examplesPerLength = 2
	examples := map[key]int{}
	scoredStarts := map[int]bool{}
	for _, c := range cases {
		all, complete := c.score()
		if !complete {
			continue
		}
		scoredStarts[c.From] = true
		for _, id := range []int64{h.id, pooled} {
			for _, class := range []int{c.class, pooled} {
				t.record(key{project: project, home: id, variable: c.variable.name, class: class}, &all)
			}
		}
		grid := data.Grid{Start: h.grid.At(c.From), Step: h.grid.Step, Len: c.Len()}
		totals.addErrors(c, grid)

		own := key{project: project, home: h.id, variable: c.variable.name, class: c.class}
		hasUse := all[ETD].truth > 0
		if keepExamples && hasUse && examples[own] < examplesPerLength {
			t.Examples = append(t.Examples, c.example(t.rowOf(own, &all), grid))
			examples[own]++
		}
	}
	t.Stretches += len(scoredStarts)
}

// example keeps the fills in half the memory, which is precise enough for a plot.
func (c *hiddenCase) example(row Row, grid data.Grid) Example {
	e := Example{Row: row, Grid: grid, class: c.class}
	for method, filled := range c.filled {
		e.Filled[method] = make([]float32, len(filled))
		for i, v := range filled {
			e.Filled[method][i] = float32(v)
		}
	}
	return e
}
