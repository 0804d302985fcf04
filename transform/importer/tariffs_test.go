package importer_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/importer"
)

var lowDiff = data.ImportLow.Diff()

const dsmrHeader = "Hour Start,Electricity 1 (Dutch Users: Low Tariff),Electricity 2 (Dutch Users: Normal Tariff)"

func isDayTariff(at time.Time) bool {
	return at.Hour() >= 7 && at.Hour() < 22 && at.Weekday() != time.Saturday && at.Weekday() != time.Sunday
}

// dsmr writes some hours of 0.5 kWh, of which the day's go to one register.
func (d *desk) dsmr(name string, start time.Time, hours, dayRegister int) string {
	return d.series(name, dsmrHeader, start, time.Hour, hours, func(_ int, at time.Time) any {
		if isDayTariff(at) == (dayRegister == 1) {
			return "0.5,0"
		}
		return "0,0.5"
	})
}

func TestTheRegisterThatRunsByDayIsHigh(t *testing.T) {
	for _, dayRegister := range []int{1, 2} {
		d := newDesk(t, "")
		d.imports(d.dsmr("a.csv", monday, 5*24, dayRegister))
		d.totals(highDiff, 37.5)
		d.totals(lowDiff, 22.5)
		// An afternoon says nothing, but the home is known by now.
		d.imports(d.dsmr("a.csv", monday.Add(7*data.Day+12*time.Hour), 4, dayRegister))
		d.totals(highDiff, 39.5)
		d.refuses(d.dsmr("a.csv", monday.Add(14*data.Day), 48, 3-dayRegister), "runs at night", "--low-tariff")
	}
}

func TestBelgianReadings(t *testing.T) {
	d := newDesk(t, "")
	one := 100.0
	two := 200.0
	header := "time,Import T1 kWh,Import T2 kWh,Export T1 kWh"
	d.imports(d.series("P1e.csv", header, monday, quarter, 97, func(row int, at time.Time) any {
		if row > 0 && isDayTariff(at.Add(-quarter)) {
			one += 0.25
		} else if row > 0 {
			two += 0.25
		}
		return fmt.Sprint(one, ",", two, ",", one/5)
	}), "Belgian")
	d.totals(highDiff, 15)
	d.totals(lowDiff, 9)
	d.totals(exportDiff, 3)
}

func TestAnAfternoonInRegisterOneIsAQuestion(t *testing.T) {
	d := newDesk(t, "")
	d.refuses(d.dsmr("a.csv", monday.Add(12*time.Hour), 4, 1), "a.csv", "--low-tariff")
	d.answers = map[string]string{importer.LowTariffFlag: "2"}
	d.imports("a.csv")
	d.totals(highDiff, 2)
}

const bothTariffs = `imports: [{name: s, time: {column: t}, values: energy,
  variables: [{name: ElektriciteitNetgebruikHoog, column: h}, {name: ElektriciteitNetgebruikLaag, column: l}]}]`

func TestABlankIdleTariffIsZero(t *testing.T) {
	for name, c := range map[string]struct {
		rows      string
		high, low []float64
	}{
		"in turns": {
			"01:00=,1 02:00=,0 03:00=, 04:00=2, 05:00=0,",
			[]float64{0, 0, 0, null, 2, 0}, []float64{0, 1, 0, null, 0, 0},
		},
		"one never runs": {"01:00=,1 02:00=,2", []float64{0, 0, 0}, []float64{0, 1, 2}},
		"a value is missing": {
			"01:00=0,1 02:00=,1 03:00=2,0 04:00=,0 05:00=2,0",
			[]float64{0, 0, 0, 2, null, 2}, []float64{0, 1, 1, 0, 0, 0},
		},
		"both run all along": {"01:00=1,1 02:00=,1 03:00=2,1", []float64{0, 1, null, 2}, []float64{0, 1, 1, 1}},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t, bothTariffs)
			d.write("a.csv", "t,h,l"+readFile(t, d.rows("a.csv", "2023-07-03", c.rows))[3:])
			d.imports("a.csv")
			d.has(highDiff, "00:00", c.high...)
			d.has(lowDiff, "00:00", c.low...)
		})
	}
}

// fluvius writes quarter hours from noon on. Each row has the cells from the EAN on.
func (d *desk) fluvius(name string, rows ...string) string {
	text := "Van (datum);Van (tijdstip);EAN-code;Register;Volume;Eenheid;Validatiestatus\n"
	for i, row := range rows {
		at := monday.Add(12*time.Hour + time.Duration(i)*quarter)
		text += fmt.Sprintf("21-11-2025;%s;%s\n", at.Format(time.TimeOnly), row)
	}
	return d.write(name, text)
}

func TestFluviusWithOneRegister(t *testing.T) {
	d := newDesk(t, "")
	d.imports(d.fluvius("a.csv", "7;Afname Actief;0,125;kWh;Uitgelezen", "7;Afname Actief;0,25;kWh;Uitgelezen",
		"7;Injectie Actief;0,5;kWh;Uitgelezen", "7;Injectie Actief;0,75;kWh;Uitgelezen",
		"7;Afname Inductief;9;kVArh;Uitgelezen"))
	d.totals(data.ImportSingle.Diff(), 0.375)
	d.totals(data.ExportSingle.Diff(), 1.25)
}

func TestEstimatesCountAsImputedAndGiveWay(t *testing.T) {
	measured := func(kWh string) string { return "7;Afname Actief;" + kWh + ";kWh;Gevalideerd" }
	const guess = "7;Afname Actief;0,5;kWh;Geschat"
	diff := data.ImportSingle.Diff()
	d := newDesk(t, "")
	first := d.fluvius("a.csv", measured("0,25"), guess, guess, measured("0,25"), guess)
	d.imports(first, "3 rows that the supplier estimated", ": 2 kWh")
	d.imports(first, "nothing has changed")
	table := d.run(data.Imputed)
	got := table.Cells[data.ImportSingle.Columns().IsImputed]
	if !near(sum(table.Floats(diff)), 2) || !slices.Equal(got[1:], []any{false, true, true, false, true}) {
		t.Errorf("the run gave %v, imputed in %v", table.Floats(diff), got)
	}
	d.imports(d.fluvius("b.csv", measured("0,25"), measured("0,1"), measured("0,2")),
		"2 values from the supplier's estimate")
	d.has(diff, "11:00", 0, 0.25, 0.1, 0.2, 0.25, null)
	d.imports(first, "nothing has changed")

	d = newDesk(t, "")
	d.fluvius("in/a.csv", guess, guess)
	d.fluvius("in/b.csv", measured("0,1"), measured("0,2"))
	d.imports("in")
	d.has(diff, "11:00", 0, 0.1, 0.2)
}
