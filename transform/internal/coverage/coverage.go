package coverage

import (
	"math"
	"slices"
	"sort"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// State is what became of a row.
type State uint8

// The states of a row, from best to worst.
const (
	Measured State = iota
	Coarse         // filled in between the readings of a device that reports less often than the table's step
	Imputed
	Outage // imputed while no household in the project had a value
	Missing

	numStates = 5
)

func (s State) String() string {
	return [...]string{"measured", "coarser reporting", "imputed", "project-wide outage", "missing"}[s]
}

// Stretch is the rows from From up to To, in one state.
type Stretch struct {
	From, To int32
	State    State
}

// Coverage tells the state of every row of one meter.
type Coverage struct {
	Grid   data.Grid
	Absent bool
	// Cadence is the time between readings in the last coarse stretch, or 0.
	Cadence time.Duration
	// Stretches are in order, and leave out what was measured.
	Stretches []Stretch
}

// minCadenceGaps is how many equal gaps in a row show a rhythm and not bad luck.
const minCadenceGaps = 4

// Cover classifies a filled series. Outages are told apart only if the
// household has neighbours: alone, its every gap is the whole project's.
func Cover(s *impute.Series, gaps []impute.Gap, grid data.Grid, hasNeighbours bool) Coverage {
	c := Coverage{Grid: grid, Absent: impute.Absent(s.Readings, s.Original)}
	if hasNeighbours {
		_, averages := data.Sum(s.Average)
		hasNeighbours = 2*averages > grid.Len
	}
	spread := spreadCadence(s, gaps, grid.Step)
	for len(gaps) > 0 {
		if gaps[0].IsSpread() {
			c.add(gaps[0].From, gaps[0].To, Coarse)
			c.Cadence = spread
			gaps = gaps[1:]
			continue
		}
		if n := inRhythm(gaps, grid.Step); n >= minCadenceGaps {
			c.add(gaps[0].From, gaps[n-1].To, Coarse)
			c.Cadence = time.Duration(gaps[0].Rows()) * grid.Step
			gaps = gaps[n:]
			continue
		}
		for row := gaps[0].From; row < gaps[0].To; row++ {
			switch {
			case data.IsNull(s.Filled[row]):
				c.add(row, row+1, Missing)
			case hasNeighbours && data.IsNull(s.Average[row]):
				c.add(row, row+1, Outage)
			default:
				c.add(row, row+1, Imputed)
			}
		}
		gaps = gaps[1:]
	}
	return c
}

// spreadCadence is the mean time per rise in the rows that coarse rises were spread over.
func spreadCadence(s *impute.Series, gaps []impute.Gap, step time.Duration) time.Duration {
	var rows, rises int
	for _, gap := range gaps {
		if !gap.IsSpread() {
			continue
		}
		rows += gap.Rows()
		for _, d := range s.Original[gap.From:gap.To] {
			if d > 0 {
				rises++
			}
		}
	}
	return time.Duration(math.Round(float64(rows)/float64(max(rises, 1)))) * step
}

// inRhythm counts the closed gaps of one length, an hour at most, that follow each other at the start.
func inRhythm(gaps []impute.Gap, step time.Duration) (n int) {
	rows := gaps[0].Rows()
	if rows < 2 || time.Duration(rows)*step > time.Hour {
		return 0
	}
	for ; n < len(gaps); n++ {
		if g := gaps[n]; g.From != gaps[0].From+n*rows || g.Imputed != rows || g.Rows() != rows || g.Stuck || data.IsNull(g.Jump) {
			break
		}
	}
	return n
}

func (c *Coverage) add(from, to int, state State) {
	if n := len(c.Stretches); n > 0 && c.Stretches[n-1].State == state && int(c.Stretches[n-1].To) == from {
		c.Stretches[n-1].To = int32(to)
		return
	}
	c.Stretches = append(c.Stretches, Stretch{int32(from), int32(to), state})
}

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
	gaps := c[Missing] + c[Outage] + c[Imputed]
	// The rarer, graver states show even when they are outnumbered.
	state = Imputed
	switch {
	case gaps == 0 && c[Coarse] > 0:
		return Coarse, 0
	case gaps == 0:
		return Measured, 0
	case 10*c[Missing] > c[Imputed]+c[Outage]:
		state = Missing
	case 3*c[Outage] > c[Imputed]:
		state = Outage
	}
	if share := float64(gaps) / float64(c.Rows()); share > HeavyShare {
		shade = 2
	} else if share >= someShare {
		shade = 1
	}
	return state, shade
}

// Add counts another period or household in.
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
	rowAt := func(period int) int32 { return int32(min(max(c.Grid.Row(periods.At(period)-1)+1, 0), c.Grid.Len)) }
	from := rowAt(0)
	rest := c.Stretches[sort.Search(len(c.Stretches), func(i int) bool { return c.Stretches[i].To > from }):]
	for i := range cells {
		to := rowAt(i + 1)
		cells[i][Measured] += to - from
		for ; len(rest) > 0 && rest[0].From < to; rest = rest[1:] {
			n := min(rest[0].To, to) - max(rest[0].From, from)
			cells[i][rest[0].State] += n
			cells[i][Measured] -= n
			if rest[0].To > to {
				break
			}
		}
		from = to
	}
}

// Periods cuts a grid's time into at most n periods of whole steps.
func Periods(g data.Grid, n int) data.Grid {
	steps := max((g.Len+n-1)/n, 1)
	return data.Grid{Start: g.Start, Step: time.Duration(steps) * g.Step, Len: (g.Len + steps - 1) / steps}
}

// Merge returns the coverage of a value that rests on several meters of one
// household: each row has the worst of their states.
func Merge(parts []*Coverage) *Coverage {
	parts = slices.DeleteFunc(slices.Clone(parts), func(c *Coverage) bool { return c.Absent })
	if len(parts) == 0 {
		return &Coverage{Absent: true}
	}
	if len(parts) == 1 {
		return parts[0]
	}
	merged := &Coverage{Grid: parts[0].Grid}
	states := make([]State, merged.Grid.Len)
	for _, part := range parts {
		for _, s := range part.Stretches {
			for row := s.From; row < s.To; row++ {
				states[row] = max(states[row], s.State)
			}
		}
	}
	for row, state := range states {
		if state != Measured {
			merged.add(row, row+1, state)
		}
	}
	return merged
}

// Nulls returns the coverage of a series that was not imputed.
func Nulls(values []float64, grid data.Grid) *Coverage {
	c := &Coverage{Grid: grid}
	for row, v := range values {
		if data.IsNull(v) {
			c.add(row, row+1, Missing)
		}
	}
	return c
}

// Next returns the start of the nearest gap after a stamp or, going backward,
// before it. Coarser reporting is no gap.
func (c *Coverage) Next(from data.Stamp, backward bool) (data.Stamp, bool) {
	best := data.Stamp(0)
	found := false
	for i, s := range c.Stretches {
		continues := i > 0 && c.Stretches[i-1].To == s.From && c.Stretches[i-1].State != Coarse
		if s.State == Coarse || continues {
			continue
		}
		if start := c.Grid.At(int(s.From)); backward && start < from {
			best = start
			found = true
		} else if !backward && start > from {
			return start, true
		}
	}
	return best, found
}
