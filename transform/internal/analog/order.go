package analog

import (
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
)

// findUsual sets a piece's rows of w.rank to the mean root of its days, and of
// w.expected to their mean. With a total above 0, days that are near it weigh more.
func (w *worker) findUsual(p *piece, total float64) {
	const halfWeight = 0.3 // this far off, a day weighs half
	roots := w.rank[p.at:][:p.Len()]
	means := w.expected[p.at:][:p.Len()]
	clear(roots)
	clear(means)
	weights := 0.0
	for _, day := range p.days {
		if total > 0 {
			off := unlike(day.total, total, total/10) / halfWeight
			day.weight /= 1 + off*off
		}
		weights += day.weight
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
	roots := w.rank[p.at:][:p.Len()]
	last := len(roots) - 1
	before := orZero(w.flow.root(p.From-1) - roots[0])
	after := orZero(w.flow.root(p.To) - roots[last])
	decay := math.Exp(-2 / float64(w.hour)) // to a third in half an hour
	for i, share := 0, 0.5; i <= last && share > 0.01; i, share = i+1, share*decay {
		roots[i] += share * before
		roots[last-i] += share * after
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
	share := 0.6 / math.Sqrt(max(float64(len(roots))/float64(2*w.hour), 1))
	for i := range roots {
		roots[i] *= 1 - share
	}
	for _, s := range matches {
		for i, root := range w.flow.roots[s.from:][:len(roots)] {
			roots[i] += share * s.weight * float64(root)
		}
	}
}

// projectSize counts the homes that are usually behind the average at a piece's hours, this one included.
func (w *worker) projectSize(p *piece) (homes int) {
	for _, day := range p.days[:fewestDays] {
		homes = max(homes, w.flow.homes(day.from))
	}
	if !w.flow.meters[0].Counted {
		homes++
	}
	return homes
}

// varyInOutage moves toward the course of one real day as far as the neighbours
// are missing too. If all took their usual course, the project would peak too high.
// Every meter and every home takes the same day if it can, so they agree as they did then.
func (w *worker) varyInOutage(p *piece) {
	const (
		usuallyMissing = 0.2 // of the neighbours
		most           = 0.9 // the usual course still orders that day's equal values
	)
	homes := w.projectSize(p)
	roots := w.rank[p.at:][:p.Len()]
	if homes < 2 {
		return
	}
	day := -1
	for i := range roots {
		missing := 1 - float64(w.flow.homes(p.From+i))/float64(homes-1)
		if missing <= usuallyMissing {
			continue
		} else if day < 0 {
			day = w.sharedDay(p)
		}
		roots[i] += min((missing-usuallyMissing)/(1-usuallyMissing), most) * (w.flow.root(day+i) - roots[i])
	}
}

// sharedDay prefers the same weekday, on which all the home's flows are known.
func (w *worker) sharedDay(p *piece) (from int) {
	const weeks = 5
	for _, day := range p.days {
		if away := max(day.from-p.From, p.From-day.from) / w.day; away > 7*weeks {
			break
		} else if away%7 == 0 && w.allKnown(day.from, p.Len()) {
			return day.from
		}
	}
	return p.days[0].from
}

func (f *Filler) allKnown(from, rows int) bool {
	for i := range f.flows {
		if flow := &f.flows[i]; len(flow.meters) > 0 && flow.doubt(from, rows) >= unknownRow {
			return false
		}
	}
	return true
}

// capAtProjectPeak lowers rows of w.values where they would raise the project's
// peak of the day, and reports whether it did. A home's peak is likeliest then,
// but still unlikely, and every home with a gap would put it there.
func (w *worker) capAtProjectPeak(pieces []piece) (capped bool) {
	var averages []float64 // of the day
	var dayStart, dayEnd int
	var peak float64
	for _, p := range pieces {
		homes := w.projectSize(&p)
		for row := p.From; row < p.To; row++ {
			present := w.flow.homes(row)
			i := p.at + row - p.From
			if 2*present < homes || present == 0 || w.values[i] <= w.expected[i] {
				continue
			}
			if row >= dayEnd {
				dayEnd = w.next(row, data.Day)
				dayStart = max(dayEnd-w.day, 0)
				averages = w.averages(dayStart, min(dayEnd, w.grid.Len))
				_, peak = data.Extremes(averages)
			}
			// The other missing homes peak at random, so they add up as a square root.
			most := w.expected[i] + (peak-averages[row-dayStart])*float64(homes)/math.Sqrt(float64(max(homes-present, 1)))
			if w.values[i] > most {
				w.values[i] = most
				capped = true
			}
		}
	}
	return capped
}

// averages returns the project's average of the flow in some rows.
func (w *worker) averages(from, to int) []float64 {
	meters := w.flow.meters
	if len(meters) == 1 {
		return meters[0].Average[from:to]
	}
	w.summed = data.Resize(w.summed, to-from)
	for i := range w.summed {
		w.summed[i] = orZero(meters[0].Average[from+i]) + orZero(meters[1].Average[from+i])
	}
	return w.summed
}

// arrange sets w.values to the levels, in the order of the rows' rank.
func (w *worker) arrange(pieces []piece) {
	w.order = w.order[:0]
	for _, p := range pieces {
		for row := p.From; row < p.To; row++ {
			i := p.at + row - p.From
			// Import and export take turns.
			if opposite := w.opposite(row); opposite > 0 {
				w.rank[i] = min(w.rank[i], -w.flow.highest-opposite)
			}
			w.order = append(w.order, i)
		}
	}
	w.place(w.rank)
	if w.capAtProjectPeak(pieces) {
		w.place(w.values)
	}
	for i, rank := range w.rank {
		if math.IsInf(rank, -1) {
			w.values[i] = 0
		}
	}
}

// isDark reports whether a flow needs the sun, and nothing shows that it shines in a row.
func (w *worker) isDark(row int) bool {
	switch w.flow.index {
	case solarFlow:
		return !(w.flow.neighbours(row) > 0 || w.now(exportFlow, row) > 0)
	case exportFlow:
		return !(w.flow.neighbours(row) > 0 || w.flows[solarFlow].filled(row) > 0)
	}
	return false
}

// opposite is the flow that goes the other way through the grid's meter, as far as it is settled.
func (w *worker) opposite(row int) float64 {
	switch w.flow.index {
	case importFlow:
		return w.flows[exportFlow].filled(row)
	case exportFlow:
		return w.now(importFlow, row)
	}
	return 0
}

// place gives the levels to the rows in the order of their rank. Equal ones keep the order that they had.
func (w *worker) place(rank []float64) {
	// Sorting plain numbers is several times faster: the rank goes in the high half, and the place in the low.
	keys := data.Resize(w.keys, len(w.order))
	for place, row := range w.order {
		bits := math.Float32bits(float32(rank[row]))
		bits ^= uint32(int32(bits)>>31) | 1<<31 // now they order as the floats do
		keys[place] = uint64(bits)<<32 | uint64(place)
	}
	slices.Sort(keys)
	for place, key := range keys {
		keys[place] = uint64(w.order[uint32(key)])
	}
	for place, row := range keys {
		w.order[place] = int(row)
		w.values[row] = w.levels[place]
	}
	w.keys = keys
}
