package pipeline

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/dataset"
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
	// What is wrong in the file's own keys is wrong in every environment.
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

// checkFormulas makes sure that those of an import's checkers name only its variables.
func checkFormulas(i importer.Import) error {
	var names []string
	for _, v := range i.Variables {
		if v.DType == "text" {
			continue
		}
		name := data.Canonical(strings.TrimSpace(v.Name))
		if meter, err := data.ParseMeter(name); err == nil && i.Table == "" {
			names = append(names, meter.String(), meter.Diff())
		} else {
			names = append(names, name)
		}
	}
	return check.ValidateFormulas(i.Quality.Managers, names)
}
