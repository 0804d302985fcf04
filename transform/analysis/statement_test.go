package analysis_test

import (
	"fmt"
	"math"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform/analysis"
)

// heating is 0.1 kW, and 0.05 more for each degree below 15 °C.
func heating(t time.Time) float64 { return 0.1 + 0.05*max(15-outdoors(t), 0) }

func heatedHome(from, to int) made {
	return made{step: time.Hour, from: from, to: to, meters: meters{
		data.HeatPump:  heating,
		data.ImportLow: func(t time.Time) float64 { return heating(t) + 0.25 },
	}}
}

func yearOfHeating() (kWh float64) {
	for day := range 365 {
		kWh += 24 * heating(at(day, 0))
	}
	return kWh
}

func TestAStatementGivesAVerdictOnlyWhereItCan(t *testing.T) {
	outage := heatedHome(0, 365)
	outage.spoil = blank(at(20, 0), at(60, 0))
	stopped := heatedHome(0, 365)
	stopped.spoil = blank(at(181, 0), at(400, 0))
	whole := heatedHome(0, 365)
	homes := []made{whole, outage, stopped, heatedHome(0, 181), heatedHome(120, 273), whole, whole}
	for i := range homes {
		homes[i].project = i + 1
		// Homes with the same data would be a fault.
		homes[i].meters = meters{data.HeatPump: heating, data.ImportLow: func(t time.Time) float64 {
			return heating(t) + 0.25 + 0.01*float64(i*t.Hour()%7)
		}}
	}
	folders := build(t, homes...)
	truth := yearOfHeating()
	stations := "ProjectIdBSV,Garantie\n"
	for i, share := range []float64{1.3, 0.7, 1.5, 0.5, 5, 1.01} {
		stations += fmt.Sprintf("%d,%.0f\n", i+1, share*truth)
	}
	folders.Stations = folders.Weather + ".csv"
	storetest.Must(t, os.WriteFile(folders.Stations, []byte(stations+"7,unknown\n"), 0o666))
	a := runAndOpen(t, folders)

	result := analyse(t, a, analysis.Request{Name: "statement", Variable: "heat pump and booster", Against: "garantie"})
	wantFacts(t, result, map[string]float64{"met": 2, "not_met": 2, "cannot_tell": 3})
	verdicts := []string{"met", "not met", "met", "not met", "cannot tell", "cannot tell", "cannot tell"}
	for i, row := range records(t, result, "years") {
		total, hasTotal := row["heat_pump"].(float64)
		isSummer := i == 4
		if row["verdict"] != verdicts[i] || hasTotal == isSummer || hasTotal && math.Abs(total/truth-1) > 0.001 {
			t.Errorf("got %v, want %s and %.0f kWh", row, verdicts[i], truth)
		}
	}

	_, err := analysis.Run(t.Context(), a, analysis.Request{Name: "statement", Against: "Belofte"}, nil)
	if err == nil || !strings.Contains(err.Error(), "Garantie") {
		t.Errorf("an unknown column gives %v", err)
	}
}

func TestAGuaranteeInAnotherUnitGivesNoVerdict(t *testing.T) {
	homes := []made{heatedHome(0, 365), heatedHome(0, 365), heatedHome(0, 365)}
	for i := range homes {
		homes[i].project = i + 1
		homes[i].meters = meters{data.ImportLow: func(t time.Time) float64 { return heating(t) + 0.1*float64(i) }}
	}
	folders := build(t, homes...)
	folders.Stations = folders.Weather + ".csv"
	stations := "ProjectIdBSV,Thousands,PerArea\n1,9.500,30\n2,950,50\n3,30,0\n"
	storetest.Must(t, os.WriteFile(folders.Stations, []byte(stations), 0o666))
	a := runAndOpen(t, folders)
	for column, want := range map[string]string{
		"Thousands": "[cannot tell not met not met]",
		"PerArea":   "[cannot tell cannot tell not met]",
	} {
		var verdicts []any
		for _, row := range records(t, analyse(t, a, analysis.Request{Name: "statement", Against: column}), "years") {
			verdicts = append(verdicts, row["verdict"])
		}
		if got := fmt.Sprint(verdicts); got != want {
			t.Errorf("against %s: got %s, want %s", column, got, want)
		}
	}
}

func TestAWinterAroundNewYearIsOneYear(t *testing.T) {
	// The weather is of 2023 alone, so the months before it have no temperature and do not count for the line.
	a := runAndOpen(t, build(t, heatedHome(-31, 151)))
	rows := records(t, analyse(t, a, analysis.Request{Name: "statement"}), "years")
	total, _ := rows[0]["heat_pump"].(float64)
	if len(rows) != 1 || rows[0]["year"] != "2022/23" || math.Abs(total/yearOfHeating()-1) > 0.001 {
		t.Errorf("got %v, want %.0f kWh", rows, yearOfHeating())
	}
}

func TestAGapThatNewYearCutsWidensTheTotal(t *testing.T) {
	home := heatedHome(-60, 365)
	home.meters[data.ImportLow] = func(t time.Time) float64 { return 1 + math.Sin(float64(t.Unix()/3600)/17) }
	widthWith := func(spoil func(data.Meter, time.Time, float64) float64) float64 {
		home.spoil = spoil
		result := analyse(t, runAndOpen(t, build(t, home)), analysis.Request{Name: "statement"})
		for _, row := range records(t, result, "quantities") {
			if row["year"] == "2023" && row["quantity"] == "net" {
				return row["total_high"].(float64) - row["total_low"].(float64)
			}
		}
		return data.Null()
	}
	within := widthWith(blank(at(10, 0), at(16, 0)))
	across := widthWith(blank(at(-3, 0), at(3, 0)))
	if within != 0 || !(across > 1) {
		t.Errorf("the interval is %v kWh wide with a gap within the year, and %v with one across its start", within, across)
	}
}

func TestAReadingADayIsEnoughForAStatement(t *testing.T) {
	for days, isEnough := range map[int]bool{1: true, 7: false} {
		home := heatedHome(0, 210)
		home.spoil = func(_ data.Meter, t time.Time, reading float64) float64 {
			if t.Hour() != 23 || t.YearDay()%days != 0 {
				return data.Null()
			}
			return reading
		}
		rows := records(t, analyse(t, runAndOpen(t, build(t, home)), analysis.Request{Name: "statement"}), "years")
		total, _ := rows[0]["heat_pump"].(float64)
		if isNear := math.Abs(total/yearOfHeating()-1) < 0.02; isNear != isEnough {
			t.Errorf("a reading every %d days gives %v, and the year has %.0f kWh", days, rows, yearOfHeating())
		}
	}
}

func TestWithoutWeatherAStatementGivesTheYearAsItWas(t *testing.T) {
	folders := build(t, made{step: time.Hour, from: -1, to: 366, meters: meters{data.ImportLow: steady(0.5)}})
	storetest.Must(t, os.RemoveAll(folders.Weather))
	result := analyse(t, runAndOpen(t, folders), analysis.Request{Name: "statement"})
	wantFacts(t, result, map[string]float64{"total": 0.5 * 24 * 365})
	if points := result.Figures[0].Lines[0]; len(points.Y) != 1 {
		t.Errorf("the plot has %v", points)
	}
}
