package appliance

import (
	"cmp"
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
)

// drying is heating that may be a dryer's.
type drying struct {
	block
	kWh, heatingKWh float64
	signs           int // how many things it does that only a dryer does
}

// dryings returns the cycles of tumble dryers, with a heater or with a heat pump.
func (h *home) dryings() (runs []run) {
	all := append(h.repeatedDryings(h.heaterDryings()), h.repeatedDryings(h.heatPumpDryings())...)
	slices.SortStableFunc(all, func(a, b run) int { return cmp.Compare(a.from, b.from) })
	for _, r := range all {
		if len(runs) == 0 || !runs[len(runs)-1].overlaps(r.span) {
			runs = append(runs, r)
		}
	}
	return runs
}

// repeatedDryings keeps those of a load that shows a dryer's signs most times, and runs no oftener than laundry.
func (h *home) repeatedDryings(all []drying) (runs []run) {
	const (
		leastShare  = 0.5
		leastPerDay = 0.1
		mostPerDay  = 2.0
		sameDryer   = 0.15
		afterWash   = 180.0 // minutes
	)
	for _, d := range all {
		around := d.widened(3 * week)
		first, _ := slices.BinarySearchFunc(all, around.from, func(d drying, from float64) int {
			return cmp.Compare(d.from, from)
		})
		count := 0.0
		signed := 0.0
		for _, other := range all[first:] {
			if other.from > around.to {
				break
			}
			if misfit(other.kW, d.kW) < sameDryer {
				count++
				signed += float64(min(1, other.signs))
			}
		}
		days := h.known(around.from, around.to) / day
		signs := d.signs
		if during(h.washes, span{d.from - afterWash, d.from}) > 0 {
			signs++
		}
		repeats := signed >= max(2, leastPerDay*days) && signed >= leastShare*count && count <= mostPerDay*(days+1)
		// A few days hold no repeats, so there it takes two signs.
		if repeats && signs > 0 || days < 7 && signs > 1 {
			runs = append(runs, run{d.span, d.kWh, d.heatingKWh, min(0.9, 0.6+0.15*float64(signs))})
		}
	}
	return runs
}

// heaterDryings returns the stretches in which one heater is on most of the time, for as long as a load takes.
func (h *home) heaterDryings() (all []drying) {
	const (
		leastKW      = 1.2
		warmingUp    = 8.0 // minutes before a thermostat first cuts out
		longestPause = 4.0
		shortest     = 20.0  // minutes
		longest      = 200.0 // minutes
		leastDuty    = 0.6
	)
	end := 0.0
	for _, first := range h.heating {
		if first.from < end || first.kW < leastKW || first.minutes() < warmingUp {
			continue
		}
		own := []block{first}
		last := first.to
		for _, b := range h.like(first.kW, first.from, first.from+longest) {
			if b.from < last+longestPause && b.to > last {
				own = append(own, b)
				last = b.to
			}
		}
		d := drying{block: first}
		d.span, d.heatingKWh = h.heated(own)
		duty := d.heatingKWh / d.block.kWh()
		if d.minutes() < shortest || d.minutes() > longest || duty < leastDuty {
			continue
		}
		reverses := h.reverses(d.block)
		if !reverses && h.heatsWater(first) {
			continue
		}
		end = d.to
		d.kWh = d.heatingKWh
		if reverses {
			d.signs++
		}
		if cooling, cools := h.coolDown(d.span); cools {
			d.signs++
			d.kWh += cooling.kWh()
			d.to = cooling.to
		}
		all = append(all, d)
	}
	return all
}

// heatsWater tells whether a block is in a dishwasher's cycle, or starts a wash.
func (h *home) heatsWater(b block) bool {
	beforeFilling := span{b.from - 3*fillingMinutes, b.from - 2*fillingMinutes}
	return during(h.dishes, b.span) > 0 || during(h.washes, b.span) > 0 && during(h.washes, beforeFilling) == 0
}

// reverses tells whether a heater cuts out for a moment at even times, as it does while a drum turns round.
func (h *home) reverses(b block) bool {
	const (
		leastDips  = 3
		dipMinutes = 0.08 // the least that a dip lacks, in minutes of the heater
		mostRagged = 0.15 // more is a thermostat
		evenWithin = 0.2
	)
	var spacings []float64
	last := data.Null()
	for row := h.row(b.from); row < h.row(b.to); row++ {
		at := float64(row) * h.step
		if (h.closed[row]-h.kW[row])*h.step > dipMinutes*b.kW && !(at-last < 1.5) {
			spacings = append(spacings, at-last)
			last = at
		}
	}
	usual := data.Median(spacings)
	even := 0
	for _, spacing := range spacings {
		if math.Abs(spacing-usual) <= max(h.step, evenWithin*usual) {
			even++
		}
	}
	return even >= leastDips && float64(even)*usual > b.minutes()/2 && h.ragged(b) < mostRagged
}

// coolDown returns the minutes in which the drum turns on with cold air after the heating, if it does.
func (h *home) coolDown(heating span) (b block, cools bool) {
	const (
		leastKW = 0.09 // of the drum's motor
		mostKW  = 0.4
		longest = 20.0 // minutes
	)
	turning := h.level(heating.to+h.step, heating.to+3, 0.5)
	aboveBefore := turning - h.level(heating.from-4, heating.from-h.step, 0.5)
	for at := heating.to + 3; at < heating.to+longest && aboveBefore > leastKW/2 && aboveBefore < mostKW; at++ {
		if kW := turning - h.level(at, at+2, 0.5); kW > leastKW {
			return block{span: span{heating.to, at}, kW: kW}, kW < mostKW
		}
	}
	return b, false
}

// heatPumps are those of dryers, as they start.
var heatPumps = loads{leastKW: 0.28, mostKW: 0.9, slopeKW: 0.06, longest: 260}

// heatPumpDryings returns the long plateaus of some hundred watts. Their sign is a steady climb as the air warms.
func (h *home) heatPumpDryings() (all []drying) {
	const (
		shortest   = 60.0 // minutes
		leastClimb = 0.15 // in the first hour, as a share of the power at the start
		mostClimb  = 0.9
	)
	edges := h.clearEdges(heatPumps)
	end := 0.0
	for i, rise := range edges {
		if rise.at < end || rise.kW < 0 || rise.kW > heatPumps.mostKW {
			continue
		}
		b := block{span: h.follow(rise, heatPumps.longest), kW: rise.kW}
		// The house may draw more by the end than at the start. So it ends with the last fall of its size
		// that leaves the house below its level, or else with the first.
		stops := false
		until := b.to + 2
		for _, fall := range edges[i+1:] {
			if fall.at > until {
				break
			}
			if -fall.kW > 0.9*rise.kW && -fall.kW < 2.2*rise.kW && (!stops || fall.after < rise.after) {
				b.to = fall.at
				stops = true
			}
		}
		if !stops || b.minutes() < shortest {
			continue
		}
		end = b.to
		d := drying{block: b}
		d.kWh = min(h.level(b.from, b.to, 0.35)-(rise.after-rise.kW), 2*rise.kW) * b.minutes() / 60
		if climb := h.creep(b.from+2, b.from+shortest) / b.kW; climb > leastClimb && climb < mostClimb {
			d.signs++
		}
		all = append(all, d)
	}
	return all
}

// creep returns by how many kW the power rises between two minutes, apart from loads that switch.
func (h *home) creep(from, to float64) float64 {
	const stride = 3.0 // minutes
	var changes []float64
	for at := from; at+2*stride <= to; at++ {
		changes = append(changes, h.meanKW(at+stride, at+2*stride)-h.meanKW(at, at+stride))
	}
	return data.Median(changes) * (to - from) / stride
}
