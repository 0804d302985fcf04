package inbox

import (
	"fmt"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/tui/internal/canvas"
	"github.com/etd-explorer/etd/tui/internal/plot"
	"github.com/etd-explorer/etd/tui/internal/selection"
	"github.com/etd-explorer/etd/tui/internal/table"
)

// Draw implements [screen.Screen].
func (s *Screen) Draw(area canvas.Area) {
	f := s.selected()
	if f == nil {
		s.drawEmpty(area.Box("Faults", true))
		return
	}
	const linesAroundRows = 3
	upper, lower := area.SplitAtRow(min(len(s.rows)+linesAroundRows, max(area.H/3, linesAroundRows+2)))
	inside := upper.Box(s.title(), true)
	s.table.Draw(inside, s.columns(inside.W), len(s.rows), true)
	s.table.OnMouse(upper, len(s.rows), func(row int) { s.move(row - s.table.Cursor) }, s.withFinding(s.plot))
	if unread := s.list.Last().Unread; unread != nil {
		upper.Caption(themes.Error, unread.Error())
	} else if s.list.Pending() {
		upper.Caption(themes.Muted, "looking again…")
	}
	s.drawFinding(lower, f)
}

func (s *Screen) drawEmpty(inside canvas.Area) {
	list := s.list.Last()
	switch {
	case s.list.Err() != nil:
		inside.Message(themes.Error, s.list.Err().Error())
	case s.list.Pending() || s.listed == nil:
		inside.Message(themes.Muted, "Looking at every meter…")
	case list.Unread != nil:
		inside.Message(themes.Error, list.Unread.Error())
	case len(list.Findings) > 0:
		rest := transform.CountFindings(list.Findings)
		inside.Message(themes.Good, "No open faults. An option (o) lists the rest ("+rest+").")
	default:
		inside.Message(themes.Good, "No open faults.")
	}
}

func (s *Screen) title() string {
	open := 0
	atStake := 0.0
	for _, f := range s.rows {
		if f.State == transform.Open {
			open++
			atStake += f.KWh
		}
	}
	return fmt.Sprintf("Faults · %s open, %s kWh at stake", data.Thousands(int64(open)), data.Amount(atStake))
}

func whose(f *transform.Finding) string {
	if f.IsOfProject() {
		return selection.ProjectName(f.Project)
	}
	return selection.HomeName(f.Homes[0])
}

func roleOf(f *transform.Finding) themes.Role {
	switch {
	case f.State != transform.Open:
		return themes.Muted
	case f.Proven:
		return themes.Error
	}
	return themes.Warning
}

func (s *Screen) columns(width int) []table.Column {
	text := func(of func(*transform.Finding) string) func(int) (string, themes.Role) {
		return table.Plain(themes.Text, func(row int) string { return of(s.rows[row]) })
	}
	day := func(stamp data.Stamp) string { return s.listed.WallClock().Time(stamp).Format(time.DateOnly) }
	columns := []table.Column{
		{Title: "Where", Width: 10, Text: text(whose)},
		{Title: "What", Width: 22, Text: text((*transform.Finding).Title)},
		{Title: "State", Width: 9, Text: func(row int) (string, themes.Role) {
			return s.rows[row].Standing(), roleOf(s.rows[row])
		}},
		{Title: "kWh", Width: 9, Right: true, Text: text(func(f *transform.Finding) string { return data.Amount(f.KWh) })},
		{Title: "From", Width: 10, Text: text(func(f *transform.Finding) string { return day(f.Period.First) })},
		{Title: "To", Width: 10, Text: text(func(f *transform.Finding) string { return day(f.Period.Last - 1) })},
	}
	const narrowestWhy = 20
	if room := table.Room(columns, width); room >= narrowestWhy {
		why := table.Plain(themes.Muted, func(row int) string { return s.rows[row].Why })
		columns = append(columns, table.Column{Title: "Why", Width: room, Text: why})
	}
	return columns
}

func (s *Screen) drawFinding(area canvas.Area, f *transform.Finding) {
	inside := area.Box(whose(f)+" · "+f.Title(), false)
	wall := s.listed.WallClock()
	area.Caption(themes.Muted, fmt.Sprintf("%s to %s · %v", wall.Text(f.Period.First), wall.Text(f.Period.Last), wall))
	const mostWhyLines = 3
	why, rest := inside.SplitAtRow(min(len(canvas.Wrap(f.Why, inside.Pad().W)), mostWhyLines))
	why.Pad().Paragraph(themes.Text, f.Why)

	var change *audit.Change
	if loaded, isLoaded := s.change.Current(); isLoaded && s.previews && s.change.Key() == nameOf(f) {
		change = loaded
	}
	lines := s.drawCorrection(rest.Pad(), f, change)
	_, field := rest.SplitAtRow(lines)

	evidence, isLoaded := s.evidence.Current()
	switch {
	case s.evidence.Err() != nil:
		field.Message(themes.Error, s.evidence.Err().Error())
	case isLoaded:
		plot.DrawFigure(field, figureOf(f, evidence, change, wall, field.W-plot.Gutter-1))
	}
}

// drawCorrection returns the number of lines that it took.
func (s *Screen) drawCorrection(area canvas.Area, f *transform.Finding, change *audit.Change) (lines int) {
	clock := "" // a correction is written with the stored stamps
	if f.Fix != nil && f.Fix.Period != (data.Period{}) {
		clock = " (" + s.listed.Clock.String() + ")"
	}
	switch {
	case f.Outdated != nil:
		area.Print(themes.Muted, "Correction: remove ").Print(themes.Key, f.OutdatedLine())
		return 1
	case f.Fix == nil && f.State == transform.Open && f.Kind == data.WrongScale:
		area.Print(themes.Muted, "No correction is sure; x writes your own, d dismisses it.")
		return 1
	case f.Fix == nil && f.State == transform.Open:
		area.Print(themes.Muted, "No correction can mend this; d dismisses it.")
		return 1
	case f.Fix == nil:
		return 0
	case f.State == transform.Repaired:
		area.Print(themes.Muted, "Every run: ").Print(themes.Key, f.Line()).Print(themes.Muted, clock)
	default:
		area.Print(themes.Muted, "Correction: ").Print(themes.Key, f.Line()).Print(themes.Muted, clock)
	}
	switch {
	case !s.previews:
		return 1
	case change != nil:
		area.Row(1).Print(themes.Good, change.String())
	case s.change.Err() != nil:
		area.Row(1).Print(themes.Error, s.change.Err().Error())
	default:
		area.Row(1).Print(themes.Muted, "working out the effect…")
	}
	return 2
}
