package analysis

import (
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/plausible"
)

// rangeName says in answers and legends what a range from plausible fills is.
const rangeName = "90% range"

// unknownRange is for a figure whose gaps are like nothing that the homes have measured.
var unknownRange = plausible.Range{Low: data.Null(), High: data.Null()}

// meanRanges gives the ranges of figures of a mean, from the plausible fills of its homes.
type meanRanges struct {
	values []float64
	fills  plausible.Fills
	// isUnknown says that there are imputed values, and none of them could be filled in another way.
	isUnknown bool
}

// rangesOf reads those of the job's homes again that have imputed values. Weight is one over the number of homes
// in a row, times any change of unit.
func (j *job) rangesOf(v data.Variable, values []float64, weight func(row int) float64) (meanRanges, error) {
	// Below this share of a home's imputed rows, those that cannot be judged hardly narrow a range.
	const worthANote = 0.05
	if j.givenMeans != nil {
		return meanRanges{values: values, isUnknown: true}, nil // a range may rest on the one home that has a gap
	}
	homes := slices.DeleteFunc(slices.Clone(j.homes), func(h *home) bool {
		return j.MeasuredOnly || j.used[h.ID].imputedRows == 0
	})
	type homeFills struct {
		plausible.Fills
		offset int
	}
	read := func(r *reader) homeFills {
		s := r.series(v)
		return homeFills{Fills: r.fills(v, s), offset: s.offset}
	}
	group := plausible.NewGroup(len(values))
	var unjudged []int64
	err := eachHome(j.aside(), homes, read, func(h *home, own homeFills) {
		group.Add(own.Fills, own.offset)
		if float64(own.Unjudged) > worthANote*float64(j.used[h.ID].imputedRows) {
			unjudged = append(unjudged, h.ID)
		}
	})
	if len(unjudged) > 0 {
		j.note("the ranges of %s leave out gaps that are like nothing their home has measured, in %s",
			v.Label, nameHomes(unjudged))
	}
	fills := group.Fills(weight)
	return meanRanges{values: values, fills: fills, isUnknown: len(unjudged) > 0 && fills.IsEmpty()}, err
}

// rangesOfMean is for a mean of all the job's homes.
func (j *job) rangesOfMean(v data.Variable, mean groupMean) (meanRanges, error) {
	homes := mean.sums.Counts()
	return j.rangesOf(v, mean.values, func(row int) float64 { return mean.factor / float64(homes[row]) })
}

func (m meanRanges) ifKnown(r plausible.Range) plausible.Range {
	if m.isUnknown {
		return unknownRange
	}
	return r
}

// peak is that of the highest value, wherever in the period it falls.
func (m meanRanges) peak() plausible.Range {
	return m.ifKnown(m.fills.Peak(m.values, 0, len(m.values)))
}

// step is that of the value in one row.
func (m meanRanges) step(row int) plausible.Range {
	return m.ifKnown(m.fills.Peak(m.values, row, row+1))
}

// ranked has those of the values at some places, of which 0 is the highest.
func (m meanRanges) ranked(places []int, stated []float64) []plausible.Range {
	if m.isUnknown {
		return slices.Repeat([]plausible.Range{unknownRange}, len(places))
	}
	return m.fills.Ranked(m.values, places, stated)
}

// highest has those of the highest value, the second highest and so on, which the stored fill has in some rows.
func (m meanRanges) highest(rows []int) []plausible.Range {
	places := make([]int, len(rows))
	stated := make([]float64, len(rows))
	for place, row := range rows {
		places[place] = place
		stated[place] = m.values[row]
	}
	return m.ranked(places, stated)
}

// alongCurve has those of some points, evenly apart from the highest of the sorted values to the lowest.
func (m meanRanges) alongCurve(sorted []float64, points int) []plausible.Range {
	if len(sorted) == 0 {
		return slices.Repeat([]plausible.Range{unknownRange}, points+1)
	}
	places := make([]int, points+1)
	stated := make([]float64, points+1)
	for point := range places {
		places[point] = int(math.Round(float64(point) / float64(points) * float64(len(sorted)-1)))
		stated[point] = sorted[len(sorted)-1-places[point]]
	}
	ranges := m.ranked(places, stated)

	// A point may lie between two values, and its range moves with it.
	for point := range ranges {
		moved := data.Quantile(sorted, 1-float64(point)/float64(points))
		ranges[point].Low = moved - (stated[point] - ranges[point].Low)
		ranges[point].High = moved + (ranges[point].High - stated[point])
	}
	return ranges
}

// shareAbove is that of the share of some steps with a value over a threshold.
func (m meanRanges) shareAbove(threshold float64, steps int) plausible.Range {
	count := m.fills.Above(m.values, threshold)
	return m.ifKnown(plausible.Range{Low: count.Low / float64(steps), High: count.High / float64(steps)})
}

// trailingRanges are those of the means over a window that moves along a series.
type trailingRanges struct {
	// highest and lowest are of the extremes, wherever in the period they fall.
	highest, lowest plausible.Range
	// at has the range of the mean that ends with each of some rows.
	at []plausible.Range
}

// trailing takes the stated means, and the rows to give ranges at in ascending order.
func (m meanRanges) trailing(means []float64, window int, rows []int) trailingRanges {
	t := trailingRanges{at: slices.Repeat([]plausible.Range{unknownRange}, len(rows))}
	var highest, lowest plausible.Figures
	data.Fill(highest[:], math.Inf(-1))
	data.Fill(lowest[:], math.Inf(1))
	next := 0
	for row, figures := range m.fills.Trailing(m.values, means, window) {
		for fill, mean := range figures {
			if mean > highest[fill] {
				highest[fill] = mean
			}
			if mean < lowest[fill] {
				lowest[fill] = mean
			}
		}
		for ; next < len(rows) && rows[next] <= row; next++ {
			if rows[next] == row {
				t.at[next] = m.ifKnown(figures.Around(means[row]))
			}
		}
	}
	low, high := data.Extremes(means)
	t.highest = m.ifKnown(highest.Around(high))
	t.lowest = m.ifKnown(lowest.Around(low))
	return t
}

// rangeFacts records the range of a fact for scripts.
func (r *Result) rangeFacts(name string, of plausible.Range) {
	r.Facts[name+"_low"] = of.Low
	r.Facts[name+"_high"] = of.High
}

// withRange is rangeFacts for the fact that was stated last. The answer has the range if its ends read differently.
func (r *Result) withRange(name string, of plausible.Range) {
	r.rangeFacts(name, of)
	low := data.Amount(of.Low)
	high := data.Amount(of.High)
	if low != high {
		r.Answer += ", " + rangeName + " " + low + " to " + high
	}
}

// setRanges gives each point of a line its range, unless none has a width.
func (l *Line) setRanges(ranges []plausible.Range) {
	if !slices.ContainsFunc(ranges, func(r plausible.Range) bool { return r.Width() > 0 }) {
		return
	}
	l.RangeName = rangeName
	for _, r := range ranges {
		l.Low = append(l.Low, r.Low)
		l.High = append(l.High, r.High)
	}
}
