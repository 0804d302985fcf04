package ingest_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/etd-explorer/etd/data/component"
	"github.com/etd-explorer/etd/data/ingest"
	"github.com/etd-explorer/etd/data/sheet"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
)

// eachTable visits those in a file with some content.
func eachTable(t testing.TB, name, content string, visit func(*ingest.Table) error) error {
	path := filepath.Join(t.TempDir(), name)
	storetest.Must(t, os.WriteFile(path, []byte(content), 0o666))
	return sheet.Walk(t.Context(), []string{path}, func(file sheet.File) error {
		reader := ingest.ReaderFor(file.Name)
		if reader == nil {
			return nil
		}
		return ingest.EachTable(t.Context(), reader, file, visit)
	})
}

// parse visits the rows below the header that has a column t.
func parse(t testing.TB, name, content string, columns ingest.Columns, visit func(*ingest.Rows)) error {
	return eachTable(t, name, content, func(table *ingest.Table) error {
		table, err := table.WithHeader("t")
		if err != nil {
			return err
		}
		for _, column := range slices.Concat(columns.Numbers, columns.Texts) {
			if column >= len(table.Header) {
				return ingest.ErrNoColumn
			}
		}
		return table.Parse(t.Context(), columns, func(rows *ingest.Rows) error {
			visit(rows)
			return nil
		})
	})
}

var firstIsTime = []ingest.TimeColumn{{Clock: ingest.NoColumn}}

// read gives the stamps of a file's first column and the numbers of its second.
func read(t testing.TB, name, content string) (stamps []string, numbers []float64, err error) {
	err = parse(t, name, content, ingest.Columns{Times: firstIsTime, Numbers: []int{1}}, func(rows *ingest.Rows) {
		for _, stamp := range rows.Stamps[0] {
			stamps = append(stamps, stamp.String())
		}
		numbers = append(numbers, rows.Numbers[0]...)
	})
	return stamps, numbers, err
}

func TestMoments(t *testing.T) {
	for _, text := range []string{
		"2023-07-14 18:30", "2023/7/14 18:30:00", "2023-07-14T18:30:00.000Z", "2023-07-14 20:30+02:00",
		"2023-07-14 13:00 -0530", "14-7-2023 18:30", "14.07.23 18:30", "7/14/2023 6:30 PM", "14 jul 2023 18:30",
		"Jul 14, 2023 6:30 pm", "202307141830", "20230714 18:30", "1689359400", "1689359400000", "45121.7708333333",
	} {
		if stamps, _, err := read(t, "a.csv", "t;v\n"+text+";1\n"); err != nil || stamps[0] != "2023-07-14 18:30" {
			t.Errorf("%s gave %v, %v", text, stamps, err)
		}
	}
	for _, clock := range []string{"24:01", "18:60", "18:3", "18:30:61", "13:00 pm", "18:30+15", "18:30 PST"} {
		if ingest.IsMoment("2023-07-14 " + clock) {
			t.Errorf("%s passed for a time of day", clock)
		}
	}
}

func TestNumbers(t *testing.T) {
	for cells, want := range map[string]string{
		"1,5|2":         "[1.5 2]",
		"1.234,5|2.000": "[1234.5 2000]",
		"1,234.5|2,000": "[1234.5 2000]",
		"1 234,5":       "[1234.5]",
		"-1e3|NaN|n/a|": "[-1000 NaN NaN NaN]",
		"0,123|1,234":   "[0.123 1.234]",
		"true|false":    "[1 0]",
		"1,234|567":     "decimals or thousands",
		"1,5|2.5":       "is not a number",
		"12 apples":     "is not a number",
		"0x10":          "is not a number",
		"inf":           "is not a number",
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
	var want []float64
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

func TestTheHeaderIsFoundByNameOrAboveTheFirstDate(t *testing.T) {
	const text = "Export of Day\n\nMeter,Day,Use\n-,-,kWh\n20230714,14-7-2023,5\n"
	storetest.Must(t, eachTable(t, "a.csv", text, func(table *ingest.Table) error {
		byName, err := table.WithHeader("when", " DAY")
		storetest.Must(t, err)
		if got := fmt.Sprint(byName.Header, byName.Anchor, len(byName.Top)); got != "[Meter Day Use] 1 2" {
			t.Errorf("by name it is %s", got)
		}
		if _, err := table.WithHeader("Hour"); err == nil || len(table.Top) != 4 {
			t.Errorf("a name that no row has gave %v, and left %d rows", err, len(table.Top))
		}
		return nil
	}))
	storetest.Must(t, eachTable(t, "a.csv", strings.Replace(text, "-,-,", ",,", 1), func(table *ingest.Table) error {
		byDate, err := table.WithHeader()
		storetest.Must(t, err)
		if got := fmt.Sprint(byDate.Header, byDate.Anchor); got != "[Meter Day Use] 1" {
			t.Errorf("by date it is %s", got)
		}
		return nil
	}))
}

// datesOf parses a file with rows at two times on each of some days.
func datesOf(t *testing.T, dates *ingest.Dates, days string) (first string) {
	text := "t,v\n"
	for day := range strings.FieldsSeq(days) {
		text += day + " 06:00,1\n" + day + " 18:00,1\n"
	}
	storetest.Must(t, parse(t, "a.csv", text, ingest.Columns{Times: firstIsTime, Dates: dates}, func(rows *ingest.Rows) {
		first = rows.Stamps[0][0].String()
	}))
	return first
}

func TestAnotherFileSettlesTheOrderOfDates(t *testing.T) {
	alone := &ingest.Dates{}
	datesOf(t, alone, "07/04/2023")
	ingest.SettleDates([]*ingest.Dates{alone})
	if !strings.Contains(alone.Doubt, "7 April 2023") {
		t.Errorf("one day alone gave %+v", alone)
	}

	fourth := &ingest.Dates{}
	fourteenth := &ingest.Dates{}
	datesOf(t, fourth, "07/04/2023")
	datesOf(t, fourteenth, "07/14/2023")
	ingest.SettleDates([]*ingest.Dates{fourth, fourteenth})
	if fourth.Order != ingest.MonthFirst || !fourth.Misread || fourteenth.Misread {
		t.Errorf("together they gave %+v and %+v", fourth, fourteenth)
	}
	if got := datesOf(t, fourth, "07/04/2023"); got != "2023-07-04 06:00" {
		t.Errorf("read again, it starts at %s", got)
	}
}

func TestConverters(t *testing.T) {
	var tenths component.Spec[ingest.Converter]
	_, err := component.Load([]byte("{class: ExpressionConverter, params: {expression: x / 10}}"), "", &tenths)
	storetest.Must(t, err)
	wind := []float64{139}
	warmth := []float64{212, -40}
	storetest.Must(t, ingest.Convert(wind, "knots", "m/s", tenths.Value))
	storetest.Must(t, ingest.Convert(warmth, "°F", "degC"))
	if math.Abs(wind[0]-13.9*0.514444) > 1e-5 || fmt.Sprint(warmth) != "[100 -40]" {
		t.Errorf("got %v and %v", wind, warmth)
	}
	if err := ingest.Convert(nil, "W", "kWh"); err == nil {
		t.Error("a power became an energy")
	}
	if err := ingest.Convert([]float64{1e308}, "MWh", "Wh"); err == nil {
		t.Error("a value became infinite")
	}
}

func fuzzReader(f *testing.F, name string, seeds ...[]byte) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		if stamps, numbers, _ := read(t, name, string(content)); len(stamps) != len(numbers) {
			t.Errorf("%d stamps and %d numbers", len(stamps), len(numbers))
		}
	})
}

const seedText = "t;v\n14-7-2023 18:30+01;\"1.234,5\"\nJul 14, 2023 6:30 pm;1\n"

func FuzzCSV(f *testing.F) {
	utf16 := []byte("\xff\xfe")
	for _, c := range []byte(seedText) {
		utf16 = append(utf16, c, 0)
	}
	fuzzReader(f, "a.csv", []byte(seedText), utf16, []byte("t;Zo\xeb\r20230714;1\r"))
}

func FuzzNetCDF(f *testing.F) {
	seed, err := os.ReadFile(storetest.TestData("netcdf", "packed.nc"))
	storetest.Must(f, err)
	fuzzReader(f, "a.nc", seed)
}

func FuzzWorkbook(f *testing.F) {
	book := excelize.NewFile()
	storetest.Must(f, book.SetSheetRow("Sheet1", "A1", &[]any{"t", "v"}))
	storetest.Must(f, book.SetSheetRow("Sheet1", "A2", &[]any{45121.5, 1.234}))
	seed, err := book.WriteToBuffer()
	storetest.Must(f, err)
	fuzzReader(f, "a.xlsx", seed.Bytes())
}

func FuzzParquet(f *testing.F) {
	path := filepath.Join(f.TempDir(), "a.parquet")
	stamps := store.NamedColumn{Name: "t", Column: storetest.Minutes(0, 5).Column}
	storetest.Write(f, path, stamps, storetest.Floats("v", 5, 6.5))
	seed, err := os.ReadFile(path)
	storetest.Must(f, err)
	fuzzReader(f, "a.parquet", seed)
}

func FuzzArchive(f *testing.F) {
	var seed bytes.Buffer
	archive := zip.NewWriter(&seed)
	member, err := archive.Create("a.csv")
	storetest.Must(f, err)
	_, err = member.Write([]byte(seedText))
	storetest.Must(f, err)
	storetest.Must(f, archive.Close())
	fuzzReader(f, "a.zip", seed.Bytes())
}
