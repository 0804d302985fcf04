package engine

import (
	"context"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/internal/group"
	"github.com/etd-explorer/etd/transform/internal/impute"
	"github.com/etd-explorer/etd/transform/internal/stage"
)

// projectRows is the rows of a project's table: the stamps that at least one home has.
type projectRows struct {
	project  int64
	grid     data.Grid
	homes    []int64 // how many have each row of the grid
	complete bool    // every row of the grid has one; set by keys
}

func newProjectRows(project int64, grid data.Grid) *projectRows {
	return &projectRows{project: project, grid: grid, homes: make([]int64, grid.Len)}
}

// ownRows returns the rows of the tables that have the project's own step.
func (p Project) ownRows() *projectRows {
	rows := newProjectRows(p.ID, p.Grid)
	for _, home := range p.Homes {
		rows.attend(home.Grid, nil)
	}
	return rows
}

// attend counts in a home's rows. If stored is not nil, it is negative for the rows that do not count.
func (r *projectRows) attend(grid data.Grid, stored []int32) {
	counts := r.homes[r.grid.Row(grid.Start):][:grid.Len]
	for row := range counts {
		if stored == nil || stored[row] >= 0 {
			counts[row]++
		}
	}
}

// keys starts a row group with the columns that say which rows it has.
func (r *projectRows) keys() *chunkSet {
	r.complete = !slices.Contains(r.homes, 0)
	counts := attended(r, r.homes)
	set := &chunkSet{}
	set.put(data.ProjectID, store.EncodeConstant(store.Int, r.project, len(counts)))
	set.put(data.HouseholdCount, store.Encode(store.Ints(store.Int, counts)))
	if r.complete {
		set.put(data.ReadingDate, store.EncodeGrid(r.grid))
	} else {
		set.put(data.ReadingDate, store.Encode(store.Ints(store.Time, attended(r, r.grid.Stamps()))))
	}
	return set
}

func (r *projectRows) encode(values []float64) *store.Chunk {
	return store.Encode(store.Floats(attended(r, values)))
}

// attended leaves out the values of rows that no home has.
func attended[T any](r *projectRows, values []T) []T {
	if r.complete {
		return values
	}
	var kept []T
	for row, homes := range r.homes {
		if homes > 0 {
			kept = append(kept, values[row])
		}
	}
	return kept
}

// totals gathers a project's homes. It reuses its memory for the next project.
type totals struct {
	diffs     [data.NumMeters]group.Mean
	summaries [data.NumMeters]impute.Summary
	pending   []summaryRow
	// intervals are those that the pass writes and the project's step fits.
	intervals []intervalTotals
	means     map[data.Interval][]group.Mean
}

type intervalTotals struct {
	*projectRows
	interval data.Interval
	means    []group.Mean // per resampled column, if the pass has the aggregate stage
}

func (p *projectRun) startTotals(ctx context.Context) error {
	t := &p.totals
	t.summaries = [data.NumMeters]impute.Summary{}
	t.pending = nil
	t.intervals = nil
	var tasks []task
	reset := func(mean *group.Mean, grid data.Grid) {
		tasks = append(tasks, func(*scratch) error {
			mean.Reset(grid)
			return nil
		})
	}
	if p.pass.has(stage.Impute) {
		for _, m := range p.pass.Meters {
			reset(&t.diffs[m], p.project.Grid)
		}
	}
	for _, interval := range p.pass.Intervals {
		if p.pass.Last < stage.Resample || !p.pass.fits(p.project, interval) {
			continue
		}
		own := p.startInterval(interval)
		for column := range own.means {
			reset(&own.means[column], own.grid)
		}
		t.intervals = append(t.intervals, own)
	}
	return p.crew.run(ctx, tasks)
}

func (p *projectRun) startInterval(interval data.Interval) intervalTotals {
	grid := p.pass.labelsOf(p.project.Grid, interval)
	totals := intervalTotals{projectRows: newProjectRows(p.project.ID, grid), interval: interval}
	if p.pass.has(stage.Aggregate) {
		totals.means = data.Resize(p.totals.means[interval], len(p.resampled))
		p.totals.means[interval] = totals.means
	}
	return totals
}

// finishTotals gives the project's row group of each table that has one.
func (p *projectRun) finishTotals(ctx context.Context) (Piece, error) {
	sets := map[data.Table]*chunkSet{}
	var tasks []task
	addMean := func(table data.Table, name string, mean *group.Mean, rows *projectRows, quorum group.Quorum) {
		if sets[table] == nil {
			sets[table] = rows.keys()
		}
		set := sets[table]
		tasks = append(tasks, func(s *scratch) error {
			s.values = mean.Values(s.values, quorum)
			set.put(name, rows.encode(s.values))
			return nil
		})
	}
	if p.pass.has(stage.Impute) {
		rows := p.project.ownRows()
		for _, m := range p.pass.Meters {
			addMean(data.AggregatedDiff, m.Diff(), &p.totals.diffs[m], rows, group.Anyone{})
		}
	}
	for _, t := range p.totals.intervals {
		quorum := group.Published{Present: t.homes}
		for column := range t.means {
			addMean(t.interval.Projects(), p.resampled[column], &t.means[column], t.projectRows, quorum)
		}
	}
	if err := p.crew.run(ctx, tasks); err != nil {
		return Piece{}, err
	}

	var piece Piece
	for _, table := range p.pass.Tables {
		if set := sets[table.Name]; set != nil {
			p.addGroup(&piece, table.Name, set)
		}
	}
	if p.pass.has(stage.Impute) {
		p.flushSummaries(&piece)
		p.addProjectSummary(&piece)
	}
	return piece, nil
}
