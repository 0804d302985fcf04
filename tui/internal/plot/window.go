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

// Scale returns what is in view of a span. It moves the cursor into the extent, and the view to the cursor.
func (w *Window) Scale(span Span) Scale {
	span.Extent = w.resolve(span)
	extent := span.Extent
	w.Cursor = max(w.Cursor, extent.Start)
	if extent.Row(w.Cursor) >= extent.Len {
		w.Cursor = extent.Last()
	}
	if w.perColumn == 0 {
		return Fit(span)
	}

	s := Scale{Stretch: int(min(max(extent.Step/w.perColumn, 1), maxStretch)), Wall: span.Wall}
	all := span.periods(roundUp(w.perColumn, extent.Step), data.Day)
	first := all.Row(extent.Start)
	last := all.Len - 1
	count := max(span.Width/s.Stretch, 1)
	if last-first < count {
		return Fit(span)
	}

	// The view moves as little as it takes to hold the cursor, and to stay within the extent.
	cursor := all.Row(w.Cursor)
	earliest := max(cursor-count+1, first)
	latest := min(cursor, last-count+1)
	s.Periods = all.Slice(min(max(all.Row(w.start), earliest), latest), count)
	w.start = s.Periods.Start
	return s
}

// resolve returns the extent in seconds if it has fine data and the zoom is past all steps, and else as it is.
func (w *Window) resolve(span Span) data.Grid {
	extent := span.Extent
	if !span.HasFine || w.perColumn == 0 || w.perColumn >= data.BaseStep {
		return extent
	}
	return data.Grid{Start: extent.Start, Step: time.Second, Len: extent.Len * int(extent.Step/time.Second)}
}

// levelsOf lists the times per column that a span can be shown at, closest first.
func levelsOf(span Span) []time.Duration {
	if span.HasFine {
		return slices.Concat(fineLevels, zoomLevels[slices.Index(zoomLevels, data.BaseStep):])
	}
	return slices.Clone(zoomLevels)
}

// Zoom goes one level in or out, and keeps the cursor in its column.
func (w *Window) Zoom(in bool, span Span) {
	before := w.Scale(span)
	column := time.Duration(before.Column(w.Cursor))
	levels := levelsOf(span)
	if in {
		slices.Reverse(levels)
	}
	for _, level := range levels {
		trial := Window{Cursor: w.Cursor, OnPoint: w.OnPoint, perColumn: level, start: w.Cursor.Add(-column * level)}
		after := trial.Scale(span)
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

// ZoomTo fills the view with the time from one stamp up to another, as nearly as round periods allow.
func (w *Window) ZoomTo(from, to data.Stamp, span Span) {
	// One column is to spare, since the stretch need not start where a period does.
	wanted := time.Duration(to-from) / time.Duration(max(span.Width-1, 1))
	if wanted > span.Extent.Step {
		w.perColumn = roundUp(wanted, span.Extent.Step)
		for keepsToDays(span.Extent.Step) && !keepsToDays(w.perColumn) {
			w.perColumn += span.Extent.Step
		}
	} else {
		levels := levelsOf(span)
		at, _ := slices.BinarySearch(levels, wanted)
		w.perColumn = levels[min(at, len(levels)-1)]
	}
	w.Cursor = from + (to-from)/2
	w.OnPoint = false
	scale := w.Scale(span)
	first := scale.Periods.Row(from)
	spare := scale.Periods.Len - (scale.Periods.Row(to-1) - first + 1)
	w.start = scale.Periods.At(first - spare/2)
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
