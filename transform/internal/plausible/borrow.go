package plausible

import (
	"math/bits"
	"time"

	"github.com/etd-explorer/etd/data"
)

// stretch is rows that may stand in for a piece.
type stretch struct {
	from int
	amount
	weight float64
}

// borrow picks a stretch for each fill of a piece, and reports whether there are enough to pick from.
// IsWhole says that the piece is all of its gap.
func (d *drawer) borrow(p *piece, kind Kind, isWhole bool) bool {
	weights, days := d.findCandidates(p, kind, isWhole)
	if days < fewestDays {
		return false
	}

	// Even steps through the weights give each stretch its share of the fills, with less noise than free picks.
	// The fills get them in a random order, or the first would have the nearest day in every gap.
	step := weights / Count
	left := step * d.random.Float64()
	at := 0
	for fill := range p.borrowed {
		for at < len(d.candidates)-1 && left >= d.candidates[at].weight {
			left -= d.candidates[at].weight
			at++
		}
		left += step
		other := d.below(fill + 1)
		p.borrowed[fill] = p.borrowed[other]
		p.borrowed[other] = d.candidates[at]
	}
	return true
}

// below draws a number from 0 up to a small n, in a third of the time that [rand.Rand.IntN] takes.
func (d *drawer) below(n int) int {
	drawn, _ := bits.Mul64(d.source.Uint64(), uint64(n))
	return int(drawn)
}

// findCandidates weighs the known stretches at a piece's hours of the nearest days. It returns the sum of
// their weights, and the number of those days.
func (d *drawer) findCandidates(p *piece, kind Kind, isWhole bool) (weights float64, days int) {
	rows := p.to - p.from
	wanted := min(daysForShortest+daysPerRow*rows, mostDays)
	stride, reach := d.shifts(rows)
	isFixed := kind == Closed && isWhole
	perTolerance := 1 / unlikeIfShared
	switch {
	case isFixed:
		perTolerance = 1 / unlikeIfFixed
	case kind == Open:
		perTolerance = 1 / unlikeIfOpen
	}
	// Below a tenth of the usual amount, a ratio between two amounts says little about how alike they are.
	floor := d.before[len(d.Values)].size / float64(len(d.Values)) * float64(rows) / 10
	tolerated := int32(mostImputed * float64(rows))

	candidates := d.candidates[:0]
	farthest := min(max(p.from, len(d.Values)-p.to)/d.rowsPerDay+1, farthestDay)
	for away := 1; away <= farthest && days < wanted; away++ {
		nearness := 1 / (float64(away) + recentDays)
		if away%daysPerWeek == 0 {
			nearness *= sameWeekdayWeight
		}
		for _, start := range [...]int{p.from - away*d.rowsPerDay, p.from + away*d.rowsPerDay} {
			found := len(candidates)
			for from := start - reach; from <= start+reach && from+rows <= len(d.Values); from += stride {
				if from < 0 {
					continue
				}
				first := &d.before[from]
				end := &d.before[from+rows]
				own := amount{total: end.total - first.total, size: end.size - first.size}
				isKnown := end.nulls == first.nulls && end.imputed-first.imputed <= tolerated
				if !isKnown || isFixed && own.size < data.Epsilon {
					continue
				}
				off := unlike(own, p.stated, floor) * perTolerance
				weight := nearness / ((1 + off*off) * (1 + off*off))
				weights += weight
				candidates = append(candidates, stretch{from: from, amount: own, weight: weight})
			}
			if len(candidates) > found {
				days++
			}
		}
	}
	d.candidates = candidates
	return weights, days
}

// shifts says how a stretch of some rows is tried earlier and later in its day: how many rows at a time, and how far.
func (h *history) shifts(rows int) (stride, reach int) {
	if h.Grid.Step > time.Hour {
		return 1, 0
	}
	stride = max(int(shiftStep/h.Grid.Step), 1)
	return stride, stride * min(rows/2, mostShifts)
}
