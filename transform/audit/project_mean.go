package audit

import (
	"context"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/cache"
	"github.com/etd-explorer/etd/data/parallel"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/internal/correct"
	"github.com/etd-explorer/etd/transform/internal/group"
	"github.com/etd-explorer/etd/transform/internal/metered"
)

// projectMean is a column of a project as the analyses would give it. The project
// tables differ: they keep a home that runs alone, and take an absent meter as 0.
type projectMean struct {
	values []float64
	// homes are those that count. They are not known if the folder has only the project's table.
	homes []int64
}

func projectMeanOf(mean *group.Mean) projectMean {
	roster := mean.Roster()
	return projectMean{values: mean.Values(nil, roster.Quorum()), homes: mean.Homes(roster)}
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
	key := storedMeanKey{table: v.Table, project: v.ID, column: variable.Name}
	return cache.Get(v.audit.Cache, key, func() (projectMean, int, error) {
		mean, err := v.storedMean(ctx, variable)
		return mean, floatBytes * (len(mean.values) + len(mean.homes)), err
	})
}

// previewMean works out all derived columns at once, since each needs most of the meters filled.
func (v *View) previewMean(ctx context.Context, variable data.Variable) (projectMean, error) {
	type previewMeanKey struct {
		project int64
		derived bool
		meter   data.Meter
	}
	key := previewMeanKey{project: v.ID, derived: variable.Role == data.RoleDerived, meter: variable.Meter}
	variables := []data.Variable{variable}
	if key.derived {
		variables = derivedVariables()
	}
	columnsOf := func(h *home) ([][]float64, error) {
		if key.derived {
			return h.derived(ctx)
		}
		series, err := h.series(ctx, variable.Meter)
		if err != nil {
			return nil, err
		}
		return [][]float64{series.Filled}, nil
	}

	a := v.audit
	means, err := cache.Get(a.Cache, key, func() ([]projectMean, int, error) {
		p, err := a.preview(ctx, v.ID)
		if err != nil {
			return nil, 0, err
		}
		means := make([]*group.Mean, len(variables))
		for i := range means {
			means[i] = group.NewMean(v.Grid)
		}
		if err := a.gather(ctx, p, a.included[v.ID], variables, means, columnsOf); err != nil {
			return nil, 0, err
		}
		done := make([]projectMean, len(means))
		for i, mean := range means {
			done[i] = projectMeanOf(mean)
		}
		return done, floatBytes * len(done) * v.Grid.Len, nil
	})
	if err != nil {
		return projectMean{}, err
	}
	return means[variable.Derived], nil
}

// gather previews some homes, and adds those that have the meters to the mean of each variable.
// ColumnsOf gives a home's column for each variable.
func (a *Audit) gather(
	ctx context.Context, p *preview, homes []data.Household,
	variables []data.Variable, means []*group.Mean, columnsOf func(*home) ([][]float64, error),
) error {
	grid := p.Grid()
	homes, err := a.withRepairs(ctx, homes...)
	if err != nil {
		return err
	}
	var fitting []data.Household
	var tables []*query.Selection
	for _, h := range homes {
		table, err := a.correctedRows(h)
		if err != nil {
			return err
		}
		if table.Grid.Step != grid.Step || table.Grid.Start < grid.Start || table.Grid.Last() > grid.Last() {
			continue // a run would refuse this table
		}
		fitting = append(fitting, h)
		tables = append(tables, table)
	}
	counts, err := metered.Among(ctx, tables, variables...)
	if err != nil {
		return err
	}

	for at, rows := range tables {
		h := fitting[at]
		table, err := rows.Open()
		if err != nil {
			return err
		}
		corrected := correct.Table{GridReader: table, Corrections: h.Corrections}
		columns, err := columnsOf(&home{id: h.ID, table: corrected, preview: p})
		table.Close()
		if err != nil {
			return err
		}
		for i, column := range columns {
			if counts[i][at] {
				means[i].Add(h.ID, rows.Grid.At(1), column[1:]) // no step ends in the first row
			}
		}
	}
	return nil
}

// memberColumn says where a project's column has its homes' values.
func (v *View) memberColumn(variable data.Variable) (data.Table, string) {
	interval, resampled := query.IntervalOf(v.Table)
	switch {
	case v.Preview:
		return data.Calculated, variable.Name
	case resampled:
		return interval.Households(), variable.Name
	case v.Table == data.Averages:
		return data.Default, variable.Meter.Diff()
	case v.audit.filled == data.Calculated && variable.Name == data.Solar.Diff():
		return data.Calculated, data.Solar.CalculatedDiff()
	}
	return v.audit.filled, variable.Name
}

// members lists a project's included homes that the view rests on, whether or not they count in a mean.
func (v *View) members() ([]int64, error) {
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

// storedMean averages the homes' rows anew, unless the project's table would say the same.
func (v *View) storedMean(ctx context.Context, variable data.Variable) (projectMean, error) {
	inFile, err := v.stored.Series(variable.Name)
	if err != nil {
		return projectMean{}, err
	}
	ids, err := v.members()
	if err != nil {
		return projectMean{}, err
	}
	if len(ids) == 0 {
		return v.whereEnoughRun(inFile)
	}
	table, column := v.memberColumn(variable)
	members, counts, err := v.openMembers(ctx, table, ids, variable)
	if err != nil {
		return projectMean{}, err
	}
	inRun, err := v.audit.Members(table, v.ID)
	if err != nil {
		return projectMean{}, err
	}
	// For homes that are alike in dates and meters, the published quorum comes to the same.
	hasOtherDates := func(home *query.Selection) bool { return home.Grid != v.Grid }
	allCount := len(ids) == len(inRun) && !slices.Contains(counts, false)
	if v.isResampled() && allCount && !slices.ContainsFunc(members, hasOtherDates) {
		return projectMean{values: inFile, homes: ids}, nil
	}

	sums := group.NewMean(v.Grid)
	_, skipped := v.starts()
	var memory store.Column
	for i, home := range members {
		if err := ctx.Err(); err != nil {
			return projectMean{}, err
		}
		if !counts[i] || home.Grid.Step != v.Grid.Step {
			continue
		}
		values, err := readUncached(home, column, &memory)
		if err != nil {
			return projectMean{}, err
		}
		sums.Add(ids[i], home.Grid.At(skipped), values[min(skipped, len(values)):])
	}
	mean := projectMeanOf(sums)
	if v.Table == data.Averages {
		// Imputation's average leaves out implausible values too, so it is kept wherever enough homes have one.
		for row, value := range mean.values {
			if !data.IsNull(value) {
				mean.values[row] = inFile[row]
			}
		}
	}
	return mean, nil
}

// readUncached keeps the many homes of a project from pushing everything else out of the cache.
func readUncached(home *query.Selection, column string, memory *store.Column) ([]float64, error) {
	table, err := home.Open()
	if err != nil {
		return nil, err
	}
	defer table.Close()
	return table.ReadSeries(column, memory)
}

// openMembers returns some homes' rows of a table, and whether each has the meters for a variable.
func (v *View) openMembers(
	ctx context.Context, table data.Table, ids []int64, variable data.Variable,
) (members []*query.Selection, counts []bool, err error) {
	members = make([]*query.Selection, len(ids))
	withAllMeters := make([]*query.Selection, len(ids))
	err = parallel.ForEach(ctx, v.readers(), len(ids), func(_, i int) (err error) {
		if members[i], err = v.audit.Select(table, ids[i]); err != nil {
			return err
		}
		withAllMeters[i] = members[i]
		calculated, err := v.audit.Select(data.Calculated, ids[i])
		if err == nil && !v.audit.IsSample(data.Calculated) {
			withAllMeters[i] = calculated
		}
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	perVariable, err := metered.Among(ctx, withAllMeters, variable)
	if err != nil {
		return nil, nil, err
	}
	return members, perVariable[0], nil
}

// whereEnoughRun is as much of the rule as a project's table allows by itself, which counts the homes in each row.
func (v *View) whereEnoughRun(inFile []float64) (projectMean, error) {
	counts, err := v.stored.Series(data.HouseholdCount)
	if err != nil {
		return projectMean{}, err
	}
	if len(data.SkipNulls(counts)) == 0 || v.audit.IsSample(v.Table) {
		return projectMean{values: inFile}, nil
	}
	return projectMean{values: group.RosterOfCounts(counts, v.Grid).Keep(inFile, v.Grid)}, nil
}
