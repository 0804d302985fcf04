package plot

import (
	"strings"

	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/tui/internal/canvas"
)

// DrawReadout points at the cursor's column. It writes when that is and what is there
// beside the pointer or, if neither side has room for both, on either side of it.
// If that would still cut the text short, the text takes the pointer's place.
func DrawReadout(line canvas.Area, column int, when, what string) {
	both := strings.TrimSpace(when + "  " + what)
	left := line.Sub(0, 0, column-1, 1)
	right := line.From(column + 2)
	spareOnLeft := left.W - canvas.Width(when)
	fitsBeside := canvas.Width(both) <= max(left.W, right.W) || spareOnLeft >= 0 && canvas.Width(what) <= right.W
	switch {
	case !fitsBeside:
		line.From(min(max(column-canvas.Width(when)-1, 1), line.W-canvas.Width(both))).Print(themes.Text, both)
		return
	case canvas.Width(both) <= right.W:
		right.Print(themes.Text, both)
	case canvas.Width(both) <= left.W:
		left.PrintRight(themes.Text, both)
	default:
		left.PrintRight(themes.Text, when)
		right.Print(themes.Text, what)
	}
	line.Set(column, 0, themes.Key, '▲')
}
