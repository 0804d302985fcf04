package canvas

import (
	"slices"

	"github.com/etd-explorer/etd/themes"
)

// Message fills a pane that has nothing else to show.
func (a Area) Message(role themes.Role, text string) {
	a.Sub(2, min(1, a.H-1), a.W-4, a.H).Paragraph(role, text)
}

// Box clears the area, draws a border with a title, and returns the inside.
func (a Area) Box(title string, focused bool) Area {
	border := themes.Border
	heading := themes.Heading
	if focused {
		border = themes.Focus
		heading = themes.Focus
	}
	a.Fill(border, '│')
	a.Row(0).Fill(border, '─')
	a.Row(a.H-1).Fill(border, '─')
	a.Set(0, 0, border, '┌')
	a.Set(a.W-1, 0, border, '┐')
	a.Set(0, a.H-1, border, '└')
	a.Set(a.W-1, a.H-1, border, '┘')
	if title != "" {
		a.Sub(2, 0, a.W-4, 1).Print(heading, " "+title+" ")
	}
	inside := a.Sub(1, 1, a.W-2, a.H-2)
	inside.Fill(themes.Text, ' ')
	return inside
}

// LeftCaption writes a remark at the start of the bottom border of a box.
// It removes a [Area.Caption] that it would run into, since half of one misleads.
func (a Area) LeftCaption(role themes.Role, text string) {
	border := a.Sub(2, a.H-1, a.W-4, 1)
	if border.W == 0 || border.H == 0 {
		return
	}
	cells := a.canvas.cells[border.Y*a.canvas.width:][:a.canvas.width]
	covered := cells[border.X:][:min(Width(" "+text+" "), border.W)]
	if slices.ContainsFunc(covered, func(c cell) bool { return c.glyph != '─' && c.glyph != ' ' }) {
		corner := cells[a.X]
		border.Fill(corner.role, '─')
	}
	border.Print(role, " "+text+" ")
}

// Caption writes a remark into the bottom border of a box.
func (a Area) Caption(role themes.Role, text string) {
	if text != "" {
		a.Sub(2, a.H-1, a.W-4, 1).PrintRight(role, " "+text+" ")
	}
}

// Bar fills a share of the first line, and at least one cell for any share above 0.
func (a Area) Bar(role themes.Role, share float64) (rest Area) {
	cells := int(share * float64(a.W))
	if share > 0 {
		cells = max(cells, 1)
	}
	full, rest := a.Row(0).SplitAtColumn(cells)
	full.Fill(role, '█')
	return rest
}
