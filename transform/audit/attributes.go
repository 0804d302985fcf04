package audit

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/expr"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/data/store"
)

// Attribute is something that homes or projects can be sorted and filtered on.
type Attribute struct {
	// Name is for conditions, and Title for a narrow column.
	Name, Title, Help string
	// Value is for comparing, with a number in full and empty for none. Text is for showing.
	Value, Text func(*Triage) string
	IsMeasure   bool
}

// Attributes are all that a list of homes or of projects has.
type Attributes []Attribute

// Attributes lists those of a project, or else those of a home with its metadata last.
func (a *Audit) Attributes(ofProject bool) Attributes {
	project := indexAttribute("project", "Proj", "the project's id", data.ProjectID)
	if ofProject {
		homes := textAttribute("homes", "Homes", "included homes", func(t *Triage) string {
			return strconv.Itoa(t.Homes)
		})
		homes.IsMeasure = true
		return append(Attributes{project, homes}, judgedAttributes()...)
	}

	all := Attributes{
		indexAttribute("house", "Home", "the home's id", data.HouseholdID),
		project,
		textAttribute("used", "Used", "yes, no, or ? if not reviewed", describeUse),
	}
	all = append(all, judgedAttributes()...)
	all = append(all, indexAttribute("note", "Note", "from the index, the review or a decision", data.Notes))
	for _, name := range a.MetadataNames {
		all = append(all, indexAttribute(name, name, data.Describe(name).Caption(), name))
	}
	return all
}

func describeUse(t *Triage) string {
	switch t.Status {
	case data.Included:
		return "yes"
	case data.LeftOut:
		return "no"
	}
	return "?"
}

// judgedAttributes are the measures and the reasons.
func judgedAttributes() Attributes {
	var all Attributes
	for _, m := range measures {
		inFull := func(t *Triage) string {
			if v := m.valueOf(t); !data.IsNull(v) {
				return strconv.FormatFloat(v, 'f', -1, 64)
			}
			return ""
		}
		all = append(all, Attribute{
			Name: m.name, Title: m.title, Help: m.help, Value: inFull, Text: m.textOf, IsMeasure: true,
		})
	}
	why := func(t *Triage) string { return strings.Join(t.Reasons, "; ") }
	return append(all, textAttribute("why", "Why", "the reasons for the score", why))
}

func textAttribute(name, title, help string, text func(*Triage) string) Attribute {
	return Attribute{Name: name, Title: title, Help: help, Value: text, Text: text}
}

// indexAttribute gives a column of the index by the lookup that exports and analyses use too.
func indexAttribute(name, title, help, column string) Attribute {
	return textAttribute(name, title, help, func(t *Triage) string { return query.Attribute(t.Household, column) })
}

// Find also knows the index's own columns by their names. An unknown name has no values.
func (all Attributes) Find(name string) Attribute {
	if at := slices.IndexFunc(all, func(a Attribute) bool { return a.Name == name }); at >= 0 {
		return all[at]
	}
	return indexAttribute(name, name, "", name)
}

// names lists what a condition may name.
func (all Attributes) names() []string {
	var names []string
	for _, a := range all {
		names = append(names, a.Name)
	}
	return append(names, data.HouseholdID, data.ProjectID, data.Include, data.Notes)
}

// Filter reads a condition on the attributes. It refuses one that a slip has made
// meaningless for some homes or projects, such as a word that none of them has.
func (all Attributes) Filter(text string, among []*Triage) (keep func(*Triage) bool, err error) {
	kindOf := func(name string) store.Kind {
		if all.Find(name).IsMeasure {
			return store.Float
		}
		return store.Empty // the values tell
	}
	valuesOf := func(name string) []string {
		attribute := all.Find(name)
		values := make([]string, len(among))
		for i, t := range among {
			values[i] = attribute.Value(t)
		}
		return values
	}
	scope := expr.Scope{Names: all.names(), Kind: kindOf, Values: valuesOf, Searches: true}
	condition, err := expr.ParseCondition(text, scope)
	if err != nil {
		return nil, err
	}
	return func(t *Triage) bool {
		return condition.Matches(func(name string) string { return all.Find(name).Value(t) })
	}, nil
}

// Sort orders rows by an attribute. Those without a value go last, and equal ones go worst first.
func (all Attributes) Sort(rows []*Triage, name string, ascending bool) {
	by := all.Find(name)
	values := make(map[*Triage]string, len(rows))
	for _, t := range rows {
		values[t] = by.Value(t)
	}
	compare := func(a, b string) int {
		switch {
		case a == "" || b == "":
			return cmp.Compare(len(b), len(a))
		case ascending:
			return expr.Compare(a, b)
		}
		return expr.Compare(b, a)
	}
	slices.SortFunc(rows, func(a, b *Triage) int { return cmp.Or(compare(values[a], values[b]), WorstFirst(a, b)) })
}
