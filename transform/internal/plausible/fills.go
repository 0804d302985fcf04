package plausible

import (
	"iter"
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
)

// Count is the number of fills. Their figures cut all numbers into 40 parts in which the truth is equally likely,
// so two parts at either end leave 90%.
const Count = 39

// Changes has what each fill adds to a stated value.
type Changes [Count]float32

func (c *Changes) add(other *Changes) {
	for fill := range c {
		c[fill] += other[fill]
	}
}

// Figures has one figure, as each fill gives it.
type Figures [Count]float64

// Range is where a figure lies with a chance of 90%, as far as imputation goes.
type Range struct{ Low, High float64 }

// Width is 0 if no fill changes the figure.
func (r Range) Width() float64 { return r.High - r.Low }

// Around returns the range of a figure. It always holds the stated one, which the stored fill gives.
func (f Figures) Around(stated float64) Range {
	const tail = (Count + 1) / 20 // the parts that make 5%
	slices.Sort(f[:])
	low := f[tail-1]
	high := f[Count-tail]
	// A peak cannot be under the highest measured value. If many fills end there, all 10% that miss are above it.
	if f[0] == f[2*tail-1] {
		high = f[Count-2*tail]
	}
	return Range{Low: min(tidy(low, stated), stated), High: max(tidy(high, stated), stated)}
}

// rounding is the share of a value within which it is known, since changes have seven digits.
const rounding = 1e-6

// tidy takes a figure that only rounding keeps from the stated one, or from 0, to be that.
func tidy(figure, stated float64) float64 {
	for _, exact := range [...]float64{stated, 0} {
		if math.Abs(figure-exact) <= rounding*math.Abs(stated) {
			return exact
		}
	}
	return figure
}

// Fills are the plausible fills of a series, as changes to its stated values. They share no memory with the series.
// The zero Fills changes nothing, and gives ranges of no width.
type Fills struct {
	rows    []int // that a fill may change, ascending
	changes []Changes

	// Unjudged counts the imputed rows that keep their stated value, since the home has measured nothing like them.
	// A range leaves out their doubt.
	Unjudged int
}

// IsEmpty reports whether no fill changes any row.
func (f Fills) IsEmpty() bool { return len(f.rows) == 0 }

// Between yields the rows from from up to to that a fill may change, with the changes.
func (f Fills) Between(from, to int) iter.Seq2[int, *Changes] {
	return func(yield func(int, *Changes) bool) {
		first, _ := slices.BinarySearch(f.rows, from)
		for i := first; i < len(f.rows) && f.rows[i] < to; i++ {
			if !yield(f.rows[i], &f.changes[i]) {
				return
			}
		}
	}
}

// valued is Between for the rows that have a value.
func (f Fills) valued(values []float64, from, to int) iter.Seq2[int, *Changes] {
	return func(yield func(int, *Changes) bool) {
		for row, changes := range f.Between(from, to) {
			if !data.IsNull(values[row]) && !yield(row, changes) {
				return
			}
		}
	}
}

// Totals returns the sum of the stated values in the rows from from up to to, and that sum with each fill.
// Nulls add nothing.
func (f Fills) Totals(values []float64, from, to int) (stated float64, totals Figures) {
	var sizes Figures // within whose rounding the changes of a closed gap cancel out
	for _, changes := range f.valued(values, from, to) {
		for fill, change := range changes {
			totals[fill] += float64(change)
			sizes[fill] += math.Abs(float64(change))
		}
	}

	stated, _ = data.Sum(values[from:to])
	for fill, change := range totals {
		totals[fill] = stated
		if math.Abs(change) > rounding*sizes[fill]+data.Epsilon {
			totals[fill] += change
		}
	}
	return stated, totals
}

// Total is the range of the sum of the rows from from up to to. Closed gaps that lie wholly in them add no width.
func (f Fills) Total(values []float64, from, to int) Range {
	stated, totals := f.Totals(values, from, to)
	return totals.Around(stated)
}

// Peaks returns the highest of the stated values in the rows from from up to to, and the highest with each fill.
// They are null if those rows have no value.
func (f Fills) Peaks(values []float64, from, to int) (stated float64, peaks Figures) {
	certain := math.Inf(-1) // the highest of the rows that no fill changes
	data.Fill(peaks[:], certain)
	next := from
	for row, changes := range f.Between(from, to) {
		certain = highest(certain, values[next:row])
		next = row + 1
		for fill, change := range changes {
			if v := values[row] + float64(change); v > peaks[fill] {
				peaks[fill] = v
			}
		}
	}
	certain = highest(certain, values[next:to])

	_, stated = data.Extremes(values[from:to])
	for fill := range peaks {
		peaks[fill] = max(peaks[fill], certain)
	}
	if data.IsNull(stated) {
		data.Fill(peaks[:], stated)
	}
	return stated, peaks
}

// highest passes over nulls.
func highest(high float64, values []float64) float64 {
	for _, v := range values {
		if v > high {
			high = v
		}
	}
	return high
}

// Peak is the range of the highest value in the rows from from up to to, wherever in them it falls.
func (f Fills) Peak(values []float64, from, to int) Range {
	stated, peaks := f.Peaks(values, from, to)
	return peaks.Around(stated)
}

// Resampled returns the fills of some sums, each of perSum rows, of which the first starts at a row that may be
// negative. A null sum gets no changes. It uses up f's memory.
func (f Fills) Resampled(sums []float64, first, perSum int) Fills {
	out := Fills{rows: f.rows[:0], changes: f.changes[:0], Unjudged: f.Unjudged}
	for row, changes := range f.Between(first, first+len(sums)*perSum) {
		sum := (row - first) / perSum
		last := len(out.rows) - 1
		switch {
		case data.IsNull(sums[sum]):
		case last >= 0 && out.rows[last] == sum:
			out.changes[last].add(changes)
		default:
			out.rows = append(out.rows, sum)
			out.changes = append(out.changes, *changes)
		}
	}
	return out
}
