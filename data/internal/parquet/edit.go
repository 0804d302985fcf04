package parquet

import "github.com/etd-explorer/etd/data"

// Edit is laid over a table, which stays as it is.
type Edit struct {
	Grid data.Grid
	// Rows gives, for each row of the Grid, the row of the table's own grid or -1. Nil keeps all rows in their order.
	Rows []int32
	// Series replace columns, or add them. Each has a value or null for every row of the Grid.
	Series map[string][]float64
}

// Edited returns a reader that shows the table with an edit. Closing either closes both.
func (f *GridReader) Edited(edit Edit) *GridReader {
	edited := &GridReader{Reader: f.Reader, Placement: data.Placement{Grid: edit.Grid}, under: f, edit: edit}
	if edit.Rows == nil {
		edited.Source = f.Source
	}
	return edited
}

func (f *GridReader) isEdited(name string) bool {
	return f.edit.Rows != nil || f.edit.Series[name] != nil
}

// Has reports whether the table has a column.
func (f *GridReader) Has(name string) bool { return f.edit.Series[name] != nil || f.Reader.Has(name) }

// AllNull reports whether a column is known to have no value.
func (f *GridReader) AllNull(name string) bool {
	if series := f.edit.Series[name]; series != nil {
		return len(data.SkipNulls(series)) == 0
	}
	return f.Reader.AllNull(name)
}

// Bounds returns a column's least and greatest value, or nil if they are not known.
func (f *GridReader) Bounds(name string) *Column {
	if f.edit.Series[name] != nil {
		return nil
	}
	return f.Reader.Bounds(name)
}

func (f *GridReader) readEdited(field Field, into *Column) error {
	if series := f.edit.Series[field.Name]; series != nil {
		into.Reset(Float, len(series))
		copy(into.Floats(), series)
		return nil
	}
	if f.edit.Rows == nil {
		return f.under.Read(field, into)
	}
	unmoved := spareColumns.Get().(*Column)
	defer spareColumns.Put(unmoved)
	if err := f.under.Read(field, unmoved); err != nil {
		return err
	}
	into.gather(field.Kind, unmoved, f.edit.Rows)
	return nil
}
