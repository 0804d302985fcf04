package knmi_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/internal/knmi"
	"github.com/etd-explorer/etd/data/store/storetest"
)

func readTexts(t *testing.T, texts ...string) (map[int]*knmi.Observations, error) {
	folder := t.TempDir()
	for i, text := range texts {
		storetest.Must(t, os.WriteFile(filepath.Join(folder, fmt.Sprint(i, ".txt")), []byte(text), 0o666))
	}
	return knmi.ReadFolder(folder)
}

func TestEveryFormReadsAlike(t *testing.T) {
	for _, text := range []string{
		"BRON: KNMI\n\nT = Temperatuur (in 0.1 graden)\n\n# STN,YYYYMMDD,   HH,   FH,    T,    U\n\n" +
			"  260,20190101,   24,   50,  -15,   80\n  260,20190102,    1,     ,    7,   81\n",
		"\"# a comment\r\n# STN,YYYYMMDD,H,U,T,FH\r\n260,20190101,24,80,-15,50\r\n260,20190102,1,81,7,\r\n",
		"\ufeffstn;yyyymmdd;hh;fh;t;u\n\"260\";\"20190102\";1;;7;81\n;;;;;\n260;20190101;24;50;-15;80\n",
	} {
		all, err := readTexts(t, text)
		storetest.Must(t, err)
		o := all[260]
		got := fmt.Sprint(o.Name, " ", o.Grid.Start, o.Temperature, o.WindSpeed, o.Humidity)
		if got != "De Bilt 2019-01-01 23:00 [-1.5 0.7] [5 NaN] [80 81]" {
			t.Errorf("%q gives %s", text, got)
		}
	}
}

func TestOverlapAndDerivedColumns(t *testing.T) {
	all, err := readTexts(t, "STN,YYYYMMDD,HH,T,FH,U\n260,20190101,1,10,30,80\n260,20190101,2,20,,\n",
		"STN,YYYYMMDD,HH,T\n260,20190101,1,100\n260,20190101,2,\n")
	storetest.Must(t, err)
	c := all[260].Columns(data.Period{})
	// By hand: 0.8 × 6.105 × exp(172.7 / 247.7) = 9.808, and 10 + 3.237 − 2.1 − 4 = 7.137.
	got := fmt.Sprintf("%.3f %.3f %.3f", c[data.Temperature], c[data.VapourPressure], c[data.ApparentTemperature])
	if got != "[10.000 2.000] [9.808 NaN] [7.137 NaN]" {
		t.Error(got)
	}
}

func TestBadFilesNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"STN,YYYYMMDD,HH,T\r260,20190101,1,5":      "bare carriage return",
		"hello":                                    "0.txt: there is no header line",
		"# STN,YYYYMMDD,TG\n260,20190101,5":        "daily values",
		"# STN,YYYYMMDD,HH,T\n260,20190101,0,5":    "line 2: \"260\", \"20190101\" and \"0\" are not",
		"# STN,YYYYMMDD,HH,T\n260,20190101,1,12.5": "line 2: column T",
	} {
		if _, err := readTexts(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

// The figures are from pandas, on the same files.
func TestRealFiles(t *testing.T) {
	source := storetest.Real(t, "knmi")
	for name, want := range map[string]string{
		"KNMI_2024_temp.txt":           "8784:103623.8 0:0.0 0:0.0",
		"export_header2018_stn209.txt": "0:0.0 120:1150.0 0:0.0",
		"export_header2022_stn209.txt": "0:0.0 144:1315.0 0:0.0",
		"export_header2025_stn209.txt": "0:0.0 144:1315.0 0:0.0",
		"uurgeg_260_2011-2020.zip":     "87672:961747.6 87672:300056.0 87672:6988021.0",
		"uurgeg_260_2021-2030.zip":     "38568:427347.3 38568:126805.0 38568:3063466.0",
	} {
		content, err := os.ReadFile(filepath.Join(source, name))
		storetest.Must(t, err)
		folder := t.TempDir()
		storetest.Must(t, os.WriteFile(filepath.Join(folder, name), content, 0o666))
		all, err := knmi.ReadFolder(folder)
		storetest.Must(t, err)
		var got []string
		for _, o := range all {
			for _, series := range [][]float64{o.Temperature, o.WindSpeed, o.Humidity} {
				sum, count := data.Sum(series)
				got = append(got, fmt.Sprintf("%d:%.1f", count, sum))
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: counts and sums are %v, want %s", name, got, want)
		}
	}
}

func TestColdestWeeksOfDeBilt(t *testing.T) {
	all, err := knmi.ReadFolder(storetest.Real(t, "knmi"))
	storetest.Must(t, err)
	year, err := data.Calendar{}.ParsePeriod("2019-01-01", "2019-12-31")
	storetest.Must(t, err)
	o := all[260]
	names := data.ColumnsOfTemperature(data.Temperature)
	c := o.Columns(year)
	first := slices.Index(c[names.ColdestFortnight], 1)
	last := first + data.FortnightHours - 1
	got := fmt.Sprintf("%v to %v, %.2f", o.Grid.At(first), o.Grid.At(last), c[names.Rolling][last])
	if got != "2019-01-18 00:00 to 2019-01-31 23:00, 0.54" {
		t.Error(got)
	}
	var weeks []int
	for row, to := year.Rows(o.Grid); row < to; row++ {
		if isoYear, week := o.Grid.At(row).Time().ISOWeek(); c[names.ColdestWeeks][row] == 1 && isoYear == 2019 {
			weeks = append(weeks, week)
			if week == 4 && math.Abs(c[names.Weekly][row]-(1.00476)) > 1e-4 {
				t.Fatalf("week 4 has a mean of %v", c[names.Weekly][row])
			}
		}
	}
	if len(weeks) != data.FortnightHours || !slices.Equal(slices.Compact(weeks), []int{4, 5}) {
		t.Errorf("the coldest ISO weeks are %v", slices.Compact(weeks))
	}
}
