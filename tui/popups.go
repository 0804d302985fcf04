package tui

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/bubbles/cursor"
	"github.com/charmbracelet/bubbles/textinput"
	tea "github.com/charmbracelet/bubbletea"
	"github.com/sahilm/fuzzy"

	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/tui/canvas"
	"github.com/etd-explorer/etd/tui/table"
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
	width, height := min(popupWidth, area.W-2), min(height, area.H)
	return area.Sub((area.W-width)/2, (area.H-height)/2, width, height)
}

// textLine is a paragraph, with a label in the margin if it has one.
type textLine struct {
	label, text string
	role        themes.Role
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
	margin, width := 0, centred(area, 0).W-4
	for _, line := range p.lines {
		margin = min(max(margin, canvas.Width(line.label)+2), width/2)
	}
	var wrapped []textLine
	for _, line := range p.lines {
		room := width
		if line.label != "" {
			room -= margin
		}
		for _, line.text = range canvas.Wrap(line.text, room) {
			if wrapped = append(wrapped, line); line.label != "" {
				line.label = " "
			}
		}
	}
	box := centred(area, len(wrapped)+2)
	inside := box.Box(p.title, true).Pad()
	p.page, p.top = inside.H, max(min(p.top, len(wrapped)-inside.H), 0)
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
	if m.popup = nil; strings.EqualFold(key.String(), "y") {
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
	before, after := text[:f.Position()], text[f.Position():]
	for len(before) > 0 && canvas.Width(string(before)) >= line.W-1 {
		before = before[1:]
	}
	at := line.Print(themes.Text, string(before))
	if at.Print(themes.Text, string(after)); len(after) == 0 {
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
	if p.err = nil; key.Type != tea.KeyEnter {
		p.field.edit(key)
	} else if p.err = p.accept(m, strings.TrimSpace(p.field.Value())); p.err == nil {
		m.popup = nil
	}
}

func (p *prompt) draw(_ *model, area canvas.Area) []string {
	text, role := p.hint, themes.Muted
	if p.err != nil {
		text, role = p.err.Error(), themes.Error
	}
	input, below := centred(area, len(canvas.Wrap(text, centred(area, 0).W-4))+3).Box(p.title, true).Pad().SplitAtRow(1)
	p.field.draw(input)
	below.Paragraph(role, text)
	return []string{"enter accept", "ctrl+u clear", "esc cancel"}
}

// choice is an entry of a picker.
type choice struct {
	label, detail string
	do            func(*model)
	ticked        bool
}

// picker chooses from a list by fuzzy search.
type picker struct {
	title   string
	choices []choice
	// done, if set, makes it a list to tick, and gets the ticked labels in the list's order.
	done func(m *model, ticked []string)

	field   field
	matches []int
	table   table.Table
}

// pick opens a picker with the cursor on the choice that has a label.
func (m *model) pick(title string, choices []choice, current string) *picker {
	p := &picker{title: title, choices: choices, field: newField("")}
	p.search()
	p.table.Cursor = max(slices.IndexFunc(choices, func(c choice) bool { return c.label == current }), 0)
	m.popup = p
	return p
}

// search ranks labels with the typed words whole, then in part, then details with them, then fuzzy matches.
func (p *picker) search() {
	words := strings.Fields(strings.ToLower(p.field.Value()))
	texts := make([]string, len(p.choices))
	p.matches, p.table.Cursor = nil, 0
	lacks := func(text string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
	}
	for i, c := range p.choices {
		if text := strings.ToLower(c.label + " " + c.detail); lacks(text) {
			texts[i] = text
		} else {
			p.matches = append(p.matches, i)
		}
	}
	if len(words) == 0 {
		return
	}
	rank := func(i int) int {
		label := strings.ToLower(p.choices[i].label)
		whole := !slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(strings.Fields(label), word) })
		return slices.Index([]bool{whole, !lacks(label), true}, true)
	}
	slices.SortStableFunc(p.matches, func(a, b int) int { return rank(a) - rank(b) })
	for _, match := range fuzzy.Find(strings.Join(words, ""), texts) {
		p.matches = append(p.matches, match.Index)
	}
}

func (p *picker) handleKey(m *model, key tea.KeyMsg) {
	moves := map[string]int{"down": 1, "ctrl+n": 1, "up": -1, "ctrl+p": -1, "pgdown": p.table.Page(), "pgup": -p.table.Page()}
	switch by, scrolls := moves[key.String()]; {
	case scrolls:
		p.table.Move(by, len(p.matches))
	case key.Type == tea.KeyTab && p.done != nil:
		p.activate(m)
		p.table.Move(1, len(p.matches))
	case key.Type == tea.KeyEnter && p.done != nil:
		var ticked []string
		for _, c := range p.choices {
			if c.ticked {
				ticked = append(ticked, c.label)
			}
		}
		m.popup = nil
		p.done(m, ticked)
	case key.Type == tea.KeyEnter:
		p.activate(m)
	default:
		p.field.edit(key)
		p.search()
	}
}

func (p *picker) activate(m *model) {
	if len(p.matches) == 0 {
		return
	}
	if c := &p.choices[p.matches[p.table.Cursor]]; p.done != nil {
		c.ticked = !c.ticked
	} else {
		m.popup = nil
		c.do(m)
	}
}

func (p *picker) draw(m *model, area canvas.Area) []string {
	box := centred(area, min(len(p.choices), 24)+3)
	inside := box.Box(p.title, true)
	box.Caption(themes.Muted, fmt.Sprintf("%d of %d", len(p.matches), len(p.choices)))
	at := func(row int) *choice { return &p.choices[p.matches[row]] }
	labels := table.Column{Text: func(row int) (string, themes.Role) { return at(row).label, themes.Text }}
	for _, c := range p.choices {
		labels.Width = min(max(labels.Width, canvas.Width(c.label)+1), inside.W*5/8)
	}
	columns, hints := []table.Column{labels}, []string{"type search", "↑/↓ move", "enter choose", "esc cancel"}
	if p.done != nil {
		hints = []string{"type search", "↑/↓ move", "tab tick", "enter apply", "esc cancel"}
		columns = slices.Insert(columns, 0, table.Column{Width: 3, Text: func(row int) (string, themes.Role) {
			return map[bool]string{true: "[x]", false: "[ ]"}[at(row).ticked], themes.Key
		}})
	}
	columns = append(columns, table.Column{Width: table.Room(columns, inside.W), Text: func(row int) (string, themes.Role) { return at(row).detail, themes.Muted }})
	p.table.Draw(inside, columns, len(p.matches), true)
	p.field.draw(inside.Row(0))
	m.onTableMouse(inside, &p.table, len(p.matches), func(row int) { p.table.Cursor = row }, p.activate)
	return hints
}

// waitingPopup stands in for one whose contents are loading, and keeps the keys for it.
type waitingPopup struct{ typed []tea.KeyMsg }

func (p *waitingPopup) handleKey(_ *model, key tea.KeyMsg) { p.typed = append(p.typed, key) }

func (p *waitingPopup) draw(*model, canvas.Area) []string { return []string{"esc cancel"} }
