package audit

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/transform/internal/coverage"
	"github.com/etd-explorer/etd/transform/internal/derive"
)

// Explanation says how one value came about: a rule in words, and the numbers that went in.
type Explanation struct {
	Rule  string
	Facts []Fact
	// Homes are those that add most to a project's value, largest first.
	Homes []Share
}

// Fact is one of those numbers.
type Fact struct{ Name, Value string }

// Share is one household's value.
type Share struct {
	Household int64
	Value     float64
}

func (e *Explanation) fact(name, format string, args ...any) {
	e.Facts = append(e.Facts, Fact{name, fmt.Sprintf(format, args...)})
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
	e := &Explanation{}
	e.fact("value", "%s", withUnit(values[row], variable.Unit))
	_, resampled := query.IntervalOf(v.Table)
	_, skipped := v.Starts()
	switch {
	case row < skipped && variable.PerStep():
		e.Rule = "The first row only says where the meters stand. No step ends in it, so it is in no sum or plot."
	case v.OfProject:
		err = v.explainMean(ctx, e, variable, row)
	case resampled:
		err = v.explainSum(ctx, e, variable, row)
	case v.metersBehind(name) == nil:
		err = v.explainUnimputed(ctx, e, variable, row)
	case variable.Role == data.RoleDerived:
		err = v.explainFormula(ctx, e, variable.Derived, row)
	default:
		var filled *Filled
		if filled, err = v.audit.Meter(ctx, v.ID, variable.Meter, v.origin()); err == nil {
			filled.explain(e, filled.Grid.Row(v.Grid.At(row)))
			v.explainBlanking(e, filled, filled.Grid.Row(v.Grid.At(row)))
		}
		if variable.Role == data.RoleReading {
			e.Rule = "The running sum of the filled Diffs, from 0. This step: " + e.Rule
		}
	}
	if err != nil {
		return e, err
	}
	return e, v.explainFlags(ctx, e, name, row)
}

func (v *View) explainUnimputed(ctx context.Context, e *Explanation, variable data.Variable, row int) error {
	m := variable.Meter
	switch {
	case variable.Role == data.RoleDiff:
		e.Rule = "The rise of the meter since the row before, with nothing imputed. It has no value if either reading is lacking."
		readings, err := v.Series(ctx, m.String())
		for at := max(row-1, 0); at <= row && err == nil; at++ {
			e.fact("reading at "+v.Grid.At(at).String(), "%s", withUnit(readings[at], m.Unit()))
		}
		return err
	case variable.OfMeter() && variable.Name == m.Average():
		e.Rule = averageRule
	case variable.OfMeter() && variable.Name == m.Check():
		e.Rule = "How much further the running sum of the filled Diffs moved than the readings did. Away from 0, energy was added or removed here."
	case variable.Role == data.RoleMomentary:
		e.Rule = "As delivered. Momentary variables are never imputed."
	default:
		e.Rule = "As it was before imputation."
	}
	return nil
}

const averageRule = "The mean of the project's measured Diffs at this stamp, leaving out those below 0 or over the limit, and homes whose largest Diff is an outlier."

func (v *View) explainFormula(ctx context.Context, e *Explanation, d data.Derived, row int) error {
	e.Rule = d.String() + " ="
	for i, term := range derive.Formula(d) {
		if term.OfMeter() && term.Meter.IsSingleTariff() && !v.Has(term.Name) {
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
		state, err := v.stateOf(ctx, term.Name, row)
		if err != nil {
			return err
		}
		if state == absent {
			e.fact(term.Label, "no such meter")
		} else {
			e.fact(term.Label, "%s, %s", withUnit(values[row], term.Unit), state)
		}
	}
	e.Rule += ". An absent meter counts as 0, unless it is all import meters, or PV in a home that exports. A missing value gives none."
	if v.Has(data.ImportSingle.Diff()) || v.Has(data.ExportSingle.Diff()) {
		e.Rule += " A home that has a register for both tariffs beside those for each counts only one of the two."
	}
	return nil
}

// stateOf says in words how much of a row is measured.
func (v *View) stateOf(ctx context.Context, name string, row int) (string, error) {
	provenance, err := v.Provenance(ctx, name)
	if err != nil {
		return "", err
	}
	return DescribeCell(provenance.Cells(v.StepOf(row))[0]), nil
}

// StepOf returns the one period that a row holds, labelled as [View.Starts] does.
func (v *View) StepOf(row int) data.Grid {
	starts, skipped := v.Starts()
	return data.Grid{Start: starts.At(row - skipped), Step: starts.Step, Len: 1}
}

const absent = "absent"

// DescribeCell puts the states of some rows into words.
func DescribeCell(cell coverage.Cell) string {
	rows := cell.Rows()
	text := ""
	for state := coverage.Missing; state > coverage.Measured; state-- {
		switch n := int(cell[state]); {
		case n == rows && n > 0:
			return state.String()
		case n > 0:
			text += fmt.Sprintf(", %s %v", data.Percent(float64(n)/float64(rows)), state)
		}
	}
	switch {
	case rows == 0:
		return absent
	case text == "":
		return coverage.Measured.String()
	}
	return text[len(", "):]
}

func (v *View) explainSum(ctx context.Context, e *Explanation, variable data.Variable, row int) error {
	e.Rule = fmt.Sprintf("The sum of the household's steps in the %s from %v. It has no value unless every step has one.", data.FormatDuration(v.Grid.Step), v.Grid.At(row))
	if held, err := v.audit.Holds(data.Calculated, v.ID); !held || err != nil || !v.audit.Has(data.Imputed) {
		return err
	}
	state, err := v.stateOf(ctx, variable.Name, row)
	if err != nil {
		return err
	}
	e.fact("steps", "%s", state)
	steps, err := v.audit.Select(data.Calculated, v.ID)
	if err != nil {
		return err
	}
	values, err := steps.Series(variable.Name)
	if err != nil {
		return err
	}
	first := steps.Grid.Row(v.Grid.At(row).Add(v.bins().Lag(steps.Grid.Step)))
	from := min(max(first, 0), len(values))
	to := min(max(first+int(v.Grid.Step/steps.Grid.Step), 0), len(values))
	if _, high := data.Extremes(values[from:to]); !data.IsNull(high) {
		e.fact("largest step", "%s at %v", withUnit(high, variable.Unit), steps.Grid.At(from+slices.Index(values[from:to], high)))
	}
	_, count := data.Sum(values[from:to])
	e.fact("with a value", "%d of %d steps", count, v.Grid.Step/steps.Grid.Step)
	return nil
}

// explainMean also names the homes that add most, which is what makes a project's peak.
func (v *View) explainMean(ctx context.Context, e *Explanation, variable data.Variable, row int) error {
	const homesShown = 6
	if !variable.PerStep() {
		e.Rule = "The number of households that have a row."
		return nil
	}
	e.Rule = "The mean of the households that have the meters and a value. " +
		"It needs 60% of those that run at this time, and of those that usually run together."
	if v.Table == data.Averages {
		e.Rule = averageRule + " It is shown where 60% of the homes have a value."
	}
	if err := v.explainStoredMean(e, variable, row); err != nil {
		return err
	}
	members, err := v.Members()
	if err != nil || len(members) == 0 {
		return err
	}
	mean, err := v.mean(ctx, variable)
	if err != nil {
		return err
	}
	table, column := v.memberColumn(variable)
	var shares []Share
	for _, id := range mean.homes {
		if err := ctx.Err(); err != nil {
			return err
		}
		series, err := v.memberSeries(ctx, table, id, column)
		if err != nil {
			return err
		}
		if at := series.Grid.Row(v.Grid.At(row)); at >= 0 && at < series.Grid.Len && !data.IsNull(series.Values[at]) {
			shares = append(shares, Share{id, series.Values[at]})
		}
	}
	e.fact("households", "%d of %d have a value", len(shares), len(members))
	slices.SortStableFunc(shares, func(a, b Share) int { return cmp.Compare(b.Value, a.Value) })
	e.Homes = shares[:min(len(shares), homesShown)]
	if v.metersBehind(variable.Name) == nil {
		return nil
	}
	return v.explainImputedPart(ctx, e, variable.Name, row, shares)
}

// explainStoredMean gives the file's value where that follows another rule.
func (v *View) explainStoredMean(e *Explanation, variable data.Variable, row int) error {
	if v.Preview {
		return nil
	}
	stored, err := v.selection.Series(variable.Name)
	if err == nil && withUnit(stored[row], variable.Unit) != e.Facts[0].Value {
		e.fact("in the file", "%s, as it counts every household with a row", withUnit(stored[row], variable.Unit))
	}
	return err
}

// explainImputedPart weighs each home by its value, since one imputed home can make most of a peak.
func (v *View) explainImputedPart(ctx context.Context, e *Explanation, name string, row int, shares []Share) error {
	var rows coverage.Cell
	var imputed, all float64
	for _, share := range shares {
		covered, err := v.coverageOf(ctx, share.Household, name)
		if err != nil {
			return err
		}
		cell := covered.Cells(v.StepOf(row))[0]
		rows.Add(cell)
		all += math.Abs(share.Value)
		imputed += math.Abs(share.Value) * float64(cell.Filled()) / float64(max(cell.Rows(), 1))
	}
	e.fact("their rows", "%s", DescribeCell(rows))
	if imputed > 0 {
		e.fact("imputed", "%s of the value", data.Percent(imputed/all))
	}
	return nil
}

// memberSeries returns a household's column as the project's view rests on it: stored, or previewed.
func (v *View) memberSeries(ctx context.Context, table data.Table, id int64, column string) (Series, error) {
	view, err := v.audit.view(table, id, v.Preview)
	if err != nil {
		return Series{}, err
	}
	values, err := view.Series(ctx, column)
	return Series{values, view.Grid}, err
}
