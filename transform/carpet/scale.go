package carpet

import (
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
)

// Scale gives each value a position on a ramp of colours.
type Scale struct {
	// Low and High are the values that the legend runs between. Those beyond them look the same.
	Low, High float64
	// IsDiverging says that 0 lies between the two, and has the middle of the ramp.
	IsDiverging bool
	// cutsLow and cutsHigh say that some values do lie beyond.
	cutsLow, cutsHigh bool
	// isCurved gives small amounts more of the ramp, so that standby differs from nothing.
	isCurved bool
}

// Scale fits the means of all cells but the highest and the lowest few, so that a spike cannot flatten the rest.
func (c *Carpet) Scale() Scale {
	// A meter that dips just below 0 is not worth half of the ramp.
	const leastNegative = 0.05 // of the high end

	var values []float64
	for _, cell := range c.cells {
		if mean := cell.Mean(); data.IsFinite(mean) {
			values = append(values, mean)
		}
	}
	if len(values) == 0 {
		return Scale{High: 1}
	}
	slices.Sort(values)
	least := values[0]
	most := values[len(values)-1]
	isAmount := c.Variable.PerStep()
	low, high := usualRange(values)
	if isAmount {
		// Without its zeros, a device that seldom runs has a scale of when it does.
		lowInUse, highInUse := usualRange(slices.DeleteFunc(values, func(v float64) bool { return v == 0 }))
		low = min(low, lowInUse)
		high = max(high, highInUse, 0)
		if low < 0 && -low < leastNegative*high || high-low < data.Epsilon {
			low = 0
		}
	} else if low == high { // a flag that is nearly always the same
		low = least
		high = most
	}

	var s Scale
	s.Low, s.High = roundOutward(low, high)
	s.IsDiverging = s.Low < 0 && (s.High > 0 || isAmount)
	s.isCurved = isAmount && s.Low <= 0
	s.cutsLow = least < s.Low-data.Epsilon
	s.cutsHigh = most > s.High+data.Epsilon
	return s
}

// usualRange leaves out a hundredth of some sorted values at either end.
// Of a small carpet it leaves out at least the cells that one spike can touch.
func usualRange(sorted []float64) (low, high float64) {
	const touchedBySpike = 4 // an hour's step in slots of a quarter
	if len(sorted) == 0 {
		return 0, 0
	}
	cut := min(max(len(sorted)/100, touchedBySpike), len(sorted)/4)
	return sorted[cut], sorted[len(sorted)-1-cut]
}

// roundOutward widens a range to ends of two digits, of which a quarter is round too.
func roundOutward(low, high float64) (float64, float64) {
	if high-low < data.Epsilon*max(math.Abs(low), 1) {
		high = low + max(math.Abs(low), 1)
	}
	size := math.Floor(math.Log10(high/2-low/2) + math.Log10(2)) // of the range, which may not fit in a float
	unit := 0.4 * math.Pow(10, size)
	return math.Floor(low/unit+data.Epsilon) * unit, math.Ceil(high/unit-data.Epsilon) * unit
}

// Position is from 0 to 1. On a diverging scale, a value and its opposite are equally far from the middle.
func (s Scale) Position(value float64) float64 {
	if data.IsNull(value) { // as from adding values that are too large for a float
		value = s.High
	}
	value = min(max(value, s.Low), s.High)
	if !s.IsDiverging {
		return s.curve((value/2 - s.Low/2) / (s.High/2 - s.Low/2)) // halves, since the range may not fit in a float
	}
	return (1 + math.Copysign(s.curve(math.Abs(value)/max(-s.Low, s.High)), value)) / 2
}

func (s Scale) curve(share float64) float64 {
	if s.isCurved {
		return math.Sqrt(share)
	}
	return share
}

// Tick is a value that a legend names.
type Tick struct {
	Position float64
	Label    string
}

// Ticks are the two ends and a value between them: 0, or else the one that has the middle of the ramp.
func (s Scale) Ticks() []Tick {
	middle := s.Low/2 + s.High/2
	switch {
	case s.IsDiverging:
		middle = 0
	case s.isCurved:
		middle = s.High / 4
	}
	var ticks []Tick
	for _, value := range slices.Compact([]float64{s.Low, middle, s.High}) {
		ticks = append(ticks, Tick{Position: s.Position(value), Label: data.Amount(value)})
	}
	if s.cutsLow {
		ticks[0].Label = "≤" + ticks[0].Label
	}
	if s.cutsHigh {
		last := &ticks[len(ticks)-1]
		last.Label = "≥" + last.Label
	}
	return ticks
}
