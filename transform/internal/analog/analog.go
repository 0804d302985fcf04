package analog

import (
	"context"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/parallel"
	"github.com/etd-explorer/etd/transform/internal/derive"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// Filler fills one home at a time, and reuses its memory for the next.
type Filler struct {
	grid                    data.Grid
	rowsPerHour, rowsPerDay int
	dayShifts               []int // those of otherDays, in rows
	meters                  [data.NumMeters]meter
	flows                   [numFlows]flow
	tariffs                 tariffs
	sample                  sample // of all rows, for the flows' relations
	workers                 []worker
	bounds                  []*bound // of the balances that hold
	boundMemory             [len(balances)][]float64
	inHand                  []*impute.Gap // of one meter
}

// Fill improves the Filled and Methods of a home's meters, which [impute.Series.Fill] has set.
// The result does not depend on the number of workers.
func (f *Filler) Fill(ctx context.Context, workers int, grid data.Grid, meters [data.NumMeters]Meter) error {
	// A register that repeats others would count twice in the flows, so it sits out and follows them afterwards.
	once := meters
	for _, m := range derive.Doubles(func(m data.Meter) bool { return meters[m].hasRisen() }) {
		once[m] = Meter{}
	}

	f.grid = grid
	f.rowsPerHour = rowsPerHourOf(grid)
	f.rowsPerDay = int(data.Day / grid.Step)
	f.dayShifts = f.dayShifts[:0]
	for _, day := range otherDays() {
		f.dayShifts = append(f.dayShifts, day.offset*f.rowsPerDay)
	}
	f.workers = data.Resize(f.workers, workers)
	for i := range f.workers {
		f.workers[i].Filler = f
	}
	if err := f.learn(ctx, once); err != nil {
		return err
	}
	for i := range f.flows {
		for _, id := range flowMeters[i] {
			if err := f.fillMeter(ctx, &f.flows[i], id); err != nil {
				return err
			}
		}
	}
	if err := f.balance(ctx); err != nil {
		return err
	}
	for _, id := range data.Meters() {
		if err := f.finish(ctx, id); err != nil {
			return err
		}
	}

	for _, r := range derive.Directions {
		single := meters[r.Single]
		satOut := once[r.Single].Series == nil && single.isPresent()
		if satOut && single.Impute {
			followTariffs(single.Series, meters[r.High].Filled, meters[r.Low].Filled)
		}
	}
	return nil
}

// Gaps returns those of a meter that was filled, as [impute.Series.Gaps] would list them, if they are known.
// They hold until the next home is filled.
func (f *Filler) Gaps(id data.Meter) (gaps []impute.Gap, isKnown bool) {
	m := &f.meters[id]
	return m.gaps, m.Series != nil && m.Impute && len(m.Spread) == 0
}

func rowsPerHourOf(grid data.Grid) int { return int(time.Hour / grid.Step) }

// learn takes in all that is known of a home before any gap is borrowed.
func (f *Filler) learn(ctx context.Context, meters [data.NumMeters]Meter) error {
	err := parallel.ForEach(ctx, len(f.workers), numFlows, func(_, i int) error {
		for _, id := range flowMeters[i] {
			f.prepare(id, meters[id])
		}
		f.flows[i].remember(f, i)
		return nil
	})
	if err != nil {
		return err
	}
	f.tariffs.learn(f)
	f.bindBalances()
	return f.learnRelations(ctx)
}

// fillMeter fills the gaps of one of a flow's meters. It reads the other meters, and a history that no longer changes.
func (f *Filler) fillMeter(ctx context.Context, flow *flow, id data.Meter) error {
	m := &f.meters[id]
	gaps := f.inHand[:0]
	for i := 0; m.Impute && i < len(m.gaps); i++ {
		switch gap := &m.gaps[i]; {
		case m.losses.interpolates(m.gaps, i, f.rowsPerHour), f.isCoarse(m.gaps, i):
			// These have their fill.
		case f.fillUnlit(id, gap):
			gap.Method = data.NoPanels
		case isAdjustable(gap):
			gaps = append(gaps, gap)
		}
	}
	f.inHand = gaps
	for i := range f.workers {
		w := &f.workers[i]
		w.flow = flow
		w.cached = cached{}
		w.projectDay.Rows = impute.Rows{}
		w.regressions = map[sources]clues{}
	}
	if len(gaps) > 0 && needsSun(id) && flow.daylight == nil {
		flow.daylight = impute.NewDaylight(f.grid, flow.past)
	}

	return f.eachGap(ctx, gaps, func(w *worker, gap *impute.Gap) {
		w.cached.readAhead(flow, gap, f.rowsPerDay)
		if !w.borrow(id, gap) {
			w.fallBack(id, gap)
		}
		if needsSun(id) {
			w.keepToDaylight(id, gap)
		}
	})
}

// eachGap works on some gaps of one meter at the same time, so each may write only its own rows.
func (f *Filler) eachGap(ctx context.Context, gaps []*impute.Gap, work func(*worker, *impute.Gap)) error {
	// Short gaps are bundled, since handing out each would cost more than filling it.
	const rowsPerTask = 256
	var tasks [][]*impute.Gap
	var first, rows int // of the bundle in hand
	for i, gap := range gaps {
		rows += gap.Rows()
		if rows >= rowsPerTask || i == len(gaps)-1 {
			tasks = append(tasks, gaps[first:i+1])
			first = i + 1
			rows = 0
		}
	}
	return parallel.ForEach(ctx, len(f.workers), len(tasks), func(at, task int) error {
		for _, gap := range tasks[task] {
			work(&f.workers[at], gap)
		}
		return nil
	})
}
