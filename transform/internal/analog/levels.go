package analog

import (
	"math"

	"github.com/etd-explorer/etd/data"
)

// levelBins are equally wide in the square root, so 0.8% of the highest value at most. A bin's number is a byte.
const levelBins = 256

// histogram is what the borrowed stretches say of a week's values, per bin.
type histogram struct {
	// bins has the number of rows to expect, and their sum.
	bins [levelBins]struct{ rows, sum float64 }
	// peakBelow is the chance that the week's peak is in this bin or a lower one.
	peakBelow [levelBins]float64
}

// findLevels sets w.levels to the values that the rows should have between
// them, in ascending order. Each piece has a set of stretches with their weights.
// A stretch whose total is over the most is scaled down to that.
func (w *worker) findLevels(pieces []piece, sets [][]stretch, most float64) {
	var h histogram
	data.Fill(h.peakBelow[:], 1)
	for i, set := range sets {
		h.add(w.flow, set, pieces[i].Len(), most)
	}
	peak := h.share(w.levels)
	if len(pieces) > 1 {
		highest := w.levels[len(w.levels)-1]
		peak += max(highest-peak, 0) / newRecordParts
	}
	narrow(w.levels, peak)
}

// add counts in the stretches of one piece, which each have some rows.
func (h *histogram) add(flow *flow, set []stretch, rows int, most float64) {
	binsPerRoot := float32((levelBins - 1) / math.Sqrt(flow.highest))
	var peaks [levelBins]float64 // the weight of the stretches that peak in each bin
	for _, s := range set {
		if s.total == 0 {
			h.bins[0].rows += s.weight * float64(rows)
			peaks[0] += s.weight
			continue
		}
		scale := float32(math.Sqrt(most / max(s.total, most)))
		highest := uint8(0)
		// Equal values in a row are the rule for a device, and are slow to add to one bin singly.
		for roots := flow.roots[s.from:][:rows]; len(roots) > 0; {
			equal := 1
			for equal < len(roots) && roots[equal] == roots[0] {
				equal++
			}
			root := roots[0] * scale
			weight := s.weight * float64(equal)
			bin := uint8(root * binsPerRoot)
			h.bins[bin].rows += weight
			h.bins[bin].sum += weight * float64(root*root)
			highest = max(highest, bin)
			roots = roots[equal:]
		}
		peaks[highest] += s.weight
	}

	// The week peaks below a value only if each of its pieces does.
	chance := 0.0
	for bin, weight := range peaks {
		chance += weight
		h.peakBelow[bin] *= chance
	}
}

// share pours the bins into the levels from the lowest up, so that each gets the mean of one row's worth of
// the borrowed values. It returns the peak to expect.
func (h *histogram) share(levels []float64) (peak float64) {
	clear(levels)
	row := 0
	room := 1.0 // that is left in that row
	peakInLower := 0.0
	for i, bin := range &h.bins {
		if bin.rows == 0 {
			continue
		}
		value := bin.sum / bin.rows
		peak += value * (h.peakBelow[i] - peakInLower)
		peakInLower = h.peakBelow[i]

		left := bin.rows
		for ; left > room && row < len(levels)-1; row++ {
			levels[row] += value * room
			left -= room
			room = 1
		}
		levels[row] += value * left
		room -= left
	}
	return peak
}

// narrow trims the ends of some levels, since many stretches together spread
// wider than any one. The peak is the one to expect from their own peaks.
func narrow(levels []float64, peak float64) {
	n := float64(len(levels))
	for row := range levels[:len(levels)-1] {
		// The lowest level moves up by lowestShare of the rows, and the cube makes that fade quickly above it.
		above := 1 - (float64(row)+0.5)/n
		place := float64(row) + lowestShare*n*above*above*above
		levels[row] = min(data.Quantile(levels, place/(n-1)), peak)
	}
	levels[len(levels)-1] = min(levels[len(levels)-1], peak)
}

// scaleTo makes values add up to a total, and reports whether it could. It cannot if all are 0.
func scaleTo(values []float64, total float64) bool {
	sum, _ := data.Sum(values)
	if sum < data.Epsilon {
		return false
	}
	for i := range values {
		values[i] *= total / sum
	}
	return true
}

// orZero is for terms of an estimate, in which what is not known adds nothing.
func orZero(v float64) float64 {
	if data.IsNull(v) {
		return 0
	}
	return v
}
