package analog

import (
	"math"

	"github.com/etd-explorer/etd/data"
)

// levelBins are equally wide in the square root, so 0.8% of the highest value at most.
const levelBins = 256

// findLevels sets w.levels to the values that the rows should have between
// them, in ascending order. Each piece has a set of stretches with their weights.
// A stretch whose total is over the most is scaled down to that.
func (w *worker) findLevels(pieces []piece, sets [][]stretch, most float64) {
	var bins [levelBins]struct{ rows, sum float64 } // expected
	var below [levelBins]float64                    // the chance that the peak is in this bin or a lower one
	data.Fill(below[:], 1)
	perRoot := float32((levelBins - 1) / math.Sqrt(w.flow.highest))
	for i, set := range sets {
		var peaks [levelBins]float64
		for _, s := range set {
			if s.total == 0 {
				bins[0].rows += s.weight * float64(pieces[i].Len())
				peaks[0] += s.weight
				continue
			}
			scale := float32(math.Sqrt(most / max(s.total, most)))
			highest := uint8(0)
			// Equal values in a row are the rule for a device, and are slow to add to one bin singly.
			for roots := w.flow.roots[s.from:][:pieces[i].Len()]; len(roots) > 0; {
				n := 1
				for n < len(roots) && roots[n] == roots[0] {
					n++
				}
				root := roots[0] * scale
				weight := s.weight * float64(n)
				bin := uint8(root * perRoot)
				bins[bin].rows += weight
				bins[bin].sum += weight * float64(root*root)
				highest = max(highest, bin)
				roots = roots[n:]
			}
			peaks[highest] += s.weight
		}
		chance := 0.0
		for bin, weight := range peaks {
			chance += weight
			below[bin] *= chance
		}
	}

	// Each row gets the mean of its share of all the borrowed values.
	levels := w.levels
	row := 0
	room := 1.0
	var peak, lower float64
	clear(levels)
	for i, bin := range bins {
		if bin.rows == 0 {
			continue
		}
		value := bin.sum / bin.rows
		left := bin.rows
		peak += value * (below[i] - lower)
		lower = below[i]
		for ; left > room && row < len(levels)-1; row++ {
			levels[row] += value * room
			left -= room
			room = 1
		}
		levels[row] += value * left
		room -= left
	}
	if len(pieces) > 1 {
		// A long gap can set a new record, which no borrowed stretch shows.
		peak += max(levels[len(levels)-1]-peak, 0) / 3
	}
	narrow(levels, peak)
}

// narrow trims the ends of some levels, since many stretches together spread
// wider than any one. The peak is the one to expect from their own peaks.
func narrow(levels []float64, peak float64) {
	const lowestShare = 0.02
	n := float64(len(levels))
	for row := range levels[:len(levels)-1] {
		above := 1 - (float64(row)+0.5)/n
		levels[row] = min(data.Quantile(levels, (float64(row)+lowestShare*n*above*above*above)/(n-1)), peak)
	}
	levels[len(levels)-1] = min(levels[len(levels)-1], peak)
}

// scaleTo makes values add up to a total, unless all are 0.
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
