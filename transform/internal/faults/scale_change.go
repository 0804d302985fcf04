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
}

const (
	// sideDays is how many on either side of a change are compared.
	sideDays = 12
	// lastingDays reach past a holiday.
	lastingDays = 45
)

// changesOf goes from the clearest candidate to the least clear, and returns the true ones in order of time.
func (s *Sketcher) changesOf(c channel) (changes []change) {
	const fewestDays = 2 // on either side
	days := s.sized[c]
	bounds := []int{0, len(days)}
	for _, candidate := range candidates(days) {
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
		found, isChange := s.judgeChange(c, before, after)
		longBefore, longAfter := sides(at, lastingDays)
		if isChange && (found.isSure || lasts(found.factor, longBefore, longAfter)) {
			found.topBefore = topOf(longBefore)
			found.row = s.rowOfChange(c, found, before, after)
			changes = append(changes, found)
			bounds = slices.Insert(bounds, place, at)
		}
	}
	slices.SortFunc(changes, func(a, b change) int { return a.row - b.row })
	return changes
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
		step := math.Abs(mean(sums[at:]) - mean(sums[:at]))
		if byQuantum := math.Abs(mean(quanta[at:]) - mean(quanta[:at])); byQuantum > leastFactor {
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
func (s *Sketcher) judgeChange(c channel, before, after []sizedDay) (found change, isChange bool) {
	first := medianOfDays(before)
	then := medianOfDays(after)
	shift := then.minus(first)
	level := median(shift.amounts())
	if !(math.Abs(level) > leastFactor/2) {
		return found, false
	}
	found.isSure = true

	// A new meter can have another resolution too, but then the amounts stay.
	if ratio := level / shift.quantum; math.Abs(shift.quantum) > leastFactor && ratio > 0.4 && ratio < 2.5 {
		found.factor = shift.quantum
		found.quantum = math.Exp(max(then.quantum, first.quantum))
		found.evidence = "its amounts and its smallest step change by that factor on one day"
		return found, true
	}
	byOthers := s.factorByWitness(c, hoursOfDays(after)) - s.factorByWitness(c, hoursOfDays(before))
	if ratio := shift.peak / byOthers; math.Abs(byOthers) > math.Log(1.7) && ratio > 0.5 && ratio < 2 {
		found.factor = nearestUsual(byOthers)
		found.misfit = math.Abs(level-byOthers) + data.Epsilon
		found.evidence = "it changes by that factor on one day, and the home's other meters do not"
		return found, true
	}
	found.factor = nearestUsual(level)
	found.evidence = "its days keep their shape, but standby, sum and peak all change by that factor"
	if len(shift.amounts()) < 3 {
		found.evidence = "its sum and its peak both change by that factor on one day"
	}
	found.isSure = math.Abs(level) > math.Log(6)
	return found, keepsShape(c, shift, before, after)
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
	case c == exports:
		return false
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
	return quantile(a, 0.9) < quantile(b, 0.1) || quantile(b, 0.9) < quantile(a, 0.1)
}

// rowOfChange finds the first row with the new factor. Each row near it votes by its size beside
// the same time on the days before, and more firmly by its resolution. Midnight wins a tie.
func (s *Sketcher) rowOfChange(c channel, found change, before, after []sizedDay) int {
	const (
		reachDays = 2
		firmly    = 5
		tie       = 2
	)
	meters := s.metersOf(c)
	amountAt := func(row int) (sum float64) {
		for _, m := range meters {
			sum += s.meters[m].Diffs[row]
		}
		return sum
	}
	perDay := hoursPerDay * s.perHour
	window := s.rowsOf(span{from: before[max(len(before)-reachDays, 0)].day, to: after[0].day + reachDays}.hours())
	usualAt := func(row int) float64 {
		var logs []float64
		for earlier := row - perDay; earlier > 0 && len(logs) < sideDays; earlier -= perDay {
			if earlier < window.From {
				logs = append(logs, logOrNull(amountAt(earlier)))
			}
		}
		return median(logs)
	}

	best := s.rowsOf(hoursOfDays(after)).From
	var score, lowest float64
	lowest = math.Inf(1)
	for row := window.From; row < window.To; row++ {
		// The score is how much the rows before this one look like the new factor.
		own := score
		if stamp := s.Grid.At(row - 1); stamp.Floor(data.Day) == stamp {
			own -= tie
		}
		if own < lowest {
			lowest = own
			best = row
		}
		amount := amountAt(row)
		if vote := (logOrNull(amount)-usualAt(row))/found.factor*2 - 1; !data.IsNull(vote) {
			score += min(max(vote, -1), 1)
		}
		if unit := inFinestUnits(found.quantum); unit > 0 && amount > 0 && inFinestUnits(amount)%unit != 0 {
			score -= math.Copysign(firmly, found.factor)
		}
	}
	return best
}
