package importer

import (
	"fmt"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
)

// This file is about a meter that has readings from one source and amounts from another, such as a P1 log and
// a supplier's export. Its readings are then only the true ones, since a running sum from 0 would not meet them.
// The amounts are the Diffs of the steps that the readings do not tell.

// dropSums takes the running sum away from each stored meter that now gets true readings.
func (j *job) dropSums(t *homeTable, all []*points) error {
	for _, p := range all {
		if p.kind != kindReadings || !slices.Contains(t.history.Amounts, p.meter) || t.refined[p.name] != nil {
			continue
		}
		isSummed, err := t.isSummed(p.meter)
		if err != nil {
			return err
		}
		if !isSummed {
			continue
		}
		if err := j.dropSum(t, p.meter); err != nil {
			return err
		}
	}
	return nil
}

// dropSum first gives the estimates back to the Diffs, since only the sum has their energy.
func (j *job) dropSum(t *homeTable, m data.Meter) error {
	diffs, err := t.series(m.Diff())
	if err != nil {
		return err
	}
	delivered, err := t.delivered(m.Diff())
	if err != nil {
		return err
	}
	estimated, err := t.storedEstimates(m.Diff())
	if err != nil {
		return err
	}
	for row, isEstimate := range estimated {
		if isEstimate {
			diffs[row] = delivered[row]
		}
	}
	j.noteEstimatesKept(t.home, m, estimated)
	t.refined[m.String()] = store.Floats(data.Nulls(t.grid.Len))
	t.refined[m.Diff()] = store.Floats(diffs)
	return nil
}

func (j *job) noteEstimatesKept(h *home, m data.Meter, estimated []bool) {
	if slices.Contains(estimated, true) {
		j.report.note(h, fmt.Sprintf("%v has readings too, so its estimated or shared amounts count as measured", m))
	}
}

// trueReadings returns those of a meter that gets amounts, from this delivery or else from earlier ones.
// It is nil if the meter has none.
func (t *homeTable) trueReadings(m data.Meter, columns []*column) ([]float64, error) {
	if at := slices.IndexFunc(columns, func(c *column) bool { return c.name == m.String() }); at >= 0 {
		return columns[at].delivered, nil
	}
	if isSummed, err := t.isSummed(m); err != nil || isSummed {
		return nil, err
	}
	return t.series(m.String())
}

// yieldToReadings drops the amounts of the steps that have a reading at both ends, and notes how the two compare.
func (j *job) yieldToReadings(t *homeTable, g *placed, readings []float64) {
	offset := t.grid.Row(g.grid.Start)
	var ofAmounts, ofReadings float64
	for i := 1; i < len(g.cells); i++ {
		rise := readings[offset+i] - readings[offset+i-1]
		if rise >= 0 && !data.IsNull(g.cells[i]) {
			ofAmounts += g.cells[i]
			ofReadings += rise
			g.cells[i] = data.Null()
		}
	}
	if ofAmounts+ofReadings > 0 {
		const format = "%v counts by its readings where it has amounts too: they rise by %s %s there, " +
			"and the amounts add up to %s"
		j.report.note(t.home, fmt.Sprintf(format, g.meter, data.Amount(ofReadings), g.meter.Unit(), data.Amount(ofAmounts)))
	}
	j.noteEstimatesKept(t.home, g.meter, g.estimated)
	g.estimated = nil
}
