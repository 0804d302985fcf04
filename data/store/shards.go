package store

import (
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

// StoredBatches lists the batches among a home's shards, in order.
func (f Folders) StoredBatches(home int64) (batches []int64) {
	for _, shard := range f.shardsOf(home) {
		batch := idInPath(strings.TrimPrefix(shard, f.homeFolder(home)), ids.BatchColumn, ids.NoBatch)
		if batch != ids.NoBatch {
			batches = append(batches, batch)
		}
	}
	slices.Sort(batches)
	return slices.Compact(batches)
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
	info, err := os.Stat(root)
	if err != nil {
		return nil
	}
	if !info.IsDir() {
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
