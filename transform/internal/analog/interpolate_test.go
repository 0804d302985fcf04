package analog_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/analog"
)

// thin loses a share of some readings at random.
func thin(random *rand.Rand, readings []float64, share float64) {
	for row := 1; row < len(readings)-1; row++ {
		if random.Float64() < share {
			readings[row] = data.Null()
		}
	}
}

// patchyAround is a home that loses 40% of its readings, with some amounts in a gap between two measured steps.
func patchyAround(before float64, inGap []float64, after float64) (h *home, from int) {
	from = 2*day + 100
	to := from + len(inGap)
	h = newHome(5).with(data.ImportLow, func(row int) float64 {
		switch {
		case row == from-1:
			return before
		case row == to:
			return after
		case row >= from && row < to:
			return inGap[row-from]
		}
		return dinner(row)
	})
	random := rand.New(rand.NewPCG(8, 8))
	thin(random, h.readings[data.ImportLow][:from-2], 0.4)
	thin(random, h.readings[data.ImportLow][to+1:], 0.4)
	return h.lose(from, to), from
}

func TestAPatchyMetersGapJoinsTheLevelsNextToIt(t *testing.T) {
	for name, c := range map[string]struct {
		before      float64
		truth, want []float64
		after       float64
	}{
		"a device goes on":      {0.01, []float64{0.01, 0.05, 0.2, 0.2}, []float64{0.01, 0.05, 0.2, 0.2}, 0.2},
		"a device goes off":     {0.2, []float64{0.2, 0, 0}, []float64{0.2, 0, 0}, 0},
		"nothing changes":       {0.02, []float64{0.02, 0.02}, []float64{0.02, 0.02}, 0.02},
		"a burst within it":     {0.02, []float64{0.02, 0.27, 0.01}, []float64{0.136, 0.1, 0.064}, 0.01},
		"near the home's peak":  {0.01, []float64{0.24, 0.24}, []float64{0.23, 0.25}, 0.02},
		"above the home's peak": {0.01, []float64{0.2, 0.4}, []float64{0.3, 0.3}, 0.02},
	} {
		t.Run(name, func(t *testing.T) {
			h, from := patchyAround(c.before, c.truth, c.after)
			s := h.fill(t)[data.ImportLow]
			wantRows(t, s.Filled[from:], c.want, 0, len(c.want), 1e-9)
			if want := data.LinearFill | data.Analog; s.Methods[from] != want {
				t.Errorf("its type is %v, want %v", s.Methods[from], want)
			}
		})
	}
}

func TestWhichShortGapsAreInterpolated(t *testing.T) {
	atRandom := func(share float64) func([]float64) {
		return func(readings []float64) { thin(rand.New(rand.NewPCG(9, 9)), readings, share) }
	}
	besideAnOutage := func(readings []float64) {
		atRandom(0.4)(readings)
		data.Fill(readings[2*day:9*day], data.Null())
	}
	eachQuarter := func(readings []float64) {
		for row := 1; row+2 < len(readings); row += 3 {
			data.Fill(readings[row:row+2], data.Null())
		}
	}
	for name, c := range map[string]struct {
		lose                 func(readings []float64)
		alone, besideAnother bool
	}{
		"a few readings are lost": {atRandom(0.01), false, false},
		"a fifth":                 {atRandom(0.2), false, true},
		"two fifths":              {atRandom(0.4), true, true},
		"seven in ten":            {atRandom(0.7), true, true},
		"two fifths and a week":   {besideAnOutage, true, true},
		"it reports each quarter": {eachQuarter, false, false},
	} {
		// The first rows have one gap between measured steps, and then two gaps on end.
		h := newHome(10).with(data.ImportLow, dinner).lose(3, 5).lose(8, 10).lose(10, 12)
		c.lose(h.readings[data.ImportLow][14:])
		gaps := h.fill(t)[data.ImportLow].Gaps(nil)
		alone := analog.IsInterpolated(gaps, 3, h.grid)
		besideAnother := analog.IsInterpolated(gaps, 8, h.grid)
		if alone != c.alone || besideAnother != c.besideAnother {
			t.Errorf("%s: a gap alone is interpolated: %v; one beside another: %v", name, alone, besideAnother)
		}
	}
}

func TestAPatchyHomeIsFilledBetterThanEvenlyAndKeepsItsBalance(t *testing.T) {
	h := wholeHome(rand.New(rand.NewPCG(3, 4)), 20, isHighTariff)
	for _, readings := range h.readings {
		thin(rand.New(rand.NewPCG(5, 5)), readings, 0.4) // the same rows of each meter
	}
	even := h.fillETD()
	filled := h.fill(t)

	for _, m := range []data.Meter{data.HeatPump, data.ImportLow} {
		var off, offIfEven float64
		for row, truth := range h.truth[m] {
			off += math.Abs(filled[m].Filled[row] - truth)
			offIfEven += math.Abs(even[m].Filled[row] - truth)
		}
		if !(off < 0.75*offIfEven) {
			t.Errorf("%v is off by %v, and by %v if it is filled evenly", m, off, offIfEven)
		}
	}
	for row := range h.grid.Len {
		if use := filled.householdUse(row); use < -0.005 {
			t.Fatalf("household use is %v in row %d", use, row)
		}
	}
}
