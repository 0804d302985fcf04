package faults

import (
	"fmt"
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// When a heat pump starts or the sun comes out, the grid's meter moves by as much.
// How far it truly moves tells the factor between the two meters.

// factorByWitness is the logarithm of how much more a channel counts in some hours than the other meters see of it.
// It is null if they do not see it clearly.
func (s *Sketcher) factorByWitness(c channel, hours span) float64 {
	switch {
	case c == heatPump, c == pv && s.seldomExports(hours):
		return s.factorBesideGrid(c, hours)
	case c == imports:
		if factor := s.factorBesideGrid(heatPump, hours); !data.IsNull(factor) {
			return -factor
		}
		return -s.factorByWitness(pv, hours)
	}
	return data.Null()
}

// factorBesideGrid fits the changes from hour to hour, which the home's daily habits hardly touch.
// It is null if they fit better an hour or two apart, since then a clock is wrong.
func (s *Sketcher) factorBesideGrid(c channel, hours span) float64 {
	factor, r := s.fitToGrid(c, hours, 0)
	if !(math.Abs(factor) > leastFactor) {
		return factor
	}
	for _, lag := range []int{-2, -1, 1, 2} {
		if _, lagged := s.fitToGrid(c, hours, lag); lagged > r {
			return data.Null()
		}
	}
	return factor
}

// fitToGrid also returns the correlation. The channel is taken some hours later than the grid.
func (s *Sketcher) fitToGrid(c channel, hours span, lag int) (factor, r float64) {
	const (
		fewestHours      = 48
		leastCorrelation = 0.3
		// The fit must be this many times its standard error.
		significant = 10
	)
	own := s.channel(c)
	if own.total == 0 || !s.knowsUse() {
		return data.Null(), 0
	}
	hours = hours.within(span{from: max(-lag, 0), to: s.hours - max(lag, 0)})
	if hours.len() < fewestHours {
		return data.Null(), 0
	}
	sign := 1.0
	if c == pv {
		sign = -1
	}
	seen := func(hour int) float64 { return sign*s.unmeteredAt(hour) + own.measured[hour] }

	var xx, xy, yy float64
	n := 0
	previous := seen(hours.from)
	for hour := hours.from + 1; hour < hours.to; hour++ {
		now := seen(hour)
		x := own.measured[hour+lag] - own.measured[hour+lag-1]
		y := now - previous
		previous = now
		if !data.IsNull(x + y) {
			xx += x * x
			xy += x * y
			yy += y * y
			n++
		}
	}
	r = xy / math.Sqrt(xx*yy)
	if n < fewestHours || !(r >= leastCorrelation) || float64(n)*r*r < significant*significant*(1-r*r) {
		return data.Null(), r
	}
	return math.Log(xx / xy), r
}

// isOfHabits reports a small factor of import in which the heat pump shows on the grid's meter as large as it is.
// The two could have the factor together, but then the PV would have it too.
func (s *Sketcher) isOfHabits(own scaled) bool {
	isByShape := own.channel == imports && own.witnesses == nil && !own.isExact && math.Abs(own.factor) < math.Log(5)
	if !isByShape || s.channel(pv).total == 0 || slices.Contains(own.meters, data.Solar) {
		return false
	}
	return math.Abs(s.factorBesideGrid(heatPump, s.hoursOf(own.Rows))) < leastFactor/2
}

// scaledByBalance finds a factor that has always been between a device's meter and the grid's.
// It also notes the devices that agree with the grid.
func (s *Sketcher) scaledByBalance() []scaled {
	// A battery hides part of the PV from the grid's meter, and a backup element adds to a heat pump.
	least := math.Log(1.7)
	for _, c := range []channel{heatPump, pv} {
		factor := s.factorBesideGrid(c, s.allHours())
		if besidePV := s.exportBesidePV(s.allHours()); c == pv && math.Abs(besidePV) <= least {
			factor = -besidePV
		}
		if math.Abs(factor) <= least {
			s.levels[c].agreesWithGrid = true
		}
		if !(math.Abs(factor) > least) || c == pv && factor > 0 && s.hasBattery() || s.changesHalfway(c, factor) {
			continue
		}
		always := scaled{Rows: impute.Rows{From: 1, To: s.Grid.Len}, channel: c, factor: nearestUsual(factor)}
		always.evidence = "its rises and falls show that much smaller or larger on the grid's meter"
		isOfGrid, isSure := s.isGridToBlame(c, factor)
		always.isUnsure = !isSure
		if isOfGrid {
			always.channel = imports
			always.factor = -always.factor
			always.evidence = fmt.Sprintf("the rises and falls of the %v show that much smaller or larger on it", c)
		}
		return []scaled{always}
	}
	return nil
}

// changesHalfway reports a factor that one half of the time clearly does not have.
func (s *Sketcher) changesHalfway(c channel, factor float64) bool {
	halves := []span{{to: s.hours / 2}, {from: s.hours / 2, to: s.hours}}
	return slices.ContainsFunc(halves, func(hours span) bool { return s.factorBesideGrid(c, hours)/factor < 0.5 })
}

// oddness is how far a channel's resolution in some hours is from the usual one. It is null if that is not known.
func (s *Sketcher) oddness(c channel, hours span) float64 {
	const usualQuantum = 0.001
	off := s.quantumIn(c, hours) - math.Log(usualQuantum)
	return math.Abs(off) + 100*math.Abs(math.Remainder(off, math.Ln10))
}

// isGridToBlame chooses between the grid's meter and a device's, which counts by a factor more.
// Wrong is the one with the odder resolution, or else the one that is further from a usual home.
func (s *Sketcher) isGridToBlame(c channel, factor float64) (isOfGrid, isSure bool) {
	// Homes differ by so much that only a large factor shows in their size, and only beyond this.
	const margin = 1.0
	if byQuantum := s.oddness(imports, s.allHours()) - s.oddness(c, s.allHours()); math.Abs(byQuantum) > leastFactor {
		return byQuantum > 0, true
	}
	offBy := func(c channel) float64 { return s.levels[c].top - s.typicalTop(c) }
	off := offBy(c) + offBy(imports)
	return off*factor < 0, math.Abs(factor) > math.Log(5) && math.Abs(off) > margin
}

// hasBattery reports one that no meter shows, by a connection that is often all but idle.
func (s *Sketcher) hasBattery() bool {
	const (
		idleShare  = 0.03 // of the mean flow
		leastShare = 0.05
	)
	if s.metersBattery() {
		return false
	}
	idleKWh := idleShare * (s.imported.total + s.exported.total) / float64(s.hours)
	idle := 0
	for hour := range s.hours {
		if s.flowAt(hour) < idleKWh {
			idle++
		}
	}
	return float64(idle) > leastShare*float64(s.hours)
}
