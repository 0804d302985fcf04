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

func (m *model) chooseTable() {
	details := map[data.Table]string{
		query.Mapped: "as delivered", data.Default: "combined, before imputation", data.Imputed: "gaps filled",
		data.Calculated: "gaps filled, with the derived columns", data.Averages: "the averages that imputation uses",
		data.AggregatedDiff: "mean of the filled Diffs",
	}
	var choices []choice
	for _, table := range m.audit.Tables(m.at.ofProject) {
		detail := cmp.Or(details[table], "per "+tableName(table))
		choices = append(choices, choice{label: string(table), detail: detail, do: func(m *model) {
			if m.at.ofProject {
				m.at.projectTable = table
			} else {
				m.at.householdTable = table
			}
		}})
	}
	if len(choices) == 0 {
		m.tell(themes.Warning, "this folder has no such table; u switches between household and project")
		return
	}
	m.pick("Dataset", choices, string(m.table()))
}

// variableChoices lists a view's numeric columns, the most telling kinds first.
func variableChoices(view *audit.View, subject *audit.Triage, then func(*model)) []choice {
	var names []string
	for _, field := range view.Fields {
		if field.Kind.Numeric() {
			names = append(names, field.Name)
		}
	}
	isAbsent := func(v data.Variable) bool {
		return v.OfMeter() && subject.Assessed > 0 && !subject.Meters[v.Meter].Present
	}
	rank := func(name string) int {
		order := []data.Role{data.RoleDiff, data.RoleDerived, data.RoleMomentary, data.RoleReading, data.RoleHelper, data.RoleFlag, data.RoleOther}
		if v := data.Describe(name); !isAbsent(v) {
			return slices.Index(order, v.Role)
		}
		return len(order)
	}
	slices.SortStableFunc(names, func(a, b string) int { return rank(a) - rank(b) })
	choices := make([]choice, len(names))
	for i, name := range names {
		choices[i] = choice{label: name, detail: data.Describe(name).Caption(), do: func(m *model) {
			m.at.variable = name
			then(m)
		}}
		if isAbsent(data.Describe(name)) {
			choices[i].detail += ", absent"
		}
	}
	return choices
}

// withView opens the view of the selection in the background, and hands it to use. It is nil on an error.
func (m *model) withView(use func(*model, *audit.View, error)) {
	key := m.viewKey()
	if loaded, ok := m.shown.series.current(); ok && m.shown.series.key.viewKey == key {
		use(m, loaded.view, nil)
		return
	}
	// The popup opens at once, so that the keys typed ahead reach it.
	waiting := &waitingPopup{}
	m.popup = waiting
	ctx := m.ctx
	m.background(func() change {
		view, err := key.open(ctx)
		return func(m *model) {
			if m.popup == waiting {
				m.popup = nil
				use(m, view, err)
				for _, typed := range waiting.typed {
					m.handleKey(typed)
				}
			}
		}
	})
}

func (m *model) chooseVariable() {
	if m.screen == &m.coverage || m.screen == &m.imputation {
		var choices []choice
		for _, meter := range data.Meters() {
			choices = append(choices, choice{label: meter.String(), detail: data.Describe(meter.Diff()).Caption(), do: func(m *model) { m.at.variable = meter.Diff() }})
		}
		m.pick("Meter", choices, m.meter().String())
		return
	}
	m.withView(func(m *model, view *audit.View, err error) {
		if err != nil {
			m.showError("No variables", err)
			return
		}
		m.pick("Variable", variableChoices(view, m.subject(), (*model).showSeries), view.Nearest(m.variable()))
	})
}

// showSeries goes to the plot, unless the rows are in view.
func (m *model) showSeries() {
	if m.screen != &m.rows {
		m.open(&m.series)
	}
}

func (m *model) jump() {
	m.withView(func(m *model, view *audit.View, _ error) {
		var choices []choice
		supplierProjects := map[int64]string{}
		for _, h := range m.audit.Households {
			choices = append(choices, choice{
				label: fmt.Sprintf("House %d", h.ID), detail: strings.ToLower(projectName(h.Project)),
				keywords: cmp.Or(h.Metadata[data.SupplierHouseholdID], h.Metadata["HuisId"]),
				do: func(m *model) {
					m.at.ofProject = false
					m.selectHousehold(h.ID)
				},
			})
			supplierProjects[h.Project] = cmp.Or(supplierProjects[h.Project], h.Metadata[data.SupplierProjectID])
		}
		for _, project := range m.audit.Projects() {
			choices = append(choices, choice{label: projectName(project), keywords: supplierProjects[project], do: func(m *model) {
				m.at.ofProject = m.screen != &m.browse
				m.browse.showProject(m, project)
			}})
		}
		for _, b := range m.activeBindings() {
			choices = append(choices, choice{label: b.help, detail: "key " + strings.Fields(b.keys)[0], do: b.do})
		}
		if view != nil {
			choices = append(choices, variableChoices(view, m.subject(), (*model).showSeries)...)
		}
		m.pick("Jump to", choices, "")
	})
}
