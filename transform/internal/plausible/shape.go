package plausible

import (
	"math"

	"github.com/etd-explorer/etd/data"
)

// shape bends the stretch of each fill of a piece to its total, and sets what that changes in each row.
func (d *drawer) shape(p *piece, changes []Changes) {
	stated := d.Values[p.from:p.to]
	d.bent = data.Resize(d.bent, len(stated))
	for fill, s := range &p.borrowed {
		reach := d.reachOf(fill)
		lacking := d.bend(d.bent, d.Values[s.from:][:len(stated)], reach, p.totals[fill])
		if math.Abs(lacking) > data.Epsilon {
			settle(d.bent, stated, reach, lacking)
		}
		for i, v := range d.bent {
			changes[i][fill] = float32(v - stated[i])
		}
	}
}

// reach is how high one fill of a piece may go.
type reach struct {
	// byChance multiplies all its values, and bending then takes none over the ceiling times that.
	byChance, ceiling float64
}

// reachOf draws that of a fill. Some fills never pass the record, since a fuse or the power of a device may set it.
// Without those, a home that comes near its record every day would be sure to pass it in one of its gaps.
func (d *drawer) reachOf(fill int) reach {
	byChance := d.chances[d.below(len(d.chances))]
	if (int64(fill)+d.Seed)%fillsPerBound == 0 {
		return reach{byChance: min(byChance, 1), ceiling: d.record}
	}
	return reach{byChance: byChance, ceiling: d.ceiling}
}

// bend sets out to borrowed values, changed so that they come near a total. It returns what they still lack.
//
// Plain scaling would not do: on a day with twice the use, devices run for longer, and not at twice their power.
// So a value gives way less as it is nearer to the record, and the highest move only by a factor that chance gives.
func (h *history) bend(out, borrowed []float64, r reach, total float64) (lacking float64) {
	byChance := r.byChance
	record := h.record
	perCeiling := 1 / (r.ceiling + data.Epsilon)
	var sum, gives float64
	for i, v := range borrowed {
		// Only a stretch's few imputed rows can be over the record, and those are no evidence.
		if math.Abs(v) > record {
			v = math.Copysign(record, v)
		}
		out[i] = v
		sum += v
		gives += math.Abs(v) - v*v*perCeiling
	}

	// Within these bounds no value changes its sign, or passes a higher one.
	givesWay := math.Copysign(byChance, total-byChance*sum)
	if math.Abs(total-byChance*sum) < byChance*gives {
		givesWay = (total - byChance*sum) / gives
	}
	for i, v := range out {
		out[i] = byChance*v + givesWay*(math.Abs(v)-v*v*perCeiling)
	}
	return total - byChance*sum - givesWay*gives
}

// settle gives values what bending could not. More goes to the rows in which the stored fill has something,
// as far as they have room under the home's ceiling. Less comes off all in proportion.
func settle(out, stated []float64, r reach, lacking float64) {
	_, statedPeak := data.Extremes(stated)
	ceiling := max(r.byChance*r.ceiling, statedPeak)
	weight := func(i int) float64 { return math.Abs(out[i]) }
	if lacking > 0 {
		weight = func(i int) float64 {
			if stated[i] == 0 || out[i] > ceiling {
				return 0
			}
			return ceiling - out[i]
		}
	}

	weights := 0.0
	for i := range out {
		weights += weight(i)
	}
	share := lacking / max(weights, data.Epsilon)
	if lacking > 0 {
		share = min(share, 1)
	}
	rest := (lacking - share*weights) / float64(len(out))
	for i := range out {
		out[i] += share*weight(i) + rest
	}
}
