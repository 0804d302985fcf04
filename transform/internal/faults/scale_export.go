package faults

import (
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
)

// While a home takes nothing from the grid, its export rises and falls by as much as its PV.
// That tells the factor between those two meters in any weather, and whatever the import meter does.

// sameRatio is how far the home's own use moves most hours' ratios.
const sameRatio = 0.35

// exportRatios has for each hour the logarithm of how far export moved, over how far the PV did.
// It is null for an hour that does not tell, and -Inf if they moved apart.
func (s *Sketcher) exportRatios() []float64 {
	const (
		leastMove = 0.2 // of the PV
		// The largest move in this many hours is the one that the home's own use blurs least.
		reach = 3
	)
	if s.channel(pv).total == 0 || s.exported.total == 0 {
		return nil
	}
	isGiving := func(hour int) bool { return hour >= 0 && s.exported.at(hour) > 0 && s.imported.at(hour) == 0 }
	ratios := data.Nulls(s.hours)
	for hour := range ratios {
		largest := leastMove * math.Abs(s.madeAt(hour))
		for earlier := hour - reach; earlier < hour && isGiving(hour); earlier++ {
			if !isGiving(earlier) {
				continue
			}
			if move := s.madeAt(hour) - s.madeAt(earlier); math.Abs(move) > largest {
				largest = math.Abs(move)
				ratios[hour] = math.Log(max((s.exported.at(hour)-s.exported.at(earlier))/move, 0))
			}
		}
	}
	return ratios
}

// exportBesidePV is how much more export counts in some hours than the PV explains. It is null unless most hours agree.
func (s *Sketcher) exportBesidePV(hours span) float64 {
	const (
		fewestHours = 12
		agreeing    = 0.55
	)
	if countKnown(hours.of(s.ratios)) < fewestHours || !s.exportsWhenBright(hours) {
		return data.Null()
	}
	ratios := hours.of(s.ratios)
	middle := data.UpperMedian(ratios)
	if shareAbove(ratios, middle-sameRatio)-shareAbove(ratios, middle+sameRatio) < agreeing {
		return data.Null()
	}
	return middle
}

// exportsWhenBright reports a home that gives in most of the PV's better hours. In another, the few hours
// with export are those in which the home's own use happened to move with the sun, which lowers their ratio.
func (s *Sketcher) exportsWhenBright(hours span) bool {
	const leastShare = 0.6
	highest := data.QuantileOf(hours.of(s.channel(pv).measured), 0.99)
	var bright, giving float64
	for hour := hours.from; hour < min(hours.to, s.hours); hour++ {
		if s.madeAt(hour) > highest/3 {
			bright++
			if s.exported.at(hour) > 0 {
				giving++
			}
		}
	}
	return giving >= leastShare*bright
}

// exportsUnlikePV finds the times in which a factor lies between the two, and whose it is.
func (s *Sketcher) exportsUnlikePV() (found []scaled) {
	const (
		week       = 7 * hoursPerDay
		leastVotes = 12
	)
	least := math.Log(1.7)
	var factors []float64
	for hour := 0; hour < len(s.ratios); hour += week / 2 {
		factor := s.exportBesidePV(span{from: hour, to: hour + week})
		if math.Abs(factor) > least && math.Abs(factor) < largestFactor && !slices.Contains(factors, nearestUsual(factor)) {
			factors = append(factors, nearestUsual(factor))
		}
	}
	for _, factor := range factors {
		votes := s.ratioVotes(factor)
		for _, hours := range stretchesFor(votes, leastVotes) {
			if seen := s.exportBesidePV(hours); math.Abs(seen) > least && nearestUsual(seen) == factor {
				own := s.blameExportOrPV(s.widened(hours, votes), factor)
				own.isUnsure = own.isUnsure || math.Abs(seen-factor) > sameRatio
				found = append(found, own)
			}
		}
	}
	// The longest has the most hours to tell its factor by.
	slices.SortStableFunc(found, func(a, b scaled) int { return b.Len() - a.Len() })
	return found
}

// ratioVotes is positive for the hours that speak for a factor, and negative for those that speak for none.
func (s *Sketcher) ratioVotes(factor float64) []float64 {
	const (
		margin = 1.1
		firmly = 2
	)
	votes := make([]float64, s.hours)
	for hour, ratio := range s.ratios {
		// No home gives more than it makes, by the larger of the two factors.
		isOver := s.exported.at(hour) > margin*math.Exp(min(factor, 0))*s.madeAt(hour) && s.madeAt(hour) > 0
		switch {
		case isOver && s.imported.at(hour) == 0:
			votes[hour] = math.Copysign(firmly, factor)
		case math.Abs(ratio-factor) < sameRatio:
			votes[hour] = 1
		case math.Abs(ratio) < sameRatio:
			votes[hour] = -1
		}
	}
	return votes
}

// widened takes a stretch on to the ends of the data, or else to midnight, where next to nothing speaks against that.
func (s *Sketcher) widened(hours span, votes []float64) span {
	const stray = 2
	isFree := func(from, to int) bool {
		sum, _ := data.Sum(span{from: from, to: to}.of(votes))
		return sum >= -stray
	}
	first := hours.from / hoursPerDay * hoursPerDay
	last := (hours.to + hoursPerDay - 1) / hoursPerDay * hoursPerDay
	for _, from := range []int{first, 0} {
		if isFree(from, hours.from) {
			hours.from = from
		}
	}
	for _, to := range []int{last, s.hours} {
		if isFree(hours.to, to) {
			hours.to = to
		}
	}
	return hours
}

// blameExportOrPV chooses between the PV, export, and both directions of the grid, by which of them has changed.
func (s *Sketcher) blameExportOrPV(hours span, factor float64) scaled {
	// The best must fit this much better than the next, in squares of a logarithm.
	margin := 0.08
	ofPV, isOwn := s.shiftIn(pv, s.sized[pv], hours)
	if !isOwn {
		margin = 0.5 // homes differ more than one home's weeks do
	}
	// Both directions come from one meter, so it is less likely that export alone is wrong.
	unlikely := margin
	ofImport := 0.0
	if len(s.sized[imports]) > 0 {
		ofImport, _ = s.shiftOfImport(hours)
	}
	square := func(v float64) float64 { return v * v }
	misfitOfPV := square(ofPV+factor) + square(ofImport)
	misfitOfGrid := square(ofPV) + min(square(ofImport)+unlikely, square(ofImport-factor))

	own := scaled{Rows: s.rowsOf(hours), channel: exports, factor: factor, witnesses: []channel{exports, pv}}
	isOfGrid := misfitOfGrid < misfitOfPV
	own.isUnsure = !(math.Abs(misfitOfGrid-misfitOfPV) > margin)
	if byQuantum := s.oddness(exports, hours) - s.oddness(pv, hours); math.Abs(byQuantum) > leastFactor {
		isOfGrid = byQuantum > 0
		own.isUnsure = false
	}
	own.evidence = "the rises and falls of the PV show that much smaller or larger in the export"
	if !isOfGrid {
		own.channel = pv
		own.factor = -factor
		own.evidence = "its rises and falls show that much smaller or larger in the export"
	}
	return own
}

// seldomExports reports hours in which the PV shows in the import rather than in the export.
func (s *Sketcher) seldomExports(hours span) bool {
	const mostShare = 0.08
	return !(shareAbove(hours.of(s.exported.measured), 0) > mostShare)
}
