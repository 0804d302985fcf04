package coverage

import (
	"sort"
	"time"

	"github.com/etd-explorer/etd/data"
)

// HeavyShare is the imputed share of rows above which the ETD advises against using data.
const HeavyShare = 0.4

// Cell counts the rows of a period by [State].
type Cell [numStates]int32

// Rows is the number of rows in the period.
func (c Cell) Rows() int { return c.Filled() + int(c[Measured]) + int(c[Missing]) }

// Filled is the number of rows whose value was imputed, for whatever reason.
func (c Cell) Filled() int { return int(c[Coarse]) + int(c[Imputed]) + int(c[Outage]) }

// Look returns the state that stands for the period. For gaps, the shade is 1
// from a tenth of the rows, and 2 above [HeavyShare].
func (c Cell) Look() (state State, shade int) {
	const someShare = 0.1
	// The rarer, graver states show until milder gaps outnumber them this many times.
	const (
		missingWeight = 10
		outageWeight  = 3
	)
	gaps := c[Missing] + c[Outage] + c[Imputed]
	switch {
	case gaps == 0 && c[Coarse] > 0:
		return Coarse, 0
	case gaps == 0:
		return Measured, 0
	case missingWeight*c[Missing] > c[Imputed]+c[Outage]:
		state = Missing
	case outageWeight*c[Outage] > c[Imputed]:
		state = Outage
	default:
		state = Imputed
	}

	switch share := float64(gaps) / float64(c.Rows()); {
	case share > HeavyShare:
		return state, 2
	case share >= someShare:
		return state, 1
	}
	return state, 0
}

// Add counts another period or home in.
func (c *Cell) Add(other Cell) {
	for state, n := range other {
		c[state] += n
	}
}

// Cells counts the rows stamped in each step of periods.
func (c *Coverage) Cells(periods data.Grid) []Cell {
	cells := make([]Cell, periods.Len)
	c.AddCells(cells, periods)
	return cells
}

// AddCells is Cells, added to counts that are already there.
func (c *Coverage) AddCells(cells []Cell, periods data.Grid) {
	if c.Absent || c.Grid.Len == 0 {
		return
	}
	firstRowOf := func(period int) int32 {
		lastBefore := c.Grid.Row(periods.At(period) - 1)
		return int32(min(max(lastBefore+1, 0), c.Grid.Len))
	}
	from := firstRowOf(0)
	first := sort.Search(len(c.Stretches), func(i int) bool { return c.Stretches[i].To > from })
	rest := c.Stretches[first:]

	// All of a period's rows count as measured, until a stretch claims them.
	for i := range cells {
		to := firstRowOf(i + 1)
		cells[i][Measured] += to - from
		for len(rest) > 0 && rest[0].From < to {
			stretch := rest[0]
			rows := min(stretch.To, to) - max(stretch.From, from)
			cells[i][stretch.State] += rows
			cells[i][Measured] -= rows
			if stretch.To > to {
				break // it goes on in the next period
			}
			rest = rest[1:]
		}
		from = to
	}
}

// Periods cuts a grid's time into at most n periods of whole steps.
func Periods(g data.Grid, n int) data.Grid {
	steps := max((g.Len+n-1)/n, 1)
	return data.Grid{Start: g.Start, Step: time.Duration(steps) * g.Step, Len: (g.Len + steps - 1) / steps}
}
