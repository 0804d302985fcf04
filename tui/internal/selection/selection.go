// Package selection is what all screens look at: a home or its project, a table and a variable.
// It also has the sorted and filtered lists that the home is chosen from.
package selection

import (
	"fmt"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/tui/internal/dialog"
	"github.com/etd-explorer/etd/tui/internal/meters"
	"github.com/etd-explorer/etd/tui/internal/opened"
	"github.com/etd-explorer/etd/tui/internal/screen"
)

// Selection carries over from one screen to the next. Most of its methods need an open dataset.
type Selection struct {
	// OfProject widens the view to the home's project.
	OfProject bool
	// Variable is a column's name, or empty for total import. In a home without import, that is its first meter.
	Variable string
	// Projects lists all projects, and Homes the homes of those or of one of them.
	Projects, Homes List

	dataset *opened.Dataset
	dialogs *dialog.Host

	home int64
	// Until the user has chosen a home, the selection stays on the first of the list.
	kept bool
	// stepsBack says that the last step through the homes was up the list.
	stepsBack bool
	// The tables that were asked for. The one shown is the nearest that exists.
	homeTable, projectTable data.Table

	narrowed bool // Homes has only those of project
	project  int64
	extent   data.Grid
}

// New returns a selection that starts on the worst home of a dataset.
func New(dataset *opened.Dataset, dialogs *dialog.Host) *Selection {
	return &Selection{
		Projects:     newList(),
		Homes:        newList(),
		dataset:      dataset,
		dialogs:      dialogs,
		homeTable:    data.Calculated,
		projectTable: data.Intervals()[0].Projects(),
	}
}

// HomeID is the number of the selected home.
func (s *Selection) HomeID() int64 { return s.home }

// Home returns the selected home. It is the zero value in a dataset without homes.
func (s *Selection) Home() data.Household {
	home, _ := s.dataset.Audit.Household(s.home)
	return home
}

// ProjectID is the number of the selected home's project.
func (s *Selection) ProjectID() int64 { return s.Home().Project }

// SubjectID is the number of the home or the project in view.
func (s *Selection) SubjectID() int64 {
	if s.OfProject {
		return s.ProjectID()
	}
	return s.home
}

// Subject is the triage of the home or the project in view. It is never nil.
func (s *Selection) Subject() *audit.Triage {
	if s.OfProject {
		return s.dataset.Project(s.ProjectID())
	}
	if home := s.dataset.Home(s.home); home != nil {
		return home
	}
	return &audit.Triage{}
}

// HomeName is what the screens call a home.
func HomeName(id int64) string { return fmt.Sprintf("Home %d", id) }

// ProjectName is what the screens call a project.
func ProjectName(id int64) string {
	if id == data.NoProject {
		return "No project"
	}
	return fmt.Sprintf("Project %d", id)
}

// Title names the selected home with its project, or only the project.
func (s *Selection) Title(ofProject bool) string {
	if ofProject {
		return ProjectName(s.ProjectID())
	}
	return HomeTitle(data.Household{ID: s.home, Project: s.ProjectID()})
}

// HomeTitle names a home with its project.
func HomeTitle(home data.Household) string {
	return ProjectName(home.Project) + " › " + HomeName(home.ID)
}

// Condition holds for the selected home, or for its project.
func (s *Selection) Condition(ofProject bool) string {
	if ofProject {
		return audit.Cohort{Projects: []int64{s.ProjectID()}}.Condition()
	}
	return audit.Cohort{Households: []int64{s.home}}.Condition()
}

// VariableName is the name of the variable in view, as it was asked for.
func (s *Selection) VariableName() string { return s.VariableOf(s.Subject()) }

// VariableOf is [Selection.VariableName] for any home or project.
func (s *Selection) VariableOf(subject *audit.Triage) string {
	if s.Variable != "" {
		return s.Variable
	}
	present := meters.Present(subject)
	if len(present) == 0 || slices.ContainsFunc(present, data.Meter.IsImport) {
		return data.ImportTotal.String()
	}
	return present[0].Diff()
}

// Meter is the meter that the variable is of or rests on. Of several, it is the first that is present.
func (s *Selection) Meter() data.Meter {
	for _, meter := range audit.OwnMeters(s.VariableName()) {
		if s.Subject().Meters[meter].Present {
			return meter
		}
	}
	if meter, ok := audit.MeterOf(s.VariableName()); ok {
		return meter
	}
	return s.firstMeter()
}

func (s *Selection) firstMeter() data.Meter {
	if present := meters.Present(s.Subject()); len(present) > 0 {
		return present[0]
	}
	return data.ImportHigh
}

// Keep makes the selection stay on its home when the order of the list changes.
func (s *Selection) Keep() { s.kept = true }

// SelectHome selects a home, and widens the lists until they have it.
func (s *Selection) SelectHome(id int64) {
	s.home = id
	s.Keep()
	if s.HomeRow() >= 0 {
		return
	}
	s.project = s.ProjectID()
	s.Refresh()
	if s.home == id && s.HomeRow() >= 0 {
		return
	}
	s.Projects.ClearFilter()
	s.Homes.ClearFilter()
	s.home = id
	s.Refresh()
}

// SelectProject selects the first home of a project, unless one of its homes is selected.
func (s *Selection) SelectProject(project int64) {
	if s.ProjectID() == project {
		return
	}
	for _, home := range s.dataset.Audit.Households {
		if home.Project == project {
			s.SelectHome(home.ID)
			return
		}
	}
}

// Step moves through the homes in the order of their list, or through the projects.
func (s *Selection) Step(by int, ofProject bool) {
	if ofProject {
		projects := s.dataset.Audit.ProjectIDs
		next := slices.Index(projects, s.ProjectID()) + by
		if next >= 0 && next < len(projects) {
			s.SelectProject(projects[next])
		}
		return
	}
	s.stepsBack = by < 0
	next := s.HomeRow() + by
	if next < 0 || next >= len(s.Homes.Rows) {
		s.dialogs.Tell(themes.Muted, "no more homes in the list")
		return
	}
	s.SelectHome(s.Homes.Rows[next].ID)
}

// LikelyNext returns the home that another step in the same direction would select.
func (s *Selection) LikelyNext() (id int64, found bool) {
	next := s.HomeRow() + 1
	if s.stepsBack {
		next -= 2
	}
	if next < 0 || next >= len(s.Homes.Rows) {
		return 0, false
	}
	return s.Homes.Rows[next].ID, true
}

// NextKey steps to the next home or project, whichever is in view.
func (s *Selection) NextKey() screen.Binding {
	return screen.Binding{Keys: "]", Hint: "[/] home", Help: "next home or project", Do: func() { s.Step(1, s.OfProject) }}
}

// PreviousKey steps the other way.
func (s *Selection) PreviousKey() screen.Binding {
	return screen.Binding{Keys: "[", Help: "previous home or project", Do: func() { s.Step(-1, s.OfProject) }}
}

// ScopeKey switches between the home and its project.
func (s *Selection) ScopeKey() screen.Binding {
	return screen.Binding{Keys: "u", Hint: "u project", Help: "switch between the home and its project", Do: s.ToggleScope}
}

// ChooseMeter asks for a meter, and makes its amounts the variable.
func (s *Selection) ChooseMeter() {
	var choices []dialog.Choice
	for _, meter := range data.Meters() {
		choices = append(choices, dialog.Choice{
			Label:  meter.String(),
			Detail: data.Describe(meter.Diff()).Caption(),
			Do:     func() { s.Variable = meter.Diff() },
		})
	}
	s.dialogs.Pick("Meter", choices, s.Meter().String())
}

// Moment is something in one home's data that a screen wants to have plotted.
type Moment struct {
	Home int64
	// Variable is empty to keep the one in view.
	Variable string
	// Start and Length are the time to zoom in on. Without a length, the zoom stays as it is.
	Start  data.Stamp
	Length time.Duration
	// AllTime zooms out entirely instead.
	AllTime bool
}

// StepStart returns a moment in the step that ends at a stamp: its last five minutes lie in a step of any length.
func StepStart(stamp data.Stamp) data.Stamp { return stamp.Add(-data.BaseStep) }
