package engine

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/parallel"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/internal/coverage"
	"github.com/etd-explorer/etd/transform/internal/faults"
	"github.com/etd-explorer/etd/transform/internal/fill"
	"github.com/etd-explorer/etd/transform/internal/group"
	"github.com/etd-explorer/etd/transform/internal/impute"
	"github.com/etd-explorer/etd/transform/internal/stage"
)

// Piece is some of a project's results. The worker does not touch it again, so it can be written meanwhile.
type Piece struct {
	Groups []RowGroup
	Notes  []Note
	// Quality is that of a home that was imputed, or nil.
	Quality *coverage.Household
	// Inspection is that of the project, in one piece of a pass that reads the mapped folder.
	Inspection *Inspection
	// Done lists the stages that one more home has been through, and Activity says that in a few words.
	Done     []stage.Stage
	Activity string
}

// RowGroup has a chunk for each field of one of the pass's tables.
type RowGroup struct {
	Table  data.Table
	Chunks []*store.Chunk
}

// A Worker runs projects, one at a time. All that it carries from one to the next is memory and footers.
//
// It has one home in memory, whose columns are the parallel tasks. Each sum over homes thus
// sees them in the same order whatever the number of cores, and the files are the same to the byte.
type Worker struct {
	scratch   []scratch // per goroutine
	inspector fill.Inspector
	averager  fill.Averager
	filling   fill.Home
	totals    totals
	diffs     [data.NumMeters][]float64 // those read from a source that is filled already
	derived   [data.NumDerived][]float64
	// stamps are those of the homes, and labels those of their intervals.
	stamps, labels stampChunks
	// stored has the outputs that passes read, by path.
	stored map[string]map[unitKey]store.Rows
}

// scratch is a goroutine's memory, which holds nothing between tasks.
type scratch struct {
	delivered     fill.Delivered
	gaps          []impute.Gap
	column, other store.Column
	values        []float64
}

type unitKey struct{ project, home int64 }

// NewWorker returns one that computes on a number of goroutines.
func NewWorker(goroutines int) *Worker {
	return &Worker{
		scratch: make([]scratch, goroutines),
		totals:  totals{means: map[data.Interval][]group.Mean{}},
		stamps:  stampChunks{},
		labels:  stampChunks{},
		stored:  map[string]map[unitKey]store.Rows{},
	}
}

// errNoTaker ends a project whose pieces are no longer wanted.
var errNoTaker = errors.New("the loop over the pieces has ended")

// pieces turns a function that gives pieces into a sequence of them, which ends after the first error.
func pieces(produce func(give func(Piece) error) error) iter.Seq2[Piece, error] {
	return func(yield func(Piece, error) bool) {
		err := produce(func(piece Piece) error {
			if !yield(piece, nil) {
				return errNoTaker
			}
			return nil
		})
		if err != nil && !errors.Is(err, errNoTaker) {
			yield(Piece{}, err)
		}
	}
}

// Run takes one project through the stages of a pass, and gives its results in the order of the files.
// It fails with a [fill.HomeError] if a home's table is bad, or is not the one that was planned.
func (w *Worker) Run(ctx context.Context, pass Pass, project Project) iter.Seq2[Piece, error] {
	return pieces(func(give func(Piece) error) error {
		p := &projectRun{
			Worker:    w,
			pass:      &pass,
			project:   project,
			rules:     pass.Settings.Rules(len(w.scratch)),
			imputed:   pass.imputed(),
			resampled: pass.resampled(),
			give:      give,
		}
		p.project.Homes = slices.Clone(project.Homes) // they get their repairs
		return p.run(ctx)
	})
}

// projectRun is the state of one call to [Worker.Run].
type projectRun struct {
	*Worker
	pass      *Pass
	project   Project
	rules     fill.Rules
	imputed   []data.Meter
	resampled []string
	give      func(Piece) error

	rows     []store.Rows // of each home
	sketches []*faults.Sketch
	findings []faults.Finding
	averages projectAverages
}

func (p *projectRun) run(ctx context.Context) error {
	if err := p.openHomes(ctx); err != nil {
		return err
	}
	if p.pass.has(stage.Average) {
		if err := p.average(ctx); err != nil {
			return err
		}
	} else if p.pass.has(stage.Impute) {
		if err := p.readAverages(ctx); err != nil {
			return err
		}
	}
	if p.pass.has(stage.Combine) {
		if err := p.inspect(ctx); err != nil {
			return err
		}
	}

	stages := slices.DeleteFunc(p.pass.stages(), func(s stage.Stage) bool { return s == stage.Average })
	if len(stages) == 0 {
		return nil
	}
	p.startTotals()
	for i, home := range p.project.Homes {
		piece, err := p.runHome(ctx, home, p.rows[i])
		if err != nil {
			return fill.Blame(home.ID, err)
		}
		piece.Done = stages
		piece.Activity = fmt.Sprintf("project %d, household %d", p.project.ID, home.ID)
		if err := p.give(piece); err != nil {
			return err
		}
	}
	piece, err := p.finishTotals(ctx)
	if err != nil {
		return err
	}
	return p.give(piece)
}

// openHomes reads the footers, and makes sure that the tables are those that were planned.
func (p *projectRun) openHomes(ctx context.Context) error {
	homes := p.project.Homes
	p.rows = make([]store.Rows, len(homes))
	if p.pass.Source != "" {
		return p.findStoredHomes()
	}
	return parallel.ForEach(ctx, len(p.scratch), len(homes), func(_, i int) (err error) {
		home := homes[i]
		p.rows[i], err = store.OpenFiles(home.Files)
		if err == nil && !home.Input.Again(home.Files).SameContent(home.Input) {
			err = fmt.Errorf("%s: %w", home.Files[0], store.ErrChanged)
		}
		return fill.Blame(home.ID, err)
	})
}

func (p *projectRun) findStoredHomes() error {
	units, err := p.openStored(p.pass.Source)
	if err != nil {
		return err
	}
	for i, home := range p.project.Homes {
		rows, found := units[unitKey{project: p.project.ID, home: home.ID}]
		if !found || home.OnGrid && rows.Len() != home.Stored.Len {
			return fmt.Errorf("%s: %w", p.pass.Source, store.ErrChanged)
		}
		p.rows[i] = rows
	}
	return nil
}

// openStored finds the projects and the homes in an output, once.
func (w *Worker) openStored(path string) (map[unitKey]store.Rows, error) {
	if known, found := w.stored[path]; found {
		return known, nil
	}
	units, err := store.Folders{}.OpenOutput(path)
	if err != nil {
		return nil, err
	}
	w.stored[path] = make(map[unitKey]store.Rows, len(units))
	for _, unit := range units {
		w.stored[path][unitKey{project: unit.Project, home: unit.Household}] = unit.Rows
	}
	return w.stored[path], nil
}

// task is a part of the work that can run beside others, in its goroutine's memory.
type task func(*scratch) error

func (w *Worker) runTasks(ctx context.Context, tasks []task) error {
	return parallel.ForEach(ctx, len(w.scratch), len(tasks), func(goroutine, i int) error {
		return tasks[i](&w.scratch[goroutine])
	})
}

// addGroup adds a row group to a piece, if the pass writes the table.
func (p *projectRun) addGroup(piece *Piece, name data.Table, set *chunkSet) {
	table, isWritten := p.pass.table(name)
	if !isWritten {
		return
	}
	chunks := make([]*store.Chunk, len(table.Fields))
	for i, field := range table.Fields {
		chunks[i] = set.get(field.Name)
	}
	piece.Groups = append(piece.Groups, RowGroup{Table: name, Chunks: chunks})
}
