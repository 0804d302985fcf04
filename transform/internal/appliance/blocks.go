package appliance

import (
	"cmp"
	"math"
	"slices"
	"sort"
)

// span is a stretch of time in minutes.
type span struct{ from, to float64 }

func (s span) minutes() float64 { return s.to - s.from }

func (s span) overlaps(other span) bool { return s.from < other.to && other.from < s.to }

func (s span) holds(minute float64) bool { return s.from <= minute && minute < s.to }

func (s span) widened(minutes float64) span { return span{s.from - minutes, s.to + minutes} }

// edge is a load that switches on, or off if kW is negative.
type edge struct {
	at    float64 // minutes
	kW    float64
	after float64 // the house's power once it has switched
}

// block is a load between its switching on and off.
type block struct {
	span
	kW     float64
	misfit float64 // by what share its two edges differ
}

func (b block) kWh() float64 { return b.kW * b.minutes() / 60 }

func (b block) moved(minutes float64) block {
	b.span = span{b.from + minutes, b.to + minutes}
	return b
}

// loads describes the loads to look for.
type loads struct {
	leastKW, mostKW float64
	slopeKW         float64 // a change that is still part of an edge, as a mean spreads a switch over two steps
	longest         float64 // minutes
	misfit          float64 // the most by which a load's two edges differ
	nesting         float64 // misfit charged for each later rise that a fall passes over, as short loads nest in long ones
}

// edges lists the switches of such loads, and any larger ones.
func (l loads) edges(kW []float64, step float64) (edges []edge) {
	for row := 1; row < len(kW); row++ {
		sign := math.Copysign(1, kW[row]-kW[row-1])
		first := row
		moment := 0.0
		for ; row < len(kW) && sign*(kW[row]-kW[row-1]) > l.slopeKW; row++ {
			moment += float64(row) * (kW[row] - kW[row-1])
		}
		if row == first {
			continue
		}
		row--
		if size := kW[row] - kW[first-1]; math.Abs(size) >= l.leastKW {
			edges = append(edges, edge{moment / size * step, size, kW[row]})
		}
	}
	return edges
}

// blocks pairs each fall with the open rise that fits it best, and returns the pairs in order of their start.
func (l loads) blocks(edges []edge) (blocks []block) {
	const (
		mostOpen = 8    // loads that are on at once
		stillOn  = 0.85 // the share of a load that the house must still draw for the load to be on
	)
	var open []edge
	for _, e := range edges {
		open = slices.DeleteFunc(open, func(rise edge) bool { return e.at-rise.at > l.longest })
		if e.kW > 0 {
			open = append(open[max(0, len(open)-mostOpen):], e)
			continue
		}
		best := -1
		least := l.misfit
		for i, rise := range open {
			if cost := misfit(rise.kW, -e.kW) + l.nesting*float64(len(open)-1-i); cost < least {
				best = i
				least = cost
			}
		}
		if best >= 0 {
			rise := open[best]
			blocks = append(blocks, block{span{rise.at, e.at}, (rise.kW - e.kW) / 2, misfit(rise.kW, -e.kW)})
			open = slices.Delete(open, best, best+1)
		}
		// What no longer fits under the house's power went off together with something else.
		open = slices.DeleteFunc(open, func(rise edge) bool { return e.after < stillOn*rise.kW })
	}
	blocks = slices.DeleteFunc(blocks, func(b block) bool { return b.kW > l.mostKW })
	slices.SortStableFunc(blocks, earlier)
	return blocks
}

// starting returns the blocks that start between two minutes.
func starting(blocks []block, from, to float64) []block {
	first := sort.Search(len(blocks), func(i int) bool { return blocks[i].from >= from })
	rest := blocks[first:]
	return rest[:sort.Search(len(rest), func(i int) bool { return rest[i].from >= to })]
}

func earlier(a, b block) int { return cmp.Compare(a.from, b.from) }
