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
// It is safe for concurrent use.
type Preview struct {
	options Options
	project project
}

// NewPreview plans one project from its included households. Those with a bad
// table are passed over here, and give their error when they are opened.
func NewPreview(ctx context.Context, options Options, included []data.Household) (*Preview, error) {
	p := &Preview{options: options.withDefaults()}
	plan, err := makePlan(ctx, p.options.Workers, mappedHomes(included), &p.options.Folders, 0)
	if err == nil && len(plan.projects) > 0 {
		p.project = *plan.projects[0]
		p.project.homes = slices.DeleteFunc(p.project.homes, func(h *home) bool { return h.err != nil })
	}
	return p, err
}

// Grid spans the project's included households. It is empty if there are none.
func (p *Preview) Grid() data.Grid { return p.project.grid }

// Average reads one meter of every household, and returns its mean Diff for each row of the grid.
func (p *Preview) Average(ctx context.Context, m data.Meter) ([]float64, error) {
	project, options, scratch := p.project, p.options, make([]scratch, 1)
	options.Meters, options.Workers = []data.Meter{m}, 1
	for {
		var a averager
		err := a.compute(ctx, &project, options, scratch, func(*home) {})
		bad, ok := errors.AsType[*homeError](err)
		if !ok || errors.Is(err, store.ErrChanged) {
			return a.values[m], err
		}
		project.homes = slices.DeleteFunc(slices.Clone(project.homes), func(h *home) bool { return h == bad.home })
	}
}

// Meter returns one meter of a household's table in the mapped folder, filled
// from that meter's Average. The household need not be included. A meter that
// the options leave out keeps its Diffs.
func (p *Preview) Meter(frame *store.Frame, m data.Meter, average []float64) (*impute.Series, error) {
	var d delivered
	if err := d.load(frame, m, p.options.Limits); err != nil {
		return nil, err
	}
	s, limit := &impute.Series{}, p.options.Limits.PerStep(m, frame.Grid.Step)
	switch {
	case !slices.Contains(p.options.Meters, m):
		*s = impute.Unfilled(d.readings.Floats(), d.diffs.Floats(), limit)
	case frame.Grid.Step == p.Grid().Step:
		d.fill(s, data.Regrid(average, p.Grid(), frame.Grid), limit)
	default:
		d.fill(s, data.Nulls(frame.Grid.Len), limit)
	}
	return s, nil
}
