package importer_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/importer"
	"github.com/etd-explorer/etd/transform/pipeline"
)

// The home of these tests takes 1.2 kWh an hour, and its meter stands at 5000.3 on monday.
const ownersImports = `imports:
- name: supplier-1
  time: {column: hour, zone: UTC}
  variables: [{name: ElektriciteitNetgebruikHoog, column: used, values: energy}]
- name: supplier-2
  time: {column: moment, zone: UTC}
  variables: [{name: ElektriciteitNetgebruikHoog, column: reading}]
- name: supplier-3
  time: {column: day, zone: UTC}
  variables: [{name: ElektriciteitNetgebruikHoog, column: daily, values: energy}]
- name: supplier-4
  time: {column: hour, zone: UTC}
  variables: [{name: ElektriciteitNetgebruik, column: both, values: energy}]
- name: supplier-5
  time: {column: read, zone: UTC}
  variables: [{name: ElektriciteitNetgebruikHoog, column: high}, {name: ElektriciteitNetgebruikLaag, column: low}]
assertions: [homes_with_values >= 90]
`

func standAt(at time.Time) float64 { return milli(5000.3 + 1.2*at.Sub(monday).Hours()) }

func (d *desk) hourlyAmounts(fromDay, days int) string {
	start := monday.AddDate(0, 0, fromDay).Add(time.Hour)
	return d.series("export.csv", "hour,used", start, time.Hour, 24*days, func(int, time.Time) any { return 1.2 })
}

func (d *desk) loggedReadings(fromDay, days int) string {
	return d.series("log.csv", "moment,reading", monday.AddDate(0, 0, fromDay), 5*time.Minute, 288*days+1,
		func(_ int, at time.Time) any { return standAt(at) })
}

func (d *desk) dailyReadings(days int) string {
	return d.series("days.csv", "moment,reading", monday, data.Day, days+1,
		func(_ int, at time.Time) any { return int(standAt(at)) })
}

func TestAmountsAndReadingsMakeOneMeter(t *testing.T) {
	// The export has days 0 to 3. The log has two days, which overlap its end, lie inside it, or come a day later.
	for logStart, wantDays := range map[int]float64{3: 5, 1: 4, 5: 6} {
		for _, order := range []string{"export first", "log first", "together"} {
			t.Run(fmt.Sprint(logStart, order), func(t *testing.T) {
				d := newDesk(t, ownersImports)
				d.answers = map[string]string{importer.HomeFlag: "mine"}
				export := d.hourlyAmounts(0, 4)
				log := d.loggedReadings(logStart, 2)
				commands := map[string][][]string{
					"export first": {{export}, {log}},
					"log first":    {{log}, {export}},
					"together":     {{export, log}},
				}[order]
				for _, files := range commands {
					_, err := d.try(files...)
					storetest.Must(t, err)
				}
				d.totals(highDiff, wantDays*24*1.2)
				low, high := data.Extremes(d.table(1).Floats(high))
				start := monday.AddDate(0, 0, logStart)
				if !near(low, standAt(start)) || !near(high, standAt(start.AddDate(0, 0, 2))) {
					t.Errorf("the readings go from %v to %v, and not as in the log", low, high)
				}

				d.imports(export)
				d.imports(log)
				d.totals(highDiff, wantDays*24*1.2)
			})
		}
	}
}

func TestReadingsAreComparedWithTheAmountsThatTheyReplace(t *testing.T) {
	d := newDesk(t, ownersImports)
	d.answers = map[string]string{importer.HomeFlag: "mine"}
	d.imports(d.series("export.csv", "hour,used", monday, time.Hour, 72, func(int, time.Time) any { return 0.6 }))
	d.imports(d.loggedReadings(1, 1), "they rise by 28.8 kWh there, and the amounts add up to 14.4")
}

func TestDailyReadingsPassARun(t *testing.T) {
	d := newDesk(t, ownersImports)
	d.imports(d.dailyReadings(30))
	ws, err := pipeline.Open(".")
	storetest.Must(t, err)
	options, err := ws.Options("")
	storetest.Must(t, err)
	_, err = transform.Run(t.Context(), options)
	storetest.Must(t, err)
}

func TestWholeReadingsAgreeWithExactOnes(t *testing.T) {
	for _, isLogFirst := range []bool{true, false} {
		d := newDesk(t, ownersImports)
		d.answers = map[string]string{importer.HomeFlag: "mine"}
		files := []string{d.dailyReadings(30), d.loggedReadings(10, 3)}
		if isLogFirst {
			files = []string{files[1], files[0]}
		}
		d.imports(files[0])
		d.imports(files[1])
		d.totals(highDiff, 3*24*1.2)
	}
}

func TestSecondHomeIsToldOrAskedAbout(t *testing.T) {
	d := newDesk(t, ownersImports)
	d.imports(d.hourlyAmounts(0, 1))
	log := d.loggedReadings(1, 1)

	ws, err := pipeline.Open(".")
	storetest.Must(t, err)
	options := ws.ImportOptions(log)
	options.AsksWhose = true
	_, err = importer.Run(t.Context(), options)
	if question, ok := errors.AsType[*importer.Question](err); !ok || question.Flag != importer.HomeFlag {
		t.Errorf("got %v, want a question about the home", err)
	}
	d.imports(log, `--home "export"`, "added 1 household: 2")
}

func TestOneRegisterIsComparedWithTwoTariffs(t *testing.T) {
	for perHour, want := range map[float64]string{0.6: "counts 14.4 kWh where the two tariffs count 57.6", 2.4: ""} {
		for _, isLogFirst := range []bool{true, false} {
			d := newDesk(t, ownersImports)
			d.answers = map[string]string{importer.HomeFlag: "mine"}
			stands := func(_ int, at time.Time) any { return fmt.Sprintf("%v,%[1]v", standAt(at)) }
			files := []string{
				d.series("export.csv", "hour,both", monday, time.Hour, 72, func(int, time.Time) any { return perHour }),
				d.series("log.csv", "read,high,low", monday.Add(data.Day), 5*time.Minute, 289, stands),
			}
			if isLogFirst {
				slices.Reverse(files)
			}
			d.imports(files[0])
			report := d.imports(files[1], want)
			if want == "" && strings.Contains(fmt.Sprint(report.Summary()), "two tariffs count") {
				t.Errorf("one home's files get a note: %v", report)
			}
		}
	}
}

func TestADaysAmountIsNoMeasurementBesideReadings(t *testing.T) {
	for _, order := range []string{"days first", "log first", "together"} {
		t.Run(order, func(t *testing.T) {
			d := newDesk(t, ownersImports)
			d.answers = map[string]string{importer.HomeFlag: "mine"}
			days := d.series("days.csv", "day,daily", monday, data.Day, 6, func(int, time.Time) any { return 28.8 })
			log := d.loggedReadings(2, 1)
			commands := map[string][][]string{
				"days first": {{days}, {log}, {log}},
				"log first":  {{log}, {days}, {d.loggedReadings(2, 1)}},
				"together":   {{days, log}},
			}[order]
			for _, files := range commands {
				_, err := d.try(files...)
				storetest.Must(t, err)
			}
			filled := d.run(data.Imputed)
			var measured, all float64
			types := filled.Floats(data.ImportHigh.Columns().ImputeType)
			for row, kWh := range filled.Floats(highDiff) {
				all += kWh
				if !(types[row] > 0) {
					measured += kWh
				}
			}
			if !near(milli(measured), 28.8) || !near(milli(all), 6*28.8) {
				t.Errorf("%v of %v kWh count as measured, want one day of six", measured, all)
			}
		})
	}
}
