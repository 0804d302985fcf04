package dialog

import (
	"fmt"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/tui/internal/canvas"
	"github.com/etd-explorer/etd/tui/internal/table"
)

// mostChoicesInView keeps a long list from hiding the whole screen of a tall terminal.
const mostChoicesInView = 24

// Choice is an entry of a list.
type Choice struct {
	Label  string
	Detail string
	// Group stands before the first of the choices in a row that have it.
	Group string
	// Keywords find it too, and are not shown.
	Keywords string
	// Do is for [Host.Pick], and Ticked for [Host.Tick].
	Do     func()
	Ticked bool
}

// picker is a list that typing narrows down.
type picker struct {
	title   string
	choices []Choice
	apply   func(ticked []string) // set for a list to tick

	field   field
	matches []int // indices of choices, best first
	table   table.Table
}

func newPicker(title string, choices []Choice) *picker {
	return &picker{title: title, choices: choices, field: newField(""), matches: search(choices, "")}
}

// Pick opens a list from which the user takes one choice. The cursor starts on the current label.
func (h *Host) Pick(title string, choices []Choice, current string) {
	p := newPicker(title, choices)
	p.table.Cursor = max(slices.IndexFunc(choices, func(c Choice) bool { return c.Label == current }), 0)
	h.open = p
}

// Tick opens a list in which the user ticks choices. Apply gets their labels, in the order of the list.
func (h *Host) Tick(title string, choices []Choice, apply func(ticked []string)) {
	p := newPicker(title, choices)
	p.apply = apply
	h.open = p
}

func (p *picker) ticks() bool { return p.apply != nil }

func (p *picker) at(row int) *Choice { return &p.choices[p.matches[row]] }

func (p *picker) move(by int) { p.table.Move(by, len(p.matches)) }

func (p *picker) handleKey(h *Host, key tea.KeyMsg) {
	switch {
	case key.Type == tea.KeyDown, key.Type == tea.KeyCtrlN:
		p.move(1)
	case key.Type == tea.KeyUp, key.Type == tea.KeyCtrlP:
		p.move(-1)
	case key.Type == tea.KeyPgDown:
		p.move(p.table.Page())
	case key.Type == tea.KeyPgUp:
		p.move(-p.table.Page())
	case key.Type == tea.KeyTab && p.ticks():
		p.activate(h)
		p.move(1)
	case key.Type == tea.KeyEnter && p.ticks():
		h.close()
		p.apply(p.ticked())
	case key.Type == tea.KeyEnter:
		p.activate(h)
	default:
		p.field.edit(key)
		p.matches = search(p.choices, p.field.Value())
		p.table.Cursor = 0
	}
}

func (p *picker) ticked() (labels []string) {
	for _, c := range p.choices {
		if c.Ticked {
			labels = append(labels, c.Label)
		}
	}
	return labels
}

// activate ticks or takes the choice under the cursor.
func (p *picker) activate(h *Host) {
	if len(p.matches) == 0 {
		return
	}
	choice := p.at(p.table.Cursor)
	if p.ticks() {
		choice.Ticked = !choice.Ticked
		return
	}
	h.close()
	choice.Do()
}

func (p *picker) draw(h *Host, area canvas.Area) []string {
	box := centred(area, 1+min(len(p.choices), mostChoicesInView))
	inside := box.Box(p.title, true)
	box.Caption(themes.Muted, fmt.Sprintf("%d of %d", len(p.matches), len(p.choices)))
	p.table.Draw(inside, p.columns(inside.W), len(p.matches), true)
	p.field.draw(inside.Row(0)) // in the place of the table's heading
	p.table.OnMouse(inside, len(p.matches), func(row int) { p.table.Cursor = row }, func() { p.activate(h) })

	if p.ticks() {
		return []string{"type search", "↑/↓ move", "tab tick", "enter apply", "esc cancel"}
	}
	return []string{"type search", "↑/↓ move", "enter choose", "esc cancel"}
}

func (p *picker) columns(width int) (columns []table.Column) {
	if p.ticks() {
		columns = append(columns, table.Column{Width: len("[x]"), Text: table.Plain(themes.Key, p.tickBox)})
	}
	var longest, longestGroup int
	for _, c := range p.choices {
		longest = max(longest, canvas.Width(c.Label))
		longestGroup = max(longestGroup, canvas.Width(c.Group))
	}
	if longestGroup > 0 {
		columns = append(columns, table.Column{Width: longestGroup + 1, Text: table.Plain(themes.Heading, p.newGroup)})
	}
	columns = append(columns, table.Column{
		Width: min(longest+1, width*5/8), // the details keep some room
		Text:  table.Plain(themes.Text, func(row int) string { return p.at(row).Label }),
	})
	return append(columns, table.Column{
		Width: table.Room(columns, width),
		Text:  table.Plain(themes.Muted, func(row int) string { return p.at(row).Detail }),
	})
}

func (p *picker) newGroup(row int) string {
	if row > p.table.Top() && p.at(row).Group == p.at(row-1).Group {
		return ""
	}
	return p.at(row).Group
}

func (p *picker) tickBox(row int) string {
	if p.at(row).Ticked {
		return "[x]"
	}
	return "[ ]"
}
