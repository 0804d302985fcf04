package tui

import (
	"fmt"
	"slices"

	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform/analysis"
	"github.com/etd-explorer/etd/tui/canvas"
	"github.com/etd-explorer/etd/tui/plot"
	"github.com/etd-explorer/etd/tui/table"
)

func (s *analyseScreen) draw(m *model, area canvas.Area) {
	const listWidth, widthForList = 30, 120
	if area.W >= widthForList {
		s.drawList(m, area.Sub(0, 0, listWidth, area.H).Box("Analyses", false))
		area = area.From(listWidth)
	}
	_, homes := s.homes(m)
	inside := area.Box(homes+" › "+s.analysis().Title, true)
	r := s.shown()
	switch {
	case s.result.pending:
		area.Caption(themes.Focus, fmt.Sprintf("working %d%%", s.result.percent()))
	case s.result.err != nil:
		drawMessage(inside, themes.Warning, s.result.err.Error())
		return
	case r != nil:
		area.Caption(themes.Muted, r.From[:len("2006-01-02")]+" to "+r.To[:len("2006-01-02")])
	}
	if r == nil {
		drawMessage(inside, themes.Muted, s.analysis().Help+"…")
		return
	}
	rest := drawFindings(inside, r)
	t := s.shownTable()
	tableRows := min(max(t.Len(), 1)+1, rest.H/3)
	switch s.layout {
	case plotOnly:
		tableRows = 0
	case tableOnly:
		tableRows = rest.H
	}
	upper, lower := rest.SplitAtRow(rest.H - tableRows)
	const fewestRows = 7
	figures := r.Figures
	if upper.H < fewestRows*len(figures) {
		figures = figures[s.part%len(figures):][:1]
	}
	for i := 0; i < len(figures) && upper.H > 0; i++ {
		plot.DrawFigure(upper.Sub(0, i*(upper.H/len(figures)), upper.W, upper.H/len(figures)), &figures[i])
	}
	if tableRows > 0 {
		s.table.Move(0, t.Len())
		s.table.Draw(lower, resultColumns(t), t.Len(), true)
		m.onTableMouse(lower, &s.table, t.Len(), func(row int) { s.table.Cursor = row }, s.enter)
		position := fmt.Sprintf(" %s: %d of %d ", t.Name, min(s.table.Cursor+1, t.Len()), t.Len())
		area.Sub(2, area.H-1, area.W-4, 1).Print(themes.Muted, position)
	}
}

func (s *analyseScreen) drawList(m *model, area canvas.Area) {
	all := analysis.All()
	list := table.Table{Cursor: s.at}
	list.Draw(area, []table.Column{{Title: "n and N step", Width: area.W - 2, Text: func(row int) (string, themes.Role) { return all[row].Title, themes.Text }}}, len(all), true)
	m.onTableMouse(area, &list, len(all), s.show, nil)
}

// drawFindings draws the lines above the plot, and returns the room that is left.
func drawFindings(area canvas.Area, r *analysis.Result) canvas.Area {
	y := 0
	write := func(role themes.Role, text string, most int) {
		for i, line := range canvas.Wrap(text, area.W-2) {
			if i < most && line != "" {
				area.Row(y).Pad().Print(role, line)
				y++
			}
		}
	}
	write(themes.Heading, r.Subject, 1)
	write(themes.Muted, r.Basis(), 2)
	write(themes.Text, r.Headline(), 2)
	if len(r.Notes) > 0 {
		area.Row(y).Pad().Print(themes.Key, "i ").Print(themes.Warning, fmt.Sprintf("note 1 of %d: %s", len(r.Notes), r.Notes[0]))
		y++
	}
	_, rest := area.SplitAtRow(y)
	return rest
}

func resultColumns(t *analysis.Table) (columns []table.Column) {
	const measured = 200 // rows that set a column's width
	for i, column := range t.Columns() {
		width := canvas.Width(column.Name)
		for row := range min(t.Len(), measured) {
			width = max(width, canvas.Width(t.Text(i, row)))
		}
		columns = append(columns, table.Column{Title: column.Name, Width: width, Right: column.Kind != store.Text,
			Text: func(row int) (string, themes.Role) { return t.Text(i, row), themes.Text }})
	}
	// Files have the share imputed last. On a narrow screen it must stay beside its peak.
	titled := func(titles ...string) int {
		return slices.IndexFunc(columns, func(c table.Column) bool { return slices.Contains(titles, c.Title) })
	}
	if imputed, peak := titled(analysis.ImputedColumn), titled("mean", "value"); imputed > peak && peak >= 0 {
		moved := columns[imputed]
		columns = slices.Insert(slices.Delete(columns, imputed, imputed+1), peak+1, moved)
	}
	return columns
}
