package tui

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/tui/canvas"
	"github.com/etd-explorer/etd/tui/table"
)

// attribute is something that households or projects can be sorted and filtered on.
type attribute struct {
	name, title, help string
	// value is for comparing, with a number in full and empty for none. Text is for showing.
	value, text func(*audit.Triage) string
	isMeasure   bool
}

func plainAttribute(name, title, help string, value func(*audit.Triage) string) attribute {
	return attribute{name: name, title: title, help: help, value: value, text: value}
}

func measureAttributes() (attributes []attribute) {
	for _, measure := range audit.Measures {
		attributes = append(attributes, attribute{measure.Name, measure.Title, measure.Help, func(t *audit.Triage) string {
			if v := measure.Value(t); !data.IsNull(v) {
				return strconv.FormatFloat(v, 'f', -1, 64)
			}
			return ""
		}, measure.Text, true})
	}
	return append(attributes, plainAttribute("why", "Why", "the reasons for the score", func(t *audit.Triage) string { return strings.Join(t.Reasons, "; ") }))
}

var projectAttribute = plainAttribute("project", "Proj", "the project's id", func(t *audit.Triage) string {
	if t.Project == data.NoProject {
		return ""
	}
	return strconv.FormatInt(t.Project, 10)
})

func projectAttributes() []attribute {
	homes := plainAttribute("homes", "Homes", "included households", func(t *audit.Triage) string { return strconv.Itoa(t.Homes) })
	homes.isMeasure = true
	return append([]attribute{projectAttribute, homes}, measureAttributes()...)
}

func householdAttributes(a *audit.Audit) []attribute {
	attributes := append([]attribute{
		plainAttribute("house", "House", "the household's id", func(t *audit.Triage) string { return strconv.FormatInt(t.ID, 10) }),
		projectAttribute,
		plainAttribute("used", "Used", "yes, no, or ? if not reviewed", func(t *audit.Triage) string { return [...]string{"?", "yes", "no"}[t.Status] }),
	}, measureAttributes()...)
	attributes = append(attributes, plainAttribute("note", "Note", "from the index, the review or a decision", func(t *audit.Triage) string { return t.Note }))
	if a.Index != nil {
		for _, name := range a.Index.Columns {
			attributes = append(attributes, plainAttribute(name, name, describeVariable(name), func(t *audit.Triage) string { return t.Metadata[name] }))
		}
	}
	return attributes
}

// triageList is a table of households or projects that can be sorted and filtered.
type triageList struct {
	table      table.Table
	attributes []attribute
	rows       []*audit.Triage
	total      int // rows before the filter

	sortBy     string
	ascending  bool
	filterText string
	filter     query.Filter
	widths     map[string]int
}

func newTriageList() triageList {
	return triageList{table: table.Table{Frozen: 1}, sortBy: audit.Measures[0].Name}
}

// attribute also knows the ids by their column names. An unknown name has no values.
func (l *triageList) attribute(name string) attribute {
	name = cmp.Or(map[string]string{data.HouseholdID: "house", data.ProjectID: "project"}[name], name)
	if at := slices.IndexFunc(l.attributes, func(a attribute) bool { return a.name == name }); at >= 0 {
		return l.attributes[at]
	}
	return plainAttribute(name, name, "", func(*audit.Triage) string { return "" })
}

func (l *triageList) fill(all []*audit.Triage) {
	l.total, l.widths = len(all), map[string]int{}
	l.rows = slices.DeleteFunc(slices.Clone(all), func(t *audit.Triage) bool {
		return !l.filter.Matches(func(name string) string { return l.attribute(name).value(t) })
	})
	by, values := l.attribute(l.sortBy), make(map[*audit.Triage]string, len(l.rows))
	for _, t := range l.rows {
		values[t] = by.value(t)
	}
	slices.SortFunc(l.rows, func(a, b *audit.Triage) int {
		x, y := values[a], values[b]
		order := query.Compare(y, x)
		if x == "" || y == "" {
			order = len(y) - len(x) // rows without a value go last
		} else if l.ascending {
			order = -order
		}
		return cmp.Or(order, audit.WorstFirst(a, b))
	})
}

// column makes a table column as wide as its longest text, within reason. Row gives the triage of a row.
func (l *triageList) column(name string, row func(int) *audit.Triage) table.Column {
	const widest = 28
	a := l.attribute(name)
	if name == l.sortBy {
		a.title += map[bool]string{true: "▲", false: "▼"}[l.ascending]
	}
	if _, known := l.widths[name]; !known {
		l.widths[name] = canvas.Width(a.title)
		for _, t := range l.rows {
			l.widths[name] = max(l.widths[name], min(canvas.Width(a.text(t)), widest))
		}
	}
	right := a.isMeasure || name == "house" || name == "project"
	return table.Column{Title: a.title, Width: l.widths[name], Right: right, Text: func(i int) (string, themes.Role) {
		t := row(i)
		switch text := a.text(t); {
		case t.Quality != nil && t.Status != data.Included, a.isMeasure && (text == "0" || text == "0%" || text == "-"):
			return text, themes.Muted
		case name == audit.Measures[0].Name && t.Score >= audit.PoorScore:
			return text, themes.Warning
		default:
			return text, themes.Text
		}
	}}
}

func (l *triageList) chooseSort(m *model) {
	var choices []choice
	for _, a := range l.attributes {
		choices = append(choices, choice{label: a.name, detail: a.help, do: func(m *model) {
			l.sortBy, l.ascending, l.table.Scroll = a.name, !a.isMeasure, 0
			m.browse.rearranged(m)
		}})
	}
	m.pick("Sort by", choices, l.sortBy)
}

func (l *triageList) askFilter(m *model) {
	names := []string{data.HouseholdID, data.ProjectID}
	for _, a := range l.attributes {
		names = append(names, a.name)
	}
	m.popup = &prompt{
		title: "Filter", field: newField(l.filterText),
		hint: "As in: imputed > 10 && Oppervlakte >= 100. A word by itself is looked for everywhere. Names: " + strings.Join(names[2:], ", "),
		accept: func(m *model, text string) error {
			filter, err := query.ParseFilter(text, names)
			if err == nil {
				l.filter, l.filterText = filter, text
				m.browse.rearranged(m)
			}
			return err
		},
	}
}

// caption counts the rows, and names the filter.
func (l *triageList) caption() string {
	if l.filterText == "" {
		return ""
	}
	return strconv.Itoa(len(l.rows)) + " of " + strconv.Itoa(l.total) + ": " + l.filterText
}
