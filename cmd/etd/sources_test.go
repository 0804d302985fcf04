package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data/store/storetest"
)

func TestFetchedWeatherTakesOverFromTheDemos(t *testing.T) {
	smallDemo(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		start, _ := time.Parse("20060102", r.PostFormValue("start")[:8])
		fmt.Fprintln(w, "# STN,YYYYMMDD,HH,T")
		for at := start; at.Year() == start.Year(); at = at.Add(time.Hour) {
			fmt.Fprintf(w, "260,%s,%d,124\n", at.Format("20060102"), at.Hour()+1)
		}
	}))
	defer server.Close()
	etd(t, 0, "weather", "fetch", "--url", server.URL)
	stdout := says(t, 0, "export --table project_60min --columns Temperatuur,Windsnelheid --out -")
	wantText(t, stdout, "2023-01-05 00:00:00,12.4,\n")
}

func TestFeaturesLeavesItsPipelineFileAlone(t *testing.T) {
	t.Chdir(t.TempDir())
	const config = "sources: [{class: CalendarSource, params: {country: NL, hour: true}}]\n"
	writeFile(t, "steps.csv", config)
	etd(t, 1, "features", "steps.csv", "--start", "2023-01-01", "--end", "2023-01-01", "--out", "steps.csv")
	content, err := os.ReadFile("steps.csv")
	storetest.Must(t, err)
	wantText(t, string(content), config)
	says(t, 0, "features steps.csv --start 2023-01-01 --end 2023-01-01 --out table.csv")
}
