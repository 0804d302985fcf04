package tui

import (
	tea "github.com/charmbracelet/bubbletea"

	"github.com/etd-explorer/etd/tui/internal/canvas"
)

func (m *model) handleMouse(event tea.MouseMsg) {
	switch event.Action {
	case tea.MouseActionRelease:
		m.release(false)
	case tea.MouseActionMotion:
		if event.Button == tea.MouseButtonLeft && m.held.Drag != nil {
			m.held.Drag(event.X)
		}
	case tea.MouseActionPress:
		m.release(true) // the last release may have been outside the terminal
		m.handlePress(event)
	}
}

func (m *model) handlePress(event tea.MouseMsg) {
	if m.drawn == nil {
		return
	}
	spot, found := m.drawn.HotspotAt(event.X, event.Y)
	if !found {
		return
	}
	m.drawn = nil // what its other hotspots refer to may be gone before the next frame
	m.dialogs.ClearNotice()
	switch {
	case event.Button == tea.MouseButtonLeft && spot.Click != nil:
		m.held = spot
		spot.Click(event.X, event.Y)
	case event.Button == tea.MouseButtonWheelUp && spot.Wheel != nil:
		spot.Wheel(event.X, -1)
	case event.Button == tea.MouseButtonWheelDown && spot.Wheel != nil:
		spot.Wheel(event.X, 1)
	}
}

func (m *model) release(isCancelled bool) {
	if m.held.Release != nil {
		m.held.Release(isCancelled)
	}
	m.held = canvas.Hotspot{}
}
