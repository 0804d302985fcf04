package impute

import (
	"math"

	"github.com/etd-explorer/etd/data"
)

// Series is one meter of one home. All slices have the same length.
type Series struct {
	Readings []float64
	Original []float64 // the Diffs before imputation
	Average  []float64 // the project's mean Diff
	Limit    float64   // the home's own, per step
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
		Readings: readings,
		Original: diffs,
		Average:  data.Nulls(len(diffs)),
		Limit:    OwnLimit(diffs, tableLimit),
		Filled:   diffs,
		Methods:  make([]data.Method, len(diffs)),
	}
}

// Plausible reports whether an original Diff can stand.
func (s *Series) Plausible(diff float64) bool { return diff >= 0 && diff <= s.Limit+data.Epsilon }

// Reading returns a row's reading, or null if it is negative or before the first row.
func (s *Series) Reading(row int) float64 {
	if row < 0 || s.Readings[row] < 0 {
		return data.Null()
	}
	return s.Readings[row]
}

// IsImputed reports whether a row has a value that was not measured.
func (s *Series) IsImputed(row int) bool {
	return OneIfImputed(s.Methods[row], s.Filled[row]) == 1
}

// OneIfImputed is [Series.IsImputed] without a branch.
func OneIfImputed(method data.Method, filled float64) int {
	return data.OneIf(method&^data.Reread != 0) & data.OneIf(!data.IsNull(filled))
}

// Level compares the home with its project. The factor is its sum over the
// average's, or 1 unless more than half of all rows can be compared. The mean
// is that of its plausible original Diffs.
func (s *Series) Level() (factor, meanDiff float64) {
	var all, own, project float64
	var plausible, compared int
	for row, diff := range s.Original {
		if !s.Plausible(diff) {
			continue
		}
		all += diff
		plausible++
		if average := s.Average[row]; !data.IsNull(average) {
			own += diff
			project += average
			compared++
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
	total = total[:len(s.Filled)]
	drift = drift[:len(s.Filled)]
	readings := s.Readings[:len(s.Filled)]

	// Rounding takes a division, which most rows can do without.
	const roundsToZero = 4e-11
	var sum, rounded float64
	previous := data.Null() // the distance in the row before
	for row := 0; row < len(s.Filled); row++ {
		diff := s.Filled[row]
		if data.IsNull(diff) {
			nulls := data.Repeats(s.Filled[row:])
			data.Fill(total[row:row+nulls], diff)
			data.Fill(drift[row:row+nulls], diff)
			row += nulls - 1
			previous = diff
			continue
		}
		if diff != 0 {
			sum += diff
			rounded = data.Round10(sum)
		}
		total[row] = rounded

		distance := sum - readings[row]
		change := distance - previous
		drift[row] = change*0 + 0 // 0 without a sign, or null
		if math.Abs(change) > roundsToZero {
			drift[row] = data.Round10(change)
		}
		previous = distance
	}
}
