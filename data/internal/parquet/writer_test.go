package parquet_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/apache/arrow/go/v17/parquet/file"
	"github.com/apache/arrow/go/v17/parquet/metadata"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/internal/parquet"
	"github.com/etd-explorer/etd/data/store/storetest"
)

// randomCodes returns runs, noise and nulls (-1) in a mix that differs per call.
func randomCodes(random *rand.Rand, rows int) []int {
	distinct := 1 << random.IntN(15)
	stay := random.Float64()
	nulls := []float64{0, 0.02, 0.5, 1}[random.IntN(4)]
	codes := make([]int, rows)
	for i := range codes {
		switch {
		case i > 0 && random.Float64() < stay*stay*1.1:
			codes[i] = codes[i-1]
		case random.Float64() < nulls:
			codes[i] = -1
		default:
			codes[i] = random.IntN(distinct)
		}
	}
	return codes
}

func TestArrowAndWeReadBackWhatWeWrite(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	path := filepath.Join(t.TempDir(), "table.parquet")
	for range 150 {
		rows := 1 + random.IntN(1<<random.IntN(15))
		floats := make([]float64, rows)
		ints := make([]int64, rows)
		flags := make([]int64, rows)
		texts := make([]string, rows)
		want := map[string][]any{}
		for _, name := range []string{"f", "i", "b", "s"} {
			want[name] = make([]any, rows)
		}
		for row, code := range randomCodes(random, rows) {
			floats[row] = math.NaN()
			ints[row] = parquet.NullInt
			flags[row] = parquet.NullInt
			if code >= 0 {
				floats[row] = float64(code-9) / 1000
				ints[row] = int64(code-9) << 30
				flags[row] = int64(code & 1)
				texts[row] = fmt.Sprint("t", code)
				want["f"][row] = floats[row]
				want["i"][row] = ints[row]
				want["b"][row] = code&1 == 1
				want["s"][row] = texts[row]
			}
		}
		written := []parquet.NamedColumn{
			storetest.Floats("f", floats...), {Name: "i", Column: parquet.Ints(parquet.Int, ints)},
			{Name: "b", Column: parquet.Ints(parquet.Bool, flags)}, storetest.Texts("s", texts...),
		}
		storetest.Write(t, path, written...)
		if !reflect.DeepEqual(storetest.Read(t, path).Cells, want) {
			t.Fatalf("Arrow reads other values from a table of %d rows", rows)
		}
		columns, err := readAll(path)
		storetest.Must(t, err)
		for _, column := range written {
			for row := range rows {
				if got := columns[column.Name].Text(row); got != column.Text(row) {
					t.Fatalf("column %s, row %d of %d reads back as %q, want %q", column.Name, row, rows, got, column.Text(row))
				}
			}
		}
	}
}

// With this many row groups the writer spills their metadata to a second file.
func TestManyRowGroupsKeepValuesAndStatistics(t *testing.T) {
	const groups = 6000
	folder := t.TempDir()
	path := filepath.Join(folder, "table.parquet")
	fields := []parquet.Field{
		{Name: data.HouseholdID, Kind: parquet.Int},
		{Name: data.ReadingDate, Kind: parquet.Time},
		{Name: "v", Kind: parquet.Float},
		{Name: "l", Kind: parquet.List},
	}
	w, err := parquet.Create(path, fields)
	storetest.Must(t, err)
	for id := range int64(groups) {
		storetest.Must(t, w.Append([]*parquet.Chunk{
			parquet.EncodeConstant(parquet.Int, id, 3),
			parquet.EncodeGrid(data.Grid{Start: storetest.Start, Step: time.Hour, Len: 3}),
			parquet.EncodeCumulative([]float64{float64(id), math.NaN(), -2}),
			parquet.EncodeLists([][]int64{{1, id}, {}, {4}}),
		}))
	}
	storetest.Must(t, w.Close())
	if left := storetest.Checksums(t, folder, "*"); len(left) != 1 {
		t.Errorf("files left: %v", left)
	}

	reader, err := file.OpenParquetFile(path, false)
	storetest.Must(t, err)
	defer reader.Close()
	chunk, err := reader.MetaData().RowGroup(groups - 1).ColumnChunk(2)
	storetest.Must(t, err)
	stats, err := chunk.Statistics()
	storetest.Must(t, err)
	if s := stats.(*metadata.Float64Statistics); s.Min() != -2 || s.Max() != groups-1 || s.NullCount() != 1 {
		t.Errorf("got min %v, max %v and %d nulls", s.Min(), s.Max(), s.NullCount())
	}
	table := storetest.Read(t, path)
	last := func(name string) []any { return table.Cells[name][table.Rows-3:] }
	got := fmt.Sprint(last(data.HouseholdID), last("v"), last("l"))
	if got != "[5999 5999 5999] [5999 <nil> -2] [[1 5999] [] [4]]" {
		t.Errorf("the last row group is %s", got)
	}
	if got := last(data.ReadingDate)[2]; got != int64(storetest.Start.Add(2*time.Hour)) {
		t.Errorf("the last stamp is %v", got)
	}
}

func TestSplitFindsHouseholdsInAnyOrder(t *testing.T) {
	path := filepath.Join(t.TempDir(), "mixed.parquet")
	storetest.Write(t, path,
		storetest.Floats(data.ProjectID, 2, 1, 2, 2, 1, 2),
		storetest.Floats("HuisCode", 7, 9, 7, 8, 9, 7),
		storetest.Floats("v", 0, 1, 2, 3, 4, 5))
	opened, err := parquet.Open(path)
	storetest.Must(t, err)
	units, err := opened.Split()
	storetest.Must(t, err)
	var got []string
	for _, unit := range units {
		reader, err := unit.Open()
		storetest.Must(t, err)
		var column parquet.Column
		storetest.Must(t, reader.Read(parquet.Field{Name: "v", Kind: parquet.Float}, &column))
		reader.Close()
		got = append(got, fmt.Sprint(unit.Project, unit.Household, column.Floats()))
	}
	if want := []string{"1 9 [1 4]", "2 7 [0 2 5]", "2 8 [3]"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRecyclingAChunkLeavesTheOthersWhole(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	encode := func() (*parquet.Chunk, []any) {
		values := make([]float64, 3000)
		cells := make([]any, len(values))
		for row := range values {
			values[row] = random.Float64()
			cells[row] = values[row]
		}
		return parquet.Encode(parquet.Floats(values)), cells
	}
	spent, _ := encode()
	spent.Recycle()
	first, wantFirst := encode()
	spent.Recycle() // which must not give away the memory that first now has
	second, wantSecond := encode()

	path := filepath.Join(t.TempDir(), "table.parquet")
	storetest.Must(t, parquet.WriteChunks(path, []string{"a", "b"}, []*parquet.Chunk{first, second}, parquet.Notes{}))
	if !reflect.DeepEqual(storetest.Read(t, path).Cells, map[string][]any{"a": wantFirst, "b": wantSecond}) {
		t.Error("Arrow reads other values")
	}
	if err := parquet.WriteChunks(path, []string{"a"}, []*parquet.Chunk{spent}, parquet.Notes{}); err == nil {
		t.Error("a recycled chunk was written")
	}
}
