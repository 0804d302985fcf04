package appliance

import (
	"math"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
)

const wattHour = 0.001 // kWh

// inWholeWh tells whether the power comes from a register in whole Wh. A steady load then flickers between two
// values that are one Wh a step apart, which would pass for a drum.
func inWholeWh(kW []float64, step time.Duration) bool {
	const (
		leastShare = 0.1  // of the steps
		near       = 0.02 // as a share of the flicker
	)
	flicker := wattHour / step.Hours()
	flickers := 0.0
	for row := 1; row < len(kW); row++ {
		if math.Abs(math.Abs(kW[row]-kW[row-1])-flicker) < near*flicker {
			flickers++
		}
	}
	_, known := data.Sum(kW)
	return flickers > leastShare*float64(known)
}

// steadied replaces each stretch that one steady load explains to within a Wh by its mean. It keeps the energy.
func steadied(kW []float64, step time.Duration) []float64 {
	slack := 0.999 * wattHour / step.Hours()
	steady := slices.Clone(kW)
	for from := 0; from < len(kW); {
		low := math.Inf(-1)
		high := math.Inf(1)
		sum := 0.0
		to := from
		for ; to < len(kW); to++ {
			rows := float64(to - from + 1)
			low = max(low, (sum+kW[to]-slack)/rows)
			high = min(high, (sum+kW[to]+slack)/rows)
			if mean := (sum + kW[to]) / rows; !(low <= mean && mean <= high) {
				break
			}
			sum += kW[to]
		}
		data.Fill(steady[from:to], sum/float64(to-from))
		from = max(to, from+1)
	}
	return steady
}
