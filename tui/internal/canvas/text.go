package canvas

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/themes"
)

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
