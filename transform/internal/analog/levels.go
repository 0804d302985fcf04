package analog

import (
	"math"

	"github.com/etd-explorer/etd/data"
)

// levelBins are equally wide in the square root, so 0.8% of the highest value at most. A bin's number is a byte.
const levelBins = 256

// histogram is what the borrowed stretches say of a week's values, per bin.
type histogram struct {
	flow        *flow
	binsPerRoot float32
	// bins has the number of rows to expect, and their sum.
	bins [levelBins]struct{ rows, sum float64 }
	// peakBelow is the chance that the week's peak is in this bin or a lower one.
	peakBelow [levelBins]float64
}

// findLevels sets w.levels to the values that the rows should have between
// them, in ascending order. Each piece has a set of stretches with their weights.
// A stretch whose total is over the most is scaled down to that.
func (w *worker) findLevels(pieces []piece, sets [][]stretch, most float64) {
	h := histogram{flow: w.flow, binsPerRoot: float32((levelBins - 1) / math.Sqrt(w.flow.highest))}
	data.Fill(h.peakBelow[:], 1)
	if len(pieces) == 1 {
		h.addPiece(sets[0], func(s stretch) uint8 {
			return h.add(s.from, pieces[0].Len(), s.weight, float32(math.Sqrt(most/max(s.total, most))))
		})
	} else {
		w.addPieces(&h, pieces, sets)
	}
	peak := h.share(w.levels)
	if len(pieces) > 1 {
		highest := w.levels[len(w.levels)-1]
		peak += max(highest-peak, 0) / newRecordParts
	}
	narrow(w.levels, peak)
}

// loan is a stretch that the pieces of a week borrow, with the sum of their weights for it.
type loan struct {
	from, rows int
	weight     float64
	peak       uint8 // its highest bin
}

// addPieces counts in the stretches of several pieces. Those at one time of day mostly borrow the same ones,
// so each stretch is gone through once for all of them.
func (w *worker) addPieces(h *histogram, pieces []piece, sets [][]stretch) {
	settle := func(l *loan) {
		if l.weight > 0 {
			h.add(l.from, l.rows, l.weight, 1)
		}
		*l = loan{}
	}
	// A stretch has its place by the time at which it starts, and takes that from any other.
	rowsPerPlace := uint32(max(pieceLength/w.grid.Step, 1))
	for i, set := range sets {
		rows := pieces[i].Len()
		h.addPiece(set, func(s stretch) uint8 {
			l := &w.loans[uint32(s.from)/rowsPerPlace%uint32(len(w.loans))]
			if l.from != s.from || l.rows != rows {
				settle(l)
				*l = loan{from: s.from, rows: rows, peak: h.peakOf(s.from, rows)}
			}
			l.weight += s.weight
			return l.peak
		})
	}
	for i := range w.loans {
		settle(&w.loans[i])
	}
}

// addPiece notes where a piece may peak. Add counts in each of its stretches, and returns the highest bin of that.
func (h *histogram) addPiece(set []stretch, add func(stretch) uint8) {
	var peaks [levelBins]float64 // the weight of the stretches that peak in each bin
	for _, s := range set {
		peaks[add(s)] += s.weight
	}

	// The week peaks below a value only if each of its pieces does.
	chance := 0.0
	for bin, weight := range &peaks {
		chance += weight
		h.peakBelow[bin] *= chance
	}
}

// add counts in some rows with their roots scaled, and returns their highest bin.
func (h *histogram) add(from, rows int, weight float64, scale float32) (highest uint8) {
	if h.flow.total(from, rows) == 0 {
		h.bins[0].rows += weight * float64(rows)
		return 0
	}
	for _, root := range h.flow.roots[from:][:rows] {
		root *= scale
		bin := uint8(root * h.binsPerRoot)
		h.bins[bin].rows += weight
		h.bins[bin].sum += weight * float64(root*root)
		highest = max(highest, bin)
	}
	return highest
}

// peakOf is the highest bin of some rows.
func (h *histogram) peakOf(from, rows int) uint8 {
	if h.flow.total(from, rows) == 0 {
		return 0
	}
	var highest uint32 // the bits of roots order as those do
	for _, root := range h.flow.roots[from:][:rows] {
		highest = max(highest, math.Float32bits(root))
	}
	return uint8(math.Float32frombits(highest) * h.binsPerRoot)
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
