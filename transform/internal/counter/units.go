package counter

import (
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// unit is a stretch in which a meter counts in amounts so large that most steps have none.
type unit struct {
	impute.Rows
	amount float64
}

// findUnits looks around each lone rise of a round amount for more that are multiples of it.
func (c *Count) findUnits() (units []unit) {
	const (
		// This many multiples of one round amount are no chance. Fewer will do if the amount is one that a
		// device would hardly use in a step: a whole kWh, or over the limit.
		fewestRises = 8
		fewestLarge = 3
		// No unit is over this many times the limit per 5 minutes, which is 10 kWh on a booster.
		largest = 32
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
		runsOn := !half.reached(afterZero, rises)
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
// It counts those rises, and those among them that follow no other.
func (c *Count) multiplesAround(row, earliest int) (u unit, rises, afterZero int) {
	u = unit{Rows: impute.Rows{From: row, To: row + 1}, amount: c.Diffs[row]}
	fits := func(diff float64) bool {
		return !(diff > 0) || math.Abs(diff-u.amount*math.Round(diff/u.amount)) < sameAmount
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

// keepsTimeOfDay reports a stretch in which most rises come whole days after the one before.
func (c *Count) keepsTimeOfDay(rows impute.Rows) bool {
	day := max(c.meter.rows(data.Day), 1)
	var rises, onTime int
	last := c.nextRise(rows.From)
	for row := c.nextRise(last + 1); row < rows.To; row = c.nextRise(row + 1) {
		rises++
		if isNearMultiple(row-last, day) {
			onTime++
		}
		last = row
	}
	return 2*onTime > rises
}

// isRound reports an amount that a counter can have as its unit: 1, 2, 2.5 or 5 times a power of ten.
func isRound(amount float64) bool {
	leading := amount / math.Pow(10, math.Floor(math.Log10(amount)+sameAmount))
	return slices.ContainsFunc([]float64{1, 2, 2.5, 5}, func(round float64) bool {
		return math.Abs(leading-round) < 10*sameAmount
	})
}
