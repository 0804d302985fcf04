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
	for _, tick := range data.CalendarTicks(s.Periods.Start, s.Periods.At(s.Periods.Len), s.perColumn(), s.Periods.Step) {
		ticks = append(ticks, Tick{s.Periods.Row(tick.At) * s.Stretch, tick.Label})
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
	const day, minute = "Mon 2 Jan 2006", "Mon 2 Jan 2006 15:04"
	start := from.Time()
	end := to.Time()
	switch wholeDays := from.Floor(data.Day) == from && to.Floor(data.Day) == to; {
	case wholeDays && end.Sub(start) == data.Day:
		return start.Format(day)
	case from.Floor(data.Day) == (to - 1).Floor(data.Day):
		return start.Format(minute) + "-" + end.Format("15:04")
	case start.Year() != (to - 1).Time().Year():
		return start.Format("2 Jan 2006") + " - " + (to - 1).Time().Format("2 Jan 2006")
	case wholeDays || end.Sub(start) > 3*data.Day:
		return start.Format("2 Jan") + " - " + (to - 1).Time().Format("2 Jan 2006")
	}
	return start.Format("2 Jan 15:04") + " - " + end.Format("2 Jan 2006 15:04")
}

// valueAxis gives row i, from the bottom, the value low + i × step.
type valueAxis struct{ low, step float64 }

// newValueAxis finds round values for some rows that reach from low to high.
func newValueAxis(low, high float64, rows int) valueAxis {
	// Values that differ only by rounding noise are one level.
	if least := max(math.Abs(high)*1e-9, 1e-9); high/2-low/2 < least {
		high = low + max(math.Abs(low)/10, 0.01)
	}
	steps := float64(max(rows-1, 2))
	for size := math.Pow(10, math.Floor(math.Log10(high/steps-low/steps))); ; size *= 10 {
		for _, factor := range []float64{1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8} {
			step := factor * size
			if bottom := math.Floor(low/step+1e-9) * step; !(bottom+step*(steps+1e-9) < high) {
				return valueAxis{bottom, step}
			}
		}
	}
}

func (a valueAxis) label(row int) string {
	v := a.low + float64(row)*a.step
	decimals := max(1-int(math.Floor(math.Log10(a.step))), 0)
	for decimals > 0 && math.Abs(math.Remainder(a.step*math.Pow10(decimals-1), 1)) < 1e-6 {
		decimals--
	}
	if math.Abs(v) < a.step/2 {
		v = 0
	}
	if text := strconv.FormatFloat(v, 'f', decimals, 64); len(text) < Gutter {
		return text
	}
	return strconv.FormatFloat(v, 'g', 2, 64)
}
