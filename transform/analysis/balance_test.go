package analysis_test

import (
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/analysis"
	"github.com/etd-explorer/etd/transform/audit"
)

func TestAMoveToOneRegisterIsNoDeviation(t *testing.T) {
	tariffs := made{to: 4, meters: meters{data.ImportHigh: steady(1), data.ImportLow: steady(1.5)}}
	moved := made{to: 4, meters: meters{
		data.ImportHigh: steady(1), data.ImportLow: steady(1), data.ImportSingle: steady(2),
	}}
	moved.spoil = func(m data.Meter, t time.Time, reading float64) float64 {
		if m == data.ImportSingle {
			return blank(at(-1, 0), at(2, 0))(m, t, reading)
		}
		return blank(at(2, 0), at(9, 0))(m, t, reading)
	}
	result := analyse(t, runAndOpen(t, build(t, moved, tariffs)), analysis.Request{Name: "balance"})
	if row := records(t, result, "homes")[0]; !agrees(row["deviation_kwh"], 0.0) {
		t.Errorf("got %v, though readings tell all that the home used", row)
	}
}

func TestPVIsCertainBeforeThePanelsWereLaid(t *testing.T) {
	own := func(t time.Time) float64 {
		if t.Before(at(181, 0)) {
			return 0
		}
		return noonSun(t)
	}
	home := made{step: time.Hour, to: 365, meters: meters{
		data.Solar:     own,
		data.ImportLow: func(t time.Time) float64 { return max(0.3-own(t), 0) },
		data.ExportLow: func(t time.Time) float64 { return max(own(t)-0.3, 0) },
	}}
	home.spoil = func(m data.Meter, t time.Time, reading float64) float64 {
		if m == data.Solar {
			return blank(at(-1, 0), at(181, 0))(m, t, reading)
		}
		return reading
	}
	neighbour := made{step: time.Hour, to: 365, meters: meters{data.Solar: noonSun}}
	options := transform.Options{Folders: build(t, home, neighbour), Method: transform.Analog}
	_, err := transform.Run(t.Context(), options)
	storetest.Must(t, err)
	a, err := audit.Open(options)
	storetest.Must(t, err)
	row := records(t, analyse(t, a, analysis.Request{Name: "balance"}), "homes")[0]
	if want := 184 * 8.0; !agrees(row["pv_low"], want) || !agrees(row["pv_high"], want) {
		t.Errorf("got %v, want %v kWh", row, want)
	}
}
