package data

import (
	"fmt"
	"math"
	"slices"
	"time"
)

const (
	// BaseStep is the ETD's usual step, and the one that limits are given for.
	BaseStep = 5 * time.Minute
	// Day is 24 hours: stored stamps know no daylight saving.
	Day = 24 * time.Hour
	// MaxSpanYears bounds the time that a household or a project covers, so
	// that a stray stamp cannot ask for a grid of decades.
	MaxSpanYears = 20
	// MaxGridRows is the length of the longest grid.
	MaxGridRows = int(maxSpan/BaseStep) + 1

	maxSpan = MaxSpanYears * 366 * Day
)

// Steps lists those that a table can have, shortest first.
func Steps() []time.Duration {
	return []time.Duration{BaseStep, 15 * time.Minute, 30 * time.Minute, time.Hour}
}

// Stamp is a moment in nanoseconds since 1970, UTC.
type Stamp int64

// NoStamp is the stamp of a row that has none.
const NoStamp Stamp = math.MinInt64

// StampOf converts a time.
func StampOf(t time.Time) Stamp { return Stamp(t.UnixNano()) }

// Time converts a stamp, in UTC.
func (s Stamp) Time() time.Time { return time.Unix(0, int64(s)).UTC() }

// Add returns the stamp d later.
func (s Stamp) Add(d time.Duration) Stamp { return s + Stamp(d) }

// Floor returns the latest multiple of d that is not after s.
func (s Stamp) Floor(d time.Duration) Stamp {
	return s - (s%Stamp(d)+Stamp(d))%Stamp(d)
}

// String gives date and time, with seconds only if there are any.
func (s Stamp) String() string {
	if s.Floor(time.Minute) != s {
		return s.Time().Format("2006-01-02 15:04:05.999999999")
	}
	return s.Time().Format("2006-01-02 15:04")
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
		return Grid{}, fmt.Errorf("the stamps run from %v to %v, which is over the limit of %d years; is one of them wrong?", first, last, MaxSpanYears)
	}
	return Grid{Start: first, Step: step, Len: int((last-first)/Stamp(step)) + 1}, nil
}

// Placement says where a table's rows lie on its grid.
type Placement struct {
	Grid Grid
	// Source gives, for each row of the grid, the table's row or -1.
	// It is nil when the table's rows are the grid's rows.
	Source []int32
	// Repeats pairs each row that repeats a stamp with the grid row of that stamp.
	Repeats []Repeat
	// Unstamped lists the table's rows that have no stamp.
	Unstamped []int32
}

// Repeat is a row of a table whose stamp an earlier row already has.
type Repeat struct{ TableRow, GridRow int32 }

// Place finds the grid from the first to the last of a table's stamps. With a
// zero step it uses their commonest spacing, which must be one the ETD knows.
func Place(stamps []Stamp, step time.Duration) (Placement, error) {
	spacing, regular := evenSpacing(stamps)
	sorted := stamps
	if !regular {
		sorted = slices.DeleteFunc(slices.Clone(stamps), func(s Stamp) bool { return s == NoStamp })
		slices.Sort(sorted)
		spacing = CommonestSpacing(sorted)
	}
	if step == 0 {
		step = spacing
		if step == 0 {
			step = BaseStep
		}
		if !slices.Contains(Steps(), step) {
			return Placement{}, fmt.Errorf("most rows from %v on are %s apart; the step must be 5, 15, 30 or 60 minutes", sorted[0], FormatDuration(step))
		}
	}
	placed := Placement{Grid: Grid{Step: step}}
	if len(sorted) > 0 {
		var err error
		if placed.Grid, err = spanning(sorted[0], sorted[len(sorted)-1], step); err != nil {
			return Placement{}, err
		}
	}
	if regular && spacing == step && stamps[0].Floor(step) == stamps[0] {
		return placed, nil
	}
	placed.Source = make([]int32, placed.Grid.Len)
	Fill(placed.Source, -1)
	for i, s := range stamps {
		if s == NoStamp {
			placed.Unstamped = append(placed.Unstamped, int32(i))
			continue
		}
		if s%Stamp(step) != 0 {
			return Placement{}, fmt.Errorf("stamp %v is off the grid of %s steps", s, FormatDuration(step))
		}
		if row := (s - placed.Grid.Start) / Stamp(step); placed.Source[row] < 0 {
			placed.Source[row] = int32(i)
		} else {
			placed.Repeats = append(placed.Repeats, Repeat{TableRow: int32(i), GridRow: int32(row)})
		}
	}
	return placed, nil
}

// evenSpacing reports whether two or more stamps rise in equal steps.
func evenSpacing(stamps []Stamp) (time.Duration, bool) {
	if len(stamps) < 2 || stamps[0] == NoStamp || stamps[1] <= stamps[0] {
		return 0, false
	}
	step := stamps[1] - stamps[0]
	for i := 2; i < len(stamps); i++ {
		if stamps[i]-stamps[i-1] != step {
			return 0, false
		}
	}
	return time.Duration(step), true
}

// CommonestSpacing gives a tie to the shorter spacing, and 0 for fewer than two distinct stamps.
func CommonestSpacing(sorted []Stamp) time.Duration {
	counts := map[Stamp]int{}
	for i := 1; i < len(sorted); {
		spacing := sorted[i] - sorted[i-1]
		from := i
		for i < len(sorted) && sorted[i]-sorted[i-1] == spacing {
			i++
		}
		if spacing != 0 {
			counts[spacing] += i - from
		}
	}
	var best Stamp
	for spacing, n := range counts {
		if n > counts[best] || n == counts[best] && spacing < best {
			best = spacing
		}
	}
	return time.Duration(best)
}

// Regrid returns a series on one grid for the rows of another with the same
// step, null where it has none. It shares the series' memory if it can.
func Regrid(values []float64, from, to Grid) []float64 {
	offset := from.Row(to.Start)
	if offset >= 0 && offset+to.Len <= len(values) {
		return values[offset : offset+to.Len]
	}
	out := Nulls(to.Len)
	if offset < len(values) && -offset < to.Len {
		copy(out[max(-offset, 0):], values[max(offset, 0):])
	}
	return out
}

// Stamps lists the grid's stamps.
func (g Grid) Stamps() []Stamp {
	stamps := make([]Stamp, g.Len)
	for row := range stamps {
		stamps[row] = g.At(row)
	}
	return stamps
}
