package home

import (
	"math"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/audit"
)

// A year's length, and how much data may fall short of that or exceed it, as a table that lacks its last step does.
const (
	year     = 365 * data.Day
	yearSlip = data.Day
)

// balance is what a home's flows add up to in a year, or in all its time if that is shorter.
type balance struct {
	period   data.Grid // a single one
	entries  []entry
	isTraced bool
}

// entry is the sum of one row.
type entry struct {
	*row
	sum float64
	// The shares of the period's steps. Imputed leaves out coarser reporting, whose sums
	// are measured, and is null until the row is traced.
	imputed, missing float64
}

// isDoubtful reports a sum that lacks a part, or rests on more imputed steps than the ETD advises.
func (e entry) isDoubtful() bool {
	// Less than this changes a sum only in digits that no one relies on.
	const harmless = 0.005
	return e.missing > harmless || e.imputed > audit.HeavyShare
}

// text marks a doubtful sum, which without its missing part is too low.
func (e entry) text() string {
	text := data.Amount(e.sum)
	if math.Abs(e.sum) >= 100 {
		text = data.Amount(math.Round(e.sum))
	}
	if e.isDoubtful() && !data.IsNull(e.sum) {
		return "~" + text
	}
	return text
}

// yearAt returns all of an extent if that is at most a year. Otherwise it is the
// calendar year of a moment or, where the extent has only a part of that, the nearest 365 days.
func yearAt(moment data.Stamp, extent data.Grid, wall data.WallClock) data.Grid {
	between := func(from, to data.Stamp) data.Grid {
		return data.Grid{Start: from, Step: time.Duration(to - from), Len: 1}
	}
	end := extent.At(extent.Len)
	if time.Duration(end-extent.Start) <= year+yearSlip {
		return between(extent.Start, end)
	}
	newYear := func(year int) data.Stamp {
		return wall.Stored(data.StampOf(time.Date(year, time.January, 1, 0, 0, 0, 0, time.UTC)))
	}
	from := newYear(wall.Time(moment).Year())
	to := newYear(wall.Time(moment).Year() + 1)
	switch {
	case from < extent.Start:
		return between(extent.Start, extent.Start.Add(year))
	case to > end:
		return between(end.Add(-year), end)
	}
	return between(from, to)
}

func balanceOf(rows []*row, traced traces, period data.Grid) balance {
	b := balance{period: period, isTraced: traced != nil}
	for _, r := range rows {
		if !r.variable.PerStep() {
			continue
		}
		all := r.inBalance.of(r.steps, data.EvenGrid(period))[0]
		e := entry{row: r, sum: all.Sum, imputed: data.Null(), missing: 1 - float64(all.Count)/float64(all.To-all.From)}
		if all.Count == 0 {
			e.sum = data.Null()
		}
		if provenance := traced[r.variable.Name]; provenance != nil && provenance.Imputes {
			cell := provenance.Cells(period)[0]
			e.imputed = float64(cell[audit.Imputed]+cell[audit.Outage]) / float64(cell.Rows())
		}
		b.entries = append(b.entries, e)
	}
	return b
}

func (b balance) isYear() bool { return b.period.Step >= year-yearSlip }

func (b balance) find(kind int) (entry, bool) {
	at := slices.IndexFunc(b.entries, func(e entry) bool { return e.kind == kind })
	if at < 0 {
		return entry{}, false
	}
	return b.entries[at], true
}

// net is import less export. There is none if either is in doubt, as a small difference of large sums would be more so.
func (b balance) net() (kWh float64, isKnown bool) {
	in, hasImport := b.find(imported)
	out, hasExport := b.find(exported)
	isSound := b.isTraced && !in.isDoubtful() && !out.isDoubtful()
	return in.sum - out.sum, hasImport && hasExport && isSound
}
