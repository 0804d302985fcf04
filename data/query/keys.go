package query

import (
	"cmp"
	"slices"
	"sort"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
)

// The footer of a run's table tells the ids of each home's rows, and mostly their stamps. A scan makes those columns.

// gridInFooter knows that a run's tables are in order, with at most one row for each step.
// If they have as many as there are steps, the stamps need not be read, and they are the largest column.
func (u *openUnit) gridInFooter() data.Grid {
	table := u.query.Table
	bounds := u.Rows.Bounds(data.ReadingDate)
	if u.dataset.outputs[table] == nil || !u.IsOurs() || bounds == nil || bounds.Kind != store.Time {
		return data.Grid{}
	}
	grid := data.Grid{Start: bounds.Stamps()[0], Step: data.BaseStep, Len: u.Len()}
	if interval, resampled := IntervalOf(table); resampled {
		grid.Step = interval.Step()
	}
	if !u.IsWhole() || grid.Last() != bounds.Stamps()[1] {
		return data.Grid{}
	}
	return grid
}

// readStored makes the keys that the footer tells, and reads any other column.
func (u *openUnit) readStored(field store.Field, rows []int32, into *store.Column) error {
	count := cmp.Or(len(rows), u.rows.Len())
	if field.Name == data.ReadingDate && u.grid.Len > 0 {
		into.Reset(store.Time, count)
		setStamps(into.Stamps(), u.grid, rows)
		return nil
	}
	if id, isConstant := u.rows.ConstantID(field); isConstant {
		into.Reset(store.Int, count)
		data.Fill(into.Ints(), id)
		return nil
	}
	if err := u.rows.Read(field, into); err != nil {
		return err
	}
	into.Keep(rows)
	return nil
}

// setStamps gives those of some rows of a grid, or of all for nil.
func setStamps(stamps []data.Stamp, grid data.Grid, rows []int32) {
	if rows == nil {
		for row := range stamps {
			stamps[row] = grid.At(row)
		}
	}
	for i, row := range rows {
		stamps[i] = grid.At(int(row))
	}
}

// narrowToTime drops most of the rows at either end whose stamps rule them out, before any column is read.
func (u *openUnit) narrowToTime() {
	if u.grid.Len == 0 {
		return
	}
	from, to := u.query.Period.Rows(u.grid)
	if slices.Contains(u.where.Names(), data.ReadingDate) {
		// Each look takes as long as comparing a few hundred rows.
		const block = 512
		blocks := (to - from + block - 1) / block
		mayHold := func(from, to int) bool {
			bounds := store.Ints(store.Time, []data.Stamp{u.grid.At(from), u.grid.At(to - 1)})
			return u.where.MayHold(between{openUnit: u, stamps: bounds})
		}
		before := sort.Search(blocks, func(i int) bool { return mayHold(from, from+(i+1)*block) })
		after := sort.Search(blocks, func(i int) bool { return mayHold(to-(i+1)*block, to) })
		from += before * block
		to -= after * block
	}
	u.narrow(from, to)
}

// between is the rows of a unit from one stamp to another, for [expr.Condition.MayHold].
type between struct {
	*openUnit
	stamps *store.Column
}

func (b between) Bounds(name string) *store.Column {
	if name == data.ReadingDate {
		return b.stamps
	}
	return b.openUnit.Bounds(name)
}
