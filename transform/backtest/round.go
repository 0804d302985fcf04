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

// runRound hides stretches of every length at once, and scores each method's fills.
func (t *trial) runRound(ctx context.Context, p *project, round int) error {
	stretches := t.draw(p, round)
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

	totals := newProjectTotals(preview.Grid())
	for _, h := range p.homes {
		if err := t.load(ctx, preview, h.id, h.meters); err != nil {
			return err
		}
		cases := h.reveal(&t.filling.Series, stretches[h.id], totals)
		if t.chosen[h.id] && len(cases) > 0 {
			if err := t.fillCases(ctx, preview, &averages, cases); err != nil {
				return err
			}
			t.scoreHome(p.id, h, cases, totals, round == 0 && t.Request.Examples)
		}
		t.advance((1 - surveyShare) / float64(t.Rounds))
	}
	t.scoreProject(p.id, totals)
	return nil
}

func (p *project) has(m data.Meter) bool {
	return slices.ContainsFunc(p.homes, func(h *home) bool { return slices.Contains(h.meters, m) })
}

// fillCases fills the home that is loaded by each method.
func (t *trial) fillCases(
	ctx context.Context, preview *engine.Preview, averages *fill.Averages, cases []*hiddenCase,
) error {
	ways := [NumMethods]struct {
		method     transform.Method
		neighbours *fill.Averages
	}{
		Linear: {method: transform.ETD, neighbours: &fill.Averages{}},
		ETD:    {method: transform.ETD, neighbours: averages},
		Analog: {method: transform.Analog, neighbours: averages},
	}
	filled := func(m data.Meter) []float64 { return t.filling.Series[m].Filled }
	for method, way := range ways {
		start := time.Now()
		if err := preview.Fill(ctx, &t.filling, way.method, way.neighbours); err != nil {
			return err
		}
		t.took[method] += time.Since(start)
		for _, c := range cases {
			c.filled[method] = c.variable.values(c.Rows, filled)
		}
	}
	return nil
}

// reveal notes the truth of a home's meters before they are hidden, and returns the cases that can be scored.
func (h *home) reveal(series *[data.NumMeters]impute.Series, stretches []stretch, totals *projectTotals) []*hiddenCase {
	var delivered [data.NumMeters][]float64
	for _, m := range h.meters {
		delivered[m] = series[m].Original
	}
	var cases []*hiddenCase
	for _, v := range variablesOf(delivered) {
		truth := v.values(impute.Rows{To: h.grid.Len}, func(m data.Meter) []float64 { return delivered[m] })
		for _, m := range v.meters {
			for _, flaw := range h.flaws[m] {
				data.Fill(truth[flaw.From:flaw.To], data.Null())
			}
		}
		totals.addTruth(v.name, h, truth)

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
	}
	return cases
}
