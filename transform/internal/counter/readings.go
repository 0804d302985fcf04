package counter

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

const (
	// A jump of this many times the limit is no coarse counter's, and no late update's.
	wildJump = 10
	// A reading that jumps this many times the limit and then never moves is an error value.
	errorJump = 1000
)

// Blank makes the readings null that cannot be true, and sets diffs to the rises of the others.
// Where the meter starts anew or changes its unit, the reading stays and the Diff is null.
func Blank(m Meter, readings, diffs []float64) []impute.Blanked {
	impute.Diffs(diffs, readings)
	var c Count
	c.start(m, readings, diffs)
	breaks := c.judgeReadings()
	for _, stretch := range c.Untrue {
		data.Fill(readings[stretch.From:stretch.To], data.Null())
		data.Fill(diffs[max(stretch.From, 1):min(stretch.To+1, len(diffs))], data.Null())
	}
	for _, row := range breaks {
		diffs[row] = data.Null()
	}
	return c.Untrue
}

// judgeReadings walks the readings from one break to the next. It returns
// the rows whose reading is true, but does not continue the one before.
func (c *Count) judgeReadings() (breaks []int) {
	first := len(c.Readings) - len(data.SkipNulls(c.Readings))
	good, row := c.nextBreak(first, first)
	if row == len(c.Readings) {
		return nil
	}
	breaks = c.convertUnits()
	if breaks != nil {
		good, row = c.nextBreak(first, first)
	}
	for ; row < len(c.Readings); good, row = c.nextBreak(good, row) {
		if c.isTrueFall(good, row) {
			good = row
		} else if untrue, found := c.findUntrue(first, good, row); found {
			c.blank(untrue)
			if untrue.From <= good {
				good = row // it was the readings before this one
			}
		} else {
			if c.Readings[row] < c.Readings[good] {
				row = c.blankOutage(good, row)
				c.startAnew(good, row)
				breaks = append(breaks, row)
			}
			good = row
		}
	}
	return breaks
}

// nextBreak returns the first reading after a row that falls, or rises by more than the limit
// allows, with the last good one before it. Without any, row is the number of rows.
func (c *Count) nextBreak(lastGood, after int) (good, row int) {
	readings := c.Readings
	limit := c.meter.Limit + data.Epsilon
	good = lastGood
	for row = after + 1; row < len(readings); row++ {
		rise := readings[row] - readings[good]
		if rise >= 0 && (rise <= limit || rise <= limit*float64(row-good)) {
			good = row
		} else if !data.IsNull(rise) {
			return good, row
		}
	}
	return good, len(readings)
}

// nextChange returns the first row with another reading than a row's, or the number of rows.
func (c *Count) nextChange(row int) int {
	for later := row + 1; later < len(c.Readings); later++ {
		if r := c.Readings[later]; r != c.Readings[row] && !data.IsNull(r) {
			return later
		}
	}
	return len(c.Readings)
}

// lastChange returns the row from which the reading has been a row's, and
// that of the reading before it. That is -1 if there is none from the earliest row on.
func (c *Count) lastChange(row, earliest int) (since, before int) {
	since = row
	for before = row - 1; before >= max(earliest, 0); before-- {
		if r := c.Readings[before]; r == c.Readings[row] {
			since = before
		} else if !data.IsNull(r) {
			return since, before
		}
	}
	return since, -1
}

// isTrueFall reports a reading that falls because the meter counts both ways: heat in a defrost, or standby.
func (c *Count) isTrueFall(good, row int) bool {
	isSlight := func(from, to int) bool {
		fall := c.Readings[from] - c.Readings[to]
		return fall > 0 && fall <= c.meter.mostBelowZero()*float64(min(to-from, c.meter.rows(data.Day/2)))
	}
	if !isSlight(good, row) {
		return false
	}
	if c.meter.Meter == data.HeatDelivered {
		return true
	}
	// One slight fall is jitter, after which the reading comes back.
	if next := c.nextChange(row); next < len(c.Readings) && isSlight(row, next) {
		return true
	}
	_, before := c.lastChange(good, good-c.meter.rows(time.Hour))
	return before >= 0 && isSlight(before, good)
}

// findUntrue returns the readings that a break shows to be false: those from it on, or else those up to it.
func (c *Count) findUntrue(first, good, row int) (untrue impute.Blanked, found bool) {
	move := c.Readings[row] - c.Readings[good]
	if back, found := c.findReturn(good, row); found {
		if move < 0 {
			return impute.Blanked{From: row, To: back, Fault: impute.Dip}, true
		}
		return impute.Blanked{From: row, To: back, Fault: impute.Spike}, true
	}
	since, before := c.lastChange(good, 0)
	isWild := math.Abs(move) > c.meter.Limit*float64(max(row-since, wildJump))
	if before < 0 && isWild && isErrorValue(c.Readings[good], good-first) {
		return impute.Blanked{From: first, To: good + 1, Fault: impute.ErrorValue}, true
	}
	// A reading that was too high, by less than the limit.
	if move < 0 && before >= 0 && c.Readings[before] < c.Readings[row] && good-since < c.meter.rows(time.Hour) {
		return impute.Blanked{From: since, To: good + 1, Fault: impute.Spike}, true
	}
	next := c.nextChange(row)
	switch {
	case next == len(c.Readings) && move < 0:
		return impute.Blanked{From: row, To: next, Fault: impute.Dead}, true
	case next == len(c.Readings):
		return impute.Blanked{From: row, To: next, Fault: impute.ErrorValue}, isWild && move > errorJump*c.meter.Limit
	}
	// Neither the way in nor the way out is counting.
	onward := c.Readings[next] - c.Readings[row]
	leavesWildly := onward < -wildJump*c.meter.Limit || move < 0 && onward > c.meter.Limit*float64(max(next-row, wildJump))
	return impute.Blanked{From: row, To: next, Fault: impute.ErrorValue}, leavesWildly && (isWild || move < 0)
}

// isErrorValue reports a reading at the start, held for some more rows, that a logger shows for want of a true one.
func isErrorValue(reading float64, rows int) bool {
	const beyondAnyHome = 1e6
	if reading <= 0 || reading >= beyondAnyHome || rows == 0 {
		return true
	}
	digits := strings.ReplaceAll(strconv.FormatFloat(reading, 'f', -1, 64), ".", "")
	return digits == "65535" || len(digits) > 2 && strings.Trim(digits, "9") == ""
}

// findReturn returns the row at which the readings jump back to the count that they left at a break.
// Readings that count meanwhile may be a new meter's, so they have a day to do so.
func (c *Count) findReturn(good, row int) (back int, found bool) {
	const (
		fewestRises = 3  // that show counting
		mostChanges = 64 // between error values
	)
	left := c.Readings[good]
	limit := c.meter.Limit
	move := c.Readings[row] - left
	previous := row
	changed := row
	var rises, changes int
	var leaps float64
	lowest := c.Readings[row]
	for later := row + 1; later < len(c.Readings); later++ {
		if later-row > c.meter.rows(data.Day) && (rises > 0 || changes > mostChanges) {
			break
		}
		r := c.Readings[later]
		if data.IsNull(r) {
			continue
		}
		rise := r - c.Readings[previous]
		isLeap := rise > limit*float64(later-changed)
		if isLeap {
			leaps += rise
		}
		continues := r >= left && r-left <= ceiling*limit*float64(later-good)
		switch {
		case continues && move < 0:
			// A meter that has fallen back to a saved value passes the old count in ordinary steps.
			inOneStep := rise >= left-lowest-data.Epsilon && (rises < fewestRises || later == previous+1)
			return later, inOneStep || leaps >= (left-lowest)/2
		case continues && r < c.Readings[row]:
			return later, rises == 0 || rise < 0 && -rise <= move+data.Epsilon
		case rise > 0 && (!isLeap || rise < wildJump*limit):
			rises++
		}
		if rise != 0 {
			changed = later
			changes++
		}
		previous = later
		lowest = min(lowest, r)
	}
	return 0, false
}

func (c *Count) blank(untrue impute.Blanked) {
	c.edit()
	data.Fill(c.Readings[untrue.From:untrue.To], data.Null())
	c.rederive(untrue.From, untrue.To+1, data.Untrue)
	c.Untrue = append(c.Untrue, untrue)
}

// startAnew handles a reading that falls and is true: the counter is new, reset, back at a saved value, or full.
// Only the last tells what was used in that step.
func (c *Count) startAnew(good, row int) {
	const fewestSteps = 100 // that it takes to fill a counter
	if row != good+1 || data.IsNull(c.Readings[good]) || !c.followsReadings(row) {
		return
	}
	c.edit()
	full := math.Pow(10, math.Ceil(math.Log10(c.Readings[good])))
	for _, highest := range []float64{full, 1 << 16, 1 << 32 / 1e3} {
		rise := highest - c.Readings[good] + c.Readings[row]
		if c.Readings[row] >= 0 && rise >= 0 && rise <= c.meter.Limit && highest >= fewestSteps*c.meter.Limit {
			c.Diffs[row] = data.Round10(rise)
			c.mark(row, row+1, data.Converted)
			return
		}
	}
	c.Diffs[row] = data.Null()
	if c.Readings[row] < 0 {
		c.mark(row, row+1, data.Untrue) // a negative reading shows no fall to the stage that fills the step
	}
}
