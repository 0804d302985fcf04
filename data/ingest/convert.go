package ingest

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/component"
	"github.com/etd-explorer/etd/data/formula"
)

// A Converter changes some of a variable's values in place. Null is NaN. It gets
// them in batches, with the unit that they should end up in, which may be empty.
type Converter interface {
	Convert(values []float64, unit string) error
}

func init() {
	component.Register("UnitsConverter", func() Converter { return &Units{} })
	component.Register("ExpressionConverter", func() Converter { return &Expression{} })
}

// unit is scale × a value + offset of its quantity's first unit.
type unit struct {
	quantity      string
	scale, offset float64
}

var units = func() map[string]unit {
	all := map[string]unit{"degC": {"temperature", 1, 0}, "degF": {"temperature", 5.0 / 9, -160.0 / 9}, "K": {"temperature", 1, -273.15}}
	for quantity, scales := range map[string]map[string]float64{
		"energy":   {"J": 1, "kJ": 1e3, "MJ": 1e6, "GJ": 1e9, "Wh": 3600, "kWh": 3.6e6, "MWh": 3.6e9},
		"power":    {"W": 1, "kW": 1e3, "MW": 1e6},
		"volume":   {"l": 1, "dl": 0.1, "dm3": 1, "m3": 1e3},
		"flow":     {"l/h": 1, "l/min": 60, "l/s": 3600, "m3/h": 1e3},
		"length":   {"m": 1, "mm": 1e-3, "cm": 1e-2, "km": 1e3, "ft": 0.3048},
		"speed":    {"m/s": 1, "km/h": 1 / 3.6, "knot": 1852.0 / 3600, "mph": 0.44704},
		"pressure": {"Pa": 1, "hPa": 100, "kPa": 1e3, "mbar": 100, "dbar": 1e4, "bar": 1e5, "inHg": 3386.389},
		"time":     {"s": 1, "min": 60, "h": 3600},
	} {
		for name, scale := range scales {
			all[name] = unit{quantity, scale, 0}
		}
	}
	return all
}()

var unitSpellings = strings.NewReplacer("³", "3", "°", "deg", "knots", "knot", "kt", "knot", " ", "")

// UnitName returns our spelling of a unit. Letter case matters only between milli and mega.
func UnitName(text string) (string, error) {
	text = unitSpellings.Replace(text)
	for name := range units {
		if name == text || strings.EqualFold(name, text) && name[0] != 'M' {
			return name, nil
		}
	}
	return "", fmt.Errorf("unknown unit: %w", data.Unknown(text, slices.Sorted(maps.Keys(units))))
}

// Quantity says what a unit measures, such as energy or power. It is empty for an unknown one.
func Quantity(text string) string {
	name, _ := UnitName(text)
	return units[name].quantity
}

// Units converts between units of one quantity.
type Units struct {
	Input string `yaml:"input_units"`
	// Output is by default the variable's unit.
	Output string `yaml:"output_units,omitempty"`
}

// Validate implements the loader's check.
func (c *Units) Validate() error { return c.Convert(nil, c.Input) }

// Convert implements Converter.
func (c *Units) Convert(values []float64, unit string) error {
	unit = cmp.Or(c.Output, unit)
	if unit == "" || c.Input == "" {
		return errors.New("a conversion needs input_units, and the variable's units")
	}
	input, errInput := UnitName(c.Input)
	output, errOutput := UnitName(unit)
	from := units[input]
	to := units[output]
	if err := cmp.Or(errInput, errOutput); err != nil {
		return err
	} else if from.quantity != to.quantity {
		return fmt.Errorf("%s measures %s, and %s %s", input, from.quantity, output, to.quantity)
	}
	for i := 0; i < len(values) && input != output; i++ {
		values[i] = data.Round10((values[i]*from.scale + from.offset - to.offset) / to.scale)
	}
	return nil
}

// Expression sets each value to a formula of it, in which it is x.
type Expression struct {
	Formula formula.Formula `yaml:"expression"`
}

// Validate implements the loader's check.
func (c *Expression) Validate() error {
	if c.Formula.IsZero() {
		return errors.New("expression needs a formula, such as x / 10")
	}
	return c.Convert(nil, "")
}

// Convert implements Converter.
func (c *Expression) Convert(values []float64, _ string) error {
	results, err := c.Formula.Eval(len(values), func(name string) ([]float64, error) {
		if name != "x" {
			return nil, fmt.Errorf("a converter's formula has only the value x, and no %s", name)
		}
		return values, nil
	})
	copy(values, results)
	return err
}
