package importer

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/check"
)

// control runs the managers on the delivered columns, and then on the Diffs of those that are readings.
func (j *job) control(t *homeTable, columns []*column) ([]check.Finding, error) {
	table := &check.Table{Stamps: t.grid.Stamps()}
	for _, c := range columns {
		if err := c.checkKind(j.Limits.PerStep(c.meter, t.grid.Step)); err != nil {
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
		if err := c.checkRemoved(table.Findings); err != nil {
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

// checkRemoved refuses readings of which the default rule leaves little, such as those of a counter that starts again each day.
func (c *column) checkRemoved(findings []check.Finding) error {
	_, all := data.Sum(c.cells)
	for _, f := range findings {
		if f.Manager == counterRule && f.Variable == c.name && f.Changed >= 100 && 2*f.Changed > all {
			return fmt.Errorf("%s falls back in %d of its %d readings, first at %s; a counter that starts again every day is no meter reading", c.name, f.Changed, all, f.First)
		}
	}
	return nil
}

// checkKind refuses values that are plainly of another kind or unit than the import says.
func (c *column) checkKind(limit float64) error {
	var moves, falls, huge int
	last := data.Null()
	for _, v := range c.cells {
		if data.IsNull(v) || c.kind == sensor {
			continue
		}
		rise := v
		if c.kind == Readings {
			rise, last = v-last, v
		}
		switch {
		case rise > 3*limit && (c.kind != Readings || len(c.stamps) > len(c.cells)/2):
			huge, moves = huge+1, moves+1
		case rise < 0:
			falls, moves = falls+1, moves+1
		case rise > 0:
			moves++
		}
	}
	switch {
	case moves < 20:
	case 4*falls > moves && c.kind == Readings:
		return fmt.Errorf("%s falls in %d of %d steps, as no meter's reading does; if these are amounts per step, set values: energy", c.name, falls, moves)
	case 2*falls > moves:
		return fmt.Errorf("%s is negative in %d of %d steps; a converter with the expression max(-x, 0) takes that side", c.name, falls, moves)
	case 2*huge > moves:
		return fmt.Errorf("%s rises by over %s %s in %d of %d steps; check its input_units, and whether its values are readings", c.name, data.Amount(3*limit), c.meter.Unit(), huge, moves)
	}
	return nil
}
