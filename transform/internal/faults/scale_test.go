package faults

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
)

// without returns the home less some meters.
func (h testHome) without(meters ...data.Meter) testHome {
	h = h.clone()
	for _, m := range meters {
		delete(h.amounts, m)
	}
	return h
}

// times multiplies some meters in some rows.
func (h testHome) times(factor float64, from, to int, meters ...data.Meter) testHome {
	h = h.clone()
	for _, m := range meters {
		for row := from; row < to; row++ {
			h.amounts[m][row] *= factor
		}
	}
	return h
}

// A factor gives one finding, whose correction gives back what each meter truly counted.
func TestAFactorIsPutOnTheMetersThatHaveIt(t *testing.T) {
	const (
		april = 24*90 + 14
		june  = 24 * 151
		end   = 24*365 + 1
	)
	taken := []data.Meter{data.ImportHigh, data.ImportLow}
	given := []data.Meter{data.ExportHigh, data.ExportLow}
	grid := slices.Concat(taken, given)
	all := slices.Concat(grid, []data.Meter{data.HeatPump, data.Solar})
	withPV := madeHome(1, nil)
	gridOnly := withPV.without(data.Solar, data.HeatPump)

	type planted struct {
		home     testHome
		meters   []data.Meter
		factor   float64
		from, to int
	}
	cases := []planted{
		{withPV, all, 1000, april, end},
		{withPV, all, 1000, 1, end},
		{withPV, grid, 2, april, end},
		{withPV, grid, 0.5, april, june},
		{withPV, []data.Meter{data.Solar}, 0.5, april, end},
		{withPV, []data.Meter{data.HeatPump}, 1000, 24 * 20, 24 * 60},
		{gridOnly, grid, 1000, 1, end},
		{withPV, all, 100, april, end},
		{gridOnly, taken, 0.001, june, end - 3*24},
		{gridOnly, taken, 1000, april, april + 3*24},
	}
	for _, h := range []testHome{withPV, gridOnly} {
		for _, meters := range [][]data.Meter{taken, given, grid, {data.ImportHigh}} {
			for _, factor := range []float64{10, 1000} {
				cases = append(cases, planted{h, meters, factor, april, end}, planted{h, meters, factor, april, june})
			}
		}
		cases = append(cases, planted{h, taken, 0.1, april, june})
	}

	neighbours := []*Sketch{madeHome(2, nil).sketch(), madeHome(3, nil).sketch(), madeHome(4, nil).sketch()}
	for _, c := range cases {
		name := fmt.Sprint(len(c.home.amounts), " meters, ", c.meters, " x", c.factor, " in ", c.from, "-", c.to)
		faulty := c.home.times(c.factor, c.from, c.to, c.meters...)
		sketch := faulty.sketch()
		for _, repair := range sketch.Repairs() {
			from, to := repair.Period.Rows(faulty.grid)
			sketch = sketch.After(faulty.times(repair.Factor, from, to, repair.Meters...).sketch())
		}
		findings := slices.DeleteFunc(findingsIn(append(neighbours, sketch)), func(f Finding) bool {
			return f.State == Mended
		})
		if len(findings) != 1 || findings[0].Fix == nil || findings[0].Kind != data.WrongScale {
			t.Errorf("%s: got %s", name, linesOf(findings))
			continue
		}
		f := findings[0]
		if isRepair := c.factor == 1000 && c.from > 1; isRepair != (f.State == Repaired) {
			t.Errorf("%s: %s is %s", name, f.Line(), f.State)
		}
		// A repair must be right to the row, and a suggestion to about a day.
		tolerance := 0.03
		if f.State == Repaired {
			tolerance = 0.001
		}
		from, to := f.Period.Rows(c.home.grid)
		mended := faulty.times(f.Fix.Factor, from, to, f.Fix.Meters...)
		for m, amounts := range c.home.amounts {
			want, _ := data.Sum(amounts)
			if got, _ := data.Sum(mended.amounts[m]); math.Abs(got/want-1) > tolerance {
				t.Errorf("%s: after %s, %v has %.0f for %.0f", name, f.Line(), m, got, want)
			}
		}
	}
}

func TestARepairOfPVTakesInDawnAndDusk(t *testing.T) {
	const (
		from = 24 * 100
		to   = 24 * 130
		dim  = 0.002 // kWh, which as Wh is under the limit
	)
	h := madeHome(1, func(row int, _, _, sun *float64) {
		*sun = math.Round(1000**sun) / 1000
		if row == from+3 || row == to-3 {
			*sun = dim
		}
	})
	faulty := h.times(1000, from, to, data.Solar)
	repairs := faulty.sketch().Repairs()
	if len(repairs) != 1 {
		t.Fatalf("the repairs are %v", repairs)
	}
	first, end := repairs[0].Period.Rows(h.grid)
	got, _ := data.Sum(faulty.times(repairs[0].Factor, first, end, data.Solar).amounts[data.Solar])
	if want, _ := data.Sum(h.amounts[data.Solar]); math.Abs(got-want) > dim {
		t.Errorf("after %v the PV has %.3f kWh for %.3f", repairs[0], got, want)
	}
}

func TestOtherCausesGiveNoFactor(t *testing.T) {
	holiday := madeHome(1, func(row int, use, pump, _ *float64) {
		if inDays(row, 24, 38) {
			*use /= 10
			*pump = 0
		}
	}).without(data.HeatPump, data.Solar)
	lateSun := madeHome(1, nil)
	copy(lateSun.amounts[data.Solar][1:], lateSun.amounts[data.Solar])
	for _, f := range withNeighbours(lateSun, nil) {
		if f.Kind == data.WrongScale {
			t.Errorf("PV that is an hour late: %v", f.String())
		}
	}
	for _, f := range withNeighbours(holiday, nil) {
		if f.Kind == data.WrongScale && f.Period.Last > holiday.grid.At(24*40) {
			t.Errorf("the time after a holiday: %v", f.String())
		}
	}
}

// Homes that join in winter have a low mean, and so lift the neighbours' index on the day that they do.
func TestNeighboursThatJoinGiveNoFactor(t *testing.T) {
	var sketches []*Sketch
	for id := range int64(7) {
		h := madeHome(id+1, nil)
		if id >= 3 {
			h = h.cut(24*300, h.grid.Len)
		}
		sketches = append(sketches, h.sketch())
	}
	for _, f := range findingsIn(sketches) {
		if f.Kind == data.WrongScale {
			t.Error(f.String())
		}
	}
}

func TestALoneHomeThatIsTenTimesTooLarge(t *testing.T) {
	h := madeHome(1, nil)
	meters := []data.Meter{data.ImportHigh, data.ImportLow, data.ExportHigh, data.ExportLow, data.HeatPump, data.Solar}
	findings := findingsIn([]*Sketch{h.times(12, 0, h.grid.Len, meters...).sketch()})
	const want = "scale 1 import-high,import-low,export-high,export-low,heat-pump,pv by 0.1"
	if got := linesOf(InState(findings, Open)); got != want {
		t.Errorf("got %s", got)
	}
}

func TestAPVMeterThatCountsSomethingElseIsNotRepaired(t *testing.T) {
	h := madeHome(1, nil)
	h.amounts[data.Solar], h.amounts[data.ImportHigh] = h.amounts[data.ImportHigh], h.amounts[data.Solar]
	findings := withNeighbours(h, nil)
	if got := linesOf(findings); got != "swap 1 import-high,pv" || findings[0].State != Open {
		t.Errorf("got %s", got)
	}
}

func TestMostHomesCanStopEarly(t *testing.T) {
	var sketches []*Sketch
	for id := range int64(6) {
		h := madeHome(id+1, nil)
		if id < 4 {
			h = h.cut(0, 24*334+1)
		}
		sketches = append(sketches, h.sketch())
	}
	findings := InState(findingsIn(sketches), Open)
	if len(findings) != 1 || findings[0].Kind != data.Stopped || !slices.Equal(findings[0].Homes, []int64{1, 2, 3, 4}) {
		t.Errorf("got %v", findings)
	}
}

// This battery fills from the PV and the grid by day, and gives all of it in the night, mostly to the grid.
func TestAMeteredBatteryIsInTheBalance(t *testing.T) {
	const kW = 3
	h := madeHome(1, nil)
	charged := make([]float64, h.grid.Len)
	given := make([]float64, h.grid.Len)
	use := make([]float64, h.grid.Len)
	for row := 1; row < h.grid.Len; row++ {
		switch hour := h.grid.At(row).Add(-time.Hour).Time().Hour(); {
		case hour >= 9 && hour < 16:
			charged[row] = kW
		case hour >= 21 || hour < 4:
			given[row] = 0.9 * kW
		}
		use[row] = h.sum(imports, row, row+1) - h.sum(exports, row, row+1) + h.amounts[data.Solar][row]
		use[row] += charged[row] - given[row]
	}
	h = h.withGrid(use)
	if len(withNeighbours(h, nil)) == 0 {
		t.Error("without its meters, the battery should upset the balance")
	}
	h.amounts[data.BatteryIn] = charged
	h.amounts[data.BatteryOut] = given
	if findings := withNeighbours(h, nil); len(findings) > 0 {
		t.Errorf("got %v", findings)
	}
}

func TestOneSpikeInTwoDaysIsNoFactor(t *testing.T) {
	const rows = 2*24 + 1
	home := madeHome(1, nil).cut(0, rows)
	spiked := home.clone()
	spiked.amounts[data.HeatPump][30] = 5000
	for want, h := range map[bool]testHome{false: spiked, true: home.times(1000, 0, rows, data.HeatPump)} {
		findings := findingsIn([]*Sketch{h.sketch()})
		if got := slices.ContainsFunc(findings, func(f Finding) bool { return f.Kind == data.WrongScale }); got != want {
			t.Errorf("a wrong scale is found: %v, in %v", got, findings)
		}
	}
}
