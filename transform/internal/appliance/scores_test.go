package appliance

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store/storetest"
)

// score counts cycles that match one to one.
type score struct {
	asked, found int
	kWhErrors    []float64 // of each match, as a share
}

func (s score) f1() float64 { return 2 * float64(len(s.kWhErrors)) / float64(max(1, s.asked+s.found)) }

// scores holds the scores of a kind by home or by group of scenes.
type scores struct {
	kind    Kind
	matches func(found, truth span) bool
	groups  map[string]*score

	lacking, fooled int       // scenes without the machine, and those in which one was found
	bySureness      [5][2]int // matches and cycles, by fifths
}

func newScores(kind Kind) *scores {
	return &scores{kind: kind, matches: span.overlaps, groups: map[string]*score{}}
}

func (all *scores) add(s scene, runs []run) {
	asked := slices.DeleteFunc(slices.Clone(s.Cycles), func(c trueCycle) bool {
		return !c.Asked || c.Appliance != all.kind.String() && (all.kind != Fridge || !c.isFridge())
	})
	if len(asked) == 0 {
		all.lacking++
		all.fooled += min(1, len(runs))
		return
	}
	name := cmp.Or(s.Group, s.Name)
	if all.groups[name] == nil {
		all.groups[name] = &score{}
	}
	group := all.groups[name]
	group.asked += len(asked)
	group.found += len(runs)
	taken := make([]bool, len(runs))
	for _, c := range asked {
		for i, r := range runs {
			if !taken[i] && all.matches(r.span, span{c.From, c.To}) {
				taken[i] = true
				group.kWhErrors = append(group.kWhErrors, math.Abs(r.kWh/c.KWh-1))
				all.bySureness[int(5*r.sure)][0]++
				break
			}
		}
	}
	for _, r := range runs {
		all.bySureness[int(5*r.sure)][1]++
	}
}

// floors are what scores may not fall below.
type floors struct {
	f1         map[string]float64
	kWhError   float64 // the most, for any group
	mostFooled int
}

func (all *scores) check(t *testing.T, want floors) {
	t.Helper()
	for _, name := range slices.Sorted(maps.Keys(all.groups)) {
		s := all.groups[name]
		t.Logf("%v, %s: F1 %.2f (%d true, %d found, %d match), kWh off by %.0f%%",
			all.kind, name, s.f1(), s.asked, s.found, len(s.kWhErrors), 100*data.Median(s.kWhErrors))
	}
	t.Logf("%v: found in %d of %d homes without one; true and found by fifths of sureness: %v",
		all.kind, all.fooled, all.lacking, all.bySureness)
	for name, floor := range want.f1 {
		if s := all.groups[name]; s == nil || s.f1() < floor || data.Median(s.kWhErrors) > want.kWhError {
			t.Errorf("%v, %s: want an F1 of %v and kWh within %v", all.kind, name, floor, want.kWhError)
		}
	}
	if all.fooled > want.mostFooled {
		t.Errorf("%v: found in %d homes without one, want at most %d", all.kind, all.fooled, want.mostFooled)
	}
}

// runsOf returns the cycles of a kind that Find gives, in the scene's minutes.
func runsOf(s scene, kind Kind) (runs []run) {
	for _, c := range Find(s.KW, s.grid()).Cycles {
		if c.Kind == kind {
			when := span{time.Duration(c.From).Minutes(), time.Duration(c.To).Minutes()}
			runs = append(runs, run{when, c.KWh, c.HeatingKWh, c.Sure})
		}
	}
	return runs
}

func TestRealHomes(t *testing.T) {
	storetest.Long(t)
	for kind, want := range map[Kind]floors{
		WashingMachine: {f1: map[string]float64{
			"refit_20":  0.88,
			"ukdale_2":  0.94,
			"ideal_175": 0.6,
		}, kWhError: 0.14},
		Dishwasher: {f1: map[string]float64{
			"refit_20": 0.94,
			"ukdale_2": 0.98,
		}, kWhError: 0.06},
	} {
		all := newScores(kind)
		for _, s := range readReal(t).homes {
			all.add(s, runsOf(s, kind))
		}
		all.check(t, want)
	}
}

func TestRealFridges(t *testing.T) {
	storetest.Long(t)
	loose := newScores(Fridge)
	// Some compressor runs most of the time, so mere overlap flatters.
	strict := newScores(Fridge)
	strict.matches = func(a, b span) bool {
		return min(a.to, b.to)-max(a.from, b.from) > (max(a.to, b.to)-min(a.from, b.from))/2
	}
	for _, s := range readReal(t).days {
		if !slices.ContainsFunc(s.Cycles, trueCycle.isFridge) {
			continue
		}
		for name, form := range map[string]scene{"10 s": s, "whole Wh": s.inWholeWh(), "1 minute": s.coarser(time.Minute)} {
			form.Group = name
			runs := runsOf(form, Fridge)
			loose.add(form, runs)
			strict.add(form, runs)
		}
	}
	loose.check(t, floors{f1: map[string]float64{
		"10 s":     0.71,
		"whole Wh": 0.69,
		"1 minute": 0.61,
	}, kWhError: 0.46})
	strict.check(t, floors{f1: map[string]float64{
		"10 s":     0.58,
		"whole Wh": 0.53,
		"1 minute": 0.46,
	}, kWhError: 0.38})
}

func TestOverlaidDryers(t *testing.T) {
	storetest.Long(t)
	r := readReal(t)
	// The mains of these show a dryer that has no sub-meter, and so do the short days end to end.
	ownDryer := []string{"refit_20", "ideal_175", "refit_13", "days"}
	all := newScores(TumbleDryer)
	for _, s := range overlay(r.homes, r.days, r.dryers, r.washers, r.dishwashers) {
		if !slices.Contains(ownDryer, strings.Fields(s.Name)[0]) {
			all.add(s, runsOf(s, TumbleDryer))
		}
	}
	all.check(t, floors{f1: map[string]float64{
		"overlaid":                0.83,
		"overlaid, busy":          0.79,
		"overlaid, repeated days": 0.82,
	}, kWhError: 0.08, mostFooled: 1})
}

func TestSyntheticCarsInRealHomes(t *testing.T) {
	storetest.Long(t)
	r := readReal(t)
	random := rand.New(rand.NewPCG(3, 4))
	var cars []device
	for _, kW := range []float64{2.3, 3.7, 7.4, 11} {
		car := device{Name: fmt.Sprint(kW, "kW")}
		for range 10 {
			trace := charge(kW, 5+30*random.Float64())
			car.Cycles = append(car.Cycles, trueCycle{Appliance: Car.String(), Asked: true, KW: trace})
		}
		cars = append(cars, car)
	}
	all := newScores(Car)
	for _, s := range overlay(r.homes, r.days, cars) {
		all.add(s, runsOf(s, Car))
	}
	all.check(t, floors{f1: map[string]float64{
		"overlaid":                0.85,
		"overlaid, busy":          0.7,
		"overlaid, repeated days": 0.73,
	}, kWhError: 0.03})
}
