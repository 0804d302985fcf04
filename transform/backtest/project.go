package backtest

import (
	"maps"
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/resample"
)

// projectTotals gathers the homes of a project in one round.
type projectTotals struct {
	grid      data.Grid
	variables map[string]*variableTotals
}

type variableTotals struct {
	truth resample.Mean
	// errors has, per class of length and for All, each method's sum of filled − true in each row. It is null where nothing was hidden.
	errors map[int]*[NumMethods][]float32
}

func (p *projectTotals) addTruth(name string, grid data.Grid, truth []float64) {
	v := p.variables[name]
	if v == nil {
		v = &variableTotals{errors: map[int]*[NumMethods][]float32{}}
		v.truth.Reset(p.grid.Len)
		p.variables[name] = v
	}
	v.truth.Add(p.grid.Row(grid.Start), truth)
}

func (p *projectTotals) addErrors(c *hiddenCase, grid data.Grid) {
	v := p.variables[c.variable.name]
	for _, length := range []int{c.length, All} {
		if v.errors[length] == nil {
			v.errors[length] = &[NumMethods][]float32{}
			for method := range NumMethods {
				v.errors[length][method] = slices.Repeat([]float32{float32(data.Null())}, p.grid.Len)
			}
		}
		for method, filled := range c.filled {
			sums := v.errors[length][method][p.grid.Row(grid.Start):]
			for i, truth := range c.truth {
				if data.IsNull(truth) {
					continue
				} else if data.IsNull(float64(sums[i])) {
					sums[i] = 0
				}
				sums[i] += float32(filled[i] - truth)
			}
		}
	}
}

func (t *trial) scoreProject(project int64, p *projectTotals) {
	for _, name := range slices.Sorted(maps.Keys(p.variables)) {
		v := p.variables[name]
		truth := v.truth.Values(nil)
		for length, errors := range v.errors {
			var scores Scores
			for method := range scores {
				scores[method] = compareMeans(p.grid, truth, errors[method], v.truth.Counts())
			}
			t.record(Key{project, All, name, length}, &scores)
		}
	}
}

// compareMeans holds a project's true mean against the one with fills in the hidden rows.
func compareMeans(grid data.Grid, truth []float64, errors []float32, homes []int32) (s Score) {
	lowest := math.Inf(-1)
	truePeak := lowest
	filledPeak := lowest
	for from, to := 0, 0; from < grid.Len; from = to {
		to = min(grid.Row(grid.At(from).Floor(data.Day).Add(data.Day)), grid.Len)
		trueDay := lowest
		filledDay := lowest
		touched := false
		for row := from; row < to; row++ {
			filled := truth[row]
			if off := float64(errors[row]); !data.IsNull(off) {
				filled = filled + off/float64(homes[row])
				touched = true
				s.Mean.add(filled, truth[row])
			}
			if truth[row] > trueDay {
				trueDay = truth[row]
			}
			if filled > filledDay {
				filledDay = filled
			}
		}
		truePeak = max(truePeak, trueDay)
		filledPeak = max(filledPeak, filledDay)
		if touched {
			s.DailyPeak.add(filledDay, trueDay)
		}
	}
	s.Peak.add(filledPeak, truePeak)
	return s
}
