package audit

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/derive"
)

// Explanation says how one value came about: a rule in words, and the numbers that went in.
type Explanation struct {
	Rule string
	// Facts starts with the value itself.
	Facts []Fact
	// Homes are those that add most to a project's value, largest first.
	Homes []Share

	wall data.WallClock // that the times in it are told by
}

// Fact is one of the numbers in an [Explanation], with its unit.
type Fact struct{ Name, Value string }

// Share is one home's value in a project's mean.
type Share struct {
	Household int64
	Value     float64
}

func (e *Explanation) fact(name, format string, args ...any) {
	e.Facts = append(e.Facts, Fact{Name: name, Value: fmt.Sprintf(format, args...)})
}

func (e *Explanation) amount(name string, v float64, unit string) {
	e.fact(name, "%s", withUnit(v, unit))
}

func withUnit(v float64, unit string) string {
	if data.IsNull(v) {
		return "none"
	}
	return data.Exact(v) + " " + unit
}

// Explain tells why a row of a column has its value.
func (v *View) Explain(ctx context.Context, name string, row int) (*Explanation, error) {
	values, err := v.Series(ctx, name)
	if err != nil {
		return nil, err
	}
	variable := data.Describe(name)
	e := &Explanation{wall: v.audit.WallClock()}
	e.amount("value", values[row], variable.Unit)

	_, skipped := v.starts()
	switch {
	case row < skipped && variable.PerStep():
		e.Rule = "The first row only says where the meters stand. No step ends in it, so it is in no sum or plot."
	case v.OfProject:
		err = v.explainMean(ctx, e, variable, row)
	case v.isResampled():
		err = v.explainSum(ctx, e, variable, row)
	case v.metersBehind(name) == nil:
		err = v.explainUnimputed(ctx, e, variable, row)
	case variable.Role == data.RoleDerived:
		err = v.explainFormula(ctx, e, variable.Derived, row)
	default:
		err = v.explainMeter(ctx, e, variable, row)
	}
	if err != nil {
		return nil, err
	}
	if err := v.explainRange(ctx, e, variable, row); err != nil {
		return nil, err
	}
	if err := v.explainCorrections(ctx, e, name, row); err != nil {
		return nil, err
	}
	return e, v.explainFlags(ctx, e, name, row)
}

const averageRule = "The mean of the project's measured Diffs at this stamp, " +
	"leaving out those below 0 or over the limit, and homes whose largest Diff is an outlier."

func (v *View) explainUnimputed(ctx context.Context, e *Explanation, variable data.Variable, row int) error {
	m := variable.Meter
	switch {
	case variable.Role == data.RoleDiff:
		e.Rule = "The rise of the meter since the row before, with nothing imputed. " +
			"It has no value if either reading is lacking."
		readings, err := v.Series(ctx, m.String())
		if err != nil {
			return err
		}
		for at := max(row-1, 0); at <= row; at++ {
			e.amount("reading at "+e.wall.Text(v.Grid.At(at)), readings[at], m.Unit())
		}
	case variable.OfMeter() && variable.Name == m.Columns().Average:
		e.Rule = averageRule
	case variable.OfMeter() && variable.Name == m.Columns().Check:
		e.Rule = "How much further the running sum of the filled Diffs moved than the readings did. " +
			"Away from 0, energy was added or removed here."
	case variable.Role == data.RoleMomentary:
		e.Rule = "As delivered. Momentary variables are never imputed."
	default:
		e.Rule = "As it was before imputation."
	}
	return nil
}

func (v *View) explainFormula(ctx context.Context, e *Explanation, d data.Derived, row int) error {
	e.Rule = d.String() + " ="
	for i, term := range derive.Formula(d) {
		if term.OfMeter() && term.Meter.IsOptional() && !v.Has(term.Name) {
			continue
		}
		if term.Subtract {
			e.Rule += " -"
		} else if i > 0 {
			e.Rule += " +"
		}
		e.Rule += " " + term.Name

		values, err := v.Series(ctx, term.Name)
		if err != nil {
			return err
		}
		cell, err := v.cellOf(ctx, term.Name, row)
		if err != nil {
			return err
		}
		if cell.Rows() == 0 {
			e.fact(term.Label, "no such meter")
		} else {
			e.fact(term.Label, "%s, %s", withUnit(values[row], term.Unit), DescribeCell(cell))
		}
	}
	e.Rule += ". An absent meter counts as 0, unless it is all import meters, or PV in a home that exports. " +
		"A missing value gives none."
	if v.Has(data.ImportSingle.Diff()) || v.Has(data.ExportSingle.Diff()) {
		e.Rule += " A home that has a register for both tariffs beside those for each counts only one of the two."
	}
	if derive.Signs(d)[data.BatteryIn] != 0 && (v.Has(data.BatteryIn.Diff()) || v.Has(data.BatteryOut.Diff())) {
		e.Rule += " What goes into a battery is used when it comes out, so a battery needs both its meters."
	}
	return nil
}

// cellOf counts the states of the steps behind one row.
func (v *View) cellOf(ctx context.Context, name string, row int) (Cell, error) {
	provenance, err := v.Provenance(ctx, name)
	if err != nil {
		return Cell{}, err
	}
	return provenance.Cells(v.StepOf(row))[0], nil
}

// DescribeCell puts the states of some rows into words.
func DescribeCell(cell Cell) string {
	rows := cell.Rows()
	if rows == 0 {
		return "absent"
	}
	var parts []string
	for state := Missing; state > Measured; state-- {
		switch n := int(cell[state]); {
		case n == rows:
			return state.String()
		case n > 0:
			parts = append(parts, fmt.Sprintf("%s %v", data.Percent(float64(n)/float64(rows)), state))
		}
	}
	if len(parts) == 0 {
		return Measured.String()
	}
	return strings.Join(parts, ", ")
}

// explainSum is for a resampled row. It tells of the steps in it, as far as the outputs have them.
func (v *View) explainSum(ctx context.Context, e *Explanation, variable data.Variable, row int) error {
	e.Rule = fmt.Sprintf("The sum of the home's steps in the %s from %v. It has no value unless every step has one.",
		data.FormatDuration(v.Grid.Step), e.wall.Text(v.Grid.At(row)))
	steps, err := v.stepsBehind(variable.Name)
	if err != nil || steps.Values == nil {
		return err
	}
	cell, err := v.cellOf(ctx, variable.Name, row)
	if err != nil {
		return err
	}
	e.fact("steps", "%s", DescribeCell(cell))

	from, to := v.rowsBehind(row, steps.Grid)
	summed := steps.Values[from:to]
	if _, high := data.Extremes(summed); !data.IsNull(high) {
		at := steps.Grid.At(from + slices.Index(summed, high))
		e.fact("largest step", "%s at %v", withUnit(high, variable.Unit), at)
	}
	_, count := data.Sum(summed)
	e.fact("with a value", "%d of %d steps", count, v.Grid.Step/steps.Grid.Step)
	return nil
}

// rowsBehind returns those of a home's own rows, which have some stamps, that a row of the view is made of.
func (v *View) rowsBehind(row int, stamps data.Grid) (from, to int) {
	first := v.Grid.At(row)
	if v.isResampled() {
		first = first.Add(v.bins().Lag(stamps.Step))
	}
	return data.Period{First: first, Last: first.Add(v.Grid.Step - 1)}.Rows(stamps)
}
