package export_test

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/etd-explorer/etd/data/export"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
)

// columns is a source of one batch, for the formats that are not Parquet.
type columns struct {
	export.Source
	all []*store.Column
}

func (c columns) Each(_ context.Context, visit func([]*store.Column) error) error {
	return visit(c.all)
}

func write(t *testing.T, name string, table ...store.NamedColumn) (path, content string) {
	t.Helper()
	var fields []store.Field
	var source columns
	for _, column := range table {
		fields = append(fields, store.Field{Name: column.Name, Kind: column.Kind})
		source.all = append(source.all, column.Column)
	}
	path = filepath.Join(t.TempDir(), name)
	_, err := export.Write(t.Context(), path, nil, fields, source)
	storetest.Must(t, err)
	bytes, err := os.ReadFile(path)
	storetest.Must(t, err)
	return path, string(bytes)
}

func TestTextStaysTextAndNullStaysNull(t *testing.T) {
	table := []store.NamedColumn{
		storetest.Minutes(0, 5, 10),
		storetest.Floats("kWh", -0.25, math.NaN(), 3),
		storetest.Texts("=note", "=1+1", `a;"b"`, ""),
	}
	const wantCSV = `ReadingDate,kWh,'=note
2023-06-01 00:00:00,-0.25,'=1+1
2023-06-01 00:05:00,,"a;""b"""
2023-06-01 00:10:00,3.0,
`
	if _, got := write(t, "a.csv", table...); got != wantCSV {
		t.Errorf("CSV:\n%s", got)
	}

	_, lines := write(t, "a.JSONL", table...)
	var second map[string]any
	storetest.Must(t, json.Unmarshal([]byte(strings.Split(lines, "\n")[1]), &second))
	if got := fmt.Sprint(second); got != `map[=note:a;"b" ReadingDate:2023-06-01T00:05:00 kWh:<nil>]` {
		t.Errorf("JSON lines: %s", got)
	}

	path, _ := write(t, "a.xlsx", table...)
	book, err := excelize.OpenFile(path)
	storetest.Must(t, err)
	defer book.Close()
	rows, _ := book.GetRows("Sheet1")
	formula, _ := book.GetCellFormula("Sheet1", "C2")
	if formula != "" || fmt.Sprint(rows[1:3]) != `[[2023-06-01 00:00 -0.25 =1+1] [2023-06-01 00:05  a;"b"]]` {
		t.Errorf("workbook: formula %q, rows %v", formula, rows)
	}
}

func TestNumbersReadBackExactly(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	values := []float64{0, 1e-300, 1e300, 999999999999.999, 0.1 + 0.2, math.Inf(1)}
	for range 100_000 {
		v := random.NormFloat64() * math.Pow10(random.IntN(20)-6)
		values = append(values, v, math.Round(v*1000)/1000)
	}
	_, text := write(t, "a.csv", storetest.Floats("v", values...))
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	storetest.Must(t, err)
	for i, want := range values {
		if got, _ := strconv.ParseFloat(rows[i+1][0], 64); got != want {
			t.Fatalf("%v became %s", want, rows[i+1][0])
		}
	}
}
