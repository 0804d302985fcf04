package fill

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/data/parallel"
	"github.com/etd-explorer/etd/transform/internal/correct"
	"github.com/etd-explorer/etd/transform/internal/group"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// Average is a meter's mean Diff over a project, with the homes behind it.
type Average struct {
	// Values has a mean for each row of the project's grid.
	Values []float64
	// Maxima has each home's largest Diff, in the project's order. A home counts only if that is under Bound.
	Maxima []float64
	Bound  float64

	grid    data.Grid
	homes   []int32 // how many count in each row
	counted map[int64]bool
}

// Averages has one for each meter, or nil for none.
type Averages [data.NumMeters]*Average

// Stored returns an average that was read from a file, which does not tell of the homes behind it.
func Stored(grid data.Grid, values []float64) *Average {
	return &Average{Values: values, grid: grid}
}

// On returns the average for each row of a grid. It is null if the average is nil or has another step.
func (a *Average) On(grid data.Grid) []float64 {
	if !a.fits(grid) {
		return data.Nulls(grid.Len)
	}
	return frame.Series{Values: a.Values, Grid: a.grid}.On(grid)
}

func (a *Average) fits(grid data.Grid) bool {
	return a != nil && a.grid.Len > 0 && a.grid.Step == grid.Step
}

// IsOutlier reports whether a home, by its place in the project, was left out for its largest Diff.
func (a *Average) IsOutlier(home int) bool { return a.Maxima[home] >= a.Bound }

// counts is not the opposite of IsOutlier: with a null maximum or bound, a home is neither.
func (a *Average) counts(home int) bool { return a.Maxima[home] < a.Bound }

// Bytes is about the memory that it takes.
func (a *Average) Bytes() int {
	const bytesPerRow = 8 + 4 // a value and a count
	return bytesPerRow * len(a.Values)
}

// Project is the homes that are averaged together.
type Project struct {
	// Grid spans all its homes.
	Grid   data.Grid
	Homes  []Member
	Hidden Hidden
	// Lanes is the number of homes that are read side by side. Zero means one.
	Lanes int
	// Inspect may be nil. It is called once for each home, before that is opened.
	// What it has counted need not be read again.
	Inspect func(context.Context, parallel.Turn) (*Inspector, error)
}

// Member is a home of a project.
type Member struct {
	ID int64
	// Open opens its table, on a grid with the project's step.
	Open func() (correct.Table, error)
}

// HomeError is a fault in one home's table.
type HomeError struct {
	ID  int64
	Err error
}

func (e *HomeError) Error() string { return fmt.Sprintf("household %d: %v", e.ID, e.Err) }

func (e *HomeError) Unwrap() error { return e.Err }

// Blame returns an error as a home's. Nil and a cancellation stay as they are.
func Blame(home int64, err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	return &HomeError{ID: home, Err: err}
}

// Averager averages projects. It reuses its memory, so each result holds only until the next.
type Averager struct {
	averages [data.NumMeters]Average
	means    [data.NumMeters]group.Mean
	buffers  [][]Delivered // per lane and worker
}

// Average averages some meters of a project. It calls visited, unless that is nil, once for each home.
func (a *Averager) Average(
	ctx context.Context, project Project, meters []data.Meter, rules Rules, visited func(home int64) error,
) (*Averages, error) {
	a.buffers = data.Resize(a.buffers, max(project.Lanes, 1))
	for lane, buffers := range a.buffers {
		a.buffers[lane] = data.Resize(buffers, min(rules.Workers, len(meters)))
	}
	for _, m := range meters {
		a.averages[m].Maxima = data.Resize(a.averages[m].Maxima, len(project.Homes))
	}

	// Who counts depends on all homes' maxima. Hoping that everyone does saves a
	// pass: only the meters with an outlier are averaged a second time.
	everyone := func(data.Meter, int) bool { return true }
	if err := a.sum(ctx, project, meters, rules, everyone, visited); err != nil {
		return nil, err
	}
	if again := a.setBounds(project, meters); len(again) > 0 {
		project.Inspect = nil
		counts := func(m data.Meter, home int) bool { return a.averages[m].counts(home) }
		if err := a.sum(ctx, project, again, rules, counts, nil); err != nil {
			return nil, err
		}
	}

	var averages Averages
	err := parallel.ForEach(ctx, rules.Workers, len(meters), func(_, i int) error {
		averages[meters[i]] = a.finish(project, meters[i], rules)
		return nil
	})
	return &averages, err
}

// sum starts the means of some meters anew, and adds the homes that count.
func (a *Averager) sum(
	ctx context.Context, project Project, meters []data.Meter, rules Rules,
	counts func(m data.Meter, home int) bool, visited func(home int64) error,
) error {
	for _, m := range meters {
		a.means[m].Reset(project.Grid)
	}
	add := func(ctx context.Context, turn parallel.Turn) (int64, error) {
		counted := slices.DeleteFunc(slices.Clone(meters), func(m data.Meter) bool { return !counts(m, turn.Task) })
		id := project.Homes[turn.Task].ID
		return id, Blame(id, a.addHome(ctx, project, turn, counted, rules))
	}
	return parallel.InOrder(ctx, len(a.buffers), len(project.Homes), add, func(_ int, id int64) error {
		if visited == nil {
			return nil
		}
		return visited(id)
	})
}

func (a *Averager) addHome(
	ctx context.Context, project Project, turn parallel.Turn, meters []data.Meter, rules Rules,
) (err error) {
	home := project.Homes[turn.Task]
	var inspected *Inspector
	if project.Inspect != nil {
		if inspected, err = project.Inspect(ctx, turn); err != nil {
			return err
		}
	}
	table, err := home.Open()
	if err != nil {
		return err
	}
	defer table.Close()
	return parallel.ForEach(ctx, rules.Workers, len(meters), func(worker, i int) error {
		m := meters[i]
		diffs, highest, isKnown := inspected.counted(m, rules)
		if !isKnown {
			var err error
			diffs, highest, err = a.buffers[turn.Lane][worker].forAverage(table, m, rules, project.Hidden.rows(home.ID, m))
			if err != nil {
				return err
			}
		}
		a.averages[m].Maxima[turn.Task] = highest
		if !rules.isNeighbour(m, highest) {
			return nil
		}
		limit := rules.Limits.PerStep(m, project.Grid.Step)
		if highest > limit {
			limit = impute.OwnLimit(diffs, limit)
		}
		turn.Do(m, func() { a.means[m].AddPlausible(table.Grid.Start, diffs, limit+data.Epsilon) })
		return nil
	})
}

// isNeighbour reports whether a meter with some highest Diff has anything to tell the other homes. Suppliers fill the
// column of one that is not there with zeros, which the published method averages in. An idle tariff's zeros are true.
func (r Rules) isNeighbour(m data.Meter, highest float64) bool {
	return r.Method == ETD || m.IsImport() || highest > 0
}

// setBounds returns the meters that have an outlier.
func (a *Averager) setBounds(project Project, meters []data.Meter) (withOutlier []data.Meter) {
	for _, m := range meters {
		average := &a.averages[m]
		average.Bound = impute.UpperBound(average.Maxima)
		isOver := func(largest float64) bool { return largest >= average.Bound }
		if slices.ContainsFunc(average.Maxima, isOver) {
			withOutlier = append(withOutlier, m)
		} else if data.IsNull(average.Bound) {
			a.means[m].Reset(project.Grid) // without a bound nobody counts
		}
	}
	return withOutlier
}

// finish returns a new Average, so that one that is kept does not keep the whole Averager.
func (a *Averager) finish(project Project, m data.Meter, rules Rules) *Average {
	a.averages[m].Values = a.means[m].Values(a.averages[m].Values, group.Anyone{})
	average := a.averages[m]
	average.grid = project.Grid
	average.homes = a.means[m].Counts()
	average.counted = make(map[int64]bool, len(project.Homes))
	for i, home := range project.Homes {
		average.counted[home.ID] = average.counts(i) && rules.isNeighbour(m, average.Maxima[i])
	}
	return &average
}
