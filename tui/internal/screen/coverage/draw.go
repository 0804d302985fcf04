package coverage

import (
	"fmt"
	"strconv"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/tui/internal/canvas"
	"github.com/etd-explorer/etd/tui/internal/plot"
	"github.com/etd-explorer/etd/tui/internal/selection"
	"github.com/etd-explorer/etd/tui/internal/table"
	"github.com/etd-explorer/etd/tui/internal/timeline"
)

// The lines below the map. The last two of the screen are its legend.
const (
	projectLine = iota
	readoutLine
	worstDayLine

	linesBelow = 5
)

// numberWidth is that of each of the two columns before the strips.
const numberWidth = 7

// dayBars rise with the share that is imputed. The last is for a day that is just not heavy.
var dayBars = []rune("▁▂▃▃")

// Draw implements [screen.Screen].
func (s *Screen) Draw(area canvas.Area) {
	meter := s.at.Meter()
	span := s.span()
	rows := s.rows()
	inside := area.Box(s.at.ListTitle()+" · "+meter.String()+" · "+meter.Label(), true)
	if s.read == nil || span.Extent.Len == 0 || len(rows) == 0 {
		inside.Message(themes.Muted, "No assessed home to map yet.")
		return
	}
	scale := s.axis.Scale()
	inView := scale.Describe(scale.AsOne())
	perColumn := data.FormatDuration(scale.Periods.Step)
	area.Caption(themes.Muted, fmt.Sprintf("%s · %s per column · %v", inView, perColumn, span.Wall))

	upper, below := inside.SplitAtRow(min(inside.H-linesBelow, len(rows)+1))
	s.drawMap(upper, scale)
	s.drawAtCursor(below, scale)
	plot.DrawLegend(inside.Row(inside.H-2).Pad()).Print(themes.Muted, string(plot.Absent)+" absent")
	inside.Row(inside.H-1).Pad().
		Print(themes.Muted, "project, worst day:  ").
		Print(themes.Imputed, "▁▂▃").Print(themes.Muted, " share imputed  ").
		Print(themes.Error, "!").Print(themes.Muted, " over 40%")
}

func (s *Screen) drawMap(area canvas.Area, scale plot.Scale) {
	rows := s.rows()
	columns := s.homeColumns(rows, scale)
	if s.at.OfProject {
		columns = s.projectColumns(rows, scale)
	}
	s.table.Cursor = s.cursorRow()
	s.table.Draw(area, columns, len(rows), true)
	x := labelsWidth + scale.Column(s.window.Cursor)
	y := 1 + s.table.Cursor - s.table.Top()
	area.Sub(x, y, 1, 1).Paint(themes.Selected)

	s.table.OnMouse(area, len(rows), s.choose, s.enter)
	s.axis.OnMouse(area.Sub(labelsWidth, 0, scale.Columns(), area.H), scale, timeline.Pointing{Clicked: func(y int) {
		if row, ok := s.table.RowAt(y); ok {
			s.choose(row)
		}
	}})
}

func (s *Screen) drawAtCursor(area canvas.Area, scale plot.Scale) {
	project := s.at.ProjectID()
	name := selection.ProjectName(project)
	period := scale.PeriodAt(s.window.Cursor)
	readout := ""
	if !s.at.OfProject {
		line := area.Row(projectLine)
		line.Sub(0, 0, labelsWidth-1, 1).PrintRight(themes.Heading, name)
		s.drawDays(line.From(labelsWidth), project, scale)
		if home := s.read.homes[s.at.HomeID()]; home.Coverage != nil {
			readout = audit.DescribeCell(home.cells(period)[0])
		}
	}
	column := labelsWidth + scale.Column(s.window.Cursor)
	plot.DrawReadout(area.Row(readoutLine), column, scale.Describe(period), readout)

	days, complete := s.read.daysOf(project)
	if !complete {
		return
	}
	day, share := worstDay(days, period.Start, period.At(1))
	if data.IsNull(share) {
		return
	}
	date := scale.Wall.Time(day).Format("2 Jan 2006")
	heavy := data.Count(len(heavyDays(days)), "day")
	text := fmt.Sprintf("%s: %s imputed on %s; %s over 40%% in all", name, data.Percent(share), date, heavy)
	area.Row(worstDayLine).Pad().Print(themes.Text, text)
}

// homeColumns put the number of a home that is left out in brackets.
func (s *Screen) homeColumns(rows []*audit.Triage, scale plot.Scale) []table.Column {
	id := func(row int) (string, themes.Role) {
		number := strconv.FormatInt(rows[row].ID, 10)
		if rows[row].Status != data.Included {
			return "(" + number + ")", themes.Muted
		}
		return number, themes.Text
	}
	share := func(row int) float64 {
		total := s.read.homes[rows[row].ID].total
		return float64(total.Filled()) / float64(total.Rows())
	}
	strip := func(row int, cell canvas.Area) { s.drawHome(cell, rows[row].ID, scale) }
	return s.columns(table.Column{Title: "Home", Text: id}, share, scale, strip)
}

func (s *Screen) projectColumns(rows []*audit.Triage, scale plot.Scale) []table.Column {
	id := func(row int) (string, themes.Role) {
		if rows[row].Project == data.NoProject {
			return "none", themes.Text
		}
		return strconv.FormatInt(rows[row].Project, 10), themes.Text
	}
	share := func(row int) float64 { return rows[row].Meters[s.read.meter].Share() }
	strip := func(row int, cell canvas.Area) { s.drawDays(cell, rows[row].Project, scale) }
	return s.columns(table.Column{Title: "Project", Text: id}, share, scale, strip)
}

func (s *Screen) columns(
	id table.Column, share func(row int) float64, scale plot.Scale, strip func(row int, cell canvas.Area),
) []table.Column {
	id.Width = numberWidth
	id.Right = true
	percent := table.Plain(themes.Text, func(row int) string { return data.Percent(share(row)) })
	return []table.Column{
		id,
		{Title: "Imputed", Width: numberWidth, Right: true, Text: percent},
		{Width: s.span().Width, Heading: func(cell canvas.Area) { plot.DrawLabels(cell, scale) }, Draw: strip},
	}
}

func (s *Screen) drawHome(line canvas.Area, id int64, scale plot.Scale) {
	switch home, read := s.read.homes[id]; {
	case !read:
		line.Print(themes.Muted, "…")
	case home.err != nil:
		line.Print(themes.Error, home.err.Error())
	case home.Absent:
		line.Sub(0, 0, scale.Columns(), 1).Fill(themes.Muted, plot.Absent)
	default:
		plot.DrawStrip(line, data.PerPeriod(scale.Periods, home.cells), scale)
	}
}

// drawDays draws a project's share imputed per day: a period of several days shows its worst.
func (s *Screen) drawDays(line canvas.Area, project int64, scale plot.Scale) {
	days, complete := s.read.daysOf(project)
	if !complete {
		line.Print(themes.Muted, "…")
		return
	}
	for i := range scale.Periods.Len {
		_, share := worstDay(days, scale.Periods.At(i), scale.Periods.At(i+1))
		glyph, role := dayGlyph(share)
		scale.Over(line, i, i).Fill(role, glyph)
	}
}

func dayGlyph(share float64) (rune, themes.Role) {
	switch {
	case data.IsNull(share):
		return ' ', themes.Imputed
	case share > audit.HeavyShare:
		return '!', themes.Error
	case share > 0:
		return dayBars[int(share/audit.HeavyShare*float64(len(dayBars)-1))], themes.Imputed
	}
	return '·', themes.Muted
}
