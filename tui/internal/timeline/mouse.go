package timeline

import (
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/tui/internal/canvas"
	"github.com/etd-explorer/etd/tui/internal/plot"
)

// Pointing is what a screen has to say about the mouse.
type Pointing struct {
	// Clicked, if set, gets the line after the cursor has moved.
	Clicked func(y int)
	// KeepsZoom has a drag move only the cursor.
	KeepsZoom bool
}

// drag is a stretch that is being chosen with the button held. The cursor is its other end.
type drag struct {
	from     data.Stamp
	isMoving bool
}

// OnMouse has a click in an area move the cursor, the wheel zoom around the pointer, and a drag zoom to its stretch.
// It draws that stretch over what the area has.
func (a Axis) OnMouse(area canvas.Area, scale plot.Scale, pointing Pointing) {
	point := func(x int) {
		period := min(max(scale.PeriodIn(x-area.X), 0), scale.Periods.Len-1)
		a.window.Step(period-scale.Periods.Row(a.window.Cursor), scale)
	}
	area.OnMouse(canvas.Hotspot{
		Click: func(x, y int) {
			point(x)
			a.window.drag = drag{from: a.window.Cursor}
			if pointing.Clicked != nil {
				pointing.Clicked(y)
			}
		},
		Drag: func(x int) {
			point(x)
			a.window.drag.isMoving = !pointing.KeepsZoom
		},
		Release: func(isCancelled bool) {
			if !isCancelled {
				a.WithScale(a.zoomToDrag)()
			}
			a.window.drag = drag{}
		},
		Wheel: func(x, by int) {
			point(x)
			a.WithScale(func(plot.Scale) { a.zoom(by < 0) })()
		},
	})
	a.drawDrag(area, scale)
}

// dragged returns the first and the last period of the stretch. A hand that slips by a column has only clicked.
func (a Axis) dragged(scale plot.Scale) (first, last int, isStretch bool) {
	from := scale.Periods.Row(a.window.drag.from)
	to := scale.Periods.Row(a.window.Cursor)
	first = max(min(from, to), 0)
	last = max(from, to)
	return first, last, a.window.drag.isMoving && scale.Left(last)-scale.Left(first) > 1
}

func (a Axis) zoomToDrag(scale plot.Scale) {
	if first, last, isStretch := a.dragged(scale); isStretch {
		a.window.ZoomTo(scale.Periods.At(first), scale.Periods.At(last+1), a.span())
	}
}

func (a Axis) drawDrag(area canvas.Area, scale plot.Scale) {
	first, last, isStretch := a.dragged(scale)
	if !isStretch {
		return
	}
	stretch := scale.Over(area, first, last)
	stretch.Row(0).Fill(themes.Key, '─')
	stretch.Sub(0, 0, 1, stretch.H).Fill(themes.Key, '│')
	stretch.From(stretch.W-1).Fill(themes.Key, '│')
	stretch.Set(0, 0, themes.Key, '┌')
	stretch.Set(stretch.W-1, 0, themes.Key, '┐')
	length := " " + data.FormatDuration(time.Duration(last-first+1)*scale.Periods.Step) + " "
	if inside := stretch.Pad(); len(length) <= inside.W {
		inside.From((inside.W-len(length))/2).Print(themes.Key, length)
	}
}
