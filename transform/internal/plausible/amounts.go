package plausible

import (
	"math"

	"github.com/etd-explorer/etd/data"
)

// shareOut gives each fill of the gap's pieces a total.
func (d *drawer) shareOut(g gap) {
	var stated amount
	var totals, sizes Figures // of the whole gap
	for i := range d.pieces {
		p := &d.pieces[i]
		stated.total += p.stated.total
		stated.size += p.stated.size

		// The stretches keep their differences, but move as one to the level of the stored fill.
		var mean amount
		for _, s := range p.borrowed {
			mean.total += s.total / Count
			mean.size += s.size / Count
		}
		rise := (p.stated.total - mean.total) / max(mean.size, data.Epsilon)
		for fill, s := range p.borrowed {
			p.totals[fill] = s.total + rise*s.size
			totals[fill] += p.totals[fill]
			sizes[fill] += math.Abs(p.totals[fill])
		}
	}

	for fill := range totals {
		wanted := stated.total
		if g.kind == Open {
			wanted = totals[fill] + sizes[fill]*(math.Exp(levelError*d.random.NormFloat64())-1)
		}
		for i := range d.pieces {
			p := &d.pieces[i]
			if sizes[fill] < data.Epsilon && g.kind == Closed {
				p.totals[fill] = p.stated.total
			} else {
				p.totals[fill] += (wanted - totals[fill]) * math.Abs(p.totals[fill]) / max(sizes[fill], data.Epsilon)
			}
		}
	}
}
