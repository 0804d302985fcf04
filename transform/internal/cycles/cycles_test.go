package cycles_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform/internal/cycles"
)

func powerOf(step time.Duration, kW []float64) cycles.Power {
	return cycles.Power{KW: kW, Starts: data.Grid{Start: storetest.Start, Step: step, Len: len(kW)}}
}

func TestRuns(t *testing.T) {
	// A run is its minutes, after a ? if its start was not seen and before one if its end was not.
	for text, want := range map[string]string{
		"0 2 2 2 0 0 2 0":       "15 5",
		"0 1 2 2 1 0":           "15",
		"0 2 2 2 .8 2 2 2 0":    "15 17",
		"0 2 2 2 1.6 2 2 2 0":   "35",
		"2 2 2 0 2 2 - 2 2 2 0": "?15 10? ?15",
		"0 .15 .15 0 - 0":       "",
	} {
		var kW []float64
		for _, field := range strings.Fields(text) {
			v, err := strconv.ParseFloat(field, 64)
			if err != nil {
				v = data.Null()
			}
			kW = append(kW, v)
		}
		var got []string
		for _, run := range powerOf(data.BaseStep, kW).Runs(cycles.Levels{Running: 2, On: 0.2}) {
			words := fmt.Sprintf("%.0f", run.Minutes)
			if !run.HasStart {
				words = "?" + words
			}
			if !run.HasEnd {
				words += "?"
			}
			got = append(got, words)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestStandbyOfAMeterThatTicks(t *testing.T) {
	// 30 W is a tick of 10 Wh in every fourth step.
	p := powerOf(data.BaseStep, slices.Repeat([]float64{0, 0, 0, 0.12, 1.8, 1.8}, 48))
	if l := p.Levels(); l.Standby < 0.0299 || l.Standby > 0.0301 || len(p.Runs(l)) != 48 || p.IsCoarse() {
		t.Errorf("got %+v and %d runs", l, len(p.Runs(l)))
	}
}

func TestACoarseMeterIsNoCompressor(t *testing.T) {
	for name, c := range map[string]struct {
		pattern  []float64
		isCoarse bool
	}{
		"counts in 0.1 kWh":          {[]float64{0, 1.2, 0, 1.2, 1.2, 0, 0}, true},
		"updates each quarter":       {[]float64{0, 0, 2.5}, true},
		"starts each quarter":        {[]float64{0.02, 0.02, 1.8}, false},
		"has no standby and is fine": {[]float64{0, 0, 0, 1.8, 1.8}, false},
	} {
		if got := powerOf(data.BaseStep, slices.Repeat(c.pattern, 100)).IsCoarse(); got != c.isCoarse {
			t.Errorf("a meter that %s: got %v", name, got)
		}
	}
}

func TestOnlyAWeeklyTimerIsWeekly(t *testing.T) {
	weekly := func(weeks int, isOn func(hour int) bool) int {
		kW := make([]float64, weeks*168)
		for hour := range kW {
			if isOn(hour) {
				kW[hour] = 2
			}
		}
		p := powerOf(time.Hour, kW)
		return len(p.Weekly(p.Runs(p.Levels())))
	}
	random := rand.New(rand.NewPCG(1, 2))
	if got := weekly(20, func(hour int) bool { return hour%168 == 50 || hour%97 == 3 }); got != 20 {
		t.Errorf("20 weekly runs among others: got %d", got)
	}
	if got := weekly(20, func(hour int) bool { return hour%336 == 167 }); got != 10 {
		t.Errorf("10 fortnightly runs: got %d", got)
	}
	if got := weekly(20, func(hour int) bool { return hour%24 == 2 }); got != 0 {
		t.Errorf("nightly runs: got %d", got)
	}
	mistaken := 0
	for range 300 {
		chance := 0.1 * random.Float64()
		mistaken += min(weekly(2+random.IntN(20), func(int) bool { return random.Float64() < chance }), 1)
	}
	if mistaken > 3 {
		t.Errorf("%d of 300 homes with random runs have a timer", mistaken)
	}
}

func TestTheDaikinsStartsAtEachStep(t *testing.T) {
	watts := storetest.Read(t, storetest.Real(t, "heat_pumps", "daikin.parquet")).Floats("electric_w")
	// The manual and the notes of the analysis give what the longer steps lose.
	for step, want := range map[time.Duration]int{30 * time.Second: 68, 5 * time.Minute: 58, 15 * time.Minute: 46} {
		var kW []float64
		for own := range slices.Chunk(watts[1:], int(step/(30*time.Second))) {
			sum, count := data.Sum(own)
			kW = append(kW, sum/float64(count)/1000)
		}
		p := powerOf(step, kW)
		p.Bridge()
		if got := len(p.Runs(p.Levels())); got != want {
			t.Errorf("at %v: %d starts, want %d", step, got, want)
		}
	}
}
