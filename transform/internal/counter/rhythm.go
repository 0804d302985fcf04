package counter

import (
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// beat is a stretch in which a meter repeats its reading between updates. It starts and ends with a rise.
type beat struct {
	impute.Rows
	period int // in rows
	// steady says that most updates bring a rise.
	steady bool
}

// Repeats returns the rises of a meter that fall between its updates, in all, and the time between those.
func Repeats(m Meter, diffs []float64) (total float64, period time.Duration) {
	c := Count{Diffs: diffs, meter: m, survey: newSurvey(diffs, m.Limit)}
	for _, b := range c.findBeats() {
		sum, _ := data.Sum(diffs[b.From:b.To])
		total += sum
		period = max(period, time.Duration(b.period)*m.Grid.Step)
	}
	return total, period
}

// nextRise returns the first row from one on whose Diff is above 0, or the number of rows.
func (c *Count) nextRise(from int) int {
	for i, diff := range c.Diffs[min(from, len(c.Diffs)):] {
		if diff > 0 {
			return from + i
		}
	}
	return len(c.Diffs)
}

// fewestUpdates can show a rhythm, if they are exact and no device could be behind them.
const fewestUpdates = 5

// shortestSureBeat is longer than a heat pump's short cycles.
const shortestSureBeat = 30 * time.Minute

// findBeats looks for a rhythm in each stretch of rises of which no two are in a row.
func (c *Count) findBeats() (beats []beat) {
	// An idle time counts for this long at most, so that a few bursts days apart do not seem to last for days.
	const longestIdle = 2 * time.Hour
	// Short cycles can fill whole days, but then the meter has this many times more rises of the other kind.
	const runningPerCycle = 10

	if c.survey.lone < fewestUpdates {
		return nil
	}
	m := c.meter
	var spacings []int
	for row := c.nextRise(1); row < len(c.Diffs); {
		first := row
		last := row
		highest := c.Diffs[row]
		total := c.Diffs[row]
		activeRows := 0
		spacings = spacings[:0]
		for row = c.nextRise(row + 1); row < len(c.Diffs) && row > last+1; row = c.nextRise(row + 1) {
			spacings = append(spacings, row-last)
			highest = max(highest, c.Diffs[row])
			total += c.Diffs[row]
			activeRows += min(row-last, m.rows(longestIdle))
			last = row
		}
		rises := len(spacings) + 1
		if rises < fewestUpdates {
			continue
		}

		// In a meter that also counts finely, some hours of this are a device's short cycles,
		// and small rises are its standby.
		isCycling := highest <= m.Limit && activeRows < m.rows(data.Day)
		isStandby := total/float64(rises) < m.Limit/standby
		if (isCycling || isStandby) && !c.survey.neverRuns() {
			continue
		}

		b, found := m.findRhythm(spacings, highest)
		isRare := runningPerCycle*len(spacings) < c.survey.running && highest <= m.Limit
		if found && (b.period >= m.rows(shortestSureBeat) || !isRare) {
			b.Rows = impute.Rows{From: first, To: last + 1}
			beats = append(beats, b)
		}
	}
	return beats
}

// findRhythm tries the commonest spacing of some rises as the period, and then its
// divisors: with a large unit, most updates bring no rise.
func (m Meter) findRhythm(spacings []int, highest float64) (b beat, found bool) {
	usual := commonest(spacings)
	if usual > m.rows(data.Day) {
		return b, false
	}
	for period := usual; period >= 2 && !found; period-- {
		if usual%period == 0 {
			b, found = m.judgeRhythm(spacings, period, highest)
		}
	}
	return b, found
}

// timing counts how well the spacings of some rises keep to a period.
type timing struct {
	onBeat       int // a whole number of periods
	exact        int // of those, one period
	near         int // a little more or less than one
	nearMultiple int // a row more or less than several, since an update may fall on either side of a stamp
}

// longPeriod is the number of rows from which a spacing is seldom within a row of a multiple by chance.
const longPeriod = 12

func newTiming(spacings []int, period, slack int) (t timing) {
	for _, apart := range spacings {
		switch {
		case apart == period:
			t.exact++
			t.onBeat++
		case apart%period == 0:
			t.onBeat++
		case max(apart-period, period-apart) <= slack:
			t.near++
		case period >= longPeriod && isNearMultiple(apart, period):
			t.nearMultiple++
		}
	}
	return t
}

// isNearMultiple reports whether some rows are at most one more or less than a whole number of periods.
func isNearMultiple(rows, period int) bool { return (rows+1)%period <= 2 }

// judgeRhythm tells a meter that updates seldom from a device that runs in short bursts.
func (m Meter) judgeRhythm(spacings []int, period int, highest float64) (b beat, found bool) {
	const (
		// A device on a timer can have any longer beat.
		longestIdleBeat = 4 * time.Hour
		// Chance puts every second burst on a beat of two rows, so a beat under shortBeat rows needs more rises.
		// One that is not kept exactly needs the most.
		shortBeat        = 6
		risesOnLongBeat  = 12
		risesOnShortBeat = 20
		risesWithJitter  = 24
	)
	length := time.Duration(period) * m.Grid.Step
	noDevice := highest > m.Limit || m.IsImport() // no single device can be behind these rises
	switch {
	case length < time.Hour && highest < m.Limit/slight:
		return b, false // a small load on a meter that counts in Wh looks the same
	case length > longestIdleBeat && !noDevice && m.mayBeTimed(highest):
		return b, false
	}

	slack := period / 4
	if m.Grid.Step == data.BaseStep {
		slack = max(slack, 1) // updates every 12 minutes are two or three rows apart
	}
	t := newTiming(spacings, period, slack)
	if t.exact < 2 {
		return b, false
	}
	all := len(spacings)
	rises := all + 1
	oftenExact := aThird.reached(t.exact, all)
	b = beat{period: period, steady: threeQuarters.reached(t.exact+t.near, all)}

	// The updates keep the beat.
	needed := risesOnLongBeat
	if period < shortBeat {
		needed = risesOnShortBeat
	}
	switch {
	case t.exact == all && period >= shortBeat && noDevice:
		return b, true
	case nineTenths.reached(t.onBeat, all) && rises >= needed:
		return b, length <= time.Hour || noDevice || oftenExact
	}

	// The updates come a little early or late.
	switch {
	case rises < risesWithJitter || length > time.Hour && !noDevice:
		return b, false
	case length == time.Hour:
		nearBeat := t.onBeat + t.near + t.nearMultiple
		return b, twoThirds.reached(nearBeat, all) && (period >= longPeriod || oftenExact)
	}
	enough := twoThirds
	if period == 2 {
		enough = nineTenths // bursts are often two or three rows apart by chance
	}
	return b, enough.reached(t.exact+t.near, all) && oftenExact && slack > 0
}

// mayBeTimed reports whether a device on a timer can be behind a meter's rises, of which the highest is given.
func (m Meter) mayBeTimed(highest float64) bool {
	if m.Meter == data.HeatPump || m.Meter == data.HeatDelivered {
		// A heat pump that runs for one step makes hot water, at a third of its limit at most.
		return highest <= m.Limit/3
	}
	return m.isOfDevice()
}

// commonest returns the shortest of the values that occur most.
func commonest(values []int) (value int) {
	sorted := slices.Sorted(slices.Values(values))
	most := 0
	first := 0 // of the equal values in hand
	for i, v := range sorted {
		if v != sorted[first] {
			first = i
		}
		if times := i - first + 1; times > most {
			value = v
			most = times
		}
	}
	return value
}
