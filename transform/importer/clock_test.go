package importer_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store/storetest"
)

const amsterdam = "zone: Europe/Amsterdam"

func TestStampsAndKinds(t *testing.T) {
	for name, c := range map[string]struct {
		time, variable, date, rows string
		column, start              string
		want                       []float64
		report                     string
	}{
		"readings in summer": {
			time: amsterdam,
			date: "2023-07-01", rows: "12:00=5 12:05=5.5 12:10=5.75",
			column: high, start: "10:00", want: []float64{5, 5.5, 5.75},
			report: "0.75 kWh",
		},
		"a skipped row": {
			date: "2023-07-01", rows: "12:00=5 12:05=6 12:10=7 12:20=8",
			column: highDiff, start: "12:00", want: []float64{0, 1, 1, null, null},
			report: "3 kWh",
		},
		"newest first": {
			date: "2023-07-01", rows: "12:10=5.75 12:05=5.5 12:00=5",
			column: highDiff, start: "12:00", want: []float64{0, 0.5, 0.25},
		},
		"energy at the end": {
			variable: "values: energy",
			date:     "2023-07-01", rows: "12:15=1 12:30=2",
			column: highDiff, start: "12:00", want: []float64{0, 1, 2},
			report: "3 kWh",
		},
		"energy at the start": {
			time: "marks: start", variable: "values: energy, input_units: Wh",
			date: "2023-07-01", rows: "12:15=100 12:30=200",
			column: high, start: "12:15", want: []float64{0, 0.1, 0.3},
		},
		"empty is not zero": {
			variable: "values: energy",
			date:     "2023-07-01", rows: "12:15=1 12:30= 12:45=2",
			column: highDiff, start: "12:00", want: []float64{0, 1, null, 2},
		},
		"power": {
			variable: "values: power, input_units: W",
			date:     "2023-07-01", rows: "12:15=1000 12:30=400",
			column: highDiff, start: "12:00", want: []float64{0, 0.25, 0.1},
		},
		"power per minute": {
			variable: "values: power, input_units: kW",
			date:     "2023-07-01", rows: "12:01=6 12:02=6 12:03=0 12:04=0 12:05=6",
			column: highDiff, start: "12:00", want: []float64{0, 0.3},
			report: "put on the grid",
		},
		"ten minutes": {
			variable: "values: energy",
			date:     "2023-07-01", rows: "12:10=1 12:20=0.5",
			column: highDiff, start: "12:00", want: []float64{0, 0.5, 0.5, 0.25, 0.25},
			report: "changed 2 rows put on the grid",
		},
		"seconds late": {
			date: "2023-07-01", rows: "12:00:03=5 12:05:07=5.5 12:09:58=6",
			column: high, start: "12:00", want: []float64{5, 5.5, 6},
			report: "changed 3 rows moved to the nearest stamp",
		},
		"between stamps": {
			date: "2023-07-01", rows: "12:02=0 12:07=1 12:12=2",
			column: high, start: "12:00", want: []float64{0, 0.6, 1.6, 2},
			report: "2 kWh",
		},
		"an offset": {
			time: amsterdam,
			date: "2023-07-01", rows: "12:00+05:00=5 12:05+05:00=6",
			column: high, start: "07:00", want: []float64{5, 6},
		},
		"a fill value": {
			variable: "fill_value: -9999",
			date:     "2023-07-01", rows: "12:00=5 12:05=-9999 12:10=6",
			column: high, start: "12:00", want: []float64{5, null, 6},
		},
		"a format": {
			time: `format: "%m|%d|%Y %H.%M"`,
			date: "07|01|2023", rows: "12.00=5 12.05=6",
			column: high, start: "2023-07-01 12:00", want: []float64{5, 6},
		},
		"spring": {
			time: amsterdam,
			date: "2023-03-26", rows: "00:00=1 01:00=2 03:00=3 04:00=4",
			column: high, start: "25 23:00", want: []float64{1, 2, 3, 4},
		},
		"spring's own hour": {
			time: amsterdam + ", marks: start", variable: "values: energy",
			date: "2023-03-26", rows: "00:00=1 01:00=2 02:00=7 03:00=3 04:00=4",
			column: highDiff, start: "25 23:00", want: []float64{0, 1, 2, 3, 4},
			report: "dropped 1 row in the hour that the clock skips in spring; 7 kWh",
		},
		"autumn": {
			time: amsterdam,
			date: "2023-10-29", rows: "01:30=1 02:00=2 02:30=3 02:00=4 02:30=5 03:00=6",
			column: high, start: "28 23:30", want: []float64{1, 2, 3, 4, 5, 6},
		},
		"autumn, backwards": {
			time: amsterdam,
			date: "2023-10-29", rows: "03:00=6 02:30=5 02:00=4 02:30=3 02:00=2 01:30=1",
			column: high, start: "28 23:30", want: []float64{1, 2, 3, 4, 5, 6},
		},
		"autumn, sorted": {
			time: amsterdam,
			date: "2023-10-29", rows: "01:30=1 02:00=2 02:00=4 02:30=3 02:30=5 03:00=6",
			column: high, start: "28 23:30", want: []float64{1, 2, 3, 4, 5, 6},
		},
		"autumn, once": {
			time: amsterdam,
			date: "2023-10-29", rows: "00:00=1 01:00=2 02:00=3 03:00=5 04:00=6",
			column: high, start: "28 22:00", want: []float64{1, 2, 3, null, 5, 6},
			report: "1 row in the hour that autumn repeats",
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t, oneMeter(c.time, c.variable))
			d.imports(d.rows("a.csv", c.date, c.rows), c.report)
			d.has(c.column, c.start, c.want...)
		})
	}
}

func TestTheDatasetsOwnClock(t *testing.T) {
	d := newDesk(t, "clock: UTC+1\n"+oneMeter(amsterdam, ""))
	d.imports(d.rows("a.csv", "2023-07-01", "12:00=5 12:05=6"))
	d.has(high, "11:00", 5, 6)
}

// steady writes readings that rise by 0.1 kWh every 5 minutes, and lets a test change some.
func steady(d *desk, rows int, change func(row int, v float64) float64) string {
	text := []byte("t,v\n")
	for row := range rows {
		at := storetest.Start.Add(time.Duration(row) * data.BaseStep)
		text = fmt.Appendf(text, "%v,%.3f\n", at, change(row, 215+0.1*float64(row)))
	}
	return d.write("a.csv", string(text))
}

// The cases in this file from here on are from bug reports of other programs.
func TestMetersThatFall(t *testing.T) {
	// shifted moves the readings of some rows.
	shifted := func(by float64, from, to int) func(int, float64) float64 {
		return func(row int, v float64) float64 {
			if row >= from && row < to {
				return v + by
			}
			return v
		}
	}
	dropsToZero := func(row int, v float64) float64 {
		if row == 50 || row == 51 {
			return 0
		}
		return v
	}
	const total = 9.9
	for name, c := range map[string]struct {
		change func(row int, v float64) float64
		report string
	}{
		"replaced by one at zero":   {shifted(-220, 50, 100), "flagged 1 value by ETD limit"},
		"replaced by a used one":    {shifted(-100, 50, 100), "flagged 1 value by ETD limit"},
		"replaced by a higher one":  {shifted(5000, 50, 100), "flagged 1 value by ETD limit"},
		"drops to zero and returns": {dropsToZero, "changed 2 values removed or replaced by ETD counter"},
		"jitter":                    {shifted(-0.2, 50, 51), "ETD counter"},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t, oneMeter("", ""))
			d.imports(steady(d, 100, c.change), c.report)
			diffs := slices.DeleteFunc(d.run(data.Imputed).Floats(highDiff), data.IsNull)
			if slices.Min(diffs) < 0 || slices.Max(diffs) > 0.2001 || !near(sum(diffs), total) || len(diffs) < 99 {
				t.Errorf("the total is %v, want %v, of %v", sum(diffs), total, diffs)
			}
		})
	}
}

func TestGasWithWrongStamps(t *testing.T) {
	for name, stamp := range map[string]string{"1970": "1970-01-01 01:00", "a year ahead": "2024-06-01 00:10"} {
		t.Run(name, func(t *testing.T) {
			const variables = "[{name: %s, column: v}, {name: Gasgebruik, column: gas, time_column: gas time}]"
			d := newDesk(t, fmt.Sprintf("imports: [{name: s, time: {column: t}, variables: "+variables+"}]", high))
			text := "t,v,gas time,gas\n"
			for row := range 6 {
				at := fmt.Sprintf("2023-06-01 00:%02d", 5*row)
				gasAt := at
				if row == 2 {
					gasAt = stamp
				}
				text += fmt.Sprintf("%s,%d,%s,7.%d\n", at, row, gasAt, row)
			}
			d.imports(d.write("a.csv", text), "dropped 1 row stamped months away from the rest; first at a.csv, line 4")
			d.has(high, "2023-06-01 00:00", 0, 1, 2, 3, 4, 5)
			d.has("Gasgebruik", "2023-06-01 00:00", 7, 7.1, null, 7.3, 7.4, 7.5)
		})
	}
}

func TestRepeatedStamps(t *testing.T) {
	d := newDesk(t, oneMeter("", ""))
	d.refuses(d.rows("a.csv", "2023-07-01", "12:00=5 12:05=6 12:05=6.5 12:10=7"),
		"repeated stamps", "6 in a.csv, line 3", "6.5 in a.csv, line 4")
	d.imports(d.rows("a.csv", "2023-07-01", "12:00=5 12:05=6 12:05=6 12:10=7"),
		"dropped 1 row repeated; first at a.csv, line 4")
	d.has(high, "12:00", 5, 6, 7)

	const manager = "{name: Time goes on, checker: CheckMonotonic, handlers: [FailPipeline], apply_to: COORDS}"
	d = newDesk(t, oneMeter("", "", "quality: {managers: ["+manager+"]}"))
	d.refuses(d.rows("a.csv", "2023-07-01", "12:00=5 12:05=6 12:05=6 12:10=7"),
		"a.csv: Time goes on", "1 of 4 values failed", "at line 4")
}

func TestDataThatEndsJustBeforeSpring(t *testing.T) {
	d := newDesk(t, oneMeter(amsterdam+", marks: start", "values: energy"))
	d.imports(d.rows("a.csv", "2023-03-26", "00:00=1 00:15=1 00:30=1 00:45=1 01:00=2 01:15=2 01:30=2 01:45=2"))
	if got := d.run("household_60min").Floats(highDiff); sum(got) != 12 || !slices.Contains(got, 8) {
		t.Errorf("the hours are %v", got)
	}
}

// Local days of 23 and 25 hours keep all their hours, each as an hour of its own.
func TestADayIsNot24Hours(t *testing.T) {
	zone, _ := time.LoadLocation("Europe/Amsterdam")
	for day, hours := range map[time.Time]int{
		time.Date(2023, 3, 26, 0, 0, 0, 0, zone):  23,
		time.Date(2023, 10, 29, 0, 0, 0, 0, zone): 25,
	} {
		d := newDesk(t, oneMeter(amsterdam+", marks: start", "values: energy"))
		text := "t,v\n"
		want := []float64{0}
		for hour := range hours {
			at := day.Add(time.Duration(hour) * time.Hour)
			text += fmt.Sprintf("%s,0.%02d\n", at.Format("02-01-2006 15:04"), hour)
			want = append(want, float64(hour)/100)
		}
		d.imports(d.write("a.csv", text))
		d.has(highDiff, day.UTC().Format("2006-01-02 15:04"), want...)
	}
}

// However a year's amounts are spelled, ordered and cut into deliveries, they give the same table.
func TestDeliveriesAddUp(t *testing.T) {
	zone, _ := time.LoadLocation("Europe/Amsterdam")
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 7))
		step := data.Steps()[random.IntN(len(data.Steps()))]
		marks := ""
		stampedAfter := step
		if random.IntN(2) == 0 {
			marks = ", marks: start"
			stampedAfter = 0
		}
		start := time.Date(2023, time.Month(3+7*random.IntN(2)), 25, 0, 0, 0, 0, time.UTC)
		d := newDesk(t, oneMeter(amsterdam+marks, "values: energy"))
		layouts := []string{
			"2006-01-02 15:04:05", "2-1-2006 15:04", "01/02/2006 3:04 PM", "02 Jan 2006 15:04", time.RFC3339,
		}
		layout := layouts[random.IntN(len(layouts))]
		want := []float64{0}
		lines := []string(nil)
		for at := start; at.Before(start.Add(6 * data.Day)); at = at.Add(step) {
			want = append(want, float64(random.IntN(1000))/1000)
			lines = append(lines, fmt.Sprintf("%s;%v", at.Add(stampedAfter).In(zone).Format(layout), want[len(want)-1]))
		}
		// The cuts overlap, and are clear of the night on which the clock changes.
		parts := [][]string{lines[:len(lines)/2], lines[len(lines)*2/5:]}
		for _, i := range random.Perm(2) {
			part := slices.Clone(parts[i])
			if random.IntN(2) == 0 {
				slices.Reverse(part)
			}
			text := strings.Join(part, "\r\n")
			if random.IntN(2) == 0 {
				text = strings.ReplaceAll(text, ".", ",")
			}
			d.imports(d.write(fmt.Sprint(i, ".csv"), "Export of my meter\r\n\r\nT;V\r\n"+text))
		}
		d.has(highDiff, start.Format("2006-01-02 15:04"), want...)
	}
}

// A file has a day of hours, a day of quarters and a day of hours, at a steady 1 kW.
func TestAStepThatChangesWithinAFile(t *testing.T) {
	const (
		energy = "values: energy"
		power  = "values: power, input_units: kW"
	)
	hours := slices.Repeat([]time.Duration{time.Hour}, 24)
	quarters := slices.Repeat([]time.Duration{quarter}, 96)
	for _, keys := range []struct{ time, variable string }{
		{"", energy}, {"marks: start", energy}, {"", power}, {"marks: start", power},
	} {
		d := newDesk(t, oneMeter(keys.time, keys.variable))
		text := "t,v\n"
		at := storetest.Start
		for _, step := range slices.Concat(hours, quarters, hours) {
			stamp := at
			at = at.Add(step)
			if keys.time == "" {
				stamp = at
			}
			value := 1.0
			if keys.variable == energy {
				value = step.Hours()
			}
			text += fmt.Sprintf("%v,%v\n", stamp, value)
		}
		d.imports(d.write("a.csv", text), "72 kWh")
		d.has(highDiff, "2023-06-01 00:00", append([]float64{0}, slices.Repeat([]float64{0.25}, 3*96)...)...)
	}
}

func TestAutumnInAnUntidyFile(t *testing.T) {
	const night = "01:30=1 02:00=2 02:30=3 02:00=4 02:30=5 03:00=6"
	d := newDesk(t, oneMeter(amsterdam, ""))
	d.imports(d.rows("a.csv", "2023-10-29", "03:30=7 04:00=8 "+night+" "+night), "6 rows repeated")
	twice := "01:30=1 01:30=1 02:00=2 02:00=2 02:30=3 02:30=3 02:00=4 02:00=4 02:30=5 02:30=5 03:00=6 03:00=6"
	d.imports(d.rows("b.csv", "2023-10-29", twice), "nothing has changed")
	d.has(high, "28 23:30", 1, 2, 3, 4, 5, 6, 7, 8)
}

func TestStepsOverAnHourAreRefused(t *testing.T) {
	d := newDesk(t, oneMeter("", "values: energy"))
	text := "t,v\n"
	for row := range 60 {
		quarters := min(row, 45) + 8*max(row-45, 0)
		text += fmt.Sprintf("%v,0.1\n", storetest.Start.Add(time.Duration(quarters)*15*time.Minute))
	}
	d.refuses(d.write("a.csv", text), "a.csv, line 48: the rows are 2h apart")
}
