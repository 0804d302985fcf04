// Package coverage tells how much of a home's data was measured, and what became of the rest.
// It works on slices and does no I/O.
//
// It answers at three levels of detail. A [Coverage] has the [State] of every row of one meter. A [Cell] counts
// those states in a period, which is what a screen draws. A [Household] has the totals of each of a home's meters,
// which is what triage ranks and a run reports.
//
// Runs cache a Household with encoding/gob, so a change to its fields must retire those caches (see docs/code.md).
package coverage

import (
	"math"
	"slices"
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
	Outage // imputed while no home in the project had a value
	Missing

	numStates = 5
)

func (s State) String() string {
	return [numStates]string{
		Measured: "measured",
		Coarse:   "coarser reporting",
		Imputed:  "imputed",
		Outage:   "project-wide outage",
		Missing:  "missing",
	}[s]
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
// home has neighbours: alone, its every gap is the whole project's.
func Cover(s *impute.Series, gaps []impute.Gap, grid data.Grid, hasNeighbours bool) Coverage {
	c := Coverage{Grid: grid, Absent: impute.Absent(s.Readings, s.Original)}
	if hasNeighbours {
		// Neighbours that lack the meter for half of the time or more are no better than none.
		_, averages := data.Sum(s.Average)
		hasNeighbours = 2*averages > grid.Len
	}

	c.Stretches = slices.Grow(c.Stretches, len(gaps))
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
		if !hasNeighbours && gaps[0].Imputed == gaps[0].Rows() {
			c.add(gaps[0].From, gaps[0].To, Imputed)
			gaps = gaps[1:]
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
	for i := range gaps {
		gap := &gaps[i]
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
// It may give 0 for too few.
func inRhythm(gaps []impute.Gap, step time.Duration) int {
	rows := gaps[0].Rows()
	if len(gaps) < minCadenceGaps || gaps[minCadenceGaps-1].To != gaps[0].From+minCadenceGaps*rows {
		return 0
	}
	if rows < 2 || time.Duration(rows)*step > time.Hour {
		return 0
	}
	for n := range gaps {
		gap := &gaps[n]
		isOnBeat := gap.From == gaps[0].From+n*rows && gap.Rows() == rows
		isBetweenReadings := gap.Imputed == rows && !gap.Stuck && !data.IsNull(gap.Jump)
		if !isOnBeat || !isBetweenReadings {
			return n
		}
	}
	return len(gaps)
}

// add appends rows that come after all earlier ones.
func (c *Coverage) add(from, to int, state State) {
	if n := len(c.Stretches); n > 0 && c.Stretches[n-1].State == state && int(c.Stretches[n-1].To) == from {
		c.Stretches[n-1].To = int32(to)
		return
	}
	c.Stretches = append(c.Stretches, Stretch{From: int32(from), To: int32(to), State: state})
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
func (c *Coverage) Next(from data.Stamp, backward bool) (nearest data.Stamp, found bool) {
	for i, stretch := range c.Stretches {
		continuesGap := i > 0 && c.Stretches[i-1].To == stretch.From && c.Stretches[i-1].State != Coarse
		if stretch.State == Coarse || continuesGap {
			continue
		}
		start := c.Grid.At(int(stretch.From))
		if !backward && start > from {
			return start, true
		}
		if backward && start < from {
			nearest = start
			found = true
		}
	}
	return nearest, found
}
