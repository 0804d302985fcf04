package backtest

import (
	"context"
	"fmt"
	"slices"
	"sort"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/internal/correct"
	"github.com/etd-explorer/etd/transform/internal/counter"
	"github.com/etd-explorer/etd/transform/internal/engine"
	"github.com/etd-explorer/etd/transform/internal/fill"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// surveyShare is about the part of the work that finding the measured rows takes.
const surveyShare = 0.1

// home knows which of its rows were measured, and so can serve as the truth.
type home struct {
	id     int64
	grid   data.Grid
	meters []data.Meter
	// flaws are in order, and start with the first row, which has no Diff.
	flaws [data.NumMeters][]flaw
	gaps  int // in the meter that has fewest
}

// flaw is rows that are not measured. They are sound if the readings around them vouch for their sum.
type flaw struct {
	impute.Rows
	sound bool
}

// survey plans a project, and finds what is measured in each of its homes.
func (t *trial) survey(ctx context.Context, p *project) (err error) {
	included := t.audit.Included(p.id)
	if p.preview, err = t.audit.Plan(ctx, included); err != nil {
		return err
	}
	grid := p.preview.Grid()
	if err := t.Request.checkStep(grid.Step); err != nil {
		return fmt.Errorf("project %d: %w", p.id, err)
	}
	for _, h := range included {
		if err := t.load(ctx, p.preview, h.ID, nil); err != nil {
			return err
		}
		own := t.filling.Grid
		if own.Len == 0 {
			continue
		}
		if own.Step != grid.Step || own.Start < grid.Start || own.Last() > grid.Last() {
			return fmt.Errorf("household %d does not fit the rest of project %d; 'etd run' says why", h.ID, p.id)
		}
		// The quickest method marks the gaps.
		if err := p.preview.Fill(ctx, &t.filling, transform.ETD, &fill.Averages{}); err != nil {
			return err
		}
		p.homes = append(p.homes, t.surveyHome(h.ID))
		t.advance(surveyShare)
	}
	return nil
}

// load reads some meters of a home, or with nil all that its table has.
func (t *trial) load(ctx context.Context, preview *engine.Preview, id int64, meters []data.Meter) error {
	rows, corrections, err := t.audit.Corrected(ctx, id)
	if err != nil {
		return err
	}
	table, err := rows.Open()
	if err != nil {
		return err
	}
	defer table.Close()
	if meters == nil {
		lacks := func(m data.Meter) bool { return !table.Has(m.String()) && !table.Has(m.Diff()) }
		meters = slices.DeleteFunc(data.Meters(), lacks)
	}
	corrected := correct.Table{GridReader: table, Corrections: corrections}
	if err := preview.Load(ctx, &t.filling, id, corrected, meters); err != nil {
		return fmt.Errorf("household %d: %w", id, err)
	}
	return nil
}

// surveyHome looks at the one that has just been filled, and notes the lengths of its gaps.
func (t *trial) surveyHome(id int64) *home {
	h := &home{id: id, grid: t.filling.Grid}
	options := t.audit.Options
	// The gaps of the meter that has fewest are those that the whole home has.
	var fewest []time.Duration
	for _, m := range data.Meters() {
		s := &t.filling.Series[m]
		if impute.Absent(s.Readings, s.Original) {
			continue
		}
		h.meters = append(h.meters, m)
		if len(options.Meters) > 0 && !slices.Contains(options.Meters, m) {
			h.flaws[m] = []flaw{{Rows: impute.Rows{To: h.grid.Len}}} // no method would fill it
			continue
		}
		markMended(s, counter.Meter{Meter: m, Grid: h.grid, Limit: options.Limits.PerStep(m, h.grid.Step)})
		var lengths []time.Duration
		h.flaws[m], lengths = flawsOf(s, h.grid.Step)
		if len(lengths) > 0 && (fewest == nil || len(lengths) < len(fewest)) {
			fewest = lengths
		}
	}
	h.gaps = len(fewest)
	t.ownLengths = append(t.ownLengths, fewest...)
	return h
}

// markMended makes gaps of the rows that the analog method would mend, which are no truth to score against.
func markMended(s *impute.Series, meter counter.Meter) {
	var count counter.Count
	count.Read(meter, s.Readings, s.Original)
	for _, repair := range count.Repairs {
		data.Fill(s.Methods[repair.From:repair.To], data.Untrue)
	}
}

// flawsOf joins the gaps that touch. It also returns the lengths of those that a stretch could imitate.
func flawsOf(s *impute.Series, step time.Duration) (flaws []flaw, lengths []time.Duration) {
	flaws = []flaw{{Rows: impute.Rows{To: 1}}}
	for _, gap := range s.Gaps(nil) {
		sound := gap.Closed() && !gap.Stuck && gap.Method&data.Mended == 0
		if last := &flaws[len(flaws)-1]; gap.From <= last.To {
			last.To = gap.To
			last.sound = last.sound && sound
			continue
		}
		flaws = append(flaws, flaw{Rows: impute.Rows{From: gap.From, To: gap.To}, sound: sound})
		if sound && gap.Rows() >= fewestRows {
			lengths = append(lengths, time.Duration(gap.Rows())*step)
		}
	}
	return flaws, lengths
}

// flawsIn returns those that touch some rows.
func (h *home) flawsIn(m data.Meter, rows impute.Rows) []flaw {
	flaws := h.flaws[m]
	first := sort.Search(len(flaws), func(i int) bool { return flaws[i].To > rows.From })
	end := sort.Search(len(flaws), func(i int) bool { return flaws[i].From >= rows.To })
	return flaws[first:max(first, end)]
}

// canScore reports whether a meter is measured at both ends of some rows, and in most of them.
func (h *home) canScore(m data.Meter, rows impute.Rows) bool {
	const rowsPerLacking = 10 // few weeks have no gap at all
	lacking := 0
	for _, f := range h.flawsIn(m, impute.Rows{From: rows.From - 1, To: rows.To + 1}) {
		if !f.sound || f.From <= rows.From || f.To >= rows.To {
			return false
		}
		lacking += f.Len()
	}
	return slices.Contains(h.meters, m) && rowsPerLacking*lacking <= rows.Len()
}
