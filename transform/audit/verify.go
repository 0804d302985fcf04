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

// VerifyInvariants checks the stored outputs against what every run keeps true.
// It returns the number of households checked, and the first problem of each.
func (a *Audit) VerifyInvariants(ctx context.Context) (households int, problems []error, err error) {
	if !a.Has(data.Imputed) {
		return 0, nil, nil
	}
	units, err := a.Units(data.Imputed)
	if err != nil {
		return 0, nil, err
	}
	// An output that is out of date rests on other rows than the imputed table's.
	tables := slices.DeleteFunc(query.HouseholdTables(), func(t data.Table) bool {
		return t == query.Mapped || t == data.Imputed || !a.Has(t) || a.Status.Tables[t] != a.Status.Tables[data.Imputed] &&
			(a.Status.Tables[t] == transform.OutOfDate || a.Status.Tables[data.Imputed] == transform.OutOfDate)
	})
	problems = make([]error, len(units))
	err = parallel.Each(ctx, len(units), func(i int) error {
		if err := a.verifyHousehold(ctx, units[i], tables); err != nil {
			problems[i] = fmt.Errorf("household %d: %w", units[i].Household, err)
		}
		return nil
	})
	return len(units), slices.DeleteFunc(problems, func(err error) bool { return err == nil }), err
}

func (a *Audit) verifyHousehold(ctx context.Context, unit store.Unit, tables []data.Table) error {
	h, err := a.openHome(ctx, unit.Household, Stored)
	if err != nil {
		return err
	}
	defer h.frame.Close()
	var diffs [data.NumMeters][]float64
	for _, m := range data.Meters() {
		filled, err := h.meter(ctx, m)
		if err != nil {
			return err
		}
		diffs[m] = filled.Filled
		if h.frame.Has(m.OldDiff()) {
			if err := filled.verify(); err != nil {
				return fmt.Errorf("%s: column %s: %w", data.Imputed.File(), m.Diff(), err)
			}
		}
	}
	for _, table := range tables {
		if err := a.verifyTable(table, unit, h.frame.Grid, diffs); err != nil {
			return fmt.Errorf("%s: %w", table.File(), err)
		}
	}
	return nil
}

// differs allows for each of some terms being rounded to 10 decimals.
func differs(a, b float64, terms int) bool {
	return data.IsNull(a) != data.IsNull(b) || math.Abs(a-b) > data.Epsilon+1e-10*float64(terms)+1e-12*math.Abs(a)
}

func (f *Filled) verify() error {
	for row, d := range f.Filled {
		isDefrost := f.Meter == data.HeatDelivered && f.IsCounted && f.Methods[row]&^data.Converted == 0
		if d < 0 && !isDefrost || d > f.Limit+2*data.Epsilon {
			return fmt.Errorf("%v at %v is not within 0 and the limit of %v", d, f.Grid.At(row), f.Limit)
		}
		if f.Methods[row] == 0 && differs(d, f.Original[row], 1) {
			return fmt.Errorf("%v at %v was %v, but has no impute type", d, f.Grid.At(row), f.Original[row])
		}
	}
	for _, gap := range f.Gaps {
		allowed := gap.Jump >= 0 && gap.Jump <= f.Limit*float64(gap.Rows())
		if gap.Rejected() && gap.Method&data.Mended != 0 {
			continue // its jump was judged in another unit than the stored readings have
		}
		if (allowed || gap.Stuck) && differs(gap.Filled, gap.Jump, gap.Rows()) {
			return fmt.Errorf("the gap from %v was filled with %v, but the meter rose %v", f.Grid.At(gap.From), gap.Filled, gap.Jump)
		}
	}
	return nil
}

// verifyTable checks that a table has the household's rows, and keeps its energy.
func (a *Audit) verifyTable(table data.Table, unit store.Unit, grid data.Grid, diffs [data.NumMeters][]float64) error {
	interval, resampled := query.IntervalOf(table)
	if resampled && !resample.Fits(grid.Step, interval.Step()) {
		return nil
	}
	if held, err := a.Holds(table, unit.Household); resampled && grid.Len == 1 && !held {
		return err // its only row measures nothing
	}
	selection, err := a.Select(table, unit.Household)
	if err != nil {
		return err
	}
	want := grid
	if resampled {
		starts, _ := selection.Bins().Starts(grid)
		want = resample.Grid(starts, interval.Step())
	}
	frame, err := selection.Open()
	if err != nil {
		return err
	}
	defer frame.Close()
	if frame.Len() != want.Len || frame.Grid.Start != want.Start {
		return fmt.Errorf("%d rows from %v, where %s gives %d from %v", frame.Len(), frame.Grid.Start, data.Imputed, want.Len, want.Start)
	}
	var column store.Column
	for i := 0; i < len(data.ElectricMeters()) && table != data.Default; i++ {
		m := data.ElectricMeters()[i]
		if m.IsSingleTariff() && !frame.Has(m.Diff()) {
			continue
		}
		got, err := frame.ReadSeries(m.CalculatedDiff(), &column)
		if err != nil {
			return err
		}
		sums := diffs[m]
		if resampled {
			sums, _ = resample.Stamped(nil, sums, grid, selection.Bins(), want.Step)
		}
		for row, sum := range sums {
			if differs(sum, got[row], 1) {
				return fmt.Errorf("column %s: %v at %v, where %s gives %v", m.CalculatedDiff(), got[row], want.At(row), data.Imputed, sum)
			}
		}
	}
	return nil
}
