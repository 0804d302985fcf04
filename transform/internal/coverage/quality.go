// Package coverage measures how far a household's data can be trusted. It works on
// slices and does no I/O.
package coverage

import (
	"cmp"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/counter"
	"github.com/etd-explorer/etd/transform/internal/impute"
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
	t.Gaps = t.Gaps + other.Gaps
	t.Rows = t.Rows + other.Rows
	t.Filled = t.Filled + other.Filled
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
	q.Total = q.Total + other.Total
	q.Range = q.Range + other.Range
	q.ImputedAmount = q.ImputedAmount + other.ImputedAmount
	q.Added = q.Added + other.Added
	q.Removed = q.Removed + other.Removed
	q.CoarseRows = q.CoarseRows + other.CoarseRows
	q.Resets = q.Resets + other.Resets
	q.OverLimit = q.OverLimit + other.OverLimit
	q.SuspiciousJumps += other.SuspiciousJumps
	q.RemovedAtImport += other.RemovedAtImport
	q.Spread += other.Spread
	q.Converted += other.Converted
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
	q.PeakAt = h.Grid.At(peakRow)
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
	for row := 0; row < len(s.Methods) && s.Reread&data.Converted != 0; row++ {
		if s.Methods[row]&data.Converted != 0 {
			q.Converted++
		}
	}
	if q.Spread > 0 || !s.IsCounted {
		q.Repeats = repeats(counter.Meter{Meter: m, Grid: h.Grid, Limit: data.Limits{}.PerStep(m, h.Grid.Step)}, s.Original, q.Total)
	}
	h.Meters[m] = q
}

// AddRemovedAtImport counts in what an import left out of each meter.
func (h *Household) AddRemovedAtImport(removed map[data.Meter]float64) {
	for m, amount := range removed {
		h.Meters[m].Removed += amount
		h.Meters[m].RemovedAtImport += amount
	}
}

func (q *Meter) countGap(gap impute.Gap, grid data.Grid) {
	length := time.Duration(gap.Rows()) * grid.Step
	tally := Tally{Method: gap.Method, Gaps: 1, Rows: gap.Rows(), Filled: gap.Filled}
	if gap.IsSpread() {
		length = min(length, q.Cadence)
		tally.Gaps = max(int(time.Duration(gap.Rows())*grid.Step/length), 1)
		q.Spread += gap.Filled
	}
	class, _ := slices.BinarySearch(GapLengths[:], length)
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

func totalAndPeak(diffs []float64) (total, peak float64, peakRow int) {
	for row, d := range diffs {
		if d > 0 || d < 0 {
			total += d
			if d > peak {
				peak = d
				peakRow = row
			}
		}
	}
	return total, peak, peakRow
}

// repeats returns the time between a meter's updates, if those hold over a tenth of its total.
func repeats(m counter.Meter, diffs []float64, total float64) time.Duration {
	if updated, period := counter.Repeats(m, diffs); 10*updated > total {
		return period
	}
	return 0
}
