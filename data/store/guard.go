package store

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/internal/disk"
	"github.com/etd-explorer/etd/data/internal/ids"
)

// CheckSeparate refuses an aggregate folder that is the mapped folder or lies in it.
func (f Folders) CheckSeparate() error {
	if Within(f.Aggregate, f.Mapped) {
		return fmt.Errorf("the aggregate folder %s must be outside the mapped folder, which a run never writes to",
			f.Aggregate)
	}
	return nil
}

// CheckExport refuses a path that would add to or overwrite the files of this dataset or of any other,
// or some other inputs.
func (f Folders) CheckExport(path string, inputs ...string) error {
	inputs = append(slices.Clone(inputs), f.Mapped, f.Stations)
	if f.Mapped != "" {
		homes, numbers := ids.RecordPaths(f.DecisionsPath())
		inputs = append(inputs, f.DecisionsPath(), homes, numbers)
	}
	isInput := slices.ContainsFunc(inputs, func(input string) bool { return Within(path, input) })
	if isInput || f.wasImported(path) {
		return belongsToDataset(path)
	}
	if err := f.CheckOutputs(path); err != nil {
		return err
	}
	if folder := datasetOf(path); folder != "" {
		return fmt.Errorf("%s belongs to the dataset in %s; write the result somewhere else", path, folder)
	}
	return nil
}

// CheckOutputs is the part of CheckExport that is about the aggregate folder, and about links to the folders' files.
func (f Folders) CheckOutputs(path string) error {
	if isOutputIn(path, f.Aggregate) || f.linksTo(path) {
		return belongsToDataset(path)
	}
	return nil
}

func belongsToDataset(path string) error {
	return fmt.Errorf("%s belongs to the dataset; write the result somewhere else", path)
}

// datasetOf returns the mapped or aggregate folder, of whichever workspace, that a path is a part of.
func datasetOf(path string) string {
	for _, folder := range disk.FoldersAround(path) {
		if isMapped(folder) || IsAggregate(folder) && isOutputIn(path, folder) {
			return folder
		}
	}
	return ""
}

var householdFile = regexp.MustCompile(`^(household_\d+_table\.parquet|sharded)$`)

func isMapped(folder string) bool {
	if !(Folders{Mapped: folder}).HasIndex() {
		return false
	}
	entries, _ := os.ReadDir(folder)
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return householdFile.MatchString(entry.Name()) })
}

// IsAggregate reports whether a folder has the outputs of a run, ours or etdtransform's.
func IsAggregate(folder string) bool {
	has := func(name string) bool { return disk.Exists(current(folder, name)) }
	return has(filepath.Join(sideFolder, "manifest.json")) || has(data.Averages.File()) && has(data.Default.File())
}

// isOutputIn reports whether a run in an aggregate folder writes or reads a path, be it there or not.
func isOutputIn(path, aggregate string) bool {
	if aggregate == "" {
		return false
	}
	inside, err := filepath.Rel(strings.ToLower(RealPath(aggregate)), strings.ToLower(RealPath(path)))
	first, _, _ := strings.Cut(filepath.ToSlash(inside), "/")
	return err == nil && isOutputName(first)
}

// isOutputName takes the name of a file or a folder in an aggregate folder.
func isOutputName(name string) bool {
	tables := []data.Table{
		data.Default, data.MaxBounds, data.Averages, data.Imputed, data.AggregatedDiff,
		data.GapStats, data.HouseholdSummary, data.ProjectSummary, data.Calculated,
	}
	for _, interval := range data.Intervals() {
		tables = append(tables, interval.Households(), interval.Projects())
	}
	table := data.Table(strings.TrimPrefix(strings.TrimSuffix(name, ".parquet"), "sample_"))
	return name == sideFolder || name == shardsFolder || slices.Contains(tables, table)
}

// linksTo reports whether a file is one of the dataset's tables or weather files under any name, as a link gives it.
func (f Folders) linksTo(path string) bool {
	file, err := os.Stat(path)
	if err != nil || file.IsDir() {
		return false
	}
	own := parquetFilesIn(f.Mapped)
	outputs, _ := os.ReadDir(f.Aggregate)
	for _, entry := range outputs {
		if isOutputName(entry.Name()) {
			own = append(own, parquetFilesIn(filepath.Join(f.Aggregate, entry.Name()))...)
		}
	}
	weather, _ := os.ReadDir(f.Weather)
	for _, entry := range weather {
		extension := strings.ToLower(filepath.Ext(entry.Name()))
		if extension == ".txt" || extension == ".zip" {
			own = append(own, filepath.Join(f.Weather, entry.Name()))
		}
	}
	return slices.ContainsFunc(own, func(other string) bool {
		info, err := os.Stat(other)
		return err == nil && os.SameFile(info, file)
	})
}
