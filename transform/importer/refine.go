package importer

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
)

func isGridMeter(m data.Meter) bool { return m.IsImport() || m.IsExport() }

// finerStep returns the step of a delivery whose detail the stored step would lose. A sensor or a
// sub-meter does not change the step of a home's main meter, which would be left with mostly gaps.
func (t *homeTable) finerStep(all []*points) (step time.Duration, isFiner bool) {
	if t.grid.Len <= 1 {
		return 0, false
	}
	hasMainMeter := slices.ContainsFunc(data.Meters(), func(m data.Meter) bool {
		return isGridMeter(m) && t.hasValues(m)
	})
	deciding := slices.DeleteFunc(slices.Clone(all), func(p *points) bool {
		return p.kind == sensor || hasMainMeter && !p.isOfGrid() || len(p.stamps) < 2
	})
	if len(deciding) == 0 {
		return 0, false
	}
	own := t.stored.Grid.Step
	leader := leaderOf(deciding)
	step = leader.step()
	return step, step < own && own%step == 0 && leader.isFinerThan(own)
}

// hasValues reports whether earlier deliveries had a meter.
func (t *homeTable) hasValues(m data.Meter) bool {
	return t.stored != nil && t.stored.Has(m.String()) && !t.stored.AllNull(m.String())
}

// refine puts the stored table on a finer step, as if its rows had come in one file with the new ones:
// amounts are shared among the new steps, and readings have gaps between them.
func (t *homeTable) refine(rows store.Rows, step time.Duration, all []*points) error {
	parts := int(t.stored.Grid.Step / step)
	refined := map[string]*store.Column{}
	for _, m := range data.Meters() {
		isReadings := func(p *points) bool { return p.kind == Readings && p.meter == m }
		if err := t.refineMeter(m, parts, slices.ContainsFunc(all, isReadings), refined); err != nil {
			return err
		}
	}
	finer, err := rows.OpenFrame(step)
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

func (t *homeTable) refineMeter(m data.Meter, parts int, isReadings bool, refined map[string]*store.Column) error {
	readings, err := t.series(m.String())
	if err != nil {
		return err
	}
	isSummed, err := t.isSummed(m)
	if err != nil {
		return err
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
	return math.Abs(readings[row]-readings[row-1]-diff) <= 1e-6
}

// sameTotal allows for a supplier's rounding of each of the parts.
func sameTotal(a, b float64) bool { return math.Abs(a-b) <= 0.002+0.02*math.Abs(a) }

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

// dropCovered drops an amount whose time the rows of a finer file cover, with the same total.
func (j *job) dropCovered(p *points) {
	spacingAt := func(i int) time.Duration { return p.parts[p.origins[i].part].spacing }
	hasOtherSpacing := func(other part) bool { return other.spacing != p.parts[0].spacing }
	if !p.isAmounts() || p.held || !slices.ContainsFunc(p.parts, hasOtherSpacing) {
		return
	}
	finest := slices.MinFunc(p.parts, func(a, b part) int { return cmp.Compare(a.spacing, b.spacing) }).spacing
	covered := make([]bool, len(p.stamps))
	for i, end := range p.stamps {
		if spacingAt(i) == finest {
			continue
		}
		reached := end.Add(-spacingAt(i))
		sum := 0.0
		other, _ := slices.BinarySearch(p.stamps, reached+1)
		for ; other < len(p.stamps) && p.stamps[other] <= end; other++ {
			if spacingAt(other) < spacingAt(i) && p.startOf(other) == reached {
				reached = p.stamps[other]
				sum += p.amountOf(other)
			}
		}
		covered[i] = reached == end && sameTotal(p.amountOf(i), sum)
	}
	p.keep(func(i int) bool {
		if covered[i] {
			j.adjustPoint(repeated, p, i)
		}
		return !covered[i]
	})
}
