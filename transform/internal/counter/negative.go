package counter

import (
	"github.com/etd-explorer/etd/data"
)

// mostBelowZero is how far a step's amount can truly be negative.
func (m Meter) mostBelowZero() float64 {
	const (
		defrost = 4   // the limit ÷ this is 48 kW of heat
		noise   = 300 // the limit ÷ this is 60 W on the grid's meter, where more is export
	)
	switch {
	case m.Meter == data.HeatDelivered:
		return m.Limit / defrost
	case m.isOfGrid():
		return m.Limit / noise
	}
	return m.Limit / standby
}

// judgeNegatives keeps the heat that a heat pump takes back, and counts a device's standby as 0.
// Any other negative Diff is left to be filled.
func (c *Count) judgeNegatives() {
	for row, diff := range c.Diffs {
		if !(diff < 0 && -diff <= c.meter.mostBelowZero()) {
			continue
		}
		c.edit()
		c.Diffs[row] = 0
		if c.meter.Meter == data.HeatDelivered {
			c.negative = append(c.negative, amount{row: row, value: diff})
		} else {
			c.mark(row, row+1, data.Standby)
		}
	}
}
