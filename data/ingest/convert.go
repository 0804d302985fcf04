package ingest

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/etd-explorer/etd/data/component"
	"github.com/etd-explorer/etd/data/expr"
)

// A Converter changes some of a variable's values in place. Null is NaN. It gets
// them in batches, with the unit that they should end up in, which may be empty.
type Converter interface {
	Convert(values []float64, unit string) error
}

func init() {
	component.Register("UnitsConverter", func() Converter { return &unitsConverter{} })
	component.Register("ExpressionConverter", func() Converter { return &expressionConverter{} })
}

// Convert changes values in place: first by some converters, and then from one unit to another.
// An empty from says that they need no other unit. Without values, it checks that the units fit.
func Convert(values []float64, from, to string, converters ...Converter) error {
	for _, converter := range converters {
		if err := converter.Convert(values, to); err != nil {
			return err
		}
	}
	if from != "" && from != to {
		if err := convertUnits(values, from, to); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(values, func(v float64) bool { return math.IsInf(v, 0) }) {
		return errors.New("converting makes a value infinite")
	}
	return nil
}

// unitsConverter converts between units of one quantity.
type unitsConverter struct {
	Input string `yaml:"input_units"`
	// Output is by default the variable's unit.
	Output string `yaml:"output_units,omitempty"`
}

// Validate implements the loader's check.
func (c *unitsConverter) Validate() error { return c.Convert(nil, c.Input) }

// Convert implements Converter.
func (c *unitsConverter) Convert(values []float64, unit string) error {
	return convertUnits(values, c.Input, cmp.Or(c.Output, unit))
}

// expressionConverter sets each value to a formula of it, in which it is x.
type expressionConverter struct {
	Formula expr.Formula `yaml:"expression"`
}

// Validate implements the loader's check.
func (c *expressionConverter) Validate() error {
	if c.Formula.IsZero() {
		return errors.New("expression needs a formula, such as x / 10")
	}
	return c.Convert(nil, "")
}

// Convert implements Converter.
func (c *expressionConverter) Convert(values []float64, _ string) error {
	results, err := c.Formula.Eval(len(values), func(name string) ([]float64, error) {
		if name != "x" {
			return nil, fmt.Errorf("a converter's formula has only the value x, and no %s", name)
		}
		return values, nil
	})
	copy(values, results)
	return err
}
