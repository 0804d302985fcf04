package importer

import (
	"maps"
	"slices"

	"github.com/etd-explorer/etd/data"
)

// leftOut is an amount that was delivered, and is in no step of the table.
type leftOut struct {
	// At lies in the step that it belongs to, or at its end.
	// Once that step has a value, the amount is missed no longer.
	At     data.Stamp `json:"at"`
	Amount float64    `json:"amount"`
	// Lasting is for a row whose time does not exist, so that no later row takes its place.
	Lasting bool `json:"lasting,omitempty"`
}

func (h *home) leaveOut(m data.Meter, entry leftOut) {
	if data.IsNull(entry.Amount) || entry.Amount <= 0 {
		return
	}
	if h.leftOut == nil {
		h.leftOut = map[data.Meter][]leftOut{}
	}
	entry.Amount = data.Round10(entry.Amount)
	h.leftOut[m] = append(h.leftOut[m], entry)
}

// withNew adds the entries that are not there yet, so that a delivery which comes again counts once.
func withNew(earlier, later []leftOut) []leftOut {
	known := map[leftOut]int{}
	for _, entry := range earlier {
		known[entry]++
	}
	for _, entry := range later {
		if known[entry] > 0 {
			known[entry]--
		} else {
			earlier = append(earlier, entry)
		}
	}
	return earlier
}

func totalOf(entries []leftOut) (total float64) {
	for _, entry := range entries {
		total += entry.Amount
	}
	return total
}

// countRemoved sets what all deliveries so far have lost of each meter.
func (t *homeTable) countRemoved(columns []*column, limits data.Limits) {
	t.removed = map[data.Meter]float64{}
	if t.stored != nil {
		maps.Copy(t.removed, t.stored.Removed())
	}
	all := map[data.Meter][]leftOut{}
	maps.Copy(all, t.history.LeftOut)
	for m, entries := range t.leftOut {
		before := totalOf(all[m])
		all[m] = withNew(all[m], entries)
		t.removed[m] += totalOf(all[m]) - before
	}
	for _, c := range columns {
		if c.kind == kindSensor {
			continue
		}
		all[c.meter] = slices.DeleteFunc(all[c.meter], func(entry leftOut) bool {
			row := t.grid.Row(ceil(entry.At, t.grid.Step))
			return !entry.Lasting && row >= 0 && row < t.grid.Len && !data.IsNull(c.delivered[row])
		})
		t.removed[c.meter] = totalOf(all[c.meter]) + c.lostToRules(limits.PerStep(c.meter, t.grid.Step))
	}
	for m, amount := range t.removed {
		t.removed[m] = round6(amount)
	}
	maps.DeleteFunc(t.removed, func(_ data.Meter, amount float64) bool { return amount <= 0 })
	maps.DeleteFunc(all, func(_ data.Meter, entries []leftOut) bool { return len(entries) == 0 })
	t.history.LeftOut = all
}

// lostToRules is what quality control took away.
// Readings lose only at their ends, since those around a gap vouch for it.
func (c *column) lostToRules(limit float64) (lost float64) {
	if c.isAmounts() {
		for row, delivered := range c.unchecked {
			if left := c.checked[row]; delivered > 0 && data.IsNull(left) {
				lost += delivered
			} else if delivered > 0 && left < delivered {
				lost += delivered - max(left, 0)
			}
		}
		return lost
	}
	first := slices.IndexFunc(c.checked, func(v float64) bool { return !data.IsNull(v) })
	if first < 0 {
		return plausibleRise(c.unchecked, nil, nil, limit)
	}
	last := len(c.checked) - 1
	for data.IsNull(c.checked[last]) {
		last--
	}
	return plausibleRise(c.unchecked[:first+1], nil, nil, limit) + plausibleRise(c.unchecked[last:], nil, nil, limit)
}
