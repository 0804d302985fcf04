package transform

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/dataset"
	"github.com/etd-explorer/etd/transform/internal/manifest"
	"github.com/etd-explorer/etd/transform/internal/settings"
	"github.com/etd-explorer/etd/transform/internal/stage"
)

// layers keeps apart where the settings of some options came from. Its maps are never changed.
type layers struct {
	file, given settings.Text
	fileClock   *data.Clock
	promotion   int
	// shown is what the options' fields were last set to. A field that differs has been given since.
	shown      settings.Text
	shownClock *data.Clock
	// choices are those that a run with these options leaves behind.
	choices map[string]manifest.Choice
}

// AsFile marks the settings and the clock as a pipeline file's. Those do not
// stick to the aggregate folder: taking one out of the file undoes it.
// Promotions counts those that the file has for the environment.
func (o Options) AsFile(promotions int) Options {
	file := o.Settings().Text()
	o.layers = layers{file: file, shown: file, fileClock: o.Clock, shownClock: o.Clock, promotion: promotions}
	return o
}

// With lays the settings and the clock that other options have over these.
func (o Options) With(other Options) Options {
	given := o.given()
	maps.Copy(given, other.given())
	all := o.Settings().Text()
	maps.Copy(all, given)
	merged, _ := all.Parse() // Validate reports what cannot be read back

	o = o.WithSettings(merged)
	o.layers.given = given
	o.layers.shown = merged.Text()
	o.Clock = cmp.Or(other.Clock, o.Clock)
	o.Defaults = o.Defaults || other.Defaults
	return o
}

// given returns the settings that the caller has set, in a new map.
func (o Options) given() settings.Text {
	given := settings.Text{}
	for name, value := range o.Settings().Text() {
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
	earlier, err := manifest.ParseHead(o.Folders)
	if err != nil {
		return o, err
	}

	o.layers.given = o.given()
	_, holdsSample := earlier.Choices[settings.Sample]
	if o.layers.given[settings.Sample] != "" && earlier.Run > 0 && !holdsSample {
		return o, fmt.Errorf("%s has the outputs of all homes, and a sample needs a folder of its own", o.Folders.Aggregate)
	}
	o.layers.choices = o.choose(earlier.Choices)
	text := Settings{Method: Analog, Bins: data.ExactBins}.Text()
	maps.Copy(text, o.layers.file)
	for name, choice := range o.layers.choices {
		text[name] = choice.Value
	}
	resolved, err := text.Parse()
	if err != nil {
		return o, fmt.Errorf("%s: %w", o.Folders.SidePath(manifest.FileName), err)
	}
	o = o.WithSettings(resolved)
	o.layers.shown = resolved.Text()

	if err := o.checkRememberedReview(); err != nil {
		return o, err
	}
	err = o.resolveClock(earlier.Clock)
	return o, err
}

// choose returns the settings that are given, with those of earlier runs that still hold under today's pipeline file.
func (o Options) choose(earlier map[string]manifest.Choice) map[string]manifest.Choice {
	choices := map[string]manifest.Choice{}
	for name, choice := range earlier {
		stillHolds := choice.File == o.layers.file[name] && choice.Promotion == o.layers.promotion
		if stillHolds && !o.Defaults || name == settings.Sample { // a sample's folder stays one
			choices[name] = choice
		}
	}
	for name, value := range o.layers.given {
		choices[name] = manifest.Choice{Value: value, File: o.layers.file[name], Promotion: o.layers.promotion}
	}
	return choices
}

func (o Options) checkRememberedReview() error {
	if !o.isRemembered(settings.Review) || !o.Folders.HasIndex() {
		return nil
	}
	if _, err := os.Stat(o.Review); err != nil {
		return fmt.Errorf("an earlier run was given the review workbook %s, which is not there now; "+
			"name it with --review, or do without by --defaults", o.Review)
	}
	return nil
}

// resolveClock takes the manifest's clock for the mapped folder's own if that folder is not there.
func (o *Options) resolveClock(inManifest *data.Clock) error {
	if o.Clock != nil && o.Clock != o.layers.shownClock {
		return dataset.CheckClock(o.Folders, *o.Clock)
	}
	own, err := dataset.Clock(o.Folders)
	if !o.Folders.HasIndex() {
		own = inManifest
	}
	o.Clock = cmp.Or(own, o.layers.fileClock, new(data.Clock))
	o.layers.shownClock = o.Clock
	return err
}

func (o Options) isRemembered(name string) bool {
	_, chosen := o.layers.choices[name]
	return chosen && o.layers.given[name] == ""
}

// isChosen reports whether a setting of resolved options is anyone's choice, and not just the default.
func (o Options) isChosen(name string) bool {
	_, chosen := o.layers.choices[name]
	return chosen || o.layers.file[name] != ""
}

// ChoosesMethod reports whether the method of resolved options is anyone's choice, and not just the default.
func (o Options) ChoosesMethod() bool { return o.isChosen(settings.Method) }

// Remembered names the settings of resolved options that stem from an earlier run, as their flags do.
func (o Options) Remembered() (names []string) {
	for name := range o.layers.choices {
		if o.isRemembered(name) && name != settings.Sample {
			names = append(names, strings.Replace(name, settings.Meters, "meters", 1))
		}
	}
	slices.Sort(names)
	return names
}

// DescribeSettings names the method of resolved options, and their other settings that are not the default.
func (o Options) DescribeSettings() string {
	parts := []string{o.Method.Describe()}
	if o.Bins == data.FloorBins {
		parts = append(parts, "bins "+string(o.Bins))
	}
	if o.Sample != "" {
		parts = append(parts, "the sample where "+o.Sample)
	}
	if o.Review != "" {
		parts = append(parts, "review "+o.Review)
	}
	for _, m := range slices.Sorted(maps.Keys(o.Limits)) {
		parts = append(parts, fmt.Sprintf("limit %v=%v", m, o.Limits[m]))
	}
	if meters := o.Settings().Selection(); meters != nil {
		parts = append(parts, "only "+data.List(meters))
	}
	if all := len(stage.AllTables()); len(o.Tables) > 0 && len(o.Tables) < all {
		parts = append(parts, fmt.Sprintf("%d of the %d tables", len(o.Tables), all))
	}
	if o.Layout == data.Parts {
		parts = append(parts, "in parts")
	}
	if o.Clock != nil && *o.Clock != 0 {
		parts = append(parts, "clock "+o.Clock.String())
	}
	return strings.Join(parts, "; ")
}
