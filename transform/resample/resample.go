// Package resample sums series over longer intervals, and averages them over households.
package resample

import (
	"time"

	"github.com/etd-explorer/etd/data"
)

// Fits reports whether data with a step can be resampled to an interval.
func Fits(step, interval time.Duration) bool { return interval%step == 0 }

// Grid returns the labels of the intervals that a grid's rows fall in.
func Grid(g data.Grid, interval time.Duration) data.Grid {
	first, last := data.Label(g.Start, g.Step, interval), data.Label(g.Last(), g.Step, interval)
	return data.Grid{Start: first, Step: interval, Len: int((last-first)/data.Stamp(interval)) + 1}
}

// FirstRow returns the row of g at which the interval with a label starts. It may lie outside g.
func FirstRow(g data.Grid, label data.Stamp) int {
	return g.Row(label.Add(2*g.Step - data.BaseStep - 1))
}

// Sum returns the sum per interval, in out's memory. It is null unless every step has a value.
func Sum(out, values []float64, g data.Grid, interval time.Duration) []float64 {
	to := Grid(g, interval)
	out = data.Resize(out, to.Len)
	steps, row := int(interval/g.Step), FirstRow(g, to.Start)
	for i := range out {
		sum := 0.0
		if row < 0 || row+steps > len(values) {
			sum = data.Null()
		} else {
			for _, v := range values[row : row+steps] {
				sum += v
			}
		}
		out[i], row = data.Round12(sum), row+steps
	}
	return out
}
