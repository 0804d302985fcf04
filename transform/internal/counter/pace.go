package counter

import (
	"math/bits"

	"github.com/etd-explorer/etd/data"
)

// pace knows the most that a meter has counted in any length of time.
type pace struct {
	sums []float64 // of the plausible Diffs before each row
	// most has the highest mean per power of two of rows.
	most map[int]float64
}

func newPace(diffs []float64, limit float64) pace {
	p := pace{sums: make([]float64, len(diffs)+1), most: map[int]float64{}}
	for row, diff := range diffs {
		p.sums[row+1] = p.sums[row]
		if diff > 0 && diff <= limit+data.Epsilon {
			p.sums[row+1] += diff
		}
	}
	return p
}

func (p pace) total() float64 { return p.sums[len(p.sums)-1] }

// busiest is at least the most of any stretch of some rows. Of a long one it is that of the busiest week, scaled up.
func (p pace) busiest(rows int) float64 {
	// Each window takes a pass over all rows, so there are few of them.
	const longestWindow = 2048 // rows, a week at five minutes
	powerOfTwo := 1 << (bits.Len(uint(rows)) - 1)
	quarterOfSeries := max(len(p.sums)/4, 1)
	window := min(powerOfTwo, longestWindow, quarterOfSeries)

	mean, known := p.most[window]
	if !known {
		for from := 0; from+window < len(p.sums); from++ {
			mean = max(mean, (p.sums[from+window]-p.sums[from])/float64(window))
		}
		p.most[window] = mean
	}
	return mean * float64(rows)
}
