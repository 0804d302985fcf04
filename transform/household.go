package transform

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/parallel"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/internal/coverage"
	"github.com/etd-explorer/etd/transform/internal/derive"
	"github.com/etd-explorer/etd/transform/internal/impute"
	"github.com/etd-explorer/etd/transform/internal/resample"
)

// scratch is a worker's memory, which holds nothing between tasks.
type scratch struct {
	delivered     delivered
	series        impute.Series
	gaps          []impute.Gap
	column, other store.Column
	values        []float64
}

// household is the home that a pass is working on.
type household struct {
	*home
	project *project
	frame   *store.Frame

	// carried has the columns as they were read, and made those that the stages add or replace.
	carried, made *chunkSet
	resampled     map[data.Interval]*chunkSet

	quality *coverage.Household
	notes   [data.NumMeters][]Note
	present [data.NumMeters]bool
	// methods is kept for the grid's meters, if the dataset has single-tariff ones.
	methods [data.NumMeters][]data.Method

	// These keep their memory for the next household.
	diffs   [data.NumMeters][]float64 // filled
	derived [data.NumDerived][]float64
}

// runHousehold takes one home through the pass's stages, except average.
func (p *pass) runHousehold(ctx context.Context, project *project, home *home) error {
	frame, err := home.open()
	if err != nil {
		return home.blame(err)
	}
	defer frame.Close()
	h := &p.house
	*h = household{home: home, project: project, frame: frame, carried: &chunkSet{}, diffs: h.diffs, derived: h.derived}
	h.made = &chunkSet{under: h.carried}
	h.carried.putKeys(home.Project, home.Household, p.stamps.of(home.grid))
	h.quality = coverage.NewHousehold(home.Household, home.grid)

	if p.first <= Calculate {
		err = p.tasks(ctx, p.columnTasks(h))
	}
	if err == nil && p.borrows() {
		err = p.borrow(ctx, h)
	}
	if err == nil && p.has(Calculate) {
		err = p.calculate(ctx, h)
	}
	if err == nil && p.last >= Calculate {
		err = p.tasks(ctx, p.resampleTasks(h))
	}
	if err != nil {
		return home.blame(err)
	}
	return p.writeHousehold(h)
}

// columnTasks covers every column of the source. The meters go first, since they take longest.
func (p *pass) columnTasks(h *household) []func(*scratch) error {
	var tasks []func(*scratch) error
	for _, m := range p.meters {
		if p.first == Calculate {
			tasks = append(tasks, func(s *scratch) error { return h.readFilled(m, s) })
		} else {
			tasks = append(tasks, func(s *scratch) error { return p.runMeter(h, m, s) })
		}
	}
	for _, field := range p.fields {
		v := data.Describe(field.Name)
		ofMeter := v.OfMeter() && (field.Name == v.Meter.String() || field.Name == v.Meter.Diff())
		if !ofMeter && !data.IsKey(field.Name) {
			tasks = append(tasks, func(*scratch) error { return h.carry(field, nil) })
		}
	}
	return tasks
}

func (h *household) carry(field store.Field, read *store.Column) error {
	chunk, err := h.frame.Carry(field, read)
	h.carried.put(field.Name, chunk)
	return err
}

// runMeter is the combine and impute stages for one meter.
func (p *pass) runMeter(h *household, m data.Meter, s *scratch) error {
	d := &s.delivered
	series := &s.series
	if p.borrows() {
		d = &p.filling.delivered[m]
		series = &p.filling.Series[m]
	}
	if err := d.load(h.frame, m, &p.Options); err != nil {
		return err
	}
	readings, diffs, err := d.encode(h.frame, m)
	if err != nil {
		return err
	}
	h.carried.put(m.String(), readings)
	h.carried.put(m.Diff(), diffs)
	h.noteBlanked(m, d.blanked)
	if !p.has(Impute) {
		return nil
	}
	h.present[m] = !impute.Absent(d.readings.Floats(), d.diffs.Floats())
	if tableLimit := p.Limits.PerStep(m, h.grid.Step); slices.Contains(p.Meters, m) {
		h.made.put(m.Original(), readings)
		h.made.put(m.OldDiff(), diffs)
		h.made.put(m.Average(), p.averager.chunk(m, h.grid))
		series.Filled = h.diffs[m]
		d.fill(series, p.averager.on(m, h.grid), p.Method)
		h.diffs[m] = series.Filled
	} else {
		h.diffs[m] = append(h.diffs[m][:0], d.diffs.Floats()...)
		*series = impute.Unfilled(d.readings.Floats(), h.diffs[m], tableLimit)
	}
	if !p.borrows() {
		p.finishMeter(h, m, series, s)
	} else if doubt := d.count.Doubt; doubt != nil && slices.Contains(p.Meters, m) {
		return fmt.Errorf("%w, or leave the home out with the line \"exclude %d\" in %s", doubt, h.Household, p.Folders.DecisionsPath())
	}
	return nil
}

// borrow is the analog method, which needs all meters filled before it finishes any.
func (p *pass) borrow(ctx context.Context, h *household) error {
	p.filling.Household = h.Household
	p.filling.Grid = h.grid
	if err := p.filling.borrow(ctx, p.Options, &p.averages); err != nil {
		return err
	}
	return parallel.ForEach(ctx, p.Workers, len(p.meters), func(worker, i int) error {
		m := p.meters[i]
		p.finishMeter(h, m, &p.filling.Series[m], &p.scratch[worker])
		return nil
	})
}

// finishMeter assesses a filled meter, and encodes the columns that follow from it.
func (p *pass) finishMeter(h *household, m data.Meter, series *impute.Series, s *scratch) {
	p.totals.diffs[m].Add(h.project.offset(h.home), h.diffs[m])
	if !slices.Contains(p.Meters, m) {
		return
	}
	if h.mayCountTwice(m) {
		h.methods[m] = slices.Clone(series.Methods)
	}
	if p.borrows() {
		h.noteBlanked(m, p.filling.delivered[m].count.Untrue)
	}
	s.gaps = slices.AppendSeq(s.gaps[:0], series.Gaps())
	h.quality.Assess(m, series, s.gaps)
	h.noteImputation(m, s.gaps, p.Limits.PerStep(m, h.grid.Step))
	if len(s.gaps) > 0 || series.Reread != 0 {
		h.made.put(m.Diff(), store.Encode(store.Floats(series.Filled)))
	}

	s.column.Reset(store.Float, h.grid.Len)
	s.other.Reset(store.Float, h.grid.Len)
	series.Accumulate(s.column.Floats(), s.other.Floats())
	h.made.put(m.String(), store.EncodeCumulative(s.column.Floats()))
	h.made.put(m.Check(), store.Encode(&s.other))

	s.column.Reset(store.Int, h.grid.Len)
	s.other.Reset(store.Bool, h.grid.Len)
	types := s.column.Ints()
	flags := s.other.Ints()
	data.Fill(types, store.NullInt)
	clear(flags)
	touched := s.gaps
	if series.Reread != 0 {
		touched = []impute.Gap{{To: h.grid.Len}}
	}
	for _, gap := range touched {
		for row := gap.From; row < gap.To; row++ {
			types[row] = cmp.Or(int64(series.Methods[row]), store.NullInt)
			if series.IsImputed(row) {
				flags[row] = 1
			}
		}
	}
	h.made.put(m.ImputeType(), store.Encode(&s.column))
	h.made.put(m.IsImputed(), store.Encode(&s.other))
}

// readFilled takes a meter from the impute stage's file.
func (h *household) readFilled(m data.Meter, s *scratch) error {
	filled, err := h.frame.ReadSeries(m.Diff(), &s.column)
	if err != nil {
		return err
	}
	h.diffs[m] = append(h.diffs[m][:0], filled...)
	h.present[m] = true
	if impute.Absent(nil, filled) {
		absent, err := storedAbsent(h.frame, m, &s.delivered)
		if err != nil {
			return err
		}
		h.present[m] = !absent
	}
	if h.mayCountTwice(m) {
		types, err := h.frame.ReadSeries(m.ImputeType(), &s.other)
		if err != nil {
			return err
		}
		h.methods[m] = make([]data.Method, len(types))
		for row, code := range types {
			if code > 0 {
				h.methods[m][row] = data.Method(code)
			}
		}
	}
	if err := h.carry(store.Field{Name: m.Diff(), Kind: store.Float}, &s.column); err != nil {
		return err
	}
	return h.carry(store.Field{Name: m.String(), Kind: store.Float}, nil)
}

// mayCountTwice reports a meter of the grid in a table that has a single-tariff register.
func (h *household) mayCountTwice(m data.Meter) bool {
	has := func(single data.Meter) bool { return h.frame.Has(single.String()) || h.frame.Has(single.Diff()) }
	return m.IsImport() && has(data.ImportSingle) || m.IsExport() && has(data.ExportSingle)
}

// storedAbsent tells from an imputed table whether a meter was absent.
func storedAbsent(frame *store.Frame, m data.Meter, d *delivered) (bool, error) {
	readingsName := m.Original()
	if !frame.Has(readingsName) {
		readingsName = m.String() // the meter was not imputed
	}
	readings, err := frame.ReadSeries(readingsName, &d.readings)
	if err != nil {
		return false, err
	}
	diffs, err := frame.ReadSeries(m.OldDiff(), &d.diffs)
	return impute.Absent(readings, diffs), err
}

// calculate computes the derived columns, in blocks of rows that stay in a core's cache.
func (p *pass) calculate(ctx context.Context, h *household) error {
	const block = 4096
	h.made.put(data.Solar.CalculatedDiff(), h.made.get(data.Solar.Diff()))
	var diffs [data.NumMeters][]float64
	for m := range diffs {
		if h.present[m] {
			diffs[m] = h.diffs[m]
		}
	}
	for d := range h.derived {
		h.derived[d] = data.Resize(h.derived[d], h.grid.Len)
	}
	formulas := derive.Bind(derive.CountOnce(diffs, h.methods), h.derived)
	return parallel.ForEach(ctx, p.Workers, (h.grid.Len+block-1)/block, func(_, i int) error {
		formulas.Compute(i*block, min((i+1)*block, h.grid.Len))
		return nil
	})
}

// resampleTasks finishes each of the columns that the resampled tables have.
func (p *pass) resampleTasks(h *household) []func(*scratch) error {
	h.resampled = map[data.Interval]*chunkSet{}
	for _, t := range p.totals.intervals {
		labels := p.resampledGrid(h.grid, t.interval)
		if labels.Len == 0 {
			continue // the home's only row measures nothing
		}
		h.resampled[t.interval] = &chunkSet{under: h.made}
		h.resampled[t.interval].putKeys(h.Project, h.Household, p.labels.of(labels))
		t.attend(labels, h.frame, p.first == Aggregate)
	}
	var tasks []func(*scratch) error
	// Backwards, because the derived columns take longest.
	for column, name := range slices.Backward(p.resampled) {
		tasks = append(tasks, func(s *scratch) error {
			values, err := p.calculatedColumn(h, name, s)
			if err == nil {
				p.resampleColumn(h, column, name, values, s)
			}
			return err
		})
	}
	return tasks
}

// calculatedColumn returns one of those columns, and makes its chunk if that is still needed.
func (p *pass) calculatedColumn(h *household, name string, s *scratch) ([]float64, error) {
	if v := data.Describe(name); p.has(Calculate) && v.Role == data.RoleDerived {
		h.made.put(name, store.Encode(store.Floats(h.derived[v.Derived])))
		return h.derived[v.Derived], nil
	} else if p.has(Calculate) {
		return h.diffs[v.Meter], nil
	}
	values, err := h.frame.ReadSeries(name, &s.column)
	if err == nil && p.first == Resample {
		err = h.carry(store.Field{Name: name, Kind: store.Float}, &s.column)
	}
	return values, err
}

// resampleColumn is the resample and aggregate stages for one column.
func (p *pass) resampleColumn(h *household, column int, name string, values []float64, s *scratch) {
	for _, t := range p.totals.intervals {
		labels := p.resampledGrid(h.grid, t.interval)
		if labels.Len == 0 {
			continue
		}
		var sums []float64
		if labels.Step == h.grid.Step {
			sums = values[len(values)-labels.Len:]
		} else {
			s.values, _ = resample.Stamped(s.values, values, h.grid, p.Bins, labels.Step)
			sums = s.values
		}
		// With all the rows, the calculated table's chunk serves.
		if labels.Step != h.grid.Step || labels.Len != h.grid.Len {
			h.resampled[t.interval].put(name, store.Encode(store.Floats(sums)))
		}
		if p.has(Aggregate) {
			t.means[column].Add(t.grid.Row(labels.Start), sums)
		}
	}
}

// resampledGrid is resample.Grid, unless the source has been resampled already.
func (p *pass) resampledGrid(g data.Grid, interval data.Interval) data.Grid {
	if p.first == Aggregate {
		return g
	}
	starts, _ := p.Bins.Starts(g)
	return resample.Grid(starts, interval.Step())
}

// removedAtImport is nil for a home whose table is not in the mapped folder any more.
func (p *pass) removedAtImport(h *household) map[data.Meter]float64 {
	if p.first == Combine {
		return h.Removed()
	}
	if rows, err := p.Folders.MappedRows(h.Household); err == nil {
		return rows.Removed()
	}
	return nil
}

func (p *pass) writeHousehold(h *household) error {
	p.note(slices.Concat(h.notes[:]...)...)
	errs := []error{p.outputs.add(data.Default, h.carried), p.outputs.add(data.Imputed, h.made), p.outputs.add(data.Calculated, h.made)}
	for interval, set := range h.resampled {
		errs = append(errs, p.outputs.add(interval.Households(), set))
	}
	if p.has(Impute) {
		h.quality.AddRemovedAtImport(p.removedAtImport(h))
		for _, field := range p.fields {
			if field.IsCheck() {
				h.quality.FailedChecks[field.Name] = h.carried.get(field.Name).Falses()
			}
		}
		errs = append(errs, p.addSummaries(h.Project, h.quality))
	}
	return cmp.Or(errs...)
}
