// Package coverage is the screen that maps one meter over homes and time.
package coverage

import (
	"cmp"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/tui/internal/dialog"
	"github.com/etd-explorer/etd/tui/internal/exporting"
	"github.com/etd-explorer/etd/tui/internal/load"
	"github.com/etd-explorer/etd/tui/internal/opened"
	"github.com/etd-explorer/etd/tui/internal/plot"
	"github.com/etd-explorer/etd/tui/internal/screen"
	"github.com/etd-explorer/etd/tui/internal/selection"
	"github.com/etd-explorer/etd/tui/internal/table"
	"github.com/etd-explorer/etd/tui/internal/timeline"
)

// labelsWidth is the width of the map's columns before the strips.
const labelsWidth = 18

// Screen has a row for each home or project that the selection lists, in that order.
type Screen struct {
	dataset  *opened.Dataset
	at       *selection.Selection
	window   *timeline.Window
	axis     timeline.Axis
	loop     *load.Loop
	dialogs  *dialog.Host
	showPlot func()

	table table.Table
	read  *meterMap // nil before the first request
}

// New returns the screen. ShowPlot goes to the plot of the selection.
func New(
	dataset *opened.Dataset, at *selection.Selection, window *timeline.Window,
	loop *load.Loop, dialogs *dialog.Host, showPlot func(),
) *Screen {
	s := &Screen{dataset: dataset, at: at, window: window, loop: loop, dialogs: dialogs, showPlot: showPlot}
	s.axis = timeline.NewAxis(window, dialogs, s.span)
	return s
}

// Name implements [screen.Screen].
func (*Screen) Name() string { return "Coverage" }

// Bindings implements [screen.Screen].
func (s *Screen) Bindings() []screen.Binding {
	return slices.Concat(
		[]screen.Binding{{Keys: "enter", Hint: "enter plot", Help: "plot the series at the cursor", Do: s.enter}},
		s.axis.CursorKeys(),
		[]screen.Binding{
			{Keys: "n", Hint: "n/N bad day", Help: "go to the project's next day over 40% imputed", Do: s.nextHeavyDay(1)},
			{Keys: "N", Help: "go to the previous such day", Do: s.nextHeavyDay(-1)},
			{Keys: "v", Hint: "v meter", Help: "choose a meter", Do: s.ChooseVariable},
			{Keys: "u", Hint: "u projects", Help: "switch between homes and projects", Do: s.at.ToggleScope},
		},
		s.axis.ViewKeys(),
		screen.RowKeys(&s.table, func(by int) { s.choose(s.cursorRow() + by) }),
	)
}

// ChooseVariable asks for the meter to map.
func (s *Screen) ChooseVariable() { s.at.ChooseMeter() }

// Request implements [screen.Screen].
func (s *Screen) Request(terminal screen.Size) {
	a := s.dataset.Audit
	meter := s.at.Meter()
	if s.read != nil && (s.read.audit != a || s.read.meter != meter) {
		s.read.cancel()
		s.read = nil
	}
	if s.read == nil {
		s.read = newMeterMap(s.loop, a, meter)
	}
	if !s.read.busy {
		s.read.readMore(s.wanted(terminal.Height))
	}
}

// wanted lists the homes within some rows of the cursor, and then all those of the projects there.
func (s *Screen) wanted(reach int) (homes []data.Household) {
	rows := s.rows()
	cursor := s.cursorRow()
	projects := []int64{s.at.ProjectID()}
	for _, row := range rows[max(cursor-reach, 0):min(cursor+reach, len(rows))] {
		if s.at.OfProject {
			projects = append(projects, row.Project)
		} else {
			homes = append(homes, row.Household)
		}
	}
	for _, project := range projects {
		homes = append(homes, s.dataset.Audit.Included(project)...)
	}
	return homes
}

func (s *Screen) span() timeline.Span {
	extent := s.at.Extent()
	if extent.Len > 1 {
		extent, _ = data.ExactBins.Starts(extent)
	}
	return timeline.Span{Extent: extent, Width: s.window.Beside(labelsWidth), Wall: s.dataset.Audit.WallClock()}
}

func (s *Screen) rows() []*audit.Triage {
	if s.at.OfProject {
		return s.at.Projects.Rows
	}
	return s.at.Homes.Rows
}

func (s *Screen) cursorRow() int {
	if !s.at.OfProject {
		return max(s.at.HomeRow(), 0)
	}
	project := s.at.ProjectID()
	return max(slices.IndexFunc(s.rows(), func(t *audit.Triage) bool { return t.Project == project }), 0)
}

func (s *Screen) choose(row int) {
	rows := s.rows()
	if len(rows) == 0 {
		return
	}
	// Without a chosen variable, the meter would change with the home.
	s.at.Variable = cmp.Or(s.at.Variable, s.at.Meter().Diff())
	chosen := rows[table.Clamp(row, len(rows))]
	if s.at.OfProject {
		s.at.SelectProject(chosen.Project)
	} else {
		s.at.SelectHome(chosen.ID)
	}
}

// enter plots the meter. If the map shows all time, the plot zooms in on the cursor's column.
func (s *Screen) enter() {
	s.at.Variable = s.at.Meter().Diff()
	if s.span().Extent.Len > 0 {
		if scale := s.axis.Scale(); scale.Whole {
			column := scale.PeriodAt(s.window.Cursor)
			s.window.Show(column.Start, column.Step, s.window.PlotWidth())
		}
	}
	s.showPlot()
}

func (s *Screen) nextHeavyDay(direction int) func() {
	return s.axis.WithScale(func(scale plot.Scale) {
		if s.read == nil {
			return
		}
		shares, complete := s.read.daysOf(s.at.ProjectID())
		if !complete {
			s.dialogs.Tell(themes.Muted, "the project's homes are still being read")
			return
		}
		days := heavyDays(shares)
		if direction < 0 {
			slices.Reverse(days)
		}
		today := scale.Wall.Midnight(s.window.Cursor)
		for _, day := range days {
			if cmp.Compare(day, today) == direction {
				s.window.GoTo(day, scale)
				return
			}
		}
		s.dialogs.Tell(themes.Muted, "no more days over 40%% in that direction")
	})
}

// PlanExport implements [exporting.Source].
func (s *Screen) PlanExport() (exporting.Plan, error) {
	meter := s.at.Meter()
	q := query.Query{
		Table:   data.Imputed,
		Columns: []string{meter.Columns().IsImputed, meter.Columns().ImputeType},
		Where:   s.at.Condition(true) + " && " + meter.Columns().IsImputed,
	}
	return exporting.OfQuery(s.dataset.Audit, q, "the project's imputed rows of this meter", "imputed-rows"), nil
}
