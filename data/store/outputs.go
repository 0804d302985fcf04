package store

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/internal/disk"
	"github.com/etd-explorer/etd/data/internal/ids"
)

// TablePath returns the file, or the folder of parts or shards, that holds an output, if there is one.
// Shards win over another program's file, as in etdmap, but not over ours. And once etd has made the
// first table, no shards are read at all: a table that it has no rows for must not come from another run.
func (f Folders) TablePath(table data.Table) (string, bool) {
	file := current(f.Aggregate, table.File())
	shards, found := f.shardedOutput(table)
	if found && !isOurs(file) && !isOurs(current(f.Aggregate, data.Default.File())) {
		return shards, true
	}
	return file, disk.Exists(file)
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

// OpenOutput splits an output by project and home. The path is a file or a folder of shards, whose homes have
// data.NoProject if it is stored nowhere. A batch goes to the home that [Folders.For] has it in.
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
		found[i] = batchUnit{Unit: unit, batch: idInPath(folders, ids.BatchColumn, ids.NoBatch)}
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
				listed[homeBatch{home: set.home, batch: batch}] = id
			}
		}
	}
	named := map[homeProject]int64{}
	seen := map[int64]bool{}
	slices.SortStableFunc(found, func(a, b batchUnit) int { return cmp.Compare(a.batch, b.batch) })
	var units []Unit
	for _, unit := range found {
		home := unit.Household
		key := homeProject{home: home, project: unit.Project}
		if _, known := named[key]; !known {
			named[key] = home
			if seen[home] && unit.batch != ids.NoBatch {
				named[key] = ids.OfPart(home, unit.batch)
			}
			seen[home] = true
		}
		id, isListed := listed[homeBatch{home: home, batch: unit.batch}]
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
