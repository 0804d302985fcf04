package appliance

import (
	"time"

	"github.com/etd-explorer/etd/data"
)

// Find returns the cycles in a home's power, from which PV and known sub-meters have been taken out.
// Each value is the mean of the step that starts at its stamp, and NaN is null.
func Find(kW []float64, starts data.Grid) Found {
	found := Found{CannotTell: map[Kind]string{}}
	if starts.Step <= 0 || starts.Step > time.Minute {
		for _, kind := range Kinds() {
			found.CannotTell[kind] = "it takes a reading at least every minute"
		}
		return found
	}
	for from := 1; from < len(kW); from++ {
		to := from
		kWh := 0.0
		for ; to < len(kW) && kW[to]-kW[from-1] > 1.5; to++ {
			kWh += (kW[to] - kW[from-1]) * starts.Step.Hours()
		}
		if time.Duration(to-from)*starts.Step >= 8*time.Minute {
			found.Cycles = append(found.Cycles, Cycle{WashingMachine, starts.At(from), starts.At(to), kWh, kWh, 0.3})
		}
		from = to
	}
	return found
}
