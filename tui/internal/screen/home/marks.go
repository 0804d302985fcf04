package home

import (
	"cmp"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/tui/internal/canvas"
	"github.com/etd-explorer/etd/tui/internal/plot"
	"github.com/etd-explorer/etd/tui/internal/selection"
	"github.com/etd-explorer/etd/tui/internal/viewed"
)

// mark is a finding or a correction, in the time from one moment up to another.
type mark struct {
	plot.Mark
	from, to data.Stamp
	text     string
	// meters is empty for a mark on the whole home.
	meters []data.Meter
}

// touches reports whether the mark is about a row's own meters.
func (m mark) touches(r *row) bool {
	isMarked := func(own data.Meter) bool { return slices.Contains(m.meters, own) }
	return slices.ContainsFunc(audit.OwnMeters(r.variable.Name), isMarked)
}

func (m mark) String() string { return m.Label(m.text) }

// marks lists those of the overview on screen in order of time. Gaps are not among them, as the rows show those.
func (s *Screen) marks() (marks []mark) {
	shown := s.shown()
	add := func(period data.Period, m mark) {
		// A stamp is the end of its step.
		m.from = max(selection.StepStart(period.First), shown.extent.Start)
		m.to = shown.extent.At(shown.extent.Len)
		if period.Last != 0 {
			m.to = min(m.to, period.Last)
		}
		if m.from < m.to {
			marks = append(marks, m)
		}
	}
	for _, f := range s.findings() {
		if f.State != transform.Mended {
			add(f.Period, mark{Mark: plot.MarkOf(f), text: viewed.Describe(f), meters: f.Meters})
		}
	}
	if home, found := shown.Audit.Household(shown.ID); found && !shown.view.OfProject {
		for _, c := range home.Corrections {
			if c.ChangesOutputs() {
				text := strings.TrimSpace(string(c.Verb)+" "+data.ShortNames(c.Meters)) + " (corrected)"
				add(shown.view.AsSeen(c), mark{Mark: plot.CorrectedMark, text: text, meters: c.Meters})
			}
		}
	}
	slices.SortStableFunc(marks, func(a, b mark) int { return cmp.Compare(a.from, b.from) })
	return marks
}

// findings are a home's, or those that the homes of a project share.
func (s *Screen) findings() (findings []*transform.Finding) {
	shown := s.shown()
	if !shown.view.OfProject {
		if home := s.dataset.Home(shown.ID); home != nil {
			return home.Findings
		}
		return nil
	}
	for _, member := range shown.Audit.Included(shown.ID) {
		home := s.dataset.Home(member.ID)
		if home == nil {
			continue
		}
		for _, f := range home.Findings {
			if f.IsOfProject() && !slices.Contains(findings, f) {
				findings = append(findings, f)
			}
		}
	}
	return findings
}

func (s *Screen) nextMark(scale plot.Scale) {
	cursor := s.window.Cursor
	// A cursor that was only put in a column has not been on the marks that start with it.
	s.goToFirst(s.marks(), scale, func(m mark) bool { return m.from > cursor || m.from == cursor && !s.window.OnPoint })
}

func (s *Screen) previousMark(scale plot.Scale) {
	marks := s.marks()
	slices.Reverse(marks)
	s.goToFirst(marks, scale, func(m mark) bool { return m.from < s.window.Cursor })
}

func (s *Screen) goToFirst(marks []mark, scale plot.Scale, isAhead func(mark) bool) {
	at := slices.IndexFunc(marks, isAhead)
	if at < 0 {
		s.dialogs.Tell(themes.Muted, "no more findings or corrections in that direction")
		return
	}
	s.goToMark(marks[at], scale)
}

// goToMark also selects the mark's row, so that enter shows it from near by.
func (s *Screen) goToMark(m mark, scale plot.Scale) {
	s.window.GoTo(m.from, scale)
	s.selectRow(slices.IndexFunc(s.shown().rows, m.touches))
	s.dialogs.Tell(m.Role, "%v · %s", m, plot.DescribePeriod(scale.Wall, m.from, m.to))
}

// drawMarks draws the longest first, so that it hides no other.
func drawMarks(ruler canvas.Area, marks []mark, scale plot.Scale) {
	longerFirst := func(a, b mark) int { return cmp.Compare(b.to-b.from, a.to-a.from) }
	for _, m := range slices.SortedStableFunc(slices.Values(marks), longerFirst) {
		first := max(scale.Periods.Row(m.from), 0)
		last := min(scale.Periods.Row(m.to-1), scale.Periods.Len-1)
		scale.Over(ruler, first, last).Fill(m.Role, m.Glyph)
	}
}

// within returns the marks that overlap a single period.
func within(marks []mark, period data.Grid) []mark {
	isOutside := func(m mark) bool { return m.to <= period.Start || m.from >= period.At(1) }
	return slices.DeleteFunc(slices.Clone(marks), isOutside)
}
