package browse

import (
	"fmt"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/tui/internal/canvas"
	"github.com/etd-explorer/etd/tui/internal/meters"
	"github.com/etd-explorer/etd/tui/internal/plot"
	"github.com/etd-explorer/etd/tui/internal/selection"
	"github.com/etd-explorer/etd/tui/internal/table"
)

// The attributes that are drawn in a way of their own.
const (
	homeName    = "house"
	projectName = "project"
	usedName    = "used"
	reasonsName = "why"
)

const (
	// widestColumn keeps one long note from pushing the other columns out of view.
	widestColumn = 28
	// widestStrip is about four days a column for a year. More only makes the eye travel.
	widestStrip = 96
	totalWidth  = len("9,999,999")
)

// columnOrder starts with some attributes, and has the one sorted on right after the first.
func columnOrder(list *selection.List, first ...string) []string {
	names := first
	if !slices.Contains(names, list.SortBy) && list.SortBy != audit.ScoreAttribute {
		names = slices.Insert(names, 1, list.SortBy)
	}
	for _, attribute := range list.Attributes {
		if !slices.Contains(names, attribute.Name) {
			names = append(names, attribute.Name)
		}
	}
	return names
}

// listColumn shows an attribute of each row.
func listColumn(list *selection.List, name string, triageAt func(row int) *audit.Triage) table.Column {
	attribute := list.Attributes.Find(name)
	title := attribute.Title
	switch {
	case name == list.SortBy && list.Ascending:
		title += "▲"
	case name == list.SortBy:
		title += "▼"
	}
	cell := func(row int) (string, themes.Role) {
		t := triageAt(row)
		text := attribute.Text(t)
		isLeftOut := t.Quality != nil && t.Status != data.Included
		isNothing := attribute.IsMeasure && (text == "0" || text == "0%" || text == "-")
		switch {
		case isLeftOut || isNothing:
			return text, themes.Muted
		case name == audit.ScoreAttribute && t.Score >= audit.PoorScore:
			return text, themes.Warning
		}
		return text, themes.Text
	}
	return table.Column{
		Title: title,
		Width: max(canvas.Width(title), min(list.Width(name), widestColumn)),
		Right: attribute.IsMeasure || name == homeName || name == projectName,
		Text:  cell,
	}
}

// filterCaption counts the rows, and names the filter.
func filterCaption(list *selection.List) string {
	if list.Filter() == "" {
		return ""
	}
	return fmt.Sprintf("%d of %d: %s", len(list.Rows), list.Total(), list.Filter())
}

func meterColumns(subject *audit.Triage, rows meters.Rows, wall data.WallClock, width int) []table.Column {
	total := rows.Number("Total", totalWidth, func(q *audit.MeterQuality) string { return data.Amount(q.Total) })
	columns := append(rows.Names(width >= wideForMeters), total, rows.Unit(), rows.Imputed(), rows.Missing())
	if subject.Quality == nil {
		return columns
	}
	span := plot.Span{Extent: subject.Quality.Grid, Width: min(table.Room(columns, width), widestStrip), Wall: wall}
	return append(columns, stripColumn(span, func(row int) (*audit.Quality, []data.Meter) {
		return subject.Quality, rows.Meters[row : row+1]
	}))
}

// stripColumn shows, for each row, the coverage of some meters of a home over an extent.
func stripColumn(span plot.Span, of func(row int) (*audit.Quality, []data.Meter)) table.Column {
	scale := plot.Fit(span)
	draw := func(row int, cell canvas.Area) {
		quality, shown := of(row)
		if quality == nil {
			return
		}
		cells := data.PerPeriod(scale.Periods, func(run data.Grid) []audit.Cell {
			// A stamp ends its step, so a period's rows are stamped a step later.
			run.Start = run.Start.Add(quality.Grid.Step)
			cells := make([]audit.Cell, run.Len)
			for _, meter := range shown {
				quality.AddStrip(cells, run, meter)
			}
			return cells
		})
		plot.DrawStrip(cell, cells, scale)
	}
	return table.Column{Width: span.Width, Heading: func(cell canvas.Area) { plot.DrawLabels(cell, scale) }, Draw: draw}
}
