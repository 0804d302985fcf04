package transform

import (
	"context"
	"errors"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/impute"
)

// Preview imputes a project's households in memory, exactly as a run would, and writes nothing.
type Preview struct {
	options  Options
	averages averager
}

// NewPreview averages one project from its included households. Those with a
// bad table are passed over here, and give their error when they are opened.
func NewPreview(ctx context.Context, options Options, included []data.Household) (*Preview, error) {
	p := &Preview{options: options.withDefaults()}
	plan, err := makePlan(ctx, p.options.Workers, mappedHomes(included), &p.options.Folders, 0)
	if err != nil || len(plan.projects) == 0 {
		return p, err
	}
	project, scratch := plan.projects[0], make([]scratch, p.options.Workers)
	for {
		project.homes = slices.DeleteFunc(project.homes, func(h *home) bool { return h.err != nil })
		err := p.averages.compute(ctx, project, p.options, scratch, func(*home) {})
		bad, ok := errors.AsType[*homeError](err)
		if !ok {
			p.averages.means = averager{}.means
			return p, err
		}
		bad.home.err = bad
	}
}

// Grid spans the project's included households. It is empty if there are none.
func (p *Preview) Grid() data.Grid { return p.averages.grid }

// Meter returns one meter of a household's table in the mapped folder, filled.
// The household need not be included. A meter that the options leave out keeps its Diffs.
func (p *Preview) Meter(frame *store.Frame, m data.Meter) (*impute.Series, error) {
	var d delivered
	if err := d.load(frame, m, p.options.Limits); err != nil {
		return nil, err
	}
	s, limit := &impute.Series{}, p.options.Limits.PerStep(m, frame.Grid.Step)
	switch {
	case !slices.Contains(p.options.Meters, m):
		*s = impute.Unfilled(d.readings.Floats(), d.diffs.Floats(), limit)
	case frame.Grid.Step == p.averages.grid.Step:
		d.fill(s, p.averages.on(m, frame.Grid), limit)
	default:
		d.fill(s, data.Nulls(frame.Grid.Len), limit)
	}
	return s, nil
}
