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
	// Faults are shown on the ruler.
	Faults []MarkedPeriod
}

// MarkedPeriod is a period on the wall, with its mark.
type MarkedPeriod struct {
	data.Period
	Mark
}

// CarpetCursor is one cell of a carpet.
type CarpetCursor struct{ Column, Slot int }

// ColumnAt returns the column that is drawn at some distance from the left. Columns may differ by one in width.
func (c *Carpet) ColumnAt(x int) int { return min(max(x, 0), c.Width-1) * c.Days.Len / c.Width }

// TimeAt returns the time of day at which the upper slot of a line starts.
func (c *Carpet) TimeAt(y int) time.Duration { return time.Duration(c.slotOfPixel(2*y)) * c.Slot }

func (c *Carpet) slotOfPixel(pixel int) int { return pixel * c.Slots() / (2 * c.Height) }

// leftOf returns where a column starts.
func (c *Carpet) leftOf(column int) int { return (column*c.Width + c.Days.Len - 1) / c.Days.Len }

// MiddleOf returns where to point at a column.
func (c *Carpet) MiddleOf(column int) int { return (c.leftOf(column) + c.leftOf(column+1) - 1) / 2 }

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

// xOf returns where a moment on the wall is, from the left. It may lie outside the width.
func (c *Carpet) xOf(at data.Stamp) int {
	column := c.Days.Row(at)
	share := float64(at-c.Days.At(column)) / float64(c.Days.Step)
	return c.leftOf(column) + int(share*float64(c.leftOf(column+1)-c.leftOf(column)))
}

// drawDates draws the ruler, with the length of each day on which the clock changes.
func (c *Carpet) drawDates(area canvas.Area) {
	end := c.Days.At(c.Days.Len)
	var ticks []Tick
	perCharacter := time.Duration(end-c.Days.Start) / time.Duration(c.Width)
	for _, tick := range data.CalendarTicks(c.Days.Start, end, perCharacter, data.Day) {
		ticks = append(ticks, Tick{Column: c.xOf(tick.At), Label: tick.Label})
	}
	drawRuler(area, c.Width, ticks)
	ruler := area.Sub(0, 0, c.Width, 1)
	for _, fault := range c.Faults {
		ruler.Sub(0, 0, c.xOf(fault.Last)+1, 1).From(c.xOf(fault.First)).Fill(fault.Role, fault.Glyph)
	}
	for _, change := range c.Changes {
		ruler.From(c.xOf(change.Day)).Print(themes.Coarse, "↑"+change.String())
	}
}

func (c *Carpet) drawCursor(gutter, field canvas.Area) {
	y := c.Cursor.Slot * c.Height / c.Slots()
	value := c.Column(c.Cursor.Column)[c.Cursor.Slot].Drawn()
	field.SetPixels(c.MiddleOf(c.Cursor.Column), y, c.marked(value, cursorMark), themes.Key, cursorMark)
	gutter.Row(y).PrintRight(themes.Key, c.TimeOf(c.Cursor.Slot)+"›")
}
