package analysis_test

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/analysis"
	"github.com/etd-explorer/etd/transform/audit"
)

// fourHomes run from day 14 to day 34. Each peaks at 4.5 kW on a day of its own,
// and two also at 3.5 kW together, which makes a mean of 2 kW.
func fourHomes() (homes []made) {
	for i := range 4 {
		own := peaking(4.5, at(20+i, 18))
		use := own
		if i < 2 {
			use = func(t time.Time) float64 { return max(own(t), peaking(3.5, at(16, 18))(t)) }
		}
		homes = append(homes, made{from: 14, to: 34, meters: meters{data.ImportLow: use}})
	}
	return homes
}

func TestALateHomeDoesNotTakeTheWinterAway(t *testing.T) {
	late := made{from: 30, to: 34, meters: meters{data.ImportLow: steady(0.5)}}
	a := runAndOpen(t, build(t, append(fourHomes(), late)...))
	result := analyse(t, a, analysis.Request{Name: "coincidence"})
	wantFacts(t, result, map[string]float64{"peak_per_home": 2, "factor": 2 / 4.5})
	if pairs := records(t, result, "sizes")[1]; !agrees(pairs["peak_per_home"], (3.5+5*2.5)/6) {
		t.Errorf("one pair peaks at 3.5 kW and five at 2.5, and they give %v", pairs)
	}
	wantFacts(t, analyse(t, a, analysis.Request{Name: "Gelijktijdigheid"}),
		map[string]float64{"gelijktijdigheid": 2 / 4.5})
}

func TestCoincidenceOfMeasuredValuesKeepsAPeakThatOneHomeLacks(t *testing.T) {
	homes := fourHomes()
	homes[3].spoil = blank(at(16, 17), at(16, 19))
	result := analyse(t, runAndOpen(t, build(t, homes...)), analysis.Request{Name: "coincidence", MeasuredOnly: true})
	wantFacts(t, result, map[string]float64{"peak_per_home": 2.5, "factor": 2.5 / 4.5, "peak_per_home_imputed_percent": 0})
}

func TestAnOddHomeDoesNotChangeTheOthersAnswer(t *testing.T) {
	heavy := meters{data.ImportLow: steady(9)}
	alone := runAndOpen(t, build(t, fourHomes()...))
	for name, odd := range map[string]made{
		"other dates":            {project: 2, from: 100, to: 300, meters: heavy},
		"hourly and other dates": {project: 2, step: time.Hour, from: 0, to: 10, meters: heavy},
		"hourly":                 {project: 2, step: time.Hour, from: 14, to: 34, meters: heavy},
		"finer and other dates":  {project: 2, step: data.BaseStep, from: 0, to: 10, meters: heavy},
		"finer and no meter":     {project: 2, step: data.BaseStep, from: 0, to: 34, meters: meters{data.Gas: steady(0.1)}},
	} {
		a := runAndOpen(t, build(t, append(fourHomes(), odd)...))
		for _, known := range analysis.All() {
			takesAnyStep := known.Name == "temperature" || known.Name == "signature"
			needsMoreHomes := known.Name == "design-peak"
			isOfMean := known.Uses&analysis.UsesVariable != 0 && known.Name != "statement"
			if !isOfMean || needsMoreHomes || takesAnyStep && name == "hourly" {
				continue
			}
			request := analysis.Request{Name: known.Name, PerArea: true}
			got := analyse(t, a, request)
			want := analyse(t, alone, request)
			heading := func(r *analysis.Result) string { return fmt.Sprintln(r.RestsOn, r.From, r.To, r.Answer) }
			if heading(got) != heading(want) {
				t.Errorf("%s, %s: %swant %s", name, known.Name, heading(got), heading(want))
			}
			if !strings.Contains(fmt.Sprint(got.Notes), "1 home (5)") {
				t.Errorf("%s, %s: the notes do not name the home: %q", name, known.Name, got.Notes)
			}
		}
	}
}

func TestAsManyHourlyHomesLeaveThePeakAsItIs(t *testing.T) {
	hourly := made{project: 2, step: time.Hour, from: 14, to: 34, meters: meters{data.ImportLow: steady(3)}}
	a := runAndOpen(t, build(t, append(fourHomes(), hourly, hourly, hourly, hourly)...))
	result := analyse(t, a, analysis.Request{Name: "peaks"})
	wantFacts(t, result, map[string]float64{"peak": 2})
	if !strings.Contains(fmt.Sprint(result.Notes), "(--step 1h takes them in): 4 homes (5, 6, 7, 8)") {
		t.Errorf("%q", result.Notes)
	}
}

func TestFinerHomesCountAmongMoreHourlyOnes(t *testing.T) {
	hourly := made{project: 2, step: time.Hour, from: 14, to: 34, meters: meters{data.ImportLow: steady(3)}}
	a := runAndOpen(t, build(t, append(fourHomes(), slices.Repeat([]made{hourly}, 5)...)...))
	wantFacts(t, analyse(t, a, analysis.Request{Name: "peaks"}), map[string]float64{"peak": (2*1.25 + 2*0.5 + 5*3) / 9})
}

func TestAWeekAmongEmptyRowsIsNotBilledAsAYear(t *testing.T) {
	whole := made{step: time.Hour, to: 365, meters: meters{data.ImportLow: steady(1)}}
	week := made{step: time.Hour, to: 365, meters: meters{data.ImportLow: steady(2)}}
	week.spoil = func(_ data.Meter, t time.Time, reading float64) float64 {
		if t.Before(at(180, 0)) || t.After(at(187, 0)) {
			return data.Null()
		}
		return reading
	}
	a := runAndOpen(t, build(t, whole, week))
	setPrices(t, a, priceRows(at(0, 0), at(1, 0), time.Hour, steady(50)), "")
	a.Options.Billing.Dynamic = nil
	bill := records(t, analyse(t, a, analysis.Request{Name: "bill"}), "bills")[1]
	if !agrees(bill["days"], 7) || !agrees(bill["import_kwh"], 7*24*2) {
		t.Error(bill)
	}
}

func TestAFrozenMeterIsInNoCOP(t *testing.T) {
	use := func(t time.Time) float64 { return 1 + float64(t.Hour()%3) }
	isFrozen := func(t time.Time) bool { return !t.Before(at(20, 0)) && t.Before(at(40, 0)) }
	home := made{step: time.Hour, to: 60, meters: meters{
		data.HeatPump: func(t time.Time) float64 {
			if isFrozen(t) {
				return 0
			}
			return use(t)
		},
		data.HeatDelivered: func(t time.Time) float64 {
			if isFrozen(t) {
				return 4.5 * use(t) * 0.0036
			}
			return 3 * use(t) * 0.0036
		},
	}}
	for _, decisions := range []string{"", "blank 1 heat-pump from 2023-01-21 01:00 to 2023-02-10 00:00\n"} {
		folders := build(t, home)
		storetest.Must(t, os.WriteFile(folders.DecisionsPath(), []byte(decisions), 0o666))
		wantFacts(t, analyse(t, runAndOpen(t, folders), analysis.Request{Name: "cop"}), map[string]float64{"cop": 3})
	}
}

func TestASummerShowsNoHeatingLimit(t *testing.T) {
	scatter := func(t time.Time) float64 { return 0.1 + 0.01*float64(t.YearDay()*7%11) }
	oneBusyDay := func(t time.Time) float64 {
		if t.YearDay() == 152 {
			return 1
		}
		return scatter(t)
	}
	for name, use := range map[string]power{"scatter": scatter, "one busy day": oneBusyDay} {
		home := made{step: time.Hour, from: 151, to: 230, meters: meters{data.HeatPump: use}}
		result := analyse(t, runAndOpen(t, build(t, home)), analysis.Request{Name: "signature"})
		if !data.IsNull(fact(t, result, "stookgrens")) || result.Answer == "" {
			t.Errorf("%s: %s", name, result.Answer)
		}
	}
}

func TestASignatureRestsOnDaysThatWereRead(t *testing.T) {
	heating := meters{data.HeatPump: func(t time.Time) float64 { return 0.05 + 0.04*max(12-outdoors(t), 0) }}
	readEvery := func(days, until int) made {
		spoil := func(_ data.Meter, t time.Time, reading float64) float64 {
			if t.Before(at(until, 0)) && t.Sub(newYear)%(time.Duration(days)*data.Day) != 0 {
				return data.Null()
			}
			return reading
		}
		return made{step: time.Hour, to: 360, meters: heating, spoil: spoil}
	}
	request := analysis.Request{Name: "signature", Zone: "UTC"}
	for name, home := range map[string]made{"daily": readEvery(1, 360), "monthly at first": readEvery(30, 180)} {
		result := analyse(t, runAndOpen(t, build(t, home)), request)
		limit := fact(t, result, "stookgrens")
		slope := fact(t, result, "slope")
		if !(math.Abs(limit-12) < 0.05 && math.Abs(slope-24*0.04) < 0.005) {
			t.Errorf("%s: %s", name, result.Answer)
		}
	}

	_, err := analysis.Run(t.Context(), runAndOpen(t, build(t, readEvery(30, 360))), request, nil)
	if err == nil || !strings.Contains(err.Error(), "over a day apart") {
		t.Errorf("monthly readings give %v", err)
	}
}

func TestAFactorIsLabelledWithTheHomesInIt(t *testing.T) {
	late := made{from: 24, to: 34, meters: meters{data.ImportLow: steady(0.5)}}
	early := made{to: 10, meters: meters{data.ImportLow: steady(1)}}
	for label, c := range map[string]struct {
		homes  []made
		sizes  []float64
		absent string
	}{
		"4 of the 6 homes": {append(fourHomes(), late, late), []float64{1, 2, 4}, "2 homes (5, 6)"},
		"1 of the 2 homes": {[]made{early, late}, []float64{1}, "1 home (2)"},
	} {
		a := runAndOpen(t, build(t, c.homes...))
		for _, name := range []string{"coincidence", "simultaneity", "peaks"} {
			if headline := analyse(t, a, analysis.Request{Name: name}).Answer; !strings.Contains(headline, label) {
				t.Errorf("%s, want %s", headline, label)
			}
		}
		result := analyse(t, a, analysis.Request{Name: "coincidence"})
		if sizes := result.Figures[0].Lines[0].X; !slices.Equal(sizes, c.sizes) {
			t.Errorf("%s: the sizes are %v", label, sizes)
		}
		if !strings.Contains(fmt.Sprint(result.Notes), c.absent+"; choose a period") {
			t.Errorf("%s: %q", label, result.Notes)
		}
	}
}

func TestAMeterThatNeverRoseIsAbsent(t *testing.T) {
	with := func(m data.Meter, rate float64) made {
		home := made{to: 2, meters: meters{
			data.ImportLow: steady(2), data.ImportHigh: steady(0), data.ExportLow: steady(0.5),
			data.Solar: steady(1.5), data.HeatPump: steady(1),
		}}
		home.meters[m] = steady(rate)
		return home
	}
	sound := with(data.HeatPump, 1)
	homes := []made{sound, sound, with(data.HeatPump, 0), with(data.Solar, 0), with(data.ImportLow, 0)}
	wantProjectPeak(t, homes, data.HeatPumpTotal, 1, 4)
	wantProjectPeak(t, homes, data.ImportTotal, 2, 4)
	wantProjectPeak(t, homes, data.SelfConsumption, 1, 4)
	wantProjectPeak(t, homes, data.GrossTotal, 3, 3)
	wantProjectPeak(t, homes, data.DomesticTotal, 2, 2)

	a := runAndOpen(t, build(t, homes...))
	if idle := analyse(t, a, analysis.Request{Name: "peaks", Variable: data.ImportHigh.Diff()}); idle.Homes != 4 {
		t.Errorf("an idle tariff is a true zero in 4 homes: %s", idle.RestsOn)
	}
	notes := fmt.Sprint(analyse(t, a, analysis.Request{Name: "waste"}).Notes)
	if !strings.Contains(notes, "PV never rose, and counts as absent: 1 home (4)") {
		t.Error(notes)
	}
}

func TestALongerStepTakesAllHomesIn(t *testing.T) {
	hourly := made{project: 2, step: time.Hour, from: 14, to: 34, meters: meters{data.ImportLow: steady(3)}}
	a := runAndOpen(t, build(t, append(fourHomes(), hourly)...))
	result := analyse(t, a, analysis.Request{Name: "peaks", Step: time.Hour})
	wantFacts(t, result, map[string]float64{"peak": (2*1.25 + 2*0.5 + 3) / 5})
	if !strings.Contains(result.RestsOn, "1h steps · 5 homes") {
		t.Error(result.RestsOn)
	}
	if _, err := analysis.Run(t.Context(), a, analysis.Request{Name: "peaks", Step: data.BaseStep}, nil); err == nil {
		t.Error("quarters of an hour gave a peak per 5 minutes")
	}
}

func TestAHomeWithoutTheMeterIsNotAZero(t *testing.T) {
	heating := func(t time.Time) float64 { return (2 + 1.5*max(15-outdoors(t), 0)) / 24 }
	pump := made{step: time.Hour, to: 200, meters: meters{data.ImportLow: steady(2), data.HeatPump: heating}}
	none := made{step: time.Hour, to: 200, meters: meters{data.ImportLow: steady(2)}}
	booster := made{step: time.Hour, to: 200, meters: meters{data.ImportLow: steady(2), data.Booster: steady(0.01)}}
	zeros := made{step: time.Hour, to: 200, meters: meters{data.ImportLow: steady(2), data.HeatPump: steady(0)}}
	a := runAndOpen(t, build(t, pump, none, pump, booster, zeros))
	result := analyse(t, a, analysis.Request{Name: "signature", Zone: "UTC"})
	wantFacts(t, result, map[string]float64{"slope": 1.5, "stookgrens": 15, "base": 2})
	if result.Homes != 2 || !strings.Contains(fmt.Sprint(result.Notes), "3 homes (2, 4, 5)") {
		t.Errorf("%d homes; %q", result.Homes, result.Notes)
	}
}

// wantProjectPeak checks the analysis, the Series screen's tables and the figures of a decision
// against one value in kW.
func wantProjectPeak(t *testing.T, homes []made, d data.Derived, peak float64, count int) {
	t.Helper()
	folders := build(t, homes...)
	previewed, err := audit.Open(transform.Options{Folders: folders, Method: transform.ETD})
	storetest.Must(t, err)
	a := runAndOpen(t, folders)
	result := analyse(t, a, analysis.Request{Name: "peaks", Variable: d.String()})
	wantFacts(t, result, map[string]float64{"peak": peak})
	if result.Homes != count {
		t.Errorf("%s is of %d homes, want %d", d, result.Homes, count)
	}
	for table, opened := range map[data.Table]*audit.Audit{"project_15min": a, data.AggregatedDiff: previewed} {
		view, err := opened.View(t.Context(), table, 1)
		storetest.Must(t, err)
		values, err := view.Series(t.Context(), d.String())
		storetest.Must(t, err)
		provenance, err := view.Provenance(t.Context(), d.String())
		storetest.Must(t, err)
		if _, high := data.Extremes(values); !agrees(4*high, peak) || len(provenance.Homes) != count {
			t.Errorf("%s in %s peaks at %v kW in %d homes, want %v in %d", d, table, 4*high, len(provenance.Homes),
				peak, count)
		}
	}
	figures, _, err := a.Effect(t.Context(), a.Households[0])
	storetest.Must(t, err)
	if figures.Counted[d] != count || d == data.ImportTotal && !agrees(figures.Peak, peak) {
		t.Errorf("the figures of %s are %+v", d, figures)
	}
}

func TestWhichZerosAreTrue(t *testing.T) {
	full := made{to: 2, meters: meters{
		data.ImportLow: steady(2), data.ExportLow: steady(0.5), data.Solar: steady(1.5), data.HeatPump: steady(1),
	}}
	noDevices := meters{data.ImportLow: steady(4), data.Gas: steady(0.1)}
	exportsUnmetered := meters{data.ImportLow: steady(8), data.Solar: steady(3), data.HeatPump: steady(1)}
	heatsUnmetered := meters{data.ImportLow: steady(6), data.ExportLow: steady(0), data.Booster: steady(0.5)}
	homes := []made{
		full, full, full,
		{to: 2, meters: noDevices}, {to: 2, meters: exportsUnmetered}, {to: 2, meters: heatsUnmetered},
	}
	for d, want := range map[data.Derived]struct {
		peak  float64
		homes int
	}{
		data.ImportTotal:     {24.0 / 6, 6},
		data.ExportTotal:     {1.5 / 4, 4},
		data.SelfConsumption: {1, 3},
		data.HeatPumpTotal:   {1, 4},
		data.BuildingTotal:   {1, 4},
		data.NetExchange:     {(3*1.5 + 4 + 6) / 5, 5},
		data.GrossTotal:      {(3*3 + 4 + 6) / 5.0, 5},
		data.DomesticTotal:   {(3*2 + 4) / 4.0, 4},
	} {
		wantProjectPeak(t, homes, d, want.peak, want.homes)
	}
}

func TestAnEarlyHomeDoesNotMakeTheProjectsPeak(t *testing.T) {
	homes := append(fourHomes(), made{to: 34, meters: meters{data.ImportLow: peaking(9, at(3, 12))}})
	const peak = (2*3.5 + 3*0.5) / 5
	wantProjectPeak(t, homes, data.ImportTotal, peak, 5)

	a := runAndOpen(t, build(t, homes...))
	wantNothingEarly := func(a *audit.Audit, table data.Table) {
		view, err := a.View(t.Context(), table, 1)
		storetest.Must(t, err)
		values, err := view.Series(t.Context(), view.Nearest(data.ImportLow.Diff()))
		storetest.Must(t, err)
		steps := view.Steps(values)
		if first := steps.Grid.At(steps.Grid.Len - len(data.SkipNulls(steps.Values))); first != data.StampOf(at(14, 0)) {
			t.Errorf("%s starts at %v", table, first)
		}
	}
	for _, table := range []data.Table{data.Averages, data.AggregatedDiff, "project_60min", "project_24h"} {
		wantNothingEarly(a, table)
	}
	hours, _ := a.Folders.TablePath("household_60min")
	storetest.Must(t, os.Remove(hours))
	withoutHomes, err := audit.Open(transform.Options{Folders: a.Folders})
	storetest.Must(t, err)
	wantNothingEarly(withoutHomes, "project_60min")
}

func TestEveryPeakSaysHowMuchIsImputed(t *testing.T) {
	// The gap holds one step of 6 kW and one of 0.5 kW, which are filled with 3.25 kW each.
	filled := made{to: 9, meters: meters{data.ImportLow: peaking(6, at(4, 12))}, spoil: blank(at(4, 12), at(4, 12.5))}
	measured := made{to: 9, meters: meters{data.ImportLow: steady(0.75)}}
	a := runAndOpen(t, build(t, filled, measured))
	const percent = 100 * 3.25 / 4
	for name, fact := range map[string]string{
		"peaks": "peak", "load-duration": "import_peak", "coincidence": "peak_per_home", "simultaneity": "peak_per_home",
	} {
		result := analyse(t, a, analysis.Request{Name: name})
		wantFacts(t, result, map[string]float64{fact: 2, fact + "_imputed_percent": percent})
		if !strings.Contains(result.Answer, "(81.2% imputed)") {
			t.Error(result.Answer)
		}
	}
	result := analyse(t, a, analysis.Request{Name: "peaks"})
	for table, want := range map[string][]float64{"peaks": {percent, percent, 0}, "homes": {100, 0, 100}} {
		for i, row := range records(t, result, table)[:len(want)] {
			if !agrees(row["imputed_percent"], want[i]) {
				t.Errorf("%s: %v, want %v%% imputed", table, row, want[i])
			}
		}
	}
	// The hour has 1.875 kWh in the one home, of which 1.625 is filled, and 0.75 in the other.
	wantFacts(t, analyse(t, a, analysis.Request{Name: "peaks", Step: time.Hour}),
		map[string]float64{"peak_imputed_percent": 100 * 1.625 / 2.625})
	figures, _, err := a.Effect(t.Context(), a.Households[0])
	storetest.Must(t, err)
	if !agrees(100*figures.PeakImputed, percent) || figures.PeakAt != data.StampOf(at(4, 12)) {
		t.Errorf("%+v", figures)
	}
}

func TestRegistersThatRepeatEachOtherCountOnce(t *testing.T) {
	// The last day has no readings of the tariffs or of the one register, and is filled from the neighbour.
	all := meters{data.ImportHigh: steady(1), data.ImportLow: steady(1), data.ImportSingle: steady(2)}
	ended := made{to: 4, meters: all, spoil: blank(at(3, 0), at(9, 0))}
	singleFailed := made{to: 4, meters: all, spoil: func(m data.Meter, t time.Time, reading float64) float64 {
		if m == data.ImportSingle {
			return blank(at(1, 0), at(2, 0))(m, t, reading)
		}
		return reading
	}}
	onlySingle := made{to: 4, meters: meters{data.ImportSingle: steady(2)}}
	a := runAndOpen(t, build(t, ended, singleFailed, onlySingle))
	for i, row := range records(t, analyse(t, a, analysis.Request{Name: "balance"}), "homes") {
		if want := []float64{48, 0, 0}[i]; !agrees(row["deviation_kwh"], want) {
			t.Errorf("%v, want %v kWh", row, want)
		}
	}
	if result := analyse(t, a, analysis.Request{Name: "peaks", Where: "house == 2"}); result.Imputed != 0 {
		t.Errorf("import is measured by the tariffs, yet %v of it is imputed", result.Imputed)
	}
}

func TestBalanceHasWhatTheMeterCounted(t *testing.T) {
	from := func(moment time.Time, change func(float64) float64) func(data.Meter, time.Time, float64) float64 {
		return func(_ data.Meter, t time.Time, reading float64) float64 {
			if t.Before(moment) {
				return reading
			}
			return change(reading)
		}
	}
	use := func(t time.Time) float64 { return 0.8 + 0.1*float64(t.Minute()/15+t.Hour()%3) } // 25.2 kWh a day
	spoils := map[string]func(data.Meter, time.Time, float64) float64{
		"reset":       from(at(5, 0), func(r float64) float64 { return r - 1120 }),
		"in Wh":       from(at(5, 0), func(r float64) float64 { return r * 1000 }),
		"in MWh":      from(at(5, 0), func(r float64) float64 { return r / 1000 }),
		"rolled back": from(at(5, 0), func(r float64) float64 { return r - 20 }),
		"error value": func(_ data.Meter, t time.Time, reading float64) float64 {
			if t.After(at(4, 0)) && t.Before(at(6, 0)) {
				return 999999
			}
			return reading
		},
	}
	for name, spoil := range spoils {
		options := transform.Options{Folders: build(t, made{to: 10, meters: meters{data.ImportLow: use}, spoil: spoil})}
		_, err := transform.Run(t.Context(), options)
		storetest.Must(t, err)
		a, err := audit.Open(options)
		storetest.Must(t, err)
		for days, period := range map[float64]data.Period{10: {}, 3: {First: data.StampOf(at(7, 0))}} {
			row := records(t, analyse(t, a, analysis.Request{Name: "balance", Period: period}), "meters")[0]
			// The step in which a meter starts anew is not known.
			if rise := row["rise_of_readings"].(float64); rise < 25.2*days-0.7 || rise > 25.2*days+0.01 {
				t.Errorf("%s, %v days: %v", name, days, row)
			}
		}
	}
}

// yearHome has more of everything in one half of the year: PV and warm days in summer, the rest in winter.
func yearHome(i int) made {
	size := 1 + 0.01*float64(i)
	cold := func(t time.Time) float64 { return (23 - outdoors(t)) / 23 }
	pump := func(t time.Time) float64 { return size * (0.05 + cold(t)) }
	booster := func(t time.Time) float64 { return size * 0.2 * cold(t) * cold(t) * cold(t) }
	solar := func(t time.Time) float64 {
		if t.Hour() < 9 || t.Hour() > 14 {
			return 0
		}
		return size * (0.2 + 3*(1-cold(t)))
	}
	return made{step: time.Hour, to: 365, meters: meters{
		data.HeatPump: pump, data.Booster: booster, data.Solar: solar, data.ExportLow: solar,
		data.HeatDelivered: func(t time.Time) float64 { return pump(t) * (7 - 5*cold(t)) * 0.0036 },
		data.ImportLow:     func(t time.Time) float64 { return pump(t) + booster(t) + size*(0.05+0.3*cold(t)) },
	}}
}

func TestWasteWithPartOfAYear(t *testing.T) {
	var homes []made
	for i := range 10 {
		homes = append(homes, yearHome(i))
	}
	homes[0].from = 273 // October
	homes[1].to = 90
	homes[2].spoil = func(m data.Meter, t time.Time, reading float64) float64 {
		if m == data.Solar || m == data.HeatDelivered {
			return blank(at(-1, 0), at(273, 0))(m, t, reading)
		}
		return reading
	}
	for _, m := range []data.Meter{data.Solar, data.ExportLow, data.HeatDelivered} {
		rate := homes[3].meters[m]
		homes[3].meters[m] = func(t time.Time) float64 {
			if t.Month() < time.October {
				return 0
			}
			return rate(t)
		}
	}
	sound := homes[4].meters[data.Solar]
	homes[4].from = 181
	homes[4].meters[data.Solar] = func(t time.Time) float64 { return sound(t) / 2 }
	homes[4].meters[data.ExportLow] = homes[4].meters[data.Solar]
	a := runAndOpen(t, build(t, homes...))
	if got := findings(t, a); !slices.Equal(got, []string{"5 weak PV"}) {
		t.Errorf("found %q, and only home 5 has half its yield", got)
	}

	var year float64
	for hour := range 365 * 24 {
		year += yearHome(0).meters[data.Solar](at(0, float64(hour))) / 4
	}
	for _, row := range records(t, analyse(t, a, analysis.Request{Name: "waste", Where: "house == 1"}), "measures") {
		if share := row["value"].(float64) / year; row["check"] == "weak PV" && (share < 0.9 || share > 1.15) {
			t.Errorf("%v, and a whole year gives %v", row, year)
		}
	}
	fromOctober := data.Period{First: data.StampOf(at(273, 0))}
	autumn := analyse(t, a, analysis.Request{Name: "waste", Period: fromOctober, Zone: "UTC"})
	if words := records(t, autumn, "findings")[0]["in_words"].(string); !strings.Contains(words, "per kWp in 92 days") {
		t.Errorf("part of a year is told as %q", words)
	}
}

func TestDefrostsCountInTheCOP(t *testing.T) {
	heat := func(t time.Time) float64 {
		if t.Minute() == 55 {
			return -2 * 0.0036
		}
		return 4 * 0.0036
	}
	home := made{step: data.BaseStep, to: 3, meters: meters{data.HeatPump: steady(1), data.HeatDelivered: heat}}
	idle := made{step: data.BaseStep, to: 3, meters: meters{data.HeatPump: steady(1), data.HeatDelivered: steady(0)}}
	options := transform.Options{Folders: build(t, home, idle)}
	_, err := transform.Run(t.Context(), options)
	storetest.Must(t, err)
	a, err := audit.Open(options)
	storetest.Must(t, err)
	wantFacts(t, analyse(t, a, analysis.Request{Name: "cop"}), map[string]float64{"cop": (11*4 - 2) / 12.0})
}

func TestTheHighestPeriodIsAWholeOne(t *testing.T) {
	falling := func(t time.Time) float64 {
		if t.Before(at(7, 0)) {
			return 3
		}
		return 1
	}
	a := runAndOpen(t, build(t, made{to: 30, meters: meters{data.ImportLow: falling}}))
	wantFacts(t, analyse(t, a, analysis.Request{Name: "extremes"}), map[string]float64{"highest": 2, "lowest": 1})
}
