// Package peak finds what groups of homes draw at once: in random groups of a sample, and from those in groups
// of any size. docs/design-peak.md gives the method, and how well it does.
//
// All homes are in memory together, so their series are float32. Seven digits are more than a meter has.
package peak

import (
	"cmp"
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/group"
)

const (
	// heavyShare is the share of the steps, from the highest down, in which large groups have their peaks.
	heavyShare = 0.05
	// fewestHeavy is the share of those that a home must have. Its other days then stand in for little of it.
	fewestHeavy = 0.75
)

// Witnesses tells which homes were there when the load was heavy. One that came after the winter would lower
// the peak of each of its groups. The homes share their rows with mean, which is null in those that do not count.
// Top is the heaviest row.
func Witnesses(homes [][]float32, mean []float64) (witnesses []bool, top int) {
	mean = evenedOut(homes, mean)
	_, highest := data.Extremes(mean)
	top = slices.Index(mean, highest)
	witnesses = make([]bool, len(homes))
	var running [][]float32
	for i, home := range homes {
		witnesses[i] = slices.ContainsFunc(home[:top+1], hasValue) && slices.ContainsFunc(home[top:], hasValue)
		if witnesses[i] {
			running = append(running, home)
		}
	}

	mean = evenedOut(running, meanOf(running, mean))
	limit := data.QuantileOf(mean, 1-heavyShare)
	var heavy []int
	for row, value := range mean {
		if value >= limit {
			heavy = append(heavy, row)
		}
	}
	for i, home := range homes {
		present := 0
		for _, row := range heavy {
			if hasValue(home[row]) {
				present++
			}
		}
		witnesses[i] = witnesses[i] && float64(present) >= fewestHeavy*float64(len(heavy))
	}
	return witnesses, top
}

// evenedOut divides a mean by how large the homes are that have a value in each row. Otherwise the load would seem
// heaviest while small homes are absent, and just those would be left out.
func evenedOut(homes [][]float32, mean []float64) []float64 {
	sizes := make([]float64, len(mean))
	present := make([]float64, len(mean))
	for _, home := range homes {
		var own, usual float64
		for row, v := range home {
			if hasValue(v) && !data.IsNull(mean[row]) {
				own += math.Abs(float64(v))
				usual += math.Abs(mean[row])
			}
		}
		size := (own + data.Epsilon) / (usual + data.Epsilon)
		for row, v := range home {
			if hasValue(v) {
				sizes[row] += size
				present[row]++
			}
		}
	}
	even := make([]float64, len(mean))
	for row, v := range mean {
		even[row] = v * present[row] / sizes[row]
	}
	return even
}

func hasValue(v float32) bool { return !data.IsNull(float64(v)) }

// meanOf is null where counted is, and where too few of the homes have a value.
func meanOf(homes [][]float32, counted []float64) []float64 {
	sums := group.NewMean(data.Grid{Step: 1, Len: len(counted)})
	values := make([]float64, len(counted))
	for i, home := range homes {
		for row, v := range home {
			values[row] = float64(v)
		}
		sums.Add(int64(i), 0, values)
	}
	mean := sums.Values(nil, group.Running{Fewest: group.Enough(float64(len(homes)))})
	for row, v := range counted {
		if data.IsNull(v) {
			mean[row] = v
		}
	}
	return mean
}

// Sample is some homes with a value in each step that counts.
type Sample struct {
	// Mean is that of the homes in each row, or null if the row does not count.
	Mean []float64
	// spread is the standard deviation of the homes in each row.
	spread []float64
	// rows are those that count, the heaviest first. The homes have their values in that order.
	rows  []int
	homes [][]float32
}

// NewSample takes over the series of some homes. A row counts if counted has a value in it, and most homes do.
// Where a home has none, one of its other days stands in.
func NewSample(homes [][]float32, counted []float64, stepsPerDay int) *Sample {
	ofPresent := meanOf(homes, counted)
	standIns := newStandIns(ofPresent, stepsPerDay)
	s := &Sample{Mean: make([]float64, len(counted)), spread: make([]float64, len(counted))}
	for _, home := range homes {
		standIns.fill(home)
		for row, v := range home {
			s.Mean[row] += float64(v)
			s.spread[row] += float64(v) * float64(v)
		}
	}
	n := float64(len(homes))
	for row, present := range ofPresent {
		if data.IsNull(present) {
			s.Mean[row] = data.Null()
			continue
		}
		s.Mean[row] /= n
		s.spread[row] = math.Sqrt(max(s.spread[row]/n-s.Mean[row]*s.Mean[row], 0))
		s.rows = append(s.rows, row)
	}

	weight := func(row int) float64 { return s.Mean[row] + s.spread[row] }
	slices.SortFunc(s.rows, func(a, b int) int { return cmp.Or(cmp.Compare(weight(b), weight(a)), a-b) })
	byTime := make([]float32, len(counted))
	for _, home := range homes {
		copy(byTime, home)
		for place, row := range s.rows {
			home[place] = byTime[row]
		}
		s.homes = append(s.homes, home[:len(s.rows)])
	}
	return s
}

// Steps is how many count.
func (s *Sample) Steps() int { return len(s.rows) }

// Value is what a member of a group adds to its peak.
func (s *Sample) Value(g Group, member int) float64 { return float64(s.homes[member][g.place]) }
