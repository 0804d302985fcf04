package audit

import (
	"context"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/transform/internal/plausible"
)

// explainRange puts the range of a home's imputed amount right after the value.
func (v *View) explainRange(ctx context.Context, e *Explanation, variable data.Variable, row int) error {
	const name = "90% range"
	if v.OfProject || !variable.PerStep() || v.metersBehind(variable.Name) == nil {
		return nil
	}
	series, err := v.ownSteps(ctx, variable.Name)
	if err != nil || series.Values == nil {
		return err
	}
	from, to := v.rowsBehind(row, series.Grid)
	if from == to || slices.ContainsFunc(series.Values[from:to], data.IsNull) {
		return nil
	}
	cell, err := v.cellOf(ctx, variable.Name, row)
	if err != nil || int(cell[Measured]) == cell.Rows() {
		return err
	}

	for _, m := range v.metersBehind(variable.Name) {
		filled, err := v.meter(ctx, m)
		if err != nil {
			return err
		}
		if filled.grid != series.Grid {
			return nil
		}
		series.AddMethods(filled.Methods)
	}

	fact := Fact{Name: name}
	switch of, unjudged := series.Total(series.Values, from, to); {
	case unjudged > 0:
		fact.Value = "unknown: this home has measured nothing like this gap"
	case of.Width() == 0:
		fact.Value = "no width: every plausible fill gives this amount"
	default:
		fact.Value = data.Amount(of.Low) + " to " + data.Amount(of.High) + " " + variable.Unit
	}
	e.Facts = slices.Insert(e.Facts, 1, fact)
	return nil
}

// ownSteps returns a column at the home's own step, without values if the outputs do not have that.
func (v *View) ownSteps(ctx context.Context, name string) (plausible.Series, error) {
	own := frame.Series{Grid: v.Grid}
	var err error
	if v.isResampled() {
		own, err = v.stepsBehind(name)
	} else {
		own.Values, err = v.Series(ctx, name)
	}
	return plausible.Series{Grid: own.Grid, Values: own.Values, Seed: v.ID}, err
}

// stepsBehind returns the column that a resampled one is summed from, without values if the outputs lack it.
func (v *View) stepsBehind(name string) (frame.Series, error) {
	held, err := v.audit.Holds(data.Calculated, v.ID)
	if err != nil || !held || !v.audit.Has(v.audit.filled) {
		return frame.Series{}, err
	}
	steps, err := v.audit.Select(data.Calculated, v.ID)
	if err != nil {
		return frame.Series{}, err
	}
	values, err := steps.Series(name)
	return frame.Series{Grid: steps.Grid, Values: values}, err
}
