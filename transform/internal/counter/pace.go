package counter

import (
	"math/bits"

	"github.com/etd-explorer/etd/data"
)

// pace knows the most that a meter has counted in any length of time.
type pace struct {
	diffs []float64
	limit float64
	total float64 // of the plausible Diffs
	// most has the highest mean per power of two of rows.
	most map[int]float64
}

func newPace(diffs []float64, limit float64) pace {
	p := pace{diffs: diffs, limit: limit + data.Epsilon, most: map[int]float64{}}
	for _, diff := range diffs {
		p.total += p.ifPlausible(diff)
	}
	return p
}

func (p *pace) ifPlausible(diff float64) float64 {
	if diff >= 0 && diff <= p.limit {
		return diff
	}
	return 0
}

// busiest is at least the most of any stretch of some rows. Of a long one it is that of the busiest week, scaled up.
func (p *pace) busiest(rows int) float64 {
	// Each window takes a pass over all rows, so there are few of them.
	const longestWindow = 2048 // rows, a week at five minutes
	powerOfTwo := 1 << (bits.Len(uint(rows)) - 1)
	quarterOfSeries := max((len(p.diffs)+1)/4, 1)
	window := min(powerOfTwo, longestWindow, quarterOfSeries)

	mean, known := p.most[window]
	if !known {
		var sum, highest float64
		for row, diff := range p.diffs {
			change := p.ifPlausible(diff)
			if row >= window {
				change -= p.ifPlausible(p.diffs[row-window])
			}
			sum += change
			if sum > highest {
				highest = sum
			}
		}
		mean = highest / float64(window)
		p.most[window] = mean
	}
	return mean * float64(rows)
}
