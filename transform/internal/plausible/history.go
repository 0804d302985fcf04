package plausible

import (
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
)

// amount is the sum of some values, and the sum of their sizes. The two differ only for a net amount.
type amount struct{ total, size float64 }

func (a *amount) add(other amount) {
	a.total += other.total
	a.size += other.size
}

// unlike is about the logarithm of the ratio of two amounts, but never over 2, and gentle with those under a floor.
func unlike(a, b amount, floor float64) float64 {
	return 2 * math.Abs(a.total-b.total) / (a.size + b.size + floor + data.Epsilon)
}

// running has the sums of the rows before one.
type running struct {
	amount
	// The unknown rows are null, or in an open gap.
	nulls, imputed, unknown int32
}

// history is what a series can lend.
type history struct {
	Series
	rowsPerDay int
	before     []running // of each row, and of the end
	// record is the largest measured size, and ceiling is a little over it.
	record, ceiling float64
	// chances are equally likely factors that a peak moves by. They are far apart if the highest days' peaks are.
	chances [128]float64
	// drift is how much the total changes from week to week, as a share.
	drift    float64
	dayPeaks []float64
}

func (h *history) learn(s Series) {
	h.Series = s
	h.rowsPerDay = max(int(data.Day/s.Grid.Step), 1)
	h.before = data.Resize(h.before, len(s.Values)+1)
	h.dayPeaks = h.dayPeaks[:0]
	var sums running
	for from := 0; from < len(s.Values); from += h.rowsPerDay {
		peak := 0.0
		for row := from; row < min(from+h.rowsPerDay, len(s.Values)); row++ {
			h.before[row] = sums
			v := s.Values[row]
			if data.IsNull(v) {
				sums.nulls++
				sums.unknown++
				continue
			}
			size := math.Abs(v)
			sums.total += v
			sums.size += size
			if s.Kinds[row] == Open {
				sums.unknown++
			}
			if s.Kinds[row] != Measured {
				sums.imputed++
			} else if size > peak {
				peak = size
			}
		}
		h.dayPeaks = append(h.dayPeaks, peak)
	}
	h.before[len(s.Values)] = sums
	h.drift = h.weeklyDrift()
	h.learnPeaks()
}

// learnPeaks finds the record, and how far the home may pass it.
func (h *history) learnPeaks() {
	slices.Sort(h.dayPeaks)
	top := h.dayPeaks[max(len(h.dayPeaks)-tailDays, 0):]
	h.record = top[len(top)-1]
	sum, _ := data.Sum(top)
	tail := (sum/float64(len(top)) - top[0]) / max(h.record, data.Epsilon)
	jitter := leastJitter + jitterPerTail*tail
	h.ceiling = h.record * (1 + headroom*jitter)
	for i := range h.chances {
		share := (float64(i) + 0.5) / float64(len(h.chances))
		h.chances[i] = factor(math.Sqrt2*math.Erfinv(2*share-1), jitter)
	}
}

func (h *history) amountOf(from, to int) amount {
	return amount{total: h.before[to].total - h.before[from].total, size: h.before[to].size - h.before[from].size}
}
