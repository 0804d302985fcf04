// Package storetest makes workspaces for tests, and reads Parquet files with Arrow's own
// column readers, so that etd's codec is not checked against itself.
package storetest

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/file"
)

// Table has a cell per column and row: nil, a float64, an int64, a bool, a string, or a []int64 for a list.
type Table struct {
	Columns []string
	Cells   map[string][]any
	Rows    int
}

// Read reads a whole file, or a folder of parts that all have the same columns. NaN becomes nil.
func Read(t testing.TB, path string) *Table {
	t.Helper()
	parts, err := os.ReadDir(path)
	if err != nil {
		return readFile(t, path)
	}
	table := readFile(t, filepath.Join(path, parts[0].Name()))
	for _, entry := range parts[1:] {
		part := readFile(t, filepath.Join(path, entry.Name()))
		if !slices.Equal(part.Columns, table.Columns) {
			t.Fatalf("%s: the parts differ in their columns", path)
		}
		for name, cells := range part.Cells {
			table.Cells[name] = append(table.Cells[name], cells...)
		}
		table.Rows += part.Rows
	}
	return table
}

func readFile(t testing.TB, path string) *Table {
	t.Helper()
	reader, err := file.OpenParquetFile(path, false)
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	table := &Table{Cells: map[string][]any{}, Rows: int(reader.NumRows())}
	for i := range reader.MetaData().Schema.NumColumns() {
		name := reader.MetaData().Schema.Column(i).ColumnPath()[0]
		table.Columns = append(table.Columns, name)
		for g := range reader.NumRowGroups() {
			group := reader.RowGroup(g)
			chunk, err := group.MetaData().ColumnChunk(i)
			if err != nil {
				t.Fatal(err)
			}
			column, err := group.Column(i)
			if err != nil {
				t.Fatal(err)
			}
			table.Cells[name] = append(table.Cells[name], readChunk(t, column, chunk.NumValues())...)
		}
		if len(table.Cells[name]) != table.Rows {
			t.Fatalf("%s: column %s has %d of %d rows", path, name, len(table.Cells[name]), table.Rows)
		}
	}
	return table
}

func readChunk(t testing.TB, column file.ColumnChunkReader, n int64) []any {
	switch reader := column.(type) {
	case *file.Float64ColumnChunkReader:
		return readCells(t, column, n, reader.ReadBatch, func(v float64) any {
			if math.IsNaN(v) {
				return nil
			}
			return v
		})
	case *file.Int64ColumnChunkReader:
		return readCells(t, column, n, reader.ReadBatch, func(v int64) any { return v })
	case *file.Int32ColumnChunkReader:
		return readCells(t, column, n, reader.ReadBatch, func(v int32) any { return int64(v) })
	case *file.BooleanColumnChunkReader:
		return readCells(t, column, n, reader.ReadBatch, func(v bool) any { return v })
	case *file.ByteArrayColumnChunkReader:
		return readCells(t, column, n, reader.ReadBatch, func(v parquet.ByteArray) any { return string(v) })
	}
	t.Fatalf("cannot read %v", column.Type())
	return nil
}

// batchReader is the method ReadBatch of Arrow's reader for a type.
type batchReader[T any] func(n int64, values []T, definitions, repetitions []int16) (int64, int, error)

func readCells[T any](
	t testing.TB, column file.ColumnChunkReader, n int64, read batchReader[T], cell func(T) any,
) (cells []any) {
	values := make([]T, n)
	definitions := make([]int16, n)
	repetitions := make([]int16, n)
	if _, _, err := read(n, values, definitions, repetitions); err != nil {
		t.Fatal(err)
	}
	descriptor := column.Descriptor()
	for i, level := range definitions {
		var value any
		if level == descriptor.MaxDefinitionLevel() {
			value = cell(values[0])
			values = values[1:]
		}
		if descriptor.MaxRepetitionLevel() == 0 {
			cells = append(cells, value)
			continue
		}
		if repetitions[i] == 0 {
			cells = append(cells, []int64{})
		}
		if value != nil {
			cells[len(cells)-1] = append(cells[len(cells)-1].([]int64), value.(int64))
		}
	}
	return cells
}

// Floats returns a numeric column, with NaN for null.
func (t *Table) Floats(name string) []float64 {
	values := make([]float64, t.Rows)
	for row, cell := range t.Cells[name] {
		values[row], _ = number(cell)
	}
	return values
}

func number(cell any) (float64, bool) {
	switch v := cell.(type) {
	case float64:
		return v, true
	case int64:
		return float64(v), true
	}
	return math.NaN(), false
}
