package carpet

import (
	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/audit"
)

// ImputedShares tells for each step how much of the time of the homes behind it lies in a filled gap.
// Coarser reporting is no gap. The shares are nil if the provenance is.
func ImputedShares(provenance *audit.Provenance, steps data.Grid) []float64 {
	if provenance == nil {
		return nil
	}
	imputed := newTally(steps)
	valued := newTally(steps)
	for _, home := range provenance.Homes {
		valued.add(home.Grid.Start, home.Grid.At(home.Grid.Len), 1)
		for _, stretch := range home.Stretches {
			from := home.Grid.At(int(stretch.From))
			to := home.Grid.At(int(stretch.To))
			if stretch.State == audit.Missing {
				valued.add(from, to, -1)
			} else if stretch.State != audit.Coarse {
				imputed.add(from, to, 1)
			}
		}
	}

	shares := make([]float64, steps.Len)
	var imputedTime, valuedTime data.Stamp
	for row := range shares {
		imputedTime += imputed.rises[row]
		valuedTime += valued.rises[row]
		if imputedTime > 0 {
			shares[row] = float64(imputedTime) / float64(valuedTime)
		}
	}
	return shares
}

// tally adds up the time that stretches take in each step. It keeps how much
// more each step has than the one before, so that a long stretch costs no more than a short one.
type tally struct {
	steps data.Grid
	rises []data.Stamp
}

func newTally(steps data.Grid) tally {
	return tally{steps: steps, rises: make([]data.Stamp, steps.Len+2)}
}

func (t tally) add(from, to, times data.Stamp) {
	t.addFrom(from, times)
	t.addFrom(to, -times)
}

// addFrom counts all time from a moment on.
func (t tally) addFrom(at, times data.Stamp) {
	at = min(max(at, t.steps.Start), t.steps.At(t.steps.Len))
	row := t.steps.Row(at)
	t.rises[row] += times * (t.steps.At(row+1) - at)
	t.rises[row+1] += times * (at - t.steps.At(row))
}
