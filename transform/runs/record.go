// Package runs keeps what each run was given and what came of it, as a JSON
// file per run in the aggregate folder.
package runs

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/internal/fingerprint"
)

const (
	format = 1
	folder = "runs"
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

// Record is one run.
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
	// Inputs has a fingerprint of each file, and Households of each included home's table and project.
	Inputs     map[string]string `json:"inputs"`
	Households map[int64]string  `json:"households,omitempty"`
	// Seconds has the total, and how long after the start each step was done.
	Seconds map[string]float64 `json:"seconds"`
	Metrics map[string]float64 `json:"metrics"`
	Checks  []Check            `json:"checks,omitempty"`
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

// ID is the number, after the environment's name if there is one: 7, or production-2.
func (r *Record) ID() string {
	return strings.TrimPrefix(r.Environment+"-"+strconv.Itoa(r.Number), "-")
}

// Succeeded reports whether the job ended well.
func (r *Record) Succeeded() bool { return r.Outcome == Done || r.Outcome == Measured }

// Stamp notes that a step is done.
func (r *Record) Stamp(step string) {
	r.Seconds[step] = time.Since(r.Started).Round(time.Millisecond).Seconds()
}

// New starts a record.
func New(command, environment, version string) *Record {
	return &Record{
		Format: format, Command: command, Environment: environment, Version: version, Started: time.Now(), Outcome: Done,
		Settings: map[string]string{}, Inputs: map[string]string{}, Seconds: map[string]float64{}, Metrics: map[string]float64{},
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

func fileOf(number int) string { return filepath.Join(folder, strconv.Itoa(number)+".json") }

func numbers(folders store.Folders) (found []int, err error) {
	entries, err := os.ReadDir(folders.SideFolder(folder))
	for _, entry := range entries {
		if number, err := strconv.Atoi(strings.TrimSuffix(entry.Name(), ".json")); err == nil && fileOf(number) == filepath.Join(folder, entry.Name()) {
			found = append(found, number)
		}
	}
	slices.Sort(found)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return found, err
}

// claimNumber returns one that no other process gets, by creating its file, which only one can do.
// The file is empty until the record replaces it, and so holds the place of one that is still staged.
func claimNumber(folders store.Folders) (int, error) {
	recorded, err := numbers(folders)
	if err != nil {
		return 0, err
	}
	if err := os.MkdirAll(folders.SideFolder(folder), 0o777); err != nil {
		return 0, err
	}
	for number := slices.Max(append(recorded, 0)) + 1; ; number++ {
		claim, err := os.OpenFile(folders.SideFolder(fileOf(number)), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err == nil {
			return number, claim.Close()
		}
		if !errors.Is(err, fs.ErrExist) {
			return 0, err
		}
	}
}

// Stage gives the record the next number, and has it committed with the outputs.
func (r *Record) Stage(folders store.Folders, staging *store.Staging) error {
	return r.write(folders, staging.SidePath(folder))
}

// SHIM: use End.
//
// Write is Stage for a run that commits nothing. Several processes may write at the same time.
func (r *Record) Write(folders store.Folders) error {
	return r.write(folders, folders.SideFolder(folder))
}

func (r *Record) write(folders store.Folders, into string) (err error) {
	// A run that fails after it has staged its record keeps its number.
	if r.Number == 0 {
		if r.Number, err = claimNumber(folders); err != nil {
			return err
		}
	}
	r.Stamp(Total)
	written := *r
	written.Started = r.Started.UTC().Truncate(time.Millisecond)
	content, err := json.MarshalIndent(written, "", " ")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(into, 0o777); err != nil {
		return err
	}
	return store.ReplaceWith(filepath.Join(into, filepath.Base(fileOf(r.Number))), append(content, '\n'))
}

// Read returns one record of a folder.
func Read(folders store.Folders, number int) (*Record, error) {
	r := &Record{}
	path := folders.SidePath(fileOf(number))
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if len(content) == 0 { // the number is only claimed
		return nil, fmt.Errorf("%s: %w", path, fs.ErrNotExist)
	}
	if err := json.Unmarshal(content, r); r.Format > format {
		return nil, fmt.Errorf("%s has format %d, from a newer etd than this one; please upgrade", path, r.Format)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	r.Number = number
	return r, nil
}

// Newest visits a folder's records from the last back, for as long as visit returns true. The error names those that cannot be read.
func Newest(folders store.Folders, visit func(*Record) bool) error {
	found, err := numbers(folders)
	for _, number := range slices.Backward(found) {
		r, problem := Read(folders, number)
		if errors.Is(problem, fs.ErrNotExist) {
			continue
		}
		err = errors.Join(err, problem)
		if r != nil && !visit(r) {
			break
		}
	}
	return err
}
