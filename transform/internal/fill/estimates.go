package fill

import (
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/internal/correct"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// readEstimates finds the Diffs that an import has flagged as estimated or shared out, and has not made a gap of.
// Each run of equal ones is the time of one amount.
func (d *Delivered) readEstimates(table correct.Table, m data.Meter) error {
	name := data.FlagsPrefix + m.Diff()
	if !table.Has(name) {
		return nil
	}
	mask := data.EstimateMask(table.Tests()[name])
	if mask == 0 {
		return nil
	}
	flags, err := table.ReadSeries(name, &store.Column{})
	if err != nil {
		return err
	}
	diffs := d.diffs.Floats()
	for row := 1; row < len(flags); row++ {
		if data.IsNull(flags[row]+diffs[row]) || int64(flags[row])&mask == 0 {
			continue
		}
		if last := len(d.estimates) - 1; last >= 0 && d.estimates[last].To == row && diffs[row] == diffs[row-1] {
			d.estimates[last].To++
		} else {
			d.estimates = append(d.estimates, impute.Rows{From: row, To: row + 1})
		}
	}
	return nil
}

// countUp works out what the meter counted. An estimate counts as a rise that is spread over its time.
func (d *Delivered) countUp(isSound bool) {
	if isSound {
		d.count.Accept(d.meter, d.readings.Floats(), d.diffs.Floats())
	} else {
		d.count.Read(d.meter, d.readings.Floats(), d.diffs.Floats())
	}
	if len(d.estimates) > 0 {
		d.count.Spread = append(d.count.Spread, d.estimates...)
		slices.SortStableFunc(d.count.Spread, func(a, b impute.Rows) int { return a.From - b.From })
	}
}
