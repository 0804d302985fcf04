// Package qc measures how far a household's data can be trusted. It works on
// slices and does no I/O.
package qc

import (
	"cmp"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/impute"
)

// HeavyShare is the imputed share of rows above which the ETD advises against using data.
const HeavyShare = 0.4

// stripCells is enough for the widest pane that shows a whole period at once.
const stripCells = 96

// Household is the quality of all of a household's meters.
type Household struct {
	ID     int64
	Grid   data.Grid
	Meters [data.NumMeters]Meter
	// FailedChecks counts, per validate_ column, the rows that are false.
	FailedChecks map[string]int
	// UnstoredRows are rows of the grid that an imputed table lacks, as a sample of one does.
	UnstoredRows int
}

// NewHousehold starts the assessment of a household.
func NewHousehold(id int64, grid data.Grid) *Household {
	return &Household{ID: id, Grid: grid, FailedChecks: map[string]int{}}
}

// AddStrip counts a meter's strip into cells, which are for other periods. A
// cell of the strip counts in full in each period that it overlaps.
func (h *Household) AddStrip(cells []Cell, periods data.Grid, m data.Meter) {
	own := Periods(h.Grid, stripCells)
	for i, cell := range h.Meters[m].Strip {
		last := periods.Row(min(own.At(i+1)-1, h.Grid.Last()))
		for at := max(periods.Row(own.At(i)), 0); at <= last && at < len(cells); at++ {
			cells[at].Add(cell)
		}
	}
}

// Meter is the quality of one meter. Amounts are in the meter's unit.
type Meter struct {
	impute.Summary
	Present bool // the household has the meter, and it was assessed

	Total float64 // of the filled Diffs
	Range float64 // the highest less the lowest reading, or null
	// ImputedAmount is the part of Total in imputed rows, leaving out coarser reporting.
	ImputedAmount float64
	// Added was filled in where no readings vouch for it, and Removed is in
	// the readings but was too much to be true.
	Added, Removed float64

	Limit  float64 // per step
	Peak   float64 // the largest filled Diff
	PeakAt data.Stamp

	CoarseRows int           // of the imputed ones
	Cadence    time.Duration // between readings, if the device reports coarsely
	// Repeats says that the meter repeats its reading between hourly updates, which makes false peaks.
	Repeats bool

	LongestGap      time.Duration
	LongestGapAt    data.Stamp
	Resets          int // gaps and steps over which the meter fell
	OverLimit       int // jumps beyond the limit, stuck meters included
	SuspiciousJumps int
	Blanked         [impute.NumFaults]int // stretches of readings

	ByMethod []Tally // in order of method
	ByLength [len(GapLengths) + 1]Tally

	Strip []Cell // the household's time in equal periods
}

// GapLengths are the upper bounds of the classes in ByLength. The last class has none.
var GapLengths = [...]time.Duration{15 * time.Minute, time.Hour, 6 * time.Hour, data.Day, 7 * data.Day}

// Tally counts some gaps.
type Tally struct {
	Method     data.Method // in ByMethod; zero for gaps that stayed null
	Gaps, Rows int
	Filled     float64
}

func (t *Tally) add(other Tally) {
	t.Gaps, t.Rows, t.Filled = t.Gaps+other.Gaps, t.Rows+other.Rows, t.Filled+other.Filled
}

func (q *Meter) tallyMethod(t Tally) {
	at, found := slices.BinarySearchFunc(q.ByMethod, t, func(a, b Tally) int { return cmp.Compare(a.Method, b.Method) })
	if !found {
		q.ByMethod = slices.Insert(q.ByMethod, at, Tally{Method: t.Method})
	}
	q.ByMethod[at].add(t)
}

// MeanDiff is the mean of the filled Diffs.
func (q *Meter) MeanDiff() float64 { return q.Total / float64(max(q.Rows-q.StillMissing, 1)) }

// Add counts in the same meter of another household. The strip and the limit are not summed.
func (q *Meter) Add(other *Meter) {
	if !other.Present {
		return
	}
	q.Present = true
	q.Summary.Add(other.Summary)
	q.Total, q.Range = q.Total+other.Total, q.Range+other.Range
	q.ImputedAmount, q.Added, q.Removed = q.ImputedAmount+other.ImputedAmount, q.Added+other.Added, q.Removed+other.Removed
	q.CoarseRows, q.Resets, q.OverLimit = q.CoarseRows+other.CoarseRows, q.Resets+other.Resets, q.OverLimit+other.OverLimit
	q.SuspiciousJumps += other.SuspiciousJumps
	if other.LongestGap > q.LongestGap {
		q.LongestGap, q.LongestGapAt = other.LongestGap, other.LongestGapAt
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

// Assess measures a filled series, given its gaps.
func (h *Household) Assess(m data.Meter, s *impute.Series, gaps []impute.Gap) {
	coverage := Cover(s, gaps, h.Grid, false)
	q := Meter{Summary: s.Summarise(gaps), Present: !coverage.Absent, Limit: s.Limit, Cadence: coverage.Cadence, Range: data.Null()}
	if !q.Present {
		q.Total, _ = data.Sum(s.Filled[:min(len(s.Filled), 1)])
		h.Meters[m] = q
		return
	}
	low, high := data.Extremes(s.Readings)
	peakRow := 0
	q.Range = high - low
	q.Total, q.Peak, peakRow = totalAndPeak(s.Filled)
	q.PeakAt, q.Repeats = h.Grid.At(peakRow), repeatsHourly(s.Original, h.Grid.Step, q.Total)
	q.Strip = coverage.Cells(Periods(h.Grid, stripCells))
	for _, stretch := range coverage.Stretches {
		if stretch.State == Coarse {
			q.CoarseRows += int(stretch.To - stretch.From)
		} else {
			amount, _ := data.Sum(s.Filled[stretch.From:stretch.To])
			q.ImputedAmount += amount
		}
	}
	for _, stretch := range s.Blanked {
		q.Blanked[stretch.Fault]++
	}
	for _, gap := range gaps {
		q.countGap(gap, h.Grid)
	}
	h.Meters[m] = q
}

func (q *Meter) countGap(gap impute.Gap, grid data.Grid) {
	length, tally := time.Duration(gap.Rows())*grid.Step, Tally{Method: gap.Method, Gaps: 1, Rows: gap.Rows(), Filled: gap.Filled}
	if gap.IsUpdates() {
		length, tally.Gaps = time.Hour, max(int(length/time.Hour), 1)
	}
	class, _ := slices.BinarySearch(GapLengths[:], length)
	q.ByLength[class].add(tally)
	if q.tallyMethod(tally); length > q.LongestGap {
		q.LongestGap, q.LongestGapAt = length, grid.At(gap.From)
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
		q.Removed += gap.Jump - gap.Filled
	}
	if gap.Suspicious(q.Limit, q.MeanDiff()) {
		q.SuspiciousJumps++
	}
}

func totalAndPeak(diffs []float64) (total, peak float64, peakRow int) {
	for row, d := range diffs {
		if d > 0 {
			if total += d; d > peak {
				peak, peakRow = d, row
			}
		}
	}
	return total, peak, peakRow
}

// repeatsHourly reports whether hourly updates hold over a tenth of a meter's total.
func repeatsHourly(diffs []float64, step time.Duration, total float64) bool {
	var updated float64
	for _, rows := range impute.Repeating(diffs, step) {
		sum, _ := data.Sum(diffs[rows.From:rows.To])
		updated += sum
	}
	return 10*updated > total
}
