package fill

import (
	"context"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/parallel"
	"github.com/etd-explorer/etd/transform/internal/analog"
	"github.com/etd-explorer/etd/transform/internal/correct"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// Home is a home's meters in memory. It reuses that memory for the next home.
//
// [Home.Open] points it at a table, and [Home.Fill] reads and fills. To see the meters
// before they are filled, or to fill them in several ways, call [Home.Read] in between.
type Home struct {
	ID   int64
	Grid data.Grid
	// Series has no Original for a meter that was not asked for.
	Series [data.NumMeters]impute.Series

	table     correct.Table
	meters    []data.Meter
	rules     Rules
	isRead    bool
	delivered [data.NumMeters]Delivered
	// hasBorrowed says that the last fill was the filler's.
	hasBorrowed bool
	filler      analog.Filler
	inspector   Inspector
}

// Open starts on some meters of a home, whose table must stay open until they are read.
// The analog method needs all the meters that the home has.
func (h *Home) Open(id int64, table correct.Table, meters []data.Meter, rules Rules) {
	h.ID = id
	h.Grid = table.Grid
	h.table = table
	h.meters = meters
	h.rules = rules
	h.isRead = false
	for m := range h.Series {
		h.Series[m].Readings = nil
		h.Series[m].Original = nil
	}
}

// Read gives each meter's series its Readings and its Original.
func (h *Home) Read(ctx context.Context) error {
	err := h.eachMeter(ctx, func(_ int, m data.Meter) error {
		d := &h.delivered[m]
		if err := d.Read(h.table, m, h.rules); err != nil {
			return err
		}
		h.Series[m].Readings = d.readings.Floats()
		h.Series[m].Original = d.diffs.Floats()
		return nil
	})
	h.isRead = err == nil
	return err
}

// Request is one fill of a home.
type Request struct {
	Method Method
	// Averages are those of the home's project. A meter without one that has the home's step is filled alone.
	Averages *Averages
	Hidden   Hidden
	// Sound saves judging those meters again. It must be of the same table and corrections, without hidden rows.
	Sound Sound

	// Visitor may be nil. It lets a run work on each meter while that is still in a core's cache.
	Visitor Visitor
}

// A Visitor is called from several goroutines, for different meters.
// With one, only the Filled and the Methods of a series outlast its visit.
type Visitor interface {
	// Delivered sees a meter before it is filled.
	Delivered(m data.Meter, d *Delivered) error
	// Filled sees a meter once it is final. Worker numbers the goroutine, from 0.
	Filled(worker int, m data.Meter, s *impute.Series) error
}

// Fill imputes the home's meters into its Series.
func (h *Home) Fill(ctx context.Context, request Request) error {
	borrows := request.Method == Analog
	h.hasBorrowed = borrows
	// The published method is done with a meter at once, so each worker needs memory for only one.
	streams := !borrows && !h.isRead && request.Visitor != nil

	err := h.eachMeter(ctx, func(worker int, m data.Meter) error {
		d := &h.delivered[m]
		if streams {
			d = &h.delivered[worker]
		}
		if err := h.fillMeter(m, d, request); err != nil {
			return err
		}
		if borrows {
			return nil
		}
		h.finish(m, d)
		if request.Visitor == nil {
			return nil
		}
		return request.Visitor.Filled(worker, m, &h.Series[m])
	})
	if err != nil || !borrows {
		return err
	}

	if err := h.borrow(ctx, request.Averages); err != nil {
		return err
	}
	if request.Visitor == nil {
		return nil
	}
	return h.eachMeter(ctx, func(worker int, m data.Meter) error {
		return request.Visitor.Filled(worker, m, &h.Series[m])
	})
}

func (h *Home) eachMeter(ctx context.Context, task func(worker int, m data.Meter) error) error {
	return parallel.ForEach(ctx, h.rules.Workers, len(h.meters), func(worker, i int) error {
		return task(worker, h.meters[i])
	})
}

// fillMeter does all that one meter can do without the others.
func (h *Home) fillMeter(m data.Meter, d *Delivered, request Request) error {
	if !h.isRead {
		if err := d.Read(h.table, m, h.rules); err != nil {
			return err
		}
	}
	if request.Visitor != nil {
		if err := request.Visitor.Delivered(m, d); err != nil {
			return err
		}
	}
	impute.Hide(d.readings.Floats(), d.diffs.Floats(), request.Hidden.rows(h.ID, m))
	if !h.rules.Fills(m) {
		d.leaveUnfilled(&h.Series[m])
		return nil
	}
	d.fillByRules(&h.Series[m], request)
	return nil
}

// borrow applies the analog method to meters that the ETD's rules have filled.
func (h *Home) borrow(ctx context.Context, averages *Averages) error {
	var meters [data.NumMeters]analog.Meter
	for _, m := range h.meters {
		if !h.rules.Fills(m) {
			meters[m] = analog.Meter{Series: &h.Series[m]}
			continue
		}
		d := &h.delivered[m]
		meters[m] = analog.Meter{Series: &d.counted, Impute: true, Spread: d.count.Spread}
		if average := averages[m]; average.fits(h.Grid) {
			meters[m].Homes = average.homes
			meters[m].Offset = average.grid.Row(h.Grid.Start)
			meters[m].Counted = average.counted[h.ID]
		}
	}
	if err := h.filler.Fill(ctx, h.rules.Workers, h.Grid, meters); err != nil {
		return err
	}
	for m, meter := range meters {
		if meter.Impute {
			h.Series[m].Reread = h.delivered[m].count.Flag(meter.Series)
			h.finish(data.Meter(m), &h.delivered[m])
		}
	}
	return nil
}

func (h *Home) finish(m data.Meter, d *Delivered) {
	if h.rules.Fills(m) {
		d.applyMarks(&h.Series[m])
	}
}

// Gaps returns those of a meter that is filled, if the analog method has them already. They hold until the next fill.
func (h *Home) Gaps(m data.Meter) (gaps []impute.Gap, isKnown bool) {
	// That method knows the gaps in what the meter counted, before any correction is marked.
	if d := &h.delivered[m]; !h.hasBorrowed || !d.count.IsAsDelivered() || len(d.marks) > 0 {
		return nil, false
	}
	return h.filler.Gaps(m)
}

// Doubt says why a meter that the analog method has filled cannot be understood without the user, or is nil.
func (h *Home) Doubt(m data.Meter) error {
	// The published method has no doubts, and its workers may be using this meter's memory for another.
	if h.rules.Method != Analog || h.Series[m].Original == nil || h.delivered[m].isTrusted() {
		return nil
	}
	return h.delivered[m].count.Doubt
}
