package plot

import (
	"math"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform/analysis"
	"github.com/etd-explorer/etd/tui/internal/canvas"
)

// drawing is a figure on its field, which lies between the axes.
type drawing struct {
	*analysis.Figure
	layout analysis.Layout
	field  canvas.Area
	axis   valueAxis
	// dots has the braille of all lines, so that those which share a cell all show.
	dots *Dots
}

// DrawFigure draws an analysis' figure below its legend.
func DrawFigure(area canvas.Area, figure *analysis.Figure) {
	const linesOfRuler = 2
	d := drawing{Figure: figure, layout: figure.Layout()}
	if d.fitsAsRows(area) {
		d.drawAsRows(area)
		return
	}
	area = d.drawLegend(area)
	upper, lower := area.SplitAtRow(area.H - linesOfRuler)
	gutter, field := upper.SplitAtColumn(Gutter)
	d.field = field.Sub(0, 0, field.W-1, field.H)
	if d.field.W < 2 || d.field.H < fewestRows {
		return
	}
	d.axis = axisOf(Range{Low: d.layout.Bottom, High: d.layout.Top}, d.field.H)
	d.axis.draw(gutter)
	d.dots = NewDots(d.field)
	lower.Set(Gutter-1, 0, themes.Border, '└')
	d.drawRuler(lower.From(Gutter))

	// What is drawn last hides the rest, so the first line of each style is the most whole.
	for i, line := range figure.Lines {
		if d.hasBand(i) {
			chart := d.chartOf(line)
			chart.drawBand(d.field, d.axis)
		}
	}
	order := []analysis.Style{analysis.Bars, analysis.Light, analysis.Points, analysis.Solid}
	if d.hasScatter() {
		order = []analysis.Style{analysis.Bars, analysis.Light, analysis.Solid, analysis.Points}
	}
	for _, style := range order {
		for i := len(figure.Lines) - 1; i >= 0; i-- {
			if figure.Lines[i].Style == style {
				d.drawLine(i)
			}
		}
	}
}

// across is the place of an X value, in columns from the left edge of the field.
func (d *drawing) across(x float64) float64 {
	share := (x - d.layout.Left) / (d.layout.Right - d.layout.Left)
	return 0.5 + share*float64(d.field.W-1)
}

func (d *drawing) column(x float64) int { return int(d.across(x)) }

// up is the place of a Y value, in rows from the bottom edge of the field.
func (d *drawing) up(y float64) float64 { return 0.5 + d.axis.level(y) }

func (d *drawing) row(y float64) int { return d.field.H - 1 - int(math.Floor(d.up(y))) }

func (d *drawing) drawRuler(area canvas.Area) {
	const columnsPerTick = 8 // a label such as "00:00", and room around it
	var ticks []Tick
	for _, tick := range d.Ticks(d.layout.Left, d.layout.Right, max(d.field.W/columnsPerTick, 1)) {
		if tick.X >= d.layout.Left && tick.X <= d.layout.Right {
			ticks = append(ticks, Tick{Column: d.column(tick.X), Label: tick.Label})
		}
	}
	if d.Axis == analysis.Category {
		area.Sub(0, 0, d.field.W, 1).Fill(themes.Border, '─')
		drawCategories(area, ticks)
	} else {
		drawRuler(area, d.field.W, ticks)
	}
	for _, mark := range d.Marks {
		from := max(d.column(mark[0]), 0)
		to := min(d.column(mark[1]), d.field.W-1)
		area.Sub(from, 0, to-from+1, 1).Fill(themes.Warning, '━')
	}
}

// drawCategories centres the names. Where they are too close, it cuts long ones and skips some.
func drawCategories(area canvas.Area, ticks []Tick) {
	const fewestLetters = 8
	room := max(area.W/max(len(ticks), 1)-1, fewestLetters)
	free := 0
	for _, tick := range ticks {
		width := min(canvas.Width(tick.Label), room)
		from := max(tick.Column-width/2, 0)
		if from >= free && from+width <= area.W {
			area.Set(tick.Column, 0, themes.Border, '┬')
			area.Sub(from, 1, width, 1).Print(themes.Muted, tick.Label)
			free = from + width + 1
		}
	}
}

func (d *drawing) hasBand(i int) bool { return d.layout.Lanes[i].ShowsRange && d.Lines[i].IsJoined() }

// chartOf keeps the highest point in each column, so that a peak shows.
func (d *drawing) chartOf(line analysis.Line) Chart {
	return Chart{
		Scale:  Scale{Periods: data.WallGrid{Step: 1, Len: d.field.W}, Stretch: 1},
		Values: d.perColumn(line.X, line.Y, math.Max),
		Lows:   d.perColumn(line.X, line.Low, math.Min),
		Highs:  d.perColumn(line.X, line.High, math.Max),
	}
}

// perColumn picks one of the values in each column, and joins those that are columns apart.
func (d *drawing) perColumn(xs, ys []float64, pick func(a, b float64) float64) []float64 {
	values := data.Nulls(d.field.W)
	for i, y := range ys {
		if !data.IsFinite(y) {
			continue
		}
		at := d.column(xs[i])
		if data.IsNull(values[at]) {
			values[at] = y
		}
		values[at] = pick(values[at], y)
		if i == 0 || !data.IsFinite(ys[i-1]) {
			continue
		}
		from := d.column(xs[i-1])
		for between := from + 1; between < at; between++ {
			values[between] = y + (ys[i-1]-y)*float64(at-between)/float64(at-from)
		}
	}
	return values
}
