// Package timeline has the time cursor that the screens share, and the keys that move it.
package timeline

import (
	"errors"
	"fmt"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/tui/internal/dialog"
	"github.com/etd-explorer/etd/tui/internal/plot"
	"github.com/etd-explorer/etd/tui/internal/screen"
)

// frameColumns are the two borders of a screen, and the column that stays free before the right one.
const frameColumns = 3

// Window is the zoom and the cursor, which carry over from one screen to the next.
type Window struct {
	plot.Window
	// Columns is the width of the terminal.
	Columns int

	drag drag
}

// Beside is the width that a screen has for time, beside labels of some width.
func (w *Window) Beside(labels int) int { return w.Columns - labels - frameColumns }

// PlotWidth is the width that a plot has for time.
func (w *Window) PlotWidth() int { return w.Beside(plot.Gutter) }

// Span is what a screen tells its axis.
type Span = plot.Span

// Axis is one screen's view of the window.
type Axis struct {
	window  *Window
	dialogs *dialog.Host
	span    func() Span
}

// NewAxis returns the axis of a screen, which tells its span whenever it is asked.
func NewAxis(window *Window, dialogs *dialog.Host, span func() Span) Axis {
	return Axis{window: window, dialogs: dialogs, span: span}
}

// Scale returns what is in view. The span must not be empty.
func (a Axis) Scale() plot.Scale { return a.window.Scale(a.span()) }

// WithScale makes an action that does nothing until there is something on the axis.
func (a Axis) WithScale(do func(plot.Scale)) func() {
	return func() {
		if a.span().Extent.Len > 0 {
			do(a.Scale())
		}
	}
}

func (a Axis) zoom(in bool) { a.window.Zoom(in, a.span()) }

// CursorKeys move the cursor, and zoom around it.
func (a Axis) CursorKeys() []screen.Binding {
	step := func(by int) func() { return a.WithScale(func(scale plot.Scale) { a.window.Step(by, scale) }) }
	return append([]screen.Binding{
		{Keys: "l right", Hint: "h/l cursor", Help: "move the cursor right", Do: step(1)},
		{Keys: "h left", Help: "move the cursor left", Do: step(-1)},
	}, a.ZoomKeys()...)
}

// ZoomKeys zoom around the cursor.
func (a Axis) ZoomKeys() []screen.Binding {
	zoom := func(in bool) func() { return a.WithScale(func(plot.Scale) { a.zoom(in) }) }
	return []screen.Binding{
		{Keys: "+ =", Hint: "+/- zoom", Help: "zoom in", Do: zoom(true)},
		{Keys: "- _", Help: "zoom out", Do: zoom(false)},
	}
}

// ViewKeys move the whole view.
func (a Axis) ViewKeys() []screen.Binding {
	pan := func(direction int) func() {
		return a.WithScale(func(scale plot.Scale) {
			third := max(scale.Periods.Len/3, 1)
			a.window.Pan(direction*third, scale)
		})
	}
	return []screen.Binding{
		{Keys: "> shift+right", Hint: "</> pan", Help: "pan right", Do: pan(1)},
		{Keys: "< shift+left", Help: "pan left", Do: pan(-1)},
		{Keys: "0", Hint: "0 fit", Help: "show all time", Do: a.window.ShowAll},
		a.DateKey(),
	}
}

// DateKey asks for a date, and goes there.
func (a Axis) DateKey() screen.Binding {
	return screen.Binding{Keys: "t", Hint: "t date", Help: "go to a date", Do: a.WithScale(a.askDate)}
}

func (a Axis) askDate(scale plot.Scale) {
	// With fewer than four columns to a day, the day that was asked for could hardly be seen.
	const coarsest = 6 * time.Hour
	const examples = "2023-07-14, 2023-07-14 18:30, 14 Jul or 18:30"

	span := a.span()
	end := span.Extent.At(span.Extent.Len)
	period := plot.DescribePeriod(span.Wall, span.Extent.Start, end)
	a.dialogs.Ask(dialog.Prompt{
		Title: "Go to",
		Hint:  fmt.Sprintf("As in %s, in %v. The data spans %s.", examples, span.Wall, period),
		Accept: func(text string) error {
			calendar := span.Wall.Calendar()
			calendar.Near = span.Wall.Time(a.window.Cursor)
			moment, err := calendar.ParseMoment(text)
			if err != nil {
				return err
			}
			at := moment.First
			if at < span.Wall.Midnight(span.Extent.Start) || at > end {
				return errors.New("there is no data then; it spans " + period)
			}
			a.window.GoTo(at, scale)
			if scale.Periods.Step > coarsest {
				a.window.Show(at, data.Day, span.Width)
			}
			return nil
		},
	})
}
