package analysis_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/analysis"
)

func noonSun(t time.Time) float64 { return 2 * max(1-math.Abs(float64(t.Hour())-12)/4, 0) }

func kWhBetween(rate power, fromDay, toDay int) (kWh float64) {
	for hour := 24 * fromDay; hour < 24*toDay; hour++ {
		kWh += rate(at(0, float64(hour)))
	}
	return kWh
}

// lateHome has a device that runs from one day on, and whose meter has no readings, or stands still, until July.
func lateHome(device data.Meter, rate power, runsFrom int, standsStill bool) made {
	own := func(t time.Time) float64 {
		if t.Before(at(runsFrom, 0)) {
			return 0
		}
		return rate(t)
	}
	net := func(t time.Time) float64 {
		use := 0.25 + 0.001*float64(t.Hour())
		if device == data.Solar {
			return use - own(t)
		}
		return use + own(t)
	}
	home := made{step: time.Hour, to: 365, meters: meters{
		device:         own,
		data.ImportLow: func(t time.Time) float64 { return max(net(t), 0) },
		data.ExportLow: func(t time.Time) float64 { return max(-net(t), 0) },
	}}
	home.spoil = func(m data.Meter, t time.Time, reading float64) float64 {
		switch {
		case m != device || !t.Before(at(181, 0)):
			return reading
		case standsStill:
			return 1000
		}
		return data.Null()
	}
	return home
}

func TestADeviceThatCameInJulyIsInTheNormalYearOnly(t *testing.T) {
	for _, c := range []struct {
		device      data.Meter
		quantity    string
		rate        power
		runsFrom    int
		standsStill bool
	}{
		{data.Solar, "pv", noonSun, 181, false},
		{data.Solar, "pv", noonSun, 181, true},
		{data.HeatPump, "heat_pump", heating, 181, false},
		{data.HeatPump, "heat_pump", heating, 181, true},
		{data.HeatPump, "heat_pump", heating, 0, false}, // only its meter came in July
	} {
		a := runAndOpen(t, build(t, lateHome(c.device, c.rate, c.runsFrom, c.standsStill)))
		result := analyse(t, a, analysis.Request{Name: "statement"})
		for _, row := range records(t, result, "quantities") {
			if row["quantity"] != c.quantity {
				continue
			}
			total, _ := row["total"].(float64)
			want := kWhBetween(c.rate, c.runsFrom, 365)
			saysSo := strings.Contains(fmt.Sprint(row["remark"]), "of 2023-07-01 all year")
			if !(math.Abs(total/want-1) < 0.01) || saysSo != (c.runsFrom > 0) {
				t.Errorf("%v from day %d: got %v, want %.0f kWh", c.device, c.runsFrom, row, want)
			}
			normal, _ := row["normal"].(float64)
			if want := kWhBetween(c.rate, 0, 365); !(math.Abs(normal/want-1) < 0.05) {
				t.Errorf("%v from day %d: the normal year is %.0f kWh, want %.0f", c.device, c.runsFrom, normal, want)
			}
		}
	}
}
