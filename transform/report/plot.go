package report

import (
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/analysis"
)

// Sizes in a plot, in points.
const (
	textSize      vg.Length = 10
	legendPadding vg.Length = 3
	solidWidth    vg.Length = 1.5
	lightWidth    vg.Length = 1
	dashLength    vg.Length = 2
	dotRadius     vg.Length = 1.8
)

const (
	mostTicks = 12 // one for each month of a year
	// legendRoom is the share of the range of Y that is added on top for each entry of the legend.
	legendRoom = 0.07
)

// Okabe and Ito's colours, which the colour-blind can tell apart. Light lines also differ by their dashes.
var (
	lineColours = []color.Color{
		color.RGBA{R: 0x00, G: 0x72, B: 0xb2, A: 0xff},
		color.RGBA{R: 0xd5, G: 0x5e, B: 0x00, A: 0xff},
		color.RGBA{R: 0x00, G: 0x9e, B: 0x73, A: 0xff},
	}
	markColour = color.NRGBA{R: 0x56, G: 0xb4, B: 0xe9, A: 0x50}
	gridColour = color.Gray{Y: 0xe4}
)

func newPlot(figure *analysis.Figure) (*plot.Plot, error) {
	p := emptyPlot()
	p.X.Label.Text = figure.XLabel
	p.Y.Label.Text = figure.YLabel
	for position, line := range figure.Lines {
		if err := addLine(p, line, position); err != nil {
			return nil, err
		}
	}

	if math.IsInf(p.X.Min, 0) { // no line has a value
		p.X.Min = 0
		p.X.Max = 1
		p.Y.Min = 0
		p.Y.Max = 1
	}
	entries := len(figure.Lines) + min(len(figure.Marks), 1)
	p.Y.Min = min(p.Y.Min, 0)
	p.Y.Max += (p.Y.Max - p.Y.Min) * legendRoom * float64(entries)
	if err := addMarks(p, figure); err != nil {
		return nil, err
	}

	var ticks plot.ConstantTicks
	for _, tick := range figure.Ticks(p.X.Min, p.X.Max, mostTicks) {
		ticks = append(ticks, plot.Tick{Value: tick.X, Label: tick.Label})
	}
	p.X.Tick.Marker = ticks
	return p, nil
}

func emptyPlot() *plot.Plot {
	p := plot.New()
	texts := []*draw.TextStyle{
		&p.X.Label.TextStyle, &p.Y.Label.TextStyle, &p.X.Tick.Label, &p.Y.Tick.Label, &p.Legend.TextStyle,
	}
	for _, style := range texts {
		style.Font.Variant = "Sans"
		style.Font.Size = textSize
	}
	p.Legend.Padding = legendPadding
	p.Legend.Top = true

	grid := plotter.NewGrid()
	grid.Vertical.Color = gridColour
	grid.Horizontal.Color = gridColour
	p.Add(grid)
	return p
}

// addMarks draws each as a band over the plot's whole height.
func addMarks(p *plot.Plot, figure *analysis.Figure) error {
	for i, mark := range figure.Marks {
		band, err := plotter.NewPolygon(plotter.XYs{
			{X: mark[0], Y: p.Y.Min}, {X: mark[1], Y: p.Y.Min},
			{X: mark[1], Y: p.Y.Max}, {X: mark[0], Y: p.Y.Max},
		})
		if err != nil {
			return err
		}
		band.Color = markColour
		band.Width = 0
		p.Add(band)
		if i == 0 {
			p.Legend.Add(figure.MarkName, band)
		}
	}
	return nil
}

// addLine takes the line's colour and dashes from its position in the figure.
func addLine(p *plot.Plot, line analysis.Line, position int) error {
	colour := lineColours[position%len(lineColours)]
	var legend plot.Thumbnailer
	for _, stretch := range stretchesOf(line) {
		stroke, dots, err := plotter.NewLinePoints(stretch)
		if err != nil {
			return err
		}
		if line.Style == analysis.Points || len(stretch) == 1 {
			dots.Color = colour
			dots.Shape = draw.CircleGlyph{}
			dots.Radius = dotRadius
			p.Add(dots)
			legend = dots
			continue
		}
		stroke.Color = colour
		stroke.Width = solidWidth
		if line.Style == analysis.Light {
			stroke.Width = lightWidth
			stroke.Dashes = []vg.Length{dashLength * vg.Length(position), dashLength}
		}
		p.Add(stroke)
		legend = stroke
	}
	if legend != nil {
		p.Legend.Add(line.Name, legend)
	}
	return nil
}

// stretchesOf breaks a line at its nulls.
func stretchesOf(line analysis.Line) []plotter.XYs {
	var stretches []plotter.XYs
	for i, y := range line.Y {
		if !data.IsFinite(y) {
			continue
		}
		if i == 0 || !data.IsFinite(line.Y[i-1]) {
			stretches = append(stretches, nil)
		}
		last := &stretches[len(stretches)-1]
		*last = append(*last, plotter.XY{X: line.X[i], Y: y})
	}
	return stretches
}
