package analysis

import (
	"math"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/plausible"
)

// limitsInLeap is the most that a home's own limit can be, as a multiple of the table's.
const limitsInLeap = 3

// meterBalance is what a meter's readings rose by in the chosen times, beside the sum of its Diffs.
type meterBalance struct {
	meter     data.Meter
	rise, sum float64
	// ofSum is the range of the sum.
	ofSum plausible.Range
	// apparent is the last reading less the first, where a fall or a leap makes that differ from rise.
	// Otherwise it is null.
	apparent float64
}

// meterColumns are those of one meter of a home.
type meterColumns struct {
	*reader
	meter           data.Meter
	diffs, readings []float64
	types           []float64 // of the fills; nil until they are needed
	// isUnbroken says that the difference of any two readings is what the meter counted between them.
	isUnbroken bool
}

// balanceOf sets what a meter counted beside the sum of its Diffs. The rise is null without readings.
func (r *reader) balanceOf(m data.Meter, diffs []float64) meterBalance {
	c := meterColumns{reader: r, meter: m, diffs: diffs, readings: r.stored(m.Columns().Original)}
	c.isUnbroken = !c.fallsOrLeaps()
	hasReadings := hasValues(c.readings)
	b := meterBalance{meter: m, apparent: data.Null()}
	var apparent float64
	var differs bool
	for from, to := range r.chosenRows {
		sum, _ := data.Sum(diffs[from:to])
		b.sum += sum
		if hasReadings {
			counted, seeming := c.riseIn(from, to)
			b.rise += counted
			apparent += seeming
			differs = differs || math.Abs(counted-seeming) > data.Epsilon*float64(to-from)
		}
	}
	if differs {
		b.apparent = apparent
	}
	if !hasReadings {
		b.rise = data.Null()
	}
	return b
}

// riseIn returns what the meter counted in some rows, and what its readings make of that at face value.
func (c *meterColumns) riseIn(from, to int) (counted, apparent float64) {
	// The reading before the first step is where the rise starts.
	before := from - 1
	start, end := valuedRows(c.readings[before:to])
	first := before + start
	last := before + end - 1
	if first >= last {
		counted = c.vouchedFor(from, to)
		return counted, counted
	}
	apparent = (c.readings[last] - c.readings[first]) * c.scale
	counted = apparent
	if !c.isUnbroken {
		// The run has worked out what each reset, roll-back, error value or change of unit left true.
		counted = c.vouchedFor(first+1, last+1)
	}
	// The rows may begin or end inside a gap.
	inGaps := c.vouchedFor(from, first+1) + c.vouchedFor(last+1, to)
	return counted + inGaps, apparent + inGaps
}

func (c *meterColumns) fallsOrLeaps() bool {
	leap := limitsInLeap * c.job.audit.Options.Limits.PerStep(c.meter, c.Grid.Step)
	previous := -1
	for row, reading := range c.readings {
		if data.IsNull(reading) {
			continue
		}
		if previous >= 0 {
			rise := reading - c.readings[previous]
			if rise < -data.Epsilon || rise > leap*float64(row-previous) {
				return true
			}
		}
		previous = row
	}
	return false
}

// vouchedFor sums the Diffs of some rows, less those that were filled in where no readings tell the amount.
func (c *meterColumns) vouchedFor(from, to int) (sum float64) {
	if from >= to {
		return 0
	}
	column := c.meter.Columns().ImputeType
	if c.types == nil {
		c.types = c.stored(column)
	}
	if c.err != nil {
		return 0
	}
	hasOlderCodes := c.table.IsByteWide(column)
	for row := from; row < to; row++ {
		isEstimate := c.types[row] > 0 && (hasOlderCodes || data.Method(c.types[row]).IsEstimate())
		if !isEstimate && !data.IsNull(c.diffs[row]) {
			sum += c.diffs[row]
		}
	}
	return sum
}
