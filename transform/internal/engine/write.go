package engine

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/dataset"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/internal/faults"
	"github.com/etd-explorer/etd/transform/internal/fill"
	"github.com/etd-explorer/etd/transform/internal/manifest"
	"github.com/etd-explorer/etd/transform/internal/stage"
)

// WarningsFile lists all notes of the last run, among the aggregate folder's side files.
const WarningsFile = "warnings.txt"

// Write stages the outputs, in one pass over the homes for each unbroken range of stages.
func (j *Job) Write(ctx context.Context) (err error) {
	if err := cmp.Or(j.protectFullerOutputs(), j.checkReplaceable()); err != nil {
		return err
	}
	j.manifest.Run++
	j.manifest.Choices = j.request.Choices
	j.warnings, err = store.CreateSink(j.Staging.SidePath(WarningsFile))
	if err != nil {
		return err
	}
	defer j.warnings.Abandon()
	j.notes, err = createSide[Note](j.Staging, notesFile, j.manifest.Run)
	if err != nil {
		return err
	}
	defer j.notes.Abandon()

	for first, last := range unbrokenRanges(j.request.Stages) {
		if first == stage.Aggregate {
			err = j.aggregateAlone(ctx)
		} else {
			err = j.writePass(ctx, first, last, j.request.Intervals)
		}
		if err != nil {
			return err
		}
	}
	j.noteLeftBehind()
	if err := j.enterInputs(); err != nil {
		return err
	}
	if err := errors.Join(j.warnings.Close(), j.notes.Close()); err != nil {
		return err
	}
	return ctx.Err()
}

// unbrokenRanges gives the first and the last of each row of stages that follow each other.
func unbrokenRanges(stages []stage.Stage) iter.Seq2[stage.Stage, stage.Stage] {
	return func(yield func(first, last stage.Stage) bool) {
		start := 0
		for i, s := range stages {
			if slices.Contains(stages, s+1) {
				continue
			}
			if !yield(stages[start], s) {
				return
			}
			start = i + 1
		}
	}
}

// enterInputs puts in the manifest what the combine stage has read.
func (j *Job) enterInputs() (err error) {
	if j.index == nil {
		return nil
	}
	j.manifest.Review = j.request.Settings.Review
	j.manifest.Inputs = j.homes.Whole()
	j.manifest.Clock, err = dataset.Clock(j.request.Folders)
	return err
}

// aggregateAlone is the aggregate stage without the one before, when it has a table to read for each interval.
func (j *Job) aggregateAlone(ctx context.Context) error {
	hasSource := func(interval data.Interval) bool {
		_, found := j.tablePath(interval.Households())
		return found
	}
	if !slices.ContainsFunc(j.request.Intervals, hasSource) {
		_, err := j.needTable(j.request.Intervals[0].Households())
		return err
	}
	for _, interval := range j.request.Intervals {
		var err error
		if hasSource(interval) {
			err = j.writePass(ctx, stage.Aggregate, stage.Aggregate, []data.Interval{interval})
		} else {
			source := interval.Households()
			entry := manifest.Output{Origin: j.manifest.Outputs[source].Origin}
			err = j.dropTable(interval.Projects(), entry, "there is no "+source.File())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// writePass plans a range of stages, and writes the results of each project in turn.
func (j *Job) writePass(ctx context.Context, first, last stage.Stage, intervals []data.Interval) error {
	j.observer.Advance("reading the tables' footers and stamps")
	plan, err := j.plan(ctx, first, last, intervals)
	if err != nil {
		return err
	}
	if err := j.announce(plan); err != nil {
		return err
	}
	var files outputs
	defer files.abandon()
	if err := files.create(j.Staging, &plan.Pass, j.manifest.Run); err != nil {
		return err
	}

	err = j.writeProjects(ctx, &plan.Plan, &files)
	if _, isBadTable := errors.AsType[*fill.HomeError](err); isBadTable {
		j.observer.Advance("looking for other bad tables")
		allFaults := plan.survey.diagnose(ctx, j.request.Workers)
		return cmp.Or(allFaults, err)
	}
	if err != nil {
		return err
	}

	j.observer.Advance("writing to disk")
	if err := files.close(); err != nil {
		return err
	}
	j.noteEmptyIntervals(&plan.Plan)
	return j.enterOutputs(plan, &files)
}

// writeProjects takes each project's results from the last run, from the cluster, or else computes them.
func (j *Job) writeProjects(ctx context.Context, plan *Plan, files *outputs) (err error) {
	earlier := j.openEarlier(&plan.Pass)
	worker := NewWorker(j.request.Workers)
	compute := func(ctx context.Context, project Project) iter.Seq2[Piece, error] {
		return worker.Run(ctx, plan.Pass, project)
	}
	if j.request.Cluster != nil {
		handed, failure := j.handOut(ctx, &plan.Pass, slices.DeleteFunc(slices.Clone(plan.Projects), earlier.has))
		if failure != nil {
			return failure
		}
		defer func() { handed.close(ctx, err == nil) }()
		compute = handed.results
	}

	for _, project := range plan.Projects {
		results := compute(ctx, project)
		if earlier.has(project) {
			results = earlier.results(ctx, project)
			j.Result.Copied++
		}
		for piece, err := range results {
			if err != nil {
				return err
			}
			if err := j.writePiece(project.ID, piece, files); err != nil {
				return err
			}
		}
		if err := files.tables.endProject(); err != nil {
			return err
		}
	}
	return nil
}

func (j *Job) writePiece(project int64, piece Piece, files *outputs) error {
	if err := files.tables.add(project, piece); err != nil {
		return err
	}
	for _, note := range piece.Notes {
		j.note(note)
		if err := j.notes.add(project, note); err != nil {
			return err
		}
	}
	if piece.Quality != nil {
		j.observer.Assess(piece.Quality)
		if err := files.quality.add(project, piece.Quality); err != nil {
			return err
		}
	}
	if piece.Inspection != nil {
		if err := files.inspections.add(project, piece.Inspection); err != nil {
			return err
		}
	}
	if piece.Activity != "" {
		j.observer.Advance(piece.Activity, piece.Done...)
	}
	return nil
}

func (j *Job) enterOutputs(plan *planning, files *outputs) error {
	if plan.Pass.has(stage.Combine) {
		j.Result.Findings = append([]faults.Finding{}, files.inspections.all.Findings...)
		enterRepairs(j.manifest, j.Result.Findings)
		j.manifest.Homes = j.homes // a later pass of this job reads their corrections
	}
	for _, s := range plan.Pass.stages() {
		for _, table := range s.Tables(plan.Pass.Intervals) {
			if err := j.enterOutput(table, plan.origin, files.tables[table]); err != nil {
				return err
			}
		}
	}
	return nil
}

// enterOutput takes a nil file for a table that was not asked for. An earlier one would no longer fit the others.
func (j *Job) enterOutput(table data.Table, origin manifest.Origin, file *tableWriter) error {
	if file == nil {
		return j.dropTable(table, manifest.Output{Origin: origin, IsSkipped: true}, "it is not among the tables to write")
	}
	entry, err := file.describe()
	if err != nil {
		return err
	}
	entry.Origin = origin
	j.manifest.Enter(table, entry)
	j.Result.Tables = append(j.Result.Tables, table)
	j.Result.Bytes += entry.Bytes
	return nil
}

func (j *Job) note(note Note) {
	_, _ = j.warnings.WriteString(data.Printable(note.String()) + "\n") // Close reports a failed write
	j.observer.Note(note)
}

func (j *Job) notef(kind NoteKind, format string, args ...any) {
	j.note(generalNote(kind, format, args...))
}

// noteEmptyIntervals warns only of intervals that were asked for by name.
func (j *Job) noteEmptyIntervals(plan *Plan) {
	if !plan.Pass.has(stage.Resample) || len(j.request.Intervals) == len(data.Intervals()) {
		return
	}
	for _, interval := range plan.Pass.Intervals {
		fits := func(project Project) bool { return plan.Pass.fits(project, interval) }
		if !slices.ContainsFunc(plan.Projects, fits) {
			j.notef(NoteOutputs, "the tables of %s have no rows: no project has a step that fits it", interval)
		}
	}
}
