package plausible

import (
	"iter"
	"math"

	"github.com/etd-explorer/etd/data"
)

// rankBins cut the span of all values in parts. Counting in those is much quicker than sorting each fill.
const rankBins = 1 << 14

// Ranked returns the ranges of the values at some places among all that are not null, wherever in time they fall.
// Place 0 is the highest value. The places ascend, and stated has the stated value at each.
// A range's ends are right to a ten-thousandth of the span of all values.
func (f Fills) Ranked(values []float64, places []int, stated []float64) []Range {
	low, high := f.span(values)
	ranges := make([]Range, len(places))
	if len(f.rows) == 0 || !(high > low) {
		for i, v := range stated {
			ranges[i] = Range{Low: v, High: v}
		}
		return ranges
	}

	binWidth := (high - low) / (rankBins - 1)
	binOf := func(v float64) int { return int((high - v) / binWidth) }
	counts := make([]int32, rankBins)       // of the stated values
	moved := make([][Count]int32, rankBins) // what each fill adds to those
	for _, v := range values {
		if !data.IsNull(v) {
			counts[binOf(v)]++
		}
	}
	for row, changes := range f.valued(values, 0, len(values)) {
		own := &moved[binOf(values[row])]
		for fill, change := range changes {
			own[fill]--
			moved[binOf(values[row]+float64(change))][fill]++
		}
	}

	figures := make([]Figures, len(places))
	for fill := range Count {
		bin := -1
		passed := 0 // the values up to and with that bin
		for i, place := range places {
			for passed <= place && bin < rankBins-1 {
				bin++
				passed += int(counts[bin] + moved[bin][fill])
			}
			figures[i][fill] = max(stated[i]+float64(binOf(stated[i])-bin)*binWidth, low)
		}
	}
	for i, place := range places {
		ranges[i] = figures[i].Around(stated[i])
		if place == 0 {
			ranges[i] = f.Peak(values, 0, len(values))
		}
	}
	return ranges
}

// span runs from the lowest to the highest value that is stated, or that any fill gives.
func (f Fills) span(values []float64) (low, high float64) {
	low, high = data.Extremes(values)
	for row, changes := range f.valued(values, 0, len(values)) {
		for _, change := range changes {
			if v := values[row] + float64(change); v < low {
				low = v
			} else if v > high {
				high = v
			}
		}
	}
	return low, high
}

// Above is the range of the number of values over a threshold.
func (f Fills) Above(values []float64, threshold float64) Range {
	stated := 0.0
	for _, v := range values {
		if v > threshold {
			stated++
		}
	}
	var counts Figures
	data.Fill(counts[:], stated)
	for row, changes := range f.valued(values, 0, len(values)) {
		wasAbove := values[row] > threshold
		for fill, change := range changes {
			switch isAbove := values[row]+float64(change) > threshold; {
			case isAbove && !wasAbove:
				counts[fill]++
			case wasAbove && !isAbove:
				counts[fill]--
			}
		}
	}
	return counts.Around(stated)
}

// Trailing yields each row that has a stated mean, with that mean as each fill gives it.
// A mean is of the values in a window of rows that ends with its own.
func (f Fills) Trailing(values, means []float64, window int) iter.Seq2[int, *Figures] {
	return func(yield func(int, *Figures) bool) {
		var changed, figures Figures
		valued := 0.0
		var entered, left int // of f's rows
		move := func(row int, next *int, sign float64) {
			isChanged := *next < len(f.rows) && f.rows[*next] == row
			if isChanged {
				*next++
			}
			if data.IsNull(values[row]) {
				return
			}
			valued += sign
			if isChanged {
				for fill, change := range &f.changes[*next-1] {
					changed[fill] += sign * float64(change)
				}
			}
		}
		for row, mean := range means {
			move(row, &entered, 1)
			if row >= window {
				move(row-window, &left, -1)
			}
			if data.IsNull(mean) {
				continue
			}
			perValue := 1 / math.Max(valued, 1)
			for fill := range figures {
				figures[fill] = mean + changed[fill]*perValue
			}
			if !yield(row, &figures) {
				return
			}
		}
	}
}
