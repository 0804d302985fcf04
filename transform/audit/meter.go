package audit

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sort"
	"unsafe"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/internal/coverage"
	"github.com/etd-explorer/etd/transform/internal/derive"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// Origin chooses between the last run's imputation and today's.
type Origin bool

const (
	// Current is the stored imputation if it is up to date, and else a preview.
	Current Origin = false
	// Stored is what household_imputed holds, which the later tables rest on.
	Stored Origin = true
)

// Filled is one meter of one household, before and after imputation.
type Filled struct {
	*impute.Series
	Meter data.Meter
	Grid  data.Grid
	Gaps  []impute.Gap
}

// GapAt returns the gap that a row lies in.
func (f *Filled) GapAt(row int) (impute.Gap, bool) {
	at := sort.Search(len(f.Gaps), func(i int) bool { return f.Gaps[i].To > row })
	if at == len(f.Gaps) || f.Gaps[at].From > row {
		return impute.Gap{}, false
	}
	return f.Gaps[at], true
}

// home is an open household, in the mapped folder or in household_imputed.
type home struct {
	id       int64
	frame    *store.Frame
	limits   data.Limits
	preview  preview                        // empty if the imputation is stored
	borrowed *[data.NumMeters]impute.Series // once the analog method has been previewed
}

// usesPreview also covers a household that another program's outputs lack.
func (a *Audit) usesPreview(id int64, origin Origin) (bool, error) {
	if origin == Stored || a.Index == nil || a.Previews(id) {
		return origin == Current && a.Index != nil, nil
	}
	held, err := a.Holds(data.Imputed, id)
	return !held, err
}

func (a *Audit) openHome(ctx context.Context, id int64, origin Origin) (*home, error) {
	previews, err := a.usesPreview(id, origin)
	if err != nil {
		return nil, err
	}
	h := &home{id: id, limits: a.Options.Limits}
	table := data.Imputed
	if previews {
		table = query.Mapped
	}
	selection, err := a.Select(table, id)
	if err == nil && previews {
		h.preview, err = a.preview(ctx, a.byID[id].Project)
	}
	if err == nil {
		h.frame, err = selection.Open()
	}
	return h, err
}

func (h *home) meter(ctx context.Context, m data.Meter) (filled *Filled, err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	filled = &Filled{Meter: m, Grid: h.frame.Grid}
	if h.preview.Preview != nil {
		filled.Series, err = h.previewMeter(ctx, m)
	} else {
		filled.Series, err = h.storedSeries(m)
	}
	if err != nil {
		return nil, err
	}
	filled.Gaps = slices.Collect(filled.Series.Gaps())
	return filled, nil
}

func (h *home) storedSeries(m data.Meter) (*impute.Series, error) {
	var errs []error
	read := func(name string) []float64 {
		values, err := h.frame.ReadSeries(name, &store.Column{})
		errs = append(errs, err)
		return values
	}
	tableLimit := h.limits.PerStep(m, h.frame.Grid.Step)
	if !h.frame.Has(m.OldDiff()) {
		readings := read(m.String())
		diffs := read(m.Diff())
		if err := cmp.Or(errs...); err != nil {
			return nil, err
		}
		return new(impute.Unfilled(readings, diffs, tableLimit)), nil
	}
	s := &impute.Series{Readings: read(m.Original()), Original: read(m.OldDiff()), Average: read(m.Average()), Filled: read(m.Diff())}
	types := read(m.ImputeType())
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	s.Limit = impute.OwnLimit(s.Original, tableLimit)
	s.Methods = make([]data.Method, len(types))
	// Files from before etdtransform used bits store their codes in a byte.
	older := h.frame.IsByteWide(m.ImputeType())
	firstRelease := h.frame.IsOurs() && h.frame.Method() == ""
	var all data.Method
	for row, code := range types {
		switch {
		case !(code > 0):
			continue
		case older:
			s.Methods[row] = data.OlderMethod(int64(code))
		case firstRelease:
			s.Methods[row] = data.FirstReleaseMethod(int64(code))
		default:
			s.Methods[row] = data.Method(code)
		}
		all |= s.Methods[row]
	}
	s.IsCounted = h.frame.Method() == string(transform.Analog)
	s.Reread = all & data.Reread
	if all&data.Mended != 0 {
		// The limit was that of the Diffs as they were mended, which are not stored.
		_, highest := data.Extremes(s.Filled)
		s.Limit = max(tableLimit, highest)
	}
	return s, h.dropUnflagged(m, s)
}

// dropUnflagged clears the type of a value that is_imputed says was not
// imputed, as etdtransform's 2026 line writes for values that it only marks.
func (h *home) dropUnflagged(m data.Meter, s *impute.Series) error {
	if !h.frame.Has(m.IsImputed()) || h.frame.IsOurs() {
		return nil
	}
	flags, err := h.frame.ReadSeries(m.IsImputed(), &store.Column{})
	for row, flag := range flags {
		if s.Methods[row] != 0 && flag == 0 && s.Filled[row] == s.Original[row] {
			s.Methods[row] = 0
		}
	}
	return err
}

func (h *home) assess(ctx context.Context) (*coverage.Household, error) {
	quality := coverage.NewHousehold(h.id, h.frame.Grid)
	for _, m := range data.Meters() {
		if !h.frame.Has(m.String()) && !h.frame.Has(m.Diff()) {
			continue
		}
		filled, err := h.meter(ctx, m)
		if err != nil {
			return nil, err
		}
		quality.Assess(m, filled.Series, filled.Gaps)
	}
	for _, field := range h.frame.Fields() {
		if field.IsCheck() {
			chunk, err := h.frame.Carry(field, nil)
			if err != nil {
				return nil, err
			}
			quality.FailedChecks[field.Name] = chunk.Falses()
		}
	}
	if h.preview.Preview == nil {
		quality.UnstoredRows = max(h.frame.Grid.Len-h.frame.Len(), 0)
	}
	return quality, nil
}

type meterKey struct {
	household int64
	meter     data.Meter
	origin    Origin
}

func (a *Audit) keyOf(id int64, m data.Meter, origin Origin) meterKey {
	if a.Index == nil || !a.Previews(id) && !a.Status.HasForeign {
		origin = Stored // one and the same
	}
	return meterKey{id, m, origin}
}

func (a *Audit) loadMeter(ctx context.Context, key meterKey) (*Filled, error) {
	h, err := a.openHome(ctx, key.household, key.origin)
	if err != nil {
		return nil, err
	}
	defer h.frame.Close()
	return h.meter(ctx, key.meter)
}

// Meter returns one meter of a household. It is shared, and must not be changed.
func (a *Audit) Meter(ctx context.Context, id int64, m data.Meter, origin Origin) (*Filled, error) {
	key := a.keyOf(id, m, origin)
	return query.Cached(a.Cache, key, func() (*Filled, int, error) {
		filled, err := a.loadMeter(ctx, key)
		if err != nil {
			return nil, 0, err
		}
		return filled, 5*8*filled.Grid.Len + len(filled.Gaps)*int(unsafe.Sizeof(impute.Gap{})), nil
	})
}

// Coverage returns the state of every row of one meter of a household.
func (a *Audit) Coverage(ctx context.Context, id int64, m data.Meter, origin Origin) (*coverage.Coverage, error) {
	key := a.keyOf(id, m, origin)
	return query.Cached(a.coverages, key, func() (*coverage.Coverage, int, error) {
		if known := a.KnownQuality(id); known != nil && !known.Meters[m].Present {
			return &coverage.Coverage{Grid: known.Grid, Absent: true}, 0, nil
		}
		filled, cached := query.Peek[*Filled](a.Cache, key)
		if !cached {
			// A map of many homes would only push everything else out of the cache.
			var err error
			if filled, err = a.loadMeter(ctx, key); err != nil {
				return nil, 0, fmt.Errorf("household %d: %w", id, err)
			}
		}
		covered := coverage.Cover(filled.Series, filled.Gaps, filled.Grid, a.hasNeighbours(id))
		return &covered, cap(covered.Stretches) * int(unsafe.Sizeof(coverage.Stretch{})), nil
	})
}

func (a *Audit) hasNeighbours(id int64) bool {
	return slices.ContainsFunc(a.included[a.byID[id].Project], func(h data.Household) bool { return h.ID != id })
}

// derived computes the eight derived columns from the household's meters.
func (h *home) derived(ctx context.Context) (columns [data.NumDerived][]float64, err error) {
	var diffs [data.NumMeters][]float64
	var methods [data.NumMeters][]data.Method
	for _, m := range data.ElectricMeters() {
		if !h.frame.Has(m.String()) && !h.frame.Has(m.Diff()) {
			continue
		}
		filled, err := h.meter(ctx, m)
		if err != nil {
			return columns, err
		}
		if !impute.Absent(filled.Readings, filled.Original) {
			diffs[m] = filled.Filled
			methods[m] = filled.Methods
		}
	}
	for d := range columns {
		columns[d] = make([]float64, h.frame.Grid.Len)
	}
	derive.Bind(derive.CountOnce(diffs, methods), columns).Compute(0, h.frame.Grid.Len)
	return columns, nil
}
