package transform

import (
	"context"
	"errors"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/parallel"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// Preview imputes a project's households in memory, exactly as a run would, and writes nothing.
// It is safe for concurrent use.
type Preview struct {
	options Options
	project project
	meters  []data.Meter
}

// NewPreview plans one project from its included households. Those with a bad
// table are passed over here, and give their error when they are opened.
func NewPreview(ctx context.Context, options Options, included []data.Household) (*Preview, error) {
	options, err := options.Resolve()
	p := &Preview{options: options.withDefaults()}
	if err != nil {
		return p, err
	}
	plan, err := makePlan(ctx, p.options.Workers, mappedHomes(included), &p.options.Folders, 0)
	if err == nil && len(plan.projects) > 0 {
		p.meters = plan.meters()
		p.project = *plan.projects[0]
		p.project.homes = slices.DeleteFunc(p.project.homes, func(h *home) bool { return h.err != nil })
	}
	return p, err
}

// Grid spans the project's included households. It is empty if there are none.
func (p *Preview) Grid() data.Grid { return p.project.grid }

// Meters returns those that the project's outputs would have.
func (p *Preview) Meters() []data.Meter { return p.meters }

// Hiding returns the preview with gaps in some rows of the households' own
// grids. Neither the averages nor the fills see what was there.
func (p *Preview) Hiding(rows func(household int64, m data.Meter) []impute.Rows) *Preview {
	hiding := *p
	hiding.project.hidden = rows
	return &hiding
}

// Average reads one meter of every household.
func (p *Preview) Average(ctx context.Context, m data.Meter) (*ProjectAverage, error) {
	project := p.project
	options := p.options
	scratch := make([]scratch, 1)
	options.Meters = []data.Meter{m}
	options.Workers = 1
	for {
		var a averager
		err := a.compute(ctx, &project, options, scratch, func(*home) {})
		bad, ok := errors.AsType[*homeError](err)
		if err == nil {
			return a.of(m, &project), nil
		} else if !ok || errors.Is(err, store.ErrChanged) {
			return nil, err
		}
		project.homes = slices.DeleteFunc(slices.Clone(project.homes), func(h *home) bool { return h == bad.home })
	}
}

// Load reads some meters of a household's table in the mapped folder. The household need not be included.
func (p *Preview) Load(ctx context.Context, f *Filling, household int64, frame *store.Frame, meters []data.Meter) error {
	f.Household = household
	f.Grid = frame.Grid
	f.loaded = meters
	for m := range f.Series {
		f.Series[m].Readings = nil
		f.Series[m].Original = nil
	}
	return parallel.ForEach(ctx, p.options.Workers, len(meters), func(_, i int) error {
		d := &f.delivered[meters[i]]
		s := &f.Series[meters[i]]
		err := d.load(frame, meters[i], &p.options)
		s.Readings = d.readings.Floats()
		s.Original = d.diffs.Floats()
		return err
	})
}

// Fill imputes the meters that were loaded; [Analog] needs all that the home
// has. A meter that the options leave out keeps its Diffs.
func (p *Preview) Fill(ctx context.Context, f *Filling, method Method, averages *ProjectAverages) error {
	fitting := *averages
	err := parallel.ForEach(ctx, p.options.Workers, len(f.loaded), func(_, i int) error {
		m := f.loaded[i]
		s := &f.Series[m]
		limit := p.options.Limits.PerStep(m, f.Grid.Step)
		impute.Hide(s.Readings, s.Original, p.project.hiddenRows(f.Household, m))
		switch average := averages[m]; {
		case !slices.Contains(p.options.Meters, m):
			*s = impute.Unfilled(s.Readings, s.Original, limit)
		case average != nil && average.grid.Step == f.Grid.Step:
			f.delivered[m].fill(s, data.Regrid(average.values, average.grid, f.Grid), method)
		default:
			fitting[m] = nil
			f.delivered[m].fill(s, data.Nulls(f.Grid.Len), method)
		}
		return nil
	})
	if err != nil || method != Analog {
		return err
	}
	return f.borrow(ctx, p.options, &fitting)
}
