package importer

import (
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/check"
)

// A supplier's estimate stays in the readings and leaves the Diffs.
// A run thus keeps its energy, and counts it as imputed.

// isEstimate also holds for an amount whose shares are our own guess.
func (p *points) isEstimate(i int) bool {
	return p.partOf(i).estimates.has(p.Origins[i].Line) || p.partOf(i).isShared && p.values()[i] != 0
}

// markEstimates finds the steps that an estimated row has a part in.
func (g *placed) markEstimates() {
	if !slices.ContainsFunc(g.parts, func(p part) bool { return p.estimates != nil || p.isShared }) {
		return
	}
	g.estimated = make([]bool, g.grid.Len)
	for i, end := range g.Stamps {
		if !g.isEstimate(i) {
			continue
		}
		last := g.grid.Row(ceil(end, g.grid.Step))
		first := last
		if g.isAmounts() {
			first = max(g.grid.Row(g.startOf(i))+1, 1)
		}
		for row := first; row <= last; row++ {
			g.estimated[row] = !data.IsNull(g.cells[row])
		}
	}
}

// storedEstimates returns the rows in which earlier deliveries had an estimate.
func (t *homeTable) storedEstimates(name string) ([]bool, error) {
	estimated := make([]bool, t.grid.Len)
	if t.stored == nil {
		return estimated, nil
	}
	mask := data.EstimateMask(t.stored.Tests()[data.FlagsPrefix+name])
	if mask == 0 {
		return estimated, nil
	}
	flags, err := t.read(data.FlagsPrefix+name, store.Int)
	if err != nil || flags == nil {
		return estimated, err
	}
	for row, bits := range flags.Ints() {
		estimated[row] = !flags.IsNull(row) && bits&mask != 0
	}
	return estimated, nil
}

// setEstimatesAside flags a variable's estimates, and makes gaps of the Diffs that rest on them.
// A sensor has no Diffs.
func (c *column) setEstimatesAside(v *check.Variable, diffs []float64) error {
	if !slices.Contains(c.estimated, true) {
		return nil
	}
	for row := 1; row < len(diffs); row++ {
		if c.estimated[row] || c.kind == kindReadings && c.estimated[row-1] {
			diffs[row] = data.Null()
		}
	}
	return flagEstimates(v, c.estimated)
}

func flagEstimates(v *check.Variable, estimated []bool) error {
	if !slices.Contains(estimated, true) {
		return nil
	}
	record := check.Recorder("indeterminate", "the supplier estimated it")
	return record.Handle(nil, v, check.Failure{Manager: data.EstimateRule, Rows: estimated, Count: 1})
}

// keptEstimates returns the estimated amounts of a meter whose place its readings do not take.
func (t *homeTable) keptEstimates(readings *column, diffs []float64) (estimated []bool, err error) {
	if !slices.Contains(t.history.Amounts, readings.meter) {
		return nil, nil
	}
	estimated = slices.Clone(t.estimatedBeside[readings.meter])
	if estimated == nil {
		estimated, err = t.storedEstimates(readings.meter.Diff())
	}
	for row := range estimated {
		estimated[row] = estimated[row] && data.IsNull(diffs[row])
	}
	return estimated, err
}
