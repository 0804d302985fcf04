package transform

import (
	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/impute"
)

// delivered is one meter as the combine stage leaves it. It reuses its memory for the next.
type delivered struct {
	readings, diffs store.Column
	derived         bool // the table has no Diff column
	blanked         []impute.Blanked
}

// load reads a meter's readings and Diffs, or makes the Diffs if the table has none.
func (d *delivered) load(frame *store.Frame, m data.Meter, limits data.Limits) error {
	readings, err := frame.ReadSeries(m.String(), &d.readings)
	if err != nil {
		return err
	}
	if d.derived, d.blanked = !frame.Has(m.Diff()), nil; d.derived {
		d.blanked = impute.Blank(readings, limits.PerStep(m, frame.Grid.Step), frame.Grid.Step)
		d.diffs.Reset(store.Float, len(readings))
		impute.Diffs(d.diffs.Floats(), readings)
		return nil
	}
	diffs, err := frame.ReadSeries(m.Diff(), &d.diffs)
	if err == nil && frame.Source != nil {
		impute.ReopenBridges(diffs, readings, func(row int) bool { return frame.Source[row] < 0 })
	}
	return err
}

// loadDiffs is load for callers that need only the Diffs.
func (d *delivered) loadDiffs(frame *store.Frame, m data.Meter, limits data.Limits) (diffs []float64, err error) {
	if frame.Has(m.Diff()) && frame.Source == nil {
		return frame.ReadSeries(m.Diff(), &d.diffs)
	}
	err = d.load(frame, m, limits)
	return d.diffs.Floats(), err
}

// encode returns the readings and the Diffs as chunks.
func (d *delivered) encode(frame *store.Frame, m data.Meter) (readings, diffs *store.Chunk, err error) {
	if len(d.blanked) > 0 {
		readings = store.EncodeCumulative(d.readings.Floats())
	} else if readings, err = frame.Carry(store.Field{Name: m.String(), Kind: store.Float}, &d.readings); err != nil {
		return nil, nil, err
	}
	if d.derived {
		return readings, store.Encode(&d.diffs), nil
	}
	diffs, err = frame.Carry(store.Field{Name: m.Diff(), Kind: store.Float}, &d.diffs)
	return readings, diffs, err
}

// fill imputes the meter into s, which keeps pointing at d's memory.
func (d *delivered) fill(s *impute.Series, average []float64, tableLimit float64) {
	s.Readings, s.Original, s.Average, s.Blanked = d.readings.Floats(), d.diffs.Floats(), average, d.blanked
	s.Limit = impute.OwnLimit(s.Original, tableLimit)
	s.Fill()
}
