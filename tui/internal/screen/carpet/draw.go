package carpet

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/transform/carpet"
	"github.com/etd-explorer/etd/tui/internal/canvas"
	"github.com/etd-explorer/etd/tui/internal/plot"
	"github.com/etd-explorer/etd/tui/internal/viewed"
)

// The lines that are not the carpet's cells.
const (
	frameLines   = 5 // the tabs, the box, the status bar and the footer
	headingLines = 2
	linesBelow   = 2 // the readout and the legend
	otherLines   = frameLines + headingLines + plot.CarpetAxisLines + linesBelow
)

// Draw implements [screen.Screen].
func (s *Screen) Draw(area canvas.Area) {
	inside := s.loader.DrawBox(area)
	view := s.view()
	if view == nil {
		return
	}
	heading, rest := inside.SplitAtRow(headingLines)
	means, rest := rest.SplitAtRow(s.lines - view.Height)
	field, below := rest.SplitAtRow(view.Height + plot.CarpetAxisLines)
	s.drawHeading(heading.Pad(), view)
	if reason := s.loader.LacksMeter(); reason != "" {
		rest.Message(themes.Warning, reason)
		return
	}
	if means.H > 2 {
		means = means.Sub(0, 1, means.W, means.H) // a free line sets it off from the heading
	}
	view.DrawMeans(means)
	if remark, role := s.markFindings(view); remark != "" {
		area.LeftCaption(role, remark)
	}
	view.Draw(field)
	plot.DrawReadout(below.Row(0), plot.Gutter+view.MiddleOf(view.Cursor.Column), s.when(view), s.what(view))
	view.DrawLegend(below.Row(1).Pad())
	s.onMouse(field.Sub(plot.Gutter, 0, view.Width, view.Height), view)
}

// markFindings has the home's findings drawn on the ruler. It names the largest that is in view.
func (s *Screen) markFindings(view *plot.Carpet) (remark string, role themes.Role) {
	wall := s.dataset.Audit.WallClock()
	for _, f := range slices.Backward(s.loader.Findings()) {
		// A stamp is the end of its step.
		period := data.Period{First: wall.Shows(f.Period.First - 1), Last: wall.Shows(f.Period.Last - 1)}
		if period.Last >= view.Days.Start && period.First < view.Days.At(view.Days.Len) {
			mark := plot.MarkOf(f)
			view.Faults = append(view.Faults, plot.MarkedPeriod{Period: period, Mark: mark})
			remark = mark.Label(viewed.Describe(f))
			role = mark.Role
		}
	}
	return remark, role
}

func (s *Screen) drawHeading(area canvas.Area, view *plot.Carpet) {
	line := area.Print(themes.Heading, cmp.Or(view.Variable.Label, view.Variable.Name))
	if view.Unit != "" {
		line = line.Print(themes.Text, " · "+view.Unit)
	}
	line = line.Print(themes.Text, " · mean per "+data.FormatDuration(view.Slot))
	if view.Days.Step > data.Day {
		line = line.Print(themes.Text, fmt.Sprintf(" over %d days", view.Days.Step/data.Day))
		line.Print(themes.Muted, ", weekly runs in full")
	}
	area.Row(1).Print(themes.Muted, strings.Join(s.factsInView(view), " · "))
}

// factsInView are the days, and how much of them was measured.
func (s *Screen) factsInView(view *plot.Carpet) []string {
	from := view.Days.Start
	to := s.endOf(view, view.Days.Len-1)
	facts := []string{describeDays(from, to)}
	provenance := s.loader.Provenance()
	switch {
	case s.loader.ProvenanceErr() != nil:
		return append(facts, "the imputed cells are not marked: "+s.loader.ProvenanceErr().Error())
	case provenance == nil:
		return append(facts, "tracing the imputed cells…")
	case provenance.Imputes && s.loader.Shown().View.OfProject:
		facts = append(facts, "mean of "+data.Count(len(provenance.Homes), "home"))
	}
	wall := s.dataset.Audit.WallClock()
	days := wall.Days(wall.Stored(from), wall.Stored(to)-1)
	rows := provenance.Cells(days.AsOne())[0]
	// The carpet hatches the two alike.
	rows[audit.Imputed] += rows[audit.Outage]
	rows[audit.Outage] = 0
	return append(facts, audit.DescribeCell(rows))
}

// endOf returns the midnight after the last day that a column has of the series.
func (s *Screen) endOf(view *plot.Carpet, column int) data.Stamp {
	days := s.folded.daily.Days
	return min(view.Days.At(column+1), days.At(days.Len))
}

// describeDays names those from one midnight on the wall up to another.
func describeDays(from, to data.Stamp) string { return plot.DescribePeriod(data.WallClock{}, from, to) }

// when names the cell at the cursor.
func (s *Screen) when(view *plot.Carpet) string {
	days := describeDays(view.Days.At(view.Cursor.Column), s.endOf(view, view.Cursor.Column))
	return days + " " + view.TimeOf(view.Cursor.Slot) + "-" + view.TimeOf(view.Cursor.Slot+1)
}

// what gives its value, and what is special about it.
func (s *Screen) what(view *plot.Carpet) string {
	cell := view.Column(view.Cursor.Column)[view.Cursor.Slot]
	if view.Days.Step == data.Day {
		return describeDay(s.folded.daily, view.Days.At(view.Cursor.Column), view.Cursor.Slot)
	}
	text := describeCell(cell, view.Unit)
	if cell.RunDay != 0 {
		return fmt.Sprintf("%s on %s, mean %s", amount(cell.Run, view.Unit), cell.RunDay.Time().Format("Monday"), text)
	}
	return text
}

func amount(value float64, unit string) string {
	return strings.TrimSpace(data.Amount(value) + " " + unit)
}

// describeDay is describeCell for a single day, on which the clock may change.
func describeDay(daily *carpet.Carpet, day data.Stamp, slot int) string {
	cell := daily.Column(daily.Days.Row(day))[slot]
	text := describeCell(cell, daily.Unit)
	for _, change := range daily.Changes {
		switch {
		case change.Day != day:
		case cell.Length > daily.Slot:
			return text + ", the clock goes back"
		case cell.Length == 0 && change.Length < data.Day:
			return "the clock skips this"
		}
	}
	return text
}

func describeCell(cell carpet.Cell, unit string) string {
	switch {
	case cell.Length == 0:
		return "outside the data"
	case data.IsNull(cell.Mean()):
		return "missing"
	}
	text := amount(cell.Mean(), unit)
	if cell.Imputed() > 0 {
		text += ", " + data.Percent(cell.Imputed()) + " imputed"
	}
	if cell.Missing() > 0 {
		text += ", " + data.Percent(cell.Missing()) + " missing"
	}
	return text
}

// onMouse has a click move the cursor, and the wheel zoom around the pointer.
func (s *Screen) onMouse(field canvas.Area, view *plot.Carpet) {
	dayAt := func(x int) data.Stamp { return view.Days.At(view.ColumnAt(x - field.X)) }
	field.OnMouse(canvas.Hotspot{
		Click: func(x, y int) {
			s.moving(func(*plot.Carpet) { s.window.MoveTo(dayAt(x), view.TimeAt(y-field.Y)) })()
		},
		Wheel: func(x, by int) {
			s.moving(func(*plot.Carpet) {
				s.window.MoveTo(dayAt(x), s.window.TimeOfDay())
				s.window.Zoom(by < 0)
			})()
		},
	})
}
