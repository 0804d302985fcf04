package analog

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/parallel"
	"github.com/etd-explorer/etd/transform/internal/derive"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// balances are the derived columns that cannot be negative.
var balances = [...]data.Derived{data.DomesticTotal, data.SelfConsumption}

// giveWay is the order in which meters are adjusted: the grid and a battery follow the devices, and those the sun.
var giveWay = []data.Meter{
	data.ExportHigh, data.ExportLow, data.ExportSingle, data.ImportHigh, data.ImportLow, data.ImportSingle,
	data.BatteryIn, data.BatteryOut,
	data.Radiator, data.Boiler, data.Booster, data.HeatPump, data.Ventilation, data.Solar,
}

// bound keeps one balance of a home from falling below a floor.
type bound struct {
	column data.Derived
	// These say whether the balance adds (1) or subtracts (-1) each meter and each flow.
	signs     [data.NumMeters]float64
	flowSigns [numFlows]float64
	values    []float64 // the balance in each row
	floor     float64   // the least that it usually is, which for household use is the base load
}

// round is one pass over all meters.
type round struct {
	// aboveFloor aims for each balance's floor, and not just for 0.
	aboveFloor bool
	// gentle starts no device, lets import and export take turns, and keeps each gap's peak.
	gentle bool
}

// rounds go from what is likely to what must be true. Each kind comes more than once,
// since a move in one meter makes room for another.
var rounds = slices.Concat(
	slices.Repeat([]round{{aboveFloor: true, gentle: true}}, 2),
	slices.Repeat([]round{{gentle: true}}, 2),
	slices.Repeat([]round{{}}, 3),
)

// noise is what meters that count in Wh can be off by between them.
const noise = 0.001

// bindBalances finds the balances that hold in this home.
func (f *Filler) bindBalances() {
	f.bounds = nil
	for i, column := range balances {
		if b := f.bind(column, &f.boundMemory[i]); b != nil {
			f.bounds = append(f.bounds, b)
		}
	}
}

// balance moves amounts within each gap, from rows where the meters contradict each other to rows with room.
func (f *Filler) balance(ctx context.Context) error {
	short, err := f.shortRows(ctx)
	if err != nil {
		return err
	}
	isSettled := func(row int) bool {
		return !slices.ContainsFunc(f.bounds, func(b *bound) bool { return b.values[row] < -noise })
	}
	for _, r := range rounds {
		for _, id := range giveWay {
			adjust := func(_ *worker, gap *impute.Gap) { f.adjust(id, gap, r) }
			f.inHand = f.meters[id].gapsAt(f.inHand[:0], short)
			if err := f.eachGap(ctx, f.inHand, adjust); err != nil {
				return err
			}
		}
		short = slices.DeleteFunc(short, isSettled)
	}
	return nil
}

// gapsAt appends the gaps that hold any of some rows, which are in order.
func (m *meter) gapsAt(found []*impute.Gap, rows []int) []*impute.Gap {
	if !m.Impute {
		return found
	}
	for gaps := m.gaps; len(rows) > 0; rows = rows[1:] {
		// A step that doubles is quick both for a few rows and for very many.
		step := 1
		for ; step < len(gaps) && gaps[step].From <= rows[0]; step *= 2 {
			gaps = gaps[step:]
		}
		gaps = gaps[impute.GapAfter(gaps[:min(step, len(gaps))], rows[0]):]
		if len(gaps) > 0 && gaps[0].From <= rows[0] {
			found = append(found, &gaps[0])
			gaps = gaps[1:]
		}
	}
	return found
}

// shortRows computes the balances, and returns the rows in which one is below its floor.
func (f *Filler) shortRows(ctx context.Context) ([]int, error) {
	const block = 4096 // rows that stay in a core's cache
	short := make([][]int, (f.grid.Len+block-1)/block)
	err := parallel.ForEach(ctx, len(f.workers), len(short), func(_, task int) error {
		from := task * block
		for _, b := range f.bounds {
			values := b.values[from:min(from+block, f.grid.Len)]
			clear(values)
			for id, sign := range b.signs {
				if m := &f.meters[id]; m.Series != nil && sign != 0 {
					floats.AddScaled(values, sign, m.Filled[from:][:len(values)])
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

// bind returns nil unless the home's history shows that a balance holds. It does not with PV or a battery that
// has no meter, or with a device that is counted twice. Nor does self-consumption's with a battery that buys.
func (f *Filler) bind(column data.Derived, memory *[]float64) *bound {
	const (
		wantedWindows = 500
		fewestWindows = 24
		// The floor is this quantile of the windows, so that a few with faulty readings do not undo the rule.
		floorQuantile = 0.03
	)
	b := &bound{column: column, signs: derive.Signs(column)}
	var terms []*flow
	for i := range f.flows {
		b.flowSigns[i] = b.signs[flowMeters[i][0]]
		if len(f.flows[i].meters) > 0 && b.flowSigns[i] != 0 {
			terms = append(terms, &f.flows[i])
		}
	}

	means := f.sampleBalance(b, terms, strideFor(wantedWindows, f.grid.Len))
	if len(means) < fewestWindows {
		means = f.sampleBalance(b, terms, f.rowsPerHour) // the history may be a small part of a long series
	}
	low := data.Quantile(means, floorQuantile)
	if len(terms) < 2 || len(means) < fewestWindows || low < -noise {
		return nil
	}
	*memory = data.Resize(*memory, f.grid.Len)
	b.values = *memory
	b.floor = max(low, 0)
	return b
}

// sampleBalance returns a balance's mean in windows all over the history in which its terms are known, sorted.
func (f *Filler) sampleBalance(b *bound, terms []*flow, stride int) []float64 {
	rows := 2 * f.rowsPerHour // which evens out the meters that report less often
	var means []float64
	for row := 0; row < f.grid.Len; row += stride {
		mean := 0.0
		for _, term := range terms {
			if term.doubt(row, rows) >= unknownRow {
				mean = data.Null()
				break
			}
			mean += b.flowSigns[term.index] * term.total(row, rows) / float64(rows)
		}
		means = append(means, mean)
	}
	return data.Sorted(means)
}

// adjust shifts a meter within one gap. A closed gap keeps its sum.
func (f *Filler) adjust(id data.Meter, gap *impute.Gap, r round) {
	const leastMove = noise / 10
	m := &f.meters[id]
	sign := f.signOf(id)
	// What was not borrowed stays as it is, unless it cannot be true.
	// So does PV, which the neighbours tell better than the other meters do.
	isTrusted := m.losses == patchy && f.isShort(gap) || m.Methods[gap.From]&data.Analog == 0 || id == data.Solar
	if sign == 0 || !isAdjustable(gap) || r.aboveFloor && isTrusted {
		return
	}

	// shift is how far a row should move to mend it if above 0, and else how far it can move the other way.
	_, peak := data.Extremes(m.Filled[gap.From:gap.To])
	shift := func(row int) float64 {
		slack := f.slack(id, row, r)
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
	for row := gap.From; row < gap.To; row++ {
		by := shift(row)
		wanted += max(by, 0)
		spare += max(-by, 0)
	}
	moved := wanted
	spareUsed := 0.0 // as a share
	if gap.Closed() {
		moved = min(wanted, spare)
		spareUsed = moved / spare
	}
	if moved < leastMove {
		return
	}

	for row := gap.From; row < gap.To; row++ {
		if data.IsNull(m.Filled[row]) {
			continue
		}
		by := shift(row)
		by = max(by, 0)*moved/wanted + min(by, 0)*spareUsed
		m.Filled[row] = max(data.Round10(m.Filled[row]+sign*by), 0)
		m.Methods[row] |= data.Analog
		for _, b := range f.bounds {
			b.values[row] += b.signs[id] * sign * by
		}
	}
}

// signOf tells whether the balances add a meter (1), subtract it (-1) or lack it. They never disagree.
func (f *Filler) signOf(id data.Meter) float64 {
	for _, b := range f.bounds {
		if b.signs[id] != 0 {
			return b.signs[id]
		}
	}
	return 0
}

// slack is how far the tightest balance with a meter is above a round's aim. It is negative in a row to mend.
func (f *Filler) slack(id data.Meter, row int, r round) float64 {
	slack := f.meters[id].Limit
	for _, b := range f.bounds {
		switch {
		case b.signs[id] == 0:
		case r.aboveFloor:
			slack = min(slack, b.values[row]-b.floor)
		default:
			slack = min(slack, b.values[row])
		}
	}
	return slack
}

// roomToRise is how much a meter may get on top of its fill in a row.
func (f *Filler) roomToRise(id data.Meter, row int, gentle bool) float64 {
	m := &f.meters[id]
	room := max(m.Limit-m.Filled[row], 0)
	switch {
	case !m.mayRise[row]:
		return 0
	case !gentle:
		return room
	case !id.IsImport():
		return min(room, m.Filled[row]) // it at most doubles, so what is off stays off
	case f.flows[exportFlow].filled(row) > 0:
		return 0
	}
	return room
}
