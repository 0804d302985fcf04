package importer

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/runs"
)

// This file tells what a delivery is to the earlier ones: new, backfilled, revised, estimated or absent.

// reportChanges needs the columns as the rules have left them, and gives each its total.
func (j *job) reportChanges(t *homeTable, columns []*column) error {
	for _, c := range columns {
		c.gained = c.totalIn(c.fresh, t.grid, j.Limits)
		changes, err := j.changesOf(t, c)
		if err != nil {
			return err
		}
		j.report.addChanges(t.name, changes...)
	}
	j.report.addChanges(t.name, t.absentMeters(columns)...)
	return nil
}

func (j *job) changesOf(t *homeTable, c *column) (changes []runs.Change, err error) {
	if t.stored == nil && !slices.Contains(c.estimated, true) {
		// All is new, and a first delivery is too large to go through again.
		hasValue := func(row int) bool { return !data.IsNull(c.delivered[row]) }
		return t.describe(c, runs.Change{Kind: runs.Fresh, Amount: c.gained.Amount}, hasValue), nil
	}
	if c.earlier == nil {
		if c.earlier, err = t.delivered(c.name); err != nil {
			return nil, err
		}
	}
	wasEstimated, err := t.storedEstimates(c.name)
	if err != nil {
		return nil, err
	}
	marks := t.markRows(c, wasEstimated, j.policyOf(t.id))
	for m, rows := range marks {
		change := runs.Change{Kind: m.kind, Settlement: m.settlement}
		counted := c.withClosingRows(rows)
		switch {
		case m.kind == runs.Revised:
			change.Amount = c.revisedAmount(rows)
		case slices.Equal(counted, c.fresh):
			change.Amount = c.gained.Amount
		default:
			change.Amount = c.totalIn(counted, t.grid, j.Limits).Amount
		}
		changes = append(changes, t.describe(c, change, func(row int) bool { return rows[row] })...)
	}
	return changes, nil
}

// rowMark is what a row of a delivery is to the stored table.
type rowMark struct {
	kind       runs.Kind
	settlement runs.Settlement
}

// markRows returns the rows that have each mark.
func (t *homeTable) markRows(c *column, wasEstimated []bool, policy Policy) map[rowMark][]bool {
	marks := map[rowMark][]bool{}
	add := func(row int, kind runs.Kind, settlement runs.Settlement) {
		m := rowMark{kind: kind, settlement: settlement}
		if marks[m] == nil {
			marks[m] = make([]bool, t.grid.Len)
		}
		marks[m][row] = true
	}
	hadValues := slices.ContainsFunc(c.earlier, func(v float64) bool { return !data.IsNull(v) })
	for row, v := range c.delivered {
		if !c.fresh[row] || data.IsNull(v) {
			continue
		}
		isAdded := data.IsNull(c.earlier[row])
		switch {
		case isAdded && hadValues && !t.isNewTime(row):
			add(row, runs.Backfilled, "")
		case isAdded:
			add(row, runs.Fresh, "")
		case wasEstimated[row] && !c.estimated[row]:
			add(row, runs.Revised, runs.ReplacedEstimate)
		case differ(v, c.earlier[row]):
			add(row, runs.Revised, runs.Replaced)
		}
		if isAdded && c.estimated[row] {
			add(row, runs.Estimated, "")
		}
	}

	settlement := runs.InConflict
	if policy == Keep {
		settlement = runs.KeptEarlier
	}
	for row := range c.disputed {
		if !data.IsNull(c.earlier[row]) { // else two files of this delivery disagree
			add(row, runs.Revised, settlement)
		}
	}
	return marks
}

// withClosingRows adds the earlier reading that follows some new ones, since the rise up to it is new too.
func (c *column) withClosingRows(rows []bool) []bool {
	if c.kind != kindReadings {
		return rows
	}
	closed := slices.Clone(rows)
	for row := 1; row < len(rows); row++ {
		closed[row] = rows[row] || rows[row-1] && !data.IsNull(c.earlier[row])
	}
	return closed
}

// revisedAmount is how much more the delivery counts in some rows. Of readings, the last tells that.
func (c *column) revisedAmount(rows []bool) (more float64) {
	for row, isRevised := range rows {
		if !isRevised {
			continue
		}
		v, isDisputed := c.disputed[row]
		if !isDisputed {
			v = c.delivered[row]
		}
		if c.isAmounts() {
			more += v - c.earlier[row]
		} else {
			more = v - c.earlier[row]
		}
	}
	return more
}

// describe completes a change with what its rows show. Without any rows there is none.
func (t *homeTable) describe(c *column, change runs.Change, has func(row int) bool) []runs.Change {
	longestBreak := int(data.Day / max(t.grid.Step, time.Second))
	var firsts, lasts []int
	for row := range t.grid.Len {
		if !has(row) {
			continue
		}
		change.Values++
		if lasts == nil || row-lasts[len(lasts)-1] > longestBreak {
			firsts = append(firsts, row)
			lasts = append(lasts, row)
		}
		lasts[len(lasts)-1] = row
	}
	if change.Values == 0 {
		return nil
	}
	change.Period = periodOf(t.grid.At(firsts[0]), t.grid.At(lasts[len(lasts)-1]))
	if len(firsts) > 1 {
		for i, first := range firsts {
			change.Periods = append(change.Periods, periodOf(t.grid.At(first), t.grid.At(lasts[i])))
		}
	}
	change.Household = t.id
	change.Variable = c.gained.Variable
	change.Unit = c.gained.Unit
	change.Amount = round6(change.Amount)
	if change.Unit == "" {
		change.Amount = 0
	}
	return []runs.Change{change}
}

func periodOf(first, last data.Stamp) runs.Period {
	return runs.Period{From: first.String(), To: last.String()}
}

// absence is the time after a stored table, up to some stamp. There is none if the table reaches that.
func absence(id int64, variable string, stored data.Grid, until data.Stamp) []runs.Change {
	first := stored.At(stored.Len)
	if stored.Len == 0 || first > until {
		return nil
	}
	return []runs.Change{{Household: id, Variable: variable, Kind: runs.Absent, Period: periodOf(first, until)}}
}

// absentMeters lists those that the home had, and that the delivery goes on without.
func (t *homeTable) absentMeters(columns []*column) (changes []runs.Change) {
	for _, m := range data.Meters() {
		isOfMeter := func(c *column) bool { return c.kind != kindSensor && c.meter == m }
		if t.hasValues(m) && !slices.ContainsFunc(columns, isOfMeter) {
			changes = append(changes, absence(t.id, m.String(), t.stored.Grid, t.grid.Last())...)
		}
	}
	return changes
}

// reportAbsent lists the homes of the delivery's suppliers that it has no values of.
func (x *index) reportAbsent() {
	j := x.job
	suppliers := map[string]bool{}
	for _, h := range j.homes {
		// One home's own export says nothing of the neighbours.
		isOwnExport := len(j.homes) == 1 && slices.ContainsFunc(h.tracks, func(t *track) bool {
			return j.Home != "" || t.from.byFileName || t.from.Home.Name != ""
		})
		suppliers[strings.ToLower(h.supplier)] = !isOwnExport && j.streamOf(h) == nil
	}
	for _, id := range slices.Sorted(maps.Keys(x.byID)) {
		row := x.byID[id]
		h := x.inHand[id]
		isDelivered := h != nil && h.grid.Len > 0
		if isDelivered || j.report.From == "" || !suppliers[strings.ToLower(x.get(data.Supplier, row))] {
			continue
		}
		table, err := j.openStored(id)
		if err != nil {
			continue // a run reports it
		}
		j.report.addChanges(x.get(data.SupplierHouseholdID, row), absence(id, "", table.Grid, j.report.last)...)
		table.Close()
	}
}
