// Package canvas is a grid of styled characters. Whatever is drawn on it is
// clipped and made printable, so a frame can neither overflow nor carry a file's escape codes.
package canvas

import (
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"
	"github.com/mattn/go-runewidth"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/themes"
)

// Drawing characters are narrow whatever the locale says.
var widths = &runewidth.Condition{StrictEmojiNeutral: true}

// secondHalf fills the cell that a wide character runs into.
const secondHalf = -1

type cell struct {
	glyph rune
	role  themes.Role
}

// Canvas is one frame.
type Canvas struct {
	width, height int
	cells         []cell
	hotspots      []placedHotspot
}

// New returns an empty frame.
func New(width, height int) *Canvas {
	c := &Canvas{width: width, height: height, cells: make([]cell, width*height)}
	data.Fill(c.cells, cell{glyph: ' '})
	return c
}

// Area returns the whole frame.
func (c *Canvas) Area() Area { return Area{canvas: c, W: c.width, H: c.height} }

// Palette has the escape codes that start and end each role.
type Palette [themes.NumRoles]struct{ start, end string }

// NewPalette translates a theme for a terminal.
func NewPalette(theme themes.Theme, renderer *lipgloss.Renderer) *Palette {
	var p Palette
	for role, s := range theme.Styles {
		style := renderer.NewStyle().Bold(s.Bold).Faint(s.Faint).Reverse(s.Reverse).Underline(s.Underline).
			Foreground(lipgloss.Color(s.Foreground)).Background(lipgloss.Color(s.Background))
		p[role].start, p[role].end, _ = strings.Cut(style.Render("x"), "x")
	}
	return &p
}

// Render returns the frame as lines for a terminal.
func (c *Canvas) Render(palette *Palette, ascii bool) string {
	var out strings.Builder
	out.Grow(4 * len(c.cells))
	for y := range c.height {
		if y > 0 {
			out.WriteByte('\n')
		}
		row := c.cells[y*c.width:][:c.width]
		for x, cell := range row {
			if x == 0 || cell.role != row[x-1].role {
				out.WriteString(palette[cell.role].start)
			}
			switch {
			case ascii && cell.glyph == secondHalf:
				out.WriteByte(' ')
			case ascii:
				out.WriteRune(themes.ASCII(cell.glyph))
			case cell.glyph != secondHalf:
				out.WriteRune(cell.glyph)
			}
			if x == len(row)-1 || cell.role != row[x+1].role {
				out.WriteString(palette[cell.role].end)
			}
		}
	}
	return out.String()
}

// Area is a rectangle of a canvas. Coordinates count from its own corner.
type Area struct {
	canvas     *Canvas
	X, Y, W, H int
}

// Sub returns the part of a rectangle that lies in the area.
func (a Area) Sub(x, y, w, h int) Area {
	x = min(max(x, 0), a.W)
	y = min(max(y, 0), a.H)
	return Area{canvas: a.canvas, X: a.X + x, Y: a.Y + y, W: max(min(w, a.W-x), 0), H: max(min(h, a.H-y), 0)}
}

// Row returns one line.
func (a Area) Row(y int) Area { return a.Sub(0, y, a.W, 1) }

// From returns the area from a column on.
func (a Area) From(x int) Area { return a.Sub(x, 0, a.W, a.H) }

// Pad leaves a column free on both sides.
func (a Area) Pad() Area { return a.Sub(1, 0, a.W-2, a.H) }

// SplitAtRow returns the first n lines and the rest.
func (a Area) SplitAtRow(n int) (top, bottom Area) { return a.Sub(0, 0, a.W, n), a.Sub(0, n, a.W, a.H) }

// SplitAtColumn returns the first n columns and the rest.
func (a Area) SplitAtColumn(n int) (left, right Area) { return a.Sub(0, 0, n, a.H), a.From(n) }

// Contains reports whether the area has a position on the canvas.
func (a Area) Contains(x, y int) bool { return x >= a.X && x < a.X+a.W && y >= a.Y && y < a.Y+a.H }

// Set draws one narrow character.
func (a Area) Set(x, y int, role themes.Role, glyph rune) {
	if x < 0 || x >= a.W || y < 0 || y >= a.H {
		return
	}
	row := a.canvas.cells[(a.Y+y)*a.canvas.width:][:a.canvas.width]
	// Half a wide character cannot be shown.
	x += a.X
	if row[x].glyph == secondHalf {
		row[x-1].glyph = ' '
	}
	if x+1 < len(row) && row[x+1].glyph == secondHalf {
		row[x+1].glyph = ' '
	}
	row[x] = cell{glyph, role}
}

// Fill draws one character everywhere.
func (a Area) Fill(role themes.Role, glyph rune) {
	for y := range a.H {
		for x := range a.W {
			a.Set(x, y, role, glyph)
		}
	}
}

// Paint changes the role of what is drawn.
func (a Area) Paint(role themes.Role) {
	for y := range a.H {
		for x := range a.W {
			a.canvas.cells[(a.Y+y)*a.canvas.width+a.X+x].role = role
		}
	}
}

// Width is the number of cells that Print takes for a text.
func Width(text string) (width int) {
	for _, r := range data.Printable(text) {
		width += widths.RuneWidth(r)
	}
	return width
}

// Print writes text on the first line, with an ellipsis if it does not fit.
// It returns the area to the right of it.
func (a Area) Print(role themes.Role, text string) Area {
	x := 0
	for _, r := range data.Printable(text) {
		width := widths.RuneWidth(r)
		if x+width > a.W {
			a.Set(min(x, a.W-1), 0, role, '…')
			return a.From(a.W)
		}
		if width > 0 {
			a.Set(x, 0, role, r)
		}
		if width > 1 {
			a.Set(x+1, 0, role, secondHalf)
		}
		x += width
	}
	return a.From(x)
}

// PrintRight writes text at the end of the first line. It returns the area to the left of it.
func (a Area) PrintRight(role themes.Role, text string) Area {
	left, right := a.SplitAtColumn(a.W - Width(text))
	right.Print(role, text)
	return left
}

// Wrap breaks text into lines of at most a width, between words where it can.
func Wrap(text string, width int) []string {
	var lines []string
	for paragraph := range strings.SplitSeq(text, "\n") {
		paragraph = data.Printable(paragraph)
		if Width(paragraph) > width {
			paragraph = ansi.Wrap(paragraph, max(width, 1), "")
			// That lets a line run over where a word starts with hyphens.
			paragraph = ansi.Hardwrap(paragraph, max(width, 1), true)
		}
		lines = append(lines, strings.Split(paragraph, "\n")...)
	}
	return lines
}

// Paragraph writes wrapped text, and returns the area below it.
func (a Area) Paragraph(role themes.Role, text string) Area {
	lines := Wrap(text, a.W)
	for y, line := range lines {
		if y == a.H-1 && len(lines) > a.H {
			line += strings.Repeat(" ", a.W) // ends in an ellipsis
		}
		a.Row(y).Print(role, line)
	}
	_, below := a.SplitAtRow(len(lines))
	return below
}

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
	for i, corner := range []rune("┌┐└┘") {
		a.Set(i%2*(a.W-1), i/2*(a.H-1), border, corner)
	}
	if title != "" {
		a.Sub(2, 0, a.W-4, 1).Print(heading, " "+title+" ")
	}
	inside := a.Sub(1, 1, a.W-2, a.H-2)
	inside.Fill(themes.Text, ' ')
	return inside
}

// LeftCaption writes a remark at the start of the bottom border of a box.
func (a Area) LeftCaption(role themes.Role, text string) {
	a.Sub(2, a.H-1, a.W-4, 1).Print(role, " "+text+" ")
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
