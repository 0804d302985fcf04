package impute

import (
	"slices"

	"github.com/etd-explorer/etd/data"
)

// filler is a Series while it is being filled.
type filler struct {
	*Series
	// These are the results of Level. Few series need them, and they take a pass over all rows.
	factor, meanDiff float64
	hasLevel         bool
}

// Fill copies the original Diffs to Filled, and replaces those that are null or impossible.
func (s *Series) Fill() {
	n := len(s.Original)
	s.Filled = append(s.Filled[:0], s.Original...)
	s.Methods = data.Resize(s.Methods, n)
	clear(s.Methods)
	s.Reread = 0
	if Absent(s.Readings, s.Original) {
		return
	}

	f := filler{Series: s}
	for row := NextImplausible(s.Original, 0, s.Limit); row < n; row = NextImplausible(s.Original, row, s.Limit) {
		from := row
		switch diff := s.Original[row]; {
		case data.IsNull(diff):
			row = EndOfGap(s.Readings, s.Original, row)
			f.fillGap(from, row)
		case diff < 0:
			row++
			f.takeAverage(from, row, data.LimitAdjusted)
		default:
			row++
			f.fillOverLimit(from, row, diff)
		}
	}
}

// fillGap applies the first rule that fits. A reading that is lacking makes the jump null, and so every
// comparison with it false.
func (f *filler) fillGap(from, to int) {
	before := f.Reading(from - 1)
	after := f.Reading(to - 1)
	switch jump := after - before; {
	case jump < 0:
		f.set(from, to, 0, data.NegativeJump)
	case jump < data.Epsilon:
		f.set(from, to, 0, data.ZeroJump)
	case jump > f.Limit*float64(to-from)+data.Epsilon:
		f.fillOverLimit(from, to, jump)
	case !data.IsNull(jump):
		f.distribute(from, to, jump, 0)
	case after < data.Epsilon:
		f.set(from, to, 0, data.ZeroStart)
	case !data.IsNull(after):
		f.takeAverage(from, to, data.AverageStart)
	default:
		f.extrapolate(from, to)
	}
}

func (s *Series) set(from, to int, value float64, method data.Method) {
	data.Fill(s.Filled[from:to], value)
	data.Fill(s.Methods[from:to], method)
}

// takeAverage leaves a row without an average null. It has a method only if it lost a Diff.
func (f *filler) takeAverage(from, to int, method data.Method) {
	for row := from; row < to; row++ {
		f.Filled[row] = min(f.Average[row], f.Limit)
		if !data.IsNull(f.Filled[row]) || !data.IsNull(f.Original[row]) {
			f.Methods[row] = method
		}
	}
}

// extrapolate fills a gap that no reading closes.
func (f *filler) extrapolate(from, to int) {
	f.needLevel()
	for row := from; row < to; row++ {
		if v := f.Average[row] * f.factor; v > f.Limit {
			f.Filled[row] = f.Limit
			f.Methods[row] = data.AverageEnd | data.LimitAdjusted
		} else if !data.IsNull(v) {
			f.Filled[row] = v
			f.Methods[row] = data.AverageEnd
		}
	}
}

// fillOverLimit handles a jump that is too large for its rows. After zero
// Diffs it can be a stuck meter catching up, whose energy is real.
func (f *filler) fillOverLimit(from, to int, jump float64) {
	// A long enough pause makes any jump fit the limit, so the jump must also be believable beside
	// the project's use in those rows, or beside the home's own mean.
	const (
		timesProject = 10
		timesOwnMean = 3
	)
	start := from
	for start > 1 && f.Original[start-1] == 0 && !f.NeverStuck {
		start--
	}
	rows := float64(to - start)
	if jump <= f.Limit*rows+data.Epsilon {
		f.needLevel()
		expected, _ := data.Sum(f.Average[start:to])
		if jump <= max(timesProject*expected, timesOwnMean*rows*f.meanDiff) {
			f.distribute(start, to, jump, data.LimitAdjusted)
			return
		}
	}
	f.takeAverage(from, to, data.LimitAdjusted)
}

// distribute spreads a jump that the limit allows over its rows: in the shape of the average, or else evenly.
// The extra bits are added to each row's method.
func (f *filler) distribute(from, to int, jump float64, extra data.Method) {
	// A row without an average takes the mean of the others.
	sum, count := data.Sum(f.Average[from:to])
	mean := sum / float64(max(count, 1))
	sum += mean * float64(to-from-count)
	if sum < data.Epsilon {
		f.set(from, to, data.Round10(jump/float64(to-from)), data.LinearFill|extra)
		return
	}

	fill := f.Filled[from:to]
	overLimit := false
	for i, shape := range f.Average[from:to] {
		if data.IsNull(shape) {
			shape = mean
		}
		fill[i] = shape * jump / sum
		overLimit = overLimit || fill[i] > f.Limit+data.Epsilon
	}
	if overLimit {
		CapAndRescale(fill, jump, f.Limit)
		extra |= data.LimitAdjusted
	}
	for i, v := range fill {
		fill[i] = data.Round10(v)
	}
	data.Fill(f.Methods[from:to], data.ScaledFill|extra)
}

// CapAndRescale caps the highest rows at the limit and scales the others up, to reach a total that the limit allows.
func CapAndRescale(fill []float64, total, limit float64) {
	sorted := slices.Sorted(slices.Values(fill))
	sums := make([]float64, len(sorted)+1) // of the lowest rows
	for i, v := range sorted {
		sums[i+1] = sums[i] + v
	}

	// From the top down, each row that scaling would lift over the limit gets the limit out of the total.
	free := len(sorted) // the rows that stay under the limit
	for free > 0 && sorted[free-1] > 0 && sorted[free-1]*total/sums[free] > limit {
		free--
		total = max(total-limit, 0)
	}

	for i, v := range fill {
		switch {
		case free == 0 || v > sorted[free-1]:
			fill[i] = limit
		case sums[free] > 0:
			fill[i] = min(v*total/sums[free], limit)
		default:
			fill[i] = total / float64(free)
		}
	}
}

func (f *filler) needLevel() {
	if !f.hasLevel {
		f.factor, f.meanDiff = f.Level()
		f.hasLevel = true
	}
}
