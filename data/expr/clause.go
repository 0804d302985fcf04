package expr

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/etd-explorer/etd/data"
)

// clause is a part of a condition: a comparison if it has an operator, a calculation if it has that,
// and otherwise a group of parts.
type clause struct {
	// A comparison is of a name with a value, or with another name. A word to look for is one without a name.
	name, operator, value, other string
	quoted                       bool         // the value was in quotes
	clock                        data.Clock   // of the stamps that the value is compared with
	moment                       *data.Period // the value as that, once the check has read it so

	// A calculation holds where it is neither 0 nor null.
	calculation *term

	// A group holds if all its parts do, or any.
	parts []clause
	any   bool

	negated bool
	at      int // where it starts in the text
}

const nullWord = "null"

func (c *clause) isGroup() bool { return c.operator == "" && c.calculation == nil }

func (c *clause) isSearch() bool { return c.operator != "" && c.name == "" }

// negate goes down to the comparisons, so that none of them comes to hold for a null.
func (c *clause) negate() {
	c.negated = !c.negated
	c.any = !c.any
	for i := range c.parts {
		c.parts[i].negate()
	}
}

// eachLeaf visits the clauses that are no group.
func (c *clause) eachLeaf(visit func(*clause)) {
	if !c.isGroup() {
		visit(c)
	}
	for i := range c.parts {
		c.parts[i].eachLeaf(visit)
	}
}

// names lists those that a leaf compares.
func (c *clause) names() (names []string) {
	switch {
	case c.calculation != nil:
		c.calculation.eachColumn(func(name string) { names = append(names, name) })
		return names
	case c.other != "":
		return []string{c.name, c.other}
	}
	return []string{c.name}
}

// combine joins what is said of each leaf. As only leaves are negated, saying true
// for those that are not known yet tells whether the whole can still hold.
func (c *clause) combine(holds func(leaf *clause) bool) bool {
	if !c.isGroup() {
		return holds(c)
	}
	for i := range c.parts {
		if c.parts[i].combine(holds) == c.any {
			return c.any
		}
	}
	return !c.any
}

func (c *clause) asksForNull() bool { return c.name != "" && strings.EqualFold(c.value, nullWord) }

func (c *clause) wantsNull() bool { return (c.operator != "!=") != c.negated }

// isIn reports whether a text has the clause's value in it.
func (c *clause) isIn(text string) bool {
	return text != "" && strings.Contains(strings.ToLower(text), strings.ToLower(c.value))
}

// holdsIn applies a comparison or a calculation to a row, given as the text of each name's value.
func (c *clause) holdsIn(value func(name string) string) bool {
	switch {
	case c.calculation != nil:
		result, _ := c.calculation.eval(1, func(name string) ([]float64, error) {
			return []float64{numberOf(value(name))}, nil
		})
		return c.holdsAt(result[0])
	case c.other != "":
		return c.holdsBetween(value(c.name), value(c.other))
	}
	return c.holdsFor(value(c.name))
}

// holdsAt takes the result of the calculation.
func (c *clause) holdsAt(result float64) bool {
	return !data.IsNull(result) && (result != 0) != c.negated
}

func (c *clause) holdsBetween(left, right string) bool {
	return left != "" && right != "" && c.accepts().order(Compare(left, right))
}

func (c *clause) holdsFor(value string) bool {
	switch {
	case c.asksForNull():
		return (value == "") == c.wantsNull()
	case value == "":
		return false
	case c.operator == "~":
		return c.isIn(value) != c.negated
	}
	wanted := c.value
	if _, err := strconv.ParseFloat(value, 64); err == nil {
		wanted = cmp.Or(truthAsNumber[strings.ToLower(wanted)], strings.TrimSuffix(wanted, "%"))
	} else if value == "true" || value == "false" {
		wanted = cmp.Or(numberAsTruth[wanted], wanted)
	}
	return c.accepts().order(Compare(value, wanted))
}

var (
	truthAsNumber = map[string]string{"true": "1", "false": "0"}
	numberAsTruth = map[string]string{"1": "true", "0": "false"}
)

// numberOf reads a number, true or false, and gives null for any other text.
func numberOf(text string) float64 {
	v, isNumber := parseNumber(cmp.Or(truthAsNumber[strings.ToLower(text)], text))
	if !isNumber {
		return data.Null()
	}
	return v
}

// accepted says whether a comparison holds for a value that is less than, equal to or greater than the other.
type accepted struct{ less, equal, greater bool }

func (c *clause) accepts() accepted {
	if c.operator == "!=" {
		return accepted{less: !c.negated, equal: c.negated, greater: !c.negated}
	}
	has := func(sign string) bool { return strings.Contains(c.operator, sign) != c.negated }
	return accepted{less: has("<"), equal: has("="), greater: has(">")}
}

// order takes the result of a function such as [cmp.Compare].
func (a accepted) order(order int) bool {
	return order < 0 && a.less || order == 0 && a.equal || order > 0 && a.greater
}

// Compare orders two values as a condition does: as numbers if both are, and else as text in any letter case.
func Compare(a, b string) int {
	x, errA := strconv.ParseFloat(a, 64)
	y, errB := strconv.ParseFloat(b, 64)
	if errA == nil && errB == nil {
		return cmp.Compare(x, y)
	}
	return strings.Compare(strings.ToLower(a), strings.ToLower(b))
}
