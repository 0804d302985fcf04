package audit

import (
	"context"
	"fmt"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/data/store"
)

// View reads one home's or project's rows of a table, stored or previewed, a column at a time.
type View struct {
	Table data.Table
	// ID is a project's if OfProject, and else a home's.
	ID        int64
	OfProject bool
	// Preview says that the values are worked out in memory, as a run would.
	Preview bool
	// Grid has the stamps as the table has them. [View.Steps] and [View.StepOf] tell which time the rows hold.
	Grid   data.Grid
	Fields []store.Field

	audit *Audit
	// stored is the table's rows, or for a home's preview those in the mapped folder. A project's preview has none.
	stored *query.Selection
}

// Tables lists those that can be viewed for a home or a project, in the pipeline's order.
func (a *Audit) Tables(ofProject bool) []data.Table {
	tables := query.HouseholdTables()
	if ofProject {
		tables = query.ProjectTables()
	}
	return slices.DeleteFunc(tables, func(table data.Table) bool { return !a.Has(table) && !a.canPreview(table) })
}

func (a *Audit) canPreview(table data.Table) bool { return a.Index != nil && isPreviewable(table) }

func isPreviewable(table data.Table) bool {
	return table == data.Imputed || table == data.Calculated || table == data.AggregatedDiff
}

func isOfProjects(table data.Table) bool { return slices.Contains(query.ProjectTables(), table) }

// View opens a home's rows or, in a project table, a project's.
// It previews the tables that come straight from imputation, where the outputs lack them or are out of date.
func (a *Audit) View(ctx context.Context, table data.Table, id int64) (*View, error) {
	switch {
	case !a.canPreview(table):
		v, err := a.openView(table, id)
		h, isKnown := a.byID[id]
		if err != nil && isKnown && h.Status != data.Included && !isPreviewable(table) && !isOfProjects(table) {
			return nil, fmt.Errorf("%w. It is %v; %s previews it", err, h.Status, data.Calculated)
		}
		return v, err
	case isOfProjects(table) && (!a.Has(table) || a.previewsProject(id)):
		return a.previewProject(ctx, id)
	case isOfProjects(table):
		return a.openView(table, id)
	case !a.Has(table):
		return a.previewHome(ctx, table, id)
	}
	previews, err := a.needsPreview(id)
	if err != nil {
		return nil, err
	}
	return a.viewHome(ctx, table, id, previews)
}

func (a *Audit) viewHome(ctx context.Context, table data.Table, id int64, previews bool) (*View, error) {
	if previews {
		return a.previewHome(ctx, table, id)
	}
	return a.openView(table, id)
}

func (a *Audit) newView(table data.Table, id int64, stored *query.Selection) *View {
	return &View{
		Table:     table,
		ID:        id,
		OfProject: isOfProjects(table),
		Grid:      stored.Grid,
		Fields:    slices.Clone(stored.Fields),
		audit:     a,
		stored:    stored,
	}
}

func (a *Audit) openView(table data.Table, id int64) (*View, error) {
	stored, err := a.Select(table, id)
	if err != nil {
		return nil, err
	}
	v := a.newView(table, id, stored)
	if table == query.Mapped {
		v.addMeterFields()
	}
	return v, nil
}

func (a *Audit) previewHome(ctx context.Context, table data.Table, id int64) (*View, error) {
	rows, corrections, err := a.Corrected(ctx, id)
	if err != nil {
		return nil, err
	}
	v := a.newView(table, id, rows)
	v.Preview = true
	for _, c := range corrections {
		for at, m := range c.Meters {
			if c.Verb == data.Swap && (v.Has(c.Meters[at^1].String()) || v.Has(c.Meters[at^1].Diff())) {
				v.addFields(store.Float, m.Diff())
			}
		}
	}
	v.addMeterFields()
	if table == data.Calculated {
		v.addDerivedFields()
	}
	return v, nil
}

// previewProject has the means of the filled Diffs, and of the derived columns too.
func (a *Audit) previewProject(ctx context.Context, project int64) (*View, error) {
	p, err := a.preview(ctx, project)
	if err != nil {
		return nil, err
	}
	if p.Grid().Len == 0 {
		return nil, fmt.Errorf("project %d has no included home that can be read", project)
	}
	v := &View{Table: data.AggregatedDiff, ID: project, OfProject: true, Preview: true, Grid: p.Grid(), audit: a}
	for _, m := range p.Meters() {
		v.addFields(store.Float, m.Diff())
	}
	v.addDerivedFields()
	return v, nil
}

// addMeterFields adds the Diffs that a mapped table lacks, and in a preview all that imputation adds.
func (v *View) addMeterFields() {
	for _, m := range data.Meters() {
		if !v.Has(m.String()) && !v.Has(m.Diff()) {
			continue
		}
		v.addFields(store.Float, m.Diff())
		if v.Preview {
			columns := m.Columns()
			v.addFields(store.Float, m.String(), columns.OldDiff, columns.Average, columns.Original, columns.Check)
			v.addFields(store.Bool, columns.IsImputed)
			v.addFields(store.Int, columns.ImputeType)
		}
	}
}

func (v *View) addDerivedFields() {
	for _, variable := range derivedVariables() {
		v.addFields(store.Float, variable.Name)
	}
}

func (v *View) addFields(kind store.Kind, names ...string) {
	for _, name := range names {
		if !v.Has(name) {
			v.Fields = append(v.Fields, store.Field{Name: name, Kind: kind})
		}
	}
}

// Has reports whether the view has a column.
func (v *View) Has(name string) bool {
	return slices.ContainsFunc(v.Fields, func(f store.Field) bool { return f.Name == name })
}

// Nearest returns the column that best stands for a variable, which may be
// named as another table has it. It is empty if the view has nothing to plot.
func (v *View) Nearest(name string) string {
	var numeric []string
	for _, field := range v.Fields {
		if field.Kind.Numeric() {
			numeric = append(numeric, field.Name)
		}
	}
	meters := data.Meters()
	if own, found := MeterOf(name); found {
		meters = append([]data.Meter{own}, meters...)
	}
	candidates := []string{name}
	for _, m := range meters {
		candidates = append(candidates, m.Diff(), m.CalculatedDiff(), m.Columns().Average)
	}
	for _, candidate := range append(candidates, numeric...) {
		if slices.Contains(numeric, candidate) {
			return candidate
		}
	}
	return ""
}

// Steps labels a column's values by the start of their steps, as plots do. In a table that is
// stamped at the end of each step, the first row holds no step and is left out.
func (v *View) Steps(values []float64) frame.Series {
	starts, skipped := v.starts()
	return frame.Series{Values: values[skipped:], Grid: starts}
}

// StepOf returns the one period that a row holds, labelled as [View.Steps] does.
func (v *View) StepOf(row int) data.Grid {
	starts, skipped := v.starts()
	return data.Grid{Start: starts.At(row - skipped), Step: starts.Step, Len: 1}
}

// starts returns the grid of Steps, and how many rows come before it.
func (v *View) starts() (starts data.Grid, skipped int) {
	if v.isResampled() && query.IntervalOffset(v.Grid.Step, v.bins()) == 0 {
		return v.Grid, 0
	}
	return startsOf(v.Grid)
}

// startsOf keeps a row that is the only one, so that there is something to show.
func startsOf(stamps data.Grid) (starts data.Grid, skipped int) {
	if stamps.Len == 1 {
		stamps.Start = stamps.At(-1)
		return stamps, 0
	}
	return data.ExactBins.Starts(stamps)
}

func (v *View) isResampled() bool {
	_, resampled := query.IntervalOf(v.Table)
	return resampled
}

// bins is empty unless the view is of a resampled table.
func (v *View) bins() data.Bins {
	if v.isResampled() {
		return v.stored.Bins()
	}
	return ""
}

// meter returns the imputation behind the values of a home's view.
func (v *View) meter(ctx context.Context, m data.Meter) (*filledMeter, error) {
	return v.audit.meter(ctx, v.ID, m, v.origin())
}

func (v *View) origin() origin {
	if v.Preview {
		return current
	}
	return lastRun
}
