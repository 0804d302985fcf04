package plot

import (
	"math"
	"strconv"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/tui/canvas"
)

// tickUnit is a fixed time or a number of months.
type tickUnit struct {
	every  time.Duration
	months int
}

var tickUnits = []tickUnit{
	{every: 5 * time.Minute}, {every: 15 * time.Minute}, {every: 30 * time.Minute}, {every: time.Hour}, {every: 2 * time.Hour},
	{every: 3 * time.Hour}, {every: 6 * time.Hour}, {every: 12 * time.Hour}, {every: data.Day}, {every: 2 * data.Day},
	{every: 7 * data.Day}, {every: 14 * data.Day},
	{months: 1}, {months: 2}, {months: 3}, {months: 6}, {months: 12}, {months: 24}, {months: 60}, {months: 120},
}

// floor returns the last tick at or before a stamp. Weeks start on Monday, as Go's zero time does.
func (u tickUnit) floor(at data.Stamp) time.Time {
	t := at.Time()
	if u.months == 0 {
		return t.Truncate(u.every)
	}
	month := (t.Year()*12 + int(t.Month()) - 1) / u.months * u.months
	return time.Date(month/12, time.Month(month%12+1), 1, 0, 0, 0, 0, time.UTC)
}

func (u tickUnit) label(t time.Time) string {
	switch {
	case u.months > 0 && t.Month() == time.January:
		return t.Format("2006")
	case u.months > 0:
		return t.Format("Jan")
	case t.Hour() != 0 || t.Minute() != 0:
		return t.Format("15:04")
	case u.every <= data.Day && t.Day() != 1:
		return t.Format("Mon 2")
	}
	return t.Format("2 Jan")
}

// Tick is a calendar moment's column and name.
type Tick struct {
	Column int
	Label  string
}

// Ticks returns the finest calendar ticks whose labels fit.
func Ticks(s Scale) (ticks []Tick) {
	for _, unit := range tickUnits {
		length, room := unit.every, time.Duration(9)
		if unit.months > 0 {
			length, room = time.Duration(unit.months)*30*data.Day, 5
		}
		if length < room*s.perColumn() || length < s.Periods.Step {
			continue
		}
		for i := range s.Periods.Len {
			if tick := unit.floor(s.Periods.At(i+1) - 1); data.StampOf(tick) >= s.Periods.At(i) {
				ticks = append(ticks, Tick{i * s.Stretch, unit.label(tick)})
			}
		}
		break
	}
	return ticks
}

// DrawLabels writes the ticks' names on one line.
func DrawLabels(line canvas.Area, s Scale) {
	free := 0
	for _, tick := range Ticks(s) {
		if end := tick.Column + len(tick.Label); tick.Column >= free && end <= line.W {
			line.From(tick.Column).Print(themes.Muted, tick.Label)
			free = end + 1
		}
	}
}

// DrawTimeAxis draws a ruler on the first line and its labels on the second.
func DrawTimeAxis(area canvas.Area, s Scale) {
	area.Sub(0, 0, s.Columns(), 1).Fill(themes.Border, '─')
	for _, tick := range Ticks(s) {
		area.Set(tick.Column, 0, themes.Border, '┬')
	}
	DrawLabels(area.Row(1), s)
}

// DescribePeriod names the time from one stamp up to another as briefly as is clear.
func DescribePeriod(from, to data.Stamp) string {
	const day, minute = "Mon 2 Jan 2006", "Mon 2 Jan 2006 15:04"
	start, end := from.Time(), to.Time()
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
