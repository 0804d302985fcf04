package analysis_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/analysis"
)

// heated homes draw 1 kW at 0 °C and 0.05 kW less for each degree warmer, and 2 kW more from 18:00 to 18:15.
// Every other one has steps of five minutes.
func heated(count, from, to int) (homes []made) {
	use := func(t time.Time) float64 {
		heating := max(1-0.05*outdoors(t), 0)
		if t.Hour() == 18 && t.Minute() < 15 {
			return heating + 2
		}
		return heating
	}
	for i := range count {
		step := []time.Duration{15 * time.Minute, data.BaseStep}[i%2]
		homes = append(homes, made{project: 1 + i%2, step: step, from: from, to: to, meters: meters{data.ImportLow: use}})
	}
	return homes
}

func TestDesignPeakOfHomesThatAllPeakTogether(t *testing.T) {
	late := heated(1, 30, 56)[0]
	late.project = 3
	a := runAndOpen(t, build(t, append(heated(10, 0, 56), late)...))
	result := analyse(t, a, analysis.Request{Name: "design-peak", Sizes: "250, 10,10", Zone: "UTC"})
	wantFacts(t, result, map[string]float64{
		"peak_per_home": 3, "peak_of_group": 750, "a": 3, "b": 0, "rusck_g": 1,
		"coldest_day": 0, "peak_per_degree": 0.05, "design_peak_per_home": 3.5,
	})
	rows := records(t, result, "sizes")
	if len(rows) != 2 || !agrees(rows[0]["homes"], 10.0) || !agrees(rows[1]["high"], 3.0) || result.Homes != 10 {
		t.Errorf("%d homes give %v", result.Homes, rows)
	}
	wantNotes(t, result, "-10 °C is colder than anything measured", "a whole year's can be higher", "00:00: 1 home (11)")

	mild := analyse(t, a, analysis.Request{Name: "design-peak", DesignTemperature: new(2.0)})
	wantFacts(t, mild, map[string]float64{"design_peak_per_home": 3})
	if slices.ContainsFunc(mild.Notes, func(note string) bool { return strings.Contains(note, "colder than anything") }) {
		t.Errorf("2 °C was measured: %q", mild.Notes)
	}

	for want, request := range map[string]analysis.Request{
		"needs 10 homes":             {Where: "HuisIdBSV < 10"},
		"needs a week":               {Period: data.Period{First: data.StampOf(at(3, 0)), Last: data.StampOf(at(8, 0))}},
		"whole numbers of homes":     {Sizes: "10,0"},
		"the design temperature":     {DesignTemperature: new(263.0)},
		"has the meters for it":      {Variable: "export"},
		"at most 50 sizes of groups": {Sizes: strings.Repeat("1,", 51)},
	} {
		request.Name = "design-peak"
		if _, err := analysis.Run(t.Context(), a, request, nil); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestDesignPeakIsLessSureWhereThePeakIsImputed(t *testing.T) {
	// The homes are alike, so that all doubt is that of the fills. The last has no readings around the peak.
	use := func(t time.Time) float64 {
		if t.Equal(at(14, 18)) {
			return 3
		}
		return 0.2 + 2*scattered(t, 37)
	}
	homes := slices.Repeat([]made{{to: 28, meters: meters{data.ImportLow: use}}}, 10)
	homes[9].spoil = blank(at(14, 17), at(14, 20))
	result := analyse(t, runAndOpen(t, build(t, homes...)), analysis.Request{Name: "design-peak"})
	facts := result.Facts
	if facts["sample_peak_low"] > 2.99 || !agrees(facts["peak_per_home_low"], facts["sample_peak_low"]) {
		t.Errorf("the range is not in the interval: %v", facts)
	}
}

func TestDesignPeakTellsWhatWasNotMeasured(t *testing.T) {
	homes := make([]made, 10)
	for i := range homes {
		homes[i] = made{to: 8, meters: meters{data.ImportLow: peaking(4, at(3, 18))}}
	}
	homes[0].spoil = blank(at(3, 17.75), at(3, 18.5))
	a := runAndOpen(t, build(t, homes...))
	for _, measuredOnly := range []bool{false, true} {
		result := analyse(t, a, analysis.Request{Name: "design-peak", MeasuredOnly: measuredOnly})
		// Filled, the home draws what the others do. Left out, it stands in with its own highest, 0.5 kW.
		want := map[string]float64{"sample_peak": 4, "sample_peak_imputed_percent": 10}
		if measuredOnly {
			want = map[string]float64{"sample_peak": 3.65, "sample_peak_imputed_percent": 100 * 0.5 / 36.5}
		}
		wantFacts(t, result, want)
		wantNotes(t, result, "no peak at -10 °C")
	}
}

func TestDesignPeakCountsOnlyTheHomesThatItKeeps(t *testing.T) {
	homes := make([]made, 12)
	for i := range homes {
		homes[i] = made{to: 12, meters: meters{data.ImportLow: peaking(4+float64(i)/10, at(9, 18))}}
	}
	homes[0].to = 5   // which lacks the peak
	homes[1].from = 1 // which has it
	result := analyse(t, runAndOpen(t, build(t, homes...)), analysis.Request{Name: "design-peak"})
	wantNotes(t, result, "without 1 home (2), and each step is the mean of at most 11 homes")
}
