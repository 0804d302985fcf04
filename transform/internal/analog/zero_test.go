package analog_test

import (
	"math"
	"slices"
	"testing"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/analog"
)

// pandas rounds the noise of a subtraction to -0, so delivered Diffs can have it.
func TestANegativeZeroIsBorrowedAsAnyOther(t *testing.T) {
	fill := func(zero float64) []float64 {
		h := newHome(40).with(data.ImportLow, func(row int) float64 { return dinner(row) * float64(min(row%hour, 1)) })
		s := h.lose(20*day, 23*day).fillETD()[data.ImportLow]
		for row, diff := range s.Original {
			if diff == 0 {
				s.Original[row] = zero
				s.Filled[row] = zero
			}
		}
		var meters [data.NumMeters]analog.Meter
		meters[data.ImportLow] = analog.Meter{Series: s, Impute: true}
		var filler analog.Filler
		if err := filler.Fill(t.Context(), 1, h.grid, meters); err != nil {
			t.Fatal(err)
		}
		return s.Filled[20*day : 23*day]
	}
	want := fill(0)
	if got := fill(math.Copysign(0, -1)); !slices.Equal(got, want) {
		t.Errorf("the fill differs, and peaks at %v for %v", slices.Max(got), slices.Max(want))
	}
}
