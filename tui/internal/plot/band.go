package plot

import (
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/tui/internal/canvas"
)

// SetMeans makes the line the mean of each bucket, times a factor. If any bucket
// has values that differ, there is also a band from the minimum to the maximum.
func (c *Chart) SetMeans(buckets []Bucket, factor float64) {
	c.Values = Mean.OfEach(buckets, factor)
	c.isMean = true
	c.Lows = nil
	c.Highs = nil
	if slices.ContainsFunc(buckets, func(b Bucket) bool { return b.Low < b.High }) {
		c.Lows = Minimum.OfEach(buckets, factor)
		c.Highs = Peak.OfEach(buckets, factor)
	}
}

// bandToFit returns the edges of the band, less the few spikes that would flatten the rest. Those get an arrow.
func (c *Chart) bandToFit() []float64 {
	const (
		// rareShare of the periods, at either edge, may hold a spike.
		rareShare = 0.05
		// A spike lies beyond the usual band by more than that band is high.
		spikeMargin = 1
	)
	lows := sortedValues(c.Lows)
	highs := sortedValues(c.Highs)
	edges := slices.Concat(lows, highs)
	if len(lows) == 0 || len(highs) == 0 {
		return edges
	}
	rare := int(rareShare * float64(min(len(lows), len(highs))))
	usualLow := lows[rare]
	usualHigh := highs[len(highs)-1-rare]
	margin := spikeMargin * (usualHigh - usualLow)
	if margin <= 0 {
		return edges // the spikes are all there is to see
	}
	return slices.DeleteFunc(edges, func(v float64) bool { return v < usualLow-margin || v > usualHigh+margin })
}

func sortedValues(series []float64) []float64 {
	values := slices.DeleteFunc(slices.Clone(series), data.IsNull)
	slices.Sort(values)
	return values
}

// drawBand has solid edges and an open weave between them, so that the line stands out without colour too.
func (c *Chart) drawBand(field canvas.Area, axis valueAxis) {
	dots := NewDots(field)
	dotOf := func(value float64) int {
		return int(min(max(math.Floor((axis.level(value)+0.5)*DotsDown), 0), float64(dots.H-1)))
	}
	for x := range c.Scale.Columns() * DotsAcross {
		period := c.Scale.PeriodIn(x / DotsAcross)
		if data.IsNull(c.Lows[period]) || data.IsNull(c.Highs[period]) {
			continue
		}
		low := dotOf(c.Lows[period])
		high := dotOf(c.Highs[period])
		for y := low; y <= high; y++ {
			if y == low || y == high || (2*x+y)%4 == 0 {
				dots.Set(x, y)
			}
		}
	}
	dots.Draw(themes.Band)
}

// drawArrows marks the periods with values beyond the axis.
func (c *Chart) drawArrows(field canvas.Area, axis valueAxis) {
	lows := c.Lows
	highs := c.Highs
	if highs == nil {
		lows = c.Values
		highs = c.Values
	}
	for period := range c.Scale.Periods.Len {
		x := c.Scale.Left(period) + c.Scale.Stretch/2
		if axis.level(highs[period]) > float64(field.H)-0.5 {
			field.Set(x, 0, themes.Warning, '↑')
		}
		if axis.level(lows[period]) < -0.5 {
			field.Set(x, field.H-1, themes.Warning, '↓')
		}
	}
}
