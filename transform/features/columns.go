package features

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/component"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/data/store"
)

// timezone adds the time on a zone's clock. From there on, days are that zone's.
type timezone struct {
	// Target is by default the pipeline's timezone.
	Target data.Zone `yaml:"target_tz,omitempty"`
}

// Transform implements Transformer.
func (t *timezone) Transform(f *frame.Frame) error {
	f.Zone = cmp.Or(t.Target.Location, f.Zone)
	return f.Add(frame.Once(f, t, f.Rows, func() (*frame.Column, int) {
		c := &frame.Column{Name: "time_local", Kind: store.Time, Stamps: f.Rows, Shared: true}
		c.Values = make([]float64, len(f.Rows))
		for row, stamp := range f.Rows {
			c.Values[row] = frame.Seconds(stamp.Wall(f.Zone))
		}
		return c, 8 * len(f.Rows)
	}))
}

// selection keeps some columns, in the order given, and then renames some, or the time.
type selection struct {
	Columns component.List[string] `yaml:"columns,omitempty,flow"`
	Rename  map[string]string      `yaml:"rename,omitempty"`
}

// Transform implements Transformer.
func (t *selection) Transform(f *frame.Frame) (err error) {
	isTime := func(name string) bool { return strings.EqualFold(name, f.Time) }
	alwaysStays := func(name string) bool { return isTime(name) || f.Key.Get(name) != "" }
	f.Columns, err = f.Pick(slices.DeleteFunc(slices.Clone(t.Columns), alwaysStays))
	if err != nil {
		return err
	}

	columns := slices.Clone(f.Columns)
	timeName := f.Time
	for _, from := range slices.Sorted(maps.Keys(t.Rename)) {
		to := t.Rename[from]
		if to == "" {
			return fmt.Errorf("rename: %s has no new name", from)
		}
		if isTime(from) {
			timeName = to
			continue
		}
		c, err := f.Column(from)
		if err != nil {
			return fmt.Errorf("rename: %w", err)
		}
		renamed := f.Derive(t, c, nil, func() []*frame.Column { return []*frame.Column{c.Named(to)} })
		columns[slices.Index(f.Columns, c)] = renamed[0]
	}

	// Adding them anew checks that the names differ.
	f.Columns = nil
	f.Time = timeName
	return f.Add(columns...)
}
