package importer

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
)

// homeTable is a household's table while a delivery is merged into it.
type homeTable struct {
	*home
	// stored is the table so far, or nil.
	stored *store.Frame
	// made has the columns that the delivery replaces, and nil for one that it removes.
	made  map[string]*store.Column
	tests map[string][]data.Test
}

// writeHome stages a home's table, unless the delivery changes nothing in it.
func (j *job) writeHome(h *home) error {
	all, err := j.loadPoints(h)
	if err != nil || len(all) == 0 && !h.isNew {
		return err
	} else if len(all) == 0 {
		// It has a place in the index, so that a run counts it as a home without values.
		return store.WriteFile(j.staging.Mapped().HouseholdPath(h.id), []store.NamedColumn{{Name: data.ReadingDate, Column: store.Ints(store.Time, []data.Stamp{})}})
	}
	t, step := &homeTable{home: h, made: map[string]*store.Column{}, tests: map[string][]data.Test{}}, stepFor(all)
	if !h.isNew {
		if t.stored, err = j.openStored(h.id); err != nil {
			return err
		}
		defer t.stored.Close()
		if maps.Copy(t.tests, t.stored.Tests()); t.stored.Grid.Len > 1 {
			step = t.stored.Grid.Step
		}
		h.grid, h.grid.Step, h.wasEmpty = t.stored.Grid, step, t.stored.Grid.Len == 0
	}
	var variables []*placed
	for _, p := range all {
		g, err := j.place(p, step)
		if err == nil {
			h.grid, err = h.grid.Union(g.grid)
		}
		if variables = append(variables, g); err != nil {
			return err
		}
	}
	columns, err := j.merge(t, append(variables, restTariffs(variables)...))
	if err != nil {
		return err
	}
	findings, err := j.control(t, columns)
	if err != nil {
		return err
	}
	if h.changed, err = t.differs(); err != nil || !h.changed {
		return err
	}
	j.report.addFindings(h, findings, columns, j.Limits)
	return t.write(j.staging.Mapped().HouseholdPath(h.id))
}

func (j *job) openStored(id int64) (*store.Frame, error) {
	rows, err := j.Folders.MappedRows(id)
	if err != nil {
		return nil, err
	}
	return rows.OpenFrame(0)
}

// read returns a stored column on the new grid, in new memory, or nil if there is none.
func (t *homeTable) read(name string, kind store.Kind) (*store.Column, error) {
	if t.stored == nil || !t.stored.Has(name) {
		return nil, nil //nolint:nilnil // A table may lack any column.
	}
	column, own := &store.Column{}, t.stored.Grid
	if err := t.stored.Read(store.Field{Name: name, Kind: kind}, column); err != nil || own == t.grid {
		return column, err
	}
	rows := slices.Repeat([]int32{-1}, t.grid.Len)
	if own.Len > 0 {
		copy(rows[t.grid.Row(own.Start):], count(own.Len))
	}
	return column.Take(rows), nil
}

// series is read for numbers. A Diff in the stored table's first row is no value, but a convention.
func (t *homeTable) series(names ...string) ([]float64, error) {
	for _, name := range names {
		column, err := t.read(name, store.Float)
		if err != nil {
			return nil, err
		} else if column == nil {
			continue
		}
		if own := t.stored.Grid; data.Describe(names[len(names)-1]).Role == data.RoleDiff && own.Len > 0 {
			column.Floats()[t.grid.Row(own.Start)] = data.Null()
		}
		return column.Floats(), nil
	}
	return data.Nulls(t.grid.Len), nil
}

func (t *homeTable) differs() (bool, error) {
	if t.stored == nil || t.stored.Grid != t.grid || len(t.tests) > 0 && !reflect.DeepEqual(t.tests, t.stored.Tests()) {
		return true, nil
	}
	for name, column := range t.made {
		if column == nil || !t.stored.Has(name) {
			if (column == nil) == t.stored.Has(name) {
				return true, nil
			}
			continue
		}
		old, err := t.read(name, column.Kind)
		if err != nil || !old.Equal(column) {
			return true, err
		}
	}
	return false, nil
}

// write gives the table all the columns that etdtransform expects, and keeps those that it had.
func (t *homeTable) write(path string) error {
	names, chunks := []string{data.ReadingDate}, []*store.Chunk{store.EncodeGrid(t.grid)}
	var fields []store.Field
	if t.stored != nil {
		fields = t.stored.Fields()
	}
	for _, name := range slices.Concat(data.DeliveredColumns(), perMeter(data.Meter.Diff), slices.Sorted(maps.Keys(t.made))) {
		v := data.Describe(name)
		if isOptional := v.OfMeter() && v.Meter.IsSingleTariff(); !isOptional || t.made[name] != nil {
			fields = append(fields, store.Field{Name: name, Kind: store.Float})
		}
	}
	var noDiffs *store.Chunk
	for _, field := range fields {
		column, isMade := t.made[field.Name]
		v := data.Describe(field.Name)
		isDiff := v.OfMeter() && field.Name == v.Meter.Diff()
		var chunk *store.Chunk
		var err error
		switch stored := t.stored != nil && t.stored.Has(field.Name); {
		case slices.Contains(names, field.Name) || isMade && column == nil:
			continue
		case isMade:
		case stored && isDiff && t.grid.Start != t.stored.Grid.Start:
			var diffs []float64
			if diffs, err = t.series(field.Name); err == nil {
				diffs[0], column = 0, store.Floats(diffs)
			}
		case stored:
			column, err = t.read(field.Name, field.Kind)
		case isDiff && t.stored != nil && !t.stored.AllNull(v.Meter.String()):
			continue // the pipeline makes the Diffs of readings that come without
		case isDiff:
			if noDiffs == nil {
				noDiffs = store.Encode(store.Floats(append([]float64{0}, data.Nulls(t.grid.Len-1)...)))
			}
			chunk = noDiffs
		default:
			chunk = store.EncodeConstant(store.Float, store.NullInt, t.grid.Len)
		}
		if err != nil {
			return err
		} else if chunk == nil {
			chunk = store.EncodeNamed(field.Name, column)
		}
		names, chunks = append(names, field.Name), append(chunks, chunk)
	}
	return store.WriteChunks(path, names, chunks, store.Notes{Tests: t.tests})
}

func perMeter(name func(data.Meter) string) (names []string) {
	for _, m := range data.Meters() {
		names = append(names, name(m))
	}
	return names
}

// column is one variable of a home as it was delivered, now and before.
type column struct {
	*placed
	// name is that of the readings, or for amounts that of the Diffs.
	name   string
	values []float64
	// input is what the rules get, and diffs are those of the readings that they leave.
	input, diffs []float64
	// fresh has the rows that this delivery added, also as gaps, or replaced.
	fresh []bool
}

// merge lays the variables over what the table has of them.
func (j *job) merge(t *homeTable, variables []*placed) (columns []*column, err error) {
	for _, g := range variables {
		c := &column{placed: g, name: g.name}
		if c.isAmounts() {
			c.name = g.meter.Diff()
		}
		if at := slices.IndexFunc(columns, func(other *column) bool { return other.placed.name == g.name }); at < 0 {
			c.fresh, columns = make([]bool, t.grid.Len), append(columns, c)
			c.values, err = t.series(data.RawPrefix+c.name, c.name)
		} else if columns[at].name == c.name {
			c = columns[at]
		} else {
			err = fmt.Errorf("%s comes both as readings and as amounts", g.name)
		}
		if err == nil && c.isAmounts() {
			err = t.checkSummed(g.meter)
		}
		if err := cmp.Or(err, j.layOver(t, c, g)); err != nil {
			return nil, err
		}
	}
	return columns, nil
}

// checkSummed makes sure that a meter's stored readings are only the sum of its Diffs, and so can be made again.
func (t *homeTable) checkSummed(m data.Meter) error {
	if t.stored == nil {
		return nil
	}
	readings, errReadings := t.series(m.String())
	diffs, errDiffs := t.series(m.Diff())
	if err := cmp.Or(errReadings, errDiffs); err != nil {
		return err
	}
	for row, sum := range runningSum(diffs) {
		if r := readings[row]; r != 0 && !data.IsNull(r) && !(max(r-sum, sum-r) < 1e-6) {
			return fmt.Errorf("it has readings of %v, which amounts per step cannot extend; import them as another home", m)
		}
	}
	return nil
}

// runningSum is null in the rows without a Diff, so that nothing vouches for what was used in those.
func runningSum(diffs []float64) []float64 {
	readings, sum := data.Nulls(len(diffs)), 0.0
	for row := 1; row < len(diffs); row++ {
		if !data.IsNull(diffs[row]) {
			sum += diffs[row]
			readings[row] = data.Round10(sum)
		}
	}
	if len(diffs) > 1 && !data.IsNull(diffs[1]) {
		readings[0] = 0
	}
	return readings
}

func (j *job) layOver(t *homeTable, c *column, g *placed) error {
	if c.values == nil {
		return nil // it could not be read
	}
	var clash conflicts
	offset, known := t.grid.Row(g.grid.Start), 0
	atEnd := func(values []float64, row int) bool {
		return row == 0 || row+1 == len(values) || data.IsNull(values[row-1]+values[row+1])
	}
	before := slices.Clone(c.values[offset:][:len(g.cells)])
	for i, v := range g.cells {
		row, old := offset+i, before[i]
		switch {
		case data.IsNull(v):
			c.fresh[row] = c.fresh[row] || i > 0 && data.IsNull(old) && (t.stored == nil || !(data.Period{First: t.stored.Grid.Start, Last: t.stored.Grid.Last()}).Holds(t.grid.At(row)))
		case data.IsNull(old):
			c.values[row], c.fresh[row] = v, true
		case !differ(v, old) || g.rough && (atEnd(g.cells, i) || atEnd(before, i)):
			known++
		default:
			example := func() string {
				return fmt.Sprintf("%v is %s, and was %s", t.grid.At(row), data.Exact(v), data.Exact(old))
			}
			why := kept
			if clash.add(example); j.OnConflict == Replace {
				c.values[row], c.fresh[row], why = v, true, replaced
			}
			j.report.adjustCells(why, g.feed, 1, v, func() string { return fmt.Sprintf("%v, %s: %s", t.home, c.name, example()) })
		}
	}
	j.report.count(&j.report.Known, known)
	return j.settle(c.name+" differs from what was imported before", clash)
}
