package faults

import (
	"fmt"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// shortestFreeze is in hours. A night is shorter, also in December.
const shortestFreeze = 20

// rests returns the long stretches in which a series does not rise. Unknown hours do not end one.
func rests(own *hourly) (found []span) {
	rest := span{from: -1}
	zeros := 0
	for hour := 0; hour <= len(own.counted); hour++ {
		switch {
		case hour == len(own.counted) || own.counted[hour] > 0:
			if zeros >= shortestFreeze {
				found = append(found, rest)
			}
			zeros = 0
		case own.counted[hour] == 0:
			if zeros == 0 {
				rest.from = hour
			}
			rest.to = hour + 1
			zeros++
		}
	}
	return found
}

// freeze is a stretch in which some meters seem to have stood still while they should have counted.
type freeze struct {
	hours   span
	channel channel
	meters  []data.Meter
	// lost is what they should have counted.
	lost     float64
	evidence string

	witnesses []data.Meter
	isProven  bool
	// needsNeighbours says that the weather may be the cause, and mayBeWeather that the neighbours can still excuse it.
	needsNeighbours, mayBeWeather bool
}

func (s *Sketcher) findFrozen() {
	freezes := s.frozenGrid()
	for _, c := range s.channels() {
		if c.isOfGrid() || s.channel(c).total == 0 && c != pv && c != heatPump {
			continue
		}
		for _, hours := range rests(s.channel(c)) {
			f := freeze{hours: hours, channel: c, meters: s.metersOf(c)}
			if s.judgeRest(&f, freezes) {
				freezes = append(freezes, f)
			}
		}
	}
	for len(freezes) > 0 {
		var together []freeze
		together, freezes = splitCoinciding(freezes)
		s.addFrozen(together)
	}
}

// splitCoinciding takes the first freeze, and the others that have the same cause.
func splitCoinciding(freezes []freeze) (together, rest []freeze) {
	// Two meters that freeze at one moment show it a night apart at most, at either end.
	const apart = 2 * hoursPerDay
	first := freezes[0].hours
	for _, f := range freezes {
		common := f.hours.within(first).len()
		if common > 0 && f.hours.len()+first.len()-2*common <= min(apart, 2*common) {
			together = append(together, f)
		} else {
			rest = append(rest, f)
		}
	}
	return together, rest
}

func (s *Sketcher) addFrozen(together []freeze) {
	main := together[0]
	rows := impute.Rows{To: s.Grid.Len}
	f := s.newFinding(data.Frozen, data.Period{}, main.channel, main.lost)
	for i, part := range together {
		own := s.stillRows(part)
		rows = impute.Rows{From: max(rows.From, own.From), To: min(rows.To, own.To)}
		f.Meters = append(f.Meters, part.meters...)
		f.Proven = f.Proven || part.isProven
		if i > 0 {
			f.KWh += part.lost * part.channel.kWhPerUnit()
		}
	}
	if s.isExplained(main.hours, data.SwappedDirection, data.Imbalance) {
		return
	}
	slices.Sort(f.Meters)
	f.Period = s.periodOf(rows)
	f.Witnesses = main.witnesses
	subject := fmt.Sprintf("The %v meter stands", main.channel)
	if len(together) > 1 {
		subject = fmt.Sprintf("The meters for %s stand", f.Subject())
	} else if len(main.meters) < len(s.metersOf(main.channel)) {
		subject = fmt.Sprintf("The meter for %s stands", main.meters[0].Label())
	}
	f.Why = fmt.Sprintf("%s still for %s, %s.", subject, describeLength(s.lengthOf(rows)), main.evidence)
	if len(together) > 1 && f.KWh > main.lost*main.channel.kWhPerUnit() {
		f.Why += fmt.Sprintf(" That is for %v; all of them together miss %s.", main.channel, imports.amount(f.KWh))
	}

	// A meter that has never counted has no history to be filled from.
	if s.channel(main.channel).total == 0 {
		s.suggest(&f, data.Correction{Verb: data.LeaveOut, Meters: f.Meters})
	} else {
		s.suggest(&f, data.Correction{Verb: data.Blank, Meters: f.Meters})
	}
	switch {
	case f.Proven && f.Fix.Verb == data.Blank:
		s.repair(&f)
	case !f.Proven && len(together) == 1 && main.mayBeWeather:
		s.doubts = append(s.doubts, doubt{Finding: f, channel: main.channel, holdsAlone: !main.needsNeighbours})
		return
	}
	s.findings = append(s.findings, f)
}

// stillRows widens a freeze from whole hours to all the rows without a rise.
func (s *Sketcher) stillRows(f freeze) impute.Rows {
	isStill := func(row int) bool {
		return !slices.ContainsFunc(f.meters, func(m data.Meter) bool { return s.meters[m].Diffs[row] != 0 })
	}
	rows := s.rowsOf(f.hours)
	for rows.From > 1 && isStill(rows.From-1) {
		rows.From--
	}
	for rows.To < s.Grid.Len && isStill(rows.To) {
		rows.To++
	}
	return rows
}

// habit is the share of days on which something happens, per hour of a working day and of a day in the weekend.
type habit [2][hoursPerDay]float64

func (s *Sketcher) slotOf(hour int) (kind, ofDay int) {
	ofDay, isWeekend := s.onDutchClock(hour)
	if isWeekend {
		return 1, ofDay
	}
	return 0, ofDay
}

// habitAround tells how often an amount is above 0 in the weeks around some hours. It is null where that is not known.
func (s *Sketcher) habitAround(hours span, amount func(hour int) float64) (h habit) {
	var seen habit
	reach := span{from: hours.from - aroundHours, to: hours.to + aroundHours}.within(s.allHours())
	for hour := reach.from; hour < reach.to; hour++ {
		if hour == hours.from {
			hour = hours.to - 1
		} else if v := amount(hour); !data.IsNull(v) {
			kind, ofDay := s.slotOf(hour)
			seen[kind][ofDay]++
			if v > 0 {
				h[kind][ofDay]++
			}
		}
	}
	for kind := range h {
		for ofDay := range h[kind] {
			h[kind][ofDay] /= seen[kind][ofDay]
		}
	}
	return h
}

// flowAt is what passes the connection in either direction. Without a battery it is hardly ever 0 for an hour.
func (s *Sketcher) flowAt(hour int) float64 {
	if s.exported.isPresent() {
		return s.imported.counted[hour] + s.exported.counted[hour]
	}
	return s.imported.counted[hour]
}

// frozenGrid blames each hour in which the connection is dead, where it usually is not, on a meter that rests.
func (s *Sketcher) frozenGrid() (freezes []freeze) {
	if s.imported.total == 0 {
		return nil
	}
	isBlamed := make([]bool, s.hours)
	isDead := func(hour int) bool {
		batteryRuns := s.register(data.BatteryIn).at(hour)+s.register(data.BatteryOut).at(hour) > 0
		return s.flowAt(hour) == 0 && !isBlamed[hour] && !batteryRuns
	}
	try := func(c channel, own *hourly, meters []data.Meter) {
		for _, hours := range rests(own) {
			f := freeze{hours: hours, channel: c, meters: meters}
			isFound := func(other freeze) bool {
				return other.channel == c && 2*other.hours.within(hours).len() > hours.len()
			}
			if !slices.ContainsFunc(freezes, isFound) && s.judgeGridRest(&f, own, isDead) {
				freezes = append(freezes, f)
				s.blame(f, own, isBlamed)
			}
		}
	}
	for _, c := range []channel{imports, exports} {
		meters := s.metersOf(c)
		try(c, s.channel(c), meters)
		for _, m := range meters {
			if len(meters) > 1 && s.register(m).total > 0 {
				try(c, s.register(m), []data.Meter{m})
			}
		}
	}
	return freezes
}

// blame takes the hours in which a meter mostly counts. The others are left for one that froze with it.
func (s *Sketcher) blame(f freeze, own *hourly, isBlamed []bool) {
	counts := s.habitAround(f.hours, func(hour int) float64 { return own.counted[hour] })
	for hour := f.hours.from; hour < f.hours.to; hour++ {
		kind, ofDay := s.slotOf(hour)
		isBlamed[hour] = isBlamed[hour] || counts[kind][ofDay] > 0.8
	}
}

func (s *Sketcher) judgeGridRest(f *freeze, own *hourly, isDead func(hour int) bool) bool {
	const (
		fewestDead = 6 // hours
		// On this share of the days around, the connection must be alive in such an hour, and the meter must count.
		usuallyAlive  = 0.85
		usuallyCounts = 0.4
		// A meter that counts in large units is dead in some hours by chance, and a frozen one in far more.
		timesChance = 4
	)
	dead := 0
	for hour := f.hours.from; hour < f.hours.to; hour++ {
		if isDead(hour) {
			dead++
		}
	}
	if dead < fewestDead {
		return false
	}

	alive := s.habitAround(f.hours, s.flowAt)
	counts := s.habitAround(f.hours, func(hour int) float64 { return own.counted[hour] })
	var unusual, byChance float64
	for hour := f.hours.from; hour < f.hours.to; hour++ {
		kind, ofDay := s.slotOf(hour)
		if alive[kind][ofDay] >= usuallyAlive && counts[kind][ofDay] >= usuallyCounts {
			byChance += 1 - alive[kind][ofDay]
			if isDead(hour) {
				unusual++
			}
		}
	}
	if unusual < max(fewestDead, timesChance*byChance) || s.couldBeBattery(f, alive) {
		return false
	}
	f.lost = s.usualAmount(own, s.rowsOf(f.hours))
	f.evidence = fmt.Sprintf("where the weeks around it would give %s", f.channel.amount(f.lost))
	if f.channel == imports {
		s.proveFrozenImport(f)
	}
	return true
}

// couldBeBattery reports a rest that a battery explains. One shows as hours in which the connection is often dead.
func (s *Sketcher) couldBeBattery(f *freeze, alive habit) bool {
	const (
		alwaysAlive = 0.95
		// A battery takes all the PV of days that are this much duller than those around, or of a dull spell.
		duller    = 0.9
		dullSpell = 14 * hoursPerDay
	)
	isOftenDead := data.Mean(append(alive[0][:], alive[1][:]...)) < alwaysAlive
	switch own := s.channel(pv); {
	case f.channel == imports:
		return s.livesOnItsOwn(f.hours) || isOftenDead && s.livesOnItsBattery(f.hours)
	case !isOftenDead:
		return false
	case len(f.meters) < len(s.metersOf(exports)):
		return true // the other tariff may have had all the sunny days
	case own.isPresent():
		days := f.hours.days()
		return data.Mean(days.of(own.days)) < duller*data.Mean(daysAround(own.days, f.hours)) || days.len() < 2
	}
	return f.hours.len() < dullSpell || !s.hasBrightDays(f.hours)
}

// hasBrightDays reports hours that reach into April to August, when PV soon fills any battery.
func (s *Sketcher) hasBrightDays(hours span) bool {
	rows := s.rowsOf(hours)
	for row := rows.From; row < rows.To; row += hoursPerDay * s.perHour {
		if month := s.Grid.At(row).Time().Month(); month >= time.April && month <= time.August {
			return true
		}
	}
	return false
}

// livesOnItsOwn reports hours in which a home has kept about as much of its PV as it usually uses, as with a battery.
func (s *Sketcher) livesOnItsOwn(hours span) bool {
	const leastShare = 0.8
	kept := s.channel(pv).sum(hours) - s.exported.sum(hours)
	usual := data.Mean(hours.days().around(s.perDay(s.useOn))) / hoursPerDay
	return kept > 0 && kept >= leastShare*usual*float64(hours.len())
}

// livesOnItsBattery reports hours in which a home that seems to have a battery needs no import, given a full one.
func (s *Sketcher) livesOnItsBattery(hours span) bool {
	const (
		// Without a PV meter, a full battery shows as export. One lasts this many hours without any.
		longestCharge = 3 * hoursPerDay
		leastShare    = 0.8 // of the usual use beside the devices
	)
	if s.channel(pv).total == 0 {
		exports := shareAbove(hours.days().of(s.exported.days), 0)
		return s.exported.total > 0 && (hours.len() <= longestCharge || exports*longestCharge >= hoursPerDay)
	}
	ofHousehold := s.perDay(func(day int) float64 { return s.useOn(day) - s.devicesOn(day) })
	needed := leastShare * data.Mean(hours.days().around(ofHousehold)) / hoursPerDay * float64(hours.len())
	for _, c := range devices {
		needed += s.channel(c).sum(hours)
	}
	return s.channel(pv).sum(hours)-s.exported.sum(hours)+batteryKWh >= needed
}

func (s *Sketcher) proveFrozenImport(f *freeze) {
	const marginKWh = 3
	used := 0.0
	for _, c := range devices {
		used += s.channel(c).sum(f.hours)
	}
	got := s.imported.sum(f.hours) + s.channel(pv).sum(f.hours) - s.exported.sum(f.hours)
	got += s.register(data.BatteryOut).sum(f.hours)
	stored := 0.0
	if s.channel(pv).total > 0 {
		stored = batteryKWh
	}
	if s.knowsUse() && used > got+stored+marginKWh {
		f.isProven = true
		f.witnesses = s.metersOf(devices...)
		f.evidence = fmt.Sprintf("while the home's devices use %s that it has not got", imports.amount(used-got))
	}
}
