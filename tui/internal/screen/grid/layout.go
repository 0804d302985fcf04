package grid

import (
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/tui/internal/screen"
)

const (
	// The least room for a tile. It has a heading, and free columns that part it from the next.
	narrowestTile = 23
	lowestTile    = 4
	betweenTiles  = 2
	// A tile higher than this only looks steep.
	highestTile = 11

	// gutter has the ends of the scale.
	gutter = 7
	// The columns and lines of the terminal that are not for tiles: borders, bars and the dates.
	frameColumns = 2 + gutter
	frameLines   = 6
)

// layout is how the tiles of a page lie.
type layout struct {
	columns, rows int
	width, height int // of a tile
}

// layOut takes the fewest columns that hold all homes, so that a small project gets large tiles.
func layOut(terminal screen.Size, homes int) layout {
	// A tile reads best if it has about this many columns for each line.
	const aspect = 5
	width := max(terminal.Width-frameColumns, narrowestTile)
	height := max(terminal.Height-frameLines, lowestTile)
	l := layout{}
	for l.columns < width/narrowestTile {
		l.columns++
		needed := max((homes+l.columns-1)/l.columns, 1)
		l.rows = min(needed, height/lowestTile)
		l.width = width / l.columns
		l.height = min(height/l.rows, highestTile)
		if needed == l.rows && (l.width <= 2*aspect*l.height || l.columns >= homes) {
			break
		}
	}
	return l
}

func (l layout) perPage() int { return max(l.columns*l.rows, 1) }

func (l layout) plotWidth() int { return l.width - betweenTiles }

// page returns the homes on a page, which are none for a page that does not exist.
func (l layout) page(homes []*audit.Triage, number int) []*audit.Triage {
	from := number * l.perPage()
	if from < 0 || from > len(homes) {
		return nil
	}
	return homes[from:min(from+l.perPage(), len(homes))]
}
