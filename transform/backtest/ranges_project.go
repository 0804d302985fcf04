package backtest

import (
	"iter"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/impute"
	"github.com/etd-explorer/etd/transform/internal/plausible"
)

// projectFills gathers the plausible fills of a project's homes.
type projectFills struct {
	group *plausible.Group
	// errors is the homes' sum of filled − true in each row.
	errors []float64
}

// addFills counts a home in, and uses up its fills.
func (p *projectTotals) addFills(name string, grid data.Grid, r refilled) {
	v := p.variables[name]
	if v.fills == nil {
		v.fills = &projectFills{group: plausible.NewGroup(p.grid.Len), errors: make([]float64, p.grid.Len)}
	}
	f := v.fills
	offset := p.grid.Row(grid.Start)
	f.group.Add(r.fills.Resampled(r.stated, 0, 1), offset)
	for row, truth := range r.truth {
		if !data.IsNull(truth) {
			f.errors[offset+row] += r.stated[row] - truth
		}
	}
}

// dayPeaks holds the range of the highest value of a project's mean, on each day, against the true one.
func (f *projectFills) dayPeaks(grid data.Grid, truth []float64, homes []int32) (all tally) {
	weight := func(row int) float64 { return 1 / float64(homes[row]) }
	mean := refilled{stated: make([]float64, grid.Len), truth: truth, fills: f.group.Fills(weight)}
	for row := range truth {
		mean.stated[row] = truth[row] + f.errors[row]*weight(row)
	}
	for day := range daysOf(grid) {
		all.addUnlessTrivial(mean.peak(day))
	}
	return all
}

// daysOf yields the rows of each day on the dataset's clock.
func daysOf(grid data.Grid) iter.Seq[impute.Rows] {
	return func(yield func(impute.Rows) bool) {
		for from := 0; from < grid.Len; {
			midnight := grid.At(from).Floor(data.Day).Add(data.Day)
			to := min(grid.Row(midnight), grid.Len)
			if !yield(impute.Rows{From: from, To: to}) {
				return
			}
			from = to
		}
	}
}
