package analog

import (
	"math"

	"github.com/etd-explorer/etd/data"
)

// findUsual sets a piece's rows of w.rank to the mean root of its days, and of
// w.expected to their mean. With a total above 0, days that are near it weigh more.
func (w *worker) findUsual(p *piece, total float64) {
	roots := w.rank[p.at:][:p.Len()]
	means := w.expected[p.at:][:p.Len()]
	clear(roots)
	clear(means)
	weights := 0.0
	for _, day := range p.days {
		if total > 0 {
			off := unlike(day.total, total, total/floorParts) / halfWeightInPiece
			day.weight /= 1 + off*off
		}
		weights += day.weight
		if day.total == 0 {
			continue
		}
		for i, root := range w.flow.roots[day.from:][:len(roots)] {
			weighted := day.weight * float64(root)
			roots[i] += weighted
			means[i] += weighted * float64(root)
		}
	}
	for i := range roots {
		roots[i] /= weights
		means[i] /= weights
	}
}

// followEdges lets the rows next to a known value stay near it for a while.
func (w *worker) followEdges(p *piece) {
	const negligible = 0.01
	roots := w.rank[p.at:][:p.Len()]
	last := len(roots) - 1
	before := orZero(w.flow.root(p.From-1) - roots[0])
	after := orZero(w.flow.root(p.To) - roots[last])

	decay := math.Exp(-edgeFadesPerHour / float64(w.rowsPerHour))
	share := edgeShare
	for i := 0; i <= last && share > negligible; i++ {
		roots[i] += share * before
		roots[last-i] += share * after
		share *= decay
	}
}

// followMatches suits the usual course of a gap of one piece to its level, its edges and its best matches.
func (w *worker) followMatches(p *piece, matches []stretch) {
	roots := w.rank[:p.Len()]
	offset := 0.0
	for i, level := range w.levels {
		offset += (math.Sqrt(level) - roots[i]) / float64(len(roots))
	}
	for i := range roots {
		roots[i] += offset
	}
	w.followEdges(p)

	// Over a longer time, a match says more about the levels than about their order.
	twoHourSpans := float64(len(roots)) / float64(2*w.rowsPerHour)
	share := matchShare / math.Sqrt(max(twoHourSpans, 1))
	for i := range roots {
		roots[i] *= 1 - share
	}
	for _, s := range matches {
		for i, root := range w.flow.roots[s.from:][:len(roots)] {
			roots[i] += share * s.weight * float64(root)
		}
	}
}

// followClues turns w.rank from roots into values, and moves it and w.expected with the clues.
// Clues that tell nearly all, as the neighbours' PV does, also give the levels. So they do for the
// share of the gap that is unlike anything seen.
func (w *worker) followClues(pieces []piece, amount, unseen float64) {
	const negligible = 0.05 // a share that is not worth a sort
	share := 0.0            // of the levels that the clues give
	for _, p := range pieces {
		for i := p.at; i < p.at+p.Len(); i++ {
			if w.expected[i] == 0 && w.isDark(p.From+i-p.at) {
				w.rank[i] = math.Inf(-1) // which gets no level at all
				continue
			}
			usual := w.rank[i] * math.Abs(w.rank[i]) // a square that keeps the order of negative roots
			w.rank[i] = usual + p.explained*(w.base[i]-usual) + w.surprises[i]
			w.expected[i] = max(w.expected[i]+p.explained*(w.base[i]-w.expected[i])+w.surprises[i], 0)
		}
		share += math.Pow(p.explained, cluePower) * float64(p.Len()) / float64(len(w.values))
	}
	share = max(share, unseen)
	if unseen > 0 {
		w.followNeighbours(pieces, amount, unseen)
	}

	if scaleTo(w.expected, amount) && share > negligible {
		w.orderByTime()
		w.sorter.sort(w.order, w.expected)
		for place, row := range w.order {
			w.highestTold = max(w.highestTold, share*w.expected[row])
			w.levels[place] += share * (w.expected[row] - w.levels[place])
		}
	}
}

// followNeighbours moves w.expected and w.rank toward the neighbours' course, in a week that holds more than the
// home's days do, and as far as no clue explains it. Scaled up, a summer's hot water would be a winter's peak.
func (w *worker) followNeighbours(pieces []piece, amount, unseen float64) {
	own, _ := data.Sum(w.expected)
	var theirs float64
	for _, p := range pieces {
		for row := p.From; row < p.To; row++ {
			theirs += orZero(w.flow.neighbours(row))
		}
	}
	if own >= amount || theirs < data.Epsilon || !scaleTo(w.expected, amount) {
		return
	}
	for _, p := range pieces {
		if p.implied {
			continue
		}
		share := unseen * (1 - p.explained)
		for row := p.From; row < p.To; row++ {
			i := p.at + row - p.From
			course := w.flow.neighbours(row) * amount / theirs
			if !data.IsNull(course) && !math.IsInf(w.rank[i], -1) {
				w.expected[i] += share * (course - w.expected[i])
				w.rank[i] += share * (course - w.rank[i])
			}
		}
	}
}

// arrange sets w.values to the levels, in the order of the rows' rank.
func (w *worker) arrange(pieces []piece) {
	w.orderByTime()
	for _, p := range pieces {
		for row := p.From; row < p.To; row++ {
			i := p.at + row - p.From
			// The two directions take turns, so a row in which the other one runs ranks below all the rest.
			if opposite := w.opposite(row); opposite > 0 {
				w.rank[i] = min(w.rank[i], -w.flow.highest-opposite)
			}
		}
	}

	w.place(w.rank)
	if w.capAtProjectPeak(pieces) {
		w.place(w.values) // the capped rows fall back in the order, and others take their levels
	}
	for i, rank := range w.rank {
		if math.IsInf(rank, -1) {
			w.values[i] = 0
		}
	}
}

// opposite is the flow that goes the other way through the grid's meter or the battery's, as far as it is settled.
func (w *worker) opposite(row int) float64 {
	switch w.flow.index {
	case importFlow:
		return w.flows[exportFlow].filled(row)
	case exportFlow:
		return w.now(importFlow, row)
	case dischargeFlow:
		return w.flows[chargeFlow].filled(row)
	case chargeFlow:
		return w.now(dischargeFlow, row)
	}
	return 0
}

// place gives the levels to the rows in the order of their rank. Equal ones keep the order that they had.
func (w *worker) place(rank []float64) {
	w.sorter.sort(w.order, rank)
	for place, row := range w.order {
		w.values[row] = w.levels[place]
	}
}

// orderByTime puts the week's rows in w.order as they come.
func (w *worker) orderByTime() {
	w.order = data.Resize(w.order, len(w.values))
	for i := range w.order {
		w.order[i] = i
	}
}
