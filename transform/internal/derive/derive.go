// Package derive computes the eight columns of the calculate stage from a home's filled Diffs.
// It works on slices and does no I/O.
//
// [Formula] says what each column is the sum of. To compute them, [CountOnce] first leaves out the registers
// that repeat others, [Bind] then ties the formulas to the home's slices, and [Bound.Compute] adds them up.
package derive

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// Term is one operand of a formula: a meter's Diff, or an earlier derived column.
type Term struct {
	data.Variable
	Subtract bool
}

func meter(m data.Meter) Term    { return Term{Variable: data.Describe(m.CalculatedDiff())} }
func column(d data.Derived) Term { return Term{Variable: data.Describe(d.String())} }
func minus(t Term) Term          { return Term{Variable: t.Variable, Subtract: true} }

// Formula returns the terms that add up to a derived column. See [CountOnce] for the grid's meters.
func Formula(d data.Derived) []Term {
	switch d {
	case data.ExportTotal:
		return []Term{meter(data.ExportLow), meter(data.ExportHigh), meter(data.ExportSingle)}
	case data.ImportTotal:
		return []Term{meter(data.ImportLow), meter(data.ImportHigh), meter(data.ImportSingle)}
	case data.NetExchange:
		return []Term{column(data.ImportTotal), minus(column(data.ExportTotal))}
	case data.HeatPumpTotal:
		return []Term{meter(data.HeatPump), meter(data.Booster)}
	case data.BuildingTotal:
		return []Term{column(data.HeatPumpTotal), meter(data.Boiler), meter(data.Ventilation), meter(data.Radiator)}
	case data.DomesticTotal:
		return []Term{
			column(data.NetExchange), meter(data.Solar), minus(column(data.BuildingTotal)),
			minus(meter(data.BatteryIn)), meter(data.BatteryOut),
		}
	case data.SelfConsumption:
		// What goes into a battery is used when it comes out, so that gross use stays what the home's devices took.
		return []Term{
			meter(data.Solar), minus(column(data.ExportTotal)),
			minus(meter(data.BatteryIn)), meter(data.BatteryOut),
		}
	default: // the gross use
		return []Term{column(data.ImportTotal), column(data.SelfConsumption)}
	}
}

// Signs returns, per meter, whether a derived column adds it (1), subtracts it (-1) or does neither.
func Signs(d data.Derived) (signs [data.NumMeters]float64) {
	for _, term := range Formula(d) {
		var own [data.NumMeters]float64
		if term.Role == data.RoleDerived {
			own = Signs(term.Derived)
		} else {
			own[term.Meter] = 1
		}
		for m, sign := range own {
			if term.Subtract {
				sign = -sign
			}
			signs[m] += sign
		}
	}
	return signs
}

// Meters returns the meters that a derived column rests on, in file order.
func Meters(d data.Derived) []data.Meter {
	signs := Signs(d)
	return slices.DeleteFunc(data.Meters(), func(m data.Meter) bool { return signs[m] == 0 })
}

// Unknown reports whether an absent meter cannot be taken as zero: import when all its meters are absent, PV in
// a home that exports, and one direction of a battery of which the other runs. Absent meters' Diffs are nil.
func Unknown(m data.Meter, diffs [data.NumMeters][]float64) bool {
	switch {
	case m.IsImport():
		return diffs[data.ImportLow] == nil && diffs[data.ImportHigh] == nil && diffs[data.ImportSingle] == nil
	case m == data.Solar && diffs[m] == nil:
		return slices.ContainsFunc(data.Meters(), func(other data.Meter) bool {
			return other.IsExport() && impute.Rose(nil, diffs[other])
		})
	case m == data.BatteryIn && diffs[m] == nil:
		return impute.Rose(nil, diffs[data.BatteryOut])
	case m == data.BatteryOut && diffs[m] == nil:
		return impute.Rose(nil, diffs[data.BatteryIn])
	}
	return false
}

// Bound is the formulas, bound to one home's columns.
// Each comes after those that it rests on.
type Bound [data.NumDerived]boundFormula

type boundFormula struct {
	out      []float64
	operands []operand
	unknown  bool // it rests on a meter that is [Unknown]
}

type operand struct {
	values []float64
	sign   float64
}

// Bind prepares to compute columns from filled Diffs, which are nil for an absent meter.
func Bind(diffs [data.NumMeters][]float64, columns [data.NumDerived][]float64) *Bound {
	var bound Bound
	for d := range bound {
		formula := &bound[d]
		formula.out = columns[d]
		for _, term := range Formula(data.Derived(d)) {
			in := operand{values: diffs[term.Meter], sign: 1}
			if term.Role == data.RoleDerived {
				in.values = columns[term.Derived]
			}
			if term.Subtract {
				in.sign = -1
			}
			if in.values != nil {
				formula.operands = append(formula.operands, in)
			} else if Unknown(term.Meter, diffs) {
				formula.unknown = true
			}
		}
	}
	return &bound
}

// Compute sets a range of rows of every column. Calls for rows that do not overlap may run at the same time.
func (b *Bound) Compute(from, to int) {
	for _, formula := range b {
		out := formula.out[from:to]
		if formula.unknown {
			data.Fill(out, data.Null())
			continue
		}
		clear(out)
		for _, in := range formula.operands {
			floats.AddScaled(out, in.sign, in.values[from:to])
		}
		// A sum has floating-point noise, which would not compress. A single operand stays as it is.
		if len(formula.operands) > 1 {
			for i, sum := range out {
				out[i] = data.Round12(sum)
			}
		}
	}
}
