package plausible

import (
	"math"
	"slices"
	"time"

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
	// jitter is how far chance moves a peak, as a share. It is large if the highest days' peaks are far apart.
	jitter float64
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

	slices.Sort(h.dayPeaks)
	top := h.dayPeaks[max(len(h.dayPeaks)-tailDays, 0):]
	h.record = top[len(top)-1]
	sum, _ := data.Sum(top)
	tail := (sum/float64(len(top)) - top[0]) / max(h.record, data.Epsilon)
	h.jitter = leastJitter + jitterPerTail*tail
	h.ceiling = h.record * (1 + headroom*h.jitter)
}

func (h *history) amountOf(from, to int) amount {
	return amount{total: h.before[to].total - h.before[from].total, size: h.before[to].size - h.before[from].size}
}

// isKnown reports whether some rows all have a value, and are nearly all measured.
func (h *history) isKnown(from, to int) bool {
	if from < 0 || to > len(h.Values) || h.before[to].nulls > h.before[from].nulls {
		return false
	}
	return float64(h.before[to].imputed-h.before[from].imputed) <= mostImputed*float64(to-from)
}

// stretch is rows that may stand in for a piece.
type stretch struct {
	from int
	amount
	weight float64
}

// borrow picks a stretch for each fill of a piece, and reports whether there are enough to pick from.
// IsWhole says that the piece is all of its gap.
func (d *drawer) borrow(p *piece, kind Kind, isWhole bool) bool {
	if d.findCandidates(p, kind, isWhole) < fewestDays {
		return false
	}
	weights := 0.0
	for _, s := range d.candidates {
		weights += s.weight
	}

	// Even steps through the weights give each stretch its share of the fills, with less noise than free picks.
	step := weights / Count
	left := step * d.random.Float64()
	at := 0
	for fill := range p.borrowed {
		for at < len(d.candidates)-1 && left >= d.candidates[at].weight {
			left -= d.candidates[at].weight
			at++
		}
		left += step
		other := d.random.IntN(fill + 1)
		p.borrowed[fill] = p.borrowed[other]
		p.borrowed[other] = d.candidates[at]
	}
	return true
}

// findCandidates weighs the known stretches at a piece's hours of the nearest days, and counts those days.
func (d *drawer) findCandidates(p *piece, kind Kind, isWhole bool) (days int) {
	rows := p.to - p.from
	wanted := min(daysForShortest+daysPerRow*rows, mostDays)
	stride := max(int(shiftStep/d.Grid.Step), 1)
	reach := stride * min(rows/2, mostShifts)
	if d.Grid.Step > time.Hour {
		reach = 0
	}
	isFixed := kind == Closed && isWhole
	tolerance := unlikeIfShared
	switch {
	case isFixed:
		tolerance = unlikeIfFixed
	case kind == Open:
		tolerance = unlikeIfOpen
	}
	// Below a tenth of the usual amount, a ratio between two amounts says little about how alike they are.
	floor := d.before[len(d.Values)].size / float64(len(d.Values)) * float64(rows) / 10

	d.candidates = d.candidates[:0]
	farthest := max(p.from, len(d.Values)-p.to) / d.rowsPerDay
	for away := 1; away <= min(farthest+1, farthestDay) && days < wanted; away++ {
		nearness := 1 / (float64(away) + recentDays)
		if away%daysPerWeek == 0 {
			nearness *= sameWeekdayWeight
		}
		for _, start := range [...]int{p.from - away*d.rowsPerDay, p.from + away*d.rowsPerDay} {
			found := len(d.candidates)
			for from := start - reach; from <= start+reach; from += stride {
				if !d.isKnown(from, from+rows) {
					continue
				}
				s := stretch{from: from, amount: d.amountOf(from, from+rows)}
				if isFixed && s.size < data.Epsilon {
					continue
				}
				off := unlike(s.amount, p.stated, floor) / tolerance
				s.weight = nearness / ((1 + off*off) * (1 + off*off))
				d.candidates = append(d.candidates, s)
			}
			if len(d.candidates) > found {
				days++
			}
		}
	}
	return days
}
