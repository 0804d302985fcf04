package draft

import (
	"cmp"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/ingest"
)

// This file tells readings from amounts and power, and finds the units that a file does not name.

func (d *Draft) guessKinds() {
	var still []*Column
	for _, c := range d.Columns {
		c.step = c.values.step()
		c.guessKind()
		if c.kind == "" {
			still = append(still, c)
		}
	}
	hasAmounts := d.has(func(c *Column) bool { return c.kind == amounts })
	hasReadings := d.has(func(c *Column) bool { return c.kind == readings })
	for _, c := range still {
		const mostAmount = 100
		isLarge := c.values.size() > mostAmount && c.unit != "Wh"
		c.kind = amounts
		isLikeReadings := func(other *Column) bool {
			return other.role == c.role && other.kind == readings && other.tariff != c.tariff && c.tariff != noTariff
		}
		if c.says(readingWord) || isLarge || hasReadings && !hasAmounts || d.has(isLikeReadings) {
			c.kind = readings
		}
	}
	// A few days that happen to rise are like the other columns.
	for _, c := range d.Columns {
		if c.kindDoubt != "" && d.has(func(other *Column) bool { return other.kind == amounts && !other.isIdle() }) {
			c.kind = amounts
			c.kindDoubt = ""
		}
	}
}

// guessKind leaves the kind of values that never change to the other columns.
func (c *Column) guessKind() {
	const (
		// A register that runs both ways is far from 0, compared with its changes.
		levelPerChange = 200
		leastLevel     = 100
		// Fewer rises than these may be chance, if the values are small enough for a day's energy.
		fewestRises = 15
	)
	moves := c.values.movement()
	level := c.values.size()
	switch {
	case c.hasUnitOfPower():
		c.kind = power
	case moves.isStill():
	case moves.isCounting():
		c.kind = readings
		if !tellsHours(c.step) && moves.rises < fewestRises && level < leastLevel && !c.says(readingWord) {
			c.kindDoubt = "It rises on its few days, as both may"
		}
	case level > leastLevel && level > levelPerChange*moves.travel:
		c.kind = readings
	case c.unit == "" && c.says(powerWord) && tellsHours(c.step):
		c.kind = power
	default:
		c.kind = amounts
	}
}

// guessSign tells a column that is written with a minus from one that runs both ways.
func (c *Column) guessSign() {
	const noiseShare = 0.02
	if _, isMeter := c.meter(); !isMeter || c.kind == readings {
		return
	}
	below := -c.values.where(point.isNegative).sum()
	above := c.values.where(point.isPositive).sum()
	c.isNegated = above < noiseShare*below
	c.isSigned = !c.isNegated && below > noiseShare*above && c.isOfGrid()
}

// The mean power of a home's busiest meter, in kW, is between these. Figures in W are a thousand times as large.
const (
	mostKW  = 15
	leastKW = 0.03
)

// settleUnits gives the used columns a unit that fits their meter, or a doubt.
func (d *Draft) settleUnits() {
	for _, c := range d.Columns {
		c.unitDoubt = ""
		c.assumedUnit = ""
		m, isMeter := c.meter()
		switch {
		case !isMeter:
		case c.unit != "":
			c.checkUnit(m)
		case m.Unit() == data.KWh:
			c.assumeElectricUnit(d.scaleOf(c))
		case m == data.Gas && c.kind != power:
			c.assumeGasUnit()
		default:
			c.unitDoubt = "The file names none"
		}
	}
}

// scaleOf is the pace that tells a column's unit. A small one, such as export in winter, goes by the others of the
// grid's meter. One of another device goes by any only if it has no decimals, as Wh seldom have.
func (d *Draft) scaleOf(c *Column) (pace float64) {
	isWhole := all(c.values, point.isWhole)
	for _, other := range d.Columns {
		m, isMeter := other.meter()
		isAlike := isMeter && m.Unit() == data.KWh && other.unit == "" && other.kind == c.kind
		if isAlike && (other == c || isWhole || c.isOfGrid() && other.isOfGrid()) {
			pace = max(pace, other.pace())
		}
	}
	return pace
}

func (c *Column) checkUnit(m data.Meter) {
	if wantsVolume := ingest.Quantity(m.Unit()) == "volume"; wantsVolume != c.isVolume() {
		c.unitDoubt = "The file says " + c.unit + ", and etd has " + m.Label() + " in " + m.Unit()
	}
}

func (c *Column) assumeElectricUnit(pace float64) {
	large := data.KWh
	small := "Wh"
	if c.kind == power {
		large = "kW"
		small = "W"
	}
	const leastW = 1000 * leastKW
	// Amounts in Wh look like a power in W, and only with a step of an hour are they the same.
	mayBePower := c.kind == amounts && tellsHours(c.step) && c.step.Hours() != 1 && !c.says(energyWord)
	switch {
	case pace <= mostKW:
		c.assumedUnit = large
	case pace < leastW || pace > 1000*mostKW:
		c.unitDoubt = "The file names none, and the values are of no usual size"
	case mayBePower:
		c.unitDoubt = "The file names none, and it may be Wh or W"
	default:
		c.assumedUnit = small
	}
}

var energyWord = anyOf(`energ|yield|ertrag|opbrengst`)

func (c *Column) assumeGasUnit() {
	const mostM3 = 3 // per hour
	if c.pace() > mostM3 {
		c.unitDoubt = "The file names none, and the values are too large for m3"
		return
	}
	c.assumedUnit = data.Gas.Unit()
}

// open stands in a draft for what the user has to fill in. No key takes it.
const open = "?"

func (c *Column) unitKey() string {
	if c.unitDoubt != "" {
		return open
	}
	return cmp.Or(c.unit, c.assumedUnit)
}

func (c *Column) kindKey() string {
	if c.kindDoubt != "" {
		return open
	}
	return string(c.kind)
}

func (d *Draft) has(holds func(*Column) bool) bool { return slices.ContainsFunc(d.Columns, holds) }
