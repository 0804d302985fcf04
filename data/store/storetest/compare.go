package storetest

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"testing"

	"github.com/etd-explorer/etd/data"
)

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
			at := gotOrder[i]
			if !equal(wantCells[row], gotCells[at]) {
				t.Errorf("%s: column %s, row %d is %v, want %v", actual, name, at, gotCells[at], wantCells[row])
				break
			}
		}
	}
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
