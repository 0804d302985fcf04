package carpet

import (
	"fmt"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/tui/internal/dialog"
	"github.com/etd-explorer/etd/tui/internal/plot"
)

// explain tells what the cell at the cursor is made of, and then traces the step that enter would go to.
func (s *Screen) explain(view *plot.Carpet) {
	const mostDays = 14 // more would push the step out of sight
	lines := []dialog.Line{{Text: "The cell " + s.when(view), Role: themes.Heading}, {Text: s.what(view)}}
	if view.Column(view.Cursor.Column)[view.Cursor.Slot].RunDay != 0 {
		lines = append(lines, dialog.Line{Text: "That day stands out week after week, so the cell has its colour."})
	}
	daily := s.folded.daily
	if first, end := s.daysAtCursor(view); end-first > 1 && end-first <= mostDays {
		for column := first; column < end; column++ {
			day := daily.Days.At(column)
			lines = append(lines, dialog.Line{
				Label: day.Time().Format("Mon 2 Jan"),
				Text:  describeDay(daily, day, view.Cursor.Slot),
			})
		}
	}
	step := data.FormatDuration(s.loader.Shown().Grid.Step)
	lines = append(lines, dialog.Line{}, dialog.Line{
		Text: fmt.Sprintf("Its highest step of %s on %s:", step, s.dayAtCursor(view).Time().Format("Mon 2 Jan")),
		Role: themes.Muted,
	})
	s.series.Explain(s.rowAtCursor(view), lines...)
}
