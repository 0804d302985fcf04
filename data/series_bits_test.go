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

// untidySeries has long stretches of ordinary values, with any of the odd ones between them.
func untidySeries(random *rand.Rand) []float64 {
	odd := []float64{data.Null(), -data.Null(), math.Copysign(0, -1), -0.25, 7, math.Inf(1), math.Inf(-1)}
	series := make([]float64, random.IntN(700))
	oneIn := 1 + random.IntN(400)
	for row := range series {
		series[row] = float64(random.IntN(9)) / 8
		if random.IntN(oneIn) == 0 {
			series[row] = odd[random.IntN(len(odd))]
		}
	}
	return series
}

func TestScansStopAtTheRowThatAPlainLoopFinds(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 3000 {
		series := untidySeries(random)
		wantStop := func(what string, rest []float64, stops func(float64) bool) {
			want := slices.IndexFunc(append(slices.Clone(series), data.Null()), stops)
			if got := len(series) - len(rest); got != want {
				t.Fatalf("%s stops at row %d, want %d, in %v", what, got, want, series)
			}
		}
		wantStop("SkipValues", data.SkipValues(series), math.IsNaN)
		for _, bounds := range [][2]float64{{0, 1}, {0, 0}, {-1, 1}, {0.125, 7}, {1, 0}, {0, math.Inf(1)}} {
			isOutside := func(v float64) bool { return !(v >= bounds[0] && v <= bounds[1]) }
			wantStop("SkipWithin", data.SkipWithin(series, bounds[0], bounds[1]), isOutside)
		}

		values := slices.DeleteFunc(slices.Clone(series), math.IsNaN)
		if low, high := data.Extremes(series); len(values) > 0 && (low != slices.Min(values) || high != slices.Max(values)) {
			t.Fatalf("the extremes are not %v and %v in %v", low, high, series)
		}
	}
}

func TestAQuantileNeedsNoSortedValues(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for round := range 2000 {
		series := untidySeries(random)
		for row := 0; round%2 == 0 && row < len(series); row++ {
			series[row] += random.Float64()
		}
		before := slices.Clone(series)
		for _, share := range []float64{0, 0.5, random.Float64(), 1} {
			got := data.QuantileOf(series, share)
			if want := data.Quantile(data.Sorted(series), share); got != want && !(math.IsNaN(got) && math.IsNaN(want)) {
				t.Fatalf("quantile %v is %v, want %v, of %v", share, got, want, series)
			}
		}
		if sorted := data.Sorted(series); len(sorted) > 0 && data.UpperMedian(series) != sorted[len(sorted)/2] {
			t.Fatalf("the upper median is %v, of %v", data.UpperMedian(series), sorted)
		}
		if !data.SameBits(series, before) {
			t.Fatal("the series has changed")
		}
	}
}
