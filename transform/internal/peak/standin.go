package peak

import (
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
)

// standIns gives homes a value where they have none. The mean of the others would not do: it repeats their chance
// highs, and so raises the peak. A home's own value of another day brings a chance of its own.
type standIns struct {
	// level is the size of the homes' mean in the hours around each row, which has the weather and little chance.
	level       []float64
	stepsPerDay int
}

func newStandIns(mean []float64, stepsPerDay int) standIns {
	const reachesPerDay = 8 // three hours either way
	reach := stepsPerDay / reachesPerDay
	sizes := make([]float64, len(mean))
	for row, v := range mean {
		sizes[row] = math.Abs(v)
	}
	s := standIns{level: make([]float64, len(mean)), stepsPerDay: stepsPerDay}
	for row := range s.level {
		sum, count := data.Sum(sizes[max(row-reach, 0):min(row+reach+1, len(sizes))])
		s.level[row] = sum / float64(count)
	}
	return s
}

// fill takes the same time on the last day that has it, or else on the first, and scales it as the level differs.
// It never gives more than the home has shown that it draws. A time that no day has gets the level.
func (s standIns) fill(home []float32) {
	if !slices.ContainsFunc(home, func(v float32) bool { return !hasValue(v) }) {
		return
	}
	var highest float32
	for _, v := range home {
		if v > highest {
			highest = v
		}
	}
	for first := range min(s.stepsPerDay, len(home)) {
		known := first
		for known < len(home) && !hasValue(home[known]) {
			known += s.stepsPerDay
		}
		for row := first; row < len(home); row += s.stepsPerDay {
			switch {
			case hasValue(home[row]):
				known = row
			case known < len(home) && s.level[known] > data.Epsilon:
				home[row] = min(home[known]*float32(s.level[row]/s.level[known]), highest)
			default:
				home[row] = min(float32(s.level[row]), highest)
			}
		}
	}
}
