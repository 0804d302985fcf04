package plot

import (
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/tui/internal/canvas"
)

// Tick is a calendar moment's column and name.
type Tick struct {
	Column int
	Label  string
}

// Ticks returns the finest ticks of the local calendar whose labels fit.
func Ticks(s Scale) []Tick { return ticksOf(s, 1) }

// ticksOf is for a scale of which several columns may go in one character, as dots do.
func ticksOf(s Scale, perCharacter int) (ticks []Tick) {
	room := s.perColumn() * time.Duration(perCharacter)
	from := s.Wall.Shows(s.Periods.Start)
	// A view that starts in the second pass of autumn's hour, or ends in its first, has to look an hour further.
	to := s.Wall.Shows(s.Periods.End()).Add(time.Hour)
	for _, tick := range data.CalendarTicks(from.Add(-time.Hour), to, room, s.Periods.Step) {
		first := s.Wall.Stored(tick.At)
		for _, pass := range []data.Stamp{first, first.Add(time.Hour)} {
			if s.Wall.Shows(pass) == tick.At && pass >= s.Periods.Start && pass < s.Periods.End() {
				ticks = append(ticks, Tick{Column: s.Left(s.Periods.Row(pass)) / perCharacter, Label: tick.Label})
			}
		}
	}
	slices.SortStableFunc(ticks, func(a, b Tick) int { return a.Column - b.Column })
	return ticks
}

// DrawLabels writes the ticks' names on one line.
func DrawLabels(line canvas.Area, s Scale) { drawLabels(line, Ticks(s)) }

// DrawLabelsOfDots is [DrawLabels] for a scale whose columns are braille dots.
func DrawLabelsOfDots(line canvas.Area, s Scale) { drawLabels(line, ticksOf(s, DotsAcross)) }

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

// DescribePeriod names the local time from one stored stamp up to another as briefly as is clear.
func DescribePeriod(wall data.WallClock, from, to data.Stamp) string {
	// Beyond a few days, the times of day are noise.
	const longestWithTimes = 3 * data.Day
	start := wall.Time(from)
	end := wall.Time(to)
	last := wall.Time(to - 1)
	wholeDays := wall.Midnight(from) == from && wall.Midnight(to) == to
	inOneDay := wall.Midnight(from) == wall.Midnight(to-1)

	clock := "15:04"
	if start.Second() != 0 || end.Second() != 0 {
		clock = "15:04:05"
	}
	if wall.IsRepeated(from) || wall.IsRepeated(to) {
		clock += " MST"
	}
	switch {
	case wholeDays && inOneDay:
		return start.Format("Mon 2 Jan 2006")
	case inOneDay:
		return start.Format("Mon 2 Jan 2006 "+clock) + "-" + end.Format(clock)
	case start.Year() != last.Year():
		return start.Format("2 Jan 2006") + " - " + last.Format("2 Jan 2006")
	case wholeDays || end.Sub(start) > longestWithTimes:
		return start.Format("2 Jan") + " - " + last.Format("2 Jan 2006")
	}
	return start.Format("2 Jan "+clock) + " - " + end.Format("2 Jan 2006 "+clock)
}
