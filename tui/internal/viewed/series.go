package viewed

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/tui/internal/selection"
)

// Key names a table of one home or project, with all that is needed to read it in the background.
type Key struct {
	Audit *audit.Audit
	Table data.Table
	ID    int64
	// Subject is what the screens call the home or the project.
	Subject string
}

// Open opens the table's rows.
func (k Key) Open(ctx context.Context) (*audit.View, error) {
	switch {
	case len(k.Audit.Households) == 0:
		return nil, errors.New("the index lists no homes")
	case k.Table == "":
		return nil, selection.ErrNoTable
	}
	return k.Audit.View(ctx, k.Table, k.ID)
}

// Read reads the column that best stands for a variable, through the audit's cache.
func (k Key) Read(ctx context.Context, variable string) (*Series, error) {
	view, err := k.Open(ctx)
	if err != nil {
		return nil, err
	}
	name := view.Nearest(variable)
	if name == "" {
		return nil, fmt.Errorf("%s has no numbers to show", k.Table)
	}
	return k.ReadColumn(ctx, view, name)
}

// ReadColumn reads one column of the view that [Key.Open] gave.
func (k Key) ReadColumn(ctx context.Context, view *audit.View, name string) (*Series, error) {
	values, err := view.Series(ctx, name)
	if err != nil {
		return nil, err
	}
	variable := data.Describe(name)
	variable.Name = name
	return &Series{
		Series:   frame.Series{Values: values, Grid: view.Grid},
		Steps:    view.Steps(values),
		View:     view,
		Variable: variable,
		Subject:  k.Subject,
		Table:    k.Table,
	}, nil
}

// Series is one variable of a home or a project. Its values are shared, and must not be changed.
type Series struct {
	// Series has the table's rows and stamps. Steps has those that measure something, labelled
	// by their start, which is how plots and the cursor tell time.
	frame.Series
	Steps    frame.Series
	View     *audit.View
	Variable data.Variable
	Subject  string
	Table    data.Table
}

// Skipped is how many of the table's rows come before the steps.
func (s *Series) Skipped() int { return s.Grid.Len - s.Steps.Grid.Len }

// RowAt returns the table's row whose step holds a moment.
func (s *Series) RowAt(at data.Stamp) int { return s.Steps.Grid.Row(at) + s.Skipped() }

// StartOf returns the moment at which a row's step starts.
func (s *Series) StartOf(row int) data.Stamp { return s.Steps.Grid.At(row - s.Skipped()) }

// HasFlag reports whether the table says which of the variable's rows are imputed.
func (s *Series) HasFlag() bool {
	return s.Variable.OfMeter() && s.View.Has(s.Variable.Meter.Columns().IsImputed)
}

// PerHour returns the unit of a variable with amounts given per hour, and what to multiply its values at a step by.
// That makes kW of kWh, and lets homes with other steps share a scale.
func PerHour(v data.Variable, step time.Duration) (unit string, factor float64) {
	if !v.PerStep() {
		return v.Unit, 1
	}
	unit, _ = v.UnitAt(time.Hour, true)
	return unit, 1 / step.Hours()
}
