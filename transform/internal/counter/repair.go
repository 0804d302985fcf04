package counter

import (
	"math"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// Repair is some rows that were not taken as they were delivered.
type Repair struct {
	impute.Rows
	// Method is one bit of [data.Mended].
	Method data.Method
}

func (c *Count) isEdited() bool { return len(c.Diffs) > 0 && &c.Diffs[0] != &c.delivered.diffs[0] }

// edit makes Readings and Diffs the count's own, so that they can be changed.
func (c *Count) edit() {
	if c.isEdited() {
		return
	}
	c.own.readings = append(c.own.readings[:0], c.Readings...)
	c.own.diffs = append(c.own.diffs[:0], c.Diffs...)
	c.Readings = c.own.readings
	c.Diffs = c.own.diffs
}

// mark records a repair, as part of the last one if it continues that.
func (c *Count) mark(from, to int, method data.Method) {
	if n := len(c.Repairs); n > 0 && c.Repairs[n-1].Method == method && c.Repairs[n-1].To == from {
		c.Repairs[n-1].To = to
	} else if from < to {
		c.Repairs = append(c.Repairs, Repair{Rows: impute.Rows{From: from, To: to}, Method: method})
	}
}

// followsReadings reports whether a delivered Diff is no more than the rise of the delivered readings.
// Another program has corrected one that is not, and it stays.
func (c *Count) followsReadings(row int) bool {
	const precision = 1e-12 // of the rise, which after an error value is too large for sameAmount alone
	diff := c.delivered.diffs[row]
	rise := c.delivered.readings[row] - c.delivered.readings[row-1]
	return data.IsNull(diff) || math.Abs(diff-rise) <= sameAmount+precision*math.Abs(rise)
}

// rederive makes the Diffs of some rows again, from readings that have been mended.
func (c *Count) rederive(from, to int, method data.Method) {
	for row := max(from, 1); row < min(to, len(c.Diffs)); row++ {
		if !c.followsReadings(row) {
			continue
		}
		c.Diffs[row] = data.Round10(c.Readings[row] - c.Readings[row-1])
		c.mark(row, row+1, method)
	}
}

// reopen makes some rows one gap between the readings at its ends.
func (c *Count) reopen(from, to int, method data.Method) {
	c.edit()
	data.Fill(c.Diffs[from:to], data.Null())
	data.Fill(c.Readings[from:to-1], data.Null())
	c.mark(from, to, method)
}

// blank makes some readings null, and with them the Diffs that they gave.
func (c *Count) blank(untrue impute.Blanked) {
	c.edit()
	data.Fill(c.Readings[untrue.From:untrue.To], data.Null())
	c.rederive(untrue.From, untrue.To+1, data.Untrue)
	c.Untrue = append(c.Untrue, untrue)
}

// add shares an amount evenly among some rows: for PV, those in daylight if there are any.
func (c *Count) add(rows impute.Rows, amount float64) {
	if amount == 0 {
		return
	}
	lit := c.litRows(rows)
	for row := rows.From; row < rows.To; row++ {
		if lit == 0 {
			c.Diffs[row] = data.Round10(c.Diffs[row] + amount/float64(rows.Len()))
		} else if lit == rows.Len() || c.daylight.Shines(row) {
			c.Diffs[row] = data.Round10(c.Diffs[row] + amount/float64(lit))
		}
	}
}

// litRows counts the rows in which the meter can rise.
func (c *Count) litRows(rows impute.Rows) (lit int) {
	if c.daylight == nil {
		return rows.Len()
	}
	for row := rows.From; row < rows.To; row++ {
		if c.daylight.Shines(row) {
			lit++
		}
	}
	return lit
}

// Flag finishes a series that was filled from the count: the rows that were mended get
// their bits, and so does the rest of a gap that holds any. It returns the bits of [data.Reread] that it set.
func (c *Count) Flag(s *impute.Series) (reread data.Method) {
	if len(c.Repairs) > 0 {
		gaps := s.Gaps(nil)
		for _, repair := range c.Repairs {
			reread |= repair.Method & data.Reread
			rows := widen(repair.Rows, gaps)
			for row := rows.From; row < rows.To; row++ {
				s.Methods[row] |= repair.Method
			}
		}
	}
	// True negative amounts were 0 while the gaps were filled, which would have replaced them.
	for _, negative := range c.negative {
		if s.Methods[negative.row]&^data.Converted == 0 {
			s.Filled[negative.row] = negative.value
		}
	}
	return reread
}

// widen extends rows over the gaps that they begin and end in.
func widen(rows impute.Rows, gaps []impute.Gap) impute.Rows {
	for _, row := range [...]int{rows.From, rows.To - 1} {
		at := impute.GapAfter(gaps, row)
		if at < len(gaps) && gaps[at].From <= row && !gaps[at].IsSpread() {
			rows.From = min(rows.From, gaps[at].From)
			rows.To = max(rows.To, gaps[at].To)
		}
	}
	return rows
}
