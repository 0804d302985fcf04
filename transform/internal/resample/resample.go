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
	whole := out
	// The series may start or end inside an interval.
	if before := -starts.Row(to.Start); before > 0 && len(out) > 0 {
		out[0] = data.Null()
		whole = out[1:]
		values = values[min(steps-before, len(values)):]
	}
	complete := min(len(values)/steps, len(whole))
	data.Fill(whole[complete:], data.Null())
	sumWhole(whole[:complete], values, steps)
	return out
}

// sumWhole works on four intervals at a time, since each addition waits for the one before it in its own.
func sumWhole(out, values []float64, steps int) {
	for ; len(out) >= 4; out = out[4:] {
		first := values[:steps]
		second := values[steps:][:steps]
		third := values[2*steps:][:steps]
		fourth := values[3*steps:][:steps]
		var a, b, c, d float64
		for i := range first {
			a += first[i]
			b += second[i]
			c += third[i]
			d += fourth[i]
		}
		out[0] = data.Round12(a)
		out[1] = data.Round12(b)
		out[2] = data.Round12(c)
		out[3] = data.Round12(d)
		values = values[4*steps:]
	}
	for i := range out {
		sum := 0.0
		for _, v := range values[i*steps:][:steps] {
			sum += v
		}
		out[i] = data.Round12(sum)
	}
}

// Stamped is Sum for a series whose stamps end its steps. It also returns the intervals' labels.
func Stamped(
	values []float64, stamps data.Grid, bins data.Bins, interval time.Duration,
) (sums []float64, labels data.Grid) {
	starts, skipped := bins.Starts(stamps)
	return Sum(nil, values[skipped:], starts, interval), Grid(starts, interval)
}
