package report

import (
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data/export"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/audit"
)

type pageTable struct {
	Title    string
	Headings []pageCell
	Rows     []pageRow
}

// pageRow has its reasons, which are too long for a column, on a line of their own.
type pageRow struct {
	Cells   []pageCell
	Reasons string
}

type pageCell struct {
	Text    string
	IsWords bool
}

// sentenceColumns are too long to stand beside the others.
var sentenceColumns = []string{"reasons", "reason", "why", "in_words"}

// pageTableOf leaves some columns out. It is nil for a table without rows.
func pageTableOf(table *export.ResultTable, without ...string) *pageTable {
	if len(table.Rows) == 0 {
		return nil
	}
	shown := &pageTable{Title: table.Title, Rows: make([]pageRow, len(table.Rows))}
	for i, column := range table.Columns {
		if slices.Contains(without, column.Name) {
			continue
		}
		if slices.Contains(sentenceColumns, column.Name) {
			for row := range shown.Rows {
				shown.Rows[row].Reasons = table.Text(row, i)
			}
			continue
		}
		isWords := column.Kind == store.Text
		shown.Headings = append(shown.Headings, pageCell{Text: headingOfColumn(column), IsWords: isWords})
		for row := range shown.Rows {
			cell := pageCell{Text: table.Text(row, i), IsWords: isWords}
			shown.Rows[row].Cells = append(shown.Rows[row].Cells, cell)
		}
	}
	return shown
}

var headingWords = strings.NewReplacer("_percent", " %", "kwh", "kWh", "_", " ")

func headingOfColumn(column export.Column) string { return headingWords.Replace(column.Name) }

// addQuality adds the coverage map, and the tables of 'etd summary' without the codes that only etd has a use for.
func (p *page) addQuality(homes []*audit.Triage) {
	p.Coverage = coverageOf(homes)
	for _, table := range audit.Tabulate(homes) {
		if shown := pageTableOf(table, append(columnsOfZeros(table), "type", "source")...); shown != nil {
			p.Tables = append(p.Tables, shown)
		}
	}
}

// columnsOfZeros names the counts of what never happened. Without them the widest tables fit the page.
func columnsOfZeros(table *export.ResultTable) (names []string) {
	for i, column := range table.Columns {
		hasOther := false
		for row := range table.Rows {
			hasOther = hasOther || table.Text(row, i) != "0"
		}
		if !hasOther && i > 0 {
			names = append(names, column.Name)
		}
	}
	return names
}
