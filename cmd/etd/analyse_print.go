package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/export"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform/analysis"
	"github.com/etd-explorer/etd/tui"
)

func printHeading(out io.Writer, result *analysis.Result, ascii bool) {
	lines := []string{result.Caption, result.RestsOn, result.Extent(), result.Answer}
	if corrections := result.CorrectionLines(); len(corrections) > 0 {
		lines = append(lines, "corrections: "+summarise(corrections))
	}
	printRemarks(out, lines, result.Notes, ascii)
}

// printRemarks prints the lines above a picture, and then its notes.
func printRemarks(out io.Writer, lines, notes []string, ascii bool) {
	for _, note := range notes {
		lines = append(lines, "note: "+note)
	}
	for _, line := range lines {
		if ascii {
			line = strings.Map(themes.ASCII, line)
		}
		printLines(out, "", line)
	}
}

func plotWidth(out io.Writer) int {
	const (
		widest      = 120
		widthInPipe = 100
	)
	if columns := terminalWidth(out); columns > 0 {
		return min(columns-1, widest) // some terminals wrap a line that fills them
	}
	return widthInPipe
}

func printFigures(out io.Writer, config tui.Config, figures []analysis.Figure) {
	const height = 16
	width := plotWidth(out)
	for i := range figures {
		fmt.Fprintf(out, "\n%s\n", tui.Figure(out, config, &figures[i], width, height))
	}
}

// printRows prints every row, except of a long curve. That it thins out evenly, and says so.
func printRows(out io.Writer, table *analysis.Table) error {
	const mostRows = 40
	all := table.Rows
	if !table.IsCurve || len(all) <= mostRows {
		return table.Print(out)
	}
	every := (len(all) + mostRows - 1) / mostRows
	thinned := *table.ResultTable
	thinned.Rows = nil
	for row := 0; row < len(all); row += every {
		thinned.Rows = append(thinned.Rows, all[row])
	}
	printLine(out, "one in %d of the %s is shown; --out and --json give all", every, data.Count(len(all), "row"))
	return thinned.Print(out)
}

// summarise names a few corrections, so that they do not push the answer off the screen.
func summarise(corrections []string) string {
	const named = 5
	if len(corrections) <= named {
		return strings.Join(corrections, "; ")
	}
	more := len(corrections) - named
	return fmt.Sprintf("%s; and %d more, which --json lists", strings.Join(corrections[:named], "; "), more)
}

// printGroups gives a few groups a column each, since they have more facts than a line has room for.
func printGroups(out io.Writer, groups *analysis.Table) error {
	const mostColumns = 6
	if len(groups.Rows) > mostColumns {
		return groups.Print(out)
	}
	textsOf := func(column int) []string {
		texts := []string{groups.Columns[column].Name}
		for row := range groups.Rows {
			texts = append(texts, groups.Text(row, column))
		}
		return texts
	}
	turned := export.NewResultTable(groups.Name, textsOf(0)...)
	// The last column has the remarks, which are among the notes.
	for column := 1; column < len(groups.Columns)-1; column++ {
		var cells []any
		for _, text := range textsOf(column) {
			cells = append(cells, text)
		}
		turned.Add(cells...)
	}
	return turned.Print(out)
}
