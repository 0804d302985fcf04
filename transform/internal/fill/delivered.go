package fill

import (
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/internal/correct"
	"github.com/etd-explorer/etd/transform/internal/counter"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// Delivered is one meter as the combine stage leaves it. It reuses its memory for the next.
type Delivered struct {
	// Blanked are the stretches of readings that could not be true, and were made null.
	Blanked []impute.Blanked

	meter           counter.Meter
	readings, diffs store.Column
	// diffsAreOurs says that the table has no Diff column, so that they were made from the readings.
	diffsAreOurs bool
	// estimates are the Diffs that were not measured in their own rows.
	estimates []impute.Rows
	// marks are the rows that corrections are about, and isEdited says that those have changed what was read.
	marks    []correct.Mark
	isEdited bool

	// count is what the meter counted, and counted is that as it is filled. Only the analog method has them.
	count   counter.Count
	counted impute.Series
}

// IsBlank reports a meter that reads as one without columns: only nulls, but for the 0 of the first Diff.
// It leaves a column with a fault to [Delivered.Read], which names that.
func IsBlank(table correct.Table, m data.Meter, buffer *store.Column) bool {
	if !table.AllNull(m.String()) {
		return false
	}
	// Reading shows whether the footer is right.
	if table.Has(m.String()) {
		if _, err := table.ReadSeries(m.String(), buffer); err != nil {
			return false
		}
	}
	if !table.Has(m.Diff()) {
		return true
	}
	diffs, err := table.ReadSeries(m.Diff(), buffer)
	return err == nil && diffs[0] == 0 && impute.Absent(nil, diffs)
}

// lacks reports a meter that a table has no column of, also after its corrections.
func lacks(table correct.Table, m data.Meter) bool {
	return !table.Has(m.String()) && !table.Has(m.Diff())
}

// Read reads a meter's readings and Diffs, or makes the Diffs if the table has none.
func (d *Delivered) Read(table correct.Table, m data.Meter, rules Rules) error {
	d.marks = correct.Marks(table.Corrections, m, table.Grid)
	d.isEdited = false
	if err := d.readColumns(table, m, rules); err != nil {
		return err
	}
	if len(d.marks) > 0 && impute.Absent(d.readings.Floats(), d.diffs.Floats()) {
		d.marks = nil
	}
	d.openMarkedGaps()
	return nil
}

func (d *Delivered) readColumns(table correct.Table, m data.Meter, rules Rules) error {
	d.meter = rules.meterOn(table.Grid, m)
	d.diffsAreOurs = !table.Has(m.Diff())
	d.Blanked = nil
	d.estimates = nil
	readings, err := table.ReadSeries(m.String(), &d.readings)
	if err != nil {
		return err
	}
	if d.diffsAreOurs {
		d.diffs.Reset(store.Float, len(readings))
		d.Blanked = rules.Method.Blank(d.meter, readings, d.diffs.Floats())
		return nil
	}
	diffs, err := table.ReadSeries(m.Diff(), &d.diffs)
	if err != nil {
		return err
	}
	if table.Source != nil {
		isSkipped := func(row int) bool { return table.Source[row] < 0 }
		impute.ReopenBridges(diffs, readings, isSkipped)
	}
	return d.readEstimates(table, m)
}

// Encode returns the readings and the Diffs for a file. Those that have not changed keep the table's own pages.
func (d *Delivered) Encode(table correct.Table) (readings, diffs *store.Chunk, err error) {
	m := d.meter.Meter
	if len(d.Blanked) > 0 || d.isEdited {
		readings = store.EncodeCumulative(d.readings.Floats())
	} else {
		readings, err = table.Carry(store.Field{Name: m.String(), Kind: store.Float}, &d.readings)
		if err != nil {
			return nil, nil, err
		}
	}
	if d.diffsAreOurs || d.isEdited {
		return readings, store.Encode(&d.diffs), nil
	}
	diffs, err = table.Carry(store.Field{Name: m.Diff(), Kind: store.Float}, &d.diffs)
	return readings, diffs, err
}

// forAverage returns the Diffs that a meter brings to its project's average, without some rows, and the highest.
func (d *Delivered) forAverage(
	table correct.Table, m data.Meter, rules Rules, hidden []impute.Rows,
) (diffs []float64, highest float64, err error) {
	if lacks(table, m) && len(hidden) == 0 {
		return []float64{0}, 0, nil // the first Diff is 0 by convention
	}
	// The published method mostly needs only the stored Diffs. The other must see the readings,
	// since a fault can lie within a gap.
	if rules.Method == ETD && table.Has(m.Diff()) && table.Source == nil && len(table.Corrections) == 0 {
		diffs, err = table.ReadSeries(m.Diff(), &d.diffs)
		if err != nil {
			return nil, 0, err
		}
		impute.Hide(nil, diffs, hidden)
		_, highest = data.Extremes(diffs)
		return diffs, highest, nil
	}

	if err := d.Read(table, m, rules); err != nil {
		return nil, 0, err
	}
	diffs = d.diffs.Floats()
	impute.Hide(d.readings.Floats(), diffs, hidden)
	if rules.Method == Analog {
		d.count.Read(d.meter, d.readings.Floats(), diffs)
		return d.count.Diffs, d.count.Highest(), nil
	}
	_, highest = data.Extremes(diffs)
	return diffs, highest, nil
}

// leaveUnfilled sets s to the meter as it is. Its Filled is a copy, as that of a filled meter.
func (d *Delivered) leaveUnfilled(s *impute.Series) {
	s.Filled = append(s.Filled[:0], d.diffs.Floats()...)
	*s = impute.Unfilled(d.readings.Floats(), s.Filled, d.meter.Limit)
}

// fillByRules imputes the meter into s by the ETD's rules. The readings and the original Diffs of s stay in d's memory.
// For the analog method it fills what the meter counted, and [Home.borrow] must follow.
func (d *Delivered) fillByRules(s *impute.Series, request Request) {
	average := request.Averages[d.meter.Meter].On(d.meter.Grid)
	*s = impute.Series{
		Readings: d.readings.Floats(),
		Original: d.diffs.Floats(),
		Average:  average,
		Blanked:  d.Blanked,
		Filled:   s.Filled,
		Methods:  s.Methods,
	}
	if request.Method == ETD {
		s.Limit = impute.OwnLimit(s.Original, d.meter.Limit)
		s.Fill()
		return
	}

	d.countUp(request.Sound[d.meter.Meter])
	d.counted = impute.Series{
		Readings: d.count.Readings,
		Original: d.count.Diffs,
		Average:  average,
		Limit:    d.count.OwnLimit,
		// The ETD's rule would take the night for a stuck meter.
		NeverStuck: d.meter.Meter == data.Solar,
		Filled:     s.Filled,
		Methods:    s.Methods,
	}
	d.counted.Fill()
	d.prefillMarkedGaps(&d.counted)
	s.IsCounted = true
	s.Limit = d.counted.Limit
	s.Filled = d.counted.Filled
	s.Methods = d.counted.Methods
	s.Blanked = slices.Concat(d.Blanked, d.count.Untrue)
}
