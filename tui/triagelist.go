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

// triageList is a table of households or projects that can be sorted and filtered.
type triageList struct {
	table      table.Table
	attributes audit.Attributes
	rows       []*audit.Triage
	all        []*audit.Triage // the rows before the filter
	total      int             // how many those are

	sortBy     string
	ascending  bool
	filterText string
	filter     query.Filter
	widths     map[string]int
}

func newTriageList() triageList {
	return triageList{table: table.Table{Frozen: 1}, sortBy: audit.Measures[0].Name}
}

func (l *triageList) fill(all []*audit.Triage) {
	l.all = all
	l.total = len(all)
	l.widths = map[string]int{}
	l.rows = slices.DeleteFunc(slices.Clone(all), func(t *audit.Triage) bool { return !l.attributes.Match(l.filter, t) })
	by := l.attributes.Find(l.sortBy)
	values := make(map[*audit.Triage]string, len(l.rows))
	for _, t := range l.rows {
		values[t] = by.Value(t)
	}
	slices.SortFunc(l.rows, func(a, b *audit.Triage) int {
		x := values[a]
		y := values[b]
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
	a := l.attributes.Find(name)
	if name == l.sortBy {
		a.Title += map[bool]string{true: "▲", false: "▼"}[l.ascending]
	}
	if _, known := l.widths[name]; !known {
		l.widths[name] = canvas.Width(a.Title)
		for _, t := range l.rows {
			l.widths[name] = max(l.widths[name], min(canvas.Width(a.Text(t)), widest))
		}
	}
	right := a.IsMeasure || name == "house" || name == "project"
	return table.Column{Title: a.Title, Width: l.widths[name], Right: right, Text: func(i int) (string, themes.Role) {
		t := row(i)
		switch text := a.Text(t); {
		case t.Quality != nil && t.Status != data.Included, a.IsMeasure && (text == "0" || text == "0%" || text == "-"):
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
		choices = append(choices, choice{label: a.Name, detail: a.Help, do: func(m *model) {
			l.sortBy = a.Name
			l.ascending = !a.IsMeasure
			l.table.Scroll = 0
			m.browse.rearranged(m)
		}})
	}
	m.pick("Sort by", choices, l.sortBy)
}

func (l *triageList) askFilter(m *model) {
	names := l.attributes.Names()
	m.popup = &prompt{
		title: "Filter", field: newField(l.filterText),
		hint: "As in: imputed > 10 && Oppervlakte >= 100. A word by itself is looked for everywhere. Names: " + strings.Join(names, ", "),
		accept: func(m *model, text string) error {
			filter, err := l.attributes.ParseFilter(text, l.all)
			if err == nil {
				l.filter = filter
				l.filterText = text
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
