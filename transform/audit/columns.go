package audit

import (
	"context"
	"fmt"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/cache"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// Column returns a column as its own kind, but a home's impute type as the names of the methods.
// It is shared, and must not be changed.
func (v *View) Column(ctx context.Context, name string) (*store.Column, error) {
	variable := data.Describe(name)
	if variable.Role == data.RoleFlag && name == variable.Meter.Columns().ImputeType && !v.OfProject {
		return v.methodNames(ctx, variable.Meter)
	}
	if !v.isComputed(name) {
		return v.stored.Column(name)
	}
	values, err := v.Series(ctx, name)
	return store.Floats(values), err
}

// Series returns a numeric column, with a value for each row of the view's grid. A project's is the mean
// as the analyses would give it, which may differ from the file's. It is shared, and must not be changed.
func (v *View) Series(ctx context.Context, name string) ([]float64, error) {
	variable := data.Describe(name)
	switch {
	case !v.isComputed(name):
		return v.stored.Series(name)
	case v.OfProject:
		mean, err := v.mean(ctx, variable)
		return mean.values, err
	case variable.Role == data.RoleDerived:
		columns, err := v.audit.previewDerived(ctx, v.ID)
		if err != nil {
			return nil, err
		}
		return columns[variable.Derived], nil
	case !v.Preview:
		readings, err := v.stored.Series(variable.Meter.String())
		return diffsOf(readings), err
	}
	filled, err := v.meter(ctx, variable.Meter)
	if err != nil {
		return nil, err
	}
	return filled.column(name), nil
}

// isComputed reports whether a column's values are not simply those in the file.
func (v *View) isComputed(name string) bool {
	variable := data.Describe(name)
	switch {
	case v.OfProject && variable.PerStep():
		return true
	case v.Preview:
		return variable.OfMeter() || variable.Role == data.RoleDerived
	}
	return v.Table == query.Mapped && variable.Role == data.RoleDiff && !v.stored.Has(name)
}

func diffsOf(readings []float64) []float64 {
	diffs := make([]float64, len(readings))
	impute.Diffs(diffs, readings)
	return diffs
}

// column returns what household_imputed would hold under a name.
func (f *filledMeter) column(name string) []float64 {
	columns := f.meter.Columns()
	switch name {
	case columns.Original:
		return f.Readings
	case columns.OldDiff:
		return f.Original
	case columns.Average:
		return f.Average
	case f.meter.String():
		total, _ := f.accumulated()
		return total
	case columns.Check:
		_, drift := f.accumulated()
		return drift
	case columns.ImputeType:
		return f.imputeTypes()
	case columns.IsImputed:
		return f.imputedFlags()
	}
	return f.Filled
}

func (f *filledMeter) accumulated() (total, drift []float64) {
	total = make([]float64, f.grid.Len)
	drift = make([]float64, f.grid.Len)
	f.Accumulate(total, drift)
	return total, drift
}

func (f *filledMeter) imputeTypes() []float64 {
	types := data.Nulls(f.grid.Len)
	for row, method := range f.Methods {
		if method != 0 {
			types[row] = float64(method)
		}
	}
	return types
}

func (f *filledMeter) imputedFlags() []float64 {
	flags := make([]float64, f.grid.Len)
	for row := range f.Methods {
		if f.IsImputed(row) {
			flags[row] = 1
		}
	}
	return flags
}

// methodNames is null in the rows that have no method.
func (v *View) methodNames(ctx context.Context, m data.Meter) (*store.Column, error) {
	if !v.Preview && !v.audit.Has(v.audit.filled) {
		return nil, fmt.Errorf("methods are read from %s, which is not there", data.Imputed.File())
	}
	filled, err := v.meter(ctx, m)
	if err != nil {
		return nil, err
	}
	names := make([]string, v.Grid.Len)
	nameOf := map[data.Method]string{}
	for row, method := range filled.Methods[:min(len(filled.Methods), len(names))] {
		if method == 0 {
			continue
		}
		if nameOf[method] == "" {
			nameOf[method] = method.String()
		}
		names[row] = nameOf[method]
	}
	return store.Texts(names), nil
}

func (a *Audit) previewDerived(ctx context.Context, id int64) ([][]float64, error) {
	type derivedKey struct{ home int64 }
	return cache.Get(a.Cache, derivedKey{home: id}, func() ([][]float64, int, error) {
		h, err := a.openHome(ctx, id, current)
		if err != nil {
			return nil, 0, err
		}
		defer h.table.Close()
		columns, err := h.derived(ctx)
		if err != nil {
			return nil, 0, err
		}
		return columns, len(columns) * floatBytes * h.table.Grid.Len, a.keepFromFill(ctx, h)
	})
}

// keepFromFill keeps what is drawn beside the derived columns, while the
// home's fill is at hand: its quality, its coverage, and PV, which is in no total of its own.
func (a *Audit) keepFromFill(ctx context.Context, h *home) error {
	if h.borrowed == nil {
		return nil
	}
	if _, err := a.assessOpen(ctx, h); err != nil {
		return err
	}
	if !h.lacks(data.Solar) {
		load := func() (*filledMeter, error) { return h.meter(ctx, data.Solar) }
		if _, err := a.keepMeter(a.keyOf(h.id, data.Solar, current), load); err != nil {
			return err
		}
	}
	return a.keepCoverages(ctx, h)
}

func derivedVariables() []data.Variable {
	variables := make([]data.Variable, data.NumDerived)
	for d := range variables {
		variables[d] = data.Describe(data.Derived(d).String())
	}
	return variables
}
