package analyse

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/etd-explorer/etd/data/export"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform/analysis"
	"github.com/etd-explorer/etd/tui/internal/canvas"
	"github.com/etd-explorer/etd/tui/internal/plot"
	"github.com/etd-explorer/etd/tui/internal/table"
)

const (
	// From wideForList on, the screen has room for the list of analyses beside the one shown.
	wideForList = 120
	listWidth   = 30
	// fewestLinesOfFigure is what a legend, an axis and a line that can be read take.
	fewestLinesOfFigure = 10
)

// Draw implements [screen.Screen].
func (s *Screen) Draw(area canvas.Area) {
	if area.W >= wideForList {
		var list canvas.Area
		list, area = area.SplitAtColumn(listWidth)
		s.drawList(list.Box("Analyses", false))
	}
	inside := area.Box(s.subject()+" › "+s.analysis().Title, true)
	result := s.shown()
	switch {
	case s.result.Pending():
		area.Caption(themes.Focus, fmt.Sprintf("working %d%%", s.result.Percent()))
	case errors.Is(s.result.Err(), analysis.ErrNoRates):
		inside.Message(themes.Warning, "A bill needs the rates of your contract. Press enter to fill them in.")
		return
	case analysis.LacksWeather(s.result.Err()):
		inside.Message(themes.Warning, "This analysis needs the weather of the homes' dates. "+
			"Press enter to download it; etd asks before it sends anything.\n\n"+s.result.Err().Error())
		return
	case s.result.Err() != nil:
		inside.Message(themes.Warning, s.result.Err().Error())
		return
	case result != nil:
		area.Caption(themes.Muted, datesOf(result))
	}
	if result == nil {
		inside.Message(themes.Muted, s.analysis().Help+"…")
		return
	}

	if isEmpty(result) {
		drawWhyEmpty(inside.Pad(), result)
		return
	}
	rest := drawFindings(inside, result)
	if result.LacksWeather {
		rest = drawLine(rest, themes.Key, "the normal year needs more weather; press : and choose 'download the weather'")
	}
	for _, reason := range s.analysis().Refused(s.choices) {
		rest = drawLine(rest, themes.Warning, "not applied: "+reason)
	}
	figures, aboutPin := s.againstPin(result)
	if aboutPin != "" {
		rest = drawLine(rest, themes.Muted, aboutPin)
	}
	t := s.shownTable()
	upper, lower := rest.SplitAtRow(rest.H - s.linesOfTable(len(t.Rows), rest.H))
	s.drawFigures(upper, figures)
	if lower.H > 0 {
		s.table.Draw(lower, columnsOf(t.ResultTable), len(t.Rows), true)
		s.table.OnMouse(lower, len(t.Rows), func(row int) { s.table.Cursor = row }, s.enter)
		area.LeftCaption(themes.Muted, fmt.Sprintf("%s: %d of %d", t.Name, min(s.table.Cursor+1, len(t.Rows)), len(t.Rows)))
	}
}

func isEmpty(result *analysis.Result) bool {
	hasRows := func(t *analysis.Table) bool { return len(t.Rows) > 0 }
	hasPoints := func(f analysis.Figure) bool {
		return slices.ContainsFunc(f.Lines, func(line analysis.Line) bool { return len(line.Y) > 0 })
	}
	return !slices.ContainsFunc(result.Tables, hasRows) && !slices.ContainsFunc(result.Figures, hasPoints)
}

// drawWhyEmpty gives the room of a bare axis to the notes, which say what is lacking.
func drawWhyEmpty(area canvas.Area, result *analysis.Result) {
	area = area.Paragraph(themes.Muted, result.RestsOn).Paragraph(themes.Text, result.Answer)
	for _, note := range result.Notes {
		area = area.Paragraph(themes.Warning, "\n"+note)
	}
}

func (s *Screen) subject() string {
	if s.scope == ofCohort {
		return cmp.Or(s.cohort, "All homes")
	}
	return s.at.Title(s.scope == ofProject)
}

func (s *Screen) linesOfTable(rows, room int) int {
	switch s.layout {
	case plotOnly:
		return 0
	case tableOnly:
		return room
	}
	return min(max(rows, 1)+1, room/3)
}

// drawFigures stacks the figures or, if they do not all fit, draws the one that goes with the table.
func (s *Screen) drawFigures(area canvas.Area, figures []analysis.Figure) {
	if area.H == 0 || len(figures) == 0 {
		return
	}
	if area.H < fewestLinesOfFigure*len(figures) {
		plot.DrawFigure(area, &figures[s.part%len(figures)])
		return
	}
	height := area.H / len(figures)
	for i := range figures {
		plot.DrawFigure(area.Sub(0, i*height, area.W, height), &figures[i])
	}
}

// drawList has each question, and under it the analyses that answer it.
func (s *Screen) drawList(area canvas.Area) {
	type line struct {
		text  string
		role  themes.Role
		index int // of the analysis that a click chooses
	}
	var lines []line
	var list table.Table
	all := analysis.All()
	for i, a := range all {
		if i == 0 || a.Question != all[i-1].Question {
			lines = append(lines, line{text: a.Question, role: themes.Muted, index: i})
		}
		if i == s.index {
			list.Cursor = len(lines)
		}
		lines = append(lines, line{text: " " + a.Title, role: themes.Text, index: i})
	}
	text := func(row int) (string, themes.Role) { return lines[row].text, lines[row].role }
	list.Draw(area, []table.Column{{Title: "n and N step", Width: area.W - 2, Text: text}}, len(lines), true)
	area.OnMouse(canvas.Hotspot{
		Wheel: func(_, by int) { s.show(table.Clamp(s.index+by, len(all))) },
		Click: func(_, y int) {
			if row, ok := list.RowAt(y); ok && row < len(lines) {
				s.show(lines[row].index)
			}
		},
	})
}

// drawFindings draws the lines above the plot, and returns the room that is left.
func drawFindings(area canvas.Area, result *analysis.Result) canvas.Area {
	write := func(role themes.Role, text string, mostLines int) {
		if text == "" {
			return
		}
		var own canvas.Area
		own, area = area.SplitAtRow(min(len(canvas.Wrap(text, area.Pad().W)), mostLines))
		own.Pad().Paragraph(role, text)
	}
	write(themes.Heading, result.Subject, 2)
	write(themes.Muted, result.RestsOn, 2)
	write(themes.Text, result.Answer, 2)
	if len(result.Notes) > 0 {
		note := fmt.Sprintf("note 1 of %d: %s", len(result.Notes), result.Notes[0])
		area.Pad().Print(themes.Key, "i ").Print(themes.Warning, note)
		_, area = area.SplitAtRow(1)
	}
	return area
}

// drawLine returns the room that is left.
func drawLine(area canvas.Area, role themes.Role, text string) canvas.Area {
	line, rest := area.SplitAtRow(1)
	line.Pad().Print(role, text)
	return rest
}

func columnsOf(t *export.ResultTable) []table.Column {
	columns := table.ColumnsOf(t, func(int) themes.Role { return themes.Text })

	// Files have the share imputed last. On a narrow screen it must stay beside its peak.
	find := func(titles ...string) int {
		return slices.IndexFunc(columns, func(c table.Column) bool { return slices.Contains(titles, c.Title) })
	}
	imputed := find(analysis.ImputedColumn)
	peak := find("mean", "value")
	if peak >= 0 && imputed > peak {
		moved := columns[imputed]
		columns = slices.Delete(columns, imputed, imputed+1)
		columns = slices.Insert(columns, peak+1, moved)
	}
	return columns
}
