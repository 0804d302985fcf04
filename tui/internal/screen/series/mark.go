package series

import (
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/tui/internal/canvas"
	"github.com/etd-explorer/etd/tui/internal/plot"
	"github.com/etd-explorer/etd/tui/internal/viewed"
)

// anchor is the column at which a marked stretch begins. The cursor is its other end.
type anchor struct {
	subject string
	period  data.Grid
}

// toggleMark starts a stretch at the cursor, or drops the one that there is.
func (p *Plot) toggleMark(scale plot.Scale) {
	if _, _, isMarked := p.marked(scale); isMarked {
		p.anchor = anchor{}
		return
	}
	p.anchor = anchor{subject: p.shown().Subject, period: scale.PeriodAt(p.window.Cursor)}
	p.dialogs.Tell(themes.Text, "move to the other end; x corrects the stretch, space drops it")
}

// marked returns the start and the end of the stretch.
func (p *Plot) marked(scale plot.Scale) (from, to data.Stamp, isMarked bool) {
	if p.anchor.subject != p.shown().Subject {
		return 0, 0, false
	}
	cursor := scale.PeriodAt(p.window.Cursor)
	return min(p.anchor.period.Start, cursor.Start), max(p.anchor.period.At(1), cursor.At(1)), true
}

// correct offers the corrections for the meter in view: in the marked stretch, or for all time.
func (p *Plot) correct(scale plot.Scale) {
	loaded := p.shown()
	home := p.dataset.Home(loaded.View.ID)
	switch {
	case p.dataset.Audit.Index == nil:
		p.dialogs.Tell(themes.Warning, "corrections need the mapped folder")
		return
	case loaded.View.OfProject || home == nil || home.Quality == nil:
		p.dialogs.Tell(themes.Warning, "corrections are for one home; u goes to it")
		return
	}
	about := data.Correction{Household: home.ID}
	about.Meters = slices.DeleteFunc(audit.OwnMeters(loaded.Variable.Name), func(m data.Meter) bool {
		return !home.Meters[m].Present
	})
	if from, to, isMarked := p.marked(scale); isMarked {
		// A stamp is the end of its step.
		step := home.Quality.Grid.Step
		about.Period = data.Period{First: from.Floor(step).Add(step), Last: to.Add(step - 1).Floor(step)}
	}
	p.anchor = anchor{}
	p.decisions.Choose(loaded.View.AsDelivered(about))
}

// drawMarks draws on the time axis the home's open findings and repairs, and over those the marked stretch.
// It returns what the legend needs to say of them.
func (p *Plot) drawMarks(ruler canvas.Area, scale plot.Scale) (remark string, role themes.Role) {
	draw := func(from, to data.Stamp, role themes.Role, glyph rune) bool {
		first := max(scale.Periods.Row(from), 0)
		last := min(scale.Periods.Row(to-1), scale.Periods.Len-1)
		scale.Over(ruler, first, last).Fill(role, glyph)
		return first <= last
	}
	for _, f := range slices.Backward(p.loader.Findings()) {
		mark := plot.MarkOf(f)
		if draw(f.Period.First-1, f.Period.Last, mark.Role, mark.Glyph) {
			remark = mark.Label(viewed.Describe(f))
			role = mark.Role
		}
	}
	if from, to, isMarked := p.marked(scale); isMarked {
		draw(from, to, themes.Key, '█')
		return "█ marked " + plot.DescribePeriod(scale.Wall, from, to) + "; x corrects it", themes.Key
	}
	return remark, role
}
