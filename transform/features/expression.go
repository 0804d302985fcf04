package features

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/expr"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/data/store"
)

// expression adds or replaces columns by formulas, in order.
type expression struct {
	Columns formulas `yaml:"columns"`
}

// formulas is a mapping from names to formulas that keeps its order.
type formulas struct {
	Names    []string
	Formulas []expr.Formula
}

// UnmarshalYAML implements yaml.Unmarshaler.
func (f *formulas) UnmarshalYAML(node *yaml.Node) error {
	*f = formulas{}
	if node.Kind != yaml.MappingNode {
		return nil // Validate says what it should be.
	}
	for pair := range slices.Chunk(node.Content, 2) {
		name := pair[0].Value
		parsed, err := expr.ParseFormula(pair[1].Value)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		f.Names = append(f.Names, name)
		f.Formulas = append(f.Formulas, parsed)
	}
	return nil
}

// MarshalYAML implements yaml.Marshaler.
func (f formulas) MarshalYAML() (any, error) {
	node := &yaml.Node{Kind: yaml.MappingNode}
	for i, name := range f.Names {
		formula, err := f.Formulas[i].MarshalText()
		if err != nil {
			return nil, err
		}
		for _, text := range []string{name, string(formula)} {
			node.Content = append(node.Content, &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text})
		}
	}
	return node, nil
}

// Validate implements the loader's check.
func (t *expression) Validate() error {
	if len(t.Columns.Names) == 0 || slices.Contains(t.Columns.Names, "") {
		return errors.New("columns needs names with formulas, as in {cost: price * use / 1000}")
	}
	return nil
}

// Transform implements Transformer.
func (t *expression) Transform(f *frame.Frame) error {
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

// evaluate goes by the steps of the columns in a formula, which must agree:
// an hour's price would meet only the first of twelve steps.
func evaluate(f *frame.Frame, name string, rule expr.Formula) (*frame.Column, error) {
	like := &frame.Column{Stamps: f.Rows}
	grain := time.Duration(0)
	used := map[string]*frame.Column{}
	// A run on no rows tells which columns it uses.
	_, err := rule.Eval(0, func(name string) ([]float64, error) {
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
			return nil, fmt.Errorf("%s has steps of %s and %s of %s; resample first",
				like.Name, data.FormatDuration(other), c.Name, data.FormatDuration(own))
		}
		used[name] = c
		grain = max(grain, c.Grain)
		return nil, nil
	})
	if err != nil {
		return nil, err
	}
	made := f.Like(like, name)
	made.Values, err = rule.Eval(len(made.Stamps), func(name string) ([]float64, error) {
		return used[name].At(made.Stamps), nil
	})
	made.Kind = store.Float
	made.Nature = frame.Level
	made.Grain = grain
	if rule.IsAmount(func(name string) bool { return used[name].Nature == frame.Amount }) {
		made.Nature = frame.Amount
	}
	return made, err
}
