package parquet_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data/internal/parquet"
	"github.com/etd-explorer/etd/data/store/storetest"
)

const engineRows = 700

// engineCell is what testdata/engines/make.py puts in a cell, as text.
func engineCell(column string, i int) string {
	stamp := time.Date(2023, time.March, 25, 0, 5*i, 0, 0, time.UTC)
	number := func(v float64) string { return strconv.FormatFloat(v, 'f', -1, 64) }
	switch {
	case column == "stamp" || column == "zoned":
		return stamp.Format("2006-01-02 15:04")
	case column == "day":
		return stamp.Format(time.DateOnly)
	case i%7 == 3 || i >= 200 && i < 300:
		return ""
	}
	return map[string]string{
		"double":   number(float64(i) * 1.001),
		"single":   number(float64(i) / 4),
		"decimal":  number(float64(i-350) / 1000),
		"long":     fmt.Sprint((i - 350) * i * i * i * i * i),
		"short":    fmt.Sprint(350 - i),
		"unsigned": fmt.Sprint(4_000_000_000 + i),
		"flag":     fmt.Sprint(i%3 == 0 || i > 500),
		"text":     fmt.Sprintf("huis-%d-é", i/2),
	}[column]
}

func engineFiles(t testing.TB) []string {
	paths, err := filepath.Glob(storetest.TestData("engines", "*.parquet"))
	if err != nil || len(paths) == 0 {
		t.Fatal("no files in testdata/engines")
	}
	return paths
}

// readAll returns every column of a file, or the first error.
func readAll(path string) (map[string]*parquet.Column, error) {
	file, err := parquet.Open(path)
	if err != nil {
		return nil, err
	}
	reader, err := file.Rows().Open()
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	columns := map[string]*parquet.Column{}
	for _, field := range reader.Fields() {
		columns[field.Name] = &parquet.Column{}
		if err := reader.Read(field, columns[field.Name]); err != nil {
			return nil, err
		}
	}
	return columns, nil
}

func TestReadsWhatOtherEnginesWrite(t *testing.T) {
	for _, path := range engineFiles(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			columns, err := readAll(path)
			storetest.Must(t, err)
			if len(columns) != 12 {
				t.Fatalf("got %d columns, want 12", len(columns))
			}
			for name, column := range columns {
				for row := range engineRows {
					want := engineCell(name, row)
					if got := column.Text(row); got != want {
						t.Fatalf("column %s, row %d is %q, want %q", name, row, got, want)
					}
				}
			}
		})
	}
}

// checkDamaged requires that a file reads without a panic, or gives an error that names it.
func checkDamaged(t *testing.T, path string, content []byte) (map[string]*parquet.Column, error) {
	storetest.Must(t, os.WriteFile(path, content, 0o666))
	columns, err := readAll(path)
	if err != nil && !strings.Contains(err.Error(), path) {
		t.Errorf("the error does not name the file: %v", err)
	}
	for _, column := range columns {
		for row := range min(column.Len(), 2*engineRows) {
			column.Text(row)
		}
	}
	return columns, err
}

func TestDamagedFilesNeverPanic(t *testing.T) {
	storetest.Long(t)
	random := rand.New(rand.NewPCG(1, 1))
	path := filepath.Join(t.TempDir(), "damaged.parquet")
	for _, source := range engineFiles(t) {
		sound, err := os.ReadFile(source)
		storetest.Must(t, err)
		for range 300 {
			content := append([]byte{}, sound...)
			content[random.IntN(len(content))] ^= byte(1 + random.IntN(255))
			_, _ = checkDamaged(t, path, content)
		}
		for range 15 {
			if _, err := checkDamaged(t, path, sound[:random.IntN(len(sound))]); err == nil {
				t.Errorf("%s read although it was cut short", source)
			}
		}
	}
}

func TestChecksumsCatchDamageToOurOwnValues(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	path := filepath.Join(t.TempDir(), "own.parquet")
	values := make([]float64, 1000)
	for i := range values {
		values[i] = random.Float64()
	}
	storetest.Write(t, path, storetest.Floats("v", values...))
	sound, err := os.ReadFile(path)
	storetest.Must(t, err)
	for range 200 {
		content := append([]byte{}, sound...)
		content[100+random.IntN(8*len(values)-100)] ^= byte(1 + random.IntN(255))
		if _, err := checkDamaged(t, path, content); err == nil || !strings.Contains(err.Error(), "column v") {
			t.Fatalf("got error %v, want one that names the column", err)
		}
	}
}

func FuzzFile(f *testing.F) {
	for _, path := range engineFiles(f) {
		content, err := os.ReadFile(path)
		storetest.Must(f, err)
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		columns, err := checkDamaged(t, filepath.Join(t.TempDir(), "fuzz.parquet"), content)
		rows := math.MinInt
		for name, column := range columns {
			if rows != math.MinInt && column.Len() != rows {
				t.Errorf("column %s has %d rows and another has %d (error %v)", name, column.Len(), rows, err)
			}
			rows = column.Len()
		}
	})
}
