package plot

import (
	"math"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform/analysis"
)

// The lines of a figure differ in colour and in their mark, so that either is enough. There are more marks than
// colours, which gives a sixth line a look of its own.
var (
	lineRoles = []themes.Role{themes.Measured, themes.Second, themes.Third, themes.Fourth, themes.Fifth}
	lineMarks = []rune{'•', 'o', '×', '+', '▲', '▼', '#'}
)

func roleOfLine(i int) themes.Role { return lineRoles[i%len(lineRoles)] }

func markOfLine(i int) rune { return lineMarks[i%len(lineMarks)] }

func (d *drawing) drawLine(i int) {
	switch d.Lines[i].Style {
	case analysis.Solid:
		d.drawSolid(i)
	case analysis.Light:
		d.drawLight(i)
	case analysis.Points:
		d.drawWhiskers(i)
		d.drawPoints(i)
	case analysis.Bars:
		d.drawBars(i)
		d.drawWhiskers(i)
	}
}

func (d *drawing) drawSolid(i int) {
	if d.hasScatter() {
		d.drawThin(i)
		return
	}
	chart := d.chartOf(d.Lines[i])
	chart.Role = roleOfLine(i)
	chart.drawLine(d.field, chart.levels(chart.Values, d.axis, d.field.H))
	d.drawMarks(i, chart.Values)
}

// drawThin draws a line in braille, since strokes would hide the points of a scatter that lie near it.
func (d *drawing) drawThin(i int) {
	values := d.chartOf(d.Lines[i]).Values
	dots := NewDots(d.field)
	for column, value := range values {
		if data.IsNull(value) {
			continue
		}
		halfway := value
		if column+1 < len(values) && !data.IsNull(values[column+1]) {
			halfway = (value + values[column+1]) / 2
		}
		dots.Set(column*DotsAcross, int(d.up(value)*DotsDown))
		dots.Set(column*DotsAcross+1, int(d.up(halfway)*DotsDown))
	}
	dots.DrawOver(d.dots, roleOfLine(i))
}

func (d *drawing) hasScatter() bool {
	for i, line := range d.Lines {
		if line.Style == analysis.Points && d.isScatter(i) {
			return true
		}
	}
	return false
}

// drawLight draws a dotted line.
func (d *drawing) drawLight(i int) {
	values := d.chartOf(d.Lines[i]).Values
	dots := NewDots(d.field)
	for column, value := range values {
		if !data.IsNull(value) {
			dots.Set(column*DotsAcross, int(d.up(value)*DotsDown))
		}
	}
	dots.DrawOver(d.dots, roleOfLine(i))
	d.drawMarks(i, values)
}

// needsMarks says that an earlier line has the same style.
func (d *drawing) needsMarks(i int) bool {
	for _, earlier := range d.Lines[:i] {
		if earlier.Style == d.Lines[i].Style {
			return true
		}
	}
	return false
}

// drawMarks starts each line's marks in another column, so that lines which coincide can all be seen.
func (d *drawing) drawMarks(i int, values []float64) {
	const columnsPerMark = 11
	if !d.needsMarks(i) {
		return
	}
	for column := 3 * i % columnsPerMark; column < len(values); column += columnsPerMark {
		if !data.IsNull(values[column]) {
			d.field.Set(column, d.row(values[column]), roleOfLine(i), markOfLine(i))
		}
	}
}

// isScatter says that a line has so many points that only braille keeps them apart.
func (d *drawing) isScatter(i int) bool {
	const mostMarks = 24
	return len(d.Lines[i].X) > mostMarks && d.Axis != analysis.Category
}

func (d *drawing) drawPoints(i int) {
	dots := NewDots(d.field)
	for point, y := range d.Lines[i].Y {
		x := d.Lines[i].X[point] + d.layout.Lanes[i].Shift
		switch {
		case !data.IsFinite(x + y):
		case d.isScatter(i):
			dots.Set(int(d.across(x)*DotsAcross), int(d.up(y)*DotsDown))
		default:
			d.field.Set(d.column(x), d.row(y), roleOfLine(i), markOfLine(i))
		}
	}
	dots.DrawOver(d.dots, roleOfLine(i))
}

func (d *drawing) drawWhiskers(i int) {
	line := d.Lines[i]
	if !d.layout.Lanes[i].ShowsRange {
		return
	}
	for point, low := range line.Low {
		high := line.High[point]
		if !data.IsFinite(high-low) || d.row(high) == d.row(low) {
			continue
		}
		column := d.column(line.X[point] + d.layout.Lanes[i].Shift)
		d.field.Sub(column, d.row(high), 1, d.row(low)-d.row(high)).Fill(themes.Text, '│')
		d.field.Set(column, d.row(high), themes.Text, '┬')
		d.field.Set(column, d.row(low), themes.Text, '┴')
	}
}

// drawBars gives all bars of a line the same width, which rounding each edge would not.
func (d *drawing) drawBars(i int) {
	lane := d.layout.Lanes[i]
	width := max(int(d.across(lane.Width)-d.across(0)), 1)
	for point, y := range d.Lines[i].Y {
		if !data.IsFinite(y) {
			continue
		}
		left := int(math.Round(d.across(d.Lines[i].X[point]+lane.Shift) - float64(width)/2))
		for row := range d.field.H {
			glyph := partOfBar(d.up(min(y, 0))-float64(row), d.up(max(y, 0))-float64(row))
			if glyph != ' ' {
				d.field.Sub(left, d.field.H-1-row, width, 1).Fill(roleOfLine(i), glyph)
			}
		}
	}
}

// partOfBar is what a cell shows of a bar from low to high, in rows from the cell's bottom edge.
// A bar starts in the middle of the row that is labelled 0.
func partOfBar(low, high float64) rune {
	const eighths = 8
	filled := int(math.Round(eighths * (min(high, 1) - max(low, 0))))
	switch {
	case high <= 0 || low >= 1:
		return ' '
	case low > 0 && filled < eighths/4:
		return '─'
	case low > 0 && filled < 3*eighths/4:
		return '▀'
	}
	return []rune(" ▁▂▃▄▅▆▇█")[filled]
}
