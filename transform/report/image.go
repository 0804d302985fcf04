package report

import (
	"bytes"
	"image/color"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/analysis"
)

// The layout of an image, in points.
const (
	imageWidth    vg.Length = 720
	figureHeight  vg.Length = 230
	captionHeight vg.Length = 30
	lineHeight    vg.Length = 14
	margin        vg.Length = 10
	captionSize   vg.Length = 14
)

// imageFormat makes an empty image.
type imageFormat func(width, height vg.Length) vg.CanvasWriterTo

func newSVG(width, height vg.Length) vg.CanvasWriterTo { return vgsvg.New(width, height) }

func newPNG(width, height vg.Length) vg.CanvasWriterTo {
	const dotsPerInch = 144 // two for each point, which stays sharp on a dense screen
	return vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(dotsPerInch))}
}

// heading is the text above an image's figures.
type heading struct {
	caption string
	lines   []string
}

func headingOf(result *analysis.Result) *heading {
	return &heading{caption: result.Caption, lines: append(wrap(result.RestsOn, " · "), wrap(result.Answer, "; ")...)}
}

// wrap breaks a text where it has a separator, into lines that fit an image.
func wrap(text, separator string) []string {
	const charactersPerLine = 140
	var lines []string
	for part := range strings.SplitAfterSeq(text, separator) {
		if last := len(lines) - 1; last >= 0 && len(lines[last])+len(part) <= charactersPerLine {
			lines[last] += part
		} else {
			lines = append(lines, part)
		}
	}
	return lines
}

func (h *heading) draw(canvas draw.Canvas, style draw.TextStyle) {
	style.XAlign = draw.XLeft
	style.YAlign = draw.YTop
	for i, line := range h.lines {
		y := canvas.Max.Y - captionHeight - lineHeight*vg.Length(i)
		canvas.FillText(style, vg.Point{X: margin, Y: y}, data.Printable(line))
	}
	style.Font.Size = captionSize
	canvas.FillText(style, vg.Point{X: margin, Y: canvas.Max.Y - margin}, data.Printable(h.caption))
}

// render draws figures below each other, under a heading unless that is nil.
func render(figures []analysis.Figure, above *heading, format imageFormat) ([]byte, error) {
	tiles := draw.Tiles{
		Rows: len(figures), Cols: 1,
		PadTop: margin, PadBottom: margin, PadLeft: margin, PadRight: 2 * margin, PadY: margin,
	}
	if above != nil {
		tiles.PadTop += captionHeight + lineHeight*vg.Length(len(above.lines))
	}
	image := format(imageWidth, tiles.PadTop+figureHeight*vg.Length(tiles.Rows))
	canvas := draw.New(image)
	canvas.SetColor(color.White)
	canvas.Fill(canvas.Path())

	plots := make([][]*plot.Plot, len(figures))
	legends := make([]plot.Legend, len(figures))
	var legendWidth vg.Length
	for row := range figures {
		plots[row] = make([]*plot.Plot, 1)
		plots[row][0], legends[row] = newPlot(&figures[row])
		legendWidth = max(legendWidth, legends[row].Rectangle(canvas).Size().X)
	}
	tiles.PadRight += legendWidth
	for row, tile := range plot.Align(plots, tiles, canvas) {
		plots[row][0].Draw(tile[0])
		beside := tile[0]
		beside.Min.X = canvas.Max.X - margin - legendWidth
		beside.Max.X = canvas.Max.X
		legends[row].Draw(beside)
	}
	if above != nil {
		above.draw(canvas, plots[0][0].X.Label.TextStyle)
	}

	var out bytes.Buffer
	_, err := image.WriteTo(&out)
	return out.Bytes(), err
}
