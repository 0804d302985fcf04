package analog

import (
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

func needsSun(m data.Meter) bool { return m == data.Solar || m.IsExport() }

// isDark reports whether a flow needs the sun, and nothing shows that it shines in a row.
// Unlike [worker.isLit] it asks only the neighbours and the other meters, and not the home's own days.
func (w *worker) isDark(row int) bool {
	switch w.flow.index {
	case solarFlow:
		return !(w.flow.neighbours(row) > 0 || w.now(exportFlow, row) > 0)
	case exportFlow:
		return !(w.flow.neighbours(row) > 0 || w.flows[solarFlow].filled(row) > 0)
	}
	return false
}

// isLit reports whether a flow that needs the sun can rise in a row.
func (w *worker) isLit(row int) bool {
	const faint = 500 // the limit ÷ this is 23 W, which an inverter can show in the dark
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
func (w *worker) keepToDaylight(id data.Meter, gap *impute.Gap) {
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
	if len(dark) == 0 {
		return
	}
	if gap.Closed() && !w.moveToDaylight(id, gap) {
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
func (w *worker) moveToDaylight(id data.Meter, gap *impute.Gap) bool {
	m := &w.meters[id]
	var lit []int
	w.fill = w.fill[:0]
	for row := gap.From; row < gap.To; row++ {
		keepsFill := m.Filled[row] > 0 && m.mayRise[row]
		if keepsFill || m.Filled[row] == 0 && w.tariffs.allows(id, row) && w.isLit(row) {
			lit = append(lit, row)
			w.fill = append(w.fill, m.Filled[row])
		}
	}
	if gap.Jump > m.Limit*float64(len(lit)) {
		return false
	}
	mean := gap.Jump / float64(len(lit))
	if !scaleTo(w.fill, gap.Jump) {
		data.Fill(w.fill, mean)
	}

	_, peakBefore := data.Extremes(m.Filled[gap.From:gap.To])
	ceiling := min(max(w.flow.record, peakBefore, mean), m.Limit)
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
