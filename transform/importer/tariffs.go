package importer

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
)

var otherTariff = map[data.Meter]data.Meter{
	data.ImportHigh: data.ImportLow, data.ImportLow: data.ImportHigh,
	data.ExportHigh: data.ExportLow, data.ExportLow: data.ExportHigh,
}

// A smart meter counts the tariffs in two registers.
// The low tariff is register1 in the Netherlands, and register2 in Belgium.
const (
	register1 = "1"
	register2 = "2"
)

// as returns a feed for another meter of the same kind and unit.
func (f *feed) as(m data.Meter) *feed {
	other := *f
	other.meter = m
	other.name = m.String()
	return &other
}

// tariffHours are those that have one tariff wherever the meter is.
type tariffHours int

const (
	eitherHours tariffHours = iota // regions switch at 6 or 7, and from 21 to 23
	lowHours                       // nights and weekends
	dayHours                       // the high tariff, but on holidays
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

func hoursOf(from, to time.Time) tariffHours {
	to = to.Add(-time.Second)
	length := to.Sub(from)
	if hoursAt(from) == hoursAt(to) && (length < time.Hour || length < 2*data.Day && isWeekend(from) && isWeekend(to)) {
		return hoursAt(from)
	}
	return eitherHours
}

// registerUse has what registers 1 and 2 counted in each kind of hours.
type registerUse struct {
	one, two [3]float64
	has      map[string]bool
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
	local := func(s data.Stamp) time.Time { return s.Add(-time.Duration(clock)).Time().In(p.from.Time.Zone.Location) }
	// A stride of six and one more comes to every hour of the day.
	for i := 0; i < len(p.stamps); i += 1 + len(p.stamps)/sample/6*6 {
		start := p.startOf(i)
		amount := p.amountOf(i)
		if p.kind == Readings && i > 0 {
			start = p.stamps[i-1]
			amount = p.values[i] - p.values[i-1]
		}
		if amount > 0 && amount <= mostIn(limits, p.meter, time.Duration(p.stamps[i]-start)) {
			sums[hoursOf(local(start), local(p.stamps[i]))] += amount
		}
	}
}

// low returns the register of the low tariff, or nothing if the rows cannot tell. Firm says that days and nights both show it.
// Registers that follow no clock, such as those of a meter with one tariff, keep their Dutch names.
func (u *registerUse) low() (register string, firm bool) {
	only := func(a, b float64) bool { return a > 9*b }
	switch {
	case only(u.two[lowHours], u.one[lowHours]) && !only(u.two[dayHours], u.one[dayHours]):
		return register2, only(u.one[dayHours], u.two[dayHours])
	case u.one[lowHours]+u.two[lowHours] > 0:
		return register1, only(u.one[lowHours], u.two[lowHours]) && u.two[dayHours] > u.one[dayHours]
	case len(u.has) < 2 || u.two[dayHours] > u.one[dayHours]/9 || u.one == [3]float64{} && u.two == [3]float64{}:
		return register1, false
	}
	return "", false
}

// nameTariffs finds out which of the numbered registers of a built-in import is the low tariff.
func (j *job) nameTariffs(t *homeTable, all []*points) error {
	use := registerUse{has: map[string]bool{}}
	var registers []*points
	for _, p := range all {
		if _, paired := otherTariff[p.meter]; paired && p.kind != sensor && p.from.numbersTariffs {
			use.add(p, j.Clock, j.Limits)
			registers = append(registers, p)
		}
	}
	if registers == nil {
		return nil
	}
	earlier := t.history.LowTariff
	if name := registers[0].name; t.stored != nil && t.stored.Has(name) && !t.stored.AllNull(name) {
		earlier = cmp.Or(earlier, register1)
	}
	shown, firm := use.low()
	low := cmp.Or(j.LowTariff, earlier, shown)
	question := &Question{Flag: LowTariffFlag, Answers: "1 for a Dutch meter or 2 for a Belgian one"}
	switch file := registers[0].parts[0].name; {
	case low == "":
		question.Doubt = file + ": its rows do not show which register is the low tariff"
		return question
	case j.LowTariff == "" && firm && shown != low:
		question.Doubt = fmt.Sprintf("%s: register %s runs at night, and the home was imported with register %s as the low tariff",
			file, shown, low)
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

// idleFeed returns the feed of the other tariff's amounts, if the files have one.
func (g *placed) idleFeed() *feed {
	other, paired := otherTariff[g.meter]
	if !paired || !g.isAmounts() {
		return nil
	}
	feeds := g.parts[0].feeds
	has := func(m data.Meter) bool {
		return slices.ContainsFunc(feeds, func(f feed) bool { return f.isAmounts() && f.meter == m && f.home == g.feed.home })
	}
	if !has(g.meter) || !has(other) {
		return nil
	}
	return g.as(other)
}

// blankMeansIdle tells from the amounts of two tariffs when a blank in the second is 0: if the first
// counted something, or whenever the first has a value. Neither holds if both run at once.
func blankMeansIdle(running, other []float64) (ifCounted, always bool) {
	var steps, both, onlyOther, runs, runsWithBoth int
	for row, v := range running {
		switch {
		case !data.IsNull(v) && !data.IsNull(other[row]):
			both++
		case !data.IsNull(other[row]):
			onlyOther++
		}
		if !data.IsNull(v) {
			steps++
		}
		if v > 0 && !data.IsNull(other[row]) {
			runs++
			if other[row] > 0 {
				runsWithBoth++
			}
		}
	}
	// The step in which the tariff switches has both.
	takeTurns := 4*both <= steps+onlyOther
	return takeTurns || 2*runsWithBoth <= runs, takeTurns && onlyOther > 0
}

// restTariffs gives 0 to the tariff that does not run, where a file has no row for it or leaves it blank.
func (j *job) restTariffs(all []*placed, grid data.Grid) (added []*placed) {
	for _, g := range all {
		idle := g.idleFeed()
		if idle == nil {
			continue
		}
		running := data.Regrid(g.cells, g.grid, grid)
		other := data.Nulls(grid.Len)
		if at := slices.IndexFunc(all, func(o *placed) bool { return o.name == idle.name && o.from == g.from }); at >= 0 {
			other = data.Regrid(all[at].cells, all[at].grid, grid)
		}
		ifCounted, always := blankMeansIdle(running, other)
		// Many homes export nothing for days, so a 0 there says as much as an amount.
		always = always || g.When != nil || g.meter.IsExport() && len(data.SkipNulls(other)) == 0
		rest := &placed{points: &points{feed: idle, from: g.from}, grid: g.grid, cells: data.Nulls(g.grid.Len)}
		zeros := 0
		first := 0
		for row, given := range slices.Backward(data.Regrid(other, grid, g.grid)) {
			if amount := g.cells[row]; data.IsNull(given) && (always && !data.IsNull(amount) || ifCounted && amount > 0) {
				rest.cells[row] = 0
				zeros++
				first = row
			}
		}
		if zeros == 0 {
			continue
		}
		added = append(added, rest)
		if g.When == nil {
			j.report.adjustCells(idleTariff, nil, zeros, 0, func() string {
				return fmt.Sprintf("%s, %v", idle.name, g.grid.At(first))
			})
		}
	}
	return added
}
