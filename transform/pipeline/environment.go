package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/component"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/internal/settings"
	"github.com/etd-explorer/etd/transform/runs"
)

// Environment is other settings for the same input, with outputs and records of its own.
type Environment struct {
	// Aggregate is by default the file's aggregate folder, with a hyphen and the name after it.
	Aggregate component.Path `yaml:"aggregate,omitempty"`
	Settings  `yaml:",inline"`
	// Promotions are the runs whose settings were pinned here. The last is in force, over the environment's own.
	Promotions []Promotion `yaml:"promotions,omitempty"`
}

// Promotion is the settings that decided a run's outputs. One that is left out was at its default.
type Promotion struct {
	Run     string `yaml:"run"`
	At      string `yaml:"at,omitempty"`
	Version string `yaml:"version,omitempty"`

	Method    transform.Method              `yaml:"method,omitempty"`
	Bins      data.Bins                     `yaml:"bins,omitempty"`
	Columns   component.List[data.Meter]    `yaml:"columns,omitempty,flow"`
	Intervals component.List[data.Interval] `yaml:"intervals,omitempty,flow"`
	Limits    data.Limits                   `yaml:"limits,omitempty"`
	Review    component.Path                `yaml:"review,omitempty"`
}

var environmentName = regexp.MustCompile(`^[a-z][a-z0-9_-]{0,39}$`)

// CheckName reports a name that cannot be part of a folder's on every system.
func CheckName(environment string) error {
	if !environmentName.MatchString(environment) {
		return fmt.Errorf("%q cannot name an environment; "+
			"use up to 40 small letters, digits, - and _, starting with a letter", environment)
	}
	return nil
}

// Validate implements the loader's check.
func (e *Environment) Validate() error {
	if err := e.validate(); err != nil {
		return err
	}
	return validateAnywhere(e.pin(transform.Options{}))
}

// pin puts the last promotion, if there is one, in the place of all the settings and the intervals.
func (e *Environment) pin(options transform.Options) transform.Options {
	if len(e.Promotions) == 0 {
		return options
	}
	last := e.Promotions[len(e.Promotions)-1]
	options.Intervals = last.Intervals
	return options.WithSettings(transform.Settings{
		Review: string(last.Review),
		Limits: last.Limits,
		Meters: last.Columns,
		Method: last.Method,
		Bins:   last.Bins,
		// These change no value, so they stay the environment's own.
		Tables: options.Tables,
		Layout: options.Layout,
	})
}

// Pinned returns the id of the run whose settings are in force in an environment, if any.
func (f *File) Pinned(environment string) string {
	if e := f.Environments[environment]; e != nil && len(e.Promotions) > 0 {
		return e.Promotions[len(e.Promotions)-1].Run
	}
	return ""
}

// environmentNames lists them in order.
func (f *File) environmentNames() []string { return slices.Sorted(maps.Keys(f.Environments)) }

func (f *File) environment(name string) (*Environment, error) {
	if e, found := f.Environments[name]; found {
		return cmp.Or(e, &Environment{}), nil
	}
	if len(f.Environments) == 0 {
		return nil, fmt.Errorf("there is no environment %s; add it under environments in %s", name, f.Path)
	}
	return nil, fmt.Errorf("%s: no such environment: %w", f.Path, data.Unknown(name, f.environmentNames()))
}

// aggregateOf returns an environment's aggregate folder. The empty name is that of none.
func (f *File) aggregateOf(name string) string {
	if e := f.Environments[name]; e != nil && e.Aggregate != "" {
		return string(e.Aggregate)
	}
	base := filepath.Clean(f.folders().Aggregate)
	if name == "" {
		return base
	}
	return withSuffix(base, name)
}

// withSuffix names a folder beside another.
func withSuffix(folder, suffix string) string {
	folder = filepath.Clean(folder)
	// A name cannot be put after "." or "..".
	isDots := strings.Trim(filepath.Base(folder), ".") == ""
	if absolute, err := filepath.Abs(folder); err == nil && isDots {
		folder = absolute
	}
	return folder + "-" + suffix
}

// aggregateOwners has the names of the environments by their aggregate folders. The empty name is that of none.
func (f *File) aggregateOwners() map[string][]string {
	owners := map[string][]string{}
	for _, name := range append([]string{""}, f.environmentNames()...) {
		folder := store.RealPath(f.aggregateOf(name))
		owners[folder] = append(owners[folder], name)
	}
	return owners
}

// Promote pins a run's settings to an environment, which it adds if need be. The rest of the file stays as it is.
func (f *File) Promote(r *runs.Record, environment string, now time.Time) error {
	if err := CheckName(environment); err != nil {
		return err
	}
	promotion, err := promotionOf(r, now)
	if err != nil {
		return err
	}
	content, err := os.ReadFile(f.Path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	keys := []string{"environments", environment, "promotions"}
	content, err = component.Append(content, filepath.Dir(f.Path), keys, promotion)
	if err != nil {
		return fmt.Errorf("%s: %w", f.Path, err)
	}
	if err := store.ReplaceWith(f.Path, content); err != nil {
		return err
	}
	promoted, err := f.Reopen()
	if err != nil {
		return err
	}
	*f = *promoted
	return nil
}

// Announce sets the alias of a promotion on the file's tracking server.
// It returns a line on how that went, which is empty if there is no such server.
func (f *File) Announce(ctx context.Context, r *runs.Record, environment string) (line string, isDone bool) {
	if f.MLflow == nil {
		return "", true
	}
	if err := f.MLflow.Promote(ctx, r, environment); err != nil {
		return fmt.Sprintf("MLflow has no alias for it: %v; promoting again sets that", err), false
	}
	return "MLflow has the alias " + environment + " for it", true
}

func promotionOf(r *runs.Record, now time.Time) (Promotion, error) {
	if !r.Succeeded() {
		return Promotion{}, fmt.Errorf("the outcome of run %s is %s, so it cannot be promoted", r.ID(), r.Outcome)
	}
	chosen, badSettings := settings.Text(r.Settings).Parse()
	stages, badStages := settings.ParseList[transform.Stage](r.Settings[settings.Stages])
	intervals, badIntervals := settings.ParseList[data.Interval](r.Settings[settings.Intervals])
	if err := errors.Join(badSettings, badStages, badIntervals); err != nil {
		return Promotion{}, err
	}
	if chosen.Method == "" || stages != nil && !slices.Contains(stages, transform.Impute) {
		return Promotion{}, fmt.Errorf("run %s did not impute, so its settings did not decide its outputs", r.ID())
	}
	return Promotion{
		Run:       r.ID(),
		At:        now.UTC().Format(time.DateTime) + " UTC",
		Version:   r.Version,
		Method:    chosen.Method,
		Bins:      chosen.Bins,
		Columns:   chosen.Meters,
		Intervals: intervals,
		Limits:    chosen.Limits,
		Review:    component.Path(chosen.Review),
	}, nil
}
