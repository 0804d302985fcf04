package appliance

import (
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
)

// heaters are the loads that heat water or air from a wall socket.
var heaters = loads{leastKW: 0.7, mostKW: 4, slopeKW: 0.09, longest: 240, misfit: 0.3, nesting: 0.04}

// sameHeater is the misfit up to which two blocks may be of one heater.
const sameHeater = 0.12

// home is a home's power with the heating blocks in it.
type home struct {
	*power
	edges   []edge
	heating []block // in order of their start. Two may be rival readings of the same power
	usual   float64 // how restless the home is while someone uses it

	dishes, washes []run // once they are found
}

func newHome(p *power) *home {
	h := &home{power: p, edges: heaters.edges(p.closed, p.step)}
	paired := heaters.blocks(h.edges)
	for _, b := range append(h.plateaus(paired), paired...) {
		b.kW = h.height(b)
		if b.kW > heaters.leastKW && b.kW < heaters.mostKW && p.known(b.from, b.to) > b.minutes()/2 {
			h.heating = append(h.heating, b)
		}
	}
	slices.SortStableFunc(h.heating, earlier)
	var before []float64
	for _, b := range h.heating {
		before = append(before, p.drumming(b.from-90, b.from-30))
	}
	if len(before) > 0 {
		h.usual = data.QuantileOf(before, 0.4)
	}
	return h
}

// plateaus returns the blocks that pairing misses because an edge came in stages or together with a kettle's.
// Each lasts from a rise until the power is back near where it was.
func (h *home) plateaus(paired []block) (blocks []block) {
	const sameEdge = 1.5 // minutes
	for i, rise := range h.edges {
		if rise.kW < 0 {
			continue
		}
		before := rise.after - rise.kW
		for _, fall := range h.edges[i+1:] {
			if fall.at-rise.at > heaters.longest {
				break
			}
			if fall.kW > 0 || fall.after > before+heaters.leastKW {
				continue
			}
			b := block{span{rise.at, fall.at}, min(rise.kW, -fall.kW), heaters.misfit}
			same := func(other block) bool { return math.Abs(other.to-b.to) < sameEdge }
			rivals := starting(paired, b.from-sameEdge, b.from+sameEdge)
			if !slices.ContainsFunc(rivals, same) && h.level(b.from, b.to, 0.2) > before+heaters.leastKW {
				blocks = append(blocks, b)
			}
			break
		}
	}
	return blocks
}

// height returns a block's power. Where its edges disagree, the level of its top above its two sides decides.
func (h *home) height(b block) float64 {
	const (
		agree    = 0.05 // misfit
		shortest = 3    // minutes
	)
	if b.misfit < agree || b.minutes() < shortest {
		return b.kW
	}
	top := h.quantile(h.closed, b.from+h.step, b.to-h.step, 0.35)
	before := h.level(b.from-3, b.from-h.step, 0.3)
	after := h.level(b.to+h.step, b.to+3, 0.3)
	if b.misfit < heaters.misfit {
		spread := b.kW * b.misfit / 2
		return data.Median([]float64{b.kW - spread, b.kW + spread, top - (before+after)/2})
	}
	return data.Median([]float64{b.kW, top - before, top - after})
}

// like returns the blocks that start between two minutes and may be of a heater of this power.
func (h *home) like(kW, from, to float64) (blocks []block) {
	for _, b := range starting(h.heating, from, to) {
		if misfit(b.kW, kW) < sameHeater {
			blocks = append(blocks, b)
		}
	}
	return blocks
}

// ragged returns the share of a block that is missing in short dips.
func (h *home) ragged(b block) float64 {
	sum, count := h.dips.between(h.row(b.from), h.row(b.to))
	return sum / max(1, count) / b.kW
}

// heated returns the time that blocks of one heater span, and their energy. Of rival readings the first counts.
func (h *home) heated(blocks []block) (whole span, kWh float64) {
	whole = blocks[0].span
	var counted []block
	for _, b := range blocks {
		if !slices.ContainsFunc(counted, func(other block) bool { return other.overlaps(b.span) }) {
			counted = append(counted, b)
			whole = span{min(whole.from, b.from), max(whole.to, b.to)}
			kWh += b.kWh() * max(0, 1-h.ragged(b))
		}
	}
	return whole, kWh
}

// follow returns the time from a rise until half of it is gone, up to so many minutes.
func (h *home) follow(rise edge, longest float64) span {
	last := h.row(rise.at + longest)
	end := min(h.row(rise.at)+1, last)
	for end < last && h.closed[end] > rise.after-rise.kW/2 {
		end++
	}
	return span{rise.at, float64(end) * h.step}
}

// clearEdges returns the switches of small loads that stand out from the home's usual change from step to step.
func (h *home) clearEdges(l loads) []edge {
	const (
		sample     = 5000 // steps
		aboveNoise = 2.5  // times the median change
	)
	changes := []float64{0}
	for row := 1; row < len(h.kW); row += 1 + len(h.kW)/sample {
		changes = append(changes, math.Abs(h.kW[row]-h.kW[row-1]))
	}
	l.leastKW = max(l.leastKW, aboveNoise*data.Median(changes))
	return l.edges(h.smooth, h.step)
}
