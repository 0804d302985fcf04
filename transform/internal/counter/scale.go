package counter

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// unitFactors are those between a meter's units, or between places of the decimal point. 277.78 is from GJ to kWh.
var unitFactors = []float64{10, 100, 1000, 1e6, 1000 / 3.6}

// LeastUnitFactor is a little under the least of those.
const LeastUnitFactor = 8

// era is the rows between two readings that differ by a factor that a change of unit could explain.
type era struct {
	impute.Rows
	first, last float64 // readings
	lastRow     int
	// total and highest are of its rises, per step.
	total, highest float64
	// scale brings its readings to the first era's unit.
	scale float64
}

func (e era) rate() float64 { return e.total / float64(max(e.lastRow-e.From, 1)) }

// convertUnits brings readings that change their unit to the meter's own, and returns the rows where they do.
func (c *Count) convertUnits() (changes []int) {
	eras := c.findEras()
	last := 0 // the era that the next one is compared with
	for i := 1; i < len(eras); i++ {
		scale, continues := eras[i].scaleAfter(eras[last])
		eras[i].scale = scale
		if scale != eras[last].scale {
			changes = append(changes, eras[i].From)
		}
		// An error value is no era to go by.
		if continues || eras[i].total > 0 || eras[last].total == 0 {
			last = i
		}
	}
	if changes == nil {
		return nil
	}
	c.edit()
	own := c.ownScale(eras)
	for i, e := range eras {
		factor := e.scale / own
		if math.Abs(factor-1) > sameAmount {
			c.rescale(e, factor)
		}
		if i == 0 || e.scale == eras[i-1].scale {
			continue
		}
		// Rounding in the larger unit can put its first readings just below the last one.
		floor := c.Readings[eras[i-1].lastRow]
		to := e.From
		for ; to < e.To && !(c.Readings[to] >= floor) && !(c.Readings[to] < floor*(1-unitTolerance)-1); to++ {
			c.Readings[to] = max(c.Readings[to], floor)
		}
		c.rederive(e.From, to+1, data.Converted)
	}
	return changes
}

func (c *Count) rescale(e era, factor float64) {
	for row := e.From; row < e.To; row++ {
		c.Readings[row] = data.Round10(c.Readings[row] * factor)
	}
	c.rederive(e.From, e.To, data.Converted)
}

func (c *Count) findEras() (eras []era) {
	for row, r := range c.Readings {
		if data.IsNull(r) {
			continue
		}
		if n := len(eras); n > 0 {
			e := &eras[n-1]
			rise := r - e.last
			// A young meter's readings grow by any factor.
			grows := rise >= 0 && (r < LeastUnitFactor*e.last || rise <= c.meter.Limit*float64(row-e.lastRow))
			if grows || rise < 0 && LeastUnitFactor*r > e.last {
				e.total += max(rise, 0)
				e.highest = max(e.highest, rise/float64(row-e.lastRow))
				e.last = r
				e.lastRow = row
				continue
			}
			e.To = row
		}
		eras = append(eras, era{Rows: impute.Rows{From: row, To: len(c.Readings)}, first: r, last: r, lastRow: row, scale: 1})
	}
	return eras
}

// unitTolerance is the share of a reading that may be lost in rounding it to another unit.
const unitTolerance = 0.001

// scaleAfter finds the scale at which an era continues the count of an earlier one, at a like pace.
func (e era) scaleAfter(before era) (scale float64, continues bool) {
	const decimals = 0.001 // that readings usually have
	last := before.last * before.scale
	pace := before.rate() * before.scale
	unlike := func(scale float64) float64 { return math.Abs(math.Log(e.rate() * scale / pace)) }
	scales := []float64{before.scale}
	for _, factor := range unitFactors {
		scales = append(scales, before.scale*factor, before.scale/factor)
	}
	for _, scale := range scales {
		if math.Abs(scale-1) < sameAmount {
			scale = 1
		}
		rounding := unitTolerance*last + decimals*max(scale, before.scale)
		highest := cmp.Or(before.highest*before.scale, e.highest*scale)
		most := ceiling*highest*float64(e.From-before.lastRow) + rounding
		rise := e.first*scale - last
		isYoung := last <= wildJump*highest // its readings can jump by any factor
		if e.first <= 0 || isYoung || rise < -rounding || rise > most {
			continue
		}
		// A new meter can start at any reading, but then it keeps the pace without a factor.
		isPaced := e.total > 0 && before.total > 0
		if scale == before.scale || isPaced && unlike(scale) < unlike(before.scale) || scale == 1 && !isPaced {
			return scale, true
		}
	}
	if e.total > 0 && before.total > 0 && unlike(1) < unlike(before.scale) {
		return 1, false // a new meter, in the first one's unit
	}
	return before.scale, false
}

// ownScale returns that of the eras whose readings are in the meter's own unit:
// the longest, among those in which the meter's pace is a home's.
func (c *Count) ownScale(eras []era) float64 {
	const slowest = 3000 // times below the limit: 6 W on the grid's meter
	rows := map[float64]int{}
	total := 0.0
	all := 0
	for _, e := range eras {
		rows[e.scale] += e.Len()
		total += e.total * e.scale
		all += e.Len()
	}
	weight := func(e era) int {
		if pace := total / float64(all) / e.scale; pace > c.meter.Limit || pace < c.meter.Limit/slowest {
			return rows[e.scale]
		}
		return rows[e.scale] + all
	}
	return slices.MaxFunc(eras, func(a, b era) int { return weight(a) - weight(b) }).scale
}

// doubtSmallUnit asks about amounts that begin or end a thousand times smaller, with three more decimals.
// No reading breaks off to prove a change of unit, but standby does not gain decimals.
func (c *Count) doubtSmallUnit() {
	const (
		thousand    = 1000
		fewestRises = 24
		within      = 10 // times, between the two parts' mean rise in one unit
	)
	hasDecimals := func(d, per float64) bool { return math.Abs(d*per-math.Round(d*per)) < 0.01 }
	n := len(c.Diffs)
	for _, rowAt := range []func(int) int{func(i int) int { return n - 1 - i }, func(i int) int { return i }} {
		var small, usual struct {
			rises, fine int
			total       float64
		}
		part := &small
		change := 0
		for i := 0; i < n && usual.fine == 0 && usual.rises < thousand; i++ {
			d := c.Diffs[rowAt(i)]
			if !(d > 0) {
				continue
			}
			if part == &small && (d > c.meter.Limit/thousand || !hasDecimals(d, thousand*thousand)) {
				if 2*small.fine < fewestRises {
					break
				}
				part = &usual
				change = rowAt(i)
			}
			part.rises++
			part.total += d
			if !hasDecimals(d, thousand) {
				part.fine++
			}
		}
		if min(small.rises, usual.rises) < fewestRises || 2*small.fine < small.rises || usual.fine > 0 {
			continue
		}
		ratio := thousand * small.total / float64(small.rises) / (usual.total / float64(usual.rises))
		if ratio < within && ratio > 1.0/within {
			c.Doubt = fmt.Errorf("%v is a thousand times smaller on one side of %v, as if its unit changes; "+
				"import each part in its own unit", c.meter.Meter, c.meter.Grid.At(change))
		}
	}
}
