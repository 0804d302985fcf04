package export_test

import (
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
	"github.com/etd-explorer/etd/data/store/storetest"
)

func write(t *testing.T, name string, table export.Table) (path, content string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), name)
	_, err := export.Write(t.Context(), path, nil, table.Fields(), table)
	storetest.Must(t, err)
	bytes, err := os.ReadFile(path)
	storetest.Must(t, err)
	return path, string(bytes)
}

func TestTextStaysTextAndNullStaysNull(t *testing.T) {
	table := export.Table{storetest.Minutes(0, 5, 10), storetest.Floats("kWh", -0.25, math.NaN(), 3), storetest.Texts("=note", "=1+1", "a;\"b\"", "")}
	day := storetest.Start.Time().Format("2006-01-02")
	if _, got := write(t, "a.csv", table); got != strings.ReplaceAll("ReadingDate,kWh,'=note\nD 00:00:00,-0.25,'=1+1\nD 00:05:00,,\"a;\"\"b\"\"\"\nD 00:10:00,3.0,\n", "\nD", "\n"+day) {
		t.Errorf("CSV:\n%s", got)
	}
	_, lines := write(t, "a.JSONL", table)
	var second map[string]any
	storetest.Must(t, json.Unmarshal([]byte(strings.Split(lines, "\n")[1]), &second))
	if got := fmt.Sprint(second); got != `map[=note:a;"b" ReadingDate:`+day+"T00:05:00 kWh:<nil>]" {
		t.Errorf("JSON lines: %s", got)
	}
	path, _ := write(t, "a.xlsx", table)
	book, err := excelize.OpenFile(path)
	storetest.Must(t, err)
	defer book.Close()
	rows, _ := book.GetRows("Sheet1")
	if formula, _ := book.GetCellFormula("Sheet1", "C2"); formula != "" || fmt.Sprint(rows[1:3]) != fmt.Sprintf(`[[%s 00:00 -0.25 =1+1] [%[1]s 00:05  a;"b"]]`, day) {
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
	_, text := write(t, "a.csv", export.Table{storetest.Floats("v", values...)})
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	storetest.Must(t, err)
	for i, want := range values {
		if got, _ := strconv.ParseFloat(rows[i+1][0], 64); got != want {
			t.Fatalf("%v became %s", want, rows[i+1][0])
		}
	}
}
