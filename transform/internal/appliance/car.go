package appliance

import "slices"

const (
	leastChargerKW = 2.0  // a wall socket at 10 A gives 2.3
	mostChargerKW  = 24.0 // three phases at 32 A give 22
	wallboxKW      = 3.3  // more than an appliance draws from a socket

	// A shower, a boiler or an oven is done sooner.
	shortestCharge       = 60.0 // minutes
	shortestSocketCharge = 240.0
	leastChargeKWh       = 6.0
)

// charges returns the times that a car charges: a large, level load for hours, which comes back at the same power.
func (h *home) charges() (runs []run) {
	const (
		once  = 0.5 // how sure a charge is on its own
		again = 0.9 // and with another at its power
	)
	var blocks []block
	for _, rise := range h.edges {
		if rise.kW < leastChargerKW || len(blocks) > 0 && rise.at < blocks[len(blocks)-1].to {
			continue
		}
		if b, charges := h.chargeFrom(rise); charges {
			blocks = append(blocks, b)
		}
	}
	for _, b := range blocks {
		around := b.widened(2 * week)
		repeats := func(other block) bool { return other != b && misfit(b.kW, other.kW) < sameHeater }
		switch {
		case slices.ContainsFunc(starting(blocks, around.from, around.to), repeats):
			runs = append(runs, run{span: b.span, kWh: b.kWh(), sure: again})
		case h.known(around.from, around.to) < week:
			runs = append(runs, run{span: b.span, kWh: b.kWh(), sure: once})
		}
	}
	return runs
}

// chargeFrom follows a rise until half of it is gone, since a car that is nearly full tapers off.
func (h *home) chargeFrom(rise edge) (b block, charges bool) {
	const levelWithin = 0.12 // the share by which the lower part of the power may differ from the rise
	before := rise.after - rise.kW
	b.span = h.follow(rise, day)
	if b.minutes() < shortestCharge || b.minutes() > day-1 {
		return b, false
	}
	b.kW = h.level(b.from, b.to, 0.3) - min(before, h.level(b.from-30, b.from, 0.3))
	long := b.kW > wallboxKW || b.minutes() > shortestSocketCharge
	level := misfit(h.level(b.from, b.to, 0.15)-before, rise.kW) < levelWithin && h.ragged(b) < 0.02
	return b, long && level && b.kW < mostChargerKW && b.kWh() > leastChargeKWh
}
