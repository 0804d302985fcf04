package coverage

import (
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// Meter is the quality of one meter. Amounts are in the meter's unit.
type Meter struct {
	impute.Summary
	Present bool // the home has the meter, and it was assessed

	Total float64 // of the filled Diffs
	Range float64 // the highest less the lowest reading, or null
	// ImputedAmount is the part of Total in imputed rows, leaving out coarser reporting.
	ImputedAmount float64
	// Added was filled in where no readings vouch for it, and Removed is in
	// the delivery but not in Total. RemovedAtImport is the part of that which the run never saw.
	Added, Removed, RemovedAtImport float64
	// Spread is the part of Total that came in coarse rises.
	Spread float64
	// Converted counts the rows that were delivered in another unit.
	Converted int

	Limit  float64 // per step
	Peak   float64 // the largest filled Diff
	PeakAt data.Stamp

	CoarseRows int           // of the imputed ones
	Cadence    time.Duration // between readings, if the device reports coarsely
	// Repeats is the time between the updates of a meter that repeats its reading, or 0.
	// That makes false peaks, unless the rises were spread.
	Repeats time.Duration

	LongestGap      time.Duration
	LongestGapAt    data.Stamp
	Resets          int // gaps and steps over which the meter fell
	OverLimit       int // jumps beyond the limit, stuck meters included
	SuspiciousJumps int
	Blanked         [impute.NumFaults]int // stretches of readings

	ByMethod []Tally // in order of method
	ByLength [len(GapLengths) + 1]Tally

	Strip []Cell // the home's time in equal periods
}

// GapLengths are the upper bounds of the classes in ByLength. The last class has none.
var GapLengths = [...]time.Duration{15 * time.Minute, time.Hour, 6 * time.Hour, data.Day, 7 * data.Day}

// LengthLabel names a class of ByLength.
func LengthLabel(class int) string {
	if class == len(GapLengths) {
		return "longer"
	}
	return "up to " + data.FormatDuration(GapLengths[class])
}

// Tally counts some gaps.
type Tally struct {
	Method     data.Method // in ByMethod; zero for gaps that stayed null
	Gaps, Rows int
	Filled     float64
}

func (t *Tally) add(other Tally) {
	t.Gaps += other.Gaps
	t.Rows += other.Rows
	t.Filled += other.Filled
}

func (q *Meter) tallyMethod(t Tally) {
	at := 0
	for i := range q.ByMethod {
		at += data.OneIf(q.ByMethod[i].Method < t.Method)
	}
	if at == len(q.ByMethod) || q.ByMethod[at].Method != t.Method {
		q.ByMethod = slices.Insert(q.ByMethod, at, Tally{Method: t.Method})
	}
	q.ByMethod[at].add(t)
}

// MeanDiff is the mean of the filled Diffs.
func (q *Meter) MeanDiff() float64 { return q.Total / float64(max(q.Rows-q.StillMissing, 1)) }

// Add counts in the same meter of another home. The strip and the limit are not summed.
func (q *Meter) Add(other *Meter) {
	if !other.Present {
		return
	}
	q.Present = true
	q.Summary.Add(other.Summary)

	q.Total += other.Total
	q.Range += other.Range
	q.ImputedAmount += other.ImputedAmount
	q.Added += other.Added
	q.Removed += other.Removed
	q.RemovedAtImport += other.RemovedAtImport
	q.Spread += other.Spread

	q.Converted += other.Converted
	q.CoarseRows += other.CoarseRows
	q.Resets += other.Resets
	q.OverLimit += other.OverLimit
	q.SuspiciousJumps += other.SuspiciousJumps

	if other.LongestGap > q.LongestGap {
		q.LongestGap = other.LongestGap
		q.LongestGapAt = other.LongestGapAt
	}
	for fault, n := range other.Blanked {
		q.Blanked[fault] += n
	}
	for _, t := range other.ByMethod {
		q.tallyMethod(t)
	}
	for i, t := range other.ByLength {
		q.ByLength[i].add(t)
	}
}

func (q *Meter) countGap(gap *impute.Gap, grid data.Grid) {
	length := time.Duration(gap.Rows()) * grid.Step
	tally := Tally{Method: gap.Method, Gaps: 1, Rows: gap.Rows(), Filled: gap.Filled}
	if gap.IsSpread() {
		// Such a gap is many rises on end, and each counts as a short gap of its own.
		length = min(length, q.Cadence)
		tally.Gaps = max(int(time.Duration(gap.Rows())*grid.Step/length), 1)
		q.Spread += gap.Filled
	}
	class := 0
	for _, longest := range &GapLengths {
		class += data.OneIf(length > longest)
	}
	q.ByLength[class].add(tally)
	q.tallyMethod(tally)
	if length > q.LongestGap {
		q.LongestGap = length
		q.LongestGapAt = grid.At(gap.From)
	}

	switch {
	case data.IsNull(gap.Jump):
		q.Added += gap.Filled
	case gap.Jump < 0:
		q.Resets++
		q.Added += gap.Filled
	case gap.Stuck:
		q.OverLimit++
	case gap.Rejected():
		q.OverLimit++
		q.Removed += max(gap.Jump-gap.Filled, 0)
	}
	if gap.Suspicious(q.Limit, q.MeanDiff()) {
		q.SuspiciousJumps++
	}
}
