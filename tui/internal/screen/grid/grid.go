// Package grid is the screen with a small plot of each home of a project, on one scale.
package grid

import (
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/tui/internal/dialog"
	"github.com/etd-explorer/etd/tui/internal/load"
	"github.com/etd-explorer/etd/tui/internal/opened"
	"github.com/etd-explorer/etd/tui/internal/pins"
	"github.com/etd-explorer/etd/tui/internal/plot"
	"github.com/etd-explorer/etd/tui/internal/screen"
	"github.com/etd-explorer/etd/tui/internal/selection"
	"github.com/etd-explorer/etd/tui/internal/table"
	"github.com/etd-explorer/etd/tui/internal/timeline"
	"github.com/etd-explorer/etd/tui/internal/viewed"
)

// Screen shows the page of homes that has the selected one.
type Screen struct {
	dataset  *opened.Dataset
	at       *selection.Selection
	window   *timeline.Window
	axis     timeline.Axis
	pins     *pins.Pins
	loader   *viewed.Loader
	loop     *load.Loop
	dialogs  *dialog.Host
	showHome func()

	tiles       tiles
	layout      layout
	allProjects bool
	// variable is the one that the tiles are of. Without a choice it could differ from home to home.
	variable string
}

// New returns the screen. ShowHome goes to the selected home at a glance.
func New(
	dataset *opened.Dataset, at *selection.Selection, window *timeline.Window, pinned *pins.Pins,
	loader *viewed.Loader, loop *load.Loop, dialogs *dialog.Host, showHome func(),
) *Screen {
	s := &Screen{
		dataset: dataset, at: at, window: window, pins: pinned,
		loader: loader, loop: loop, dialogs: dialogs, showHome: showHome,
	}
	s.axis = timeline.NewAxis(window, dialogs, s.span)
	return s
}

// Name implements [screen.Screen].
func (*Screen) Name() string { return "Grid" }

// Request implements [screen.Screen]. It loads the page in view, and then those on either side.
func (s *Screen) Request(terminal screen.Size) {
	homes := s.homes()
	s.layout = layOut(terminal, len(homes))
	s.variable = s.at.VariableOf(s.group())

	page := s.cursor(homes) / s.layout.perPage()
	var wanted []tileKey
	for _, near := range []int{page, page + 1, page - 1} {
		for _, home := range s.layout.page(homes, near) {
			wanted = append(wanted, s.keyOf(home))
		}
	}
	s.tiles.need(s.loop, wanted)
	s.pins.RequestForAll(s.variable)
}

// Bindings implements [screen.Screen].
func (s *Screen) Bindings() []screen.Binding {
	move := func(by int) func() { return func() { s.move(by) } }
	return slices.Concat(
		[]screen.Binding{
			{Keys: "enter", Hint: "enter home", Help: "open the home at a glance", Do: s.enter},
			{Keys: "l right", Hint: "hjkl move", Help: "next home", Do: move(1)},
			{Keys: "h left", Help: "previous home", Do: move(-1)},
			{Keys: "j down", Help: "the home below", Do: move(s.layout.columns)},
			{Keys: "k up", Help: "the home above", Do: move(-s.layout.columns)},
			{Keys: "pgdown ctrl+f", Help: "next page", Do: move(s.layout.perPage())},
			{Keys: "pgup ctrl+b", Help: "previous page", Do: move(-s.layout.perPage())},
			{Keys: "g home", Help: "first home", Do: move(-table.Far)},
			{Keys: "G end", Help: "last home", Do: move(table.Far)},
			{Keys: "v", Hint: "v variable", Help: "choose a variable", Do: s.ChooseVariable},
			{Keys: "]", Hint: "[/] project", Help: "next project", Do: func() { s.stepProject(1) }},
			{Keys: "[", Help: "previous project", Do: func() { s.stepProject(-1) }},
			{Keys: "u", Hint: "u all", Help: "switch between the project's homes and all that are listed", Do: s.toggleGroup},
		},
		s.axis.ZoomKeys(),
		s.axis.ViewKeys(),
		s.pins.Keys(),
	)
}

// ChooseVariable asks for a variable, and stays on this screen.
func (s *Screen) ChooseVariable() { s.loader.Choose(func() {}) }

func (s *Screen) toggleGroup() { s.allProjects = !s.allProjects }

// homes are those in the grid, in the order and with the filter of Browse.
func (s *Screen) homes() []*audit.Triage {
	if s.allProjects {
		return s.at.Homes.Rows
	}
	project := s.at.ProjectID()
	return slices.DeleteFunc(slices.Clone(s.at.Homes.Rows), func(t *audit.Triage) bool { return t.Project != project })
}

// group is the triage of the homes together.
func (s *Screen) group() *audit.Triage {
	if s.allProjects {
		return s.dataset.Whole()
	}
	return s.dataset.Project(s.at.ProjectID())
}

func (s *Screen) cursor(homes []*audit.Triage) int {
	return max(slices.IndexFunc(homes, func(t *audit.Triage) bool { return t.ID == s.at.HomeID() }), 0)
}

func (s *Screen) page() []*audit.Triage {
	homes := s.homes()
	return s.layout.page(homes, s.cursor(homes)/s.layout.perPage())
}

func (s *Screen) keyOf(home *audit.Triage) tileKey {
	return tileKey{Key: s.loader.KeyOfHome(home.ID), variable: s.variable}
}

func (s *Screen) move(by int) {
	if homes := s.homes(); len(homes) > 0 {
		s.at.SelectHome(homes[table.Clamp(s.cursor(homes)+by, len(homes))].ID)
	}
}

// stepProject goes to the first listed home of the next project that has any.
func (s *Screen) stepProject(by int) {
	projects := s.dataset.Audit.ProjectIDs
	for at := slices.Index(projects, s.at.ProjectID()) + by; at >= 0 && at < len(projects); at += by {
		for _, home := range s.at.Homes.Rows {
			if home.Project == projects[at] {
				s.at.SelectHome(home.ID)
				return
			}
		}
	}
	s.dialogs.Tell(themes.Muted, "no more projects in the list")
}

func (s *Screen) enter() {
	s.at.OfProject = false
	s.at.Keep()
	s.showHome()
}

// span is the time of the page's homes, in dots. It is at the step of the coarsest, which all can be drawn at.
func (s *Screen) span() timeline.Span {
	var extent data.Grid
	var end data.Stamp
	for _, home := range s.page() {
		t := s.tiles.loaded[s.keyOf(home)]
		if t == nil || t.means.Grid.Len == 0 {
			continue
		}
		own := t.means.Grid
		if extent.Len == 0 {
			extent = own
		}
		extent.Start = min(extent.Start, own.Start)
		extent.Step = max(extent.Step, own.Step)
		end = max(end, own.At(own.Len))
		extent.Len = extent.Row(end-1) + 1
	}
	width := s.layout.plotWidth() * plot.DotsAcross
	return timeline.Span{Extent: extent, Width: width, Wall: s.dataset.Audit.WallClock(), Fills: true}
}
