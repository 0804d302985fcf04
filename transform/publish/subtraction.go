package publish

import (
	"cmp"
	"maps"
	"math"
	"math/bits"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/derive"
)

// This file decides which of a project's columns may go out together at one moment.
//
// Each column is a sum over homes of some of their meters, so whoever has several can subtract them. If 12 homes
// have a heat pump and one has a booster, the heat pump total less the heat pumps' meters is that one booster.
// Any such combination is a vector over the columns, and so is each meter of each home: its weight in each column.
// A combination rests on a home unless it is orthogonal to all that home's meters. So if the homes can be dealt
// into k teams, each of whose meters span what those of all homes span, then every combination that is not
// zero throughout rests on a home in each team, and thus on k homes.

// A columnSet has a bit for each of the [columns], and a meterSet for each meter.
type (
	columnSet uint32
	meterSet  uint32
)

func (s columnSet) has(column int) bool  { return s>>column&1 != 0 }
func (s meterSet) has(m data.Meter) bool { return s>>m&1 != 0 }

// state is what a home adds to the means at one moment.
type state struct {
	// in has the columns whose mean the home is in.
	in columnSet
	// live has the meters that are in use, and own those of them whose value is not made from other homes'.
	live, own meterSet
}

// column is one of the project tables'.
type column struct {
	data.Variable
	// weights say how much of each meter it has.
	weights [data.NumMeters]float64
}

// columns are in order of worth: where two may not go out together, the later one is withheld.
type columns []column

// columnsAmong keeps the totals and the electricity meters among some names, and nothing else.
func columnsAmong(names []string) (all columns) {
	totals := []data.Derived{
		data.ImportTotal, data.ExportTotal, data.NetExchange, data.HeatPumpTotal,
		data.SelfConsumption, data.GrossTotal, data.BuildingTotal, data.DomesticTotal,
	}
	for _, d := range totals {
		all = append(all, column{Variable: data.Describe(d.String()), weights: derive.Signs(d)})
	}
	for _, m := range electricityMeters() {
		own := column{Variable: data.Describe(m.CalculatedDiff())}
		own.weights[m] = 1
		for _, registers := range derive.Directions {
			// A single register counts what the tariffs do. As a meter it stands for the rest; see [countOnce].
			if m == registers.Single {
				own.weights[registers.High] = 1
				own.weights[registers.Low] = 1
			}
		}
		all = append(all, own)
	}
	return slices.DeleteFunc(all, func(c column) bool { return !slices.Contains(names, c.Name) })
}

func electricityMeters() []data.Meter {
	return slices.DeleteFunc(data.Meters(), func(m data.Meter) bool { return m.Unit() != data.KWh })
}

// countOnce drops a single register beside both tariffs', since it has nothing that they lack.
func (s *state) countOnce() {
	for _, registers := range derive.Directions {
		if s.live.has(registers.High) && s.live.has(registers.Low) {
			s.live &^= 1 << registers.Single
		}
	}
	s.own &= s.live
}

// class is the homes that are in one state.
type class struct {
	state
	homes int
}

// classesOf puts those with most meters of their own first, which make the smallest teams.
func classesOf(homes map[state]int) []class {
	var classes []class
	for _, s := range slices.SortedFunc(maps.Keys(homes), compareStates) {
		if homes[s] > 0 && s.in != 0 {
			classes = append(classes, class{state: s, homes: homes[s]})
		}
	}
	return classes
}

func compareStates(a, b state) int {
	return cmp.Or(
		bits.OnesCount32(uint32(b.own))-bits.OnesCount32(uint32(a.own)),
		cmp.Compare(b.in, a.in), cmp.Compare(a.own, b.own), cmp.Compare(a.live, b.live))
}

// open returns the columns that may go out together. It takes each in turn, if that leaves the set safe.
func (all columns) open(classes []class, minHomes int) (open columnSet) {
	var enough columnSet
	for c := range all {
		homes := 0
		for _, class := range classes {
			if class.in.has(c) {
				homes += class.homes
			}
		}
		if homes >= minHomes {
			enough |= 1 << c
		}
	}
	if all.areSafe(enough, classes, minHomes) {
		return enough
	}
	for c := range all {
		if enough.has(c) && all.areSafe(open|1<<c, classes, minHomes) {
			open |= 1 << c
		}
	}
	return open
}

// areSafe deals the homes into teams. It may miss a way to do that, which withholds more than is needed.
func (all columns) areSafe(chosen columnSet, classes []class, minHomes int) bool {
	var whole basis
	left := make([]int, len(classes))
	for i, class := range classes {
		all.extend(&whole, chosen&class.in, class.live)
		left[i] = class.homes
	}
	for teams := 0; teams < minHomes && len(whole) > 0; {
		var team basis
		var members []int
		alike := math.MaxInt // how many teams the same classes can field
		for i := 0; i < len(classes) && len(team) < len(whole); i++ {
			if left[i] > 0 && all.extend(&team, chosen&classes[i].in, classes[i].own) {
				members = append(members, i)
				alike = min(alike, left[i])
			}
		}
		if len(team) < len(whole) {
			return false
		}
		for _, i := range members {
			left[i] -= alike
		}
		teams += alike
	}
	return true
}

// vector has a weight for each column.
type vector [data.NumDerived + data.NumMeters]float64

// basis is independent vectors in echelon form.
type basis []pivoted

// pivoted is 1 at its pivot, and 0 at those of the vectors before it.
type pivoted struct {
	vector
	pivot int
}

// extend adds some meters of a home, as some columns weigh them. It reports whether the basis grew.
func (all columns) extend(b *basis, in columnSet, meters meterSet) (grew bool) {
	for rest := uint32(meters); rest != 0; rest &= rest - 1 {
		m := bits.TrailingZeros32(rest)
		var v vector
		for c := range all {
			if in.has(c) {
				v[c] = all[c].weights[m]
			}
		}
		grew = b.add(&v) || grew
	}
	return grew
}

func (b *basis) add(v *vector) bool {
	for i := range *b {
		known := &(*b)[i]
		if factor := v[known.pivot]; factor != 0 {
			for c := range v {
				v[c] -= factor * known.vector[c]
			}
		}
	}
	// The weights are small whole numbers, so what is left is a plain fraction or rounding noise.
	pivot := slices.IndexFunc(v[:], func(weight float64) bool { return math.Abs(weight) > data.Epsilon })
	if pivot < 0 {
		return false
	}
	size := v[pivot]
	for c := range v {
		v[c] /= size
	}
	*b = append(*b, pivoted{vector: *v, pivot: pivot})
	return true
}
