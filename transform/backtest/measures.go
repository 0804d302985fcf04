package backtest

import (
	"math"
	"strconv"

	"github.com/etd-explorer/etd/data"
)

// Figure is one measure of the fills, for each method. Errors are a percentage of the true values.
type Figure struct {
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

// measure says how to make a Figure, which it has without the values.
type measure struct {
	Figure
	value    func(score) float64
	ideal    float64
	decimals int
}

func stepError(s score) float64     { return 100 * s.step / s.truth }
func durationError(s score) float64 { return 100 * s.duration / s.truth }

var measures = []measure{{
	Figure: Figure{Name: "step_error", Title: "Step", Unit: "%"},
	value:  stepError, decimals: 1,
}, {
	Figure: Figure{Name: "step_vs_etd", Title: "vs etd", Unit: "×", Relative: true},
	value:  stepError, decimals: 2,
}, {
	Figure: Figure{Name: "duration_error", Title: "Duration", Unit: "%"},
	value:  durationError, decimals: 1,
}, {
	Figure: Figure{Name: "duration_vs_etd", Title: "vs etd", Unit: "×", Relative: true},
	value:  durationError, decimals: 2,
}, {
	Figure: Figure{Name: "peak_kept", Title: "Peak kept"},
	value:  func(s score) float64 { return s.filledPeaks / s.truePeaks }, ideal: 1, decimals: 2,
}, {
	Figure: Figure{Name: "project_mean_error", Title: "Proj mean", Unit: "%", OfProject: true},
	value:  func(s score) float64 { return s.mean.percent() }, decimals: 2,
}, {
	Figure: Figure{Name: "project_daily_peak_error", Title: "Day peak", Unit: "%", OfProject: true},
	value:  func(s score) float64 { return s.dailyPeak.percent() }, decimals: 2,
}, {
	Figure: Figure{Name: "project_peak_error", Title: "Top peak", Unit: "%", OfProject: true},
	value:  func(s score) float64 { return s.peak.percent() }, decimals: 2,
}}

func (m measure) figureOf(all *scores) Figure {
	f := m.Figure
	for method, s := range all {
		v := m.value(s)
		if m.Relative {
			v /= m.value(all[ETD])
		}
		if !data.IsFinite(v) {
			v = data.Null()
		}
		f.Values[method] = v
		f.Short[method] = m.short(v)
	}
	f.Best = -1
	for method := range all {
		if m.beatsOthers(&f, method) {
			f.Best = method
		}
	}
	return f
}

func (m measure) beatsOthers(f *Figure, method int) bool {
	off := math.Abs(f.Values[method] - m.ideal)
	for other, v := range f.Values {
		isBeaten := off < math.Abs(v-m.ideal) && f.Short[method] != f.Short[other]
		if other != method && !isBeaten {
			return false
		}
	}
	return true
}

func (m measure) format(v float64) string { return strconv.FormatFloat(v, 'f', m.decimals, 64) }

func (m measure) short(v float64) string {
	const width = 4
	if data.IsNull(v) {
		return "-"
	}
	for m.decimals > 0 && len(m.format(v)) > width {
		m.decimals--
	}
	return m.format(v)
}
