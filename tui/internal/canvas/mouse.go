package canvas

import (
	"slices"
)

// Hotspot is how a part of a frame reacts to the mouse. Positions are those of the
// whole canvas, and each function may be nil.
type Hotspot struct {
	Click func(x, y int)
	// Drag is a move with the button held. It goes to the hotspot that was clicked, also from outside that.
	Drag func(x int)
	// Release ends a click or a drag. A key cancels it.
	Release func(isCancelled bool)
	// Wheel gets -1 for a turn up and 1 for a turn down.
	Wheel func(x, by int)
}

type placedHotspot struct {
	Hotspot
	area Area
}

// OnMouse makes the area react to the mouse. It covers the hotspots that were there.
func (a Area) OnMouse(spot Hotspot) {
	a.canvas.hotspots = append(a.canvas.hotspots, placedHotspot{Hotspot: spot, area: a})
}

// HotspotAt returns the topmost hotspot at a position.
func (c *Canvas) HotspotAt(x, y int) (Hotspot, bool) {
	for _, spot := range slices.Backward(c.hotspots) {
		if spot.area.Contains(x, y) {
			return spot.Hotspot, true
		}
	}
	return Hotspot{}, false
}

// RemoveHotspots makes all that has been drawn so far ignore the mouse.
func (c *Canvas) RemoveHotspots() { c.hotspots = nil }
