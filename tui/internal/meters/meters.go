// Package meters has the table columns that describe the meters of a home or a project.
package meters

import (
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/tui/internal/table"
)

// The widths of the longest English label and the longest Dutch name, and of a share such as "100.0%" under its title.
const (
	labelWidth = 19
	nameWidth  = 31
	shareWidth = 7
	unitWidth  = len("kWh")
)

// Present lists the meters that a home or a project has.
func Present(of *audit.Triage) []data.Meter {
	return slices.DeleteFunc(data.Meters(), func(meter data.Meter) bool { return !of.Meters[meter].Present })
}

// Rows are the rows of a table: one for each meter that is present.
type Rows struct {
	Meters []data.Meter
	triage *audit.Triage
}

// Of returns the rows for a home or a project.
func Of(triage *audit.Triage) Rows { return Rows{Meters: Present(triage), triage: triage} }

// RowOf returns the row of a meter, or the first if it is not present.
func (r Rows) RowOf(meter data.Meter) int { return max(slices.Index(r.Meters, meter), 0) }

// Names gives the English label, and the Dutch name too where a pane is wide.
func (r Rows) Names(wide bool) []table.Column {
	label := func(row int) string { return r.Meters[row].Label() }
	name := func(row int) string { return r.Meters[row].String() }
	columns := []table.Column{{Title: "Meter", Width: labelWidth, Text: table.Plain(themes.Text, label)}}
	if wide {
		columns = append(columns, table.Column{Width: nameWidth, Text: table.Plain(themes.Muted, name)})
	}
	return columns
}

// Unit gives the unit of each meter's amounts.
func (r Rows) Unit() table.Column {
	unit := func(row int) string { return r.Meters[row].Unit() }
	return table.Column{Width: unitWidth, Text: table.Plain(themes.Muted, unit)}
}

// Number gives a number for each meter. A zero is muted, so that the others stand out.
func (r Rows) Number(title string, width int, text func(*audit.MeterQuality) string) table.Column {
	cell := func(row int) (string, themes.Role) {
		value := text(&r.triage.Meters[r.Meters[row]])
		if value == "0" || value == "0%" {
			return value, themes.Muted
		}
		return value, themes.Text
	}
	return table.Column{Title: title, Width: max(width, len(title)), Right: true, Text: cell}
}

// Imputed gives the share of the rows that was filled.
func (r Rows) Imputed() table.Column {
	return r.Number("Imputed", shareWidth, func(q *audit.MeterQuality) string { return data.Percent(q.Share()) })
}

// Missing gives the share of the rows that is still null.
func (r Rows) Missing() table.Column {
	return r.Number("Missing", shareWidth, func(q *audit.MeterQuality) string {
		return data.Percent(float64(q.StillMissing) / float64(q.Rows))
	})
}
