package plot

import (
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/tui/internal/canvas"
)

// Span is the time that a screen has, and the columns that it has to show it in.
type Span struct {
	// Extent has the stored stamps at which steps start. It is empty while nothing is loaded.
	Extent data.Grid
	Width  int
	Wall   data.WallClock
	// HasFine says that there are values between the extent's steps, to zoom into.
	HasFine bool
	// Fills has a view of everything take the whole width, with periods that differ by a column.
	Fills bool
}

// periods returns those of a length that reach to the end of the extent. They start on a multiple of a unit
// and keep to the wall, unless that would cut through steps, as in a table whose days are those of its stamps.
func (s Span) periods(length, unit time.Duration) data.WallGrid {
	extent := s.Extent
	periods := data.EvenGrid(data.Grid{Start: extent.Start.Floor(unit), Step: length})
	local := s.Wall.Stored(s.Wall.Shows(extent.Start).Floor(unit))
	if extent.Step <= time.Hour && local.Floor(extent.Step) == local {
		periods = s.Wall.Grid(data.Grid{Start: local, Step: length})
	}
	periods.Len = periods.Row(extent.Last()) + 1
	return periods
}

// Scale maps columns to time: each period takes Stretch columns, and some one more if its span fills the width.
type Scale struct {
	// Periods follow the local clock. [data.PerPeriod] hands them to a function that needs an even grid.
	Periods data.WallGrid
	Stretch int
	// Whole says that the periods cover the entire extent.
	Whole bool
	Wall  data.WallClock

	spare int // columns that are shared out over the periods
}

// Columns is the width that the periods take.
func (s Scale) Columns() int { return s.Periods.Len*s.Stretch + s.spare }

// Left returns the first column of a period.
func (s Scale) Left(period int) int { return period*s.Stretch + period*s.spare/max(s.Periods.Len, 1) }

// PeriodIn returns the period that a column is of.
func (s Scale) PeriodIn(column int) int { return ((column+1)*s.Periods.Len - 1) / max(s.Columns(), 1) }

// Over returns the columns of an area that some periods take, from first up to and including last.
func (s Scale) Over(area canvas.Area, first, last int) canvas.Area {
	return area.Sub(s.Left(first), 0, s.Left(last+1)-s.Left(first), area.H)
}

// Column returns the middle column of the period that holds a stamp.
func (s Scale) Column(at data.Stamp) int { return s.Left(s.Periods.Row(at)) + s.Stretch/2 }

// AsOne returns all that is in view as a single period.
func (s Scale) AsOne() data.Grid { return s.Periods.AsOne() }

// PeriodAt returns the single period that holds a stamp.
func (s Scale) PeriodAt(at data.Stamp) data.Grid {
	return s.Periods.Slice(s.Periods.Row(at), 1).AsOne()
}

// Buckets divides a series over the periods.
func (s Scale) Buckets(series frame.Series) []Bucket {
	return data.PerPeriod(s.Periods, func(run data.Grid) []Bucket { return Buckets(series.Values, series.Grid, run) })
}

// Describe names a single period in local time.
func (s Scale) Describe(period data.Grid) string {
	return DescribePeriod(s.Wall, period.Start, period.At(1))
}

func (s Scale) perColumn() time.Duration {
	return s.Periods.Step * time.Duration(s.Periods.Len) / time.Duration(max(s.Columns(), 1))
}

// Fit returns the scale that shows a whole span. Periods are whole steps,
// and start on the hour or the local day where their length allows.
func Fit(span Span) Scale {
	extent := span.Extent
	width := max(span.Width, 2)
	stepsPerColumn := max((extent.Len+width-1)/width, 1)
	for period := extent.Step * time.Duration(stepsPerColumn); ; period += extent.Step {
		unit := max(extent.Step, unitOf(period))
		period = roundUp(period, unit)
		if span.Fills && !keepsToDays(period) {
			continue
		}
		if period%data.Day == 0 {
			unit = max(unit, data.Day)
		}
		if periods := span.periods(period, unit); periods.Len <= width {
			stretch := min(width/max(periods.Len, 1), maxFittedStretch)
			scale := Scale{Periods: periods, Stretch: stretch, Whole: true, Wall: span.Wall}
			if span.Fills && stretch < maxFittedStretch {
				scale.spare = width - scale.Columns()
			}
			return scale
		}
	}
}

// keepsToDays is false for a period whose means would rise and fall with the part of the day that it holds.
func keepsToDays(period time.Duration) bool {
	return time.Hour%period == 0 || period%time.Hour == 0 && data.Day%period == 0 || period%data.Day == 0
}

// unitOf is what a period is rounded to, so that it is easy to read and wastes little of the width.
func unitOf(period time.Duration) time.Duration {
	switch {
	case period > 2*data.Day:
		return data.Day
	case period > 16*time.Hour:
		return 12 * time.Hour
	case period > 3*time.Hour:
		return time.Hour
	}
	return 0
}

func roundUp(d, unit time.Duration) time.Duration { return (d + unit - 1) / unit * unit }
