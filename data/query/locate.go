package query

import (
	"os"
	"path/filepath"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
)

// samplePrefix starts the names of the files with a few random rows that etdtransform's repository has.
const samplePrefix = "sample_"

// Locate returns the folders of the dataset in dir, which holds mapped/ and
// aggregate/ or is one of the two itself.
func Locate(dir string) store.Folders {
	inside := store.Workspace(dir)
	if inside.HasIndex() || len(findOutputs(inside)) > 0 {
		return inside
	}
	self := store.Folders{Mapped: dir, Aggregate: dir}
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return inside
	}
	name := filepath.Base(absolute)
	beside := store.Workspace(filepath.Join(dir, ".."))
	switch {
	case self.HasIndex() && name == "mapped", len(findOutputs(self)) > 0 && name == "aggregate":
		return beside
	case self.HasIndex():
		beside.Mapped = dir
		beside.Aggregate = filepath.Join(dir, "..", name+"-aggregate")
		return beside
	case len(findOutputs(self)) > 0:
		inside.Aggregate = dir
	}
	return inside
}

// findOutputs returns the path of each table, which may be a sample of it.
func findOutputs(folders store.Folders) map[data.Table]string {
	paths := map[data.Table]string{}
	for _, table := range AllTables() {
		if table == Mapped || table == Fine {
			continue
		}
		sample := filepath.Join(folders.Aggregate, samplePrefix+table.File())
		if path, found := folders.TablePath(table); found {
			paths[table] = path
		} else if _, err := os.Stat(sample); err == nil {
			paths[table] = sample
		}
	}
	return paths
}
