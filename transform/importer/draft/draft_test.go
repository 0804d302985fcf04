package draft_test

import (
	"fmt"
	"maps"
	"math"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform/importer"
	"github.com/etd-explorer/etd/transform/importer/draft"
	"github.com/etd-explorer/etd/transform/pipeline"
)

// day has a made-up home's kWh in each hour of a day.
type day [24]float64

// Per day the home uses 12 kWh and its panels make 14, so that it takes 8 from the grid and gives 10.
var (
	pv      = hours(0, map[int]float64{9: 1, 10: 1.5, 11: 2, 12: 2.5, 13: 2.5, 14: 2, 15: 1.5, 16: 1})
	load    = hours(0.5, map[int]float64{4: 0.25, 19: 0.75})
	taken   = load.minus(pv).above0()
	given   = pv.minus(load).above0()
	burnt   = hours(0, map[int]float64{6: 0.5, 7: 0.25, 18: 0.25, 23: 0.5})
	atNight = hours(0, map[int]float64{23: 1, 0: 0.5, 1: 1, 2: 0.5})
	byDay   = hours(0, map[int]float64{8: 1, 18: 1})
)

func hours(usual float64, others map[int]float64) (d day) {
	for hour := range d {
		d[hour] = usual
		if value, found := others[hour]; found {
			d[hour] = value
		}
	}
	return d
}

func (d day) minus(other day) day {
	for hour := range d {
		d[hour] -= other[hour]
	}
	return d
}

func (d day) above0() day {
	for hour := range d {
		d[hour] = max(d[hour], 0)
	}
	return d
}

// cell gives a column's text in an hour from the start.
type cell func(hour int) string

func (d day) times(factor float64) cell {
	return func(hour int) string { return fmt.Sprint(d[hour%24] * factor) }
}

func (d day) until(hour int) (sum float64) {
	for h := range hour {
		sum += d[h%24]
	}
	return sum
}

func (d day) counter(start float64) cell {
	return func(hour int) string { return fmt.Sprint(start + d.until(hour)) }
}

func (d day) today() cell { return func(hour int) string { return fmt.Sprint(d.until(hour % 24)) } }

func text(always string) cell { return func(int) string { return always } }

// rows gives those of some hours from Monday 8 January 2024.
func rows(count int, cells ...cell) string {
	return rowsFrom(time.Date(2024, 1, 8, 0, 0, 0, 0, time.UTC), time.DateTime, count, cells...)
}

func rowsFrom(start time.Time, layout string, count int, cells ...cell) string {
	var lines strings.Builder
	for hour := range count {
		lines.WriteString("\n" + start.Add(time.Duration(hour)*time.Hour).Format(layout))
		for _, c := range cells {
			lines.WriteString("," + c(hour))
		}
	}
	return lines.String()
}

func draftOf(t *testing.T, name, content string) draft.Drafts {
	t.Helper()
	t.Chdir(t.TempDir())
	storetest.Must(t, os.WriteFile(name, []byte(content), 0o666))
	drafts, err := draft.Make(t.Context(), draft.Options{Files: []string{name}})
	storetest.Must(t, err)
	return drafts
}

// totals are by the meters' short names.
type totals map[string]float64

// wantTotals saves the drafts in the current folder, and imports a file by them.
func wantTotals(t *testing.T, drafts draft.Drafts, path string, want totals) {
	t.Helper()
	storetest.Must(t, drafts.Save(pipeline.FileName))
	file, err := pipeline.Open(".")
	storetest.Must(t, err)
	report, err := importer.Run(t.Context(), file.ImportOptions(path))
	storetest.Must(t, err)
	got := totals{}
	for _, total := range report.Totals {
		if m, err := data.ParseMeter(total.Variable); err == nil {
			got[m.Short()] = total.Amount
		}
	}
	if !maps.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-3 }) {
		t.Errorf("got %v, want %v, from\n%s", got, want, drafts.Entries())
	}
}

func wantText(t *testing.T, got string, want ...string) {
	t.Helper()
	for _, part := range want {
		if !strings.Contains(got, part) {
			t.Errorf("no %q in\n%s", part, got)
		}
	}
}

const (
	imports = "import-single"
	exports = "export-single"
)

func TestDraftsGiveTheHomesOwnTotals(t *testing.T) {
	for name, c := range map[string]struct {
		content string
		want    totals
	}{
		"use beside import": {
			"Time,Energy Produced (Wh),Energy Consumed (Wh),Exported to Grid (Wh),Imported from Grid (Wh)" +
				rows(48, pv.times(1000), load.times(1000), given.times(1000), taken.times(1000)),
			totals{"pv": 28, imports: 16, exports: 20},
		},
		"a number as the id of a row per register": {
			"Time,MPRN,Read Value,Read Type" + rows(48, text("1"), taken.times(1), text("Active Import (kWh)")) +
				rows(48, text("1"), given.times(1), text("Active Export (kWh)")),
			totals{imports: 16, exports: 20},
		},
		"use beside PV": {
			"Time,Production (kWh),Consumption (kWh)" + rows(48, pv.times(1), load.times(1)),
			totals{"pv": 28},
		},
		"a supplier's production is export": {
			"Time,Production (kWh),Consumption (kWh),Costs" + rows(48, given.times(-1), taken.times(1), load.times(1)),
			totals{imports: 16, exports: 20},
		},
		"German with a row of units": {
			"Datum und Uhrzeit,Gesamt Erzeugung,Eigenverbrauch,Energie ins Netz eingespeist,Energie vom Netz bezogen\n" +
				"[yyyy-MM-dd],[Wh],[Wh],[Wh],[Wh]" +
				rows(48, pv.times(1000), pv.minus(given).times(1000), given.times(1000), taken.times(1000)),
			totals{"pv": 28, imports: 16, exports: 20},
		},
		"French": {
			"Horodate,Index HC (kWh),Index HP (kWh)" + rows(49, atNight.counter(900), byDay.counter(700)),
			totals{"import-low": 6, "import-high": 4},
		},
		"OBIS codes of a Belgian meter": {
			"time,1-0:1.8.1,1-0:1.8.2,1-0:2.8.1,1-0:32.7.0 (V)" +
				rows(49, byDay.counter(900), atNight.counter(700), given.counter(50), text("230")),
			totals{"import-high": 4, "import-low": 6, "export-high": 20},
		},
		"readings beat amounts": {
			"Time,PV (kWh),Total yield (kWh),Inverter temperature (°C)" +
				rows(49, pv.times(0.98), pv.counter(5000), load.times(60)),
			totals{"pv": 28},
		},
		"a row per register": {
			"Datum,EAN,Verbruik,Type" + rows(24*14, text("1"), load.times(1), text("Elektriciteit")) +
				rows(48, text("2"), burnt.times(1), text("Gas")),
			totals{imports: 168, "gas": 3},
		},
		"entities": {
			"last_changed,entity_id,state" + rows(49, text("sensor.p1_energy_import"), taken.counter(10)) +
				rows(49, text("sensor.solar_energy"), pv.counter(10)) + rows(49, text("sensor.gas_price"), load.times(1)),
			totals{imports: 16, "pv": 28},
		},
		"a title block": {
			"Title,Interval data\nMeter Number,10000001\nStart Date,2024-01-08\nEnd Date,2024-01-09\n\n" +
				"Start Interval Date/Time,Usage,Units" + rows(48, load.times(1), text("kwh")),
			totals{imports: 24},
		},
		"signed power": {
			"Start,Grid (W)" + rows(48, given.minus(taken).times(1000)),
			totals{imports: 16, exports: 20},
		},
		"a battery": {
			"Time,PV (kWh),Energy Charged (kWh),Energy Discharged (kWh),SOC (%)" +
				rows(48, pv.times(1), given.times(0.5), atNight.times(1), load.times(90)),
			totals{"pv": 28, "battery-in": 10, "battery-out": 6},
		},
		"phases": {
			"Time,Import L1 (Wh),Import L2 (Wh),Import L3 (Wh)" + rows(48, load.times(100), load.times(200), load.times(700)),
			totals{imports: 24},
		},
		"counters of the day": {
			"Update time,No.,Daily PV Yield(kWh),Daily inverter output (kWh),Daily exported energy(kWh)" +
				rows(48, load.counter(1), pv.today(), load.today(), given.today()),
			totals{"pv": 28, exports: 20},
		},
		"Wh by their size": {
			"Time,Import,Export" + rows(48, taken.times(1000), given.times(10)),
			totals{imports: 16, exports: 0.2},
		},
		"a total beside its tariffs": {
			"Time,Import,Import T1,Import T2" + rows(48, load.times(1), atNight.times(1), byDay.times(1)),
			totals{"import-low": 6, "import-high": 4},
		},
		"a unit for each device": {
			"Time,consumed_tariff_1,consumed_tariff_2,solar_energy" +
				rows(49, atNight.counter(9), text("50"), func(hour int) string { return fmt.Sprint(1000 * pv.until(hour)) }),
			totals{"import-low": 6, "import-high": 0, "pv": 28},
		},
		"the same hours twice": {
			"Start,Interval,Usage (kWh)" + rows(48, text("60min"), load.times(1)) + rows(24, text("1h"), load.times(1)),
			totals{imports: 24},
		},
		"flows": {
			"Time,Grid to consumers (kWh),PV to grid (kWh),PV to consumers (kWh)" +
				rows(48, taken.times(1), given.times(1), pv.minus(given).times(1)),
			totals{imports: 16, exports: 20, "pv": 28},
		},
		"the sign of the grid beside a battery": {
			"Start,PV(W),Battery(W),Grid(W),Load(W)" +
				rows(48, pv.times(1000), text("0"), taken.minus(given).times(1000), load.times(1000)),
			totals{imports: 16, exports: 20, "pv": 28},
		},
		"days with less use than the PV that was kept": {
			"Day,PV (kWh),Feed-in (kWh),Consume (kWh),Revenue\n" +
				"2024-06-01,30,20,3,1.181\n2024-06-02,20,11,2,2.5\n2024-06-03,25,15,4,1",
			totals{imports: 9, exports: 46, "pv": 75},
		},
		"thousands of Wh": {
			"Day,Energy Produced (Wh)\n2024-06-01,\"32,350\"\n2024-06-02,\"12,000\"\n2024-06-03,\"20,100\"",
			totals{"pv": 64.45},
		},
		"homes and a time of day": {
			"Meetdata\n\nWoning;Datum ${HOME};Tijd;Levering: \"dal\" (Wh);PV [W];Opmerking\n" +
				"a;1-7-2023;12:15;1000;400;\nb;1-7-2023;12:15;10;0;x\na;1-7-2023;12:30;1250;800;\nb;1-7-2023;12:30;20;0;\n",
			totals{"import-low": 0.26, "pv": 0.3},
		},
	} {
		t.Run(name, func(t *testing.T) { wantTotals(t, draftOf(t, "a.csv", c.content), "a.csv", c.want) })
	}
}

func TestDraftsStopAndAsk(t *testing.T) {
	gas := totals{"gas": 3}
	for _, c := range []struct {
		content, question, answer string
		want                      totals
	}{
		{"time,v" + rows(48, pv.times(1)), "stops at night", "v=pv", totals{"pv": 28}},
		{"Datum,Verbruik" + rows(48, load.times(1)), "electricity or gas", "verbruik=gas", totals{"gas": 24}},
		{"Time,Usage (kWh)" + rows(48, burnt.times(1)), "as gas is", "Usage (kWh)=gas,m3", gas},
		{"Datum,Usage (m3)" + rows(48, burnt.times(1)), "gas or water", "Usage (m3)=gas", gas},
		{"Datum,Gas kWh" + rows(48, burnt.times(1)), "its unit", "Gas kWh=m3", gas},
		{"Time,PV (kWh)" + rows(48, load.times(1)), "at night", "PV (kWh)=import", totals{imports: 24}},
		{"Time,feed_in" + rows(49, taken.counter(9)), "at night", "feed_in=import", totals{imports: 16}},
		{"1700002800,2000000\n1700006400,2000300", "not say", "column 2=import", totals{imports: 0.3}},
		{"time,Klant 1,Klant 2" + rows(24, load.times(1), load.times(2)), "not say", "Klant=import", totals{imports: 36}},
		{"Day,PV (kWh)\n2024-09-01,11\n2024-09-02,12\n2024-09-03,13", "readings, or", "PV kWh=energy", totals{"pv": 36}},
		{"time,Import,Import" + rows(48, load.times(1), pv.times(1)), "other values", "Import (1)=import",
			totals{imports: 24}},
	} {
		t.Run(c.answer, func(t *testing.T) {
			drafts := draftOf(t, "a.csv", c.content)
			wantText(t, fmt.Sprint(drafts.Check()), c.question)
			storetest.Must(t, os.WriteFile("open.yaml", []byte("imports:\n"+drafts.Entries()), 0o666))
			if _, err := pipeline.Load("open.yaml"); err == nil || drafts.Save(pipeline.FileName) == nil {
				t.Errorf("a draft with a question can be used:\n%s", drafts.Entries())
			}
			storetest.Must(t, drafts.Answer(c.answer))
			wantTotals(t, drafts, "a.csv", c.want)
		})
	}
}

func TestUnusedEnergyIsPointedOut(t *testing.T) {
	content := "Time,Import (kWh),EV (kWh),Price" + rows(48, load.times(1), byDay.times(1), load.times(1))
	drafts := draftOf(t, "a.csv", content)
	if lost := drafts.Lost(); len(lost) != 1 || !strings.Contains(lost[0], `"EV (kWh)" is not used`) {
		t.Errorf("got %q", lost)
	}
}

func TestAMeterFromAFilesNameIsOnlyForSuchFiles(t *testing.T) {
	drafts := draftOf(t, "gas_2024.csv", "Datum,Verbruik"+rows(48, burnt.times(1)))
	wantText(t, drafts.Entries(), `triggers: "(^|/)gas_\\d+\\.csv$"`)
	wantTotals(t, drafts, "gas_2024.csv", totals{"gas": 3})
}

func TestTheClock(t *testing.T) {
	zone := func(name string) *time.Location {
		z, err := data.ParseZone(name)
		storetest.Must(t, err)
		return z.Location
	}
	march := func(name string) time.Time { return time.Date(2024, 3, 8, 0, 0, 0, 0, zone(name)) }
	const month = 30 * 24
	for want, content := range map[string]string{
		"marks: start #":           rowsFrom(march(data.DutchZone), time.RFC3339, 48, load.times(1)),
		"marks: end #":             rowsFrom(march(data.DutchZone).Add(time.Hour), time.RFC3339, 48, load.times(1)),
		"zone: Europe/Amsterdam\n": rowsFrom(march(data.DutchZone), time.DateTime, month, load.times(1)),
		"zone: Europe/London":      rowsFrom(march("Europe/London"), time.DateTime, month, load.times(1)),
		"when North America does":  rowsFrom(march("America/Denver"), time.DateTime, month, load.times(1)),
		"so it may be UTC":         rowsFrom(march("UTC"), time.DateTime, month, load.times(1)),
	} {
		wantText(t, draftOf(t, "a.csv", "Time,Import (kWh)"+content).Entries(), want)
	}
}

// The totals are those of pandas.
func TestRealExportsAsIfUnknown(t *testing.T) {
	for name, want := range map[string]totals{
		"engie.csv":                  {imports: 7584.261, "gas": 2237.395},
		"enphase.csv":                {imports: 5770.718, exports: 6011.457, "pv": 10254.891},
		"greenchoice.csv":            {"import-high": 576, "import-low": 640, "export-high": 1608, "export-low": 722},
		"slimmemeterportal_gas.xlsx": {"gas": 3550.1},
	} {
		t.Run(name, func(t *testing.T) {
			path := storetest.Real(t, "suppliers", name)
			t.Chdir(t.TempDir())
			drafts, err := draft.Make(t.Context(), draft.Options{Files: []string{path}})
			storetest.Must(t, err)
			wantTotals(t, drafts, path, want)
		})
	}
}
