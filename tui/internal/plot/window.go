// Package plot draws series and coverage against time. It does no I/O.
package plot

import (
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
)

const (
	// maxStretch is the most columns that zooming in draws one step over.
	maxStretch = 8
	// maxFittedStretch is that for a series so short that it would not fill the width otherwise.
	maxFittedStretch = 32
)

// zoomLevels are the times per column that zooming steps through.
var zoomLevels = func() (levels []time.Duration) {
	for _, minutes := range []float64{0.625, 1.25, 2.5, 5, 10, 15, 30, 60, 120, 180, 360, 720} {
		levels = append(levels, time.Duration(minutes*float64(time.Minute)))
	}
	for _, days := range []time.Duration{1, 2, 4, 7, 14, 28, 56} {
		levels = append(levels, days*data.Day)
	}
	return levels
}()

// fineLevels take the place of the levels under 5 minutes where there is fine data.
var fineLevels = []time.Duration{
	time.Second, 2 * time.Second, 5 * time.Second, 10 * time.Second, 15 * time.Second, 30 * time.Second,
	time.Minute, 2 * time.Minute,
}

// Window is the zoom and the cursor. It is in time, not rows, so it carries over between series.
// Whatever is drawn in it is labelled by the start of each step. The zero Window shows everything.
type Window struct {
	Cursor data.Stamp
	// OnPoint says that the cursor was put on one row, and not just on its column.
	OnPoint   bool
	start     data.Stamp
	perColumn time.Duration // 0 fits the whole extent
}

// Scale maps columns to time: each period takes Stretch columns.
type Scale struct {
	Periods data.Grid
	Stretch int
	// Whole says that the periods cover the entire extent.
	Whole bool
}

// Columns is the width that the periods take.
func (s Scale) Columns() int { return s.Periods.Len * s.Stretch }

// Column returns the middle column of the period that holds a stamp.
func (s Scale) Column(at data.Stamp) int { return s.Periods.Row(at)*s.Stretch + s.Stretch/2 }

// AsOne returns all that is in view as a single period.
func (s Scale) AsOne() data.Grid {
	return data.Grid{Start: s.Periods.Start, Step: s.Periods.Step * time.Duration(s.Periods.Len), Len: 1}
}

// PeriodAt returns the single period that holds a stamp.
func (s Scale) PeriodAt(at data.Stamp) data.Grid {
	return data.Grid{Start: s.Periods.At(s.Periods.Row(at)), Step: s.Periods.Step, Len: 1}
}

func (s Scale) perColumn() time.Duration { return s.Periods.Step / time.Duration(s.Stretch) }

// Fit returns the scale that shows a whole extent in at most a width. Periods
// are whole steps, and start on the hour or the day where their length allows.
func Fit(extent data.Grid, width int) Scale {
	width = max(width, 2)
	stepsPerColumn := max((extent.Len+width-1)/width, 1)
	for period := extent.Step * time.Duration(stepsPerColumn); ; period += extent.Step {
		unit := max(extent.Step, unitOf(period))
		period = roundUp(period, unit)
		periods := data.Grid{Start: extent.Start.Floor(unit), Step: period}
		periods.Len = periods.Row(extent.Last()) + 1
		if periods.Len <= width {
			stretch := min(width/max(periods.Len, 1), maxFittedStretch)
			return Scale{Periods: periods, Stretch: stretch, Whole: true}
		}
	}
}

// unitOf is what a period is rounded to, so that it is easy to read and wastes little of the width.
func unitOf(period time.Duration) time.Duration {
	switch {
	case period > 2*data.Day:
		return 6 * time.Hour
	case period > 3*time.Hour:
		return time.Hour
	}
	return 0
}

func roundUp(d, unit time.Duration) time.Duration { return (d + unit - 1) / unit * unit }

// Scale returns what is in view of an extent. It moves the cursor into the extent, and the view to the cursor.
func (w *Window) Scale(extent data.Grid, width int) Scale {
	w.Cursor = max(w.Cursor, extent.Start)
	if extent.Row(w.Cursor) >= extent.Len {
		w.Cursor = extent.Last()
	}
	if w.perColumn == 0 {
		return Fit(extent, width)
	}

	s := Scale{Stretch: int(min(max(extent.Step/w.perColumn, 1), maxStretch))}
	all := data.Grid{Start: extent.Start.Floor(data.Day), Step: roundUp(w.perColumn, extent.Step)}
	first := all.Row(extent.Start)
	last := all.Row(extent.Last())
	count := max(width/s.Stretch, 1)
	if last-first < count {
		return Fit(extent, width)
	}

	// The view moves as little as it takes to hold the cursor, and to stay within the extent.
	cursor := all.Row(w.Cursor)
	earliest := max(cursor-count+1, first)
	latest := min(cursor, last-count+1)
	start := min(max(all.Row(w.start), earliest), latest)
	w.start = all.At(start)
	s.Periods = data.Grid{Start: w.start, Step: all.Step, Len: count}
	return s
}

// Resolve returns an extent in seconds if it has fine data and the zoom is past all steps, and else as it is.
func (w *Window) Resolve(extent data.Grid, hasFine bool) data.Grid {
	if !hasFine || w.perColumn == 0 || w.perColumn >= data.BaseStep {
		return extent
	}
	return data.Grid{Start: extent.Start, Step: time.Second, Len: extent.Len * int(extent.Step/time.Second)}
}

// Zoom goes one level in or out, and keeps the cursor in its column.
func (w *Window) Zoom(in bool, extent data.Grid, width int, hasFine bool) {
	before := w.Scale(w.Resolve(extent, hasFine), width)
	column := time.Duration(before.Column(w.Cursor))
	levels := slices.Clone(zoomLevels)
	if hasFine {
		levels = slices.Concat(fineLevels, zoomLevels[slices.Index(zoomLevels, data.BaseStep):])
	}
	if in {
		slices.Reverse(levels)
	}
	for _, level := range levels {
		trial := Window{Cursor: w.Cursor, OnPoint: w.OnPoint, perColumn: level, start: w.Cursor.Add(-column * level)}
		after := trial.Scale(trial.Resolve(extent, hasFine), width)
		if !isZoom(in, before, after) {
			continue
		}
		*w = trial
		if after.Whole && !in {
			w.ShowAll()
		}
		return
	}
	if !in {
		w.ShowAll()
	}
}

// isZoom reports whether a change of scale goes in a direction. A level that
// is less than a fifth closer than a fitted view is not worth a key press.
func isZoom(in bool, before, after Scale) bool {
	if in {
		return 5*after.perColumn() <= 4*before.perColumn()
	}
	return after.perColumn() > before.perColumn()
}

// ShowAll zooms out entirely.
func (w *Window) ShowAll() { w.perColumn = 0 }

// Step moves the cursor by some periods.
func (w *Window) Step(periods int, s Scale) {
	w.Cursor = s.Periods.At(s.Periods.Row(w.Cursor) + periods)
	w.OnPoint = false
}

// Pan moves the view and the cursor together by some periods.
func (w *Window) Pan(periods int, s Scale) {
	w.Step(periods, s)
	w.start = s.Periods.At(periods)
}

// GoTo puts the cursor on a stamp, in the middle of the view if it was out of it.
func (w *Window) GoTo(at data.Stamp, s Scale) {
	w.Cursor = at
	w.OnPoint = true
	if row := s.Periods.Row(at); row < 0 || row >= s.Periods.Len {
		w.start = at.Add(-time.Duration(s.Periods.Len/2) * s.Periods.Step)
	}
}

// Show zooms so that a stretch of time fills about a third of a width, and puts the cursor at its start.
func (w *Window) Show(from data.Stamp, length time.Duration, width int) {
	wanted := max(3*length/time.Duration(max(width, 1)), data.BaseStep)
	at, _ := slices.BinarySearch(zoomLevels, wanted)
	w.Cursor = from
	w.OnPoint = true
	w.perColumn = zoomLevels[min(at, len(zoomLevels)-1)]
	w.start = from.Add(length/2 - time.Duration(width/2)*w.perColumn)
}
