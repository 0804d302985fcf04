package analog

import (
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
)

// likeness is what a stretch is held against to stand in for a gap of one piece.
type likeness struct {
	rows          int
	stride, reach int // of the shifts, in rows
	// These are the gap's total and the roots on either side, each with the floor of [unlike] for it.
	total, totalFloor        float64
	before, after, rootFloor float64
	// These are the costs of a row's shift, and of edges that are unlike.
	perShift, perEdge float64
}

// findMatches takes the stretches that are most like a gap of one piece: in
// their total, in the values on either side, in the time of day and in the date.
func (w *worker) findMatches(p *piece, total float64) []stretch {
	const (
		// A shorter gap is costed as one of this length, or its edges and its time of day would decide alone.
		shortestHours = 2
		// Shifting a stretch may bring in one more smoothed row for each so many rows of its length.
		rowsPerSmoothed = 8
	)
	flow := w.flow
	rows := p.Len()
	hours := max(float64(rows)/float64(w.rowsPerHour), shortestHours)
	floor := flow.mean / floorParts
	gap := likeness{
		rows:       rows,
		total:      total,
		totalFloor: floor * float64(rows),
		before:     flow.root(p.From - 1),
		after:      flow.root(p.To),
		rootFloor:  math.Sqrt(floor) / 2,
		perShift:   shiftCost / float64(w.rowsPerHour) / hours,
		perEdge:    edgeCost / hours,
	}
	gap.stride, gap.reach = w.shifts(rows)

	best := &w.best
	best.start(min(matchesPerRow*rows, baseMatches+matchesPerDay*rows/w.rowsPerDay))
	for _, day := range p.days {
		if day.cost < best.cut() {
			tolerated := min(w.tolerated, flow.doubt(day.from, rows)+uint32(rows/rowsPerSmoothed))
			best.count(gap.tryShifts(flow, day, tolerated, best.cut(), best.stretches))
		}
	}
	return best.weigh()
}

// tryShifts appends a day's stretch at each of its shifts, as far as those are known and cost less than a cut.
func (gap *likeness) tryShifts(flow *flow, day stretch, tolerated uint32, cut float64, found []stretch) []stretch {
	// The rows on either side must lie in the grid too.
	from := day.from - gap.reach
	for from < 1 {
		from += gap.stride
	}
	last := min(day.from+gap.reach, len(flow.roots)-gap.rows-1)

	// Each is written, and counted only if it is fit. Which are cannot be foreseen, so a branch would be slow.
	count := len(found)
	found = slices.Grow(found, 2*gap.reach+1)[:count+2*gap.reach+1]
	for ; from <= last; from += gap.stride {
		to := from + gap.rows
		total := flow.sums[to] - flow.sums[from]
		edges := unlike(float64(flow.roots[from-1]), gap.before, gap.rootFloor) +
			unlike(float64(flow.roots[to]), gap.after, gap.rootFloor)
		if data.IsNull(edges) {
			edges = unknownEdges
		}
		shift := float64(max(from-day.from, day.from-from))
		cost := day.cost + gap.perShift*shift + gap.perEdge*edges + totalCost*unlike(total, gap.total, gap.totalFloor)
		found[count] = stretch{from: from, total: total, cost: cost}
		known := data.OneIf(flow.doubts[to]-flow.doubts[from] <= tolerated)
		count += known & data.OneIf(total >= data.Epsilon) & data.OneIf(cost < cut)
	}
	return found[:count]
}

// shifts says how a stretch of some rows is tried earlier and later in its day: how many rows at a time,
// and how far. Dinner is not at the same time every day.
func (f *Filler) shifts(rows int) (stride, reach int) {
	// A quarter of an hour is fine enough. A long stretch moves by more, which bounds the work.
	const stridesPerStretch = 14
	stride = max(f.rowsPerHour/4, rows/stridesPerStretch, 1)

	// A short stretch moves by up to twice its length or two hours, and a long one by two fifths of its length.
	ifShort := min(2*rows, 2*f.rowsPerHour)
	ifLong := rows * 2 / 5
	return stride, max(ifShort, ifLong) / stride * stride
}

// Counting the costs in bins finds the cut without sorting. No stretch is kept that costs 4 or more.
const (
	costBins    = 512
	binsPerCost = 128
)

// shortlist keeps about a number of stretches of the least cost.
type shortlist struct {
	// stretches has all that were under the cut when they came.
	stretches []stretch
	counts    [costBins]int32
	// The cut is at the end of the bin top. It falls while the bins below that have the number wanted.
	top, underCut, wanted int
	// highest is the last bin in use.
	highest int
}

func (l *shortlist) start(wanted int) {
	*l = shortlist{stretches: l.stretches[:0], top: costBins - 1, wanted: wanted}
}

func (l *shortlist) cut() float64 { return float64(l.top+1) / binsPerCost }

// count takes the list with more stretches under the cut at its end.
func (l *shortlist) count(longer []stretch) {
	for _, s := range longer[len(l.stretches):] {
		bin := int(s.cost * binsPerCost)
		l.counts[bin]++
		l.highest = max(l.highest, bin)
		l.underCut++
	}
	l.stretches = longer
	if l.underCut >= l.wanted {
		l.top = min(l.top, l.highest)
	}
	for l.underCut-int(l.counts[l.top]) >= l.wanted {
		l.underCut -= int(l.counts[l.top])
		l.top--
	}
}

// weigh returns the best stretches, each weighed by how far it is below the cut.
func (l *shortlist) weigh() []stretch {
	l.top = min(l.top, l.highest)
	for l.top > 0 && l.counts[l.top] == 0 {
		l.top--
	}
	cut := l.cut()
	kept := 0
	for _, s := range l.stretches {
		s.weight = cut - s.cost
		l.stretches[kept] = s
		kept += data.OneIf(s.weight > 0)
	}
	return l.stretches[:kept]
}
