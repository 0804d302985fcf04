package analog

import (
	"context"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/parallel"
	"github.com/etd-explorer/etd/transform/internal/derive"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// balances are the derived columns that cannot be negative.
var balances = [...]data.Derived{data.DomesticTotal, data.SelfConsumption}

// giveWay is the order in which meters are adjusted: the grid follows the devices, and those the sun.
var giveWay = []data.Meter{
	data.ExportHigh, data.ExportLow, data.ExportSingle, data.ImportHigh, data.ImportLow, data.ImportSingle,
	data.Radiator, data.Boiler, data.Booster, data.HeatPump, data.Ventilation, data.Solar,
}

// bound keeps one balance of a home from falling below a floor.
type bound struct {
	column data.Derived
	signs  [data.NumMeters]float64
	values []float64
	floor  float64
}

// round is one pass over all meters. The first ones are gentle: they start no
// device and let import and export take turns.
type round struct{ aboveFloor, gentle bool }

var rounds = []round{{true, true}, {true, true}, {false, true}, {false, true}, {false, false}, {false, false}, {false, false}}

func (f *Filler) bindBalances() {
	f.bounds = nil
	for i, column := range balances {
		if b := f.bind(column, &f.slack[i]); b != nil {
			f.bounds = append(f.bounds, b)
		}
	}
}

// balance moves amounts within each gap, from rows where the meters contradict each other to rows with room.
func (f *Filler) balance(ctx context.Context) error {
	bounds := f.bounds
	short, err := f.shortRows(ctx, bounds)
	for _, r := range rounds {
		for i := 0; i < len(giveWay) && err == nil; i++ {
			id := giveWay[i]
			err = f.eachGap(ctx, f.meters[id].gapsAt(short), func(_ *worker, gap impute.Gap) { f.adjust(id, gap, bounds, r) })
		}
		short = slices.DeleteFunc(short, func(row int) bool {
			return !slices.ContainsFunc(bounds, func(b *bound) bool { return b.values[row] < -noise })
		})
	}
	return err
}

// gapsAt returns the gaps that hold any of some rows, which are in order.
func (m *meter) gapsAt(rows []int) (found []impute.Gap) {
	for gaps := m.gaps; m.Impute && len(rows) > 0 && len(gaps) > 0; {
		at, _ := slices.BinarySearchFunc(gaps, rows[0], func(g impute.Gap, row int) int { return g.To - 1 - row })
		gaps = gaps[at:]
		if len(gaps) > 0 && gaps[0].From <= rows[0] {
			found = append(found, gaps[0])
			gaps = gaps[1:]
		}
		if len(gaps) > 0 {
			at, _ = slices.BinarySearch(rows, gaps[0].From)
			rows = rows[at:]
		}
	}
	return found
}

// shortRows computes the balances, and returns the rows in which one is below its floor.
func (f *Filler) shortRows(ctx context.Context, bounds []*bound) ([]int, error) {
	const block = 4096 // rows that stay in a core's cache
	short := make([][]int, (f.grid.Len+block-1)/block)
	err := parallel.ForEach(ctx, len(f.workers), len(short), func(_, task int) error {
		from := task * block
		for _, b := range bounds {
			values := b.values[from:min(from+block, f.grid.Len)]
			clear(values)
			for id, sign := range b.signs {
				if m := &f.meters[id]; m.Series != nil && sign != 0 {
					for i, v := range m.Filled[from:][:len(values)] {
						values[i] += sign * v
					}
				}
			}
			for i, v := range values {
				if v < b.floor-noise {
					short[task] = append(short[task], from+i)
				}
			}
		}
		slices.Sort(short[task])
		return nil
	})
	return slices.Concat(short...), err
}

// noise is what meters that count in Wh can be off by between them.
const noise = 0.001

// bind returns nil unless the home's history shows that a balance holds. It does not with
// a battery, with PV that has no meter, or with a device that is counted twice.
func (f *Filler) bind(column data.Derived, memory *[]float64) *bound {
	const fewestWindows = 24
	b := &bound{column: column, signs: derive.Signs(column)}
	var terms []*flow
	for i := range f.flows {
		if len(f.flows[i].meters) > 0 && b.signs[flowMeters[i][0]] != 0 {
			terms = append(terms, &f.flows[i])
		}
	}
	// Two hours even out the meters that report less often.
	var means []float64
	stride := f.sampleStride(500)
	for row, rows := 0, 2*f.hour; row < f.grid.Len; row += stride {
		mean := 0.0
		for _, term := range terms {
			if term.doubt(row, rows) >= unknownRow {
				mean = data.Null()
				break
			}
			mean += b.signs[flowMeters[term.index][0]] * term.total(row, rows) / float64(rows)
		}
		means = append(means, mean)
	}
	means = data.Sorted(means)
	low := data.Quantile(means, 0.03)
	if len(terms) < 2 || len(means) < fewestWindows || low < -noise {
		return nil
	}
	*memory = data.Resize(*memory, f.grid.Len)
	b.values = *memory
	b.floor = max(low, 0)
	return b
}

// adjust shifts a meter within one gap. A closed gap keeps its sum.
func (f *Filler) adjust(id data.Meter, gap impute.Gap, bounds []*bound, r round) {
	// What was not borrowed stays as the ETD's method has it, unless it cannot be true.
	// So does PV, which the neighbours tell better than the other meters do.
	if !isAdjustable(gap) || r.aboveFloor && (f.meters[id].Methods[gap.From]&data.Analog == 0 || id == data.Solar) {
		return
	}
	m := &f.meters[id]
	sign := 0.0
	for _, b := range bounds {
		if b.signs[id] != 0 {
			sign = b.signs[id]
		}
	}
	_, peak := data.Extremes(m.Filled[gap.From:gap.To])
	// shift is how far a row should move to mend it if above 0, and else how far it can move the other way.
	shift := func(row int) float64 {
		slack := m.Limit
		for _, b := range bounds {
			if b.signs[id] != 0 && r.aboveFloor {
				slack = min(slack, b.values[row]-b.floor)
			} else if b.signs[id] != 0 {
				slack = min(slack, b.values[row])
			}
		}
		room := m.Filled[row]
		if rises := (slack < 0) == (sign > 0); rises {
			room = f.roomToRise(id, row, r.gentle)
		}
		if slack > 0 && r.gentle {
			// Making up for the others must neither lower the gap's peak nor raise it.
			room = min(room, peak-m.Filled[row])
		}
		return orZero(min(max(-slack, -room), room))
	}
	var wanted, spare float64
	for row := gap.From; row < gap.To && sign != 0; row++ {
		by := shift(row)
		wanted += max(by, 0)
		spare += max(-by, 0)
	}
	moved := wanted
	back := 0.0
	if gap.Closed() {
		moved = min(wanted, spare)
		back = moved / spare
	}
	if moved < noise/10 {
		return
	}
	for row := gap.From; row < gap.To; row++ {
		if data.IsNull(m.Filled[row]) {
			continue
		}
		by := shift(row)
		by = max(by, 0)*moved/wanted + min(by, 0)*back
		m.Filled[row] = max(data.Round10(m.Filled[row]+sign*by), 0)
		m.Methods[row] |= data.Analog
		for _, b := range bounds {
			b.values[row] += b.signs[id] * sign * by
		}
	}
}

func (f *Filler) roomToRise(id data.Meter, row int, gentle bool) float64 {
	m := &f.meters[id]
	room := max(m.Limit-m.Filled[row], 0)
	imports := id.IsImport()
	switch {
	case !m.mayRise[row] || gentle && imports && f.flows[exportFlow].filled(row) > 0:
		return 0
	case gentle && !imports:
		return min(room, m.Filled[row])
	}
	return room
}
