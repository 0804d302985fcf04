package analysis_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform/analysis"
)

// cycling runs at 1.8 kW for the last minutes of each cycle, and else draws its standby.
func cycling(minutes, cycle int, standbyKW float64) power {
	return func(t time.Time) float64 {
		if int(t.Sub(newYear).Minutes())%cycle >= cycle-minutes {
			return 1.8
		}
		return standbyKW
	}
}

// boosting is 2 kW from 02:00 to 03:00, once in some days.
func boosting(days int) power {
	return func(t time.Time) float64 {
		if t.Hour() == 2 && t.YearDay()%days == 0 {
			return 2
		}
		return 0
	}
}

func pumpHome(pump, booster power) made {
	return made{step: data.BaseStep, to: 28, meters: meters{data.HeatPump: pump, data.Booster: booster}}
}

func TestWhatStandsOutInAHeatPump(t *testing.T) {
	gappy := pumpHome(cycling(60, 240, 0.02), boosting(7))
	gappy.spoil = blank(at(10, 0), at(12, 0))
	hourly := pumpHome(cycling(60, 180, 0.02), boosting(7))
	hourly.step = time.Hour
	hourly.project = 2
	a := runAndOpen(t, build(t,
		pumpHome(cycling(40, 120, 0.02), boosting(7)),
		pumpHome(cycling(10, 30, 0.02), boosting(7)),
		pumpHome(cycling(45, 180, 0.02), boosting(1)),
		pumpHome(cycling(30, 120, 0.15), boosting(7)),
		gappy, hourly))
	result := analyse(t, a, analysis.Request{Name: "heat-pump"})

	want := []map[string]any{
		{"starts": 28 * 12.0, "starts_per_day": 12.0, "median_run_minutes": 40.0, "standby_w": 20.0, "stands_out": nil},
		{"starts_per_day": 48.0, "median_run_minutes": 10.0, "stands_out": "short cycles"},
		{"backup_percent": 100 * 2 / (2 + 6*1.8 + 18*0.02), "stands_out": "backup element"},
		{"standby_w": 150.0, "stands_out": "heat pump standby"},
		// The two days that were filled in have no runs, and are not among the days.
		{"days": 26.0, "starts": 26 * 6.0, "starts_per_day": 6.0, "stands_out": nil},
		{"starts": nil, "standby_w": 20.0, "stands_out": nil},
	}
	for i, row := range records(t, result, "homes") {
		for column, value := range want[i] {
			if !agrees(row[column], value) {
				t.Errorf("home %d: %s is %v, want %v", i+1, column, row[column], value)
			}
		}
	}
	duties := records(t, result, "duties")
	if !agrees(duties[0]["legionella_runs"], 4.0) || duties[0]["legionella_time"] != "Sat 03:00" ||
		duties[2]["legionella_runs"] != nil {
		t.Errorf("a weekly booster gives %v, and a nightly one %v", duties[0], duties[2])
	}
	inWaste := []string{"2 short cycles", "3 backup element", "4 heat pump standby"}
	if got := findings(t, a); !slices.Equal(got, inWaste) {
		t.Errorf("the waste check has %q, want %q", got, inWaste)
	}
}

func TestFineDataShowsWhatAStepHides(t *testing.T) {
	const days = 4
	// Two minutes in each five look like a steady load in the table.
	pump := cycling(2, 5, 0.02)
	for factor, want := range map[float64]string{1: "30s 288", 1000: "5min 0"} {
		folders := build(t, made{step: data.BaseStep, to: days, meters: meters{data.HeatPump: steady(0.4*1.8 + 0.6*0.02)}})
		fine, err := store.CreateFine(folders.FinePath(1), []string{data.HeatPump.Rate()})
		storetest.Must(t, err)
		for day := range days {
			var rates data.FineValues
			for start := at(day, 0); start.Before(at(day+1, 0)); start = start.Add(30 * time.Second) {
				rates.Add(data.StampOf(start.Add(30*time.Second)), factor*pump(start), 30*time.Second)
			}
			storetest.Must(t, fine.AddDay([]data.FineValues{rates}))
		}
		storetest.Must(t, fine.Close())

		row := records(t, analyse(t, runAndOpen(t, folders), analysis.Request{Name: "heat-pump"}), "homes")[0]
		if got := fmt.Sprint(row["step"], " ", row["starts_per_day"]); got != want {
			t.Errorf("with fine data that is %v times the table: got %s, want %s", factor, got, want)
		}
	}
}
