package history

import (
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform/runs"
	"github.com/etd-explorer/etd/tui/internal/canvas"
	"github.com/etd-explorer/etd/tui/internal/dialog"
	"github.com/etd-explorer/etd/tui/internal/table"
)

// changes returns what the selected import brought, unless the user has asked for its other facts.
func (p *Panel) changes() []runs.Change {
	record := p.selected()
	if record == nil || p.allFacts || p.marked != "" && p.marked != record.ID() {
		return nil
	}
	return record.Changes
}

func (p *Panel) drawChanges(area canvas.Area, changes []runs.Change) {
	record := p.selected()
	title := "Run " + record.ID() + ": what the delivery brought"
	if !record.Succeeded() {
		title = "Run " + record.ID() + ": what the delivery would have brought"
	}
	columns := table.ColumnsOf(runs.ChangeTable(changes), func(row int) themes.Role {
		if kind := changes[row].Kind; kind == runs.Revised || kind == runs.Absent {
			return themes.Warning
		}
		return themes.Text
	})
	p.drawPane(factsPane, area, title, widened(columns), len(changes))
}

// showChange also lists the periods, which the table only counts.
func (p *Panel) showChange(change runs.Change) {
	var lines []dialog.Line
	for _, text := range runs.ChangeLines([]runs.Change{change}, nil) {
		lines = append(lines, dialog.Line{Text: text})
	}
	for _, period := range change.Periods {
		lines = append(lines, dialog.Line{Text: period.From + " to " + period.To})
	}
	p.dialogs.Show("Import "+p.selected().ID(), lines...)
}
