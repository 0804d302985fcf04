package audit

import (
	"context"
	"errors"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/transform/internal/correct"
	"github.com/etd-explorer/etd/transform/internal/fill"
	"github.com/etd-explorer/etd/transform/internal/group"
	"github.com/etd-explorer/etd/transform/internal/resample"
)

// byStart labels a home's values by the start of their steps.
func byStart(values []float64, stamps data.Grid) frame.Series {
	starts, skipped := startsOf(stamps)
	return frame.Series{Values: values[skipped:], Grid: starts}
}

// Delivered returns a column as it was before imputation, labelled as [View.Steps] does.
func (v *View) Delivered(ctx context.Context, name string) (frame.Series, error) {
	variable := data.Describe(name)
	if variable.Role == data.RoleDerived && !v.OfProject && len(OwnMeters(name)) > 0 && v.metersBehind(name) != nil {
		return v.deliveredTotal(ctx, name)
	}
	if v.OfProject || !variable.OfMeter() || v.metersBehind(name) == nil {
		return frame.Series{}, errors.New("only a home's imputed meter has delivered values")
	}
	filled, err := v.meter(ctx, variable.Meter)
	if err != nil {
		return frame.Series{}, err
	}
	readings := filled.Readings
	diffs := filled.Original
	if raw, blanked := v.audit.blanked(v.ID, filled); len(blanked) > 0 {
		readings = raw
		diffs = diffsOf(raw)
	}
	if filled.Reread&data.ByCorrection != 0 && v.audit.Index != nil {
		diffs = v.audit.deliveredDiffs(v.ID, variable.Meter).On(filled.grid)
	}

	switch {
	case variable.Role == data.RoleReading:
		return byStart(readings, filled.grid), nil
	case v.Grid.Step == filled.grid.Step:
		return byStart(diffs, filled.grid), nil
	}
	sums, labels := resample.Stamped(diffs, filled.grid, v.bins(), v.Grid.Step)
	return frame.Series{Values: sums, Grid: labels}, nil
}

// deliveredTotal adds up the delivered Diffs of a total's meters. It is null wherever one of them is.
func (v *View) deliveredTotal(ctx context.Context, name string) (frame.Series, error) {
	var diffs [data.NumMeters][]float64
	var grid data.Grid
	for _, m := range OwnMeters(name) {
		own, err := v.Delivered(ctx, m.Diff())
		if err != nil {
			return frame.Series{}, err
		}
		diffs[m] = own.Values
		grid = own.Grid
	}
	return frame.Series{Values: fill.SumOnce(diffs, grid.Len), Grid: grid}, nil
}

// ProjectMean returns a column's mean over the home's project, labelled as [View.Steps] does.
// For a meter's Diff it is the average that imputation used, and else it is from the nearest project table.
func (v *View) ProjectMean(ctx context.Context, name string) (frame.Series, error) {
	errNone := errors.New("there is no project average of this variable")
	if v.OfProject {
		return frame.Series{}, errNone
	}
	project := v.audit.byID[v.ID].Project
	if variable := data.Describe(name); variable.Role == data.RoleDiff && !v.isResampled() {
		filled, err := v.audit.meter(ctx, v.ID, variable.Meter, current)
		if err != nil {
			return frame.Series{}, err
		}
		average := byStart(filled.Average, filled.grid)
		if roster := v.audit.rosterOf(project); roster.Fewest > 1 {
			average.Values = roster.Keep(average.Values, average.Grid)
		}
		return average, nil
	}

	if v.Preview && data.Describe(name).Role == data.RoleDerived {
		view, err := v.audit.previewProject(ctx, project)
		if err != nil {
			return frame.Series{}, err
		}
		return view.steps(ctx, name)
	}
	for _, interval := range data.Intervals() {
		if interval.Step() < v.Grid.Step || !v.audit.Has(interval.Projects()) {
			continue
		}
		view, err := v.audit.openView(interval.Projects(), project)
		if err != nil || !view.Has(name) {
			continue
		}
		return view.steps(ctx, name)
	}
	return frame.Series{}, errNone
}

func (v *View) steps(ctx context.Context, name string) (frame.Series, error) {
	values, err := v.Series(ctx, name)
	if err != nil {
		return frame.Series{}, err
	}
	return v.Steps(values), nil
}

// rosterOf is of a project's included homes, less those that cannot be read.
func (a *Audit) rosterOf(project int64) group.Roster {
	table := query.Mapped
	if a.Index == nil {
		table = a.filled
	}
	var spans []group.Span
	for _, h := range a.included[project] {
		if rows, err := a.Select(table, h.ID); err == nil {
			grid, _ := correct.Grid(rows.Grid, h.Corrections) // a bad correction is reported with its home
			starts, _ := startsOf(grid)
			spans = append(spans, group.SpanOf(starts))
		}
	}
	return group.NewRoster(spans)
}
