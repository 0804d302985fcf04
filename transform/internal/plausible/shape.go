package plausible

import (
	"math"

	"github.com/etd-explorer/etd/data"
)

// shape bends the stretch of each fill of a piece to its total, and sets what that changes in each row.
func (d *drawer) shape(p *piece, changes []Changes) {
	stated := d.Values[p.from:p.to]
	d.bent = data.Resize(d.bent, len(stated))
	for fill, s := range p.borrowed {
		d.bend(d.bent, s, stated, p.totals[fill])
		for i, v := range d.bent {
			changes[i][fill] = float32(v - stated[i])
		}
	}
}

// bend sets out to a stretch's values, changed so that they add up to a total.
//
// Plain scaling would not do: on a day with twice the use, devices run for longer, and not at twice their power.
// So a value gives way less as it is nearer to the record, and the highest move only by chance.
func (d *drawer) bend(out []float64, s stretch, stated []float64, total float64) {
	borrowed := d.Values[s.from:][:len(out)]
	perCeiling := 1 / max(headroom*d.record, data.Epsilon)
	gives := 0.0
	for i, v := range borrowed {
		out[i] = math.Abs(v) * positive(1-math.Abs(v)*perCeiling)
		gives += out[i]
	}

	byChance := factor(d.random.NormFloat64(), leastJitter+jitterPerTail*d.tail)
	// Within these bounds no value changes its sign, or passes a higher one.
	givesWay := min(max((total-byChance*s.total)/max(gives, data.Epsilon), -byChance), byChance)
	for i, v := range borrowed {
		out[i] = byChance*v + givesWay*out[i]
	}

	lacking := total - byChance*s.total - givesWay*gives
	if math.Abs(lacking) < data.Epsilon/1000 {
		return
	}
	// What bending cannot give goes where the stored fill has it and there is room. Too much comes off evenly.
	inRoom := func(i int) float64 { return math.Abs(stated[i]) * positive(1-math.Abs(out[i])*perCeiling) }
	if lacking > 0 && spread(out, lacking, inRoom) {
		return
	}
	if !spread(out, lacking, func(i int) float64 { return math.Abs(out[i]) }) {
		spread(out, lacking, func(int) float64 { return 1 })
	}
}

// spread adds an amount to some values in proportion to their weights, and reports whether they have any.
func spread(values []float64, amount float64, weight func(i int) float64) bool {
	weights := 0.0
	for i := range values {
		weights += weight(i)
	}
	if weights < data.Epsilon {
		return false
	}
	for i := range values {
		values[i] += amount * weight(i) / weights
	}
	return true
}

// positive is max(v, 0) without its care for nulls, which takes twice the time.
func positive(v float64) float64 { return (v + math.Abs(v)) / 2 }
