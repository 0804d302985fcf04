package query_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/export"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform"
)

var reference = store.Folders{Mapped: "../../testdata/reference/mapped", Aggregate: "../../testdata/reference/expected"}

func ExampleDataset_Scan() {
	opened, err := query.Open(reference, "")
	if err != nil {
		fmt.Println(err)
		return
	}
	scan, err := opened.Scan(query.Query{
		Table:   "household_24h",
		Columns: []string{"*Netto", "Oppervlakte"},
		Where:   "HuisIdBSV == 3",
	})
	if err != nil {
		fmt.Println(err)
		return
	}
	err = scan.Each(context.Background(), func(columns []*store.Column) error {
		for i, field := range scan.Fields {
			fmt.Println(field.Name, columns[i].Len())
		}
		return nil
	})
	fmt.Println(err)
	// Output:
	// ProjectIdBSV 4
	// HuisIdBSV 4
	// ReadingDate 4
	// TerugleveringTotaalNetto 4
	// ElektriciteitsgebruikTotaalNetto 4
	// Oppervlakte 4
	// <nil>
}

func ExampleDataset_Scan_unknownColumn() {
	opened, _ := query.Open(reference, "")
	_, err := opened.Scan(query.Query{Table: "project_24h", Columns: []string{"Zelfgebriuk"}})
	fmt.Println(err)
	// Output: nothing is called "Zelfgebriuk"; did you mean Zelfgebruik?
}

func scanCSV(t *testing.T, d *query.Dataset, q query.Query) (lines []string, notes []string) {
	t.Helper()
	scan, err := d.Scan(q)
	storetest.Must(t, err)
	var text strings.Builder
	_, err = export.Write(t.Context(), export.Stdout, &text, scan.Fields, scan)
	storetest.Must(t, err)
	return strings.Split(strings.TrimSpace(text.String()), "\n"), scan.Notes()
}

// What footers and masks leave out must be what a plain loop leaves out, in text and in Parquet.
func TestScanMatchesAPlainLoop(t *testing.T) {
	const name = "ElektriciteitsgebruikWarmtepompDiff"
	opened, err := query.Open(reference, "")
	storetest.Must(t, err)
	whole := storetest.Read(t, filepath.Join(reference.Aggregate, "household_60min.parquet"))
	values := whole.Floats(name)
	homes := whole.Floats(data.HouseholdID)
	sorted := func(s []float64) string { return fmt.Sprint(slices.Sorted(slices.Values(s))) }
	random := rand.New(rand.NewPCG(5, 5))
	for range 60 {
		row := random.IntN(len(values))
		level := values[row]
		home := homes[random.IntN(len(homes))]
		if data.IsNull(level) {
			continue
		}
		for where, keep := range map[string]func(v, h float64) bool{
			"%[1]s >= %[2]v && HuisIdBSV != %[3]v": func(v, h float64) bool {
				return v >= level && h != home
			},
			"%[1]s == %[2]v || HuisIdBSV < %[3]v": func(v, h float64) bool {
				return v == level || h < home
			},
			"(%[1]s == null or %[1]s < %[2]v) and HuisIdBSV>=%[3]v": func(v, h float64) bool {
				return !(v >= level) && h >= home
			},
			"%[1]s != %[2]v HuisIdBSV == %[3]v": func(v, h float64) bool {
				return v != level && !data.IsNull(v) && h == home
			},
		} {
			q := query.Query{Table: "household_60min", Columns: []string{name}, Where: fmt.Sprintf(where, name, level, home)}
			var kept []float64
			for row, v := range values {
				if keep(v, homes[row]) {
					kept = append(kept, v)
				}
			}
			scan, err := opened.Scan(q)
			storetest.Must(t, err)
			path := filepath.Join(t.TempDir(), "out.parquet")
			_, err = export.Write(t.Context(), path, nil, scan.Fields, scan)
			storetest.Must(t, err)
			lines, _ := scanCSV(t, opened, q)
			written := storetest.Read(t, path).Floats(name)
			if len(lines)-1 != len(kept) || sorted(written) != sorted(kept) {
				t.Fatalf("%s: %d rows, want %d, or other values", q.Where, len(lines)-1, len(kept))
			}
		}
	}
}

// In this weather, the temperature is HH. The data has rows from 00:00 to 02:00 of its one day.
func weatherWorkspace(t *testing.T, stations string, clock data.Clock) *query.Dataset {
	var minutes []int
	var readings []float64
	for row := range 26 {
		minutes = append(minutes, 5*row)
		readings = append(readings, float64(row)/10)
	}
	folders := storetest.Project(t, []store.NamedColumn{
		storetest.Minutes(minutes...), storetest.Floats(data.ImportHigh.String(), readings...),
	})
	_, err := transform.Run(t.Context(), transform.Options{Folders: folders})
	storetest.Must(t, err)
	text := "# STN,YYYYMMDD,HH,T\n"
	for hour := 1; hour <= 24; hour++ {
		text += fmt.Sprintf("260,%s,%d,%d\n380,%[1]s,%[2]d,-10\n", storetest.Start.Time().Format("20060102"), hour, 10*hour)
	}
	folders.Weather = t.TempDir()
	folders.Stations = filepath.Join(t.TempDir(), "stations.csv")
	storetest.Must(t, os.WriteFile(filepath.Join(folders.Weather, "hours.txt"), []byte(text), 0o666))
	storetest.Must(t, os.WriteFile(folders.Stations, []byte(stations), 0o666))
	opened, err := query.Open(folders, "")
	storetest.Must(t, err)
	opened.Clock = clock
	return opened
}

func TestWeatherJoin(t *testing.T) {
	const deBilt = "ProjectIdBSV,Weerstation,Nummer\n1,De Bilt,260\n"
	for _, c := range []struct {
		stations    string
		clock       time.Duration
		table       data.Table
		where, want string
	}{
		{deBilt, 0, "household_60min", "", "1.0 2.0 3.0"},
		{deBilt, 0, "project_6h", "", "3.5"},
		{deBilt, 0, "household_24h", "", "12.5"},
		{deBilt, 0, "household_15min", "Temperatuur > 2", "3.0"},
		{deBilt, time.Hour, "household_60min", "", " 1.0 2.0; station 260 De Bilt has no temperature for 1 of the 3 hours"},
		{"Stations\n\nprojectidbsv;weerstation\n1;MAASTRICHT\n", 0, "project_24h", "", "-1.0"},
		{"ProjectIdBSV,Nummer\r1.0,380.0\r", 0, "project_24h", "", "-1.0"},
		{"ProjectIdBSV;Latitude;Longitude\n1;51,0;5,8\n", 0, "project_24h", "", "-1.0"},
		{"ProjectIdBSV,Weerstation\n1,Eelde\n", 0, "project_24h", "", "; no weather: "},
	} {
		q := query.Query{Table: c.table, Columns: []string{data.Temperature}, Where: c.where}
		lines, notes := scanCSV(t, weatherWorkspace(t, c.stations, data.Clock(c.clock)), q)
		var cells []string
		for _, line := range lines[1:] {
			cells = append(cells, line[strings.LastIndex(line, ",")+1:])
		}
		got := strings.Join(append([]string{strings.Join(cells, " ")}, notes...), "; ")
		if !strings.HasPrefix(got, c.want) || len(notes) != strings.Count(c.want, ";") {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestTheOnlyStationServesADatasetThatNamesNone(t *testing.T) {
	const noStations = "ProjectIdBSV,Plaats\n1,Utrecht\n"
	q := query.Query{Table: "household_24h", Columns: []string{data.Temperature}}
	if _, notes := scanCSV(t, weatherWorkspace(t, noStations, 0), q); !strings.Contains(fmt.Sprint(notes), "no weather") {
		t.Errorf("one of two stations was taken: %q", notes)
	}

	opened := weatherWorkspace(t, noStations, 0)
	text := "# STN,YYYYMMDD,HH,T\n"
	for hour := 1; hour <= 24; hour++ {
		text += fmt.Sprintf("380,%s,%d,-10\n", storetest.Start.Time().Format("20060102"), hour)
	}
	storetest.Must(t, os.WriteFile(filepath.Join(opened.Folders.Weather, "hours.txt"), []byte(text), 0o666))
	lines, notes := scanCSV(t, opened, q)
	if !strings.HasSuffix(lines[1], ",-1.0") || !strings.Contains(fmt.Sprint(notes), "this takes 380 Maastricht") {
		t.Errorf("got %q and %q", lines, notes)
	}
}

func TestSupplierIDsOnlyComeByName(t *testing.T) {
	opened, err := query.Open(reference, "")
	storetest.Must(t, err)
	for _, table := range []data.Table{query.Mapped, data.Default, "household_24h", "project_24h"} {
		for _, columns := range [][]string{nil, {"*"}} {
			lines, _ := scanCSV(t, opened, query.Query{Table: table, Columns: columns, Metadata: true})
			if strings.Contains(lines[0], "IdLeverancier") {
				t.Errorf("%s has %s", table, lines[0])
			}
		}
	}
	lines, _ := scanCSV(t, opened, query.Query{Table: "household_24h", Columns: []string{"HuisIdLeverancier"}})
	if !strings.HasSuffix(lines[0], ",HuisIdLeverancier") || strings.HasSuffix(lines[1], ",") {
		t.Errorf("asked for by name: %q", lines[:2])
	}
}

func TestDatesStandForAllTheirStamps(t *testing.T) {
	opened, err := query.Open(reference, "")
	storetest.Must(t, err)
	q := query.Query{Table: "household_60min", Columns: []string{"Zelfgebruik"}}
	all, _ := scanCSV(t, opened, q)
	dayOf := func(line string) string { return strings.Split(line, ",")[2][:10] }
	day := dayOf(all[30])
	accepted := map[string][]int{"<": {-1}, "<=": {-1, 0}, "==": {0}, "!=": {-1, 1}, ">=": {0, 1}, ">": {1}}
	for operator, orders := range accepted {
		want := slices.DeleteFunc(slices.Clone(all[1:]), func(line string) bool {
			return !slices.Contains(orders, strings.Compare(dayOf(line), day))
		})
		q.Where = "ReadingDate " + operator + " " + day
		if got, _ := scanCSV(t, opened, q); !slices.Equal(got[1:], want) {
			t.Errorf("%s %s: %d rows, want %d", operator, day, len(got)-1, len(want))
		}
	}
}
