package pipeline

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data/component"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/importer"
)

// Workspace is a pipeline file with what the user has given over it. The commands and the explorer work in one.
type Workspace struct {
	// File is the pipeline file as it was last read. Nil stands for the one beside the given mapped folder.
	File *File
	// Given is what flags or keys have said, and nothing else.
	Given transform.Options
	// Options are those of a run, as they were last resolved.
	Options transform.Options
}

// Resolve returns the workspace as it stands on disk now, so that a user can mend
// the file and try again. With an error, its Options are resolved as far as they can be.
func (w Workspace) Resolve() (Workspace, error) {
	file, err := w.readFile()
	if err != nil {
		w.Options = w.Given
		return w, err
	}
	w.File = file
	w.Options, err = file.Resolve(w.Given)
	return w, err
}

func (w Workspace) readFile() (*File, error) {
	if w.File == nil {
		return Open(filepath.Dir(w.Given.Folders.Mapped))
	}
	return w.File.Reopen()
}

// sampleSuffix ends the name of a sample's aggregate folder.
const sampleSuffix = "sample"

// WithSample is Resolve for a sample of the homes, in the folder beside that of all. An empty one goes back to that.
func (w Workspace) WithSample(where string) (Workspace, error) {
	folder := filepath.Clean(w.Options.Folders.Aggregate)
	if w.Options.Sample != "" {
		folder = strings.TrimSuffix(folder, "-"+sampleSuffix)
	}
	if where != "" {
		folder = withSuffix(folder, sampleSuffix)
	}
	w.Given.Sample = where
	w.Given.Folders.Aggregate = folder
	return w.Resolve()
}

// ImportOptions is [File.ImportOptions] with the folders and the clock that were given.
func (w Workspace) ImportOptions(files ...string) importer.Options {
	options := w.File.ImportOptions(files...)
	options.Folders = w.Options.Folders
	if w.Given.Clock != nil {
		options.Clock = *w.Given.Clock
	}
	return options
}

// CheckOut refuses to write a result where the workspace reads, or where a run writes, in any of its environments.
func (w Workspace) CheckOut(path string) error {
	inputs, err := w.File.inputsBeside(path)
	if err != nil {
		return err
	}
	if err := w.Options.Folders.CheckExport(path, append(inputs, w.Options.Review)...); err != nil {
		return err
	}
	if isPartition(store.RealPath(path)) {
		return fmt.Errorf("%s is a partition of a feature table; write the result somewhere else", path)
	}
	for aggregate := range w.File.aggregateOwners() {
		if err := (store.Folders{Aggregate: aggregate}).CheckOutputs(path); err != nil {
			return err
		}
	}
	return nil
}

// inputsBeside lists the files and the folders that the pipeline reads, and that a result must keep out of.
func (f *File) inputsBeside(result string) ([]string, error) {
	inputs, err := component.Paths(f.Steps, f.Bill)
	if err != nil {
		return nil, err
	}
	// A source that reads the whole workspace cannot keep every new file out of it.
	if _, err := os.Stat(result); err != nil {
		inputs = slices.DeleteFunc(inputs, func(input string) bool { return store.Within(f.Path, input) })
	}
	inputs = append(inputs, f.Path, string(f.Review), string(f.Stations), f.folders().Mapped)
	for _, i := range f.Imports {
		tables, _ := filepath.Glob(strings.ReplaceAll(string(i.Table), "{name}", "*"))
		inputs = append(inputs, tables...)
	}
	for _, environment := range f.Environments {
		if environment != nil {
			pinned := environment.pin(transform.Options{})
			inputs = append(inputs, string(environment.Review), pinned.Review)
		}
	}
	return inputs, nil
}

func isPartition(path string) bool {
	_, err := os.Stat(path)
	folder := filepath.Base(filepath.Dir(path))
	return err == nil && filepath.Base(path) == "part.parquet" && strings.Contains(folder, "=")
}

// CheckAggregate refuses to run into a folder that has the outputs of another environment or workspace.
func (w Workspace) CheckAggregate() error {
	aggregate := w.Options.Folders.Aggregate
	owners := w.File.aggregateOwners()[store.RealPath(aggregate)]
	switch {
	case len(owners) == 0:
		return w.checkOtherWorkspace()
	case w.Options.Sample != "":
		return fmt.Errorf("%s is for the runs of all homes; give the sample another folder with --aggregate", aggregate)
	case slices.Contains(owners, w.Options.Environment):
		return nil
	case owners[0] == "":
		return fmt.Errorf("%s is for the runs without an environment; leave out --env or --aggregate", aggregate)
	default:
		return fmt.Errorf("%s belongs to environment %s; use --env %[2]s, or another folder", aggregate, owners[0])
	}
}

func (w Workspace) checkOtherWorkspace() error {
	folders := w.Options.Folders
	aggregate := store.RealPath(folders.Aggregate)
	around := filepath.Dir(aggregate)
	if !store.IsAggregate(aggregate) || around == store.RealPath(filepath.Dir(w.File.Path)) {
		return nil
	}
	other, err := Open(around)
	if err != nil {
		return nil //nolint:nilerr // Nothing shows that it is a workspace.
	}
	theirs := other.folders()
	isTheirs := other.aggregateOwners()[aggregate] != nil
	if isTheirs && theirs.HasIndex() && !store.Within(folders.Mapped, theirs.Mapped) {
		return fmt.Errorf("%s has the outputs of another dataset, %s; use another folder", folders.Aggregate, theirs.Mapped)
	}
	return nil
}
