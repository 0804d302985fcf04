package stages

import (
	"fmt"
	"strings"

	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/tui/internal/canvas"
	"github.com/etd-explorer/etd/tui/internal/dialog"
	"github.com/etd-explorer/etd/tui/internal/screen"
)

// drawWatch takes the top of an area while a watch runs or has something set aside, and returns the rest.
func (s *Screen) drawWatch(area canvas.Area) canvas.Area {
	const (
		borders      = 2
		headline     = 1
		leastOfLog   = 4
		mostConcerns = 4
	)
	status := s.dataset.Watch()
	concerns := status.Concerns()
	room := area.H - leastOfLog - borders - headline
	if !status.IsRunning && len(concerns) == 0 || room < 0 {
		return area
	}
	shown := min(len(concerns), mostConcerns, room)
	box, rest := area.SplitAtRow(borders + headline + shown)
	inside := box.Box("Watch", false).Pad()
	inside.Row(0).Print(themes.Text, status.Headline())
	for i, concern := range concerns[:shown] {
		inside.Row(headline+i).Print(themes.Warning, strings.ReplaceAll(concern, "\n", "; "))
	}
	if len(concerns) > 0 {
		box.Caption(themes.Muted, fmt.Sprintf("%d of %d; o shows all", shown, len(concerns)))
	}
	return rest
}

// watchOptions has none unless something needs a look.
func (s *Screen) watchOptions() []screen.Binding {
	var lines []dialog.Line
	for _, concern := range s.dataset.Watch().Concerns() {
		role := themes.Warning
		for text := range strings.SplitSeq(concern, "\n") {
			lines = append(lines, dialog.Line{Text: text, Role: role})
			role = themes.Text
		}
	}
	if lines == nil {
		return nil
	}
	show := func() { s.dialogs.Show("Watch", lines...) }
	return []screen.Binding{screen.Option("show what the watch set aside, and why", "", show)}
}
