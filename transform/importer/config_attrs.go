package importer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data/component"
	"github.com/etd-explorer/etd/transform/check"
)

// attrs are a variable's attributes as tsdat has them: the bounds that checkers go by, such as valid_max,
// its units and its fill value, and words that describe it.
type attrs map[string]any

const (
	unitsAttr = "units"
	fillAttr  = "_FillValue"
)

// describingAttrs are for whoever reads the pipeline file.
var describingAttrs = []string{"long_name", "standard_name", "comment", "description"}

func isBound(name string) bool {
	return name != unitsAttr && !strings.EqualFold(name, fillAttr) && !slices.Contains(describingAttrs, name)
}

// numbersOf reads one or a list. It returns nil for anything else.
func numbersOf(value any) (numbers []float64) {
	switch value := value.(type) {
	case int:
		return []float64{float64(value)}
	case float64:
		return []float64{value}
	case []any:
		for _, item := range value {
			numbers = append(numbers, numbersOf(item)...)
		}
		if len(numbers) == len(value) {
			return numbers
		}
	}
	return nil
}

func (a attrs) check() error {
	for _, name := range slices.Sorted(maps.Keys(a)) {
		if strings.EqualFold(name, fillAttr) && numbersOf(a[name]) == nil {
			return fmt.Errorf("%s needs a number", name)
		}
		if !isBound(name) {
			continue
		}
		if err := check.ValidateBound(name, numbersOf(a[name])); err != nil {
			return err
		}
	}
	return nil
}

// bounds returns nil if there are none.
func (a attrs) bounds() map[string]component.List[float64] {
	bounds := map[string]component.List[float64]{}
	for name, value := range a {
		if isBound(name) {
			bounds[name] = numbersOf(value)
		}
	}
	if len(bounds) == 0 {
		return nil
	}
	return bounds
}

func (v *variable) units() string {
	if units, isGiven := v.Attrs[unitsAttr]; isGiven {
		return cmp.Or(v.Units, fmt.Sprint(units))
	}
	return v.Units
}

func (v *variable) fillValues() []float64 {
	values := slices.Clone(v.FillValue)
	for name, value := range v.Attrs {
		if strings.EqualFold(name, fillAttr) {
			values = append(values, numbersOf(value)...)
		}
	}
	return values
}
