package importer

import (
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/check"
)

// A supplier's estimate stays in the readings and leaves the Diffs.
// A run thus keeps its energy, and counts it as imputed.
const estimateRule = "ETD estimate"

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
	tests := t.stored.Tests()[data.FlagsPrefix+name]
	at := slices.IndexFunc(tests, func(test data.Test) bool { return test.Rule == estimateRule })
	if at < 0 {
		return estimated, nil
	}
	flags, err := t.read(data.FlagsPrefix+name, store.Int)
	if err != nil || flags == nil {
		return estimated, err
	}
	for row, bits := range flags.Ints() {
		estimated[row] = !flags.IsNull(row) && bits&tests[at].Mask != 0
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
	record := check.Recorder("indeterminate", "the supplier estimated it")
	return record.Handle(nil, v, check.Failure{Manager: estimateRule, Rows: c.estimated, Count: 1})
}
