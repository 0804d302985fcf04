package parquet_test

import (
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	spec "github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/file"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/internal/parquet"
	"github.com/etd-explorer/etd/data/store/storetest"
)

func unusual(name string) string { return storetest.TestData("engines", "unusual", name+".parquet") }

// cellsOf gives a column's cells joined by bars, or why it cannot be read.
func cellsOf(t *testing.T, path, name string) string {
	t.Helper()
	opened, err := parquet.Open(path)
	storetest.Must(t, err)
	reader, err := opened.Rows().Open()
	storetest.Must(t, err)
	defer reader.Close()
	field, _ := reader.Field(name)
	var column parquet.Column
	if err := reader.Read(field, &column); errors.Is(err, parquet.ErrDamaged) {
		t.Fatalf("a valid file is called damaged: %v", err)
	} else if err != nil {
		return err.Error()
	}
	var cells []string
	for row := range column.Len() {
		cells = append(cells, column.Text(row))
	}
	return strings.Join(cells, "|")
}

func TestReadsTheRarerPartsOfParquet(t *testing.T) {
	for _, c := range []struct{ file, column, want string }{
		{"split", "decimal", "-1.234||999999.001"},
		{"split", "half", "0.5|-2|1024"},
		{"split", "fixed", "abc|def|"},
		{"far", "Einddatum", "2024-01-31 12:30||9999-12-31 23:59:59"},
		{"far", "zoned", "2024-01-31T12:30:00Z||9999-12-31T23:59:59Z"},
		{"far", "day", "0001-01-01||9999-12-31"},
		{"far", "huge", "1||18446744073709551615"},
		{"far_int96", "Einddatum", "2024-01-31 12:30||9999-12-31 23:59:59"},
		{"far_int96", "near", "2024-01-31 12:30|2024-01-31 12:30|2024-01-31 12:30"},
		{"far_int96", "huge", "1||18446744073709551615"},
		{"nested", "Gasgebruik", "0|0.25|0.5"},
		{"nested", "uuid", strings.Repeat("|00112233-4455-6677-8899-aabbccddeeff", 3)[1:]},
		{"unknown_type", "new", strings.Repeat("|sixteen letters.", 3)[1:]},
		{"uncounted", "x", "1.5||3"},
		{"twice", "x", "1.5||3"},
		{"lzo", "x", "1.5||3"},
	} {
		if got := cellsOf(t, unusual(c.file), c.column); got != c.want {
			t.Errorf("%s: column %s is %q, want %q", c.file, c.column, got, c.want)
		}
	}
}

func TestAnUnreadableColumnIsNamedAsSuch(t *testing.T) {
	for _, c := range []struct{ file, column, want string }{
		{"nested", "variant", "nested values"},
		{"nested", "struct", "nested values"},
		{"nested", "map", "nested values"},
		{"twice", "twice", "two columns have this name"},
		{"lzo", "lzo", "does not read its compression, LZO"},
		{"far_stamps", "ReadingDate", "outside the years"},
	} {
		got := cellsOf(t, unusual(c.file), c.column)
		if !strings.Contains(got, "column "+c.column+": ") || !strings.Contains(got, c.want) {
			t.Errorf("%s: column %s gives %q, want %q", c.file, c.column, got, c.want)
		}
	}
}

// carried writes the first row group's column to a file of its own, as a run or an export would.
func carried(t *testing.T, source, name string) string {
	t.Helper()
	opened, err := parquet.Open(source)
	storetest.Must(t, err)
	rows := opened.Batches(parquet.MaxTableRows)[0]
	field, _ := rows.Field(name)
	chunks, err := rows.CarryGroup([]parquet.Field{field})
	storetest.Must(t, err)
	path := filepath.Join(t.TempDir(), "carried.parquet")
	storetest.Must(t, parquet.WriteChunks(path, []string{name}, chunks, parquet.Notes{}))
	return path
}

// wantOnePlainPage holds a file's first column to what R's nanoparquet 0.4.3 reads right of stamps and booleans.
func wantOnePlainPage(t *testing.T, path string) {
	t.Helper()
	reader, err := file.OpenParquetFile(path, false)
	storetest.Must(t, err)
	defer reader.Close()
	pages, err := reader.RowGroup(0).GetColumnPageReader(0)
	storetest.Must(t, err)
	var encodings []spec.Encoding
	for pages.Next() {
		encodings = append(encodings, spec.Encoding(pages.Page().Encoding()))
	}
	if !slices.Equal(encodings, []spec.Encoding{spec.Encodings.Plain}) {
		t.Errorf("the pages' encodings are %v", encodings)
	}
}

func TestStampsOfTheFirstReleaseAreNotCarriedAsDeltas(t *testing.T) {
	sources, err := filepath.Glob(storetest.TestData("workspaces", "*", "aggregate", data.Default.File()))
	if err != nil || len(sources) == 0 {
		t.Fatal("no stored workspace has outputs")
	}
	path := carried(t, sources[0], data.ReadingDate)
	wantOnePlainPage(t, path)
	got := storetest.Read(t, path).Cells[data.ReadingDate]
	if want := storetest.Read(t, sources[0]).Cells[data.ReadingDate]; !slices.Equal(got, want[:len(got)]) {
		t.Error("the stamps have changed")
	}
}

func TestBooleansAreCarriedInOnePage(t *testing.T) {
	path := carried(t, unusual("boolean_pages"), "flag")
	wantOnePlainPage(t, path)
	cells := storetest.Read(t, path).Cells["flag"]
	for row := range 1000 {
		var want any
		if row%7 != 0 {
			want = row%3 == 0
		}
		if cells[row] != want {
			t.Fatalf("row %d is %v, want %v", row, cells[row], want)
		}
	}
}

func TestAnyStampsReadBackInArrow(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	steps := []time.Duration{1, time.Second, time.Minute, data.BaseStep, time.Hour, data.Day}
	for _, rows := range []int{1, 2, 33, 41, 42, 161, 162, 1000, 40_000} {
		for _, step := range steps {
			stamps := data.Grid{Start: storetest.Start, Step: step, Len: rows}.Stamps()
			want := make([]any, rows)
			isGappy := random.IntN(2) == 0
			for row := range stamps {
				want[row] = int64(stamps[row])
				if isGappy && random.IntN(200) == 0 {
					stamps[row] = parquet.NullInt
					want[row] = nil
				}
			}
			path := filepath.Join(t.TempDir(), "stamps.parquet")
			chunk := parquet.EncodeNamed(data.ReadingDate, parquet.Ints(parquet.Time, stamps))
			err := parquet.WriteChunks(path, []string{data.ReadingDate}, []*parquet.Chunk{chunk}, parquet.Notes{})
			storetest.Must(t, err)
			if !slices.Equal(storetest.Read(t, path).Cells[data.ReadingDate], want) {
				t.Errorf("%d stamps %v apart read back differently", rows, step)
			}
		}
	}
}

func TestAGridTakesLittleOverFourBytesAStamp(t *testing.T) {
	grid := data.Grid{Start: storetest.Start, Step: data.BaseStep, Len: 100_000}
	path := filepath.Join(t.TempDir(), "grid.parquet")
	chunks := []*parquet.Chunk{parquet.EncodeGrid(grid)}
	storetest.Must(t, parquet.WriteChunks(path, []string{"t"}, chunks, parquet.Notes{}))
	wantOnePlainPage(t, path)
	info, err := os.Stat(path)
	storetest.Must(t, err)
	last := storetest.Read(t, path).Cells["t"][grid.Len-1]
	if info.Size() > 420_000 || last != int64(grid.Last()) {
		t.Errorf("the file has %d bytes and ends at %v", info.Size(), last)
	}
}
