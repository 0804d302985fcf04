// Package dialog is how a screen addresses the user: with a notice in the status bar,
// or with a text, a question, a prompt or a list that opens over the screen.
package dialog

import (
	"fmt"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/tui/internal/canvas"
)

// Host holds the notice, and the one dialog that may be open.
type Host struct {
	press  func(tea.KeyMsg)
	open   dialog
	notice Line
	// under is the review that the open dialog was started from, and goes back to.
	under dialog
}

// dialog takes all keys but esc and ctrl+c, which close it.
type dialog interface {
	handleKey(h *Host, key tea.KeyMsg)
	// draw returns the hints for the footer.
	draw(h *Host, area canvas.Area) []string
}

// NewHost returns a host without a dialog. Press handles a key as if it were typed now; see [Host.Wait].
func NewHost(press func(tea.KeyMsg)) *Host { return &Host{press: press} }

// Tell puts a notice in the status bar, where it stays until the next key.
func (h *Host) Tell(role themes.Role, format string, args ...any) {
	h.notice = Line{Text: fmt.Sprintf(format, args...), Role: role}
}

// Notice returns what the status bar has to say. Its text is empty if that is nothing.
func (h *Host) Notice() Line { return h.notice }

// ClearNotice removes the notice.
func (h *Host) ClearNotice() { h.notice = Line{} }

// IsOpen reports whether a dialog is open.
func (h *Host) IsOpen() bool { return h.open != nil }

func (h *Host) close() {
	h.open = h.under
	h.under = nil
}

// HandleKey gives a key to the dialog, which must be open.
func (h *Host) HandleKey(key tea.KeyMsg) {
	open := h.open
	if key.Type != tea.KeyEsc && key.Type != tea.KeyCtrlC {
		open.handleKey(h, key)
		return
	}
	h.close()
	if q, ok := open.(*question); ok && q.quits && key.Type == tea.KeyCtrlC {
		q.yes()
	}
}

// Draw draws the dialog, which must be open, and returns the hints for the footer.
func (h *Host) Draw(area canvas.Area) []string { return h.open.draw(h, area) }

// Wait stands in for a dialog whose contents are loading, and keeps the keys that are typed ahead.
// The function that it returns opens the real dialog and gives it those keys, unless the user has given up.
func (h *Host) Wait() (resume func(open func())) {
	w := &waiting{}
	h.open = w
	return func(open func()) {
		if h.open != w {
			return
		}
		h.close()
		open()
		for _, key := range w.typed {
			h.press(key)
		}
	}
}

type waiting struct{ typed []tea.KeyMsg }

func (w *waiting) handleKey(_ *Host, key tea.KeyMsg) { w.typed = append(w.typed, key) }

func (w *waiting) draw(*Host, canvas.Area) []string { return []string{"esc cancel"} }

const (
	// widestBox keeps lines short enough to read on a wide terminal.
	widestBox = 96
	// borderLines are the top and the bottom of a box.
	borderLines = 2
)

// centred returns a box for a number of lines in the middle of an area, or for as many as fit.
func centred(area canvas.Area, lines int) canvas.Area {
	width := min(widestBox, area.W-2)
	height := min(lines+borderLines, area.H)
	return area.Sub((area.W-width)/2, (area.H-height)/2, width, height)
}

// textWidth is what a box has left between its borders and its padding.
func textWidth(area canvas.Area) int { return centred(area, 0).W - 4 }
