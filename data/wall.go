package data

import "time"

// WallClock tells stored stamps as the people in a zone read the time. The zero WallClock tells UTC in UTC.
type WallClock struct {
	// Stamps is the clock that the stored stamps are on.
	Stamps Clock
	Zone   *time.Location
}

// NewWallClock takes the zone that is given. Without one the homes are Dutch,
// unless their stamps are on a clock that nobody keeps for Dutch homes. That clock is then the local one.
func NewWallClock(stamps Clock, given Zone) WallClock {
	const dutchSummer = Clock(2 * time.Hour)
	switch {
	case !given.IsZero():
		return WallClock{Stamps: stamps, Zone: given.Location}
	case stamps < 0 || stamps > dutchSummer:
		return WallClock{Stamps: stamps, Zone: stamps.location()}
	}
	return WallClock{Stamps: stamps, Zone: Dutch()}
}

func (w WallClock) zone() *time.Location {
	if w.Zone == nil {
		return w.Stamps.location()
	}
	return w.Zone
}

// String names the zone.
func (w WallClock) String() string { return w.zone().String() }

// Time returns a stored stamp in the zone.
func (w WallClock) Time(stored Stamp) time.Time { return w.Stamps.UTC(stored).Time().In(w.zone()) }

// Shows returns the date and time on the wall at a stored stamp.
func (w WallClock) Shows(stored Stamp) Stamp { return w.Stamps.UTC(stored).Wall(w.zone()) }

// Stored is the reverse of [WallClock.Shows], by the rules of [Stamp.FromWall].
func (w WallClock) Stored(shown Stamp) Stamp {
	return shown.FromWall(w.zone()).Add(time.Duration(w.Stamps))
}

// Midnight returns the stored stamp at which the local day of another begins.
func (w WallClock) Midnight(stored Stamp) Stamp { return w.Stored(w.Shows(stored).Floor(Day)) }

// IsRepeated reports whether a stamp lies in either pass of the hour that autumn repeats.
func (w WallClock) IsRepeated(stored Stamp) bool {
	shown := w.Shows(stored)
	return w.Shows(stored.Add(time.Hour)) == shown || w.Shows(stored.Add(-time.Hour)) == shown
}

// Text gives the local date and time. In the hour that autumn repeats, it also says which pass is meant.
func (w WallClock) Text(stored Stamp) string {
	if w.IsRepeated(stored) {
		return w.Shows(stored).String() + w.Time(stored).Format(" MST")
	}
	return w.Shows(stored).String()
}

// Calendar reads typed moments in the zone, and gives stored stamps.
func (w WallClock) Calendar() Calendar { return Calendar{Clock: w.Stamps, Zone: w.Zone} }

// WallGrid is Len periods of stored time that are Step long on the wall.
// The one in which the clock changes lasts an hour more or less.
type WallGrid struct {
	Start Stamp
	Step  time.Duration
	Len   int

	// wall is zero if the periods are even. Otherwise shown is what it shows at the start.
	wall  WallClock
	shown Stamp
}

// EvenGrid returns periods that take no notice of any clock.
func EvenGrid(g Grid) WallGrid { return WallGrid{Start: g.Start, Step: g.Step, Len: g.Len} }

// Grid returns periods from a stored stamp on. Those of several whole hours keep to the wall.
// Others stay even, since a change of the clock would leave one of them empty or is lost on them.
func (w WallClock) Grid(g Grid) WallGrid {
	periods := EvenGrid(g)
	if w.Zone != nil && g.Step > time.Hour && g.Step%time.Hour == 0 {
		periods.wall = w
		periods.shown = w.Shows(g.Start)
	}
	return periods
}

// Days returns the local days that hold the stamps from first to last.
func (w WallClock) Days(first, last Stamp) WallGrid {
	days := w.Grid(Grid{Start: w.Midnight(first), Step: Day})
	days.Len = days.Row(last) + 1
	return days
}

func (g WallGrid) isEven() bool { return g.wall.Zone == nil }

// At returns the stored stamp at which a period starts.
func (g WallGrid) At(period int) Stamp {
	since := time.Duration(period) * g.Step
	if g.isEven() {
		return g.Start.Add(since)
	}
	return g.wall.Stored(g.shown.Add(since))
}

// Last returns the start of the last period.
func (g WallGrid) Last() Stamp { return g.At(g.Len - 1) }

// End returns the end of the last period.
func (g WallGrid) End() Stamp { return g.At(g.Len) }

// Row returns the period that holds a stored stamp. It may lie outside the grid.
func (g WallGrid) Row(s Stamp) int {
	if g.isEven() {
		return Grid{Start: g.Start, Step: g.Step}.Row(s)
	}
	return Grid{Start: g.shown, Step: g.Step}.Row(g.wall.Shows(s))
}

// Slice returns count periods from one on. They may lie outside the grid.
func (g WallGrid) Slice(from, count int) WallGrid {
	g.Start = g.At(from)
	g.shown = g.shown.Add(time.Duration(from) * g.Step)
	g.Len = count
	return g
}

// AsOne returns the time that all periods take together.
func (g WallGrid) AsOne() Grid {
	return Grid{Start: g.Start, Step: time.Duration(g.End() - g.Start), Len: 1}
}

// Runs cuts the periods into even grids. One in which the clock changes is a grid by itself.
func (g WallGrid) Runs() (runs []Grid) {
	for period := 0; period < g.Len; {
		run := Grid{Start: g.At(period), Step: g.Step, Len: g.Len - period}
		if !g.isEven() {
			if _, change := g.wall.Time(run.Start).ZoneBounds(); !change.IsZero() {
				run.Len = min(run.Len, int(change.Sub(g.wall.Time(run.Start))/g.Step))
			}
		}
		if run.Len < 1 || g.At(period+run.Len) != run.At(run.Len) {
			run = g.Slice(period, 1).AsOne()
		}
		runs = append(runs, run)
		period += run.Len
	}
	return runs
}

// PerPeriod gives a result for each period, with a function that needs an even grid.
func PerPeriod[T any](g WallGrid, of func(Grid) []T) []T {
	results := make([]T, 0, g.Len)
	for _, run := range g.Runs() {
		results = append(results, of(run)...)
	}
	return results
}
