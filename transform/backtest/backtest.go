// Package backtest measures imputation: it hides stretches of measured data,
// has the pipeline fill them by each method, and scores the fills against the truth.
package backtest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/transform/internal/engine"
	"github.com/etd-explorer/etd/transform/internal/fill"
)

// The methods that are compared, as indexes of [MethodNames] and of every array of that length.
const (
	Linear = iota // what the ETD's method does without neighbours: it spreads a jump evenly
	ETD
	Analog

	NumMethods
)

// MethodNames has the name of each method.
var MethodNames = [NumMethods]string{Linear: "linear", ETD: string(transform.ETD), Analog: string(transform.Analog)}

// Result has the scores of a backtest. [Result.Rows] and [Result.Report] give them.
type Result struct {
	// Request has its defaults filled in, but for Rounds.
	Request                  Request
	Homes, Rounds, Stretches int
	// Method is the dataset's own, around whose fills the ranges are scored.
	Method transform.Method
	// Hidden says in a line what was hidden, and Speed how long each method took.
	Hidden, Speed string
	// Examples are some stretches of the first round, of each home and length, longest first.
	Examples []Example

	scores map[key]*scores
	ranges map[key]*tallies
	took   [NumMethods]time.Duration // to fill the homes, their own gaps included
}

// Example is a hidden stretch of one variable, as each method filled it.
type Example struct {
	Row
	// Grid has the stamps of the hidden rows.
	Grid   data.Grid
	Filled [NumMethods][]float32

	class int // of its length
}

// Run reads the mapped folder and writes nothing. The same request gives the same scores.
// OnProgress may be nil.
func Run(ctx context.Context, a *audit.Audit, request Request, onProgress func(transform.Progress)) (*Result, error) {
	if err := request.Validate(); err != nil {
		return nil, err
	}
	if a.Index == nil {
		return nil, errors.New("a backtest needs the mapped folder, and there is none")
	}
	result := &Result{
		Request: request.withDefaults(),
		Method:  a.Options.Method,
		scores:  map[key]*scores{},
		ranges:  map[key]*tallies{},
	}
	t := &trial{Result: result, audit: a, onProgress: onProgress}
	projects, err := t.choose()
	if err != nil {
		return nil, err
	}
	for _, p := range projects {
		if err := t.survey(ctx, p); err != nil {
			return nil, err
		}
	}
	if request.OwnLengths && len(t.ownLengths) == 0 {
		return nil, errors.New("the homes have no gaps to draw lengths from")
	}

	t.Rounds = request.Rounds
	if t.Rounds == 0 {
		t.Rounds = roundsFor(projects)
	}
	for _, p := range projects {
		for round := range t.Rounds {
			if err := t.runRound(ctx, p, round); err != nil {
				return nil, err
			}
		}
	}
	if len(t.scores) == 0 {
		return nil, errors.New("the homes have too little measured data to hide stretches of these lengths; " +
			"each needs a meter reading at both its ends")
	}
	t.conclude()
	return t.Result, nil
}

// trial is the state of one call to Run.
type trial struct {
	*Result
	audit *audit.Audit
	// chosen are the homes to hide data in. The others of their projects count in its mean.
	chosen map[int64]bool
	// ownLengths has that of each real gap.
	ownLengths []time.Duration
	// filling is the one home that is in memory.
	filling fill.Home

	onProgress func(transform.Progress)
	// The work is counted in homes, chosen or not.
	homesDone, homesInAll float64
}

// project is one that has a chosen home, with all its included ones.
type project struct {
	id      int64
	preview *engine.Preview
	homes   []*home
}

// choose finds the homes that the request picks, and returns their projects.
func (t *trial) choose() ([]*project, error) {
	cohort, err := t.audit.Cohort(t.Request.Where)
	if err != nil {
		return nil, err
	}
	t.chosen = map[int64]bool{}
	var projects []*project
	for _, h := range cohort {
		if h.Status != data.Included {
			continue
		}
		t.chosen[h.ID] = true
		if len(projects) == 0 || projects[len(projects)-1].id != h.Project {
			projects = append(projects, &project{id: h.Project})
			t.homesInAll += float64(len(t.audit.Included(h.Project)))
		}
	}
	if len(projects) == 0 {
		return nil, errors.New("no included home matches")
	}
	t.Homes = len(t.chosen)
	return projects, nil
}

// advance reports that a share of one home's work is done.
func (t *trial) advance(share float64) {
	t.homesDone += share
	if t.onProgress != nil {
		t.onProgress(transform.Progress{Fraction: min(t.homesDone/t.homesInAll, 1), Activity: "hiding and filling"})
	}
}

// roundsFor gives small datasets more rounds, which they need for steady scores and can afford.
func roundsFor(projects []*project) int {
	const (
		enoughValues      = 16e6 // about 15 homes with ten meters for a year
		mostDefaultRounds = 16
	)
	values := 0
	for _, p := range projects {
		for _, h := range p.homes {
			values += h.grid.Len * len(h.meters)
		}
	}
	return min(int(enoughValues/float64(values+1))+1, mostDefaultRounds)
}

func (t *trial) conclude() {
	outages := data.Count(t.Stretches, string(t.Request.Outage)+" outage")
	t.Hidden = fmt.Sprintf("%s hidden in %s, %s, seed %d",
		outages, data.Count(t.Homes, "home"), data.Count(t.Rounds, "round"), t.Request.Seed)

	var times []string
	for method, took := range t.took {
		times = append(times, fmt.Sprintf("%s %.2f s", MethodNames[method], took.Seconds()))
	}
	t.Speed = "filling took: " + strings.Join(times, ", ")

	slices.SortStableFunc(t.Examples, func(a, b Example) int { return b.class - a.class })
}
