package impute

import (
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
)

// Series is one meter of one household. All slices have the same length.
type Series struct {
	Readings []float64
	Original []float64 // the Diffs before imputation
	Average  []float64 // the project's mean Diff
	Limit    float64   // the household's own, per step
	Blanked  []Blanked // readings that were made null beforehand, if that is known

	// IsCounted says that coarse rises, if the meter has any, have been spread.
	IsCounted bool
	// NeverStuck keeps Fill from taking a jump over the limit for a stuck meter's.
	NeverStuck bool
	// Reread has the bits of [data.Reread] that any row has. Those rows are in no gap.
	Reread data.Method

	// Fill sets these, reusing their memory.
	Filled  []float64
	Methods []data.Method
}

// Unfilled returns the series of a meter that is not imputed.
func Unfilled(readings, diffs []float64, tableLimit float64) Series {
	return Series{
		Readings: readings, Original: diffs, Average: data.Nulls(len(diffs)), Limit: OwnLimit(diffs, tableLimit),
		Filled: diffs, Methods: make([]data.Method, len(diffs)),
	}
}

// filler is a Series while it is being filled.
type filler struct {
	*Series
	// Few series need these, and each takes a pass over all rows.
	factor, meanDiff float64
	levelled         bool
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
	for row := s.nextSuspect(0); row < n; row = s.nextSuspect(row) {
		from := row
		switch d := s.Original[row]; {
		case data.IsNull(d):
			row = s.endOfNulls(row)
			f.fillGap(from, row)
		case d < 0:
			row++
			f.takeAverage(from, row, data.LimitAdjusted)
		default:
			row++
			f.fillOverLimit(from, row, d)
		}
	}
}

// Plausible reports whether an original Diff can stand.
func (s *Series) Plausible(d float64) bool { return d >= 0 && d <= s.Limit+data.Epsilon }

func (s *Series) nextSuspect(from int) int {
	for i, d := range s.Original[from:] {
		if !s.Plausible(d) {
			return from + i
		}
	}
	return len(s.Original)
}

// endOfNulls returns the end of the gap that starts at a row: it is cut after a row with a reading.
func (s *Series) endOfNulls(row int) int {
	for row++; row < len(s.Original) && data.IsNull(s.Original[row]) && data.IsNull(s.Readings[row-1]); {
		row++
	}
	return row
}

// Reading returns a row's reading, or null if it is negative or before the first row.
func (s *Series) Reading(row int) float64 {
	if row < 0 || s.Readings[row] < 0 {
		return data.Null()
	}
	return s.Readings[row]
}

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
	f.measure()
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
	start := from
	for start > 1 && f.Original[start-1] == 0 && !f.NeverStuck {
		start--
	}
	if rows := float64(to - start); jump <= f.Limit*rows+data.Epsilon {
		f.measure()
		if expected, _ := data.Sum(f.Average[start:to]); jump <= max(10*expected, 3*rows*f.meanDiff) {
			f.distribute(start, to, jump, data.LimitAdjusted)
			return
		}
	}
	f.takeAverage(from, to, data.LimitAdjusted)
}

// distribute spreads a jump that the limit allows over its rows.
func (f *filler) distribute(from, to int, jump float64, extra data.Method) {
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
	free := len(sorted) // the rows that stay under the limit
	for free > 0 && sorted[free-1] > 0 && sorted[free-1]*total/sums[free] > limit {
		free = free - 1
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

func (f *filler) measure() {
	if !f.levelled {
		f.factor, f.meanDiff = f.Level()
		f.levelled = true
	}
}

// Level compares the household with its project. The factor is its sum over the
// average's, or 1 unless more than half of all rows can be compared. The mean
// is that of its plausible original Diffs.
func (s *Series) Level() (factor, meanDiff float64) {
	var all, own, project float64
	var plausible, compared int
	for row, d := range s.Original {
		if s.Plausible(d) {
			all = all + d
			plausible = plausible + 1
			if average := s.Average[row]; !data.IsNull(average) {
				own = own + d
				project = project + average
				compared = compared + 1
			}
		}
	}
	factor = 1
	if 2*compared > len(s.Original) && project > 0 {
		factor = own / project
	}
	return factor, all / float64(max(plausible, 1))
}

// Accumulate sets total to the running sum of the filled Diffs, and drift to
// the row-to-row change of its distance from the readings. Both have 10
// decimals, like the Diffs: the noise beyond that would not compress.
func (s *Series) Accumulate(total, drift []float64) {
	const roundsToZero = 5e-11
	sum := 0.0
	rounded := 0.0
	previous := data.Null()
	total = total[:len(s.Filled)]
	drift = drift[:len(s.Filled)]
	readings := s.Readings[:len(s.Filled)]
	for row, d := range s.Filled {
		if data.IsNull(d) {
			total[row] = d
			drift[row] = d
			previous = d
			continue
		}
		if d != 0 {
			sum += d
			rounded = data.Round10(sum)
		}
		distance := sum - readings[row]
		total[row] = rounded
		drift[row] = 0
		if !(math.Abs(distance-previous) < roundsToZero) {
			drift[row] = data.Round10(distance - previous)
		}
		previous = distance
	}
}
