package main

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"image/png"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform/analysis"
)

func TestExport(t *testing.T) {
	smallDemo(t)
	const export = "export --table household_60min --columns zelfgebruik,Temperatuur"
	stdout := says(t, 0, export+" --project 2 --from 2023-01-02 --to 2023-01-03 --out -")
	wantText(t, stdout, "ProjectIdBSV,HuisIdBSV,ReadingDate,Zelfgebruik,Temperatuur\n2,5,2023-01-02 00:00:00,")
	if strings.Count(stdout, "\n") != 1+4*48 {
		t.Errorf("%d lines", strings.Count(stdout, "\n"))
	}
	before := storetest.Checksums(t, ".", "*")
	for line, want := range map[string]string{
		"--table household_61min --out a.csv":                           "did you mean household_60min?",
		"--table household_24h --out a.txt":                             "must end in .csv",
		"--table household_24h --out mapped/index.parquet":              "mapped",
		"--table household_24h --out aggregate/household_24h.parquet":   "aggregate",
		"--table household_24h --out a.csv --from 2023-02 --to 2023-01": "before it starts",
	} {
		_, stderr := etd(t, 2, strings.Fields("export "+line)...)
		wantText(t, stderr, want)
	}
	_, stderr := etd(t, 1, "export", "--table", "household_24h", "--project", "9", "--out", "a.csv")
	wantText(t, stderr, "no rows with ProjectIdBSV == 9")
	_, stderr = etd(t, 1, "export", "--table", "household_24h", "--where", "Opervlakte > 3", "--out", "a.csv")
	wantText(t, stderr, "did you mean Oppervlakte?")
	if fmt.Sprint(storetest.Checksums(t, ".", "*")) != fmt.Sprint(before) {
		t.Error("a refused export changed a file")
	}
}

func TestAnalyseInEveryFormat(t *testing.T) {
	smallDemo(t)
	for _, a := range analysis.All() {
		if slices.Contains([]string{"design-peak", "bill", "statement", "appliances"}, a.Name) {
			continue // these need more homes, more days, rates or fine data
		}
		stdout, _ := etd(t, 0, "analyse", a.Name, "--project", "2")
		wantText(t, stdout, a.Title, "4 homes", "imputed", "Europe/Amsterdam; stamps", "are UTC", "│")
		stdout, _ = etd(t, 0, "analyse", a.Name, "--json")
		var document struct{ Homes int }
		if err := json.Unmarshal([]byte(stdout), &document); err != nil || document.Homes == 0 {
			t.Errorf("%s: %v in %.200s", a.Name, err, stdout)
		}
		etd(t, 0, "analyse", a.Name, "--out", "plot.svg")
		storetest.Must(t, xml.Unmarshal([]byte(readText(t, "plot.svg")), &struct{}{}))
	}
	says(t, 0, "analyse peaks --out plot.png")
	_, err := png.Decode(strings.NewReader(readText(t, "plot.png")))
	storetest.Must(t, err)
	stdout := says(t, 0, "analyse peaks --part homes --out -")
	wantText(t, stdout, "rank,time,HuisIdBSV,value,percent,imputed_percent\n1,2023-01-")
	stdout = says(t, 0, "analyse signature --per-100m2 --ascii")
	wantText(t, stdout, "per 100 m2")
	if strings.ContainsFunc(stdout, func(r rune) bool { return r > '~' || r == '?' }) {
		t.Errorf("--ascii gives:\n%s", stdout)
	}
	_, stderr := etd(t, 2, "analyse", "cop", "--threshold", "2")
	wantText(t, stderr, "--threshold has no effect on cop")
}

func TestReportIsSelfContainedAndAnonymous(t *testing.T) {
	smallDemo(t)
	says(t, 0, "report --project 2 --out report.html")
	page := readText(t, "report.html")
	wantText(t, page, "project 2", "Coverage", "Day profile", "Load duration", "Energy signature", "data:image/svg")
	ids := says(t, 0, "export --table household_24h --household 5 --to 2023-01-01 --columns HuisIdLeverancier --out -")
	supplierID := strings.TrimSpace(ids[strings.LastIndex(ids, ",")+1:])
	for _, text := range []string{`src="http`, `href="http`, "<script", "car charger", supplierID} {
		if strings.Contains(page, text) {
			t.Errorf("the report has %q", text)
		}
	}
}

func TestWeatherFetchGetsWhatIsLackingOnce(t *testing.T) {
	smallDemo(t)
	var asked []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked = append(asked, r.PostFormValue("stns")+" "+r.PostFormValue("start"))
		start, _ := time.Parse("20060102", r.PostFormValue("start")[:8])
		fmt.Fprintln(w, "# STN,YYYYMMDD,HH,T")
		for at := start; at.Year() == start.Year(); at = at.Add(time.Hour) {
			fmt.Fprintf(w, "260,%s,%d,123\n", at.Format("20060102"), at.Hour()+1)
		}
	}))
	defer server.Close()
	for range 2 {
		etd(t, 0, "weather", "fetch", "--weather", "knmi", "--url", server.URL)
	}
	if fmt.Sprint(asked) != "[260 2022010101 260 2023010101]" {
		t.Errorf("asked for %v", asked)
	}
	stdout := says(t, 0, "export --weather knmi --table project_60min --columns Temperatuur --out -")
	wantText(t, stdout, "2023-01-05 00:00:00,12.3\n")
}

func TestBacktest(t *testing.T) {
	smallDemo(t)
	before := storetest.Checksums(t, ".", "*")
	stdout := says(t, 0, "backtest --rounds 2")
	wantText(t, stdout, "home outages hidden in 8 homes, 2 rounds, seed 0", "household use")
	wantText(t, stdout, "Peak kept", "6h", "filling took: linear")
	const oneHome = "backtest --rounds 2 --household 6 --lengths 30min,2H"
	stdout = says(t, 0, oneHome+" --variables zonopwektotaal --by household,length --out -")
	wantText(t, stdout, "project,household,variable,length,method,gaps,", "\n2,6,Zon-opwekTotaalDiff,30min,linear,")
	if strings.Count(stdout, "\n") != 1+3*3 {
		t.Error(stdout)
	}
	stdout = says(t, 0, "backtest --rounds 1 --lengths own --outage Project --json")
	wantText(t, stdout, `"outage": "project"`, `"length": "up to 1h"`, `"seconds"`)
	for line, want := range map[string]string{
		"backtest --lengths 2x":                  `"2x" is not a length`,
		"backtest --by street":                   `"street" is not one of`,
		"backtest --variables CO2":               "--variable",
		"run --method spline":                    `"spline" is not a method`,
		"run --method analog --stages calculate": "--method has no effect",
	} {
		_, stderr := etd(t, exitWrongUse, strings.Fields(line)...)
		wantText(t, stderr, want)
	}
	if !maps.Equal(before, storetest.Checksums(t, ".", "*")) {
		t.Error("the dataset changed")
	}
}
