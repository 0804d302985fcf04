package analog

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

const (
	daysPerWeek = 7
	daysPerYear = 365
)

// otherDay is a day to borrow from, counted from the one to fill.
type otherDay struct {
	offset int
	// weight falls with the distance in the year, and cost is its logarithm.
	weight, cost float64
}

// otherDays has the nearest in the year first.
var otherDays = sync.OnceValue(func() (days []otherDay) {
	for away := 1; away <= farthestDay; away++ {
		inOtherYear := otherYearDays + math.Abs(float64(away-daysPerYear))
		weight := 1 / (min(float64(away), inOtherYear) + recentDays)
		for _, offset := range [...]int{-away, away} {
			days = append(days, otherDay{offset: offset, weight: weight, cost: -math.Log(weight)})
		}
	}
	slices.SortStableFunc(days, func(a, b otherDay) int { return cmp.Compare(a.cost, b.cost) })
	return days
})

// stretch is rows of the home's history that stand in for a piece of a gap.
type stretch struct {
	from          int
	total, weight float64
	cost          float64 // of being unlike the piece
}

// isWeekend reports whether a row is on a Saturday or a Sunday, by the dataset's clock.
func (f *Filler) isWeekend(row int) bool {
	// Weekdays count from Monday, and days from Thursday 1 January 1970.
	const (
		thursday = 3
		saturday = 5
	)
	days := int(f.grid.At(row).Floor(data.Day) / data.Stamp(data.Day))
	return (days%daysPerWeek+daysPerWeek+thursday)%daysPerWeek >= saturday
}

// tolerance is the doubt that a stretch may have. A short gap can be choosy, and borrows only what was measured.
// A long one takes smoothed rows too, since a long stretch nearly always has some.
func (f *Filler) tolerance(gap *impute.Gap) uint32 {
	if f.isShort(gap) && gap.Rows() > 1 {
		return 0
	}
	return unknownRow - 1
}

// findDays takes the nearest days on which a piece's hours are known, and reports whether there are enough.
func (w *worker) findDays(p *piece) bool {
	rows := p.Len()
	wanted := min(max(daysPerRow*rows, daysForShortest), mostDays)
	if len(w.pieces) > 1 {
		wanted = daysPerPiece
	}
	weekend := w.isWeekend(p.From + rows/2)

	p.days = p.days[:0]
	weights := 0.0
	days := otherDays()
	for _, i := range w.knownDays(p, wanted) {
		day := &days[i]
		from := p.From + w.dayShifts[i]
		doubt := w.flow.doubt(from, rows)
		smoothed := float64(doubt) / float64(rows) // as a share of the rows
		s := stretch{
			from:   from,
			total:  w.flow.total(from, rows),
			weight: day.weight / (1 + smoothedPenalty*smoothed),
			cost:   dateCost*day.cost + smoothed,
		}
		switch {
		case day.offset%daysPerWeek == 0:
			s.weight *= sameWeekdayWeight
		case w.isWeekend(from+rows/2) == weekend:
			s.weight *= sameDayTypeWeight
		default:
			s.cost += dayTypeCost
		}
		p.days = append(p.days, s)
		weights += s.weight
	}

	for i := range p.days {
		p.days[i].weight /= weights
	}
	return len(p.days) >= fewestDays
}

// knownDays returns up to a number of the nearest days on which a piece's hours are known, as places in
// otherDays. They hold until the next call.
func (w *worker) knownDays(p *piece, wanted int) []int {
	w.known = data.Resize(w.known, wanted)
	// These are the running doubts at the end and at the start of each stretch of the piece's length.
	ends := w.flow.doubts[p.Len():]
	starts := w.flow.doubts[:len(ends)]

	// Each day is written, and counted only if it is known. Which are cannot be foreseen, so a branch would be slow.
	known := w.known
	count := 0
	for i, shift := range w.dayShifts {
		if count == len(known) {
			break
		}
		if from := uint(p.From + shift); from < uint(len(ends)) {
			known[count] = i
			count += data.OneIf(ends[from]-starts[from] <= w.tolerated)
		}
	}
	return known[:count]
}

// unlike is about the logarithm of a ratio, but never over 2, and gentle with values near the floor.
func unlike(a, b, floor float64) float64 { return 2 * math.Abs(a-b) / (a + b + 2*floor) }

// floorParts sets the floor of [unlike] at one in this many parts of a usual value.
// Below that, a ratio between two values says little about how alike they are.
const floorParts = 10

// tilt shifts the weights within each set of stretches toward the higher or
// the lower ones, until the sets' mean totals add up to a total. That is how
// days are spread once their sum is known: a low week has days of absence, and not lower peaks.
//
// Each weight is multiplied by e to the power of a factor times the stretch's total, and Newton's method finds
// that factor: the mean changes with it at the rate of the variance.
func tilt(sets [][]stretch, total float64) {
	const (
		// Steps are in standard deviations, and few and short, so that no single stretch takes all the weight.
		mostSteps   = 6
		longestStep = 0.5
		// The levels are scaled to the total afterwards, so it need only be met within this share.
		nearEnough = 0.005
		// With a variance under this share of the squared mean, the stretches are all alike, and no weights help.
		allAlike = 1e-6
	)
	var factor, deviation float64
	for step := 0; ; step++ {
		var mean, variance float64
		for _, set := range sets {
			weights, sum, squares := reweigh(set, factor)
			mean += sum / weights
			variance = variance + squares/weights - sum*sum/weights/weights
		}
		isMet := math.Abs(total-mean) < nearEnough*total
		if isMet || step == mostSteps || variance < allAlike*mean*mean || mean == 0 {
			return
		}
		if step == 0 {
			deviation = math.Sqrt(variance / float64(len(sets)))
		}
		factor = min(max((total-mean)/variance, -longestStep/deviation), longestStep/deviation)
	}
}

// reweigh takes one step of [tilt] in one set, and makes its weights add up to 1. It returns the sums that it had
// before that: of the weights, of the weighted totals, and of their weighted squares.
func reweigh(set []stretch, factor float64) (weights, sum, squares float64) {
	const largestExponent = 50 // far from overflow
	for i := range set {
		s := &set[i]
		if factor != 0 {
			s.weight *= math.Exp(min(factor*(s.total-set[0].total), largestExponent))
		}
		weights += s.weight
		sum += s.weight * s.total
		squares += s.weight * s.total * s.total
	}
	for i := range set {
		set[i].weight /= weights
	}
	return weights, sum, squares
}

// favourLikeDays weighs each borrowed piece by how far the day around it is as high or low as the gap.
func (w *worker) favourLikeDays(pieces []piece, total float64) {
	var usual float64 // the total of the days as they weigh now
	for _, p := range pieces {
		for _, day := range p.days {
			usual += day.weight * day.total
		}
	}
	first := pieces[0].From
	end := pieces[len(pieces)-1].To
	rows := min(end-first, w.rowsPerDay)
	tooDoubtful := uint32(1+rows/3) * unknownRow // over a third of the day is unknown

	for _, p := range pieces {
		// The day around the piece starts this many rows from it, and stays within the gap.
		middle := p.From + p.Len()/2
		start := min(max(middle-rows/2, first), end-rows) - p.From

		var sum, weights float64
		for _, day := range p.days {
			if w.flow.doubt(day.from+start, rows) < tooDoubtful {
				sum += day.weight * w.flow.total(day.from+start, rows)
				weights += day.weight
			}
		}
		wanted := sum / weights * total / usual
		if !(wanted > 0 && usual > 0) {
			continue
		}

		for i := range p.days {
			day := &p.days[i]
			off := 1.0 // a day that cannot be judged weighs half
			if w.flow.doubt(day.from+start, rows) < tooDoubtful {
				off = unlike(w.flow.total(day.from+start, rows), wanted, wanted/floorParts) / halfWeightInWeek
			}
			day.weight /= 1 + off*off
		}
	}
}
