package history

import (
	"cmp"

	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform/runs"
	"github.com/etd-explorer/etd/tui/internal/canvas"
	"github.com/etd-explorer/etd/tui/internal/table"
)

// The widths of the columns of facts.
const (
	sectionWidth = 8
	widestName   = 40
	widestValue  = 48
	changeWidth  = 7
)

// Draw implements [screen.Screen].
func (p *Panel) Draw(area canvas.Area) {
	list := p.list.Last()
	err := p.list.Err()
	if len(list.records) == 0 {
		inside := area.Box("Runs", true)
		switch {
		case err != nil:
			inside.Message(themes.Error, err.Error())
		case p.list.Pending():
			inside.Message(themes.Muted, "Reading…")
		default:
			inside.Message(themes.Muted, "No run has been recorded. r runs the pipeline.")
		}
		return
	}

	const linesAroundRows = 3
	upper, lower := area.SplitAtRow(min(len(list.records)+linesAroundRows, area.H*2/5))
	p.drawPane(runsPane, upper, "Runs", p.runColumns(list), len(list.records))
	if err != nil {
		upper.Caption(themes.Error, err.Error())
	}
	if changes := p.changes(); changes != nil {
		p.drawChanges(lower, changes)
		return
	}
	p.drawFacts(lower)
}

func (p *Panel) runColumns(list runList) []table.Column {
	return widened(table.ColumnsOf(list.table, func(row int) themes.Role { return p.roleOf(list.records[row]) }))
}

func widened(columns []table.Column) []table.Column {
	for i := range columns {
		columns[i].Width++ // dates and times with only one space between them read as one
	}
	return columns
}

func (p *Panel) roleOf(record *runs.Record) themes.Role {
	switch {
	case record.ID() == p.marked:
		return themes.Focus
	case record.Outcome == runs.Rejected:
		return themes.Warning
	case record.Outcome == runs.Failed:
		return themes.Error
	case record.Outcome == runs.Cancelled:
		return themes.Muted
	}
	return themes.Text
}

func (p *Panel) drawFacts(area canvas.Area) {
	compared := p.compared()
	facts := p.facts()
	var columns []table.Column
	add := func(title string, width int, role themes.Role, text func(runs.Line) string) {
		cell := table.Plain(role, func(row int) string { return text(facts[row]) })
		columns = append(columns, table.Column{Title: title, Width: width, Text: cell})
	}

	add("", sectionWidth, themes.Muted, func(fact runs.Line) string { return fact.Section })
	add("Fact", min(area.W*5/16, widestName), themes.Text, func(fact runs.Line) string { return fact.Name })
	const (
		borders = 2
		gaps    = 2
	)
	room := table.Room(columns, area.W-borders) - changeWidth - gaps
	valueWidth := min(room/len(compared), widestValue)
	for i, record := range compared {
		add(record.ID(), valueWidth, themes.Text, func(fact runs.Line) string { return cmp.Or(fact.Values[i], "-") })
	}

	title := "Run " + compared[0].ID()
	if len(compared) > 1 {
		add("Change", changeWidth, themes.Focus, func(fact runs.Line) string { return fact.Change })
		title = "What differs from run " + compared[0].ID()
		if p.allFacts {
			title = "All facts beside run " + compared[0].ID()
		}
	}
	p.drawPane(factsPane, area, title, columns, len(facts))
}

func (p *Panel) drawPane(pane int, area canvas.Area, title string, columns []table.Column, rows int) {
	t := &p.tables[pane]
	t.Frozen = 1
	t.Draw(area.Box(title, p.focus == pane), columns, rows, p.focus == pane)
	choose := func(row int) {
		p.focus = pane
		t.Cursor = row
	}
	t.OnMouse(area, rows, choose, p.showFact)
}
