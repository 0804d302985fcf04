package query

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
)

// Filter is a SHIM for expr.Condition, as are check.go and mask.go. It is a condition on rows with named values, such as
//
//	Oppervlakte >= 100 && (WoningType == EGW || not imputed > missing)
//
// Terms side by side must all hold, as with &&. A word on the right is a name if there is one,
// and else text. A word by itself is looked for in all values. Names and text match in any letter case.
// No comparison holds for an empty value, with or without "not", except "== null". The zero Filter matches every row.
type Filter struct {
	root  condition
	names []string
}

// condition is a comparison if it has an operator. Otherwise it holds if all its parts do, or any.
type condition struct {
	// name is empty for a word by itself. It is compared with the value, or with the other name if there is one.
	name, operator, value, other string
	quoted, negated              bool

	any   bool
	parts []condition
}

const (
	filterWord = `"[^"]*"|'[^']*'|[^\s"'<>=!~&|()]+`
	nullWord   = "null"
	// maxNesting and maxFilterBytes are far beyond what anyone types.
	maxNesting, maxFilterBytes = 32, 1 << 16
)

var filterToken = regexp.MustCompile(`^\s*(?:(\|\||&&|[()!])|(` + filterWord + `)(?:\s*(<=|>=|==|!=|<|>|=|~)\s*(` + filterWord + `))?)`)

var filterKeywords = map[string]string{"and": "&&", "or": "||", "not": "!"}

type filterParser struct {
	rest  string
	names []string
}

// ParseFilter reads a condition on the given names. [Filter.Check] finds the slips that only their values show.
func ParseFilter(text string, names []string) (Filter, error) {
	if len(text) > maxFilterBytes {
		return Filter{}, errors.New("the condition is over the limit of 64 KiB")
	}
	p := filterParser{rest: strings.TrimSpace(text), names: names}
	root, err := p.alternatives(0)
	if err == nil && p.rest != "" {
		err = errBrackets
	}
	if err != nil {
		return Filter{}, err
	}
	return Filter{root: root, names: names}, nil
}

var errBrackets = fmt.Errorf("the brackets do not match, or nest more than %d deep", maxNesting)

// take passes over a bracket, && or its like, if that comes next.
func (p *filterParser) take(symbol string) bool {
	token := filterToken.FindStringSubmatch(p.rest)
	if token == nil || token[1] != symbol && filterKeywords[strings.ToLower(token[2]+token[3])] != symbol {
		return false
	}
	p.rest = strings.TrimSpace(p.rest[len(token[0]):])
	return true
}

func (p *filterParser) atEnd() bool { return p.rest == "" || p.rest[0] == ')' }

// alternatives reads up to the end or a closing bracket. Nothing at all holds for every row.
func (p *filterParser) alternatives(depth int) (condition, error) {
	if p.atEnd() {
		return condition{}, nil
	}
	either := condition{any: true}
	var all condition
	for {
		part, err := p.term(depth)
		if err != nil {
			return condition{}, err
		}
		all.parts = append(all.parts, part)
		switch {
		case p.atEnd():
			either.parts = append(either.parts, all)
			return either, nil
		case p.take("||"):
			either.parts = append(either.parts, all)
			all = condition{}
		default:
			p.take("&&")
		}
	}
}

func (p *filterParser) term(depth int) (c condition, err error) {
	negated := false
	for p.take("!") {
		negated = !negated
	}
	switch {
	case p.atEnd() || p.take("&&") || p.take("||"):
		return c, errors.New("a comparison is missing beside an and, an or or a not")
	case p.take("("):
		if depth == maxNesting {
			return c, errBrackets
		}
		c, err = p.alternatives(depth + 1)
		if err == nil && !p.take(")") {
			err = errBrackets
		}
	default:
		c, err = p.comparison()
	}
	if negated {
		c.negate()
	}
	return c, err
}

// negate goes down to the comparisons, so that none of them comes to hold for a null.
func (c *condition) negate() {
	c.negated = !c.negated
	c.any = !c.any
	for i := range c.parts {
		c.parts[i].negate()
	}
}

func unquote(word string) string {
	if word != "" && strings.ContainsAny(word[:1], `"'`) {
		return word[1 : len(word)-1]
	}
	return word
}

var hoursValue = regexp.MustCompile(`^(\d+\.?\d*|\.\d+)(d|h|min)$`)

func (p *filterParser) comparison() (c condition, err error) {
	token := filterToken.FindStringSubmatch(p.rest)
	if token == nil {
		return c, fmt.Errorf("cannot read %q; write a name, one of < <= == != >= > ~ and a value, and close every quote", p.rest)
	}
	p.rest = strings.TrimSpace(p.rest[len(token[0]):])
	name := token[2]
	operator := token[3]
	value := token[4]
	if operator == "" {
		return condition{operator: "~", value: unquote(name), quoted: name != unquote(name)}, nil
	}
	c = condition{operator: operator, value: unquote(value), quoted: value != unquote(value)}
	if c.name, err = Resolve(unquote(name), p.names); err != nil {
		return c, err
	}
	orders := strings.ContainsAny(operator, "<>")
	if c.asksForNull() && orders {
		return c, fmt.Errorf("nothing is less or more than null; write %s == null or %[1]s != null", c.name)
	}
	if c.quoted || operator == "~" || c.asksForNull() {
		return c, nil
	}
	if _, isNumber := parseNumber(value); isNumber {
		return c, nil
	}
	if other, err := Resolve(value, p.names); err == nil {
		return condition{name: c.name, operator: operator, other: other}, nil
	}
	if !orders {
		return c, nil
	}
	if parts := hoursValue.FindStringSubmatch(value); parts != nil {
		n, _ := strconv.ParseFloat(parts[1], 64)
		c.value = fmt.Sprint(n * map[string]float64{"d": 24, "h": 1, "min": 1.0 / 60}[parts[2]])
		return c, nil
	}
	// Ordering numbers as text would quietly pick the wrong rows.
	if _, _, err := data.ParseMoment(value, time.Time{}); err != nil {
		return c, fmt.Errorf("%s %s needs a number with a decimal point, a date, a name, or text in quotes, and %s is none of those",
			c.name, operator, value)
	}
	return c, nil
}

// parseNumber allows a percent sign.
func parseNumber(text string) (float64, bool) {
	v, err := strconv.ParseFloat(strings.TrimSuffix(text, "%"), 64)
	return v, err == nil && !math.IsNaN(v)
}

// Names lists those that the filter compares, in its order. A word by itself gives an empty one.
func (f Filter) Names() (names []string) {
	f.root.eachComparison(func(c *condition) {
		names = append(names, c.name)
		if c.other != "" {
			names = append(names, c.other)
		}
	})
	return names
}

// Matches applies the filter to a row, given as the text of each name's value.
func (f Filter) Matches(value func(name string) string) bool {
	return f.root.may(func(c *condition) bool {
		if c.name == "" {
			found := slices.ContainsFunc(f.names, func(name string) bool { return c.isIn(value(name)) })
			return found != c.negated
		}
		return c.holdsIn(value)
	})
}

// may combines what is said of each comparison. As only those are negated, saying true
// for those that are not known yet tells whether the whole can still hold.
func (c *condition) may(comparison func(*condition) bool) bool {
	if c.operator != "" {
		return comparison(c)
	}
	for i := range c.parts {
		if c.parts[i].may(comparison) == c.any {
			return c.any
		}
	}
	return !c.any
}

func (c *condition) eachComparison(visit func(*condition)) {
	if c.operator != "" {
		visit(c)
	}
	for i := range c.parts {
		c.parts[i].eachComparison(visit)
	}
}

func (c *condition) asksForNull() bool { return c.name != "" && strings.EqualFold(c.value, nullWord) }

func (c *condition) wantsNull() bool { return (c.operator != "!=") != c.negated }

func (c *condition) isIn(value string) bool {
	return value != "" && strings.Contains(strings.ToLower(value), strings.ToLower(c.value))
}

// holdsIn applies a comparison to a row.
func (c *condition) holdsIn(value func(name string) string) bool {
	if c.other == "" {
		return c.holds(value(c.name))
	}
	return c.holdsBetween(value(c.name), value(c.other))
}

func (c *condition) holdsBetween(left, right string) bool {
	return left != "" && right != "" && c.accepts()[Compare(left, right)+1]
}

func (c *condition) holds(value string) bool {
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
		wanted = cmp.Or(map[string]string{"1": "true", "0": "false"}[wanted], wanted)
	}
	return c.accepts()[Compare(value, wanted)+1]
}

var truthAsNumber = map[string]string{"true": "1", "false": "0"}

// accepts says whether the comparison holds for a value that is less, equal or greater.
func (c *condition) accepts() (accepted [3]bool) {
	operator := c.operator
	if operator == "!=" {
		operator = "<>"
	}
	for order, sign := range "<=>" {
		accepted[order] = strings.ContainsRune(operator, sign) != c.negated
	}
	return accepted
}

// Compare orders two values as numbers if both are, and else as text in any letter case.
func Compare(a, b string) int {
	x, errA := strconv.ParseFloat(a, 64)
	y, errB := strconv.ParseFloat(b, 64)
	if errA == nil && errB == nil {
		return cmp.Compare(x, y)
	}
	return strings.Compare(strings.ToLower(a), strings.ToLower(b))
}
