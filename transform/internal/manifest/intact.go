package manifest

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/parallel"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/internal/fingerprint"
)

// Depth is how much is read of an output whose time has changed, as by a copy.
type Depth int

const (
	// Footers reads only its footer. That is enough for whoever goes on to read the
	// table, since each page has a checksum of its own.
	Footers Depth = iota
	// WholeFiles reads all of it.
	WholeFiles
)

// checkFiles returns the tables whose files are not the ones that their entries describe.
// A file that is read whole and found to be the same gets a new shortcut.
func (m *Manifest) checkFiles(ctx context.Context, depth Depth) (damaged map[data.Table]bool, err error) {
	tables := m.tablesWithFiles()
	files := make([]File, len(tables))
	intact := make([]bool, len(tables))
	err = parallel.Each(ctx, len(tables), func(i int) error {
		path, _ := m.folders.TablePath(tables[i])
		files[i] = m.Outputs[tables[i]].File
		intact[i] = files[i].check(path, m.modified[tables[i]], depth)
		return nil
	})
	if err != nil {
		return nil, err
	}
	damaged = map[data.Table]bool{}
	for i, table := range tables {
		output := m.Outputs[table]
		output.File = files[i]
		m.Outputs[table] = output
		damaged[table] = !intact[i]
	}
	return damaged, nil
}

func (m *Manifest) tablesWithFiles() []data.Table {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(m.Outputs)), func(table data.Table) bool {
		return m.Outputs[table].Bytes == 0
	})
}

func (f *File) check(path string, modified time.Time, depth Depth) bool {
	if modified.Equal(f.Written) || modified.Equal(f.Copied) {
		return true
	}
	if depth == Footers {
		return f.HasFooter(path)
	}
	sum, err := store.Checksum(path)
	if err != nil || sum != f.Checksum {
		return false
	}
	f.Copied = modified
	return true
}

// HasFooter reports whether the file at a path ends in the footer that was written.
func (f File) HasFooter(path string) bool {
	sum, err := store.FooterChecksum(path)
	return err == nil && sum == f.Footer
}

// VerifyOutputs reads every output to its end, without shortcuts. It returns how
// many files it checked, and an error for each that is not the one that was written.
func (m *Manifest) VerifyOutputs(ctx context.Context) (checked int, problems []error, err error) {
	tables := m.tablesWithFiles()
	problems = make([]error, len(tables))
	err = parallel.Each(ctx, len(tables), func(i int) error {
		path, _ := m.folders.TablePath(tables[i])
		sum, err := store.Checksum(path)
		if err != nil {
			problems[i] = fmt.Errorf("%s is in the manifest but cannot be read: %w", tables[i].File(), err)
		} else if sum != m.Outputs[tables[i]].Checksum {
			problems[i] = fmt.Errorf("%s: its checksum is not the manifest's, so it was damaged or replaced", path)
		}
		return nil
	})
	return len(tables), slices.DeleteFunc(problems, func(err error) bool { return err == nil }), err
}

// VerifyInputs reads the table of every home, and returns an error for each that the shortcut would
// take for the one that the last run read, while it is not. Any other change shows in the [Status].
func (m *Manifest) VerifyInputs(ctx context.Context, listed []data.Household) (problems []error, err error) {
	homes, err := fingerprint.OfHomes(ctx, m.folders, listed, nil)
	if err != nil {
		return nil, err
	}
	for _, id := range homes.Since(m.Homes).Changed {
		if homes[id].LooksLike(m.Homes[id]) {
			problems = append(problems, fmt.Errorf(
				"household %d: its table has the size and the time of the one that was run, but other content", id))
		}
	}
	return problems, nil
}
