package analysis_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/data/synth"
	"github.com/etd-explorer/etd/transform/analysis"
	"github.com/etd-explorer/etd/transform/audit"
)

// byMonth is as many kW as the number of the month, and 10 more in the weekend.
func byMonth(t time.Time) float64 {
	if day := t.Weekday(); day == time.Saturday || day == time.Sunday {
		return float64(t.Month()) + 10
	}
	return float64(t.Month())
}

func TestOnlyTheChosenTimesCount(t *testing.T) {
	home := made{step: time.Hour, to: 364, meters: meters{data.ImportLow: byMonth}}
	a := runAndOpen(t, build(t, home))
	for _, c := range []struct {
		request analysis.Request
		peak    float64
		from    string
	}{
		{analysis.Request{Season: "spring"}, 15, "2023-03-01"},
		{analysis.Request{Season: "summer", DayType: "weekday"}, 8, "2023-06-01"},
		{analysis.Request{Season: "autumn", DayType: "weekend"}, 21, "2023-09-02"},
		// The made weather is over 21.5 °C from 30 June to 2 August.
		{analysis.Request{When: "Temperatuur > 21.5"}, 17, "2023-06-30"},
		{analysis.Request{When: "not Temperatuur <= 21.5", DayType: "weekday"}, 8, "2023-06-30"},
	} {
		c.request.Name = "peaks"
		c.request.Zone = "UTC"
		result := analyse(t, a, c.request)
		if got := fact(t, result, "peak"); !agrees(got, c.peak) || !strings.HasPrefix(result.From, c.from) {
			t.Errorf("%+v: a peak of %v from %s on, want %v from %s on", c.request, got, result.From, c.peak, c.from)
		}
		if len(result.Notes) > 0 {
			t.Errorf("%+v: times that nobody asked for are missed: %q", c.request, result.Notes)
		}
	}

	for request, want := range map[analysis.Request]string{
		{Name: "peaks", When: "Temperatuur < -5"}: "there are none",
		{Name: "peaks", When: "Temperatur < 5"}:   "did you mean Temperatuur",
		{Name: "peaks", When: "Windsnelheid > 5"}: "the weather has no Windsnelheid",
		{Name: "extremes", DayType: "weekend"}:    "days in a row",
	} {
		if _, err := analysis.Run(t.Context(), a, request, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gives %v, want %q", request, err, want)
		}
	}

	// Half of its days would give a mean that begins in May or ends in September.
	for _, row := range records(t, analyse(t, a, analysis.Request{Name: "extremes", Season: "summer"}), "periods") {
		if row["from"].(string) < "2023-06-01" || row["to"].(string) > "2023-09-01 01" {
			t.Errorf("%v is not within the summer", row)
		}
	}
}

func TestADailyAnalysisKeepsWholeDaysInAnyZone(t *testing.T) {
	for _, name := range []string{"UTC", "Europe/Amsterdam", "Australia/Sydney", "America/Denver"} {
		zone, err := time.LoadLocation(name)
		storetest.Must(t, err)
		onTheWall := func(t time.Time) float64 { return byMonth(t.In(zone)) }
		a := runAndOpen(t, build(t, made{step: time.Hour, from: 2, to: 25, meters: meters{data.ImportLow: onTheWall}}))
		result := analyse(t, a, analysis.Request{Name: "temperature", DayType: "weekend", Zone: name})
		wantFacts(t, result, map[string]float64{"use": 11 * 24})
		if days := records(t, result, "days"); len(days) != 6 {
			t.Errorf("in %s, three weekends have %d days", name, len(days))
		}
	}
}

func TestADayHasTheHoursOfTheWall(t *testing.T) {
	a := runAndOpen(t, build(t, made{step: time.Hour, from: 80, to: 310, meters: meters{data.ImportLow: steady(2)}}))
	for unit, want := range map[string]map[string]float64{
		"kWh": {"2023-03-25": 48, "2023-03-26": 46, "2023-10-29": 50},
		"kW":  {"2023-03-25": 2, "2023-03-26": 2, "2023-10-29": 2},
	} {
		got := map[any]any{}
		for _, row := range records(t, analyse(t, a, analysis.Request{Name: "temperature", Unit: unit}), "days") {
			got[row["day"]] = row["value"]
		}
		for day, value := range want {
			if !agrees(got[day], value) {
				t.Errorf("%s has %v %s, want %v", day, got[day], unit, value)
			}
		}
	}
}

func TestTheShareImputedAndTheBalanceAreOfTheChosenTimes(t *testing.T) {
	home := made{to: 7, meters: meters{data.ImportLow: steady(2)}}
	gapOnSaturday := home
	gapOnSaturday.spoil = blank(at(6, 0), at(6, 12))
	a := runAndOpen(t, build(t, home, gapOnSaturday))
	for dayType, days := range map[string]float64{"weekday": 5, "weekend": 2} {
		result := analyse(t, a, analysis.Request{Name: "balance", DayType: dayType, Zone: "UTC"})
		for _, row := range records(t, result, "meters") {
			if !agrees(row["rise_of_readings"], 48*days) || !agrees(row["sum_of_diffs"], 48*days) {
				t.Errorf("%s: %v, want %v kWh", dayType, row, 48*days)
			}
		}
		if isImputed := result.Imputed > 0; isImputed != (dayType == "weekend") {
			t.Errorf("%s: %v is imputed", dayType, result.Imputed)
		}
	}
}

// withColdStation moves project 2 to a station at which it is always −20 °C.
func withColdStation(t *testing.T, folders store.Folders) store.Folders {
	folders.Stations = filepath.Join(t.TempDir(), "stations.csv")
	storetest.Must(t, os.WriteFile(folders.Stations, []byte("ProjectIdBSV,Nummer\n2,280\n"), 0o666))
	weather := []byte("# STN,YYYYMMDD,HH,T\n")
	for hour := newYear; hour.Year() == newYear.Year(); hour = hour.Add(time.Hour) {
		weather = fmt.Appendf(weather, "280,%s,%d,-200\n", hour.Format("20060102"), hour.Hour()+1)
	}
	storetest.Must(t, os.WriteFile(filepath.Join(folders.Weather, "280.txt"), weather, 0o666))
	return folders
}

func TestAMeanHasOneWeatherAndAHomeByItselfItsOwn(t *testing.T) {
	mild := made{to: 4, meters: meters{data.ImportLow: steady(1)}}
	cold := made{project: 2, to: 4, meters: meters{data.ImportLow: steady(3)}}
	a := runAndOpen(t, withColdStation(t, build(t, mild, cold)))
	wantFacts(t, analyse(t, a, analysis.Request{Name: "peaks", When: "Temperatuur < -5"}), map[string]float64{"peak": 2})
	alone := analyse(t, a, analysis.Request{Name: "balance", When: "Temperatuur < -5"})
	if fmt.Sprint(alone.Households) != "[2]" || len(records(t, alone, "homes")) != 1 {
		t.Errorf("it was that cold in homes %v", alone.Households)
	}
}

// numbersOf leaves out the words that only repeat the request.
func numbersOf(t *testing.T, result *analysis.Result) string {
	var tables []any
	for _, table := range result.Tables {
		tables = append(tables, table.Records())
	}
	content, err := json.Marshal(tables)
	storetest.Must(t, err)
	return string(content)
}

func TestNoAnalysisIgnoresAChoice(t *testing.T) {
	storetest.Long(t)
	a := demo(t, synth.Size{Households: 8, Projects: 2, Days: 250, Seed: 1})
	for _, known := range analysis.All() {
		plain, err := analysis.Run(t.Context(), a, analysis.Request{Name: known.Name}, nil)
		if err != nil {
			t.Logf("%s needs more than the demo has: %v", known.Name, err)
			continue
		}
		for _, request := range []analysis.Request{
			{Season: "winter"}, {DayType: "weekday"}, {When: "Temperatuur < 12"}, {Step: time.Hour}, {By: "Oppervlakte"},
		} {
			request.Name = known.Name
			checkHeeded(t, a, request, plain, len(known.Refused(request)) > 0)
		}
	}
}

func checkHeeded(t *testing.T, a *audit.Audit, request analysis.Request, plain *analysis.Result, isRefused bool) {
	result, err := analysis.Run(t.Context(), a, request, nil)
	switch {
	case isRefused:
		if err == nil {
			t.Errorf("%+v is not refused", request)
		}
	case err != nil:
		t.Errorf("%+v: %v", request, err)
	case len(result.Figures) == 0:
		t.Errorf("%+v has no figure", request)
	case request.Step != 0:
		// Sums over days are the same at any step.
		if result.Steps[0] < request.Step {
			t.Errorf("%+v has steps of %v", request, result.Steps)
		}
	case numbersOf(t, result) == numbersOf(t, plain):
		t.Errorf("%+v changes nothing", request)
	}
}
