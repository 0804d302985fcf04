package peak_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform/internal/peak"
)

func TestGroupsHaveThePeakThatAPlainSumGives(t *testing.T) {
	for _, makeHome := range []maker{heatPumps(0.5), solarExport} {
		homes := simulate(makeHome, 1)[:23]
		groups, err := sampleOf(homes).Groups(t.Context(), []int{23, 1, 2, 11, 22})
		storetest.Must(t, err)
		for size, count := range map[int]int{1: 23, 11: 500, 22: 23, 23: 1} {
			if len(groups[size]) != count {
				t.Errorf("%d groups of %d, want %d", len(groups[size]), size, count)
			}
		}
		for _, g := range slices.Concat(groups[1], groups[2], groups[11], groups[22], groups[23]) {
			var atRow float64
			for _, member := range g.Members {
				atRow += float64(homes[member][g.Row]) / float64(len(g.Members))
			}
			if want := peakOf(homes, g.Members); math.Abs(g.Peak-want) > 1e-5 || math.Abs(atRow-want) > 1e-5 {
				t.Fatalf("%v peak at %v, and draw %v in that row; want %v", g.Members, g.Peak, atRow, want)
			}
		}
	}
}

func TestGroupsDoNotDependOnOtherSizes(t *testing.T) {
	homes := simulate(appliances, 1)[:15]
	alone, err := sampleOf(homes).Groups(t.Context(), []int{5})
	storetest.Must(t, err)
	among, err := sampleOf(homes).Groups(t.Context(), []int{1, 3, 5, 9})
	storetest.Must(t, err)
	if fmt.Sprint(alone[5]) != fmt.Sprint(among[5]) {
		t.Error("the groups of five differ")
	}
}

func TestOnlyHomesThatSawTheHeavyStepsAreWitnesses(t *testing.T) {
	// The load rises to its peak in the last of 200 steps, so the last ten are the heavy ones.
	rising := make([]float64, 200)
	for row := range rising {
		rising[row] = float64(row)
	}
	lacking := func(from, to int) (home []float32) {
		for _, v := range rising {
			home = append(home, float32(v))
		}
		data.Fill(home[from:to], float32(data.Null()))
		return home
	}
	whole := lacking(0, 0)
	homes := [][]float32{whole, whole, lacking(0, 150), lacking(195, 197), lacking(190, 196), lacking(199, 200)}
	if got := fmt.Sprint(peak.Witnesses(homes, rising)); got != "[true true true true false false] 199" {
		t.Errorf("got %s", got)
	}
}

func TestAnotherDayStandsInForAValue(t *testing.T) {
	null := float32(data.Null())
	// A day has two steps. Where the third home has none, the mean is half and three times that of the day before.
	// So it gets half of its 4, and for its 6 no more than that, since it never drew more.
	homes := [][]float32{{1, 1.5, 1, 9, null}, {1, 1.5, 1, 9, null}, {4, 6, null, null, 1}}
	s := peak.NewSample(homes, make([]float64, 5), 2)
	for row, want := range []float64{2, 3, 4.0 / 3, 8} {
		if math.Abs(s.Mean[row]-want) > 1e-6 {
			t.Errorf("row %d has %v, want %v", row, s.Mean[row], want)
		}
	}
	if s.Steps() != 4 || !data.IsNull(s.Mean[4]) {
		t.Errorf("a step that one home in three has counts: %v", s.Mean)
	}
}

func TestColdIsToldFromTheSeason(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	var temperatures, heating, lighting []float64
	for day := range 365 {
		darkness := math.Cos(2 * math.Pi * float64(day) / 365)
		temperature := 10 - 7*darkness + 3*random.NormFloat64()
		chance := 0.1 * random.NormFloat64()
		temperatures = append(temperatures, temperature)
		lighting = append(lighting, 1+0.3*darkness+chance)
		heating = append(heating, lighting[day]+0.1*max(14-temperature, 0))
	}
	cold, err := peak.FitCold(temperatures, heating)
	if err != nil || math.Abs(cold.PerDegree-0.1) > 0.01 {
		t.Errorf("got %v and %v, want 0.1 a degree", cold.PerDegree, err)
	}
	raised := cold.Raise(peak.Estimate{Median: 2, P95: 2.2, Low: 1.8, High: 2.2}, 10)
	if math.Abs(raised.Median-3) > 0.1 || raised.Low > 0.9*raised.Median || raised.High < 1.1*raised.Median {
		t.Errorf("ten degrees colder gives %+v", raised)
	}
	if _, err := peak.FitCold(temperatures, lighting); err == nil {
		t.Error("dark evenings pass for cold")
	}
	if _, err := peak.FitCold(temperatures[:10], heating[:10]); err == nil {
		t.Error("ten days give a slope")
	}
}

func BenchmarkCurveOfAYear(b *testing.B) {
	population := simulate(heatPumps(0.5), 1)
	for _, size := range []int{100, 400} {
		var homes [][]float32
		for _, month := range population[:size] {
			homes = append(homes, slices.Repeat(month, 13))
		}
		b.Run(fmt.Sprint(size, " homes"), func(b *testing.B) {
			for b.Loop() {
				_, err := sampleOf(homes).Curve(b.Context(), []int{1, 2, 5, 10, 20, 50, 100, 200, 250})
				storetest.Must(b, err)
			}
		})
	}
}
