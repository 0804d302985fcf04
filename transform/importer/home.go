package importer

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
)

// homeTable is a household's table while a delivery is merged into it.
type homeTable struct {
	*home
	// stored is the table so far, or nil.
	stored *store.Frame
	// refined has the stored columns that a finer step changes.
	refined map[string]*store.Column
	// made has the columns that the delivery replaces, and nil for one that it removes.
	made  map[string]*store.Column
	tests map[string][]data.Test
	// removed is what all deliveries have lost of each meter.
	removed map[data.Meter]float64
}

// writeHome stages a home's table, unless the delivery changes nothing in it.
func (j *job) writeHome(h *home) error {
	all, err := j.loadPoints(h)
	if err != nil || len(all) == 0 && !h.isNew {
		return err
	}
	var remembered []byte
	if h.history, remembered, err = j.readHistory(h); err != nil {
		return err
	}
	t := &homeTable{home: h, made: map[string]*store.Column{}, tests: map[string][]data.Test{}}
	if !h.isNew {
		if t.stored, err = j.openStored(h.id); err != nil {
			return err
		}
		defer func() { t.stored.Close() }() // a finer step opens it anew
		maps.Copy(t.tests, t.stored.Tests())
		h.grid = t.stored.Grid
		h.wasEmpty = h.grid.Len == 0
	}
	err = j.extend(t, all)
	if _, isRespelled := h.otherSpelling(); isRespelled && errors.Is(err, ErrConflict) {
		return fmt.Errorf("%w, and else --on-conflict", h.foldingError(strings.TrimPrefix(err.Error(), "conflict: ")))
	}
	if err != nil || !h.changed {
		return err
	}
	return j.writeHistory(h, remembered)
}

// extend lays a delivery over a home's table, and stages the result if that differs.
func (j *job) extend(t *homeTable, all []*points) error {
	all, err := j.interpret(t, all)
	if err != nil {
		return err
	}
	path := j.staging.Mapped().HouseholdPath(t.id)
	if len(all) == 0 && t.isNew {
		// It has a place in the index, so that a run counts it as a home without values.
		t.changed = true
		return store.WriteFile(path, []store.NamedColumn{{Name: data.ReadingDate, Column: store.Ints(store.Time, []data.Stamp{})}})
	}
	if len(all) == 0 {
		return nil
	}
	variables, err := j.placeAll(t, all)
	if err != nil {
		return err
	}
	columns, err := j.merge(t, append(variables, j.restTariffs(variables, t.grid)...))
	if err != nil {
		return err
	}
	backward, err := j.splitColumns(t, columns, all)
	if err != nil {
		return err
	}
	columns = append(columns, backward...)
	findings, err := j.control(t, columns)
	if err != nil {
		return err
	}
	t.countRemoved(columns, j.Limits)
	if t.changed, err = t.differs(); err != nil || !t.changed {
		return err
	}
	j.report.addFindings(t.home, findings, columns, j.Limits)
	return t.write(path)
}

// interpret makes sure that the points are this home's, and settles which meter each is.
func (j *job) interpret(t *homeTable, all []*points) ([]*points, error) {
	if len(all) == 0 {
		return nil, nil
	}
	if err := t.checkGuess(all); err != nil {
		return nil, err
	}
	if err := j.nameTariffs(t, all); err != nil {
		return nil, err
	}
	if err := j.checkOneHome(t, all); err != nil {
		return nil, err
	}
	all, err := j.tidy(all)
	if err != nil {
		return nil, err
	}
	backward, err := j.splitAmounts(t, all)
	return append(all, backward...), err
}

// placeAll settles the home's step, puts the variables on it, and widens the table's grid to hold them.
func (j *job) placeAll(t *homeTable, all []*points) (variables []*placed, err error) {
	if step, isFiner := t.finerStep(all); isFiner {
		j.report.note(t.home, fmt.Sprintf("the step goes from %s to %s", data.FormatDuration(t.grid.Step), data.FormatDuration(step)))
		rows, err := j.Folders.MappedRows(t.id)
		if err != nil {
			return nil, err
		}
		if err := t.refine(rows, step, all); err != nil {
			return nil, err
		}
	}
	if t.grid.Len <= 1 {
		t.grid.Step = leaderOf(all).step()
	}
	for _, p := range all {
		g, err := j.place(p, t.grid.Step)
		if err != nil {
			return nil, err
		}
		if t.grid, err = t.grid.Union(g.grid); err != nil {
			return nil, err
		}
		j.report.addPeriod(g.grid)
		variables = append(variables, g)
	}
	return variables, nil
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
	column := &store.Column{}
	own := t.stored.Grid
	if refined := t.refined[name]; refined != nil {
		column = refined
	} else if err := t.stored.Read(store.Field{Name: name, Kind: kind}, column); err != nil || own == t.grid {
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
	if t.stored == nil || t.stored.Grid != t.grid || t.wasCoarser || !maps.Equal(t.removed, t.stored.Removed()) {
		return true, nil
	}
	if len(t.tests) > 0 && !reflect.DeepEqual(t.tests, t.stored.Tests()) {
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
	names := []string{data.ReadingDate}
	chunks := []*store.Chunk{store.EncodeGrid(t.grid)}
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
		names = append(names, field.Name)
		chunks = append(chunks, chunk)
	}
	return store.WriteChunks(path, names, chunks, store.Notes{Tests: t.tests, Removed: t.removed})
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
	// input is what the rules get, which of a register that runs both ways is one direction.
	// Checked is what they leave, and diffs are those of such readings.
	input, checked, diffs []float64
	// fresh has the rows that this delivery added, also as gaps, or replaced.
	fresh []bool
	// estimated has the rows that a supplier estimated.
	estimated []bool
}

// merge lays the variables over what the table has of them.
func (j *job) merge(t *homeTable, variables []*placed) (columns []*column, err error) {
	for _, g := range variables {
		at := slices.IndexFunc(columns, func(other *column) bool { return other.placed.name == g.name })
		if at < 0 {
			c, err := t.startColumn(g)
			if err != nil {
				return nil, err
			}
			at = len(columns)
			columns = append(columns, c)
		}
		if columns[at].isAmounts() != g.isAmounts() {
			return nil, fmt.Errorf("%s comes both as readings and as amounts", g.name)
		}
		if err := j.layOver(t, columns[at], g); err != nil {
			return nil, err
		}
	}
	return columns, nil
}

// startColumn returns what the table has of a variable.
func (t *homeTable) startColumn(g *placed) (c *column, err error) {
	c = &column{placed: g, name: g.name, fresh: make([]bool, t.grid.Len)}
	if g.isAmounts() {
		c.name = g.meter.Diff()
		isSummed, err := t.isSummed(g.meter)
		if err != nil {
			return nil, err
		}
		if !isSummed {
			return nil, fmt.Errorf("it has readings of %v, which amounts per step cannot extend; import them as another home", g.meter)
		}
	}
	if c.values, err = t.series(data.RawPrefix+c.name, c.name); err != nil {
		return nil, err
	}
	c.input = c.values
	c.estimated, err = t.storedEstimates(c.name)
	return c, err
}

// isSummed reports whether a meter's stored readings are only the sum of its amounts, and so can be made again.
func (t *homeTable) isSummed(m data.Meter) (bool, error) {
	if t.stored == nil {
		return true, nil
	}
	readings, err := t.series(m.String())
	if err != nil {
		return false, err
	}
	diffs, err := t.series(m.Diff())
	if err != nil {
		return false, err
	}
	estimated, err := t.storedEstimates(m.Diff())
	sum := 0.0
	for row, r := range readings {
		switch {
		case !data.IsNull(diffs[row]):
			sum += diffs[row]
		case estimated[row] && !data.IsNull(r):
			sum = r
		case r != 0 && !data.IsNull(r):
			return false, err
		}
		if r != 0 && math.Abs(r-sum) >= 1e-6 {
			return false, err
		}
	}
	return true, err
}

// runningSum is null in the rows without a Diff, so that nothing vouches for what was used in those.
func runningSum(diffs []float64) []float64 {
	readings := data.Nulls(len(diffs))
	sum := 0.0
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
	var clash conflicts
	offset := t.grid.Row(g.grid.Start)
	known := 0
	atEnd := func(values []float64, row int) bool {
		return row == 0 || row+1 == len(values) || data.IsNull(values[row-1]+values[row+1])
	}
	if g.isAmounts() && (t.stored != nil || g != c.placed) {
		for _, i := range keepFiner(c.values[offset:], g.cells, g.grid) {
			j.report.adjustCells(finer, nil, 1, 0, func() string { return fmt.Sprintf("%v, %s: %v", t.home, c.name, g.grid.At(i)) })
		}
	}
	before := slices.Clone(c.values[offset:][:len(g.cells)])
	for i, v := range g.cells {
		row := offset + i
		old := before[i]
		isEstimate := g.estimated != nil && g.estimated[i]
		example := func() string {
			return fmt.Sprintf("%v is %s, and was %s", t.grid.At(row), data.Exact(v), data.Exact(old))
		}
		adjust := func(why reason) {
			j.report.adjustCells(why, g.feed, 1, v, func() string { return fmt.Sprintf("%v, %s: %s", t.home, c.name, example()) })
		}
		isRough := g.rough && (atEnd(g.cells, i) || atEnd(before, i))
		switch {
		case data.IsNull(v):
			c.fresh[row] = c.fresh[row] || i > 0 && data.IsNull(old) && (t.stored == nil || !(data.Period{First: t.stored.Grid.Start, Last: t.stored.Grid.Last()}).Holds(t.grid.At(row)))
			continue
		case data.IsNull(old):
		case c.estimated[row] && !isEstimate:
			adjust(measured)
		case isRough && g.isAmounts() && v > old: // it covers more of the step
		case isRough || !differ(v, old) || isEstimate && !c.estimated[row]:
			known++
			continue
		case j.OnConflict == Replace:
			adjust(replaced)
		default:
			clash.add(example)
			adjust(kept)
			continue
		}
		c.values[row] = v
		c.fresh[row] = true
		c.estimated[row] = isEstimate
	}
	j.report.count(&j.report.Known, known)
	return j.settle(c.name+" differs from what was imported before", clash)
}
