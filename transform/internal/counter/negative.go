package counter

import (
	"fmt"

	"github.com/etd-explorer/etd/data"
)

// mostBelowZero is how far a step's amount can truly be negative.
func (m Meter) mostBelowZero() float64 {
	const (
		defrost = 4   // times below the limit: 48 kW of heat
		noise   = 300 // 60 W on the grid's meter, where more is export
	)
	switch {
	case m.Meter == data.HeatDelivered:
		return m.Limit / defrost
	case m.IsImport() || m.IsExport():
		return m.Limit / noise
	}
	return m.Limit / standby
}

// judgeNegatives keeps the heat that a heat pump takes back, and counts a device's standby as 0.
// Any other negative Diff is left to be filled.
func (c *Count) judgeNegatives() {
	for row, d := range c.Diffs {
		if !(d < 0 && -d <= c.meter.mostBelowZero()) {
			continue
		}
		c.edit()
		c.Diffs[row] = 0
		if c.meter.Meter == data.HeatDelivered {
			c.negative = append(c.negative, amount{row, d})
		} else {
			c.mark(row, row+1, data.Standby)
		}
	}
}

// doubtDirection asks about a grid's meter that keeps running back, as one register for both directions does.
func (c *Count) doubtDirection() {
	const fewestPairs = 3
	if !c.meter.IsImport() && !c.meter.IsExport() {
		return
	}
	diffs := c.delivered.diffs
	readings := c.delivered.readings
	runsBack := func(row int) bool {
		d := diffs[row]
		if data.IsNull(d) {
			d = readings[row] - readings[row-1]
		}
		return -d > c.meter.mostBelowZero() && -d <= c.meter.Limit
	}
	pairs := 0
	first := 0
	for row := len(diffs) - 1; row > 1; row-- {
		if runsBack(row) && runsBack(row-1) {
			pairs++
			first = row - 1
		}
	}
	if pairs >= fewestPairs {
		c.Doubt = fmt.Errorf("%v runs back in step after step, first at %v, as a register for both directions does; "+
			"import its two sides as import and export", c.meter.Meter, c.meter.Grid.At(first))
	}
}
