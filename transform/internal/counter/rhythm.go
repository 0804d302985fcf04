package counter

import (
	"math"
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

// unit is a stretch in which a meter counts in amounts so large that most steps have none.
type unit struct {
	impute.Rows
	amount float64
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

func (c *Count) nextRise(from int) int {
	for i, d := range c.Diffs[min(from, len(c.Diffs)):] {
		if d > 0 {
			return from + i
		}
	}
	return len(c.Diffs)
}

// fewestUpdates can show a rhythm, if they are exact and no device could be behind them.
const fewestUpdates = 5

// shortestSureBeat is longer than a heat pump's short cycles.
const shortestSureBeat = 30 * time.Minute

// findBeats looks at each stretch of rises of which no two are in a row.
func (c *Count) findBeats() (beats []beat) {
	if c.survey.lone < fewestUpdates {
		return nil
	}
	var spacings []int
	for row := c.nextRise(1); row < len(c.Diffs); {
		first := row
		last := row
		highest := c.Diffs[row]
		total := c.Diffs[row]
		active := 0 // rows, without the long idle times
		spacings = spacings[:0]
		for row = c.nextRise(row + 1); row < len(c.Diffs) && row > last+1; row = c.nextRise(row + 1) {
			spacings = append(spacings, row-last)
			highest = max(highest, c.Diffs[row])
			total += c.Diffs[row]
			active += min(row-last, c.meter.rows(2*time.Hour))
			last = row
		}
		// In a meter that also counts finely, some hours of this are a device's short cycles, and small rises its standby.
		isCycling := highest <= c.meter.Limit && active < c.meter.rows(data.Day)
		isStandby := total/float64(len(spacings)+1) < c.meter.Limit/standby
		if len(spacings)+1 < fewestUpdates || (isCycling || isStandby) && !c.survey.neverRuns() {
			continue
		}
		b, found := c.meter.findRhythm(spacings, highest)
		// Short cycles can also fill whole days, but then most of the meter's rises are of the other kind.
		isRare := 10*len(spacings) < c.survey.running && highest <= c.meter.Limit
		if found && (b.period >= c.meter.rows(shortestSureBeat) || !isRare) {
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

// judgeRhythm tells a meter that updates seldom from a device that runs in short bursts.
func (m Meter) judgeRhythm(spacings []int, period int, highest float64) (b beat, found bool) {
	const (
		longestIdleBeat = 4 * time.Hour // a device on a timer can have any longer one
		// Chance puts every second burst on a beat of two rows, so a short beat needs more rises.
		shortBeat, risesOnShortBeat, risesOnLongBeat = 6, 20, 12
		risesWithJitter                              = 24
	)
	exact := 0
	for _, apart := range spacings {
		if apart == period {
			exact++
		}
	}
	length := time.Duration(period) * m.Grid.Step
	n := len(spacings)
	noDevice := highest > m.Limit || m.IsImport()
	switch {
	case exact < 2:
		return b, false
	case length < time.Hour && highest < m.Limit/slight:
		return b, false // a small load on a meter that counts in Wh looks the same
	case length > longestIdleBeat && !noDevice && m.mayBeTimed(highest):
		return b, false
	}
	slack := period / 4
	if m.Grid.Step == data.BaseStep {
		slack = max(slack, 1) // updates every 12 minutes are two or three rows apart
	}
	var onBeat, near, nearMultiple int
	for _, apart := range spacings {
		switch {
		case apart%period == 0:
			onBeat++
		case max(apart-period, period-apart) <= slack:
			near++
		case period >= 12 && (apart+1)%period <= 2:
			nearMultiple++ // an update may fall on either side of a stamp
		}
	}
	needed := risesOnLongBeat
	if period < shortBeat {
		needed = risesOnShortBeat
	}
	b = beat{period: period, steady: 4*(exact+near) >= 3*n}
	switch {
	case exact == n && period >= shortBeat && noDevice:
		return b, true
	case 10*onBeat >= 9*n && n+1 >= needed:
		return b, length <= time.Hour || noDevice || 3*exact >= n
	case n+1 < risesWithJitter || length > time.Hour && !noDevice:
		return b, false
	case length == time.Hour:
		return b, 3*(onBeat+near+nearMultiple) >= 2*n && (period >= 12 || 3*exact >= n)
	}
	// Bursts are often two or three rows apart by chance.
	return b, 3*(exact+near) >= 2*n && 3*exact >= n && slack > 0 && (period > 2 || 10*(exact+near) >= 9*n)
}

// mayBeTimed reports whether a device on a timer can be behind a meter's rises, of which the highest is given.
func (m Meter) mayBeTimed(highest float64) bool {
	if m.Meter == data.HeatPump || m.Meter == data.HeatDelivered {
		return highest <= m.Limit/ceiling // a heat pump that runs for one step makes hot water, at little power
	}
	return m.isOfDevice()
}

// keepsTimeOfDay reports a stretch in which most rises come whole days after the one before.
func (c *Count) keepsTimeOfDay(rows impute.Rows) bool {
	day := max(c.meter.rows(data.Day), 1)
	var rises, onTime int
	last := c.nextRise(rows.From)
	for row := c.nextRise(last + 1); row < rows.To; row = c.nextRise(row + 1) {
		rises++
		if (row-last+1)%day <= 2 {
			onTime++
		}
		last = row
	}
	return 2*onTime > rises
}

// commonest returns the shortest of the values that occur most.
func commonest(values []int) (value int) {
	times := 0
	sorted := slices.Sorted(slices.Values(values))
	for from, to := 0, 0; from < len(sorted); from = to {
		for to < len(sorted) && sorted[to] == sorted[from] {
			to++
		}
		if to-from > times {
			value = sorted[from]
			times = to - from
		}
	}
	return value
}

// findUnits looks around each lone rise of a round amount for more that are multiples of it.
func (c *Count) findUnits() (units []unit) {
	const (
		fewestRises, fewestLarge = 8, 3
		largest                  = 32 // times the limit per 5 minutes: 10 kWh on a booster
	)
	m := c.meter
	diffs := c.Diffs
	least := m.Limit / slight
	most := largest * m.Limit / float64(m.Grid.Step/data.BaseStep)
	if c.survey.lone < fewestLarge || c.survey.loneHighest < least {
		return nil
	}
	judged := 1 // the rows before it are in no further stretch
	for row := 1; row < len(diffs); row++ {
		amount := diffs[row]
		if !(amount >= least) || amount > most || diffs[row-1] != 0 || !isRound(amount) {
			continue
		}
		u, rises, afterZero := c.multiplesAround(row, judged)
		needed := fewestRises
		if amount > m.Limit || amount >= 1 && m.Unit() == data.KWh {
			needed = fewestLarge
		}
		if rises < needed {
			continue
		}
		// A device of constant power runs for several steps on end, or once a day by a timer.
		runsOn := 2*afterZero < rises
		isTimed := m.mayBeTimed(amount) && c.keepsTimeOfDay(u.Rows)
		isBrief := u.Len() < min(m.rows(data.Day), len(diffs)/2)
		if amount > m.Limit || !runsOn && !isTimed && !isBrief {
			units = append(units, u)
		}
		judged = u.To
		row = u.To - 1
	}
	return units
}

// multiplesAround returns the stretch, from a row on at the earliest, in which all rises are multiples of one.
func (c *Count) multiplesAround(row, earliest int) (u unit, rises, afterZero int) {
	u = unit{impute.Rows{From: row, To: row + 1}, c.Diffs[row]}
	fits := func(d float64) bool {
		return !(d > 0) || math.Abs(d-u.amount*math.Round(d/u.amount)) < sameAmount
	}
	for u.From > earliest && fits(c.Diffs[u.From-1]) {
		u.From--
	}
	for u.To < len(c.Diffs) && fits(c.Diffs[u.To]) {
		u.To++
	}
	for at := u.From; at < u.To; at++ {
		if c.Diffs[at] > 0 {
			rises++
			if !(c.Diffs[at-1] > 0) {
				afterZero++
			}
		}
	}
	return u, rises, afterZero
}

// isRound reports an amount that a counter can have as its unit: 1, 2, 2.5 or 5 times a power of ten.
func isRound(amount float64) bool {
	leading := amount / math.Pow(10, math.Floor(math.Log10(amount)+sameAmount))
	return slices.ContainsFunc([]float64{1, 2, 2.5, 5}, func(round float64) bool {
		return math.Abs(leading-round) < 10*sameAmount
	})
}
