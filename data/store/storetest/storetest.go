// Package storetest reads Parquet files for tests with Arrow's own column
// readers, so that package store is not checked against itself.
package storetest

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"testing"

	"github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/file"

	"github.com/etd-explorer/etd/data"
)

// Table has a cell per column and row: nil, a float64, an int64, a bool, a string, or a []int64 for a list.
type Table struct {
	Columns []string
	Cells   map[string][]any
	Rows    int
}

// Read reads a whole file. NaN becomes nil.
func Read(t testing.TB, path string) *Table {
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

func readCells[T any](t testing.TB, column file.ColumnChunkReader, n int64, read func(int64, []T, []int16, []int16) (int64, int, error), cell func(T) any) (cells []any) {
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

// order lists the rows by their keys.
func (t *Table) order() []int {
	rows := make([]int, t.Rows)
	for i := range rows {
		rows[i] = i
	}
	keys := [][]any{t.Cells[data.ProjectID], t.Cells[data.HouseholdID], t.Cells["column"], t.Cells[data.ReadingDate]}
	slices.SortStableFunc(rows, func(a, b int) int {
		for _, key := range keys {
			if key == nil || key[a] == key[b] {
				continue
			}
			if x, isNumber := number(key[a]); isNumber {
				y, _ := number(key[b])
				return cmp.Compare(x, y)
			}
			return cmp.Compare(fmt.Sprint(key[a]), fmt.Sprint(key[b]))
		}
		return 0
	})
	return rows
}

func equal(want, got any) bool {
	if list, isList := want.([]int64); isList {
		other, _ := got.([]int64)
		return slices.Equal(slices.Sorted(slices.Values(list)), slices.Sorted(slices.Values(other)))
	}
	_, wantFloat := want.(float64)
	if _, gotFloat := got.(float64); wantFloat || gotFloat {
		x, _ := number(want)
		y, _ := number(got)
		return math.Abs(x-y) <= 1e-8+1e-9*math.Abs(x)
	}
	return want == got
}

// CompareFiles requires every column of expected in actual. Rows are matched by
// key, numbers agree within 1e-8 plus 1e-9 of their size, and a null equals only a null.
func CompareFiles(t testing.TB, expected, actual string) {
	t.Helper()
	want := Read(t, expected)
	got := Read(t, actual)
	if want.Rows != got.Rows {
		t.Errorf("%s has %d rows, want %d", actual, got.Rows, want.Rows)
		return
	}
	wantOrder := want.order()
	gotOrder := got.order()
	for _, name := range want.Columns {
		wantCells := want.Cells[name]
		gotCells := got.Cells[name]
		if gotCells == nil {
			t.Errorf("%s has no column %s", actual, name)
			continue
		}
		for i, row := range wantOrder {
			if !equal(wantCells[row], gotCells[gotOrder[i]]) {
				t.Errorf("%s: column %s, row %d is %v, want %v", actual, name, gotOrder[i], gotCells[gotOrder[i]], wantCells[row])
				break
			}
		}
	}
}

// CompareFolders is [CompareFiles] for each Parquet file of expected.
func CompareFolders(t testing.TB, expected, actual string) {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(expected, "*.parquet"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no files to compare in %s", expected)
	}
	for _, path := range paths {
		CompareFiles(t, path, filepath.Join(actual, filepath.Base(path)))
	}
}
