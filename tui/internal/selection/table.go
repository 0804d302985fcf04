package selection

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/tui/internal/dialog"
)

// ErrNoTable says that the dataset has no table for the home or the project in view.
var ErrNoTable = errors.New("this folder has no such table; u switches between home and project")

var tableDetails = map[data.Table]string{
	query.Mapped:        "as delivered",
	data.Default:        "combined, before imputation",
	data.Imputed:        "gaps filled",
	data.Calculated:     "gaps filled, with the derived columns",
	data.Averages:       "the averages that imputation uses",
	data.AggregatedDiff: "mean of the filled Diffs",
}

// Table returns the table in view, or "" if there is none.
func (s *Selection) Table() data.Table { return s.tableOf(s.OfProject) }

// HomeTable returns the table in which homes are shown, also while a project is in view.
func (s *Selection) HomeTable() data.Table { return s.tableOf(false) }

func (s *Selection) tableOf(ofProject bool) data.Table {
	wanted := s.homeTable
	order := query.HouseholdTables()
	if ofProject {
		wanted = s.projectTable
		order = query.ProjectTables()
	}
	available := s.dataset.Audit.Tables(ofProject)
	if len(available) == 0 {
		return ""
	}
	if wanted == data.Calculated && !slices.Contains(available, wanted) {
		wanted = data.Imputed
	}

	// A project with a longer step is not in the shorter intervals.
	step := data.BaseStep
	if home := s.dataset.Home(s.home); home != nil && home.Quality != nil {
		step = home.Quality.Grid.Step
	}
	for _, candidate := range order[slices.Index(order, wanted):] {
		interval, resampled := query.IntervalOf(candidate)
		tooFine := resampled && interval.Step() < step
		if slices.Contains(available, candidate) && !tooFine {
			return candidate
		}
	}
	return available[len(available)-1]
}

// SetTable asks for a table of homes or of projects, whichever is in view.
func (s *Selection) SetTable(wanted data.Table) {
	if s.OfProject {
		s.projectTable = wanted
	} else {
		s.homeTable = wanted
	}
}

// TableName is a table's name without what the title of a screen already says.
func TableName(of data.Table) string {
	name := strings.TrimPrefix(string(of), "household_")
	return strings.TrimPrefix(name, "project_")
}

// ChooseTable asks which table to show.
func (s *Selection) ChooseTable() {
	var choices []dialog.Choice
	for _, available := range s.dataset.Audit.Tables(s.OfProject) {
		choices = append(choices, dialog.Choice{
			Label:  string(available),
			Detail: cmp.Or(tableDetails[available], "per "+TableName(available)),
			Do:     func() { s.SetTable(available) },
		})
	}
	if len(choices) == 0 {
		s.dialogs.Tell(themes.Warning, "%v", ErrNoTable)
		return
	}
	s.dialogs.Pick("Table", choices, string(s.Table()))
}

// ToggleScope switches between the home and its project. It keeps the interval, if the table has one.
func (s *Selection) ToggleScope() {
	// A project has no table at the meters' own step, so a look at it does not take the home off that table.
	returnsToOwnStep := s.OfProject && s.homeTable == data.Calculated
	if interval, resampled := query.IntervalOf(s.Table()); resampled && !returnsToOwnStep {
		s.homeTable = interval.Households()
		s.projectTable = interval.Projects()
	}
	s.OfProject = !s.OfProject
}
