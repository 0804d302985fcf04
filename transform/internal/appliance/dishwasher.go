package appliance

import (
	"cmp"
	"math"
	"slices"
)

// A dishwasher heats the water of its main wash, pumps it round for a time that its programme fixes, and heats
// again for the last rinse. A candidate is two blocks of one heater. TestFit gives the weights.
var dishwasher = machine{
	kind:    Dishwasher,
	propose: proposeDishes,
	clues: []evidence[*home]{
		{"any pair", 3.8, always[*home]},
		{"short first block", -2.8, func(_ *home, c *candidate) float64 { return ramp(c.first.minutes(), 8, 3) }},
		{"short last block", -9.4, func(_ *home, c *candidate) float64 { return ramp(c.last.minutes(), 9, 3) }},
		{"uneven blocks", -1.4, unevenBlocks},
		{"short pause", -1.5, func(_ *home, c *candidate) float64 { return ramp(c.pause(), 10, 3) }},
		{"long pause", -4.1, func(_ *home, c *candidate) float64 { return ramp(c.pause(), 40, 110) }},
		{"weak heater", -4.6, weakHeater},
		{"strong heater", -2.1, strongHeater},
		{"ragged blocks", -1.7, raggedBlocks},
		{"drum after", -4.9, func(h *home, c *candidate) float64 { return h.drumming(c.last.to, c.last.to+30) }},
		{"restless before", 1.4, func(h *home, c *candidate) float64 { return h.drummingBefore(c.first) }},
		{"more heating", -0.8, moreHeating},
		{"thermostat", -2.2, thermostat},
	},
	lessons: []evidence[*season]{
		{"any pair", 2.6, always[*season]},
		{"clues", 0.7, byClues},
		{"own heater", 1.1, (*season).ownHeater},
		{"kin", 1.5, (*season).kin},
		{"timer", 0.9, (*season).timer},
	},
	alike:   func(a, b *candidate) float64 { return blocksAlike(a, b) * pauseAlike(a, b) },
	hidden:  hiddenDishes,
	clear:   0.93,
	measure: measureDishes,
}

const (
	dishesApart = 15.0 // minutes on each side of the heating, to fill, dry and unload
	pumpKW      = 0.06 // too little to measure under a house, and about the mean of the recorded machines
)

func proposeDishes(h *home) (candidates []*candidate) {
	const (
		shortestPause = 2 // minutes
		longestPause  = 120
	)
	heatsWater := func(b block) bool { return b.kW > 1 && b.kW < 3.4 && b.minutes() > 3 && b.minutes() < 45 }
	for _, first := range h.heating {
		if !heatsWater(first) {
			continue
		}
		for _, last := range h.like(first.kW, first.to+shortestPause, first.to+longestPause) {
			if heatsWater(last) {
				candidates = append(candidates, newDishes(first, last))
			}
		}
	}
	return candidates
}

func newDishes(first, last block) *candidate {
	return &candidate{first: first, last: last, span: span{first.from, last.to}.widened(dishesApart)}
}

// pause returns the minutes between the two heating blocks.
func (c *candidate) pause() float64 { return c.last.from - c.first.to }

// Both kinds of machine heat with 1.8 to 2.3 kW. Hobs draw less, and kettles and boilers more.
func weakHeater(_ *home, c *candidate) float64   { return ramp(c.kW(), 1.8, 1.15) }
func strongHeater(_ *home, c *candidate) float64 { return ramp(c.kW(), 2.3, 3.1) }

// unevenBlocks tells an oven, which heats up once and then tops up, from two fillings of cold water.
func unevenBlocks(_ *home, c *candidate) float64 {
	return ramp(misfit(c.first.minutes(), c.last.minutes()), 0.4, 0.8)
}

// raggedBlocks tells heaters that pulse from one that stays on.
func raggedBlocks(h *home, c *candidate) float64 {
	return (ramp(h.ragged(c.first), 0.005, 0.05) + ramp(h.ragged(c.last), 0.005, 0.05)) / 2
}

// moreHeating grows with the heater's other blocks in and around the cycle.
func moreHeating(h *home, c *candidate) float64 {
	return math.Log(float64(max(1, len(h.like(c.kW(), c.first.from-40, c.last.to+40))-1)))
}

// thermostat counts the sides on which the heater goes on after about the same pause, as a programme's does not.
func thermostat(h *home, c *candidate) float64 {
	const (
		slack        = 0.4 // as a share of the pause
		longestBlock = 45  // minutes
	)
	reach := (1 + slack) * c.pause()
	count := 0.0
	for _, b := range h.like(c.kW(), c.first.from-reach-longestBlock, c.last.to+reach) {
		pause := max(b.from-c.last.to, c.first.from-b.to)
		if b.minutes() > 3 && math.Abs(pause-c.pause()) < slack*c.pause() {
			count++
		}
	}
	return min(count, 2)
}

// blocksAlike leaves the first block more room, since it depends on the load and on the tap water.
func blocksAlike(a, b *candidate) float64 {
	heater := heaterAlike(a, b)
	if heater == 0 {
		return 0
	}
	first := bell(misfit(a.first.minutes(), b.first.minutes()), 0.5)
	return heater * first * bell(misfit(a.last.minutes(), b.last.minutes()), 0.35)
}

func pauseAlike(a, b *candidate) float64 { return bell(a.pause()-b.pause(), a.pauseSlack()) }

// pauseSlack returns the minutes by which one programme's pauses differ.
func (c *candidate) pauseSlack() float64 { return 2 + 0.04*c.pause() }

// timer is the log of how much oftener such blocks have this very pause than they would by chance.
func (s *season) timer(c *candidate) float64 {
	const (
		byChance = 0.15 // the share of pauses that agree without a timer
		doubt    = 0.3  // pairs
	)
	timed := 0.0
	all := 0.0
	for _, peer := range s.peers {
		if !peer.overlaps(c.span) {
			alike := blocksAlike(c, peer)
			timed += alike * pauseAlike(c, peer)
			all += alike
		}
	}
	return math.Log((timed + doubt) / (byChance*all + doubt))
}

// hiddenDishes finds the home's usual programme where only one of its blocks stands clear of other loads.
func hiddenDishes(s *season, sure []*candidate) (found []*candidate) {
	const (
		leastRepeats = 2    // of the usual programme
		chance       = 0.78 // of such a cycle
	)
	repeats := func(c *candidate) (sum float64) {
		for _, other := range sure {
			sum += s.alike(c, other)
		}
		return sum
	}
	if len(sure) == 0 {
		return nil
	}
	usual := slices.MaxFunc(sure, func(a, b *candidate) int { return cmp.Compare(repeats(a), repeats(b)) })
	if repeats(usual) < leastRepeats {
		return nil
	}
	h := s.home
	try := func(c *candidate, supposed block) {
		if blocksAlike(c, usual) > 0.5 && h.mayHold(supposed, usual.pauseSlack()/2) && thermostat(h, c) == 0 {
			c.chance = chance
			found = append(found, c)
		}
	}
	for _, b := range h.like(usual.kW(), s.within.from, s.within.to) {
		// The block is the first or the last, and the programme tells where the other would be.
		last := usual.last.moved(b.to - usual.first.to)
		first := usual.first.moved(b.from - usual.last.from)
		try(newDishes(b, last), last)
		try(newDishes(first, b), first)
	}
	return found
}

// mayHold tells whether the house draws enough for a block throughout, and switches at one of its ends.
func (h *home) mayHold(b block, slack float64) bool {
	enough := h.level(b.from+slack, b.to-slack, 0.1) > b.kW
	on := h.level(b.from+slack, b.from+slack+1, 0.5) - h.level(b.from-slack-2, b.from-slack, 0)
	off := h.level(b.to-slack-1, b.to-slack, 0.5) - h.level(b.to+slack, b.to+slack+2, 0)
	return enough && max(on, off) > 0.75*b.kW && h.ragged(b) < 0.15
}

func measureDishes(h *home, chosen []*candidate) (runs []run) {
	const (
		ownHeater = 0.05 // a closer fit than sameHeater
		filling   = 3    // minutes
	)
	for _, c := range chosen {
		own := []block{c.first, c.last}
		for _, b := range h.like(c.kW(), c.from, c.to) {
			if misfit(b.kW, c.kW()) < ownHeater && b.to < c.to {
				own = append(own, b)
			}
		}
		r := run{sure: min(c.chance, surest)}
		r.span, r.heatingKWh = h.heated(own)
		r.span = span{max(c.from, r.from-filling), min(c.to, r.to+filling)}
		r.kWh = r.heatingKWh + pumpKW*r.minutes()/60
		runs = append(runs, r)
	}
	return runs
}
