package appliances

import (
	"math"

	"github.com/etd-explorer/etd/data"
)

const (
	// idleKW is a mean that is too low for its device to have run for more than some seconds.
	idleKW = 0.1
	// steadyKW is a change that no heating element is mistaken for.
	steadyKW = 0.25
)

// at is the device's mean in a row, which is null outside the table.
func (d *device) at(row int) float64 {
	if row < 0 || row >= len(d.kW) || d.spoiled[row] {
		return data.Null()
	}
	return d.kW[row]
}

// takeOutLoad takes a device that is known only per row out of the steps of a row.
// It reports false if it could only take out the mean, though that may leave a block that looks like an appliance.
func takeOutLoad(kW []float64, before, mean, after float64) bool {
	low, high := data.Extremes(kW)
	switch {
	case data.IsNull(mean):
		data.Fill(kW, mean)
		return false
	case mean > idleKW && takeOutSwitch(kW, before, mean, after):
	case mean <= idleKW, high-low <= steadyKW, math.Abs(mean-before) <= steadyKW, math.Abs(mean-after) <= steadyKW:
		add(kW, -mean)
	default:
		add(kW, -mean)
		return false
	}
	// A device that cycles within its rows looks steady in them, but then takes more than the home had.
	low, _ = data.Extremes(kW)
	return mean <= idleKW || low >= -idleKW
}

// takeOutSwitch is for a device that goes from its level in the row before to that in the row after. Its mean says
// about when, and the home's power must have an edge of that height near there.
func takeOutSwitch(kW []float64, before, mean, after float64) bool {
	const (
		mostOff      = 0.2 // of the row, and at least a step
		mostMismatch = 0.3 // of the height
	)
	height := after - before
	share := (after - mean) / height // of the row that is before the switch
	if isSwitch := math.Abs(height) > steadyKW && share > 0 && share < 1; !isSwitch {
		return false
	}
	steps := float64(len(kW))
	first := max(int((share-mostOff)*steps), 0)
	last := min(int((share+mostOff)*steps), len(kW)-1)
	edge := -1
	least := mostMismatch * math.Abs(height)
	for i := first; i <= last; i++ {
		// The step in which it switches has a part of either level.
		rise := kW[min(i+1, len(kW)-1)] - kW[max(i-1, 0)]
		if mismatch := math.Abs(rise - height); mismatch < least {
			edge = i
			least = mismatch
		}
	}
	if edge < 0 {
		return false
	}
	part := min(max((kW[edge]-kW[max(edge-1, 0)])/height, 0), 1)
	add(kW[:edge], -before)
	kW[edge] -= before + part*height
	add(kW[edge+1:], -after)
	return true
}

func add(kW []float64, more float64) {
	for i := range kW {
		kW[i] += more
	}
}
