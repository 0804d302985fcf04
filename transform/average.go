package transform

import (
	"context"
	"fmt"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/parallel"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/internal/impute"
	"github.com/etd-explorer/etd/transform/internal/resample"
)

// averager holds one project's mean Diffs. It reuses its memory for the next project.
type averager struct {
	grid   data.Grid
	values [data.NumMeters][]float64
	maxima [data.NumMeters][]float64 // per home
	bounds [data.NumMeters]float64
	means  [data.NumMeters]resample.Mean

	// Homes with the same grid, as most in a project are, share the encoded averages.
	encoded [data.NumMeters]struct {
		grid  data.Grid
		chunk *store.Chunk
	}
}

// compute averages a project. It calls progress after each home's first visit.
//
// Who counts depends on all homes' maxima. Hoping that everyone does saves a
// pass: only the meters with an outlier are averaged a second time.
func (a *averager) compute(ctx context.Context, project *project, options Options, scratch []scratch, progress func(*home)) error {
	a.grid = project.grid
	a.encoded = averager{}.encoded
	for _, m := range options.Meters {
		a.maxima[m] = data.Resize(a.maxima[m], len(project.homes))
	}
	visit := func(meters []data.Meter, counts func(m data.Meter, home int) bool, progress func(*home)) error {
		for _, m := range meters {
			a.means[m].Reset(a.grid.Len)
		}
		for i, h := range project.homes {
			frame, err := h.open()
			if err != nil {
				return h.blame(err)
			}
			err = parallel.ForEach(ctx, options.Workers, len(meters), func(worker, task int) error {
				m := meters[task]
				if !counts(m, i) {
					return nil
				}
				diffs, highest, err := scratch[worker].delivered.loadForAverage(frame, m, &options, project.hiddenRows(h.Household, m))
				if err != nil {
					return err
				}
				a.maxima[m][i] = highest
				limit := options.Limits.PerStep(m, a.grid.Step)
				if highest > limit {
					limit = impute.OwnLimit(diffs, limit)
				}
				a.means[m].AddWithin(project.offset(h), diffs, limit+data.Epsilon)
				return nil
			})
			frame.Close()
			if err != nil {
				return h.blame(err)
			}
			progress(h)
		}
		return nil
	}
	if err := visit(options.Meters, func(data.Meter, int) bool { return true }, progress); err != nil {
		return err
	}
	var again []data.Meter
	for _, m := range options.Meters {
		a.bounds[m] = impute.UpperBound(a.maxima[m])
		if slices.ContainsFunc(a.maxima[m], func(largest float64) bool { return largest >= a.bounds[m] }) {
			again = append(again, m)
		} else if data.IsNull(a.bounds[m]) {
			a.means[m].Reset(a.grid.Len) // without a bound nobody counts
		}
	}
	if len(again) > 0 {
		if err := visit(again, func(m data.Meter, i int) bool { return a.maxima[m][i] < a.bounds[m] }, func(*home) {}); err != nil {
			return err
		}
	}
	return parallel.ForEach(ctx, options.Workers, len(options.Meters), func(_, task int) error {
		m := options.Meters[task]
		a.values[m] = a.means[m].Values(a.values[m])
		return nil
	})
}

// on returns a meter's average for each row of a grid with the project's step.
func (a *averager) on(m data.Meter, grid data.Grid) []float64 {
	return data.Regrid(a.values[m], a.grid, grid)
}

// ProjectAverage is a meter's mean Diff over a project, with the homes behind it.
type ProjectAverage struct {
	grid    data.Grid
	values  []float64
	homes   []int32 // per row
	counted map[int64]bool
}

// ProjectAverages has one for each meter, or nil for none.
type ProjectAverages [data.NumMeters]*ProjectAverage

// Bytes is about the memory that it takes.
func (a *ProjectAverage) Bytes() int { return 8*len(a.values) + 4*len(a.homes) }

// of returns a meter's average in the averager's memory.
func (a *averager) of(m data.Meter, project *project) *ProjectAverage {
	average := &ProjectAverage{a.grid, a.values[m], a.means[m].Counts(), map[int64]bool{}}
	for i, h := range project.homes {
		average.counted[h.Household] = a.maxima[m][i] < a.bounds[m]
	}
	return average
}

// averaging returns the options with only the meters that the pass averages.
func (p *pass) averaging() Options {
	options := p.Options
	options.Meters = p.imputed
	return options
}

// countNeighbours finds the homes behind the averages, which avg_diffs does not tell.
func (p *pass) countNeighbours(ctx context.Context, project *project) error {
	a := &p.averager
	if !p.has(Average) {
		a = &averager{}
		if err := a.compute(ctx, project, p.averaging(), p.scratch, func(*home) {}); err != nil {
			return err
		}
	}
	for _, m := range p.imputed {
		p.averages[m] = a.of(m, project)
	}
	return nil
}

// chunk encodes a.on(m, grid). Calls for different meters may run at the same time.
func (a *averager) chunk(m data.Meter, grid data.Grid) *store.Chunk {
	cached := &a.encoded[m]
	if cached.grid != grid {
		cached.grid = grid
		cached.chunk = store.Encode(store.Floats(a.on(m, grid)))
	}
	return cached.chunk
}

// averageProject is the average stage for one project.
func (p *pass) averageProject(ctx context.Context, project *project) error {
	a := &p.averager
	err := a.compute(ctx, project, p.averaging(), p.scratch, func(h *home) {
		p.advance(fmt.Sprintf("averaging project %d, household %d", project.id, h.Household), Average)
	})
	if err != nil {
		return err
	}
	ids := make([]int64, len(project.homes))
	for i, h := range project.homes {
		ids[i] = h.Household
		for _, m := range p.imputed {
			if largest := a.maxima[m][i]; largest >= a.bounds[m] {
				p.note(Note{NoteOutlier, h.Household, m.Diff(), data.NoStamp, fmt.Sprintf(
					"its largest Diff, %s %s, is over the project's bound of %s", data.Amount(largest), m.Unit(), data.Amount(a.bounds[m]))})
			}
		}
	}
	bounds := &chunkSet{}
	rows := project.rows()
	bounds.put(data.ProjectID, store.EncodeConstant(store.Int, project.id, len(ids)))
	bounds.put(data.HouseholdID, store.Encode(store.Ints(store.Int, ids)))
	averages := rows.keys()
	err = parallel.ForEach(ctx, p.Workers, len(p.imputed), func(_, task int) error {
		m := p.imputed[task]
		bounds.put(m.HouseholdMax(), store.Encode(store.Floats(a.maxima[m])))
		bounds.put(m.UpperBound(), store.Encode(store.Floats(slices.Repeat(a.bounds[m:m+1], len(ids)))))
		if rows.complete {
			averages.put(m.Average(), a.chunk(m, a.grid))
		} else {
			averages.put(m.Average(), rows.encode(a.values[m]))
		}
		return nil
	})
	if err != nil {
		return err
	}
	if err := p.outputs.add(data.MaxBounds, bounds); err != nil {
		return err
	}
	return p.outputs.add(data.Averages, averages)
}

// readAverages takes a project's averages from an earlier run of the average stage.
func (p *pass) readAverages(ctx context.Context, project *project) error {
	unit, found := p.stored[project.id]
	if !found {
		return fmt.Errorf("%s has no project %d; run stage average too", data.Averages.File(), project.id)
	}
	frame, err := unit.OpenFrame(project.grid.Step)
	if err != nil {
		return err
	}
	defer frame.Close()
	a := &p.averager
	a.grid = frame.Grid
	a.encoded = averager{}.encoded
	return parallel.ForEach(ctx, p.Workers, len(p.imputed), func(worker, task int) error {
		m := p.imputed[task]
		if !frame.Has(m.Average()) {
			return fmt.Errorf("%s: there is no column %s; run stage average too", frame.Path(), m.Average())
		}
		values, err := frame.ReadSeries(m.Average(), &p.scratch[worker].column)
		a.values[m] = append(a.values[m][:0], values...)
		return err
	})
}
