package counter

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// Blank makes the readings null that cannot be true, and sets diffs to the rises of the others.
// Where the meter starts anew or changes its unit, the reading stays and the Diff is null.
func Blank(m Meter, readings, diffs []float64) []impute.Blanked {
	impute.Diffs(diffs, readings)
	var c Count
	c.Accept(m, readings, diffs)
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
	c.isSteady = row == len(c.Readings)
	if c.isSteady {
		return nil
	}
	breaks = c.convertUnits()
	if breaks != nil {
		good, row = c.nextBreak(first, first)
	}

	for ; row < len(c.Readings); good, row = c.nextBreak(good, row) {
		if c.isTrueFall(good, row) {
			good = row
			continue
		}
		if untrue, found := c.findUntrue(first, good, row); found {
			c.blank(untrue)
			if untrue.From <= good {
				good = row // it was the readings before this one
			}
			continue
		}
		// The reading stands. If it rose too far, findLateRises judges that.
		if c.Readings[row] < c.Readings[good] {
			row = c.blankOutage(good, row)
			c.startAnew(good, row)
			breaks = append(breaks, row)
		}
		good = row
	}
	return breaks
}

// nextBreak returns the first reading after a row that falls, or rises by more than the limit
// allows, with the last good one before it. Without any, row is the number of rows.
func (c *Count) nextBreak(lastGood, after int) (good, row int) {
	readings := c.Readings
	limit := c.meter.Limit + data.Epsilon
	good = lastGood
	for row = after + 1; row < len(readings); {
		if good == row-1 {
			good = lastSteady(readings, good, limit)
			row = good + 1
		}
		// Where one reading is lacking, more are. Which cannot be foreseen, so a branch on that would be slow.
		const singly = 32
		for end := min(row+singly, len(readings)); row < end; row++ {
			if rise := readings[row] - readings[good]; rise < 0 || rise > limit*float64(row-good) {
				return good, row
			}
			good += (row - good) * data.OneIf(!data.IsNull(readings[row]))
		}
	}
	return good, len(readings)
}

// lastSteady goes on from a row, four at a time, while each reading rises by 0 up to a limit. It stops before the last.
func lastSteady(readings []float64, row int, limit float64) int {
	// The bits of such rises order as those do, and the bits of any other are higher.
	rise := func(from, to float64) uint64 { return math.Float64bits(to - from) }
	for ; row+5 < len(readings); row += 4 {
		r := readings[row:][:5]
		if max(rise(r[0], r[1]), rise(r[1], r[2]), rise(r[2], r[3]), rise(r[3], r[4])) > math.Float64bits(limit) {
			break
		}
	}
	return row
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
	const longestStandby = data.Day / 2 // a night, so that a long gap does not excuse any fall
	isSlight := func(from, to int) bool {
		fall := c.Readings[from] - c.Readings[to]
		rows := min(to-from, c.meter.rows(longestStandby))
		return fall > 0 && fall <= c.meter.mostBelowZero()*float64(rows)
	}
	if !isSlight(good, row) {
		return false
	}
	if c.meter.Meter == data.HeatDelivered {
		return true
	}
	// One slight fall is jitter, after which the reading comes back. Standby has another before or after it.
	if next := c.nextChange(row); next < len(c.Readings) && isSlight(row, next) {
		return true
	}
	_, before := c.lastChange(good, good-c.meter.rows(time.Hour))
	return before >= 0 && isSlight(before, good)
}

// findUntrue returns the readings that a break shows to be false: those from it on, or else those up to it.
// The break is between the rows good and row, and the meter's readings start at first.
func (c *Count) findUntrue(first, good, row int) (untrue impute.Blanked, found bool) {
	limit := c.meter.Limit
	move := c.Readings[row] - c.Readings[good]
	falls := move < 0

	if falls {
		if to, isReplay := c.findReplay(good, row); isReplay {
			return impute.Blanked{From: row, To: to, Fault: impute.Dip}, true
		}
	}

	// The readings come back to the count.
	if back, returns := c.findReturn(good, row); returns {
		if falls {
			return impute.Blanked{From: row, To: back, Fault: impute.Dip}, true
		}
		return impute.Blanked{From: row, To: back, Fault: impute.Spike}, true
	}

	// The series starts with a value that stands for no reading.
	since, before := c.lastChange(good, 0)
	isWild := math.Abs(move) > limit*float64(max(row-since, wildJump))
	if before < 0 && isWild && isErrorValue(c.Readings[good], good-first) {
		return impute.Blanked{From: first, To: good + 1, Fault: impute.ErrorValue}, true
	}

	// The last reading was too high, by less than the limit.
	if falls && before >= 0 && c.Readings[before] < c.Readings[row] && good-since < c.meter.rows(time.Hour) {
		return impute.Blanked{From: since, To: good + 1, Fault: impute.Spike}, true
	}

	// The readings never move again.
	next := c.nextChange(row)
	held := impute.Blanked{From: row, To: next, Fault: impute.ErrorValue}
	if next == len(c.Readings) && falls {
		held.Fault = impute.Dead
		return held, true
	}
	if next == len(c.Readings) {
		return held, isWild && move > errorJump*limit
	}

	// They hold one value, and neither the way in nor the way out is counting.
	onward := c.Readings[next] - c.Readings[row]
	dropsWildly := onward < -wildJump*limit
	leapsWildly := falls && onward > limit*float64(max(next-row, wildJump))
	return held, (dropsWildly || leapsWildly) && (isWild || falls)
}

// beyondAnyHome is a reading in kWh that a home that uses 10,000 a year would take a century to reach.
const beyondAnyHome = 1e6

// isErrorValue reports a reading at the start, held for some more rows, that a logger shows for want of a true one.
func isErrorValue(reading float64, rows int) bool {
	if reading <= 0 || reading >= beyondAnyHome || rows == 0 {
		return true
	}
	// A register that is full shows the highest number of 16 bits, or only nines.
	digits := strings.ReplaceAll(strconv.FormatFloat(reading, 'f', -1, 64), ".", "")
	return digits == "65535" || len(digits) > 2 && strings.Trim(digits, "9") == ""
}

// findReturn returns the row at which the readings jump back to the count that they left at a break.
// Readings that count meanwhile may be a new meter's, so they have a day to do so.
func (c *Count) findReturn(good, row int) (back int, found bool) {
	const (
		fewestRises = 3  // that show counting
		mostChanges = 64 // between error values; readings that change more often are alive
	)
	limit := c.meter.Limit
	left := c.Readings[good]
	move := c.Readings[row] - left

	// These describe the readings since the break.
	previous := row // the last row that has one
	changed := row  // the last row in which it changed
	lowest := c.Readings[row]
	var rises, changes int
	var leaps float64 // the sum of the rises over the limit

	for later := row + 1; later < len(c.Readings); later++ {
		if later-row > c.meter.rows(data.Day) && (rises > 0 || changes > mostChanges) {
			break
		}
		reading := c.Readings[later]
		if data.IsNull(reading) {
			continue
		}
		rise := reading - c.Readings[previous]
		isLeap := rise > limit*float64(later-changed)
		if isLeap {
			leaps += rise
		}

		continues := reading >= left && reading-left <= impute.LargestConnection*limit*float64(later-good)
		switch {
		case continues && move < 0:
			// A meter that has fallen back to a saved value passes the old count in ordinary steps.
			depth := left - lowest
			afterGap := later > previous+1
			inOneStep := rise >= depth-data.Epsilon && (rises < fewestRises || !afterGap)
			hasCounted := rises >= fewestRises || rises > 0 && afterGap
			if inOneStep && hasCounted && c.risesAsMuchAround(good, later, rise, later-previous) {
				inOneStep = false // after a shallow fall, any busy step passes the old count
			}
			return later, inOneStep || leaps >= depth/2
		case continues && reading < c.Readings[row]:
			return later, rises == 0 || rise < 0 && -rise <= move+data.Epsilon
		case rise > 0 && (!isLeap || rise < wildJump*limit):
			rises++
		}

		if rise != 0 {
			changed = later
			changes++
		}
		previous = later
		lowest = min(lowest, reading)
	}
	return 0, false
}

// risesAsMuchAround reports whether a rise over some rows is ordinary for the weeks before one row and after another.
// If the readings fall in those too, it is not, since a rise there may be the end of another dip.
func (c *Count) risesAsMuchAround(before, after int, rise float64, rows int) bool {
	const newRecord = 1.25 // times the most of those weeks, which true use may well reach
	reach := c.meter.rows(7*data.Day) + rows
	most := 0.0
	earlier := c.Readings[max(before-reach, 0) : before+1]
	later := c.Readings[after:min(after+reach, len(c.Readings))]
	for _, readings := range [][]float64{earlier, later} {
		highest := math.Inf(-1)
		for row, reading := range readings {
			if reading < highest {
				return false
			}
			if reading > highest {
				highest = reading
			}
			if row >= rows && reading-readings[row-rows] > most {
				most = reading - readings[row-rows]
			}
		}
	}
	return rise <= newRecord*min(most, c.meter.Limit*float64(rows))
}

// startAnew handles a reading that falls and is true: the counter is new, reset, back at a saved value, or full.
// Only the last tells what was used in that step.
func (c *Count) startAnew(good, row int) {
	const fewestSteps = 100 // that it takes to fill a counter
	if row != good+1 || data.IsNull(c.Readings[good]) || !c.followsReadings(row) {
		return
	}
	c.edit()

	// A counter is full when its digits run out, or its 16 bits, or its 32 bits of Wh.
	nextPowerOfTen := math.Pow(10, math.Ceil(math.Log10(c.Readings[good])))
	for _, highest := range []float64{nextPowerOfTen, 1 << 16, 1 << 32 / 1e3} {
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
