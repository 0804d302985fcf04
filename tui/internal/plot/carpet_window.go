package plot

import (
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/carpet"
)

// closestCarpet is the least time per column at which a carpet follows the zoom: a day is then as wide as it gets.
const closestCarpet = data.Day / maxStretch

// CarpetWindow is a carpet's view of the shared window, with the cursor and all else on the wall clock.
// While the shared window is zoomed in closer than a carpet can, the carpet keeps the zoom that it had.
// So a look at one day in another screen does not lose the year.
type CarpetWindow struct {
	own  Window
	days data.Grid
	wall data.WallClock
	// width is what there is room for.
	width int
}

// Follow takes over the cursor and the zoom, for a carpet of some days. It must come before any other call.
func (c *CarpetWindow) Follow(shared *Window, wall data.WallClock, days data.Grid, width int) {
	c.days = days
	c.wall = wall
	c.width = max(width, 2)
	// No stored stamp stands for the hour that spring skips, but the cursor must be able to pass it.
	if shared.Cursor != wall.Stored(c.own.Cursor) {
		c.own.Cursor = wall.Shows(shared.Cursor)
	}
	c.own.OnPoint = shared.OnPoint
	c.moveTo(c.Day(), c.TimeOfDay())
	if canFollow(shared) {
		c.own.perColumn = shared.perColumn
		c.own.start = wall.Shows(shared.start)
	}
}

func canFollow(shared *Window) bool {
	return shared.perColumn == 0 || shared.perColumn >= closestCarpet
}

// Lead hands back what has changed since [CarpetWindow.Follow].
func (c *CarpetWindow) Lead(shared *Window) {
	c.Columns() // moves the view to the cursor
	shared.Cursor = c.wall.Stored(c.own.Cursor)
	shared.OnPoint = c.own.OnPoint
	shared.perColumn = c.own.perColumn
	shared.start = c.wall.Stored(c.own.start)
}

func (c *CarpetWindow) span() Span { return Span{Extent: c.days, Width: c.width} }

// Columns returns those in view, and the width to draw them in.
func (c *CarpetWindow) Columns() (columns data.Grid, width int) {
	scale := c.own.Scale(c.span())
	if scale.Whole {
		return carpet.Fit(c.days, c.width), c.width
	}
	return data.Grid{Start: scale.Periods.Start, Step: scale.Periods.Step, Len: scale.Periods.Len}, scale.Columns()
}

// Day is the midnight before the cursor.
func (c *CarpetWindow) Day() data.Stamp { return c.own.Cursor.Floor(data.Day) }

// TimeOfDay is the time from that midnight to the cursor.
func (c *CarpetWindow) TimeOfDay() time.Duration { return time.Duration(c.own.Cursor - c.Day()) }

// IsOnDay says that the cursor was put on its day, and not just on a column that has it.
func (c *CarpetWindow) IsOnDay() bool { return c.own.OnPoint }

// MoveTo puts the cursor as near to a day and a time of day as the carpet has.
func (c *CarpetWindow) MoveTo(day data.Stamp, timeOfDay time.Duration) {
	c.own.OnPoint = c.own.OnPoint && day == c.Day()
	c.moveTo(day, timeOfDay)
}

func (c *CarpetWindow) moveTo(day data.Stamp, timeOfDay time.Duration) {
	day = min(max(day, c.days.Start), c.days.Last())
	c.own.Cursor = day.Add(min(max(timeOfDay, 0), data.Day-data.BaseStep))
}

// Step moves the cursor by some columns.
func (c *CarpetWindow) Step(by int) {
	columns, _ := c.Columns()
	c.MoveTo(c.Day().Add(time.Duration(by)*columns.Step), c.TimeOfDay())
}

// Pan moves the view and the cursor together, by a third of the view.
func (c *CarpetWindow) Pan(direction int) {
	columns, _ := c.Columns()
	by := direction * max(columns.Len/3, 1)
	c.Step(by)
	c.own.start = columns.At(by)
}

// Zoom goes one level in or out.
func (c *CarpetWindow) Zoom(in bool) { c.own.Zoom(in, c.span()) }

// ShowAll zooms out entirely.
func (c *CarpetWindow) ShowAll() { c.own.ShowAll() }
