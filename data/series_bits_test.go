package data_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/etd-explorer/etd/data"
)

func TestRoundingIsThatOfPackageMath(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	values := []float64{0, 0.5e-10, 1.5e-10, 2.5e-10, -2.5e-10, 1e300, math.Inf(-1)}
	for range 10_000 {
		values = append(values, random.NormFloat64()*math.Pow(10, float64(random.IntN(24)-13)))
	}
	for _, v := range values {
		want := math.RoundToEven(v*1e10) / 1e10
		if got := data.Round10(v); got != want {
			t.Errorf("%v rounds to %v, want %v", v, got, want)
		}
	}
}

func TestRunsOfAnyLengthAreFoundWhole(t *testing.T) {
	for nulls := range 600 {
		series := slices.Concat(data.Nulls(nulls), []float64{2, 2, 1}, data.Nulls(nulls))
		if got := data.TrimNulls(data.SkipNulls(series)); !slices.Equal(got, []float64{2, 2, 1}) {
			t.Fatalf("between %d nulls is %v", nulls, got)
		}
		if got := data.Repeats(series); nulls > 0 && got != nulls {
			t.Fatalf("%d nulls count as %d", nulls, got)
		}
	}
}
