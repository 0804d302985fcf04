package audit

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/internal/group"
	"github.com/etd-explorer/etd/transform/internal/metered"
	"github.com/etd-explorer/etd/transform/internal/resample"
)

// NameFor returns the view's own name for a column of any table. Unlike [View.Nearest], it takes no other variable.
func (v *View) NameFor(name string) (own string, found bool) {
	own = v.Nearest(name)
	wanted := data.Describe(name)
	nearest := data.Describe(own)
	isSameAmount := wanted.Role == data.RoleDiff && nearest.Role == data.RoleDiff && wanted.Meter == nearest.Meter
	return own, own == name || isSameAmount
}

// HomesMean is the mean of an amount over some homes, labelled as [View.Steps] does.
type HomesMean struct {
	frame.Series
	// Homes is how many count in it.
	Homes int
}

// MeanOf averages an amount over any homes, by the rules of a project's mean and at the longest of their steps.
func (a *Audit) MeanOf(ctx context.Context, homes []int64, name string) (HomesMean, error) {
	variable := data.Describe(name)
	if !variable.PerStep() {
		return HomesMean{}, errors.New("only an amount per step has a mean over homes")
	}
	views, err := a.viewsThatCount(ctx, homes, variable)
	if err != nil {
		return HomesMean{}, err
	}
	if len(views) == 0 {
		return HomesMean{}, errors.New("none of the included homes has the meters for this")
	}

	var step time.Duration
	for _, view := range views {
		step = max(step, view.Grid.Step)
	}
	var grid data.Grid
	for _, view := range views {
		starts, _ := view.starts()
		if grid, err = grid.Union(resample.Grid(starts, step)); err != nil {
			return HomesMean{}, err
		}
	}

	sums := group.NewMean(grid)
	var resampled []float64
	var memory store.Column
	for _, view := range views {
		if err := ctx.Err(); err != nil {
			return HomesMean{}, err
		}
		column, found := view.NameFor(name)
		if !found {
			continue
		}
		values, err := view.seriesOnce(ctx, column, &memory)
		if err != nil {
			return HomesMean{}, fmt.Errorf("home %d: %w", view.ID, err)
		}
		steps := view.Steps(values)
		resampled = resample.Sum(resampled, steps.Values, steps.Grid, step)
		sums.Add(view.ID, resample.Grid(steps.Grid, step).Start, resampled)
	}
	mean := projectMeanOf(sums)
	return HomesMean{Series: frame.Series{Values: mean.values, Grid: grid}, Homes: len(mean.homes)}, nil
}

// seriesOnce is [View.Series] for a column that is not needed again. A stored one holds until memory is used again.
func (v *View) seriesOnce(ctx context.Context, name string, memory *store.Column) ([]float64, error) {
	if v.isComputed(name) {
		return v.Series(ctx, name)
	}
	return readUncached(v.stored, name, memory)
}

// viewsThatCount opens the homes that are included and have the meters for a variable.
func (a *Audit) viewsThatCount(ctx context.Context, homes []int64, variable data.Variable) ([]*View, error) {
	var views []*View
	var tables []*query.Selection
	for _, id := range homes {
		if a.byID[id].Status != data.Included {
			continue
		}
		view, err := a.View(ctx, data.Calculated, id)
		if err != nil {
			return nil, fmt.Errorf("home %d: %w", id, err)
		}
		views = append(views, view)
		tables = append(tables, view.stored)
	}
	counts, err := metered.Among(ctx, tables, variable)
	if err != nil {
		return nil, err
	}
	var counted []*View
	for i, view := range views {
		if counts[0][i] && view.Grid.Len > 0 {
			counted = append(counted, view)
		}
	}
	return counted, nil
}
