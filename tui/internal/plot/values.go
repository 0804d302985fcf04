package plot

import (
	"math"
	"strconv"

	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/tui/internal/canvas"
)

// valueAxis gives the middle of row i, from the bottom, the value low + i × step.
type valueAxis struct {
	low, step    float64
	rowsPerLabel int
}

const (
	// noise is the relative difference below which two values count as one.
	noise = 1e-9
	// headroom is how far, in rows, the top dot of a cell lies above its middle.
	headroom = 0.375
)

// The distances between labels, from one power of ten up to the next. A low chart
// labels each row, and needs more of them to choose from if it is to fit.
var (
	roundFactors = []float64{1, 2, 2.5, 3, 4, 5}
	finerFactors = []float64{1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8}
)

// axisOf gives a chart without values, or with only zeros, an axis from 0 to 1.
func axisOf(r Range, rows int) valueAxis {
	if r == (Range{}) {
		r.High = 1
	}
	return newValueAxis(r.Low, r.High, rows)
}

// newValueAxis finds the closest fit from low to high that has round labels at even distances.
func newValueAxis(low, high float64, rows int) valueAxis {
	const (
		fewestRowsToSkip = 8
		mostRowsPerLabel = 6
	)
	isFlat := high/2-low/2 < noise*max(math.Abs(high), 1)
	if isFlat {
		high = low + max(math.Abs(low)/10, 0.01)
	}
	if rows < fewestRowsToSkip {
		return fitAxis(low, high, rows, 1, finerFactors)
	}
	best := fitAxis(low, high, rows, 2, roundFactors)
	for rowsPerLabel := 3; rowsPerLabel <= min(max(rows/4, 3), mostRowsPerLabel); rowsPerLabel++ {
		if axis := fitAxis(low, high, rows, rowsPerLabel, roundFactors); axis.step < best.step*(1-noise) {
			best = axis
		}
	}
	return best
}

// fitAxis divides before it subtracts, since the range itself may be too large for a float.
func fitAxis(low, high float64, rows, rowsPerLabel int, factors []float64) valueAxis {
	reach := float64(max(rows, fewestRows)-1) + headroom
	leastStep := high/reach - low/reach
	for size := math.Pow(10, math.Floor(math.Log10(leastStep))); ; size *= 10 {
		for _, factor := range factors {
			step := factor * size / float64(rowsPerLabel)
			bottom := math.Floor(low/step+headroom) * step
			fallsShort := bottom+step*reach < high // also false for NaN, which ends the search
			if !fallsShort {
				return valueAxis{low: bottom, step: step, rowsPerLabel: rowsPerLabel}
			}
		}
	}
}

// level is a value's height in rows, from the middle of the bottom one.
func (a valueAxis) level(value float64) float64 { return value/a.step - a.low/a.step }

func (a valueAxis) draw(gutter canvas.Area) {
	for row := range gutter.H {
		line := gutter.Row(gutter.H - 1 - row)
		if a.hasLabel(row, gutter.H) {
			line.PrintRight(themes.Border, "┤").PrintRight(themes.Muted, a.label(row))
		} else {
			line.PrintRight(themes.Border, "│")
		}
	}
}

// hasLabel picks the rows with round values. A very low chart is one of a stack, which is calmer with just its ends.
func (a valueAxis) hasLabel(row, rows int) bool {
	const mostRowsWithEndsOnly = 4
	if rows <= mostRowsWithEndsOnly {
		return row == 0 || row == rows-1
	}
	return math.Mod(a.rowsFromZero(row), float64(a.rowsPerLabel)) == 0
}

func (a valueAxis) rowsFromZero(row int) float64 { return math.Round(a.low/a.step) + float64(row) }

// label gives a row's value with as many decimals as the labels need, or in powers of ten if that is too wide.
func (a valueAxis) label(row int) string {
	value := a.rowsFromZero(row) * a.step
	distance := a.step * float64(a.rowsPerLabel)
	decimals := max(1-int(math.Floor(math.Log10(distance))), 0) // a round distance has two digits
	for decimals > 0 && isWhole(distance*math.Pow10(decimals-1)) {
		decimals--
	}
	if text := strconv.FormatFloat(value, 'f', decimals, 64); len(text) < Gutter {
		return text
	}
	return strconv.FormatFloat(value, 'g', 2, 64)
}

func isWhole(value float64) bool { return math.Abs(math.Remainder(value, 1)) < 1e-6 }
