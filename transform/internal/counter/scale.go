package counter

import (
	"cmp"
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// unitFactors are those between a meter's units, or between places of the decimal point. 277.78 is from GJ to kWh.
var unitFactors = []float64{10, 100, 1000, 1e6, 1000 / 3.6}

// leastUnitFactor is a little under the least of those, since the meter counts on while its unit changes.
const leastUnitFactor = 8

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

// rate is the mean rise per step.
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
		if i > 0 && e.scale != eras[i-1].scale {
			c.join(eras[i-1], e)
		}
	}
	return changes
}

// join gives the step between two units its rise. Rounding in the larger unit can put the first readings
// of an era just below the last of the one before, and those are raised to it.
func (c *Count) join(before, e era) {
	floor := c.Readings[before.lastRow]
	lowestRounded := floor*(1-unitTolerance) - 1
	row := e.From
	for ; row < e.To; row++ {
		if c.Readings[row] >= floor || c.Readings[row] < lowestRounded {
			break
		}
		c.Readings[row] = max(c.Readings[row], floor) // a null stays null
	}
	c.rederive(e.From, row+1, data.Converted)
}

func (c *Count) rescale(e era, factor float64) {
	for row := e.From; row < e.To; row++ {
		c.Readings[row] = data.Round10(c.Readings[row] * factor)
	}
	c.rederive(e.From, e.To, data.Converted)
}

// findEras cuts the readings wherever they rise or fall by a factor that could be one between units.
func (c *Count) findEras() (eras []era) {
	for row, reading := range c.Readings {
		if data.IsNull(reading) {
			continue
		}
		if n := len(eras); n > 0 {
			e := &eras[n-1]
			rise := reading - e.last
			rows := float64(row - e.lastRow)
			// A young meter's readings grow by any factor.
			grows := rise >= 0 && (reading < leastUnitFactor*e.last || rise <= c.meter.Limit*rows)
			fallsLittle := rise < 0 && leastUnitFactor*reading > e.last
			if grows || fallsLittle {
				if rise > 0 {
					e.total += rise
					e.highest = max(e.highest, rise/rows)
				}
				e.last = reading
				e.lastRow = row
				continue
			}
			e.To = row
		}
		eras = append(eras, era{
			Rows:    impute.Rows{From: row, To: len(c.Readings)},
			first:   reading,
			last:    reading,
			lastRow: row,
			scale:   1,
		})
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
	isPaced := e.total > 0 && before.total > 0
	// unlike is 0 at the scale that gives both eras the same pace.
	unlike := func(scale float64) float64 { return math.Abs(math.Log(e.rate() * scale / pace)) }

	scales := []float64{before.scale}
	for _, factor := range unitFactors {
		scales = append(scales, before.scale*factor, before.scale/factor)
	}
	for _, scale := range scales {
		if math.Abs(scale-1) < sameAmount {
			scale = 1 // it is back in the first unit, but for rounding
		}
		rounding := unitTolerance*last + decimals*max(scale, before.scale)
		highest := cmp.Or(before.highest*before.scale, e.highest*scale)
		most := impute.LargestConnection*highest*float64(e.From-before.lastRow) + rounding
		rise := e.first*scale - last
		isYoung := last <= wildJump*highest // its readings can jump by any factor
		if e.first <= 0 || isYoung || rise < -rounding || rise > most {
			continue
		}
		// A new meter can start at any reading, but then it keeps the pace without a factor.
		// The pace of PV or export says little in winter, and a count that only Wh can reach does without it.
		isInWh := max(before.last, e.first) >= beyondAnyHome
		if scale == before.scale || isPaced && (isInWh || unlike(scale) < unlike(before.scale)) || scale == 1 && !isPaced {
			return scale, true
		}
	}
	if isPaced && unlike(1) < unlike(before.scale) {
		return 1, false // a new meter, in the first one's unit
	}
	return before.scale, false
}

// ownScale returns the scale of the eras whose readings are in the meter's own unit:
// the longest, among those in which the meter's pace is a home's.
func (c *Count) ownScale(eras []era) float64 {
	const slowest = 3000      // the limit ÷ this is 6 W on the grid's meter
	rows := map[float64]int{} // per scale
	total := 0.0
	allRows := 0
	for _, e := range eras {
		rows[e.scale] += e.Len()
		total += e.total * e.scale
		allRows += e.Len()
	}
	weight := func(e era) int {
		pace := total / float64(allRows) / e.scale
		if pace > c.meter.Limit || pace < c.meter.Limit/slowest {
			return rows[e.scale]
		}
		return rows[e.scale] + allRows // which outweighs any length
	}
	return slices.MaxFunc(eras, func(a, b era) int { return weight(a) - weight(b) }).scale
}
