package faults

import (
	"fmt"
	"math"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// When a heat pump starts or the sun comes out, the grid's meter moves by as much.
// How far it truly moves tells the factor between the two meters.

// factorByWitness is the logarithm of how much more a channel counts in some hours than the other meters see of it.
// It is null if they do not see it clearly.
func (s *Sketcher) factorByWitness(c channel, hours span) float64 {
	switch c {
	case heatPump, pv:
		return s.factorBesideGrid(c, hours)
	case imports:
		if factor := s.factorBesideGrid(heatPump, hours); !data.IsNull(factor) {
			return -factor
		}
		return -s.factorBesideGrid(pv, hours)
	}
	return data.Null()
}

// factorBesideGrid fits the changes from hour to hour, which the home's daily habits hardly touch.
func (s *Sketcher) factorBesideGrid(c channel, hours span) float64 {
	const (
		fewestHours      = 48
		leastCorrelation = 0.3
		// The fit must be this many times its standard error.
		significant = 10
	)
	own := s.channel(c)
	if own.total == 0 || !s.knowsUse() {
		return data.Null()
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
		x := own.measured[hour] - own.measured[hour-1]
		y := now - previous
		previous = now
		if !data.IsNull(x + y) {
			xx += x * x
			xy += x * y
			yy += y * y
			n++
		}
	}
	r := xy / math.Sqrt(xx*yy)
	if n < fewestHours || !(r >= leastCorrelation) || float64(n)*r*r < significant*significant*(1-r*r) {
		return data.Null()
	}
	return math.Log(xx / xy)
}

// scaledByBalance finds a factor that has always been between a device's meter and the grid's.
// It also notes the devices that agree with the grid.
func (s *Sketcher) scaledByBalance() []scaled {
	// A battery hides part of the PV from the grid's meter, and a backup element adds to a heat pump.
	least := math.Log(1.7)
	for _, c := range []channel{heatPump, pv} {
		factor := s.factorByWitness(c, s.allHours())
		if math.Abs(factor) <= least {
			s.levels[c].agreesWithGrid = true
		}
		if !(math.Abs(factor) > least) || c == pv && factor > 0 && s.hasBattery() {
			continue
		}
		always := scaled{Rows: impute.Rows{From: 1, To: s.Grid.Len}, channel: c, factor: nearestUsual(factor)}
		always.evidence = "its rises and falls show that much smaller or larger on the grid's meter"
		if s.isGridToBlame(c, factor) {
			always.channel = imports
			always.factor = -always.factor
			always.evidence = fmt.Sprintf("the rises and falls of the %v show that much smaller or larger on it", c)
		}
		return []scaled{always}
	}
	return nil
}

// isGridToBlame chooses between the grid's meter and a device's, which counts by a factor more.
// Wrong is the one with the odder resolution, or else the one that is further from a usual home.
func (s *Sketcher) isGridToBlame(c channel, factor float64) bool {
	oddness := func(c channel) float64 {
		const usualQuantum = 0.001
		off := s.levels[c].usual.quantum - math.Log(usualQuantum)
		return math.Abs(off) + 100*math.Abs(math.Remainder(off, math.Ln10))
	}
	if byQuantum := oddness(imports) - oddness(c); math.Abs(byQuantum) > leastFactor {
		return byQuantum > 0
	}
	offBy := func(c channel) float64 { return s.levels[c].top - s.typicalTop(c) }
	return (offBy(c)+offBy(imports))*factor < 0
}

// hasBattery reports a home whose connection is often all but idle.
func (s *Sketcher) hasBattery() bool {
	const (
		idleShare  = 0.03 // of the mean flow
		leastShare = 0.05
	)
	idleKWh := idleShare * (s.imported.total + s.exported.total) / float64(s.hours)
	idle := 0
	for hour := range s.hours {
		if s.flowAt(hour) < idleKWh {
			idle++
		}
	}
	return float64(idle) > leastShare*float64(s.hours)
}
