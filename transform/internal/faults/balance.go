package faults

import (
	"fmt"

	"github.com/etd-explorer/etd/data"
)

// batteryKWh is the most that a home's battery can carry from one day to another.
const batteryKWh = 30

// knowsUse reports whether the meters tell all that the home uses.
func (s *Sketcher) knowsUse() bool {
	return s.imported.isPresent() && (s.exported.total == 0 || s.channel(pv).isPresent())
}

// useOn is all the electricity that the home got on a day.
func (s *Sketcher) useOn(day int) float64 {
	return s.imported.onDay(day) - s.exported.onDay(day) + s.madeOn(day)
}

// metersBattery reports a home with meters for both ways of a battery. One alone does not close the balance.
func (s *Sketcher) metersBattery() bool {
	return s.register(data.BatteryIn).isPresent() && s.register(data.BatteryOut).isPresent()
}

// madeOn is what the home has of its own on a day: its PV, less what its battery has kept.
func (s *Sketcher) madeOn(day int) float64 {
	made := s.channel(pv).onDay(day)
	if s.metersBattery() {
		made += s.register(data.BatteryOut).onDay(day) - s.register(data.BatteryIn).onDay(day)
	}
	return made
}

// madeAt is the same for an hour.
func (s *Sketcher) madeAt(hour int) float64 {
	made := s.channel(pv).at(hour)
	if s.metersBattery() {
		made += s.register(data.BatteryOut).at(hour) - s.register(data.BatteryIn).at(hour)
	}
	return made
}

// givableOn is the most that the home can export on a day. A battery may give what it took from the grid.
func (s *Sketcher) givableOn(day int) float64 {
	return s.channel(pv).onDay(day) + s.register(data.BatteryOut).onDay(day)
}

func (s *Sketcher) devicesOn(day int) (sum float64) {
	for _, c := range devices {
		sum += s.channel(c).onDay(day)
	}
	return sum
}

// perDay returns a value for each of the home's days.
func (s *Sketcher) perDay(value func(day int) float64) []float64 {
	values := make([]float64, s.hours/hoursPerDay)
	for day := range values {
		values[day] = value(day)
	}
	return values
}

func (s *Sketcher) findImbalance() {
	if s.channel(pv).isPresent() && s.exported.total > 0 {
		s.addImbalance(s.exported.onDay, s.givableOn, []channel{exports}, []channel{pv},
			"On %s the home exports %s more than its PV makes.")
	}
	if s.knowsUse() && len(s.metersOf(devices...)) > 0 {
		s.addImbalance(s.devicesOn, s.useOn, devices, []channel{imports},
			"On %s the devices use %s more than the home gets.")
	}
}

// addImbalance makes one finding of all the days on which a part is more than its whole, for no known reason.
func (s *Sketcher) addImbalance(part, whole func(day int) float64, parts, wholes []channel, format string) {
	const (
		// A day counts from this excess: meters differ by a few percent.
		tolerance = 1.05
		slackKWh  = 0.3
		// Over a week, a battery gives back what it took.
		week = 7
		// leastKWh and leastShare are of all days together.
		leastKWh   = 10
		leastShare = 0.01
	)
	excess := s.perDay(func(day int) float64 { return part(day) - tolerance*whole(day) - slackKWh })
	for _, days := range s.unbalancedDays() {
		data.Fill(days.of(excess), data.Null())
	}
	days := span{from: len(excess)}
	count := 0
	var total, worstWeek float64
	for day, own := range excess {
		ofWeek, _ := data.Sum(span{from: day - week/2, to: day + week/2 + 1}.of(excess))
		if own > 0 && ofWeek > 0 {
			days = span{from: min(days.from, day), to: day + 1}
			count++
			total += part(day) - whole(day)
			worstWeek = max(worstWeek, ofWeek)
		}
	}
	all, _ := data.Sum(s.perDay(part))
	if count < 2 || total < max(leastKWh, leastShare*all) {
		return
	}
	f := s.newFinding(data.Imbalance, s.periodOf(s.rowsOf(days.hours())), imports, total)
	f.Meters = s.metersOf(parts...)
	f.Witnesses = s.metersOf(wholes...)
	f.Proven = worstWeek > batteryKWh || s.metersBattery()
	f.Why = fmt.Sprintf(format, data.Count(count, "day"), imports.amount(total))
	if !f.Proven {
		f.Why += " A battery could explain that."
	}
	s.findings = append(s.findings, f)
}

// unbalancedDays lists those on which another fault, or a reading that is mended, upsets the balance.
func (s *Sketcher) unbalancedDays() (days []span) {
	for _, f := range s.findings {
		if f.Kind != data.Imbalance || f.Fix != nil {
			days = append(days, s.daysIn(f.Period))
		}
	}
	for _, d := range s.doubts {
		days = append(days, s.daysIn(d.Period))
	}
	for m := range s.meters {
		for _, e := range s.meters[m].events {
			// A gap's jump is spread evenly, which does not say what each of its days had.
			if e.kind == data.Spike || e.kind == data.Gap && e.Len() > s.perHour*hoursPerDay/2 {
				days = append(days, s.daysIn(s.periodOf(e.Rows)))
			}
		}
	}
	return days
}
