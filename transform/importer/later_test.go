package importer_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/component"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/check"
	"github.com/etd-explorer/etd/transform/importer"
	"github.com/etd-explorer/etd/transform/pipeline"
)

// usedBy is the kWh since monday of a home that takes 0.1 a quarter hour, and 0.8 in the first of each hour.
func usedBy(at time.Time) float64 {
	quarters := int(at.Sub(monday) / quarter)
	return milli(0.1*float64(quarters) + 0.7*float64((quarters+3)/4))
}

// days writes that home's rows for some days, under an id.
func (d *desk) days(name, id, kind string, step time.Duration, from, to int) string {
	rows := (to - from) * int(data.Day/step)
	return d.series(name, "t,id,v", monday.AddDate(0, 0, from).Add(step), step, rows, func(_ int, at time.Time) any {
		if kind == "energy" {
			return fmt.Sprint(id, ",", milli(usedBy(at)-usedBy(at.Add(-step))))
		}
		return fmt.Sprint(id, ",", usedBy(at))
	})
}

func homesOf(kind string) string {
	variable := fmt.Sprintf("{name: %s, column: v, values: %s}", high, kind)
	return "imports: [{name: s, time: {column: t}, home: {column: id}, variables: [" + variable + "]}]"
}

func TestHoursAndQuartersOfOneHome(t *testing.T) {
	for _, kind := range []string{"readings", "energy"} {
		for _, lastHourly := range []int{2, 3} { // the second overlaps
			var tables [][]float64
			for _, order := range [][]string{{"in/h.csv", "in/q.csv"}, {"in/q.csv", "in/h.csv"}, {"in"}} {
				d := newDesk(t, homesOf(kind))
				d.days("in/h.csv", "a", kind, time.Hour, 0, lastHourly)
				d.days("in/q.csv", "a", kind, quarter, 2, 4)
				for _, file := range order {
					d.imports(file)
				}
				d.imports("in", "nothing has changed")
				d.wantIndex("1 15min", data.ProjectID, "Gegevensfrequentie")
				diffs := d.table(1).Floats(highDiff)
				if day := diffs[len(diffs)-96:]; !near(slices.Max(day), 0.8) || !near(sum(day), 26.4) {
					t.Errorf("%s, %v: the last day is %v", kind, order, day)
				}
				tables = append(tables, diffs)
			}
			if !slices.EqualFunc(tables[0], tables[1], near) || !slices.EqualFunc(tables[0], tables[2], near) {
				t.Errorf("%s: the order of the deliveries matters: %v", kind, tables)
			}
		}
	}
}

// The home takes 0.8 kWh in its busiest quarter hour, whichever meters come with its main one.
func TestQuartersAfterHoursWithOtherMeters(t *testing.T) {
	for _, main := range []data.Meter{data.ImportSingle, data.ImportHigh} {
		for name, c := range map[string]struct {
			other string
			// The main meter lacks some of the first quarter hours, so that the other has more rows.
			blanks int
		}{
			"a heat pump":       {data.HeatPump.String(), 0},
			"PV with more rows": {data.Solar.String(), 2},
			"a sensor":          {data.RoomTemperature, 2},
		} {
			t.Run(main.Label()+" and "+name, func(t *testing.T) {
				d := newDesk(t, "")
				header := fmt.Sprintf("ReadingDate,%v,%s", main, c.other)
				d.imports(d.series("a.csv", header, monday, time.Hour, 48, func(_ int, at time.Time) any {
					return fmt.Sprint(usedBy(at), ",20")
				}))
				start := monday.AddDate(0, 0, 2)
				later := d.series("a.csv", header, start, quarter, 97, func(row int, at time.Time) any {
					if row < c.blanks {
						return ",20"
					}
					return fmt.Sprint(usedBy(at), ",20")
				})
				d.imports(later, "from 1h to 15min")
				diffs := d.table(1).Floats(main.Diff())
				if got := diffs[len(diffs)-4:]; !slices.EqualFunc(got, []float64{0.8, 0.1, 0.1, 0.1}, near) {
					t.Errorf("the last hour is %v", got)
				}
			})
		}
	}
}

func TestAFewQuartersOfTheMainMeterSetTheStep(t *testing.T) {
	for _, hourly := range []data.Meter{data.HeatPump, data.ImportHigh} {
		d := newDesk(t, "")
		cells := func(_ int, at time.Time) any { return fmt.Sprint("a,", usedBy(at)) }
		d.series("in/h.csv", "ReadingDate,HuisId,"+hourly.String(), monday, time.Hour, 7*24, cells)
		d.series("in/q.csv", "ReadingDate,HuisId,ElektriciteitNetgebruik", monday.AddDate(0, 0, 7), quarter, 97, cells)
		d.answers = map[string]string{importer.HomeFlag: "a"}
		d.imports("in")
		d.wantIndex("15min", "Gegevensfrequentie")
	}
}

func TestAFinerHomeLeavesItsNeighboursAlone(t *testing.T) {
	d := newDesk(t, homesOf("energy"))
	d.days("in/a.csv", "a", "energy", time.Hour, 0, 2)
	d.days("in/b.csv", "b", "energy", time.Hour, 0, 2)
	d.imports("in")
	neighbour := readFile(t, d.folders.HouseholdPath(2))
	d.imports(d.days("a.csv", "a", "energy", quarter, 2, 4), "from 1h to 15min", "from project 1 to project 2")
	d.wantIndex("2 15min; 1 1h", data.ProjectID, "Gegevensfrequentie")
	got := sum(d.run(data.Imputed).Floats(highDiff))
	if !near(got, 6*26.4) || readFile(t, d.folders.HouseholdPath(2)) != neighbour {
		t.Errorf("the homes used %v", got)
	}
	d.imports(d.days("b.csv", "b", "energy", quarter, 2, 4))
	d.wantIndex("2; 2", data.ProjectID)
}

func TestWhatIsLeftOutIsNotedOnce(t *testing.T) {
	d := newDesk(t, oneMeter(amsterdam+", marks: start", "values: power, input_units: kW"))
	spring := d.rows("a.csv", "2023-03-26", "00:00=1 01:00=2 02:00=7 03:00=3 04:00=4")
	d.imports(spring, "7 kWh less")
	d.imports(spring, "nothing has changed")
	d.hasRemoved(7)
	untimed := "t,v\n2023-03-26 05:00,1\n2023-03-26 06:00,1\n,2.5\n2023-03-26 08:00,1\n2023-03-26 09:00,1\n,6.5\n"
	d.imports(d.write("b.csv", untimed), "2 rows", "2.5 kWh less")
	d.hasRemoved(9.5)
	d.imports(d.rows("c.csv", "2023-03-26", "06:00=1 07:00=2.5"))
	d.hasRemoved(7)

	d = newDesk(t, oneMeter("", "values: energy"))
	minutes := "12:01=0.1 12:02=0.1 12:03=0.1 12:04=0.1 12:05=0.1 12:06=0.2 12:07=0.2"
	d.imports(d.rows("a.csv", "2023-07-01", minutes), "0.4 kWh less")
	d.hasRemoved(0.4)
	d.imports(d.rows("b.csv", "2023-07-01", "12:06=0.2 12:07=0.2 12:08=0 12:09=0 12:10=0"))
	d.hasRemoved(0)
}

func TestANewRuleOnEarlierValues(t *testing.T) {
	const rule = "quality: {managers: [{name: Big, checker: {class: CheckValidMax, params: {bound: 2}}, " +
		"handlers: [RemoveFailedValues]}]}"
	d := newDesk(t, oneMeter("", "values: energy"))
	d.imports(d.rows("a.csv", "2023-07-01", "12:15=1 12:30=3 12:45=2"))
	d.write("pipeline.yaml", oneMeter("", "values: energy", rule))
	d.imports("a.csv", "changed 1 value removed or replaced by Big; 3 kWh less")
	d.imports(d.rows("b.csv", "2023-07-01", "13:00=4 13:15=1"),
		"changed 1 value removed or replaced by Big; 4 kWh less")
	d.hasRemoved(7)

	// Readings lose only what no later one vouches for.
	d = newDesk(t, oneMeter("", "", rule))
	d.imports(d.rows("a.csv", "2023-07-01", "12:00=1 12:15=2 12:30=2.5 12:45=3.25"), "1.25 kWh less")
	d.hasRemoved(1.25)
}

func TestTheETDsOwnColumns(t *testing.T) {
	d := newDesk(t, "")
	const header = "ReadingDate,ElektriciteitNetgebruik,ElektriciteitTeruglevering,GasgebruikDiff," +
		"a,b,c,d,e,ElektriciteitsgebruikLaadpaal"
	d.imports(d.series("a.csv", header, monday, data.BaseStep, 3, func(row int, _ time.Time) any {
		return fmt.Sprint(100+row, ",", 0.5*float64(row), ",", 0.25*float64(min(row, 1)), ",,,,,,1")
	}), "ElektriciteitsgebruikLaadpaal")
	d.totals(data.ImportSingle.Diff(), 2)
	d.totals(data.ExportSingle.Diff(), 1)
	d.totals(data.Gas.Diff(), 0.5)
}

func TestShardsAreLeftAlone(t *testing.T) {
	d := newDesk(t, oneMeter("", ""))
	d.imports(d.rows("a.csv", "2023-07-01", "12:00=5 12:05=6"))
	d.write("mapped/sharded/HuisIdBSV=1/HuisBatchIdBSV=1/part.parquet", readFile(t, d.folders.HouseholdPath(1)))
	storetest.Must(t, os.Remove(d.folders.HouseholdPath(1)))
	_, err := d.try(d.rows("b.csv", "2023-07-01", "12:10=7 12:15=8"))
	if err == nil || !strings.Contains(err.Error(), "shards") {
		t.Errorf("the import gave %v", err)
	}
	if _, err := os.Stat(d.folders.HouseholdPath(1)); err == nil {
		t.Error("there is a flat table")
	}
}

func TestAReaderCountsWithoutTriggers(t *testing.T) {
	withSheet := func(name string) string {
		return oneMeter("", "", "reader: {class: ExcelReader, params: {sheet: "+name+"}}")
	}
	d := newDesk(t, withSheet("none"))
	book := excelize.NewFile()
	for i, name := range []string{"Sheet1", "hour"} {
		_, err := book.NewSheet(name)
		storetest.Must(t, err)
		day := monday.AddDate(0, 0, i)
		for row, cells := range [][]any{{"t", "v"}, {day, 1 + i}, {day.Add(time.Hour), 5}} {
			storetest.Must(t, book.SetSheetRow(name, fmt.Sprint("A", row+1), &cells))
		}
	}
	storetest.Must(t, book.SaveAs("a.xlsx"))
	d.refuses("a.xlsx", "no such sheet")
	d.write("pipeline.yaml", withSheet("hour"))
	d.imports("a.xlsx", "passed over a.xlsx, sheet Sheet1")
	d.has(high, "06-04 00:00", 2, 5)
	d.imports(d.workbook("meta.xlsx", []any{"HuisId", "Oppervlakte"}, []any{"h", 85}), "1 cell of the index changed")

	d = newDesk(t, oneMeter("", "", "reader: {class: CSVReader, params: {separator: '!'}}"))
	d.imports(d.write("a.csv", "t!v\n2023-07-01 12:00!5\n2023-07-01 12:05!6\n"), "1 kWh")
}

func plainTable(path, keys string) string {
	return "imports: [{name: s, table: " + path + ", time: {column: t}, variables: [{name: v}], " + keys + "}]"
}

func TestKeysThatDoNothing(t *testing.T) {
	const onlyASensor = "imports: [{name: s, time: {column: t}, values: power, variables: [{name: CO2, column: v}]}]"
	for config, want := range map[string]string{
		plainTable("t.parquet", "input_units: Wh"):   "input_units does nothing",
		plainTable("t.parquet", "home: {column: v}"): "home does nothing",
		onlyASensor: "values does nothing",
	} {
		d := newDesk(t, config)
		d.refuses(d.rows("a.csv", "2023-07-01", "12:00=5 12:05=6"), want)
	}
	d := newDesk(t, oneMeter("", "attrs: {valid_max: 5}"))
	d.imports(d.rows("a.csv", "2023-07-01", "12:00=5 12:05=6"), "check nothing")
}

func TestAPlainTableKeepsOffTheWorkspace(t *testing.T) {
	for _, path := range []string{
		"pipeline.yaml", "a.csv", "other.parquet",
		"mapped/index.parquet", "aggregate/household_default.parquet", "weather/x.txt",
	} {
		d := newDesk(t, plainTable(path, ""))
		d.onConflict = importer.Replace
		storetest.Write(t, "other.parquet", storetest.Floats("v", 1))
		file := d.rows("a.csv", "2023-07-01", "12:00=5")
		before, _ := os.ReadFile(path)
		d.refuses(file, "somewhere else")
		if after, _ := os.ReadFile(path); !slices.Equal(before, after) {
			t.Errorf("%s changed", path)
		}
	}
}

func TestACancelledImportKeepsAPlainTable(t *testing.T) {
	d := newDesk(t, plainTable("t.parquet", ""))
	d.imports(d.rows("a.csv", "2023-07-01", "12:00=5"))
	before := readFile(t, "t.parquet")
	file, err := pipeline.Open(".")
	storetest.Must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	options := file.ImportOptions(d.rows("a.csv", "2023-07-01", "12:00=6"))
	options.OnConflict = importer.Replace
	// Quality control comes after the reading and before the writing.
	manager := check.Manager{}
	manager.Checker.Value = cancelling(cancel)
	manager.Handlers = append(manager.Handlers, component.Spec[check.Handler]{Value: check.Remover()})
	options.Imports[0].Quality.Managers = []check.Manager{manager}
	if _, err := importer.Run(ctx, options); !errors.Is(err, context.Canceled) || readFile(t, "t.parquet") != before {
		t.Errorf("the import gave %v", err)
	}
}

type cancelling context.CancelFunc

func (cancel cancelling) Check(*check.Table, *check.Variable) ([]bool, error) {
	cancel()
	return nil, nil
}

func TestProgressWithinAFolder(t *testing.T) {
	d := newDesk(t, "")
	for day := range 10 {
		d.dsmr(fmt.Sprintf("in/a 2024-06-%02d.csv", day+3), monday.AddDate(0, 0, day), 24, 2)
	}
	var shares []float64
	options := importer.Options{Files: []string{"in"}, Folders: d.folders}
	options.OnProgress = func(p transform.Progress) { shares = append(shares, p.Fraction) }
	_, err := importer.Run(t.Context(), options)
	storetest.Must(t, err)
	if !slices.IsSorted(shares) || len(slices.Compact(shares)) != 11 {
		t.Errorf("the shares are %v", shares)
	}
}

func TestAFormulaWithoutItsResult(t *testing.T) {
	for _, rows := range [][][]any{
		{{"t", "v", "x"}, {monday, nil, 1}},
		{{"HuisIdBSV", "Meenemen"}, {1, nil}},
	} {
		d := newDesk(t, oneMeter("", ""))
		book, err := excelize.OpenFile(d.workbook("a.xlsx", rows...))
		storetest.Must(t, errors.Join(err, book.SetCellFormula("Sheet1", "B2", "1-1"), book.Save(), book.Close()))
		d.refuses("a.xlsx", "line 2", "formula without a saved result")
	}
	d := newDesk(t, oneMeter("", ""))
	book, err := excelize.OpenFile(d.workbook("a.xlsx", []any{"t", "v", "x"}, []any{monday, 1}))
	storetest.Must(t, errors.Join(err, book.SetCellFormula("Sheet1", "C2", "1-1"), book.Save(), book.Close()))
	d.imports("a.xlsx", "columns not used: x")
}
