package resample

import (
	"maps"
	"math"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
)

// This file has the rule for who counts in every mean that a user is shown.
// Only the project tables keep the published rule, which is [Mean.Quorate].

// Quorum is the least number of some homes that may speak for them all: 60%.
func Quorum(homes float64) int { return int(math.Ceil(0.6*homes - data.Epsilon)) }

// Span is the time from From up to To.
type Span struct{ From, To data.Stamp }

// SpanOf is the time that some rows cover, which are labelled by their start.
func SpanOf(starts data.Grid) Span { return Span{starts.Start, starts.At(starts.Len)} }

// Length is 0 for a span that ends before it starts.
func (s Span) Length() time.Duration { return time.Duration(max(s.To-s.From, 0)) }

// Within is the part of a span that lies in another.
func (s Span) Within(other Span) Span { return Span{max(s.From, other.From), min(s.To, other.To)} }

// Roster says when enough of some homes run for their mean to stand for the group.
// Without it, a home that starts early would make the group's peak alone.
type Roster struct {
	// Fewest is how many homes a step needs: 60% of those that the typical home runs together with.
	Fewest int
	// Most is the highest number that run at one time.
	Most int
	// Counted are the stretches in which that many run, in order.
	Counted []Span
}

// NewRoster takes the time that each home runs.
func NewRoster(homes []Span) Roster {
	changes := map[data.Stamp]int{}
	for _, home := range homes {
		if home.Length() > 0 {
			changes[home.From]++
			changes[home.To]--
		}
	}
	moments := slices.Sorted(maps.Keys(changes))
	running := make([]int, len(moments))  // from each moment to the next
	homeHours := map[data.Stamp]float64{} // up to each moment
	for i := 1; i < len(moments); i++ {
		before := moments[i-1]
		running[i-1] += changes[before]
		running[i] = running[i-1]
		homeHours[moments[i]] = homeHours[before] + float64(running[i-1])*Span{before, moments[i]}.Length().Hours()
	}
	// Each home has one vote, so that neither a long series nor a brief overlap sets the bar.
	var company []float64
	for _, home := range homes {
		if home.Length() > 0 {
			company = append(company, (homeHours[home.To]-homeHours[home.From])/home.Length().Hours())
		}
	}
	if len(company) == 0 {
		return Roster{}
	}
	slices.Sort(company)
	r := Roster{Fewest: Quorum(company[(len(company)-1)/2]), Most: slices.Max(running)}
	for i := 1; i < len(moments); i++ {
		switch last := len(r.Counted) - 1; {
		case running[i-1] < r.Fewest:
		case last >= 0 && r.Counted[last].To == moments[i-1]:
			r.Counted[last].To = moments[i]
		default:
			r.Counted = append(r.Counted, Span{moments[i-1], moments[i]})
		}
	}
	return r
}

// Whole runs from the first moment that counts to the last.
func (r Roster) Whole() Span {
	if len(r.Counted) == 0 {
		return Span{}
	}
	return Span{r.Counted[0].From, r.Counted[len(r.Counted)-1].To}
}

// CountedOf is how much of a span counts.
func (r Roster) CountedOf(span Span) (length time.Duration) {
	for _, counted := range r.Counted {
		length += span.Within(counted).Length()
	}
	return length
}

// CommonStep is the step that most of some homes have. In a tie it is the shorter, which flattens no peak.
func CommonStep(steps []time.Duration) (common time.Duration) {
	homes := map[time.Duration]int{}
	for _, step := range slices.Sorted(slices.Values(steps)) {
		homes[step]++
		if homes[step] > homes[common] {
			common = step
		}
	}
	return common
}

// Group is a mean in which a step needs the homes of a [Roster], and values of 60% of those that run at that time.
type Group struct {
	mean    Mean
	changes []int32 // per row, in the number of homes that run
}

// Reset empties the group and gives it a number of rows.
func (g *Group) Reset(rows int) {
	g.mean.Reset(rows)
	g.changes = data.Resize(g.changes, rows+1)
	clear(g.changes)
}

// Add counts in a home that runs from row offset on. One without any value does not count.
func (g *Group) Add(offset int, values []float64) (counts bool) {
	if len(data.SkipNulls(values)) == 0 {
		return false
	}
	g.mean.Add(offset, values)
	g.changes[offset]++
	g.changes[offset+len(values)]--
	return true
}

// Values returns the mean of each row, in out's memory. Fewest is the roster's.
func (g *Group) Values(out []float64, fewest int) []float64 {
	out = g.mean.Values(out)
	running := 0
	needed := fewest
	for row, count := range g.mean.counts {
		if g.changes[row] != 0 {
			running += int(g.changes[row])
			needed = max(fewest, Quorum(float64(running)))
		}
		if int(count) < needed {
			out[row] = data.Null()
		}
	}
	return out
}

// Counts returns how many homes have a value in each row. It holds until the next Reset.
func (g *Group) Counts() []int32 { return g.mean.counts }
