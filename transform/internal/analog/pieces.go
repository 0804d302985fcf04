package analog

import (
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// piece is rows of a gap, half a day at most, with the same hours of other days.
type piece struct {
	impute.Rows
	at   int       // where its rows start in the worker's series
	days []stretch // nearest first; their weights add up to 1
	// explained is the share of the flow's variance that the clues tell.
	explained float64
	// implied says that they are the home's balance, which holds in any season.
	implied bool
}

// cut sets the pieces of a gap, and counts their rows. Up to half a day in a row is one piece.
func (w *worker) cut(id data.Meter, gap *impute.Gap) (rows int) {
	w.pieces = w.pieces[:0]
	runs := w.runs(id, gap)
	for _, run := range runs {
		isWhole := len(runs) == 1 && run.Len() <= w.rowsPerDay/2
		for from := run.From; from < run.To; {
			to := run.To
			if !isWhole {
				to = min(w.next(from, pieceLength), run.To)
			}
			// Growing the slice keeps the memory of the earlier pieces' days.
			w.pieces = slices.Grow(w.pieces, 1)[:len(w.pieces)+1]
			w.pieces[len(w.pieces)-1].Rows = impute.Rows{From: from, To: to}
			from = to
		}
		rows += run.Len()
	}
	return rows
}

// runs returns the rows of a gap that get a value: those in which the meter's tariff holds.
// Without a reading on both sides, a row also needs a neighbour, as in the ETD's method.
func (w *worker) runs(id data.Meter, gap *impute.Gap) (runs []impute.Rows) {
	for row := gap.From; row < gap.To; row++ {
		staysNull := data.IsNull(gap.Jump) && data.IsNull(w.meters[id].Filled[row])
		if staysNull || !w.tariffs.allows(id, row) {
			continue
		}
		if n := len(runs); n == 0 || runs[n-1].To < row {
			runs = append(runs, impute.Rows{From: row})
		}
		runs[len(runs)-1].To = row + 1
	}
	return runs
}

// week is the pieces that get their levels together, since those change with the season.
type week struct {
	pieces []piece
	values []float64 // its part of the fill
}

// weeks groups the pieces, and gives each its place in its week.
func (w *worker) weeks() (weeks []week) {
	const longestWeek = daysPerWeek + 1 // so that a gap of just over a week stays whole
	pieces := w.pieces
	fill := w.fill
	for len(pieces) > 0 {
		var n, rows int
		for n < len(pieces) && pieces[n].To-pieces[0].From <= longestWeek*w.rowsPerDay {
			pieces[n].at = rows
			rows += pieces[n].Len()
			n++
		}
		weeks = append(weeks, week{pieces: pieces[:n], values: fill[:rows]})
		pieces = pieces[n:]
		fill = fill[rows:]
	}
	return weeks
}

// next returns the first row of the next period on the dataset's clock.
func (f *Filler) next(row int, period time.Duration) int {
	return f.grid.Row(f.grid.At(row).Floor(period).Add(period))
}
