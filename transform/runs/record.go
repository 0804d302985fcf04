// Package runs keeps what each job was given and what came of it, as a JSON file in the
// aggregate folder. Runs of the pipeline, imports and feature tables leave the same [Record].
package runs

import (
	"context"
	"errors"
	"time"

	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/internal/fingerprint"
)

const (
	// format is 2 since the fingerprints are of content. In format 1 a home's was of its table's size and time.
	format = 2
)

// Outcome is how a run ended.
type Outcome string

// The outcomes. Only a run that is done has replaced anything.
const (
	Done Outcome = "done"
	// Measured is for a run that found the outputs up to date, and added metrics.
	Measured  Outcome = "measured"
	Rejected  Outcome = "rejected" // by an assertion or a validator
	Failed    Outcome = "failed"
	Cancelled Outcome = "cancelled"
)

// Record is one job.
type Record struct {
	Format int `json:"format"`
	// Number counts the runs in its folder.
	Number      int       `json:"number"`
	Environment string    `json:"environment,omitempty"`
	Command     string    `json:"command"`
	Started     time.Time `json:"started"`
	Version     string    `json:"version"`
	Outcome     Outcome   `json:"outcome"`
	Error       string    `json:"error,omitempty"`

	Settings map[string]string `json:"settings"`
	// Inputs has a fingerprint of each input's content, and Households that of each included home, with its project.
	Inputs     map[string]string `json:"inputs"`
	Households map[int64]string  `json:"households,omitempty"`
	// Seconds has the total, and how long after the start each step was done.
	Seconds map[string]float64 `json:"seconds"`
	Metrics map[string]float64 `json:"metrics"`
	Checks  []Check            `json:"checks,omitempty"`

	// Changes is what an import found of each home and variable, also if it stopped at a conflict.
	Changes []Change `json:"changes,omitempty"`
	// Commit tells what an import wrote to the mapped folder from what others did. An undo has that of its import.
	Commit string `json:"commit,omitempty"`
}

// Check is the result of an assertion or a validator.
type Check struct {
	Name   string `json:"name"`
	Passed bool   `json:"passed"`
	// Details has the values that decided it, and any warnings.
	Details []string `json:"details,omitempty"`
}

// Total is the key of a run's whole time in Seconds.
const Total = "total"

// RunCommand is the Command of a run of the pipeline.
const RunCommand = "run"

// The Commands of the records that are counted as imports.
const (
	ImportCommand = "import"
	UndoCommand   = "undo"
	RemoveCommand = "remove"
)

// ID is the number, after the environment's name if there is one: 7, production-2, or i3 for an import.
func (r *Record) ID() string {
	if r.Environment == "" {
		return r.series().id(r.Number)
	}
	return r.Environment + "-" + r.series().id(r.Number)
}

// Metric gives one as text, or nothing if it was not measured.
func (r *Record) Metric(name string) string { return numberText(r.Metrics, name) }

// Succeeded reports whether the job ended well.
func (r *Record) Succeeded() bool { return r.Outcome == Done || r.Outcome == Measured }

// Stamp notes that a step is done.
func (r *Record) Stamp(step string) {
	r.Seconds[step] = time.Since(r.Started).Round(time.Millisecond).Seconds()
}

// New starts the record of a job, and its clock.
func New(command, environment, version string) *Record {
	return &Record{
		Format:      format,
		Command:     command,
		Environment: environment,
		Version:     version,
		Started:     time.Now(),
		Outcome:     Done,
		Settings:    map[string]string{},
		Inputs:      map[string]string{},
		Seconds:     map[string]float64{},
		Metrics:     map[string]float64{},
	}
}

// AddInput notes the fingerprint of some files' content under a name, unless one of them cannot be read.
func (r *Record) AddInput(name string, paths ...string) {
	if content, err := fingerprint.OfFiles(paths...); err == nil {
		r.Inputs[name] = fingerprint.Short(content)
	}
}

// ErrRejected marks a job whose results were not good enough to keep.
var ErrRejected = errors.New("rejected")

// End gives the record the outcome that follows from the job's error, which may be nil, and writes it
// to the aggregate folder. Without such a folder it only stops the clock. If it fails, the record has no number.
func (r *Record) End(folders store.Folders, jobError error) error {
	switch {
	case jobError == nil:
	case errors.Is(jobError, context.Canceled):
		r.Outcome = Cancelled
	case errors.Is(jobError, ErrRejected):
		r.Outcome = Rejected
		r.Error = jobError.Error()
	default:
		r.Outcome = Failed
		r.Error = jobError.Error()
	}
	r.Stamp(Total)
	if folders.Aggregate == "" {
		return nil
	}
	if err := r.write(folders, folders.SideFolder(folder)); err != nil {
		r.Number = 0
		return err
	}
	return nil
}
