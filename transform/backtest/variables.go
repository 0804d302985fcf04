package backtest

import (
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/derive"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// variable is a meter, or a sum of meters.
type variable struct {
	name   string
	meters []data.Meter
	signs  [data.NumMeters]float64
}

// scoredSums are the derived columns that are scored: what the grid sees, and what shows meters that disagree.
var scoredSums = []data.Derived{data.ImportTotal, data.ExportTotal, data.DomesticTotal}

// scoredVariables lists the columns that can be scored, in the order of the tables.
func scoredVariables() []string {
	var names []string
	for _, d := range scoredSums {
		names = append(names, d.String())
	}
	for _, m := range data.Meters() {
		names = append(names, m.Diff())
	}
	return names
}

// VariableFor returns the name under which a column is scored: that of a meter's Diff, or its own.
func VariableFor(name string) string {
	name = data.NameOfLabel(name)
	if v := data.Describe(name); v.OfMeter() {
		return v.Meter.Diff()
	}
	return data.Canonical(name)
}

// scoredFor lets the meters of import or export stand in for that sum, if no home has more than one of them.
func (r *Result) scoredFor(names []string) (scored []string) {
	isScored := map[string]bool{}
	for k := range r.scores {
		isScored[k.variable] = true
	}
	scored = slices.Clone(names)
	for _, d := range []data.Derived{data.ImportTotal, data.ExportTotal} {
		if !slices.Contains(names, d.String()) || isScored[d.String()] {
			continue
		}
		for _, m := range derive.Meters(d) {
			if isScored[m.Diff()] {
				scored = append(scored, m.Diff())
			}
		}
	}
	return scored
}

// variablesOf lists what can be scored of a home with some Diffs, which are nil for a meter that it lacks.
// A sum of one meter is left out, since it would repeat that meter's scores.
func variablesOf(diffs [data.NumMeters][]float64) []variable {
	has := func(m data.Meter) bool { return diffs[m] != nil }
	var variables []variable
	for _, m := range data.Meters() {
		if has(m) {
			v := variable{name: m.Diff(), meters: []data.Meter{m}}
			v.signs[m] = 1
			variables = append(variables, v)
		}
	}
	for _, m := range derive.Doubles(has) {
		diffs[m] = nil
	}
	isUnknown := func(m data.Meter) bool { return derive.Unknown(m, diffs) }
	for _, d := range scoredSums {
		terms := derive.Meters(d)
		present := slices.DeleteFunc(slices.Clone(terms), func(m data.Meter) bool { return !has(m) })
		if len(present) > 1 && !slices.ContainsFunc(terms, isUnknown) {
			variables = append(variables, variable{name: d.String(), meters: present, signs: derive.Signs(d)})
		}
	}
	return variables
}

// values adds up some rows of the variable's meters.
func (v variable) values(rows impute.Rows, diffsOf func(data.Meter) []float64) []float64 {
	values := make([]float64, rows.Len())
	for _, m := range v.meters {
		for i, diff := range diffsOf(m)[rows.From:rows.To] {
			values[i] += v.signs[m] * diff
		}
	}
	return values
}
