package engine

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/dataset"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/internal/coverage"
	"github.com/etd-explorer/etd/transform/internal/faults"
	"github.com/etd-explorer/etd/transform/internal/fingerprint"
	"github.com/etd-explorer/etd/transform/internal/manifest"
	"github.com/etd-explorer/etd/transform/internal/settings"
	"github.com/etd-explorer/etd/transform/internal/stage"
)

// Request is a run with nothing left to its default.
type Request struct {
	Folders  store.Folders
	Settings settings.Settings
	// Stages and Intervals are in order, and not empty.
	Stages    []stage.Stage
	Intervals []data.Interval
	Workers   int
	Clock     data.Clock
	// Cluster, if set, computes the projects. The stages must then be an unbroken range from the first.
	Cluster Cluster
	// Rerun trusts nothing of earlier runs. Force also lets fewer meters replace the outputs of more.
	Rerun, Force bool

	// Choices and Version are for the manifest.
	Choices map[string]manifest.Choice
	Version string
}

// An Observer follows a job. It is called from the goroutine that called [Job.Write].
type Observer interface {
	// Expect says that a stage has a number of homes ahead of it.
	Expect(s stage.Stage, homes int)
	// Advance says what is being done, and that one more home has been through some stages.
	Advance(activity string, done ...stage.Stage)
	Note(Note)
	// Assess gets the quality of each home that the impute stage has.
	Assess(*coverage.Household)
}

// Result counts what a job used and made.
type Result struct {
	Homes, Projects int
	// LeftOut and Unreviewed count the index's other homes.
	LeftOut, Unreviewed int
	Rows                int64
	// Copied counts the projects that were taken from the earlier outputs.
	Copied int
	// Findings is nil without the combine stage. It has those that the user trusts too.
	Findings []faults.Finding
	Tables   []data.Table
	Bytes    int64
}

// Job is a run that holds the lock on its aggregate folder. It is opened, written unless it is
// up to date, committed and closed. Up to the commit, the earlier outputs stay as they are.
type Job struct {
	Result Result
	// Staging is where other files can be put that are to be committed with the outputs.
	Staging *store.Staging

	request  Request
	observer Observer
	manifest *manifest.Manifest
	// index, homes and status are only there for a run that starts with the combine stage.
	index  *dataset.Index
	homes  fingerprint.Homes
	status manifest.Status

	warnings *store.Sink
	notes    *sideWriter[Note]
}

// Open reads the index, takes the lock, and finds out what has changed.
func Open(ctx context.Context, request Request, observer Observer) (_ *Job, err error) {
	j := &Job{request: request, observer: observer}
	// This comes before the lock, so that a mistyped folder is not created.
	if err := j.readIndex(); err != nil {
		return nil, err
	}
	j.Staging, err = request.Folders.Stage()
	if err != nil {
		return nil, err
	}
	if err := j.compare(ctx); err != nil {
		j.Close()
		return nil, err
	}
	return j, nil
}

func (j *Job) readIndex() (err error) {
	folders := j.request.Folders
	if first := j.request.Stages[0]; first != stage.Combine {
		if _, err := os.Stat(folders.Aggregate); err != nil {
			return fmt.Errorf("stage %v reads the files of the stage before it, but there is no folder %s",
				first, folders.Aggregate)
		}
		return nil
	}
	j.index, err = ReadIndex(folders, j.request.Settings.Review, j.request.Settings.Sample)
	if err != nil {
		return err
	}
	return dataset.Record(folders, j.request.Settings.Review)
}

// ReadIndex returns the index with only the homes of a sample, if that is not empty.
func ReadIndex(folders store.Folders, review, sample string) (*dataset.Index, error) {
	if sample == "" || !folders.HasIndex() {
		return dataset.ReadIndex(folders, review)
	}
	opened, err := query.Open(folders, review)
	if err != nil {
		return nil, err
	}
	return opened.Index, opened.KeepSample(sample)
}

// compare takes the homes' fingerprints, and holds them against the manifest.
func (j *Job) compare(ctx context.Context) (err error) {
	j.manifest, err = manifest.Read(j.request.Folders)
	if err != nil || j.index == nil {
		return err
	}
	if j.request.Rerun {
		j.homes, err = fingerprint.OfHomes(ctx, j.request.Folders, j.index.Households, nil)
		return err
	}
	j.homes, err = fingerprint.OfHomes(ctx, j.request.Folders, j.index.Households, j.manifest.Homes)
	if err != nil {
		return err
	}
	wanted := manifest.Wanted{
		Settings:  j.request.Settings,
		Intervals: j.request.Intervals,
		Index:     j.index,
		Homes:     j.homes,
	}
	j.status, err = j.manifest.Status(ctx, wanted, manifest.WholeFiles)
	return err
}

// Inputs returns the homes and the review that the outputs will rest on.
// For a run without the combine stage, those are what the last one read.
func (j *Job) Inputs() (homes fingerprint.Homes, review string) {
	if j.index == nil {
		return j.manifest.Homes, j.manifest.Review
	}
	return j.homes, j.request.Settings.Review
}

// Households returns those of the index, or none if there is no mapped folder.
func (j *Job) Households() []data.Household {
	if j.index != nil {
		return j.index.Households
	}
	index, err := ReadIndex(j.request.Folders, j.manifest.Review, j.request.Settings.Sample)
	if err != nil {
		return nil
	}
	return index.Households
}

// RunOf returns the number of the run that made a table, or 0.
func (j *Job) RunOf(table data.Table) int { return j.manifest.Outputs[table].Run }

// IndexWarnings tells what is amiss with the index, if the job has read it.
func (j *Job) IndexWarnings() []string { return j.index.Warnings() }

// IsUpToDate is false without the combine stage: later stages are run by name to have them run.
func (j *Job) IsUpToDate() bool {
	needsRun := func(s stage.Stage) bool { return j.status.Stages[s] != manifest.UpToDate }
	return j.request.Settings.Review == j.manifest.Review && !slices.ContainsFunc(j.request.Stages, needsRun)
}

// Keep ends a job that is up to date. It writes the manifest only if that has news, such as a choice or a shortcut.
func (j *Job) Keep() error {
	j.manifest.Adopt(j.homes)
	j.manifest.Choices = j.request.Choices
	j.dropHandout()
	_, changed, err := j.manifest.Encode()
	if err != nil || !changed {
		return err
	}
	return j.Commit()
}

// Commit replaces the earlier outputs and their manifest, together or not at all.
func (j *Job) Commit() error {
	j.manifest.Version = j.request.Version
	content, _, err := j.manifest.Encode()
	if err != nil {
		return err
	}
	if err := store.WriteSynced(j.Staging.SidePath(manifest.FileName), content); err != nil {
		return err
	}
	if err := j.Staging.Commit(); err != nil {
		return err
	}
	j.dropHandout()
	return nil
}

// Close releases the lock, and removes what was not committed.
func (j *Job) Close() { j.Staging.Close() }
