package plot

import (
	"math"
	"strconv"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/tui/internal/canvas"
)

// Tick is a calendar moment's column and name.
type Tick struct {
	Column int
	Label  string
}

// Ticks returns the finest calendar ticks whose labels fit.
func Ticks(s Scale) (ticks []Tick) {
	end := s.Periods.At(s.Periods.Len)
	for _, tick := range data.CalendarTicks(s.Periods.Start, end, s.perColumn(), s.Periods.Step) {
		ticks = append(ticks, Tick{Column: s.Periods.Row(tick.At) * s.Stretch, Label: tick.Label})
	}
	return ticks
}

// DrawLabels writes the ticks' names on one line.
func DrawLabels(line canvas.Area, s Scale) { drawLabels(line, Ticks(s)) }

func drawLabels(line canvas.Area, ticks []Tick) {
	free := 0
	for _, tick := range ticks {
		if end := tick.Column + len(tick.Label); tick.Column >= free && end <= line.W {
			line.From(tick.Column).Print(themes.Muted, tick.Label)
			free = end + 1
		}
	}
}

// drawRuler draws a ruler on the first line and its labels on the second.
func drawRuler(area canvas.Area, width int, ticks []Tick) {
	area.Sub(0, 0, width, 1).Fill(themes.Border, '─')
	for _, tick := range ticks {
		area.Set(tick.Column, 0, themes.Border, '┬')
	}
	drawLabels(area.Row(1), ticks)
}

// DescribePeriod names the time from one stamp up to another as briefly as is clear.
func DescribePeriod(from, to data.Stamp) string {
	// Beyond a few days, the times of day are noise.
	const longestWithTimes = 3 * data.Day
	start := from.Time()
	end := to.Time()
	last := (to - 1).Time()
	wholeDays := from.Floor(data.Day) == from && to.Floor(data.Day) == to
	switch {
	case end.Sub(start) < data.Day && (start.Second() != 0 || end.Second() != 0):
		return start.Format("Mon 2 Jan 2006 15:04:05") + "-" + end.Format("15:04:05")
	case wholeDays && end.Sub(start) == data.Day:
		return start.Format("Mon 2 Jan 2006")
	case from.Floor(data.Day) == (to - 1).Floor(data.Day):
		return start.Format("Mon 2 Jan 2006 15:04") + "-" + end.Format("15:04")
	case start.Year() != last.Year():
		return start.Format("2 Jan 2006") + " - " + last.Format("2 Jan 2006")
	case wholeDays || end.Sub(start) > longestWithTimes:
		return start.Format("2 Jan") + " - " + last.Format("2 Jan 2006")
	}
	return start.Format("2 Jan 15:04") + " - " + end.Format("2 Jan 2006 15:04")
}

// valueAxis gives row i, from the bottom, the value low + i × step.
type valueAxis struct{ low, step float64 }

// noise is the relative difference below which two values count as one.
const noise = 1e-9

// roundFactors are the steps between two powers of ten that make labels easy to read.
var roundFactors = []float64{1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8}

// newValueAxis finds round values for some rows that reach from low to high.
// It divides before it subtracts, since the range itself may be too large for a float.
func newValueAxis(low, high float64, rows int) valueAxis {
	isFlat := high/2-low/2 < noise*max(math.Abs(high), 1)
	if isFlat {
		high = low + max(math.Abs(low)/10, 0.01)
	}
	steps := float64(max(rows-1, 2))
	leastStep := high/steps - low/steps
	for size := math.Pow(10, math.Floor(math.Log10(leastStep))); ; size *= 10 {
		for _, factor := range roundFactors {
			step := factor * size
			bottom := math.Floor(low/step+noise) * step
			fallsShort := bottom+step*(steps+noise) < high // also false for NaN, which ends the search
			if !fallsShort {
				return valueAxis{low: bottom, step: step}
			}
		}
	}
}

// draw labels every other row, or every row of a chart that would have too few labels otherwise.
func (a valueAxis) draw(gutter canvas.Area) {
	const fewestRowsToSkip = 8
	for row := range gutter.H {
		line := gutter.Row(gutter.H - 1 - row)
		if row%2 == 0 || gutter.H < fewestRowsToSkip {
			line.PrintRight(themes.Border, "┤").PrintRight(themes.Muted, a.label(row))
		} else {
			line.PrintRight(themes.Border, "│")
		}
	}
}

// label gives a row's value with as many decimals as the step needs, or in powers of ten if that is too wide.
func (a valueAxis) label(row int) string {
	value := a.low + float64(row)*a.step
	if math.Abs(value) < a.step/2 {
		value = 0
	}
	decimals := max(1-int(math.Floor(math.Log10(a.step))), 0) // a round step has two digits
	for decimals > 0 && isWhole(a.step*math.Pow10(decimals-1)) {
		decimals--
	}
	if text := strconv.FormatFloat(value, 'f', decimals, 64); len(text) < Gutter {
		return text
	}
	return strconv.FormatFloat(value, 'g', 2, 64)
}

func isWhole(value float64) bool { return math.Abs(math.Remainder(value, 1)) < 1e-6 }
