package tui

import (
	"testing"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform"
)

// homeFrom has 5-minute readings from an hour until the end of the third day.
// It uses what kW says in the step from a minute on.
func homeFrom(hour int, kW func(minute int) float64) []store.NamedColumn {
	var minutes []int
	var readings []float64
	total := 100.0
	for minute := 60 * hour; minute <= 3*24*60; minute += 5 {
		minutes = append(minutes, minute)
		readings = append(readings, total)
		total += kW(minute) / 12
	}
	return []store.NamedColumn{storetest.Minutes(minutes...), storetest.Floats(data.ImportLow.String(), readings...)}
}

// between is a power from one minute up to another, and 0.6 kW otherwise.
func between(from, to int, kW float64) func(int) float64 {
	return func(minute int) float64 {
		if minute >= from && minute < to {
			return kW
		}
		return 0.6
	}
}

func TestAnHourOfThePlotIsThatHour(t *testing.T) {
	for _, bins := range []data.Bins{data.ExactBins, data.FloorBins} {
		folders := storetest.Project(t, homeFrom(0, between(600, 660, 3)))
		_, err := transform.Run(t.Context(), transform.Options{Folders: folders, Method: transform.ETD, Bins: bins})
		storetest.Must(t, err)
		d := explore(t, folders, 84, 30).inUTC().press("enter", "enter")
		d.press("t", "2023-06-01 10:00", "enter")
		d.sees("1 Jun - 3 Jun 2023 · 45.6 kWh", "10:00-11:00", "mean 3 kW")
		d.press("l").sees("11:00-12:00", "mean 0.6 kW")

		d.press("7", "A", "Peaks", "enter", "enter").sees("[2 Plots]", "10:00-10:05", " 3 kW")
		d.press("h").sees("09:55-10:00", " 0.6 kW").press("l")
		d.press("3").sees("> 2023-06-01 10:05").press("2")
		d.press("D", "5min", "enter").sees("10:00-10:05", " 3 kW")
		d.press("u").sees("mean of 1 home", "10:00-10:05", " 3 kW")
		d.press("D", "60min", "enter")
		if bins == data.ExactBins {
			d.sees("10:00-11:00", " 3 kW")
		} else {
			d.sees("09:55-10:55", " 2.8 kW")
		}
	}
}

func TestADayOfTheCoverageIsThatDay(t *testing.T) {
	home := homeFrom(0, between(0, 0, 0))
	data.Fill(home[1].Floats()[289:576], data.Null()) // the readings within the second day
	d := explore(t, storetest.Project(t, home), 93, 30).inUTC().press("6", "n")
	d.sees("100% imputed on 2 Jun 2023; 1 day over 40%", "Fri 2 Jun 2023 00:00-01:00")
	d.press("t", "2023-06-03 00:00", "enter").sees("Sat 3 Jun 2023 00:00-01:00  measured", "0% imputed on 3 Jun 2023")
}

func TestAnEarlyHomeDoesNotMakeTheProjectsPlot(t *testing.T) {
	usual := homeFrom(24, between(1800, 1805, 1.8))
	d := explore(t, storetest.Project(t, homeFrom(0, between(600, 660, 9)), usual, usual, usual), 120, 30)
	d.press("enter", "enter", "u", "P").sees("preview", "mean of up to 4 homes", "peak 1.5 kW")
	d.press("r", "2", "P").seesNo("preview").sees("mean of up to 4 homes", "peak 1.5 kW")
	d.press("t", "2023-06-01 12:00", "enter").sees("1 home  measured")
	d.press("y").sees("1 of 4 have a value", "in the file", "0.75 kWh")
}

func TestAnalyseWaitsForTheChosenMethod(t *testing.T) {
	d := explore(t, twoHomes(t), 120, 30).press("r", "7").sees("method analog")
	d.press("M").sees("method etd is chosen").press("r", "7").sees("method etd ·")
}
