package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform/audit"
)

// selection is what all screens look at.
type selection struct {
	household int64
	// ofProject widens the view to the household's project.
	ofProject bool
	// The datasets that were asked for. The one shown is the nearest that exists.
	householdTable, projectTable data.Table
	// variable is a column's name, or empty for the first meter that the household has.
	variable string
}

func newSelection() selection {
	return selection{householdTable: data.Calculated, projectTable: data.Intervals()[0].Projects()}
}

func (m *model) household() data.Household {
	h, _ := m.audit.Household(m.at.household)
	return h
}

// subject is the triage of the household or the project in view. It is never nil.
func (m *model) subject() *audit.Triage {
	if m.at.ofProject {
		return m.triage.project(m.household().Project)
	}
	return cmp.Or(m.triage.households[m.at.household], &audit.Triage{})
}

func projectName(id int64) string {
	if id == data.NoProject {
		return "No project"
	}
	return fmt.Sprintf("Project %d", id)
}

func (m *model) subjectName(ofProject bool) string {
	if ofProject {
		return projectName(m.household().Project)
	}
	return fmt.Sprintf("%s › House %d", projectName(m.household().Project), m.at.household)
}

// variable returns the name of the variable in view, as it was asked for.
func (m *model) variable() string {
	if m.at.variable != "" {
		return m.at.variable
	}
	return m.firstMeter().Diff()
}

// meter is the meter that the variable is of or rests on.
func (m *model) meter() data.Meter {
	if meter, ok := audit.MeterOf(m.variable()); ok {
		return meter
	}
	return m.firstMeter()
}

func (m *model) firstMeter() data.Meter {
	return append(presentMeters(m.subject()), data.ImportHigh)[0]
}

func presentMeters(t *audit.Triage) []data.Meter {
	return slices.DeleteFunc(data.Meters(), func(m data.Meter) bool { return !t.Meters[m].Present })
}

// table returns the dataset in view, or "" if there is none for the scope.
func (m *model) table() data.Table {
	wanted := m.at.householdTable
	order := query.HouseholdTables()
	if m.at.ofProject {
		wanted = m.at.projectTable
		order = query.ProjectTables()
	}
	available := m.audit.Tables(m.at.ofProject)
	if wanted == data.Calculated && !slices.Contains(available, wanted) {
		wanted = data.Imputed
	}
	// A project with a longer step is not in the shorter intervals.
	step := data.BaseStep
	if quality := m.triage.households[m.at.household]; quality != nil && quality.Quality != nil {
		step = quality.Quality.Grid.Step
	}
	for _, table := range order[slices.Index(order, wanted):] {
		if interval, resampled := query.IntervalOf(table); slices.Contains(available, table) && (!resampled || interval.Step() >= step) {
			return table
		}
	}
	if len(available) == 0 {
		return ""
	}
	return available[len(available)-1]
}

// tableName is a dataset's name without what the scope already says.
func tableName(table data.Table) string {
	return strings.TrimPrefix(strings.TrimPrefix(string(table), "household_"), "project_")
}

func (m *model) selectHousehold(id int64) {
	m.at.household = id
	m.browse.chosen = true
	m.browse.reveal(m)
}

// stepUnit moves through the households in the order of the Browse screen, or through the projects.
func (m *model) stepUnit(by int, ofProject bool) {
	if ofProject {
		projects := m.audit.Projects()
		if at := slices.Index(projects, m.household().Project) + by; at >= 0 && at < len(projects) {
			m.selectProject(projects[at])
		}
		return
	}
	rows := m.browse.households.rows
	if at := slices.IndexFunc(rows, func(t *audit.Triage) bool { return t.ID == m.at.household }) + by; at >= 0 && at < len(rows) {
		m.selectHousehold(rows[at].ID)
	} else {
		m.tell(themes.Muted, "no more households in the list")
	}
}

func (m *model) selectProject(project int64) {
	if at := slices.IndexFunc(m.audit.Households, func(h data.Household) bool { return h.Project == project }); at >= 0 && m.household().Project != project {
		m.selectHousehold(m.audit.Households[at].ID)
	}
}

// toggleScope keeps the interval, if the dataset has one.
func (m *model) toggleScope() {
	if interval, ok := query.IntervalOf(m.table()); ok && (!m.at.ofProject || m.at.householdTable != data.Calculated) {
		m.at.householdTable = interval.Households()
		m.at.projectTable = interval.Projects()
	}
	m.at.ofProject = !m.at.ofProject
}
