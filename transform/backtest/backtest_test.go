package backtest_test

import (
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

var pooled = backtest.Key{Project: backtest.All, Household: backtest.All, Variable: data.ImportLow.Diff(), Length: backtest.All}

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
		tables = append(tables, []store.NamedColumn{storetest.Minutes(minutes...), storetest.Floats(data.ImportLow.String(), readings...)})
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

func measure(t *testing.T, result *backtest.Result, name string, method backtest.Method) float64 {
	scores, found := result.Scores(pooled)
	if !found {
		t.Fatal("there are no scores")
	}
	return backtest.Measures[slices.IndexFunc(backtest.Measures, func(m backtest.Measure) bool { return m.Name == name })].Value(scores, method)
}

// The first home alternates between 1/8 and 3/8. Its neighbour does the opposite, so their mean is always 1/4.
func TestScoresByHand(t *testing.T) {
	folders := project(t, slices.Repeat([]float64{0.125, 0.375}, rows/2), slices.Repeat([]float64{0.375, 0.125}, rows/2))
	result := run(t, folders, backtest.Request{Where: "HuisIdBSV == 1", Lengths: []time.Duration{2 * time.Hour, data.Day}, Rounds: 2})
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
			if got := measure(t, result, name, backtest.Method(method)); !(math.Abs(got-want) < 1e-6) {
				t.Errorf("%s of %v is %v, want %v", name, backtest.Method(method), got, want)
			}
		}
	}
	// A twentieth of 40 days per length and round.
	for length, want := range []int{2 * 24, 2 * 2} {
		if scores, _ := result.Scores(backtest.Key{Project: 1, Household: 1, Variable: pooled.Variable, Length: length}); scores[backtest.ETD].Gaps != want {
			t.Errorf("%d gaps of %s, want %d", scores[backtest.ETD].Gaps, result.Lengths[length], want)
		}
	}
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
			if old := before.Examples[i]; !reflect.DeepEqual(e.Filled, old.Filled) || e.Scores == old.Scores {
				t.Errorf("%s outage, household %d, %v: the fill depends on the truth, or the score does not", outage, e.Household, e.Grid.Start)
			}
		}
	}
}

func TestTheSeedDecides(t *testing.T) {
	folders := project(t, randomHomes(3)...)
	scores := func(seed uint64) backtest.Scores {
		scores, _ := run(t, folders, backtest.Request{Seed: seed, Rounds: 2}).Scores(pooled)
		return scores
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

func TestTargetsOnRealHomes(t *testing.T) {
	storetest.Long(t)
	for _, name := range []string{"zonnedael", "swiss_heat_pumps"} {
		folders := store.Folders{Mapped: storetest.Real(t, name, "mapped"), Aggregate: t.TempDir()}
		for _, own := range []bool{false, true} {
			result := run(t, folders, backtest.Request{OwnLengths: own, Rounds: 8})
			of := func(name string) float64 { return measure(t, result, name, backtest.Analog) }
			worse := func(name string) bool { return of(name) > measure(t, result, name, backtest.ETD) }
			// The manual gives two decimals.
			if of("duration_vs_etd") >= 0.335 || math.Abs(of("peak_kept")-1) > 0.05 || worse("step_error") || worse("project_daily_peak_error") || worse("project_peak_error") {
				t.Errorf("%s, own lengths %v: %+v", name, own, result.Table([]backtest.Key{pooled}).Records()[backtest.Analog])
			}
		}
	}
}
