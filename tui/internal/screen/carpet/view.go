package carpet

import (
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/transform/carpet"
	"github.com/etd-explorer/etd/tui/internal/plot"
	"github.com/etd-explorer/etd/tui/internal/viewed"
)

// folded keeps the carpet of the series on screen, so that moving the cursor computes nothing.
type folded struct {
	series     *viewed.Series
	provenance *audit.Provenance
	daily      *carpet.Carpet

	// inView is the columns on screen, and scale is theirs or that of all such columns.
	inView   *carpet.Carpet
	scale    carpet.Scale
	fitsView bool
}

// view returns what is on screen, or nil if that is nothing.
func (s *Screen) view() *plot.Carpet {
	loaded := s.loader.Shown()
	if loaded == nil || loaded.Steps.Grid.Len == 0 {
		return nil
	}
	wall := s.dataset.Audit.WallClock()
	height, slot := plot.FitCarpet(s.lines, loaded.Grid.Step)
	f := &s.folded
	f.fold(loaded, s.loader.Provenance(), wall, slot)

	s.window.Follow(&s.shared.Window, wall, f.daily.Days, s.shared.PlotWidth())
	columns, width := s.window.Columns()
	f.squeeze(columns, s.fitsView)
	cursor := plot.CarpetCursor{Column: columns.Row(s.window.Day()), Slot: int(s.window.TimeOfDay() / slot)}
	return &plot.Carpet{Carpet: f.inView, Scale: f.scale, Width: width, Height: height, Cursor: &cursor}
}

func (f *folded) fold(series *viewed.Series, provenance *audit.Provenance, wall data.WallClock, slot time.Duration) {
	if f.series == series && f.provenance == provenance && f.daily.Slot == slot {
		return
	}
	source := carpet.Source{
		Steps:    series.Steps,
		Variable: series.Variable,
		Imputed:  carpet.ImputedShares(provenance, series.Steps.Grid),
		Wall:     wall,
	}
	*f = folded{series: series, provenance: provenance, daily: carpet.Fold(source, slot)}
}

func (f *folded) squeeze(columns data.Grid, fitsView bool) {
	isSameZoom := f.inView != nil && f.inView.Days.Step == columns.Step && f.fitsView == fitsView
	if isSameZoom && f.inView.Days == columns {
		return
	}
	f.inView = f.daily.Squeeze(columns)
	f.fitsView = fitsView
	all := data.Grid{Start: f.daily.Days.Start, Step: columns.Step}
	all.Len = all.Row(f.daily.Days.Last()) + 1
	switch {
	case fitsView || columns == all:
		f.scale = f.inView.Scale()
	case !isSameZoom:
		f.scale = f.daily.Squeeze(all).Scale()
	}
}

// daysAtCursor returns the days of the cursor's column that the series has, as the first and the end of its columns.
func (s *Screen) daysAtCursor(view *plot.Carpet) (first, end int) {
	days := s.folded.daily.Days
	column := view.Cursor.Column
	return data.Period{First: view.Days.At(column), Last: view.Days.At(column+1) - 1}.Rows(days)
}

// dayAtCursor picks one of the days in the cursor's column: the one that a jump
// put the cursor on, or else that of the weekly run, or else the highest at this time of day.
func (s *Screen) dayAtCursor(view *plot.Carpet) data.Stamp {
	day := s.window.Day()
	if s.window.IsOnDay() {
		return day
	}
	if cell := view.Column(view.Cursor.Column)[view.Cursor.Slot]; cell.RunDay != 0 {
		return cell.RunDay
	}
	daily := s.folded.daily
	highest := data.Null()
	first, end := s.daysAtCursor(view)
	for column := first; column < end; column++ {
		if mean := daily.Column(column)[view.Cursor.Slot].Mean(); isHigher(mean, highest) {
			highest = mean
			day = daily.Days.At(column)
		}
	}
	return day
}

// rowAtCursor returns the table's row with the highest step of that day's cell, or else the nearest to its start.
func (s *Screen) rowAtCursor(view *plot.Carpet) int {
	loaded := s.loader.Shown()
	steps := loaded.Steps
	slotStart := s.dayAtCursor(view).Add(time.Duration(view.Cursor.Slot) * view.Slot)
	start := s.dataset.Audit.WallClock().Stored(slotStart)
	highest := min(max(steps.Grid.Row(start), 0), steps.Grid.Len-1)
	for step := highest; step < steps.Grid.Len && steps.Grid.At(step) < start.Add(view.Slot); step++ {
		if isHigher(steps.Values[step], steps.Values[highest]) {
			highest = step
		}
	}
	return highest + loaded.Skipped()
}

// isHigher takes any value to be higher than a null.
func isHigher(value, than float64) bool {
	return value > than || data.IsNull(than) && !data.IsNull(value)
}
