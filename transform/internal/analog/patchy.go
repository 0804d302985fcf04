package analog

import (
	"math"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// A patchy meter loses single readings all the time. Its history has few whole stretches to lend,
// and the levels on both sides of a short gap tell more than those do.

// IsInterpolated reports whether one of a filled meter's gaps was filled so, if it has [data.Analog].
func IsInterpolated(gap impute.Gap, gaps []impute.Gap, grid data.Grid) bool {
	return gap.Closed() && gap.Rows() <= rowsPerHourOf(grid) && !gap.IsSpread() && !gap.Stuck && isPatchy(gaps, grid)
}

// isPatchy reports a meter of which much lies in short gaps, with measured steps between them.
// One that reports seldom has no such steps.
func isPatchy(gaps []impute.Gap, grid data.Grid) bool {
	rowsPerHour := rowsPerHourOf(grid)
	rows := grid.Len // outside long gaps
	var shortRows, short, afterMeasured, previousEnd int
	for i := range gaps {
		gap := &gaps[i]
		if gap.Rows() > rowsPerHour || gap.IsSpread() {
			rows -= gap.Rows()
		} else {
			short++
			shortRows += gap.Rows()
			afterMeasured += data.OneIf(gap.From > previousEnd)
		}
		previousEnd = gap.To
	}
	return short >= fewestPatchyGaps && float64(shortRows) > patchyShare*float64(rows) &&
		float64(afterMeasured) > leastAfterMeasured*float64(short)
}

// interpolates reports a gap that is filled from the levels next to it, and borrows nothing.
func (f *Filler) interpolates(m *meter, gap *impute.Gap) bool {
	return m.isPatchy && f.isShort(gap) && !gap.Stuck
}

// interpolate fills those gaps of a meter. PV keeps the neighbours' shape, since they have the same clouds.
func (f *Filler) interpolate(m *meter, isSolar bool) {
	highest := 0.0
	for i := range m.gaps {
		if level := m.levelBefore(i); level > highest {
			highest = level
		}
	}
	for i := range m.gaps {
		gap := &m.gaps[i]
		wasShared := gap.Method&(data.LinearFill|data.ScaledFill) != 0
		if !wasShared || gap.Rows() < 2 || !f.interpolates(m, gap) {
			continue
		}
		if isSolar && gap.Method&data.ScaledFill != 0 && len(m.Spread) == 0 {
			continue
		}
		between(m.Filled[gap.From:gap.To], gap.Jump, m.levelBefore(i), m.levelAfter(i), min(highest, m.Limit))
		gap.Method = gap.Method&^data.LimitAdjusted | data.Analog
		data.Fill(m.Methods[gap.From:gap.To], gap.Method)
	}
}

// levelBefore is the value in the step before a gap. Of a gap there, only the mean is known. It may be null.
func (m *meter) levelBefore(i int) float64 {
	from := m.gaps[i].From
	switch {
	case i > 0 && m.gaps[i-1].To == from:
		return meanOf(&m.gaps[i-1])
	case from <= 1:
		return data.Null() // the first Diff is 0 by convention
	}
	return m.Filled[from-1]
}

func (m *meter) levelAfter(i int) float64 {
	to := m.gaps[i].To
	switch {
	case i+1 < len(m.gaps) && m.gaps[i+1].From == to:
		return meanOf(&m.gaps[i+1])
	case to == len(m.Filled):
		return data.Null()
	}
	return m.Filled[to]
}

func meanOf(gap *impute.Gap) float64 { return gap.Filled / float64(gap.Imputed) }

// between shares a jump among two or more rows, given the levels on either side, which may be null.
func between(fill []float64, jump, before, after, highest float64) {
	rows := float64(len(fill))
	mean := jump / rows
	switch {
	case (mean-before)*(after-mean) > 0:
		// A device went on or off, and the jump tells when.
		rowsBefore := rows * (after - mean) / (after - before)
		for i := range fill {
			share := min(max(rowsBefore-float64(i), 0), 1)
			fill[i] = data.Round10(after + share*(before-after))
		}
	case data.IsNull(before + after):
		data.Fill(fill, data.Round10(mean))
	default:
		// Something happened within the gap. An even fill would lose its peak, so it slopes up to the higher side.
		distance := max(math.Abs(mean-before), math.Abs(mean-after))
		rise := max(min(slopeShare*min(distance, mean), highest-mean), 0)
		rise = math.Copysign(rise, after-before)
		for i := range fill {
			fill[i] = data.Round10(mean + rise*(2*float64(i)/(rows-1)-1))
		}
	}
}
