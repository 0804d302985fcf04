package audit

import (
	"context"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/internal/resample"
)

// projectMean is a column of a project as the analyses would give it. The project
// tables differ: they keep a home that runs alone, and take an absent meter as 0.
type projectMean struct {
	values []float64
	// homes are those that count. They are not known if the folder has only the project's table.
	homes []int64
}

// gathering is a projectMean in the making.
type gathering struct {
	grid  data.Grid
	group resample.Group
	homes []int64
	spans []resample.Span
}

func newGathering(grid data.Grid) *gathering {
	g := &gathering{grid: grid}
	g.group.Reset(grid.Len)
	return g
}

// add takes a home's rows, which are stamped as the project's are, less the first few that measure nothing.
func (g *gathering) add(id int64, s Series, skipped int) {
	from := max(skipped, s.Grid.Row(g.grid.Start))
	to := min(s.Grid.Len, s.Grid.Row(g.grid.At(g.grid.Len)))
	if from < to && g.group.Add(g.grid.Row(s.Grid.At(from)), s.Values[from:to]) {
		g.homes = append(g.homes, id)
		g.spans = append(g.spans, resample.Span{From: s.Grid.At(from), To: s.Grid.At(to)})
	}
}

func (g *gathering) mean() projectMean {
	roster := resample.NewRoster(g.spans)
	mean := projectMean{values: g.group.Values(nil, roster.Fewest)}
	for i, id := range g.homes {
		if roster.CountedOf(g.spans[i]) > 0 {
			mean.homes = append(mean.homes, id)
		}
	}
	return mean
}

// isMean reports whether a column of the view is a mean over homes.
func (v *View) isMean(variable data.Variable) bool { return v.OfProject && variable.PerStep() }

// memberColumn says where a project's column has its households' values.
func (v *View) memberColumn(variable data.Variable) (data.Table, string) {
	interval, resampled := query.IntervalOf(v.Table)
	switch {
	case v.Preview:
		return data.Calculated, variable.Name
	case resampled:
		return interval.Households(), variable.Name
	case v.Table == data.Averages:
		return data.Default, variable.Meter.Diff()
	}
	return data.Imputed, variable.Name
}

// Members lists a project's included households that the view rests on, whether or not they count in a mean.
func (v *View) Members() ([]int64, error) {
	if v.Preview {
		var ids []int64
		for _, h := range v.audit.included[v.ID] {
			ids = append(ids, h.ID)
		}
		return ids, nil
	}
	table, _ := v.memberColumn(data.Variable{})
	if v.audit.IsSample(table) {
		return nil, nil
	}
	ids, err := v.audit.Members(table, v.ID)
	return slices.DeleteFunc(ids, func(id int64) bool {
		h, known := v.audit.byID[id]
		return known && h.Status != data.Included
	}), err
}

func (v *View) mean(ctx context.Context, variable data.Variable) (projectMean, error) {
	if v.Preview {
		return v.previewMean(ctx, variable)
	}
	type storedMeanKey struct {
		table   data.Table
		project int64
		column  string
	}
	return query.Cached(v.audit.Cache, storedMeanKey{v.Table, v.ID, variable.Name}, func() (projectMean, int, error) {
		mean, err := v.storedMean(ctx, variable)
		return mean, 8 * (len(mean.values) + len(mean.homes)), err
	})
}

func (v *View) storedMean(ctx context.Context, variable data.Variable) (projectMean, error) {
	stored, err := v.selection.Series(variable.Name)
	if err != nil {
		return projectMean{}, err
	}
	ids, err := v.Members()
	if err != nil {
		return projectMean{}, err
	}
	if len(ids) == 0 {
		return v.whereEnoughRun(stored)
	}
	table, column := v.memberColumn(variable)
	members, metered, err := v.openMembers(ctx, table, ids, variable)
	if err != nil {
		return projectMean{}, err
	}
	all, err := v.audit.Members(table, v.ID)
	if err != nil {
		return projectMean{}, err
	}
	// For homes that are alike in dates and meters, a resampled table has the same rule.
	_, resampled := query.IntervalOf(v.Table)
	hasOtherDates := func(home *query.Selection) bool { return home.Grid != v.Grid }
	allCount := len(ids) == len(all) && !slices.Contains(metered, false)
	if resampled && allCount && !slices.ContainsFunc(members, hasOtherDates) {
		return projectMean{stored, ids}, nil
	}
	g := newGathering(v.Grid)
	_, skipped := v.Starts()
	var buffer store.Column
	for i, home := range members {
		if err := ctx.Err(); err != nil {
			return projectMean{}, err
		}
		if !metered[i] || home.Grid.Step != v.Grid.Step {
			continue
		}
		values, err := readUncached(home, column, &buffer)
		if err != nil {
			return projectMean{}, err
		}
		g.add(ids[i], Series{values, home.Grid}, skipped)
	}
	mean := g.mean()
	if v.Table == data.Averages {
		// Imputation's average leaves out implausible values too, so it is kept wherever enough homes have one.
		for row, value := range mean.values {
			if !data.IsNull(value) {
				mean.values[row] = stored[row]
			}
		}
	}
	return mean, nil
}

// readUncached keeps the many homes of a project from pushing everything else out of the cache.
func readUncached(home *query.Selection, column string, buffer *store.Column) ([]float64, error) {
	frame, err := home.Open()
	if err != nil {
		return nil, err
	}
	defer frame.Close()
	return frame.ReadSeries(column, buffer)
}

// openMembers returns some households' rows of a table, and whether each has the meters for a variable.
func (v *View) openMembers(ctx context.Context, table data.Table, ids []int64,
	variable data.Variable) ([]*query.Selection, []bool, error) {
	members := make([]*query.Selection, len(ids))
	withAllMeters := make([]*query.Selection, len(ids))
	for i, id := range ids {
		var err error
		if members[i], err = v.audit.Select(table, id); err != nil {
			return nil, nil, err
		}
		withAllMeters[i] = members[i]
		if calculated, err := v.audit.Select(data.Calculated, id); err == nil && !v.audit.IsSample(data.Calculated) {
			withAllMeters[i] = calculated
		}
	}
	metered, err := Metered(ctx, variable, withAllMeters)
	return members, metered, err
}

// whereEnoughRun is as much of the rule as a project's table allows by itself, which counts the homes in each row.
func (v *View) whereEnoughRun(stored []float64) (projectMean, error) {
	counts, err := v.selection.Series(data.HouseholdCount)
	if err != nil || len(data.SkipNulls(counts)) == 0 || v.audit.IsSample(v.Table) {
		return projectMean{values: stored}, err
	}
	var spans []resample.Span
	var started []data.Stamp
	for row := 0; row <= len(counts); row++ {
		running := 0
		if row < len(counts) && counts[row] > 0 {
			running = int(min(counts[row], mostHomes))
		}
		for len(started) < running {
			started = append(started, v.Grid.At(row))
		}
		for _, from := range started[running:] {
			spans = append(spans, resample.Span{From: from, To: v.Grid.At(row)})
		}
		started = started[:running]
	}
	return projectMean{values: keepCounted(Series{stored, v.Grid}, resample.NewRoster(spans))}, nil
}

// mostHomes bounds what a damaged count can ask for.
const mostHomes = 1e6

// keepCounted returns a copy that is null where too few homes run.
func keepCounted(s Series, roster resample.Roster) []float64 {
	kept := data.Nulls(len(s.Values))
	for _, span := range roster.Counted {
		from, to := data.Period{First: span.From, Last: span.To - 1}.Rows(s.Grid)
		copy(kept[from:to], s.Values[from:to])
	}
	return kept
}
