package audit

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/query"
)

// Attribute is something that households or projects can be sorted and filtered on.
type Attribute struct {
	Name, Title, Help string
	// Value is for comparing, with a number in full and empty for none. Text is for showing.
	Value, Text func(*Triage) string
	IsMeasure   bool
}

func plainAttribute(name, title, help string, value func(*Triage) string) Attribute {
	return Attribute{Name: name, Title: title, Help: help, Value: value, Text: value}
}

func measureAttributes() (attributes Attributes) {
	for _, measure := range Measures {
		attributes = append(attributes, Attribute{measure.Name, measure.Title, measure.Help, func(t *Triage) string {
			if v := measure.Value(t); !data.IsNull(v) {
				return strconv.FormatFloat(v, 'f', -1, 64)
			}
			return ""
		}, measure.Text, true})
	}
	return append(attributes, plainAttribute("why", "Why", "the reasons for the score", func(t *Triage) string { return strings.Join(t.Reasons, "; ") }))
}

// indexAttribute is a column of the index under a name.
func indexAttribute(name, title, help, column string) Attribute {
	return plainAttribute(name, title, help, func(t *Triage) string { return query.Attribute(t.Household, column) })
}

var projectAttribute = indexAttribute("project", "Proj", "the project's id", data.ProjectID)

// ProjectAttributes lists those of a project.
func ProjectAttributes() Attributes {
	homes := plainAttribute("homes", "Homes", "included households", func(t *Triage) string { return strconv.Itoa(t.Homes) })
	homes.IsMeasure = true
	return append(Attributes{projectAttribute, homes}, measureAttributes()...)
}

// HouseholdAttributes lists those of a household, its metadata last.
func (a *Audit) HouseholdAttributes() Attributes {
	attributes := append(Attributes{
		indexAttribute("house", "House", "the household's id", data.HouseholdID),
		projectAttribute,
		plainAttribute("used", "Used", "yes, no, or ? if not reviewed", func(t *Triage) string { return [...]string{"?", "yes", "no"}[t.Status] }),
	}, measureAttributes()...)
	attributes = append(attributes, indexAttribute("note", "Note", "from the index, the review or a decision", data.Notes))
	for _, name := range a.MetadataNames {
		attributes = append(attributes, indexAttribute(name, name, data.Describe(name).Caption(), name))
	}
	return attributes
}

// Attributes is a list of them.
type Attributes []Attribute

// Find also knows the index's own columns by their names. An unknown name has no values.
func (all Attributes) Find(name string) Attribute {
	if at := slices.IndexFunc(all, func(a Attribute) bool { return a.Name == name }); at >= 0 {
		return all[at]
	}
	return indexAttribute(name, name, "", name)
}

// Names lists what a filter may name.
func (all Attributes) Names() (names []string) {
	for _, a := range all {
		names = append(names, a.Name)
	}
	return append(names, data.HouseholdID, data.ProjectID, data.Include, data.Notes)
}

// Match applies a filter on those names.
func (all Attributes) Match(filter query.Filter, t *Triage) bool {
	return filter.Matches(func(name string) string { return all.Find(name).Value(t) })
}

// ParseFilter reads a filter for some households or projects, and refuses one that a slip has made meaningless.
func (all Attributes) ParseFilter(text string, triages []*Triage) (query.Filter, error) {
	filter, err := query.ParseFilter(text, all.Names())
	if err != nil {
		return filter, err
	}
	values := func(name string) []string {
		attribute := all.Find(name)
		texts := make([]string, len(triages))
		for i, t := range triages {
			texts[i] = attribute.Value(t)
		}
		return texts
	}
	return filter, filter.Check(values, func(name string) bool { return all.Find(name).IsMeasure })
}

// TriageMatching is [Audit.TriageWhere] for a condition that a user has typed, which it checks against the households.
func (a *Audit) TriageMatching(ctx context.Context, households []data.Household, where string) ([]*Triage, error) {
	attributes := a.HouseholdAttributes()
	if _, err := query.ParseFilter(where, attributes.Names()); err != nil {
		return nil, err // before the work
	}
	triages, err := a.TriageWhere(ctx, households, "")
	if err != nil {
		return nil, err
	}
	filter, err := attributes.ParseFilter(where, triages)
	if err != nil {
		return nil, err
	}
	triages = slices.DeleteFunc(triages, func(t *Triage) bool { return !attributes.Match(filter, t) })
	if len(triages) == 0 {
		return nil, errors.New("the dataset has no household that matches")
	}
	return triages, nil
}
