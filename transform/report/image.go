// Package report draws analyses as images, and makes a page about a dataset.
package report

import (
	"bytes"
	"image/color"
	"math"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/analysis"
)

const (
	imageWidth, figureHeight, headingHeight, margin vg.Length = 720, 230, 30, 10
	lineHeight                                      vg.Length = 14
	pngDPI                                                    = 144
)

// Okabe and Ito's colours. Light lines also differ by their dashes.
var (
	lineColours = []color.Color{color.RGBA{0x00, 0x72, 0xb2, 0xff}, color.RGBA{0xd5, 0x5e, 0x00, 0xff}, color.RGBA{0x00, 0x9e, 0x73, 0xff}}
	markColour  = color.NRGBA{0x56, 0xb4, 0xe9, 0x50}
	gridColour  = color.Gray{0xe4}
)

// SVG draws a result's figures below its heading, basis and facts.
func SVG(result *analysis.Result) ([]byte, error) {
	return render(result, true, newSVG)
}

func newSVG(w, h vg.Length) vg.CanvasWriterTo { return vgsvg.New(w, h) }

// PNG is SVG in pixels.
func PNG(result *analysis.Result) ([]byte, error) {
	return render(result, true, func(w, h vg.Length) vg.CanvasWriterTo {
		return vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(w, h), vgimg.UseDPI(pngDPI))}
	})
}

func render(result *analysis.Result, withHeading bool, newCanvas func(w, h vg.Length) vg.CanvasWriterTo) ([]byte, error) {
	tiles := draw.Tiles{Rows: len(result.Figures), Cols: 1, PadTop: margin, PadBottom: margin, PadLeft: margin, PadRight: 2 * margin, PadY: margin}
	lines := append(wrap(result.Basis(), " · "), wrap(result.Headline(), "; ")...)
	if withHeading {
		tiles.PadTop += headingHeight + lineHeight*vg.Length(len(lines))
	}
	image := newCanvas(imageWidth, tiles.PadTop+figureHeight*vg.Length(tiles.Rows))
	canvas := draw.New(image)
	canvas.SetColor(color.White)
	canvas.Fill(canvas.Path())
	var plots [][]*plot.Plot
	for _, figure := range result.Figures {
		p, err := newPlot(&figure)
		if err != nil {
			return nil, err
		}
		plots = append(plots, []*plot.Plot{p})
	}
	for row, tile := range plot.Align(plots, tiles, canvas) {
		plots[row][0].Draw(tile[0])
	}
	if style := plots[0][0].X.Label.TextStyle; withHeading {
		style.XAlign = draw.XLeft
		style.YAlign = draw.YTop
		for i, line := range lines {
			y := canvas.Max.Y - headingHeight - lineHeight*vg.Length(i)
			canvas.FillText(style, vg.Point{X: margin, Y: y}, data.Printable(line))
		}
		style.Font.Size = 14
		canvas.FillText(style, vg.Point{X: margin, Y: canvas.Max.Y - margin}, data.Printable(result.Heading()))
	}
	var out bytes.Buffer
	_, err := image.WriteTo(&out)
	return out.Bytes(), err
}

// wrap breaks a text where it has a separator, into lines that fit an image.
func wrap(text, separator string) (lines []string) {
	const charactersPerLine = 140
	for part := range strings.SplitAfterSeq(text, separator) {
		if last := len(lines) - 1; last >= 0 && len(lines[last])+len(part) <= charactersPerLine {
			lines[last] += part
		} else {
			lines = append(lines, part)
		}
	}
	return lines
}

func newPlot(figure *analysis.Figure) (*plot.Plot, error) {
	p := plot.New()
	for _, style := range []*draw.TextStyle{&p.X.Label.TextStyle, &p.Y.Label.TextStyle, &p.X.Tick.Label, &p.Y.Tick.Label, &p.Legend.TextStyle} {
		style.Font.Variant = "Sans"
		style.Font.Size = 10
	}
	p.Legend.Padding = 3
	p.X.Label.Text = figure.XLabel
	p.Y.Label.Text = figure.YLabel
	p.Legend.Top = true
	grid := plotter.NewGrid()
	grid.Vertical.Color = gridColour
	grid.Horizontal.Color = gridColour
	p.Add(grid)
	for i, line := range figure.Lines {
		if err := addLine(p, line, lineColours[i%len(lineColours)], i); err != nil {
			return nil, err
		}
	}
	if math.IsInf(p.X.Min, 0) {
		p.X.Min = 0
		p.X.Max = 1
		p.Y.Min = 0
		p.Y.Max = 1
	}
	// The room on top is for the legend.
	p.Y.Min = min(p.Y.Min, 0)
	p.Y.Max += (p.Y.Max - p.Y.Min) * 0.07 * float64(len(figure.Lines)+min(len(figure.Marks), 1))
	for i, mark := range figure.Marks {
		band, err := plotter.NewPolygon(plotter.XYs{{X: mark[0], Y: p.Y.Min}, {X: mark[1], Y: p.Y.Min}, {X: mark[1], Y: p.Y.Max}, {X: mark[0], Y: p.Y.Max}})
		if err != nil {
			return nil, err
		}
		band.Color = markColour
		band.Width = 0
		p.Add(band)
		if i == 0 {
			p.Legend.Add(figure.MarkName, band)
		}
	}
	const mostTicks = 12
	var ticks plot.ConstantTicks
	for _, tick := range figure.Ticks(p.X.Min, p.X.Max, mostTicks) {
		ticks = append(ticks, plot.Tick{Value: tick.X, Label: tick.Label})
	}
	p.X.Tick.Marker = ticks
	return p, nil
}

// addLine draws each stretch between nulls on its own.
func addLine(p *plot.Plot, line analysis.Line, colour color.Color, position int) error {
	var legend plot.Thumbnailer
	var stretch plotter.XYs
	for i := 0; i <= len(line.Y); i++ {
		if i < len(line.Y) && data.IsFinite(line.Y[i]) {
			stretch = append(stretch, plotter.XY{X: line.X[i], Y: line.Y[i]})
			continue
		}
		if len(stretch) == 0 {
			continue
		}
		stroke, dots, err := plotter.NewLinePoints(stretch)
		if err != nil {
			return err
		}
		stroke.Color = colour
		stroke.Width = 1.5
		dots.Color = colour
		dots.Shape = draw.CircleGlyph{}
		dots.Radius = 1.8
		if line.Style == analysis.Light {
			stroke.Width = 1
			stroke.Dashes = []vg.Length{vg.Length(2 * position), 2}
		}
		if line.Style == analysis.Points || len(stretch) == 1 {
			p.Add(dots)
			legend = dots
		} else {
			p.Add(stroke)
			legend = stroke
		}
		stretch = nil
	}
	if legend != nil {
		p.Legend.Add(line.Name, legend)
	}
	return nil
}
