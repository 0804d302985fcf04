package engine

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/cache"
	"github.com/etd-explorer/etd/data/parallel"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/internal/correct"
	"github.com/etd-explorer/etd/transform/internal/coverage"
	"github.com/etd-explorer/etd/transform/internal/faults"
	"github.com/etd-explorer/etd/transform/internal/fill"
	"github.com/etd-explorer/etd/transform/internal/group"
	"github.com/etd-explorer/etd/transform/internal/manifest"
	"github.com/etd-explorer/etd/transform/internal/stage"
)

// Piece is some of a project's results. The worker does not touch it again, so it can be written meanwhile.
type Piece struct {
	Groups []RowGroup
	// Spent are chunks that nothing needs once the groups are written.
	Spent []*store.Chunk
	// Links are tables of which the project's rows are in a part already.
	Links []Link
	Notes []Note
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

// Link is a project's part of a table, with the very columns that the pass gives that table.
type Link struct {
	Table data.Table
	Path  string
	Part  manifest.Part
}

// A Worker runs projects, one at a time. All that it carries from one to the next is memory and footers.
//
// It has a few homes in memory, each in a lane. They take turns to add to the project's sums, which thus
// see them in the same order whatever the number of cores, and the files are the same to the byte.
type Worker struct {
	// crew is for the work on a project as a whole.
	crew     crew
	lanes    []*lane
	averager fill.Averager
	totals   totals
	// stamps are those of the homes, and labels those of their intervals.
	stamps, labels store.StampChunks
	// stored has the outputs that passes read, by path.
	stored map[string]map[unitKey]store.Rows
}

type unitKey struct{ project, home int64 }

// NewWorker returns one that computes on a number of goroutines.
func NewWorker(goroutines int) *Worker {
	return &Worker{
		crew:   make(crew, goroutines),
		totals: totals{means: map[data.Interval][]group.Mean{}},
		stored: map[string]map[unitKey]store.Rows{},
	}
}

// Run takes one project through the stages of a pass, and gives its results in the order of the files.
// It fails with a [fill.HomeError] if a home's table is bad, or is not the one that was planned.
func (w *Worker) Run(ctx context.Context, pass Pass, project Project) iter.Seq2[Piece, error] {
	return sequence(func(give func(Piece) error) error {
		lanes := w.lanesFor(project)
		p := &projectRun{
			Worker:    w,
			pass:      &pass,
			project:   project,
			rules:     pass.Settings.Rules(len(lanes[0].crew)),
			footers:   cache.New(footerBytes),
			imputed:   pass.imputed(),
			resampled: pass.resampled(),
			give:      give,
			sound:     make([]fill.Sound, len(project.Homes)),
		}
		p.project.Homes = slices.Clone(project.Homes) // they get their repairs
		return p.run(parallel.WithCores(ctx, len(w.crew)))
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

	footers *cache.Cache
	// sketches has a place for each home, from when the first is inspected.
	sketches []*faults.Sketch
	// sound has, for each home, the meters that need not be judged again when they are filled.
	sound    []fill.Sound
	findings []faults.Finding
	averages projectAverages
}

func (p *projectRun) run(ctx context.Context) error {
	if err := p.openSource(); err != nil {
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
	if err := p.startTotals(ctx); err != nil {
		return err
	}
	err := parallel.InOrder(ctx, len(p.lanes), len(p.project.Homes), p.runHome, func(i int, piece Piece) error {
		if piece.Quality != nil {
			p.addSummaries(&piece, piece.Quality)
		}
		piece.Done = stages
		piece.Activity = fmt.Sprintf("project %d, household %d", p.project.ID, p.project.Homes[i].ID)
		return p.give(piece)
	})
	if err != nil {
		return err
	}
	piece, err := p.finishTotals(ctx)
	if err != nil {
		return err
	}
	return p.give(piece)
}

// footerBytes holds those of a project of a few thousand homes, which are then read only once.
const footerBytes = 64 << 20

func (p *projectRun) openSource() (err error) {
	if p.pass.Source != "" {
		_, err = p.openStored(p.pass.Source)
	}
	return err
}

// rowsOf reads a home's footers, and makes sure that its table is the one that was planned.
func (p *projectRun) rowsOf(home *Home) (store.Rows, error) {
	if p.pass.Source != "" {
		rows, found := p.stored[p.pass.Source][unitKey{project: p.project.ID, home: home.ID}]
		if !found || home.OnGrid && rows.Len() != home.Stored.Len {
			return rows, fmt.Errorf("%s: %w", p.pass.Source, store.ErrChanged)
		}
		return rows, nil
	}
	return cache.Get(p.footers, home.ID, func() (store.Rows, int, error) {
		rows, err := store.OpenFiles(home.Files)
		if err == nil && !home.Input.Again(home.Files).SameContent(home.Input) {
			err = fmt.Errorf("%s: %w", home.Files[0], store.ErrChanged)
		}
		return rows, rows.FooterBytes(), err
	})
}

// open returns a home's table with the corrections that it has by then.
func (p *projectRun) open(home *Home) (correct.Table, error) {
	rows, err := p.rowsOf(home)
	if err != nil {
		return correct.Table{}, err
	}
	return home.open(rows)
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

// addGroup adds a row group to a piece, if the pass writes the table.
func (p *projectRun) addGroup(piece *Piece, name data.Table, set *chunkSet) {
	piece.Spent = append(piece.Spent, set.own...)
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
