package report

import (
	"image/color"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/analysis"
)

// Sizes of a line's parts, in points.
const (
	solidWidth vg.Length = 1.5
	lightWidth vg.Length = 1
	dashLength vg.Length = 2
	dotRadius  vg.Length = 1.8
	capLength  vg.Length = 2.5
)

// bandOpacity lets the grid and a second band show through.
const bandOpacity = 0x38

// lineColours are Okabe and Ito's, which the colour-blind can tell apart.
var lineColours = []color.NRGBA{
	{R: 0x00, G: 0x72, B: 0xb2, A: 0xff},
	{R: 0xd5, G: 0x5e, B: 0x00, A: 0xff},
	{R: 0x00, G: 0x9e, B: 0x73, A: 0xff},
	{R: 0xcc, G: 0x79, B: 0xa7, A: 0xff},
	{R: 0xe6, G: 0x9f, B: 0x00, A: 0xff},
	{R: 0x56, G: 0xb4, B: 0xe9, A: 0xff},
	{R: 0x00, G: 0x00, B: 0x00, A: 0xff},
}

var whiskerStyle = draw.LineStyle{Color: color.Gray{Y: 0x30}, Width: lightWidth}

// drawnLine takes its colour and dashes from its position in the figure.
type drawnLine struct {
	analysis.Line
	lane     analysis.Lane
	position int
}

func (l drawnLine) colour() color.NRGBA { return lineColours[l.position%len(lineColours)] }

func (l drawnLine) hasBand() bool { return l.lane.ShowsRange && l.IsJoined() }

func (l drawnLine) stroke() draw.LineStyle {
	style := draw.LineStyle{Color: l.colour(), Width: solidWidth}
	if l.Style == analysis.Light {
		style.Width = lightWidth
	}
	// Dashes also tell apart two lines that have the same colour.
	if l.Style == analysis.Light || l.position >= len(lineColours) {
		style.Dashes = []vg.Length{dashLength * vg.Length(1+l.position%len(lineColours)), dashLength}
	}
	return style
}

func (l drawnLine) dot() draw.GlyphStyle {
	return draw.GlyphStyle{Color: l.colour(), Radius: dotRadius, Shape: draw.CircleGlyph{}}
}

// Plot implements [plot.Plotter].
func (l drawnLine) Plot(canvas draw.Canvas, p *plot.Plot) {
	toX, toY := p.Transforms(&canvas)
	for _, stretch := range stretchesOf(l.Y) {
		var points []vg.Point
		for _, i := range stretch {
			points = append(points, vg.Point{X: toX(l.X[i] + l.lane.Shift), Y: toY(l.Y[i])})
		}
		if l.IsJoined() && len(points) > 1 {
			canvas.StrokeLines(l.stroke(), points)
			continue
		}
		for place, point := range points {
			if l.Style == analysis.Bars {
				half := (toX(l.lane.Width) - toX(0)) / 2
				fill(&canvas, l.colour(), vg.Point{X: point.X - half, Y: toY(0)}, vg.Point{X: point.X + half, Y: point.Y})
			}
			if i := stretch[place]; l.lane.ShowsRange && data.IsFinite(l.High[i]-l.Low[i]) && l.High[i] > l.Low[i] {
				drawWhisker(&canvas, point.X, toY(l.Low[i]), toY(l.High[i]))
			}
			if l.Style != analysis.Bars {
				canvas.DrawGlyphNoClip(l.dot(), point)
			}
		}
	}
}

// Thumbnail implements [plot.Thumbnailer].
func (l drawnLine) Thumbnail(canvas *draw.Canvas) {
	middle := canvas.Center()
	switch l.Style {
	case analysis.Bars:
		fill(canvas, l.colour(), canvas.Min, canvas.Max)
	case analysis.Points:
		canvas.DrawGlyph(l.dot(), middle)
	default:
		canvas.StrokeLine2(l.stroke(), canvas.Min.X, middle.Y, canvas.Max.X, middle.Y)
	}
}

// band is the range around a line.
type band struct{ line drawnLine }

func (b band) colour() color.Color {
	colour := b.line.colour()
	colour.A = bandOpacity
	return colour
}

// Plot implements [plot.Plotter].
func (b band) Plot(canvas draw.Canvas, p *plot.Plot) {
	toX, toY := p.Transforms(&canvas)
	widths := make([]float64, len(b.line.Low))
	for i, low := range b.line.Low {
		widths[i] = b.line.High[i] - low
	}
	for _, stretch := range stretchesOf(widths) {
		var outline []vg.Point
		for _, i := range stretch {
			outline = append(outline, vg.Point{X: toX(b.line.X[i]), Y: toY(b.line.High[i])})
		}
		for _, i := range slices.Backward(stretch) {
			outline = append(outline, vg.Point{X: toX(b.line.X[i]), Y: toY(b.line.Low[i])})
		}
		canvas.FillPolygon(b.colour(), outline)
	}
}

// Thumbnail implements [plot.Thumbnailer].
func (b band) Thumbnail(canvas *draw.Canvas) { fill(canvas, b.colour(), canvas.Min, canvas.Max) }

// whisker stands in the legend for the ranges of points and bars.
type whisker struct{}

// Thumbnail implements [plot.Thumbnailer].
func (whisker) Thumbnail(canvas *draw.Canvas) {
	drawWhisker(canvas, canvas.Center().X, canvas.Min.Y, canvas.Max.Y)
}

func drawWhisker(canvas *draw.Canvas, x, low, high vg.Length) {
	canvas.StrokeLine2(whiskerStyle, x, low, x, high)
	canvas.StrokeLine2(whiskerStyle, x-capLength, low, x+capLength, low)
	canvas.StrokeLine2(whiskerStyle, x-capLength, high, x+capLength, high)
}

// stretchesOf lists the places of the values between one null and the next.
func stretchesOf(values []float64) [][]int {
	var stretches [][]int
	for i, value := range values {
		if !data.IsFinite(value) {
			continue
		}
		if i == 0 || !data.IsFinite(values[i-1]) {
			stretches = append(stretches, nil)
		}
		last := len(stretches) - 1
		stretches[last] = append(stretches[last], i)
	}
	return stretches
}
