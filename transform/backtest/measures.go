package backtest

import (
	"math"
	"strconv"

	"github.com/etd-explorer/etd/data"
)

// Measure is one way to judge the fills, with its value for each method. Errors are a percentage of the true values.
type Measure struct {
	// Name is for files and JSON, and Title for a narrow column.
	Name, Title, Unit string
	// Relative is for a multiple of the ETD method's error. OfProject needs all of a project's homes.
	Relative, OfProject bool

	// Values are null where there is nothing to compare with.
	Values [NumMethods]float64
	// Short has them without their unit, and with as many decimals as fit in four characters.
	Short [NumMethods]string
	// Best is the method that is visibly better than both others, or -1.
	Best int
}

// definition says how to make a Measure, which it has without the values.
type definition struct {
	Measure
	value    func(score) float64
	ideal    float64
	decimals int
}

func stepError(s score) float64     { return 100 * s.step / s.truth }
func durationError(s score) float64 { return 100 * s.duration / s.truth }

var definitions = []definition{{
	Measure: Measure{Name: "step_error", Title: "Step", Unit: "%"},
	value:   stepError, decimals: 1,
}, {
	Measure: Measure{Name: "step_vs_etd", Title: "vs etd", Unit: "×", Relative: true},
	value:   stepError, decimals: 2,
}, {
	Measure: Measure{Name: "duration_error", Title: "Duration", Unit: "%"},
	value:   durationError, decimals: 1,
}, {
	Measure: Measure{Name: "duration_vs_etd", Title: "vs etd", Unit: "×", Relative: true},
	value:   durationError, decimals: 2,
}, {
	Measure: Measure{Name: "peak_kept", Title: "Peak kept"},
	value:   func(s score) float64 { return s.filledPeaks / s.truePeaks }, ideal: 1, decimals: 2,
}, {
	Measure: Measure{Name: "project_mean_error", Title: "Proj mean", Unit: "%", OfProject: true},
	value:   func(s score) float64 { return s.mean.percent() }, decimals: 2,
}, {
	Measure: Measure{Name: "project_daily_peak_error", Title: "Day peak", Unit: "%", OfProject: true},
	value:   func(s score) float64 { return s.dailyPeak.percent() }, decimals: 2,
}, {
	Measure: Measure{Name: "project_peak_error", Title: "Top peak", Unit: "%", OfProject: true},
	value:   func(s score) float64 { return s.peak.percent() }, decimals: 2,
}}

func (d definition) measureOf(all *scores) Measure {
	m := d.Measure
	for method, s := range all {
		v := d.value(s)
		if d.Relative {
			v /= d.value(all[ETD])
		}
		if !data.IsFinite(v) {
			v = data.Null()
		}
		m.Values[method] = v
		m.Short[method] = d.short(v)
	}
	m.Best = -1
	for method := range all {
		if d.beatsOthers(&m, method) {
			m.Best = method
		}
	}
	return m
}

func (d definition) beatsOthers(m *Measure, method int) bool {
	off := math.Abs(m.Values[method] - d.ideal)
	for other, v := range m.Values {
		isBeaten := off < math.Abs(v-d.ideal) && m.Short[method] != m.Short[other]
		if other != method && !isBeaten {
			return false
		}
	}
	return true
}

func (d definition) format(v float64) string { return strconv.FormatFloat(v, 'f', d.decimals, 64) }

func (d definition) short(v float64) string {
	const width = 4
	if data.IsNull(v) {
		return "-"
	}
	for d.decimals > 0 && len(d.format(v)) > width {
		d.decimals--
	}
	return d.format(v)
}
