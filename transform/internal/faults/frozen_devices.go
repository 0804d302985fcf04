package faults

import (
	"fmt"
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
)

// judgeRest reports whether the rest of a meter other than the grid's is a freeze, and fills in the evidence.
// Earlier has the freezes that are known so far, the grid's first.
func (s *Sketcher) judgeRest(f *freeze, earlier []freeze) bool {
	// A rest that is worth less than this share of the meter's total is not worth a look, unless it is proven.
	const leastShare = 0.005

	own := s.channel(f.channel)
	f.lost = s.usualAmount(own, s.rowsOf(f.hours))
	f.evidence = fmt.Sprintf("where the weeks around it would give %s", f.channel.amount(f.lost))
	frozenWith := func(c channel) bool {
		return slices.ContainsFunc(earlier, func(other freeze) bool {
			together, _ := splitCoinciding([]freeze{other, *f})
			return other.channel == c && len(together) > 1
		})
	}
	var isFrozen bool
	switch {
	case data.Meter(f.channel).IsBattery() && !frozenWith(imports):
		return false // it rests when there is no sun to store, or when it is told to
	case frozenWith(imports):
		return f.lost > 0
	case f.channel == pv:
		isFrozen = s.judgePVRest(f) || frozenWith(exports)
	case f.channel == heatPump:
		isFrozen = s.provesHeatPump(f) || s.judgeDeviceRest(f)
	case f.channel == heat:
		isFrozen = s.judgeHeatRest(f) || frozenWith(heatPump)
	default:
		isFrozen = s.judgeSteadyRest(f)
	}
	return isFrozen && (f.isProven || f.lost >= leastShare*own.total)
}

// daysAround returns a channel's sums on the days around some hours, less the two that those hours end in.
func daysAround(days []float64, hours span) []float64 {
	touched := span{from: hours.from / hoursPerDay, to: (hours.to + hoursPerDay - 1) / hoursPerDay}
	return touched.around(days)
}

func (s *Sketcher) judgePVRest(f *freeze) bool {
	const (
		provingKWh = 2
		// shortest holds a whole day of light, between two nights.
		shortest = 30
		// Snow lies on panels only in weeks that give less than this share of a good day, and not for a month.
		winterShare = 0.3
		longestSnow = 28 * hoursPerDay
		// A home that exports on this share of its days would show it if the panels worked.
		mostDays = 0.9
	)
	own := s.channel(pv)
	if slices.ContainsFunc(s.falsePV, func(hours span) bool { return hours.within(f.hours).len() > 0 }) {
		return false
	}
	given := s.exported.sum(f.hours)
	if given-s.register(data.BatteryOut).sum(f.hours) >= provingKWh && s.exportsByDay(f.hours) {
		f.isProven = true
		f.lost = max(f.lost, given)
		f.witnesses = s.metersOf(exports)
		f.evidence = fmt.Sprintf("while the home exports %s", exports.amount(given))
		return true
	}
	around := daysAround(own.days, f.hours)
	if f.hours.len() < shortest || !(shareAbove(around, 0) >= mostDays) {
		return false
	}
	exportsUsually := shareAbove(daysAround(s.exported.days, f.hours), 0) >= mostDays
	if exportsUsually && s.exported.sum(f.hours) == 0 && f.hours.days().len() > 2 {
		return false // the panels were off, and the meter is right
	}
	f.mayBeWeather = true
	f.needsNeighbours = data.Mean(around) < winterShare*data.QuantileOf(own.days, 0.95) && f.hours.len() < longestSnow
	return true
}

// exportsByDay tells PV from a battery or a generator, which also give in the dark.
func (s *Sketcher) exportsByDay(hours span) bool {
	const mostInTheDark = 0.05
	shines := s.habitAround(hours, s.channel(pv).at)
	dark := 0.0
	for hour := hours.from; hour < hours.to; hour++ {
		kind, ofDay := s.slotOf(hour)
		isDark := isNight(ofDay) && !(shines[kind][ofDay] > 0)
		if given := s.exported.at(hour); isDark && given > 0 {
			dark += given
		}
	}
	return dark <= mostInTheDark*s.exported.sum(hours)
}

// provesHeatPump looks for heat that neither a heating element nor gas can have made.
func (s *Sketcher) provesHeatPump(f *freeze) bool {
	const (
		provingKWh = 10
		margin     = 1.5
		bestCOP    = 5
	)
	otherwise := 0.0
	for _, m := range []data.Meter{data.Booster, data.Boiler, data.Gas} {
		otherwise += s.register(m).sum(f.hours) * channel(m).kWhPerUnit()
	}
	made := s.channel(heat).sum(f.hours)
	if made*heat.kWhPerUnit() < margin*otherwise+provingKWh {
		return false
	}
	f.isProven = true
	f.witnesses = s.metersOf(heat)
	f.evidence = fmt.Sprintf("while it delivers %s of heat", heat.amount(made))
	f.lost = made * heat.kWhPerUnit() / bestCOP
	if others := s.channel(heat).total - made; others > 0 && s.channel(heatPump).total > 0 {
		f.lost = made * s.channel(heatPump).total / others
	}
	return true
}

// judgeDeviceRest asks whether the home went on using what the device's meter no longer shows.
func (s *Sketcher) judgeDeviceRest(f *freeze) bool {
	const (
		// The rest of the home's use must rise by this share of what the device usually takes.
		leastShare = 0.5
		// That rise must be this many standard errors, unless the meter never rests otherwise.
		significant = 2.5
		// Households drift by this share of their use from one month to the next.
		drift = 0.15
	)
	own := s.channel(f.channel)
	if !s.knowsUse() {
		f.mayBeWeather = true
		f.needsNeighbours = !s.judgeSteadyRest(f)
		return true
	}
	if own.total == 0 {
		return false
	}
	others := daysAround(s.perDay(func(day int) float64 { return s.useOn(day) - s.devicesOn(day) }), f.hours)
	usual := data.Mean(daysAround(own.days, f.hours))
	days := float64(f.hours.len()) / hoursPerDay
	rise := s.unmeteredPerDay(f.hours) - data.Median(others)
	if !(rise >= leastShare*usual) {
		return s.neverRests(f) && rise > usual/8
	}
	spread := (data.QuantileOf(others, 0.84) - data.QuantileOf(others, 0.16)) / 2
	if rise < significant*spread/math.Sqrt(days)+drift*data.Median(others) {
		return s.neverRests(f)
	}
	f.lost = rise * days
	f.witnesses = s.metersOf(imports)
	f.evidence = fmt.Sprintf("while the rest of the home seems to use %s a day more than before and after",
		imports.amount(rise))
	return true
}

// unmeteredPerDay is what the home uses in some hours beside its metered devices.
func (s *Sketcher) unmeteredPerDay(hours span) float64 {
	amounts := make([]float64, 0, hours.len())
	for hour := hours.from; hour < hours.to; hour++ {
		amounts = append(amounts, s.unmeteredAt(hour))
	}
	return data.Mean(amounts) * hoursPerDay
}

func (s *Sketcher) unmeteredAt(hour int) float64 {
	rest := s.imported.at(hour) - s.exported.at(hour) + s.madeAt(hour)
	for _, c := range devices {
		rest -= s.channel(c).at(hour)
	}
	return rest
}

// neverRests reports a meter that works on every day around a rest, and far above its standby.
func (s *Sketcher) neverRests(f *freeze) bool {
	// In weeks under this share of its mean, a heat pump may have been switched off for the summer.
	const season = 0.5
	own := s.channel(f.channel)
	around := daysAround(own.days, f.hours)
	return shareAbove(around, 0) == 1 && data.Median(around) >= season*data.Mean(own.days)
}

// judgeHeatRest looks for a heat pump that works as hard as around the rest, and delivers nothing.
func (s *Sketcher) judgeHeatRest(f *freeze) bool {
	const (
		leastKWh   = 10
		leastShare = 0.5
		mostDays   = 0.9
	)
	pump := s.channel(heatPump)
	if !pump.isPresent() {
		return s.judgeSteadyRest(f)
	}
	used := pump.sum(f.hours)
	usually := s.usualAmount(pump, s.rowsOf(f.hours))
	isUsual := shareAbove(daysAround(s.channel(heat).days, f.hours), 0) >= mostDays
	if used < max(leastKWh, leastShare*usually) || !isUsual {
		return false
	}
	f.lost *= used / max(usually, data.Epsilon)
	f.witnesses = s.metersOf(heatPump)
	f.evidence = fmt.Sprintf("while the heat pump uses %s", heatPump.amount(used))
	return true
}

// judgeSteadyRest is for a meter that counts every day, in a home that is not empty.
func (s *Sketcher) judgeSteadyRest(f *freeze) bool {
	const (
		// A device that people switch on can rest for a week by chance.
		shortest      = 3 * hoursPerDay
		shortestByUse = 7 * hoursPerDay
		// On a holiday, the home uses less than this share of what it usually does.
		occupied = 0.8
	)
	if f.hours.len() < shortest || !s.neverRests(f) {
		return false
	}
	if data.Meter(f.channel) == data.Ventilation || f.channel == heatPump || f.channel == heat {
		return true
	}
	if f.hours.len() < shortestByUse || !s.knowsUse() {
		return false
	}
	others := daysAround(s.perDay(func(day int) float64 { return s.useOn(day) - s.devicesOn(day) }), f.hours)
	return s.unmeteredPerDay(f.hours) >= occupied*data.Median(others)
}
