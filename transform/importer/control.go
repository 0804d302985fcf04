package importer

import (
	"cmp"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/check"
)

// control runs the managers on the delivered columns, and then on the Diffs of those that are readings.
func (j *job) control(t *homeTable, columns []*column) ([]check.Finding, error) {
	table := &check.Table{Stamps: t.grid.Stamps()}
	for _, c := range columns {
		c.input = c.values
		if err := c.checkKind(t.grid, j.Limits.PerStep(c.meter, t.grid.Step)); err != nil {
			return nil, err
		}
		if c.isAmounts() && !slices.ContainsFunc(columns, func(other *column) bool { return !data.IsNull(other.values[0]) }) {
			table.Padding = 1
		}
		table.Variables = append(table.Variables, &check.Variable{Name: c.name, Values: slices.Clone(c.values), Attributes: c.attributes})
	}
	for i, c := range columns {
		v, managers := table.Variables[i], j.managersOf(c, t.grid.Step)
		if table.Counted = c.fresh; c.isAmounts() {
			v.Alias = c.meter.String()
		}
		if err := table.Run(managers, v); err != nil {
			return nil, err
		}
		if t.made[data.RawPrefix+c.name] = store.Floats(c.values); store.Floats(v.Values).Equal(store.Floats(c.values)) {
			t.made[data.RawPrefix+c.name] = nil
		}
		switch c.kind {
		case Energy, Power:
			t.made[c.meter.String()], v.Values[0] = store.Floats(runningSum(v.Values)), 0
		case Readings:
			diffs := &check.Variable{Name: c.meter.Diff(), Values: make([]float64, t.grid.Len), Derived: true}
			c.countedDiffs(diffs.Values, v.Values)
			c.diffs = diffs.Values
			table.Variables = append(table.Variables, diffs)
			if err := cmp.Or(t.keepForeignDiffs(diffs), table.Run(managers, diffs)); err != nil {
				return nil, err
			}
		}
	}
	for _, v := range table.Variables {
		t.made[v.Name], t.made[data.FlagsPrefix+v.Name] = store.Floats(v.Values), nil
		if delete(t.tests, data.FlagsPrefix+v.Name); v.Flags != nil {
			t.made[data.FlagsPrefix+v.Name], t.tests[data.FlagsPrefix+v.Name] = store.Ints(store.Int, v.Flags), v.Tests
		}
	}
	for i, c := range columns {
		c.values = table.Variables[i].Values
	}
	return table.Findings, nil
}

// keepForeignDiffs leaves a stored Diff as it is if its readings do not explain it: another program has corrected it.
func (t *homeTable) keepForeignDiffs(diffs *check.Variable) error {
	if t.stored == nil {
		return nil
	}
	old, errDiffs := t.series(diffs.Name)
	readings, errReadings := t.series(data.Describe(diffs.Name).Meter.String())
	for row := 1; row < len(old) && errReadings == nil; row++ {
		if rise := readings[row] - readings[row-1]; !data.IsNull(old[row]) && (data.IsNull(rise) || max(rise-old[row], old[row]-rise) > 1e-6) {
			diffs.Values[row] = old[row]
		}
	}
	return cmp.Or(errDiffs, errReadings)
}
