package canvas

import (
	"github.com/etd-explorer/etd/themes"
)

// Area is a rectangle of a canvas. Coordinates count from its own corner.
type Area struct {
	canvas     *Canvas
	X, Y, W, H int
}

// Sub returns the part of a rectangle that lies in the area.
func (a Area) Sub(x, y, w, h int) Area {
	x = min(max(x, 0), a.W)
	y = min(max(y, 0), a.H)
	w = max(min(w, a.W-x), 0)
	h = max(min(h, a.H-y), 0)
	return Area{canvas: a.canvas, X: a.X + x, Y: a.Y + y, W: w, H: h}
}

// Row returns one line.
func (a Area) Row(y int) Area { return a.Sub(0, y, a.W, 1) }

// From returns the area from a column on.
func (a Area) From(x int) Area { return a.Sub(x, 0, a.W, a.H) }

// Pad leaves a column free on both sides.
func (a Area) Pad() Area { return a.Sub(1, 0, a.W-2, a.H) }

// SplitAtRow returns the first n lines and the rest.
func (a Area) SplitAtRow(n int) (top, bottom Area) { return a.Sub(0, 0, a.W, n), a.Sub(0, n, a.W, a.H) }

// SplitAtColumn returns the first n columns and the rest.
func (a Area) SplitAtColumn(n int) (left, right Area) { return a.Sub(0, 0, n, a.H), a.From(n) }

// Contains reports whether the area has a position on the canvas.
func (a Area) Contains(x, y int) bool { return x >= a.X && x < a.X+a.W && y >= a.Y && y < a.Y+a.H }

// Set draws one narrow character.
func (a Area) Set(x, y int, role themes.Role, glyph rune) {
	if x < 0 || x >= a.W || y < 0 || y >= a.H {
		return
	}
	row := a.canvas.cells[(a.Y+y)*a.canvas.width:][:a.canvas.width]
	// Half a wide character cannot be shown.
	x += a.X
	if row[x].glyph == secondHalf {
		row[x-1].glyph = ' '
	}
	if x+1 < len(row) && row[x+1].glyph == secondHalf {
		row[x+1].glyph = ' '
	}
	row[x] = cell{glyph: glyph, role: role}
}

// Fill draws one character everywhere.
func (a Area) Fill(role themes.Role, glyph rune) {
	for y := range a.H {
		for x := range a.W {
			a.Set(x, y, role, glyph)
		}
	}
}

// Paint changes the role of what is drawn.
func (a Area) Paint(role themes.Role) {
	for y := range a.H {
		for x := range a.W {
			a.canvas.cells[(a.Y+y)*a.canvas.width+a.X+x].role = role
		}
	}
}
