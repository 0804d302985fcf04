package store

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/etd-explorer/etd/data/internal/disk"
)

// Folders says where a dataset lives.
type Folders struct {
	// Mapped holds the index and a table per home. Only an import writes to it.
	Mapped string
	// Aggregate holds the pipeline's outputs.
	Aggregate string
	// Weather holds KNMI's hourly files. It is read only when weather is asked for.
	Weather string
	// Stations, if set, is a file with each project's weather station and other metadata.
	Stations string

	batchSets *batchSets // see For
}

// Workspace returns the folders "mapped", "aggregate" and "weather" in dir.
func Workspace(dir string) Folders {
	return Folders{
		Mapped:    filepath.Join(dir, "mapped"),
		Aggregate: filepath.Join(dir, "aggregate"),
		Weather:   filepath.Join(dir, "weather"),
	}
}

// IndexPath is the file that lists the homes.
func (f Folders) IndexPath() string { return current(f.Mapped, "index.parquet") }

// HasIndex reports whether there is a mapped folder to run on.
func (f Folders) HasIndex() bool { return disk.Exists(f.IndexPath()) }

// FinePath is a home's table of values that are under five minutes apart. Most homes have none.
func (f Folders) FinePath(id int64) string {
	return current(f.Mapped, fmt.Sprintf("household_%d_fine.parquet", id))
}

// HouseholdPath is a home's table in the mapped folder.
func (f Folders) HouseholdPath(id int64) string { return current(f.Mapped, tableName(id)) }

func tableName(id int64) string { return fmt.Sprintf("household_%d_table.parquet", id) }

// HouseholdFiles returns a home's shards, or else its table. A missing one is named too.
func (f Folders) HouseholdFiles(id int64) []string {
	set := f.batchSetOf(id)
	shards := f.shardsOf(set.home)
	if len(shards) == 0 {
		return []string{f.HouseholdPath(set.home)}
	}
	if set.batches == nil || len(f.StoredBatches(set.home)) == 0 {
		return shards
	}
	var paths []string
	for _, batch := range set.batches {
		paths = append(paths, f.batchFiles(set.home, batch)...)
	}
	return paths
}

// FileFinder is [Folders.HouseholdFiles] for many homes.
// It asks the disk only once whether there are any shards, or files that an import has yet to move.
func (f Folders) FileFinder() func(id int64) []string {
	hasShards := disk.Exists(filepath.Join(f.Mapped, shardsFolder))
	if hasShards || disk.Exists(filepath.Join(f.Mapped, sideFolder, readyFolder)) {
		return f.HouseholdFiles
	}
	return func(id int64) []string { return []string{filepath.Join(f.Mapped, tableName(f.batchSetOf(id).home))} }
}

// MappedRows reads the footers of a home's files.
func (f Folders) MappedRows(id int64) (Rows, error) { return OpenFiles(f.HouseholdFiles(id)) }

// OpenFiles reads the footers of a home's files, of which there is at least one, and selects all their rows.
func OpenFiles(paths []string) (Rows, error) {
	var rows Rows
	for _, path := range paths {
		file, err := Open(path)
		if errors.Is(err, fs.ErrNotExist) {
			return Rows{}, fmt.Errorf("%s: the index lists this household but its table is missing", path)
		}
		if err != nil {
			return Rows{}, err
		}
		rows = rows.Concat(file.Rows())
	}
	return rows, nil
}

// DecisionsPath is the file with the explorer's decisions. It lies beside the
// mapped folder, and has that folder's name in its own unless that is "mapped".
func (f Folders) DecisionsPath() string {
	mapped := filepath.Clean(f.Mapped)
	switch filepath.Base(mapped) {
	case "mapped":
		return filepath.Join(filepath.Dir(mapped), "decisions.txt")
	case ".", "..":
		if absolute, err := filepath.Abs(mapped); err == nil {
			return Folders{Mapped: absolute}.DecisionsPath()
		}
	}
	return mapped + "-decisions.txt"
}
