package audit

import (
	"context"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/transform/derive"
	"github.com/etd-explorer/etd/transform/qc"
)

// Provenance tells how much of each point of a series was measured, from the
// coverage of the households that it rests on.
type Provenance struct {
	Homes []*qc.Coverage
	// Imputes is false for a series that is as it was delivered, whose rows can only be missing.
	Imputes bool
	// bins is empty unless the series' stamps label intervals.
	bins data.Bins
}

// lag is how much later a home's rows are stamped than the intervals that they fall in.
func (p *Provenance) lag(home *qc.Coverage) time.Duration {
	if p.bins == "" {
		return 0
	}
	return p.bins.Lag(home.Grid.Step)
}

// Cells counts the households' rows by state, for periods in the series' own time.
func (p *Provenance) Cells(periods data.Grid) []qc.Cell {
	cells := make([]qc.Cell, periods.Len)
	for _, home := range p.Homes {
		own := periods
		own.Start = own.Start.Add(p.lag(home))
		home.AddCells(cells, own)
	}
	return cells
}

// NextGap returns the start of the nearest gap in any household, after a stamp or before it.
func (p *Provenance) NextGap(from data.Stamp, backward bool) (best data.Stamp, found bool) {
	for _, home := range p.Homes {
		start, ok := home.Next(from.Add(p.lag(home)), backward)
		if start = start.Add(-p.lag(home)); ok && (!found || backward == (start > best)) {
			best, found = start, true
		}
	}
	return best, found
}

// bins is empty unless the view is of a resampled table.
func (v *View) bins() data.Bins {
	if _, resampled := query.IntervalOf(v.Table); resampled {
		return v.selection.Bins()
	}
	return ""
}

// origin is where the imputation behind the view's values is to be found.
func (v *View) origin() Origin { return Origin(!v.Preview) }

// metersBehind returns the imputed meters that a column's values come from.
func (v *View) metersBehind(name string) []data.Meter {
	switch variable := data.Describe(name); {
	case v.Table == query.Mapped || v.Table == data.Default || !v.Preview && !v.audit.Has(data.Imputed):
		return nil
	case v.Table != data.Imputed && !v.Preview && v.audit.IsSample(data.Imputed):
		return nil // it has other rows
	case variable.Role == data.RoleDerived:
		return derive.Meters(variable.Derived)
	case variable.Role == data.RoleDiff, variable.Role == data.RoleFlag, variable.OfMeter() && name == variable.Meter.String():
		return []data.Meter{variable.Meter}
	}
	return nil
}

// homesBehind returns the households in the view's rows.
func (v *View) homesBehind() ([]int64, error) {
	if !v.OfProject {
		return []int64{v.ID}, nil
	}
	if !v.Preview {
		return v.audit.Members(data.Imputed, v.ID)
	}
	var ids []int64
	for _, h := range v.audit.included[v.ID] {
		ids = append(ids, h.ID)
	}
	return ids, nil
}

// Provenance traces a column back to its meters. For a project it reads every household.
func (v *View) Provenance(ctx context.Context, name string) (*Provenance, error) {
	meters := v.metersBehind(name)
	if meters == nil {
		values, err := v.Series(ctx, name)
		return &Provenance{Homes: []*qc.Coverage{qc.Nulls(values, v.Grid)}}, err
	}
	homes, err := v.homesBehind()
	if err != nil {
		return nil, err
	}
	p := &Provenance{Imputes: true, bins: v.bins()}
	for _, id := range homes {
		parts := make([]*qc.Coverage, len(meters))
		for i, m := range meters {
			if parts[i], err = v.audit.Coverage(ctx, id, m, v.origin()); err != nil {
				return nil, err
			}
		}
		if data.Describe(name).Role == data.RoleDerived && !v.OfProject && p.bins == "" {
			// A formula can be unknown where its meters are not, as PV's share is without a PV meter.
			values, err := v.Series(ctx, name)
			if err != nil {
				return nil, err
			}
			if nulls := qc.Nulls(values, v.Grid); len(nulls.Stretches) > 0 && nulls.Grid == parts[0].Grid {
				parts = append(parts, nulls)
			}
		}
		if merged := qc.Merge(parts); !merged.Absent {
			p.Homes = append(p.Homes, merged)
		}
	}
	return p, nil
}
