package analog

import (
	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// hadNoPanels reports a gap of PV or export in which the grid's meter shows that the home made nothing, as before its
// panels were laid. The home then imports in every step, whereas its PV usually brings import to a halt.
func (w *worker) hadNoPanels(gap impute.Gap) bool {
	const (
		fewestDays = 28  // since a dull fortnight may look the same
		leastKnown = 0.9 // of the gap's rows
		// These are shares of the rows with a known import. A few halts in the gap may be power cuts.
		mostHaltsInGap  = 0.002
		leastHaltsUsual = 0.05
	)
	if gap.Closed() || gap.Rows() < fewestDays*w.rowsPerDay || len(w.flows[importFlow].meters) == 0 {
		return false
	}
	exported := &w.flows[exportFlow]
	var inGap, outside struct{ known, halts float64 }
	for row := range w.grid.Len {
		imported := w.flows[importFlow].root(row)
		if data.IsNull(imported) {
			continue
		}
		rows := &outside
		if gap.From <= row && row < gap.To {
			rows = &inGap
		}
		rows.known++
		if imported == 0 || len(exported.meters) > 0 && exported.root(row) > 0 {
			rows.halts++
		}
	}
	return inGap.known >= leastKnown*float64(gap.Rows()) && inGap.halts <= mostHaltsInGap*inGap.known &&
		outside.halts > leastHaltsUsual*outside.known
}

// fillWithZeros leaves the rows null that the ETD's method does.
func (m *meter) fillWithZeros(gap impute.Gap) {
	for row := gap.From; row < gap.To; row++ {
		m.mayRise[row] = false
		if !data.IsNull(m.Filled[row]) {
			m.Filled[row] = 0
			m.Methods[row] |= data.Analog
		}
	}
}
