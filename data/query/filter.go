package query

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
)

// Filter is a condition on rows with named values, such as
//
//	Oppervlakte >= 100 && (WoningType == EGW || imputed > 40)
//
// Terms side by side must all hold, as with &&. A word by itself is looked for
// in all values. Names and text match in any letter case. No comparison holds
// for an empty value, except "== null". The zero Filter matches every row.
type Filter struct {
	root  condition
	names []string
}

// condition is a comparison if it has an operator. Otherwise it holds if all its parts do, or any.
type condition struct {
	name, operator, value string
	any                   bool
	parts                 []condition
}

const (
	filterWord = `"[^"]*"|'[^']*'|[^\s"'<>=!~&|()]+`
	nullWord   = "null"
	// maxNesting and maxFilterBytes are far beyond what anyone types.
	maxNesting, maxFilterBytes = 32, 1 << 16
)

var filterToken = regexp.MustCompile(`^\s*(?:(\|\||&&|[()])|(` + filterWord + `)(?:\s*(<=|>=|==|!=|<|>|=|~)\s*(` + filterWord + `))?)`)

type filterParser struct {
	rest  string
	names []string
}

// ParseFilter reads a condition on the given names.
func ParseFilter(text string, names []string) (Filter, error) {
	if len(text) > maxFilterBytes {
		return Filter{}, errors.New("the condition is over the limit of 64 KiB")
	}
	p := filterParser{rest: strings.TrimSpace(text), names: names}
	root, err := p.alternatives(0)
	return Filter{root: root, names: names}, err
}

// alternatives reads up to the end or, if it is nested, a closing bracket.
func (p *filterParser) alternatives(depth int) (condition, error) {
	either, all := condition{any: true}, condition{}
	for closed := false; !closed; {
		token := filterToken.FindStringSubmatch(p.rest)
		if token == nil && (p.rest != "" || depth > 0) {
			return condition{}, fmt.Errorf("cannot read %q; write a name, one of < <= == != >= > ~ and a value, and close every bracket", strings.TrimSpace(p.rest))
		}
		if token == nil {
			break
		}
		p.rest = p.rest[len(token[0]):]
		var part condition
		var err error
		switch word := strings.ToLower(token[1] + token[2] + token[3]); {
		case word == "&&" || word == "and":
			continue
		case word == "||" || word == "or":
			if len(all.parts) > 0 {
				either.parts, all = append(either.parts, all), condition{}
			}
			continue
		case word == ")" && depth > 0:
			closed = true
			continue
		case word == ")" || word == "(" && depth == maxNesting:
			err = fmt.Errorf("the brackets do not match, or nest more than %d deep", maxNesting)
		case word == "(":
			part, err = p.alternatives(depth + 1)
		default:
			part, err = p.comparison(token[2], token[3], token[4])
		}
		if all.parts = append(all.parts, part); err != nil {
			return condition{}, err
		}
	}
	if len(all.parts) > 0 || len(either.parts) == 0 {
		either.parts = append(either.parts, all)
	}
	return either, nil
}

func unquote(word string) string {
	if word != "" && strings.ContainsAny(word[:1], `"'`) {
		return word[1 : len(word)-1]
	}
	return word
}

var hoursValue = regexp.MustCompile(`^([0-9.]+)(d|h|min)$`)

func (p *filterParser) comparison(name, operator, value string) (c condition, err error) {
	if operator == "" {
		return condition{operator: "~", value: unquote(name)}, nil
	}
	c = condition{operator: operator, value: unquote(value)}
	if c.name, err = Resolve(unquote(name), p.names); err != nil || !strings.ContainsAny(operator, "<>") || value != c.value {
		return c, err
	}
	if parts := hoursValue.FindStringSubmatch(value); parts != nil {
		n, _ := strconv.ParseFloat(parts[1], 64)
		c.value = fmt.Sprint(n * map[string]float64{"d": 24, "h": 1, "min": 1.0 / 60}[parts[2]])
	}
	// Ordering numbers as text would quietly pick the wrong rows.
	_, notNumber := strconv.ParseFloat(strings.TrimSuffix(c.value, "%"), 64)
	if _, _, notDate := data.ParseMoment(value, time.Time{}); notNumber != nil && notDate != nil {
		return c, fmt.Errorf("%s %s needs a number with a decimal point, a date, or text in quotes, and %s is none of those", c.name, operator, value)
	}
	return c, nil
}

// Names lists those that the filter compares, in its order. A word by itself gives an empty one.
func (f Filter) Names() (names []string) {
	f.root.eachComparison(func(c *condition) { names = append(names, c.name) })
	return names
}

// Matches applies the filter to a row, given as the text of each name's value.
func (f Filter) Matches(value func(name string) string) bool {
	return f.root.may(func(c *condition) bool {
		if c.name == "" {
			return slices.ContainsFunc(f.names, func(name string) bool { return c.holds(value(name)) })
		}
		return c.holds(value(c.name))
	})
}

// may combines what is said of each comparison. Without negation, saying true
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

func (c *condition) holds(value string) bool {
	switch {
	case c.asksForNull():
		return (value == "") != (c.operator == "!=")
	case value == "":
		return false
	case c.operator == "~":
		return strings.Contains(strings.ToLower(value), strings.ToLower(c.value))
	}
	wanted := c.value
	if _, err := strconv.ParseFloat(value, 64); err == nil {
		wanted = strings.TrimSuffix(wanted, "%")
	} else if value == "true" || value == "false" {
		wanted = cmp.Or(map[string]string{"1": "true", "0": "false"}[wanted], wanted)
	}
	return c.accepts()[Compare(value, wanted)+1]
}

// accepts says whether the comparison holds for a value that is less, equal or greater.
func (c *condition) accepts() [3]bool {
	if c.operator == "!=" {
		return [3]bool{true, false, true}
	}
	return [3]bool{strings.Contains(c.operator, "<"), strings.Contains(c.operator, "="), strings.Contains(c.operator, ">")}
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
