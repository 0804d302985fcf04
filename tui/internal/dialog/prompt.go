package dialog

import (
	"strings"

	"github.com/charmbracelet/bubbles/cursor"
	"github.com/charmbracelet/bubbles/textinput"
	tea "github.com/charmbracelet/bubbletea"

	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/tui/internal/canvas"
)

// Prompt asks for a line of text.
type Prompt struct {
	Title string
	// Value is the text to start from.
	Value string
	Hint  string
	// Accept gets the text without the spaces around it.
	// If it returns an error, the prompt stays open and shows that in place of the hint.
	Accept func(text string) error
	// Complete, if set, is called for the tab key. It returns the text to go on with, and what could follow.
	Complete func(text string) (completed string, candidates []string)
}

// Ask opens a prompt.
func (h *Host) Ask(p Prompt) { h.open = &openPrompt{Prompt: p, field: newField(p.Value)} }

type openPrompt struct {
	Prompt
	field field
	err   error
	// candidates are shown in place of the hint, until the next key.
	candidates []string
}

func (p *openPrompt) handleKey(h *Host, key tea.KeyMsg) {
	p.err = nil
	p.candidates = nil
	if key.Type == tea.KeyTab && p.Complete != nil {
		completed, candidates := p.Complete(p.field.Value())
		p.field = newField(completed)
		p.candidates = candidates
		return
	}
	if key.Type != tea.KeyEnter {
		p.field.edit(key)
		return
	}
	p.err = p.Accept(strings.TrimSpace(p.field.Value()))
	if p.err == nil {
		h.close()
	}
}

func (p *openPrompt) draw(_ *Host, area canvas.Area) []string {
	text := p.Hint
	role := themes.Muted
	if p.candidates != nil {
		text = strings.Join(p.candidates, ", ")
		role = themes.Text
	}
	if p.err != nil {
		text = p.err.Error()
		role = themes.Error
	}
	lines := canvas.Wrap(text, textWidth(area))
	inside := centred(area, 1+len(lines)).Box(p.Title, true)
	input, below := inside.Pad().SplitAtRow(1)
	p.field.draw(input)
	below.Paragraph(role, text)
	if p.Complete != nil {
		return []string{"enter accept", "tab complete", "ctrl+u clear", "esc cancel"}
	}
	return []string{"enter accept", "ctrl+u clear", "esc cancel"}
}

// field is a line of editable text.
type field struct{ textinput.Model }

func newField(value string) field {
	const maxRunes = 500 // a long path or condition, but not a file that was pasted by mistake
	input := textinput.New()
	input.CharLimit = maxRunes
	input.Cursor.SetMode(cursor.CursorStatic)
	input.KeyMap.Paste.SetEnabled(false) // the terminal pastes; this would start a clipboard program
	input.SetValue(value)
	input.Focus()
	return field{Model: input}
}

func (f *field) edit(key tea.KeyMsg) { f.Model, _ = f.Update(key) }

func (f *field) draw(line canvas.Area) {
	line = line.Print(themes.Key, "> ")
	text := []rune(f.Value())
	before := text[:f.Position()]
	after := text[f.Position():]
	for len(before) > 0 && canvas.Width(string(before)) >= line.W-1 {
		before = before[1:] // the cursor stays in view
	}
	at := line.Print(themes.Text, string(before))
	at.Print(themes.Text, string(after))
	if len(after) == 0 {
		at.Set(0, 0, themes.Text, '_')
	}
	at.Sub(0, 0, 1, 1).Paint(themes.Selected)
}
