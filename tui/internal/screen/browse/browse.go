// Package browse is the first screen: the projects, their homes and a home's meters, worst first.
package browse

import (
	"context"
	"fmt"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/tui/internal/decision"
	"github.com/etd-explorer/etd/tui/internal/dialog"
	"github.com/etd-explorer/etd/tui/internal/exporting"
	"github.com/etd-explorer/etd/tui/internal/meters"
	"github.com/etd-explorer/etd/tui/internal/opened"
	"github.com/etd-explorer/etd/tui/internal/screen"
	"github.com/etd-explorer/etd/tui/internal/selection"
	"github.com/etd-explorer/etd/tui/internal/table"
)

// The panes, in the order of tab.
const (
	homesPane = iota
	metersPane
	projectsPane

	numPanes = 3
)

// Screen shows the lists of the selection.
type Screen struct {
	// PinKeys pin the listed homes.
	PinKeys []screen.Binding

	dataset   *opened.Dataset
	at        *selection.Selection
	decisions *decision.Log
	dialogs   *dialog.Host
	showHome  func()
	showPlot  func()

	focus  int
	tables [numPanes]table.Table
}

// New returns the screen. ShowHome goes to the selected home at a glance, and showPlot to the plot of its variable.
func New(
	dataset *opened.Dataset, at *selection.Selection, decisions *decision.Log, dialogs *dialog.Host,
	showHome, showPlot func(),
) *Screen {
	s := &Screen{dataset: dataset, at: at, decisions: decisions, dialogs: dialogs, showHome: showHome, showPlot: showPlot}
	s.tables[homesPane].Frozen = 1
	s.tables[projectsPane].Frozen = 1
	return s
}

// Name implements [screen.Screen].
func (*Screen) Name() string { return "Browse" }

// Request implements [screen.Screen]. The dataset assesses its homes whichever screen is open.
func (*Screen) Request(screen.Size) {}

// Bindings implements [screen.Screen].
func (s *Screen) Bindings() []screen.Binding {
	focused := &s.tables[s.focus]
	onHome := s.focus != projectsPane && s.at.HomeRow() >= 0
	return slices.Concat(
		[]screen.Binding{
			{
				Keys: "enter", Hint: "enter open", Do: s.enter,
				Help: "open the home or plot the meter; on a project, go to its homes",
			},
			s.decisions.Key(onHome).Hinted("m in/out"),
			{Keys: "/", Hint: "/ filter", Help: "filter on any measure or metadata", Do: s.askFilter},
			{Keys: "s", Hint: "s sort", Help: "sort on any measure or metadata", Do: s.chooseOrder},
			{Keys: "S", Help: "reverse the order", Do: s.reverseOrder},
			{Keys: "esc", Help: "clear the filter", Do: s.clearFilter},
			{Keys: "i", Help: "show all that is known of the home or project", Do: s.showDetails},
		},
		s.PinKeys,
		screen.PaneKeys(&s.focus, numPanes),
		screen.ColumnKeys(focused),
		screen.RowKeys(focused, func(by int) { s.choose(s.focus, s.cursor(s.focus)+by) }),
	)
}

// list is the one that sorting and filtering apply to.
func (s *Screen) list() (*selection.List, *table.Table) {
	if s.focus == projectsPane {
		return &s.at.Projects, &s.tables[projectsPane]
	}
	return &s.at.Homes, &s.tables[homesPane]
}

// cursor is the row of a pane that the selection is on. The first row of the projects is that of all.
func (s *Screen) cursor(pane int) int {
	switch pane {
	case projectsPane:
		return s.at.ProjectRow() + 1
	case homesPane:
		return s.at.HomeRow()
	}
	return meters.Of(s.subject()).RowOf(s.at.Meter())
}

func (s *Screen) choose(pane, row int) {
	s.focus = pane
	switch pane {
	case projectsPane:
		projects := s.at.Projects.Rows
		row = table.Clamp(row, len(projects)+1)
		if row == 0 {
			s.at.Widen()
		} else {
			s.at.Narrow(projects[row-1].Project)
		}
		s.at.Rearrange()
	case homesPane:
		if homes := s.at.Homes.Rows; len(homes) > 0 {
			s.at.SelectHome(homes[table.Clamp(row, len(homes))].ID)
		}
	case metersPane:
		if present := meters.Present(s.subject()); len(present) > 0 {
			s.at.Variable = present[table.Clamp(row, len(present))].Diff()
			s.at.Keep()
		}
	}
}

func (s *Screen) enter() {
	if s.focus == projectsPane {
		s.focus = homesPane
		return
	}
	if len(s.at.Homes.Rows) == 0 {
		return
	}
	s.at.OfProject = false
	s.at.Keep()
	present := meters.Present(s.subject())
	if s.focus == metersPane && len(present) > 0 {
		s.at.Variable = present[s.cursor(metersPane)].Diff()
		s.showPlot()
		return
	}
	// The variable stays, unless the home has no meter for it.
	if len(present) > 0 && !slices.Contains(present, s.at.Meter()) {
		s.at.Variable = ""
	}
	s.showHome()
}

// subject is what the lower pane describes.
func (s *Screen) subject() *audit.Triage {
	switch {
	case s.focus == projectsPane:
		return s.projectAt(s.cursor(projectsPane))
	case len(s.at.Homes.Rows) == 0:
		return &audit.Triage{}
	}
	return s.dataset.Home(s.at.HomeID())
}

func (s *Screen) projectAt(row int) *audit.Triage {
	if row == 0 {
		return s.dataset.Whole()
	}
	return s.at.Projects.Rows[row-1]
}

func (s *Screen) chooseOrder() {
	list, view := s.list()
	var choices []dialog.Choice
	for _, attribute := range list.Attributes {
		sortBy := func() {
			list.SortBy = attribute.Name
			list.Ascending = !attribute.IsMeasure
			view.Scroll = 0
			s.at.Rearrange()
		}
		choices = append(choices, dialog.Choice{Label: attribute.Name, Detail: attribute.Help, Do: sortBy})
	}
	s.dialogs.Pick("Sort by", choices, list.SortBy)
}

func (s *Screen) reverseOrder() {
	list, _ := s.list()
	list.Ascending = !list.Ascending
	s.at.Rearrange()
}

func (s *Screen) askFilter() {
	const example = "As in: imputed > 10 && Oppervlakte >= 100. A word by itself is looked for everywhere."
	list, _ := s.list()
	var names []string
	for _, attribute := range list.Attributes {
		names = append(names, attribute.Name)
	}
	s.dialogs.Ask(dialog.Prompt{
		Title: "Filter",
		Value: list.Filter(),
		Hint:  example + " Names: " + data.List(names),
		Accept: func(text string) error {
			if err := list.SetFilter(text); err != nil {
				return err
			}
			s.at.Rearrange()
			return nil
		},
	})
}

func (s *Screen) clearFilter() {
	list, _ := s.list()
	list.ClearFilter()
	s.at.Refresh()
}

func (s *Screen) showDetails() {
	subject := s.subject()
	var lines []dialog.Line
	for _, reason := range subject.Reasons {
		lines = append(lines, dialog.Line{Text: reason, Role: themes.Warning})
	}
	if subject.Quality != nil {
		grid := subject.Quality.Grid
		wall := s.dataset.Audit.WallClock()
		step := data.FormatDuration(grid.Step)
		text := fmt.Sprintf("%s to %s in %v, every %s", wall.Text(grid.Start), wall.Text(grid.Last()), wall, step)
		lines = append(lines, dialog.Line{Label: "time", Text: text})
	}
	if subject.DecidedIn != "" {
		lines = append(lines, dialog.Line{Label: "status", Text: fmt.Sprintf("%v, by %s", subject.Status, subject.DecidedIn)})
	}

	list, _ := s.list()
	for _, attribute := range list.Attributes {
		text := attribute.Text(subject)
		toldAbove := attribute.Name == reasonsName || attribute.Name == usedName
		if text == "" || toldAbove {
			continue
		}
		if attribute.Help != "" {
			text = fmt.Sprintf("%-9s · %s", text, attribute.Help)
		}
		lines = append(lines, dialog.Line{Label: attribute.Name, Text: text})
	}
	s.dialogs.Show(s.describe(subject), lines...)
}

// PlanExport implements [exporting.Source].
func (s *Screen) PlanExport() (exporting.Plan, error) {
	a := s.dataset.Audit
	where := s.at.ListCondition()
	plan := exporting.Plan{What: "the listed homes and their measures", Name: "households", Command: []string{"summary"}}
	plan.Flags.Add("--where", where)
	plan.Write = func(ctx context.Context, path string) ([]string, error) {
		summary, err := a.Summary(ctx, audit.Cohort{Where: where})
		if err != nil {
			return nil, err
		}
		return nil, summary.Homes.Write(ctx, path, nil)
	}
	return plan, nil
}
