package expr

import (
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
)

// Condition picks rows by their named values, as in
//
//	Oppervlakte >= 100 && (WoningType == EGW || not imputed > 2 * missing)
//
// Clauses side by side must all hold, as with &&. A word on the right is a name if there is one, and else text.
// Names and text match in any letter case. No comparison holds for an empty value, with or without "not",
// except "== null". The zero Condition matches every row. A Condition is safe for concurrent use.
type Condition struct {
	root  clause
	names []string
}

// Scope is what a condition may speak of. The less it knows of the names, the fewer slips are found.
type Scope struct {
	Names []string
	// Kind, unless it is nil or gives store.Empty, says what a name holds. Otherwise its Values tell.
	Kind func(name string) store.Kind
	// Values, unless it is nil, gives those that a name has in the rows to be filtered, as text.
	Values func(name string) []string
	// Searches allows a word by itself, which is looked for in all values. A name by itself means that it is true.
	Searches bool
	// Clock is that of the stamps in a [Table]. It matters for a moment with an offset, and for "today".
	Clock data.Clock
}

// ParseCondition reads one. It refuses a slip that would make a comparison true or false whatever the data:
// a word where a number belongs, a mistyped name, or a word that is nowhere to be found.
func ParseCondition(text string, in Scope) (Condition, error) {
	p, err := newParser(text, &scope{Scope: in, kinds: map[string]store.Kind{}})
	if err != nil {
		return Condition{}, err
	}
	root, err := p.alternatives()
	if err != nil {
		return Condition{}, err
	}
	if p.rest() != "" {
		return Condition{}, p.errorAt(p.at, errBrackets)
	}
	if err := p.check(&root); err != nil {
		return Condition{}, err
	}
	return Condition{root: root, names: in.Names}, nil
}

// Names lists those that the condition compares, in its order. A word to look for gives an empty one.
func (c Condition) Names() (names []string) {
	c.root.eachLeaf(func(leaf *clause) { names = append(names, leaf.names()...) })
	return names
}

// Matches applies the condition to a row, given as the text of each name's value. The empty text is null.
func (c Condition) Matches(value func(name string) string) bool {
	return c.root.combine(func(leaf *clause) bool {
		if !leaf.isSearch() {
			return leaf.holdsIn(value)
		}
		found := slices.ContainsFunc(c.names, func(name string) bool { return leaf.isIn(value(name)) })
		return found != leaf.negated
	})
}
