// Package decision lets the user correct a home, leave it out or include it, see what that does, and undo it.
package decision

import (
	"fmt"
	"path/filepath"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/dataset"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/tui/internal/dialog"
	"github.com/etd-explorer/etd/tui/internal/load"
	"github.com/etd-explorer/etd/tui/internal/opened"
	"github.com/etd-explorer/etd/tui/internal/screen"
	"github.com/etd-explorer/etd/tui/internal/selection"
)

// Log holds the decisions of this session.
type Log struct {
	dataset *opened.Dataset
	at      *selection.Selection
	loop    *load.Loop
	dialogs *dialog.Host

	undo   []step
	effect *effect // of the last decision; nil before the first and after an undo
}

// step is a decision that can be taken back.
type step struct {
	home int64
	// what completes "undid …".
	what string
	undo func() error
}

// NewLog returns a log without decisions.
func NewLog(dataset *opened.Dataset, at *selection.Selection, loop *load.Loop, dialogs *dialog.Host) *Log {
	return &Log{dataset: dataset, at: at, loop: loop, dialogs: dialogs}
}

// Key reverses whether the selected home is included. OnHome says that the screen shows that home, and not a project.
func (l *Log) Key(onHome bool) screen.Binding {
	return screen.Binding{Keys: "m", Help: "leave the home out, or include it", Do: func() { l.ask(onHome) }}
}

func (l *Log) ask(onHome bool) {
	a := l.dataset.Audit
	if a.Index == nil {
		l.dialogs.Tell(themes.Warning, "leaving a home out needs the mapped folder, to run without it")
		return
	}
	home, found := a.Household(l.at.HomeID())
	if !found || !onHome {
		l.dialogs.Tell(themes.Warning, "select a home first")
		return
	}

	status := data.LeftOut
	verb := "Leave out"
	if home.Status != data.Included {
		status = data.Included
		verb = "Include"
	}
	l.dialogs.Ask(dialog.Prompt{
		Title:  fmt.Sprintf("%s home %d", verb, home.ID),
		Hint:   "A note on why, if you like. It goes in " + filepath.ToSlash(a.Folders.DecisionsPath()) + ".",
		Accept: func(note string) error { return l.decide(home, status, note) },
	})
}

func (l *Log) decide(home data.Household, status data.Status, note string) error {
	previous, err := l.record(dataset.Decision{Household: home.ID, Status: status, Note: note})
	if err != nil {
		return err
	}
	l.undo = append(l.undo, step{home: home.ID, what: fmt.Sprintf("the decision on home %d", home.ID), undo: func() error {
		_, err := l.record(previous)
		return err
	}})
	l.follow(home)
	l.dialogs.Tell(themes.Good, "home %d is %v; b shows the effect, U undoes, r updates the outputs", home.ID, status)
	return nil
}

// Undo takes the last decision back.
func (l *Log) Undo() {
	if len(l.undo) == 0 {
		l.dialogs.Tell(themes.Muted, "nothing to undo")
		return
	}
	last := l.undo[len(l.undo)-1]
	if err := last.undo(); err != nil {
		l.dialogs.ShowError("Could not undo", err)
		return
	}
	l.undo = l.undo[:len(l.undo)-1]
	l.dropEffect()
	l.dataset.Reload()
	l.at.SelectHome(last.home)
	l.dialogs.Tell(themes.Good, "undid %s", last.what)
}

// record writes in the main loop, unlike all other I/O: the file is tiny, and
// a decision must neither overtake another nor be lost to a quick quit.
func (l *Log) record(decision dataset.Decision) (previous dataset.Decision, err error) {
	l.at.Keep()
	l.dataset.Reload()
	return dataset.Decide(l.dataset.Audit.Folders, decision)
}
