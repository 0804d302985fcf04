package check

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/component"
	"github.com/etd-explorer/etd/data/expr"
)

// attributeLevels and boundKinds make the names of the attributes, as in valid_max,
// and of their checkers, as in CheckValidMax.
var (
	attributeLevels = []string{"Valid", "Fail", "Warn"}
	boundKinds      = []string{"Min", "Max", "Range", "Delta", "Std"}
)

// attributeNames lists those that a variable can have.
func attributeNames() (names []string) {
	for _, level := range attributeLevels {
		for _, kind := range boundKinds {
			names = append(names, strings.ToLower(level+"_"+kind))
		}
	}
	return names
}

func init() {
	for _, level := range attributeLevels {
		for _, kind := range append(boundKinds, "RangeMin", "RangeMax") {
			attribute := strings.ToLower(level + "_" + kind)
			if strings.HasPrefix(kind, "Range") {
				attribute = strings.ToLower(level) + "_range"
			}
			component.Register("Check"+level+kind, func() Checker {
				return &threshold{kind: kind, attribute: attribute, AllowEqual: true}
			})
		}
	}
	component.Register("CheckMissing", func() Checker { return &missingValues{} })
	component.Register("CheckMonotonic", func() Checker { return &monotonic{} })
	component.Register("CheckStuck", func() Checker { return &stuck{Rows: 12} })
	component.Register("CheckExpression", func() Checker { return &expression{} })
}

// Where returns the rows whose value fails a test.
func Where(values []float64, fails func(v float64) bool) []bool {
	failed := make([]bool, len(values))
	for row, v := range values {
		failed[row] = fails(v)
	}
	return failed
}

// missingValues fails nulls.
type missingValues struct{}

// Check implements Checker.
func (*missingValues) Check(_ *Table, v *Variable) ([]bool, error) {
	return Where(v.Values, data.IsNull), nil
}

// monotonic fails a value that is not beyond the last one that passed. Without
// a direction it takes that of most steps.
type monotonic struct {
	RequireIncreasing bool `yaml:"require_increasing,omitempty"`
	RequireDecreasing bool `yaml:"require_decreasing,omitempty"`
	// AllowEqual suits a meter, which may stand still.
	AllowEqual bool `yaml:"allow_equal,omitempty"`
}

// Validate implements the loader's check.
func (c *monotonic) Validate() error {
	if c.RequireIncreasing && c.RequireDecreasing {
		return errors.New("values cannot both increase and decrease")
	}
	return nil
}

// Check implements Checker.
func (c *monotonic) Check(_ *Table, v *Variable) ([]bool, error) {
	sign := 1.0
	if c.RequireDecreasing || !c.RequireIncreasing && mostlyFalls(v.Values) {
		sign = -1
	}
	last := math.Inf(-1)
	return Where(v.Values, func(value float64) bool {
		fails := sign*value < last || sign*value == last && !c.AllowEqual
		if !fails && !data.IsNull(value) {
			last = sign * value
		}
		return fails
	}), nil
}

func mostlyFalls(values []float64) bool {
	votes := 0
	last := data.Null()
	for _, value := range values {
		if value > last {
			votes++
		} else if value < last {
			votes--
		}
		if !data.IsNull(value) {
			last = value
		}
	}
	return votes < 0
}

// threshold fails values beyond a bound: the one given, or else the variable's attribute.
// It skips a variable with neither.
type threshold struct {
	Bound      component.List[float64] `yaml:"bound,omitempty"`
	AllowEqual bool                    `yaml:"allow_equal"`

	kind, attribute string
}

// Validate implements the loader's check.
func (c *threshold) Validate() error {
	if c.Bound == nil {
		return nil
	}
	return ValidateBound(c.attribute, c.Bound)
}

// ValidateBound reports an attribute that no checker knows, or whose value does not suit it.
func ValidateBound(attribute string, bound []float64) error {
	isRange := strings.HasSuffix(attribute, "_range")
	switch {
	case !slices.Contains(attributeNames(), attribute):
		return data.Unknown(attribute, attributeNames())
	case isRange && (len(bound) != 2 || !(bound[0] <= bound[1])):
		return errors.New(attribute + " needs a lowest and a highest value, as in [0, 10]")
	case !isRange && len(bound) != 1:
		return errors.New(attribute + " needs one number")
	}
	return nil
}

// Check implements Checker.
func (c *threshold) Check(_ *Table, v *Variable) ([]bool, error) {
	bound := c.Bound
	if bound == nil {
		bound = v.Attributes[c.attribute]
	}
	if len(bound) == 0 {
		return nil, nil
	}
	values := v.Values
	low := math.Inf(-1)
	high := bound[len(bound)-1]
	switch c.kind {
	case "Min", "RangeMin":
		low = bound[0]
		high = math.Inf(1)
	case "Range":
		low = bound[0]
	case "Delta":
		values = data.Nulls(len(values))
		for row := 1; row < len(values); row++ {
			values[row] = data.Round10(math.Abs(v.Values[row] - v.Values[row-1]))
		}
	case "Std":
		mean, deviation := stat.MeanStdDev(slices.DeleteFunc(slices.Clone(values), data.IsNull), nil)
		low = mean - bound[0]*deviation
		high = mean + bound[0]*deviation
	}
	return Where(values, func(v float64) bool {
		return v < low || v > high || !c.AllowEqual && (v == low || v == high)
	}), nil
}

// stuck fails the repeats in a run of equal values that is Rows long or longer.
type stuck struct {
	Rows int `yaml:"rows"`
	// Ignore has values that may last, such as 0.
	Ignore component.List[float64] `yaml:"ignore,omitempty"`
}

// Validate implements the loader's check.
func (c *stuck) Validate() error {
	if c.Rows < 2 {
		return errors.New("rows must be 2 or more")
	}
	return nil
}

// Check implements Checker.
func (c *stuck) Check(_ *Table, v *Variable) ([]bool, error) {
	return Repeats(v.Values, c.Rows, c.Ignore...), nil
}

// Repeats returns the rows that repeat a value, in runs of at least some rows. The ignored values may last.
func Repeats(values []float64, rows int, ignored ...float64) []bool {
	repeats := make([]bool, len(values))
	for from := 0; from < len(values); {
		to := from + 1
		for to < len(values) && values[to] == values[from] {
			to++
		}
		if to-from >= rows && !slices.Contains(ignored, values[from]) {
			data.Fill(repeats[from+1:to], true)
		}
		from = to
	}
	return repeats
}

// expression fails the rows for which a formula is true. In it, x is the
// variable's value and previous that of the row before. Other variables go by their names.
type expression struct {
	FailIf expr.Formula `yaml:"fail_if"`
}

// Validate implements the loader's check.
func (c *expression) Validate() error {
	if c.FailIf.IsZero() {
		return errors.New("fail_if needs a formula, such as x > 2 * previous")
	}
	return nil
}

// Check implements Checker.
func (c *expression) Check(t *Table, v *Variable) ([]bool, error) {
	results, err := c.FailIf.Eval(len(v.Values), func(name string) ([]float64, error) {
		switch name {
		case "x":
			return v.Values, nil
		case "previous":
			return append([]float64{data.Null()}, v.Values...)[:len(v.Values)], nil
		}
		return t.Column(name)
	})
	return Where(results, func(v float64) bool { return v != 0 && !data.IsNull(v) }), err
}

// ValidateFormulas reports a manager whose formula names a variable that is not among some.
func ValidateFormulas(managers []Manager, variables []string) error {
	empty := &Table{}
	for _, name := range variables {
		empty.Variables = append(empty.Variables, &Variable{Name: name})
	}
	for _, manager := range managers {
		checker, hasFormula := manager.Checker.Value.(*expression)
		if !hasFormula {
			continue
		}
		if _, err := checker.Check(empty, &Variable{}); err != nil {
			return fmt.Errorf("manager %q: fail_if: %w", manager.Name, err)
		}
	}
	return nil
}
