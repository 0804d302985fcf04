package query

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
)

// Check refuses a filter in which a slip would make a comparison true or false whatever the data: a word where a
// number belongs, a mistyped name, or a word that is nowhere to be found. Values gives those that a name has in
// the rows to be filtered, and isNumber the names that stand for numbers even if they have no values.
// A name by itself comes to mean that its value is true.
func (f Filter) Check(values func(name string) []string, isNumber func(name string) bool) error {
	kindOf := func(name string) store.Kind {
		if isNumber(name) {
			return store.Float
		}
		return kindOfTexts(name, values(name))
	}
	var comparisons []*condition
	f.root.eachComparison(func(c *condition) { comparisons = append(comparisons, c) })
	var problems []error
	for _, c := range comparisons {
		_, notName := Resolve(c.value, f.names)
		switch {
		case c.name != "":
			problems = append(problems, c.checkKinds(f.names, kindOf), c.checkSpelling(f.names, values))
		case c.quoted:
		case notName == nil:
			problems = append(problems, c.takeAsFlag(f.names, kindOf))
		case len(comparisons) > 1 || c.negated: // a plain search that finds nothing says so by itself
			isFound := func(name string) bool { return slices.ContainsFunc(values(name), c.isIn) }
			if !slices.ContainsFunc(f.names, isFound) {
				problems = append(problems, fmt.Errorf("no value has %s in it; put it in quotes to look for it anyway: %w", c.value, notName))
			}
		}
	}
	return errors.Join(problems...)
}

// kindOfTexts is the narrowest kind from which every text reads back the same.
func kindOfTexts(name string, texts []string) (kind store.Kind) {
	if data.IsSupplierID(name) {
		return store.Text
	}
	for _, text := range texts {
		own, _ := store.Parse(text)
		kind, _ = kind.Unite(own)
	}
	return kind
}

// takeAsFlag turns a name by itself into a comparison with true.
func (c *condition) takeAsFlag(names []string, kindOf func(string) store.Kind) error {
	name, err := Resolve(c.value, names)
	if err != nil {
		return err
	}
	if kindOf(name) != store.Bool {
		return fmt.Errorf("%s needs a comparison, as in %[1]s > 0", name)
	}
	*c = condition{name: name, operator: "==", value: "true", negated: c.negated}
	return nil
}

// checkKinds refuses to compare numbers, moments and text with each other.
func (c *condition) checkKinds(names []string, kindOf func(string) store.Kind) error {
	kind := kindOf(c.name)
	if c.other != "" {
		other := kindOf(c.other)
		if kind == store.Empty || other == store.Empty || kind.Numeric() == other.Numeric() && isMoment(kind) == isMoment(other) {
			return nil
		}
		return fmt.Errorf("%s holds %v and %s holds %v, which cannot be compared; text needs quotes", c.name, kind, c.other, other)
	}
	if kind == store.Empty {
		return nil
	}
	_, err := c.operand(kind)
	if similar := similarName(c.value, names); err != nil && similar != "" {
		return fmt.Errorf("%w; did you mean %s?", err, similar)
	}
	return err
}

func isMoment(kind store.Kind) bool { return kind == store.Time || kind == store.Date }

// checkSpelling refuses bare text that no row has and that is almost a name.
func (c *condition) checkSpelling(names []string, values func(string) []string) error {
	similar := similarName(c.value, names)
	if similar == "" || c.quoted || c.operator == "~" || c.asksForNull() {
		return nil
	}
	all := values(c.name)
	isValue := slices.ContainsFunc(all, func(v string) bool { return strings.EqualFold(v, c.value) })
	if isValue || kindOfTexts(c.name, all) != store.Text {
		return nil
	}
	return fmt.Errorf("%s is neither a name nor a value of %s; write %s, or put the text in quotes", c.value, c.name, similar)
}

// similarName returns one that a word differs from by a slip or two of the finger.
func similarName(word string, names []string) string {
	const mostSlips, lettersPerSlip, longestName = 2, 3, 100
	allowed := min(mostSlips, (len(word)+1)/lettersPerSlip)
	if _, isNumber := parseNumber(word); isNumber || word == "" || len(word) > longestName {
		return ""
	}
	for _, name := range names {
		if levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(name)) <= allowed {
			return name
		}
	}
	return ""
}
