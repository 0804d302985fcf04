package tui

import (
	"fmt"
	"path/filepath"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/themes"
)

// decide asks for a note, and then reverses whether the household is included.
func (m *model) decide() {
	h, found := m.audit.Household(m.at.household)
	switch {
	case m.audit.Index == nil:
		m.tell(themes.Warning, "leaving a home out needs the mapped folder, to run without it")
		return
	case !found, m.screen != &m.browse && m.at.ofProject, m.screen == &m.browse && (m.browse.focus == projectsPane || m.browse.rowOf(h.ID) < 0):
		m.tell(themes.Warning, "select a household first")
		return
	}
	decision := store.Decision{Household: h.ID, Status: data.LeftOut}
	verb := "Leave out"
	if h.Status != data.Included {
		decision.Status = data.Included
		verb = "Include"
	}
	m.popup = &prompt{
		title: fmt.Sprintf("%s house %d", verb, h.ID), field: newField(""),
		hint: "A note on why, if you like. It goes in " + filepath.ToSlash(m.audit.Folders.DecisionsPath()) + ".",
		accept: func(m *model, note string) error {
			decision.Note = note
			previous, err := m.record(decision)
			if err == nil {
				m.undo = append(m.undo, previous)
				m.effect.follow(m, h)
				m.tell(themes.Good, "house %d is %v; b shows the effect, U undoes, r updates the outputs", h.ID, decision.Status)
			}
			return err
		},
	}
}

func (m *model) undoDecision() {
	if len(m.undo) == 0 {
		m.tell(themes.Muted, "nothing to undo")
		return
	}
	last := m.undo[len(m.undo)-1]
	if _, err := m.record(last); err != nil {
		m.showError("Could not undo", err)
		return
	}
	m.undo = m.undo[:len(m.undo)-1]
	m.effect.decision = 0
	m.selectHousehold(last.Household)
	m.tell(themes.Good, "undid the decision on house %d", last.Household)
}

// record writes in the main loop, unlike all other I/O: the file is tiny, and
// a decision must neither overtake another nor be lost to a quick quit.
func (m *model) record(decision store.Decision) (previous store.Decision, err error) {
	m.browse.chosen = true
	m.reload()
	return m.audit.Folders.Decide(decision)
}
