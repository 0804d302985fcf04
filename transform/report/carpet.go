package report

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/color"
	"io"
	"strings"
	"time"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform/carpet"
)

// The layout of a carpet's image, in points. Its cells are a raster with two pixels to a point.
const (
	fieldWidth     vg.Length = 600
	fieldHeight    vg.Length = 192 // whole pixels for each quarter of an hour
	fieldLeft      vg.Length = 42
	fieldBottom    vg.Length = 44
	swatchSize     vg.Length = 10
	labelGap       vg.Length = 4
	pixelsPerPoint           = 2
)

var missingColour = color.RGBA{R: 0x9a, G: 0x9a, B: 0x9a, A: 0xff}

// WriteCarpet writes a picture if the path ends in .svg or .png, and otherwise its table.
func WriteCarpet(ctx context.Context, path string, stdout io.Writer, picture *carpet.Picture) error {
	format := imageFormatOf(path)
	if format == nil {
		return picture.Table().Write(ctx, path, stdout)
	}
	above := &heading{caption: picture.Caption, lines: wrap(picture.RestsOn, " · ")}
	content, err := renderCarpet(picture.Carpet, above, format)
	if err != nil {
		return err
	}
	return store.ReplaceWith(path, content)
}

// carpetImage is a carpet that is being drawn.
type carpetImage struct {
	*carpet.Carpet
	scale  carpet.Scale
	ramp   themes.Ramp
	canvas draw.Canvas
	text   draw.TextStyle
}

// renderCarpet draws a carpet of single days, under a heading unless that is nil.
func renderCarpet(c *carpet.Carpet, above *heading, format imageFormat) ([]byte, error) {
	if most := int(fieldWidth * pixelsPerPoint); c.Days.Len > most {
		c = c.Squeeze(carpet.Fit(c.Days, most))
	}
	paper, err := themes.Find("light")
	if err != nil {
		return nil, err
	}
	height := fieldBottom + fieldHeight + 2*margin
	if above != nil {
		height += captionHeight + lineHeight*vg.Length(len(above.lines))
	}
	file := format(imageWidth, height)
	m := carpetImage{Carpet: c, scale: c.Scale(), ramp: paper.Sequential, canvas: draw.New(file)}
	m.text = emptyPlot().X.Label.TextStyle
	if m.scale.IsDiverging {
		m.ramp = paper.Diverging
	}
	m.canvas.SetColor(color.White)
	m.canvas.Fill(m.canvas.Path())
	m.paint(vg.Point{X: fieldLeft, Y: fieldBottom}, fieldWidth, fieldHeight, m.cellAt)
	m.drawAxes()
	m.drawLegend()
	if above != nil {
		above.draw(m.canvas, m.text)
	}

	var out bytes.Buffer
	_, err = file.WriteTo(&out)
	// Gonum calls the PNG rasters in an SVG file JPEG, which not every viewer forgives.
	return bytes.ReplaceAll(out.Bytes(), []byte("data:image/jpg;"), []byte("data:image/png;")), err
}

// painter gives the colour of a pixel in a raster of some size.
type painter func(pixel, size image.Point) color.RGBA

// paint fills a rectangle from its lower left corner, and draws a thin line around it.
func (m carpetImage) paint(corner vg.Point, width, height vg.Length, colourAt painter) {
	size := image.Pt(int(width*pixelsPerPoint), int(height*pixelsPerPoint))
	raster := image.NewRGBA(image.Rectangle{Max: size})
	for x := range size.X {
		for y := range size.Y {
			raster.SetRGBA(x, y, colourAt(image.Pt(x, y), size))
		}
	}
	box := vg.Rectangle{Min: corner, Max: corner.Add(vg.Point{X: width, Y: height})}
	m.canvas.DrawImage(box, raster)
	m.canvas.SetLineStyle(thinLine)
	m.canvas.Stroke(box.Path())
}

var thinLine = draw.LineStyle{Color: missingColour, Width: lightWidth / 2}

func (m carpetImage) cellAt(pixel, size image.Point) color.RGBA {
	cell := m.Column(pixel.X * m.Days.Len / size.X)[pixel.Y*m.Slots()/size.Y]
	switch {
	case cell.Length == 0:
		return color.RGBA{R: 0xff, G: 0xff, B: 0xff, A: 0xff}
	case cell.Missing() >= carpet.MarkedShare:
		return missingColour
	}
	colour := m.ramp.At(m.scale.Position(cell.Drawn()))
	if cell.Imputed() >= carpet.MarkedShare {
		return hatched(colour, pixel)
	}
	return colour
}

// hatched lays slanting lines over a colour.
func hatched(colour color.RGBA, pixel image.Point) color.RGBA {
	const spacing = 6 // pixels
	if (pixel.X+pixel.Y)%spacing == 0 {
		return themes.InkOn(colour)
	}
	return colour
}

func (m carpetImage) label(text string, x, y vg.Length, xAlign draw.XAlignment) {
	style := m.text
	style.XAlign = xAlign
	style.YAlign = draw.YCenter
	m.canvas.FillText(style, vg.Point{X: x, Y: y}, data.Printable(text))
}

func (m carpetImage) drawAxes() {
	const (
		hoursPerLabel  = 6
		characterWidth = 6 // points, about
		top            = fieldBottom + fieldHeight
	)
	for hour := 0; hour <= 24; hour += hoursPerLabel {
		y := top - fieldHeight*vg.Length(hour)/24
		m.label(fmt.Sprintf("%02d:00", hour), fieldLeft-labelGap, y, draw.XRight)
	}
	end := m.Days.At(m.Days.Len)
	span := time.Duration(end - m.Days.Start)
	xOf := func(at data.Stamp) vg.Length {
		return fieldLeft + fieldWidth*vg.Length(at-m.Days.Start)/vg.Length(span)
	}
	for _, tick := range data.CalendarTicks(m.Days.Start, end, span/time.Duration(fieldWidth/characterWidth), data.Day) {
		x := xOf(tick.At)
		m.canvas.StrokeLine2(thinLine, x, fieldBottom, x, fieldBottom-labelGap)
		m.label(tick.Label, x, fieldBottom-margin, draw.XLeft)
	}
	for _, change := range m.Changes {
		x := xOf(change.Day.Add(data.Day / 2))
		m.canvas.StrokeLine2(thinLine, x, top, x, top+labelGap)
		m.label(change.String(), x, top+margin, draw.XCenter)
	}
}

// drawLegend puts the ramp beside the field, and the marks below it.
func (m carpetImage) drawLegend() {
	const left = fieldLeft + fieldWidth + margin
	ticks := m.scale.Ticks()
	low := ticks[0].Position
	reach := ticks[len(ticks)-1].Position - low
	m.paint(vg.Point{X: left, Y: fieldBottom}, swatchSize, fieldHeight, func(pixel, size image.Point) color.RGBA {
		return m.ramp.At(low + reach*(1-float64(pixel.Y)/float64(size.Y-1)))
	})
	for _, tick := range ticks {
		y := fieldBottom + fieldHeight*vg.Length((tick.Position-low)/reach)
		m.label(tick.Label, left+swatchSize+labelGap, y, draw.XLeft)
	}
	m.label(m.Unit, left, fieldBottom+fieldHeight+margin, draw.XLeft)

	x := fieldLeft
	explain := func(meaning string, colourAt painter) {
		m.paint(vg.Point{X: x, Y: margin}, swatchSize, swatchSize, colourAt)
		x += swatchSize + labelGap
		m.label(meaning, x, margin+swatchSize/2, draw.XLeft)
		x += m.text.Width(meaning) + 2*margin
	}
	explain("imputed", func(pixel, _ image.Point) color.RGBA { return hatched(m.ramp.At(m.scale.Position(0)), pixel) })
	explain("missing", func(_, _ image.Point) color.RGBA { return missingColour })
	var remarks []string
	if len(m.Changes) > 0 {
		remarks = append(remarks, "23h and 25h are the days on which the clock changes")
	}
	if m.Days.Step > data.Day {
		remarks = append(remarks, "a column is the mean of "+data.FormatDuration(m.Days.Step)+", with weekly runs in full")
	}
	m.label(strings.Join(remarks, "; "), x, margin+swatchSize/2, draw.XLeft)
}
