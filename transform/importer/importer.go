package importer

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/ingest"
	"github.com/etd-explorer/etd/data/parallel"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform"
)

// Options describes an import. With only Files and Folders.Mapped, it reads the exports that need no configuration.
type Options struct {
	// Files may also be folders and archives.
	Files []string
	// Folders has the mapped folder to write, and the aggregate folder that gets the import's record, if any.
	Folders store.Folders
	Imports []Import
	// Clock is that of the mapped folder's stamps. Zero stands for the one that it has, or else UTC.
	Clock data.Clock
	// Limits are those of the default rules.
	Limits data.Limits
	Answers
	// Streams describes those of the Files that are cut from a stream, by their path.
	Streams map[string]*Stream
	// AsksWhose makes a [Question] of files that may be of a dataset's only home. Without it they are a second home.
	AsksWhose bool
	// DryRun reports what would happen, and changes nothing.
	DryRun bool
	// OnProgress, if set, is called from one goroutine at a time.
	OnProgress func(transform.Progress)
}

// Run imports the files. It changes nothing unless all of them can be imported, and never changes the files themselves.
// The error is a [*Question] or an [ErrConflict] if [Answers] can settle it.
// After a conflict there is a report too, which tells only what the delivery would have changed.
func Run(ctx context.Context, options Options) (*Report, error) {
	start := time.Now()
	recorder := newRecorder(&options)
	j := newJob(options, recorder)
	err := j.run(ctx)
	if errors.Is(err, errMisread) {
		again := newJob(options, recorder)
		for _, in := range j.inputs {
			again.settledDates[in.name] = in.Dates
		}
		j = again
		err = j.run(ctx)
	}
	if errors.Is(err, ErrConflict) {
		report := j.report.refused()
		recorder.fail(err, report)
		return report, j.explainConflict(err)
	}
	if err != nil {
		recorder.fail(err, nil)
		return nil, err
	}
	j.report.finish()
	j.listOverlaidCorrections()
	recorder.succeed(j.report)
	j.report.Took = time.Since(start)
	return j.report, nil
}

// job is one attempt at an import.
type job struct {
	Options
	report   *Report
	recorder *recorder
	// settledDates has those of an earlier attempt, by the name of their input.
	settledDates map[string]*ingest.Dates
	// policies has those of the homes that were given their own.
	policies map[int64]Policy

	// Reading gives the fields that follow.

	inputs []*input
	// files are those that had an input or a list.
	files []fs.FileInfo
	homes []*home
	byKey map[homeKey]*home
	// namers has an input whose file gave each home its name.
	namers map[homeKey]*input
	spool  spool
	lists  []*homeList
	tables []*plainTable

	// staging is nil until something is for the mapped folder. MadeFolder says that that was not there before.
	staging    *store.Staging
	madeFolder bool
}

func newJob(options Options, recorder *recorder) *job {
	return &job{
		Options:      options,
		report:       newReport(options.DryRun),
		recorder:     recorder,
		settledDates: map[string]*ingest.Dates{},
		policies:     map[int64]Policy{},
		byKey:        map[homeKey]*home{},
		namers:       map[homeKey]*input{},
	}
}

func (j *job) run(ctx context.Context) error {
	defer j.unstage()
	for i := range j.Imports {
		if err := j.Imports[i].Validate(); err != nil {
			return fmt.Errorf("import %s: %w", j.Imports[i].Name, err)
		}
	}
	if err := j.settleClock(); err != nil {
		return err
	}
	if err := j.readAll(ctx); err != nil {
		return err
	}
	if err := j.checkAnswers(); err != nil {
		return err
	}
	if err := j.settleDates(); err != nil {
		return err
	}
	return j.writeAll(ctx)
}

// checkAnswers refuses those that no file has a use for.
func (j *job) checkAnswers() error {
	if j.staging == nil && j.Home+j.Project+j.Supplier != "" {
		return fmt.Errorf("--home, --supplier-project and --supplier do nothing, "+
			"since import %s writes a plain table", j.tables[0].Name)
	}
	numbersTariffs := func(in *input) bool { return in.NumberedTariffs }
	if j.LowTariff != "" && !slices.ContainsFunc(j.inputs, numbersTariffs) {
		return fmt.Errorf("--%s does nothing, since no file is read as HomeWizard or DSMR-reader", LowTariffFlag)
	}
	return nil
}

// writeAll checks everything before it stores anything.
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

// writeMapped is phases 2 to 7.
func (j *job) writeMapped(ctx context.Context) error {
	index, err := j.readIndex()
	if err != nil {
		return err
	}
	if err := j.keepClock(); err != nil {
		return err
	}
	if err := index.identify(j.homes, j.lists); err != nil {
		return err
	}
	if err := index.doubtSecondHome(); err != nil {
		return err
	}
	if err := j.settlePolicies(index); err != nil {
		return err
	}
	err = j.stageHomes(ctx)
	if err == nil || errors.Is(err, ErrConflict) {
		index.reportAbsent()
	}
	if err != nil {
		return err
	}
	return j.commit(ctx, index)
}

// mostProblems are told at once.
const mostProblems = 20

// stageHomes goes on after a bad home, so that one try names them all.
func (j *job) stageHomes(ctx context.Context) error {
	// Each home in hand takes memory, and beyond a few the disk sets the pace.
	const mostWorkers = 4
	// A home with this many values fills the heap, which must then not double before its garbage goes.
	const manyValues = 4_000_000
	const tightPercent = 10
	if slices.ContainsFunc(j.homes, func(h *home) bool { return h.values > manyValues }) {
		defer debug.SetGCPercent(debug.SetGCPercent(tightPercent))
		runtime.GC()
	}
	problems := make([]error, len(j.homes))
	var failed atomic.Int64
	var progress sync.Mutex
	done := 0
	err := parallel.ForEach(ctx, min(runtime.GOMAXPROCS(0), mostWorkers), len(j.homes), func(_, i int) error {
		h := j.homes[i]
		if failed.Load() >= mostProblems {
			return nil
		}
		if err := j.stageHome(h); err != nil {
			problems[i] = fmt.Errorf("%v: %w", h, err)
			h.inConflict = errors.Is(err, ErrConflict)
		}
		// Conflicts do not stop the search, since their refusal tells what the whole delivery brings.
		if problems[i] != nil && !h.inConflict {
			failed.Add(1)
		}
		progress.Lock()
		defer progress.Unlock()
		done++
		share := float64(done) / float64(len(j.homes))
		j.advance(readingShare+share*(1-readingShare), fmt.Sprintf("writing household %d", h.id))
		return nil
	})
	if err != nil {
		return err
	}
	return joinFirst(problems)
}

// joinFirst tells as many problems as can be read, and counts the others.
func joinFirst(problems []error) error {
	problems = slices.DeleteFunc(problems, func(err error) bool { return err == nil })
	if more := len(problems) - mostProblems; more > 0 {
		problems = append(problems[:mostProblems], fmt.Errorf("and %d more", more))
	}
	return errors.Join(problems...)
}

// readingShare is about the part of an import's time that reading takes.
const readingShare = 0.5

func (j *job) advance(share float64, activity string) {
	if j.OnProgress != nil {
		j.OnProgress(transform.Progress{Fraction: share, Activity: activity})
	}
}
