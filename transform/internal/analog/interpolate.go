package analog

import (
	"math"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// Some short gaps have too little to borrow from: those next to another gap, and all those of a meter that loses
// readings all the time. The levels on either side tell more about them, so they are interpolated.

// losses is the way in which a meter lacks readings.
type losses int

const (
	// fewOrRegular is also that of a device that reports seldom. Nothing is known of what it does in between.
	fewOrRegular losses = iota
	// scattered losses are many, with measured steps between them.
	scattered
	// patchy ones are scattered, and leave few whole stretches.
	patchy
)

func lossesOf(gaps []impute.Gap, grid data.Grid) losses {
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
	switch {
	case short < fewestScattered || float64(afterMeasured) < leastAfterMeasured*float64(short):
		return fewOrRegular
	case float64(shortRows) > patchyShare*float64(rows):
		return patchy
	}
	return scattered
}

// interpolates reports whether one of a meter's gaps is filled so.
func (l losses) interpolates(gaps []impute.Gap, i, rowsPerHour int) bool {
	gap := &gaps[i]
	lacksHistory := l == patchy || l == scattered && touchesAnother(gaps, i)
	return lacksHistory && gap.Rows() <= rowsPerHour && gap.Closed() && !gap.Stuck && !gap.IsSpread()
}

// IsInterpolated reports whether the gap at a row of a filled meter is one of those. If it is PV that has kept
// the neighbours' shape, it still has [data.ScaledFill].
func IsInterpolated(gaps []impute.Gap, row int, grid data.Grid) bool {
	return lossesOf(gaps, grid).interpolates(gaps, impute.GapAfter(gaps, row), rowsPerHourOf(grid))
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
		if !wasShared || gap.Rows() < 2 || !m.losses.interpolates(m.gaps, i, f.rowsPerHour) {
			continue
		}
		if isSolar && gap.Method&data.ScaledFill != 0 && len(m.Spread) == 0 {
			continue
		}
		between(m.Filled[gap.From:gap.To], gap.Jump, m.levelBefore(i), m.levelAfter(i), min(highest, m.Limit))
		gap.Method = data.LinearFill | data.Analog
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
