package plausible

import (
	"math"

	"github.com/etd-explorer/etd/data"
)

// shape bends the stretch of each fill of a piece to its total, and sets what that changes in each row.
//
// Plain scaling would not do: on a day with twice the use, devices run for longer and not at twice their power.
// So the values between nothing and the record give way, and those near the record move only by chance.
func (d *drawer) shape(p *piece, changes []Changes) {
	stated := d.Values[p.from:p.to]
	perCeiling := 1 / max(headroom*d.record, data.Epsilon)
	give := func(v float64) float64 {
		size := math.Abs(v)
		return size * max(1-size*perCeiling, 0)
	}

	for fill, s := range p.borrowed {
		borrowed := d.Values[s.from:][:len(stated)]
		total := p.totals[fill]
		if s.size < data.Epsilon {
			rise := (total - p.stated.total) / max(p.stated.size, data.Epsilon)
			for i, v := range stated {
				changes[i][fill] = float32(rise * math.Abs(v))
			}
			continue
		}

		gives := data.Epsilon
		for _, v := range borrowed {
			gives += give(v)
		}
		top := max(1+(leastJitter+jitterPerTail*d.tail)*d.random.NormFloat64(), 0.1)
		// Within these bounds no value changes its sign, or passes a higher one. Scaling does the rest.
		bend := min(max((total-top*s.total)/gives, -top), top)
		rest := (total - top*s.total - bend*gives) / s.size
		if rest < 0 && bend < 0 {
			bend = 0
			rest = (total - top*s.total) / s.size
		}
		for i, v := range borrowed {
			changes[i][fill] = float32(top*v + bend*give(v) + rest*math.Abs(v) - stated[i])
		}
	}
}
