package analog

import (
	"math"

	"github.com/etd-explorer/etd/data"
)

// levelBins are equally wide in the square root, so 0.8% of the highest value at most. A bin's number is a byte.
const levelBins = 256

// histogram is what the borrowed stretches say of a week's values, per bin. It is empty between weeks.
type histogram struct {
	flow        *flow
	binsPerRoot float32
	// bins has the number of rows to expect, their sum, and the chance that the week's peak is among them.
	bins [levelBins]struct{ rows, sum, peak float64 }
	// top is the highest bin that is in use.
	top uint8
}

// levelsFromMatches sets w.levels to the values that the rows of one piece should have between them,
// in ascending order. A stretch whose total is over the most is scaled down to that.
func (w *worker) levelsFromMatches(p *piece, matches []stretch, most float64) {
	h := w.histogram.of(w.flow)
	for _, s := range matches {
		scale := float32(math.Sqrt(most / max(s.total, most)))
		h.bins[h.add(s.from, p.Len(), s.weight, scale)].peak += s.weight
	}
	narrow(w.levels, h.share(w.levels))
}

// levelsFromDays sets w.levels for a week of several pieces, from the days of each.
func (w *worker) levelsFromDays(pieces []piece) {
	h := w.histogram.of(w.flow)
	w.addPieces(h, pieces)
	peak := h.share(w.levels)
	highest := w.levels[len(w.levels)-1]
	narrow(w.levels, peak+max(highest-peak, 0)/newRecordParts)
}

// of makes the bins span a flow's values.
func (h *histogram) of(flow *flow) *histogram {
	h.flow = flow
	h.binsPerRoot = float32((levelBins - 1) / math.Sqrt(flow.highest))
	return h
}

// loan is a stretch that the pieces of a week borrow, with the sum of their weights for it.
type loan struct {
	from, rows int
	weight     float64
	peak       uint8 // its highest bin
}

// addPieces counts in the stretches of several pieces. Those at one time of day mostly borrow the same ones,
// so each stretch is gone through once for all of them.
func (w *worker) addPieces(h *histogram, pieces []piece) {
	settle := func(l *loan) {
		if l.weight > 0 {
			h.add(l.from, l.rows, l.weight, 1)
		}
		*l = loan{}
	}
	// A stretch has its place by the time at which it starts, and takes that from any other.
	rowsPerPlace := uint32(max(pieceLength/w.grid.Step, 1))
	var peakBelow [levelBins]float64 // the chance that the week's peak is in a bin or a lower one
	data.Fill(peakBelow[:], 1)

	for _, p := range pieces {
		rows := p.Len()
		var peaks [levelBins]float64 // the weight of the piece's stretches that peak in each bin
		for _, s := range p.days {
			l := &w.loans[uint32(s.from)/rowsPerPlace%uint32(len(w.loans))]
			if l.from != s.from || l.rows != rows {
				settle(l)
				*l = loan{from: s.from, rows: rows, peak: h.peakOf(s.from, rows)}
			}
			l.weight += s.weight
			peaks[l.peak] += s.weight
		}
		// The week peaks below a value only if each of its pieces does.
		chance := 0.0
		for bin, weight := range &peaks {
			chance += weight
			peakBelow[bin] *= chance
		}
	}

	for i := range w.loans {
		settle(&w.loans[i])
	}
	lower := 0.0
	for bin, chance := range peakBelow[:int(h.top)+1] {
		h.bins[bin].peak = chance - lower
		lower = chance
	}
}

// add counts in some rows with their roots scaled, and returns their highest bin.
func (h *histogram) add(from, rows int, weight float64, scale float32) (highest uint8) {
	if h.flow.total(from, rows) == 0 {
		h.bins[0].rows += weight * float64(rows)
		return 0
	}
	// Equal values in a row are the rule for a device, and are slow to add to one bin singly.
	for roots := h.flow.roots[from:][:rows]; len(roots) > 0; {
		equal := 1
		for equal < len(roots) && roots[equal] == roots[0] {
			equal++
		}
		root := roots[0] * scale
		bin := uint8(root * h.binsPerRoot)
		h.bins[bin].rows += weight * float64(equal)
		h.bins[bin].sum += weight * float64(equal) * float64(root*root)
		highest = max(highest, bin)
		roots = roots[equal:]
	}
	h.top = max(h.top, highest)
	return highest
}

// peakOf is the highest bin of some rows.
func (h *histogram) peakOf(from, rows int) uint8 {
	if h.flow.total(from, rows) == 0 {
		return 0
	}
	// The bits of roots order as those do, but for the sign of -0.
	const sign = 1 << 31
	var highest uint32
	for _, root := range h.flow.roots[from:][:rows] {
		highest = max(highest, math.Float32bits(root)&^sign)
	}
	return uint8(math.Float32frombits(highest) * h.binsPerRoot)
}

// share pours the bins into the levels from the lowest up, so that each gets the mean of one row's worth of
// the borrowed values. It empties the histogram, and returns the peak to expect.
func (h *histogram) share(levels []float64) (peak float64) {
	clear(levels)
	row := 0
	room := 1.0 // that is left in that row
	used := h.bins[:int(h.top)+1]
	for i := range used {
		bin := &used[i]
		if bin.rows == 0 {
			continue
		}
		value := bin.sum / bin.rows
		peak += value * bin.peak

		left := bin.rows
		for ; left > room && row < len(levels)-1; row++ {
			levels[row] += value * room
			left -= room
			room = 1
		}
		levels[row] += value * left
		room -= left
	}
	clear(used)
	h.top = 0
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
