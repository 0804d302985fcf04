// Package carpet is the screen with days across, the time of day down, and a variable as colour.
package carpet

import (
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/tui/internal/dialog"
	"github.com/etd-explorer/etd/tui/internal/opened"
	"github.com/etd-explorer/etd/tui/internal/plot"
	"github.com/etd-explorer/etd/tui/internal/screen"
	"github.com/etd-explorer/etd/tui/internal/selection"
	"github.com/etd-explorer/etd/tui/internal/timeline"
	"github.com/etd-explorer/etd/tui/internal/viewed"
)

// Series is the screen that plots the same variable against time.
type Series interface {
	Show()
	// Explain tells why a row of the variable has its value, after some lines of the caller's.
	Explain(row int, first ...dialog.Line)
}

// Screen is the carpet of the variable in view.
type Screen struct {
	dataset *opened.Dataset
	at      *selection.Selection
	shared  *timeline.Window
	axis    timeline.Axis
	loader  *viewed.Loader
	series  Series

	window plot.CarpetWindow
	lines  int // that there are for the cells and the means above them
	folded folded
	// fitsView makes the colours fit the days in view. Else they stay the same when the view pans.
	fitsView bool
}

// New returns the screen.
func New(
	dataset *opened.Dataset, at *selection.Selection, window *timeline.Window,
	loader *viewed.Loader, dialogs *dialog.Host, series Series,
) *Screen {
	s := &Screen{dataset: dataset, at: at, shared: window, loader: loader, series: series}
	s.axis = timeline.NewAxis(window, dialogs, s.span)
	return s
}

// Name implements [screen.Screen].
func (*Screen) Name() string { return "Carpet" }

// Request implements [screen.Screen].
func (s *Screen) Request(terminal screen.Size) {
	s.lines = terminal.Height - otherLines
	s.loader.Request()
}

// Bindings implements [screen.Screen].
func (s *Screen) Bindings() []screen.Binding {
	w := &s.window
	down := func(by time.Duration) func() {
		return s.moving(func(view *plot.Carpet) {
			w.MoveTo(w.Day(), min(time.Duration(view.Cursor.Slot)+by, time.Duration(view.Slots()-1))*view.Slot)
		})
	}
	do := func(move func()) func() { return s.moving(func(*plot.Carpet) { move() }) }
	return []screen.Binding{
		{Keys: "l right", Hint: "hjkl cursor", Help: "move the cursor right", Do: do(func() { w.Step(1) })},
		{Keys: "h left", Help: "move the cursor left", Do: do(func() { w.Step(-1) })},
		{Keys: "j down", Help: "move the cursor later in the day", Do: down(1)},
		{Keys: "k up", Help: "move the cursor earlier in the day", Do: down(-1)},
		{Keys: "pgdown ctrl+f", Help: "move it six hours later", Do: do(func() { s.moveDown(page) })},
		{Keys: "pgup ctrl+b", Help: "move it six hours earlier", Do: do(func() { s.moveDown(-page) })},
		{Keys: "enter", Hint: "enter day", Help: "plot the day at the cursor", Do: s.withView(s.openDay)},
		{Keys: "+ =", Hint: "+/- zoom", Help: "zoom in", Do: do(func() { w.Zoom(true) })},
		{Keys: "- _", Help: "zoom out", Do: do(func() { w.Zoom(false) })},
		{Keys: "v", Hint: "v variable", Help: "choose a variable", Do: s.ChooseVariable},
		s.at.NextKey(),
		{Keys: "y", Hint: "y why", Help: "why this value?", Do: s.withView(s.explain)},
		{Keys: "> shift+right", Hint: "</> pan", Help: "pan right", Do: do(func() { w.Pan(1) })},
		{Keys: "< shift+left", Help: "pan left", Do: do(func() { w.Pan(-1) })},
		{Keys: "0", Hint: "0 fit", Help: "show all time", Do: do(w.ShowAll)},
		s.axis.DateKey(),
		{Keys: "g home", Help: "go to the start", Do: do(func() { w.MoveTo(s.folded.daily.Days.Start, w.TimeOfDay()) })},
		{Keys: "G end", Help: "go to the end", Do: do(func() { w.MoveTo(s.folded.daily.Days.Last(), w.TimeOfDay()) })},
		screen.Switch("fit the colours to the days in view", &s.fitsView),
	}
}

// page is a quarter of the carpet's height.
const page = 6 * time.Hour

func (s *Screen) moveDown(by time.Duration) { s.window.MoveTo(s.window.Day(), s.window.TimeOfDay()+by) }

// ChooseVariable asks for the variable to draw.
func (s *Screen) ChooseVariable() { s.loader.Choose(func() {}) }

func (s *Screen) span() timeline.Span {
	loaded := s.loader.Shown()
	if loaded == nil {
		return timeline.Span{}
	}
	return timeline.Span{Extent: loaded.Steps.Grid, Width: s.shared.PlotWidth(), Wall: s.dataset.Audit.WallClock()}
}

// withView makes an action that does nothing until there is a carpet.
func (s *Screen) withView(do func(*plot.Carpet)) func() {
	return func() {
		if view := s.view(); view != nil {
			do(view)
		}
	}
}

// moving makes an action that changes the cursor or the zoom, for all screens.
func (s *Screen) moving(move func(*plot.Carpet)) func() {
	return s.withView(func(view *plot.Carpet) {
		move(view)
		s.window.Lead(&s.shared.Window)
	})
}

// openDay fills the plot with the day that the cell at the cursor stands for.
func (s *Screen) openDay(view *plot.Carpet) {
	day := s.dayAtCursor(view)
	// The view has as much again on either side of what it is told to show.
	const third = data.Day / 3
	s.shared.Show(s.dataset.Audit.WallClock().Stored(day.Add(third)), third, s.shared.PlotWidth())
	s.shared.Cursor = s.loader.Shown().StartOf(s.rowAtCursor(view))
	s.series.Show()
}
