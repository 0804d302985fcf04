package tui

import (
	"errors"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/tui/canvas"
	"github.com/etd-explorer/etd/tui/plot"
)

// timeline is the time that a screen has, and the columns that it has to show it in.
type timeline struct {
	extent data.Grid // empty while nothing is loaded
	width  int
}

// onTimeline makes an action that does nothing until there is something on the time axis.
func onTimeline(of func(*model) timeline, do func(m *model, t timeline, scale plot.Scale)) func(*model) {
	return func(m *model) {
		if t := of(m); t.extent.Len > 0 {
			do(m, t, m.window.Scale(t.extent, t.width))
		}
	}
}

// timeBindings move the cursor and the view, which all screens share.
func timeBindings(of func(*model) timeline) []binding {
	step := func(by int) func(*model) {
		return onTimeline(of, func(m *model, _ timeline, scale plot.Scale) { m.window.Step(by, scale) })
	}
	pan := func(direction int) func(*model) {
		return onTimeline(of, func(m *model, _ timeline, scale plot.Scale) {
			m.window.Pan(direction*max(scale.Periods.Len/3, 1), scale)
		})
	}
	zoom := func(in bool) func(*model) {
		return onTimeline(of, func(m *model, t timeline, _ plot.Scale) { m.window.Zoom(in, t.extent, t.width) })
	}
	return []binding{
		{"l right", "move the cursor right", "h/l cursor", step(1)},
		{"h left", "move the cursor left", "", step(-1)},
		{"+ =", "zoom in", "+/- zoom", zoom(true)},
		{"- _", "zoom out", "", zoom(false)},
		{"L shift+right", "pan right", "H/L pan", pan(1)},
		{"H shift+left", "pan left", "", pan(-1)},
		{"0", "show all time", "0 fit", func(m *model) { m.window.ShowAll() }},
		{"t", "go to a date", "t date", askDate(of)},
	}
}

// onTimeMouse has a click move the cursor, and the wheel zoom around the pointer.
func (m *model) onTimeMouse(area canvas.Area, t timeline, scale plot.Scale, clicked func(y int)) {
	point := func(x int) { m.window.Step((x-area.X)/scale.Stretch-scale.Periods.Row(m.window.Cursor), scale) }
	m.onMouse(area, hotspot{
		click: func(x, y int) {
			point(x)
			if clicked != nil {
				clicked(y)
			}
		},
		wheel: func(x, by int) {
			point(x)
			m.window.Zoom(by < 0, t.extent, t.width)
		},
	})
}

func askDate(of func(*model) timeline) func(*model) {
	return onTimeline(of, func(m *model, t timeline, scale plot.Scale) {
		span := plot.DescribePeriod(t.extent.Start, t.extent.At(t.extent.Len))
		m.popup = &prompt{title: "Go to", field: newField(""), hint: "As in 2023-07-14, 2023-07-14 18:30, 14 Jul or 18:30, in " + m.audit.Clock.String() + ". The data spans " + span + ".",
			accept: func(m *model, text string) error {
				at, _, err := data.ParseMoment(text, m.window.Cursor.Time())
				if err != nil {
					return err
				}
				if at < t.extent.Start.Floor(data.Day) || at > t.extent.At(t.extent.Len) {
					return errors.New("there is no data then; it spans " + span)
				}
				m.window.GoTo(at, scale)
				if scale.Periods.Step > 6*time.Hour {
					m.window.Show(at, data.Day, t.width)
				}
				return nil
			}}
	})
}

// drawReadout points at the cursor's column, and writes when and what beside the pointer, or on either side of it.
func drawReadout(line canvas.Area, column int, when, what string) {
	text := strings.TrimSpace(when + "  " + what)
	left := line.Sub(0, 0, column-1, 1)
	right := line.From(column + 2)
	switch width := canvas.Width(text); {
	case width <= right.W || left.W < canvas.Width(when):
		right.Print(themes.Text, text)
	case width <= left.W || right.W < canvas.Width(what) && left.W-canvas.Width(when) > right.W:
		left.PrintRight(themes.Text, text)
	default:
		left.PrintRight(themes.Text, when)
		right.Print(themes.Text, what)
	}
	line.Set(column, 0, themes.Key, '▲')
}
