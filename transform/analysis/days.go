package analysis

import (
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/group"
)

// fewestHours is how many a day needs to stand for all 24. A few lost ones hardly move its mean or its lowest.
const fewestHours = 20

// calendar is a run of days as plots have them: from midnight to midnight on the wall, so with 23 to 25 hours.
type calendar struct {
	// dates has the days' dates as the wall shows them. They are labels, and no stored stamps.
	dates data.Grid
	// starts has the stored stamp at which each day starts, and then the end of the last.
	starts []data.Stamp
}

// calendarOf has the days that a span touches.
func calendarOf(wall data.WallClock, span group.Span) calendar {
	days := wall.Days(span.From, span.To-1)
	c := calendar{dates: data.Grid{Start: wall.Shows(span.From).Floor(data.Day), Step: data.Day, Len: days.Len}}
	for day := range days.Len + 1 {
		// A few zones lie half an hour off, and the weather and hourly meters cannot be cut there.
		c.starts = append(c.starts, days.At(day).Floor(time.Hour))
	}
	c.starts[days.Len] = max(c.starts[days.Len], (span.To - 1).Floor(time.Hour).Add(time.Hour))
	return c
}

func (c calendar) count() int { return c.dates.Len }

func (c calendar) date(day int) string { return dayText(c.dates.At(day)) }

// extent gives the first and the last date.
func (c calendar) extent() string { return c.date(0) + " to " + c.date(c.count()-1) }

// seconds is a day's X value.
func (c calendar) seconds(day int) float64 { return float64(c.dates.At(day).Time().Unix()) }

// axis has the X values of all days.
func (c calendar) axis() []float64 {
	x := make([]float64, c.count())
	for day := range x {
		x[day] = c.seconds(day)
	}
	return x
}

func (c calendar) span(day int) group.Span {
	return group.Span{From: c.starts[day], To: c.starts[day+1]}
}

// steps is how many of some length a day has.
func (c calendar) steps(day int, step time.Duration) int { return int(c.span(day).Length() / step) }

// dayOf returns the day that holds a stored stamp. That is -1 before the first, and their count after the last.
func (c calendar) dayOf(s data.Stamp) int {
	next, _ := slices.BinarySearch(c.starts, s+1)
	return next - 1
}

// around widens a span to whole days, as far as there are any.
func (c calendar) around(span group.Span) group.Span {
	start := func(day int) data.Stamp { return c.starts[min(max(day, 0), c.count())] }
	return group.Span{From: start(c.dayOf(span.From)), To: start(c.dayOf(span.To-1) + 1)}
}

// hours has all hours of the days.
func (c calendar) hours() data.Grid {
	hours := data.Grid{Start: c.starts[0], Step: time.Hour}
	hours.Len = hours.Row(c.starts[c.count()])
	return hours
}

// sums adds up a series per day. A day is null unless every step has a value.
func (c calendar) sums(values []float64, starts data.Grid) []float64 {
	daily := data.Nulls(c.count())
	for day := range daily {
		from, to := c.span(day).Rows(starts)
		if sum, known := data.Sum(values[from:to]); known == c.steps(day, starts.Step) {
			daily[day] = sum
		}
	}
	return daily
}

// per24Hours scales daily sums in place, so that a day of 23 or 25 hours gives the right mean power.
func (c calendar) per24Hours(sums []float64) []float64 {
	for day := range sums {
		sums[day] *= hoursPerDay / c.span(day).Length().Hours()
	}
	return sums
}

// ofHours reduces a series on the grid of hours to a value per day, which is null for a day with too few.
func (c calendar) ofHours(hourly []float64, reduce func(hours []float64) float64) []float64 {
	hours := c.hours()
	daily := data.Nulls(c.count())
	for day := range daily {
		from, to := c.span(day).Rows(hours)
		if _, known := data.Sum(hourly[from:to]); known >= fewestHours {
			daily[day] = reduce(hourly[from:to])
		}
	}
	return daily
}

// overHours gives each hour the value of its day.
func (c calendar) overHours(daily []float64) (hourly []float64) {
	for day, v := range daily {
		hourly = append(hourly, slices.Repeat([]float64{v}, c.steps(day, time.Hour))...)
	}
	return hourly
}
