package analog

import (
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// fallBack improves the ETD's fill of a gap that the home has too few days to borrow for.
// A gap without a jump that counts gets an estimate, and never zeros.
func (w *worker) fallBack(id data.Meter, gap *impute.Gap) {
	m := &w.meters[id]
	if w.flow.highest == 0 || data.IsNull(gap.Jump) {
		return
	}
	filled := m.Filled[gap.From:gap.To]
	w.fill = append(w.fill[:0], filled...)
	switch {
	case !gap.Closed():
		w.estimateRows(id, gap)
	case gap.Method&data.LinearFill != 0 && gap.Rows() > w.rowsPerHour:
		w.followUsualDay(id, gap)
	}
	// The neighbours have the same sun, so their shape may take PV above what so short a history shows.
	followsTheirSun := gap.Closed() && needsSun(id) && gap.Method&data.LinearFill == 0
	if !followsTheirSun {
		w.capFill(gap, m.Limit)
	}
	if slices.Equal(w.fill, filled) {
		return
	}

	for i, v := range w.fill {
		row := gap.From + i
		if gap.Rejected() {
			m.Methods[row] = data.LimitAdjusted
		}
		m.Filled[row] = data.Round10(v)
		m.Methods[row] |= data.Analog
		m.mayRise[row] = v > 0
	}
}

// usual is the flow's mean at a row's time on the few nearest days that have one, or null.
func (w *worker) usual(row int) float64 {
	const farthest = 45 // days, which is half a season
	sum := 0.0
	days := 0
	for away := w.rowsPerDay; away <= farthest*w.rowsPerDay && days < fewestDays; away += w.rowsPerDay {
		for _, other := range [...]int{row - away, row + away} {
			if v := w.flow.past(other); !data.IsNull(v) {
				sum += v
				days++
			}
		}
	}
	return sum / float64(days)
}

// estimateRows takes the home's usual day, or else the neighbours, or else the mean of the day on either side.
func (w *worker) estimateRows(id data.Meter, gap *impute.Gap) {
	m := &w.meters[id]
	var around []float64
	for away := 1; away <= w.rowsPerDay; away++ {
		around = append(around, w.flow.past(gap.From-away), w.flow.past(gap.To-1+away))
	}
	sum, known := data.Sum(around)
	meanAround := sum / float64(max(known, 1))

	for i := range w.fill {
		row := gap.From + i
		estimates := data.SkipNulls([]float64{w.usual(row), w.flow.neighbours(row), meanAround})
		w.fill[i] = min(estimates[0], m.Limit)
		if !w.tariffs.allows(id, row) {
			w.fill[i] = 0
		}
	}
}

// followUsualDay gives a jump that no neighbour shapes the course of the one or two days that the home has.
func (w *worker) followUsualDay(id data.Meter, gap *impute.Gap) {
	course := make([]float64, gap.Rows())
	for i := range course {
		if row := gap.From + i; w.tariffs.allows(id, row) {
			course[i] = w.usual(row)
		}
	}
	if !slices.ContainsFunc(course, data.IsNull) && scaleTo(course, gap.Jump) {
		copy(w.fill, course)
	}
}
