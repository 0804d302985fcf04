package transform

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/etd-explorer/etd/data"
)

// settings are the options that decide what the outputs hold, as text, under
// the names that the manifest and the run records use. One that is not set is not there.
type settings map[string]string

// The names of the settings. Each meter's limit is a setting of its own.
const (
	methodSetting  = "method"
	binsSetting    = "bins"
	reviewSetting  = "review"
	columnsSetting = "columns"
	limitPrefix    = "limit "
)

// choice is a setting that a run was given, which holds for its aggregate folder.
type choice struct {
	Value string `json:"value"`
	// File is what the pipeline file said at the time. Changing that is a later choice, which wins.
	File string `json:"file,omitempty"`
	// Promotion is the one that was in force. The next one is a later choice too.
	Promotion int `json:"promotion,omitempty"`
}

// layers keeps apart where the settings of some options came from. Its maps are never changed.
type layers struct {
	file, given settings
	fileClock   *data.Clock
	promotion   int
	// shown is what the options' fields were last set to. A field that differs has been given since.
	shown      settings
	shownClock *data.Clock
	// choices are those that a run with these options leaves behind.
	choices map[string]choice
}

func (o Options) settings() settings {
	s := settings{methodSetting: string(o.Method), binsSetting: string(o.Bins), reviewSetting: o.Review}
	if absolute, err := filepath.Abs(o.Review); err == nil && o.Review != "" {
		s[reviewSetting] = absolute // later commands may run in other folders
	}
	if len(o.Meters) > 0 {
		s[columnsSetting] = data.List(selected(data.Meters(), o.Meters))
	}
	for m, limit := range o.Limits {
		s[limitPrefix+m.String()] = strconv.FormatFloat(limit, 'f', -1, 64)
	}
	maps.DeleteFunc(s, func(_, value string) bool { return value == "" })
	return s
}

// set replaces all the settings.
func (o *Options) set(s settings) (err error) {
	o.Method = ""
	o.Bins = ""
	o.Review = ""
	o.Meters = nil
	o.Limits = nil
	for name, text := range s {
		err = errors.Join(err, o.setOne(name, text))
	}
	return err
}

func (o *Options) setOne(name, text string) (err error) {
	switch name {
	case methodSetting:
		return o.Method.UnmarshalText([]byte(text))
	case binsSetting:
		return o.Bins.UnmarshalText([]byte(text))
	case reviewSetting:
		o.Review = text
	case columnsSetting:
		o.Meters, err = parseList(text, data.ParseMeter)
		return err
	}
	meter, isLimit := strings.CutPrefix(name, limitPrefix)
	if !isLimit {
		return nil
	}
	m, err := data.ParseMeter(meter)
	if err != nil {
		return err
	}
	limit, err := strconv.ParseFloat(text, 64)
	o.Limits = o.Limits.With(data.Limits{m: limit})
	return err
}

// AsFile marks the settings and the clock as a pipeline file's. Those do not
// stick to the aggregate folder: taking one out of the file undoes it.
// Promotions counts those that the file has for the environment.
func (o Options) AsFile(promotions int) Options {
	file := o.settings()
	o.layers = layers{file: file, shown: file, fileClock: o.Clock, shownClock: o.Clock, promotion: promotions}
	return o
}

// With lays the settings and the clock that other options have over these.
func (o Options) With(given Options) Options {
	o.layers.given = o.given()
	maps.Copy(o.layers.given, given.given())
	shown := o.settings()
	maps.Copy(shown, o.layers.given)
	_ = o.set(shown) // Validate reports what cannot be read back
	o.layers.shown = o.settings()
	o.Clock = cmp.Or(given.Clock, o.Clock)
	o.Defaults = o.Defaults || given.Defaults
	return o
}

// given returns the settings that the caller has set, in a new map.
func (o Options) given() settings {
	now := o.settings()
	given := settings{}
	for name, value := range now {
		if value != o.layers.shown[name] || value == o.layers.given[name] {
			given[name] = value
		}
	}
	return given
}

// Resolve returns the options as every command, the explorer and [Run] take them.
// Each setting comes from the first of these that has it:
//
//  1. the caller, or a flag;
//  2. an earlier run in the aggregate folder that was given it, unless the
//     pipeline file has changed that setting since or Defaults is set;
//  3. the pipeline file;
//  4. the default.
//
// The clock is the mapped folder's own if it has one. Resolving again takes in what has changed on disk.
func (o Options) Resolve() (Options, error) {
	if err := o.Validate(); err != nil {
		return o, err
	}
	m, err := parseManifest(o.Folders)
	if err != nil {
		return o, err
	}
	given := o.given()
	choices := map[string]choice{}
	if !o.Defaults {
		choices = m.choicesUnder(o.layers)
	}
	for name, value := range given {
		choices[name] = choice{Value: value, File: o.layers.file[name], Promotion: o.layers.promotion}
	}
	resolved := settings{methodSetting: string(Analog), binsSetting: string(data.ExactBins)}
	maps.Copy(resolved, o.layers.file)
	for name, c := range choices {
		resolved[name] = c.Value
	}
	if err := o.set(resolved); err != nil {
		return o, fmt.Errorf("%s: %w", o.Folders.SidePath(manifestFile), err)
	}
	o.layers.given = given
	o.layers.shown = o.settings()
	o.layers.choices = choices
	if _, err := os.Stat(o.Review); err != nil && o.isRemembered(reviewSetting) && o.Folders.HasIndex() {
		return o, fmt.Errorf("an earlier run was given the review workbook %s, which is not there now; "+
			"name it with --review, or do without by --defaults", o.Review)
	}
	return o, o.resolveClock(m)
}

func (o Options) isRemembered(name string) bool {
	_, chosen := o.layers.choices[name]
	return chosen && o.layers.given[name] == ""
}

// choicesUnder returns those of the earlier runs that still hold under today's pipeline file.
func (m *manifest) choicesUnder(today layers) map[string]choice {
	choices := map[string]choice{}
	for name, c := range m.Choices {
		if c.File == today.file[name] && c.Promotion == today.promotion {
			choices[name] = c
		}
	}
	return choices
}

func (o *Options) resolveClock(m *manifest) error {
	if o.Clock != nil && o.Clock != o.layers.shownClock {
		return o.Folders.CheckClock(*o.Clock)
	}
	own, err := o.Folders.Clock()
	if !o.Folders.HasIndex() {
		own = m.Clock
	}
	o.Clock = cmp.Or(own, o.layers.fileClock, new(data.Clock))
	o.layers.shownClock = o.Clock
	return err
}

// DescribeSettings names the method of resolved options, and their other settings that are not the default.
func (o Options) DescribeSettings() string {
	parts := []string{"method " + string(o.Method)}
	if o.Bins == data.FloorBins {
		parts = append(parts, "bins "+string(o.Bins))
	}
	if o.Review != "" {
		parts = append(parts, "review "+o.Review)
	}
	for _, m := range slices.Sorted(maps.Keys(o.Limits)) {
		parts = append(parts, fmt.Sprintf("limit %v=%v", m, o.Limits[m]))
	}
	if len(o.Meters) > 0 && len(o.Meters) < data.NumMeters {
		parts = append(parts, "only "+data.List(o.Meters))
	}
	if o.Clock != nil && *o.Clock != 0 {
		parts = append(parts, "clock "+o.Clock.String())
	}
	return strings.Join(parts, "; ")
}

// Remembered names the settings of resolved options that stem from an earlier run.
func (o Options) Remembered() []string {
	names := slices.Sorted(maps.Keys(o.layers.choices))
	return slices.DeleteFunc(names, func(name string) bool { return !o.isRemembered(name) })
}

// ChoosesMethod reports whether the method of resolved options is anyone's choice, and not just the default.
func (o Options) ChoosesMethod() bool {
	_, chosen := o.layers.choices[methodSetting]
	return chosen || o.layers.file[methodSetting] != ""
}
