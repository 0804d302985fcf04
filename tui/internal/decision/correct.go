package decision

import (
	"fmt"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/dataset"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/tui/internal/dialog"
)

// Correct adds corrections to the decisions file. Undone, which may be nil, hears if they are taken back.
// Like any decision, they are written in the main loop.
func (l *Log) Correct(corrections []data.Correction, undone func()) error {
	undo, err := l.dataset.Audit.Correct(corrections...)
	if err != nil {
		return err
	}
	first := corrections[0]
	l.addStep(first, fmt.Sprintf("%q", first.String()), func() error {
		if undone != nil {
			undone()
		}
		return undo()
	})
	return nil
}

func (l *Log) addStep(c data.Correction, what string, undo func() error) {
	l.at.Keep()
	l.dataset.Reload()
	l.dropEffect()
	l.undo = append(l.undo, step{home: c.Household, what: what, undo: undo})
}

// Withdraw takes some of the user's corrections out of the decisions file, and reports whether that worked.
// Undone is as for [Log.Correct].
func (l *Log) Withdraw(corrections []data.Correction, undone func()) bool {
	a := l.dataset.Audit
	if err := dataset.Withdraw(a.Folders, corrections...); err != nil {
		l.dialogs.ShowError("Nothing was removed", err)
		return false
	}
	// An undo brings the notes back too.
	for i, c := range corrections {
		home, _ := a.Household(c.Household)
		if at := slices.Index(data.Texts(home.Corrections), c.String()); at >= 0 {
			corrections[i].Note = home.Corrections[at].Note
		}
	}
	first := corrections[0]
	l.addStep(first, fmt.Sprintf("the removal of %q", first.String()), func() error {
		if undone != nil {
			undone()
		}
		_, err := dataset.Correct(a.Folders, corrections...)
		return err
	})
	l.dialogs.Tell(themes.Good, "removed %q; U undoes", first.String())
	return true
}

// Edit lets the user change a correction as a line of the decisions file, and add a note.
// Accepted, which may be nil, gets the corrections and adds them in its own way.
func (l *Log) Edit(line string, accepted func([]data.Correction) error) {
	if accepted == nil {
		accepted = func(corrections []data.Correction) error {
			err := l.Correct(corrections, nil)
			if err == nil {
				l.dialogs.Tell(themes.Good, "corrected; y explains, U undoes, r updates the outputs")
			}
			return err
		}
	}
	l.dialogs.Ask(dialog.Prompt{
		Title: "Correction",
		Value: line,
		Hint:  "Change it as you like, and add a note after a #. The times are stamps as delivered, at the end of each step.",
		Accept: func(text string) error {
			corrections, err := dataset.ParseCorrections(text)
			if err != nil {
				return err
			}
			return accepted(corrections)
		},
	})
}

// Choose offers the corrections for some meters and a period of a home, and the removal of those that it has.
func (l *Log) Choose(about data.Correction) {
	offer := func(label, detail string, change func(c *data.Correction)) dialog.Choice {
		c := about
		change(&c)
		return dialog.Choice{Label: label, Detail: detail, Do: func() { l.Edit(c.String(), nil) }}
	}
	as := func(verb data.Verb) func(*data.Correction) { return func(c *data.Correction) { c.Verb = verb } }
	swap := func(pairs []data.Meter) func(*data.Correction) {
		return func(c *data.Correction) {
			c.Verb = data.Swap
			c.Meters = pairs
		}
	}
	shift := func(by time.Duration, zone string) func(*data.Correction) {
		return func(c *data.Correction) {
			*c = data.Correction{Household: c.Household, Verb: data.Shift, Period: c.Period, By: by, Zone: zone}
		}
	}
	a := l.dataset.Audit
	choices := []dialog.Choice{
		offer("blank", "make it a gap, to be filled from history and neighbours", as(data.Blank)),
		offer("leave out", "no values, and no fill", as(data.LeaveOut)),
		offer("replaced", "a new meter starts at the start of the stretch", as(data.Replaced)),
		offer("scale", "multiply by a factor", func(c *data.Correction) {
			c.Verb = data.Scale
			c.Factor = 0.001
		}),
		offer("swap tariffs", "exchange high and low", swap(data.TariffPairs())),
		offer("swap directions", "exchange import and export", swap(data.DirectionPairs())),
		offer("shift", "move the stamps of all meters", shift(-time.Hour, "")),
		offer("shift from local time", "the stamps follow the Dutch clock", shift(time.Duration(a.Clock), data.DutchZone)),
		offer("trust", "the data is true, and no rule changes it", as(data.Trust)),
	}
	if about.Period == (data.Period{}) {
		needsStretch := func(c dialog.Choice) bool { return c.Label == "blank" || c.Label == "replaced" }
		choices = slices.DeleteFunc(choices, needsStretch)
	}
	home, _ := a.Household(about.Household)
	for _, c := range home.Corrections {
		remove := func() { l.Withdraw([]data.Correction{c}, nil) }
		choices = append(choices, dialog.Choice{Label: "remove " + c.String(), Detail: c.Note, Do: remove})
	}

	title := fmt.Sprintf("Correct home %d for all time", about.Household)
	if about.Period != (data.Period{}) {
		first := a.WallClock().Text(about.Period.First)
		last := a.WallClock().Text(about.Period.Last)
		title = fmt.Sprintf("Correct home %d from %v to %v, %v", about.Household, first, last, a.WallClock())
	}
	l.dialogs.Pick(title, choices, "")
}
