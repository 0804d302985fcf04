package backtest

import (
	"context"
	"maps"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/parallel"
	"github.com/etd-explorer/etd/transform/internal/impute"
	"github.com/etd-explorer/etd/transform/internal/plausible"
)

// revealed is a variable of a home, with its truth and the cases that can be scored.
type revealed struct {
	variable
	truth []float64 // null where it was not measured
	cases []*hiddenCase
}

// refilled is a variable as it is filled now, with its plausible fills.
type refilled struct {
	// stated and truth are null in the same rows, since the home's own gaps have no truth.
	stated, truth []float64
	fills         plausible.Fills
}

// refill draws the fills as an analysis does from the outputs.
func (t *trial) refill(v revealed) refilled {
	home := &t.filling
	all := impute.Rows{To: home.Grid.Len}
	r := refilled{stated: v.values(all, t.filled), truth: slices.Clone(v.truth)}
	series := plausible.Series{Grid: home.Grid, Values: r.stated, Seed: home.ID}
	for _, m := range v.meters {
		series.AddMethods(home.Series[m].Methods)
	}
	r.fills = series.Draw(0, all.To)
	for row := range r.stated {
		if data.IsNull(r.stated[row] + r.truth[row]) {
			r.stated[row] = data.Null()
			r.truth[row] = data.Null()
		}
	}
	return r
}

func (r refilled) peak(rows impute.Rows) tally {
	_, truth := data.Extremes(r.truth[rows.From:rows.To])
	return tallyOf(r.fills.Peak(r.stated, rows.From, rows.To), truth)
}

func (r refilled) total(rows impute.Rows) tally {
	truth, _ := data.Sum(r.truth[rows.From:rows.To])
	return tallyOf(r.fills.Total(r.stated, rows.From, rows.To), truth)
}

// scoreWithCounters tests the ranges around the fill that is in memory. The totals of its gaps are exact,
// so only a part of one has a range.
func (r *round) scoreWithCounters(ctx context.Context, variables []revealed) error {
	// A project's fills take 16 MB a year, so they are gathered only for the variable that the report leads with.
	order := scoredVariables()
	leading := slices.MinFunc(variables, func(a, b revealed) int {
		return slices.Index(order, a.name) - slices.Index(order, b.name)
	})
	return r.scoreRanges(ctx, variables, func(v revealed, home refilled, scores map[int]*tallies) {
		peak := home.peak(impute.Rows{To: len(home.truth)})
		scores[pooled][homePeak] = peak
		scores[pooled][homePeakInDoubt].addUnlessTrivial(peak)
		for _, c := range v.cases {
			half := impute.Rows{From: c.From, To: c.From + c.Len()/2}
			scores[c.class][gapPeak].addUnlessTrivial(home.peak(c.Rows))
			scores[c.class][halfGapTotal].addUnlessTrivial(home.total(half))
		}
		if v.name == leading.name {
			r.totals.addFills(v.name, r.filling.Grid, home)
		}
	})
}

// scoreWithoutCounters fills the home once more, as if its meters were replaced in each hidden stretch.
func (r *round) scoreWithoutCounters(ctx context.Context, variables []revealed, stretches []stretch) error {
	for m := range r.filling.Series {
		restart(r.filling.Series[m].Readings, stretchRows(stretches, data.Meter(m)))
	}
	if err := r.preview.Fill(ctx, &r.filling, r.Method, r.averages); err != nil {
		return err
	}
	return r.scoreRanges(ctx, variables, func(v revealed, home refilled, scores map[int]*tallies) {
		scores[pooled][openHomeTotal].addUnlessTrivial(home.total(impute.Rows{To: len(home.truth)}))
		for _, c := range v.cases {
			scores[c.class][openGapTotal].addUnlessTrivial(home.total(c.Rows))
		}
	})
}

// scoreRanges draws the fills of each variable that has cases, and records what score counts per class of length.
func (r *round) scoreRanges(
	ctx context.Context, variables []revealed, score func(revealed, refilled, map[int]*tallies),
) error {
	scores := make([]map[int]*tallies, len(variables))
	err := parallel.Each(ctx, len(variables), func(i int) error {
		v := variables[i]
		if len(v.cases) == 0 {
			return nil
		}
		scores[i] = map[int]*tallies{pooled: {}}
		for _, c := range v.cases {
			if scores[i][c.class] == nil {
				scores[i][c.class] = &tallies{}
			}
		}
		score(v, r.refill(v), scores[i])
		return nil
	})
	for i, v := range variables {
		for _, class := range slices.Sorted(maps.Keys(scores[i])) {
			r.recordRanges(key{project: r.project, home: r.filling.ID, variable: v.name, class: class}, scores[i][class])
		}
	}
	return err
}

// restart makes readings fall at the end of each gap, and leaves their rises between the gaps as they are.
func restart(readings []float64, gaps []impute.Rows) {
	// A meter that has stood still since the gap before must fall too, so each starts lower than the one before it.
	// No home uses this much in a day. Readings that made up for their fall so soon could pass for a dip.
	const lowerBy = 1000
	end := len(readings)
	for i, gap := range slices.Backward(gaps) {
		if end == 0 || data.IsNull(readings[gap.To-1]) {
			continue
		}
		shift := lowerBy*float64(len(gaps)-1-i) - readings[gap.To-1]
		for row := gap.To - 1; row < end; row++ {
			readings[row] = data.Round10(readings[row] + shift)
		}
		end = gap.To - 1
	}
	for row := range readings[:end] {
		readings[row] += lowerBy * float64(len(gaps))
	}
}
