package query_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
)

func ExampleScan_Records() {
	opened, err := query.Open(reference, "")
	if err != nil {
		log.Fatal(err)
	}
	scan, err := opened.Scan(query.Query{
		Table:   "household_24h",
		Columns: []string{"ZonopwekBruto"},
		Where:   "HuisIdBSV <= 2",
	})
	if err != nil {
		log.Fatal(err)
	}

	records := scan.Records(context.Background(), nil)
	defer records.Release()
	for _, field := range records.Schema().Fields() {
		fmt.Println(field.Name, field.Type)
	}
	for records.Next() {
		record := records.Record()
		home := record.Column(1).(*array.Int64).Value(0)
		fmt.Println("home", home, "has", record.NumRows(), "days")
	}
	fmt.Println(records.Err())
	// Output:
	// ProjectIdBSV int64
	// HuisIdBSV int64
	// ReadingDate timestamp[ns]
	// ZonopwekBruto float64
	// home 1 has 4 days
	// home 2 has 4 days
	// <nil>
}

// checkedMemory fails the test if anything that it gave out is not released by the end.
func checkedMemory(t *testing.T) *memory.CheckedAllocator {
	mem := memory.NewCheckedAllocator(memory.NewGoAllocator())
	t.Cleanup(func() { mem.AssertSize(t, 0) })
	return mem
}

func newScan(t testing.TB, folders store.Folders, q query.Query) *query.Scan {
	t.Helper()
	opened, err := query.Open(folders, "")
	storetest.Must(t, err)
	scan, err := opened.Scan(q)
	storetest.Must(t, err)
	return scan
}

// cellsOf reads all records into cells like those of [storetest.Read], and releases the reader.
func cellsOf(t *testing.T, records array.RecordReader) map[string][]any {
	t.Helper()
	defer records.Release()
	cells := map[string][]any{}
	for records.Next() {
		for i, column := range records.Record().Columns() {
			name := records.Schema().Field(i).Name
			for row := range column.Len() {
				cells[name] = append(cells[name], cellOf(column, row))
			}
		}
	}
	storetest.Must(t, records.Err())
	return cells
}

func cellOf(column arrow.Array, row int) any {
	if column.IsNull(row) {
		return nil
	}
	switch column := column.(type) {
	case *array.Timestamp:
		return int64(column.Value(row))
	case *array.Date32:
		return int64(column.Value(row))
	case *array.Binary:
		return string(column.Value(row))
	case *array.String:
		return strings.Clone(column.Value(row))
	}
	return column.GetOneForMarshal(row)
}

// The file is etdtransform's, and Arrow's own Parquet reader gives the expected values.
func TestRecordsHaveWhatArrowReadsFromTheFile(t *testing.T) {
	scan := newScan(t, reference, query.Query{Table: "household_60min"})
	got := cellsOf(t, scan.Records(t.Context(), checkedMemory(t)))
	want := storetest.Read(t, filepath.Join(reference.Aggregate, "household_60min.parquet"))
	if len(got) != len(want.Columns) {
		t.Errorf("got %d columns, want %d", len(got), len(want.Columns))
	}
	// The file's rows are in another order.
	key := func(cells map[string][]any, row int) [2]any {
		return [2]any{cells[data.HouseholdID][row], cells[data.ReadingDate][row]}
	}
	rowInFile := map[[2]any]int{}
	for row := range want.Rows {
		rowInFile[key(want.Cells, row)] = row
	}
	for name, cells := range got {
		if len(cells) != want.Rows {
			t.Fatalf("column %s has %d rows, want %d", name, len(cells), want.Rows)
		}
		for row, cell := range cells {
			if stored := want.Cells[name][rowInFile[key(got, row)]]; cell != stored {
				t.Fatalf("column %s, row %d is %v, want %v", name, row, cell, stored)
			}
		}
	}
}

func TestRecordsHaveEveryKindWithItsNulls(t *testing.T) {
	const null = store.NullInt
	named := func(name string, kind store.Kind, cells ...int64) store.NamedColumn {
		return store.NamedColumn{Name: name, Column: store.Ints(kind, cells)}
	}
	bytes := storetest.Texts("bytes", "\xff", "", "b")
	bytes.Kind = store.Binary
	folders := storetest.Project(t, []store.NamedColumn{
		storetest.Minutes(0, 5, 10),
		storetest.Floats("number", 0, data.Null(), -1.5),
		storetest.Texts("text", "é", "", "é"),
		named("whole", store.Int, 1<<60, null, 0),
		named("flag", store.Bool, 1, null, 0),
		named("moment", store.Time, 1, null, -1),
		named("day", store.Date, int64(-data.Day), null, int64(19_000*data.Day)),
		named("nothing", store.Empty, null, null, null),
		bytes,
	})
	types := map[string]string{
		"number": "float64", "text": "utf8", "whole": "int64", "flag": "bool",
		"moment": "timestamp[ns]", "day": "date32", "nothing": "null", "bytes": "binary",
	}
	scan := newScan(t, folders, query.Query{Table: query.Mapped, Columns: slices.Collect(maps.Keys(types))})
	records := scan.Records(t.Context(), checkedMemory(t))
	schema := records.Schema()
	got := cellsOf(t, records)
	want := storetest.Read(t, folders.HouseholdPath(1)).Cells
	for name, wantType := range types {
		fields, _ := schema.FieldsByName(name)
		if fields[0].Type.String() != wantType {
			t.Errorf("%s is %v, want %s", name, fields[0].Type, wantType)
		}
		if name != "nothing" && !slices.Equal(got[name], want[name]) {
			t.Errorf("%s has %v, want %v", name, got[name], want[name])
		}
	}
}

func TestRecordsHoldSupplierIDsBack(t *testing.T) {
	scan := newScan(t, reference, query.Query{Table: data.Default, Metadata: true})
	records := scan.Records(t.Context(), nil)
	defer records.Release()
	if records.Schema().HasField(data.SupplierHouseholdID) || !records.Schema().HasField(data.FloorArea) {
		t.Errorf("the schema is %v", records.Schema())
	}
}

func TestARetainedRecordOutlivesItsReader(t *testing.T) {
	mem := checkedMemory(t)
	records := newScan(t, reference, query.Query{Table: "household_24h"}).Records(t.Context(), mem)
	records.Next()
	first := records.Record()
	first.Retain()
	defer first.Release()
	before := fmt.Sprint(first)
	oneRecord := mem.CurrentAlloc()

	for records.Next() {
		if mem.CurrentAlloc() > 2*oneRecord {
			t.Fatalf("%d bytes are in use, and a record has %d", mem.CurrentAlloc(), oneRecord)
		}
	}
	records.Release()
	if fmt.Sprint(first) != before {
		t.Error("the record has changed")
	}
}

func TestAReaderMayBeReleasedAtAnyPoint(t *testing.T) {
	scan := newScan(t, reference, query.Query{Table: "household_24h"})
	for read := range len(scan.Homes()) + 2 {
		records := scan.Records(t.Context(), checkedMemory(t))
		for range read {
			records.Next()
		}
		records.Release()
		if records.Next() || records.Err() != nil {
			t.Errorf("after %d records, a released reader goes on or has the error %v", read, records.Err())
		}
	}
}

func TestRecordsEndWithTheirContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	records := newScan(t, reference, query.Query{Table: "household_24h"}).Records(ctx, checkedMemory(t))
	defer records.Release()
	records.Next()
	cancel()
	if records.Next() || !errors.Is(records.Err(), context.Canceled) {
		t.Errorf("the reader goes on, or has the error %v", records.Err())
	}
}

func TestRecordsTellOfAFileThatIsGone(t *testing.T) {
	folders := storetest.Project(t, []store.NamedColumn{storetest.Minutes(0, 5)})
	records := newScan(t, folders, query.Query{Table: query.Mapped}).Records(t.Context(), checkedMemory(t))
	defer records.Release()
	storetest.Must(t, os.Remove(folders.HouseholdPath(1)))
	if records.Next() || !errors.Is(records.Err(), store.ErrChanged) {
		t.Errorf("the reader goes on, or has the error %v", records.Err())
	}
}

// BenchmarkRecords reads a year of all meters of ten homes.
func BenchmarkRecords(b *testing.B) {
	grid := data.Grid{Start: storetest.Start, Step: data.BaseStep, Len: int(365 * data.Day / data.BaseStep)}
	readings := make([]float64, grid.Len)
	for row := range readings {
		readings[row] = float64(row) / 100
	}
	table := []store.NamedColumn{{Name: data.ReadingDate, Column: store.Ints(store.Time, grid.Stamps())}}
	for _, meter := range data.Meters() {
		table = append(table, storetest.Floats(meter.String(), readings...))
	}
	const homes = 10
	folders := storetest.Project(b, slices.Repeat([][]store.NamedColumn{table}, homes)...)
	scan := newScan(b, folders, query.Query{Table: query.Mapped})

	b.SetBytes(int64(homes * grid.Len * len(scan.Fields) * arrow.Int64SizeBytes))
	for b.Loop() {
		records := scan.Records(b.Context(), nil)
		var rows int64
		for records.Next() {
			rows += records.Record().NumRows()
		}
		storetest.Must(b, records.Err())
		records.Release()
		if rows != int64(homes*grid.Len) {
			b.Fatalf("got %d rows", rows)
		}
	}
}
