package ingest_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/etd-explorer/etd/data/ingest"
	"github.com/etd-explorer/etd/data/sheet"
	"github.com/etd-explorer/etd/data/store/storetest"
)

// read gives the stamps of a file's column t and the numbers of its column v.
func read(t testing.TB, name, content string) (stamps []string, numbers []float64, err error) {
	file := sheet.File{Name: name, Path: filepath.Join(t.TempDir(), name)}
	storetest.Must(t, os.WriteFile(file.Path, []byte(content), 0o666))
	err = ingest.ReaderFor(name).Read(t.Context(), file, func(s *sheet.Sheet) error {
		table, err := ingest.Open(s)
		if err != nil {
			return err
		}
		defer table.Close()
		at := table.HeaderWith([]string{"t"})
		if at < 0 {
			return ingest.ErrNoColumn
		}
		table.UseHeader(at)
		return table.Parse(t.Context(), ingest.Columns{Times: []ingest.TimeColumn{{Clock: -1}}, Numbers: []int{1}}, func(rows *ingest.Rows) error {
			for _, stamp := range rows.Stamps[0] {
				stamps = append(stamps, stamp.String())
			}
			numbers = append(numbers, rows.Numbers[0]...)
			return nil
		})
	})
	return stamps, numbers, err
}

func TestMoments(t *testing.T) {
	for text := range strings.SplitSeq("2023-07-14 18:30|2023/7/14 18:30:00|2023-07-14T18:30:00.000Z|2023-07-14 20:30+02:00|14-7-2023 18:30|14.07.23 18:30|7/14/2023 6:30 PM|"+
		"14 jul 2023 18:30|Jul 14, 2023 6:30 pm|202307141830|20230714 18:30|1689359400|1689359400000|45121.7708333333", "|") {
		if stamps, _, err := read(t, "a.csv", "t;v\n"+text+";1\n"); err != nil || stamps[0] != "2023-07-14 18:30" {
			t.Errorf("%s gave %v, %v", text, stamps, err)
		}
	}
}

func TestNumbers(t *testing.T) {
	for cells, want := range map[string]string{
		"1,5|2": "[1.5 2]", "1.234,5|2.000": "[1234.5 2000]", "1,234.5|2,000": "[1234.5 2000]", "1 234,5": "[1234.5]", "-1e3|NaN|n/a|": "[-1000 NaN NaN NaN]", "0,123|1,234": "[0.123 1.234]",
		"1,234|567": "decimals or thousands", "1,5|2.5": "is not a number", "12 kWh": "is not a number", "0x10": "is not a number", "inf": "is not a number",
	} {
		_, numbers, err := read(t, "a.csv", "t;v\n2023-07-14;"+strings.ReplaceAll(cells, "|", "\n2023-07-14;")+"\n")
		if got := fmt.Sprint(numbers, err); !strings.Contains(got, want) {
			t.Errorf("%s gave %s, want %s", cells, got, want)
		}
	}
}

func TestNumbersAreThoseOfStrconv(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := []byte("t,v\n")
	want := []float64(nil)
	for range 100_000 {
		cell := strconv.FormatFloat(random.NormFloat64()*math.Pow10(random.IntN(12)), 'f', random.IntN(12), 64)
		v, _ := strconv.ParseFloat(cell, 64)
		text = fmt.Appendf(text, "2023-07-14,%s\n", cell)
		want = append(want, v)
	}
	_, got, err := read(t, "a.csv", string(text))
	storetest.Must(t, err)
	for row, v := range want {
		if got[row] != v {
			t.Fatalf("row %d is %v, want %v", row, got[row], v)
		}
	}
}

func TestConverters(t *testing.T) {
	tenths := &ingest.Expression{}
	storetest.Must(t, tenths.Formula.UnmarshalText([]byte("x / 10")))
	wind := []float64{139}
	warmth := []float64{212, -40}
	storetest.Must(t, tenths.Convert(wind, ""))
	storetest.Must(t, (&ingest.Units{Input: "knots"}).Convert(wind, "m/s"))
	storetest.Must(t, (&ingest.Units{Input: "°F"}).Convert(warmth, "degC"))
	if math.Abs(wind[0]-13.9*0.514444) > 1e-5 || fmt.Sprint(warmth) != "[100 -40]" {
		t.Errorf("got %v and %v", wind, warmth)
	}
	if err := (&ingest.Units{Input: "W"}).Convert(nil, "kWh"); err == nil {
		t.Error("a power became an energy")
	}
}

func fuzzReader(f *testing.F, name string, seed []byte) {
	f.Add(seed)
	f.Fuzz(func(t *testing.T, content []byte) {
		if stamps, numbers, _ := read(t, name, string(content)); len(stamps) != len(numbers) {
			t.Errorf("%d stamps and %d numbers", len(stamps), len(numbers))
		}
	})
}

func FuzzCSV(f *testing.F) {
	fuzzReader(f, "a.csv", []byte("t;v\n14-7-2023 18:30+01;\"1.234,5\"\nJul 14, 2023 6:30 pm;1\n"))
}

func FuzzNetCDF(f *testing.F) {
	seed, err := os.ReadFile(storetest.TestData("netcdf", "packed.nc"))
	storetest.Must(f, err)
	fuzzReader(f, "a.nc", seed)
}
