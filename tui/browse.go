package tui

import (
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/tui/table"
)

// The panes of the Browse screen, in the order of tab.
const (
	householdsPane = iota
	metersPane
	projectsPane

	numBrowsePanes = 3
)

// browseScreen lists projects, their households and a household's meters, worst first.
type browseScreen struct {
	focus                int
	projects, households triageList
	meters               table.Table
	// project narrows the households to one project, unless allProjects is set.
	project     int64
	allProjects bool
	// Until the user has chosen a household, the cursor stays on the worst.
	chosen bool
	extent data.Grid // the time that the listed households span
}

func newBrowseScreen() browseScreen {
	return browseScreen{projects: newTriageList(), households: newTriageList(), allProjects: true}
}

func (*browseScreen) name() string { return "Browse" }

func (*browseScreen) request(*model) {}

func (s *browseScreen) bindings() []binding {
	focused := func() *table.Table {
		return [...]*table.Table{&s.households.table, &s.meters, &s.projects.table}[s.focus]
	}
	return slices.Concat([]binding{
		{"enter", "plot the household or meter; on a project, go to its households", "enter plot", s.enter},
		{"m", "leave the household out, or include it", "m in/out", (*model).decide},
		{"/", "filter on any measure or metadata", "/ filter", func(m *model) { s.list().askFilter(m) }},
		{"s", "sort on any measure or metadata", "s sort", func(m *model) { s.list().chooseSort(m) }},
		{"S", "reverse the order", "", func(m *model) {
			s.list().ascending = !s.list().ascending
			s.rearranged(m)
		}},
		{"esc", "clear the filter", "", func(m *model) {
			s.list().filter, s.list().filterText = query.Filter{}, ""
			s.refresh(m)
		}},
		{"i", "show all that is known of the household or project", "", s.showDetails},
	}, paneBindings(&s.focus, numBrowsePanes), columnBindings(focused), rowBindings(focused, func(m *model, by int) {
		s.choose(m, s.focus, focused().Cursor+by)
	}))
}

// list is the one that sorting and filtering apply to.
func (s *browseScreen) list() *triageList {
	if s.focus == projectsPane {
		return &s.projects
	}
	return &s.households
}

// refresh rebuilds the lists. The selected household stays so, if it is still listed.
func (s *browseScreen) refresh(m *model) {
	s.projects.attributes = audit.ProjectAttributes()
	s.households.attributes = m.audit.HouseholdAttributes()
	s.projects.fill(m.triage.projects)
	at := slices.IndexFunc(s.projects.rows, func(t *audit.Triage) bool { return t.Project == s.project })
	s.allProjects = s.allProjects || at < 0
	if s.allProjects {
		at = -1
	}
	s.projects.table.Cursor = at + 1

	listed := map[int64]bool{}
	for _, project := range s.projects.rows {
		listed[project.Project] = s.allProjects || project.Project == s.project
	}
	var members []*audit.Triage
	for _, h := range m.audit.Households {
		if listed[h.Project] {
			members = append(members, m.triage.households[h.ID])
		}
	}
	s.households.fill(members)
	s.extent = audit.Extent(members)
	// Other screens keep their household when the order changes.
	s.chosen = s.chosen || m.screen != s && m.triage.households[m.at.household] != nil && m.screen != &m.pipeline
	if rows := s.households.rows; len(rows) > 0 && (!s.chosen || s.rowOf(m.at.household) < 0) {
		m.at.household = rows[0].ID
	}
}

// rearranged puts the cursor on top, after a new order or filter.
func (s *browseScreen) rearranged(m *model) {
	s.chosen = false
	s.refresh(m)
}

func (s *browseScreen) rowOf(household int64) int {
	return slices.IndexFunc(s.households.rows, func(t *audit.Triage) bool { return t.ID == household })
}

// reveal widens the lists until they have the selected household.
func (s *browseScreen) reveal(m *model) {
	if s.rowOf(m.at.household) >= 0 {
		return
	}
	id := m.at.household
	s.project = m.household().Project
	s.refresh(m)
	if m.at.household != id || s.rowOf(id) < 0 {
		s.projects.filter = query.Filter{}
		s.projects.filterText = ""
		s.households.filter = query.Filter{}
		s.households.filterText = ""
		m.at.household = id
		s.refresh(m)
	}
}

func (s *browseScreen) showProject(m *model, project int64) {
	s.project = project
	s.allProjects = false
	m.selectProject(project)
	s.refresh(m)
}

func (s *browseScreen) choose(m *model, pane, row int) {
	s.focus = pane
	within := func(rows int) int { return min(max(row, 0), rows-1) }
	switch meters := presentMeters(s.subject(m)); {
	case pane == projectsPane:
		row = within(len(s.projects.rows) + 1)
		s.allProjects = row == 0
		if row > 0 {
			s.project = s.projects.rows[row-1].Project
		}
		s.rearranged(m)
	case pane == householdsPane && len(s.households.rows) > 0:
		m.selectHousehold(s.households.rows[within(len(s.households.rows))].ID)
	case pane == metersPane && len(meters) > 0:
		m.at.variable = meters[within(len(meters))].Diff()
		s.chosen = true
	}
}

func (s *browseScreen) enter(m *model) {
	if s.focus == projectsPane {
		s.focus = householdsPane
		return
	}
	if len(s.households.rows) == 0 {
		return
	}
	if meters := presentMeters(s.subject(m)); len(meters) > 0 && (s.focus == metersPane || !slices.Contains(meters, m.meter())) {
		m.at.variable = meters[max(slices.Index(meters, m.meter()), 0)].Diff()
	}
	m.at.ofProject = false
	s.chosen = true
	m.open(&m.series)
}

// subject is what the lower pane describes.
func (s *browseScreen) subject(m *model) *audit.Triage {
	switch {
	case s.focus == projectsPane && s.allProjects:
		return m.triage.whole
	case s.focus == projectsPane:
		return m.triage.project(s.project)
	case len(s.households.rows) == 0:
		return &audit.Triage{}
	}
	return m.triage.households[m.at.household]
}

func (s *browseScreen) listName() string {
	if s.allProjects {
		return "All projects"
	}
	return projectName(s.project)
}
