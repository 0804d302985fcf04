package audit

import (
	"context"
	"errors"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/transform/internal/impute"
	"github.com/etd-explorer/etd/transform/internal/resample"
)

// Series is a column with its time.
type Series struct {
	Values []float64
	Grid   data.Grid
}

// byStart labels a household's values by the start of their steps.
func byStart(values []float64, stamps data.Grid) Series {
	starts, skipped := startsOf(stamps)
	return Series{values[skipped:], starts}
}

// Delivered returns a column as it was before imputation, labelled as [View.Starts] labels the view.
func (v *View) Delivered(ctx context.Context, name string) (Series, error) {
	variable := data.Describe(name)
	if v.OfProject || !variable.OfMeter() || v.metersBehind(name) == nil {
		return Series{}, errors.New("only a household's imputed meter has delivered values")
	}
	filled, err := v.audit.Meter(ctx, v.ID, variable.Meter, v.origin())
	if err != nil {
		return Series{}, err
	}
	readings := filled.Readings
	diffs := filled.Original
	if raw, blanked := v.audit.blanked(v.ID, filled); len(blanked) > 0 {
		readings = raw
		diffs = make([]float64, len(raw))
		impute.Diffs(diffs, raw)
	}
	if variable.Role == data.RoleReading {
		return byStart(readings, filled.Grid), nil
	}
	if v.Grid.Step != filled.Grid.Step {
		sums, labels := resample.Stamped(nil, diffs, filled.Grid, v.bins(), v.Grid.Step)
		return Series{sums, labels}, nil
	}
	return byStart(diffs, filled.Grid), nil
}

// ProjectMean returns a column's mean over the household's project, labelled by the start
// of each step: the average that imputation used or, for other columns, the project's own.
func (v *View) ProjectMean(ctx context.Context, name string) (Series, error) {
	variable := data.Describe(name)
	project := v.audit.byID[v.ID].Project
	_, resampled := query.IntervalOf(v.Table)
	if variable.Role == data.RoleDiff && !resampled && !v.OfProject {
		filled, err := v.audit.Meter(ctx, v.ID, variable.Meter, Current)
		if err != nil {
			return Series{}, err
		}
		average := byStart(filled.Average, filled.Grid)
		if roster := v.audit.rosterOf(project); roster.Fewest > 1 {
			average.Values = keepCounted(average, roster)
		}
		return average, nil
	}
	for _, interval := range data.Intervals() {
		if interval.Step() < v.Grid.Step || !v.audit.Has(interval.Projects()) || v.OfProject {
			continue
		}
		view, err := v.audit.view(interval.Projects(), project, false)
		if err != nil || !view.Has(name) {
			continue
		}
		values, err := view.Series(ctx, name)
		if err != nil {
			return Series{}, err
		}
		return view.Steps(values), nil
	}
	return Series{}, errors.New("there is no project average of this variable")
}

// rosterOf is of a project's included households, less those that cannot be read.
func (a *Audit) rosterOf(project int64) resample.Roster {
	table := query.Mapped
	if a.Index == nil {
		table = data.Imputed
	}
	var spans []resample.Span
	for _, h := range a.included[project] {
		if rows, err := a.Select(table, h.ID); err == nil {
			starts, _ := startsOf(rows.Grid)
			spans = append(spans, resample.SpanOf(starts))
		}
	}
	return resample.NewRoster(spans)
}
