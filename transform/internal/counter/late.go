package counter

import (
	"math"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

const (
	// recordFactor is how far above all others a rise after a pause must be to hold more than its own step.
	// It is halfway between one step's worth and two.
	recordFactor = 1.5
	// shortestPause is the number of rows that make a pause. A single zero is common on any meter.
	shortestPause = 2
	// fewestForHabit is the number of late rises that can show that a meter always works so.
	fewestForHabit = 3
)

// late is a rise, or the jump of a gap, with the pause before it in which the meter showed nothing.
type late struct {
	// Rows has the pause and the rise, and own only the rise.
	impute.Rows
	own    impute.Rows
	amount float64
	// blank says that the row before the rise has no value, and that no reading vouches for it.
	blank bool
}

func (l late) pause() impute.Rows { return impute.Rows{From: l.From, To: l.own.From} }

// findLateRises gives a rise that holds the energy of the pause before it back to that pause.
func (c *Count) findLateRises() {
	over, afterBlanks, records := c.listLateRises()
	if len(over)+len(afterBlanks)+len(records) == 0 {
		return
	}
	if c.meter.Meter == data.Solar {
		c.learnDaylight(slices.Concat(over, records))
	}

	// All are judged before any is moved, so that their order does not matter.
	accepted, rejected := c.judgeOverLimit(over)
	accepted = append(accepted, c.judgeAfterBlanks(afterBlanks)...)
	accepted = append(accepted, c.judgeRecords(records)...)
	for _, l := range accepted {
		c.catchUp(l)
	}
	c.settleRejected(rejected)
}

// listLateRises sorts the candidates by the evidence that they need: rises over the limit,
// rises that follow blank amounts, and records that follow zeros.
func (c *Count) listLateRises() (over, afterBlanks, records []late) {
	threshold := c.OwnLimit + data.Epsilon
	if c.survey.hasRecordAfterPause() {
		threshold = min(threshold, recordFactor*c.survey.highestRunning)
	}
	if c.isSteady && !c.isEdited() && !(c.survey.highest > threshold) && !c.hasRiseAfterBlank() {
		return nil, nil, nil // which spares a look at each gap
	}
	next := func(from int) int { return len(c.Diffs) - len(data.SkipWithin(c.Diffs[from:], 0, threshold)) }
	for row := next(1); row < len(c.Diffs); row = next(row + 1) {
		if c.Diffs[row] < 0 {
			continue
		}
		l := c.riseAt(row)
		row = l.own.To - 1
		isOver := l.amount > c.OwnLimit*float64(l.own.Len())+data.Epsilon
		isRecord := c.Diffs[row] > threshold
		if !isOver && !l.blank && !isRecord {
			continue
		}

		l.Rows = impute.Rows{From: c.startOfPause(l.own.From), To: l.own.To}
		switch {
		case isOver:
			over = append(over, l)
		case l.pause().Len() == 0:
			// Within the limit, only a pause can make a rise late.
		case l.blank:
			afterBlanks = append(afterBlanks, l)
		default:
			records = append(records, l)
		}
	}
	return over, afterBlanks, records
}

// hasRiseAfterBlank reports a Diff above 0 that no reading comes before.
func (c *Count) hasRiseAfterBlank() bool {
	// Where one reading is lacking, more are. Which cannot be foreseen, so a branch on that would be slow.
	const singly = 32
	readings := c.Readings[:len(c.Diffs)-1]
	for rest := data.SkipValues(readings); len(rest) > 0; rest = data.SkipValues(rest[min(singly, len(rest)):]) {
		diffs := c.Diffs[len(c.Diffs)-len(rest):]
		for i, reading := range rest[:min(singly, len(rest))] {
			if data.OneIf(data.IsNull(reading))&data.OneIf(diffs[i] > 0) == 1 {
				return true
			}
		}
	}
	return false
}

// riseAt returns a row's rise, still without its pause. If a gap starts there, that is the gap's jump,
// or the amount that follows the gap if no reading closes it.
func (c *Count) riseAt(row int) late {
	if !data.IsNull(c.Diffs[row]) {
		return late{own: impute.Rows{From: row, To: row + 1}, amount: c.Diffs[row]}
	}
	end := impute.EndOfGap(c.Readings, c.Diffs, row)
	jump := c.jump(row, end)
	if data.IsNull(jump) && end < len(c.Diffs) && c.Diffs[end] > 0 && data.IsNull(c.Readings[end-1]) {
		return late{own: impute.Rows{From: end, To: end + 1}, amount: c.Diffs[end], blank: true}
	}
	return late{own: impute.Rows{From: row, To: end}, amount: jump}
}

// startOfPause goes back from a row over zeros, and over gaps that the readings show no rise in.
func (c *Count) startOfPause(row int) int {
	for row > 1 {
		from := row - 1
		if c.Diffs[from] == 0 {
			row = from
			continue
		}
		if !data.IsNull(c.Diffs[from]) {
			break
		}
		for from > 1 && data.IsNull(c.Diffs[from-1]) && data.IsNull(c.Readings[from-1]) {
			from--
		}
		if jump := c.jump(from, row); jump > data.Epsilon || jump < 0 {
			break
		}
		row = from
	}
	return row
}

// learnDaylight learns when PV produces, and does not take the pauses for nights.
func (c *Count) learnDaylight(lates []late) {
	produced := slices.Clone(c.Diffs)
	for _, l := range lates {
		data.Fill(produced[l.From:l.To], data.Null())
	}
	c.daylight = impute.NewDaylight(c.meter.Grid, func(row int) float64 { return produced[row] })
}

// judgeOverLimit accepts a rise that the limit allows for its pause, if the home has used about as
// much in such a time. A meter that counts mostly in such rises, or only, has no other time to show.
func (c *Count) judgeOverLimit(over []late) (accepted, rejected []late) {
	const timesBusiest = 2 // the pause may have been the home's busiest time
	if len(over) == 0 {
		return nil, nil
	}
	var possible []late
	var held float64 // by those
	for _, l := range over {
		// Such a jump is all that the meter has counted in its life, however long the zeros lasted.
		isLifetime := c.startsFromNothing(l) && l.amount > errorJump*c.meter.Limit
		if l.amount <= c.OwnLimit*float64(c.litRows(l.Rows))+data.Epsilon && !isLifetime {
			possible = append(possible, l)
			held += l.amount
		} else {
			rejected = append(rejected, l)
		}
	}

	pace := newPace(c.Diffs, c.OwnLimit)
	isHabit := pace.total == 0 || len(possible) >= fewestForHabit && held > pace.total
	for _, l := range possible {
		if isHabit || l.amount <= timesBusiest*pace.busiest(l.Len()) {
			accepted = append(accepted, l)
		} else {
			rejected = append(rejected, l)
		}
	}
	return accepted, rejected
}

// startsFromNothing reports a jump from the zeros that a logger shows before it has a reading.
func (c *Count) startsFromNothing(l late) bool {
	return l.From == 1 && c.Readings[l.own.From-1] <= 0 && l.amount > impute.LargestConnection*c.meter.Limit
}

// judgeAfterBlanks finds the amounts under the limit that include the blank steps before them.
// One must stand out from the days around it, unless the meter does so after most blanks.
func (c *Count) judgeAfterBlanks(lates []late) (accepted []late) {
	// An amount is likely to be late if it is half of what all its rows would hold at the level around it.
	// After few blanks that proves nothing, so it must also be nearly two steps' worth.
	const fewestSteps = 1.75
	likely := 0
	for _, l := range lates {
		level := c.levelAround(l)
		if !(level > 0) || l.amount < max(float64(l.Len())/2, fewestSteps)*level {
			continue
		}
		likely++
		if c.standsOut(l) {
			accepted = append(accepted, l)
		}
	}
	if likely >= fewestForHabit && twoThirds.reached(likely, len(lates)) {
		return lates
	}
	return accepted
}

// standsOut reports a rise that is a record for the day before its pause and the day after it.
func (c *Count) standsOut(l late) bool {
	day := c.meter.rows(data.Day)
	before := c.Diffs[max(l.From-day, 0):l.From]
	after := c.Diffs[l.To:min(l.To+day, len(c.Diffs))]
	rivals := func(diff float64) bool { return recordFactor*diff > l.amount }
	return !slices.ContainsFunc(before, rivals) && !slices.ContainsFunc(after, rivals)
}

// judgeRecords finds the records under the limit that include the zeros before them. Any of three signs will do.
func (c *Count) judgeRecords(records []late) (accepted []late) {
	for _, l := range records {
		if l.pause().Len() < shortestPause {
			continue
		}
		if c.keepsPace(l) || c.isSeldomSeen(l.pause()) || c.standsAlone(l, len(records)) {
			accepted = append(accepted, l)
		}
	}
	return accepted
}

// keepsPace reports a record that, spread over its pause, is about what the meter did on either side.
func (c *Count) keepsPace(l late) bool {
	const within = 3 // times higher or lower
	mean := l.amount / float64(l.Len())
	level := c.levelAround(l)
	runsOn := l.To < len(c.Diffs) && c.Diffs[l.To] > 0 && c.Diffs[l.From-1] > 0
	return runsOn && mean < within*level && within*mean > level
}

// standsAlone reports one of a few records that is twice the highest of very many rises.
func (c *Count) standsAlone(l late, records int) bool {
	const risesPerRecord = 200
	return l.amount > 2*c.survey.highestRunning && c.survey.running > risesPerRecord*records
}

// levelAround is the mean Diff of the hour before a pause and the hour after its rise.
func (c *Count) levelAround(l late) float64 {
	rows := max(c.meter.rows(time.Hour), 2)
	before, known := data.Sum(c.Diffs[max(l.From-rows, 1):l.From])
	after, more := data.Sum(c.Diffs[l.To:min(l.To+rows, len(c.Diffs))])
	return (before + after) / float64(known+more)
}

// catchUp makes the pause and the rise one gap, or spreads the rise if no readings could close that.
func (c *Count) catchUp(l late) {
	if math.Abs(c.jump(l.From, l.To)-l.amount) < sameAmount {
		c.reopen(l.From, l.To, data.CaughtUp)
		return
	}
	c.edit()
	clear(c.Diffs[l.From:l.To])
	c.add(l.Rows, l.amount)
	c.mark(l.From, l.To, data.CaughtUp)
}

// settleRejected deals with the rises over the limit that are no catch-up. Those that it leaves are removed
// when the gaps are filled.
func (c *Count) settleRejected(rejected []late) {
	var sustained []late
	for i, l := range rejected {
		if c.startsFromNothing(l) {
			c.blank(impute.Blanked{From: 0, To: l.To - 1, Fault: impute.ErrorValue})
			continue
		}
		// What a larger connection could have carried is kept.
		isPossible := l.own.Len() == 1 && l.amount <= impute.LargestConnection*c.meter.Limit
		if isPossible && c.shareExcess(l.own.From) {
			continue
		}
		// The meter stood still, and was replaced by one that has counted further.
		if l.amount > c.OwnLimit*float64(l.Len()) && c.isOutage(l.pause()) {
			c.reopen(l.From, l.To, data.Untrue)
			continue
		}
		if i > 0 && rejected[i-1].To == l.own.From {
			sustained = append(sustained, l)
		}
	}
	c.doubtLimit(sustained)
}

// shareExcess lowers one rise to the meter's highest, and gives the rest to the hour before it.
// Whether that step was so high or its update late, the energy was counted. It reports whether there was room.
func (c *Count) shareExcess(row int) bool {
	// With long steps an hour has too few rows, so there are enough for the largest excess at half the limit each.
	mostRows := max(c.meter.rows(time.Hour), 2*impute.LargestConnection)
	before := impute.Rows{From: row, To: row}
	for before.From > 1 && before.Len() < mostRows && c.isMeasured(before.From-1) {
		before.From--
	}

	kept := c.survey.highestRunning
	excess := c.Diffs[row] - kept
	_, highest := data.Extremes(c.Diffs[before.From:row])
	lit := c.litRows(before)
	if !c.followsReadings(row) || lit == 0 || !(highest+excess/float64(lit) <= c.OwnLimit) {
		return false
	}

	c.edit()
	c.Diffs[row] = kept
	c.add(before, excess)
	c.mark(before.From, row+1, data.CaughtUp)
	return true
}

func (c *Count) isMeasured(row int) bool { return c.Diffs[row] >= 0 && c.Diffs[row] <= c.OwnLimit }
