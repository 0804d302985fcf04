package tui

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/bubbles/cursor"
	"github.com/charmbracelet/bubbles/textinput"
	tea "github.com/charmbracelet/bubbletea"

	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/tui/canvas"
)

// popup takes all keys but esc, which closes it.
type popup interface {
	handleKey(m *model, key tea.KeyMsg)
	// draw returns the hints for the footer.
	draw(m *model, area canvas.Area) []string
}

const popupWidth = 96

// centred returns a box of at most a height in the middle of an area.
func centred(area canvas.Area, height int) canvas.Area {
	width := min(popupWidth, area.W-2)
	height = min(height, area.H)
	return area.Sub((area.W-width)/2, (area.H-height)/2, width, height)
}

// textLine is a paragraph, with a label in the margin if it has one.
type textLine struct {
	label, text string
	role        themes.Role
	// command, in place of the text, has the words of a command line to paste.
	command []string
}

func (line textLine) wrap(width int) []string {
	if line.command != nil {
		return wrapCommand(line.command, width)
	}
	return canvas.Wrap(line.text, width)
}

// textPopup shows text that may be longer than the screen.
type textPopup struct {
	title     string
	lines     []textLine
	top, page int
	links     []func(*model) // for the keys from 1 on
}

func (m *model) showError(title string, err error) {
	m.popup = &textPopup{title: title, lines: []textLine{{text: err.Error(), role: themes.Error}}}
}

func (p *textPopup) handleKey(m *model, key tea.KeyMsg) {
	moves := map[string]int{"j": 1, "down": 1, "k": -1, "up": -1, "pgdown": p.page, " ": p.page, "pgup": -p.page, "g": -farAway, "G": farAway}
	if by, scrolls := moves[key.String()]; scrolls {
		p.top += by
		return
	}
	m.popup = nil
	if n, err := strconv.Atoi(key.String()); err == nil && n >= 1 && n <= len(p.links) {
		p.links[n-1](m)
	}
}

func (p *textPopup) draw(m *model, area canvas.Area) []string {
	margin := 0
	width := centred(area, 0).W - 4
	// A selection in a terminal takes whole rows, so nothing may stand beside a command.
	isBare := slices.ContainsFunc(p.lines, func(line textLine) bool { return line.command != nil })
	if isBare {
		width = area.W
	}
	for _, line := range p.lines {
		margin = min(max(margin, canvas.Width(line.label)+2), width/2)
	}
	var wrapped []textLine
	for _, line := range p.lines {
		room := width
		if line.label != "" {
			room -= margin
		}
		for _, line.text = range line.wrap(room) {
			wrapped = append(wrapped, line)
			if line.label != "" {
				line.label = " "
			}
		}
	}
	box := centred(area, len(wrapped)+2)
	if isBare {
		box = area.Sub(0, (area.H-box.H)/2, area.W, box.H)
	}
	inside := box.Box(p.title, true).Pad()
	if isBare {
		inside = box.Sub(0, 1, box.W, box.H-2)
		inside.Fill(themes.Text, ' ')
	}
	p.page = inside.H
	p.top = max(min(p.top, len(wrapped)-inside.H), 0)
	for y, line := range wrapped[p.top:min(p.top+inside.H, len(wrapped))] {
		row := inside.Row(y)
		if line.label != "" {
			row.Sub(0, 0, margin-1, 1).Print(themes.Key, line.label)
			row = row.From(margin)
		}
		row.Print(line.role, line.text)
	}
	m.onMouse(area, hotspot{wheel: func(_, by int) { p.top += 3 * by }, click: func(int, int) { m.popup = nil }})
	hints := []string{"esc close"}
	if len(p.links) > 0 {
		hints = append(hints, fmt.Sprintf("1-%d open that home", len(p.links)))
	}
	if len(wrapped) <= inside.H {
		return hints
	}
	box.Caption(themes.Muted, fmt.Sprintf("%d-%d of %d", p.top+1, p.top+inside.H, len(wrapped)))
	return append(hints, "j/k scroll", "space page")
}

// question asks for a yes before something that cannot be undone.
type question struct {
	text  string
	yes   func(*model)
	quits bool // so a second ctrl+c is a yes
}

func (q *question) handleKey(m *model, key tea.KeyMsg) {
	m.popup = nil
	if strings.EqualFold(key.String(), "y") {
		q.yes(m)
	}
}

func (q *question) draw(_ *model, area canvas.Area) []string {
	lines := canvas.Wrap(q.text, centred(area, 0).W-4)
	centred(area, len(lines)+2).Box("Are you sure?", true).Pad().Paragraph(themes.Text, q.text)
	return []string{"y yes", "n no"}
}

// field is a line of editable text.
type field struct{ textinput.Model }

func newField(value string) field {
	const maxRunes = 500
	input := textinput.New()
	input.CharLimit = maxRunes
	input.Cursor.SetMode(cursor.CursorStatic)
	input.KeyMap.Paste.SetEnabled(false) // the terminal pastes; this would start a clipboard program
	input.SetValue(value)
	input.Focus()
	return field{input}
}

func (f *field) edit(key tea.KeyMsg) { f.Model, _ = f.Update(key) }

func (f *field) draw(line canvas.Area) {
	line = line.Print(themes.Key, "> ")
	text := []rune(f.Value())
	before := text[:f.Position()]
	after := text[f.Position():]
	for len(before) > 0 && canvas.Width(string(before)) >= line.W-1 {
		before = before[1:]
	}
	at := line.Print(themes.Text, string(before))
	at.Print(themes.Text, string(after))
	if len(after) == 0 {
		at.Set(0, 0, themes.Text, '_')
	}
	at.Sub(0, 0, 1, 1).Paint(themes.Selected)
}

// prompt asks for a line of text. It stays open while accept returns an error.
type prompt struct {
	title, hint string
	field       field
	accept      func(m *model, text string) error
	err         error
}

func (p *prompt) handleKey(m *model, key tea.KeyMsg) {
	p.err = nil
	if key.Type != tea.KeyEnter {
		p.field.edit(key)
	} else if p.err = p.accept(m, strings.TrimSpace(p.field.Value())); p.err == nil {
		m.popup = nil
	}
}

func (p *prompt) draw(_ *model, area canvas.Area) []string {
	text := p.hint
	role := themes.Muted
	if p.err != nil {
		text = p.err.Error()
		role = themes.Error
	}
	input, below := centred(area, len(canvas.Wrap(text, centred(area, 0).W-4))+3).Box(p.title, true).Pad().SplitAtRow(1)
	p.field.draw(input)
	below.Paragraph(role, text)
	return []string{"enter accept", "ctrl+u clear", "esc cancel"}
}

// waitingPopup stands in for one whose contents are loading, and keeps the keys for it.
type waitingPopup struct{ typed []tea.KeyMsg }

func (p *waitingPopup) handleKey(_ *model, key tea.KeyMsg) { p.typed = append(p.typed, key) }

func (p *waitingPopup) draw(*model, canvas.Area) []string { return []string{"esc cancel"} }
