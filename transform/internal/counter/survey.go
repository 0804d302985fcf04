package counter

import (
	"math"

	"github.com/etd-explorer/etd/data"
)

// survey is what one pass over the Diffs shows. For most meters it rules out all the rest.
type survey struct {
	falls   bool
	highest float64
	// running counts the rises that follow a rise, and highestRunning is the highest within the limit.
	running        int
	highestRunning float64
	// lone counts the rises between two zeros, and loneHighest is the highest.
	lone        int
	loneHighest float64
}

func newSurvey(diffs []float64, limit float64) (s survey) {
	s.highest = math.Inf(-1)
	for row, diff := range diffs {
		if diff > s.highest {
			s.highest = diff
		}
		switch {
		case diff < 0:
			s.falls = true
		case !(diff > 0) || row == 0:
			// This row shows no rise.
		case diffs[row-1] > 0:
			s.running++
			if diff > s.highestRunning && diff <= limit {
				s.highestRunning = diff
			}
		case diffs[row-1] == 0 && (row+1 == len(diffs) || diffs[row+1] == 0):
			s.lone++
			s.loneHighest = max(s.loneHighest, diff)
		}
	}
	if math.IsInf(s.highest, 0) {
		s.highest = data.Null()
	}
	return s
}

// neverRuns reports a meter that hardly ever rises twice in a row.
func (s survey) neverRuns() bool {
	const lonePerRunning = 50 // an update that comes late can put two rises side by side
	return lonePerRunning*s.running <= s.lone
}

// hasRecordAfterPause reports a rise that is far above all that follow another rise, so that it may be late.
func (s survey) hasRecordAfterPause() bool {
	return s.highestRunning > 0 && s.highest > recordFactor*s.highestRunning
}
