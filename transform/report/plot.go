package report

import (
	"image/color"
	"math"
	"slices"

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
)

const (
	mostTicks = 12 // one for each month of a year
	// headroom is the share of the range of Y that stays free above the highest value.
	headroom = 0.04
	// labelsAcross is how many characters fit along the X axis.
	labelsAcross = 100
	// longestName keeps the legend from taking the room of the plot.
	longestName = 32
	// mostEntries is how many lines of a legend fit beside a figure.
	mostEntries = 14
)

var (
	markColour = color.NRGBA{R: 0x56, G: 0xb4, B: 0xe9, A: 0x50}
	gridColour = color.Gray{Y: 0xe4}
)

// newPlot returns the legend apart, since it stands beside the plot and so hides nothing.
func newPlot(figure *analysis.Figure) (*plot.Plot, plot.Legend) {
	p := emptyPlot()
	p.X.Label.Text = data.Printable(figure.XLabel)
	p.Y.Label.Text = data.Printable(figure.YLabel)
	legend := p.Legend
	entries := 0
	name := func(text string, thumbnail plot.Thumbnailer) {
		entries++
		if entries <= mostEntries {
			legend.Add(shortened(text), thumbnail)
		}
	}

	if len(figure.Marks) > 0 {
		p.Add(marks(figure.Marks))
	}
	layout := figure.Layout()
	var lines []plot.Plotter
	for position, line := range figure.Lines {
		if !hasPoints(line) {
			continue
		}
		drawn := drawnLine{Line: line, lane: layout.Lanes[position], position: position}
		lines = append(lines, drawn)
		name(line.Name, drawn)
		if drawn.hasBand() {
			p.Add(band{drawn})
			name(line.RangeName, band{drawn})
		} else if drawn.lane.ShowsRange && position == len(figure.Lines)-1 {
			name(line.RangeName, whisker{})
		}
	}
	p.Add(lines...)
	if len(figure.Marks) > 0 {
		name(figure.MarkName, marks(nil))
	}
	if entries > mostEntries {
		legend.Add("and " + data.Amount(float64(entries-mostEntries)) + " more")
	}

	p.X.Min = layout.Left
	p.X.Max = layout.Right
	p.Y.Min = layout.Bottom
	p.Y.Max = layout.Top + headroom*(layout.Top-layout.Bottom)
	labelX(&p.X, figure)
	return p, legend
}

func hasPoints(line analysis.Line) bool { return slices.ContainsFunc(line.Y, data.IsFinite) }

func shortened(name string) string {
	letters := []rune(data.Printable(name))
	if len(letters) <= longestName {
		return string(letters)
	}
	return string(letters[:longestName-1]) + "…"
}

// labelX slants names of categories that would touch, and thins out those that still would.
func labelX(axis *plot.Axis, figure *analysis.Figure) {
	const mostSlanted = 40
	all := figure.Ticks(axis.Min, axis.Max, mostTicks)
	every := 1 + (len(all)-1)/mostSlanted
	var ticks plot.ConstantTicks
	longest := 0
	for i := 0; i < len(all); i += every {
		label := shortened(all[i].Label)
		longest = max(longest, len([]rune(label)))
		ticks = append(ticks, plot.Tick{Value: all[i].X, Label: label})
	}
	axis.Tick.Marker = ticks
	if figure.Axis == analysis.Category && longest*len(ticks) > labelsAcross {
		axis.Tick.Label.Rotation = math.Pi / 4
		axis.Tick.Label.XAlign = draw.XRight
		axis.Tick.Label.YAlign = draw.YCenter
	}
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
	p.Legend.Left = true

	grid := plotter.NewGrid()
	grid.Vertical.Color = gridColour
	grid.Horizontal.Color = gridColour
	p.Add(grid)
	return p
}

// marks are stretches of X, each shaded over the plot's whole height.
type marks [][2]float64

// Plot implements [plot.Plotter].
func (m marks) Plot(canvas draw.Canvas, p *plot.Plot) {
	toX, _ := p.Transforms(&canvas)
	for _, mark := range m {
		fill(&canvas, markColour, vg.Point{X: toX(mark[0]), Y: canvas.Min.Y}, vg.Point{X: toX(mark[1]), Y: canvas.Max.Y})
	}
}

// Thumbnail implements [plot.Thumbnailer].
func (marks) Thumbnail(canvas *draw.Canvas) { fill(canvas, markColour, canvas.Min, canvas.Max) }

// fill draws the part of a rectangle that lies on the canvas.
func fill(canvas *draw.Canvas, colour color.Color, corner, opposite vg.Point) {
	corners := []vg.Point{corner, {X: corner.X, Y: opposite.Y}, opposite, {X: opposite.X, Y: corner.Y}}
	canvas.FillPolygon(colour, canvas.ClipPolygonXY(corners))
}
