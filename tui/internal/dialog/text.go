package dialog

import (
	"fmt"
	"slices"
	"strconv"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/tui/internal/canvas"
	"github.com/etd-explorer/etd/tui/internal/table"
)

// linesPerTurn is how far one notch of the mouse wheel scrolls a text.
const linesPerTurn = 3

// Line is a paragraph, with a label in the margin if it has one.
type Line struct {
	Label string
	Text  string
	Role  themes.Role
	// Command, in place of the text, has the words of a command line to paste.
	Command []string
}

func (line Line) isCommand() bool { return line.Command != nil }

// Text is a dialog that shows lines, which may be more than fit. Its fields may change while it is open.
type Text struct {
	Title string
	Lines []Line
	// Homes are what the keys from 1 on do: each opens a home that the lines name.
	Homes []func()

	top  int // the first line in view
	page int // how many are
}

// Show opens a text.
func (h *Host) Show(title string, lines ...Line) *Text {
	text := &Text{Title: title, Lines: lines}
	h.open = text
	return text
}

// ShowError opens an error's message.
func (h *Host) ShowError(title string, err error) {
	h.Show(title, Line{Text: err.Error(), Role: themes.Error})
}

func (t *Text) handleKey(h *Host, key tea.KeyMsg) {
	switch name := key.String(); name {
	case "j", "down":
		t.top++
	case "k", "up":
		t.top--
	case "pgdown", " ":
		t.top += t.page
	case "pgup":
		t.top -= t.page
	case "g":
		t.top = 0
	case "G":
		t.top = table.Far
	default:
		h.close()
		if n, err := strconv.Atoi(name); err == nil && n >= 1 && n <= len(t.Homes) {
			t.Homes[n-1]()
		}
	}
}

// wrap breaks the paragraphs into lines, and returns the width of the margin that has the labels.
func (t *Text) wrap(width int) (wrapped []Line, margin int) {
	for _, line := range t.Lines {
		margin = max(margin, canvas.Width(line.Label)+2)
	}
	margin = min(margin, width/2)

	for _, line := range t.Lines {
		room := width
		if line.Label != "" {
			room -= margin
		}
		texts := canvas.Wrap(line.Text, room)
		if line.isCommand() {
			texts = wrapCommand(line.Command, room)
		}
		for _, text := range texts {
			wrapped = append(wrapped, Line{Label: line.Label, Text: text, Role: line.Role})
			if line.Label != "" {
				line.Label = " " // the lines that follow keep the margin
			}
		}
	}
	return wrapped, margin
}

func (t *Text) draw(h *Host, area canvas.Area) []string {
	// A selection in a terminal takes whole rows, so nothing may stand beside a command.
	isBare := slices.ContainsFunc(t.Lines, Line.isCommand)
	width := textWidth(area)
	if isBare {
		width = area.W
	}
	lines, margin := t.wrap(width)

	box := centred(area, len(lines))
	if isBare {
		box = area.Sub(0, (area.H-box.H)/2, area.W, box.H)
	}
	inside := box.Box(t.Title, true).Pad()
	if isBare {
		inside = box.Sub(0, 1, box.W, box.H-borderLines)
		inside.Fill(themes.Text, ' ')
	}

	t.page = inside.H
	t.top = max(min(t.top, len(lines)-inside.H), 0)
	for y, line := range lines[t.top:min(t.top+inside.H, len(lines))] {
		row := inside.Row(y)
		if line.Label != "" {
			row.Sub(0, 0, margin-1, 1).Print(themes.Key, line.Label)
			row = row.From(margin)
		}
		row.Print(line.Role, line.Text)
	}
	area.OnMouse(canvas.Hotspot{
		Wheel: func(_, by int) { t.top += linesPerTurn * by },
		Click: func(int, int) { h.close() },
	})

	hints := []string{"esc close"}
	if len(t.Homes) > 0 {
		hints = append(hints, fmt.Sprintf("1-%d open that home", len(t.Homes)))
	}
	if len(lines) > inside.H {
		box.Caption(themes.Muted, fmt.Sprintf("%d-%d of %d", t.top+1, t.top+inside.H, len(lines)))
		hints = append(hints, "j/k scroll", "space page")
	}
	return hints
}
