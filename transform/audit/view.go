package audit

import (
	"context"
	"fmt"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/internal/derive"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// View is one household's or project's rows of a table, stored or previewed.
type View struct {
	Table data.Table
	// ID is a project's if OfProject, and else a household's.
	ID        int64
	OfProject bool
	Preview   bool
	Grid      data.Grid
	Fields    []store.Field

	audit     *Audit
	selection *query.Selection
}

// Tables lists those that can be viewed for a household or a project, in the pipeline's order.
func (a *Audit) Tables(ofProject bool) []data.Table {
	tables := query.HouseholdTables()
	if ofProject {
		tables = query.ProjectTables()
	}
	return slices.DeleteFunc(tables, func(t data.Table) bool { return !a.Has(t) && (a.Index == nil || !canPreview(t)) })
}

func canPreview(table data.Table) bool {
	return table == data.Imputed || table == data.Calculated || table == data.AggregatedDiff
}

// PreviewsProject reports whether the imputation of a project's included households is worked out in memory.
func (a *Audit) PreviewsProject(project int64) bool {
	return slices.ContainsFunc(a.included[project], func(h data.Household) bool { return a.Previews(h.ID) })
}

// View opens a household's rows or, in a project table, a project's.
func (a *Audit) View(ctx context.Context, table data.Table, id int64) (*View, error) {
	previews := a.Index != nil && canPreview(table) && !a.Has(table)
	if table == data.AggregatedDiff && (previews || a.PreviewsProject(id)) {
		return a.previewProject(ctx, id)
	}
	if canPreview(table) && table != data.AggregatedDiff && !previews {
		var err error
		if previews, err = a.usesPreview(id, Current); err != nil {
			return nil, err
		}
	}
	v, err := a.view(table, id, previews)
	if h, found := a.byID[id]; err != nil && found && h.Status != data.Included && !canPreview(table) && !slices.Contains(query.ProjectTables(), table) {
		err = fmt.Errorf("%w. It is %v; %s previews it", err, h.Status, data.Calculated)
	}
	return v, err
}

func (a *Audit) view(table data.Table, id int64, preview bool) (v *View, err error) {
	v = &View{Table: table, ID: id, OfProject: slices.Contains(query.ProjectTables(), table), Preview: preview, audit: a}
	if v.Preview {
		table = query.Mapped
	}
	if v.selection, err = a.Select(table, id); err != nil {
		return nil, err
	}
	v.Grid = v.selection.Grid
	v.Fields = slices.Clone(v.selection.Fields)
	if table == query.Mapped {
		v.addComputedFields()
	}
	return v, nil
}

// addComputedFields adds the Diffs that a mapped table lacks, and all that a preview has.
func (v *View) addComputedFields() {
	add := func(kind store.Kind, names ...string) {
		for _, name := range names {
			if !v.Has(name) {
				v.Fields = append(v.Fields, store.Field{Name: name, Kind: kind})
			}
		}
	}
	for _, m := range data.Meters() {
		if !v.Has(m.String()) && !v.Has(m.Diff()) {
			continue
		}
		add(store.Float, m.Diff())
		if v.Preview {
			add(store.Float, m.String(), m.OldDiff(), m.Average(), m.Original(), m.Check())
			add(store.Bool, m.IsImputed())
			add(store.Int, m.ImputeType())
		}
	}
	for d := data.Derived(0); d < data.NumDerived && v.Table == data.Calculated; d++ {
		add(store.Float, d.String())
	}
}

// Has reports whether the view has a column.
func (v *View) Has(name string) bool {
	return slices.ContainsFunc(v.Fields, func(f store.Field) bool { return f.Name == name })
}

// Nearest returns the column that best stands for a variable, which may be
// named as another table has it. It is empty if the view has nothing to plot.
func (v *View) Nearest(name string) string {
	candidates := []string{name}
	ofMeter := func(m data.Meter) []string { return []string{m.Diff(), m.CalculatedDiff(), m.Average()} }
	if variable := data.Describe(name); variable.OfMeter() {
		candidates = append(candidates, ofMeter(variable.Meter)...)
	} else if variable.Role == data.RoleDerived {
		candidates = append(candidates, ofMeter(derive.Meters(variable.Derived)[0])...)
	}
	for _, m := range data.Meters() {
		candidates = append(candidates, ofMeter(m)...)
	}
	for _, field := range v.Fields {
		if field.Kind.Numeric() {
			candidates = append(candidates, field.Name)
		}
	}
	for _, candidate := range candidates {
		if slices.ContainsFunc(v.Fields, func(f store.Field) bool { return f.Name == candidate && f.Kind.Numeric() }) {
			return candidate
		}
	}
	return ""
}

// Starts labels the rows by the start of their steps, as plots do. It leaves out the rows
// before those, which are the first of a table that is stamped at the end of each step.
func (v *View) Starts() (starts data.Grid, skipped int) {
	if _, resampled := query.IntervalOf(v.Table); resampled && query.IntervalOffset(v.Grid.Step, v.bins()) == 0 {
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

// Steps puts a column's values on the grid that Starts gives.
func (v *View) Steps(values []float64) Series {
	starts, skipped := v.Starts()
	return Series{values[skipped:], starts}
}

func (v *View) isComputed(name string) bool {
	variable := data.Describe(name)
	if v.isMean(variable) {
		return true
	}
	if v.Preview {
		return variable.OfMeter() || variable.Role == data.RoleDerived
	}
	return v.Table == query.Mapped && variable.Role == data.RoleDiff && !v.selection.Has(name)
}

// Column returns a column as its own kind. It is shared, and must not be changed.
func (v *View) Column(ctx context.Context, name string) (*store.Column, error) {
	if !v.isComputed(name) {
		return v.selection.Column(name)
	}
	values, err := v.Series(ctx, name)
	return store.Floats(values), err
}

// Series returns a numeric column. It is shared, and must not be changed.
func (v *View) Series(ctx context.Context, name string) ([]float64, error) {
	if !v.isComputed(name) {
		return v.selection.Series(name)
	}
	variable := data.Describe(name)
	if v.OfProject {
		mean, err := v.mean(ctx, variable)
		return mean.values, err
	}
	if variable.Role == data.RoleDerived {
		columns, err := v.audit.previewDerived(ctx, v.ID)
		return columns[variable.Derived], err
	}
	if !v.Preview {
		readings, err := v.selection.Series(variable.Meter.String())
		diffs := make([]float64, len(readings))
		impute.Diffs(diffs, readings)
		return diffs, err
	}
	filled, err := v.audit.Meter(ctx, v.ID, variable.Meter, Current)
	if err != nil {
		return nil, err
	}
	return filled.column(name), nil
}

// column returns what household_imputed would hold under a name.
func (f *Filled) column(name string) []float64 {
	m := f.Meter
	switch name {
	case m.Original():
		return f.Readings
	case m.OldDiff():
		return f.Original
	case m.Average():
		return f.Average
	case m.String(), m.Check():
		total := make([]float64, f.Grid.Len)
		drift := make([]float64, f.Grid.Len)
		f.Accumulate(total, drift)
		if name == m.Check() {
			return drift
		}
		return total
	case m.ImputeType(), m.IsImputed():
		values := make([]float64, f.Grid.Len)
		for row, method := range f.Methods {
			switch {
			case name == m.IsImputed() && f.IsImputed(row):
				values[row] = 1
			case name == m.ImputeType() && method == 0:
				values[row] = data.Null()
			case name == m.ImputeType():
				values[row] = float64(method)
			}
		}
		return values
	default:
		return f.Filled
	}
}

func (a *Audit) previewDerived(ctx context.Context, id int64) ([data.NumDerived][]float64, error) {
	type derivedKey struct{ household int64 }
	return query.Cached(a.Cache, derivedKey{id}, func() (columns [data.NumDerived][]float64, bytes int, err error) {
		h, err := a.openHome(ctx, id, Current)
		if err != nil {
			return columns, 0, err
		}
		defer h.frame.Close()
		columns, err = h.derived(ctx)
		return columns, data.NumDerived * 8 * h.frame.Grid.Len, err
	})
}

// Methods returns how each of a household's rows was imputed.
func (v *View) Methods(ctx context.Context, m data.Meter) ([]data.Method, error) {
	if !v.Preview && !v.audit.Has(data.Imputed) {
		return nil, fmt.Errorf("methods are read from %s, which is not there", data.Imputed.File())
	}
	filled, err := v.audit.Meter(ctx, v.ID, m, v.origin())
	if err != nil {
		return nil, err
	}
	return filled.Methods, nil
}
