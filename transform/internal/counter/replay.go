package counter

import "github.com/etd-explorer/etd/data"

// findReplay returns the end of the readings that repeat those of earlier days from a fall on, as when a supplier
// sends a file again under new dates. A meter that is back at a saved value counts on in its own way.
func (c *Count) findReplay(good, row int) (to int, found bool) {
	const (
		mostDays = 31
		// The repeated readings must rise by this many different amounts, since a steady load repeats itself.
		fewestAmounts = 4
	)
	perDay := c.meter.rows(data.Day)
	for lag := perDay; lag <= mostDays*perDay && lag < row; lag += perDay {
		amounts := map[float64]bool{}
		for to = row; to < len(c.Readings) && c.repeats(to, lag) && (to == row || !c.falls(to)); to++ {
			if rise := c.Readings[to] - c.Readings[to-1]; to > row && rise > 0 {
				amounts[data.Round10(rise)] = true
			}
		}
		goesOn := to < len(c.Readings) && !(c.Readings[to] < c.Readings[good])
		if len(amounts) >= fewestAmounts && to-row >= perDay && goesOn {
			return to, true
		}
	}
	return 0, false
}

// repeats reports a reading that is the same as some rows before, or that lacks as that one does.
func (c *Count) repeats(row, lag int) bool {
	now := c.delivered.readings[row]
	then := c.delivered.readings[row-lag]
	return now == then || data.IsNull(now) && data.IsNull(then)
}

func (c *Count) falls(row int) bool { return c.Readings[row] < c.Readings[row-1] }
