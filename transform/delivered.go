package transform

import (
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/internal/counter"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// delivered is one meter as the combine stage leaves it. It reuses its memory for the next.
type delivered struct {
	meter           counter.Meter
	readings, diffs store.Column
	derived         bool // the table has no Diff column
	blanked         []impute.Blanked

	// count is what the meter counted, and counted is that as it is filled. Only the analog method has them.
	count   counter.Count
	counted impute.Series
}

// load reads a meter's readings and Diffs, or makes the Diffs if the table has none.
func (d *delivered) load(frame *store.Frame, m data.Meter, options *Options) error {
	d.meter = counter.Meter{Meter: m, Grid: frame.Grid, Limit: options.Limits.PerStep(m, frame.Grid.Step)}
	d.derived = !frame.Has(m.Diff())
	d.blanked = nil
	readings, err := frame.ReadSeries(m.String(), &d.readings)
	if err != nil {
		return err
	}
	if d.derived {
		d.diffs.Reset(store.Float, len(readings))
		d.blanked = options.Method.Blank(d.meter, readings, d.diffs.Floats())
		return nil
	}
	diffs, err := frame.ReadSeries(m.Diff(), &d.diffs)
	if err == nil && frame.Source != nil {
		impute.ReopenBridges(diffs, readings, func(row int) bool { return frame.Source[row] < 0 })
	}
	return err
}

// Blank makes the readings null that cannot be true by the method's rules, and sets diffs to the rises of the others.
func (method Method) Blank(m counter.Meter, readings, diffs []float64) []impute.Blanked {
	if method == Analog {
		return counter.Blank(m, readings, diffs)
	}
	blanked := impute.Blank(readings, m.Limit, m.Grid.Step)
	impute.Diffs(diffs, readings)
	return blanked
}

// loadForAverage returns the Diffs that a meter brings to its project's average, without some rows, and the highest.
// It reads the readings only if they are needed.
func (d *delivered) loadForAverage(frame *store.Frame, m data.Meter, options *Options, hidden []impute.Rows) (diffs []float64, highest float64, err error) {
	if frame.Has(m.Diff()) && frame.Source == nil {
		if diffs, err = frame.ReadSeries(m.Diff(), &d.diffs); err != nil {
			return nil, 0, err
		}
		impute.Hide(nil, diffs, hidden)
		if options.Method == ETD {
			_, highest = data.Extremes(diffs)
			return diffs, highest, nil
		}
		meter := counter.Meter{Meter: m, Grid: frame.Grid, Limit: options.Limits.PerStep(m, frame.Grid.Step)}
		if plain, highest := counter.IsPlain(meter, diffs); plain && !mayChangeUnit(frame, m) {
			return diffs, highest, nil
		}
	}
	if err := d.load(frame, m, options); err != nil {
		return nil, 0, err
	}
	diffs = d.diffs.Floats()
	impute.Hide(d.readings.Floats(), diffs, hidden)
	if options.Method == Analog {
		d.count.Read(d.meter, d.readings.Floats(), diffs)
		diffs = d.count.Diffs
	}
	_, highest = data.Extremes(diffs)
	return diffs, highest, nil
}

// mayChangeUnit goes by the footer: a change of unit in a gap does not show in the Diffs.
func mayChangeUnit(frame *store.Frame, m data.Meter) bool {
	bounds := frame.Bounds(m.String())
	if bounds == nil || bounds.Kind != store.Float {
		return !frame.AllNull(m.String())
	}
	low := bounds.Floats()[0]
	high := bounds.Floats()[1]
	return low > 0 && high > counter.LeastUnitFactor*low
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

// fill imputes the meter into s by the ETD's rules, and s keeps pointing at d's memory.
// For the analog method it fills what the meter counted, and [Filling.borrow] must follow.
func (d *delivered) fill(s *impute.Series, average []float64, method Method) {
	*s = impute.Series{
		Readings: d.readings.Floats(), Original: d.diffs.Floats(), Average: average, Blanked: d.blanked,
		Filled: s.Filled, Methods: s.Methods,
	}
	if method == ETD {
		s.Limit = impute.OwnLimit(s.Original, d.meter.Limit)
		s.Fill()
		return
	}
	d.count.Read(d.meter, s.Readings, s.Original)
	d.counted = impute.Series{
		Readings: d.count.Readings, Original: d.count.Diffs, Average: average, Limit: d.count.OwnLimit,
		// The ETD's rule would take the night for a stuck meter.
		NeverStuck: d.meter.Meter == data.Solar,
		Filled:     s.Filled, Methods: s.Methods,
	}
	d.counted.Fill()
	s.IsCounted = true
	s.Limit = d.counted.Limit
	s.Filled = d.counted.Filled
	s.Methods = d.counted.Methods
	s.Blanked = slices.Concat(d.blanked, d.count.Untrue)
}
