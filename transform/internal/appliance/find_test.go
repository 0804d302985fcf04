package appliance

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
)

// phase is so many minutes at a power, plus a drum that turns and rests at random.
type phase struct{ minutes, kW, drumKW float64 }

func programme(random *rand.Rand, phases ...phase) (kW []float64) {
	for _, p := range phases {
		drum := 0.0
		for row := range int(p.minutes / traceStep.Minutes()) {
			if row%3 == 0 && p.drumKW > 0 {
				drum = p.drumKW * float64(random.IntN(2))
			}
			kW = append(kW, p.kW+drum)
		}
	}
	return kW
}

// charge returns a car's charge, which tapers off in its last ten minutes.
func charge(kW, kWh float64) []float64 {
	return programme(nil, phase{60 * kWh / kW, kW, 0}, phase{5, 0.6 * kW, 0}, phase{5, 0.3 * kW, 0})
}

var (
	mainWash  = []phase{{4, 0.01, 0.2}, {14, 2, 0.2}, {25, 0.01, 0.2}}
	rinse     = []phase{{8, 0.01, 0.2}, {2, 0.3, 0.05}}
	reversal  = []phase{{5, 2.4, 0}, {0.25, 0, 0}}
	madeLoads = map[string][]phase{
		"washing_machine": slices.Concat(mainWash, slices.Repeat(rinse, 3), []phase{{6, 0.45, 0.05}}),
		"dishwasher":      {{3, 0.06, 0}, {13, 2.1, 0}, {35, 0.06, 0}, {15, 2.1, 0}, {2, 0.06, 0}},
		"tumble_dryer":    append(slices.Repeat(reversal, 10), phase{8, 0.2, 0}),
		"car":             {{150, 11, 0}},
		"kettle":          {{3, 2.2, 0}},
		"shower":          {{9, 8.5, 0}},
		"boiler":          {{70, 2.8, 0}},
		"oven":            append([]phase{{12, 2.2, 0}}, slices.Repeat([]phase{{4, 0.04, 0}, {2, 2.2, 0}}, 7)...),
	}
)

// madeHome returns days at 10 s of a home with a fridge, in which each of the loads runs once a day.
func madeHome(days int, names ...string) scene {
	random := rand.New(rand.NewPCG(5, 6))
	s := scene{Step: 10 * time.Second, KW: make([]float64, days*8640)}
	for row := range s.KW {
		s.KW[row] = 0.12 + 0.003*random.NormFloat64()
	}
	for at := 10.0; at < float64(days)*day; at += 55 + 4*random.Float64() {
		s.add(&trueCycle{Appliance: "fridge", From: at, Asked: true, KW: programme(random, phase{20, 0.09, 0})})
	}
	for d := range days {
		for i, name := range names {
			from := float64(d)*day + (float64(i)+0.1+0.1*random.Float64())*day/float64(len(names))
			s.add(&trueCycle{Appliance: name, From: from, Asked: true, KW: programme(random, madeLoads[name]...)})
		}
	}
	return s
}

func TestEachKindIsFoundWithItsEnergy(t *testing.T) {
	fine := madeHome(7, "washing_machine", "tumble_dryer", "oven", "dishwasher", "car")
	fine.Name = "made"
	for _, s := range []scene{fine, fine.inWholeWh(), fine.coarser(30 * time.Second), fine.coarser(time.Minute)} {
		t.Run(fmt.Sprint(s.Name, " at ", s.Step), func(t *testing.T) {
			for _, kind := range Kinds() {
				want := floors{f1: map[string]float64{s.Name: 1}, kWhError: 0.1}
				if kind == Fridge {
					want.f1[s.Name] = 0.8 // some runs start or end under another load
				}
				all := newScores(kind)
				all.add(s, runsOf(s, kind))
				all.check(t, want)
			}
		})
	}
}

func TestHeatingIsToldFromTheMotor(t *testing.T) {
	runs := runsOf(madeHome(3, "washing_machine"), WashingMachine)
	if len(runs) != 3 {
		t.Fatalf("%d washes, want 3", len(runs))
	}
	for _, r := range runs {
		if want := 2.0 * 14 / 60; misfit(r.heatingKWh, want) > 0.1 {
			t.Errorf("%.2f kWh of heating, want %.2f", r.heatingKWh, want)
		}
	}
}

func TestAHomeWithoutMachinesGetsNone(t *testing.T) {
	fine := madeHome(14, "kettle", "shower", "boiler", "oven", "kettle")
	for _, s := range []scene{fine, fine.inWholeWh(), fine.coarser(time.Minute)} {
		for _, c := range Find(s.KW, s.grid()).Cycles {
			if c.Kind != Fridge {
				t.Errorf("at %v: %+v", s.Step, c)
			}
		}
	}
}

func TestNoiseIsNoAppliance(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for _, spread := range []float64{0.02, 0.1, 0.5, 5} {
		s := scene{Step: 10 * time.Second, KW: make([]float64, 7*8640)}
		for row := range s.KW {
			s.KW[row] = 0.1 + spread*random.Float64()
		}
		if cycles := Find(s.KW, s.grid()).Cycles; len(cycles) > 0 {
			t.Errorf("%d cycles in noise of %v kW, such as %+v", len(cycles), spread, cycles[0])
		}
	}
}

func TestADishwasherIsFoundUnderAnotherLoad(t *testing.T) {
	s := madeHome(7, "dishwasher")
	last := s.Cycles[len(s.Cycles)-1]
	// A hob goes off just as the last block starts, so that the block has no rise.
	s.add(&trueCycle{From: last.From + 31, KW: programme(nil, phase{20, 2.1, 0})})
	if runs := runsOf(s, Dishwasher); len(runs) != 7 || misfit(runs[6].kWh, last.KWh) > 0.1 {
		t.Errorf("found %v, want 7 of %.2f kWh", runs, last.KWh)
	}
}

func TestCoarseOrShortDataCannotTell(t *testing.T) {
	s := madeHome(1, "dishwasher")
	short := s
	short.KW = s.KW[:s.row(8*60)]
	empty := scene{Step: s.Step, KW: data.Nulls(len(s.KW))}
	for name, c := range map[string]struct {
		scene
		kinds int
	}{"whole": {s, 0}, "coarse": {s.coarser(5 * time.Minute), 5}, "short": {short, 1}, "null": {empty, 5}} {
		found := Find(c.KW, c.grid())
		if len(found.CannotTell) != c.kinds {
			t.Errorf("%s: cannot tell %v, want %d kinds", name, found.CannotTell, c.kinds)
		}
		for _, cycle := range found.Cycles {
			if found.CannotTell[cycle.Kind] != "" {
				t.Errorf("%s: %+v, of a kind that it cannot tell", name, cycle)
			}
		}
	}
}

// damaged returns a random part of a home with gaps, level stretches and values that no meter should give.
func damaged(random *rand.Rand, whole []float64) []float64 {
	from := random.IntN(len(whole))
	kW := slices.Clone(whole[from:])
	if random.IntN(8) == 0 {
		kW = kW[:min(len(kW), random.IntN(8))]
	}
	for range min(len(kW), random.IntN(30)) {
		part := kW[random.IntN(len(kW)):]
		part = part[:min(len(part), 1<<random.IntN(11))]
		odd := []float64{data.Null(), math.Inf(1), math.Inf(-1), -0.2, 0, 1e300, 2, 50}
		data.Fill(part, odd[random.IntN(len(odd))])
	}
	return kW
}

func TestAnyInputGivesSoundCycles(t *testing.T) {
	whole := madeHome(4, "washing_machine", "tumble_dryer", "oven", "dishwasher", "car").KW
	seconds := []time.Duration{0, 1, 7, 10, 10, 20, 60}
	count := 0
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		kW := damaged(random, whole)
		given := slices.Clone(kW)
		step := seconds[random.IntN(len(seconds))] * time.Second
		grid := data.Grid{Start: data.Stamp(random.Int64N(1e18)), Step: step, Len: len(kW)}
		cycles := Find(kW, grid).Cycles
		if !data.SameBits(kW, given) {
			t.Fatalf("seed %d: the input was changed", seed)
		}
		count += len(cycles)
		for i, c := range cycles {
			if c.From < grid.Start || c.To <= c.From || c.To > grid.At(grid.Len) || i > 0 && c.From < cycles[i-1].From {
				t.Fatalf("seed %d: %+v is out of place", seed, c)
			}
			sound := c.HeatingKWh >= 0 && c.HeatingKWh <= c.KWh && c.Sure > 0 && c.Sure < 1
			if !sound || c.KWh > mostKWh(kW[grid.Row(c.From):grid.Row(c.To)], grid.Step) {
				t.Fatalf("seed %d: %+v cannot be", seed, c)
			}
		}
	}
	if count < 1000 {
		t.Errorf("only %d cycles were checked", count)
	}
}

// mostKWh returns the house's energy, with room for rounding. Where a value is lacking, it sets no limit.
func mostKWh(kW []float64, step time.Duration) float64 {
	kWh := 2 * wattHour
	for _, value := range kW {
		if !(math.Abs(value) <= mostKW) {
			return math.MaxFloat64
		}
		kWh += max(0, value) * step.Hours()
	}
	return kWh
}

func BenchmarkFind(b *testing.B) {
	for _, days := range []int{91, 365, 730} {
		b.Run(fmt.Sprint(days, " days at 10 s"), func(b *testing.B) {
			s := madeHome(days, "washing_machine", "tumble_dryer", "kettle", "oven", "dishwasher", "kettle", "car")
			for b.Loop() {
				Find(s.KW, s.grid())
			}
		})
	}
}
