package faults

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
)

// madeHome has a year of hours with a heat pump that rests in summer, PV, and both tariffs.
// Change may alter the household's use, the heat pump and the PV before the grid's meter sees them.
func madeHome(id int64, change func(row int, use, pump, sun *float64)) testHome {
	random := rand.New(rand.NewPCG(uint64(id), 3))
	sky := rand.New(rand.NewPCG(0, 3))
	grid := data.Grid{Start: data.StampOf(time.Date(2023, 1, 1, 0, 0, 0, 0, time.UTC)), Step: time.Hour, Len: 365*24 + 1}
	h := testHome{id: id, grid: grid, lost: make([]bool, grid.Len), decimals: 3}
	h.amounts = map[data.Meter][]float64{data.HeatPump: make([]float64, grid.Len), data.Solar: make([]float64, grid.Len)}
	total := make([]float64, grid.Len)
	clearness := 0.0
	for row := 1; row < grid.Len; row++ {
		if row%24 == 1 {
			clearness = 0.2 + 0.8*sky.Float64()
		}
		summer := -math.Cos(2 * math.Pi * float64(row+240) / float64(grid.Len))
		height := 0.25*summer + 0.6*math.Cos(2*math.Pi*(float64(row%24)-0.5-11.67)/24)
		sun := 4 * clearness * max(height, 0)
		use := 0.1 + 0.4*random.ExpFloat64()*max(math.Sin(math.Pi*float64(row%24-4)/20), 0.05)
		pump := max(0.3-summer, 0) * 1.5 * random.Float64()
		if change != nil {
			change(row, &use, &pump, &sun)
		}
		h.amounts[data.HeatPump][row] = pump
		h.amounts[data.Solar][row] = sun
		total[row] = use + pump
	}
	return h.withGrid(total)
}

func inDays(row, from, to int) bool { return row > 24*from && row <= 24*to }

// withNeighbours returns the findings of a home that need a look, among three sound ones.
func withNeighbours(h testHome, weather func(row int, use, pump, sun *float64)) []Finding {
	sketches := []*Sketch{h.sketch()}
	for id := range int64(3) {
		sketches = append(sketches, madeHome(id+2, weather).sketch())
	}
	return slices.DeleteFunc(findingsIn(sketches), func(f Finding) bool { return !needsALook(f) })
}

func TestWhatIsNoFault(t *testing.T) {
	snow := func(row int, _, _, sun *float64) {
		if inDays(row, 20, 30) {
			*sun = 0
		}
	}
	holiday := madeHome(1, func(row int, use, pump, _ *float64) {
		if inDays(row, 40, 54) {
			*use = 0.06
			*pump = 0
		}
	})
	inverterOff := madeHome(1, func(row int, _, _, sun *float64) {
		if inDays(row, 150, 170) {
			*sun = 0
		}
	})
	battery := madeHome(1, nil)
	battery.addBattery(10)
	idleTariff := madeHome(1, nil)
	for row := 24 * 100; row < idleTariff.grid.Len; row++ {
		for _, pair := range []tariffPair{importTariffs, exportTariffs} {
			idleTariff.amounts[pair.high][row] += idleTariff.amounts[pair.low][row]
			idleTariff.amounts[pair.low][row] = 0
		}
	}

	for name, findings := range map[string][]Finding{
		"a heat pump in summer": withNeighbours(madeHome(1, nil), nil),
		"snow":                  withNeighbours(madeHome(1, snow), snow),
		"a holiday":             withNeighbours(holiday, nil),
		"panels that are off":   withNeighbours(inverterOff, nil),
		"a battery":             withNeighbours(battery, nil),
		"an idle tariff":        withNeighbours(idleTariff, nil),
	} {
		for _, f := range findings {
			t.Errorf("%s: %v", name, f.String())
		}
	}
}

func TestAmountsByTheDayHaveNoShapeToKeep(t *testing.T) {
	h := madeHome(1, nil)
	daily := make([]float64, h.grid.Len)
	for row := 1; row < len(daily); row++ {
		daily[row] = 0.6 + 0.05*math.Sin(float64((row-1)/24))
		if inDays(row, 120, 280) {
			daily[row] /= 4 // the sun supplies the rest
		}
	}
	h.amounts = map[data.Meter][]float64{data.ImportSingle: daily}
	h.isEstimated = true
	for _, f := range withNeighbours(h, nil) {
		t.Error(f.String())
	}
}

func TestAMeteredBatteryMaySupplyAHomeForDays(t *testing.T) {
	h := madeHome(1, func(_ int, _, _, sun *float64) { *sun = 0 })
	h.amounts[data.BatteryIn] = make([]float64, h.grid.Len)
	h.amounts[data.BatteryOut] = make([]float64, h.grid.Len)
	for row := 24*200 + 1; inDays(row, 200, 202); row++ {
		for _, m := range []data.Meter{data.ImportHigh, data.ImportLow} {
			h.amounts[data.BatteryOut][row] += h.amounts[m][row]
			h.amounts[data.BatteryIn][row-48] += h.amounts[m][row]
			h.amounts[m][row-48] += h.amounts[m][row]
			h.amounts[m][row] = 0
		}
	}
	delete(h.amounts, data.Solar)
	for _, f := range withNeighbours(h, nil) {
		t.Error(f.String())
	}
}

func TestOneCauseIsOneFinding(t *testing.T) {
	h := madeHome(1, nil)
	for _, amounts := range h.amounts {
		clear(amounts[24*70+13 : 24*80+13])
	}
	findings := withNeighbours(h, nil)
	const want = "blank 1 import-high,import-low,export-high,export-low,heat-pump,pv " +
		"from 2023-03-12 13:00 to 2023-03-22 12:00"
	if len(findings) != 1 || findings[0].Line() != want {
		t.Errorf("a logger that hangs gave %v", findings)
	}

	var sketches []*Sketch
	for id := range int64(5) {
		h := madeHome(id+1, nil)
		if id > 0 {
			swapping(data.SwappedTariffs, data.TariffPairs(), 1).plant(&h, h, nil)
		}
		sketches = append(sketches, h.sketch())
	}
	if findings := findingsIn(sketches); len(findings) != 1 || findings[0].Line() != "swap 2,3,4,5 tariffs" {
		t.Errorf("a fault of the project gave %v", findings)
	}
}

// Whatever meters show, the findings are sound in form, and so are their corrections.
func TestWreckedHomesGiveSoundFindings(t *testing.T) {
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 4))
		var sketches []*Sketch
		for id := range int64(1 + random.IntN(4)) {
			from := random.IntN(8000)
			h := madeHome(id+1, nil).cut(from, from+1+random.IntN([]int{3, 60, 750}[random.IntN(3)]))
			for _, m := range data.Meters() {
				if h.has(m) {
					wreck(h, m, random)
				}
			}
			sketches = append(sketches, h.sketch())
		}
		for _, f := range findingsIn(sketches) {
			hasFactor := f.Fix == nil || f.Fix.Verb != data.Scale || f.Fix.Factor > 1e-9 && f.Fix.Factor < 1e9
			hasStake := f.KWh >= 0 && data.IsFinite(f.KWh) && f.Share >= 0 && f.Share <= 1
			if !hasStake || f.Period.Last < f.Period.First || !hasFactor {
				t.Errorf("seed %d: %+v", seed, f)
			}
		}
	}
}

func wreck(h testHome, m data.Meter, random *rand.Rand) {
	for range random.IntN(4) {
		from := random.IntN(h.grid.Len) * random.IntN(2)
		to := max(from+random.IntN(h.grid.Len-from), h.grid.Len*random.IntN(2))
		factor := []float64{0, data.Null(), -1, 1e-6, 1e3, 1e12, 3}[random.IntN(7)]
		for row := from; row < to; row++ {
			h.amounts[m][row] *= factor
		}
	}
	if random.IntN(6) == 0 {
		delete(h.amounts, m)
	}
}

func TestASuggestedGapEndsWhereTheDataDoes(t *testing.T) {
	h := madeHome(1, nil)
	data.Fill(h.amounts[data.HeatPump][24*30:], data.Null())
	findings := slices.DeleteFunc(withNeighbours(h, nil), func(f Finding) bool { return f.Kind != data.Stopped })
	if len(findings) != 1 || findings[0].Fix == nil || findings[0].Fix.Period.Last != h.grid.Last() {
		t.Errorf("a later delivery's values would be hidden by %s", linesOf(findings))
	}
}

func TestABatteryWithoutMetersFreezesNothing(t *testing.T) {
	for id := range int64(6) {
		h := madeHome(id+10, func(_ int, _, pump, sun *float64) {
			*pump = 0
			*sun *= 0.6 + 0.3*float64(id)
		})
		h.addBattery(15)
		delete(h.amounts, data.HeatPump)
		delete(h.amounts, data.Solar)
		for _, f := range withNeighbours(h, nil) {
			t.Error(f.String())
		}
	}
}

func TestHabitsThatDoubleAreNoFactorIfTheHeatPumpAgrees(t *testing.T) {
	h := madeHome(1, func(row int, use, pump, sun *float64) {
		*use = 0.5 + *use/4 + 0.3*float64(row%24/18)
		*pump = 0.3 * float64(row*row%7) / 6
		*sun /= 8
		if inDays(row, 200, 365) {
			*use *= 2.3
		}
	})
	for _, f := range withNeighbours(h, nil) {
		if f.Kind == data.WrongScale && f.IsAbout(data.ImportHigh) {
			t.Error(f.String())
		}
	}
}

// addBattery gives the home one without a meter, which stores export and gives 90% of it back in the place of import.
func (h testHome) addBattery(kWh float64) {
	stored := 0.0
	for row := range h.grid.Len {
		for _, pair := range [][2]data.Meter{{data.ImportHigh, data.ExportHigh}, {data.ImportLow, data.ExportLow}} {
			charged := min(h.amounts[pair[1]][row], kWh-stored)
			given := min(h.amounts[pair[0]][row], stored)
			h.amounts[pair[1]][row] -= charged
			h.amounts[pair[0]][row] -= given
			stored += 0.9*charged - given
		}
	}
}
