package engine

import (
	"context"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/internal/coverage"
	"github.com/etd-explorer/etd/transform/internal/fill"
	"github.com/etd-explorer/etd/transform/internal/manifest"
	"github.com/etd-explorer/etd/transform/internal/stage"
)

// A batch is some projects that one machine computes. Each try writes to a folder of its own, and renames that when
// it is whole. So the first to finish counts, and one that comes late has nothing to overwrite. Only the same
// version of etd reads these files, so they have no format number.

// ErrRefused marks a batch that no further try would get done.
var ErrRefused = errors.New("the worker refuses the job")

const (
	accountFile = "account.gob"
	// batchRun stands in the names of a batch's parts. They get their run's number with the commit.
	batchRun = 0
)

func planPath(folder string, number int) string { return batchPath(folder, number) + ".json" }

func batchPath(folder string, number int) string {
	return filepath.Join(folder, fmt.Sprintf("batch-%d", number))
}

func isDone(folder string, number int) bool {
	_, err := os.Stat(batchPath(folder, number))
	return err == nil
}

// account is all of a batch's results but the rows.
type account struct {
	Parts   map[data.Table][]manifest.Part
	Remarks map[int64][]remark // by project
	// Fault, if set, is why the table of BadHome stopped the batch.
	// It can quote readings, so it goes by the shared folder and not by the scheduler.
	Fault   string
	BadHome int64
}

// remark is a [Piece] without its rows.
type remark struct {
	Notes      []Note
	Quality    *coverage.Household
	Inspection *Inspection
	Done       []stage.Stage
	Activity   string
}

// ComputeBatch computes a batch of an order's folder, unless it is done. It touches nothing outside root.
func (w *Worker) ComputeBatch(ctx context.Context, root, folder string, number int) error {
	plan, err := readPlan(root, folder, number)
	if err != nil || isDone(folder, number) {
		return err
	}
	// This fails if the order is gone, where making all folders on the way would bring it back.
	private, err := os.MkdirTemp(folder, "try-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(private)
	// A temporary folder is for its owner alone, and the results are for another user's process.
	try := filepath.Join(private, "results")
	if err := store.AddFolder(try); err != nil {
		return err
	}

	results, err := w.writeParts(ctx, plan, try)
	if bad, isBadTable := errors.AsType[*fill.HomeError](err); isBadTable && ctx.Err() == nil {
		results = account{Fault: bad.Err.Error(), BadHome: bad.ID}
	} else if err != nil {
		return err
	}
	if err := results.write(filepath.Join(try, accountFile)); err != nil {
		return err
	}
	if err := store.SyncFolder(try); err != nil {
		return err
	}
	if err := os.Rename(try, batchPath(folder, number)); err != nil && !isDone(folder, number) {
		return err
	}
	return store.SyncFolder(folder)
}

// readPlan refuses one that would have the worker read or write outside root.
func readPlan(root, folder string, number int) (*Plan, error) {
	outside := fmt.Errorf("%w: it has files outside the worker's folder %s", ErrRefused, root)
	path := planPath(folder, number)
	if !filepath.IsAbs(folder) || !store.Within(folder, root) || !store.Within(path, root) {
		return nil, outside
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("%w: %w; the run was cancelled, or the worker does not see that folder", ErrRefused, err)
	}
	var plan Plan
	if err := json.Unmarshal(content, &plan); err != nil || !plan.Pass.canBeHandedOut() {
		return nil, fmt.Errorf("%w: %s is no plan", ErrRefused, path)
	}
	isOutside := func(file string) bool { return !store.Within(file, root) }
	for _, project := range plan.Projects {
		if slices.ContainsFunc(project.Homes, func(h Home) bool { return slices.ContainsFunc(h.Files, isOutside) }) {
			return nil, outside
		}
	}
	return &plan, nil
}

// canBeHandedOut says that a pass reads only the homes' own files, and writes only outputs.
func (p *Pass) canBeHandedOut() bool {
	isOther := func(table Table) bool { return !slices.Contains(stage.AllTables(), table.Name) }
	return p.First == stage.Combine && p.Source == "" && p.Averages == "" && !slices.ContainsFunc(p.Tables, isOther)
}

func (w *Worker) writeParts(ctx context.Context, plan *Plan, folder string) (account, error) {
	results := account{Parts: map[data.Table][]manifest.Part{}, Remarks: map[int64][]remark{}}
	tables := newTableWriters(folder, plan.Pass.Tables, data.Parts, batchRun)
	defer tables.abandon()
	for _, project := range plan.Projects {
		for piece, err := range w.Run(ctx, plan.Pass, project) {
			if err != nil {
				return results, err
			}
			if err := tables.add(project.ID, piece); err != nil {
				return results, err
			}
			results.Remarks[project.ID] = append(results.Remarks[project.ID], remark{
				Notes:      piece.Notes,
				Quality:    piece.Quality,
				Inspection: piece.Inspection,
				Done:       piece.Done,
				Activity:   piece.Activity,
			})
		}
		if err := tables.endProject(); err != nil {
			return results, err
		}
	}
	if err := tables.close(); err != nil {
		return results, err
	}
	for name, table := range tables {
		results.Parts[name] = table.parts
	}
	return results, nil
}

func (a account) write(path string) error {
	sink, err := store.CreateSink(path)
	if err != nil {
		return err
	}
	defer sink.Abandon()
	if err := gob.NewEncoder(sink).Encode(a); err != nil {
		return err
	}
	return sink.Close()
}

// finishedBatch is a batch as the job that handed it out reads it.
type finishedBatch struct {
	number  int
	remarks map[int64][]remark
	rows    storedRows
}

// openBatch removes results that it cannot use, so that the next run has them made again.
func openBatch(folder string, number int, pass *Pass, workers int) (*finishedBatch, error) {
	path := batchPath(folder, number)
	discard := func(err error) error {
		if err != nil {
			_ = os.RemoveAll(path) // else the next run fails on it too, and tries again
		}
		return err
	}
	results, err := readAccount(filepath.Join(path, accountFile))
	if err != nil {
		return nil, discard(err)
	}
	if results.Fault != "" {
		return nil, discard(fill.Blame(results.BadHome, errors.New(results.Fault)))
	}

	batch := &finishedBatch{number: number, remarks: results.Remarks, rows: storedRows{workers: workers, blame: discard}}
	for _, table := range pass.Tables {
		links := linksIn(filepath.Join(path, table.Name.File()), table.Name, results.Parts[table.Name], batchRun)
		for _, link := range slices.Concat(slices.Collect(maps.Values(links))...) {
			if info, err := os.Stat(link.Path); err != nil || info.Size() != link.Part.Bytes {
				return nil, discard(fmt.Errorf("%s: %w; run again to have it made anew", link.Path, store.ErrDamaged))
			}
		}
		stored := storedTable{Table: table, parts: links, canLink: pass.Settings.Layout == data.Parts}
		batch.rows.tables = append(batch.rows.tables, stored)
	}
	return batch, nil
}

func readAccount(path string) (results account, err error) {
	file, err := os.Open(path)
	if err != nil {
		return results, err
	}
	defer file.Close()
	if err := gob.NewDecoder(file).Decode(&results); err != nil {
		return results, fmt.Errorf("%s: %w", path, err)
	}
	return results, nil
}

func (b *finishedBatch) give(ctx context.Context, project int64, give func(Piece) error) error {
	if err := b.rows.give(ctx, project, give); err != nil {
		return err
	}
	for _, r := range b.remarks[project] {
		piece := Piece{Notes: r.Notes, Quality: r.Quality, Inspection: r.Inspection, Done: r.Done, Activity: r.Activity}
		if err := give(piece); err != nil {
			return err
		}
	}
	return nil
}
