// Package table draws a scrolling table of any length. It asks only for the cells in view.
package table

import (
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/tui/internal/canvas"
)

// Column is a column's heading and how to draw its cells.
type Column struct {
	Title string
	// Subtitle makes the heading two lines high.
	Subtitle string
	Width    int
	Right    bool
	// Text gives a cell. For anything but plain text, set Draw instead.
	Text func(row int) (string, themes.Role)
	Draw func(row int, cell canvas.Area)
	// Heading, if set, draws in place of the title.
	Heading func(cell canvas.Area)
}

// Table is the position of the cursor and of the rows and columns in view.
type Table struct {
	Cursor int
	// Frozen columns stay in view. Scroll is how many of the others are hidden to the left.
	Frozen, Scroll int

	top         int
	body        canvas.Area
	moreColumns bool
}

// Far is more rows than any table has, so a move by it goes to the end.
const Far = 1 << 30

// markerWidth is the room for the ">" that shows the cursor without colour.
const markerWidth = 2

// Page is the number of rows in view.
func (t *Table) Page() int { return max(t.body.H, 1) }

// Top is the first row in view.
func (t *Table) Top() int { return t.top }

// Move moves the cursor, within a number of rows.
func (t *Table) Move(by, rows int) { t.Cursor = Clamp(t.Cursor+by, rows) }

// Clamp returns the nearest row that a table with a number of rows has, or 0 if it has none.
func Clamp(row, rows int) int { return max(min(row, rows-1), 0) }

// ScrollColumns moves the view sideways, no further than is needed to see the last column.
func (t *Table) ScrollColumns(by int) {
	if by < 0 || t.moreColumns {
		t.Scroll = max(t.Scroll+by, 0)
	}
}

// RowAt returns the row that was drawn at a line of the canvas. It may be past the last.
func (t *Table) RowAt(y int) (row int, ok bool) {
	return t.top + y - t.body.Y, y >= t.body.Y && y < t.body.Y+t.body.H
}

// OnMouse has the wheel and a click in an area choose a row, and a click on the
// chosen row open it. Open may be nil.
func (t *Table) OnMouse(area canvas.Area, rows int, choose func(row int), open func()) {
	area.OnMouse(canvas.Hotspot{
		Wheel: func(_, by int) { choose(Clamp(t.Cursor+by, rows)) },
		Click: func(_, y int) {
			row, ok := t.RowAt(y)
			if !ok || row >= rows {
				return
			}
			again := row == t.Cursor
			choose(row)
			if again && open != nil {
				open()
			}
		},
	})
}

// InView returns the indices of the columns that fit in a width, and whether any follow them.
func (t *Table) InView(columns []Column, width int) (shown []int, more bool) {
	t.Scroll = max(min(t.Scroll, len(columns)-t.Frozen-1), 0)
	width -= markerWidth
	for i, column := range columns {
		if i >= t.Frozen && i < t.Frozen+t.Scroll {
			continue
		}
		if column.Width > width && len(shown) > t.Frozen {
			return shown, true
		}
		shown = append(shown, i)
		width -= column.Width + 1
	}
	return shown, false
}

// Draw draws the heading and the rows around the cursor. Only a table with focus highlights that row.
func (t *Table) Draw(area canvas.Area, columns []Column, rows int, focused bool) {
	headingLines := 1
	for _, column := range columns {
		if column.Subtitle != "" {
			headingLines = 2
		}
	}
	heading, body := area.SplitAtRow(headingLines)
	t.body = body
	t.Move(0, rows)
	if t.Cursor < t.top-body.H || t.Cursor >= t.top+2*body.H {
		t.top = t.Cursor - body.H/2 // after a jump, show what is around the cursor
	}
	t.top = min(t.top, t.Cursor, rows-body.H)
	t.top = max(t.top, t.Cursor-body.H+1, 0)

	var shown []int
	shown, t.moreColumns = t.InView(columns, area.W)
	if t.Scroll > 0 {
		heading.Set(0, 0, themes.Key, '‹')
	}
	x := markerWidth
	for _, i := range shown {
		column := &columns[i]
		column.drawHeading(heading.Sub(x, 0, column.Width, headingLines))
		for y := range min(body.H, rows-t.top) {
			column.drawCell(t.top+y, body.Sub(x, y, column.Width, 1))
		}
		x += column.Width + 1
	}
	if t.moreColumns {
		heading.Set(area.W-1, 0, themes.Key, '›')
	}
	if rows > 0 {
		cursor := body.Row(t.Cursor - t.top)
		cursor.Set(0, 0, themes.Key, '>')
		if focused {
			t.highlight(cursor, columns, shown)
		}
	}
}

// highlight spares drawn cells, whose shades would be inverted.
func (t *Table) highlight(row canvas.Area, columns []Column, shown []int) {
	from := 0
	x := markerWidth
	for _, i := range shown {
		if columns[i].Draw != nil {
			row.Sub(from, 0, x-from, 1).Paint(themes.Selected)
			from = x + columns[i].Width
		}
		x += columns[i].Width + 1
	}
	row.From(from).Paint(themes.Selected)
}

func (c *Column) drawHeading(area canvas.Area) {
	if c.Heading != nil {
		c.Heading(area)
		return
	}
	c.print(area, themes.Heading, c.Title)
	c.print(area.Row(1), themes.Muted, c.Subtitle)
}

func (c *Column) drawCell(row int, cell canvas.Area) {
	if c.Draw != nil {
		c.Draw(row, cell)
		return
	}
	text, role := c.Text(row)
	c.print(cell, role, text)
}

func (c *Column) print(cell canvas.Area, role themes.Role, text string) {
	if c.Right {
		cell.PrintRight(role, text)
	} else {
		cell.Print(role, text)
	}
}

// Room is the width that some columns leave for one more.
func Room(columns []Column, width int) int {
	for _, column := range columns {
		width -= column.Width + 1
	}
	return width - markerWidth - 1
}

// Plain makes a [Column.Text] of texts that all have one role.
func Plain(role themes.Role, text func(row int) string) func(row int) (string, themes.Role) {
	return func(row int) (string, themes.Role) { return text(row), role }
}
