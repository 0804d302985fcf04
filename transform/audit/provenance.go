package audit

import (
	"context"
	"runtime"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/parallel"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/transform/internal/coverage"
	"github.com/etd-explorer/etd/transform/internal/derive"
)

// Provenance tells how much of each point of a series was measured, from the
// coverage of the homes that it rests on.
type Provenance struct {
	// Homes are those that count. Their rows are labelled as [View.Steps] does.
	Homes []*Coverage
	// Members is how many homes there are, with those that lack the meter or have other dates.
	Members int
	// Imputes is false for a series that is as it was delivered, whose rows can only be missing.
	Imputes bool
	// Early is how long before its label a row starts. Only floor bins do.
	Early time.Duration
}

// Cells counts the homes' rows by state, for periods in the series' own time.
func (p *Provenance) Cells(periods data.Grid) []Cell {
	cells := make([]Cell, periods.Len)
	for _, home := range p.Homes {
		home.AddCells(cells, periods)
	}
	return cells
}

// HomesIn counts those that have a value in all of a period.
func (p *Provenance) HomesIn(period data.Grid) int {
	homes := 0
	for _, home := range p.Homes {
		cell := home.Cells(period)[0]
		withValue := cell.Rows() - int(cell[Missing])
		if withValue == int(period.Step/home.Grid.Step) {
			homes++
		}
	}
	return homes
}

// NextGap returns the start of the nearest gap in any home, after a moment or before it.
func (p *Provenance) NextGap(from data.Stamp, backward bool) (nearest data.Stamp, found bool) {
	for _, home := range p.Homes {
		start, ok := home.Next(from, backward)
		isNearer := start < nearest
		if backward {
			isNearer = start > nearest
		}
		if ok && (!found || isNearer) {
			nearest = start
			found = true
		}
	}
	return nearest, found
}

// coverageByStart returns a home's coverage with each row labelled by the start of its step, and without the first.
func coverageByStart(stamped *Coverage) *Coverage {
	c := *stamped
	var skipped int
	c.Grid, skipped = startsOf(stamped.Grid)
	c.Stretches = make([]coverage.Stretch, 0, len(stamped.Stretches))
	for _, s := range stamped.Stretches {
		s.From = max(s.From-int32(skipped), 0)
		s.To -= int32(skipped)
		if s.From < s.To {
			c.Stretches = append(c.Stretches, s)
		}
	}
	return &c
}

// coverOnce merges the coverage of some meters of one home, as [coverage.MergeOnce] does.
func coverOnce(meters []data.Meter, coverageOf func(data.Meter) (*Coverage, error)) (*Coverage, error) {
	var parts [data.NumMeters]*Coverage
	for _, m := range meters {
		var err error
		if parts[m], err = coverageOf(m); err != nil {
			return nil, err
		}
	}
	return coverage.MergeOnce(parts), nil
}

// metersBehind returns the imputed meters that a column's values come from, or nil if no imputation can be traced.
func (v *View) metersBehind(name string) []data.Meter {
	if !v.restsOnImputation() {
		return nil
	}
	variable := data.Describe(name)
	isRunningSum := variable.OfMeter() && name == variable.Meter.String()
	switch {
	case variable.Role == data.RoleDerived:
		return derive.Meters(variable.Derived)
	case variable.Role == data.RoleDiff, variable.Role == data.RoleFlag, isRunningSum:
		return []data.Meter{variable.Meter}
	}
	return nil
}

func (v *View) restsOnImputation() bool {
	switch {
	case v.Table == query.Mapped, v.Table == data.Default:
		return false
	case v.Preview:
		return true
	case v.Table != data.Imputed && v.audit.IsSample(data.Imputed):
		return false // the sample has other rows
	}
	return v.audit.Has(v.audit.filled)
}

// homesBehind returns the homes that count in a column, and the number of all in the view.
func (v *View) homesBehind(ctx context.Context, variable data.Variable) (ids []int64, members int, err error) {
	if !v.OfProject {
		return []int64{v.ID}, 1, nil
	}
	all, err := v.members()
	if err != nil {
		return nil, 0, err
	}
	if len(all) == 0 {
		all, err = v.audit.Members(v.audit.filled, v.ID)
		return all, len(all), err
	}
	mean, err := v.mean(ctx, variable)
	return mean.homes, len(all), err
}

// Provenance traces a column back to its meters. For a project it reads every home.
func (v *View) Provenance(ctx context.Context, name string) (*Provenance, error) {
	if v.metersBehind(name) == nil {
		values, err := v.Series(ctx, name)
		if err != nil {
			return nil, err
		}
		steps := v.Steps(values)
		return &Provenance{Homes: []*Coverage{coverage.Nulls(steps.Values, steps.Grid)}}, nil
	}
	homes, members, err := v.homesBehind(ctx, data.Describe(name))
	if err != nil {
		return nil, err
	}
	coverages := make([]*Coverage, len(homes))
	err = parallel.ForEach(ctx, v.readers(), len(homes), func(_, i int) (err error) {
		coverages[i], err = v.coverageOf(ctx, homes[i], name)
		return err
	})
	if err != nil {
		return nil, err
	}
	p := &Provenance{Imputes: true, Members: members}
	for _, covered := range coverages {
		if !covered.Absent {
			p.Homes = append(p.Homes, covered)
			p.Early = v.early(covered.Grid.Step)
		}
	}
	return p, nil
}

// early is how long before their labels the view's intervals start, for homes with a step.
func (v *View) early(step time.Duration) time.Duration {
	if v.bins() == "" || step == v.Grid.Step {
		return 0
	}
	return step - v.bins().Lag(step)
}

// readers is how many of a project's homes are read at once. A preview fills each on all cores already.
func (v *View) readers() int {
	const most = 4 // each holds a few columns
	if v.Preview {
		return 1
	}
	return min(runtime.GOMAXPROCS(0), most)
}

// coverageOf is one home's part in a column's provenance.
func (v *View) coverageOf(ctx context.Context, id int64, name string) (*Coverage, error) {
	merged, err := coverOnce(v.metersBehind(name), func(m data.Meter) (*Coverage, error) {
		return v.audit.stampedCoverage(ctx, id, m, v.origin())
	})
	if err != nil || merged.Absent {
		return merged, err
	}
	if data.Describe(name).Role == data.RoleDerived && !v.OfProject && v.bins() == "" {
		// A formula can be unknown where its meters are not, as PV's share is without a PV meter.
		values, err := v.Series(ctx, name)
		if err != nil {
			return nil, err
		}
		if nulls := coverage.Nulls(values, v.Grid); len(nulls.Stretches) > 0 && nulls.Grid == merged.Grid {
			merged = coverage.Merge([]*Coverage{merged, nulls})
		}
	}
	merged = coverageByStart(merged)
	merged.Grid.Start = merged.Grid.Start.Add(v.early(merged.Grid.Step))
	return merged, nil
}
