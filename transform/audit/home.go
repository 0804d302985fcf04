package audit

import (
	"context"
	"sort"
	"unsafe"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/cache"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/transform/internal/correct"
	"github.com/etd-explorer/etd/transform/internal/coverage"
	"github.com/etd-explorer/etd/transform/internal/derive"
	"github.com/etd-explorer/etd/transform/internal/impute"
	"github.com/etd-explorer/etd/transform/internal/readback"
)

// origin chooses between the last run's imputation and today's.
type origin int

const (
	// current is the stored imputation if it is up to date, and else a preview.
	current origin = iota
	// lastRun is what household_imputed holds, which the later tables rest on.
	lastRun
)

// home is open in the mapped folder if it is previewed, and else in household_imputed.
type home struct {
	id      int64
	table   correct.Table
	limits  data.Limits
	preview *preview // nil if the imputation is stored
	// borrowed has all meters, once the analog method has been previewed.
	borrowed *allSeries
}

// filledMeter is one meter of one home, before and after imputation.
type filledMeter struct {
	*impute.Series
	meter data.Meter
	grid  data.Grid
	gaps  []impute.Gap
}

// gapAt returns the gap that a row lies in.
func (f *filledMeter) gapAt(row int) (impute.Gap, bool) {
	at := sort.Search(len(f.gaps), func(i int) bool { return f.gaps[i].To > row })
	if at == len(f.gaps) || f.gaps[at].From > row {
		return impute.Gap{}, false
	}
	return f.gaps[at], true
}

// needsPreview is previewsHome, which also covers a home that another program's outputs lack.
func (a *Audit) needsPreview(id int64) (bool, error) {
	if a.Index == nil {
		return false, nil
	}
	if a.previewsHome(id) {
		return true, nil
	}
	held, err := a.Holds(a.filled, id)
	return !held, err
}

// openHome's caller closes the home's table.
func (a *Audit) openHome(ctx context.Context, id int64, from origin) (h *home, err error) {
	previews := false
	if from == current {
		if previews, err = a.needsPreview(id); err != nil {
			return nil, err
		}
	}
	h = &home{id: id, limits: a.Options.Limits}
	var rows *query.Selection
	if previews {
		rows, h.table.Corrections, err = a.Corrected(ctx, id)
	} else {
		rows, err = a.Select(a.filled, id)
	}
	if err != nil {
		return nil, err
	}
	if previews {
		if h.preview, err = a.preview(ctx, a.byID[id].Project); err != nil {
			return nil, err
		}
	}
	h.table.GridReader, err = rows.Open()
	return h, err
}

// has reports whether the home's table has a column of a meter.
func (h *home) has(m data.Meter) bool { return h.table.Has(m.String()) || h.table.Has(m.Diff()) }

func (h *home) series(ctx context.Context, m data.Meter) (*impute.Series, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if h.preview != nil {
		return h.previewMeter(ctx, m)
	}
	return readback.Series(h.table.GridReader, m, h.limits)
}

func (h *home) meter(ctx context.Context, m data.Meter) (*filledMeter, error) {
	series, err := h.series(ctx, m)
	if err != nil {
		return nil, err
	}
	return &filledMeter{Series: series, meter: m, grid: h.table.Grid, gaps: series.Gaps(nil)}, nil
}

// assess measures the quality of all the home's meters.
func (h *home) assess(ctx context.Context) (*coverage.Household, error) {
	quality := coverage.NewHousehold(h.id, h.table.Grid)
	for _, m := range data.Meters() {
		if !h.has(m) {
			continue
		}
		filled, err := h.meter(ctx, m)
		if err != nil {
			return nil, err
		}
		quality.Assess(m, filled.Series, filled.gaps)
	}
	for _, field := range h.table.Fields() {
		if !field.IsCheck() {
			continue
		}
		chunk, err := h.table.Carry(field, nil)
		if err != nil {
			return nil, err
		}
		quality.FailedChecks[field.Name] = chunk.Falses()
	}
	if h.preview == nil {
		quality.UnstoredRows = max(h.table.Grid.Len-h.table.Len(), 0)
	}
	return quality, nil
}

// derived computes the derived columns from the home's meters, in the order of [data.Derived].
func (h *home) derived(ctx context.Context) ([][]float64, error) {
	var diffs [data.NumMeters][]float64
	var methods [data.NumMeters][]data.Method
	for _, m := range data.Meters() {
		if m.Unit() != data.KWh || h.lacks(m) {
			continue
		}
		series, err := h.series(ctx, m)
		if err != nil {
			return nil, err
		}
		if !impute.Absent(series.Readings, series.Original) {
			diffs[m] = series.Filled
			methods[m] = series.Methods
		}
	}
	var columns [data.NumDerived][]float64
	for d := range columns {
		columns[d] = make([]float64, h.table.Grid.Len)
	}
	derive.Bind(derive.CountOnce(diffs, methods), columns).Compute(0, h.table.Grid.Len)
	return columns[:], nil
}

// meterKey names a filled meter in the caches.
type meterKey struct {
	home  int64
	meter data.Meter
	from  origin
}

func (a *Audit) keyOf(id int64, m data.Meter, from origin) meterKey {
	mayDiffer := a.Index != nil && (a.previewsHome(id) || a.Status.HasForeign)
	if !mayDiffer {
		from = lastRun // so that both origins share one entry
	}
	return meterKey{home: id, meter: m, from: from}
}

// loadMeter passes by the cache, for work on many homes that would only push everything else out of it.
func (a *Audit) loadMeter(ctx context.Context, key meterKey) (*filledMeter, error) {
	h, err := a.openHome(ctx, key.home, key.from)
	if err != nil {
		return nil, err
	}
	defer h.table.Close()
	return h.meter(ctx, key.meter)
}

// meter returns one meter of a home. It is shared, and must not be changed.
func (a *Audit) meter(ctx context.Context, id int64, m data.Meter, from origin) (*filledMeter, error) {
	key := a.keyOf(id, m, from)
	return a.keepMeter(key, func() (*filledMeter, error) { return a.loadMeter(ctx, key) })
}

func (a *Audit) keepMeter(key meterKey, load func() (*filledMeter, error)) (*filledMeter, error) {
	const columns = 5 // readings, Diffs, average, fills and methods
	return cache.Get(a.Cache, key, func() (*filledMeter, int, error) {
		filled, err := load()
		if err != nil {
			return nil, 0, err
		}
		gapBytes := len(filled.gaps) * int(unsafe.Sizeof(impute.Gap{}))
		return filled, columns*floatBytes*filled.grid.Len + gapBytes, nil
	})
}
