package features

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/component"
	"github.com/etd-explorer/etd/data/formula"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/data/store"
)

// This file has the transformers that take each row by itself.

// Lambda adds or replaces columns by formulas, in order.
type Lambda struct {
	Columns Formulas `yaml:"columns"`
}

// Formulas is a mapping from names to formulas that keeps its order.
type Formulas struct {
	Names    []string
	Formulas []formula.Formula
}

// UnmarshalYAML implements yaml.Unmarshaler.
func (f *Formulas) UnmarshalYAML(node *yaml.Node) error {
	*f = Formulas{}
	for i := 0; i+1 < len(node.Content) && node.Kind == yaml.MappingNode; i += 2 {
		parsed, err := formula.Parse(node.Content[i+1].Value)
		f.Names = append(f.Names, node.Content[i].Value)
		f.Formulas = append(f.Formulas, parsed)
		if err != nil {
			return fmt.Errorf("%s: %w", node.Content[i].Value, err)
		}
	}
	return nil
}

// MarshalYAML implements yaml.Marshaler.
func (f Formulas) MarshalYAML() (any, error) {
	node := &yaml.Node{Kind: yaml.MappingNode}
	for i, name := range f.Names {
		for _, text := range []string{name, f.Formulas[i].String()} {
			node.Content = append(node.Content, &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text})
		}
	}
	return node, nil
}

// Validate implements the loader's check.
func (t *Lambda) Validate() error {
	if len(t.Columns.Names) == 0 || slices.Contains(t.Columns.Names, "") {
		return errors.New("columns needs names with formulas, as in {cost: price * use / 1000}")
	}
	return nil
}

// Transform implements Transformer.
func (t *Lambda) Transform(f *frame.Frame) error {
	for i, name := range t.Columns.Names {
		made, err := evaluate(f, name, t.Columns.Formulas[i])
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if at := slices.Index(f.Names(), name); at >= 0 {
			f.Columns = slices.Clone(f.Columns)
			if f.Columns[at].Nature == frame.Angle {
				made.Nature = frame.Angle
			}
			f.Columns[at] = made
		} else if err := f.Add(made); err != nil {
			return err
		}
	}
	return nil
}

// evaluate goes by the steps of the columns in a formula, which must agree: an hour's price would meet only the first of twelve steps.
func evaluate(f *frame.Frame, name string, expression formula.Formula) (*frame.Column, error) {
	like := &frame.Column{Stamps: f.Rows}
	grain := time.Duration(0)
	used := map[string]*frame.Column{}
	_, err := expression.Eval(0, func(name string) ([]float64, error) {
		c, err := f.Column(name)
		if err != nil {
			return nil, err
		}
		own := c.UsualStep()
		other := like.UsualStep()
		switch {
		case c.Kind == store.Text:
			return nil, fmt.Errorf("%s holds text", c.Name)
		case len(used) == 0 || other == 0:
			like = c
		case own != 0 && !frame.Alike(own, other):
			return nil, fmt.Errorf("%s has steps of %s and %s of %s; resample first", like.Name, data.FormatDuration(other), c.Name, data.FormatDuration(own))
		}
		used[name] = c
		grain = max(grain, c.Grain)
		return nil, nil
	})
	if err != nil {
		return nil, err
	}
	made := f.Like(like, name)
	made.Values, err = expression.Eval(len(made.Stamps), func(name string) ([]float64, error) { return used[name].At(made.Stamps), nil })
	made.Kind = store.Float
	made.Nature = frame.Level
	made.Grain = grain
	if expression.IsAmount(func(name string) bool { return used[name].Nature == frame.Amount }) {
		made.Nature = frame.Amount
	}
	return made, err
}

// Timezone adds the time on a zone's clock. From there on, days are that zone's.
type Timezone struct {
	// Target is by default the pipeline's timezone.
	Target data.Zone `yaml:"target_tz,omitempty"`
}

// Transform implements Transformer.
func (t *Timezone) Transform(f *frame.Frame) error {
	f.Zone = cmp.Or(t.Target.Location, f.Zone)
	return f.Add(frame.Once(f, t, f.Rows, func() (*frame.Column, int) {
		c := &frame.Column{Name: "time_local", Kind: store.Time, Stamps: f.Rows, Values: make([]float64, len(f.Rows)), Shared: true}
		for row, stamp := range f.Rows {
			c.Values[row] = frame.Seconds(stamp.Wall(f.Zone))
		}
		return c, 8 * len(f.Rows)
	}))
}

// Select keeps some columns, in the order given, and then renames some, or the time.
type Select struct {
	Columns component.List[string] `yaml:"columns,omitempty,flow"`
	Rename  map[string]string      `yaml:"rename,omitempty"`
}

// Transform implements Transformer.
func (t *Select) Transform(f *frame.Frame) (err error) {
	isTime := func(name string) bool { return strings.EqualFold(name, f.Time) }
	if f.Columns, err = f.Pick(slices.DeleteFunc(slices.Clone(t.Columns), func(name string) bool { return isTime(name) || f.Key.Get(name) != "" })); err != nil {
		return err
	}
	columns := slices.Clone(f.Columns)
	timeName := f.Time
	for _, from := range slices.Sorted(maps.Keys(t.Rename)) {
		if to := t.Rename[from]; to == "" {
			return fmt.Errorf("rename: %s has no new name", from)
		} else if isTime(from) {
			timeName = to
		} else if c, err := f.Column(from); err != nil {
			return fmt.Errorf("rename: %w", err)
		} else {
			columns[slices.Index(f.Columns, c)] = f.Derive(t, c, nil, func() []*frame.Column { return []*frame.Column{c.Named(to)} })[0]
		}
	}
	f.Columns = nil
	f.Time = timeName
	return f.Add(columns...)
}
