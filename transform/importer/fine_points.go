package importer

import (
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
)

// finePoints walks through those of a variable's points that belong in the fine table, without copying them.
type finePoints struct {
	points *points
	// variable is the column that they go to.
	variable string
	// next is the first point that is not taken whole, and taken is the midnight up to which all is taken.
	next  int
	taken data.Stamp
	// heldIsFine is for points that have a row at each change, and so no spacing.
	heldIsFine bool
}

func finePointsOf(all []*points) (fine []*finePoints) {
	for _, p := range all {
		f := &finePoints{points: p, variable: p.name, taken: data.NoStamp}
		if p.isAmounts() {
			f.variable = p.meter.Rate()
		}
		if p.held {
			// However seldom a power changes, the home's step loses when it did.
			f.heldIsFine = p.kind == kindPower || isFineSpacing(spacingOf(p.Stamps, true))
		} else if !slices.ContainsFunc(p.parts, func(own part) bool { return isFineSpacing(own.spacing) }) {
			continue
		}
		f.skipOthers()
		if !f.isDone() {
			fine = append(fine, f)
		}
	}
	return fine
}

func isFineSpacing(spacing time.Duration) bool { return spacing > 0 && spacing < data.BaseStep }

func (f *finePoints) isDone() bool { return f.next == len(f.points.Stamps) }

// skipOthers goes on to the next point that is both fine and measured.
func (f *finePoints) skipOthers() {
	p := f.points
	for ; !f.isDone(); f.next++ {
		isFine := f.heldIsFine || !p.held && isFineSpacing(p.partOf(f.next).spacing)
		if isFine && !data.IsNull(p.values()[f.next]) && !p.isEstimate(f.next) {
			return
		}
	}
}

// start returns when the time of the next point begins. Rows that are about a spacing apart leave no hole.
func (f *finePoints) start() data.Stamp {
	p := f.points
	i := f.next
	switch {
	case !p.isAmounts():
		return p.Stamps[i]
	case i > 0 && !p.held && time.Duration(p.Stamps[i]-p.Stamps[i-1]) < p.partOf(i).spacing*3/2:
		return p.Stamps[i-1]
	}
	return p.startOf(i)
}

// day is the earliest that has anything left to take.
func (f *finePoints) day() data.Stamp {
	if !f.points.isAmounts() {
		return data.DayOf(f.start())
	}
	return max(f.start(), f.taken).Floor(data.Day)
}

// takeDay gives the values of a day, which is no later than its own. A rate that lasts past midnight is cut there.
func (f *finePoints) takeDay(day data.Stamp, values *data.FineValues) {
	p := f.points
	values.Truncate(0)
	midnight := day.Add(data.Day)
	for !f.isDone() && f.day() == day {
		start := f.start()
		end := p.Stamps[f.next]
		value := p.values()[f.next]
		switch p.kind {
		case kindPower:
			value = p.amountIn(value, time.Hour)
		case kindEnergy:
			value = data.Round12(value / time.Duration(end-start).Hours())
		}
		values.Add(min(end, midnight), value, time.Duration(min(end, midnight)-max(start, day)))
		if end > midnight {
			break
		}
		f.next++
		f.skipOthers()
	}
	f.taken = midnight
}
