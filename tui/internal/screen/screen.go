// Package screen says what a screen of the explorer is. Each screen, or family of screens, is a
// package below this one. It is constructed with the few things that it needs, and imports no other screen.
package screen

import (
	"github.com/etd-explorer/etd/tui/internal/canvas"
	"github.com/etd-explorer/etd/tui/internal/table"
)

// Screen is one view of the explorer.
type Screen interface {
	// Name is the title of its tab, and of its keys in the help.
	Name() string
	// Bindings lists its keys, in the order in which the footer offers them.
	Bindings() []Binding
	// Request starts the loads that it needs for the current selection.
	// It is called after every message, while the screen is visible.
	Request(terminal Size)
	// Draw draws what has been loaded so far. It does no I/O.
	Draw(area canvas.Area)
}

// Router goes from one screen to another.
type Router interface {
	// Open goes to a screen, from which Back returns.
	Open(Screen)
	Back()
}

// Size is a number of columns and lines.
type Size struct{ Width, Height int }

// Binding is one action. Bindings drive the keys, the footer, the help,
// the jump list and the manual's page of keys.
type Binding struct {
	// Keys are one of [Keys], named as Bubble Tea names them. An [Option] has none.
	Keys string
	// Hint is a key and a word for the footer, which has room for only some bindings.
	Hint string
	Help string
	// Value is what an option is set to.
	Value string
	Do    func()
}

// IsOption says that the binding has no key.
func (b Binding) IsOption() bool { return b.Keys == "" }

// Hinted returns the binding with another hint.
func (b Binding) Hinted(hint string) Binding {
	b.Hint = hint
	return b
}

// RowKeys move through the rows of the table that has the focus.
func RowKeys(focused *table.Table, move func(by int)) []Binding {
	return []Binding{
		{Keys: "j down", Help: "down", Do: func() { move(1) }},
		{Keys: "k up", Help: "up", Do: func() { move(-1) }},
		{Keys: "pgdown ctrl+f", Help: "page down", Do: func() { move(focused.Page()) }},
		{Keys: "pgup ctrl+b", Help: "page up", Do: func() { move(-focused.Page()) }},
		{Keys: "g home", Help: "first row", Do: func() { move(-table.Far) }},
		{Keys: "G end", Help: "last row", Do: func() { move(table.Far) }},
	}
}

// ColumnKeys scroll the table that has the focus sideways.
func ColumnKeys(focused *table.Table) []Binding {
	return []Binding{
		{Keys: "l right", Hint: "h/l columns", Help: "scroll the columns right", Do: func() { focused.ScrollColumns(1) }},
		{Keys: "h left", Help: "scroll the columns left", Do: func() { focused.ScrollColumns(-1) }},
	}
}

// PaneKeys cycle a focus through a number of panes.
func PaneKeys(focus *int, panes int) []Binding {
	return []Binding{
		{Keys: "tab", Hint: "tab pane", Help: "next pane", Do: func() { *focus = (*focus + 1) % panes }},
		{Keys: "shift+tab", Help: "previous pane", Do: func() { *focus = (*focus + panes - 1) % panes }},
	}
}
