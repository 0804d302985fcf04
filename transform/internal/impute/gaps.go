package impute

import (
	"slices"
	"sort"

	"github.com/etd-explorer/etd/data"
)

// Gap is the rows from From up to To that were filled together, or stayed null.
type Gap struct {
	From, To int
	// Jump is the meter's rise over the rows, or null if a reading is lacking.
	Jump float64
	// Filled and Expected are the sums of the filled Diffs and of the project's average.
	Filled, Expected float64
	// Imputed counts the rows that got a value, and Averaged those that have an average.
	Imputed, Averaged int
	Method            data.Method // all the rows' bits
	// Stuck says that the rows start with zero Diffs that the meter later made up for.
	Stuck bool
	// Excess is what the last row gave to the others, if the meter was late without standing still.
	Excess float64
}

// Rows is the gap's length.
func (g *Gap) Rows() int { return g.To - g.From }

// Rejected reports a jump that was too large to be true, and was not spread over the gap.
func (g *Gap) Rejected() bool {
	if isMended(g.Method) {
		return g.Jump > 0 && g.Method&^(data.Analog|data.Mended) == data.LimitAdjusted
	}
	return g.Jump > 0 && g.Method&^(data.LimitAdjusted|data.Analog) == 0
}

// Closed reports whether the meter's jump vouches for the sum of the fill.
func (g *Gap) Closed() bool { return g.Jump >= 0 && !g.Rejected() && g.Imputed == g.Rows() }

// Suspicious reports a jump that was accepted although it is far above both the limit per step and what
// [Gap.Usual] expects. It only gives a warning, and changes no fill.
func (g *Gap) Suspicious(limit, meanDiff float64) bool {
	const (
		timesLimit = 12 // which at five minutes is an hour at full load
		timesUsual = 10
	)
	wasSpread := g.Method&(data.LinearFill|data.ScaledFill) != 0
	return wasSpread && g.Jump > timesLimit*limit && g.Jump > timesUsual*g.Usual(meanDiff)
}

// Usual is Expected, with the home's mean Diff for the rows that have no average.
// Without that, every outage of a whole project would look suspicious.
func (g *Gap) Usual(meanDiff float64) float64 {
	return g.Expected + float64(g.Rows()-g.Averaged)*meanDiff
}

// Scale is how the fill compares with the project's average, or null if it was not shaped by that.
func (g *Gap) Scale() float64 {
	followsAverage := g.Method&(data.ScaledFill|data.AverageEnd) != 0 && g.Method&data.Analog == 0
	if !followsAverage || g.Expected < data.Epsilon {
		return data.Null()
	}
	return g.Filled / g.Expected
}

// IsSpread reports whether the gap is the rises of a meter that counts coarsely, of which none was lost.
func (g *Gap) IsSpread() bool { return g.Method&^(data.Analog|data.Converted) == data.Spread }

// GapAfter returns the index of the first of some gaps, which are in order, that holds a row or lies after it.
// That is the number of gaps if there is none.
func GapAfter(gaps []Gap, row int) int {
	return sort.Search(len(gaps), func(i int) bool { return gaps[i].To > row })
}

// Gaps lists the gaps of a filled series, in the memory of some earlier ones or of nil. It goes by the columns
// alone, so it also serves series that were read from a file.
func (s *Series) Gaps(memory []Gap) []Gap {
	gaps := memory[:0]
	if Absent(s.Readings, s.Original) {
		return gaps
	}
	for row := s.nextTouched(0); row < len(s.Original); row = s.nextTouched(row) {
		if len(gaps) == cap(gaps) {
			gaps = slices.Grow(gaps, len(gaps)) // append alone would grow a long list by a quarter at a time
		}
		gaps = append(gaps, Gap{From: row})
		gap := &gaps[len(gaps)-1]
		s.findGap(gap)
		row = gap.To
	}
	return gaps
}

// nextTouched returns the first row from one on that is in a gap, or the number of rows.
func (s *Series) nextTouched(from int) int {
	// Gaps that stay null have no method, so a look to the next method would pass over the same rows for each of them.
	const farthest = 1024
	for row := from; row < len(s.Original); row++ {
		if s.Methods[row] == 0 && !data.IsNull(s.Original[row]) {
			unmarked := s.Original[row:][:data.Repeats(s.Methods[row:min(row+farthest, len(s.Methods))])]
			row += len(unmarked) - len(data.SkipValues(unmarked)) - 1
		} else if s.isTouched(row) {
			return row
		}
	}
	return len(s.Original)
}

// isTouched reports a row that is in a gap.
func (s *Series) isTouched(row int) bool {
	switch method := s.Methods[row]; {
	case method == 0:
		return data.IsNull(s.Original[row])
	case method&^data.Reread == 0:
		return data.IsNull(s.Filled[row])
	}
	return true
}

// findGap completes a gap of which only the first row is set.
func (s *Series) findGap(gap *Gap) {
	from := gap.From
	if isMended(s.Methods[from]) {
		*gap = s.mendedGapFrom(from)
		return
	}

	// A stuck meter's gap starts with the zeros that it showed.
	last := from
	for last+1 < len(s.Original) && s.Original[last] == 0 && s.Methods[last+1] == s.Methods[from] {
		last++
	}
	gap.To = last + 1
	gap.Jump = s.Original[last]
	gap.Stuck = last > from
	if data.IsNull(gap.Jump) {
		gap.To = EndOfGap(s.Readings, s.Original, last)
		if mended := slices.IndexFunc(s.Methods[last:gap.To], isMended); mended > 0 {
			gap.To = last + mended
		}
		gap.Jump = s.Reading(gap.To-1) - s.Reading(last-1)
	}
	s.Measure(gap)
}

func isMended(method data.Method) bool { return method&data.Mended != 0 }

// mendedGapFrom returns the gap at a row whose delivered values were not taken as they stand.
// Those do not show where it ends, so it has all the rows that were mended alike.
func (s *Series) mendedGapFrom(from int) Gap {
	const differsWithinGap = data.Analog | data.Standby | data.ByCorrection
	to := from + 1
	for to < len(s.Methods) && (s.Methods[to]^s.Methods[from])&^differsWithinGap == 0 && s.isTouched(to) {
		to++
	}
	gap := Gap{From: from, To: to, Jump: data.Null()}
	s.Measure(&gap)
	gap.Stuck = gap.Method&data.CaughtUp != 0
	if gap.Stuck && anyPositive(s.Original[from:to-1]) {
		gap.Excess = max(s.Original[to-1]-s.Filled[to-1], 0)
	}

	// The delivered readings may be untrue, so the method tells what the jump was.
	moved := s.Reading(to-1) - s.Reading(from-1)
	switch {
	case gap.Method&data.NegativeJump != 0:
		gap.Jump = -data.Epsilon // a fall, also if the delivered readings are in two units
		if moved < 0 {
			gap.Jump = moved
		}
	case gap.Method&(data.AverageStart|data.AverageEnd|data.ZeroStart) != 0:
		// The gap is open at one end, and has no jump.
	case gap.Method.IsEstimate():
		gap.Jump = moved
	case gap.Imputed == gap.Rows():
		gap.Jump = gap.Filled
	}
	return gap
}

// Measure adds the methods and the sums of its rows to a gap of which only those and the jump are set.
func (s *Series) Measure(gap *Gap) {
	filled := s.Filled[gap.From:gap.To]
	averages := s.Average[gap.From:][:len(filled)]
	var methods data.Method
	var sum, expected float64
	var imputed, averaged int
	for i, method := range s.Methods[gap.From:][:len(filled)] {
		methods |= method
		if OneIfImputed(method, filled[i]) == 1 {
			sum += filled[i]
			imputed++
		}
		if !data.IsNull(averages[i]) {
			expected += averages[i]
			averaged++
		}
	}
	gap.Method = methods &^ data.ByCorrection
	gap.Filled = sum
	gap.Imputed = imputed
	gap.Expected = expected
	gap.Averaged = averaged
}
