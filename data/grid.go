package data

import (
	"fmt"
	"time"
)

const (
	// BaseStep is the ETD's usual step, and the one that limits are given for.
	BaseStep = 5 * time.Minute
	// Day is 24 hours: stored stamps know no daylight saving.
	Day = 24 * time.Hour
	// MaxSpanYears bounds the time that a home or a project covers, so
	// that a stray stamp cannot ask for a grid of decades.
	MaxSpanYears = 20
	// MaxGridRows is the length of the longest grid.
	MaxGridRows = int(maxSpan/BaseStep) + 1

	maxSpan = MaxSpanYears * 366 * Day
)

// Steps lists the steps that a table can have, shortest first.
func Steps() []time.Duration {
	return []time.Duration{BaseStep, 15 * time.Minute, 30 * time.Minute, time.Hour}
}

// Grid is Len stamps, Step apart.
type Grid struct {
	Start Stamp
	Step  time.Duration
	Len   int
}

// At returns the stamp of a row.
func (g Grid) At(row int) Stamp { return g.Start.Add(time.Duration(row) * g.Step) }

// Last returns the stamp of the last row.
func (g Grid) Last() Stamp { return g.At(g.Len - 1) }

// Row returns the last row at or before a stamp. It may lie outside the grid.
func (g Grid) Row(s Stamp) int { return int((s - g.Start).Floor(g.Step) / Stamp(g.Step)) }

// Union returns the shortest grid that holds g and other, which has the same step.
func (g Grid) Union(other Grid) (Grid, error) {
	if g.Len == 0 {
		return other, nil
	}
	if other.Len == 0 {
		return g, nil
	}
	return spanning(min(g.Start, other.Start), max(g.Last(), other.Last()), g.Step)
}

func spanning(first, last Stamp, step time.Duration) (Grid, error) {
	if uint64(last-first) > uint64(maxSpan) {
		return Grid{}, fmt.Errorf(
			"the stamps run from %v to %v, which is over the limit of %d years; is one of them wrong?",
			first, last, MaxSpanYears)
	}
	return Grid{Start: first, Step: step, Len: int((last-first)/Stamp(step)) + 1}, nil
}

// Stamps lists the grid's stamps.
func (g Grid) Stamps() []Stamp {
	stamps := make([]Stamp, g.Len)
	for row := range stamps {
		stamps[row] = g.At(row)
	}
	return stamps
}
