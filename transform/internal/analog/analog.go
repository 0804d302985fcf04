// Package analog fills gaps with values that the home itself has had at like
// times, so that peaks survive. It works on slices and does no I/O.
//
// It starts from the ETD's fill, which decides what kind of gap each is, and
// which stays where the home has no history. For each gap it works out the
// levels (which values occur) and the order (when each does) apart, since the
// first can be told far better than the second. Then it makes the meters agree.
package analog

import (
	"context"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/parallel"
	"github.com/etd-explorer/etd/transform/internal/derive"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// Meter is one meter of a home. Its Series is nil if the home lacks it.
type Meter struct {
	*impute.Series
	// Impute is false for a meter that only informs the others.
	Impute bool
	// Spread has the time of each rise of a meter that counts coarsely, in order.
	Spread []impute.Rows
	// Homes counts those behind the Average in each of the project's rows, of
	// which Offset is this home's first. Counted says that it is among them.
	Homes   []int32
	Offset  int
	Counted bool
}

func (m *Meter) homes(row int) int {
	row += m.Offset
	if row < 0 || row >= len(m.Homes) {
		return 0
	}
	return int(m.Homes[row])
}

// meter is a Meter while its home is being filled.
type meter struct {
	Meter
	gaps []impute.Gap
	// unsure has the rows of its gaps, but for those over which it stood still.
	// Among them, mayRise has those in which it can have moved.
	unsure, mayRise []bool
}

// Filler fills one home at a time, and reuses its memory for the next.
type Filler struct {
	grid      data.Grid
	hour, day int // in rows
	meters    [data.NumMeters]meter
	flows     [numFlows]flow
	tariffs   tariffs
	workers   []worker
	bounds    []*bound // of the balances that hold
	slack     [len(balances)][]float64
}

// Fill improves the Filled and Methods of a home's meters, which [impute.Series.Fill] has set.
// The result does not depend on the number of workers.
func (f *Filler) Fill(ctx context.Context, workers int, grid data.Grid, meters [data.NumMeters]Meter) error {
	once := meters
	for _, m := range derive.Doubles(func(m data.Meter) bool { return meters[m].hasRisen() }) {
		once[m] = Meter{}
	}
	if err := f.fill(ctx, workers, grid, once); err != nil {
		return err
	}
	for _, r := range derive.Directions {
		if single := meters[r.Single]; single.Impute && once[r.Single].Series == nil && single.isPresent() {
			followTariffs(single.Series, meters[r.High].Filled, meters[r.Low].Filled)
		}
	}
	return nil
}

func (m Meter) isPresent() bool { return m.Series != nil && !impute.Absent(m.Readings, m.Original) }

// hasRisen tells a meter that counts from a column that a supplier fills with 0.
func (m Meter) hasRisen() bool {
	return m.Series != nil && data.AnyPositive(m.Original)
}

// followTariffs gives the gaps of a register for both tariffs the course of the two that count each.
func followTariffs(single *impute.Series, high, low []float64) {
	var fill []float64
	for _, gap := range slices.Collect(single.Gaps()) {
		fill = fill[:0]
		for row := gap.From; row < gap.To; row++ {
			fill = append(fill, high[row]+low[row])
		}
		if !isAdjustable(gap) || slices.ContainsFunc(fill, data.IsNull) || gap.Closed() && !scaleTo(fill, gap.Jump) {
			continue
		}
		if slices.Max(fill) > single.Limit {
			continue
		}
		for i, v := range fill {
			single.Filled[gap.From+i] = data.Round10(v)
			single.Methods[gap.From+i] |= gap.Method | data.Analog
		}
	}
}

func (f *Filler) fill(ctx context.Context, workers int, grid data.Grid, meters [data.NumMeters]Meter) error {
	f.grid = grid
	f.hour = int(time.Hour / grid.Step)
	f.day = int(data.Day / grid.Step)
	f.workers = data.Resize(f.workers, workers)
	err := parallel.ForEach(ctx, workers, numFlows, func(_, i int) error {
		for _, m := range flowMeters[i] {
			f.prepare(m, meters[m])
		}
		f.flows[i].remember(f, i)
		return nil
	})
	if err != nil {
		return err
	}
	f.tariffs.learn(f)
	f.bindBalances()
	if err := f.learnRelations(ctx); err != nil {
		return err
	}
	for i := range f.flows {
		for _, m := range flowMeters[i] {
			if err := f.fillMeter(ctx, &f.flows[i], m); err != nil {
				return err
			}
		}
	}
	return f.balance(ctx)
}

func (f *Filler) prepare(id data.Meter, given Meter) {
	m := &f.meters[id]
	m.Meter = given
	m.gaps = m.gaps[:0]
	if !m.isPresent() {
		m.Series = nil
		return
	}
	m.gaps = slices.AppendSeq(m.gaps, m.Gaps())
	m.addSpreadRises()
	if m.Impute {
		f.evenOutReports(m, needsSun(id))
	}
	m.unsure = data.Resize(m.unsure, len(m.Filled))
	m.mayRise = data.Resize(m.mayRise, len(m.Filled))
	clear(m.unsure)
	for _, gap := range m.gaps {
		for row := gap.From; row < gap.To; row++ {
			m.unsure[row] = gap.Method != data.ZeroJump
			m.mayRise[row] = m.Filled[row] > 0
		}
	}
}

// evenOutReports spreads each report of a device that reports seldom evenly.
// In the neighbours' shape it would have their peaks, which is right only if it has their sun.
func (f *Filler) evenOutReports(m *meter, sharesSun bool) {
	for i := range m.gaps {
		gap := &m.gaps[i]
		if gap.Method&^data.LimitAdjusted != data.ScaledFill || gap.Stuck || !f.isCoarse(m.gaps, i) {
			continue
		}
		if sharesSun && len(m.Spread) == 0 {
			continue
		}
		gap.Method = data.LinearFill
		data.Fill(m.Filled[gap.From:gap.To], data.Round10(gap.Jump/float64(gap.Rows())))
		data.Fill(m.Methods[gap.From:gap.To], gap.Method)
	}
}

// addSpreadRises makes each coarse rise a gap of its own, within which the balance may move it.
func (m *meter) addSpreadRises() {
	for _, rows := range m.Spread {
		methods := m.Methods[rows.From:rows.To]
		if slices.ContainsFunc(methods, func(method data.Method) bool { return method != 0 }) {
			continue
		}
		data.Fill(methods, data.Spread)
		gap := m.Measured(impute.Gap{From: rows.From, To: rows.To})
		gap.Jump = gap.Filled
		m.gaps = append(m.gaps, gap)
	}
	if len(m.Spread) > 0 {
		slices.SortFunc(m.gaps, func(a, b impute.Gap) int { return a.From - b.From })
	}
}

// isAdjustable reports whether a gap leaves anything to choose.
func isAdjustable(gap impute.Gap) bool {
	return (gap.Imputed > 0 || !data.IsNull(gap.Jump)) && gap.Method&(data.ZeroJump|data.ZeroStart) == 0 && (gap.Rows() > 1 || !gap.Closed())
}

func (f *Filler) isShort(gap impute.Gap) bool {
	return gap.Closed() && gap.Rows() <= f.hour || gap.IsSpread()
}

// isCoarse reports whether a gap is the time between two reports of a device that has no finer history.
func (f *Filler) isCoarse(gaps []impute.Gap, i int) bool {
	gap := gaps[i]
	return f.isShort(gap) && (gap.IsSpread() || i > 0 && gaps[i-1].To == gap.From || i+1 < len(gaps) && gaps[i+1].From == gap.To)
}

// fillMeter reads the other meters, and a history that no longer changes.
func (f *Filler) fillMeter(ctx context.Context, flow *flow, id data.Meter) error {
	m := &f.meters[id]
	var gaps []impute.Gap
	for i := 0; i < len(m.gaps) && m.Impute; i++ {
		if isAdjustable(m.gaps[i]) && !f.isCoarse(m.gaps, i) {
			gaps = append(gaps, m.gaps[i])
		}
	}
	for i := range f.workers {
		w := &f.workers[i]
		w.Filler = f
		w.flow = flow
		w.clues = clues{picked: w.clues.picked[:0]}
	}
	if len(gaps) > 0 && needsSun(id) && flow.daylight == nil {
		flow.daylight = impute.NewDaylight(f.grid, flow.past)
	}
	return f.eachGap(ctx, gaps, func(w *worker, gap impute.Gap) {
		if !w.borrow(id, gap) {
			w.fallBack(id, gap)
		}
		if needsSun(id) {
			w.keepToDaylight(id, gap)
		}
	})
}

// eachGap works on some gaps of one meter at the same time, so each may write only its own rows.
func (f *Filler) eachGap(ctx context.Context, gaps []impute.Gap, work func(*worker, impute.Gap)) error {
	// The long ones go first, so that the workers finish together.
	const rowsPerTask = 64
	var long, short [][]impute.Gap
	for from, to, rows := 0, 0, 0; to < len(gaps); to++ {
		rows += gaps[to].Rows()
		if gaps[to].Rows() > f.day {
			long = append(long, gaps[from:to+1])
			from = to + 1
			rows = 0
		} else if rows >= rowsPerTask || to == len(gaps)-1 {
			short = append(short, gaps[from:to+1])
			from = to + 1
			rows = 0
		}
	}
	tasks := slices.Concat(long, short)
	return parallel.ForEach(ctx, len(f.workers), len(tasks), func(at, task int) error {
		for _, gap := range tasks[task] {
			work(&f.workers[at], gap)
		}
		return nil
	})
}
