// Package audit answers what the pipeline did to a dataset, and why: which
// households are worst, where values were imputed, and how one value came about.
//
// It reads a run's outputs where they are up to date. Otherwise it previews the
// run in memory. It writes nothing, and is safe for concurrent use.
package audit

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/parallel"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/internal/coverage"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

const (
	previewBytes  = 32 << 20 // about 35 averages of a year, and the projects' footers
	coverageBytes = 16 << 20 // all meters of a few hundred homes
)

// Audit is a dataset as it was when it was opened.
type Audit struct {
	*query.Dataset
	// Options are resolved: they say what a run would do now.
	Options transform.Options
	Status  transform.Status
	// Households are in order of project and id, and include those that are left out.
	Households []data.Household

	byID            map[int64]data.Household
	included        map[int64][]data.Household // per project
	coverages       *query.Cache
	previews, fills *query.Cache

	mu      sync.Mutex
	quality map[int64]*coverage.Household
}

// Open reads the index and what the last run recorded, but no series.
func Open(options transform.Options) (*Audit, error) {
	for {
		// If another process commits a run meanwhile, this would be a mix of two.
		before := transform.LastRun(options.Folders)
		a, err := open(options)
		if transform.LastRun(options.Folders) == before {
			return a, err
		}
	}
}

func open(options transform.Options) (*Audit, error) {
	options, err := options.Resolve()
	if err != nil {
		return nil, err
	}
	dataset, err := query.Open(options.Folders, options.Review)
	if err != nil {
		return nil, err
	}
	dataset.Clock = *options.Clock
	a := &Audit{
		Dataset: dataset, Options: options, byID: map[int64]data.Household{}, included: map[int64][]data.Household{},
		coverages: query.NewCache(coverageBytes), previews: query.NewCache(previewBytes),
		fills: query.NewCache(previewBytes),
	}
	if a.Households, err = dataset.Households(); err != nil {
		return nil, err
	}
	if a.Status, err = transform.CheckStatus(options, dataset.Index); err != nil {
		return nil, err
	}
	for _, h := range a.Households {
		a.byID[h.ID] = h
		if h.Status == data.Included {
			a.included[h.Project] = append(a.included[h.Project], h)
		}
	}
	a.quality = transform.ReadQuality(options.Folders)
	maps.DeleteFunc(a.quality, func(id int64, _ *coverage.Household) bool { return a.Previews(id) })
	return a, nil
}

// Household finds a household by id.
func (a *Audit) Household(id int64) (data.Household, bool) {
	h, found := a.byID[id]
	return h, found
}

// Included returns the households of a project that runs use.
func (a *Audit) Included(project int64) []data.Household { return a.included[project] }

// IsSynthetic reports whether the index says that the data was made up.
func (a *Audit) IsSynthetic() bool {
	return len(a.Households) > 0 && strings.HasPrefix(a.Households[0].Metadata[data.Supplier], "Synthetic")
}

// Projects lists the projects in order.
func (a *Audit) Projects() []int64 {
	var projects []int64
	for _, h := range a.Households {
		projects = append(projects, h.Project)
	}
	return slices.Compact(projects)
}

// Previews reports whether a household's imputation is worked out in memory,
// because the outputs lack it or are out of date for its project.
func (a *Audit) Previews(id int64) bool {
	h := a.byID[id]
	return a.Index != nil && (h.Status != data.Included || !a.Has(data.Imputed) || a.Status.AllChanged || a.Status.ChangedProjects[h.Project])
}

// KnownQuality returns a household's quality if that takes no work, and else nil.
func (a *Audit) KnownQuality(id int64) *coverage.Household {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.quality[id]
}

// Quality assesses a household, once.
func (a *Audit) Quality(ctx context.Context, id int64) (*coverage.Household, error) {
	if known := a.KnownQuality(id); known != nil {
		return known, nil
	}
	h, err := a.openHome(ctx, id, Current)
	if err != nil {
		return nil, err
	}
	defer h.frame.Close()
	quality, err := h.assess(ctx)
	if err != nil {
		return nil, err
	}
	if mapped, err := a.Folders.MappedRows(id); err == nil {
		quality.AddRemovedAtImport(mapped.Removed())
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.quality[id] = quality
	return quality, nil
}

// preview is a project that is imputed in memory, with a cache for its averages.
type preview struct {
	*transform.Preview
	method   transform.Method
	averages *query.Cache
	// fills has a cache of its own, because a filled home is large enough to push out every average.
	fills *query.Cache
}

func (a *Audit) preview(ctx context.Context, project int64) (preview, error) {
	const footerBytes = 16 << 10 // of a household's table
	planned, err := query.Cached(a.previews, project, func() (*transform.Preview, int, error) {
		planned, err := transform.NewPreview(ctx, a.Options, a.included[project])
		return planned, len(a.included[project]) * footerBytes, err
	})
	if err == nil {
		// With less than one project's averages, assessing it would read every home once per home.
		a.previews.Reserve(len(a.included[project])*footerBytes + averagesBytes*planned.Grid().Len)
	}
	return preview{planned, a.Options.Method, a.previews, a.fills}, err
}

// The memory per row of a project's averages, with room for their entries, and of a filled meter.
const (
	averagesBytes = (data.NumMeters + 1) * 12
	filledBytes   = 4 * 8
)

// fill imputes some meters of a household together.
func (p preview) fill(ctx context.Context, id int64, frame *store.Frame, meters []data.Meter) (series [data.NumMeters]impute.Series, err error) {
	type averageKey struct {
		*transform.Preview
		data.Meter
	}
	var averages transform.ProjectAverages
	err = parallel.Each(ctx, len(meters), func(i int) (err error) {
		averages[meters[i]], err = query.Cached(p.averages, averageKey{p.Preview, meters[i]}, func() (*transform.ProjectAverage, int, error) {
			average, err := p.Average(ctx, meters[i])
			if err != nil {
				return nil, 0, err
			}
			return average, average.Bytes(), nil
		})
		return err
	})
	var f transform.Filling
	if err == nil {
		err = p.Load(ctx, &f, id, frame, meters)
	}
	if err == nil {
		err = p.Fill(ctx, &f, p.method, &averages)
	}
	return f.Series, err
}

// previewMeter fills one meter. The analog method fills all, so they are kept for the next call.
func (h *home) previewMeter(ctx context.Context, m data.Meter) (*impute.Series, error) {
	type homeKey struct {
		*transform.Preview
		household int64
	}
	p := h.preview
	if p.method != transform.Analog {
		series, err := p.fill(ctx, h.id, h.frame, []data.Meter{m})
		return &series[m], err
	}
	if h.borrowed == nil {
		series, err := query.Cached(p.fills, homeKey{p.Preview, h.id}, func() ([data.NumMeters]impute.Series, int, error) {
			series, err := p.fill(ctx, h.id, h.frame, data.Meters())
			return series, data.NumMeters * filledBytes * h.frame.Grid.Len, err
		})
		if err != nil {
			return nil, err
		}
		h.borrowed = &series
	}
	// A copy, so that the caller does not hold on to the other meters.
	return new(h.borrowed[m]), nil
}
