package expr

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/internal/parquet"
	"github.com/etd-explorer/etd/data/store"
)

// scope is a Scope that remembers the kinds of its names, since finding one may take all its values.
type scope struct {
	Scope
	kinds map[string]store.Kind
}

func (s *scope) has(word string) bool {
	_, err := data.Resolve(word, s.Names)
	return err == nil
}

func (s *scope) valuesOf(name string) []string {
	if s.Values == nil {
		return nil
	}
	return s.Values(name)
}

// kindOf is store.Empty for a name of which nothing is known.
func (s *scope) kindOf(name string) store.Kind {
	kind, known := s.kinds[name]
	if known {
		return kind
	}
	if s.Kind != nil {
		kind = s.Kind(name)
	}
	if kind == store.Empty && s.Values != nil {
		kind = parquet.KindOfTexts(name, s.Values(name))
	}
	s.kinds[name] = kind
	return kind
}

// check reports all the slips in a condition, and settles which words by themselves are names.
func (p *parser) check(root *clause) error {
	s := p.scope
	if s.Kind == nil && s.Values == nil && s.Searches {
		return nil
	}
	var leaves []*clause
	root.eachLeaf(func(leaf *clause) { leaves = append(leaves, leaf) })

	var problems []error
	for _, leaf := range leaves {
		var err error
		switch {
		case leaf.calculation != nil:
		case !leaf.isSearch():
			err = errors.Join(s.checkComparison(leaf), s.checkSpelling(leaf))
		case !s.Searches || !leaf.quoted && s.has(leaf.value):
			err = s.takeAsFlag(leaf)
		case !leaf.quoted && (len(leaves) > 1 || leaf.negated):
			// A plain search that finds nothing says so by itself.
			err = s.checkFound(leaf)
		}
		if err != nil {
			problems = append(problems, p.errorAt(leaf.at, err))
		}
	}
	return errors.Join(problems...)
}

// takeAsFlag turns a name by itself into a comparison with true.
func (s *scope) takeAsFlag(c *clause) error {
	name, err := data.Resolve(c.value, s.Names)
	if err != nil {
		return err
	}
	if s.kindOf(name) != store.Bool {
		return fmt.Errorf("%s needs a comparison, as in %[1]s > 0", name)
	}
	*c = clause{name: name, operator: "==", value: "true", negated: c.negated, at: c.at}
	return nil
}

// checkFound refuses to look for a word that no value has.
func (s *scope) checkFound(c *clause) error {
	for _, name := range s.Names {
		if slices.ContainsFunc(s.valuesOf(name), c.isIn) {
			return nil
		}
	}
	return fmt.Errorf("no value has %s in it; put it in quotes to look for it anyway: %w",
		c.value, data.Unknown(c.value, s.Names))
}

// checkComparison refuses to compare numbers, moments and text with each other.
func (s *scope) checkComparison(c *clause) error {
	kind := s.kindOf(c.name)
	if kind == store.Empty {
		return nil
	}
	if c.other != "" {
		other := s.kindOf(c.other)
		if other == store.Empty || kind.Numeric() == other.Numeric() && holdsMoments(kind) == holdsMoments(other) {
			return nil
		}
		return fmt.Errorf("%s holds %v and %s holds %v, which cannot be compared; text needs quotes",
			c.name, kind, c.other, other)
	}
	wanted, err := c.operandFor(kind)
	if err == nil {
		if holdsMoments(kind) {
			c.moment = &wanted.period
		}
		return nil
	}
	if similar := similarName(c.value, s.Names); similar != "" {
		return fmt.Errorf("%w; did you mean %s?", err, similar)
	}
	return err
}

func holdsMoments(kind store.Kind) bool { return kind == store.Time || kind == store.Date }

// checkSpelling refuses bare text that no row has and that is almost a name.
func (s *scope) checkSpelling(c *clause) error {
	similar := similarName(c.value, s.Names)
	if similar == "" || c.quoted || c.operator == "~" || c.asksForNull() {
		return nil
	}
	values := s.valuesOf(c.name)
	isValue := slices.ContainsFunc(values, func(v string) bool { return strings.EqualFold(v, c.value) })
	if isValue || parquet.KindOfTexts(c.name, values) != store.Text {
		return nil
	}
	return fmt.Errorf("%s is neither a name nor a value of %s; write %s, or put the text in quotes",
		c.value, c.name, similar)
}

// similarName returns one that a word differs from by a slip or two of the finger.
func similarName(word string, names []string) string {
	const (
		mostSlips      = 2
		lettersPerSlip = 3   // a short word is a slip or two away from too many names
		longestName    = 100 // bytes; the distance takes quadratic time
	)
	if _, isNumber := parseNumber(word); isNumber || word == "" || len(word) > longestName {
		return ""
	}
	allowed := min(mostSlips, (len(word)+1)/lettersPerSlip)
	for _, name := range names {
		if levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(name)) <= allowed {
			return name
		}
	}
	return ""
}
