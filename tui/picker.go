package tui

import (
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/sahilm/fuzzy"

	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/tui/canvas"
	"github.com/etd-explorer/etd/tui/table"
)

// choice is an entry of a picker.
type choice struct {
	label, detail string
	// keywords find it too, and are not shown.
	keywords string
	do       func(*model)
	ticked   bool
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

// search ranks labels with the typed words whole, then such keywords, then labels with the words
// in part, then details and keywords with them, then fuzzy matches.
func (p *picker) search() {
	words := strings.Fields(strings.ToLower(p.field.Value()))
	texts := make([]string, len(p.choices))
	p.matches = nil
	p.table.Cursor = 0
	lacks := func(text string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
	}
	for i, c := range p.choices {
		if text := strings.ToLower(c.label + " " + c.detail); lacks(text + " " + strings.ToLower(c.keywords)) {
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
		hasWhole := func(text string) bool {
			return !slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(strings.Fields(text), word) })
		}
		keywords := strings.ToLower(p.choices[i].keywords)
		return slices.Index([]bool{hasWhole(label), hasWhole(keywords), !lacks(label), true}, true)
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
	columns := []table.Column{labels}
	hints := []string{"type search", "↑/↓ move", "enter choose", "esc cancel"}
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
