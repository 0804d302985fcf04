package transform

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
)

const warningsFile = "warnings.txt"

// run is the state of one call to Run.
type run struct {
	Options
	staging  *store.Staging
	manifest *manifest
	report   Report
	progress Progress
	warnings *bufio.Writer
}

// Run runs the pipeline. The earlier outputs are replaced only if it succeeds,
// so a run that fails or whose context is cancelled leaves them as they were.
// If household tables are bad, the error names all of them, a line each.
func Run(ctx context.Context, options Options) (*Report, error) {
	start := time.Now()
	if err := options.Validate(); err != nil {
		return nil, err
	}
	r := &run{Options: options.withDefaults()}
	for _, stage := range r.Stages {
		r.progress.Stages[stage].Selected = true
	}
	index, err := r.readIndex()
	if err != nil {
		return nil, err
	}
	if r.staging, err = r.Folders.Stage(); err != nil {
		return nil, err
	}
	defer r.staging.Close()
	if r.manifest, err = readManifest(r.Folders); err != nil {
		return nil, err
	}
	if err := r.protectFullerOutputs(); err != nil {
		return nil, err
	}
	if err := r.writeOutputs(ctx, index); err != nil {
		return nil, err
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if err := r.staging.Commit(); err != nil {
		return nil, err
	}
	r.report.WarningsPath, r.report.Took = r.Folders.SidePath(warningsFile), time.Since(start)
	return &r.report, nil
}

// readIndex comes before the lock, so that a mistyped folder is not created.
func (r *run) readIndex() (*store.Index, error) {
	if r.Stages[0] == Combine {
		return r.Folders.ReadIndex(r.Review)
	}
	if _, err := os.Stat(r.Folders.Aggregate); err != nil {
		return nil, fmt.Errorf("stage %v reads the files of the stage before it, but there is no folder %s", r.Stages[0], r.Folders.Aggregate)
	}
	return nil, nil //nolint:nilnil // Later stages need no index.
}

func (r *run) writeOutputs(ctx context.Context, index *store.Index) error {
	warnings, err := os.Create(r.staging.SidePath(warningsFile))
	if err != nil {
		return err
	}
	defer warnings.Close()
	r.warnings = bufio.NewWriter(warnings)
	r.manifest.Run++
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
	if len(r.report.Tables) == 0 {
		return fmt.Errorf("nothing to write: no project's step fits the intervals %v", r.Intervals)
	}
	r.noteLeftBehind()
	return errors.Join(r.warnings.Flush(), warnings.Close(), r.manifest.write(r.staging))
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
			if err := r.dropTable(interval.Projects(), "there is no "+interval.Households().File()); err != nil {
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
	return r.Folders.TablePath(table)
}

func (r *run) missingInput(table data.Table, from Stage) error {
	return fmt.Errorf("%s has no %s; run stage %v first", r.Folders.Aggregate, table.File(), from)
}

// dropTable handles an output that this run has no rows for. An earlier one is
// removed if we wrote it.
func (r *run) dropTable(table data.Table, reason string) error {
	if _, ours := r.manifest.Outputs[table]; ours {
		delete(r.manifest.Outputs, table)
		r.note(runNote(NoteOutputs, "removed %s: %s", table.File(), reason))
		return r.staging.Remove(table)
	}
	if _, found := r.Folders.TablePath(table); found {
		r.note(runNote(NoteOutputs, "%s is another program's and was left as it is, although %s", table.File(), reason))
	}
	return nil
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
			r.note(runNote(NoteOutputs, "out of date until stage %v runs on the new files: %s", stage, joinAll(behind)))
		}
	}
}

func (r *run) note(notes ...Note) {
	for _, n := range notes {
		r.report.add(n)
		// Flush reports a failed write.
		_, _ = r.warnings.WriteString(data.Printable(n.String()) + "\n")
		if r.OnNote != nil {
			r.OnNote(n)
		}
	}
}

// advance counts one household as done in some stages.
func (r *run) advance(activity string, stages ...Stage) {
	for _, stage := range stages {
		r.progress.Stages[stage].Done++
	}
	r.progress.Activity = activity
	r.progress.updateFraction()
	if r.OnProgress != nil {
		r.OnProgress(r.progress)
	}
}
