package faults

import (
	"fmt"
	"slices"

	"github.com/etd-explorer/etd/data"
)

// stretchesFor returns the spans in which the votes for a swap outweigh those against it, by a least score.
// A span that no vote against parts from an end of the data runs on to that end.
func stretchesFor(votes []float64, least float64) (stretches []span) {
	var current span
	var score, best float64
	finish := func() {
		if best >= least {
			stretches = append(stretches, current)
		}
		score = 0
		best = 0
	}
	for hour, vote := range votes {
		if score == 0 {
			current = span{from: hour}
		}
		score += vote
		if score > best {
			best = score
			current.to = hour + 1
		}
		if score <= 0 || best-score >= least {
			finish()
		}
	}
	finish()

	isAgainst := func(vote float64) bool { return vote <= -1 }
	for i, stretch := range stretches {
		if !slices.ContainsFunc(votes[:stretch.from], isAgainst) {
			stretches[i].from = 0
		}
		if !slices.ContainsFunc(votes[stretch.to:], isAgainst) {
			stretches[i].to = len(votes)
		}
	}
	return slices.Compact(stretches)
}

// purity is the share of the full votes that is for a swap.
func purity(votes []float64) float64 {
	var pro, all float64
	for _, vote := range votes {
		if vote >= 1 {
			pro++
		}
		if vote >= 1 || vote <= -1 {
			all++
		}
	}
	return pro / all
}

// leastPurity leaves room for holidays, which have the low tariff all day.
const leastPurity = 0.85

// findSwappedDirections looks for hours in which the home gives more than it can have made.
func (s *Sketcher) findSwappedDirections() {
	const (
		// leastVotes is about three nights without PV's help, or a day with it. A battery gives for a few hours only.
		leastVotes = 12
		// From this many days, a swap that lasts all the time is proven by a PV meter that reads 0 in the dark.
		provenDays = 7
	)
	if s.exported.total == 0 {
		return
	}
	votes := make([]float64, s.hours)
	for hour := range votes {
		votes[hour] = s.directionVote(hour)
	}
	for _, hours := range stretchesFor(votes, leastVotes) {
		if purity(hours.of(votes)) < leastPurity || !s.takesNothingAtNight(hours) {
			continue
		}
		given := s.exported.sum(hours)
		f := s.newFinding(data.SwappedDirection, s.periodOf(s.rowsOf(hours)), imports, given+s.imported.sum(hours))
		f.Meters = s.metersOf(imports, exports)
		f.Witnesses = s.metersOf(pv)
		f.Why = fmt.Sprintf("For %s the home exports through the night and imports nothing then; it gives %s in all.",
			describeLength(s.lengthOf(s.rowsOf(hours))), exports.amount(given))
		s.suggest(&f, data.Correction{Verb: data.Swap, Meters: data.DirectionPairs()})
		f.Proven = s.channel(pv).sum(hours) > 0
		if f.Proven && hours == s.allHours() && hours.days().len() >= provenDays {
			s.repair(&f)
		}
		s.findings = append(s.findings, f)
	}
}

// isNight has an hour's room for a wrong clock, also in June.
func isNight(ofDay int) bool { return ofDay >= 23 || ofDay < 4 }

// directionVote is 1 for an hour that only a swap explains, and -1 for one that a swap would make impossible.
func (s *Sketcher) directionVote(hour int) float64 {
	const margin = 1.2 // for meters that are read at slightly different moments
	made := s.channel(pv).at(hour) + s.register(data.BatteryOut).at(hour)
	if ofDay, _ := s.onDutchClock(hour); s.channel(pv).total == 0 && !isNight(ofDay) {
		return 0
	}
	taken := s.imported.at(hour)
	given := s.exported.at(hour)
	switch {
	case given > margin*made && taken < given/2:
		return 1
	case taken > margin*made && given < taken/2:
		return -1
	}
	return 0
}

// takesNothingAtNight tells a swap from a PV meter that stands still, which also leaves export unexplained.
func (s *Sketcher) takesNothingAtNight(hours span) bool {
	const fewest = 4
	var giving, dark int
	hasPV := s.channel(pv).sum(hours) > 0
	for hour := hours.from; hour < hours.to; hour++ {
		ofDay, _ := s.onDutchClock(hour)
		isDark := isNight(ofDay)
		if hasPV {
			isDark = s.channel(pv).at(hour) == 0
		}
		if given := s.exported.at(hour); isDark && !data.IsNull(given) {
			dark++
			if given > s.imported.at(hour) {
				giving++
			}
		}
	}
	return giving >= fewest && float64(giving) >= leastPurity*float64(dark)
}

// tariffPair is the registers of one direction.
type tariffPair struct{ high, low data.Meter }

var (
	importTariffs = tariffPair{high: data.ImportHigh, low: data.ImportLow}
	exportTariffs = tariffPair{high: data.ExportHigh, low: data.ExportLow}
)

// onHigh is 1 for an hour that the pairs count on the high tariff, -1 for the low one, and 0 if that is not clear.
func (s *Sketcher) onHigh(hour int, pairs ...tariffPair) float64 {
	const clearly = 9 // times as much on the one as on the other
	var high, low float64
	for _, pair := range pairs {
		high += s.register(pair.high).at(hour)
		low += s.register(pair.low).at(hour)
	}
	switch {
	case high > clearly*low:
		return 1
	case low > clearly*high:
		return -1
	}
	return 0
}

// dutchTariff is 1 in the hours of the high tariff and -1 in those of the low one.
// Near a change it is a tenth of that, since regions differ and a clock may be wrong.
func dutchTariff(ofDay int, isWeekend bool) float64 {
	const unsure = 0.1
	switch {
	case isWeekend || ofDay >= 1 && ofDay < 5:
		return -1
	case ofDay >= 9 && ofDay < 19:
		return 1
	case ofDay >= 7 && ofDay < 23:
		return unsure
	}
	return -unsure
}

// swappedTariffs returns the stretches in which some registers count against the Dutch tariffs.
func (s *Sketcher) swappedTariffs(pairs ...tariffPair) []span {
	const (
		leastVotes = 12
		// A meter with one idle tariff is wrong in only one of the two ways.
		fewestOfEach = 4
	)
	votes := make([]float64, s.hours)
	for hour := range votes {
		votes[hour] = -s.onHigh(hour, pairs...) * dutchTariff(s.onDutchClock(hour))
	}
	return slices.DeleteFunc(stretchesFor(votes, leastVotes), func(hours span) bool {
		wrongly := map[float64]int{}
		for hour := hours.from; hour < hours.to; hour++ {
			if votes[hour] >= 1 {
				wrongly[s.onHigh(hour, pairs...)]++
			}
		}
		return min(wrongly[1], wrongly[-1]) < fewestOfEach || purity(hours.of(votes)) < leastPurity
	})
}

// keepsTariffs reports registers that are right in some hours, as far as they tell.
func (s *Sketcher) keepsTariffs(hours span, pair tariffPair) bool {
	agreement := 0.0
	for hour := hours.from; hour < hours.to; hour++ {
		agreement += s.onHigh(hour, pair) * dutchTariff(s.onDutchClock(hour))
	}
	return agreement > 0
}

func (s *Sketcher) hasBoth(pair tariffPair) bool {
	return s.register(pair.high).total > 0 && s.register(pair.low).total > 0
}

func (s *Sketcher) findSwappedTariffs() {
	var found []span
	for _, pair := range []tariffPair{importTariffs, exportTariffs} {
		if !s.hasBoth(pair) {
			continue
		}
		for _, hours := range s.swappedTariffs(pair) {
			overlaps := func(other span) bool { return other.within(hours).len() > 0 }
			if !slices.ContainsFunc(found, overlaps) {
				found = append(found, s.addSwappedTariffs(hours, pair))
			}
		}
	}
}

// addSwappedTariffs returns the hours of the finding, which both directions together tell best.
func (s *Sketcher) addSwappedTariffs(hours span, pair tariffPair) span {
	swapped := []data.Meter{pair.high, pair.low}
	c := channelOf(pair.high)
	amount := s.channel(c).sum(hours)
	meters := s.metersOf(c)
	if pair == importTariffs && !s.keepsTariffs(hours, exportTariffs) {
		for _, both := range s.swappedTariffs(importTariffs, exportTariffs) {
			if both.within(hours).len() > hours.len()/2 {
				hours = both
			}
		}
		swapped = data.TariffPairs()
		amount = s.imported.sum(hours) + s.exported.sum(hours)
		meters = s.metersOf(imports, exports)
	}
	f := s.newFinding(data.SwappedTariffs, s.periodOf(s.rowsOf(hours)), c, amount)
	f.Meters = slices.DeleteFunc(meters, data.Meter.IsSingleTariff)
	f.Why = fmt.Sprintf("For %s the high tariff counts at night and in weekends, and the low one on working days.",
		describeLength(s.lengthOf(s.rowsOf(hours))))
	s.suggest(&f, data.Correction{Verb: data.Swap, Meters: swapped})
	s.findings = append(s.findings, f)
	return hours
}
