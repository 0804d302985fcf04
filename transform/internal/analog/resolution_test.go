package analog_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/etd-explorer/etd/data"
)

// notWhole counts the values that are no whole number of a unit's parts.
func notWhole(values []float64, perUnit float64) (count int) {
	for _, v := range values {
		if math.Abs(v*perUnit-math.Round(v*perUnit)) > 1e-4 {
			count++
		}
	}
	return count
}

func TestAFillHasTheDecimalsOfItsMeter(t *testing.T) {
	const (
		from = 10*day + 100
		to   = 13*day + 30
	)
	for _, c := range []struct {
		name string
		// The meter counts in these parts of a kWh, and the fill must use them and no coarser ones.
		perUnit, coarser float64
	}{
		{name: "Wh", perUnit: 1e3, coarser: 1e2},
		{name: "hundredths of a Wh", perUnit: 1e5, coarser: 1e4},
		{name: "not rounded", perUnit: 1e10, coarser: 1e6},
	} {
		t.Run(c.name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 2))
			h := newHome(30).with(data.ImportLow, dinner)
			readings := h.readings[data.ImportLow]
			total := 0.0
			for row := range readings {
				total += dinner(row) * (0.5 + random.Float64())
				readings[row] = math.Round(total*c.perUnit) / c.perUnit
			}
			jump := readings[to-1] - readings[from-1]

			fill := h.lose(from, to).fill(t)[data.ImportLow].Filled[from:to]
			wantNear(t, "the sum", sum(fill), jump, 1e-7)
			if off := notWhole(fill, c.perUnit); off > 0 && c.perUnit < 1e8 {
				t.Errorf("%d values have more decimals than the meter", off)
			}
			if finer := notWhole(fill, c.coarser); finer < len(fill)/2 {
				t.Errorf("only %d of %d values use the meter's last decimal", finer, len(fill))
			}
		})
	}
}

func TestRoundingAFillKeepsItsMetersInBalance(t *testing.T) {
	// This home uses nothing itself, so a Wh more of export or less of PV is a contradiction.
	random := rand.New(rand.NewPCG(5, 6))
	h := newHome(30).with(data.Solar, func(row int) float64 { return sun(row) * (0.5 + random.Float64()/2) })
	h.with(data.ExportLow, func(row int) float64 { return h.truth[data.Solar][row] })
	h.with(data.ImportLow, func(int) float64 { return 0 })
	f := h.lose(10*day, 14*day, data.ExportLow).fill(t)

	for row := 10 * day; row < 14*day; row++ {
		if over := f[data.ExportLow].Filled[row] - f[data.Solar].Filled[row]; over > 0.001+data.Epsilon {
			t.Fatalf("row %d exports %v kWh more than was made", row, over)
		}
	}
	wantNear(t, "the export", sum(f[data.ExportLow].Filled), sum(h.truth[data.ExportLow]), 1e-6)
}
