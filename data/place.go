package data

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// Placement says where a table's rows lie on its grid.
type Placement struct {
	Grid Grid
	// Source gives, for each row of the grid, the table's row or -1.
	// It is nil when the table's rows are the grid's rows.
	Source []int32
	// Repeats pairs each row that repeats a stamp with the grid row of that stamp.
	Repeats []repeat
	// Unstamped lists the table's rows that have no stamp.
	Unstamped []int32
}

// repeat is a row of a table whose stamp an earlier row already has.
type repeat struct{ TableRow, GridRow int32 }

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
		step = cmp.Or(spacing, BaseStep)
		if !slices.Contains(Steps(), step) {
			return Placement{}, fmt.Errorf("most rows from %v on are %s apart; the step must be 5, 15, 30 or 60 minutes",
				sorted[0], FormatDuration(step))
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
		row := (s - placed.Grid.Start) / Stamp(step)
		if placed.Source[row] < 0 {
			placed.Source[row] = int32(i)
		} else {
			placed.Repeats = append(placed.Repeats, repeat{TableRow: int32(i), GridRow: int32(row)})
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

// CommonestSpacing tells the step of stamps that lie on a grid: the time that most often lies between two of them.
// A tie goes to the shorter spacing. It is 0 for fewer than two distinct stamps.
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
