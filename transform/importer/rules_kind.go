package importer

import (
	"fmt"
	"math"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/transform/internal/counter"
)

const (
	// overLimit is how many times its limit a meter may rise in a step and still be believed, as with a car charger.
	overLimit = 3
	// standbyShare of a meter's limit is what an idle device or a sensor's offset can show, in either direction.
	standbyShare = 0.01
	// enoughMoves are needed to say what kind of values a column has.
	enoughMoves = 20
)

// mostRise is what a meter can count in some steps. One that updates seldom counts them all at once.
func mostRise(limit float64, steps int) float64 { return limit * float64(max(steps, overLimit)) }

// eachMove visits each amount that is not 0, or each change of the readings, with the steps since the one before.
func eachMove(values []float64, k kind, visit func(row, steps int, move float64)) {
	last := data.Null()
	lastRow := -1
	for row, v := range values {
		if data.IsNull(v) {
			continue
		}
		move := v
		if k == kindReadings {
			move = v - last
			last = v
		}
		if move == 0 {
			continue
		}
		if !data.IsNull(move) {
			visit(row, row-lastRow, move)
		}
		lastRow = row
	}
}

// staysWithin reports that no move is below 0 or over a bound. That is the rule, and far quicker to see than a tally.
func staysWithin(values []float64, k kind, most float64) bool {
	last := data.Null()
	for _, v := range values {
		if k != kindReadings {
			last = 0
		}
		if v < last || v > last+most {
			return false
		}
		if !data.IsNull(v) {
			last = v
		}
	}
	return true
}

// tally counts the moves of a meter.
type tally struct {
	moves, falls, huge int
	// clearFalls and clearRises are larger than standby.
	clearFalls, clearRises int
	fallen, risen, highest float64
}

func tallyOf(values []float64, k kind, limit float64) (t tally) {
	eachMove(values, k, func(row, steps int, move float64) {
		t.moves++
		t.highest = max(t.highest, math.Abs(values[row]), math.Abs(values[row]-move))
		if move < 0 {
			t.falls++
			t.fallen -= move
		} else {
			t.risen += move
		}
		if move < -standbyShare*limit {
			t.clearFalls++
		} else if move > standbyShare*limit {
			t.clearRises++
		}
		if move > mostRise(limit, steps) {
			t.huge++
		}
	})
	return t
}

// wavers reports values that go down as much as up, and by much of their size.
// A register's jitter is small beside its reading.
func (t tally) wavers() bool {
	fallsOften := t.moves >= enoughMoves && 4*t.falls > t.moves
	isBalanced := t.fallen > t.risen/2 && t.risen > t.fallen/2
	return fallsOften && isBalanced && t.fallen > t.highest/2
}

// checkKind refuses values that are plainly of another kind or unit than the import says.
func (c *column) checkKind(grid data.Grid, limit float64) error {
	delivered := frame.Series{Values: c.unchecked, Grid: grid}.On(c.grid)
	if c.kind == kindSensor || staysWithin(delivered, c.kind, overLimit*limit) {
		return nil
	}
	t := tallyOf(delivered, c.kind, limit)
	switch {
	case t.moves < enoughMoves:
		return nil
	case c.kind == kindReadings && t.wavers():
		return fmt.Errorf("%s falls in %d of %d steps, as no meter's reading does; "+
			"if these are amounts per step, set values: energy", c.name, t.falls, t.moves)
	case t.clearFalls >= enoughMoves/2 && t.clearFalls > 2*t.clearRises:
		return fmt.Errorf("%s runs backward in %d of %d steps; a converter with the expression -x turns its sign, "+
			"and fill_value names a number that means null", c.name, t.falls, t.moves)
	case c.wasHuge(limit):
		return nil
	case 2*t.huge > t.moves && (c.kind != kindReadings || !changesUnit(c.unchecked)):
		return fmt.Errorf("%s rises by over %s %s in %d of %d steps; "+
			"check its input_units, and whether its values are readings",
			c.name, data.Amount(overLimit*limit), c.meter.Unit(), t.huge, t.moves)
	}
	return nil
}

// wasHuge reports a meter whose stored values rise too fast already. That is a fault of the home's, which
// a run finds. It says nothing about the import, and must not keep the other homes' later values out.
func (c *column) wasHuge(limit float64) bool {
	return tallyOf(c.earlier, c.kind, limit).huge >= enoughMoves
}

// changesUnit reports a reading that is about a thousand or a million times the one before, or that much smaller.
func changesUnit(readings []float64) (found bool) {
	const tolerance = 0.05 // of a power of ten, for what was used in between
	eachMove(readings, kindReadings, func(row, _ int, move float64) {
		digits := math.Abs(math.Log10(readings[row] / (readings[row] - move)))
		found = found || math.Abs(digits-3) < tolerance || math.Abs(digits-6) < tolerance
	})
	return found
}

// countedRise is what the readings rose in this delivery's rows, as a run will read them.
func (c *column) countedRise(grid data.Grid, limit float64) float64 {
	if staysWithin(c.checked, kindReadings, overLimit*limit) {
		return plausibleRise(c.checked, c.diffs, c.fresh, limit)
	}
	var count counter.Count
	count.Read(counter.Meter{Meter: c.meter, Grid: grid, Limit: limit}, c.checked, c.diffs)
	return plausibleRise(count.Readings, count.Diffs, c.fresh, max(limit, count.OwnLimit))
}

// plausibleRise adds up what readings counted in some rows: each believable Diff, and the rise over each closed gap.
// Without Diffs it goes by the readings alone, and without rows it takes all.
func plausibleRise(readings, diffs []float64, rows []bool, limit float64) (total float64) {
	last := data.Null()
	lastMove := 0
	for row, v := range readings {
		rise := v - last
		if diffs != nil && row > 0 && !data.IsNull(diffs[row]) {
			rise = diffs[row]
		}
		if rise > 0 && rise <= mostRise(limit, row-lastMove) && (rows == nil || rows[row]) {
			total += rise
		}
		if !data.IsNull(v) && v != last {
			last = v
			lastMove = row
		}
	}
	return total
}
