package tui

import (
	"context"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/etd-explorer/etd/themes"
)

// lookEvery is how often the explorer looks whether another process has imported or run.
const lookEvery = time.Second

// keepLooking sends nothing while nothing changes, so that an idle explorer does not draw.
func (m *model) keepLooking(ctx context.Context, send func(tea.Msg)) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(lookEvery):
		}
		if change := m.dataset.Look(m.follow); change != nil {
			send(change)
		}
	}
}

// follow opens the dataset again, on the same home. It waits for a job of our own, and for the answer to a question.
func (m *model) follow(hasNewOutputs bool) {
	if m.jobs.IsRunning() || m.dialogs.IsOpen() {
		return
	}
	if m.hasDataset() {
		m.at.Keep()
	}
	m.dataset.Reload()

	if notice := m.dialogs.Notice(); notice.Text != "" && notice.Role != themes.Muted {
		return // that one matters more
	}
	news := "new data"
	if hasNewOutputs {
		news = "new outputs"
	}
	m.dialogs.Tell(themes.Muted, "%s since %s; the view follows", news, m.jobs.Now().Format(time.TimeOnly))
}
