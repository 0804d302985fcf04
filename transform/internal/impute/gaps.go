package impute

import (
	"iter"
	"slices"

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
func (g Gap) Rows() int { return g.To - g.From }

// Rejected reports a jump that was too large to be true, and was not spread over the gap.
func (g Gap) Rejected() bool {
	if g.Method&data.Mended != 0 {
		return g.Jump > 0 && g.Method&^(data.Analog|data.Mended) == data.LimitAdjusted
	}
	return g.Jump > 0 && g.Method&^(data.LimitAdjusted|data.Analog) == 0
}

// Closed reports whether the meter's jump vouches for the sum of the fill.
func (g Gap) Closed() bool { return g.Jump >= 0 && !g.Rejected() && g.Imputed == g.Rows() }

// Suspicious reports a jump that was accepted although it is over 12 times the
// limit per step and over 10 times what the project's average expects. For rows
// without an average it expects the household's own mean, or every outage of a
// whole project would look suspicious.
func (g Gap) Suspicious(limit, meanDiff float64) bool {
	return g.Method&(data.LinearFill|data.ScaledFill) != 0 && g.Jump > 12*limit && g.Jump > 10*g.Usual(meanDiff)
}

// Usual is Expected, with a mean Diff for the rows that have no average.
func (g Gap) Usual(meanDiff float64) float64 {
	return g.Expected + float64(g.Rows()-g.Averaged)*meanDiff
}

// Gaps lists the gaps of a filled series. It goes by the columns alone, so it
// also serves series that were read from a file.
func (s *Series) Gaps() iter.Seq[Gap] {
	return func(yield func(Gap) bool) {
		if Absent(s.Readings, s.Original) {
			return
		}
		for row := s.nextTouched(0); row < len(s.Original); row = s.nextTouched(row) {
			gap := s.gapFrom(row)
			row = gap.To
			if !yield(gap) {
				return
			}
		}
	}
}

func (s *Series) nextTouched(from int) int {
	original := s.Original[from:]
	for i, method := range s.Methods[from:][:len(original)] {
		if (method != 0 || data.IsNull(original[i])) && s.isTouched(from+i) {
			return from + i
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

func (s *Series) gapFrom(from int) Gap {
	if s.Methods[from]&data.Mended != 0 {
		return s.mendedFrom(from)
	}
	last := from
	for last+1 < len(s.Original) && s.Original[last] == 0 && s.Methods[last+1] == s.Methods[from] {
		last++
	}
	gap := Gap{From: from, To: last + 1, Jump: s.Original[last], Stuck: last > from}
	if data.IsNull(gap.Jump) {
		gap.To = s.endOfNulls(last)
		if mended := slices.IndexFunc(s.Methods[last:gap.To], func(m data.Method) bool { return m&data.Mended != 0 }); mended > 0 {
			gap.To = last + mended
		}
		gap.Jump = s.Reading(gap.To-1) - s.Reading(last-1)
	}
	return s.Measured(gap)
}

// Measured adds up the rows of a gap.
func (s *Series) Measured(gap Gap) Gap {
	for row := gap.From; row < gap.To; row++ {
		gap.Method |= s.Methods[row]
		if s.IsImputed(row) {
			gap.Filled += s.Filled[row]
			gap.Imputed++
		}
	}
	gap.Expected, gap.Averaged = data.Sum(s.Average[gap.From:gap.To])
	return gap
}

// IsImputed reports whether a row has a value that was not measured.
func (s *Series) IsImputed(row int) bool {
	return s.Methods[row]&^data.Reread != 0 && !data.IsNull(s.Filled[row])
}

// Summary counts what imputation did to one meter, of a household or a project.
type Summary struct {
	Rows         int
	Missing      int           // null Diffs before
	Imputed      int           // rows with a method and a value
	StillMissing int           // null Diffs after
	Methods      []data.Method // distinct and sorted
}

// Summarise counts a filled series, given its gaps.
func (s *Series) Summarise(gaps []Gap) Summary {
	summary := Summary{Rows: len(s.Original)}
	if Absent(s.Readings, s.Original) {
		_, values := data.Sum(s.Original[:min(summary.Rows, 1)])
		summary.Missing = summary.Rows - values
		summary.StillMissing = summary.Rows - values
	}
	var previous data.Method
	for _, gap := range gaps {
		summary.Imputed += gap.Imputed
		summary.StillMissing += gap.Rows() - gap.Imputed
		for row := gap.From; row < gap.To; row++ {
			if data.IsNull(s.Original[row]) {
				summary.Missing++
			}
			if method := s.Methods[row]; method != previous && method != 0 {
				summary.addMethod(method)
				previous = method
			}
		}
	}
	for _, method := range []data.Method{data.Converted, data.Standby} {
		if s.Reread&method != 0 {
			summary.addMethod(method)
		}
	}
	return summary
}

func (s *Summary) addMethod(method data.Method) {
	if at, found := slices.BinarySearch(s.Methods, method); !found {
		s.Methods = slices.Insert(s.Methods, at, method)
	}
}

// Add counts another household in.
func (s *Summary) Add(other Summary) {
	s.Rows += other.Rows
	s.Missing += other.Missing
	s.Imputed += other.Imputed
	s.StillMissing += other.StillMissing
	for _, method := range other.Methods {
		s.addMethod(method)
	}
}

// Bits returns the OR of the methods.
func (s Summary) Bits() (bits data.Method) {
	for _, method := range s.Methods {
		bits |= method
	}
	return bits
}

// Share returns the share of the rows that is imputed, from 0 to 1.
func (s Summary) Share() float64 { return float64(s.Imputed) / float64(max(s.Rows, 1)) }
