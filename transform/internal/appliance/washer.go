package appliance

import (
	"math"

	"github.com/etd-explorer/etd/data"
)

// A washing machine heats once, early on. Its drum turns and rests until the end, with a short spin after each
// rinse and a long one last. A candidate is one heating block. TestFit gives the weights.
var washer = machine{
	kind:    WashingMachine,
	propose: proposeWashes,
	clues: []evidence[*home]{
		{"any block", -3.7, always[*home]},
		{"short block", -5.7, func(_ *home, c *candidate) float64 { return ramp(math.Log2(c.first.minutes()), 3, 0.5) }},
		{"long block", -1.5, func(_ *home, c *candidate) float64 { return ramp(c.first.minutes(), 20, 45) }},
		{"weak heater", -2.9, weakHeater},
		{"strong heater", -2.6, strongHeater},
		{"ragged block", -1.4, func(h *home, c *candidate) float64 { return ramp(h.ragged(c.first), 0.02, 0.15) }},
		{"heats on", -1.6, heatsOn},
		{"dishwasher's", -2.9, func(h *home, c *candidate) float64 { return during(h.dishes, c.first.span) }},
		{"drum first", 1.6, func(h *home, c *candidate) float64 { return h.drumming(c.from, c.first.from) }},
		{"drum throughout", 4.2, func(h *home, c *candidate) float64 { return h.drumming(c.first.to, c.to) }},
		{"drum unbroken", 1.6, drumUnbroken},
		{"drum later", 5, func(h *home, c *candidate) float64 { return h.drumming(c.first.to+20, c.first.to+50) }},
		{"drum hidden", -2, drumHidden},
		{"restless before", -3.4, func(h *home, c *candidate) float64 { return h.drummingBefore(c.first) }},
		{"restless after", -2.7, func(h *home, c *candidate) float64 { return h.drumming(c.to, c.to+20) }},
		{"restless home", -5.8, func(h *home, _ *candidate) float64 { return h.usual }},
		{"motor", 0.7, motor},
		{"rinses", 3.2, rinses},
		{"last spin", 0.9, lastSpin},
	},
	lessons: []evidence[*season]{
		{"any block", 3.1, always[*season]},
		{"clues", 0.7, byClues},
		{"kin", 1, (*season).kin},
		{"other drum", -1.3, (*season).otherDrum},
		{"same spins", 6.9, (*season).sameSpins},
	},
	alike: func(a, b *candidate) float64 {
		return heaterAlike(a, b) * bell(misfit(a.first.minutes(), b.first.minutes()), 0.5)
	},
	clear:   0.6, // lower than a dishwasher's, as a restless house blurs every wash
	measure: measureWashes,
}

const (
	fillingMinutes = 4.0 // before the heater starts
	mostMotorKW    = 0.7 // in a spin. More is another load
)

func proposeWashes(h *home) (candidates []*candidate) {
	for _, b := range h.heating {
		if b.kW > 1.2 && b.kW < 3.3 && b.minutes() > 1.5 && b.minutes() < 60 {
			whole := span{b.from - fillingMinutes, h.washEnd(b)}
			candidates = append(candidates, &candidate{first: b, last: b, span: whole})
		}
	}
	return candidates
}

// drummingBefore returns how restless the house was before a wash that heats with this block.
func (h *home) drummingBefore(b block) float64 { return h.drumming(b.from-35, b.from-10) }

// washEnd returns when the drum comes to rest: the end of the stretch after the block that is more like turning
// than like resting.
func (h *home) washEnd(b block) float64 {
	const (
		shortest      = 20.0  // minutes
		longest       = 150.0 // minutes
		nextWash      = 35.0  // minutes after which such a block, with a drum after it, starts another wash
		leastContrast = 0.08
		patience      = 4.0 // restlessness times minutes: a longer rest is no soak
	)
	turning := h.drumming(b.to, b.to+30)
	resting := min(h.drummingBefore(b), h.usual)
	border := max((turning+resting)/2, resting+leastContrast)
	latest := b.to + longest
	for _, next := range h.like(b.kW, b.to+nextWash, latest) {
		if next.minutes() > b.minutes()/2 && next.minutes() > fillingMinutes && h.drumming(next.to, next.to+30) > border {
			latest = next.from - fillingMinutes
			break
		}
	}
	end := b.to + shortest
	most := 0.0
	for at := end; at < latest; at += 2 {
		sum, count := h.drum.between(h.row(b.to+shortest), h.row(at))
		gain := (sum - border*count) * h.step
		if gain > most {
			most = gain
			end = at
		}
		if gain < most-patience {
			break
		}
	}
	return end
}

// heatsOn grows with the heater's later blocks. A washing machine tops up only at first, and an oven goes on.
func heatsOn(h *home, c *candidate) float64 {
	return math.Log1p(float64(len(h.like(c.kW(), c.first.to+10, c.first.to+50))))
}

// drumUnbroken is how restless the stillest part of the main wash is.
func drumUnbroken(h *home, c *candidate) float64 {
	const part = 8.0 // minutes
	least := 1.0
	for at := c.first.to; at < c.first.to+20; at += part / 2 {
		least = min(least, h.drumming(at, at+part))
	}
	return least
}

// drumHidden tells that large loads switch all through the main wash, as in cooking.
func drumHidden(h *home, c *candidate) float64 {
	_, count := h.drum.between(h.row(c.first.to), h.row(c.first.to+30))
	return ramp(count*h.step, 20, 5)
}

// motor tells that the house draws more after the block than before it.
func motor(h *home, c *candidate) float64 {
	return ramp(h.level(c.first.to+1, c.first.to+20, 0.35)-h.level(c.first.from-20, c.first.from-6, 0.35), -0.05, 0.08)
}

// rinses grows with the bumps of a few minutes that spins make. They show where the drum's turns are too quick to.
func rinses(h *home, c *candidate) float64 {
	bumps := 0.3
	count := 1.0
	for at := c.first.to + 10; at < c.first.to+75; at++ {
		top := h.meanKW(at, at+2)
		up := top - h.meanKW(at-3, at-1)
		down := top - h.meanKW(at+3, at+5)
		if max(math.Abs(up), math.Abs(down)) < mostMotorKW {
			bumps += ramp(min(up, down), 0.015, 0.08)
			count++
		}
	}
	return math.Sqrt(bumps / count)
}

// lastSpin tells that the power rises for some minutes near the end, and then drops.
func lastSpin(h *home, c *candidate) float64 {
	const rinsingKW = 0.05 // the motor before the spin
	most := 0.0
	for at := c.to - 10; at < c.to+10; at++ {
		top := h.meanKW(at-3, at)
		spin := min(top-h.meanKW(at+2, at+6), top-h.meanKW(at-12, at-6)+rinsingKW)
		if spin > most && spin < mostMotorKW {
			most = spin
		}
	}
	return ramp(most, 0.05, 0.25)
}

func measureWashes(h *home, chosen []*candidate) (runs []run) {
	const (
		topUpMinutes = 25.0
		lowKW        = 0.04 // of a motor's mean, as in the recorded machines
		highKW       = 0.18
	)
	// Other small loads spoil one cycle's figure for the motor, but not the median of the home's.
	var motors []float64
	for _, c := range chosen {
		motors = append(motors, h.motorKW(c))
	}
	motorKW := lowKW + (highKW-lowKW)*ramp(data.Median(motors), lowKW, highKW)
	for _, c := range chosen {
		own := []block{c.first}
		for _, b := range h.like(c.kW(), c.from-fillingMinutes, min(c.to, c.first.to+topUpMinutes)) {
			if b.minutes() < topUpMinutes && during(h.dishes, b.span) == 0 {
				own = append(own, b)
			}
		}
		r := run{span: c.span, sure: min(c.chance, surest)}
		_, r.heatingKWh = h.heated(own)
		r.kWh = r.heatingKWh + motorKW*r.minutes()/60
		runs = append(runs, r)
	}
	return runs
}

// motorKW returns the mean power of a wash after its heating above the house's before and after, or null.
func (h *home) motorKW(c *candidate) float64 {
	rest := (h.level(c.from-15, c.from-2, 0.4) + h.level(c.to+2, c.to+15, 0.4)) / 2
	var above []float64
	for _, kW := range h.kW[h.row(c.first.to+1):h.row(c.to)] {
		if kW-rest < mostMotorKW {
			above = append(above, kW-rest)
		}
	}
	return data.Mean(above)
}
