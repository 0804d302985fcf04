package audit

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/cache"
	"github.com/etd-explorer/etd/data/parallel"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/internal/correct"
	"github.com/etd-explorer/etd/transform/internal/engine"
	"github.com/etd-explorer/etd/transform/internal/faults"
	"github.com/etd-explorer/etd/transform/internal/fill"
	"github.com/etd-explorer/etd/transform/internal/fingerprint"
)

// sketchBytes holds about a thousand homes of a year.
const sketchBytes = 48 << 20

// inspectors have 30 MB each for a year of all meters, which is worth keeping between homes.
var inspectors = sync.Pool{New: func() any { return new(fill.Home).Inspector() }}

// Inherit lets the audit use what an earlier one found in homes that have not changed since.
// The two also take turns to fill homes. It must come before any other use.
func (a *Audit) Inherit(earlier *Audit) {
	a.sketches = earlier.sketches
	a.lastFill = earlier.lastFill
}

// sketch looks at one home in the mapped folder.
func (a *Audit) sketch(ctx context.Context, h data.Household) (*faults.Sketch, error) {
	rows, err := a.Select(query.Mapped, h.ID)
	if err != nil {
		return nil, err
	}
	key := fmt.Sprint(h.ID, fingerprint.Look(a.Folders.HouseholdFiles(h.ID)), h.Corrections, a.Options.Settings(), a.Clock)
	return cache.Get(a.sketches, key, func() (*faults.Sketch, int, error) {
		table, err := rows.Open()
		if err != nil {
			return nil, 0, err
		}
		defer table.Close()
		inspector := inspectors.Get().(*fill.Inspector)
		defer inspectors.Put(inspector)
		home := faults.Home{ID: h.ID, Clock: a.Clock, Corrections: h.Corrections}
		sketch, err := inspector.Inspect(ctx, table, home, a.Options.Settings().Rules(1))
		if err != nil {
			return nil, 0, err
		}
		return sketch, sketch.Bytes(), nil
	})
}

// sketchAll gives each home its sketch, or the reason why it has none.
func (a *Audit) sketchAll(ctx context.Context, homes []data.Household) ([]*faults.Sketch, []error) {
	sketches := make([]*faults.Sketch, len(homes))
	problems := make([]error, len(homes))
	_ = parallel.Each(ctx, len(homes), func(i int) error { // the caller asks the context
		sketches[i], problems[i] = a.sketch(ctx, homes[i])
		return nil
	})
	return sketches, problems
}

// inspect judges some homes as a project. It gives each the reason why it could not be read, or nil.
func (a *Audit) inspect(
	ctx context.Context, project int64, homes []data.Household,
) (_ *engine.Inspection, problems []error, err error) {
	sketches, problems := a.sketchAll(ctx, homes)
	if err := ctx.Err(); err != nil {
		return nil, nil, err
	}
	read := slices.DeleteFunc(sketches, func(s *faults.Sketch) bool { return s == nil })
	return engine.NewInspection(project, read), problems, nil
}

// withRepairs returns some homes with all the corrections that a run would apply.
func (a *Audit) withRepairs(ctx context.Context, homes ...data.Household) ([]data.Household, error) {
	if a.Options.Method != transform.Analog {
		return homes, nil
	}
	homes = slices.Clone(homes)
	var unknown []data.Household
	var places []int
	for i, h := range homes {
		if stored, isKnown := a.stored().ByProject[h.Project]; isKnown && a.isAsRun(h) {
			homes[i].Corrections = slices.Concat(h.Corrections, faults.RepairsOf(h.ID, stored))
		} else {
			unknown = append(unknown, h)
			places = append(places, i)
		}
	}
	sketches, _ := a.sketchAll(ctx, unknown) // whoever reads a bad home next says why
	for i, sketch := range sketches {
		if sketch != nil {
			homes[places[i]].Corrections = sketch.Corrections
		}
	}
	return homes, ctx.Err()
}

// isAsRun reports a home that the last run read as it is now.
func (a *Audit) isAsRun(h data.Household) bool {
	own := a.byID[h.ID]
	return a.wasRun(own) && slices.Equal(data.Texts(own.Corrections), data.Texts(h.Corrections))
}

// Corrected returns a home's rows of the mapped folder as a run reads them, and the corrections that are in them.
func (a *Audit) Corrected(ctx context.Context, id int64) (*query.Selection, []data.Correction, error) {
	homes, err := a.withRepairs(ctx, a.householdOrStray(id))
	if err != nil {
		return nil, nil, err
	}
	rows, err := a.correctedRows(homes[0])
	return rows, homes[0].Corrections, err
}

func (a *Audit) householdOrStray(id int64) data.Household {
	h := a.byID[id]
	h.ID = id
	return h
}

// correctedRows applies just the corrections that a home has.
func (a *Audit) correctedRows(h data.Household) (*query.Selection, error) {
	rows, err := a.Select(query.Mapped, h.ID)
	if err != nil || len(h.Corrections) == 0 {
		return rows, err
	}
	grid, err := correct.Grid(rows.Grid, h.Corrections)
	if err != nil {
		return nil, err
	}
	return rows.Edited(fmt.Sprint(h.Corrections), grid, func() (*store.GridReader, error) {
		delivered, err := rows.Open()
		if err != nil {
			return nil, err
		}
		table, err := correct.Apply(delivered, h.Corrections)
		if err != nil {
			delivered.Close()
		}
		return table.GridReader, err
	}), nil
}

// found is the dataset's findings, less those that the user's trust has closed.
type found struct {
	all    []transform.Finding
	byHome map[int64][]*transform.Finding
	unread map[int64]error
}

func (a *Audit) newFound(findings []transform.Finding) *found {
	f := &found{all: faults.Unclosed(findings, a.Households), byHome: map[int64][]*transform.Finding{}}
	for i, finding := range f.all {
		for _, id := range finding.Homes {
			f.byHome[id] = append(f.byHome[id], &f.all[i])
		}
	}
	return f
}

// isStored reports a project whose findings the last run has left, and that has not changed since.
func (a *Audit) isStored(project int64) bool {
	_, isKnown := a.stored().ByProject[project]
	homes := a.included[project]
	return len(homes) == 0 || isKnown && a.wasRun(homes[0])
}

// takeStoredFindings makes those of the last run known at once, if they all still hold.
func (a *Audit) takeStoredFindings() {
	isStale := func(project int64) bool { return !a.isStored(project) }
	if a.Index == nil || len(a.Status.ChangedProjects) == 0 && !slices.ContainsFunc(a.ProjectIDs, isStale) {
		a.found.Store(a.newFound(a.stored().All()))
	}
}

// Findings lists the faults of the included homes, with most kWh at stake first. They are shared, and must not
// be changed. It takes them from the last run, and looks at the projects that have changed since.
func (a *Audit) Findings(ctx context.Context) ([]transform.Finding, error) {
	f, err := a.find(ctx)
	if err != nil {
		return nil, err
	}
	return f.all, nil
}

func (a *Audit) find(ctx context.Context) (*found, error) {
	if known := a.found.Load(); known != nil {
		return known, nil
	}
	a.finding.Lock()
	defer a.finding.Unlock()
	if a.IsLarge() && a.found.Load() == nil {
		a.takeStoredFindings()
	}
	if known := a.found.Load(); known != nil {
		return known, nil
	}

	var all engine.Inspection
	unread := map[int64]error{}
	storedPrints := engine.ReadPrints(a.Folders, a.Status.Runs[data.Default])
	for _, project := range a.ProjectIDs {
		own := &engine.Inspection{Findings: a.stored().ByProject[project], Prints: storedPrints[project]}
		if !a.isStored(project) || len(own.Prints) == 0 || len(a.included[project]) == 0 {
			inspection, problems, err := a.inspect(ctx, project, a.included[project])
			if err != nil {
				return nil, err
			}
			for i, h := range a.included[project] {
				unread[h.ID] = fill.Blame(h.ID, problems[i])
			}
			own = inspection
		}
		all.Findings = append(all.Findings, own.Findings...)
		all.Prints = append(all.Prints, own.Prints...)
	}
	f := a.newFound(append(all.Findings, faults.Duplicates(all.Prints)...))
	f.unread = unread
	a.found.Store(f)
	return f, nil
}
