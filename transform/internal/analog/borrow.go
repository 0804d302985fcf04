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
	farthestDay = 400
	// fewestDays of history are needed; with less, the ETD's fill stays.
	fewestDays = 3
	// recentDays is the distance at which a day weighs half.
	recentDays = 3
	// A gap of one piece needs many days to find its matches. Several pieces share the work.
	mostDays, daysPerPiece = 90, 48
)

// What makes a stretch unlike a gap. The scores hardly change at half or twice any of these.
const (
	totalCost   = 0.5   // per factor e between their totals
	edgeCost    = 1.2   // the same for the roots of the values on either side, divided by the gap's hours
	shiftCost   = 0.13  // per gap's length that it lies earlier or later in the day
	dateCost    = 0.035 // per factor e in the days between them
	dayTypeCost = 0.03  // if only one is in a weekend
)

// otherDay is a day to borrow from, counted from the one to fill.
type otherDay struct {
	offset int
	// weight falls with the distance in the year, and cost is its logarithm.
	weight, cost float64
}

// otherDays has the nearest first. The same season of another year counts as three weeks off.
var otherDays = sync.OnceValue(func() (days []otherDay) {
	for away := 1; away <= farthestDay; away++ {
		distance := min(float64(away), 21+math.Abs(float64(away-365)))
		weight := 1 / (distance + recentDays)
		days = append(days, otherDay{-away, weight, -math.Log(weight)}, otherDay{away, weight, -math.Log(weight)})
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

func (f *Filler) isWeekend(row int) bool {
	const thursday = 3 // 1 January 1970, counted from Monday
	return (int(f.grid.At(row).Floor(data.Day)/data.Stamp(data.Day))%7+7+thursday)%7 >= 5
}

// tolerance is the doubt that a stretch may have. A long one nearly always has a short gap.
func (f *Filler) tolerance(gap impute.Gap) uint32 {
	if f.isShort(gap) && gap.Rows() > 1 {
		return 0
	}
	return unknownRow - 1
}

// findDays takes the nearest days on which a piece's hours are known, and reports whether there are enough.
func (w *worker) findDays(p *piece) bool {
	rows := p.Len()
	sum := 0.0
	// Short gaps are many, and little depends on each.
	wanted := min(max(12*rows, 16), mostDays)
	if len(w.pieces) > 1 {
		wanted = daysPerPiece
	}
	weekend := w.isWeekend(p.From + rows/2)
	p.days = p.days[:0]
	for _, day := range otherDays() {
		from := p.From + day.offset*w.day
		doubt := w.flow.doubt(from, rows)
		if doubt > w.tolerated {
			continue
		}
		smoothed := float64(doubt) / float64(rows)
		s := stretch{from, w.flow.total(from, rows), day.weight / (1 + 10*smoothed), dateCost*day.cost + smoothed}
		switch {
		case day.offset%7 == 0:
			s.weight *= 4
		case w.isWeekend(from+rows/2) == weekend:
			s.weight *= 2
		default:
			s.cost += dayTypeCost
		}
		p.days = append(p.days, s)
		sum += s.weight
		if len(p.days) == wanted {
			break
		}
	}
	for i := range p.days {
		p.days[i].weight /= sum
	}
	return len(p.days) >= fewestDays
}

// unlike is about the logarithm of a ratio, but never over 2, and gentle with values near the floor.
func unlike(a, b, floor float64) float64 { return 2 * math.Abs(a-b) / (a + b + 2*floor) }

// findMatches takes the stretches that are most like a gap of one piece: in
// their total, in the values on either side, in the time of day and in the date.
func (w *worker) findMatches(p *piece, total float64) []stretch {
	const unknownEdges = 0.2
	flow := w.flow
	rows := p.Len()
	hours := max(float64(rows)/float64(w.hour), 2)
	stride := max(w.hour/4, rows/14, 1)
	reach := max(min(2*w.hour, 2*rows), rows*2/5) / stride * stride
	floor := flow.mean / 10
	before := flow.root(p.From - 1)
	after := flow.root(p.To)
	rootFloor := math.Sqrt(floor) / 2
	perShift := shiftCost / float64(w.hour) / hours
	perEdge := edgeCost / hours
	matches := w.matches[:0]
	for _, day := range p.days {
		tolerated := min(w.tolerated, flow.doubt(day.from, rows)+uint32(rows/8))
		for shift := -reach; shift <= reach; shift += stride {
			s := stretch{from: day.from + shift}
			if flow.doubt(s.from, rows) > tolerated {
				continue
			}
			s.total = flow.total(s.from, rows)
			if s.total < data.Epsilon {
				continue
			}
			edges := unlike(flow.root(s.from-1), before, rootFloor) + unlike(flow.root(s.from+rows), after, rootFloor)
			if data.IsNull(edges) {
				edges = unknownEdges
			}
			s.cost = day.cost + perShift*float64(max(shift, -shift)) + perEdge*edges + totalCost*unlike(s.total, total, floor*float64(rows))
			matches = append(matches, s)
		}
	}
	// Shifted stretches overlap more as they get longer, so it takes more of them.
	w.matches = matches
	return keepBest(matches, min(8*rows, 48+144*rows/w.day))
}

// keepBest keeps about n stretches of the least cost, and weighs each by how far it is below the cut.
func keepBest(stretches []stretch, n int) []stretch {
	const bins, binsPerCost = 512, 128
	var counts [bins]int32
	for _, s := range stretches {
		counts[min(int(s.cost*binsPerCost), bins-1)]++
	}
	bin := 0
	n = min(n, len(stretches))
	for ; n > 0; bin++ {
		n -= int(counts[bin])
	}
	cut := float64(bin) / binsPerCost
	kept := stretches[:0]
	for _, s := range stretches {
		s.weight = cut - s.cost
		if s.weight > 0 {
			kept = append(kept, s)
		}
	}
	return kept
}

// tilt shifts the weights within each set of stretches toward the higher or
// the lower ones, until the sets' mean totals add up to a total. That is how
// days are spread once their sum is known: a low week has days of absence, and not lower peaks.
func tilt(sets [][]stretch, total float64) {
	// Steps are in standard deviations, and bounded, so that no single stretch takes all the weight.
	const steps, longestStep = 6, 0.5
	var factor, scale float64
	for step := 0; ; step++ {
		var mean, variance float64
		for _, set := range sets {
			var weights, sum, squares float64
			for i := range set {
				s := &set[i]
				if factor != 0 {
					s.weight *= math.Exp(min(factor*(s.total-set[0].total), 50))
				}
				weights += s.weight
				sum += s.weight * s.total
				squares += s.weight * s.total * s.total
			}
			for i := range set {
				set[i].weight /= weights
			}
			mean += sum / weights
			variance = variance + squares/weights - sum*sum/weights/weights
		}
		if step == steps || math.Abs(total-mean) < 0.005*total || variance < 1e-6*mean*mean || mean == 0 {
			return
		}
		if step == 0 {
			scale = math.Sqrt(variance / float64(len(sets)))
		}
		factor = min(max((total-mean)/variance, -longestStep/scale), longestStep/scale)
	}
}

// favourLikeDays weighs each borrowed piece by how far the day around it is as high or low as the gap.
func (w *worker) favourLikeDays(pieces []piece, total float64) {
	const halfWeight = 0.2 // this far off, a day weighs half
	var usual float64
	for _, p := range pieces {
		for _, day := range p.days {
			usual += day.weight * day.total
		}
	}
	first := pieces[0].From
	end := pieces[len(pieces)-1].To
	rows := min(end-first, w.day)
	mostlyKnown := uint32(1+rows/3) * unknownRow
	for _, p := range pieces {
		start := min(max(p.From+p.Len()/2-rows/2, first), end-rows) - p.From
		var mean, weights float64
		for _, day := range p.days {
			if w.flow.doubt(day.from+start, rows) < mostlyKnown {
				mean += day.weight * w.flow.total(day.from+start, rows)
				weights += day.weight
			}
		}
		wanted := mean / weights * total / usual
		for i := 0; i < len(p.days) && wanted > 0 && usual > 0; i++ {
			day := &p.days[i]
			off := 1.0
			if w.flow.doubt(day.from+start, rows) < mostlyKnown {
				off = unlike(w.flow.total(day.from+start, rows), wanted, wanted/10) / halfWeight
			}
			day.weight /= 1 + off*off
		}
	}
}
