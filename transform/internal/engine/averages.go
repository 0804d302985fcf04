package engine

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/internal/correct"
	"github.com/etd-explorer/etd/transform/internal/faults"
	"github.com/etd-explorer/etd/transform/internal/fill"
	"github.com/etd-explorer/etd/transform/internal/stage"
)

// projectAverages are those that a project's homes are filled from.
type projectAverages struct {
	*fill.Averages
	// encoded has each meter's for the last grid, since most homes of a project have the same one.
	encoded  [data.NumMeters]encodedOnGrid
	encoding [data.NumMeters]sync.Mutex
}

type encodedOnGrid struct {
	grid  data.Grid
	chunk *store.Chunk
}

// chunk encodes a meter's average on a grid. It is safe for concurrent use.
func (a *projectAverages) chunk(m data.Meter, grid data.Grid) *store.Chunk {
	a.encoding[m].Lock()
	defer a.encoding[m].Unlock()
	if a.encoded[m].grid != grid {
		values := a.Averages[m].On(grid)
		a.encoded[m] = encodedOnGrid{grid: grid, chunk: store.Encode(store.Floats(values))}
	}
	return a.encoded[m].chunk
}

func (p *projectRun) computeAverages(ctx context.Context, visited func(home int64) error) (err error) {
	project := fill.Project{Grid: p.project.Grid, Lanes: len(p.lanes)}
	if p.pass.has(stage.Combine) {
		p.sketches = make([]*faults.Sketch, len(p.project.Homes))
		project.Inspect = p.inspectHome
	}
	for i := range p.project.Homes {
		home := &p.project.Homes[i]
		member := fill.Member{ID: home.ID, Open: func() (correct.Table, error) { return p.open(home) }}
		project.Homes = append(project.Homes, member)
	}
	p.averages.Averages, err = p.averager.Average(ctx, project, p.imputed, p.rules, visited)
	return err
}

// average is the average stage.
func (p *projectRun) average(ctx context.Context) error {
	err := p.computeAverages(ctx, func(home int64) error {
		activity := fmt.Sprintf("averaging project %d, household %d", p.project.ID, home)
		return p.give(Piece{Done: []stage.Stage{stage.Average}, Activity: activity})
	})
	if err != nil {
		return err
	}

	ids := make([]int64, len(p.project.Homes))
	for i, home := range p.project.Homes {
		ids[i] = home.ID
	}
	bounds := &chunkSet{}
	bounds.put(data.ProjectID, store.EncodeConstant(store.Int, p.project.ID, len(ids)))
	bounds.put(data.HouseholdID, store.Encode(store.Ints(store.Int, ids)))
	rows := p.project.ownRows()
	averages := rows.keys()

	var tasks []task
	for _, m := range p.imputed {
		tasks = append(tasks, func(*scratch) error {
			average := p.averages.Averages[m]
			bounds.put(m.Columns().HouseholdMax, store.Encode(store.Floats(average.Maxima)))
			bounds.put(m.Columns().UpperBound, store.Encode(store.Floats(slices.Repeat([]float64{average.Bound}, len(ids)))))
			if rows.complete {
				averages.share(m.Columns().Average, p.averages.chunk(m, p.project.Grid))
			} else {
				averages.put(m.Columns().Average, rows.encode(average.Values))
			}
			return nil
		})
	}
	if err := p.crew.run(ctx, tasks); err != nil {
		return err
	}
	piece := Piece{Notes: p.outlierNotes()}
	p.addGroup(&piece, data.MaxBounds, bounds)
	p.addGroup(&piece, data.Averages, averages)
	return p.give(piece)
}

func (p *projectRun) outlierNotes() (notes []Note) {
	for i, home := range p.project.Homes {
		for _, m := range p.imputed {
			average := p.averages.Averages[m]
			if !average.IsOutlier(i) {
				continue
			}
			text := fmt.Sprintf("its largest Diff, %s %s, is over the project's bound of %s",
				data.Amount(average.Maxima[i]), m.Unit(), data.Amount(average.Bound))
			notes = append(notes, Note{Kind: NoteOutlier, Household: home.ID, Column: m.Diff(), At: data.NoStamp, Text: text})
		}
	}
	return notes
}

// readAverages takes the averages from an earlier run of the average stage.
func (p *projectRun) readAverages(ctx context.Context) error {
	units, err := p.openStored(p.pass.Averages)
	if err != nil {
		return err
	}
	rows, found := units[unitKey{project: p.project.ID}]
	if !found {
		return fmt.Errorf("%s has no project %d; run stage average too", data.Averages.File(), p.project.ID)
	}
	table, err := rows.OpenGrid(p.project.Grid.Step)
	if err != nil {
		return err
	}
	defer table.Close()

	p.averages.Averages = &fill.Averages{}
	if p.rules.Method == fill.Analog {
		// That method needs to know the homes behind an average, which the file does not tell.
		if err := p.computeAverages(ctx, nil); err != nil {
			return err
		}
	}
	var tasks []task
	for _, m := range p.imputed {
		tasks = append(tasks, func(*scratch) error { return p.readAverage(table, m) })
	}
	return p.crew.run(ctx, tasks)
}

func (p *projectRun) readAverage(table *store.GridReader, m data.Meter) error {
	if !table.Has(m.Columns().Average) {
		return fmt.Errorf("%s: there is no column %s; run stage average too", table.Path(), m.Columns().Average)
	}
	values, err := table.ReadSeries(m.Columns().Average, &store.Column{})
	if err != nil {
		return err
	}
	values = frame.Series{Values: values, Grid: table.Grid}.On(p.project.Grid)
	if computed := p.averages.Averages[m]; computed != nil {
		computed.Values = values
	} else {
		p.averages.Averages[m] = fill.Stored(p.project.Grid, values)
	}
	return nil
}
