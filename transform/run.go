package transform

import (
	"context"
	"errors"
	"time"

	"github.com/etd-explorer/etd/transform/internal/coverage"
	"github.com/etd-explorer/etd/transform/internal/engine"
	"github.com/etd-explorer/etd/transform/runs"
)

// run is one attempt at a run. It observes the engine's job, and judges and records it.
type run struct {
	options Options
	request engine.Request
	job     *engine.Job

	report   Report
	record   *runs.Record
	progress Progress
	tally    tally
}

// Run runs the pipeline. The earlier outputs are replaced only if it succeeds,
// so a run that fails or whose context is cancelled leaves them as they were.
// If homes' tables are bad, the error names all of them, a line each.
//
// With nothing changed it writes no output. Otherwise it copies the projects
// that did not change from the earlier outputs, which gives the same files.
// Package runs reads the record that it leaves.
func Run(ctx context.Context, options Options) (*Report, error) {
	options, err := options.Resolve()
	if err != nil {
		return nil, err
	}
	record := runs.New(runs.RunCommand, options.Environment, Version())
	report, err := attempt(ctx, options, record)
	if errors.Is(err, engine.ErrCannotReuse) {
		options.Rerun = true
		report, err = attempt(ctx, options, record)
	}
	took := time.Since(record.Started)
	var untracked error
	if options.Track != nil && record.Number > 0 && ctx.Err() == nil {
		untracked = options.Track(ctx, options.Folders)
	}
	if err != nil {
		return nil, err
	}
	report.TrackingError = untracked
	report.WarningsPath = options.Folders.SidePath(engine.WarningsFile)
	report.Settings = options.DescribeSettings()
	report.Remembered = options.Remembered()
	report.Took = took
	return report, nil
}

func attempt(ctx context.Context, options Options, record *runs.Record) (_ *Report, err error) {
	r := &run{options: options, request: options.request(), record: record}
	for _, s := range r.request.Stages {
		r.progress.Stages[s].Selected = true
	}
	r.job, err = engine.Open(ctx, r.request, r)
	if err != nil {
		return nil, err
	}
	defer r.job.Close()
	r.startRecord()

	prepare := r.write
	commit := r.job.Commit
	if r.job.IsUpToDate() {
		prepare = r.keep
		commit = r.job.Keep
	}
	if err := prepare(ctx); err != nil {
		r.recordFailure(err)
		return nil, err
	}
	return &r.report, commit()
}

// write stages the outputs and the record, if the results pass the assertions.
func (r *run) write(ctx context.Context) error {
	if err := r.job.Write(ctx); err != nil {
		return err
	}
	if err := r.judge(ctx); err != nil {
		return err
	}
	r.report.count(r.job.Result, r.tally)
	r.report.Record = r.record
	return r.record.Stage(r.options.Folders, r.job.Staging)
}

// keep judges outputs that are up to date.
func (r *run) keep(ctx context.Context) error {
	homes, _ := r.job.Inputs()
	r.report.UpToDate = true
	r.report.Households = len(homes)
	r.report.indexWarnings = r.job.IndexWarnings()
	return r.judgeUnchanged(ctx)
}

func (r *run) recordFailure(err error) {
	if errors.Is(err, engine.ErrCannotReuse) {
		return // the next attempt leaves the record
	}
	// The run's own error matters more, and is often the cause of this one.
	_ = r.record.End(r.options.Folders, err)
}

// Expect implements [engine.Observer].
func (r *run) Expect(s Stage, homes int) {
	r.progress.Stages[s].Total = r.progress.Stages[s].Done + homes
}

// Advance implements [engine.Observer].
func (r *run) Advance(activity string, done ...Stage) {
	for _, s := range done {
		count := &r.progress.Stages[s]
		count.Done++
		if count.Done == count.Total {
			r.record.Stamp(s.String())
		}
	}
	r.progress.Activity = activity
	r.progress.Fraction = r.progress.ofStages()
	if r.options.OnProgress != nil {
		r.options.OnProgress(r.progress)
	}
}

// Note implements [engine.Observer].
func (r *run) Note(note Note) {
	r.report.add(note)
	if r.options.OnNote != nil {
		r.options.OnNote(note)
	}
}

// Assess implements [engine.Observer].
func (r *run) Assess(home *coverage.Household) { r.tally.add(home) }
