package analog

import (
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// Meter is one meter of a home. Its Series is nil if the home lacks it.
type Meter struct {
	*impute.Series
	// Impute is false for a meter that only informs the others.
	Impute bool
	// Spread has the time of each rise of a meter that counts coarsely, in order.
	Spread []impute.Rows
	// Homes counts those behind the Average in each of the project's rows, of
	// which Offset is this home's first. Counted says that it is among them.
	Homes   []int32
	Offset  int
	Counted bool
}

// homes counts those behind the Average in one of this home's rows.
func (m *Meter) homes(row int) int {
	row += m.Offset
	if row < 0 || row >= len(m.Homes) {
		return 0
	}
	return int(m.Homes[row])
}

func (m Meter) isPresent() bool { return m.Series != nil && !impute.Absent(m.Readings, m.Original) }

// hasRisen leaves the readings out of it: a register without any Diff above 0 has no history
// to borrow from, so it must not make another one sit out.
func (m Meter) hasRisen() bool { return m.Series != nil && impute.Rose(nil, m.Original) }

// meter is a Meter while its home is being filled.
type meter struct {
	Meter
	gaps   []impute.Gap
	losses losses
	// unsure has the rows of its gaps, but for those over which it stood still.
	// Among them, mayRise has those in which it can have moved.
	unsure, mayRise []bool
}

// prepare lists a meter's gaps, and marks their rows.
func (f *Filler) prepare(id data.Meter, given Meter) {
	m := &f.meters[id]
	m.Meter = given
	m.gaps = m.gaps[:0]
	if !m.isPresent() {
		m.Series = nil
		return
	}
	m.gaps = m.Gaps(m.gaps)
	m.addSpreadRises()
	m.losses = lossesOf(m.gaps, f.grid)
	switch {
	case !m.Impute:
	case m.losses == fewOrRegular:
		f.evenOutReports(m, needsSun(id))
	default:
		f.interpolate(m, id == data.Solar)
	}

	m.unsure = data.Resize(m.unsure, len(m.Filled))
	m.mayRise = data.Resize(m.mayRise, len(m.Filled))
	clear(m.unsure)
	for i := range m.gaps {
		gap := &m.gaps[i]
		for row := gap.From; row < gap.To; row++ {
			m.unsure[row] = gap.Method != data.ZeroJump
			m.mayRise[row] = m.Filled[row] > 0
		}
	}
}

// evenOutReports spreads each report of a device that reports seldom evenly.
// In the neighbours' shape it would have their peaks, which is right only if it has their sun.
func (f *Filler) evenOutReports(m *meter, sharesSun bool) {
	for i := range m.gaps {
		gap := &m.gaps[i]
		if gap.Method&^data.LimitAdjusted != data.ScaledFill || gap.Stuck || !f.isCoarse(m.gaps, i) {
			continue
		}
		if sharesSun && len(m.Spread) == 0 {
			continue
		}
		data.Fill(m.Filled[gap.From:gap.To], data.Round10(gap.Jump/float64(gap.Rows())))
		data.Fill(m.Methods[gap.From:gap.To], data.LinearFill)
		m.Measure(gap)
	}
}

// addSpreadRises makes each coarse rise a gap of its own, within which the balance may move it.
func (m *meter) addSpreadRises() {
	for _, rows := range m.Spread {
		methods := m.Methods[rows.From:rows.To]
		if slices.ContainsFunc(methods, func(method data.Method) bool { return method != 0 }) {
			continue
		}
		data.Fill(methods, data.Spread)
		gap := impute.Gap{From: rows.From, To: rows.To}
		m.Measure(&gap)
		gap.Jump = gap.Filled
		m.gaps = append(m.gaps, gap)
	}
	if len(m.Spread) > 0 {
		slices.SortFunc(m.gaps, func(a, b impute.Gap) int { return a.From - b.From })
	}
}

// isAdjustable reports whether a gap leaves anything to choose.
func isAdjustable(gap *impute.Gap) bool {
	hasAmount := gap.Imputed > 0 || !data.IsNull(gap.Jump)
	isZero := gap.Method&(data.ZeroJump|data.ZeroStart) != 0
	isOneKnownRow := gap.Rows() <= 1 && gap.Closed()
	return hasAmount && !isZero && !isOneKnownRow
}

// isShort reports a gap whose fill is near enough to the truth to serve as history, if without its peaks.
func (f *Filler) isShort(gap *impute.Gap) bool {
	return gap.Closed() && gap.Rows() <= f.rowsPerHour || gap.IsSpread()
}

// isCoarse reports whether a gap is the time between two reports of a device that has no finer history.
func (f *Filler) isCoarse(gaps []impute.Gap, i int) bool {
	return (touchesAnother(gaps, i) || gaps[i].IsSpread()) && f.isShort(&gaps[i])
}

// touchesAnother reports a gap with only a reading between it and the one before or after.
func touchesAnother(gaps []impute.Gap, i int) bool {
	followsGap := i > 0 && gaps[i-1].To == gaps[i].From
	precedesGap := i+1 < len(gaps) && gaps[i+1].From == gaps[i].To
	return followsGap || precedesGap
}
