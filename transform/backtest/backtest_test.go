package backtest_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/transform/backtest"
)

const rows = 40 * 288

// project has a home for each series of Diffs.
func project(t *testing.T, homes ...[]float64) store.Folders {
	var tables [][]store.NamedColumn
	for _, diffs := range homes {
		minutes := make([]int, len(diffs))
		readings := make([]float64, len(diffs))
		for row := 1; row < len(diffs); row++ {
			minutes[row] = 5 * row
			readings[row] = readings[row-1] + diffs[row]
		}
		meter := storetest.Floats(data.ImportLow.String(), readings...)
		tables = append(tables, []store.NamedColumn{storetest.Minutes(minutes...), meter})
	}
	return storetest.Project(t, tables...)
}

func try(t *testing.T, folders store.Folders, request backtest.Request) (*backtest.Result, error) {
	a, err := audit.Open(transform.Options{Folders: folders})
	storetest.Must(t, err)
	return backtest.Run(t.Context(), a, request, nil)
}

func run(t *testing.T, folders store.Folders, request backtest.Request) *backtest.Result {
	t.Helper()
	result, err := try(t, folders, request)
	storetest.Must(t, err)
	return result
}

// pooled is the row of all homes and lengths.
func pooled(t *testing.T, result *backtest.Result) backtest.Row {
	t.Helper()
	found := result.Rows(backtest.Grouping{Variables: []string{data.ImportLow.Diff()}})
	if len(found) != 1 {
		t.Fatalf("there are %d pooled rows", len(found))
	}
	return found[0]
}

func measureOf(row backtest.Row, name string) backtest.Measure {
	return row.Measures[slices.IndexFunc(row.Measures, func(m backtest.Measure) bool { return m.Name == name })]
}

// opposites scores a home that alternates between 1/8 and 3/8.
// Its neighbour does the opposite, so their mean is always 1/4.
func opposites(t *testing.T) *backtest.Result {
	home := slices.Repeat([]float64{0.125, 0.375}, rows/2)
	neighbour := slices.Repeat([]float64{0.375, 0.125}, rows/2)
	request := backtest.Request{Where: "HuisIdBSV == 1", Lengths: []time.Duration{2 * time.Hour, data.Day}, Rounds: 2}
	return run(t, project(t, home, neighbour), request)
}

func TestScoresByHand(t *testing.T) {
	result := opposites(t)
	for name, want := range map[string][2]float64{ // linear, etd
		"step_error":         {50, 100},
		"step_vs_etd":        {0.5, 1},
		"duration_error":     {50, 0},
		"peak_kept":          {2.0 / 3, 1},
		"project_mean_error": {25, 50},
		// Linear's 1/4 beside the neighbour's 3/8 makes 5/16; etd's 3/8 makes 3/8.
		"project_daily_peak_error": {25, 50},
		"project_peak_error":       {25, 50},
	} {
		for method, want := range want {
			if got := measureOf(pooled(t, result), name).Values[method]; !(math.Abs(got-want) < 1e-6) {
				t.Errorf("%s of %s is %v, want %v", name, backtest.MethodNames[method], got, want)
			}
		}
	}
	// A twentieth of 40 days per length and round.
	var gaps []string
	for _, row := range result.Rows(backtest.Grouping{Project: true, Household: true, Length: true}) {
		gaps = append(gaps, fmt.Sprint(row.Household, " ", row.Length, " ", row.Gaps))
	}
	if want := []string{"1 2h 48", "1 1d 4", "1 all 52"}; !slices.Equal(gaps, want) {
		t.Errorf("the gaps are %q, want %q", gaps, want)
	}
}

func TestAMeasureNamesTheBestMethod(t *testing.T) {
	row := pooled(t, opposites(t))
	step := measureOf(row, "step_error")
	if step.Short[backtest.Linear] != "50.0" || step.Short[backtest.ETD] != "100" {
		t.Errorf("the errors are written as %q", step.Short)
	}
	// Both the ETD's method and analog keep the peak.
	if kept := measureOf(row, "peak_kept"); kept.Best == backtest.Linear {
		t.Errorf("%+v", kept)
	}
}

func TestReport(t *testing.T) {
	result := opposites(t)
	for _, c := range []struct {
		by       []string
		fileRows int
		heading  string
	}{
		{by: nil, fileRows: 9, heading: "Variable Length Gaps Method Step"},
		{by: []string{"variable"}, fileRows: 3, heading: "Variable Gaps Method Step"},
		{by: []string{"Household"}, fileRows: 3, heading: "Project Home Variable Gaps Method Step"},
	} {
		grouping, err := backtest.GroupBy(c.by, []string{"import, low tariff"})
		storetest.Must(t, err)
		report, err := result.Report(grouping)
		storetest.Must(t, err)
		var text strings.Builder
		storetest.Must(t, report.Printed[0].Print(&text))
		printed := strings.Join(strings.Fields(text.String()), " ")
		if len(report.Table.Rows) != c.fileRows || !strings.HasPrefix(printed, c.heading) {
			t.Errorf("by %q: %d rows, and\n%s", c.by, len(report.Table.Rows), &text)
		}
	}
	if _, err := result.Report(backtest.Grouping{Variables: []string{data.ImportTotal.String()}}); err != nil {
		t.Errorf("the import of homes with one register gives %v", err)
	}
	if _, err := result.Report(backtest.Grouping{Variables: []string{data.Gas.Diff()}}); err == nil {
		t.Error("there are scores of a meter that no home has")
	}
}

func FuzzGroupBy(f *testing.F) {
	f.Add("household, length", "import")
	f.Add("street", "")
	f.Fuzz(func(t *testing.T, by, variables string) {
		grouping, err := backtest.GroupBy(strings.Split(by, ","), strings.Split(variables, ","))
		if err == nil && grouping.Household && !grouping.Project {
			t.Errorf("%q tells homes apart without their projects", by)
		}
	})
}

func randomHomes(n int) (homes [][]float64) {
	random := rand.New(rand.NewPCG(1, 2))
	for range n {
		diffs := make([]float64, rows)
		for row := range diffs {
			diffs[row] = float64(random.IntN(64)) / 256 // sums of these are exact
		}
		homes = append(homes, diffs)
	}
	return homes
}

func TestNothingHiddenLeaks(t *testing.T) {
	for _, outage := range backtest.Outages {
		homes := randomHomes(4)
		request := backtest.Request{Lengths: []time.Duration{2 * data.Day}, Outage: outage, Rounds: 1, Examples: true}
		before := run(t, project(t, homes...), request)
		if len(before.Examples) != before.Stretches || before.Stretches < 4 {
			t.Fatalf("%d examples of %d stretches", len(before.Examples), before.Stretches)
		}
		// Another truth with the same sum, and a peak that would move limits, bounds and history.
		for _, e := range before.Examples {
			hidden := homes[e.Household-1][(e.Grid.Start-storetest.Start)/data.Stamp(data.BaseStep):][:e.Grid.Len]
			slices.Sort(hidden)
			for row := len(hidden) - 5; row < len(hidden)-1; row++ {
				hidden[row] /= 2
				hidden[len(hidden)-1] += hidden[row]
			}
		}
		after := run(t, project(t, homes...), request)
		for i, e := range after.Examples {
			old := before.Examples[i]
			if !reflect.DeepEqual(e.Filled, old.Filled) || fmt.Sprint(e.Row) == fmt.Sprint(old.Row) {
				t.Errorf("%s outage, household %d, %v: the fill depends on the truth, or the score does not",
					outage, e.Household, e.Grid.Start)
			}
		}
	}
}

func TestTheSeedDecides(t *testing.T) {
	folders := project(t, randomHomes(3)...)
	scores := func(seed uint64) string {
		return fmt.Sprint(pooled(t, run(t, folders, backtest.Request{Seed: seed, Rounds: 2})))
	}
	if first := scores(1); first != scores(1) || first == scores(2) {
		t.Error("the same seed gave other scores, or another the same")
	}
}

func TestRefusals(t *testing.T) {
	folders := project(t, randomHomes(1)...)
	for want, request := range map[string]backtest.Request{
		"no gaps to draw lengths from": {OwnLengths: true},
		"too little measured data":     {Lengths: []time.Duration{60 * data.Day}},
		"multiple of 5min":             {Lengths: []time.Duration{17 * time.Minute}},
		"not a kind of outage":         {Outage: "street"},
		"matches":                      {Where: "HuisIdBSV == 9"},
	} {
		if _, err := try(t, folders, request); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func rangeOf(t *testing.T, row backtest.Row, name string) backtest.RangeScore {
	t.Helper()
	at := slices.IndexFunc(row.Ranges, func(s backtest.RangeScore) bool { return s.Name == name })
	if at < 0 {
		t.Fatalf("there is no score of %s among %+v", name, row.Ranges)
	}
	return row.Ranges[at]
}

func TestARangeMissesAPeakThatOnlyTheGapHad(t *testing.T) {
	homes := randomHomes(4)
	request := backtest.Request{Lengths: []time.Duration{2 * data.Day}, Rounds: 1, Examples: true}
	before := run(t, project(t, homes...), request)
	for _, e := range before.Examples {
		homes[e.Household-1][(e.Grid.Start-storetest.Start)/data.Stamp(data.BaseStep)+100] = 0.5
	}
	after := run(t, project(t, homes...), request)
	if score := rangeOf(t, pooled(t, before), "home_peak"); score.Cases != 4 || score.Held != 100 {
		t.Errorf("peaks that are measured on every day give %+v", score)
	}
	if score := rangeOf(t, pooled(t, after), "home_peak"); score.Cases != 4 || score.Over != 100 {
		t.Errorf("hidden peaks of twice the record give %+v", score)
	}
}

func TestTargetsOnRealHomes(t *testing.T) {
	storetest.Long(t)
	for _, name := range []string{"zonnedael", "swiss_heat_pumps"} {
		folders := store.Folders{Mapped: storetest.Real(t, name, "mapped"), Aggregate: t.TempDir()}
		for _, own := range []bool{false, true} {
			row := pooled(t, run(t, folders, backtest.Request{OwnLengths: own, Rounds: 8}))
			of := func(name string) float64 { return measureOf(row, name).Values[backtest.Analog] }
			isWorse := func(name string) bool { return of(name) > measureOf(row, name).Values[backtest.ETD] }
			// The manual gives two decimals.
			keepsShape := of("duration_vs_etd") < 0.335 && math.Abs(of("peak_kept")-1) <= 0.05
			errors := []string{"step_error", "project_daily_peak_error", "project_peak_error"}
			if !keepsShape || slices.ContainsFunc(errors, isWorse) {
				t.Errorf("%s, own lengths %v: %+v", name, own, row)
			}
			for _, figure := range []string{"home_peak", "gap_peak"} {
				if held := rangeOf(t, row, figure).Held; !own && (held < 85 || held > 95) {
					t.Errorf("%s: the range of %s held in %.1f%%", name, figure, held)
				}
			}
		}
	}
}
