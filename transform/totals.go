package transform

import (
	"cmp"
	"context"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/internal/impute"
	"github.com/etd-explorer/etd/transform/internal/resample"
)

// projectRows is the rows of a project's table: the stamps that at least one home has.
type projectRows struct {
	project    int64
	grid       data.Grid
	households []int64 // how many have each row of the grid
	complete   bool    // every row of the grid has one; set by keys
}

// attend counts in a home's rows. With onlyStored, those that its table lacked do not count.
func (r *projectRows) attend(grid data.Grid, frame *store.Frame, onlyStored bool) {
	counts := r.households[r.grid.Row(grid.Start):][:grid.Len]
	for row := range counts {
		if !onlyStored || frame.Source == nil || frame.Source[row] >= 0 {
			counts[row]++
		}
	}
}

// rows returns the rows of the tables that have the project's own step.
func (p *project) rows() *projectRows {
	rows := &projectRows{project: p.id, grid: p.grid, households: make([]int64, p.grid.Len)}
	for _, h := range p.homes {
		rows.attend(h.grid, nil, false)
	}
	return rows
}

// keys starts a row group with the columns that say which rows it has.
func (r *projectRows) keys() *chunkSet {
	r.complete = !slices.Contains(r.households, 0)
	set := &chunkSet{}
	counts := attended(r, r.households)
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
	for row, n := range r.households {
		if n > 0 {
			kept = append(kept, values[row])
		}
	}
	return kept
}

// projectTotals gathers a project's households. It reuses its memory for the next project.
type projectTotals struct {
	diffs     [data.NumMeters]resample.Mean
	summaries [data.NumMeters]impute.Summary
	pending   []summaryRow
	// intervals are those that the pass writes and the project's step fits.
	intervals []*intervalTotals
	memory    map[data.Interval]*intervalTotals
}

type intervalTotals struct {
	projectRows
	interval data.Interval
	means    []resample.Mean // per resampled column
}

// fits reports whether a project has any rows at an interval.
func (p *pass) fits(project *project, interval data.Interval) bool {
	hasRows := func(h *home) bool { return p.resampledGrid(h.grid, interval).Len > 0 }
	return resample.Fits(project.grid.Step, interval.Step()) && slices.ContainsFunc(project.homes, hasRows)
}

func (p *pass) startTotals(project *project) {
	t := &p.totals
	t.summaries = [data.NumMeters]impute.Summary{}
	t.intervals = nil
	for m := 0; m < data.NumMeters && p.has(Impute); m++ {
		t.diffs[m].Reset(project.grid.Len)
	}
	if t.memory == nil {
		t.memory = map[data.Interval]*intervalTotals{}
	}
	for _, interval := range p.intervals {
		if p.last < Resample || !p.fits(project, interval) {
			continue
		}
		if t.memory[interval] == nil {
			t.memory[interval] = &intervalTotals{interval: interval, means: make([]resample.Mean, len(p.resampled))}
		}
		totals := t.memory[interval]
		grid := p.resampledGrid(project.grid, interval)
		totals.projectRows = projectRows{project: project.id, grid: grid, households: make([]int64, grid.Len)}
		for column := 0; column < len(totals.means) && p.has(Aggregate); column++ {
			totals.means[column].Reset(grid.Len)
		}
		t.intervals = append(t.intervals, totals)
	}
}

// writeTotals writes the project's row group in each table that has one.
func (p *pass) writeTotals(ctx context.Context, project *project) error {
	sets := map[data.Table]*chunkSet{}
	var tasks []func(*scratch) error
	if p.has(Impute) {
		rows := project.rows()
		set := rows.keys()
		sets[data.AggregatedDiff] = set
		for _, m := range p.meters {
			tasks = append(tasks, func(s *scratch) error {
				s.values = p.totals.diffs[m].Values(s.values)
				set.put(m.Diff(), rows.encode(s.values))
				return nil
			})
		}
	}
	for i := 0; i < len(p.totals.intervals) && p.has(Aggregate); i++ {
		t := p.totals.intervals[i]
		set := t.keys()
		sets[t.interval.Projects()] = set
		for column, name := range p.resampled {
			tasks = append(tasks, func(s *scratch) error {
				s.values = t.means[column].Quorate(s.values, t.households)
				set.put(name, t.encode(s.values))
				return nil
			})
		}
	}
	err := p.tasks(ctx, tasks)
	for table, set := range sets {
		if err == nil {
			err = p.outputs.add(table, set)
		}
	}
	if err != nil || !p.has(Impute) {
		return err
	}
	return cmp.Or(p.flushSummaries(), p.writeProjectSummary(project))
}
