package analysis_test

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/data/synth"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/analysis"
	"github.com/etd-explorer/etd/transform/audit"
)

func runAndOpen(t *testing.T, folders store.Folders) *audit.Audit {
	t.Helper()
	options := transform.Options{Folders: folders, Method: transform.ETD}
	_, err := transform.Run(t.Context(), options)
	storetest.Must(t, err)
	a, err := audit.Open(options)
	storetest.Must(t, err)
	return a
}

func demo(t *testing.T, size synth.Size) *audit.Audit {
	folders := store.Workspace(t.TempDir())
	storetest.Must(t, synth.Write(t.Context(), folders, size))
	return runAndOpen(t, folders)
}

func analyse(t *testing.T, a *audit.Audit, request analysis.Request) *analysis.Result {
	t.Helper()
	result, err := analysis.Run(t.Context(), a, request, nil)
	storetest.Must(t, err)
	return result
}

func records(t *testing.T, r *analysis.Result, table string) []map[string]any {
	t.Helper()
	at := slices.IndexFunc(r.Tables, func(t *analysis.Table) bool { return t.Name == table })
	if at < 0 {
		t.Fatalf("%s has no table %s", r.Analysis, table)
	}
	return r.Tables[at].Columns().Records()
}

// agrees leaves room for a processor that rounds a reading of the demo the other way.
func agrees(got, want any) bool {
	if whole, ok := got.(int64); ok {
		got = float64(whole)
	}
	g, isNumber := got.(float64)
	if w, ok := want.(float64); ok && isNumber {
		return math.Abs(g-w) <= 1e-8+1e-6*math.Abs(w)
	}
	return fmt.Sprint(got) == fmt.Sprint(want)
}

type expectedCase struct {
	Request analysis.Request
	Facts   map[string]float64
	Imputed *float64
	Tables  map[string]struct {
		Rows, Every int
		Columns     map[string][]any
	}
}

func (c expectedCase) check(t *testing.T, result *analysis.Result) {
	for name, want := range c.Facts {
		if !slices.ContainsFunc(result.Facts, func(f analysis.Fact) bool { return f.Name == name && agrees(f.Value, want) }) {
			t.Errorf("%+v: want %s = %v among %v", c.Request, name, want, result.Facts)
		}
	}
	if c.Imputed != nil && !agrees(result.Imputed, *c.Imputed) {
		t.Errorf("%+v: %v imputed, want %v", c.Request, result.Imputed, *c.Imputed)
	}
	for name, table := range c.Tables {
		rows := records(t, result, name)
		if len(rows) != table.Rows {
			t.Errorf("%+v: %s has %d rows, want %d", c.Request, name, len(rows), table.Rows)
			continue
		}
		for column, values := range table.Columns {
			for i, want := range values {
				if got := rows[i*table.Every][column]; !agrees(got, want) {
					t.Errorf("%+v: %s, row %d: %s is %v, want %v", c.Request, name, i*table.Every, column, got, want)
					break
				}
			}
		}
	}
}

func findings(t *testing.T, a *audit.Audit) (found []string) {
	for _, row := range records(t, analyse(t, a, analysis.Request{Name: "waste"}), "findings") {
		found = append(found, fmt.Sprint(row[data.HouseholdID], " ", row["check"]))
	}
	slices.Sort(found)
	return found
}

func TestOnTheDemo(t *testing.T) {
	storetest.Long(t)
	a := demo(t, synth.DefaultSize)
	t.Run("agrees with pandas", func(t *testing.T) {
		content, err := os.ReadFile(storetest.TestData("analyses", "expected.json"))
		storetest.Must(t, err)
		var cases []expectedCase
		storetest.Must(t, json.Unmarshal(content, &cases))
		for _, c := range cases {
			c.check(t, analyse(t, a, c.Request))
		}
		for _, known := range analysis.All() {
			if !slices.ContainsFunc(cases, func(c expectedCase) bool { return c.Request.Name == known.Name }) {
				t.Errorf("%s has no expected values", known.Name)
			}
		}
	})
	t.Run("finds the planted waste and no other", func(t *testing.T) {
		want := []string{"10 weak PV", "2 elements", "3 low COP", "5 warm-weather heating", "9 standby"}
		if got := findings(t, a); !slices.Equal(got, want) {
			t.Errorf("found %q, want %q", got, want)
		}
	})
	t.Run("leaves out homes whose station has no weather", func(t *testing.T) {
		folders := a.Folders
		folders.Stations = filepath.Join(t.TempDir(), "stations.csv")
		storetest.Must(t, os.WriteFile(folders.Stations, []byte("ProjectIdBSV,Nummer\n2,280\n"), 0o666))
		moved, err := audit.Open(transform.Options{Folders: folders})
		storetest.Must(t, err)
		got := analyse(t, moved, analysis.Request{Name: "signature"})
		want := analyse(t, moved, analysis.Request{Name: "signature", Where: "Weerstation != Eelde"})
		if got.Homes != 8 || got.Headline() != want.Headline() {
			t.Errorf("%d homes give %s, want %s", got.Homes, got.Headline(), want.Headline())
		}
	})
	t.Run("balances the meters alike without imputed values", func(t *testing.T) {
		meters := func(measuredOnly bool) string {
			return fmt.Sprint(records(t, analyse(t, a, analysis.Request{Name: "balance", MeasuredOnly: measuredOnly}), "meters"))
		}
		if meters(true) != meters(false) {
			t.Error("the sums differ")
		}
	})
	t.Run("doubts a clock that the PV curve contradicts", func(t *testing.T) {
		for clock, doubts := range map[data.Clock]bool{0: false, data.Clock(time.Hour): true} {
			a.Clock = clock
			notes := strings.Join(analyse(t, a, analysis.Request{Name: "peaks"}).Notes, "\n")
			if strings.Contains(notes, "the stamps look like UTC and not") != doubts {
				t.Errorf("with %v the notes are %q", clock, notes)
			}
		}
	})
}

// A home that uses 1 kW, and 5 kW from 07:00 to 08:00 on the wall, has that in its profile whatever the clocks do.
func TestProfilesAcrossDaylightSaving(t *testing.T) {
	zone, err := time.LoadLocation(analysis.DefaultZone)
	storetest.Must(t, err)
	for sunday, timesAtTwo := range map[string]int64{"2023-03-26": 2, "2023-10-29": 4} {
		for _, clock := range []data.Clock{0, data.Clock(time.Hour)} {
			day, _ := time.ParseInLocation(time.DateOnly, sunday, zone)
			var minutes []int
			var readings []float64
			total := 100.0
			for at := day.AddDate(0, 0, -1); !at.After(day.AddDate(0, 0, 2)); at = at.Add(data.BaseStep) {
				total += map[bool]float64{true: 5, false: 1}[at.Add(-data.BaseStep).Hour() == 7] / 12
				minutes = append(minutes, int(time.Duration(data.StampOf(at.UTC())-storetest.Start+data.Stamp(clock))/time.Minute))
				readings = append(readings, total)
			}
			a := runAndOpen(t, storetest.Project(t, []store.NamedColumn{storetest.Minutes(minutes...), storetest.Floats(data.ImportHigh.String(), readings...)}))
			a.Clock = clock
			for _, row := range records(t, analyse(t, a, analysis.Request{Name: "day-profile", MeasuredOnly: true}), "profile") {
				hour := row["time"].(string)[:2]
				power := map[bool]float64{true: 5, false: 1}[hour == "07"]
				times := map[bool]int64{true: timesAtTwo, false: 3}[hour == "02"]
				if !agrees(row["min"], power) || !agrees(row["max"], power) || row["n"] != times {
					t.Fatalf("around %s on %v: %v, want %v kW %d times", sunday, clock, row, power, times)
				}
			}
		}
	}
}

// Odd datasets give an answer or a reason, and never a panic.
func TestEveryAnalysisOnEdgeCases(t *testing.T) {
	a := runAndOpen(t, storetest.CopyCase(t, "edges"))
	conditions := []string{""}
	for _, h := range a.Households {
		conditions = append(conditions, fmt.Sprint("HuisIdBSV == ", h.ID))
	}
	for _, known := range analysis.All() {
		for i, where := range conditions {
			result, err := analysis.Run(t.Context(), a, analysis.Request{Name: known.Name, Where: where, MeasuredOnly: i%2 == 1, Days: 1}, nil)
			if err == nil && (len(result.Tables) == 0 || len(result.Figures) == 0 || result.Units == "" || result.Clock == "") {
				t.Errorf("%s of %q lacks a part: %+v", known.Name, where, result)
			}
		}
	}
}
