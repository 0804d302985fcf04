package engine

import (
	"context"
	"fmt"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/internal/faults"
	"github.com/etd-explorer/etd/transform/internal/fill"
	"github.com/etd-explorer/etd/transform/internal/impute"
	"github.com/etd-explorer/etd/transform/internal/stage"
)

// combine is for a pass that ends before the impute stage.
func (h *homeRun) combine(m data.Meter, s *scratch) error {
	if err := s.delivered.Read(h.table, m, h.rules); err != nil {
		return err
	}
	return h.Delivered(m, &s.delivered)
}

// impute is the combine and impute stages. The meters that the home lacks all come
// out the same, so only one of those is worked out.
func (h *homeRun) impute(ctx context.Context) error {
	isThere := func(m data.Meter) bool { return !fill.IsBlank(h.table, m, &h.crew[0].column) }
	lacking := slices.DeleteFunc(slices.Clone(h.imputed), isThere)
	twins := lacking[min(1, len(lacking)):]
	own := slices.DeleteFunc(slices.Clone(h.pass.Meters), func(m data.Meter) bool { return slices.Contains(twins, m) })
	h.filling.Open(h.home.ID, h.table, own, h.rules)
	request := fill.Request{Method: h.rules.Method, Averages: h.averages.Averages, Sound: h.sound[h.turn.Task], Visitor: h}
	if err := h.filling.Fill(ctx, request); err != nil {
		return err
	}
	for _, twin := range twins {
		h.copyMeter(lacking[0], twin)
	}
	return nil
}

func (h *homeRun) copyMeter(from, to data.Meter) {
	namesOf := func(m data.Meter) []string {
		c := m.Columns()
		return []string{m.String(), m.Diff(), c.Original, c.OldDiff, c.Check, c.ImputeType, c.IsImputed}
	}
	theirs := namesOf(from)
	for i, name := range namesOf(to) {
		h.carried.put(name, h.carried.get(theirs[i]))
		h.made.put(name, h.made.get(theirs[i]))
	}
	h.made.share(to.Columns().Average, h.averages.chunk(to, h.home.Grid))
	h.meters[to] = h.meters[from]
	h.quality.Meters[to] = h.quality.Meters[from]
}

// Delivered encodes a meter as the combine stage leaves it. With Filled, it makes the home a [fill.Visitor].
func (h *homeRun) Delivered(m data.Meter, d *fill.Delivered) error {
	readings, diffs, err := d.Encode(h.table)
	if err != nil {
		return err
	}
	h.carried.put(m.String(), readings)
	h.carried.put(m.Diff(), diffs)
	if !h.pass.has(stage.Impute) || !h.rules.Fills(m) {
		h.noteBlanked(m, d.Blanked)
		return nil
	}
	h.made.put(m.Columns().Original, readings)
	h.made.put(m.Columns().OldDiff, diffs)
	h.made.share(m.Columns().Average, h.averages.chunk(m, h.home.Grid))
	return nil
}

// Filled assesses a meter, and encodes the columns that follow from its fill.
func (h *homeRun) Filled(goroutine int, m data.Meter, series *impute.Series) error {
	h.meters[m].diffs = series.Filled
	h.meters[m].isPresent = !impute.Absent(series.Readings, series.Original)
	if !h.rules.Fills(m) {
		return nil
	}
	if doubt := h.filling.Doubt(m); doubt != nil {
		return h.withAdvice(doubt, m)
	}
	if h.mayCountTwice(m) {
		h.meters[m].methods = series.Methods
	}

	s := &h.crew[goroutine]
	gaps, isKnown := h.filling.Gaps(m)
	if !isKnown {
		s.gaps = series.Gaps(s.gaps)
		gaps = s.gaps
	}
	h.quality.Assess(m, series, gaps)
	h.noteBlanked(m, series.Blanked)
	h.noteMeter(m)
	for i := range gaps {
		h.noteGap(m, &gaps[i])
	}

	// Without these, the delivered Diffs are the filled ones, and their chunk serves.
	touched := gaps
	if series.Reread != 0 {
		touched = []impute.Gap{{To: h.home.Grid.Len}}
	}
	// The calculate stage encodes the Diffs that are resampled.
	isResampled := h.pass.has(stage.Calculate) && slices.Contains(h.resampled, m.CalculatedDiff())
	h.meters[m].needsChunk = len(touched) > 0
	if !h.pass.writes(data.Imputed) && !h.pass.writes(data.Calculated) {
		return nil
	}
	if h.meters[m].needsChunk && !isResampled {
		whole, _ := store.EncodeWithTail(series.Filled) // the same bytes as the calculate stage would make
		h.made.put(m.Diff(), whole)
	}
	h.encodeReadings(m, series, s)
	types, isImputed := s.flags.encode(series, touched)
	h.made.put(m.Columns().ImputeType, types)
	h.made.put(m.Columns().IsImputed, isImputed)
	return nil
}

// withAdvice adds the lines of the decisions file that would settle a doubt about a meter.
func (h *homeRun) withAdvice(doubt error, m data.Meter) error {
	for _, f := range h.findings {
		isScaled := f.Kind == data.WrongScale && f.State == faults.Open && f.Fix != nil
		if isScaled && f.IsAbout(m) && slices.Contains(f.Homes, h.home.ID) {
			doubt = fmt.Errorf("%w, or correct it with the line %q", doubt, f.Line())
			break
		}
	}
	return fmt.Errorf(`%w, or leave the home out with the line "exclude %d" in %s`, doubt, h.home.ID, h.pass.Decisions)
}

func (h *homeRun) encodeReadings(m data.Meter, series *impute.Series, s *scratch) {
	s.column.Reset(store.Float, h.home.Grid.Len)
	s.other.Reset(store.Float, h.home.Grid.Len)
	series.Accumulate(s.column.Floats(), s.other.Floats())
	h.made.put(m.String(), store.EncodeCumulative(s.column.Floats()))
	h.made.put(m.Columns().Check, store.Encode(&s.other))
}

// mayCountTwice reports a meter of the grid in a table that has a single-tariff register.
func (h *homeRun) mayCountTwice(m data.Meter) bool {
	has := func(single data.Meter) bool { return h.table.Has(single.String()) || h.table.Has(single.Diff()) }
	return m.IsImport() && has(data.ImportSingle) || m.IsExport() && has(data.ExportSingle)
}

// readFilled takes a meter from the impute stage's file.
func (h *homeRun) readFilled(m data.Meter, s *scratch) error {
	filled, err := h.table.ReadSeries(m.Diff(), &s.column)
	if err != nil {
		return err
	}
	h.diffs[m] = append(h.diffs[m][:0], filled...)
	meter := filledMeter{diffs: h.diffs[m], isPresent: true}
	if err := h.carry(store.Field{Name: m.Diff(), Kind: store.Float}, &s.column); err != nil {
		return err
	}
	if impute.Absent(nil, meter.diffs) {
		if meter.isPresent, err = h.wasDelivered(m, s); err != nil {
			return err
		}
	}
	if h.mayCountTwice(m) {
		if meter.methods, err = h.readMethods(m, s); err != nil {
			return err
		}
	}
	h.meters[m] = meter
	return h.carry(store.Field{Name: m.String(), Kind: store.Float}, nil)
}

// wasDelivered tells from an imputed table whether the home has a meter.
func (h *homeRun) wasDelivered(m data.Meter, s *scratch) (bool, error) {
	readingsName := m.Columns().Original
	if !h.table.Has(readingsName) {
		readingsName = m.String() // the meter was not imputed
	}
	readings, err := h.table.ReadSeries(readingsName, &s.column)
	if err != nil {
		return false, err
	}
	diffs, err := h.table.ReadSeries(m.Columns().OldDiff, &s.other)
	if err != nil {
		return false, err
	}
	return !impute.Absent(readings, diffs), nil
}

func (h *homeRun) readMethods(m data.Meter, s *scratch) ([]data.Method, error) {
	types, err := h.table.ReadSeries(m.Columns().ImputeType, &s.column)
	if err != nil {
		return nil, err
	}
	methods := make([]data.Method, len(types))
	for row, code := range types {
		if code > 0 {
			methods[row] = data.Method(code)
		}
	}
	return methods, nil
}
