package tui

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/tui/canvas"
	"github.com/etd-explorer/etd/tui/plot"
	"github.com/etd-explorer/etd/tui/table"
)

// drawDays draws a project's share imputed per day: a period of several days shows its worst.
func (c *coverageState) drawDays(line canvas.Area, project int64, scale plot.Scale) {
	if !c.isComplete(project) {
		line.Print(themes.Muted, "…")
		return
	}
	for i := range scale.Periods.Len {
		glyph := ' '
		role := themes.Imputed
		switch _, share := c.worstDay(project, scale.Periods.At(i), scale.Periods.At(i+1)); {
		case share > audit.HeavyShare:
			glyph = '!'
			role = themes.Error
		case share > 0:
			glyph = []rune("▁▂▃▃")[int(share/audit.HeavyShare*3)]
		case share == 0:
			glyph = '·'
			role = themes.Muted
		}
		line.Sub(i*scale.Stretch, 0, scale.Stretch, 1).Fill(role, glyph)
	}
}

func (c *coverageState) drawHome(line canvas.Area, id int64, scale plot.Scale) {
	switch home, read := c.homes[id]; {
	case !read:
		line.Print(themes.Muted, "…")
	case home.err != nil:
		line.Print(themes.Error, home.err.Error())
	case home.Absent:
		line.Sub(0, 0, scale.Columns(), 1).Fill(themes.Muted, plot.Absent)
	default:
		plot.DrawStrip(line, home.cells(scale.Periods), scale.Stretch)
	}
}

func (s *coverageScreen) draw(m *model, area canvas.Area) {
	c := s.state
	t := coverageTimeline(m)
	rows := s.rows(m)
	project := m.household().Project
	inside := area.Box(m.browse.listName()+" · "+m.meter().String()+" · "+m.meter().Label(), true)
	if c == nil || t.extent.Len == 0 || len(rows) == 0 {
		drawMessage(inside, themes.Muted, "No assessed household to map yet.")
		return
	}
	scale := m.window.Scale(t.extent, t.width)
	area.Caption(themes.Muted, fmt.Sprintf("%s · %s per column · %v", plot.DescribePeriod(scale.Periods.Start, scale.AsOne().At(1)), data.FormatDuration(scale.Periods.Step), m.audit.Clock))
	const linesBelow = 5
	upper, below := inside.SplitAtRow(min(inside.H-linesBelow, len(rows)+1))
	s.table.Cursor = s.cursorRow(m)
	s.table.Draw(upper, s.columns(m, rows, scale, t.width), len(rows), true)
	cursor := coverageLabels + scale.Column(m.window.Cursor)
	upper.Sub(cursor, 1+s.table.Cursor-s.table.Top(), 1, 1).Paint(themes.Selected)
	m.onTableMouse(upper, &s.table, len(rows), func(row int) { s.choose(m, row) }, s.enter)
	m.onTimeMouse(upper.Sub(coverageLabels, 0, scale.Columns(), upper.H), t, scale, func(y int) {
		if row, ok := s.table.RowAt(y); ok {
			s.choose(m, row)
		}
	})

	period := scale.PeriodAt(m.window.Cursor)
	readout := ""
	if home := c.homes[m.at.household]; home.Coverage != nil && !m.at.ofProject {
		readout = audit.DescribeCell(home.cells(period)[0])
	}
	if !m.at.ofProject {
		below.Row(0).Sub(0, 0, coverageLabels-1, 1).PrintRight(themes.Heading, projectName(project))
		c.drawDays(below.Row(0).From(coverageLabels), project, scale)
	}
	drawReadout(below.Row(1), cursor, plot.DescribePeriod(period.Start, period.At(1)), readout)
	if day, share := c.worstDay(project, period.Start, period.At(1)); c.isComplete(project) && !data.IsNull(share) {
		below.Row(2).Pad().Print(themes.Text, fmt.Sprintf("%s: %s imputed on %s; %s over 40%% in all",
			projectName(project), data.Percent(share), day.Time().Format("2 Jan 2006"), data.Count(len(c.heavyDays(project)), "day")))
	}
	plot.DrawLegend(inside.Row(inside.H-2).Pad()).Print(themes.Muted, string(plot.Absent)+" absent")
	inside.Row(inside.H-1).Pad().Print(themes.Muted, "project, worst day:  ").Print(themes.Imputed, "▁▂▃").Print(themes.Muted, " share imputed  ").
		Print(themes.Error, "!").Print(themes.Muted, " over 40%")
}

func (s *coverageScreen) columns(m *model, rows []*audit.Triage, scale plot.Scale, width int) []table.Column {
	c := s.state
	id := table.Column{Title: "House", Width: 7, Right: true, Text: func(row int) (string, themes.Role) {
		if rows[row].Status != data.Included {
			return "(" + strconv.FormatInt(rows[row].ID, 10) + ")", themes.Muted
		}
		return strconv.FormatInt(rows[row].ID, 10), themes.Text
	}}
	share := table.Column{Title: "Imputed", Width: 7, Right: true, Text: func(row int) (string, themes.Role) {
		total := c.homes[rows[row].ID].total
		return data.Percent(float64(total.Filled()) / float64(total.Rows())), themes.Text
	}}
	strip := table.Column{
		Width:   width,
		Heading: func(cell canvas.Area) { plot.DrawLabels(cell, scale) },
		Draw:    func(row int, cell canvas.Area) { c.drawHome(cell, rows[row].ID, scale) },
	}
	if m.at.ofProject {
		id.Title = "Project"
		id.Text = func(row int) (string, themes.Role) {
			return cmp.Or(m.browse.projects.attributes.Find("project").Text(rows[row]), "none"), themes.Text
		}
		share.Text = func(row int) (string, themes.Role) {
			return data.Percent(rows[row].Meters[c.meter].Share()), themes.Text
		}
		strip.Draw = func(row int, cell canvas.Area) { c.drawDays(cell, rows[row].Project, scale) }
	}
	return []table.Column{id, share, strip}
}
