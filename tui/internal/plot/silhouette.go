package plot

import (
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/tui/internal/canvas"
)

// Silhouette is a series as a filled shape in braille. With four levels to a line,
// it can be read in rows that are too low for a [Chart].
type Silhouette struct {
	Scale Scale
	// InDots says that the scale's columns are dots, and not characters.
	InDots bool
	Values []float64 // per period
	// Cells, if known, give an open weave to the periods that are imputed in earnest, and a cross to the missing.
	Cells []audit.Cell
	// Against, if set, is drawn as a dotted line, which is a groove where it runs through the shape.
	Against []float64
	Role    themes.Role
	// Range is that of the field. What lies beyond it gets an arrow.
	Range Range
}

// RangeOf returns a range with round ends that holds zero and all values.
func RangeOf(series ...[]float64) Range {
	low, high := data.Extremes(slices.Concat(append(series, []float64{0})...))
	size := high/2 - low/2
	if size < data.Epsilon {
		return Range{High: 1}
	}
	// The ends have two digits at most. What is left of rounding below zero does not move the floor.
	unit := math.Pow(10, math.Floor(math.Log10(size)))
	if size/unit < 2 {
		unit /= 5
	}
	const unseen = 0.05
	return Range{Low: math.Floor(low/unit+unseen) * unit, High: math.Ceil(high/unit-noise) * unit}
}

// DrawEnds writes the ends of a range beside the top and the bottom of a field.
func (r Range) DrawEnds(gutter canvas.Area) {
	gutter.From(gutter.W-1).Fill(themes.Border, '│')
	gutter.Row(0).PrintRight(themes.Border, "┤").PrintRight(themes.Muted, data.Amount(r.High))
	if gutter.H > 1 {
		gutter.Row(gutter.H-1).PrintRight(themes.Border, "┤").PrintRight(themes.Muted, data.Amount(r.Low))
	}
}

// Draw fills the field from zero to each value. Zero itself is one dot high, so that it differs from no value.
func (s *Silhouette) Draw(field canvas.Area) {
	if field.H == 0 {
		return
	}
	dots := NewDots(field)
	zero := s.dotOf(0, dots)
	for x := range s.Scale.Columns() * s.dotsPerColumn() {
		period := s.periodOf(x)
		if data.IsNull(s.Values[period]) {
			continue
		}
		edge := s.dotOf(s.Values[period], dots)
		_, isDoubtful := s.doubtOf(period)
		for y := min(edge, zero); y <= max(edge, zero); y++ {
			if !isDoubtful || y == edge || (x+y)%2 == 0 {
				dots.Set(x, y)
			}
		}
	}
	s.addAgainst(field, dots)
	dots.Draw(s.Role)
	for period := range s.Values {
		s.markPeriod(field, period)
	}
}

func (s *Silhouette) dotsPerColumn() int {
	if s.InDots {
		return 1
	}
	return DotsAcross
}

func (s *Silhouette) periodOf(dot int) int { return s.Scale.PeriodIn(dot / s.dotsPerColumn()) }

func (s *Silhouette) level(value float64, dots int) float64 {
	return math.Round((value - s.Range.Low) / (s.Range.High - s.Range.Low) * float64(dots-1))
}

func (s *Silhouette) dotOf(value float64, dots *Dots) int {
	return int(min(max(s.level(value, dots.H), 0), float64(dots.H-1)))
}

// doubtOf passes over a period with under a tenth in gaps. In a year's view, nearly every period has some.
func (s *Silhouette) doubtOf(period int) (role themes.Role, isDoubtful bool) {
	if s.Cells == nil {
		return s.Role, false
	}
	state, shade := s.Cells[period].Look()
	return looks[state].role, shade > 0
}

func (s *Silhouette) markPeriod(field canvas.Area, period int) {
	first := s.Scale.Left(period) * s.dotsPerColumn() / DotsAcross
	last := (s.Scale.Left(period+1)*s.dotsPerColumn() - 1) / DotsAcross
	columns := field.Sub(first, 0, last-first+1, field.H)
	role, isDoubtful := s.doubtOf(period)
	if isDoubtful {
		columns.Paint(role)
	}
	dots := field.H * DotsDown
	switch level := s.level(s.Values[period], dots); {
	case isDoubtful && data.IsNull(level):
		columns.Row(field.H-1).Fill(themes.Missing, 'x')
	case level >= float64(dots):
		columns.Row(0).Fill(themes.Warning, '↑')
	case level < 0:
		columns.Row(field.H-1).Fill(themes.Warning, '↓')
	}
}

// addAgainst gives the line its own colour only in cells without the shape, since a cell has just one.
func (s *Silhouette) addAgainst(field canvas.Area, shape *Dots) {
	if s.Against == nil {
		return
	}
	dots := NewDots(field)
	for x := range s.Scale.Columns() * s.dotsPerColumn() {
		if value := s.Against[s.periodOf(x)]; !data.IsNull(value) {
			dots.Set(x, s.dotOf(value, dots))
		}
	}
	dots.Draw(themes.Heading)
	for i, bits := range shape.cells {
		if bits != 0 {
			shape.cells[i] ^= dots.cells[i]
		}
	}
}

// For the legend of a [Silhouette].
const (
	// AgainstMark stands for its dotted line.
	AgainstMark = "⠒⠒"
	// WeaveLegend explains its open weave.
	WeaveLegend = "⡪⡪ imputed"
)
