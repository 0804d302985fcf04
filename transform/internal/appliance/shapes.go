package appliance

import (
	"math"

	"github.com/etd-explorer/etd/data"
)

// ramp goes from 0 where value is at zero to 1 where it is at one, and no further. Null gives a half.
func ramp(value, zero, one float64) float64 {
	if data.IsNull(value) {
		return 0.5
	}
	return max(0, min(1, (value-zero)/(one-zero)))
}

// bell is 1 for no difference, and 0 from a difference of width.
func bell(difference, width float64) float64 {
	inside := max(0, 1-difference*difference/(width*width))
	return inside * inside
}

// misfit returns the difference of two positive numbers as a share of the larger.
func misfit(a, b float64) float64 { return math.Abs(a-b) / max(a, b) }

func dot(a, b []float64) (sum float64) {
	for i, value := range a {
		sum += value * b[i]
	}
	return sum
}
