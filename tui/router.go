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

// tab is a numbered screen. It has one view or several, and panels that open in their place.
type tab struct {
	name   string
	views  []screen.Screen
	screen screen.Screen // the view that was open last
	panels []screen.Screen
}

func (t tab) has(s screen.Screen) bool {
	return slices.Contains(t.views, s) || slices.Contains(t.panels, s)
}

// addTab adds a screen under the next number. The first is open at the start.
func (r *router) addTab(s screen.Screen, panels ...screen.Screen) {
	r.tabs = append(r.tabs, tab{name: s.Name(), views: []screen.Screen{s}, screen: s, panels: panels})
	r.current = r.tabs[0].screen
}

// addViews adds screens that share the next number.
func (r *router) addViews(name string, views ...screen.Screen) {
	r.tabs = append(r.tabs, tab{name: name, views: views, screen: views[0]})
}

// viewsBeside lists the views that share a screen's number, itself too. A panel has none.
func (r *router) viewsBeside(s screen.Screen) []screen.Screen {
	for _, t := range r.tabs {
		if slices.Contains(t.views, s) {
			return t.views
		}
	}
	return nil
}

// turnView goes to another view of the open tab. The way back stays what it was.
func (r *router) turnView(by int) {
	views := r.viewsBeside(r.current)
	r.show(views[(slices.Index(views, r.current)+by+len(views))%len(views)])
}

func (r *router) show(s screen.Screen) {
	r.current = s
	r.trail = slices.DeleteFunc(r.trail, func(passed screen.Screen) bool { return passed == s })
	for i, t := range r.tabs {
		if slices.Contains(t.views, s) {
			r.tabs[i].screen = s
		}
	}
}

// screens lists the numbered screens, and then their panels.
func (r *router) screens() []screen.Screen {
	var numbered, panels []screen.Screen
	for _, t := range r.tabs {
		numbered = append(numbered, t.views...)
		panels = append(panels, t.panels...)
	}
	return append(numbered, panels...)
}

// Open implements [screen.Router]. The way back passes each screen at most once.
func (r *router) Open(s screen.Screen) {
	if s == r.current {
		return
	}
	r.trail = append(r.trail, r.current)
	r.show(s)
}

// Back implements [screen.Router]. The way back ends at the first screen.
func (r *router) Back() {
	if len(r.trail) == 0 {
		r.current = r.tabs[0].screen
		return
	}
	r.show(r.trail[len(r.trail)-1])
}
