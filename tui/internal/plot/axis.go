package plot

import (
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

// DrawRuler draws the two lines of time axis below charts that have a gutter.
func DrawRuler(area canvas.Area, s Scale) {
	area.Set(Gutter-1, 0, themes.Border, '└')
	drawRuler(area.From(Gutter), s.Columns(), Ticks(s))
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
