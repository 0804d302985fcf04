package analog

import (
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// fallBack improves the ETD's fill of a gap that the home has too few days to borrow for.
// A gap without a jump that counts gets an estimate, and never zeros.
func (w *worker) fallBack(id data.Meter, gap impute.Gap) {
	m := &w.meters[id]
	if w.flow.highest == 0 || data.IsNull(gap.Jump) {
		return
	}
	filled := m.Filled[gap.From:gap.To]
	w.fill = append(w.fill[:0], filled...)
	switch {
	case !gap.Closed():
		w.estimateRows(id, gap)
	case gap.Method&data.LinearFill != 0 && gap.Rows() > w.hour:
		w.followUsualDay(id, gap)
	}
	if !gap.Closed() || !needsSun(id) || gap.Method&data.LinearFill != 0 {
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
	const farthest = 45 // days
	sum := 0.0
	days := 0
	for away := w.day; away <= farthest*w.day && days < fewestDays; away += w.day {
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
func (w *worker) estimateRows(id data.Meter, gap impute.Gap) {
	m := &w.meters[id]
	var around []float64
	for away := 1; away <= w.day; away++ {
		around = append(around, w.flow.past(gap.From-away), w.flow.past(gap.To-1+away))
	}
	sum, known := data.Sum(around)
	for i := range w.fill {
		row := gap.From + i
		estimates := data.SkipNulls([]float64{w.usual(row), w.flow.neighbours(row), sum / float64(max(known, 1))})
		w.fill[i] = min(estimates[0], m.Limit)
		if !w.tariffs.allows(id, row) {
			w.fill[i] = 0
		}
	}
}

// followUsualDay gives a jump that no neighbour shapes the course of the one or two days that the home has.
func (w *worker) followUsualDay(id data.Meter, gap impute.Gap) {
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

func needsSun(m data.Meter) bool { return m == data.Solar || m.IsExport() }

// isLit reports whether a flow that needs the sun can rise in a row.
func (w *worker) isLit(row int) bool {
	const faint = 500 // times below the limit: 23 W, which an inverter can show in the dark
	shows := func(v float64) bool { return v > w.flow.meters[0].Limit/faint }
	switch {
	case w.flow.daylight.Shines(row) || shows(w.flow.neighbours(row)):
		return true
	case w.flow.index == solarFlow:
		return false // export may come from a battery
	}
	return w.flows[solarFlow].filled(row) > 0
}

// keepToDaylight takes a fill out of the night. A jump goes to the gap's other rows, if they can hold it.
func (w *worker) keepToDaylight(id data.Meter, gap impute.Gap) {
	m := &w.meters[id]
	var dark []int
	for row := gap.From; row < gap.To; row++ {
		if m.mayRise[row] && !w.isLit(row) {
			m.mayRise[row] = false
			if m.Filled[row] > 0 {
				dark = append(dark, row)
			}
		}
	}
	if len(dark) == 0 || gap.Closed() && !w.moveToDaylight(id, gap) {
		return
	}
	for _, row := range dark {
		m.Filled[row] = 0
	}
	for row := gap.From; row < gap.To; row++ {
		if !data.IsNull(m.Filled[row]) {
			m.Methods[row] |= data.Analog
		}
	}
}

// moveToDaylight raises the lit rows of a closed gap to its whole jump, and reports whether they can hold that.
func (w *worker) moveToDaylight(id data.Meter, gap impute.Gap) bool {
	m := &w.meters[id]
	var lit []int
	w.fill = w.fill[:0]
	for row := gap.From; row < gap.To; row++ {
		if m.Filled[row] > 0 && m.mayRise[row] || m.Filled[row] == 0 && w.tariffs.allows(id, row) && w.isLit(row) {
			lit = append(lit, row)
			w.fill = append(w.fill, m.Filled[row])
		}
	}
	if gap.Jump > m.Limit*float64(len(lit)) {
		return false
	}
	if !scaleTo(w.fill, gap.Jump) {
		data.Fill(w.fill, gap.Jump/float64(len(lit)))
	}
	_, before := data.Extremes(m.Filled[gap.From:gap.To])
	ceiling := min(max(w.flow.record, before, gap.Jump/float64(len(lit))), m.Limit)
	if w.flow.highest == 0 {
		ceiling = m.Limit
	}
	if slices.Max(w.fill) > ceiling {
		impute.CapAndRescale(w.fill, gap.Jump, ceiling)
	}
	for i, row := range lit {
		m.Filled[row] = data.Round10(w.fill[i])
		m.mayRise[row] = true
	}
	return true
}
