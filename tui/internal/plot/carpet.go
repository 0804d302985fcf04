package plot

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform/carpet"
	"github.com/etd-explorer/etd/tui/internal/canvas"
)

// The marks on a carpet.
const (
	imputedMark = '╱'
	missingMark = '×'
	cursorMark  = '◆'
)

// CarpetAxisLines are the ruler and its labels, below a carpet's cells.
const CarpetAxisLines = 2

// carpetHeights are the numbers of lines that cut a day into round slots, two to a line.
var carpetHeights = []int{72, 48, 36, 24, 18, 16, 12, 8, 6}

// FitCarpet returns how many of some lines a carpet takes, and the slot to fold a series with some step by.
func FitCarpet(lines int, step time.Duration) (height int, slot time.Duration) {
	for _, height = range carpetHeights {
		if height <= lines {
			break
		}
	}
	slot = data.Day / time.Duration(2*height)
	if step%slot == 0 && data.Day%step == 0 {
		slot = step
	}
	return height, slot
}

// Carpet draws days across and the time of day down, with two slots to a line.
type Carpet struct {
	// Carpet has the columns in view.
	*carpet.Carpet
	Scale carpet.Scale
	// Width and Height are those of the cells together. There must be no more columns than the width.
	Width, Height int
	// Cursor may be nil.
	Cursor *CarpetCursor
}

// CarpetCursor is one cell of a carpet.
type CarpetCursor struct{ Column, Slot int }

// ColumnAt returns the column that is drawn at some distance from the left. Columns may differ by one in width.
func (c *Carpet) ColumnAt(x int) int { return min(max(x, 0), c.Width-1) * c.Days.Len / c.Width }

// TimeAt returns the time of day at which the upper slot of a line starts.
func (c *Carpet) TimeAt(y int) time.Duration { return time.Duration(c.slotOfPixel(2*y)) * c.Slot }

func (c *Carpet) slotOfPixel(pixel int) int { return pixel * c.Slots() / (2 * c.Height) }

// LeftOf returns where a column starts.
func (c *Carpet) LeftOf(column int) int { return (column*c.Width + c.Days.Len - 1) / c.Days.Len }

// MiddleOf returns where to point at a column.
func (c *Carpet) MiddleOf(column int) int { return (c.LeftOf(column) + c.LeftOf(column+1) - 1) / 2 }

// Draw draws the times in the gutter, the cells beside it, and the dates below those.
func (c *Carpet) Draw(area canvas.Area) {
	gutter, field := area.SplitAtColumn(Gutter)
	for x := range c.Width {
		cells := c.Column(c.ColumnAt(x))
		for y := range c.Height {
			c.drawCell(field, x, y, cells[c.slotOfPixel(2*y)], cells[c.slotOfPixel(2*y+1)])
		}
	}
	c.drawTimes(gutter)
	_, below := field.SplitAtRow(c.Height)
	c.drawDates(below)
	if c.Cursor != nil {
		c.drawCursor(gutter, field)
	}
}

func (c *Carpet) drawCell(field canvas.Area, x, y int, upper, lower carpet.Cell) {
	both := upper
	both.Add(lower)
	if both.Length == 0 {
		return
	}
	// What has to do with one colour or shade for both halves keeps a weekly run that is in either.
	value := both.Mean()
	for _, half := range []carpet.Cell{upper, lower} {
		if half.RunDay != 0 {
			value = max(value, half.Run)
		}
	}
	if both.Missing() >= carpet.MarkedShare {
		field.SetPixels(x, y, c.marked(value, missingMark), themes.Missing, missingMark)
		return
	}
	if both.Imputed() >= carpet.MarkedShare {
		field.SetPixels(x, y, c.marked(value, imputedMark), themes.Imputed, imputedMark)
		return
	}

	role, shade := c.shadeAt(c.Scale.Position(value))
	pixels := canvas.Pixels{Upper: c.toneOf(upper.Drawn()), Lower: c.toneOf(lower.Drawn())}
	field.SetPixels(x, y, pixels, role, shade)
}

// toneOf is none for a null.
func (c *Carpet) toneOf(value float64) canvas.Tone {
	if data.IsNull(value) {
		return canvas.NoTone
	}
	return canvas.ToneAt(c.Scale.Position(value), c.Scale.IsDiverging)
}

func (c *Carpet) marked(value float64, mark rune) canvas.Pixels {
	return canvas.Pixels{Upper: c.toneOf(value), Mark: mark}
}

// The shades that stand in for colours, from 0 or the low end on. Only that itself is blank.
var (
	shades         = []rune(" ·░▒▓█")
	negativeShades = []rune(" ·-=≡")
)

func (c *Carpet) shadeAt(position float64) (themes.Role, rune) {
	pick := func(glyphs []rune, share float64) rune { return glyphs[int(math.Ceil(share*float64(len(glyphs)-1)))] }
	switch {
	case !c.Scale.IsDiverging:
		return themes.Measured, pick(shades, position)
	case position < 0.5:
		return themes.Second, pick(negativeShades, 1-2*position)
	}
	return themes.Measured, pick(shades, 2*position-1)
}

// drawTimes labels whole hours, as often as leaves a line free between two.
func (c *Carpet) drawTimes(gutter canvas.Area) {
	const hoursPerDay = 24
	intervals := []int{2, 3, 4, 6, 12}
	every := intervals[slices.IndexFunc(intervals, func(hours int) bool {
		return hours*c.Height%hoursPerDay == 0 && hours*c.Height/hoursPerDay >= 2
	})]
	for y := range c.Height {
		if y*hoursPerDay%(every*c.Height) == 0 {
			label := fmt.Sprintf("%02d:00", y*hoursPerDay/c.Height)
			gutter.Row(y).PrintRight(themes.Border, "┤").PrintRight(themes.Muted, label)
		} else {
			gutter.Row(y).PrintRight(themes.Border, "│")
		}
	}
}

// XOf returns where a moment on the wall is, from the left. It may lie outside the width.
func (c *Carpet) XOf(at data.Stamp) int {
	columns := float64(at-c.Days.Start) / float64(c.Days.Step)
	column := int(math.Floor(columns))
	if column < 0 || column >= c.Days.Len {
		return int(math.Floor(columns * float64(c.Width) / float64(c.Days.Len)))
	}
	return c.LeftOf(column) + int((columns-float64(column))*float64(c.LeftOf(column+1)-c.LeftOf(column)))
}

// drawDates draws the ruler, with the length of each day on which the clock changes.
func (c *Carpet) drawDates(area canvas.Area) {
	end := c.Days.At(c.Days.Len)
	var ticks []Tick
	for _, tick := range data.CalendarTicks(c.Days.Start, end, time.Duration(end-c.Days.Start)/time.Duration(c.Width), data.Day) {
		ticks = append(ticks, Tick{Column: c.XOf(tick.At), Label: tick.Label})
	}
	drawRuler(area, c.Width, ticks)
	for _, change := range c.Changes {
		area.Sub(0, 0, c.Width, 1).From(c.XOf(change.Day)).Print(themes.Coarse, "↑"+change.String())
	}
}

func (c *Carpet) drawCursor(gutter, field canvas.Area) {
	y := c.Cursor.Slot * c.Height / c.Slots()
	value := c.Column(c.Cursor.Column)[c.Cursor.Slot].Drawn()
	field.SetPixels(c.MiddleOf(c.Cursor.Column), y, c.marked(value, cursorMark), themes.Key, cursorMark)
	gutter.Row(y).PrintRight(themes.Key, c.TimeOf(c.Cursor.Slot)+"›")
}

// DrawLegend draws the ramp with its values and unit, and then the marks.
func (c *Carpet) DrawLegend(line canvas.Area) {
	const narrowest = 4 // cells between two labels, in which each shade still has one
	const marksAndLabels = 56
	ticks := c.Scale.Ticks()
	cells := min(max((line.W-marksAndLabels)/2, narrowest), 4*narrowest)
	for i, tick := range ticks {
		line = line.Print(themes.Text, tick.Label+" ")
		if i+1 == len(ticks) {
			break
		}
		for x := range cells {
			position := tick.Position + (ticks[i+1].Position-tick.Position)*float64(x)/float64(cells-1)
			tone := canvas.ToneAt(position, c.Scale.IsDiverging)
			role, shade := c.shadeAt(position)
			line.SetPixels(x, 0, canvas.Pixels{Upper: tone, Lower: tone}, role, shade)
		}
		line = line.From(cells + 1)
	}
	line = line.Print(themes.Text, c.Unit).From(3)
	line.SetPixels(0, 0, c.marked(c.Scale.Low/2+c.Scale.High/2, imputedMark), themes.Imputed, imputedMark)
	line = line.From(1).Print(themes.Muted, " imputed  ")
	line.Print(themes.Missing, string(missingMark)).Print(themes.Muted, " missing")
}

// DrawMeans draws the mean of each column as a bar that rises from the lowest of them, or from 0 for an amount.
func (c *Carpet) DrawMeans(area canvas.Area) {
	eighths := []rune(" ▁▂▃▄▅▆▇█")
	full := len(eighths) - 1
	means := make([]float64, c.Days.Len)
	for column := range means {
		means[column] = carpet.Sum(c.Column(column)).Mean()
	}
	low, high := data.Extremes(means)
	if c.Variable.PerStep() {
		low = min(low, 0)
	}
	if !data.IsFinite(high-low) || high == low {
		return
	}
	gutter, field := area.SplitAtColumn(Gutter)
	gutter = gutter.Sub(0, 0, Gutter-1, gutter.H)
	if area.H > 1 {
		gutter.PrintRight(themes.Muted, data.Amount(high))
	}
	gutter.Row(area.H-1).PrintRight(themes.Muted, "mean")
	for x := range c.Width {
		share := (means[c.ColumnAt(x)] - low) / (high - low)
		for y := 0; y < area.H && !data.IsNull(share); y++ {
			filled := int(math.Ceil(share*float64(full*area.H))) - full*y
			field.Set(x, area.H-1-y, themes.Band, eighths[min(max(filled, 0), full)])
		}
	}
}
