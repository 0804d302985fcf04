package faults

import (
	"cmp"
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
)

const (
	// leastFactor is the logarithm of 1.5. A smaller change is taken for one of habits.
	leastFactor = 0.405
	// largestFactor is that of ten million.
	largestFactor = 16.2
)

// change is a moment from which a channel counts by another factor, which is a logarithm.
type change struct {
	row      int
	factor   float64
	evidence string
	// misfit is how far the amounts are from the factor, if that was taken from the other meters. Else it is 0.
	misfit float64
	// isSure says that no holiday or season can be the cause.
	isSure bool
	// topBefore is about the highest hour before it.
	topBefore float64
	// quantum is the coarser of the resolutions on both sides, if that tells them apart.
	quantum float64
	// isRounded says that all rows on one side are multiples of it, and not just those of the nights.
	isRounded bool
}

const (
	// sideDays is how many on either side of a change are compared.
	sideDays = 12
	// lastingDays reach past a holiday.
	lastingDays = 45
)

// course is the days of a channel, or of one of its registers.
type course struct {
	channel    channel
	meters     []data.Meter
	days       []sizedDay
	isRegister bool
}

func (s *Sketcher) courseOf(c channel) course {
	return course{channel: c, meters: s.metersOf(c), days: s.sized[c]}
}

// changesOf goes from the clearest candidate to the least clear, and returns the true ones in order of time.
func (s *Sketcher) changesOf(of course) (changes []change) {
	const fewestDays = 2 // on either side
	days := of.days
	bounds := []int{0, len(days)}
	places := candidates(days)
	// The second round is for the end of a factor whose start is known, which needs less proof.
	for i, candidate := range slices.Concat(places, places) {
		if i >= len(places) && len(changes) == 0 {
			break
		}
		place, _ := slices.BinarySearch(bounds, candidate)
		sides := func(at, reach int) (before, after []sizedDay) {
			return days[max(bounds[place-1], at-reach):at], days[at:min(bounds[place], at+reach)]
		}
		before, after := sides(candidate, sideDays)
		at := candidate - len(before) + bestSplit(days[candidate-len(before):candidate+len(after)])
		before, after = sides(at, sideDays)
		if min(len(before), len(after)) < fewestDays {
			continue
		}
		found, isChange := s.judgeChange(of, before, after)
		if i >= len(places) {
			found, isChange = s.judgeReturn(changes, before, after)
		}
		longBefore, longAfter := sides(at, lastingDays)
		// Habits move one tariff's days by more than they move whole days.
		if of.isRegister && found.quantum == 0 && math.Abs(found.factor) < math.Log(5) {
			continue
		}
		if isChange && (found.isSure || lasts(found.factor, longBefore, longAfter)) {
			found.topBefore = topOf(longBefore)
			found.row = s.rowOfChange(of.meters, found, before, after)
			changes = append(changes, found)
			bounds = slices.Insert(bounds, place, at)
		}
	}
	slices.SortFunc(changes, func(a, b change) int { return a.row - b.row })
	return changes
}

// judgeReturn accepts a change that undoes the only one before it, if standby, sum and peak all go most of the way.
func (s *Sketcher) judgeReturn(changes []change, before, after []sizedDay) (found change, isChange bool) {
	const leastShare = 0.6
	// A factor that shows in the resolution shows its end there too.
	if len(changes) != 1 || changes[0].quantum > 0 || changes[0].row >= s.rowsOf(hoursOfDays(after)).From {
		return found, false
	}
	found = change{factor: -changes[0].factor, evidence: changes[0].evidence}
	amounts := medianOfDays(after).minus(medianOfDays(before)).amounts()
	isShort := func(v float64) bool { return v/found.factor < leastShare }
	// A fall may be a holiday, so it must last. A rise ends a time that was too low, whatever the cause.
	found.isSure = found.factor > math.Log(5)
	canLast := found.isSure || len(after) == sideDays
	return found, canLast && len(amounts) == 3 && !slices.ContainsFunc(amounts, isShort)
}

// lasts reports a factor that standby, sum and peak still show over a longer time on either side.
func lasts(factor float64, before, after []sizedDay) bool {
	const leastShare = 0.75
	shift := medianOfDays(after).minus(medianOfDays(before))
	return !slices.ContainsFunc(shift.amounts(), func(v float64) bool { return v/factor < leastShare })
}

// level is one number for a day's size.
func (a size) level() float64 {
	if data.IsNull(a.peak + a.base) {
		return a.sum
	}
	return (a.sum + a.peak + a.base) / 3
}

// bestSplit is the place that parts some days most clearly, by their size and more firmly by their resolution.
func bestSplit(days []sizedDay) (best int) {
	const firmly = 5
	sums := make([]float64, len(days))
	quanta := make([]float64, len(days))
	for i, day := range days {
		sums[i] = day.sum + day.peak
		quanta[i] = day.quantum
	}
	clearest := 0.0
	for at := 1; at < len(days); at++ {
		step := math.Abs(data.Mean(sums[at:]) - data.Mean(sums[:at]))
		if byQuantum := math.Abs(data.Mean(quanta[at:]) - data.Mean(quanta[:at])); byQuantum > leastFactor {
			step += firmly * byQuantum
		}
		step *= math.Sqrt(float64(at * (len(days) - at)))
		if step > clearest {
			best = at
			clearest = step
		}
	}
	return best
}

// candidates returns the places among some days at which their size jumps most, the largest jump first.
func candidates(days []sizedDay) (places []int) {
	// reach is the days on either side whose means are compared. It is short, so that a stretch of a week shows.
	const reach = 4
	sums := make([]float64, len(days)+1)
	for i, day := range days {
		sums[i+1] = sums[i] + day.level()
	}
	jumps := make([]float64, len(days))
	for at := 1; at < len(days); at++ {
		n := min(reach, at)
		m := min(reach, len(days)-at)
		jumps[at] = math.Abs((sums[at+m]-sums[at])/float64(m) - (sums[at]-sums[at-n])/float64(n))
		// A resolution that is steady on both sides of a day marks a change, however the weather hides it.
		if at >= 2 && at+2 < len(days) {
			step := math.Abs(days[at+1].quantum - days[at-1].quantum)
			if step > 0 && days[at-2].quantum == days[at-1].quantum && days[at+1].quantum == days[at+2].quantum {
				jumps[at] += step
			}
		}
	}
	for at, jump := range jumps {
		_, highest := data.Extremes(span{from: at - 2, to: at + 3}.of(jumps))
		if jump > leastFactor && jump == highest {
			places = append(places, at)
		}
	}
	slices.SortStableFunc(places, func(a, b int) int { return cmp.Compare(jumps[b], jumps[a]) })
	return places
}

func hoursOfDays(days []sizedDay) span {
	return span{from: days[0].day, to: days[len(days)-1].day + 1}.hours()
}

// judgeChange accepts any of three signs: the resolution, the other meters, or a shape that stays the same.
func (s *Sketcher) judgeChange(of course, before, after []sizedDay) (found change, isChange bool) {
	c := of.channel
	first := medianOfDays(before)
	then := medianOfDays(after)
	shift := then.minus(first)
	level := data.Median(shift.amounts())
	if !(math.Abs(level) > leastFactor/2) {
		return found, false
	}
	found.isSure = true

	// A new meter can have another resolution too, but then the amounts stay.
	if ratio := level / shift.quantum; math.Abs(shift.quantum) > leastFactor && ratio > 0.4 && ratio < 2.5 {
		found.factor = shift.quantum
		found.quantum = math.Exp(max(then.quantum, first.quantum))
		found.isRounded = s.isInUnitsOf(found.quantum, of.meters, hoursOfDays(before)) ||
			s.isInUnitsOf(found.quantum, of.meters, hoursOfDays(after))
		found.evidence = "its amounts and its smallest step change by that factor on one day"
		return found, true
	}
	byOthers := s.factorByWitness(c, hoursOfDays(after)) - s.factorByWitness(c, hoursOfDays(before))
	if ratio := shift.peak / byOthers; !of.isRegister && math.Abs(byOthers) > math.Log(1.7) && ratio > 0.5 && ratio < 2 {
		found.factor = nearestUsual(byOthers)
		found.misfit = math.Abs(level-byOthers) + data.Epsilon
		found.evidence = "it changes by that factor on one day, and the home's other meters do not"
		return found, true
	}
	if c == exports {
		// The weather and the home's use can change a dull day's export by any factor, but not a bright one's.
		level = s.shiftBetween(c, after, before)
		found.factor = nearestUnit(level)
		found.evidence = "its brightest days change by that factor, and stay so"
		return found, math.Abs(level) > math.Log(5) && min(len(before), len(after)) >= 5 && shift.peak/level > 0.5
	}
	found.factor = nearestUsual(level)
	if math.Abs(level) > math.Log(4) && shift.peak/level > 1 && math.Abs(shift.peak) > math.Log(7) {
		found.factor = nearestUnit(level) // a season moves the sum and the standby more than the peak
	}
	found.evidence = "its days keep their shape, but standby, sum and peak all change by that factor"
	if len(shift.amounts()) < 3 {
		found.evidence = "its sum and its peak both change by that factor on one day"
	}
	found.isSure = math.Abs(found.factor) > math.Log(6)
	return found, keepsShape(c, shift, before, after)
}

// isInUnitsOf reports some hours whose rises are multiples of a unit, but for a stray one or those at the ends.
func (s *Sketcher) isInUnitsOf(unit float64, meters []data.Meter, hours span) bool {
	const mostShare = 0.02
	if hours.days().len() > 2 {
		hours = span{from: hours.from + hoursPerDay, to: hours.to - hoursPerDay}
	}
	rows := s.rowsOf(hours)
	others := 0
	for _, m := range meters {
		for _, diff := range s.meters[m].Diffs[rows.From:rows.To] {
			if diff > 0 && inFinestUnits(diff)%max(inFinestUnits(unit), 1) != 0 {
				others++
			}
		}
	}
	return float64(others) <= mostShare*float64(rows.Len())
}

// keepsShape tells a factor from a holiday, which lowers the peak and not the standby, and from a season.
// The smaller the factor, the more alike must its signs be, and the longer must it last.
func keepsShape(c channel, shift size, before, after []sizedDay) bool {
	amounts := shift.amounts()
	for i := range amounts {
		amounts[i] *= math.Copysign(1, shift.sum)
	}
	least := slices.Min(amounts)
	most := slices.Max(amounts)
	days := min(len(before), len(after))
	switch {
	case c == pv && least < math.Log(50):
		// The weather can change a few days of PV tenfold, but it changes their sum more than their peak.
		return least > math.Log(6) && most < 1.3*least && days >= 5 && isApart(before, after)
	case c != imports || len(amounts) < 3:
		// A device that is switched off keeps a fiftieth for its standby, but then its days are flat.
		return least > math.Log(50) && most < 1.3*least
	case least > math.Log(5):
		return most < 1.8*least
	case least > math.Log(2.5):
		return most-least < 0.7 && days >= 4
	}
	return least > math.Log(1.7) && most-least < 0.3 && days >= 7 && isApart(before, after)
}

// isApart reports two sets of days whose sums hardly overlap.
func isApart(before, after []sizedDay) bool {
	sums := func(days []sizedDay) (values []float64) {
		for _, day := range days {
			values = append(values, day.sum)
		}
		return values
	}
	a := sums(before)
	b := sums(after)
	return data.QuantileOf(a, 0.9) < data.QuantileOf(b, 0.1) || data.QuantileOf(b, 0.9) < data.QuantileOf(a, 0.1)
}
