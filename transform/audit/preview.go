package audit

import (
	"context"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/cache"
	"github.com/etd-explorer/etd/data/parallel"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/internal/engine"
	"github.com/etd-explorer/etd/transform/internal/fill"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// What a preview holds in memory.
const (
	footerBytes = 16 << 10 // per home
	// averagesBytes is per row: a mean and a count for each meter, and a meter's worth for the cache's own entries.
	averagesBytes = (data.NumMeters + 1) * 12
	// filledBytes is per row: the readings, Diffs, fills and methods of each meter.
	filledBytes = data.NumMeters * 4 * floatBytes
)

// preview is the engine's preview of a project, with caches for its averages and its filled homes.
type preview struct {
	*engine.Preview
	method          transform.Method
	averages, fills *cache.Cache
}

// allSeries has one for each meter of a home.
type allSeries = [data.NumMeters]impute.Series

// Plan prepares to fill a project that is made of some homes, as a run would.
func (a *Audit) Plan(ctx context.Context, homes []data.Household) (*engine.Preview, error) {
	homes, err := a.withRepairs(ctx, homes...)
	if err != nil {
		return nil, err
	}
	return engine.NewPreview(ctx, a.Options.Folders, a.Options.Settings(), homes)
}

// preview is of a project's included homes, and shares the audit's caches.
func (a *Audit) preview(ctx context.Context, project int64) (*preview, error) {
	homes := a.included[project]
	planned, err := cache.Get(a.previews, project, func() (*engine.Preview, int, error) {
		planned, err := a.Plan(ctx, homes)
		return planned, len(homes) * footerBytes, err
	})
	if err != nil {
		return nil, err
	}
	// With less than one project's averages, assessing it would read every home once per home.
	a.previews.Reserve(len(homes)*footerBytes + averagesBytes*planned.Grid().Len)
	return &preview{Preview: planned, method: a.Options.Method, averages: a.previews, fills: a.fills}, nil
}

// previewOf is of a project that is made of some homes, for one pass over them.
func (a *Audit) previewOf(ctx context.Context, homes []data.Household) (*preview, error) {
	planned, err := a.Plan(ctx, homes)
	if err != nil {
		return nil, err
	}
	averages := cache.New(previewBytes + averagesBytes*planned.Grid().Len)
	return &preview{Preview: planned, method: a.Options.Method, averages: averages, fills: cache.New(0)}, nil
}

func (p *preview) average(ctx context.Context, m data.Meter) (*fill.Average, error) {
	type averageKey struct {
		project *engine.Preview
		meter   data.Meter
	}
	return cache.Get(p.averages, averageKey{project: p.Preview, meter: m}, func() (*fill.Average, int, error) {
		average, err := p.Average(ctx, m)
		if err != nil {
			return nil, 0, err
		}
		return average, average.Bytes(), nil
	})
}

// fill has the engine impute some meters of a home together.
func (p *preview) fill(ctx context.Context, h *home, meters ...data.Meter) (*allSeries, error) {
	var averages fill.Averages
	err := parallel.Each(ctx, len(meters), func(i int) (err error) {
		averages[meters[i]], err = p.average(ctx, meters[i])
		return err
	})
	if err != nil {
		return nil, err
	}
	var filled fill.Home
	if err := p.Load(ctx, &filled, h.id, h.table, meters); err != nil {
		return nil, err
	}
	if err := p.Fill(ctx, &filled, p.method, &averages); err != nil {
		return nil, err
	}
	return new(filled.Series), nil // a copy, which does not hold on to the engine's scratch memory
}

// previewMeter fills one meter. The analog method fills all, so they are kept for the next call.
func (h *home) previewMeter(ctx context.Context, m data.Meter) (*impute.Series, error) {
	p := h.preview
	if p.method != transform.Analog {
		series, err := p.fill(ctx, h, m)
		if err != nil {
			return nil, err
		}
		return &series[m], nil
	}
	if h.borrowed == nil {
		type homeKey struct {
			project *engine.Preview
			home    int64
		}
		var err error
		h.borrowed, err = cache.Get(p.fills, homeKey{project: p.Preview, home: h.id}, func() (*allSeries, int, error) {
			series, err := p.fill(ctx, h, data.Meters()...)
			return series, filledBytes * h.table.Grid.Len, err
		})
		if err != nil {
			return nil, err
		}
	}
	return new(h.borrowed[m]), nil // a copy, so that the caller does not hold on to the other meters
}
