package audit

import (
	"context"
	"errors"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/transform/impute"
	"github.com/etd-explorer/etd/transform/resample"
)

// Series is a column with its time.
type Series struct {
	Values []float64
	Grid   data.Grid
}

// Delivered returns a column as it was before imputation, at the view's step.
func (v *View) Delivered(ctx context.Context, name string) (Series, error) {
	variable := data.Describe(name)
	if v.OfProject || !variable.OfMeter() || v.metersBehind(name) == nil {
		return Series{}, errors.New("only a household's imputed meter has delivered values")
	}
	filled, err := v.audit.Meter(ctx, v.ID, variable.Meter, v.origin())
	if err != nil {
		return Series{}, err
	}
	readings, diffs := filled.Readings, filled.Original
	if raw, blanked := v.audit.blanked(v.ID, filled); len(blanked) > 0 {
		readings, diffs = raw, make([]float64, len(raw))
		impute.Diffs(diffs, raw)
	}
	if variable.Role == data.RoleReading {
		return Series{readings, filled.Grid}, nil
	}
	if _, resampled := query.IntervalOf(v.Table); resampled {
		sums, labels := resample.Stamped(nil, diffs, filled.Grid, v.bins(), v.Grid.Step)
		return Series{sums, labels}, nil
	}
	return Series{diffs, filled.Grid}, nil
}

// ProjectMean returns a column's mean over the household's project: the
// average that imputation used or, for other columns, the project table's.
func (v *View) ProjectMean(ctx context.Context, name string) (Series, error) {
	variable := data.Describe(name)
	_, resampled := query.IntervalOf(v.Table)
	if variable.Role == data.RoleDiff && !resampled && !v.OfProject {
		filled, err := v.audit.Meter(ctx, v.ID, variable.Meter, Current)
		if err != nil {
			return Series{}, err
		}
		return Series{filled.Average, filled.Grid}, nil
	}
	for _, interval := range data.Intervals() {
		if interval.Step() < v.Grid.Step || !v.audit.Has(interval.Projects()) || v.OfProject {
			continue
		}
		selection, err := v.audit.Select(interval.Projects(), v.audit.byID[v.ID].Project)
		if err == nil && selection.Has(name) {
			values, err := selection.Series(name)
			return Series{values, selection.Grid}, err
		}
	}
	return Series{}, errors.New("there is no project average of this variable")
}
