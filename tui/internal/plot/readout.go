package plot

import (
	"strings"

	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/tui/internal/canvas"
)

// DrawReadout points at the cursor's column. It writes when that is and what is there
// beside the pointer or, if neither side has room for both, on either side of it.
func DrawReadout(line canvas.Area, column int, when, what string) {
	both := strings.TrimSpace(when + "  " + what)
	left := line.Sub(0, 0, column-1, 1)
	right := line.From(column + 2)
	spareOnLeft := left.W - canvas.Width(when)
	losesLessOnLeft := right.W < canvas.Width(what) && spareOnLeft > right.W
	switch {
	case canvas.Width(both) <= right.W || spareOnLeft < 0:
		right.Print(themes.Text, both)
	case canvas.Width(both) <= left.W || losesLessOnLeft:
		left.PrintRight(themes.Text, both)
	default:
		left.PrintRight(themes.Text, when)
		right.Print(themes.Text, what)
	}
	line.Set(column, 0, themes.Key, '▲')
}
