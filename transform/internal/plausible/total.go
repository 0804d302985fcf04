package plausible

import (
	"slices"

	"github.com/etd-explorer/etd/data"
)

// Total is the range of the sum of the rows from from up to to, and the number of them that are [Fills.Unjudged].
// Counted is the series' values, made null in any rows that do not count.
//
// It gives what [Series.Draw] and [Fills.Total] do, in much less time: a gap that counts as a whole needs no shape,
// and none of it is in doubt if it is closed.
func (s Series) Total(counted []float64, from, to int) (total Range, unjudged int) {
	countsWhole := func(g gap) bool {
		return g.from >= from && g.to <= to && !slices.ContainsFunc(counted[g.from:g.to], data.IsNull)
	}
	isCertain := func(g gap) bool {
		return len(data.SkipNulls(counted[g.from:g.to])) == 0 || g.kind == Closed && countsWhole(g)
	}
	gaps := slices.DeleteFunc(s.gaps(from, to), isCertain)

	var parts Fills    // of the gaps that count in part
	var wholes Figures // what the others add
	s.eachGap(gaps, func(d *drawer, g gap, lacking int) {
		unjudged += lacking
		if !countsWhole(g) {
			d.addTo(&parts)
			return
		}
		for i := range d.pieces {
			for fill, total := range d.pieces[i].totals {
				wholes[fill] += total - d.pieces[i].stated.total
			}
		}
	})

	stated, totals := parts.Totals(counted, from, to)
	for fill := range totals {
		totals[fill] += wholes[fill]
	}
	return totals.Around(stated), unjudged
}
