package pipeline

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/component"
	"github.com/etd-explorer/etd/data/dataset"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/check"
	"github.com/etd-explorer/etd/transform/importer"
)

// Check reports what loading cannot: files that are not there, and folders that clash.
func (f *File) Check() error {
	var problems []error
	if f.Clock != 0 {
		if clash := dataset.CheckClock(f.folders(), f.Clock); clash != nil {
			problems = append(problems, fmt.Errorf("%s: %w", f.Path, clash))
		}
	}
	owners := sync.OnceValue(f.aggregateOwners)
	told := map[string]bool{}
	for _, name := range append([]string{""}, f.environmentNames()...) {
		if err := f.checkEnvironment(name, owners); err != nil && !told[err.Error()] {
			told[err.Error()] = true
			problems = append(problems, err)
		}
	}
	return errors.Join(problems...)
}

func (f *File) checkEnvironment(name string, owners func() map[string][]string) error {
	options, err := f.options(name, owners)
	if err != nil {
		return err
	}
	if err := options.Validate(); err != nil {
		return err
	}
	for _, path := range []string{options.Review, options.Folders.Stations} {
		if _, missing := os.Stat(path); path != "" && missing != nil {
			return fmt.Errorf("%s: there is no file %s", f.Path, path)
		}
	}
	return nil
}

// checkFormulas tries those of an import's checkers on a table that has its variables and no rows.
func checkFormulas(i importer.Import) error {
	table := &check.Table{}
	for _, v := range i.Variables {
		if v.DType == "text" {
			continue
		}
		names := []string{data.Canonical(strings.TrimSpace(v.Name))}
		if meter, err := data.ParseMeter(names[0]); err == nil && i.Table == "" {
			names = []string{meter.String(), meter.Diff()}
		}
		for _, name := range names {
			table.Variables = append(table.Variables, &check.Variable{Name: name})
		}
	}
	for _, manager := range i.Quality.Managers {
		if expression, is := manager.Checker.Value.(*check.Expression); is {
			if _, err := expression.Check(table, &check.Variable{}); err != nil {
				return fmt.Errorf("manager %q: fail_if: %w", manager.Name, err)
			}
		}
	}
	return nil
}

// CheckOut refuses to write a result where the workspace reads, or where a run writes, in any of its environments.
// The options are those of the command, whose flags may have named other folders.
func (f *File) CheckOut(current transform.Options, path string) error {
	inputs, err := component.Paths(f.Steps)
	if err != nil {
		return err
	}
	// A source that reads the whole workspace cannot have all of it to itself.
	if _, err := os.Stat(path); err != nil {
		inputs = slices.DeleteFunc(inputs, func(input string) bool { return store.Within(f.Path, input) })
	}
	inputs = append(inputs, f.Path, current.Review, string(f.Review), string(f.Stations), f.folders().Mapped)
	for _, i := range f.Imports {
		tables, _ := filepath.Glob(strings.ReplaceAll(string(i.Table), "{name}", "*"))
		inputs = append(inputs, tables...)
	}
	for _, e := range f.Environments {
		if e != nil {
			inputs = append(inputs, string(e.Review), string(e.pin(Settings{}).Review))
		}
	}
	if err := current.Folders.CheckExport(path, inputs...); err != nil {
		return err
	}
	if isPartition(store.RealPath(path)) {
		return fmt.Errorf("%s is a partition of a feature table; write the result somewhere else", path)
	}
	for aggregate := range f.aggregateOwners() {
		if err := (store.Folders{Aggregate: aggregate}).CheckOutputs(path); err != nil {
			return err
		}
	}
	return nil
}

func isPartition(path string) bool {
	_, err := os.Stat(path)
	return err == nil && filepath.Base(path) == "part.parquet" && strings.Contains(filepath.Base(filepath.Dir(path)), "=")
}

// CheckAggregate refuses to run into a folder that has the outputs of another environment or workspace.
func (f *File) CheckAggregate(current transform.Options) error {
	aggregate := store.RealPath(current.Folders.Aggregate)
	owners := f.aggregateOwners()[aggregate]
	switch {
	case slices.Contains(owners, current.Environment):
		return nil
	case len(owners) > 0 && owners[0] == "":
		return fmt.Errorf("%s is for the runs without an environment; leave out --env or --aggregate", current.Folders.Aggregate)
	case len(owners) > 0:
		return fmt.Errorf("%s belongs to environment %s; use --env %[2]s, or another folder", current.Folders.Aggregate, owners[0])
	}
	workspace := filepath.Dir(aggregate)
	if !store.IsAggregate(aggregate) || workspace == store.RealPath(filepath.Dir(f.Path)) {
		return nil
	}
	other, err := Open(workspace)
	if err != nil {
		return nil //nolint:nilerr // Nothing shows that it is a workspace.
	}
	theirs := other.folders()
	if other.aggregateOwners()[aggregate] != nil && theirs.HasIndex() && !store.Within(current.Folders.Mapped, theirs.Mapped) {
		return fmt.Errorf("%s has the outputs of another dataset, %s; use another folder", current.Folders.Aggregate, theirs.Mapped)
	}
	return nil
}
