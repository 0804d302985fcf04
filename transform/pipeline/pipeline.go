// Package pipeline is the file pipeline.yaml: a workspace's folders, settings,
// imports and environments. It turns them into the options of the packages that do the work.
package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/component"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/backtest"
	"github.com/etd-explorer/etd/transform/features"
	"github.com/etd-explorer/etd/transform/importer"
)

// FileName is what a workspace's pipeline file is called.
const FileName = "pipeline.yaml"

// File is a pipeline file. Every section is optional.
type File struct {
	Folders  Folders        `yaml:"folders,omitempty"`
	Stations component.Path `yaml:"stations,omitempty"`
	// Clock is that of the dataset's stamps. Timezone is where days begin and clock times are told.
	Clock    data.Clock `yaml:"clock,omitempty"`
	Timezone data.Zone  `yaml:"timezone,omitempty"`
	Settings `yaml:",inline"`

	Imports        []importer.Import           `yaml:"imports,omitempty"`
	Environments   component.Map[*Environment] `yaml:"environments,omitempty"`
	features.Steps `yaml:",inline"`

	// Path is where the file is, or would be if Exists is false.
	Path   string `yaml:"-"`
	Exists bool   `yaml:"-"`

	usual    store.Folders
	document component.Document
}

// Folders are by default mapped, aggregate and weather beside the file.
type Folders struct {
	Mapped    component.Path `yaml:"mapped,omitempty"`
	Aggregate component.Path `yaml:"aggregate,omitempty"`
	Weather   component.Path `yaml:"weather,omitempty"`
}

// Settings are what an environment can lay over the file's.
type Settings struct {
	Review     component.Path                      `yaml:"review,omitempty"`
	Run        Run                                 `yaml:"run,omitempty"`
	Limits     data.Limits                         `yaml:"limits,omitempty"`
	Assertions component.List[transform.Assertion] `yaml:"assertions,omitempty"`
}

// Run has the settings of the stages, as the flags of etd run have them.
type Run struct {
	Method    transform.Method                `yaml:"method,omitempty"`
	Bins      data.Bins                       `yaml:"bins,omitempty"`
	Columns   component.List[data.Meter]      `yaml:"columns,omitempty"`
	Stages    component.List[transform.Stage] `yaml:"stages,omitempty"`
	Intervals component.List[data.Interval]   `yaml:"intervals,omitempty"`
	Workers   int                             `yaml:"workers,omitempty"`
	// Backtest adds its scores to each run's record.
	Backtest *bool `yaml:"backtest,omitempty"`
}

// Open returns the pipeline of a workspace, which is empty if there is no file. Dir may also be its mapped or aggregate folder.
func Open(dir string) (*File, error) {
	folders := query.Locate(dir)
	for _, folder := range []string{dir, filepath.Dir(folders.Weather)} {
		if f, err := Load(filepath.Join(folder, FileName)); !errors.Is(err, fs.ErrNotExist) {
			if err == nil {
				f.usual = folders
			}
			return f, err
		}
	}
	return &File{Path: filepath.Join(filepath.Dir(folders.Weather), FileName), usual: folders}, nil
}

// Load reads a pipeline file. Its error has a line for each fault.
func Load(path string) (*File, error) {
	handle, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer handle.Close()
	content, err := io.ReadAll(io.LimitReader(handle, component.MaxBytes+1))
	if err != nil {
		return nil, err
	}
	f := &File{Path: path, Exists: true, usual: store.Workspace(filepath.Dir(path))}
	if f.document, err = component.Load(content, filepath.Dir(path), f); err != nil {
		return nil, errors.New(path + ": " + strings.ReplaceAll(err.Error(), "\n", "\n"+path+": "))
	}
	return f, nil
}

// Reopen reads the file again, for the same workspace.
func (f *File) Reopen() (*File, error) {
	again, err := Load(f.Path)
	if errors.Is(err, fs.ErrNotExist) {
		again = &File{Path: f.Path}
		err = nil
	}
	if err == nil {
		again.usual = f.usual
	}
	return again, err
}

// Save writes the pipeline to a path. Comments and ${VAR} references stay, and
// a secret becomes a reference unless withSecrets is set.
func (f *File) Save(path string, withSecrets bool) error {
	content, err := f.document.Save(f, filepath.Dir(path), withSecrets)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return store.Replace(path, func(temporary string) error {
		if withSecrets {
			if err := createPrivate(temporary); err != nil {
				return err
			}
		}
		return store.WriteSynced(temporary, content)
	})
}

func createPrivate(path string) error {
	const onlyTheOwner = 0o600
	if err := os.WriteFile(path, nil, onlyTheOwner); err != nil {
		return err
	}
	return os.Chmod(path, onlyTheOwner) // if it was there already
}

// Validate implements the loader's check.
func (f *File) Validate() error {
	var names []string
	for _, i := range f.Imports {
		if slices.Contains(names, strings.ToLower(i.Name)) {
			return fmt.Errorf("two imports are called %s", i.Name)
		}
		names = append(names, strings.ToLower(i.Name))
		if err := checkFormulas(i); err != nil {
			return fmt.Errorf("import %s: %w", i.Name, err)
		}
	}
	for name := range f.Environments {
		if err := CheckName(name); err != nil {
			return err
		}
	}
	return f.check()
}

func (s Settings) check() error {
	return validate(transform.Options{Limits: s.Limits, Workers: s.Run.Workers})
}

// over lays the settings over others. Limits go by meter, and assertions add up.
func (s Settings) over(base Settings) Settings {
	s.Review = cmp.Or(s.Review, base.Review)
	s.Limits = base.Limits.With(s.Limits)
	s.Assertions = slices.Concat(base.Assertions, s.Assertions)
	r := &s.Run
	b := base.Run
	r.Method = cmp.Or(r.Method, b.Method)
	r.Workers = cmp.Or(r.Workers, b.Workers)
	r.Backtest = cmp.Or(r.Backtest, b.Backtest)
	r.Bins = cmp.Or(r.Bins, b.Bins)
	r.Columns = or(r.Columns, b.Columns)
	r.Stages = or(r.Stages, b.Stages)
	r.Intervals = or(r.Intervals, b.Intervals)
	return s
}

func or[S ~[]T, T any](own, otherwise S) S {
	if len(own) == 0 {
		return otherwise
	}
	return own
}

// Options returns those of a run in an environment, or with an empty name in none.
func (f *File) Options(environment string) (transform.Options, error) {
	return f.options(environment, sync.OnceValue(f.aggregateOwners))
}

func (f *File) options(environment string, owners func() map[string][]string) (transform.Options, error) {
	s := f.Settings
	folders := f.folders()
	promotions := 0
	if environment != "" {
		e, err := f.environment(environment)
		if err != nil {
			return transform.Options{}, err
		}
		promotions = len(e.Promotions)
		s = e.pin(e.over(s))
		folders.Aggregate = f.aggregateOf(environment)
		if len(owners()[store.RealPath(folders.Aggregate)]) > 1 {
			return transform.Options{}, fmt.Errorf("%s: environment %s needs an aggregate folder of its own, and %s is another's too", f.Path, environment, folders.Aggregate)
		}
	}
	options := transform.Options{
		Folders: folders, Review: string(s.Review), Limits: data.Limits(nil).With(s.Limits), Method: s.Run.Method, Meters: or(s.Run.Columns, nil),
		Stages: or(s.Run.Stages, nil), Intervals: or(s.Run.Intervals, nil), Workers: s.Run.Workers, Environment: environment, Assertions: s.Assertions,
	}
	if s.Run.Backtest != nil && *s.Run.Backtest || slices.ContainsFunc(s.Assertions, transform.Assertion.NeedsBacktest) {
		options.Backtest = backtest.Metrics
	}
	options.Bins = s.Run.Bins
	options.Zone = f.Timezone
	if f.Clock != 0 {
		options.Clock = new(f.Clock)
	}
	return options.AsFile(promotions), nil
}

// Resolve lays what a user has given, as flags do, over the options of its environment.
// The result is [transform.Options.Resolve]d.
func (f *File) Resolve(given transform.Options) (transform.Options, error) {
	options, err := f.Options(given.Environment)
	if err != nil {
		return options, err
	}
	if err := validate(given); err != nil {
		return options, err
	}
	folders := &options.Folders
	folders.Mapped = cmp.Or(given.Folders.Mapped, folders.Mapped)
	folders.Aggregate = cmp.Or(given.Folders.Aggregate, folders.Aggregate)
	folders.Weather = cmp.Or(given.Folders.Weather, folders.Weather)
	folders.Stations = cmp.Or(given.Folders.Stations, folders.Stations)
	options.Stages = or(given.Stages, options.Stages)
	options.Intervals = or(given.Intervals, options.Intervals)
	options.Workers = cmp.Or(given.Workers, options.Workers)
	options.Zone = cmp.Or(given.Zone, options.Zone)
	return options.With(given).Resolve()
}

// validate checks options whose folders are not known yet.
func validate(options transform.Options) error {
	options.Folders = store.Folders{Aggregate: "any"}
	return options.Validate()
}

func (f *File) folders() store.Folders {
	usual := cmp.Or(f.usual, store.Workspace(filepath.Dir(f.Path)))
	return store.Folders{
		Mapped: cmp.Or(string(f.Folders.Mapped), usual.Mapped), Aggregate: cmp.Or(string(f.Folders.Aggregate), usual.Aggregate),
		Weather: cmp.Or(string(f.Folders.Weather), usual.Weather), Stations: string(f.Stations),
	}
}

// ImportOptions returns those of an import of some files. The environments share the mapped folder, so theirs do not count.
func (f *File) ImportOptions(files ...string) importer.Options {
	return importer.Options{Files: files, Folders: f.folders(), Imports: f.Imports, Clock: f.Clock, Limits: f.Limits}
}

// FeatureOptions returns those of a feature table, but for its dates and its output.
func (f *File) FeatureOptions(dataset transform.Options) (features.Options, error) {
	dataset, err := dataset.Resolve()
	if err != nil {
		return features.Options{}, err
	}
	options := features.Options{
		Steps: f.Steps, Timezone: f.Timezone, Dataset: dataset, Clock: *dataset.Clock,
		CacheFolder: filepath.Join(filepath.Dir(f.Path), ".cache", "sources"), Settings: map[string]string{"on_invalid": string(cmp.Or(f.OnInvalid, features.Warn))},
	}
	// As it would be saved, the file has references where a secret could be.
	content, err := f.document.Save(f, filepath.Dir(f.Path), false)
	var lists map[string]yaml.Node
	if err == nil {
		err = yaml.Unmarshal(content, &lists)
	}
	if err != nil {
		return options, fmt.Errorf("%s: %w", f.Path, err)
	}
	for _, name := range []string{"sources", "source_validators", "transformers", "validators"} {
		for i, entry := range lists[name].Content {
			options.Settings[fmt.Sprintf("%s %02d", name, i+1)] = component.OneLine(entry)
		}
	}
	return options, nil
}
