package coverage

import (
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/counter"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// stripCells is enough for the widest pane that shows a whole period at once.
const stripCells = 96

// Household is the quality of all of a home's meters.
type Household struct {
	ID     int64
	Grid   data.Grid
	Meters [data.NumMeters]Meter
	// FailedChecks counts, per validate_ column, the rows that are false.
	FailedChecks map[string]int
	// UnstoredRows are rows of the grid that an imputed table lacks, as a sample of one does.
	UnstoredRows int
}

// NewHousehold starts the assessment of a home.
func NewHousehold(id int64, grid data.Grid) *Household {
	return &Household{ID: id, Grid: grid, FailedChecks: map[string]int{}}
}

// Assess measures a filled series, given its gaps. Calls for different meters may run at the same time.
func (h *Household) Assess(m data.Meter, s *impute.Series, gaps []impute.Gap) {
	covered := Cover(s, gaps, h.Grid, false)
	q := Meter{
		Summary: s.Summarise(gaps),
		Present: !covered.Absent,
		Limit:   s.Limit,
		Cadence: covered.Cadence,
		Range:   data.Null(),
	}
	if !q.Present {
		q.Total, _ = data.Sum(s.Filled[:min(len(s.Filled), 1)])
		h.Meters[m] = q
		return
	}

	low, high := data.Extremes(s.Readings)
	q.Range = high - low
	var peakRow int
	q.Total, q.Peak, peakRow = totalAndPeak(s.Filled)
	q.PeakAt = h.Grid.At(peakRow)

	q.Strip = covered.Cells(Periods(h.Grid, stripCells))
	for _, stretch := range covered.Stretches {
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
	for i := range gaps {
		q.countGap(&gaps[i], h.Grid)
	}
	q.Converted = countConverted(s)
	// A meter that was counted and had nothing spread is known not to repeat its reading.
	if q.Spread > 0 || !s.IsCounted {
		q.Repeats = repeats(m, h.Grid, s.Original, q.Total)
	}
	h.Meters[m] = q
}

func countConverted(s *impute.Series) (rows int) {
	if s.Reread&data.Converted == 0 {
		return 0
	}
	for _, method := range s.Methods {
		if method&data.Converted != 0 {
			rows++
		}
	}
	return rows
}

func totalAndPeak(diffs []float64) (total, peak float64, peakRow int) {
	for row, diff := range diffs {
		if !data.IsNull(diff) {
			total += diff
			if diff > peak {
				peak = diff
				peakRow = row
			}
		}
	}
	return total, peak, peakRow
}

// repeats returns the time between a meter's updates, if those hold enough of its total to matter, and else 0.
func repeats(m data.Meter, grid data.Grid, diffs []float64, total float64) time.Duration {
	const oneIn = 10 // parts of the total
	meter := counter.Meter{Meter: m, Grid: grid, Limit: data.Limits{}.PerStep(m, grid.Step)}
	updated, period := counter.Repeats(meter, diffs)
	if oneIn*updated > total {
		return period
	}
	return 0
}

// AddRemovedAtImport counts in what an import left out of each meter.
func (h *Household) AddRemovedAtImport(removed map[data.Meter]float64) {
	for m, amount := range removed {
		h.Meters[m].Removed += amount
		h.Meters[m].RemovedAtImport += amount
	}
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
