// Package correct lays corrections over a home's table, so that all later steps read it as if it had come that way.
//
// Corrections that change values are applied in their order, on the stamps as they were delivered.
// Shifts come last. So the periods of the others mean the same with and without a shift.
package correct

import (
	"fmt"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// Table is a home's table with its corrections in it.
type Table struct {
	*store.GridReader
	Corrections []data.Correction
}

// Apply returns a table as its corrections leave it. Closing that closes the table.
func Apply(table *store.GridReader, corrections []data.Correction) (Table, error) {
	if !slices.ContainsFunc(corrections, func(c data.Correction) bool { return c.Verb != data.Trust }) {
		return Table{GridReader: table, Corrections: corrections}, nil
	}
	e := &editor{table: table, corrections: corrections}
	for _, c := range corrections {
		if err := e.change(c); err != nil {
			return Table{}, err
		}
	}
	edit, err := e.finish()
	if err != nil {
		return Table{}, err
	}
	return Table{GridReader: table.Edited(edit), Corrections: corrections}, nil
}

// editor has the meters that corrections have touched, on the delivered grid.
type editor struct {
	table       *store.GridReader
	corrections []data.Correction
	meters      [data.NumMeters]*meter
}

func (e *editor) has(m data.Meter) bool {
	return e.meters[m] != nil || !e.table.AllNull(m.String()) || !e.table.AllNull(m.Diff())
}

func (e *editor) load(m data.Meter) (_ *meter, err error) {
	if e.meters[m] != nil {
		return e.meters[m], nil
	}
	loaded := &meter{}
	if loaded.readings, err = e.table.ReadSeries(m.String(), &store.Column{}); err != nil {
		return nil, err
	}
	if e.table.Has(m.Diff()) {
		if loaded.diffs, err = e.table.ReadSeries(m.Diff(), &store.Column{}); err != nil {
			return nil, err
		}
		if source := e.table.Source; source != nil {
			impute.ReopenBridges(loaded.diffs, loaded.readings, func(row int) bool { return source[row] < 0 })
		}
	}
	e.meters[m] = loaded
	return loaded, nil
}

// change applies a correction to the values. A shift only loads its meters.
func (e *editor) change(c data.Correction) error {
	from, to := c.Period.Rows(e.table.Grid)
	if from == to || c.Verb == data.Trust || c.Verb == data.Shift && len(c.Meters) == 0 {
		return nil
	}
	if c.Verb == data.Swap {
		return e.swap(c.Meters, from, to)
	}
	for _, m := range data.Meters() {
		if !c.IsAbout(m) || !e.has(m) {
			continue
		}
		own, err := e.load(m)
		if err != nil {
			return err
		}
		switch c.Verb {
		case data.Blank, data.LeaveOut:
			own.hide(from, to)
		case data.Replaced:
			own.restart(from)
		case data.Scale:
			own.splice(own.clone(), c.Factor, from, to)
		}
	}
	return nil
}

func (e *editor) swap(pairs []data.Meter, from, to int) error {
	for pair := range slices.Chunk(pairs, 2) {
		if !e.has(pair[0]) && !e.has(pair[1]) {
			continue
		}
		a, err := e.load(pair[0])
		if err != nil {
			return err
		}
		b, err := e.load(pair[1])
		if err != nil {
			return err
		}
		if a.diffs != nil || b.diffs != nil {
			a.needDiffs()
			b.needDiffs()
		}
		wasA := a.clone()
		a.splice(b, 1, from, to)
		b.splice(wasA, 1, from, to)
	}
	return nil
}

// finish moves the rows to their new stamps.
func (e *editor) finish() (edit store.Edit, err error) {
	delivered := e.table.Grid
	if edit.Grid, err = Grid(delivered, e.corrections); err != nil {
		return edit, err
	}
	ofHome := homeShifts(e.corrections).sources(delivered, edit.Grid)
	edit.Rows = withoutLeftOut(ofHome, delivered, edit.Grid, e.corrections)
	edit.Series = map[string][]float64{}
	for _, m := range data.Meters() {
		if e.meters[m] == nil && (edit.Rows == nil || !e.has(m)) {
			continue
		}
		own, err := e.load(m)
		if err != nil {
			return edit, err
		}
		sources := ofHome
		if shifts := meterShifts(e.corrections, m); shifts.hasOwn() {
			sources = shifts.sources(delivered, edit.Grid)
		}
		own.move(sources)
		edit.Series[m.String()] = own.readings
		if own.diffs != nil {
			edit.Series[m.Diff()] = own.diffs
		}
	}
	return edit, nil
}

// Mark is the rows of a corrected table that a correction is about.
type Mark struct {
	impute.Rows
	*data.Correction
}

// IsGap reports whether the rows have become a gap that no readings vouch for.
func (m Mark) IsGap() bool {
	return m.Verb == data.Blank || m.Verb == data.LeaveOut || m.Verb == data.Replaced
}

// Flag is the bit that the rows get.
func (m Mark) Flag() data.Method {
	if m.IsRepair {
		return data.Repaired
	}
	return data.Corrected
}

// Marks returns those of a meter on the grid of a corrected table. The first row holds no step, and is in none.
func Marks(corrections []data.Correction, m data.Meter, grid data.Grid) (marks []Mark) {
	if len(corrections) == 0 {
		return nil
	}
	shifts := meterShifts(corrections, m)
	for i, c := range corrections {
		if !c.IsAbout(m) || c.Verb == data.Trust && !c.KeepsRows() {
			continue
		}
		from, to := shifts.period(c.Period).Rows(grid)
		if c.Verb == data.Replaced {
			to = min(from+1, to)
		}
		from = max(from, 1)
		if from < to {
			marks = append(marks, Mark{Rows: impute.Rows{From: from, To: to}, Correction: &corrections[i]})
		}
	}
	return marks
}

// lineError names the correction that a fault is in.
func lineError(c data.Correction, format string, args ...any) error {
	return fmt.Errorf("the correction %q: %s", c.String(), fmt.Sprintf(format, args...))
}
