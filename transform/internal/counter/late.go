package counter

import (
	"fmt"
	"math/bits"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// recordFactor is how far above all others a rise after a pause must be to hold more than its own step.
const recordFactor = 1.5

// shortestPause is the number of rows in which a meter can be late for a record.
const shortestPause = 2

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
	accepted, rejected := c.judgeOverLimit(over)
	accepted = append(accepted, c.judgeAfterBlanks(afterBlanks)...)
	for _, l := range records {
		if l.Len() > shortestPause && (c.keepsPace(l) || c.isSeldomSeen(l.pause()) || c.standsAlone(l, len(records))) {
			accepted = append(accepted, l)
		}
	}
	for _, l := range accepted {
		c.catchUp(l)
	}
	c.settleRejected(rejected)
}

// listLateRises sorts the candidates by the evidence that they need.
func (c *Count) listLateRises() (over, afterBlanks, records []late) {
	threshold := c.OwnLimit + data.Epsilon
	if c.survey.hasRecordAfterPause() {
		threshold = min(threshold, recordFactor*c.survey.highestRunning)
	}
	for row := 1; row < len(c.Diffs); row++ {
		if c.Diffs[row] <= threshold {
			continue
		}
		l := late{own: impute.Rows{From: row, To: row + 1}, amount: c.Diffs[row]}
		if data.IsNull(l.amount) {
			l.own.To = c.endOfGap(row)
			l.amount = c.jump(row, l.own.To)
		}
		if data.IsNull(l.amount) && l.own.To < len(c.Diffs) && c.Diffs[l.own.To] > 0 && data.IsNull(c.Readings[l.own.To-1]) {
			l = late{own: impute.Rows{From: l.own.To, To: l.own.To + 1}, amount: c.Diffs[l.own.To], blank: true}
		}
		row = l.own.To - 1
		isOver := l.amount > c.OwnLimit*float64(l.own.Len())+data.Epsilon
		if !isOver && !l.blank && !(c.Diffs[row] > threshold) {
			continue
		}
		l.Rows = impute.Rows{From: c.startOfPause(l.own.From), To: l.own.To}
		switch {
		case isOver:
			over = append(over, l)
		case l.From == l.own.From:
		case l.blank:
			afterBlanks = append(afterBlanks, l)
		default:
			records = append(records, l)
		}
	}
	return over, afterBlanks, records
}

// startOfPause goes back from a row over zeros, and over gaps that the readings show no rise in.
func (c *Count) startOfPause(row int) int {
	for row > 1 {
		from := row - 1
		if c.Diffs[from] != 0 && !data.IsNull(c.Diffs[from]) {
			break
		}
		for from > 1 && data.IsNull(c.Diffs[from]) && data.IsNull(c.Diffs[from-1]) && data.IsNull(c.Readings[from-1]) {
			from--
		}
		if jump := c.jump(from, row); data.IsNull(c.Diffs[from]) && (jump > data.Epsilon || jump < 0) {
			break
		}
		row = from
	}
	return row
}

// learnDaylight does not take the pauses for nights.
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
	const fewestForHabit, timesBusiest = 3, 2
	if len(over) == 0 {
		return nil, nil
	}
	var possible []late
	var held float64
	for _, l := range over {
		isLifetime := c.startsFromNothing(l) && l.amount > errorJump*c.meter.Limit
		if l.amount <= c.OwnLimit*float64(c.litRows(l.Rows))+data.Epsilon && !isLifetime {
			possible = append(possible, l)
			held += l.amount
		} else {
			rejected = append(rejected, l)
		}
	}
	pace := newPace(c.Diffs, c.OwnLimit)
	isHabit := pace.total() == 0 || len(possible) >= fewestForHabit && held > pace.total()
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
	return l.From == 1 && c.Readings[l.own.From-1] <= 0 && l.amount > ceiling*c.meter.Limit
}

// judgeAfterBlanks finds the amounts under the limit that include the blank steps before them.
// One must stand out from the days around it, unless the meter does so after most blanks.
func (c *Count) judgeAfterBlanks(lates []late) (accepted []late) {
	const fewestForHabit = 3
	var likely []late
	for _, l := range lates {
		level := c.levelAround(l)
		if l.amount < max(float64(l.Len())/2, 1.75)*level || !(level > 0) {
			continue
		}
		likely = append(likely, l)
		day := c.meter.rows(data.Day)
		rivals := func(d float64) bool { return recordFactor*d > l.amount }
		before := c.Diffs[max(l.From-day, 0):l.From]
		after := c.Diffs[l.To:min(l.To+day, len(c.Diffs))]
		if !slices.ContainsFunc(before, rivals) && !slices.ContainsFunc(after, rivals) {
			accepted = append(accepted, l)
		}
	}
	if len(likely) >= fewestForHabit && 3*len(likely) >= 2*len(lates) {
		return lates
	}
	return accepted
}

// keepsPace reports a record that, spread over its pause, is about what the meter did on either side.
func (c *Count) keepsPace(l late) bool {
	const within = 3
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
	if jump := c.jump(l.From, l.To); max(jump-l.amount, l.amount-jump) < sameAmount {
		c.reopen(l.From, l.To, data.CaughtUp)
		return
	}
	c.edit()
	clear(c.Diffs[l.From:l.To])
	c.add(l.Rows, l.amount)
	c.mark(l.From, l.To, data.CaughtUp)
}

// settleRejected keeps what a larger connection could have carried, and asks if there is much else.
func (c *Count) settleRejected(rejected []late) {
	const fewestSustained, leastShare = 24, 0.1
	var sustained []late
	for i, l := range rejected {
		switch {
		case c.startsFromNothing(l):
			c.blank(impute.Blanked{From: 0, To: l.To - 1, Fault: impute.ErrorValue})
		case l.own.Len() == 1 && l.amount <= ceiling*c.meter.Limit && c.shareExcess(l.own.From):
		case l.amount > c.OwnLimit*float64(l.Len()) && c.isOutage(l.pause()):
			c.reopen(l.From, l.To, data.Untrue) // a meter that stood still, and was replaced by one that is further
		case i > 0 && rejected[i-1].To == l.own.From:
			sustained = append(sustained, l)
		}
	}
	if len(sustained) < fewestSustained {
		return
	}
	rises := len(slices.DeleteFunc(slices.Clone(c.Diffs), func(d float64) bool { return !(d > 0) }))
	if float64(len(sustained)) >= leastShare*float64(rises) {
		first := sustained[0]
		m := c.meter
		c.Doubt = fmt.Errorf("%v rises by more than a home's meter can in %s, such as %s %s at %v; "+
			"if that is true, give it a higher limit with --limit, and else import it in the right unit",
			m.Meter, data.Count(len(sustained), "step"), data.Amount(first.amount), m.Unit(), m.Grid.At(first.To-1))
	}
}

// shareExcess lowers one rise to the meter's highest, and gives the rest to the hour before it.
// Whether that step was so high or its update late, the energy was counted.
func (c *Count) shareExcess(row int) bool {
	before := impute.Rows{From: row, To: row}
	for before.From > 1 && before.Len() < max(c.meter.rows(time.Hour), 2*ceiling) && c.isMeasured(before.From-1) {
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

// pace knows the most that a meter has counted in any length of time.
type pace struct {
	sums []float64 // of the plausible Diffs before each row
	// most has the highest mean per power of two of rows.
	most map[int]float64
}

func newPace(diffs []float64, limit float64) pace {
	p := pace{sums: make([]float64, len(diffs)+1), most: map[int]float64{}}
	for row, d := range diffs {
		p.sums[row+1] = p.sums[row]
		if d > 0 && d <= limit+data.Epsilon {
			p.sums[row+1] += d
		}
	}
	return p
}

func (p pace) total() float64 { return p.sums[len(p.sums)-1] }

// busiest is at least the most of any stretch of some rows. Of a long one it is that of the busiest week, scaled up.
func (p pace) busiest(rows int) float64 {
	const longestWindow = 2048
	window := min(1<<(bits.Len(uint(rows))-1), longestWindow, max(len(p.sums)/4, 1))
	mean, known := p.most[window]
	if !known {
		for from := 0; from+window < len(p.sums); from++ {
			mean = max(mean, (p.sums[from+window]-p.sums[from])/float64(window))
		}
		p.most[window] = mean
	}
	return mean * float64(rows)
}
