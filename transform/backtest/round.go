package backtest

import (
	"context"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/parallel"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/internal/engine"
	"github.com/etd-explorer/etd/transform/internal/fill"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// hiddenCase is one variable in one stretch.
type hiddenCase struct {
	stretch
	variable variable
	truth    []float64 // null where it was not measured
	filled   [NumMethods][]float64
}

// round is one project with some stretches hidden.
type round struct {
	*trial
	project  int64
	preview  *engine.Preview
	averages *fill.Averages
	totals   *projectTotals
}

// runRound hides stretches of every length at once, and scores each method's fills.
func (t *trial) runRound(ctx context.Context, p *project, number int) error {
	stretches := t.draw(p, number)
	preview := p.preview.Hiding(stretches.rows)
	var averages fill.Averages
	err := parallel.Each(ctx, data.NumMeters, func(m int) (err error) {
		if p.has(data.Meter(m)) {
			averages[m], err = preview.Average(ctx, data.Meter(m))
		}
		return err
	})
	if err != nil {
		return err
	}

	r := &round{trial: t, project: p.id, preview: preview, averages: &averages, totals: newProjectTotals(preview.Grid())}
	for _, h := range p.homes {
		if err := t.load(ctx, preview, h.id, h.meters); err != nil {
			return err
		}
		variables := h.reveal(&t.filling.Series, stretches[h.id], r.totals)
		if t.chosen[h.id] {
			if err := r.testHome(ctx, h, variables, stretches[h.id], number == 0 && t.Request.Examples); err != nil {
				return err
			}
		}
		t.advance((1 - surveyShare) / float64(t.Rounds))
	}
	t.scoreProject(p.id, r.totals)
	return nil
}

// testHome fills and scores the home that is loaded.
func (r *round) testHome(
	ctx context.Context, h *home, variables []revealed, stretches []stretch, keepExamples bool,
) error {
	var cases []*hiddenCase
	for _, v := range variables {
		cases = append(cases, v.cases...)
	}
	if len(cases) == 0 {
		return nil
	}
	for method := range NumMethods {
		if err := r.fillCases(ctx, method, cases); err != nil {
			return err
		}
		if MethodNames[method] == string(r.Method) && !r.Request.skipsRanges {
			if err := r.scoreWithCounters(ctx, variables); err != nil {
				return err
			}
		}
	}
	r.scoreHome(r.project, h, cases, r.totals, keepExamples)
	if r.Request.skipsRanges {
		return nil
	}
	return r.scoreWithoutCounters(ctx, variables, stretches)
}

func (p *project) has(m data.Meter) bool {
	return slices.ContainsFunc(p.homes, func(h *home) bool { return slices.Contains(h.meters, m) })
}

// fillCases fills the home that is loaded by one of the methods.
func (r *round) fillCases(ctx context.Context, method int, cases []*hiddenCase) error {
	ways := [NumMethods]struct {
		method     transform.Method
		neighbours *fill.Averages
	}{
		Linear: {method: transform.ETD, neighbours: &fill.Averages{}},
		ETD:    {method: transform.ETD, neighbours: r.averages},
		Analog: {method: transform.Analog, neighbours: r.averages},
	}
	start := time.Now()
	if err := r.preview.Fill(ctx, &r.filling, ways[method].method, ways[method].neighbours); err != nil {
		return err
	}
	r.took[method] += time.Since(start)
	for _, c := range cases {
		c.filled[method] = c.variable.values(c.Rows, r.filled)
	}
	return nil
}

func (t *trial) filled(m data.Meter) []float64 { return t.filling.Series[m].Filled }

// reveal notes the truth of a home's meters before they are hidden, and finds the cases that can be scored.
func (h *home) reveal(series *[data.NumMeters]impute.Series, stretches []stretch, totals *projectTotals) []revealed {
	var delivered [data.NumMeters][]float64
	for _, m := range h.meters {
		delivered[m] = series[m].Original
	}
	var variables []revealed
	for _, v := range variablesOf(delivered) {
		truth := v.values(impute.Rows{To: h.grid.Len}, func(m data.Meter) []float64 { return delivered[m] })
		for _, m := range v.meters {
			for _, flaw := range h.flaws[m] {
				data.Fill(truth[flaw.From:flaw.To], data.Null())
			}
		}
		totals.addTruth(v.name, h, truth)

		var cases []*hiddenCase
		for _, s := range stretches {
			isHidden := func(m data.Meter) bool { return slices.Contains(s.meters, m) }
			// Without readings at its ends, a gap would have no jump.
			lacksTruth := func(m data.Meter) bool {
				return !h.canScore(m, s.Rows) || data.IsNull(series[m].Reading(s.From-1)+series[m].Reading(s.To-1))
			}
			if slices.ContainsFunc(v.meters, isHidden) && !slices.ContainsFunc(v.meters, lacksTruth) {
				cases = append(cases, &hiddenCase{stretch: s, variable: v, truth: slices.Clone(truth[s.From:s.To])})
			}
		}
		variables = append(variables, revealed{variable: v, truth: truth, cases: cases})
	}
	return variables
}
