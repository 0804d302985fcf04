package runs

import (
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
)

// folder has the records, among the aggregate folder's side files.
const folder = "runs"

// Series is the records that are counted together. It is also the letter before their numbers.
type Series string

// Imports are counted apart, so that a workspace's first run is run 1 however its data came in.
const (
	Runs    Series = ""
	Imports Series = "i"
)

func (r *Record) series() Series {
	if r.Command == ImportCommand || r.Command == UndoCommand || r.Command == RemoveCommand {
		return Imports
	}
	return Runs
}

func (s Series) id(number int) string { return string(s) + strconv.Itoa(number) }

func (s Series) nameOf(number int) string { return s.id(number) + ".json" }

// numbers lists those that are taken, in order.
func (s Series) numbers(folders store.Folders) (taken []int, err error) {
	entries, err := os.ReadDir(folders.SideFolder(folder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		number, err := strconv.Atoi(strings.TrimPrefix(strings.TrimSuffix(entry.Name(), ".json"), string(s)))
		if err == nil && s.nameOf(number) == entry.Name() {
			taken = append(taken, number)
		}
	}
	slices.Sort(taken)
	return taken, err
}

// claimNumber returns one that no other process gets, by creating its file, which only one can do.
// The file is empty until the record replaces it, and so holds the place of one that is still staged.
func (s Series) claimNumber(folders store.Folders) (int, error) {
	taken, err := s.numbers(folders)
	if err != nil {
		return 0, err
	}
	if err := store.MakeFolder(folders.SideFolder(folder)); err != nil {
		return 0, err
	}
	last := slices.Max(append(taken, 0))
	for number := last + 1; ; number++ {
		path := filepath.Join(folders.SideFolder(folder), s.nameOf(number))
		claim, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err == nil {
			return number, claim.Close()
		}
		if !errors.Is(err, fs.ErrExist) {
			return 0, err
		}
	}
}

// Stage is [Record.End] for a job that went well, and commits its record with its outputs.
func (r *Record) Stage(folders store.Folders, staging *store.Staging) error {
	return r.write(folders, staging.SidePath(folder))
}

// write gives the record the next number. Several processes may write at the same time.
func (r *Record) write(folders store.Folders, into string) (err error) {
	// A run that fails after it has staged its record keeps its number.
	if r.Number == 0 {
		r.Number, err = r.series().claimNumber(folders)
		if err != nil {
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
	if err := store.MakeFolder(into); err != nil {
		return err
	}
	return store.ReplaceWith(filepath.Join(into, r.series().nameOf(r.Number)), append(content, '\n'))
}

// Read returns one record of a folder.
func (s Series) Read(folders store.Folders, number int) (*Record, error) {
	path := folders.SidePath(filepath.Join(folder, s.nameOf(number)))
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if len(content) == 0 { // the number is only claimed
		return nil, fmt.Errorf("%s: %w", path, fs.ErrNotExist)
	}
	r := &Record{}
	err = json.Unmarshal(content, r)
	if r.Format > format {
		return nil, fmt.Errorf("%s has format %d, from a newer etd than this one; please upgrade", path, r.Format)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	r.Number = number
	return r, nil
}

// Remove deletes one record of a folder.
func (s Series) Remove(folders store.Folders, number int) error {
	return os.Remove(filepath.Join(folders.SideFolder(folder), s.nameOf(number)))
}

// Newest visits a folder's records from the last back, for as long as visit returns true.
// The error names those that cannot be read.
func (s Series) Newest(folders store.Folders, visit func(*Record) bool) error {
	taken, err := s.numbers(folders)
	problems := []error{err}
	for _, number := range slices.Backward(taken) {
		r, err := s.Read(folders, number)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		problems = append(problems, err)
		if r != nil && !visit(r) {
			break
		}
	}
	return errors.Join(problems...)
}
