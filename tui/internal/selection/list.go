package selection

import (
	"cmp"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/tui/internal/canvas"
)

// List is a list of homes or of projects that can be sorted and filtered.
// A change to its order or its filter shows after [Selection.Refresh].
type List struct {
	// Attributes are what it can be sorted and filtered on.
	Attributes audit.Attributes
	// Rows are those that pass the filter, in order.
	Rows []*audit.Triage
	// SortBy is the name of an attribute.
	SortBy    string
	Ascending bool

	all        []*audit.Triage
	keep       func(*audit.Triage) bool // nil without a filter
	filterText string
	widths     map[string]int
}

// newList returns one with the worst first.
func newList() List { return List{SortBy: audit.ScoreAttribute} }

// Total is the number of rows before the filter.
func (l *List) Total() int { return len(l.all) }

// Filter returns the filter as it was typed.
func (l *List) Filter() string { return l.filterText }

// SetFilter keeps only the rows for which a condition holds.
func (l *List) SetFilter(text string) error {
	keep, err := l.Attributes.Filter(text, l.all)
	if err != nil {
		return err
	}
	l.keep = keep
	l.filterText = text
	return nil
}

// ClearFilter lets all rows pass.
func (l *List) ClearFilter() {
	l.keep = nil
	l.filterText = ""
}

// Width is that of an attribute's longest text in the rows. It is measured once for each refresh.
func (l *List) Width(name string) int {
	width, known := l.widths[name]
	if known {
		return width
	}
	attribute := l.Attributes.Find(name)
	for _, row := range l.Rows {
		width = max(width, canvas.Width(attribute.Text(row)))
	}
	l.widths[name] = width
	return width
}

func (l *List) fill(attributes audit.Attributes, all []*audit.Triage) {
	l.Attributes = attributes
	l.all = all
	l.widths = map[string]int{}
	l.Rows = slices.DeleteFunc(slices.Clone(all), func(t *audit.Triage) bool { return l.keep != nil && !l.keep(t) })
	attributes.Sort(l.Rows, l.SortBy, l.Ascending)
}

// Refresh rebuilds the lists. A home that the user has chosen stays selected, if it is still listed.
func (s *Selection) Refresh() {
	a := s.dataset.Audit
	s.Projects.fill(a.Attributes(true), s.dataset.Projects())
	if s.ProjectRow() < 0 {
		s.narrowed = false
	}

	var members []*audit.Triage
	for _, project := range s.listedProjects() {
		if a.IsLarge() {
			s.dataset.List(project.Project)
		}
		for _, home := range a.HomesOf(project.Project) {
			members = append(members, s.dataset.Home(home.ID))
		}
	}
	s.Homes.fill(a.Attributes(false), members)
	s.extent = audit.Extent(members)

	if len(s.Homes.Rows) > 0 && (!s.kept || s.HomeRow() < 0) {
		s.home = s.Homes.Rows[0].ID
	}
}

// Rearrange is [Selection.Refresh] after a new order or filter: it selects the home on top.
func (s *Selection) Rearrange() {
	s.kept = false
	s.Refresh()
}

// Narrow has the list of homes show only one project's, from the next refresh on.
func (s *Selection) Narrow(project int64) {
	s.narrowed = true
	s.project = project
}

// Widen undoes [Selection.Narrow].
func (s *Selection) Widen() { s.narrowed = false }

// ProjectRow is the row of the project that the homes are narrowed to, or -1.
func (s *Selection) ProjectRow() int {
	return slices.IndexFunc(s.Projects.Rows, func(t *audit.Triage) bool { return s.narrowed && t.Project == s.project })
}

// HomeRow is the row of the selected home, or -1 if it is not listed.
func (s *Selection) HomeRow() int {
	return slices.IndexFunc(s.Homes.Rows, func(t *audit.Triage) bool { return t.ID == s.home })
}

// listedProjects are those whose homes are listed. In a large dataset that is never more than one.
func (s *Selection) listedProjects() []*audit.Triage {
	rows := s.Projects.Rows
	row := s.ProjectRow()
	if row < 0 && s.dataset.Audit.IsLarge() && len(rows) > 0 {
		selected := s.ProjectID()
		row = max(slices.IndexFunc(rows, func(t *audit.Triage) bool { return s.kept && t.Project == selected }), 0)
	}
	if row >= 0 {
		return rows[row : row+1]
	}
	return rows
}

// ListTitle says whose homes are listed.
func (s *Selection) ListTitle() string {
	if listed := s.listedProjects(); s.narrowed || len(listed) < len(s.Projects.Rows) {
		return ProjectName(listed[0].Project)
	}
	return "All projects"
}

// Extent is the time that the homes of the listed projects span.
func (s *Selection) Extent() data.Grid { return s.extent }

// ListCondition is a filter that gives the listed homes. It is empty if those are all.
func (s *Selection) ListCondition() string {
	var conditions []string
	if listed := s.listedProjects(); len(listed) < s.Projects.Total() {
		id := s.Projects.Attributes.Find("project")
		var terms []string
		for _, project := range listed {
			terms = append(terms, "project == "+cmp.Or(id.Value(project), "null"))
		}
		conditions = append(conditions, "("+strings.Join(terms, " || ")+")")
	}
	if filter := s.Homes.Filter(); filter != "" {
		conditions = append(conditions, "("+filter+")")
	}
	return strings.Join(conditions, " && ")
}
