package features

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data/store"
)

// checkOut refuses an output that would replace or mix with what the build reads, or what another run wrote.
func (b *build) checkOut() error {
	targets := []string{b.Out}
	if b.PartitionBy != "" {
		targets = append(targets, statusPath(b.Out))
	} else if folder, is := partitionsOwning(b.Out); is {
		return fmt.Errorf("%s belongs to the partitions in %s; write the table somewhere else", b.Out, folder)
	}
	sources := b.sourcePaths()
	others := []string{b.File, b.CacheFolder, b.Dataset.Review}
	for _, target := range targets {
		for _, path := range sources {
			if store.Within(path, target) || store.Within(target, path) {
				return fmt.Errorf("%s would replace or mix with %s, which a source reads; write the table somewhere else",
					target, path)
			}
		}
		if err := b.Dataset.Folders.CheckExport(target, slices.Concat(others, sources)...); err != nil {
			return err
		}
	}
	if b.PartitionBy == "" {
		return nil
	}
	folders := b.Dataset.Folders
	for _, path := range append(others, folders.Mapped, folders.Aggregate, folders.Weather, folders.Stations) {
		if path != "" && store.Within(path, b.Out) {
			return fmt.Errorf("%s holds %s; give the partitions a folder of their own", b.Out, path)
		}
	}
	return nil
}

// sourcePaths has the files that were read and the folders that they were found in,
// where a new file would be read next time.
func (b *build) sourcePaths() []string {
	var paths []string
	inputs := b.said.inputs()
	for _, label := range labels(sourcesList, b.Sources) {
		paths = append(paths, inputs[label]...)
	}
	for _, spec := range b.Sources {
		if located, is := spec.Value.(interface{ Location() string }); is {
			paths = append(paths, located.Location())
		}
	}
	return paths
}

// partitionsOwning returns the folder of partitions that a path is a part or the status table of.
func partitionsOwning(path string) (folder string, found bool) {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", false
	}
	folder, isStatus := strings.CutSuffix(path, statusSuffix)
	if filepath.Base(path) == partitionFile {
		folder = filepath.Join(filepath.Dir(path), "..")
	} else if !isStatus {
		return "", false
	}
	parts, _ := os.ReadDir(folder) // if it is no folder, it has none
	return folder, slices.ContainsFunc(parts, func(part os.DirEntry) bool {
		_, err := os.Stat(filepath.Join(folder, part.Name(), partitionFile))
		return err == nil && strings.Contains(part.Name(), "=")
	})
}
