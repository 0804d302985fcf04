package tui

import (
	"slices"

	"github.com/etd-explorer/etd/tui/internal/screen"
)

// router knows the screens, which of them is open, and the way back.
type router struct {
	tabs    []tab
	current screen.Screen
	trail   []screen.Screen
}

// tab is a numbered screen, with the panels that open in its place.
type tab struct {
	screen screen.Screen
	panels []screen.Screen
}

func (t tab) has(s screen.Screen) bool { return s == t.screen || slices.Contains(t.panels, s) }

// addTab adds a screen under the next number. The first is open at the start.
func (r *router) addTab(s screen.Screen, panels ...screen.Screen) {
	r.tabs = append(r.tabs, tab{screen: s, panels: panels})
	r.current = r.tabs[0].screen
}

// screens lists the numbered screens, and then their panels.
func (r *router) screens() []screen.Screen {
	var numbered, panels []screen.Screen
	for _, t := range r.tabs {
		numbered = append(numbered, t.screen)
		panels = append(panels, t.panels...)
	}
	return append(numbered, panels...)
}

// Open implements [screen.Router]. The way back passes each screen at most once.
func (r *router) Open(s screen.Screen) {
	if s == r.current {
		return
	}
	r.trail = slices.DeleteFunc(r.trail, func(passed screen.Screen) bool { return passed == r.current || passed == s })
	r.trail = append(r.trail, r.current)
	r.current = s
}

// Back implements [screen.Router]. The way back ends at the first screen.
func (r *router) Back() {
	if len(r.trail) == 0 {
		r.current = r.tabs[0].screen
		return
	}
	last := len(r.trail) - 1
	r.current = r.trail[last]
	r.trail = r.trail[:last]
}
