// Package resample sums series over longer intervals.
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
			sum = data.Null() // the series starts or ends inside this interval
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
func Stamped(
	out, values []float64, stamps data.Grid, bins data.Bins, interval time.Duration,
) (sums []float64, labels data.Grid) {
	starts, skipped := bins.Starts(stamps)
	return Sum(out, values[skipped:], starts, interval), Grid(starts, interval)
}
