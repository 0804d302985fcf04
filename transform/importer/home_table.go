package importer

import (
	"maps"
	"reflect"
	"slices"
	"sync"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
)

// homeTable is a home's table while a delivery is merged into it.
type homeTable struct {
	*home
	// stored is the table so far, or nil.
	stored *store.GridReader
	// refined has the stored columns that a finer step or true readings change, on the stored grid.
	refined map[string]*store.Column
	// estimatedBeside has the estimated rows of the amounts that a meter with readings now gets.
	estimatedBeside [data.NumMeters][]bool
	// made has the columns that the delivery replaces, and nil for one that it removes.
	made  map[string]*store.Column
	tests map[string][]data.Test
	// removed is what all deliveries have lost of each meter.
	removed map[data.Meter]float64
	// conflict is the first that no policy settles. It waits until the delivery's changes are known.
	conflict error
}

func (j *job) openStored(id int64) (*store.GridReader, error) {
	rows, err := j.Folders.MappedRows(id)
	if err != nil {
		return nil, err
	}
	return rows.OpenGrid(0)
}

// read returns a stored column on the new grid, in new memory, or nil if there is none.
func (t *homeTable) read(name string, kind store.Kind) (*store.Column, error) {
	if !t.has(name) {
		return nil, nil //nolint:nilnil // A table may lack any column.
	}
	own := t.stored.Grid
	column := t.refined[name]
	if column == nil {
		column = &store.Column{}
		err := t.stored.Read(store.Field{Name: name, Kind: kind}, column)
		if err != nil || own == t.grid {
			return column, err
		}
	}
	rows := slices.Repeat([]int32{-1}, t.grid.Len)
	if own.Len > 0 {
		copy(rows[t.grid.Row(own.Start):], count(own.Len))
	}
	return column.Take(rows), nil
}

// series is read for numbers, and all null for a column that the table lacks.
func (t *homeTable) series(name string) ([]float64, error) { return t.seriesFrom(name, name) }

// delivered is series for a variable as it was before the rules changed any of it.
func (t *homeTable) delivered(name string) ([]float64, error) {
	if t.has(data.RawPrefix + name) {
		return t.seriesFrom(data.RawPrefix+name, name)
	}
	return t.series(name)
}

// seriesFrom reads a variable from a column. A Diff in the stored table's first row is no value, but a convention.
func (t *homeTable) seriesFrom(column, variable string) ([]float64, error) {
	if !t.has(column) {
		return data.Nulls(t.grid.Len), nil
	}
	stored, err := t.read(column, store.Float)
	if err != nil {
		return nil, err
	}
	if own := t.stored.Grid; own.Len > 0 && data.Describe(variable).Role == data.RoleDiff {
		stored.Floats()[t.grid.Row(own.Start)] = data.Null()
	}
	return stored.Floats(), nil
}

// differs reports whether writing would change the stored table.
func (t *homeTable) differs() (bool, error) {
	if t.stored == nil || t.stored.Grid != t.grid || t.wasCoarser || !maps.Equal(t.removed, t.stored.Removed()) {
		return true, nil
	}
	if len(t.tests) > 0 && !reflect.DeepEqual(t.tests, t.stored.Tests()) {
		return true, nil
	}
	for name, column := range t.made {
		isWanted := column != nil
		if isWanted != t.has(name) {
			return true, nil
		}
		if !isWanted {
			continue
		}
		old, err := t.read(name, column.Kind)
		if err != nil || !old.Equal(column) {
			return true, err
		}
	}
	return false, nil
}

func (j *job) openTable(h *home) (t *homeTable, err error) {
	t = &homeTable{home: h, made: map[string]*store.Column{}, tests: map[string][]data.Test{}}
	t.refined = map[string]*store.Column{}
	if h.isNew {
		return t, nil
	}
	if t.stored, err = j.openStored(h.id); err != nil {
		return nil, err
	}
	maps.Copy(t.tests, t.stored.Tests())
	h.grid = t.stored.Grid
	h.wasEmpty = h.grid.Len == 0
	return t, nil
}

func (t *homeTable) close() {
	if t.stored != nil {
		t.stored.Close()
	}
}

// has reports whether the stored table has a column.
func (t *homeTable) has(name string) bool { return t.stored != nil && t.stored.Has(name) }

// hasValues reports whether earlier deliveries had a meter.
func (t *homeTable) hasValues(m data.Meter) bool {
	return t.has(m.String()) && !t.stored.AllNull(m.String())
}

// isNewTime reports a row that lies before the stored table or after it.
func (t *homeTable) isNewTime(row int) bool {
	if t.stored == nil {
		return true
	}
	own := data.Period{First: t.stored.Grid.Start, Last: t.stored.Grid.Last()}
	return !own.Holds(t.grid.At(row))
}

// fields lists the columns that the table had, then those that etdtransform expects, and then any others
// that were made. A name may come more than once.
func (t *homeTable) fields() (fields []store.Field) {
	if t.stored != nil {
		fields = t.stored.Fields()
	}
	for _, name := range slices.Concat(homeColumns(), slices.Sorted(maps.Keys(t.made))) {
		v := data.Describe(name)
		isOptional := v.OfMeter() && v.Meter.IsOptional()
		if !isOptional || t.made[name] != nil {
			fields = append(fields, store.Field{Name: name, Kind: store.Float})
		}
	}
	return fields
}

func (t *homeTable) write(path string) error {
	names := []string{data.ReadingDate}
	chunks := []*store.Chunk{store.EncodeGrid(t.grid)}
	// The meters that the home lacks share their Diffs, which start with a 0 as all do.
	noDiffs := sync.OnceValue(func() *store.Chunk {
		diffs := data.Nulls(t.grid.Len)
		diffs[0] = 0
		return store.Encode(store.Floats(diffs))
	})
	for _, field := range t.fields() {
		column, isMade := t.made[field.Name]
		if slices.Contains(names, field.Name) || isMade && column == nil {
			continue
		}
		var chunk *store.Chunk
		switch m, isDiff := meterOfDiff(field.Name); {
		case isMade:
			chunk = store.EncodeNamed(field.Name, column)
		case t.has(field.Name):
			kept, err := t.keep(field)
			if err != nil {
				return err
			}
			chunk = store.EncodeNamed(field.Name, kept)
		case isDiff && t.stored != nil && !t.stored.AllNull(m.String()):
			continue // the pipeline makes the Diffs of readings that come without
		case isDiff:
			chunk = noDiffs()
		default:
			chunk = store.EncodeConstant(store.Float, store.NullInt, t.grid.Len)
		}
		names = append(names, field.Name)
		chunks = append(chunks, chunk)
	}
	return store.WriteChunks(path, names, chunks, store.Notes{Tests: t.tests, Removed: t.removed})
}

func meterOfDiff(name string) (m data.Meter, isDiff bool) {
	v := data.Describe(name)
	return v.Meter, v.OfMeter() && name == v.Meter.Diff()
}

// keep returns a stored column that the delivery does not have. The 0 that Diffs start with moves with the first row.
func (t *homeTable) keep(field store.Field) (*store.Column, error) {
	if _, isDiff := meterOfDiff(field.Name); !isDiff || t.grid.Start == t.stored.Grid.Start {
		return t.read(field.Name, field.Kind)
	}
	diffs, err := t.series(field.Name)
	if err != nil {
		return nil, err
	}
	diffs[0] = 0
	return store.Floats(diffs), nil
}
