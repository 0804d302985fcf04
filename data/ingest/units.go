package ingest

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
)

// unit is scale × a value + offset of its quantity's first unit.
type unit struct {
	quantity      string
	scale, offset float64
}

var units = func() map[string]unit {
	all := map[string]unit{
		"degC": {quantity: "temperature", scale: 1},
		"degF": {quantity: "temperature", scale: 5.0 / 9, offset: -160.0 / 9},
		"K":    {quantity: "temperature", scale: 1, offset: -273.15},
	}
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
			all[name] = unit{quantity: quantity, scale: scale}
		}
	}
	return all
}()

var unitSpellings = strings.NewReplacer("³", "3", "°", "deg", "knots", "knot", "kt", "knot", " ", "")

// UnitName returns our spelling of a unit. Letter case matters only between milli and mega.
func UnitName(text string) (string, error) {
	name, isKnown := knownUnit(text)
	if !isKnown {
		return "", fmt.Errorf("unknown unit: %w", data.Unknown(name, slices.Sorted(maps.Keys(units))))
	}
	return name, nil
}

func knownUnit(text string) (name string, isKnown bool) {
	if _, isOurs := units[text]; isOurs {
		return text, true
	}
	text = unitSpellings.Replace(text)
	for name := range units {
		if name == text || strings.EqualFold(name, text) && name[0] != 'M' {
			return name, true
		}
	}
	return text, false
}

// Quantity says what a unit measures, such as energy or power. It is empty for an unknown one.
func Quantity(text string) string {
	name, _ := UnitName(text)
	return units[name].quantity
}

// convertUnits takes values from one unit to another of the same quantity, in place.
func convertUnits(values []float64, fromText, toText string) error {
	if fromText == "" || toText == "" {
		return errors.New("a conversion needs input_units, and the variable's units")
	}
	fromName, err := UnitName(fromText)
	if err != nil {
		return err
	}
	toName, err := UnitName(toText)
	if err != nil || fromName == toName {
		return err
	}
	from := units[fromName]
	to := units[toName]
	if from.quantity != to.quantity {
		return fmt.Errorf("%s measures %s, and %s %s", fromName, from.quantity, toName, to.quantity)
	}
	for i, v := range values {
		values[i] = data.Round10((v*from.scale + from.offset - to.offset) / to.scale)
	}
	return nil
}
