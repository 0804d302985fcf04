package analysis

import (
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
)

// Layout is where the parts of a figure go, in its own units. A terminal and an image draw from the same one.
type Layout struct {
	// The limits are finite, and left is below right. The values of Y include 0.
	Left, Right, Bottom, Top float64
	// Lanes has an entry for each line.
	Lanes []Lane
}

// Lane is the room of one line.
type Lane struct {
	// Shift moves a line's X values, so that bars stand side by side. Width is that of a bar.
	Shift, Width float64
	// ShowsRange is false for a line without a range, and where so many bands would hide each other.
	ShowsRange bool
}

const (
	// barsShare is the share of the distance between two X values that their bars take.
	barsShare = 0.75
	mostBands = 2
)

// Layout finds the limits of the figure and the room of each line.
func (f *Figure) Layout() Layout {
	layout := Layout{Left: math.Inf(1), Right: math.Inf(-1), Lanes: f.lanes()}
	margin := 0.0
	if f.Axis == Category || slices.ContainsFunc(f.Lines, func(line Line) bool { return line.Style == Bars }) {
		margin = f.spacing() / 2
	}
	for i, line := range f.Lines {
		for _, x := range line.X {
			layout.reachAcross(x-margin, x+margin)
		}
		layout.reachUpTo(line.Y)
		if layout.Lanes[i].ShowsRange {
			layout.reachUpTo(line.Low)
			layout.reachUpTo(line.High)
		}
	}
	switch {
	case layout.Left > layout.Right: // no line has a point
		layout.Left = 0
		layout.Right = 1
	case layout.Left == layout.Right:
		layout.Left--
		layout.Right++
	}
	return layout
}

func (l *Layout) reachAcross(left, right float64) {
	if data.IsFinite(left) {
		l.Left = min(l.Left, left)
		l.Right = max(l.Right, right)
	}
}

func (l *Layout) reachUpTo(values []float64) {
	for _, value := range values {
		if data.IsFinite(value) {
			l.Bottom = min(l.Bottom, value)
			l.Top = max(l.Top, value)
		}
	}
}

func (f *Figure) lanes() []Lane {
	lanes := make([]Lane, len(f.Lines))
	var beside, banded []int
	for i, line := range f.Lines {
		lanes[i].ShowsRange = line.hasRange()
		switch {
		case line.Style == Bars || line.Style == Points && f.Axis == Category:
			beside = append(beside, i)
		case line.IsJoined() && lanes[i].ShowsRange:
			banded = append(banded, i)
		}
	}
	width := barsShare * f.spacing() / float64(len(beside))
	for place, i := range beside {
		lanes[i].Width = width
		lanes[i].Shift = width * (float64(place) - float64(len(beside)-1)/2)
	}
	for _, i := range banded {
		lanes[i].ShowsRange = len(banded) <= mostBands
	}
	return lanes
}

// hasRange is false for a range that has no width anywhere.
func (l *Line) hasRange() bool {
	for i, low := range l.Low {
		if l.High[i] > low {
			return true
		}
	}
	return false
}

// spacing is the least distance between two bars of a line.
func (f *Figure) spacing() float64 {
	least := math.Inf(1)
	for _, line := range f.Lines {
		for i := 1; line.Style == Bars && i < len(line.X); i++ {
			least = min(least, line.X[i]-line.X[i-1])
		}
	}
	if f.Axis == Category || !data.IsFinite(least) || least <= 0 {
		return 1
	}
	return least
}
