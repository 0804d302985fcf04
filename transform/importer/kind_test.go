package importer_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
)

func meterImport(m data.Meter, timeKeys, keys string) string {
	return strings.Replace(oneMeter(timeKeys, keys), high, m.String(), 1)
}

// Each has four days of 5-minute rows.
func TestOddMetersAreLetThrough(t *testing.T) {
	const rows = 4*288 + 1
	isNoon := func(row int) bool { return row%288/12 == 12 }
	for name, c := range map[string]struct {
		meter  data.Meter
		keys   string
		value  func(row int) float64
		report string
	}{
		"standby for 23 hours a day": {data.Solar, "values: power, input_units: W", func(row int) float64 {
			if isNoon(row) {
				return 1000
			}
			return -20
		}, ": 2.158333 kWh"},
		"whole kWh":       {data.Booster, "", func(row int) float64 { return float64(100 + row/8) }, ": 144 kWh"},
		"every six hours": {data.HeatPump, "", func(row int) float64 { return 100 + 9.5*float64(row/72) }, ": 152 kWh"},
		"every two hours": {data.Boiler, "", func(row int) float64 { return 100 + 1.25*float64(row/24) }, ": 60 kWh"},
		"falls to 0": {data.HeatPump, "", func(row int) float64 {
			return (100 + 0.1*float64(row)) * float64(1-min(row/201, 1))
		}, "ETD counter"},
		"0 each night": {data.Solar, "", func(row int) float64 {
			return (900 + 0.01*float64(row)) * float64(min(row%288/72, 1))
		}, "ETD counter"},
		"from kWh to Wh": {data.HeatPump, "", func(row int) float64 {
			return (500 + 0.1*float64(row)) * math.Pow(1000, float64(min(row/200, 1)))
		}, ": 115."},
		"from kWh to MWh": {data.HeatPump, "", func(row int) float64 {
			return (500 + 0.1*float64(row)) / math.Pow(1000, float64(min(row/200, 1)))
		}, ": 115."},
		"idle, with jitter": {data.Radiator, "", func(row int) float64 { return 70 + 0.001*float64(row%2) }, "added"},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t, meterImport(c.meter, "", c.keys))
			cells := func(row int, _ time.Time) any { return fmt.Sprintf("%.6f", c.value(row)) }
			d.imports(d.series("a.csv", "t,v", monday, data.BaseStep, rows, cells), c.report)
		})
	}
}

func TestAClampTheWrongWayRound(t *testing.T) {
	d := newDesk(t, meterImport(data.HeatPump, "", "values: power, input_units: W"))
	negative := func(row int, _ time.Time) any { return -20 - 1500*(row%2) }
	d.refuses(d.series("a.csv", "t,v", monday, quarter, 200, negative), "-x turns its sign")
}

func TestPowerHoldsUntilTheNextRow(t *testing.T) {
	for name, c := range map[string]struct {
		marks string
		// minutes are those from each row to the next. The rows are on and off in turn.
		minutes []float64
		kWh     float64
	}{
		"at any second":      {"marks: start", []float64{12.5, 41, 8.25, 46, 10.75, 33, 15, 43}, 1.5 * 46.5 / 60},
		"without marks":      {"", []float64{12.5, 41, 8.25, 46, 10.75, 33, 15, 43}, 1.5 * 46.5 / 60},
		"on a poll's beat":   {"", []float64{20, 40, 20, 40, 20, 40, 20, 40}, 2},
		"off for three days": {"", []float64{12, 41, 8, 3 * 1440, 10, 33, 30, 43}, 1.5},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t, meterImport(data.HeatPump, c.marks, "values: power, input_units: W"))
			at := monday
			for row, minutes := range append(c.minutes, 0) {
				text := fmt.Sprintf("t,v\n%s,%d\n", at.Format(time.DateTime), 1500*(1-row%2))
				if row > 0 {
					text = readFile(t, "a.csv") + text[4:]
				}
				d.write("a.csv", text)
				at = at.Add(time.Duration(minutes * float64(time.Minute)))
			}
			d.imports("a.csv", "holds until the next row")
			d.totals(data.HeatPump.Diff(), c.kWh)
			if diffs := d.table(1).Floats(data.HeatPump.Diff()); math.IsNaN(sumWithNulls(diffs)) {
				t.Errorf("there are gaps in %v", diffs)
			}
			d.imports("a.csv", "nothing has changed")
		})
	}
}

func sumWithNulls(values []float64) (total float64) {
	for _, v := range values {
		total += v
	}
	return total
}

func TestAHoldEndsAtAnEmptyValue(t *testing.T) {
	d := newDesk(t, meterImport(data.HeatPump, "", "values: power, input_units: kW"))
	d.imports(d.rows("a.csv", "2023-07-01", "12:00=6 12:03=0 12:10= 12:20=12 12:21=0 12:25=6 12:27=0 12:30=6"))
	d.has(data.HeatPump.Diff(), "12:00", 0, 0.3, 0, null, null, 0.2, 0.2)
}

func TestSilentPVIsAGapAfterANight(t *testing.T) {
	d := newDesk(t, meterImport(data.Solar, "", "values: power, input_units: kW"))
	text := "t,v\n"
	for _, day := range []int{1, 2, 5} {
		for i, row := range []string{"07:03,1", "09:21,2", "09:47,3", "15:10,1", "19:00,0"} {
			text += fmt.Sprintf("2023-07-%02d %s.%d\n", day, row, min(4-i, 1)*day)
		}
	}
	d.imports(d.write("a.csv", text), "flagged 1 row next to a silence")
	diffs := d.table(1).Floats(data.Solar.Diff())
	night := diffs[18*12]
	if outage := diffs[(2*24+5)*12]; night != 0 || !data.IsNull(outage) {
		t.Errorf("the first night has %v, and noon in the outage %v", night, outage)
	}
}

func TestMissingRowsOfPowerStayGaps(t *testing.T) {
	d := newDesk(t, oneMeter("", "values: power, input_units: kW"))
	d.imports(d.rows("a.csv", "2023-07-01", "12:15=4 12:30=8 13:00=4 13:15=2 13:45=6 14:00=1 14:15=3"))
	d.has(highDiff, "12:00", 0, 1, 2, null, 1, 0.5, null, 1.5, 0.25, 0.75)
}

func TestASinglePassThroughAutumn(t *testing.T) {
	for name, c := range map[string]struct {
		time, variable, rows string
		column, start        string
		want                 []float64
	}{
		"the second, by its rise": {
			"", "", "00:00=1 01:00=2 02:00=4 03:00=5 04:00=6",
			high, "28 22:00", []float64{1, 2, null, 4, 5, 6},
		},
		"the file starts in it": {"", "", "02:00=1 02:30=2 03:00=3 03:30=4", high, "29 01:00", []float64{1, 2, 3, 4}},
		"both, added up": {
			", marks: start", "values: energy", "00:00=1 01:00=1 02:00=2 03:00=1",
			highDiff, "28 22:00", []float64{0, 1, 1, 1, 1, 1},
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t, oneMeter(amsterdam+c.time, c.variable))
			d.imports(d.rows("a.csv", "2023-10-29", c.rows))
			d.has(c.column, c.start, c.want...)
		})
	}
}
