package dialog

import (
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/tui/internal/canvas"
)

// question asks for a yes before something that cannot be undone. Any other key is a no.
type question struct {
	text  string
	yes   func()
	quits bool
}

// Confirm asks a question, and calls yes if that is the answer.
func (h *Host) Confirm(text string, yes func()) { h.open = &question{text: text, yes: yes} }

// ConfirmQuit is [Host.Confirm] for the question whether to quit, to which a second ctrl+c is a yes too.
func (h *Host) ConfirmQuit(text string, quit func()) {
	h.open = &question{text: text, yes: quit, quits: true}
}

func (q *question) handleKey(h *Host, key tea.KeyMsg) {
	h.close()
	if strings.EqualFold(key.String(), "y") {
		q.yes()
	}
}

func (q *question) draw(_ *Host, area canvas.Area) []string {
	lines := canvas.Wrap(q.text, textWidth(area))
	inside := centred(area, len(lines)).Box("Are you sure?", true)
	inside.Pad().Paragraph(themes.Text, q.text)
	return []string{"y yes", "n no"}
}
