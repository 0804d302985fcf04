// Package resample sums series over longer intervals, and averages them over households.
//
// Its grids label each row by its start, as [data.Bins.Starts] gives them.
package resample

import (
	"time"

	"github.com/etd-explorer/etd/data"
)

// Fits reports whether data with a step can be resampled to an interval.
func Fits(step, interval time.Duration) bool { return interval%step == 0 }

// Grid returns the labels of the intervals that some rows fall in.
func Grid(starts data.Grid, interval time.Duration) data.Grid {
	labels := data.Grid{Start: starts.Start.Floor(interval), Step: interval}
	if starts.Len > 0 {
		labels.Len = labels.Row(starts.Last()) + 1
	}
	return labels
}

// Sum returns the sum per interval, in out's memory. It is null unless every step has a value.
func Sum(out, values []float64, starts data.Grid, interval time.Duration) []float64 {
	to := Grid(starts, interval)
	out = data.Resize(out, to.Len)
	steps := int(interval / starts.Step)
	row := starts.Row(to.Start)
	for i := range out {
		sum := 0.0
		if row < 0 || row+steps > len(values) {
			sum = data.Null()
		} else {
			for _, v := range values[row : row+steps] {
				sum += v
			}
		}
		out[i] = data.Round12(sum)
		row += steps
	}
	return out
}

// Stamped is Sum for a series whose stamps end its steps. It also returns the intervals' labels.
func Stamped(out, values []float64, g data.Grid, bins data.Bins, interval time.Duration) ([]float64, data.Grid) {
	starts, skipped := bins.Starts(g)
	return Sum(out, values[skipped:], starts, interval), Grid(starts, interval)
}
