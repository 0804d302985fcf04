package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/etd-explorer/etd/data"
)

// Folders says where a dataset lives.
type Folders struct {
	// Mapped holds the index and a table per household. Only an import writes to it.
	Mapped string
	// Aggregate holds the pipeline's outputs.
	Aggregate string
	// Weather holds KNMI's hourly files. It is read only when weather is asked for.
	Weather string
	// Stations, if set, is a file with each project's weather station and other metadata.
	Stations string
}

// Workspace returns the folders "mapped", "aggregate" and "weather" in dir.
func Workspace(dir string) Folders {
	return Folders{Mapped: filepath.Join(dir, "mapped"), Aggregate: filepath.Join(dir, "aggregate"), Weather: filepath.Join(dir, "weather")}
}

// IndexPath is the file that lists the households.
func (f Folders) IndexPath() string { return current(f.Mapped, "index.parquet") }

// HasIndex reports whether there is a mapped folder to run on.
func (f Folders) HasIndex() bool { return exists(f.IndexPath()) }

// HouseholdPath is a household's table in the mapped folder.
func (f Folders) HouseholdPath(id int64) string {
	return current(f.Mapped, fmt.Sprintf("household_%d_table.parquet", id))
}

// HouseholdFiles returns a household's table, or its shards if it has only those.
func (f Folders) HouseholdFiles(id int64) []string {
	single := f.HouseholdPath(id)
	if !exists(single) {
		if shards := parquetFilesIn(filepath.Join(f.Mapped, "sharded", fmt.Sprintf("%s=%d", data.HouseholdID, id))); len(shards) > 0 {
			return shards
		}
	}
	return []string{single}
}

// MappedRows reads the footers of a household's files.
func (f Folders) MappedRows(id int64) (Rows, error) {
	var rows Rows
	for _, path := range f.HouseholdFiles(id) {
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

// TablePath returns the file or the folder of shards that holds an output, if there is one.
func (f Folders) TablePath(table data.Table) (string, bool) {
	if path := current(f.Aggregate, table.File()); exists(path) {
		return path, true
	}
	shards := filepath.Join(f.Aggregate, string(table))
	return shards, exists(shards)
}

// OpenTable splits an output by project and household. The path is a file or a
// folder of shards, whose households have data.NoProject if it is stored nowhere.
func OpenTable(path string) ([]Unit, error) {
	paths := parquetFilesIn(path)
	if len(paths) == 0 {
		return nil, fmt.Errorf("%s: no Parquet file is there", path)
	}
	var units []Unit
	for _, shard := range paths {
		file, err := Open(shard)
		if err != nil {
			return nil, err
		}
		found, err := file.Split()
		if err != nil {
			return nil, err
		}
		for _, unit := range found {
			inside := strings.TrimPrefix(shard, path)
			if !unit.Has(data.HouseholdID) {
				unit.Household = idInPath(inside, data.HouseholdID, 0)
			}
			if !unit.Has(data.ProjectID) {
				unit.Project = idInPath(inside, data.ProjectID, data.NoProject)
			}
			units = append(units, unit)
		}
	}
	slices.SortStableFunc(units, Unit.Compare)
	merged := units[:0]
	for _, unit := range units {
		if n := len(merged); n > 0 && merged[n-1].Compare(unit) == 0 {
			merged[n-1].Rows = merged[n-1].Concat(unit.Rows)
		} else {
			merged = append(merged, unit)
		}
	}
	return merged, nil
}

// idInPath finds a folder named "column=id".
func idInPath(path, column string, otherwise int64) int64 {
	for folder := range strings.SplitSeq(filepath.ToSlash(path), "/") {
		if text, ok := strings.CutPrefix(folder, column+"="); ok {
			if id, err := strconv.ParseInt(text, 10, 64); err == nil {
				return id
			}
		}
	}
	return otherwise
}

// parquetFilesIn lists the Parquet files at or below a path, in order of name.
func parquetFilesIn(root string) (paths []string) {
	if info, err := os.Stat(root); err != nil {
		return nil
	} else if !info.IsDir() {
		return []string{root}
	}
	// A folder that cannot be listed is kept as a path, so that opening it reports why.
	_ = fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() && filepath.Ext(path) == ".parquet" && !strings.HasPrefix(entry.Name(), ".") {
			paths = append(paths, filepath.Join(root, path))
		}
		return nil
	})
	return paths
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
