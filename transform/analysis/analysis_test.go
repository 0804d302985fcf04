package analysis_test

import (
	"encoding/json"
	"errors"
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

func records(t *testing.T, r *analysis.Result, name string) []map[string]any {
	t.Helper()
	table, err := r.Part(name)
	storetest.Must(t, err)
	return table.Records()
}

// agrees leaves room for a processor that rounds a reading of the demo the other way.
func agrees(got, want any) bool {
	if whole, ok := got.(int64); ok {
		got = float64(whole)
	}
	g, isNumber := got.(float64)
	if w, ok := want.(float64); ok && isNumber {
		return math.Abs(g-w) <= 1e-7+1e-6*math.Abs(w)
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
		if got := fact(t, result, name); !agrees(got, want) {
			t.Errorf("%+v: %s is %v, want %v", c.Request, name, got, want)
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
	a := demo(t, synth.Size{Households: 12, Projects: 3, Days: 365, Seed: 1})
	t.Run("agrees with pandas", func(t *testing.T) {
		content, err := os.ReadFile(storetest.TestData("analyses", "expected.json"))
		storetest.Must(t, err)
		var cases []expectedCase
		storetest.Must(t, json.Unmarshal(content, &cases))
		for _, c := range cases {
			c.check(t, analyse(t, a, c.Request))
		}
		for _, known := range analysis.All() {
			isOf := func(c expectedCase) bool { return c.Request.Name == known.Name }
			needsFineData := known.Name == "appliances" // which this demo lacks
			if !slices.ContainsFunc(cases, isOf) && !needsFineData {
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
		if got.Homes != 8 || got.Answer != want.Answer {
			t.Errorf("%d homes give %s, want %s", got.Homes, got.Answer, want.Answer)
		}
	})
	t.Run("balances the meters alike without imputed values", func(t *testing.T) {
		meters := func(measuredOnly bool) string {
			result := analyse(t, a, analysis.Request{Name: "balance", MeasuredOnly: measuredOnly})
			return fmt.Sprint(records(t, result, "meters"))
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

// morningPower is 1 kW, and 5 kW from 07:00 to 08:00 on the wall.
func morningPower(hour int) float64 {
	if hour == 7 {
		return 5
	}
	return 1
}

// morningHome has morningPower from the day before one to the day after it, with stamps on a clock.
func morningHome(day time.Time, clock data.Clock) []store.NamedColumn {
	var minutes []int
	var readings []float64
	total := 100.0
	for at := day.AddDate(0, 0, -1); !at.After(day.AddDate(0, 0, 2)); at = at.Add(data.BaseStep) {
		total += morningPower(at.Add(-data.BaseStep).Hour()) * data.BaseStep.Hours()
		stamp := data.StampOf(at.UTC()) + data.Stamp(clock)
		minutes = append(minutes, int(time.Duration(stamp-storetest.Start)/time.Minute))
		readings = append(readings, total)
	}
	return []store.NamedColumn{storetest.Minutes(minutes...), storetest.Floats(data.ImportHigh.String(), readings...)}
}

func TestAProfileFollowsTheWallAcrossDaylightSaving(t *testing.T) {
	zone, err := time.LoadLocation(analysis.DefaultZone)
	storetest.Must(t, err)
	for sunday, timesAtTwo := range map[string]int64{"2023-03-26": 2, "2023-10-29": 4} {
		day, err := time.ParseInLocation(time.DateOnly, sunday, zone)
		storetest.Must(t, err)
		for _, clock := range []data.Clock{0, data.Clock(time.Hour)} {
			a := runAndOpen(t, storetest.Project(t, morningHome(day, clock)))
			a.Clock = clock
			result := analyse(t, a, analysis.Request{Name: "day-profile", MeasuredOnly: true})
			for _, row := range records(t, result, "profile") {
				wall, err := time.Parse("15:04", row["time"].(string))
				storetest.Must(t, err)
				power := morningPower(wall.Hour())
				times := int64(3)
				if wall.Hour() == 2 {
					times = timesAtTwo
				}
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
			request := analysis.Request{Name: known.Name, Where: where, MeasuredOnly: i%2 == 1, Days: 1}
			result, err := analysis.Run(t.Context(), a, request, nil)
			if err != nil {
				continue
			}
			if len(result.Tables) == 0 || len(result.Figures) == 0 || result.Units == "" || result.Clock == "" {
				t.Errorf("%s of %q lacks a part: %+v", known.Name, where, result)
			}
		}
	}
}

func TestJSONHasNullForWhatIsNotKnown(t *testing.T) {
	a := runAndOpen(t, build(t, made{to: 2, meters: meters{data.ImportLow: steady(2)}}))
	content, err := json.Marshal(analyse(t, a, analysis.Request{Name: "load-duration"}))
	storetest.Must(t, err)
	for _, want := range []string{`"import_peak":2,`, `"export_peak":null`, `"step":"15min"`, `"method":"etd"`} {
		if !strings.Contains(string(content), want) {
			t.Errorf("there is no %s in %.600s", want, content)
		}
	}
}

func TestOutputsOfAnotherMethodDoNotAnswer(t *testing.T) {
	ran := runAndOpen(t, build(t, made{to: 2, meters: meters{data.ImportLow: steady(2)}}))
	a, err := audit.Open(transform.Options{Folders: ran.Folders, Method: transform.Analog})
	storetest.Must(t, err)
	_, err = analysis.Run(t.Context(), a, analysis.Request{Name: "peaks"}, nil)
	if !errors.Is(err, analysis.ErrOtherSettings) {
		t.Errorf("got %v", err)
	}
}
