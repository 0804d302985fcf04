package store

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/internal/ids"
	"github.com/etd-explorer/etd/data/internal/parquet"
)

// The 2026 line of etdmap and etdtransform stores a table as shards: files in folders named "column=id".

const shardsFolder = "sharded"

func idFolder(column string, id int64) string { return fmt.Sprintf("%s=%d", column, id) }

func (f Folders) homeFolder(home int64) string {
	return filepath.Join(f.Mapped, shardsFolder, idFolder(data.HouseholdID, home))
}

func (f Folders) batchFolder(home, batch int64) string {
	return filepath.Join(f.homeFolder(home), idFolder(ids.BatchColumn, batch))
}

// batchFiles returns a batch's shards, or else the one that etdmap would have written.
func (f Folders) batchFiles(home, batch int64) []string {
	folder := f.batchFolder(home, batch)
	if files := parquetFilesIn(folder); len(files) > 0 {
		return files
	}
	return []string{filepath.Join(folder, "part.parquet")}
}

// shardsOf returns a home's shards, unless it has none or an import has superseded them.
// Any other table beside them is left over from before they were made, as etdmap has it.
func (f Folders) shardsOf(home int64) []string {
	shards := parquetFilesIn(f.homeFolder(home))
	if len(shards) > 0 && supersedes(f.HouseholdPath(home), shards) {
		return nil
	}
	return shards
}

// supersedes reports whether etd made a table of some shards and a later delivery.
func supersedes(table string, shards []string) bool {
	if !parquet.IsOurs(table) {
		return false
	}
	written := modified(table)
	if !slices.ContainsFunc(shards, func(shard string) bool { return !modified(shard).Before(written) }) {
		return true
	}
	// A copy of the folder loses the times.
	return extends(table, shards)
}

func modified(path string) time.Time {
	info, err := os.Stat(path)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// extends reports whether a table has every meter reading of some shards.
// It does not if a file cannot be read, which is for the shards' reader to report.
func extends(table string, shards []string) bool {
	ours, err := openGrid([]string{table})
	if err != nil {
		return false
	}
	defer ours.Close()
	theirs, err := openGrid(shards)
	if err != nil {
		return false
	}
	defer theirs.Close()
	if ours.Grid.Step != theirs.Grid.Step || theirs.Grid.Len == 0 {
		return false
	}
	first := ours.Grid.Row(theirs.Grid.Start)
	if first < 0 || first+theirs.Grid.Len > ours.Grid.Len {
		return false
	}
	var kept, delivered Column
	compared := false
	for _, m := range data.Meters() {
		field := Field{Name: m.String(), Kind: Float}
		if ours.Read(field, &kept) != nil || theirs.Read(field, &delivered) != nil {
			return false
		}
		readings := kept.Floats()[first:]
		for row, reading := range delivered.Floats() {
			if data.IsNull(reading) {
				continue
			}
			if reading != readings[row] {
				return false
			}
			compared = true
		}
	}
	return compared
}

func openGrid(paths []string) (*GridReader, error) {
	rows, err := OpenFiles(paths)
	if err != nil {
		return nil, err
	}
	return rows.OpenGrid(0)
}

// storedBatches lists the batches among a home's shards, in order.
func (f Folders) storedBatches(home int64) (batches []int64) {
	for _, shard := range f.shardsOf(home) {
		if batch := idInPath(strings.TrimPrefix(shard, f.homeFolder(home)), ids.BatchColumn, ids.NoBatch); batch != ids.NoBatch {
			batches = append(batches, batch)
		}
	}
	slices.Sort(batches)
	return slices.Compact(batches)
}

// shardedOutput finds what etdtransform's 2026 line made of a table. Its project tables are single files.
func (f Folders) shardedOutput(table data.Table) (string, bool) {
	for _, name := range []string{
		string(table), filepath.Join(shardsFolder, string(table)), filepath.Join(shardsFolder, table.File()),
	} {
		path := filepath.Join(f.Aggregate, name)
		if entries, _ := os.ReadDir(path); len(entries) > 0 || isParquetFile(path) {
			return path, true
		}
	}
	return "", false
}

func isParquetFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir() && filepath.Ext(path) == ".parquet"
}

// OpenTable splits an output by project and household. The path is a file or a
// folder of shards, whose households have data.NoProject if it is stored nowhere.
func OpenTable(path string) ([]Unit, error) { return Folders{}.OpenOutput(path) }

// OpenOutput is [OpenTable], in which a batch goes to the household that [Folders.For] has it in.
func (f Folders) OpenOutput(path string) ([]Unit, error) {
	paths := parquetFilesIn(path)
	if len(paths) == 0 {
		return nil, fmt.Errorf("%s: no Parquet file is there", path)
	}
	var found []batchUnit
	for _, shard := range paths {
		units, err := splitShard(shard, strings.TrimPrefix(shard, path))
		if err != nil {
			return nil, err
		}
		found = append(found, units...)
	}
	units := f.nameUnits(found)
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

type batchUnit struct {
	Unit
	batch int64
}

// splitShard takes the ids that a file lacks from the folders above it.
func splitShard(path, folders string) ([]batchUnit, error) {
	file, err := Open(path)
	if err != nil {
		return nil, err
	}
	units, err := file.Split()
	if err != nil {
		return nil, err
	}
	found := make([]batchUnit, len(units))
	for i, unit := range units {
		if !unit.Has(data.HouseholdID) {
			unit.Household = idInPath(folders, data.HouseholdID, 0)
		}
		if !unit.Has(data.ProjectID) {
			unit.Project = idInPath(folders, data.ProjectID, data.NoProject)
		}
		found[i] = batchUnit{unit, idInPath(folders, ids.BatchColumn, ids.NoBatch)}
	}
	return found, nil
}

// nameUnits gives a home's batches in a further project the id that they have, or would have, in the index.
func (f Folders) nameUnits(found []batchUnit) []Unit {
	type homeBatch struct{ home, batch int64 }
	type homeProject struct{ home, project int64 }
	listed := map[homeBatch]int64{}
	if f.batchSets != nil {
		for id, set := range *f.batchSets {
			for _, batch := range set.batches {
				listed[homeBatch{set.home, batch}] = id
			}
		}
	}
	named := map[homeProject]int64{}
	seen := map[int64]bool{}
	slices.SortStableFunc(found, func(a, b batchUnit) int { return cmp.Compare(a.batch, b.batch) })
	var units []Unit
	for _, unit := range found {
		home := unit.Household
		key := homeProject{home, unit.Project}
		if _, known := named[key]; !known {
			named[key] = home
			if seen[home] && unit.batch != ids.NoBatch {
				named[key] = ids.OfPart(home, unit.batch)
			}
			seen[home] = true
		}
		id, isListed := listed[homeBatch{home, unit.batch}]
		switch {
		case isListed:
			unit.Household = id
		case unit.batch != ids.NoBatch && f.batchSetOf(home).batches != nil:
			continue // the index leaves this batch out
		default:
			unit.Household = named[key]
		}
		units = append(units, unit.Unit)
	}
	return units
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
// As in pyarrow and Spark, a name that starts with a dot or an underscore is no part of the table.
func parquetFilesIn(root string) (paths []string) {
	if info, err := os.Stat(root); err != nil {
		return nil
	} else if !info.IsDir() {
		return []string{root}
	}
	_ = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(root, name)
		switch {
		case err != nil:
			// A folder that cannot be listed is kept as a path, so that opening it reports why.
			paths = append(paths, path)
		case name != "." && strings.ContainsAny(entry.Name()[:1], "._"):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case !entry.IsDir() && filepath.Ext(name) == ".parquet":
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}
