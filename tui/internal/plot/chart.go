package plot

import (
	"math"
	"slices"
	"strings"

	"github.com/guptarohit/asciigraph"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/tui/internal/canvas"
)

// Gutter is the width of the value labels and their axis.
const Gutter = 9

// Overlay is a series that is drawn as marks behind the main line.
type Overlay struct {
	Values []float64 // per period
	Mark   rune
	// OwnScale stretches values in another unit over the full height.
	OwnScale bool
}

// Chart is a series, per period of a scale.
type Chart struct {
	Scale  Scale
	Values []float64
	// Cells, if known, make the line heavy where a period holds imputed rows.
	Cells    []audit.Cell
	Overlays []Overlay
	FromZero bool
	Cursor   data.Stamp
	// ticks, if set, take the place of time and its cursor.
	ticks []Tick
}

// heavy has the stroke that marks imputed rows, for each that asciigraph draws.
var heavy = map[rune]rune{'─': '━', '│': '┃', '╭': '┏', '╮': '┓', '╰': '┗', '╯': '┛', '╶': '╺'}

// Draw draws the value axis, the lines, and two lines of time axis below them.
func (c *Chart) Draw(area canvas.Area) {
	upper, lower := area.SplitAtRow(area.H - 2)
	gutter, field := upper.SplitAtColumn(Gutter)
	if field.H < 2 {
		return
	}
	shared := slices.Clone(c.Values)
	for _, overlay := range c.Overlays {
		if !overlay.OwnScale {
			shared = append(shared, overlay.Values...)
		}
	}
	axis := c.axisFor(shared, field.H)
	axis.draw(gutter)

	lower.Set(Gutter-1, 0, themes.Border, '└')
	if c.ticks == nil {
		c.ticks = Ticks(c.Scale)
		field.Sub(c.Scale.Column(c.Cursor), 0, 1, field.H).Fill(themes.Muted, '┊')
	}
	drawRuler(lower.From(Gutter), c.Scale.Columns(), c.ticks)

	for _, overlay := range c.Overlays {
		own := axis
		if overlay.OwnScale {
			own = c.axisFor(overlay.Values, field.H)
		}
		for x, level := range c.levels(overlay.Values, own, field.H) {
			if !data.IsNull(level) {
				field.Set(x, field.H-1-int(level), themes.Overlay, overlay.Mark)
			}
		}
	}
	c.drawLine(field, c.levels(c.Values, axis, field.H))
}

func (c *Chart) axisFor(values []float64, rows int) valueAxis {
	low, high := data.Extremes(values)
	if data.IsNull(low) {
		low = 0
		high = 1
	}
	if c.FromZero {
		low = min(low, 0)
		high = max(high, 0)
	}
	return newValueAxis(low, high, rows)
}

// levels returns the row of each column, counted from the bottom.
func (c *Chart) levels(values []float64, axis valueAxis, rows int) []float64 {
	levels := make([]float64, c.Scale.Columns())
	for x := range levels {
		level := math.Round((values[x/c.Scale.Stretch] - axis.low) / axis.step)
		levels[x] = min(max(level, 0), float64(rows-1))
	}
	return levels
}

// drawLine has asciigraph draw without colour or scaling, and restyles its strokes by column.
func (c *Chart) drawLine(field canvas.Area, levels []float64) {
	// asciigraph draws the move to the next point in a point's column, so the first is given twice.
	drawing := asciigraph.Plot(slices.Concat(levels[:1], levels),
		asciigraph.LowerBound(0), asciigraph.UpperBound(float64(field.H-1)), asciigraph.Height(field.H-1))
	for y, line := range strings.Split(drawing, "\n") {
		fromAxis := []rune(line[strings.IndexAny(line, "┤┼"):])
		for x, stroke := range fromAxis[1:] {
			if stroke == ' ' || x >= len(levels) || data.IsNull(levels[x]) {
				continue
			}
			role := themes.Measured
			if c.Cells != nil && c.Cells[x/c.Scale.Stretch].Filled() > 0 {
				role = filledRole(c.Cells[x/c.Scale.Stretch])
				stroke = heavy[stroke]
			}
			field.Set(x, y, role, stroke)
		}
	}
}
