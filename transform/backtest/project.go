package backtest

import (
	"maps"
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/group"
)

// projectTotals gathers the homes of a project in one round.
type projectTotals struct {
	grid      data.Grid
	variables map[string]*variableTotals
}

type variableTotals struct {
	truth *group.Mean
	// errors is per class of length, and pooled.
	errors map[int]*errorSums
	// fills is nil unless the ranges of the project's peaks are scored.
	fills *projectFills
}

// errorSums has each method's sum of filled − true in each row. It is null where nothing was hidden.
type errorSums [NumMethods][]float32

func newProjectTotals(grid data.Grid) *projectTotals {
	return &projectTotals{grid: grid, variables: map[string]*variableTotals{}}
}

func (p *projectTotals) addTruth(name string, h *home, truth []float64) {
	if p.variables[name] == nil {
		p.variables[name] = &variableTotals{truth: group.NewMean(p.grid), errors: map[int]*errorSums{}}
	}
	p.variables[name].truth.Add(h.id, h.grid.Start, truth)
}

// addErrors takes a case with the stamps of its rows.
func (p *projectTotals) addErrors(c *hiddenCase, stamps data.Grid) {
	v := p.variables[c.variable.name]
	for _, class := range []int{c.class, pooled} {
		if v.errors[class] == nil {
			v.errors[class] = newErrorSums(p.grid.Len)
		}
		v.errors[class].add(c, p.grid.Row(stamps.Start))
	}
}

func newErrorSums(rows int) *errorSums {
	var sums errorSums
	for method := range sums {
		sums[method] = slices.Repeat([]float32{float32(data.Null())}, rows)
	}
	return &sums
}

func (e *errorSums) add(c *hiddenCase, offset int) {
	for method, filled := range c.filled {
		sums := e[method][offset:]
		for i, truth := range c.truth {
			if data.IsNull(truth) {
				continue
			}
			if data.IsNull(float64(sums[i])) {
				sums[i] = 0
			}
			sums[i] += float32(filled[i] - truth)
		}
	}
}

func (t *trial) scoreProject(project int64, p *projectTotals) {
	for _, name := range slices.Sorted(maps.Keys(p.variables)) {
		v := p.variables[name]
		truth := v.truth.Values(nil, group.Anyone{})
		for class, errors := range v.errors {
			var all scores
			for method := range all {
				all[method] = compareMeans(p.grid, truth, errors[method], v.truth.Counts())
			}
			t.record(key{project: project, home: pooled, variable: name, class: class}, &all)
		}
		if v.fills != nil {
			all := tallies{projectDayPeak: v.fills.dayPeaks(p.grid, truth, v.truth.Counts())}
			t.recordRanges(key{project: project, home: pooled, variable: name, class: pooled}, &all)
		}
	}
}

// peaks are the highest values so far of a mean with fills, and of the true one.
type peaks struct{ filled, truth float64 }

var noPeaks = peaks{filled: math.Inf(-1), truth: math.Inf(-1)}

// raise passes over nulls.
func (p *peaks) raise(filled, truth float64) {
	if filled > p.filled {
		p.filled = filled
	}
	if truth > p.truth {
		p.truth = truth
	}
}

// compareMeans holds a project's true mean, of some homes per row, against the one with fills in the hidden rows.
func compareMeans(grid data.Grid, truth []float64, errors []float32, homes []int32) score {
	var s score
	whole := noPeaks
	for rows := range daysOf(grid) {
		day := noPeaks
		hasHidden := false
		for row := rows.From; row < rows.To; row++ {
			filled := truth[row]
			if off := float64(errors[row]); !data.IsNull(off) {
				filled += off / float64(homes[row])
				hasHidden = true
				s.mean.add(deviationOf(filled, truth[row]))
			}
			day.raise(filled, truth[row])
		}
		if hasHidden {
			s.dailyPeak.add(deviationOf(day.filled, day.truth))
		}
		whole.raise(day.filled, day.truth)
	}
	s.peak.add(deviationOf(whole.filled, whole.truth))
	return s
}
