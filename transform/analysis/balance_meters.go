package analysis

import (
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/derive"
	"github.com/etd-explorer/etd/transform/internal/impute"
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
	// isTakenOver is for a tariff's register that the single one stands in for, as after a change of meter.
	isTakenOver bool
}

// meterColumns are those of one meter of a home.
type meterColumns struct {
	*reader
	meter           data.Meter
	diffs, readings []float64
	types           []float64 // of the fills; nil until they are needed
	hasOlderCodes   bool
	// isUnbroken says that the difference of any two readings is what the meter counted between them.
	isUnbroken bool
}

// dropTakenOver makes a tariff's estimates null where readings of the single register tell the amount,
// since the home's total has those instead. It reports whether the single register rose in such rows.
func (r *reader) dropTakenOver(m data.Meter, diffs []float64) (isTakenOver bool) {
	at := slices.IndexFunc(derive.Directions[:], func(d derive.Registers) bool { return d.High == m || d.Low == m })
	if at < 0 || r.table.AllNull(derive.Directions[at].Single.Diff()) {
		return false
	}
	tariff := meterColumns{reader: r, meter: m, diffs: diffs}
	single := meterColumns{reader: r, meter: derive.Directions[at].Single}
	single.diffs = r.stored(single.meter.Diff())
	if r.err != nil || !impute.Rose(nil, single.diffs) {
		return false
	}
	for from, to := range r.chosenRows {
		for row := from; row < to; row++ {
			if !tariff.vouchesFor(row) && single.vouchesFor(row) {
				diffs[row] = data.Null()
				isTakenOver = isTakenOver || single.diffs[row] > 0
			}
		}
	}
	return isTakenOver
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
	for row := from; row < to; row++ {
		if c.vouchesFor(row) {
			sum += c.diffs[row]
		}
	}
	return sum
}

func (c *meterColumns) vouchesFor(row int) bool {
	if c.types == nil {
		column := c.meter.Columns().ImputeType
		c.types = c.stored(column)
		c.hasOlderCodes = c.err == nil && c.table.IsByteWide(column)
	}
	if c.err != nil || data.IsNull(c.diffs[row]) {
		return false
	}
	isEstimate := c.types[row] > 0 && (c.hasOlderCodes || data.Method(c.types[row]).IsEstimate())
	return !isEstimate
}
