package imputation

import (
	"fmt"
	"strconv"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/tui/internal/canvas"
	"github.com/etd-explorer/etd/tui/internal/meters"
	"github.com/etd-explorer/etd/tui/internal/table"
)

const (
	// linesAroundRows are the two borders and the heading of a table in a box.
	linesAroundRows = 3
	// wideForNames is the width from which the meters have room for their Dutch names too.
	wideForNames = 150
)

// Draw implements [screen.Screen].
func (s *Summary) Draw(area canvas.Area) {
	subject := s.at.Subject()
	meter := s.at.Meter()
	rows := meters.Of(subject)

	const fewestMeterRows = 2 // room for a message in their place
	talliesHeight := min(len(audit.GapLengths)+linesAroundRows, area.H*2/5)
	metersHeight := min(max(len(rows.Meters), fewestMeterRows)+linesAroundRows, (area.H-talliesHeight)/2)
	top, rest := area.SplitAtRow(metersHeight)
	middle, bottom := rest.SplitAtRow(talliesHeight)
	left, right := middle.SplitAtColumn(middle.W * 11 / 20) // methods have longer names than lengths

	byMethod, byLength := subject.Tallies(meter)
	s.drawMeters(top, subject, rows)
	drawTallies(left, "By method", byMethod)
	drawTallies(right, "By gap length", byLength)
	s.drawGaps(bottom, meter, subject.Meters[meter].Present)
}

func (s *Summary) title(subject *audit.Triage) string {
	title := s.at.Title(s.at.OfProject)
	if s.at.OfProject {
		title += fmt.Sprintf(" · summed over %d of %s", subject.Assessed, data.Count(subject.Homes, "included home"))
	}
	if subject.Preview {
		title += " · preview"
	}
	return title
}

func (s *Summary) drawMeters(area canvas.Area, subject *audit.Triage, rows meters.Rows) {
	inside := area.Box(s.title(subject), s.focus == metersPane)
	switch {
	case len(rows.Meters) == 0 && len(subject.Reasons) > 0:
		inside.Message(themes.Muted, subject.Reasons[0])
		return
	case len(rows.Meters) == 0:
		inside.Message(themes.Muted, "assessing…")
		return
	}
	t := &s.tables[metersPane]
	t.Frozen = 1
	t.Cursor = rows.RowOf(s.at.Meter())
	t.Draw(inside, meterColumns(rows, inside.W), len(rows.Meters), s.focus == metersPane)
	t.OnMouse(area, len(rows.Meters), func(row int) { s.choose(metersPane, row) }, nil)
	area.Caption(themes.Muted, "added: no readings vouch for it · removed: too much to be true")
}

func meterColumns(rows meters.Rows, width int) []table.Column {
	const (
		countWidth  = 9
		amountWidth = 8
	)
	count := func(title string, of func(*audit.MeterQuality) int) table.Column {
		return rows.Number(title, countWidth, func(q *audit.MeterQuality) string { return data.Thousands(int64(of(q))) })
	}
	amount := func(title string, of func(*audit.MeterQuality) float64) table.Column {
		return rows.Number(title, amountWidth, func(q *audit.MeterQuality) string { return data.Amount(of(q)) })
	}
	return append(rows.Names(width >= wideForNames),
		rows.Imputed(),
		rows.Missing(),
		amount("Total", func(q *audit.MeterQuality) float64 { return q.Total }),
		amount("Added", func(q *audit.MeterQuality) float64 { return q.Added }),
		amount("Removed", func(q *audit.MeterQuality) float64 { return q.Removed }),
		rows.Unit(),
		amount("Meter range", func(q *audit.MeterQuality) float64 { return q.Range }),
		amount("Deviation", func(q *audit.MeterQuality) float64 { return q.Total - q.Range }),
		count("Rows", func(q *audit.MeterQuality) int { return q.Rows }),
		count("Null before", func(q *audit.MeterQuality) int { return q.Missing }),
		count("Filled", func(q *audit.MeterQuality) int { return q.Imputed }),
		count("Null after", func(q *audit.MeterQuality) int { return q.StillMissing }),
	)
}

// drawTallies has its headings in the top border, to fit six classes on a small screen.
func drawTallies(area canvas.Area, title string, tallies []audit.GapCount) {
	const (
		gapsWidth  = 8
		shareWidth = 7
	)
	inside := area.Box(title, false).Pad()
	allRows := 0
	labelWidth := len(title) + 1
	for _, t := range tallies {
		allRows += t.Rows
		labelWidth = max(labelWidth, len(t.Label))
	}
	labelWidth = min(labelWidth, inside.W-gapsWidth-shareWidth)

	border := area.Row(0).From(inside.X - area.X + labelWidth)
	border.Sub(0, 0, gapsWidth, 1).PrintRight(themes.Muted, " gaps")
	border.Sub(gapsWidth, 0, shareWidth, 1).PrintRight(themes.Muted, " rows")
	if len(tallies) > inside.H {
		area.Caption(themes.Muted, fmt.Sprintf("and %d more", len(tallies)-inside.H))
	}
	for y, t := range tallies {
		share := float64(t.Rows) / float64(allRows)
		label, numbers := inside.Row(y).SplitAtColumn(labelWidth)
		label.Print(themes.Text, t.Label)
		numbers.Sub(0, 0, gapsWidth, 1).PrintRight(themes.Text, data.Thousands(int64(t.Gaps)))
		numbers.Sub(gapsWidth, 0, shareWidth, 1).PrintRight(themes.Text, data.Percent(share))
		numbers.From(gapsWidth+shareWidth+1).Bar(themes.Imputed, share)
	}
}

func (s *Summary) drawGaps(area canvas.Area, meter data.Meter, isPresent bool) {
	inside := area.Box("Gaps · "+meter.String()+" · "+meter.Label(), s.focus == gapsPane)
	gaps, ok := s.gaps.Current()
	switch {
	case s.gaps.Err() != nil:
		inside.Message(themes.Error, s.gaps.Err().Error())
		return
	case !ok:
		inside.Message(themes.Muted, "loading…")
		return
	case len(gaps) == 0 && !isPresent:
		inside.Message(themes.Muted, "There is no such meter here.")
		return
	case len(gaps) == 0:
		inside.Message(themes.Good, "No gaps.")
		return
	}

	t := &s.tables[gapsPane]
	t.Draw(inside, s.gapColumns(gaps, meter, inside.W), len(gaps), s.focus == gapsPane)
	t.OnMouse(area, len(gaps), func(row int) { s.choose(gapsPane, row) }, s.enter)
	caption := fmt.Sprintf("%d of %s, meter faults first, then longest", t.Cursor+1, data.Count(len(gaps), "gap"))
	if len(gaps) == audit.MaxListedGaps {
		caption += "; shorter ones are not listed"
	}
	area.Caption(themes.Muted, caption+" · "+s.dataset.Audit.WallClock().String())
}

func (s *Summary) gapColumns(gaps []audit.Gap, meter data.Meter, width int) (columns []table.Column) {
	add := func(title string, width int, text func(audit.Gap) string) {
		cell := table.Plain(themes.Text, func(row int) string { return text(gaps[row]) })
		columns = append(columns, table.Column{Title: title, Width: width, Right: true, Text: cell})
	}
	if s.at.OfProject {
		add("Home", 5, func(g audit.Gap) string { return strconv.FormatInt(g.Household, 10) })
	}
	wall := s.dataset.Audit.WallClock()
	add("Start", 16, func(g audit.Gap) string { return wall.Shows(g.Start).String() })
	columns[len(columns)-1].Right = false
	add("Length", 9, func(g audit.Gap) string { return data.FormatDuration(g.Length) })
	add("Jump "+meter.Unit(), 8, func(g audit.Gap) string { return data.Amount(g.Jump) })
	add("Filled", 7, func(g audit.Gap) string { return data.Amount(g.Filled) })
	add("Scale", 6, func(g audit.Gap) string { return data.Amount(g.Scale()) })

	method := func(row int) (string, themes.Role) {
		if gaps[row].IsFault {
			return " " + gaps[row].Label, themes.Warning
		}
		return " " + gaps[row].Label, themes.Text
	}
	return append(columns, table.Column{Title: " Method", Width: table.Room(columns, width), Text: method})
}
