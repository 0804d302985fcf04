package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/component"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/backtest"
	"github.com/etd-explorer/etd/transform/features"
	"github.com/etd-explorer/etd/transform/importer"
)

// Settings are the keys that an environment can lay over the file's.
type Settings struct {
	Review     component.Path                      `yaml:"review,omitempty"`
	Run        Run                                 `yaml:"run,omitempty"`
	Limits     data.Limits                         `yaml:"limits,omitempty"`
	Assertions component.List[transform.Assertion] `yaml:"assertions,omitempty"`
}

// Run has the keys that are also flags of etd run.
type Run struct {
	Method transform.Method           `yaml:"method,omitempty"`
	Bins   data.Bins                  `yaml:"bins,omitempty"`
	Meters component.List[data.Meter] `yaml:"meters,omitempty"`
	// Tables are names or patterns, as [transform.FindTables] takes them.
	Tables component.List[string] `yaml:"tables,omitempty"`
	Layout data.Layout            `yaml:"layout,omitempty"`
	// Columns is the older name of Meters.
	Columns   component.List[data.Meter]      `yaml:"columns,omitempty"`
	Stages    component.List[transform.Stage] `yaml:"stages,omitempty"`
	Intervals component.List[data.Interval]   `yaml:"intervals,omitempty"`
	Workers   int                             `yaml:"workers,omitempty"`
	// Backtest adds its scores to each run's record.
	Backtest *bool `yaml:"backtest,omitempty"`
}

// over lays the keys over some options. Limits go by meter, and assertions add up.
func (s Settings) over(o transform.Options) transform.Options {
	o.Review = cmp.Or(string(s.Review), o.Review)
	o.Limits = o.Limits.With(s.Limits)
	o.Meters = firstList(s.Run.Meters, s.Run.Columns, o.Meters)
	o.Method = cmp.Or(s.Run.Method, o.Method)
	o.Bins = cmp.Or(s.Run.Bins, o.Bins)
	tables, _ := transform.FindTables(s.Run.Tables...) // validate has reported that
	o.Tables = firstList(tables, o.Tables)
	o.Layout = cmp.Or(s.Run.Layout, o.Layout)
	o.Stages = firstList(s.Run.Stages, o.Stages)
	o.Intervals = firstList(s.Run.Intervals, o.Intervals)
	o.Workers = cmp.Or(s.Run.Workers, o.Workers)
	o.Assertions = slices.Concat(o.Assertions, s.Assertions)
	if s.Run.Backtest != nil {
		o.Backtest = nil
		if *s.Run.Backtest {
			o.Backtest = backtest.Metrics
		}
	}
	return o
}

// firstList returns the first that is not empty, or nil.
func firstList[T any](lists ...[]T) []T {
	for _, list := range lists {
		if len(list) > 0 {
			return list
		}
	}
	return nil
}

func (s Settings) validate() error {
	if len(s.Run.Meters) > 0 && len(s.Run.Columns) > 0 {
		return errors.New("run: meters and columns are the same key; keep meters")
	}
	if _, err := transform.FindTables(s.Run.Tables...); err != nil {
		return fmt.Errorf("run: tables: %w", err)
	}
	return validateAnywhere(s.over(transform.Options{}))
}

// validateAnywhere checks options whose folders are not known yet.
func validateAnywhere(options transform.Options) error {
	options.Folders = store.Folders{Aggregate: "any"}
	return options.Validate()
}

func (f *File) folders() store.Folders {
	named := store.Folders{
		Mapped:    string(f.Folders.Mapped),
		Aggregate: string(f.Folders.Aggregate),
		Weather:   string(f.Folders.Weather),
		Stations:  string(f.Stations),
	}
	return foldersOver(named, cmp.Or(f.usual, store.Workspace(filepath.Dir(f.Path))))
}

func foldersOver(named, otherwise store.Folders) store.Folders {
	return store.Folders{
		Mapped:    cmp.Or(named.Mapped, otherwise.Mapped),
		Aggregate: cmp.Or(named.Aggregate, otherwise.Aggregate),
		Weather:   cmp.Or(named.Weather, otherwise.Weather),
		Stations:  cmp.Or(named.Stations, otherwise.Stations),
	}
}

// Options returns those of a run in an environment, or with an empty name in none.
func (f *File) Options(environment string) (transform.Options, error) {
	return f.options(environment, sync.OnceValue(f.aggregateOwners))
}

// options takes the owners as a function, because finding them reads the disk for every environment.
func (f *File) options(name string, owners func() map[string][]string) (transform.Options, error) {
	options := f.over(transform.Options{Folders: f.folders(), Environment: name, Zone: f.Timezone})
	options.Billing = f.Bill
	if f.MLflow != nil {
		options.Track = f.MLflow.Log
	}
	options.SourceCache = f.sourceCache()
	if f.Clock != 0 {
		options.Clock = new(f.Clock)
	}

	promotions := 0
	if name != "" {
		environment, err := f.environment(name)
		if err != nil {
			return transform.Options{}, err
		}
		aggregate := f.aggregateOf(name)
		if len(owners()[store.RealPath(aggregate)]) > 1 {
			return transform.Options{}, fmt.Errorf(
				"%s: environment %s needs an aggregate folder of its own, and %s is another's too", f.Path, name, aggregate)
		}
		options = environment.pin(environment.over(options))
		options.Folders.Aggregate = aggregate
		promotions = len(environment.Promotions)
	}

	if slices.ContainsFunc(options.Assertions, transform.Assertion.NeedsBacktest) {
		options.Backtest = backtest.Metrics
	}
	return options.AsFile(promotions), nil
}

// Resolve lays what a user has given, as flags do, over the options of its environment.
// The result has been through [transform.Options.Resolve].
func (f *File) Resolve(given transform.Options) (transform.Options, error) {
	options, err := f.Options(given.Environment)
	if err != nil {
		return options, err
	}
	if err := validateAnywhere(given); err != nil {
		return options, err
	}
	if given.Sample != "" {
		options.Folders.Aggregate = withSuffix(options.Folders.Aggregate, sampleSuffix)
	}
	options.Folders = foldersOver(given.Folders, options.Folders)
	options.Stages = firstList(given.Stages, options.Stages)
	options.Intervals = firstList(given.Intervals, options.Intervals)
	options.Workers = cmp.Or(given.Workers, options.Workers)
	options.Cluster = given.Cluster
	options.Zone = cmp.Or(given.Zone, options.Zone)
	return options.With(given).Resolve()
}

// ImportOptions returns those of an import of some files.
// The environments share the mapped folder, so their settings do not count.
func (f *File) ImportOptions(files ...string) importer.Options {
	return importer.Options{Files: files, Folders: f.folders(), Imports: f.Imports, Clock: f.Clock, Limits: f.Limits}
}

// FeatureOptions returns those of a feature table, but for its dates and its output.
func (f *File) FeatureOptions(dataset transform.Options) (features.Options, error) {
	dataset, err := dataset.Resolve()
	if err != nil {
		return features.Options{}, err
	}
	steps, err := f.describeSteps()
	if err != nil {
		return features.Options{}, fmt.Errorf("%s: %w", f.Path, err)
	}
	return features.Options{
		Steps:       f.Steps,
		Timezone:    f.Timezone,
		Dataset:     dataset,
		Clock:       *dataset.Clock,
		CacheFolder: f.sourceCache(),
		File:        f.Path,
		Settings:    steps,
	}, nil
}

func (f *File) sourceCache() string { return filepath.Join(filepath.Dir(f.Path), ".cache", "sources") }

// describeSteps gives those of a feature table for its record.
// It goes by the file as it would be saved, which has references where a secret could be.
func (f *File) describeSteps() (map[string]string, error) {
	content, err := f.document.Save(f, filepath.Dir(f.Path), false)
	if err != nil {
		return nil, err
	}
	var lists map[string]yaml.Node
	if err := yaml.Unmarshal(content, &lists); err != nil {
		return nil, err
	}
	steps := map[string]string{"on_invalid": string(cmp.Or(f.OnInvalid, features.Warn))}
	for _, name := range []string{"sources", "source_validators", "transformers", "validators"} {
		for i, entry := range lists[name].Content {
			steps[fmt.Sprintf("%s %02d", name, i+1)] = component.OneLine(entry)
		}
	}
	return steps, nil
}
