package plot

import (
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/tui/internal/canvas"
)

// A braille character has two dots across and four down.
const (
	DotsAcross = 2
	DotsDown   = 4
)

const emptyBraille = '\u2800'

// dotBits is Unicode's bit for each dot, by its row from the top and its column.
var dotBits = [DotsDown][DotsAcross]uint8{{0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}}

// Dots is a layer of braille dots over an area. Dot 0, 0 is at the bottom left.
type Dots struct {
	W, H  int // in dots
	area  canvas.Area
	cells []uint8
}

// NewDots returns an empty layer.
func NewDots(area canvas.Area) *Dots {
	return &Dots{W: DotsAcross * area.W, H: DotsDown * area.H, area: area, cells: make([]uint8, area.W*area.H)}
}

// Set sets a dot, unless it lies outside the area.
func (d *Dots) Set(x, y int) {
	if x < 0 || x >= d.W || y < 0 || y >= d.H {
		return
	}
	fromTop := d.H - 1 - y
	d.cells[fromTop/DotsDown*d.area.W+x/DotsAcross] |= dotBits[fromTop%DotsDown][x%DotsAcross]
}

// Draw draws the cells that have a dot, and leaves the others as they are.
func (d *Dots) Draw(role themes.Role) {
	for i, bits := range d.cells {
		if bits != 0 {
			d.area.Set(i%d.area.W, i/d.area.W, role, emptyBraille+rune(bits))
		}
	}
}

// DrawOver adds the dots to those of a layer over the same area, and draws the cells that got any.
func (d *Dots) DrawOver(earlier *Dots, role themes.Role) {
	for i, bits := range d.cells {
		if bits != 0 {
			earlier.cells[i] |= bits
			d.cells[i] = earlier.cells[i]
		}
	}
	d.Draw(role)
}
