package tui

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data/store"
)

// exploreOwnHome imports and runs ten days of a home that draws 1 kW, from 1 March 2023.
func exploreOwnHome(t *testing.T, pipelineFile string) *driver {
	t.Chdir(t.TempDir())
	lines := []string{"time,Import T1 kWh,Import T2 kWh,Export T1 kWh,Export T2 kWh"}
	first := time.Date(2023, time.March, 1, 0, 0, 0, 0, time.UTC)
	for quarter := range 10*96 + 1 {
		at := first.Add(time.Duration(quarter) * 15 * time.Minute)
		lines = append(lines, fmt.Sprintf("%s,%.2f,800,0,0", at.Format("2006-01-02 15:04"), 1000+float64(quarter)/4))
	}
	writeFile(t, "meter.csv", strings.Join(lines, "\n"))
	writeFile(t, "pipeline.yaml", pipelineFile)
	return explore(t, store.Workspace("."), 80, 24).press("I", "meter.csv", "enter", "r")
}

// serveWeather stands in for KNMI, and returns the stations and the years that it is asked for.
func serveWeather(t *testing.T) *[]string {
	var asked []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		station := r.PostFormValue("stns")
		start := must(time.Parse("2006010215", r.PostFormValue("start"))).Add(-time.Hour)
		asked = append(asked, fmt.Sprint(station, " ", start.Year()))
		fmt.Fprintln(w, "# STN,YYYYMMDD,HH,T")
		for at := start; at.Year() == start.Year(); at = at.Add(time.Hour) {
			fmt.Fprintf(w, "%s,%s,%d,123\n", station, at.Format("20060102"), at.Hour()+1)
		}
	}))
	t.Cleanup(server.Close)
	t.Setenv("ETD_KNMI_URL", server.URL)
	return &asked
}

func TestWeatherIsDownloadedOnlyAfterAYes(t *testing.T) {
	asked := serveWeather(t)
	d := exploreOwnHome(t, "# mine\n")
	d.press("7", "A", "against temperature", "enter").sees("needs the weather", "enter fetch")
	d.press("enter", "eelde", "enter", "enter").sees("Ask 127.0.0.1:", "of 2023 at 280").press("n")
	if len(*asked) > 0 {
		t.Fatalf("after a no, it asked for %v", *asked)
	}
	d.press("enter", "enter", "y").sees("the weather is in", "12.3").seesNo("needs the weather")
	d.press(":", "weather station", "enter", "twenthe", "enter", "enter", "y")
	if fmt.Sprint(*asked) != "[280 2023 290 2023]" {
		t.Errorf("it asked for %v", *asked)
	}
	if file := string(must(os.ReadFile("pipeline.yaml"))); !strings.Contains(file, "# mine") {
		t.Errorf("the pipeline file lost its comment:\n%s", file)
	}
}

func TestAStationsFileWithMetadataIsNotChanged(t *testing.T) {
	serveWeather(t)
	d := exploreOwnHome(t, "")
	const own = "ProjectIdBSV,Weerstation,Plaats\n1,Eelde,Assen\n"
	writeFile(t, "own.csv", own)
	writeFile(t, "pipeline.yaml", "stations: own.csv\n")
	d.press(":", "weather station", "enter", "twenthe", "enter").sees("etd does not change")
	if got := string(must(os.ReadFile("own.csv"))); got != own {
		t.Errorf("the file now has %q", got)
	}
}

func TestRatesFromTheFormGiveABill(t *testing.T) {
	t.Setenv("ETD_TEST_HOOK", "https://hooks.invalid/secret")
	d := exploreOwnHome(t, "")
	const settings = `notify: {webhook: '${ETD_TEST_HOOK}'}
sources: [{class: EntsoeSource, params: {api_key: written-out, country_code: NL, type: price}}]
`
	writeFile(t, "pipeline.yaml", settings)
	d.press("7", "A", "bill", "enter").sees("A bill needs the rates", "enter rates").press("enter")
	for _, rate := range []string{"21", "0,1", "0", "0", "15", "0", "0", "0"} {
		d.press("enter", rate, "enter", "j")
	}
	d.press("y").sees("cannot be 15").press("esc", "enter", "j", "j", "j", "j", "enter", "ctrl+u", "0.15", "enter", "y")
	d.sees("fixed: 72.60 EUR") // 240 kWh at 25 cents, and 21% VAT
	if file := string(must(os.ReadFile("pipeline.yaml"))); !strings.HasPrefix(file, settings) {
		t.Errorf("the secrets are not as they were written:\n%s", file)
	}
}

func TestWasteSaysWhatALoneHomeLacks(t *testing.T) {
	exploreOwnHome(t, "").press("7", "A", "waste", "enter").sees("no home could be checked", "P1 log", "day-profile")
}
