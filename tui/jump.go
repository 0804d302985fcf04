package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/tui/internal/dialog"
	"github.com/etd-explorer/etd/tui/internal/selection"
)

// jump offers every home, project, command and variable in one list.
func (m *model) jump() {
	showVariable := func() {
		if m.current != m.rows {
			m.plot.Show()
		}
	}
	m.loader.WithVariables(showVariable, func(variables []dialog.Choice) {
		choices := slices.Concat(m.homeChoices(), m.projectChoices(), m.commandChoices(), variables)
		m.dialogs.Pick("Jump to", choices, "")
	})
}

// homeChoices also answer to the supplier's id, which they do not show, and to the other words for a home.
func (m *model) homeChoices() (choices []dialog.Choice) {
	for _, home := range m.dataset.Audit.Households {
		supplierID := cmp.Or(home.Metadata[data.SupplierHouseholdID], home.Metadata["HuisId"])
		choices = append(choices, dialog.Choice{
			Label:    selection.HomeName(home.ID),
			Detail:   strings.ToLower(selection.ProjectName(home.Project)),
			Keywords: fmt.Sprintf("%s house household %d", supplierID, home.ID),
			Do: func() {
				m.at.OfProject = false
				m.at.SelectHome(home.ID)
			},
		})
	}
	return choices
}

// projectChoices narrow the list of homes to a project. Any screen but Browse then shows that project.
func (m *model) projectChoices() (choices []dialog.Choice) {
	a := m.dataset.Audit
	supplierIDs := map[int64]string{}
	for _, home := range a.Households {
		supplierIDs[home.Project] = cmp.Or(supplierIDs[home.Project], home.Metadata[data.SupplierProjectID])
	}
	for _, project := range a.ProjectIDs {
		choices = append(choices, dialog.Choice{
			Label:    selection.ProjectName(project),
			Keywords: supplierIDs[project],
			Do: func() {
				m.at.OfProject = m.current != m.browse
				m.at.Narrow(project)
				m.at.SelectProject(project)
				m.homesChanged()
			},
		})
	}
	return choices
}

func (m *model) commandChoices() (choices []dialog.Choice) {
	for _, binding := range m.activeBindings() {
		if slices.ContainsFunc(choices, func(c dialog.Choice) bool { return c.Label == binding.Help }) {
			continue // a screen repeats a key to have it in its footer
		}
		detail := binding.Value
		if !binding.IsOption() {
			detail = "key " + strings.Fields(binding.Keys)[0]
		}
		choices = append(choices, dialog.Choice{Label: binding.Help, Detail: detail, Do: binding.Do})
	}
	for _, t := range m.tabs {
		for _, view := range t.views {
			if view.Name() != t.name {
				choices = append(choices, dialog.Choice{Label: "go to " + view.Name(), Do: func() { m.Open(view) }})
			}
		}
	}
	return slices.Concat(choices, m.writingChoices(), m.inputChoices())
}

// inputChoices bring in what analyses need beside the meters.
func (m *model) inputChoices() []dialog.Choice {
	project := m.at.ProjectID()
	return []dialog.Choice{
		{Label: "download the weather", Detail: "asks first", Keywords: "fetch KNMI", Do: m.weather.AskToDownload},
		{
			Label: "choose the weather station of " + strings.ToLower(selection.ProjectName(project)),
			Do:    func() { m.weather.ChooseStation(project) },
		},
		{Label: "enter the rates of the bill", Keywords: "contract prices tariffs", Do: m.rates.Ask},
	}
}

// writingChoices are the files that are of the dataset, and of no one screen.
func (m *model) writingChoices() []dialog.Choice {
	a := m.dataset.Audit
	report := func(whose string, homes audit.Cohort) dialog.Choice {
		return dialog.Choice{
			Label:  "write the report of " + whose,
			Detail: "one page to send or print",
			Do:     func() { m.exporter.AskToReport(a, homes, whose) },
		}
	}
	project := m.at.ProjectID()
	return []dialog.Choice{
		report("all homes", audit.Cohort{}),
		report(strings.ToLower(selection.ProjectName(project)), audit.Cohort{Projects: []int64{project}}),
		report(strings.ToLower(selection.HomeName(m.at.HomeID())), audit.Cohort{Households: []int64{m.at.HomeID()}}),
		{Label: "publish the dataset", Detail: "what may leave the building", Do: func() { m.exporter.AskToPublish(a) }},
	}
}
