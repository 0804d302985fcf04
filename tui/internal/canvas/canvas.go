// Package canvas is a grid of styled characters. Whatever is drawn on it is
// clipped and made printable, so a frame can neither overflow nor carry a file's escape codes.
package canvas

import (
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/lipgloss"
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
	// pixels take the place of the glyph and its role where they have tones, and the terminal can show those.
	pixels Pixels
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

// Palette has the escape codes that start and end each role, and those of the tones.
type Palette struct {
	roles [themes.NumRoles]struct{ start, end string }
	tones []toneCodes // nil without enough colours
}

// NewPalette translates a theme for a terminal.
func NewPalette(theme themes.Theme, renderer *lipgloss.Renderer) *Palette {
	p := Palette{tones: newToneCodes(theme, renderer.ColorProfile())}
	for role, s := range theme.Styles {
		style := renderer.NewStyle().Bold(s.Bold).Faint(s.Faint).Reverse(s.Reverse).Underline(s.Underline).
			Foreground(lipgloss.Color(s.Foreground)).Background(lipgloss.Color(s.Background))
		// Lip Gloss has no call for the codes alone, so they are cut from around a letter.
		p.roles[role].start, p.roles[role].end, _ = strings.Cut(style.Render("x"), "x")
	}
	return &p
}

// Render returns the frame as lines for a terminal.
func (c *Canvas) Render(palette *Palette, ascii bool) string {
	var out strings.Builder
	out.Grow(utf8.UTFMax * len(c.cells))
	showsTones := palette.tones != nil && !ascii
	isToned := func(c cell) bool { return showsTones && (c.pixels.Upper != NoTone || c.pixels.Lower != NoTone) }
	for y := range c.height {
		if y > 0 {
			out.WriteByte('\n')
		}
		for row := c.cells[y*c.width:][:c.width]; len(row) > 0; {
			first := row[0]
			length := 1
			for length < len(row) && isToned(row[length]) == isToned(first) &&
				(isToned(first) || row[length].role == first.role) {
				length++
			}
			if isToned(first) {
				palette.writePixels(&out, row[:length])
			} else {
				palette.writeText(&out, row[:length], ascii)
			}
			row = row[length:]
		}
	}
	return out.String()
}

// writeText writes cells that have one role.
func (p *Palette) writeText(out *strings.Builder, cells []cell, ascii bool) {
	codes := p.roles[cells[0].role]
	out.WriteString(codes.start)
	for _, cell := range cells {
		switch {
		case ascii && cell.glyph == secondHalf:
			out.WriteByte(' ')
		case ascii:
			out.WriteRune(themes.ASCII(cell.glyph))
		case cell.glyph != secondHalf:
			out.WriteRune(cell.glyph)
		}
	}
	out.WriteString(codes.end)
}
