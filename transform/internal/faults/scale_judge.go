package faults

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
)

// norm is what is usual for a channel in a project.
type norm struct {
	size
	top, perDay float64
	// spread is the standard deviation of the homes' levels.
	spread float64
	// quanta are the resolutions that many of the meters have.
	quanta []float64
}

func normOf(levels []*level) norm {
	const (
		perMedianDistance = 1.48 // standard deviations, estimated so that a few wrong homes do not count
		manyShare         = 0.15
	)
	var sizes []size
	var tops, perDay, distances []float64
	quanta := map[float64]int{}
	for _, own := range levels {
		sizes = append(sizes, own.usual)
		perDay = append(perDay, own.perDay)
		tops = append(tops, own.top)
		if !data.IsNull(own.usual.quantum) {
			quanta[own.usual.quantum]++
		}
	}
	n := norm{size: medianSize(sizes), top: data.Median(tops), perDay: data.Median(perDay)}
	for _, own := range sizes {
		distances = append(distances, math.Abs(data.Mean(own.minus(n.size).amounts())))
	}
	n.spread = perMedianDistance * data.Median(distances)
	for _, quantum := range slices.Sorted(maps.Keys(quanta)) {
		if count := quanta[quantum]; count > 1 && float64(count) >= manyShare*float64(len(levels)) {
			n.quanta = append(n.quanta, quantum)
		}
	}
	return n
}

// scaleFindings finds the factors that only the neighbours show.
func (p *project) scaleFindings() (findings []Finding) {
	norms := map[channel]norm{}
	for _, c := range []channel{imports, exports, pv, heatPump, heat} {
		var levels []*level
		for _, s := range p.homes {
			if s.hasSize(c) {
				levels = append(levels, s.levels[c])
			}
		}
		if len(levels) >= fewestHomes {
			norms[c] = normOf(levels)
		}
	}
	for _, s := range p.homes {
		if s.isScaledOrSwapped() {
			continue
		}
		var taken []data.Meter
		for _, c := range []channel{imports, pv, heatPump, heat} {
			if _, isKnown := norms[c]; !isKnown || !s.hasSize(c) || slices.Contains(taken, s.levels[c].meters[0]) {
				continue
			}
			if f, found := s.besideNeighbours(c, norms); found {
				findings = append(findings, f)
				taken = append(taken, f.Meters...)
			} else if c == pv {
				findings = append(findings, p.changesBesideNeighbours(s, c)...)
			}
		}
	}
	return findings
}

func (s *Sketch) hasSize(c channel) bool {
	return s.levels[c] != nil && !data.IsNull(s.levels[c].usual.peak)
}

// isScaledOrSwapped reports a home whose own data has shown more than the neighbours could.
func (s *Sketch) isScaledOrSwapped() bool {
	return slices.ContainsFunc(s.findings, func(f Finding) bool {
		return f.State == Open && (f.Kind == data.WrongScale || f.Kind == data.SwappedDirection ||
			f.Kind == data.Imbalance && f.Fix != nil)
	})
}

// factorByQuantum explains a resolution that few neighbours have, if the meter's amounts go with it. Else it is 0.
func (n norm) factorByQuantum(own *level) float64 {
	// Meters do differ by powers of ten in their resolution, so then the amounts must go this share of the way.
	const leastShare = 0.35
	level := data.Mean(own.usual.minus(n.size).amounts())
	var factors []float64
	for _, quantum := range n.quanta {
		factors = append(factors, own.usual.quantum-quantum)
	}
	if len(factors) == 0 || data.IsNull(own.usual.quantum) || slices.Contains(factors, 0) {
		return 0
	}
	factor := nearest(factors, level)
	isDecimal := math.Abs(factor-math.Round(factor/math.Ln10)*math.Ln10) < data.Epsilon
	goesAlong := min(level/factor, (own.top-n.top)/factor) > leastShare
	if math.Abs(level-factor) > max(3*n.spread, 1) || isDecimal && !goesAlong {
		return 0
	}
	return factor
}

// factorByLevel is for a meter whose standby, sum and peak are all far from its neighbours', and else 0.
// Homes differ fivefold by nature. A small or an empty one still has the odd hour of a kettle and a washer.
func (n norm) factorByLevel(own *level) float64 {
	off := append(own.usual.minus(n.size).amounts(), own.top-n.top)
	level := data.Mean(off)
	if math.Abs(level) < max(math.Log(5), 2.5*n.spread) || slices.ContainsFunc(off, func(v float64) bool {
		return v*math.Copysign(1, level) < math.Log(2.5)
	}) {
		return 0
	}
	if factor := likeliestUnit(level); (own.top-n.top)/factor > 0.6 {
		return factor
	}
	return 0
}

// besideNeighbours finds a factor that a meter has had from the start.
func (s *Sketch) besideNeighbours(c channel, norms map[channel]norm) (f Finding, found bool) {
	usual := norms[c]
	own := s.levels[c]
	factor := usual.factorByQuantum(own)
	evidence := "its smallest step differs by that factor from its neighbours', and its amounts go with that"
	if math.Abs(factor) < leastFactor {
		factor = usual.factorByLevel(own)
		evidence = fmt.Sprintf("it counts %s a day, and its neighbours %s",
			c.amount(own.perDay), c.amount(usual.perDay))
	}
	if factor == 0 || !(math.Abs(factor) < largestFactor) || own.agreesWithGrid {
		return f, false
	}
	channels := []channel{c}
	for other, theirs := range s.levels {
		hasOwnFactor := math.Abs(theirs.usual.quantum-own.usual.quantum) > leastFactor
		// PV that agrees with export says nothing about import, so both must show a large factor themselves.
		if n, isKnown := norms[other]; isKnown && other.followsSun() && math.Abs(factor) > math.Log(5) {
			if (theirs.top-n.top)/factor < 0.5 {
				continue
			}
		}
		if c == imports && (theirs.agreesWithGrid || other == exports && !hasOwnFactor) {
			channels = append(channels, other)
		}
	}
	f = s.scaleFinding(s.metersIn(channels...), s.alive, own.total, factor, evidence)
	if !own.isSteadyBeside(factor) {
		f.withoutFactor()
	}
	return f, true
}

// changesBesideNeighbours finds the day from which PV yields another multiple of its neighbours', who have its weather.
func (p *project) changesBesideNeighbours(s *Sketch, c channel) []Finding {
	const (
		fewestDays = 4
		// Under this share of their mean, the neighbours' days are too dark to compare with.
		dark = 0.15
	)
	own := s.levels[c]
	var days []int
	var ratios []float64
	for day, index := range p.index(s, c) {
		if ratio := logOrNull(own.days[day] / index); index > dark && !data.IsNull(ratio) {
			days = append(days, day)
			ratios = append(ratios, ratio)
		}
	}
	var at int
	var largest float64
	for i := fewestDays; i <= len(ratios)-fewestDays; i++ {
		step := data.Mean(ratios[i:i+fewestDays]) - data.Mean(ratios[i-fewestDays:i])
		if math.Abs(step) > math.Abs(largest) {
			at = i
			largest = step
		}
	}
	before := span{from: at - sideDays, to: at}.of(ratios)
	after := span{from: at, to: at + sideDays}.of(ratios)
	step := data.Median(after) - data.Median(before)
	spread := func(values []float64) float64 { return data.QuantileOf(values, 0.75) - data.QuantileOf(values, 0.25) }
	noise := max(spread(before), spread(after))
	lasts := (data.Median(ratios[at:]) - data.Median(ratios[:at])) / step
	if !(math.Abs(step) > max(math.Log(1.7), 2*noise)) || !(lasts > 0.6) || math.Abs(step) > largestFactor {
		return nil
	}
	if !(p.stepBesideEach(s, c, days[at])/step > 0.6) {
		return nil
	}
	wrong := span{from: days[at], to: len(own.days)}
	counted, _ := data.Sum(wrong.of(own.days))
	const evidence = "from one day on, it yields that much more or less beside its neighbours than before"
	return []Finding{s.scaleFinding(own.meters, s.periodOfDays(wrong), counted, nearestUsual(step), evidence)}
}

// stepBesideEach is the median of how a home changes on a day beside one neighbour at a time.
// The index of all together also moves when homes join or leave, or are wrong themselves.
func (p *project) stepBesideEach(s *Sketch, c channel, at int) float64 {
	const enough = 25
	var steps []float64
	for _, other := range p.homes {
		if other == s || other.levels[c] == nil || len(steps) == enough {
			continue
		}
		theirs := other.levels[c].days
		ratioIn := func(days span) float64 {
			var ratios []float64
			for day := max(days.from, 0); day < min(days.to, len(s.levels[c].days)); day++ {
				if same := day + s.dayNumber() - other.dayNumber(); same >= 0 && same < len(theirs) && theirs[same] > 0 {
					ratios = append(ratios, logOrNull(s.levels[c].days[day]/theirs[same]))
				}
			}
			return data.Median(ratios)
		}
		step := ratioIn(span{from: at, to: at + sideDays}) - ratioIn(span{from: at - sideDays, to: at})
		if !data.IsNull(step) {
			steps = append(steps, step)
		}
	}
	return data.Median(steps)
}
