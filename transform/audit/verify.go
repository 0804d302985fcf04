package audit

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/parallel"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/internal/resample"
)

// Verify checks the outputs against the manifest's checksums, and against what every run keeps true.
//
// It returns how many files and homes it checked, and the first problem of each. An error means
// that it could not finish, or that there is nothing to verify; the problems are then those found so far.
func Verify(ctx context.Context, options transform.Options) (files, homes int, problems []error, err error) {
	files, problems, err = transform.Verify(ctx, options)
	if err != nil {
		return 0, 0, nil, err
	}
	a, err := Open(options)
	if err != nil {
		return files, 0, problems, err
	}
	homes, broken, err := a.verifyInvariants(ctx)
	problems = append(problems, broken...)
	if err == nil && files+homes+len(problems) == 0 {
		err = fmt.Errorf("%s has no outputs to verify", options.Folders.Aggregate)
	}
	return files, homes, problems, err
}

func (a *Audit) verifyInvariants(ctx context.Context) (homes int, problems []error, err error) {
	if !a.Has(a.filled) {
		return 0, nil, nil
	}
	var ids []int64
	for unit, err := range a.Units(a.filled) {
		if err != nil {
			return 0, nil, err
		}
		ids = append(ids, unit.Household)
	}
	tables := a.tablesBesideImputed()
	problems = make([]error, len(ids))
	err = parallel.Each(ctx, len(ids), func(i int) error {
		id := ids[i]
		if err := a.verifyHome(ctx, id, tables); err != nil {
			problems[i] = fmt.Errorf("household %d: %w", id, err)
		}
		return nil
	})
	return len(ids), slices.DeleteFunc(problems, func(err error) bool { return err == nil }), err
}

// tablesBesideImputed lists the outputs that must agree with the imputed table.
// If only one of two is out of date, they rest on other rows.
func (a *Audit) tablesBesideImputed() []data.Table {
	isOutOfDate := func(table data.Table) bool { return a.Status.Tables[table] == transform.OutOfDate }
	var tables []data.Table
	for _, table := range query.HouseholdTables() {
		isOtherOutput := table != query.Mapped && table != a.filled && a.Has(table)
		if isOtherOutput && isOutOfDate(table) == isOutOfDate(a.filled) {
			tables = append(tables, table)
		}
	}
	return tables
}

func (a *Audit) verifyHome(ctx context.Context, id int64, tables []data.Table) error {
	h, err := a.openHome(ctx, id, lastRun)
	if err != nil {
		return err
	}
	defer h.table.Close()
	var diffs [data.NumMeters][]float64
	for _, m := range data.Meters() {
		filled, err := h.meter(ctx, m)
		if err != nil {
			return err
		}
		diffs[m] = filled.Filled
		if !h.table.Has(m.Columns().OldDiff) {
			continue // the run did not impute this meter
		}
		if err := filled.verify(); err != nil {
			return fmt.Errorf("%s: column %s: %w", data.Imputed.File(), m.Diff(), err)
		}
	}
	for _, table := range tables {
		if err := a.verifyTable(table, id, h.table.Grid, diffs); err != nil {
			return fmt.Errorf("%s: %w", table.File(), err)
		}
	}
	return nil
}

// differs reports whether two sums of some terms are further apart than rounding explains.
func differs(a, b float64, terms int) bool {
	const (
		perTerm  = 1e-10 // each is stored with 10 decimals
		relative = 1e-12 // for the last bits of a large sum
	)
	tolerance := data.Epsilon + perTerm*float64(terms) + relative*math.Abs(a)
	return data.IsNull(a) != data.IsNull(b) || math.Abs(a-b) > tolerance
}

// verify checks that the fills are within the limit, that measured values are kept, and that gaps keep their jump.
func (f *filledMeter) verify() error {
	for row, diff := range f.Filled {
		isMeasured := f.Methods[row]&^(data.Converted|data.ByCorrection) == 0
		mayBeDefrost := f.meter == data.HeatDelivered && f.IsCounted && isMeasured
		if diff < 0 && !mayBeDefrost || diff > f.Limit+2*data.Epsilon {
			return fmt.Errorf("%v at %v is not within 0 and the limit of %v", diff, f.grid.At(row), f.Limit)
		}
		if f.Methods[row] == 0 && differs(diff, f.Original[row], 1) {
			return fmt.Errorf("%v at %v was %v, but has no impute type", diff, f.grid.At(row), f.Original[row])
		}
	}
	for _, gap := range f.gaps {
		if gap.Rejected() && gap.Method&data.Mended != 0 {
			continue // its jump was judged in another unit than the stored readings have
		}
		isAllowed := gap.Jump >= 0 && gap.Jump <= f.Limit*float64(gap.Rows())
		if (isAllowed || gap.Stuck) && differs(gap.Filled, gap.Jump, gap.Rows()) {
			return fmt.Errorf("the gap from %v was filled with %v, but the meter rose %v",
				f.grid.At(gap.From), gap.Filled, gap.Jump)
		}
	}
	return nil
}

// verifyTable checks that a table has a home's rows, and keeps the energy of its filled Diffs on a grid.
func (a *Audit) verifyTable(name data.Table, id int64, grid data.Grid, diffs [data.NumMeters][]float64) error {
	interval, resampled := query.IntervalOf(name)
	if resampled && !resample.Fits(grid.Step, interval.Step()) {
		return nil
	}
	if resampled && grid.Len == 1 {
		// The only row measures nothing, so exact bins have no row for it.
		if held, err := a.Holds(name, id); !held {
			return err
		}
	}
	rows, err := a.Select(name, id)
	if err != nil {
		return err
	}
	want := grid
	if resampled {
		starts, _ := rows.Bins().Starts(grid)
		want = resample.Grid(starts, interval.Step())
	}
	table, err := rows.Open()
	if err != nil {
		return err
	}
	defer table.Close()
	if table.Len() != want.Len || table.Grid.Start != want.Start {
		return fmt.Errorf("%d rows from %v, where %s gives %d from %v",
			table.Len(), table.Grid.Start, data.Imputed, want.Len, want.Start)
	}
	if name == data.Default {
		return nil // it is from before imputation
	}

	var memory store.Column
	for _, m := range data.Meters() {
		if m.Unit() != data.KWh || m.IsOptional() && !table.Has(m.Diff()) {
			continue
		}
		got, err := table.ReadSeries(m.CalculatedDiff(), &memory)
		if err != nil {
			return err
		}
		sums := diffs[m]
		if resampled {
			sums, _ = resample.Stamped(sums, grid, rows.Bins(), want.Step)
		}
		for row, sum := range sums {
			if differs(sum, got[row], 1) {
				return fmt.Errorf("column %s: %v at %v, where %s gives %v",
					m.CalculatedDiff(), got[row], want.At(row), data.Imputed, sum)
			}
		}
	}
	return nil
}
