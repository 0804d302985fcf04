package browse

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/tui/internal/canvas"
	"github.com/etd-explorer/etd/tui/internal/meters"
	"github.com/etd-explorer/etd/tui/internal/plot"
	"github.com/etd-explorer/etd/tui/internal/selection"
	"github.com/etd-explorer/etd/tui/internal/table"
)

// The widths from which a pane has room for more columns.
const (
	wideForProjects = 140
	wideForHomes    = 100
	wideForMeters   = 110
)

// Draw implements [screen.Screen].
func (s *Screen) Draw(area canvas.Area) {
	const (
		linesAroundMeters = 4 // two borders, the heading and a line of reasons
		fewestLowerLines  = 9 // four meters, below two lines of reasons
	)
	allMeters := len(meters.Present(s.dataset.Whole())) + linesAroundMeters
	lowerHeight := max(min(allMeters, area.H*2/5), min(fewestLowerLines, area.H/2))
	upper, lower := area.SplitAtRow(area.H - lowerHeight)

	const (
		narrowProjects = 23
		wideProjects   = 30 // with the score
	)
	projectsWidth := narrowProjects
	if s.focus == projectsPane || area.W >= wideForProjects {
		projectsWidth = wideProjects
	}
	left, right := upper.SplitAtColumn(projectsWidth)

	s.drawProjects(left)
	s.drawHomes(right)
	s.drawMeters(lower)
}

// drawTable draws a pane's table with its cursor on the selection. Open is for a second click, and may be nil.
func (s *Screen) drawTable(pane int, box, inside canvas.Area, columns []table.Column, rows int, open func()) {
	t := &s.tables[pane]
	t.Cursor = s.cursor(pane)
	t.Draw(inside, columns, rows, s.focus == pane)
	t.OnMouse(box, rows, func(row int) { s.choose(pane, row) }, open)
}

func (s *Screen) drawProjects(area canvas.Area) {
	list := &s.at.Projects
	var columns []table.Column
	for _, name := range columnOrder(list, projectName, "homes", "imputed", "score") {
		column := listColumn(list, name, s.projectAt)
		// The row of all projects is not in the list, and has the longest sums.
		if list.Attributes.Find(name).IsMeasure {
			sum, _ := column.Text(0)
			column.Width = max(column.Width, canvas.Width(sum))
		}
		columns = append(columns, column)
	}
	id := columns[0].Text
	columns[0].Text = func(row int) (string, themes.Role) {
		text, role := id(row)
		if row == 0 {
			return "all", role
		}
		return cmp.Or(text, "none"), role
	}
	inside := area.Box("Projects", s.focus == projectsPane)
	area.Caption(themes.Warning, filterCaption(list))
	s.drawTable(projectsPane, area, inside, columns, len(list.Rows)+1, nil)
}

func (s *Screen) drawHomes(area canvas.Area) {
	list := &s.at.Homes
	inside := area.Box(s.at.ListTitle()+" · "+data.Count(list.Total(), "home"), s.focus == homesPane)
	area.Caption(themes.Warning, filterCaption(list))
	if len(list.Rows) == 0 {
		inside.Message(themes.Muted, "No home to list. esc clears a filter.")
		return
	}
	s.drawTable(homesPane, area, inside, s.homeColumns(inside.W), len(list.Rows), s.enter)
}

// homeColumns gives the reasons all the room that is left. In a wide pane, they share it with the coverage.
func (s *Screen) homeColumns(width int) (columns []table.Column) {
	const narrowestReasons = 12
	list := &s.at.Homes
	wide := width >= wideForHomes
	first := []string{homeName, usedName, "score", "imputed", reasonsName}
	if wide {
		first = []string{
			homeName, projectName, usedName, "score", "imputed", "imputed_energy", "missing", "longest_gap", reasonsName,
		}
	}
	for _, name := range columnOrder(list, first...) {
		column := listColumn(list, name, func(row int) *audit.Triage { return list.Rows[row] })
		if name == reasonsName && name != list.SortBy {
			column.Width = max(table.Room(columns, width), narrowestReasons)
			if wide && s.at.Extent().Len > 0 {
				span := plot.Span{Extent: s.at.Extent(), Width: column.Width * 2 / 5, Wall: s.dataset.Audit.WallClock()}
				strip := stripColumn(span, func(row int) (*audit.Quality, []data.Meter) {
					return list.Rows[row].Quality, data.Meters()
				})
				columns = append(columns, strip)
				column.Width -= strip.Width + 1
			}
		}
		columns = append(columns, column)
	}
	return columns
}

func (s *Screen) drawMeters(area canvas.Area) {
	const mostLinesOfRemark = 2
	subject := s.subject()
	inside := area.Box(s.describe(subject), s.focus == metersPane)
	if subject.Assessed == 0 && len(subject.Reasons) > 0 {
		inside.Pad().Paragraph(themes.Error, strings.Join(subject.Reasons, "; "))
		return
	}
	remark, role := s.remark(subject)
	lines := canvas.Wrap(remark, inside.Pad().Pad().W)
	above, below := inside.SplitAtRow(min(len(lines), mostLinesOfRemark))
	above.Pad().Pad().Paragraph(role, remark)

	rows := meters.Of(subject)
	if len(rows.Meters) == 0 {
		return
	}
	columns := meterColumns(subject, rows, s.dataset.Audit.WallClock(), inside.W)
	s.drawTable(metersPane, area, below, columns, len(rows.Meters), s.enter)

	cursor := s.tables[metersPane].Cursor
	caption := fmt.Sprintf("%d of %s", cursor+1, data.Count(len(rows.Meters), "meter"))
	if inside.W >= wideForMeters {
		border := area.Sub(3, area.H-1, area.W-6, 1)
		plot.DrawLegend(border.Print(themes.Text, " "))
	} else {
		caption = rows.Meters[cursor].String() + " · " + caption // no column has the Dutch name

		// The line of the tabs may have no room for the zone.
		area.LeftCaption(themes.Muted, s.dataset.Audit.WallClock().String())
	}
	area.Caption(themes.Muted, caption)
}

// remark is the effect of a decision on the subject, or else what stands out in it.
func (s *Screen) remark(subject *audit.Triage) (string, themes.Role) {
	switch {
	case s.focus != projectsPane && s.decisions.IsLastOn(subject.ID):
		return s.decisions.Headline(), themes.Text
	case subject.Assessed == 0 && s.dataset.Unassessed() > 0:
		return "assessing…", themes.Muted
	case subject.Assessed > 0 && len(subject.Reasons) == 0:
		return "nothing stands out", themes.Good
	}
	return strings.Join(subject.Reasons, "; "), themes.Warning
}

func (s *Screen) describe(subject *audit.Triage) string {
	if s.focus == projectsPane {
		return s.at.ListTitle() + " · summed over " + data.Count(subject.Homes, "included home")
	}
	if len(s.at.Homes.Rows) == 0 {
		return ""
	}
	parts := []string{selection.HomeName(subject.ID), strings.ToLower(selection.ProjectName(subject.Project))}
	if subject.Status != data.Included {
		parts = append(parts, subject.Status.String())
	} else if subject.Preview {
		parts = append(parts, "preview")
	}
	if area := subject.Metadata[data.FloorArea]; area != "" {
		parts = append(parts, area+" m2")
	}
	if subject.Note != "" {
		parts = append(parts, subject.Note)
	}
	return strings.Join(parts, " · ")
}
