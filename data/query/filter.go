package query

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sahilm/fuzzy"
)

// Filter is a condition on rows with named values, such as
//
//	Oppervlakte >= 100 && WoningType == EGW || imputed > 40
//
// Terms side by side must all hold, as with &&. A word by itself is looked for
// in all values. Names and text match in any letter case, and no comparison
// holds for an empty value. The zero Filter matches every row.
type Filter struct {
	alternatives [][]term
	names        []string
}

type term struct{ name, operator, value string }

const filterWord = `"[^"]*"|[^\s"<>=!~&|]+`

var filterToken = regexp.MustCompile(`^\s*(?:(\|\|)|&&|(` + filterWord + `)(?:\s*(<=|>=|==|!=|<|>|=|~)\s*(` + filterWord + `))?)`)

// ParseFilter reads a condition on the given names.
func ParseFilter(text string, names []string) (Filter, error) {
	f := Filter{alternatives: [][]term{nil}, names: names}
	for text = strings.TrimSpace(text); text != ""; {
		token := filterToken.FindStringSubmatch(text)
		if token == nil {
			return Filter{}, fmt.Errorf("cannot read %q; write a name, one of < <= == != >= > ~ and a value", strings.TrimSpace(text))
		}
		text = text[len(token[0]):]
		t := term{name: strings.Trim(token[2], `"`), operator: token[3], value: strings.Trim(token[4], `"`)}
		switch at := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, t.name) }); {
		case token[1] != "":
			f.alternatives = append(f.alternatives, nil)
			continue
		case token[2] == "":
			continue
		case t.operator == "":
			t = term{operator: "~", value: t.name}
		case at < 0:
			return Filter{}, unknownName(t.name, names)
		default:
			t.name = names[at]
			if err := t.checkOrdered(token[4]); err != nil {
				return Filter{}, err
			}
		}
		last := &f.alternatives[len(f.alternatives)-1]
		*last = append(*last, t)
	}
	f.alternatives = slices.DeleteFunc(f.alternatives, func(terms []term) bool { return terms == nil })
	return f, nil
}

var hoursValue = regexp.MustCompile(`^([0-9.]+)(d|h|min)$`)

// checkOrdered refuses to order by a value that is no number unless it is
// quoted, since comparing numbers as text would quietly pick the wrong rows.
// A length of time, such as 2d, is a number of hours.
func (t *term) checkOrdered(written string) error {
	if parts := hoursValue.FindStringSubmatch(written); parts != nil && strings.ContainsAny(t.operator, "<>") {
		n, _ := strconv.ParseFloat(parts[1], 64)
		t.value = fmt.Sprint(n * map[string]float64{"d": 24, "h": 1, "min": 1.0 / 60}[parts[2]])
	}
	if _, err := strconv.ParseFloat(strings.TrimSuffix(t.value, "%"), 64); err != nil && strings.ContainsAny(t.operator, "<>") && written == t.value {
		return fmt.Errorf("%s %s needs a number with a decimal point, or text in quotes, and %s is neither", t.name, t.operator, written)
	}
	return nil
}

func unknownName(name string, names []string) error {
	if similar := fuzzy.Find(name, names); len(similar) > 0 {
		return fmt.Errorf("nothing is called %q; did you mean %s?", name, similar[0].Str)
	}
	return fmt.Errorf("nothing is called %q; the names are %s", name, strings.Join(names, ", "))
}

// Matches applies the filter to a row, given as the text of each name's value.
func (f Filter) Matches(value func(name string) string) bool {
	fails := func(t term) bool {
		if t.name == "" {
			return !slices.ContainsFunc(f.names, func(name string) bool { return t.holds(value(name)) })
		}
		return !t.holds(value(t.name))
	}
	return len(f.alternatives) == 0 || slices.ContainsFunc(f.alternatives, func(terms []term) bool { return !slices.ContainsFunc(terms, fails) })
}

func (t term) holds(value string) bool {
	if value == "" {
		return false
	}
	if t.operator == "~" {
		return strings.Contains(strings.ToLower(value), strings.ToLower(t.value))
	}
	wanted := t.value
	if _, err := strconv.ParseFloat(value, 64); err == nil {
		wanted = strings.TrimSuffix(wanted, "%")
	}
	switch order := Compare(value, wanted); t.operator {
	case "<":
		return order < 0
	case "<=":
		return order <= 0
	case ">":
		return order > 0
	case ">=":
		return order >= 0
	case "!=":
		return order != 0
	default:
		return order == 0
	}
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
