package parquet

import (
	"fmt"
	"math"
	"sync"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/internal/disk"
)

// GridReader reads a home's rows on their time grid: sorted, without exact
// duplicates, and with null rows for missing stamps. It is safe for concurrent use.
type GridReader struct {
	*Reader
	data.Placement

	// A reader that [GridReader.Edited] made has the one under it, and the edit.
	under *GridReader
	edit  Edit
}

var spareColumns = sync.Pool{New: func() any { return new(Column) }}

// OpenGrid reads the stamps and places the rows. A zero step means the commonest spacing.
func (r Rows) OpenGrid(step time.Duration) (*GridReader, error) {
	if !r.Has(data.ReadingDate) {
		return nil, fmt.Errorf("%s: there is no column %s", r.Path(), data.ReadingDate)
	}
	reader, err := r.Open()
	if err != nil {
		return nil, err
	}
	stamps := spareColumns.Get().(*Column)
	defer spareColumns.Put(stamps)
	if err := reader.Read(Field{Name: data.ReadingDate, Kind: Time}, stamps); err != nil {
		reader.Close()
		return nil, err
	}
	placement, err := data.Place(stamps.Stamps(), step)
	if err != nil {
		reader.Close()
		return nil, disk.FileError(r.Path(), err)
	}
	return &GridReader{Reader: reader, Placement: placement}, nil
}

// OpenPlaced is OpenGrid for rows that an earlier call has placed.
func (r Rows) OpenPlaced(placement data.Placement) (*GridReader, error) {
	reader, err := r.Open()
	if err != nil {
		return nil, err
	}
	return &GridReader{Reader: reader, Placement: placement}, nil
}

// Read reads a column as the field's kind, with a value or null for each row of the grid.
func (f *GridReader) Read(field Field, into *Column) error {
	if f.under != nil {
		return f.readEdited(field, into)
	}
	if f.Source == nil {
		return f.Reader.Read(field, into)
	}
	stored := spareColumns.Get().(*Column)
	defer spareColumns.Put(stored)
	if err := f.Reader.Read(field, stored); err != nil {
		return err
	}
	if err := f.checkDropped(stored); err != nil {
		return columnError(f.Path(), field.Name, err)
	}
	into.gather(field.Kind, stored, f.Source)
	return nil
}

// gather makes the column some rows of another. A row of -1 is null.
func (c *Column) gather(kind Kind, other *Column, rows []int32) {
	c.Reset(kind, len(rows))
	c.words = append(c.words, other.words...)
	c.nonFinite = other.nonFinite
	cells := c.cells
	null := kind.null()
	for row, source := range rows {
		cells[row] = null
		if source >= 0 {
			cells[row] = other.cells[source]
		}
	}
}

// checkDropped makes sure that no value is lost with the rows that the grid leaves out.
func (f *GridReader) checkDropped(stored *Column) error {
	for _, row := range f.Unstamped {
		if !stored.IsNull(int(row)) {
			return fmt.Errorf("row %d has a value but no %s", row+1, data.ReadingDate)
		}
	}
	for _, repeat := range f.Repeats {
		a := int(f.Source[repeat.GridRow])
		b := int(repeat.TableRow)
		if stored.cells[a] != stored.cells[b] && stored.Text(a) != stored.Text(b) {
			return fmt.Errorf("conflicting rows for stamp %v: row %d has %q and row %d has %q",
				f.Grid.At(int(repeat.GridRow)), a+1, stored.Text(a), b+1, stored.Text(b))
		}
	}
	return nil
}

// ReadSeries reads a numeric column in which infinity is an error. The series lives in buffer.
func (f *GridReader) ReadSeries(name string, buffer *Column) ([]float64, error) {
	if err := f.Read(Field{Name: name, Kind: Float}, buffer); err != nil {
		return nil, err
	}
	for row := 0; buffer.nonFinite && row < buffer.Len(); row++ {
		if math.IsInf(buffer.Floats()[row], 0) {
			return nil, columnError(f.Path(), name, fmt.Errorf("the value at %v is infinite", f.Grid.At(row)))
		}
	}
	return buffer.Floats(), nil
}
