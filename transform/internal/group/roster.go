package group

import (
	"maps"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
)

// Span is the time from From up to To.
type Span struct{ From, To data.Stamp }

// SpanOf is the time that some rows cover, which are labelled by their start.
func SpanOf(starts data.Grid) Span { return Span{From: starts.Start, To: starts.At(starts.Len)} }

// Length is 0 for a span that ends before it starts.
func (s Span) Length() time.Duration { return time.Duration(max(s.To-s.From, 0)) }

// Within is the part of a span that lies in another.
func (s Span) Within(other Span) Span {
	return Span{From: max(s.From, other.From), To: min(s.To, other.To)}
}

// Rows returns those of a grid whose stamps lie in the span.
func (s Span) Rows(grid data.Grid) (from, to int) {
	return data.Period{First: s.From, Last: s.To - 1}.Rows(grid)
}

// Roster says when enough of some homes run for their mean to stand for the group.
type Roster struct {
	// Fewest is how many homes a step needs: 60% of those that the typical home runs together with.
	Fewest int
	// Most is the highest number that run at one time.
	Most int
	// Counted are the stretches in which at least Fewest run, in order.
	Counted []Span
}

// NewRoster takes the time that each home runs.
func NewRoster(homes []Span) Roster {
	homes = slices.DeleteFunc(slices.Clone(homes), func(home Span) bool { return home.Length() == 0 })
	if len(homes) == 0 {
		return Roster{}
	}
	shifts := shiftsOf(homes)
	roster := Roster{Fewest: Enough(typicalCompany(homes, shifts))}
	for _, shift := range shifts {
		roster.Most = max(roster.Most, shift.running)
		if shift.running < roster.Fewest {
			continue
		}
		last := len(roster.Counted) - 1
		if last >= 0 && roster.Counted[last].To == shift.From {
			roster.Counted[last].To = shift.To
		} else {
			roster.Counted = append(roster.Counted, shift.Span)
		}
	}
	return roster
}

// shift is a time in which no home starts or ends.
type shift struct {
	Span
	running int
}

// shiftsOf cuts the time from the first home's start to the last one's end into shifts.
func shiftsOf(homes []Span) []shift {
	changes := map[data.Stamp]int{}
	for _, home := range homes {
		changes[home.From]++
		changes[home.To]--
	}
	moments := slices.Sorted(maps.Keys(changes))
	shifts := make([]shift, len(moments)-1)
	running := 0
	for i := range shifts {
		running += changes[moments[i]]
		shifts[i] = shift{Span: Span{From: moments[i], To: moments[i+1]}, running: running}
	}
	return shifts
}

// typicalCompany is the median over the homes of how many run, on average, while that home does.
// Each home has one vote, so that neither a long series nor a brief overlap sets the bar.
func typicalCompany(homes []Span, shifts []shift) float64 {
	homeHoursUntil := map[data.Stamp]float64{}
	for _, shift := range shifts {
		homeHoursUntil[shift.To] = homeHoursUntil[shift.From] + float64(shift.running)*shift.Length().Hours()
	}
	company := make([]float64, len(homes))
	for i, home := range homes {
		company[i] = (homeHoursUntil[home.To] - homeHoursUntil[home.From]) / home.Length().Hours()
	}
	slices.Sort(company)
	return company[(len(company)-1)/2]
}

// Quorum is the rule for a mean of the roster's homes.
func (r Roster) Quorum() Quorum { return Running{Fewest: r.Fewest} }

// Whole runs from the first moment that counts to the last.
func (r Roster) Whole() Span {
	if len(r.Counted) == 0 {
		return Span{}
	}
	return Span{From: r.Counted[0].From, To: r.Counted[len(r.Counted)-1].To}
}

// CountedOf is how much of a span counts.
func (r Roster) CountedOf(span Span) time.Duration {
	var length time.Duration
	for _, counted := range r.Counted {
		length += span.Within(counted).Length()
	}
	return length
}

// Keep returns a copy of a mean that was made by another rule, with nulls where too few homes run.
func (r Roster) Keep(values []float64, grid data.Grid) []float64 {
	kept := data.Nulls(len(values))
	for _, span := range r.Counted {
		from, to := span.Rows(grid)
		copy(kept[from:to], values[from:to])
	}
	return kept
}

// mostHomes bounds the memory that a damaged count can ask for.
const mostHomes = 1e6

// RosterOfCounts is for homes of which only the number in each row is known.
// It takes the last one to start for the first one to end.
func RosterOfCounts(counts []float64, grid data.Grid) Roster {
	var homes []Span
	var started []data.Stamp
	for row := 0; row <= len(counts); row++ {
		running := 0
		if row < len(counts) && counts[row] > 0 {
			running = int(min(counts[row], mostHomes))
		}
		for len(started) < running {
			started = append(started, grid.At(row))
		}
		for _, from := range started[running:] {
			homes = append(homes, Span{From: from, To: grid.At(row)})
		}
		started = started[:running]
	}
	return NewRoster(homes)
}

// CommonStep is the shortest step that at least half of some homes can give. A longer one would flatten their peaks.
func CommonStep(steps []time.Duration) time.Duration {
	if len(steps) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(steps))[(len(steps)-1)/2]
}
