package audit

import (
	"context"
	"slices"
	"sync"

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
)

// preview is the engine's preview of a project, with its averages and its last filled home.
type preview struct {
	*engine.Preview
	method   transform.Method
	averages *cache.Cache
	lastFill *lastFill
}

// lastFill keeps the home that the analog method filled last. A year of all meters takes about
// 100 MB to fill, so fills take turns, and each lets go of the one before it.
type lastFill struct {
	mu      sync.Mutex
	project *engine.Preview
	home    int64
	series  *allSeries
}

func (l *lastFill) of(ctx context.Context, h *home) (*allSeries, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.series != nil && l.project == h.preview.Preview && l.home == h.id {
		return l.series, nil
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	l.project = h.preview.Preview
	l.home = h.id
	l.series = nil
	var err error
	l.series, err = h.preview.fill(ctx, h, slices.DeleteFunc(data.Meters(), h.lacks)...)
	return l.series, err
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
	return &preview{Preview: planned, method: a.Options.Method, averages: a.previews, lastFill: a.lastFill}, nil
}

// previewOf is of a project that is made of some homes, for one pass over them.
func (a *Audit) previewOf(ctx context.Context, homes []data.Household) (*preview, error) {
	planned, err := a.Plan(ctx, homes)
	if err != nil {
		return nil, err
	}
	averages := cache.New(previewBytes + averagesBytes*planned.Grid().Len)
	return &preview{Preview: planned, method: a.Options.Method, averages: averages, lastFill: &lastFill{}}, nil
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

// fillsTogether reports a preview by the analog method, which needs all meters for any one.
func (h *home) fillsTogether() bool { return h.preview != nil && h.preview.method == transform.Analog }

// lacks reports a meter of which the footer says that it has no value.
func (h *home) lacks(m data.Meter) bool {
	return h.table.AllNull(m.String()) && h.table.AllNull(m.Diff())
}

// previewMeter fills one meter. The analog method fills all, so they are kept for the next call.
func (h *home) previewMeter(ctx context.Context, m data.Meter) (*impute.Series, error) {
	p := h.preview
	if !h.fillsTogether() || h.lacks(m) {
		series, err := p.fill(ctx, h, m)
		if err != nil {
			return nil, err
		}
		return &series[m], nil
	}
	if h.borrowed == nil {
		var err error
		if h.borrowed, err = p.lastFill.of(ctx, h); err != nil {
			return nil, err
		}
	}
	return new(h.borrowed[m]), nil // a copy, so that the caller does not hold on to the other meters
}
