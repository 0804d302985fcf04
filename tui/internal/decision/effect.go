package decision

import (
	"context"
	"fmt"
	"math"
	"strconv"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/tui/internal/dialog"
	"github.com/etd-explorer/etd/tui/internal/load"
	"github.com/etd-explorer/etd/tui/internal/selection"
)

// effect is what a decision does to the home's project.
type effect struct {
	home   data.Household // as it was before the decision
	cancel context.CancelFunc

	pending       bool
	before, after audit.Figures
	err           error
}

func (l *Log) dropEffect() {
	if l.effect != nil {
		l.effect.cancel()
	}
	l.effect = nil
}

// follow works out the project before and after a home's status is reversed.
func (l *Log) follow(home data.Household) {
	l.dropEffect()
	ctx, cancel := context.WithCancel(l.loop.Context())
	e := &effect{home: home, cancel: cancel, pending: true}
	l.effect = e

	a := l.dataset.Audit
	l.loop.Go(func(context.Context) load.Change {
		before, after, err := a.Effect(ctx, home)
		return func() {
			e.pending = false
			e.before = before
			e.after = after
			e.err = err
			l.loop.Report(err)
		}
	})
}

func (e *effect) title() string {
	project := selection.ProjectName(e.home.Project)
	if e.home.Status == data.Included {
		return fmt.Sprintf("%s without home %d", project, e.home.ID)
	}
	return fmt.Sprintf("%s with home %d", project, e.home.ID)
}

// IsLastOn reports whether the last decision, which has not been undone, was on a home.
func (l *Log) IsLastOn(home int64) bool { return l.effect != nil && l.effect.home.ID == home }

// Headline gives the effect of the last decision in one line. It is empty if there is none to tell of.
func (l *Log) Headline() string {
	e := l.effect
	switch {
	case e == nil:
		return ""
	case e.pending:
		return e.title() + ": working out the effect…"
	case e.err != nil:
		return e.title() + ": " + e.err.Error()
	}
	change := func(before, after float64) string { return data.Amount(before) + " → " + data.Amount(after) }
	peak := change(e.before.Peak, e.after.Peak)
	imported := change(e.before.Totals[data.ImportTotal], e.after.Totals[data.ImportTotal])
	return fmt.Sprintf("%s: peak %s kW, import %s kWh a home; b shows more", e.title(), peak, imported)
}

// ShowEffect shows the project before and after the last decision.
func (l *Log) ShowEffect() {
	switch e := l.effect; {
	case e == nil:
		l.dialogs.Tell(themes.Muted, "first leave a home out, or include one, with m")
	case e.pending || e.err != nil:
		l.dialogs.Tell(themes.Muted, "%s", l.Headline())
	default:
		l.dialogs.Show(e.title(), compare(e.before, e.after)...)
	}
}

func compare(before, after audit.Figures) []dialog.Line {
	heading := row(" ", "before", "after", "change")
	heading.Role = themes.Heading
	lines := []dialog.Line{
		heading,
		row("homes", strconv.Itoa(before.Homes), strconv.Itoa(after.Homes), ""),
		amountRow("peak import, kW", before.Peak, after.Peak),
		row("peak at", peakTime(before), peakTime(after), ""),
		row("peak imputed", data.Percent(before.PeakImputed), data.Percent(after.PeakImputed), ""),
	}
	var ofFewer []string
	for total := range data.Derived(data.NumDerived) {
		label := data.Describe(total.String()).Label
		lines = append(lines, amountRow(label+", kWh", before.Totals[total], after.Totals[total]))
		was := before.Counted[total]
		is := after.Counted[total]
		if was+is > 0 && (was < before.Homes || is < after.Homes) {
			ofFewer = append(ofFewer, fmt.Sprintf("%s %d → %d", label, was, is))
		}
	}

	const basis = "Per home, from the project's mean over its whole period, imputed values included."
	lines = append(lines, dialog.Line{}, dialog.Line{Text: basis, Role: themes.Muted})
	if len(ofFewer) > 0 {
		text := "Of fewer homes, for lack of a meter or of the same dates: " + data.List(ofFewer) + "."
		lines = append(lines, dialog.Line{Text: text, Role: themes.Muted})
	}
	return lines
}

func row(label, before, after, change string) dialog.Line {
	return dialog.Line{Label: label, Text: fmt.Sprintf("%16s  %16s  %7s", before, after, change)}
}

func amountRow(label string, before, after float64) dialog.Line {
	change := ""
	if share := (after - before) / math.Abs(before); data.IsFinite(share) {
		change = fmt.Sprintf("%+.1f%%", 100*share)
	}
	return row(label, data.Amount(before), data.Amount(after), change)
}

func peakTime(figures audit.Figures) string {
	if data.IsNull(figures.Peak) {
		return "-"
	}
	return figures.PeakAt.String()
}
