package importer

import (
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/check"
)

// control runs the managers on the columns. Its findings are about the rows that
// this delivery brought, and those of earlier ones that now come out otherwise.
func (j *job) control(t *homeTable, columns []*column) ([]check.Finding, error) {
	counted := make([][]bool, len(columns))
	for i, c := range columns {
		if err := c.checkKind(t.grid, j.Limits.PerStep(c.meter, t.grid.Step)); err != nil {
			return nil, err
		}
		counted[i] = slices.Clone(c.fresh)
	}
	findings, err := j.applyRules(t, columns, counted)
	if err != nil || t.stored == nil {
		return findings, err
	}
	for i, c := range columns {
		if err := t.markRevised(c, counted[i]); err != nil {
			return nil, err
		}
	}
	if slices.EqualFunc(columns, counted, func(c *column, rows []bool) bool { return slices.Equal(c.fresh, rows) }) {
		return findings, nil
	}
	return j.applyRules(t, columns, counted)
}

// applyRules runs the managers on each delivered column, and then on its Diffs if it has readings.
func (j *job) applyRules(t *homeTable, columns []*column, counted [][]bool) ([]check.Finding, error) {
	table := &check.Table{Stamps: t.grid.Stamps()}
	// The row before the first amount was not delivered, unless another variable has a value in it.
	hasFirstRow := func(c *column) bool { return !data.IsNull(c.delivered[0]) }
	if slices.ContainsFunc(columns, (*column).isAmounts) && !slices.ContainsFunc(columns, hasFirstRow) {
		table.Padding = 1
	}
	for _, c := range columns {
		v := &check.Variable{Name: c.name, Values: slices.Clone(c.unchecked), Attributes: c.attributes}
		table.Variables = append(table.Variables, v)
	}
	// Amounts beside readings come first, since the Diffs of those readings are laid over them.
	for _, isBeside := range []bool{true, false} {
		for i, c := range columns {
			if isBeside != (c.beside != nil) {
				continue
			}
			table.Counted = counted[i]
			if err := j.checkColumn(t, table, c, table.Variables[i]); err != nil {
				return nil, err
			}
		}
	}
	for _, v := range table.Variables {
		flags := data.FlagsPrefix + v.Name
		t.made[v.Name] = store.Floats(v.Values)
		t.made[flags] = nil
		delete(t.tests, flags)
		if v.Flags != nil {
			t.made[flags] = store.Ints(store.Int, v.Flags)
			t.tests[flags] = v.Tests
		}
	}
	return table.Findings, nil
}

// checkColumn runs the managers on one, and makes the columns that go with it: readings or Diffs, and raw values.
func (j *job) checkColumn(t *homeTable, table *check.Table, c *column, v *check.Variable) error {
	managers := j.managersOf(c, t.grid.Step)
	if c.isAmounts() {
		v.Alias = c.meter.String()
	}
	if err := table.Run(managers, v); err != nil {
		return err
	}
	c.checked = v.Values
	var diffs []float64
	switch {
	case c.beside != nil:
		t.made[c.name] = store.Floats(v.Values)
		t.estimatedBeside[c.meter] = c.estimated
		v.Values[0] = 0
		return flagEstimates(v, c.estimated)
	case c.isAmounts():
		t.made[c.meter.String()] = store.Floats(runningSum(v.Values))
		if slices.Contains(c.estimated, true) {
			v.Values = slices.Clone(v.Values)
		}
		diffs = v.Values
	case c.kind == kindReadings:
		derived := &check.Variable{Name: c.meter.Diff(), Values: c.countedDiffs(v.Values), Derived: true}
		table.Variables = append(table.Variables, derived)
		estimated, err := t.keptEstimates(c, derived.Values)
		if err != nil {
			return err
		}
		if err := t.keepOtherDiffs(derived, c.meter); err != nil {
			return err
		}
		if err := flagEstimates(derived, estimated); err != nil {
			return err
		}
		if err := table.Run(managers, derived); err != nil {
			return err
		}
		diffs = derived.Values
		c.diffs = diffs
	}
	if err := c.setEstimatesAside(v, diffs); err != nil {
		return err
	}
	t.made[data.RawPrefix+c.name] = nil
	if raw := store.Floats(c.delivered); !raw.Equal(store.Floats(v.Values)) {
		t.made[data.RawPrefix+c.name] = raw
	}
	if c.isAmounts() {
		v.Values[0] = 0
	}
	return nil
}

// markRevised marks the stored rows whose value the rules now change, or that they flag otherwise.
func (t *homeTable) markRevised(c *column, rows []bool) error {
	names := []string{c.name}
	if c.kind == kindReadings {
		names = append(names, c.meter.Diff())
	}
	for _, name := range names {
		old, err := t.series(name)
		if err != nil {
			return err
		}
		for row, v := range t.made[name].Floats() {
			rows[row] = rows[row] || !data.IsNull(old[row]) && (data.IsNull(v) || differ(v, old[row]))
		}
		flags := t.made[data.FlagsPrefix+name]
		if flags == nil {
			continue
		}
		oldFlags, err := t.read(data.FlagsPrefix+name, store.Int)
		if err != nil {
			return err
		}
		for row, bits := range flags.Ints() {
			rows[row] = rows[row] || bits != 0 && (oldFlags == nil || oldFlags.Ints()[row] != bits)
		}
	}
	return nil
}

// keepOtherDiffs leaves a stored Diff as it is if its readings do not explain it: another program has corrected it.
// In a meter that has amounts too, it is one of those, and stays only where the readings give no Diff.
func (t *homeTable) keepOtherDiffs(diffs *check.Variable, m data.Meter) error {
	hasAmounts := slices.Contains(t.history.Amounts, m)
	if t.stored == nil && !hasAmounts {
		return nil
	}
	old, err := t.series(diffs.Name)
	if err != nil {
		return err
	}
	readings, err := t.series(m.String())
	if err != nil {
		return err
	}
	if hasAmounts {
		t.made[data.RawPrefix+diffs.Name] = nil // it would lack the Diffs of the readings
	}
	if amounts := t.made[diffs.Name]; hasAmounts && amounts != nil {
		old = amounts.Floats()
	}
	for row := 1; row < len(old); row++ {
		yields := hasAmounts && !data.IsNull(diffs.Values[row])
		if !yields && !data.IsNull(old[row]) && !explains(readings, row, old[row]) {
			diffs.Values[row] = old[row]
		}
	}
	return nil
}
