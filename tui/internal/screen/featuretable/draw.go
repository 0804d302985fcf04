package featuretable

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/tui/internal/canvas"
	"github.com/etd-explorer/etd/tui/internal/plot"
	"github.com/etd-explorer/etd/tui/internal/table"
	"github.com/etd-explorer/etd/tui/internal/timeline"
)

const (
	stampWidth  = len("2006-01-02 15:04")
	numberWidth = 8
	widestTitle = 32
)

// Draw implements [screen.Screen].
func (p *Panel) Draw(area canvas.Area) {
	title := strings.TrimSuffix("Features · "+p.report.Keys[p.key].String(), " · ")
	loaded := p.current()
	switch {
	case p.loaded.Pending():
		area.Box(title, true).Message(themes.Muted, "loading…")
		return
	case p.loaded.Err() != nil:
		area.Box(title, true).Message(themes.Error, p.loaded.Err().Error())
		return
	case loaded == nil || len(loaded.Columns) == 0:
		area.Box(title, true).Message(themes.Muted, "It has no rows in this period. ] goes to the next.")
		return
	}
	p.column = wrap(p.column, len(loaded.Columns))
	upper, lower := area.SplitAtRow(area.H * 3 / 5)
	p.drawPlot(upper.Box(title+" › "+loaded.Columns[p.column].Name, true), loaded)
	upper.Caption(themes.Muted, fmt.Sprintf("key %d of %d · %v", p.key+1, len(p.report.Keys), p.wall()))
	p.drawRows(lower, loaded)
}

func (p *Panel) drawPlot(area canvas.Area, loaded *keyFrame) {
	column := loaded.Columns[p.column]
	scale := p.axis.Scale()
	if !column.IsNumber() {
		area.Message(themes.Muted, column.Name+" holds "+column.Kind.String()+", which the rows below show.")
		return
	}
	edges := append(data.PerPeriod(scale.Periods, data.Grid.Stamps), scale.Periods.End())
	inTable := column.Within(loaded.Rows[0], loaded.Rows[len(loaded.Rows)-1]+1)
	means := frame.Binning{Edges: edges}.Bin(inTable, frame.Mean)[0]

	field, below := area.SplitAtRow(area.H - 1)
	chart := plot.Chart{Scale: scale, Values: means, Cursor: p.window.Cursor}
	chart.Draw(field)
	p.axis.OnMouse(field.From(plot.Gutter), scale, timeline.Pointing{})

	at := scale.Periods.Row(p.window.Cursor)
	if at < 0 || at >= len(means) {
		return
	}
	when := scale.Describe(scale.PeriodAt(p.window.Cursor))
	what := data.Amount(means[at])
	if scale.Periods.Step > loaded.grid.Step {
		what = "mean " + what
	}
	plot.DrawReadout(below, plot.Gutter+scale.Column(p.window.Cursor), when, what)
}

func (p *Panel) drawRows(area canvas.Area, loaded *keyFrame) {
	inside := area.Box("", false)
	columns := p.columns(loaded)
	p.scrollToColumn(columns, inside.W)
	after, _ := slices.BinarySearch(loaded.Rows, p.window.Cursor+1)
	p.rows.Cursor = max(after-1, 0)
	p.rows.Draw(inside, columns, len(loaded.Rows), true)
	p.rows.OnMouse(area, len(loaded.Rows), func(row int) { p.move(row - p.rows.Cursor) }, nil)

	row := data.Thousands(int64(p.rows.Cursor + 1))
	rows := data.Thousands(int64(len(loaded.Rows)))
	position := fmt.Sprintf("row %s of %s · column %d of %d", row, rows, p.column+1, len(loaded.Columns))
	area.Caption(themes.Muted, position+" · as stored, in UTC")
}

// scrollToColumn scrolls as little as it takes to have the plotted column in view.
func (p *Panel) scrollToColumn(columns []table.Column, width int) {
	p.rows.Scroll = min(p.rows.Scroll, p.column)
	for {
		inView, _ := p.rows.InView(columns, width)
		if slices.Contains(inView, p.rows.Frozen+p.column) {
			return
		}
		p.rows.Scroll++
	}
}

func (p *Panel) columns(loaded *keyFrame) []table.Column {
	stamps := table.Plain(themes.Muted, func(row int) string { return loaded.Rows[row].String() })
	columns := []table.Column{{Title: loaded.Time, Width: stampWidth, Text: stamps}}
	for i, column := range loaded.Columns {
		role := themes.Text
		if i == p.column {
			role = themes.Focus
		}
		narrowest := stampWidth
		if column.IsNumber() {
			narrowest = numberWidth
		}
		columns = append(columns, table.Column{
			Title: column.Name,
			Width: max(min(canvas.Width(column.Name), widestTitle), narrowest),
			Right: column.IsNumber(),
			Text:  table.Plain(role, func(row int) string { return cellText(column.Kind, loaded.stored[i], row) }),
		})
	}
	return columns
}

func cellText(kind store.Kind, stored *store.Column, row int) string {
	switch {
	case kind == store.Float:
		return data.Amount(stored.Floats()[row])
	case kind == store.Time && !stored.IsNull(row):
		return stored.Stamps()[row].String()
	}
	return cmp.Or(stored.Text(row), "-")
}
