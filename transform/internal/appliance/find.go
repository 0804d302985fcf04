package appliance

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
)

const (
	finestStep   = time.Second
	coarsestStep = time.Minute // beyond it, a drum no longer shows and short blocks melt together

	leastHours       = 6  // a programme with the rest before and after it
	leastFridgeHours = 12 // a fridge is known only by its repeats
)

// Find returns the cycles in a home's power, from which PV and known sub-meters have been taken out.
// Each value is the mean of the step that starts at its stamp, and NaN is null.
func Find(kW []float64, starts data.Grid) Found {
	found := Found{CannotTell: map[Kind]string{}}
	if starts.Step < finestStep || starts.Step > coarsestStep {
		for _, kind := range Kinds() {
			found.CannotTell[kind] = "it takes readings that are 1 second to 1 minute apart"
		}
		return found
	}
	h := newHome(newPower(kW[:max(0, min(len(kW), starts.Len))], starts.Step))
	h.dishes = dishwasher.find(h)
	h.washes = washer.find(h)
	runs := [...][]run{
		WashingMachine: h.washes,
		Dishwasher:     h.dishes,
		TumbleDryer:    h.dryings(),
		Fridge:         h.coolings(),
		Car:            h.charges(),
	}
	for _, kind := range Kinds() {
		hours := leastHours
		if kind == Fridge {
			hours = leastFridgeHours
		}
		if h.known(0, h.minutes()) < float64(60*hours) {
			found.CannotTell[kind] = fmt.Sprintf("it takes at least %d hours of readings", hours)
			continue
		}
		for _, r := range runs[kind] {
			found.Cycles = append(found.Cycles, h.cycle(kind, r, starts))
		}
	}
	slices.SortStableFunc(found.Cycles, func(a, b Cycle) int { return cmp.Compare(a.From, b.From) })
	return found
}

// run is a cycle in the home's minutes.
type run struct {
	span
	kWh, heatingKWh, sure float64
}

// cycle puts a run on the grid, and holds its energy to what the house used.
func (h *home) cycle(kind Kind, r run, starts data.Grid) Cycle {
	kWh := max(0, min(r.kWh, h.kWh(r.from, r.to)))
	return Cycle{
		Kind:       kind,
		From:       starts.At(h.row(r.from) * h.factor),
		To:         starts.At(h.row(r.to) * h.factor),
		KWh:        kWh,
		HeatingKWh: max(0, min(r.heatingKWh, kWh)),
		Sure:       r.sure,
	}
}

// during returns how sure the run is that overlaps a span, or 0 without one. The runs are in order, and apart.
func during(runs []run, s span) float64 {
	at, _ := slices.BinarySearchFunc(runs, s.from, func(r run, from float64) int { return cmp.Compare(r.to, from) })
	if at < len(runs) && runs[at].overlaps(s) {
		return runs[at].sure
	}
	return 0
}
