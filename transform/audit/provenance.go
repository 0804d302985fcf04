package audit

import (
	"context"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/transform/internal/coverage"
	"github.com/etd-explorer/etd/transform/internal/derive"
)

// Provenance tells how much of each point of a series was measured, from the
// coverage of the households that it rests on.
type Provenance struct {
	// Homes are those that count. Their rows are labelled as [View.Starts] labels the series'.
	Homes []*coverage.Coverage
	// Members is how many homes there are, with those that lack the meter or have other dates.
	Members int
	// Imputes is false for a series that is as it was delivered, whose rows can only be missing.
	Imputes bool
	// Early is how long before its label a row starts. Only floor bins do.
	Early time.Duration
}

// Cells counts the households' rows by state, for periods in the series' own time.
func (p *Provenance) Cells(periods data.Grid) []coverage.Cell {
	cells := make([]coverage.Cell, periods.Len)
	for _, home := range p.Homes {
		home.AddCells(cells, periods)
	}
	return cells
}

// HomesIn counts those that have a value in all of a period.
func (p *Provenance) HomesIn(period data.Grid) (homes int) {
	for _, home := range p.Homes {
		cell := home.Cells(period)[0]
		if cell.Rows()-int(cell[coverage.Missing]) == int(period.Step/home.Grid.Step) {
			homes++
		}
	}
	return homes
}

// NextGap returns the start of the nearest gap in any household, after a moment or before it.
func (p *Provenance) NextGap(from data.Stamp, backward bool) (best data.Stamp, found bool) {
	for _, home := range p.Homes {
		if start, ok := home.Next(from, backward); ok && (!found || backward == (start > best)) {
			best = start
			found = true
		}
	}
	return best, found
}

// ByStart returns a household's coverage with each row labelled by the start of its step, and without the first.
func ByStart(stamped *coverage.Coverage) *coverage.Coverage {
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

// coverOnce merges the coverage of some meters of one home. Where it has
// registers that count the same energy, each row has the state of the better.
func coverOnce(meters []data.Meter, coverageOf func(data.Meter) (*coverage.Coverage, error)) (*coverage.Coverage, error) {
	var of [data.NumMeters]*coverage.Coverage
	for _, m := range meters {
		covered, err := coverageOf(m)
		if err != nil {
			return nil, err
		}
		if !covered.Absent {
			of[m] = covered
		}
	}
	for _, r := range derive.Directions {
		if of[r.Single] == nil {
			continue
		}
		if of[r.High] != nil && of[r.Low] != nil {
			of[r.Single] = better(of[r.Single], coverage.Merge([]*coverage.Coverage{of[r.High], of[r.Low]}))
		}
		of[r.High] = nil
		of[r.Low] = nil
	}
	return coverage.Merge(slices.DeleteFunc(of[:], func(c *coverage.Coverage) bool { return c == nil })), nil
}

func better(a, b *coverage.Coverage) *coverage.Coverage {
	both := &coverage.Coverage{Grid: a.Grid}
	for left, right := a.Stretches, b.Stretches; len(left) > 0 && len(right) > 0; {
		l := left[0]
		r := right[0]
		if from, to := max(l.From, r.From), min(l.To, r.To); from < to {
			both.Stretches = append(both.Stretches, coverage.Stretch{From: from, To: to, State: min(l.State, r.State)})
		}
		if l.To < r.To {
			left = left[1:]
		} else {
			right = right[1:]
		}
	}
	return both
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

// homesBehind returns the households that count in a column, and the number of all in the view.
func (v *View) homesBehind(ctx context.Context, variable data.Variable) (ids []int64, members int, err error) {
	if !v.OfProject {
		return []int64{v.ID}, 1, nil
	}
	all, err := v.Members()
	if err != nil {
		return nil, 0, err
	}
	if len(all) == 0 {
		all, err = v.audit.Members(data.Imputed, v.ID)
		return all, len(all), err
	}
	mean, err := v.mean(ctx, variable)
	return mean.homes, len(all), err
}

// Provenance traces a column back to its meters. For a project it reads every household.
func (v *View) Provenance(ctx context.Context, name string) (*Provenance, error) {
	if v.metersBehind(name) == nil {
		values, err := v.Series(ctx, name)
		if err != nil {
			return nil, err
		}
		steps := v.Steps(values)
		return &Provenance{Homes: []*coverage.Coverage{coverage.Nulls(steps.Values, steps.Grid)}}, nil
	}
	homes, members, err := v.homesBehind(ctx, data.Describe(name))
	if err != nil {
		return nil, err
	}
	p := &Provenance{Imputes: true, Members: members}
	for _, id := range homes {
		covered, err := v.coverageOf(ctx, id, name)
		if err != nil {
			return nil, err
		}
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

// coverageOf is one household's part in a column's provenance.
func (v *View) coverageOf(ctx context.Context, id int64, name string) (*coverage.Coverage, error) {
	merged, err := coverOnce(v.metersBehind(name), func(m data.Meter) (*coverage.Coverage, error) {
		return v.audit.Coverage(ctx, id, m, v.origin())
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
			merged = coverage.Merge([]*coverage.Coverage{merged, nulls})
		}
	}
	merged = ByStart(merged)
	merged.Grid.Start = merged.Grid.Start.Add(v.early(merged.Grid.Step))
	return merged, nil
}
