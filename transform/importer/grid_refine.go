package importer

import (
	"math"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
)

// refine puts the stored table on a finer step, as if its rows had come in one file with the new ones:
// amounts are shared among the new steps, and readings have gaps between them.
func (t *homeTable) refine(rows store.Rows, step time.Duration, all []*points) error {
	parts := int(t.stored.Grid.Step / step)
	refined := map[string]*store.Column{}
	for _, m := range data.Meters() {
		isReadings := func(p *points) bool { return p.kind == kindReadings && p.meter == m }
		if err := t.refineMeter(m, parts, slices.ContainsFunc(all, isReadings), refined); err != nil {
			return err
		}
	}
	finer, err := rows.OpenGrid(step)
	if err != nil {
		return err
	}
	t.stored.Close()
	t.stored = finer
	t.grid = finer.Grid
	t.refined = refined
	t.wasCoarser = true
	return nil
}

// refineMeter adds a meter's Diffs and their flags to the refined columns, each step as some parts.
func (t *homeTable) refineMeter(m data.Meter, parts int, isReadings bool, refined map[string]*store.Column) error {
	readings, err := t.series(m.String())
	if err != nil {
		return err
	}
	isSummed, err := t.isSummed(m)
	if err != nil {
		return err
	}
	if t.refined[m.String()] != nil { // its running sum is gone
		refined[m.String()] = store.Floats(data.Nulls((len(readings)-1)*parts + 1))
	}
	isAmounts := isSummed && !isReadings
	for _, name := range []string{m.Diff(), data.RawPrefix + m.Diff()} {
		if !t.stored.Has(name) {
			continue
		}
		diffs, err := t.series(name)
		if err != nil {
			return err
		}
		shares := data.Nulls((len(diffs)-1)*parts + 1)
		for row := 1; row < len(diffs); row++ {
			if isAmounts || !explains(readings, row, diffs[row]) {
				data.Fill(shares[(row-1)*parts+1:row*parts+1], diffs[row]/float64(parts))
			}
		}
		shares[0] = 0
		refined[name] = store.Floats(shares)
	}
	flags, err := t.read(data.FlagsPrefix+m.Diff(), store.Int)
	if flags != nil {
		sources := count((flags.Len()-1)*parts + 1)
		for row := range sources {
			sources[row] = int32((row + parts - 1) / parts)
		}
		refined[data.FlagsPrefix+m.Diff()] = flags.Take(sources)
	}
	return err
}

// explains reports whether a Diff is the rise of the readings.
func explains(readings []float64, row int, diff float64) bool {
	return math.Abs(readings[row]-readings[row-1]-diff) <= sumNoise
}

// sameTotal allows for a supplier's rounding of each of the parts.
func sameTotal(a, b float64) bool {
	const (
		rounding = 0.002 // kWh, which four quarters in whole Wh can be off together
		share    = 0.02
	)
	return math.Abs(a-b) <= rounding+share*math.Abs(a)
}

// keepFiner settles the periods that one delivery has as a whole and another in parts, if their totals agree.
// Both get the parts. It returns the rows of the stored amounts that it changed.
func keepFiner(stored, delivered []float64, grid data.Grid) (changed []int) {
	isEven := func(shares []float64) bool { return !differ(slices.Min(shares), slices.Max(shares)) }
	for _, period := range slices.Backward(data.Steps()) {
		n := int(period / grid.Step)
		for from := grid.Row(ceil(grid.Start, period)) + 1; n > 1 && from+n <= grid.Len; from += n {
			old := stored[from : from+n]
			now := delivered[from : from+n]
			oldSum, oldCount := data.Sum(old)
			sum, count := data.Sum(now)
			if oldCount < n || count < n || !sameTotal(oldSum, sum) || isEven(old) == isEven(now) {
				continue
			}
			if isEven(now) {
				copy(now, old)
				continue
			}
			copy(old, now)
			for row := from; row < from+n; row++ {
				changed = append(changed, row)
			}
		}
	}
	return changed
}
