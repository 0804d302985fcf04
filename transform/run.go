package transform

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/runs"
)

const (
	warningsFile = "warnings.txt"
	runCommand   = "run"
)

// run is the state of one call to Run.
type run struct {
	Options
	staging  *store.Staging
	manifest *manifest
	report   Report
	progress Progress
	entry    *runs.Record
	tally    tally
	warnings *store.Sink
	notes    *sideWriter[Note]
	// project is the one that notes are about, or noProject for those about the run.
	project int64
}

const noProject = math.MinInt64

// Run runs the pipeline. The earlier outputs are replaced only if it succeeds,
// so a run that fails or whose context is cancelled leaves them as they were.
// If household tables are bad, the error names all of them, a line each.
//
// With nothing changed it writes no output. Otherwise it copies the projects
// that did not change from the earlier outputs, which gives the same files.
// Package runs reads what it notes of each run.
func Run(ctx context.Context, options Options) (*Report, error) {
	start := time.Now()
	options, err := options.Resolve()
	if err != nil {
		return nil, err
	}
	r := &run{Options: options.withDefaults(), entry: runs.New(runCommand, options.Environment, Version())}
	err = r.execute(ctx)
	if errors.Is(err, errCannotReuse) {
		r = &run{Options: r.Options, entry: r.entry}
		r.Rerun = true
		err = r.execute(ctx)
	}
	if err != nil {
		return nil, err
	}
	r.report.WarningsPath = r.Folders.SidePath(warningsFile)
	r.report.Took = time.Since(start)
	r.report.Settings = options.DescribeSettings()
	r.report.Remembered = options.Remembered()
	return &r.report, nil
}

func (r *run) execute(ctx context.Context) error {
	r.project = noProject
	for _, stage := range r.Stages {
		r.progress.Stages[stage].Selected = true
	}
	index, err := r.readIndex()
	if err != nil {
		return err
	}
	if r.staging, err = r.Folders.Stage(); err != nil {
		return err
	}
	defer r.staging.Close()
	if r.manifest, err = readManifest(r.Folders); err != nil {
		return err
	}
	r.startRecord(index)
	r.report.UpToDate = r.isUpToDate(index)
	if r.report.UpToDate {
		r.report.Households = len(r.manifest.Households)
		r.report.strays = index.Warnings()
		if err = r.judgeUnchanged(ctx); err == nil {
			return r.keepChoices()
		}
	} else if err = r.stageOutputs(ctx, index); err == nil {
		return r.staging.Commit()
	}
	if err != nil && !errors.Is(err, errCannotReuse) {
		Conclude(r.entry, err)
		_ = r.entry.Write(r.Folders) // the run's own error matters more, and is often the cause of this one
	}
	return err
}

// keepChoices stores those of a run that had nothing else to write.
func (r *run) keepChoices() error {
	if maps.Equal(r.manifest.Choices, r.layers.choices) {
		return nil
	}
	r.manifest.Choices = r.layers.choices
	if err := r.manifest.write(r.staging); err != nil {
		return err
	}
	return r.staging.Commit()
}

func (r *run) stageOutputs(ctx context.Context, index *store.Index) error {
	if err := r.protectFullerOutputs(); err != nil {
		return err
	}
	if err := cmp.Or(r.writeOutputs(ctx, index), ctx.Err()); err != nil {
		return err
	}
	if err := r.judge(ctx); err != nil {
		return err
	}
	r.report.Values = r.tally.values
	r.report.Imputed = r.tally.imputed
	r.report.StillMissing = r.tally.missing
	r.report.Record = r.entry
	r.report.Added = r.tally.added
	r.report.Removed = r.tally.removed
	r.report.RemovedAtImport = r.tally.removedAtImport
	return r.entry.Stage(r.Folders, r.staging)
}

// isUpToDate is false without the combine stage: later stages are run by name to have them run.
func (r *run) isUpToDate(index *store.Index) bool {
	if r.Rerun || index == nil || r.Review != r.manifest.Review {
		return false
	}
	status := r.manifest.status(r.Options, index)
	return !slices.ContainsFunc(r.Stages, func(s Stage) bool { return status.Stages[s] != UpToDate })
}

// readIndex comes before the lock, so that a mistyped folder is not created.
func (r *run) readIndex() (*store.Index, error) {
	if r.Stages[0] == Combine {
		index, err := r.Folders.ReadIndex(r.Review)
		if err != nil {
			return nil, err
		}
		return index, errors.Join(r.Folders.RecordDecisions(), r.Folders.RecordNumbers(r.Review))
	}
	if _, err := os.Stat(r.Folders.Aggregate); err != nil {
		return nil, fmt.Errorf("stage %v reads the files of the stage before it, but there is no folder %s", r.Stages[0], r.Folders.Aggregate)
	}
	return nil, nil //nolint:nilnil // Later stages need no index.
}

func (r *run) writeOutputs(ctx context.Context, index *store.Index) error {
	var err error
	if r.warnings, err = store.CreateSink(r.staging.SidePath(warningsFile)); err != nil {
		return err
	}
	defer r.warnings.Abandon()
	r.manifest.Run++
	r.manifest.Choices = r.layers.choices
	if index != nil {
		if r.manifest.Clock, err = r.Folders.Clock(); err != nil {
			return err
		}
	}
	if r.notes, err = createSide[Note](r.staging, notesFile, r.manifest.Run); err != nil {
		return err
	}
	defer r.notes.Abandon()
	// Each unbroken range of stages is one pass.
	for rest := r.Stages; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n] == rest[n-1]+1 {
			n++
		}
		if err := r.runStages(ctx, rest[0], rest[n-1], index); err != nil {
			return err
		}
		rest = rest[n:]
	}
	r.noteLeftBehind()
	if err := errors.Join(r.warnings.Close(), r.notes.Close()); err != nil {
		return err
	}
	return r.manifest.write(r.staging)
}

func (r *run) runStages(ctx context.Context, first, last Stage, index *store.Index) error {
	if first != Aggregate {
		return r.runPass(ctx, first, last, r.Intervals, index)
	}
	// On its own, aggregate has a table to read for each interval.
	intervals := slices.DeleteFunc(slices.Clone(r.Intervals), func(i data.Interval) bool {
		_, found := r.tablePath(i.Households())
		return !found
	})
	if len(intervals) == 0 {
		return r.missingInput(r.Intervals[0].Households(), Resample)
	}
	for _, interval := range r.Intervals {
		if !slices.Contains(intervals, interval) {
			if err := r.dropTable(interval.Projects(), r.manifest.Outputs[interval.Households()], "there is no "+interval.Households().File()); err != nil {
				return err
			}
		} else if err := r.runPass(ctx, first, last, []data.Interval{interval}, nil); err != nil {
			return err
		}
	}
	return nil
}

// tablePath prefers what this run has already written.
func (r *run) tablePath(table data.Table) (string, bool) {
	if slices.Contains(r.report.Tables, table) {
		return r.staging.TablePath(table), true
	}
	if own := r.manifest.Outputs[table]; own.Run == r.manifest.Run {
		return "", false // this run drops it
	}
	return r.Folders.TablePath(table)
}

func (r *run) missingInput(table data.Table, from Stage) error {
	return fmt.Errorf("%s has no %s; run stage %v first", r.Folders.Aggregate, table.File(), from)
}

// dropTable handles an output that this run has no rows for. An earlier one is
// removed if we wrote it.
func (r *run) dropTable(table data.Table, origin record, reason string) error {
	_, found := r.Folders.TablePath(table)
	if found && r.manifest.Outputs[table].Bytes == 0 {
		r.note(runNote(NoteOutputs, "%s is another program's and was left as it is, although %s", table.File(), reason))
		return nil
	}
	r.record(table, origin, record{})
	if !found {
		return nil
	}
	r.note(runNote(NoteOutputs, "removed %s: %s", table.File(), reason))
	return r.staging.Remove(table)
}

// record enters a table in the manifest, after the tables that it is made from.
func (r *run) record(table data.Table, origin, file record) {
	origin.Run = r.manifest.Run
	origin.Sources = map[data.Table]uint32{}
	origin.Written = file.Written
	origin.Bytes = file.Bytes
	origin.Checksum = file.Checksum
	origin.Footer = file.Footer
	for _, source := range sourcesOf(table) {
		if theirs, ours := r.manifest.Outputs[source]; ours {
			origin.Sources[source] = theirs.Checksum
		}
	}
	if table == data.Default {
		origin.Meters = nil
	}
	if _, resampled := query.IntervalOf(table); !resampled {
		origin.Bins = ""
	}
	r.manifest.Outputs[table] = origin
}

func (r *run) protectFullerOutputs() error {
	if r.Force || len(r.Meters) == data.NumMeters || !slices.Contains(r.Stages, Average) && !slices.Contains(r.Stages, Impute) {
		return nil
	}
	for _, stage := range r.Stages {
		for _, table := range stage.Tables(r.Intervals) {
			_, found := r.Folders.TablePath(table)
			lost := func(m data.Meter) bool { return !slices.Contains(r.Meters, m) }
			if found && stage != Combine && slices.ContainsFunc(selected(data.Meters(), r.manifest.Outputs[table].Meters), lost) {
				return fmt.Errorf("%s covers more meters than this selection; use --force to replace it, or --aggregate to write elsewhere", table.File())
			}
		}
	}
	return nil
}

// noteLeftBehind warns of outputs that no longer follow from the ones before them.
func (r *run) noteLeftBehind() {
	for _, stage := range Stages() {
		var behind []data.Table
		for _, table := range stage.Tables(data.Intervals()) {
			if _, found := r.tablePath(table); found && r.manifest.isBehind(table) {
				behind = append(behind, table)
			}
		}
		if len(behind) > 0 {
			r.note(runNote(NoteOutputs, "out of date until stage %v runs on the new files: %s", stage, data.List(behind)))
		}
	}
}

func (r *run) note(notes ...Note) {
	for _, n := range notes {
		r.report.add(n)
		// Close reports a failed write.
		if r.project != noProject {
			_ = r.notes.add(r.project, n)
		}
		_, _ = r.warnings.WriteString(data.Printable(n.String()) + "\n")
		if r.OnNote != nil {
			r.OnNote(n)
		}
	}
}

// advance counts one household as done in some stages.
func (r *run) advance(activity string, stages ...Stage) {
	for _, stage := range stages {
		p := &r.progress.Stages[stage]
		p.Done++
		if p.Done == p.Total {
			r.entry.Stamp(stage.String())
		}
	}
	r.progress.Activity = activity
	r.progress.updateFraction()
	if r.OnProgress != nil {
		r.OnProgress(r.progress)
	}
}
