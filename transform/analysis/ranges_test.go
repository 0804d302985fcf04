package analysis_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/analysis"
)

// cooking is 0.3 kW, and 3 kW more for a quarter of an hour that differs from day to day.
func cooking(t time.Time) float64 {
	if t.Hour() == 18 && t.Minute() == 15*(t.YearDay()%4) {
		return 3.3 + 0.1*math.Sin(float64(t.YearDay()))
	}
	return 0.3
}

func TestARangeHoldsThePeakThatAFillFlattened(t *testing.T) {
	const day = 20
	home := made{to: 40, meters: meters{data.ImportLow: cooking}, spoil: blank(at(day, 12), at(day, 23))}
	a := runAndOpen(t, build(t, home))
	request := analysis.Request{Name: "peaks"}
	request.Period = data.Period{First: data.StampOf(at(day, 0)), Last: data.StampOf(at(day, 23.75))}
	truth := cooking(at(day, 18.25))

	// The published method spreads a lone home's gap evenly.
	result := analyse(t, a, request)
	if fact(t, result, "peak") > 0.5 || fact(t, result, "peak_high") < truth || fact(t, result, "peak_high") > 1.2*truth {
		t.Errorf("a hidden peak of %.2f kW gives %s", truth, result.Answer)
	}
	if !strings.Contains(result.Answer, "90% range") {
		t.Errorf("the answer has no range: %s", result.Answer)
	}

	request.MeasuredOnly = true
	wantFacts(t, analyse(t, a, request), map[string]float64{"peak": 0.3, "peak_low": 0.3, "peak_high": 0.3})
}

func TestOnlyAGapWithoutAJumpLeavesATotalInDoubt(t *testing.T) {
	sun := func(t time.Time) float64 {
		return max(math.Sin(float64(t.Hour()-6)*math.Pi/12), 0) * (1.5 + math.Sin(float64(t.YearDay())))
	}
	closed := made{to: 40, meters: meters{data.Solar: sun}, spoil: blank(at(20, 0), at(23, 0))}
	replaced := made{project: 2, to: 40, meters: meters{data.Solar: func(t time.Time) float64 { return 1.1 * sun(t) }}}
	replaced.spoil = func(m data.Meter, t time.Time, reading float64) float64 {
		if !t.Before(at(23, 0)) {
			return reading - 1000
		}
		return closed.spoil(m, t, reading)
	}
	var truth float64
	for hour := range 40 * 24 {
		truth += 1.1 * sun(at(0, float64(hour)))
	}

	rows := records(t, analyse(t, runAndOpen(t, build(t, closed, replaced)), analysis.Request{Name: "balance"}), "")
	if rows[0]["pv_low"] != rows[0]["pv_high"] {
		t.Errorf("a total that readings fix has a range: %v", rows[0])
	}
	if truth < rows[1]["pv_low"].(float64) || truth > rows[1]["pv_high"].(float64) {
		t.Errorf("a replaced meter's %.1f kWh lie outside the range: %v", truth, rows[1])
	}
}
