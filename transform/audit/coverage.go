package audit

import (
	"context"
	"fmt"
	"slices"
	"unsafe"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/cache"
	"github.com/etd-explorer/etd/transform/internal/coverage"
	"github.com/etd-explorer/etd/transform/internal/derive"
)

type (
	// Quality tells how much of a home's data was measured, meter by meter.
	Quality = coverage.Household
	// MeterQuality is one meter's part of a [Quality].
	MeterQuality = coverage.Meter
	// Coverage lists the stretches of a meter that were not measured.
	Coverage = coverage.Coverage
	// State says where the value of a row comes from.
	State = coverage.State
	// Cell counts the rows of a period by their [State].
	Cell = coverage.Cell
)

// The states of a row, from best to worst.
const (
	Measured = coverage.Measured
	Coarse   = coverage.Coarse
	Imputed  = coverage.Imputed
	Outage   = coverage.Outage
	Missing  = coverage.Missing
)

// HeavyShare is the imputed share of rows above which the ETD advises against using data.
const HeavyShare = coverage.HeavyShare

// GapLengths are the upper bounds of the classes in which gaps are counted. The last class has none.
var GapLengths = coverage.GapLengths

// CoverageOf returns the state of every row of one meter of a home, labelled by the start of its step.
func (a *Audit) CoverageOf(ctx context.Context, id int64, m data.Meter) (*Coverage, error) {
	stamped, err := a.stampedCoverage(ctx, id, m, current)
	if err != nil {
		return nil, err
	}
	return coverageByStart(stamped), nil
}

// stampedCoverage has the rows of the home's table, which are stamped at the end of their steps. It is shared.
func (a *Audit) stampedCoverage(ctx context.Context, id int64, m data.Meter, from origin) (*Coverage, error) {
	key := a.keyOf(id, m, from)
	return cache.Get(a.coverages, key, func() (*Coverage, int, error) {
		if known := a.knownQuality(id); known != nil && !known.Meters[m].Present {
			return &Coverage{Grid: known.Grid, Absent: true}, 0, nil
		}
		filled, cached := cache.Peek[*filledMeter](a.Cache, key)
		if !cached {
			var err error
			if filled, err = a.loadAndCoverOthers(ctx, key); err != nil {
				return nil, 0, fmt.Errorf("household %d: %w", id, err)
			}
		}
		covered, bytes := a.cover(id, filled)
		return covered, bytes, nil
	})
}

func (a *Audit) cover(id int64, filled *filledMeter) (covered *Coverage, bytes int) {
	covered = new(coverage.Cover(filled.Series, filled.gaps, filled.grid, a.hasNeighbours(id)))
	return covered, cap(covered.Stretches) * int(unsafe.Sizeof(coverage.Stretch{}))
}

func (a *Audit) loadAndCoverOthers(ctx context.Context, key meterKey) (*filledMeter, error) {
	h, err := a.openHome(ctx, key.home, key.from)
	if err != nil {
		return nil, err
	}
	defer h.table.Close()
	filled, err := h.meter(ctx, key.meter)
	if err != nil {
		return nil, err
	}
	return filled, a.keepCoverages(ctx, h)
}

// keepCoverages covers every meter of a home whose meters were filled together, so that none needs that fill again.
func (a *Audit) keepCoverages(ctx context.Context, h *home) error {
	if h.borrowed == nil {
		return nil
	}
	for _, m := range slices.DeleteFunc(data.Meters(), h.lacks) {
		_, err := cache.Get(a.coverages, a.keyOf(h.id, m, current), func() (*Coverage, int, error) {
			filled, err := h.meter(ctx, m)
			if err != nil {
				return nil, 0, err
			}
			covered, bytes := a.cover(h.id, filled)
			return covered, bytes, nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (a *Audit) hasNeighbours(id int64) bool {
	return slices.ContainsFunc(a.included[a.byID[id].Project], func(h data.Household) bool { return h.ID != id })
}

// DayShares has a share for each local day.
type DayShares struct {
	Days   data.WallGrid
	Values []float64
}

// ImputedPerDay returns the share of some homes' rows that lies in filled gaps, for each day that they span.
func ImputedPerDay(homes []*Coverage, wall data.WallClock) DayShares {
	homes = slices.DeleteFunc(slices.Clone(homes), func(home *Coverage) bool { return home.Absent })
	if len(homes) == 0 {
		return DayShares{Days: data.WallGrid{Step: data.Day}}
	}
	first := homes[0].Grid.Start
	last := homes[0].Grid.Last()
	for _, home := range homes {
		first = min(first, home.Grid.Start)
		last = max(last, home.Grid.Last())
	}

	shares := DayShares{Days: wall.Days(first, last)}
	for _, cell := range data.PerPeriod(shares.Days, (&Provenance{Homes: homes}).Cells) {
		shares.Values = append(shares.Values, float64(cell[Imputed]+cell[Outage])/float64(cell.Rows()))
	}
	return shares
}

// MeterOf returns the meter that a variable is of, or the first one that it is derived from.
func MeterOf(variable string) (data.Meter, bool) {
	v := data.Describe(variable)
	if v.Role == data.RoleDerived {
		return derive.Meters(v.Derived)[0], true
	}
	return v.Meter, v.OfMeter()
}

// OwnMeters returns those that a variable is the plain sum of: one meter, import or export. It is empty for any other.
func OwnMeters(variable string) []data.Meter {
	v := data.Describe(variable)
	switch {
	case v.OfMeter():
		return []data.Meter{v.Meter}
	case v.Role == data.RoleDerived && !slices.Contains(new(derive.Signs(v.Derived))[:], -1):
		return derive.Meters(v.Derived)
	}
	return nil
}
