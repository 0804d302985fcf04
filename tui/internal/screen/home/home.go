// Package home is the screen that shows a home or a project at a glance: its flows of energy on one time axis.
package home

import (
	"context"
	"slices"

	"github.com/etd-explorer/etd/tui/internal/dialog"
	"github.com/etd-explorer/etd/tui/internal/exporting"
	"github.com/etd-explorer/etd/tui/internal/load"
	"github.com/etd-explorer/etd/tui/internal/opened"
	"github.com/etd-explorer/etd/tui/internal/pins"
	"github.com/etd-explorer/etd/tui/internal/plot"
	"github.com/etd-explorer/etd/tui/internal/screen"
	"github.com/etd-explorer/etd/tui/internal/selection"
	"github.com/etd-explorer/etd/tui/internal/timeline"
	"github.com/etd-explorer/etd/tui/internal/viewed"
)

// Screen shows the rows of an overview, with the balance beside them.
type Screen struct {
	dataset    *opened.Dataset
	at         *selection.Selection
	window     *timeline.Window
	axis       timeline.Axis
	pins       *pins.Pins
	loader     *viewed.Loader
	loop       *load.Loop
	dialogs    *dialog.Host
	showSeries func()

	overview load.Latest[overviewKey, *overview]
	traced   load.Latest[*overview, traces]
	ahead    viewed.Ahead

	// extra is the last variable that was chosen and is no flow. It keeps its row while others are selected.
	extra     string
	showsBand bool
	isWide    bool // the rows have the room of the balance too
}

// New returns the screen. ShowSeries goes to the plot of the selected variable.
func New(
	dataset *opened.Dataset, at *selection.Selection, window *timeline.Window, pinned *pins.Pins,
	loader *viewed.Loader, loop *load.Loop, dialogs *dialog.Host, showSeries func(),
) *Screen {
	s := &Screen{
		dataset: dataset, at: at, window: window, pins: pinned,
		loader: loader, loop: loop, dialogs: dialogs, showSeries: showSeries,
	}
	s.axis = timeline.NewAxis(window, dialogs, s.span)
	return s
}

// Name implements [screen.Screen].
func (*Screen) Name() string { return "Home" }

// Request implements [screen.Screen]. It loads the values, then where they come from, and then the next home.
func (s *Screen) Request(screen.Size) {
	if s.at.Variable != "" && !isFlow(s.at.Variable) && !s.hasRowFor(s.at.Variable) {
		s.extra = s.at.Variable
	}
	key := overviewKey{Key: s.loader.Key(), extra: s.extra}
	s.overview.Need(s.loop, key, key.read)
	shown, ok := s.overview.Current()
	if !ok {
		return
	}
	s.pins.Request(shown.columns()...)
	s.traced.Need(s.loop, shown, shown.trace)
	if s.traced.Pending() {
		return
	}
	s.loader.ReadAhead(&s.ahead, func(ctx context.Context, home viewed.Key, _ string) error {
		next, err := overviewKey{Key: home, extra: key.extra}.read(ctx)
		if err != nil {
			return err
		}
		_, err = next.trace(ctx)
		return err
	})
}

// Bindings implements [screen.Screen].
func (s *Screen) Bindings() []screen.Binding {
	withScale := s.axis.WithScale
	return slices.Concat(
		[]screen.Binding{{Keys: "enter", Hint: "enter series", Help: "open the row in Series", Do: s.enter}},
		s.axis.CursorKeys(),
		[]screen.Binding{
			{Keys: "j down", Hint: "j/k row", Help: "next row", Do: func() { s.selectRow(s.selectedRow() + 1) }},
			{Keys: "k up", Help: "previous row", Do: func() { s.selectRow(s.selectedRow() - 1) }},
			s.at.NextKey(),
			{Keys: "n", Hint: "n/N finding", Help: "go to the next finding or correction", Do: withScale(s.nextMark)},
			{Keys: "N", Help: "go to the previous one", Do: withScale(s.previousMark)},
			{Keys: "v", Hint: "v variable", Help: "choose a variable, which gets a row", Do: s.ChooseVariable},
			s.at.ScopeKey(),
		},
		s.axis.ViewKeys(),
		s.pins.Keys(),
		[]screen.Binding{
			{Keys: "g home", Help: "go to the start", Do: withScale(s.goToStart)},
			{Keys: "G end", Help: "go to the end", Do: withScale(s.goToEnd)},
			{Keys: "f", Help: "give the rows the room of the balance, or give it back", Do: func() { s.isWide = !s.isWide }},
			screen.Switch("in low rows too, draw the mean in a band from minimum to maximum", &s.showsBand),
		},
	)
}

// ChooseVariable asks for a variable, and stays on this screen.
func (s *Screen) ChooseVariable() { s.loader.Choose(func() {}) }

// shown is the previous overview while the next loads. It may be nil.
func (s *Screen) shown() *overview { return s.overview.Last() }

// traces are those of the overview on screen, or nil until they are known.
func (s *Screen) traces() traces {
	if s.traced.Key() != s.shown() {
		return nil
	}
	traced, _ := s.traced.Current()
	return traced
}

func (s *Screen) span() timeline.Span {
	if s.shown() == nil {
		return timeline.Span{}
	}
	width := s.window.Beside(gutter + s.panelWidth())
	return timeline.Span{Extent: s.shown().extent, Width: width, Wall: s.dataset.Audit.WallClock(), Fills: true}
}

func (s *Screen) rowOf(name string) int {
	if s.shown() == nil {
		return -1
	}
	return slices.IndexFunc(s.shown().rows, func(r *row) bool { return r.variable.Name == name })
}

func (s *Screen) hasRowFor(name string) bool { return s.rowOf(name) >= 0 }

// selectedRow is that of the variable that the screens share, or else the first.
func (s *Screen) selectedRow() int { return max(s.rowOf(s.at.VariableName()), 0) }

func (s *Screen) selectRow(at int) {
	if shown := s.shown(); shown != nil && at >= 0 && at < len(shown.rows) && !shown.rows[at].isWeather() {
		s.at.Variable = shown.rows[at].variable.Name
	}
}

func (s *Screen) enter() {
	if _, isLoaded := s.overview.Current(); isLoaded {
		s.selectRow(s.selectedRow())
	}
	s.showSeries()
}

func (s *Screen) goToStart(scale plot.Scale) { s.window.GoTo(s.shown().extent.Start, scale) }

func (s *Screen) goToEnd(scale plot.Scale) { s.window.GoTo(s.shown().extent.Last(), scale) }

// PlanExport implements [exporting.Source].
func (s *Screen) PlanExport() (exporting.Plan, error) {
	shown, ok := s.overview.Current()
	if !ok || shown.extent.Len == 0 {
		return exporting.Plan{}, exporting.ErrNotReady
	}
	var columns []string
	for _, r := range shown.rows {
		columns = append(columns, r.variable.Name)
	}
	return s.loader.PlanExport(shown.view, columns, s.axis.Scale())
}
