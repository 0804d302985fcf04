package counter

import (
	"fmt"
	"math"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// doubtDirection asks about a grid's meter that keeps running back, as one register for both directions does.
func (c *Count) doubtDirection() {
	const fewestPairs = 3 // of falls on end; a dip or a new meter falls only once
	if !c.meter.isOfGrid() {
		return
	}
	diffs := c.delivered.diffs
	readings := c.delivered.readings
	runsBack := func(row int) bool {
		diff := diffs[row]
		if data.IsNull(diff) {
			diff = readings[row] - readings[row-1]
		}
		return -diff > c.meter.mostBelowZero() && -diff <= c.meter.Limit
	}

	pairs := 0
	first := 0
	for row := len(diffs) - 1; row > 1; row-- {
		if runsBack(row) && runsBack(row-1) {
			pairs++
			first = row - 1
		}
	}
	if pairs >= fewestPairs {
		c.Doubt = fmt.Errorf("%v runs back in step after step, first at %v, as a register for both directions does; "+
			"import its two sides as import and export", c.meter.Meter, c.meter.Grid.At(first))
	}
}

// doubtLimit asks about a meter that is over the limit in step after step. That is no fault of some readings,
// but a larger connection or another unit, and filling it all in would hide that.
func (c *Count) doubtLimit(sustained []late) {
	const (
		fewest     = 24  // such rises, which is two hours at five minutes
		leastShare = 0.1 // of all rises
	)
	if len(sustained) < fewest {
		return
	}
	rises := 0
	for _, diff := range c.Diffs {
		if diff > 0 {
			rises++
		}
	}
	if float64(len(sustained)) >= leastShare*float64(rises) {
		first := sustained[0]
		m := c.meter
		c.Doubt = fmt.Errorf("%v rises by more than a home's meter can in %s, such as %s %s at %v; "+
			"if that is true, give it a higher limit with --limit, and else import it in the right unit",
			m.Meter, data.Count(len(sustained), "step"), data.Amount(first.amount), m.Unit(), m.Grid.At(first.To-1))
	}
}

const (
	// thousand is the factor between Wh, kWh and MWh.
	thousand = 1000
	// fewestInUnit is the number of rises that it takes to tell their unit.
	fewestInUnit = 24
)

// doubtSmallUnit asks about amounts that begin or end a thousand times smaller, with three more decimals.
// No reading breaks off to prove a change of unit, but standby does not gain decimals.
func (c *Count) doubtSmallUnit() {
	const likePace = 10 // times, between the two parts' mean rise in one unit
	for _, fromEnd := range [...]bool{true, false} {
		small, usual, change := c.splitAtSmallUnit(fromEnd)
		if min(small.rises, usual.rises) < fewestInUnit || !half.reached(small.fine, small.rises) || usual.fine > 0 {
			continue
		}
		ratio := thousand * small.total / float64(small.rises) / (usual.total / float64(usual.rises))
		if ratio < likePace && ratio > 1.0/likePace {
			c.Doubt = fmt.Errorf("%v is a thousand times smaller on one side of %v, as if its unit changes; "+
				"import each part in its own unit", c.meter.Meter, c.meter.Grid.At(change))
		}
	}
}

// riseTally counts some rises. The fine ones have more than three decimals.
type riseTally struct {
	rises, fine int
	total       float64
}

// splitAtSmallUnit counts the very small rises at one end of the series, and a sample of those beyond.
// It stops as soon as it is clear that they are in one unit. The first of the usual rises is in the row change.
func (c *Count) splitAtSmallUnit(fromEnd bool) (small, usual riseTally, change int) {
	const sample = 1000
	part := &small
	for i := 0; i < len(c.Diffs) && usual.fine == 0 && usual.rises < sample; i++ {
		row := i
		if fromEnd {
			row = len(c.Diffs) - 1 - i
		}
		diff := c.Diffs[row]
		if !(diff > 0) {
			continue
		}
		if part == &small && (diff > c.meter.Limit/thousand || !isWhole(diff*(thousand*thousand))) {
			if !half.reached(small.fine, fewestInUnit) {
				break
			}
			part = &usual
			change = row
		}
		part.rises++
		part.total += diff
		if !isWhole(diff * thousand) {
			part.fine++
		}
	}
	return small, usual, change
}

// isWhole allows for the rounding of a difference between two large readings.
func isWhole(v float64) bool { return math.Abs(v-math.Round(v)) < 0.01 }

// UndoIfFutile goes back to what was delivered if step after step is still over the limit. Such a meter counts
// by a wrong factor, and what was mended in it only hides from when.
func (c *Count) UndoIfFutile() {
	if c.survey.highest <= c.OwnLimit {
		return
	}
	over := 0
	for _, diff := range c.Diffs {
		if diff > impute.LargestConnection*c.meter.Limit {
			over++
		}
	}
	if over >= fewestInUnit {
		c.Readings = c.delivered.readings
		c.Diffs = c.delivered.diffs
		c.Repairs = c.Repairs[:0]
		c.Spread = c.Spread[:0]
	}
}
