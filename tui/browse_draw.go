package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/tui/canvas"
	"github.com/etd-explorer/etd/tui/plot"
	"github.com/etd-explorer/etd/tui/table"
)

func (s *browseScreen) draw(m *model, area canvas.Area) {
	lowerHeight := max(min(area.H*2/5, len(presentMeters(m.triage.whole))+4), min(9, area.H/2))
	upper, lower := area.SplitAtRow(area.H - lowerHeight)
	projectsWidth := 23
	if s.focus == projectsPane || area.W >= 140 {
		projectsWidth = 30
	}
	left, right := upper.SplitAtColumn(projectsWidth)
	s.drawProjects(m, left)
	s.drawHouseholds(m, right)
	s.drawMeters(m, lower)
}

// columnOrder starts with some attributes, and has the one sorted on right after the first.
func columnOrder(l *triageList, first ...string) []string {
	if !slices.Contains(first, l.sortBy) && l.sortBy != audit.Measures[0].Name {
		first = slices.Insert(first, 1, l.sortBy)
	}
	for _, a := range l.attributes {
		if !slices.Contains(first, a.Name) {
			first = append(first, a.Name)
		}
	}
	return first
}

func (s *browseScreen) drawProjects(m *model, area canvas.Area) {
	l := &s.projects
	row := func(i int) *audit.Triage {
		if i == 0 {
			return m.triage.whole
		}
		return l.rows[i-1]
	}
	var columns []table.Column
	for _, name := range columnOrder(l, "project", "homes", "imputed", "score") {
		columns = append(columns, l.column(name, row))
	}
	id := columns[0].Text
	columns[0].Text = func(i int) (string, themes.Role) {
		text, role := id(i)
		if i == 0 {
			text = "all"
		}
		return cmp.Or(text, "none"), role
	}
	l.table.Draw(area.Box("Projects", s.focus == projectsPane), columns, len(l.rows)+1, s.focus == projectsPane)
	area.Caption(themes.Warning, l.caption())
	m.onTableMouse(area, &l.table, len(l.rows)+1, func(row int) { s.choose(m, projectsPane, row) }, nil)
}

func (s *browseScreen) drawHouseholds(m *model, area canvas.Area) {
	l := &s.households
	inside := area.Box(s.listName()+" · "+data.Count(l.total, "household"), s.focus == householdsPane)
	area.Caption(themes.Warning, l.caption())
	if len(l.rows) == 0 {
		drawMessage(inside, themes.Muted, "No household to list. esc clears a filter.")
		return
	}
	first := []string{"house", "used", "score", "imputed", "why"}
	wide := inside.W >= 100
	if wide {
		first = []string{"house", "project", "used", "score", "imputed", "imputed_energy", "missing", "longest_gap", "why"}
	}
	var columns []table.Column
	for _, name := range columnOrder(l, first...) {
		column := l.column(name, func(i int) *audit.Triage { return l.rows[i] })
		if name == "why" && name != l.sortBy {
			column.Width = max(table.Room(columns, inside.W), 12)
			if wide && s.extent.Len > 0 {
				strip := stripColumn(s.extent, column.Width*2/5, func(row int) (*audit.Quality, []data.Meter) { return l.rows[row].Quality, data.Meters() })
				columns = append(columns, strip)
				column.Width = column.Width - strip.Width - 1
			}
		}
		columns = append(columns, column)
	}
	l.table.Cursor = s.rowOf(m.at.household)
	l.table.Draw(inside, columns, len(l.rows), s.focus == householdsPane)
	m.onTableMouse(area, &l.table, len(l.rows), func(row int) { s.choose(m, householdsPane, row) }, s.enter)
}

// stripColumn shows, for each row, the coverage of some meters of a household over an extent.
func stripColumn(extent data.Grid, width int, of func(row int) (*audit.Quality, []data.Meter)) table.Column {
	scale := plot.Fit(extent, width)
	return table.Column{
		Width:   width,
		Heading: func(cell canvas.Area) { plot.DrawLabels(cell, scale) },
		Draw: func(row int, cell canvas.Area) {
			cells := make([]audit.Cell, scale.Periods.Len)
			if quality, meters := of(row); quality != nil {
				// A stamp ends its step, so a period's rows are stamped a step later.
				stamped := scale.Periods
				stamped.Start = stamped.Start.Add(quality.Grid.Step)
				for _, meter := range meters {
					quality.AddStrip(cells, stamped, meter)
				}
			}
			plot.DrawStrip(cell, cells, scale.Stretch)
		},
	}
}

// meterColumn is a number of each of some meters.
func meterColumn(title string, width int, t *audit.Triage, meters []data.Meter, text func(*audit.MeterQuality) string) table.Column {
	return table.Column{Title: title, Width: width, Right: true, Text: func(row int) (string, themes.Role) {
		value := text(&t.Meters[meters[row]])
		if value == "0" || value == "0%" {
			return value, themes.Muted
		}
		return value, themes.Text
	}}
}

// meterNameColumns gives the English label, and the Dutch name too where a pane is wide.
func meterNameColumns(meters []data.Meter, wide bool) []table.Column {
	label := table.Column{Title: "Meter", Width: 19, Text: func(row int) (string, themes.Role) { return meters[row].Label(), themes.Text }}
	if !wide {
		return []table.Column{label}
	}
	return []table.Column{label, {Width: 31, Text: func(row int) (string, themes.Role) { return meters[row].String(), themes.Muted }}}
}

func unitColumn(meters []data.Meter) table.Column {
	return table.Column{Width: 3, Text: func(row int) (string, themes.Role) { return meters[row].Unit(), themes.Muted }}
}

func missingShare(q *audit.MeterQuality) string {
	return data.Percent(float64(q.StillMissing) / float64(q.Rows))
}

func (s *browseScreen) drawMeters(m *model, area canvas.Area) {
	t := s.subject(m)
	inside := area.Box(s.describeSubject(m, t), s.focus == metersPane)
	meters := presentMeters(t)
	reasons := strings.Join(t.Reasons, "; ")
	role := themes.Warning
	switch {
	case t.Assessed == 0 && reasons != "":
		inside.Pad().Paragraph(themes.Error, reasons)
		return
	case m.effect.decision > 0 && t.ID == m.effect.home.ID && s.focus != projectsPane:
		reasons = m.effect.headline()
		role = themes.Text
	case t.Assessed == 0 && len(m.triage.waiting) > 0:
		reasons = "assessing…"
		role = themes.Muted
	case t.Assessed > 0 && reasons == "":
		reasons = "nothing stands out"
		role = themes.Good
	}
	above, below := inside.SplitAtRow(min(len(canvas.Wrap(reasons, inside.W-4)), 2))
	above.Pad().Pad().Paragraph(role, reasons)
	if len(meters) == 0 {
		return
	}
	columns := append(meterNameColumns(meters, inside.W >= 110),
		meterColumn("Total", 9, t, meters, func(q *audit.MeterQuality) string { return data.Amount(q.Total) }), unitColumn(meters),
		meterColumn("Imputed", 7, t, meters, func(q *audit.MeterQuality) string { return data.Percent(q.Share()) }),
		meterColumn("Missing", 7, t, meters, missingShare))
	if t.Quality != nil {
		columns = append(columns, stripColumn(t.Quality.Grid, min(table.Room(columns, inside.W), 96), func(row int) (*audit.Quality, []data.Meter) {
			return t.Quality, meters[row : row+1]
		}))
	}
	s.meters.Cursor = max(slices.Index(meters, m.meter()), 0)
	s.meters.Draw(below, columns, len(meters), s.focus == metersPane)
	caption := meters[s.meters.Cursor].String()
	if inside.W >= 110 {
		legend := area.Sub(3, area.H-1, area.W-6, 1)
		plot.DrawLegend(legend.Print(themes.Text, " "))
		caption = ""
	}
	area.Caption(themes.Muted, strings.TrimPrefix(fmt.Sprintf("%s · %d of %s", caption, s.meters.Cursor+1, data.Count(len(meters), "meter")), " · "))
	m.onTableMouse(area, &s.meters, len(meters), func(row int) { s.choose(m, metersPane, row) }, s.enter)
}

func (s *browseScreen) describeSubject(m *model, t *audit.Triage) string {
	if s.focus == projectsPane {
		return s.listName() + " · summed over " + data.Count(t.Homes, "included home")
	}
	if len(s.households.rows) == 0 {
		return ""
	}
	parts := []string{fmt.Sprintf("House %d", t.ID), strings.ToLower(projectName(t.Project))}
	if t.Status != data.Included {
		parts = append(parts, t.Status.String())
	} else if m.audit.Previews(t.ID) {
		parts = append(parts, "preview")
	}
	if area := t.Metadata[data.FloorArea]; area != "" {
		parts = append(parts, area+" m2")
	}
	if t.Note != "" {
		parts = append(parts, t.Note)
	}
	return strings.Join(parts, " · ")
}

func (s *browseScreen) showDetails(m *model) {
	t := s.subject(m)
	var lines []textLine
	for _, reason := range t.Reasons {
		lines = append(lines, textLine{text: reason, role: themes.Warning})
	}
	if t.Quality != nil {
		g := t.Quality.Grid
		lines = append(lines, textLine{label: "time", text: fmt.Sprintf("%v to %v, every %s", g.Start, g.Last(), data.FormatDuration(g.Step))})
	}
	if t.DecidedIn != "" {
		lines = append(lines, textLine{label: "status", text: fmt.Sprintf("%v, by %s", t.Status, t.DecidedIn)})
	}
	for _, a := range s.list().attributes {
		if text := a.Text(t); text != "" && a.Name != "why" && a.Name != "used" {
			if a.Help != "" {
				text = fmt.Sprintf("%-9s %s", text, "· "+a.Help)
			}
			lines = append(lines, textLine{label: a.Name, text: text})
		}
	}
	m.popup = &textPopup{title: s.describeSubject(m, t), lines: lines}
}
