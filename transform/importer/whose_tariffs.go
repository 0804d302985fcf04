package importer

import (
	"cmp"
	"fmt"
	"time"

	"github.com/etd-explorer/etd/data"
)

var otherTariff = map[data.Meter]data.Meter{
	data.ImportHigh: data.ImportLow,
	data.ImportLow:  data.ImportHigh,
	data.ExportHigh: data.ExportLow,
	data.ExportLow:  data.ExportHigh,
}

// A smart meter counts the tariffs in two registers.
// The low tariff is register1 in the Netherlands, and register2 in Belgium.
const (
	register1 = "1"
	register2 = "2"
)

// tariffHours are those that have one tariff wherever the meter is.
type tariffHours int

const (
	eitherHours tariffHours = iota // regions switch at 6 or 7, and from 21 to 23
	lowHours                       // nights and weekends
	dayHours                       // the high tariff, but on holidays
	numHours
)

func isWeekend(t time.Time) bool { return t.Weekday() == time.Saturday || t.Weekday() == time.Sunday }

func hoursAt(t time.Time) tariffHours {
	switch hour := t.Hour(); {
	case isWeekend(t) || hour < 6 || hour == 23:
		return lowHours
	case hour >= 7 && hour < 21:
		return dayHours
	}
	return eitherHours
}

// hoursOf is eitherHours unless all of a stretch of time has one tariff.
func hoursOf(from, to time.Time) tariffHours {
	to = to.Add(-time.Second)
	length := to.Sub(from)
	isOneWeekend := length < 2*data.Day && isWeekend(from) && isWeekend(to)
	if hoursAt(from) == hoursAt(to) && (length < time.Hour || isOneWeekend) {
		return hoursAt(from)
	}
	return eitherHours
}

// registerUse has what registers 1 and 2 counted in each kind of hours.
type registerUse struct {
	one, two [numHours]float64
	has      map[string]bool
	// seesLowHours says that the rows span a week, in which the low tariff must have run.
	seesLowHours bool
}

// add takes a sample of a register's rows.
func (u *registerUse) add(p *points, clock data.Clock, limits data.Limits) {
	const sample = 4000
	sums := &u.two
	register := register2
	if p.meter == data.ImportLow || p.meter == data.ExportLow {
		sums = &u.one
		register = register1
	}
	u.has[register] = true
	u.seesLowHours = u.seesLowHours || p.Stamps[0].Add(7*data.Day) < p.Stamps[len(p.Stamps)-1]
	local := func(s data.Stamp) time.Time { return clock.UTC(s).Time().In(p.from.Time.Zone.Location) }
	// A stride of six and one more comes to every hour of the day.
	for i := 0; i < len(p.Stamps); i += 1 + len(p.Stamps)/sample/6*6 {
		start := p.startOf(i)
		amount := p.amountOf(i)
		if p.kind == kindReadings && i > 0 {
			start = p.Stamps[i-1]
			amount = p.values()[i] - p.values()[i-1]
		}
		if amount > 0 && amount <= mostIn(limits, p.meter, time.Duration(p.Stamps[i]-start)) {
			sums[hoursOf(local(start), local(p.Stamps[i]))] += amount
		}
	}
}

// low returns the register of the low tariff, or nothing if the rows cannot tell.
// Firm says that days and nights both show it.
// Registers that follow no clock, such as those of a meter with one tariff, keep their Dutch names.
func (u *registerUse) low() (register string, firm bool) {
	// A register runs alone if it has this many times the other's use, which leaves room for holidays.
	const alone = 9
	only := func(a, b float64) bool { return a > alone*b }
	var nothing [numHours]float64
	switch {
	case only(u.two[lowHours], u.one[lowHours]) && !only(u.two[dayHours], u.one[dayHours]):
		return register2, only(u.one[dayHours], u.two[dayHours])
	case !u.has[register2] && u.seesLowHours && only(u.one[dayHours], u.one[lowHours]):
		return register2, false
	case u.one[lowHours]+u.two[lowHours] > 0:
		return register1, only(u.one[lowHours], u.two[lowHours]) && u.two[dayHours] > u.one[dayHours]
	case len(u.has) < 2 || u.two[dayHours] > u.one[dayHours]/alone || u.one == nothing && u.two == nothing:
		return register1, false
	}
	return "", false
}

// nameTariffs finds out which of the numbered registers of an import is the low tariff.
func (j *job) nameTariffs(t *homeTable, all []*points) error {
	use := registerUse{has: map[string]bool{}}
	var registers []*points
	for _, p := range all {
		_, paired := otherTariff[p.meter]
		if paired && p.kind != kindSensor && p.from.NumberedTariffs {
			use.add(p, j.Clock, j.Limits)
			registers = append(registers, p)
		}
	}
	if registers == nil {
		return nil
	}
	earlier := t.history.LowTariff
	if t.hasValues(registers[0].meter) {
		earlier = cmp.Or(earlier, register1)
	}
	shown, firm := use.low()
	low := cmp.Or(j.LowTariff, earlier, j.streamOf(t.home).lowTariff(shown))
	question := &Question{Flag: LowTariffFlag, Answers: "1 for a Dutch meter or 2 for a Belgian one"}
	switch file := registers[0].parts[0].name; {
	case low == "":
		question.Doubt = file + ": its rows do not show which register is the low tariff"
		return question
	case j.LowTariff == "" && firm && shown != low:
		question.Doubt = fmt.Sprintf("%s: register %s runs at night, "+
			"and the home was imported with register %s as the low tariff", file, shown, low)
		question.Answers = fmt.Sprintf("%s to go on as before, or import all its files as another --home", low)
		return question
	case low == register1:
		t.history.LowTariff = ""
		return nil
	}
	t.history.LowTariff = low
	j.report.note(t.home, "register 2 is the low tariff, as on a Belgian meter")
	for _, p := range registers {
		p.feed = p.as(otherTariff[p.meter])
	}
	return nil
}
