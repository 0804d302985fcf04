package impute

import (
	"slices"

	"github.com/etd-explorer/etd/data"
)

// Summary counts what imputation did to one meter, of a home or a project.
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
		// Even an absent meter can have the 0 that the first row has by convention.
		_, values := data.Sum(s.Original[:min(summary.Rows, 1)])
		summary.Missing = summary.Rows - values
		summary.StillMissing = summary.Rows - values
	}

	var listed [61]data.Method // some of summary.Methods, each in the place of its remainder
	for i := range gaps {
		gap := &gaps[i]
		summary.Imputed += gap.Imputed
		summary.StillMissing += gap.Rows() - gap.Imputed
		for row := gap.From; row < gap.To; row++ {
			summary.Missing += data.OneIf(data.IsNull(s.Original[row]))
			method := s.Methods[row] &^ data.ByCorrection
			if place := &listed[uint64(method)%uint64(len(listed))]; *place != method && method != 0 {
				summary.addMethod(method)
				*place = method
			}
		}
	}

	// Rows that were only read anew are in no gap.
	for _, method := range []data.Method{data.Converted, data.Standby, data.Corrected, data.Repaired} {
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

// Add counts another home in.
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
