package analog

import (
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// pieceLength divides a long gap by the clock. Each part of a day then borrows on its own.
const pieceLength = data.Day / 4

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

// cut sets the pieces, and counts their rows: those in which the meter's tariff
// holds. Without a reading on both sides, a row also needs a neighbour. Up to half a day in a row is one piece.
func (w *worker) cut(id data.Meter, gap impute.Gap) (rows int) {
	w.pieces = w.pieces[:0]
	takes := func(row int) bool {
		return (!data.IsNull(gap.Jump) || !data.IsNull(w.meters[id].Filled[row])) && w.tariffs.allows(id, row)
	}
	var runs []impute.Rows
	for row := gap.From; row < gap.To; row++ {
		if !takes(row) {
			continue
		}
		if n := len(runs); n == 0 || runs[n-1].To < row {
			runs = append(runs, impute.Rows{From: row})
		}
		runs[len(runs)-1].To = row + 1
	}
	for _, run := range runs {
		for from, to := run.From, run.To; from < run.To; from = to {
			if len(runs) > 1 || run.Len() > w.day/2 {
				to = min(w.next(from, pieceLength), run.To)
			}
			// Growing the slice keeps the memory of the earlier pieces' days.
			w.pieces = slices.Grow(w.pieces, 1)[:len(w.pieces)+1]
			w.pieces[len(w.pieces)-1].Rows = impute.Rows{From: from, To: to}
			rows = rows + to - from
		}
	}
	return rows
}

// week is the pieces that get their levels together, since those change with the season.
type week struct {
	pieces []piece
	values []float64 // its part of the fill
}

func (w *worker) weeks() (weeks []week) {
	for rest, fill := w.pieces, w.fill; len(rest) > 0; {
		n := 0
		rows := 0
		for ; n < len(rest) && rest[n].To-rest[0].From <= 8*w.day; n++ {
			rest[n].at, rows = rows, rows+rest[n].Len()
		}
		weeks = append(weeks, week{rest[:n], fill[:rows]})
		rest = rest[n:]
		fill = fill[rows:]
	}
	return weeks
}

// next returns the first row of the next period on the dataset's clock.
func (f *Filler) next(row int, period time.Duration) int {
	return f.grid.Row(f.grid.At(row).Floor(period).Add(period))
}
