package table

import (
	"cmp"

	"github.com/etd-explorer/etd/data/export"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/tui/internal/canvas"
)

// measuredRows set the width of a column. A curve has too many rows to look at all of them for each frame.
const measuredRows = 200

// ColumnsOf returns the columns of a result, each as wide as its texts, and with its numbers to the right.
func ColumnsOf(result *export.ResultTable, roleOf func(row int) themes.Role) []Column {
	columns := make([]Column, len(result.Columns))
	for i, column := range result.Columns {
		title := cmp.Or(column.Heading, column.Name)
		width := canvas.Width(title)
		for row := range min(len(result.Rows), measuredRows) {
			width = max(width, canvas.Width(result.Text(row, i)))
		}
		text := func(row int) (string, themes.Role) { return result.Text(row, i), roleOf(row) }
		columns[i] = Column{Title: title, Width: width, Right: column.Kind != store.Text, Text: text}
	}
	return columns
}
