package imputation

import (
	"fmt"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform/backtest"
	"github.com/etd-explorer/etd/tui/internal/canvas"
	"github.com/etd-explorer/etd/tui/internal/table"
)

const (
	scoreLabelWidth = 20
	// scoreWidth has room for a score, the mark of the best and a space.
	scoreWidth = 6
)

// scoreRow is a row of any of the three panes.
type scoreRow struct {
	label    string
	measures []backtest.Measure
}

// Draw implements [screen.Screen].
func (b *Backtest) Draw(area canvas.Area) {
	title := "Backtest · " + b.at.Title(b.at.OfProject)
	result, ok := b.result.Current()
	v := b.inView()
	switch {
	case b.result.Pending():
		const working = "Hiding measured data in %s, and filling it by each method… %d%%"
		area.Box(title, true).Message(themes.Muted, fmt.Sprintf(working, b.at.Title(true), b.result.Percent()))
		return
	case !ok:
		area.Box(title, true).Message(themes.Warning, b.result.Err().Error())
		return
	case len(v.variables) == 0:
		const nothing = "Nothing was hidden in this home: it is left out, or has too little measured data."
		area.Box(title, true).Message(themes.Muted, nothing+" u shows its project.")
		return
	}

	var variables, lengths, stretches []scoreRow
	for _, row := range v.variables {
		variables = append(variables, scoreRow{label: data.Describe(row.Variable).Label, measures: row.Measures})
	}
	for _, row := range v.lengths {
		label := fmt.Sprintf("%-11s%9s", row.Length, data.Thousands(int64(row.Gaps)))
		lengths = append(lengths, scoreRow{label: label, measures: row.Measures})
	}
	for _, stretch := range v.stretches {
		label := describeStretch(stretch, b.dataset.Audit.WallClock())
		stretches = append(stretches, scoreRow{label: label, measures: stretch.Measures})
	}

	lengthsHeight := min(len(lengths)+linesAroundRows, area.H/3)
	const namesOfMethods = 1 // a second line of heading
	variablesHeight := min(len(variables)+linesAroundRows+namesOfMethods, (area.H-lengthsHeight)*3/5)
	upper, rest := area.SplitAtRow(variablesHeight)
	middle, lower := rest.SplitAtRow(lengthsHeight)

	b.tables[variablesPane].Cursor = v.chosen
	chosen := variables[v.chosen].label
	b.drawPane(variablesPane, upper, title, "Variable", variables)
	b.drawPane(lengthsPane, middle, "By gap length · "+chosen, "Length          Gaps", lengths)
	b.drawPane(stretchesPane, lower, "Some hidden stretches · "+chosen, "Length  Start   Home", stretches)
	upper.Caption(themes.Muted, result.Hidden)
	middle.Caption(themes.Muted, "the best of the three is marked *")
	lower.Caption(themes.Muted, result.Speed)
}

func describeStretch(stretch *backtest.Example, wall data.WallClock) string {
	length := data.FormatDuration(time.Duration(stretch.Grid.Len) * stretch.Grid.Step)
	largestUnit, _, _ := strings.Cut(length, " ")
	return fmt.Sprintf("%-6s %6s %6d", largestUnit, wall.Time(stretch.Grid.Start).Format("2 Jan"), stretch.Household)
}

// drawPane has a column for each measure, with the three methods side by side.
func (b *Backtest) drawPane(pane int, area canvas.Area, title, heading string, rows []scoreRow) {
	labels := table.Plain(themes.Text, func(row int) string { return rows[row].label })
	columns := []table.Column{{Title: heading, Width: scoreLabelWidth, Text: labels}}
	ofOneHome := !b.at.OfProject || pane == stretchesPane
	for i, measure := range b.shown.variables[0].Measures { // every row has the same ones
		if measure.Relative || measure.OfProject && ofOneHome {
			continue
		}
		column := table.Column{
			Title: strings.TrimSpace(measure.Title + " " + measure.Unit),
			Width: backtest.NumMethods*scoreWidth - 1,
			Right: true,
			Draw:  func(row int, cell canvas.Area) { drawScores(cell, rows[row].measures[i]) },
		}
		if pane == variablesPane {
			column.Subtitle = "lin  etd  analog"
		}
		columns = append(columns, column)
	}

	t := &b.tables[pane]
	t.Frozen = 1
	t.Draw(area.Box(title, b.focus == pane), columns, len(rows), b.focus == pane)
	t.OnMouse(area, len(rows), func(row int) { b.choose(pane, row) }, b.enter)
}

func drawScores(cell canvas.Area, measure backtest.Measure) {
	for method, text := range measure.Short {
		role := themes.Text
		if method == measure.Best {
			text = "*" + text
			role = themes.Good
		}
		cell.Sub(method*scoreWidth, 0, scoreWidth-1, 1).PrintRight(role, text)
	}
}
