package home

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/tui/internal/canvas"
	"github.com/etd-explorer/etd/tui/internal/plot"
	"github.com/etd-explorer/etd/tui/internal/timeline"
)

const (
	// gutter is as wide as a chart's, so that rows with a band lie on the same axis.
	gutter     = plot.Gutter
	rulerLines = 2
	// lowestRow is a heading and one line of plot.
	lowestRow = 2
	// In fewer lines than this, a band presses the line of the mean flat against the bottom.
	linesForBand = 12
)

// Draw implements [screen.Screen].
func (s *Screen) Draw(area canvas.Area) {
	shown := s.shown()
	if shown == nil || shown.extent.Len == 0 {
		s.drawEmpty(area)
		return
	}
	if s.overview.Pending() {
		// The home on its way out must not pull the cursor into its own time.
		before := *s.window
		defer func() { *s.window = before }()
	}
	scale := s.axis.Scale()
	marks := s.marks()

	box, panel := area.SplitAtColumn(area.W - s.panelWidth())
	inside := box.Box(shown.Subject, true)
	s.loader.DrawOrigin(box, shown.view, s.overview.Pending())
	rows, ruler := inside.SplitAtRow(inside.H - rulerLines)
	s.drawRows(rows, scale, within(marks, scale.AsOne()))
	plot.DrawRuler(ruler, scale)
	drawMarks(ruler.Row(0).From(gutter), marks, scale)
	ruler.Set(gutter+scale.Column(s.window.Cursor), 0, themes.Key, '▲')

	when := " " + scale.Describe(scale.PeriodAt(s.window.Cursor)) + " "
	box.Sub(0, 0, box.W-2, 1).From(canvas.Width(shown.Subject)+len("+- ")+1).PrintRight(themes.Key, when)
	s.drawPanel(panel, scale, marks)
	if s.hasBand(rows.H/len(shown.rows) - 1) {
		panel.Caption(themes.Imputed, "━ imputed")
	} else {
		panel.Caption(themes.Imputed, plot.WeaveLegend)
	}
}

func (s *Screen) drawEmpty(area canvas.Area) {
	inside := area.Box(s.at.Title(s.at.OfProject), true)
	switch {
	case s.overview.Pending():
		inside.Message(themes.Muted, "loading…")
	case s.overview.Err() != nil:
		inside.Message(themes.Error, s.overview.Err().Error())
	case s.at.OfProject:
		inside.Message(themes.Warning, "No meter has values in enough homes for a mean. v chooses a variable.")
	default:
		inside.Message(themes.Warning, "No meter has values. v chooses another variable.")
	}
}

// drawRows shares the lines out, and what is left over goes to the top. If not all rows fit, the selected one does.
func (s *Screen) drawRows(area canvas.Area, scale plot.Scale, marks []mark) {
	count := min(len(s.shown().rows), area.H/lowestRow)
	first := max(s.selectedRow()-count+1, 0)
	for i := range count {
		left := count - i
		var own canvas.Area
		own, area = area.SplitAtRow((area.H + left - 1) / left)
		s.drawRow(own, first+i, scale, marks)
	}
}

func (s *Screen) drawRow(area canvas.Area, at int, scale plot.Scale, marks []mark) {
	r := s.shown().rows[at]
	unit, factor := r.unit()
	chart := plot.Chart{Scale: scale, Role: r.role, FromZero: r.variable.PerStep(), Cursor: s.window.Cursor}
	chart.SetMeans(r.inView.of(r.steps, scale.Periods), factor)
	if provenance := s.traces()[r.variable.Name]; provenance != nil {
		chart.Cells = data.PerPeriod(scale.Periods, provenance.Cells)
	}

	if pinned, _ := s.pins.Latest(r.variable.Name); pinned.IsLoaded() && pinned.Variable.Label == r.variable.Label {
		means := pinned.Overlay(scale, plot.Mean, time.Hour).Values
		chart.Overlays = []plot.Overlay{{Values: means, Mark: []rune(plot.AgainstMark)[0], Role: themes.Heading}}
	}

	heading, body := area.SplitAtRow(1)
	heading.Set(gutter+scale.Column(chart.Cursor), 0, themes.Muted, '┊')
	line := s.drawLabel(heading, at)
	line = drawValue(line, &chart, unit)
	if own := slices.IndexFunc(marks, func(m mark) bool { return m.touches(r) }); own >= 0 {
		m := marks[own]
		line.Pad().PrintRight(m.Role, m.Label(strings.TrimPrefix(m.text, r.label+": ")))
	}
	if s.hasBand(body.H) {
		chart.DrawRow(body)
	} else {
		drawSilhouette(body, &chart)
	}

	selectRow := func(int) { s.selectRow(at) }
	area.OnMouse(canvas.Hotspot{Click: func(int, int) { s.selectRow(at) }})
	s.axis.OnMouse(body.Sub(gutter, 0, scale.Columns(), body.H), scale, timeline.Pointing{Clicked: selectRow})
}

// hasBand reports whether a plot of some lines is a chart with a band, and not a silhouette.
func (s *Screen) hasBand(lines int) bool { return lines >= linesForBand || s.showsBand && lines > 1 }

func (s *Screen) drawLabel(line canvas.Area, at int) (rest canvas.Area) {
	const width = len("heat pump")
	r := s.shown().rows[at]
	if at == s.selectedRow() {
		return line.Print(themes.Selected, fmt.Sprintf("> %-*s ", width, r.label))
	}
	return line.Print(themes.Heading, fmt.Sprintf("  %-*s ", width, r.label))
}

// drawValue gives the mean of the cursor's column, and says so if that was not all measured.
func drawValue(line canvas.Area, chart *plot.Chart, unit string) (rest canvas.Area) {
	at := chart.Scale.Periods.Row(chart.Cursor)
	if data.IsNull(chart.Values[at]) {
		return line.Print(themes.Muted, " no value")
	}
	line = line.Print(themes.Text, " "+data.Amount(chart.Values[at])+" "+unit)
	for _, pinned := range chart.Overlays {
		line = line.Print(themes.Heading, " "+plot.AgainstMark).Print(themes.Text, " "+data.Amount(pinned.Values[at]))
	}
	if chart.Cells != nil && int(chart.Cells[at][audit.Measured]) < chart.Cells[at].Rows() {
		line = line.Print(themes.Muted, " · "+audit.DescribeCell(chart.Cells[at]))
	}
	return line
}

func drawSilhouette(area canvas.Area, chart *plot.Chart) {
	var pinned []float64
	if len(chart.Overlays) > 0 {
		pinned = chart.Overlays[0].Values
	}
	labels, field := area.SplitAtColumn(gutter)
	shape := plot.Silhouette{
		Values:  chart.Values,
		Scale:   chart.Scale,
		Against: pinned,
		Cells:   chart.Cells,
		Role:    chart.Role,
		Range:   plot.RangeOf(chart.Values, pinned),
	}
	shape.Range.DrawEnds(labels)
	cursor := field.Sub(chart.Scale.Column(chart.Cursor), 0, 1, field.H)
	cursor.Fill(themes.Muted, '┊')
	shape.Draw(field)
	cursor.Paint(themes.Text)
}
