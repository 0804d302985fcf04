package tui

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform/audit"
)

// effect is what the last decision does to its project.
type effect struct {
	decision int // counts them; 0 before the first and after an undo
	home     data.Household
	loader[int, [2]audit.Figures]
}

// follow works out the project before and after a household's status is reversed.
func (e *effect) follow(m *model, h data.Household) {
	a := m.audit
	before := a.Included(h.Project)
	after := slices.DeleteFunc(slices.Clone(before), func(other data.Household) bool { return other.ID == h.ID })
	if h.Status != data.Included {
		after = append(after, h)
	}
	e.decision = e.serial + 1
	e.home = h
	e.need(m, e.decision, func(ctx context.Context) (figures [2]audit.Figures, err error) {
		if figures[0], err = a.Figures(ctx, before); err == nil {
			figures[1], err = a.Figures(ctx, after)
		}
		return figures, err
	})
}

func (e *effect) title() string {
	if e.home.Status == data.Included {
		return fmt.Sprintf("%s without house %d", projectName(e.home.Project), e.home.ID)
	}
	return fmt.Sprintf("%s with house %d", projectName(e.home.Project), e.home.ID)
}

// headline is empty if there is no decision to tell of.
func (e *effect) headline() string {
	figures, ok := e.current()
	switch before, after := figures[0], figures[1]; {
	case e.decision == 0:
		return ""
	case ok:
		return fmt.Sprintf("%s: peak %s → %s kW, import %s → %s kWh a home; b shows more",
			e.title(), data.Amount(before.Peak), data.Amount(after.Peak),
			data.Amount(before.Totals[data.ImportTotal]), data.Amount(after.Totals[data.ImportTotal]))
	case e.pending:
		return e.title() + ": working out the effect…"
	}
	return e.title() + ": " + e.err.Error()
}

func (m *model) showEffect() {
	figures, ok := m.effect.current()
	if !ok || m.effect.decision == 0 {
		m.tell(themes.Muted, "%s", cmp.Or(m.effect.headline(), "first leave a home out, or include one, with m"))
		return
	}
	before := figures[0]
	after := figures[1]
	const layout = "%16s  %16s  %7s"
	row := func(label string, a, b float64) textLine {
		difference := ""
		if share := (b - a) / math.Abs(a); data.IsFinite(share) {
			difference = fmt.Sprintf("%+.1f%%", 100*share)
		}
		return textLine{label: label, text: fmt.Sprintf(layout, data.Amount(a), data.Amount(b), difference)}
	}
	when := func(f audit.Figures) string {
		if data.IsNull(f.Peak) {
			return "-"
		}
		return f.PeakAt.String()
	}
	lines := []textLine{
		{label: " ", text: fmt.Sprintf(layout, "before", "after", "change"), role: themes.Heading},
		{label: "homes", text: fmt.Sprintf(layout, fmt.Sprint(before.Homes), fmt.Sprint(after.Homes), "")},
		row("peak import, kW", before.Peak, after.Peak),
		{label: "peak at", text: fmt.Sprintf(layout, when(before), when(after), "")},
		{label: "peak imputed", text: fmt.Sprintf(layout, data.Percent(before.PeakImputed),
			data.Percent(after.PeakImputed), "")},
	}
	var ofFewer []string
	for d := range data.Derived(data.NumDerived) {
		lines = append(lines, row(d.Label()+", kWh", before.Totals[d], after.Totals[d]))
		isOfFewer := before.Counted[d] < before.Homes || after.Counted[d] < after.Homes
		if isOfFewer && before.Counted[d]+after.Counted[d] > 0 {
			ofFewer = append(ofFewer, fmt.Sprintf("%s %d → %d", d.Label(), before.Counted[d], after.Counted[d]))
		}
	}
	lines = append(lines, textLine{}, textLine{text: "Per home, from the project's mean over its whole period, imputed values included.", role: themes.Muted})
	if len(ofFewer) > 0 {
		text := "Of fewer homes, for lack of a meter or of the same dates: " + data.List(ofFewer) + "."
		lines = append(lines, textLine{text: text, role: themes.Muted})
	}
	m.popup = &textPopup{title: m.effect.title(), lines: lines}
}
