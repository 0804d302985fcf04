package importer

import (
	"fmt"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
)

// This file is about a meter that has readings from one source and amounts from another, such as a P1 log and
// a supplier's export. Its readings are then only the true ones, since a running sum from 0 would not meet them.
// The amounts are the Diffs of the steps that the readings do not tell. Estimates among them stay in the
// Diffs, and a run knows them by their flag.

// dropSums takes the running sum away from each stored meter that now gets true readings.
func (t *homeTable) dropSums(all []*points) error {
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
		if err := t.dropSum(p.meter); err != nil {
			return err
		}
	}
	return nil
}

// dropSum first gives the estimates back to the Diffs, since only the sum has their energy.
func (t *homeTable) dropSum(m data.Meter) error {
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
	t.refined[m.String()] = store.Floats(data.Nulls(t.grid.Len))
	t.refined[m.Diff()] = store.Floats(diffs)
	return nil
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

// yieldToReadings drops the amounts of the steps that have a reading at both ends.
func (j *job) yieldToReadings(t *homeTable, g *placed, readings []float64) {
	j.dropOverlap(t.home, g.meter, g.cells, readings[t.grid.Row(g.grid.Start):])
}

// noteOverruled compares new readings with the stored amounts whose place they take.
func (j *job) noteOverruled(t *homeTable, c *column) error {
	if c.kind != kindReadings || c.earlier == nil || !slices.Contains(t.history.Amounts, c.meter) {
		return nil
	}
	amounts, err := t.series(c.meter.Diff())
	if err != nil {
		return err
	}
	for row := 1; row < len(amounts); row++ {
		if explains(c.earlier, row, amounts[row]) {
			amounts[row] = data.Null()
		}
	}
	j.dropOverlap(t.home, c.meter, amounts, c.delivered)
	return nil
}

// dropOverlap makes the amounts null where the readings tell them. Its note shows if the two are not one home's.
func (j *job) dropOverlap(h *home, m data.Meter, amounts, readings []float64) {
	var ofAmounts, ofReadings float64
	for row := 1; row < len(amounts); row++ {
		rise := readings[row] - readings[row-1]
		if rise >= 0 && !data.IsNull(amounts[row]) {
			ofAmounts += amounts[row]
			ofReadings += rise
			amounts[row] = data.Null()
		}
	}
	if ofAmounts+ofReadings > 0 {
		const format = "%v counts by its readings where it has amounts too: they rise by %s %s there, " +
			"and the amounts add up to %s"
		j.report.note(h, fmt.Sprintf(format, m, data.Amount(ofReadings), m.Unit(), data.Amount(ofAmounts)))
	}
}
