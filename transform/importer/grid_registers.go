package importer

import (
	"fmt"
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/derive"
)

// compareRegisters tells if a single register and the two tariffs' disagree where a delivery makes them overlap.
// They are other columns, so no conflict shows that they are two homes'.
func (j *job) compareRegisters(t *homeTable, columns []*column) error {
	const (
		// Clocks that differ a little, and readings in whole kWh, explain this much.
		marginShare = 0.03
		marginKWh   = 3
	)
	for _, d := range derive.Directions {
		meters := []data.Meter{d.Single, d.High, d.Low}
		own := slices.DeleteFunc(slices.Clone(columns), func(c *column) bool {
			return c.kind != kindReadings && !c.isAmounts() || !slices.Contains(meters, c.meter)
		})
		lacks := func(m data.Meter) bool { return t.made[m.Diff()] == nil && !t.hasValues(m) }
		if len(own) == 0 || slices.ContainsFunc(meters, lacks) {
			continue
		}
		var amounts [data.NumMeters][]float64
		for _, m := range meters {
			var err error
			if amounts[m], err = t.countedPerRow(m); err != nil {
				return err
			}
		}

		var single, tariffs float64
		for row := 1; row < t.grid.Len; row++ {
			both := amounts[d.High][row] + amounts[d.Low][row]
			isFresh := slices.ContainsFunc(own, func(c *column) bool { return c.fresh[row] })
			if isFresh && both >= 0 && amounts[d.Single][row] >= 0 {
				single += amounts[d.Single][row]
				tariffs += both
			}
		}
		if math.Abs(single-tariffs) > marginKWh+marginShare*single {
			const format = "%v counts %s kWh where the two tariffs count %s, and a run takes the tariffs; " +
				"if these files are of another home, take them back with --undo"
			j.report.note(t.home, fmt.Sprintf(format, d.Single, data.Amount(single), data.Amount(tariffs)))
		}
	}
	return nil
}

// countedPerRow has a meter's Diffs as the delivery leaves them, and shares the rise over each gap among its rows.
func (t *homeTable) countedPerRow(m data.Meter) ([]float64, error) {
	current := func(name string) ([]float64, error) {
		if made := t.made[name]; made != nil {
			return slices.Clone(made.Floats()), nil
		}
		return t.series(name)
	}
	diffs, err := current(m.Diff())
	if err != nil {
		return nil, err
	}
	readings, err := current(m.String())
	if err != nil {
		return nil, err
	}
	last := -1 // the row of the reading before
	for row, reading := range readings {
		if data.IsNull(reading) {
			continue
		}
		if last >= 0 && data.IsNull(diffs[row]) {
			data.Fill(diffs[last+1:row+1], (reading-readings[last])/float64(row-last))
		}
		last = row
	}
	return diffs, nil
}
