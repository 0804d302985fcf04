package plot

import (
	"cmp"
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

// fewestRows is the least height in which a line can go up and down.
const fewestRows = 2

// DoubleLine is the mark of an overlay that is joined into a line.
const DoubleLine = '═'

// Overlay is a series that is drawn as marks behind the main line.
type Overlay struct {
	Values []float64 // per period
	Mark   rune
	// Role is the marks' colour, if that is not Overlay.
	Role themes.Role
	// OwnScale stretches values in another unit over the full height.
	OwnScale bool
}

// Range is the lowest and the highest value that an axis must hold.
type Range struct{ Low, High float64 }

// Chart is a series, per period of a scale.
type Chart struct {
	Scale  Scale
	Values []float64
	// Lows and Highs, if set, are drawn as a band around the line.
	Lows, Highs []float64
	// Cells, if known, make the line heavy where it rests on imputed rows.
	Cells    []audit.Cell
	Overlays []Overlay
	// Role is the line's colour, if that is not Measured.
	Role     themes.Role
	FromZero bool
	// Cursor is drawn if it is in view.
	Cursor data.Stamp

	isMean bool
}

// Other strokes for those that asciigraph draws: heavy ones mark imputed rows, and double ones an overlay.
var (
	heavy  = map[rune]rune{'─': '━', '│': '┃', '╭': '┏', '╮': '┓', '╰': '┗', '╯': '┛', '╶': '╺'}
	double = map[rune]rune{'─': '═', '│': '║', '╭': '╔', '╮': '╗', '╰': '╚', '╯': '╝', '╶': '═'}
)

// Draw draws the value axis, the lines, and two lines of time axis below them.
func (c *Chart) Draw(area canvas.Area) {
	upper, lower := area.SplitAtRow(area.H - 2)
	if upper.H < fewestRows {
		return
	}
	c.DrawRow(upper)
	DrawRuler(lower, c.Scale)
}

// DrawRow draws the value axis and the lines, for a stack of charts above one [DrawRuler].
func (c *Chart) DrawRow(area canvas.Area) {
	if area.H < fewestRows {
		return
	}
	gutter, field := area.SplitAtColumn(Gutter)
	axis := axisOf(c.Range(), field.H)
	axis.draw(gutter)
	c.drawField(field, axis)
}

// Range is that which fits the lines and the band. Without values it is the zero Range.
func (c *Chart) Range() Range {
	shared := slices.Concat(c.Values, c.bandToFit())
	for _, overlay := range c.Overlays {
		if !overlay.OwnScale {
			shared = append(shared, overlay.Values...)
		}
	}
	return c.rangeOf(shared)
}

func (c *Chart) rangeOf(values []float64) Range {
	low, high := data.Extremes(values)
	if data.IsNull(low) {
		return Range{}
	}
	if c.FromZero {
		low = min(low, 0)
		high = max(high, 0)
	}
	return Range{Low: low, High: high}
}

func (c *Chart) drawField(field canvas.Area, axis valueAxis) {
	var cursor canvas.Area
	if period := c.Scale.Periods.Row(c.Cursor); period >= 0 && period < c.Scale.Periods.Len {
		cursor = field.Sub(c.Scale.Column(c.Cursor), 0, 1, field.H)
	}
	cursor.Fill(themes.Muted, '┊')
	if c.Highs != nil {
		// The cursor lights the band up instead of covering it, since it is often on the spike that is looked at.
		c.drawBand(field, axis)
		cursor.Paint(themes.Text)
	}
	for _, overlay := range c.Overlays {
		own := axis
		if overlay.OwnScale {
			own = axisOf(c.rangeOf(overlay.Values), field.H)
		}
		overlay.draw(field, c.levels(overlay.Values, own, field.H))
	}
	c.drawLine(field, c.levels(c.Values, axis, field.H))
	c.drawArrows(field, axis)
}

// levels returns the row of each column, counted from the bottom.
func (c *Chart) levels(values []float64, axis valueAxis, rows int) []float64 {
	levels := make([]float64, c.Scale.Columns())
	for x := range levels {
		level := math.Round(axis.level(values[c.Scale.PeriodIn(x)]))
		levels[x] = min(max(level, 0), float64(rows-1))
	}
	return levels
}

func (o Overlay) draw(field canvas.Area, levels []float64) {
	role := cmp.Or(o.Role, themes.Overlay)
	if o.Mark == DoubleLine {
		trace(levels, field.H, func(x, y int, stroke rune) { field.Set(x, y, role, double[stroke]) })
		return
	}
	for x, level := range levels {
		if !data.IsNull(level) {
			field.Set(x, field.H-1-int(level), role, o.Mark)
		}
	}
}

func (c *Chart) drawLine(field canvas.Area, levels []float64) {
	trace(levels, field.H, func(x, y int, stroke rune) {
		role := cmp.Or(c.Role, themes.Measured)
		if period := c.Scale.PeriodIn(x); c.Cells != nil && c.restsOnFills(c.Cells[period]) {
			role = filledRole(c.Cells[period])
			stroke = heavy[stroke]
		}
		field.Set(x, y, role, stroke)
	})
}

// restsOnFills passes over the few imputed rows that hardly move a mean. Any one of them can make a peak.
func (c *Chart) restsOnFills(cell audit.Cell) bool {
	return cell.Filled() > 0 && (!c.isMean || !HasFewFills(cell))
}

// HasFewFills reports a period of which less than a tenth is imputed.
func HasFewFills(cell audit.Cell) bool { return 10*cell.Filled() < cell.Rows() }

// trace has asciigraph draw without colour or scaling, and hands on each stroke to be styled.
func trace(levels []float64, rows int, draw func(x, y int, stroke rune)) {
	// asciigraph draws the move to the next point in a point's column, so the first is given twice.
	drawing := asciigraph.Plot(slices.Concat(levels[:1], levels),
		asciigraph.LowerBound(0), asciigraph.UpperBound(float64(rows-1)), asciigraph.Height(rows-1))
	for y, line := range strings.Split(drawing, "\n") {
		fromAxis := []rune(line[strings.IndexAny(line, "┤┼"):])
		for x, stroke := range fromAxis[1:] {
			if stroke != ' ' && x < len(levels) && !data.IsNull(levels[x]) {
				draw(x, y, stroke)
			}
		}
	}
}
