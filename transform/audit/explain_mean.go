package audit

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
)

// explainMean also names the homes that add most, which is what makes a project's peak.
func (v *View) explainMean(ctx context.Context, e *Explanation, variable data.Variable, row int) error {
	const homesShown = 6 // as many as fit under the facts on a small screen
	if !variable.PerStep() {
		e.Rule = "The number of homes that have a row."
		return nil
	}
	e.Rule = "The mean of the homes that have the meters and a value. " +
		"It needs 60% of those that run at this time, and of those that usually run together."
	if v.Table == data.Averages {
		e.Rule = averageRule + " It is shown where 60% of the homes have a value."
	}
	if err := v.explainStoredMean(e, variable, row); err != nil {
		return err
	}

	members, err := v.members()
	if err != nil || len(members) == 0 {
		return err
	}
	shares, err := v.sharesIn(ctx, variable, row)
	if err != nil {
		return err
	}
	e.fact("homes", "%d of %d have a value", len(shares), len(members))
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
	values, err := v.stored.Series(variable.Name)
	if err != nil {
		return err
	}
	if inFile := withUnit(values[row], variable.Unit); inFile != e.Facts[0].Value {
		e.fact("in the file", "%s, as it counts every home with a row", inFile)
	}
	return nil
}

// sharesIn returns the homes that count in a row of a project's mean, largest first.
func (v *View) sharesIn(ctx context.Context, variable data.Variable, row int) ([]Share, error) {
	mean, err := v.mean(ctx, variable)
	if err != nil {
		return nil, err
	}
	table, column := v.memberColumn(variable)
	var shares []Share
	for _, id := range mean.homes {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		member, err := v.audit.viewHome(ctx, table, id, v.Preview)
		if err != nil {
			return nil, err
		}
		values, err := member.Series(ctx, column)
		if err != nil {
			return nil, err
		}
		at := member.Grid.Row(v.Grid.At(row))
		if at >= 0 && at < len(values) && !data.IsNull(values[at]) {
			shares = append(shares, Share{Household: id, Value: values[at]})
		}
	}
	slices.SortStableFunc(shares, func(a, b Share) int { return cmp.Compare(b.Value, a.Value) })
	return shares, nil
}

// explainImputedPart weighs each home by its value, since one imputed home can make most of a peak.
func (v *View) explainImputedPart(ctx context.Context, e *Explanation, name string, row int, shares []Share) error {
	var rows Cell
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
