// Package backtest measures imputation: it hides stretches of measured data,
// has the pipeline fill them by each method, and scores the fills against the truth.
package backtest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/parallel"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/audit"
)

// Method is one of the ways to fill that are compared.
type Method int

// Linear is what the ETD's method does without neighbours: it spreads a jump evenly.
const (
	Linear Method = iota
	ETD
	Analog

	NumMethods = 3
)

func (m Method) String() string {
	return [...]string{"linear", string(transform.ETD), string(transform.Analog)}[m]
}

// Result has the scores of a backtest.
type Result struct {
	Request Request
	// Lengths names the classes of gap length, shortest first.
	Lengths       []string
	Homes, Rounds int
	Stretches     int
	Took          [NumMethods]time.Duration // to fill the homes, their own gaps included
	// Examples are some stretches of the first round, of each home and length.
	Examples []Example

	scores map[Key]*Scores
}

// Example is a hidden stretch of one variable, as each method filled it.
type Example struct {
	Key
	Grid   data.Grid
	Filled [NumMethods][]float32
	Scores Scores
}

// Run reads the mapped folder and writes nothing. The same request gives the same scores.
func Run(ctx context.Context, a *audit.Audit, request Request, progress func(transform.Progress)) (*Result, error) {
	if err := request.Validate(); err != nil {
		return nil, err
	}
	if a.Index == nil {
		return nil, errors.New("a backtest needs the mapped folder, and there is none")
	}
	homes, err := a.Cohort(request.Where)
	homes = slices.DeleteFunc(homes, func(h data.Household) bool { return h.Status != data.Included })
	if err != nil || len(homes) == 0 {
		return nil, cmp.Or(err, errors.New("no included household matches"))
	}
	chosen := map[int64]bool{}
	all := []data.Household(nil)
	for i, h := range homes {
		chosen[h.ID] = true
		if i == 0 || homes[i-1].Project != h.Project {
			all = append(all, a.Included(h.Project)...)
		}
	}
	t := &trial{audit: a, chosen: chosen, Result: &Result{Request: request.withDefaults(), Homes: len(homes), scores: map[Key]*Scores{}}}
	var done float64
	t.advance = func(share float64) {
		done += share / float64(len(all))
		if progress != nil {
			progress(transform.Progress{Fraction: min(done, 1), Activity: "hiding and filling"})
		}
	}
	projects, err := t.survey(ctx, all)
	if err != nil {
		return nil, err
	}
	for _, p := range projects {
		for round := range t.Rounds {
			if err := t.runRound(ctx, p, round); err != nil {
				return nil, err
			}
		}
	}
	if len(t.scores) == 0 {
		return nil, errors.New("the homes have too little measured data to hide stretches of these lengths; each needs a meter reading at both its ends")
	}
	return t.Result, nil
}

// trial is the state of one call to Run.
type trial struct {
	*Result
	audit *audit.Audit
	// chosen are the homes to hide data in. The others of their projects count in its mean.
	chosen  map[int64]bool
	advance func(share float64) // of one home's work
	// ownLengths has that of each real gap.
	ownLengths []time.Duration
	filling    transform.Filling
}

type project struct {
	*transform.Preview
	id    int64
	homes []*home
}

// surveyShare is the part of the work that finding the measured rows takes.
const surveyShare = 0.1

// survey finds what is measured in each home, and settles the number of rounds.
func (t *trial) survey(ctx context.Context, households []data.Household) (projects []*project, err error) {
	values := 0
	for _, h := range households {
		if n := len(projects); n == 0 || projects[n-1].id != h.Project {
			preview, err := transform.NewPreview(ctx, t.audit.Options, t.audit.Included(h.Project))
			if err != nil {
				return nil, err
			}
			if err := t.Request.checkStep(preview.Grid().Step); err != nil {
				return nil, fmt.Errorf("project %d: %w", h.Project, err)
			}
			projects = append(projects, &project{Preview: preview, id: h.Project})
		}
		p := projects[len(projects)-1]
		if err := t.load(ctx, p.Preview, h.ID, nil); err != nil {
			return nil, err
		}
		if own := t.filling.Grid; own.Len == 0 {
			continue
		} else if own.Step != p.Grid().Step || own.Start < p.Grid().Start || own.Last() > p.Grid().Last() {
			return nil, fmt.Errorf("household %d does not fit the rest of project %d; 'etd run' says why", h.ID, h.Project)
		}
		if err := p.Fill(ctx, &t.filling, transform.ETD, &transform.ProjectAverages{}); err != nil {
			return nil, err
		}
		surveyed := t.surveyHome(h.ID)
		p.homes = append(p.homes, surveyed)
		values = values + surveyed.grid.Len*len(surveyed.meters)
		t.advance(surveyShare)
	}
	// Small datasets need more rounds for steady scores, and can afford them.
	const enoughValues, mostRounds = 16e6, 16
	t.Rounds = cmp.Or(t.Request.Rounds, min(int(enoughValues/float64(values+1))+1, mostRounds))
	t.Lengths = t.Request.lengthNames()
	if t.Request.OwnLengths && len(t.ownLengths) == 0 {
		return nil, errors.New("the homes have no gaps to draw lengths from")
	}
	return projects, nil
}

// load reads some meters of a household, or with nil all that its table has.
func (t *trial) load(ctx context.Context, preview *transform.Preview, id int64, meters []data.Meter) error {
	selection, err := t.audit.Select(query.Mapped, id)
	if err != nil {
		return err
	}
	frame, err := selection.Open()
	if err != nil {
		return err
	}
	defer frame.Close()
	if meters == nil {
		meters = slices.DeleteFunc(data.Meters(), func(m data.Meter) bool { return !frame.Has(m.String()) && !frame.Has(m.Diff()) })
	}
	if err := preview.Load(ctx, &t.filling, id, frame, meters); err != nil {
		return fmt.Errorf("household %d: %w", id, err)
	}
	return nil
}

// runRound hides stretches of every length at once, about a tenth of the time in all.
func (t *trial) runRound(ctx context.Context, p *project, round int) error {
	hidden := t.draw(p, round)
	preview := p.Hiding(hidden.rows)
	var averages transform.ProjectAverages
	err := parallel.Each(ctx, data.NumMeters, func(m int) (err error) {
		if slices.ContainsFunc(p.homes, func(h *home) bool { return slices.Contains(h.meters, data.Meter(m)) }) {
			averages[m], err = preview.Average(ctx, data.Meter(m))
		}
		return err
	})
	if err != nil {
		return err
	}
	totals := projectTotals{grid: p.Grid(), variables: map[string]*variableTotals{}}
	for _, h := range p.homes {
		if err := t.load(ctx, preview, h.id, h.meters); err != nil {
			return err
		}
		cases := h.reveal(&t.filling, hidden[h.id], &totals)
		if !t.chosen[h.id] {
			cases = nil
		}
		for method := Linear; method < NumMethods && len(cases) > 0; method++ {
			start := time.Now()
			with := &averages
			as := transform.Method(method.String())
			if method == Linear {
				with = &transform.ProjectAverages{}
				as = transform.ETD
			}
			if err := preview.Fill(ctx, &t.filling, as, with); err != nil {
				return err
			}
			t.Took[method] += time.Since(start)
			for _, c := range cases {
				c.filled[method] = c.variable.values(c.Rows, func(m data.Meter) []float64 { return t.filling.Series[m].Filled })
			}
		}
		t.scoreHome(p.id, h, cases, &totals, round == 0 && t.Request.Examples)
		t.advance((1 - surveyShare) / float64(t.Rounds))
	}
	t.scoreProject(p.id, &totals)
	return nil
}
