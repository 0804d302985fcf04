package importer

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/etd-explorer/etd/data"
)

// column is one variable of a home as it was delivered, now and before.
type column struct {
	*placed
	name      string
	delivered []float64
	// beside has the true readings of the meter that these are amounts of, or is nil.
	beside []float64
	// earlier is what the stored table had, or nil if that has not been read.
	earlier []float64
	// unchecked is what the rules get, which of a register that runs both ways is one direction.
	// Checked is what they leave, and diffs are those of such readings.
	unchecked, checked, diffs []float64
	// fresh has the rows that this delivery added, also as gaps, or replaced.
	fresh []bool
	// estimated has the rows that a supplier estimated.
	estimated []bool
	// disputed has, by row, the values that a conflict has kept out.
	disputed map[int]float64
	// gained is what the fresh rows add up to, once the rules have run.
	gained Total
}

// merge lays the variables over what the table has of them. Amounts come last, since they yield to readings.
func (j *job) merge(t *homeTable, variables []*placed) (columns []*column, err error) {
	for _, isAmounts := range []bool{false, true} {
		for _, g := range variables {
			if g.isAmounts() != isAmounts {
				continue
			}
			at := slices.IndexFunc(columns, func(other *column) bool { return other.name == g.columnName() })
			if at < 0 {
				c, err := t.startColumn(g, columns)
				if err != nil {
					return nil, err
				}
				at = len(columns)
				columns = append(columns, c)
			}
			if readings := columns[at].beside; readings != nil {
				j.yieldToReadings(t, g, readings)
			}
			t.conflict = cmp.Or(t.conflict, j.layOver(t, columns[at], g))
		}
	}
	for _, c := range columns {
		if err := j.noteOverruled(t, c); err != nil {
			return nil, err
		}
	}
	return columns, nil
}

// columnName is that of the readings, or for amounts that of the Diffs.
func (g *placed) columnName() string {
	if g.isAmounts() {
		return g.meter.Diff()
	}
	return g.name
}

// startColumn returns what the table has of a variable. The others are those that were started before.
func (t *homeTable) startColumn(g *placed, others []*column) (c *column, err error) {
	c = &column{placed: g, name: g.columnName(), fresh: make([]bool, t.grid.Len), disputed: map[int]float64{}}
	if g.isAmounts() {
		if c.beside, err = t.trueReadings(g.meter, others); err != nil {
			return nil, err
		}
		if !slices.Contains(t.history.Amounts, g.meter) {
			t.history.Amounts = append(t.history.Amounts, g.meter)
			slices.Sort(t.history.Amounts)
		}
	}
	if c.delivered, err = t.delivered(c.name); err != nil {
		return nil, err
	}
	if t.stored != nil {
		c.earlier = slices.Clone(c.delivered)
	}
	c.unchecked = c.delivered
	c.estimated, err = t.storedEstimates(c.name)
	return c, err
}

// sumNoise is more than the rounding in a sum of years of Diffs, and less than any meter counts.
const sumNoise = 1e-6

// isSummed reports whether a meter's stored readings are only the sum of its amounts, and so can be made again.
func (t *homeTable) isSummed(m data.Meter) (bool, error) {
	if t.stored == nil {
		return true, nil
	}
	readings, err := t.series(m.String())
	if err != nil {
		return false, err
	}
	diffs, err := t.series(m.Diff())
	if err != nil {
		return false, err
	}
	estimated, err := t.storedEstimates(m.Diff())
	if err != nil {
		return false, err
	}
	sum := 0.0
	hasStarted := false
	for row, r := range readings {
		switch {
		case !data.IsNull(diffs[row]):
			sum += diffs[row]
		case estimated[row] && !data.IsNull(r):
			sum = r
		case data.IsNull(r):
		case r != 0 || hasStarted: // only the 0 that a sum starts from has no amount
			return false, nil
		default:
			hasStarted = true
		}
		if r != 0 && math.Abs(r-sum) >= sumNoise {
			return false, nil
		}
	}
	return true, nil
}

// runningSum is null in the rows without a Diff, so that nothing vouches for what was used in those.
func runningSum(diffs []float64) []float64 {
	readings := data.Nulls(len(diffs))
	sum := 0.0
	for row := 1; row < len(diffs); row++ {
		if !data.IsNull(diffs[row]) {
			sum += diffs[row]
			readings[row] = data.Round10(sum)
		}
	}
	if len(diffs) > 1 && !data.IsNull(diffs[1]) {
		readings[0] = 0
	}
	return readings
}

// layOver gives a column the cells that it lacks, and those that are better than its own.
// Others that differ are conflicts.
func (j *job) layOver(t *homeTable, c *column, g *placed) error {
	offset := t.grid.Row(g.grid.Start)
	if g.isAmounts() && (t.stored != nil || g != c.placed) {
		for _, i := range keepFiner(c.delivered[offset:], g.cells, g.grid) {
			j.report.adjustCells(finer, nil, 1, 0, fmt.Sprintf("%v, %s: %v", t.home, c.name, g.grid.At(i)))
		}
	}
	before := slices.Clone(c.delivered[offset:][:len(g.cells)])
	describe := func(i int) string {
		return fmt.Sprintf("%v is %s, and was %s", g.grid.At(i), data.Exact(g.cells[i]), data.Exact(before[i]))
	}
	adjust := func(why reason, i int) {
		j.report.adjustCells(why, &g.target, 1, g.cells[i], fmt.Sprintf("%v, %s: %s", t.home, c.name, describe(i)))
	}

	policy := j.policyOf(t.id)
	precision := sync.OnceValue(func() float64 { return max(g.precisionOf(before), g.precisionOf(g.cells)) })
	wasWhole := sync.OnceValue(func() bool { return g.precisionOf(c.earlier) == 1 })
	var clash conflicts
	known := 0
	for i, v := range g.cells {
		row := offset + i
		old := before[i]
		isEstimate := g.estimated != nil && g.estimated[i]
		isRough := g.rough && (endsRun(g.cells, i) || endsRun(before, i))
		switch {
		case data.IsNull(v):
			c.fresh[row] = c.fresh[row] || i > 0 && data.IsNull(old) && t.isNewTime(row)
			continue
		case data.IsNull(old):
		case c.estimated[row] && !isEstimate:
			adjust(measured, i)
		case differ(v, old) && j.settlesCell(g, before, i):
		case v != math.Round(v) && withinRounding(v, old, 1) && wasWhole():
			adjust(unrounded, i) // a whole kWh among exact readings would be a dip or a spike
		case isRough && g.isAmounts() && v > old: // it covers more of the step
		case isRough || !differ(v, old) || isEstimate && !c.estimated[row]:
			known++
			continue
		case policy == Replace:
			adjust(replaced, i)
		case withinRounding(v, old, precision()):
			known++
			continue
		default:
			c.disputed[row] = v
			clash.add(func() string { return describe(i) })
			adjust(kept, i)
			continue
		}
		c.delivered[row] = v
		c.fresh[row] = true
		c.estimated[row] = isEstimate
	}
	j.report.count(&j.report.Known, known)
	return policy.refuse(c.name+" differs from what was imported before", clash)
}

// endsRun reports a row at either end of the values, or next to a gap.
func endsRun(values []float64, row int) bool {
	return row == 0 || row+1 == len(values) || data.IsNull(values[row-1]+values[row+1])
}
