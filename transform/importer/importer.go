// Package importer makes or extends a mapped folder from suppliers' files, and
// can also write a plain table. An [Import] says how to read one kind of file.
//
// It reads all files first, keeping their rows per home in a spool, and then
// takes one home at a time to its grid, through quality control and into its table.
package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/ingest"
	"github.com/etd-explorer/etd/data/parallel"
	"github.com/etd-explorer/etd/data/sheet"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform"
)

// Options describes an import. With only Files and Folders.Mapped, it reads the exports that need no configuration.
type Options struct {
	// Files may also be folders and archives.
	Files   []string
	Folders store.Folders
	Imports []Import
	// Clock is that of the mapped folder's stamps; zero stands for the one that it has, or else UTC.
	// Limits are those of the default rules.
	Clock  data.Clock
	Limits data.Limits
	Answers
	// DryRun reports what would happen, and changes nothing.
	DryRun bool
	// OnProgress, if set, is called from one goroutine at a time.
	OnProgress func(transform.Progress)
}

// Policy says what happens when two values for one home, variable and stamp differ.
type Policy string

// The policies. Empty means Refuse.
const (
	Refuse  Policy = "refuse"
	Keep    Policy = "keep"    // the earlier value
	Replace Policy = "replace" // by the later one
)

// UnmarshalText implements encoding.TextUnmarshaler.
func (p *Policy) UnmarshalText(text []byte) error { return data.OneOf(p, text, Refuse, Keep, Replace) } // SHIM

// ErrConflict marks values that disagree, which Refuse lets stop an import.
var ErrConflict = errors.New("conflict")

// conflicts counts those of one variable, and keeps the first few.
type conflicts struct {
	count    int
	examples []string
}

func (c *conflicts) add(example func() string) {
	c.count++
	if c.count <= 3 {
		c.examples = append(c.examples, example())
	}
}

func (j *job) settle(what string, c conflicts) error {
	if c.count == 0 || j.OnConflict == Keep || j.OnConflict == Replace {
		return nil
	}
	return fmt.Errorf("%w: %s, in %s: %s", ErrConflict, what, data.Count(c.count, "value"), strings.Join(c.examples, "; "))
}

// spoolBytes of rows stay in memory.
var spoolBytes = 48 << 20

// job is the state of one call to Run.
type job struct {
	Options
	report *Report
	// deliveries are the sheets that an import took. Readings has how to read their dates, by name, once that is known.
	deliveries []*delivery
	readings   map[string]ingest.DateReading

	staging *store.Staging // nil until something is for the mapped folder
	made    bool           // that folder was not there before
	spool   spool
	homes   []*home
	byKey   map[homeKey]*home
	// namers has a file that gave each home its name.
	namers map[homeKey]*delivery
	books  []*workbook
	tables []*plainTable
	read   []fs.FileInfo // of the files that were taken
}

// Run imports the files. It changes nothing unless all of them can be imported, and never changes the files themselves.
func Run(ctx context.Context, options Options) (*Report, error) {
	start := time.Now()
	readings := map[string]ingest.DateReading{}
	report, err := attempt(ctx, options, readings)
	if errors.Is(err, errReadAgain) {
		report, err = attempt(ctx, options, readings)
	}
	if err != nil {
		return nil, err
	}
	report.finish()
	report.Took = time.Since(start)
	return report, nil
}

// errReadAgain says that only all rows together showed how to read the dates.
var errReadAgain = errors.New("the files changed while they were read")

func attempt(ctx context.Context, options Options, readings map[string]ingest.DateReading) (*Report, error) {
	j := &job{
		Options: options, report: newReport(options.DryRun), readings: readings,
		byKey: map[homeKey]*home{}, namers: map[homeKey]*delivery{},
	}
	defer j.close()
	for i := range j.Imports {
		if err := j.Imports[i].Validate(); err != nil {
			return nil, fmt.Errorf("import %s: %w", j.Imports[i].Name, err)
		}
	}
	if err := j.settleClock(); err != nil {
		return nil, err
	}
	if err := j.readAll(ctx); err != nil {
		return nil, err
	}
	if err := j.checkFlags(); err != nil {
		return nil, err
	}
	if asRead, err := j.settleDates(); err != nil {
		return nil, err
	} else if !asRead {
		return nil, errReadAgain
	}
	if err := j.writeAll(ctx); errors.Is(err, ErrConflict) {
		return nil, fmt.Errorf("%w\nnothing was imported; --on-conflict keep or replace settles it, "+
			"and --home or --supplier names another home", err)
	} else if err != nil {
		return nil, err
	}
	return j.report, nil
}

func (j *job) advance(share float64, activity string) {
	if j.OnProgress != nil {
		j.OnProgress(transform.Progress{Fraction: share, Activity: activity})
	}
}

// mostProblems are told at once.
const mostProblems = 20

// readAll goes on after a bad file, so that one try names them all.
func (j *job) readAll(ctx context.Context) error {
	if at := slices.IndexFunc(j.Files, j.Folders.InMapped); at >= 0 {
		return fmt.Errorf("%s lies in the mapped folder, which an import changes", j.Files[at])
	}
	var problems []error
	err := sheet.Walk(ctx, j.Files, func(file sheet.File) error {
		if j.Folders.InMapped(file.Path) {
			return nil
		}
		err := j.readFile(ctx, file, file.Asked)
		stopsAll := errors.Is(err, store.ErrLocked) || errors.Is(err, errSharded)
		if err == nil || ctx.Err() != nil || stopsAll || len(problems) == mostProblems {
			return err
		}
		problems = append(problems, err)
		return nil
	})
	if err != nil {
		return cmp.Or(ctx.Err(), errors.Join(append(problems, err)...))
	}
	if len(problems)+len(j.report.Files) == 0 {
		return fmt.Errorf("there is no file to import in %s", strings.Join(j.Files, ", "))
	}
	return errors.Join(problems...)
}

const useOtherFolder = "etd import cannot extend that layout, so add the files with etdmap, or name another folder with --mapped"

// errSharded refuses a folder in which a flat table would hide the shards, or be hidden by them.
var errSharded = errors.New("it keeps its homes in shards, as etdmap does since 2026; " + useOtherFolder)

// stage locks the mapped folder.
func (j *job) stage() (err error) {
	if j.staging != nil {
		return nil
	}
	if shards, _ := os.ReadDir(filepath.Join(j.Folders.Mapped, "sharded")); len(shards) > 0 {
		return fmt.Errorf("%s: %w", j.Folders.Mapped, errSharded)
	}
	_, err = os.Stat(j.Folders.Mapped)
	j.made = err != nil
	if j.staging, err = store.StageFolder(j.Folders.Mapped); err == nil {
		j.spool = spool{path: j.staging.SidePath("spool"), budget: spoolBytes}
	}
	return err
}

func (j *job) close() {
	_ = j.spool.close() // closing the staging removes it too
	if j.staging == nil {
		return
	}
	j.staging.Close()
	if j.made && !j.Folders.HasIndex() {
		for _, name := range []string{".etd/lock", ".etd", "."} {
			_ = os.Remove(filepath.Join(j.Folders.Mapped, name)) // only what is empty goes
		}
	}
}

func (j *job) writeAll(ctx context.Context) error {
	for _, table := range j.tables {
		if err := j.prepareTable(table); err != nil {
			return err
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if j.staging != nil {
		if err := j.writeMapped(ctx); err != nil {
			return err
		}
	}
	// Once anything is stored, the rest follows, even if the import is cancelled.
	for _, table := range j.tables {
		if err := j.writeTable(table); err != nil {
			return err
		}
	}
	return nil
}

func (j *job) writeMapped(ctx context.Context) error {
	index, err := j.readIndex()
	if err != nil {
		return err
	}
	if err := j.keepClock(); err != nil {
		return err
	}
	if err := index.identify(j.homes, j.books); err != nil {
		return err
	}
	problems := make([]error, len(j.homes))
	turn := make(chan struct{}, 1)
	var done, failed atomic.Int64
	// Each home in hand takes memory, and beyond a few the disk sets the pace.
	const mostWorkers = 4
	err = parallel.ForEach(ctx, min(runtime.GOMAXPROCS(0), mostWorkers), len(j.homes), func(_, i int) error {
		if failed.Load() >= mostProblems {
			return nil
		}
		if err := j.writeHome(j.homes[i]); err != nil {
			problems[i] = fmt.Errorf("%v: %w", j.homes[i], err)
			failed.Add(1)
		}
		turn <- struct{}{}
		j.advance(0.5+float64(done.Add(1))/float64(2*len(j.homes)), fmt.Sprintf("writing household %d", j.homes[i].id))
		<-turn
		return nil
	})
	if err := cmp.Or(err, errors.Join(problems...)); err != nil {
		return err
	}
	if err := j.spool.close(); err != nil {
		return err
	}
	index.addHomes(j.homes, j.books)
	if err := index.mergeBooks(j.books); err != nil {
		return err
	}
	for _, h := range j.homes {
		if h.grid.Len == 0 {
			j.report.WithoutValues = append(j.report.WithoutValues, h.id)
		}
		switch {
		case h.isNew:
			j.report.Added = append(j.report.Added, h.id)
		case h.changed:
			j.report.Changed = append(j.report.Changed, h.id)
		default:
			j.report.Unchanged = append(j.report.Unchanged, h.id)
		}
	}
	if index.rows == 0 || len(j.books) == 0 && len(j.report.WithoutValues) == len(j.homes) {
		return errors.New("the files have no rows with a value of any home")
	} else if !index.changed && len(j.report.Changed) == 0 {
		return nil
	}
	j.report.Written = append(j.report.Written, j.Folders.Mapped)
	if j.DryRun {
		return nil
	}
	index.fillFrequencies()
	if index.changed {
		err = store.WriteFile(j.staging.Mapped().IndexPath(), index.columns)
	}
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return err
	}
	if err := j.Folders.RecordDecisions(); err != nil {
		return err
	}
	if err := j.staging.RecordImported(j.Folders, j.read); err != nil {
		return err
	}
	return j.staging.Commit()
}
