package plot

import (
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform/analysis"
	"github.com/etd-explorer/etd/tui/internal/canvas"
)

var lightMarks = []rune{'·', '*', '='}

// DrawFigure draws an analysis' figure, with its legend on the first line.
func DrawFigure(area canvas.Area, figure *analysis.Figure) {
	const columnsPerTick = 8 // a label such as "00:00", and room around it
	var xs []float64
	for _, line := range figure.Lines {
		xs = append(xs, line.X...)
	}
	low, high := data.Extremes(xs)
	width := area.W - Gutter - 1
	if width < 2 || data.IsNull(low) {
		return
	}
	if high == low {
		low--
		high++
	}
	column := func(x float64) int { return int(math.Round((x - low) / (high - low) * float64(width-1))) }

	columns := Scale{Periods: data.WallGrid{Step: 1, Len: width}, Stretch: 1}
	chart := Chart{Scale: columns, FromZero: true, ticks: []Tick{}}
	for _, tick := range figure.Ticks(low, high, max(width/columnsPerTick, 1)) {
		chart.ticks = append(chart.ticks, Tick{Column: column(tick.X), Label: tick.Label})
	}
	legend, field := area.SplitAtRow(1)
	legend = legend.From(1).Print(themes.Heading, figure.YLabel+"  ")
	if figure.XLabel != "" {
		legend = legend.Print(themes.Muted, "by "+figure.XLabel+"  ")
	}
	legend = chart.addLines(figure.Lines, column, legend)
	chart.Draw(field)

	ruler := field.Row(field.H - 2).From(Gutter)
	for _, mark := range figure.Marks {
		from := max(column(mark[0]), 0)
		to := min(column(mark[1]), width-1)
		ruler.Sub(from, 0, to-from+1, 1).Fill(themes.Warning, '━')
	}
	if len(figure.Marks) > 0 {
		legend.Print(themes.Warning, "━").Print(themes.Muted, " "+figure.MarkName)
	}
}

// addLines makes the first solid line the main one, and the others overlays.
// It names them in a legend, and returns what is left of that.
func (c *Chart) addLines(lines []analysis.Line, column func(float64) int, legend canvas.Area) canvas.Area {
	width := c.Scale.Columns()
	lights := 0
	for _, line := range lines {
		mark := lightMarks[lights%len(lightMarks)]
		role := themes.Overlay
		switch {
		case line.Style == analysis.Points:
			mark = '•'
			c.Overlays = append(c.Overlays, scatter(line, column, width, mark)...)
		case line.Style == analysis.Solid && c.Values == nil:
			mark = '─'
			role = themes.Measured
			c.Values = perColumn(line, column, width)
		default:
			c.Overlays = append(c.Overlays, Overlay{Values: perColumn(line, column, width), Mark: mark})
			lights++
		}
		legend = legend.Print(role, string(mark)).Print(themes.Muted, " "+line.Name+"  ")
	}
	if c.Values == nil {
		c.Values = data.Nulls(width)
	}
	return legend
}

// perColumn takes the highest point in each column, and joins points that are columns apart.
func perColumn(line analysis.Line, column func(float64) int, width int) []float64 {
	values := data.Nulls(width)
	for i, y := range line.Y {
		at := column(line.X[i])
		if math.IsInf(y, 0) {
			continue
		}
		if data.IsNull(values[at]) || y > values[at] {
			values[at] = y
		}
		from := column(line.X[max(i-1, 0)])
		for between := from + 1; between < at; between++ {
			values[between] = y + (line.Y[i-1]-y)*float64(at-between)/float64(at-from)
		}
	}
	return values
}

// scatter returns as many overlays as the fullest column has points.
func scatter(line analysis.Line, column func(float64) int, width int, mark rune) (layers []Overlay) {
	for i, y := range line.Y {
		at := column(line.X[i])
		free := slices.IndexFunc(layers, func(layer Overlay) bool { return data.IsNull(layer.Values[at]) })
		if free < 0 {
			free = len(layers)
			layers = append(layers, Overlay{Values: data.Nulls(width), Mark: mark})
		}
		if !math.IsInf(y, 0) {
			layers[free].Values[at] = y
		}
	}
	return layers
}
