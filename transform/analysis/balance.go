package analysis

import (
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
)

// negativeUse is the household use per step, in kWh, below which the meters
// contradict each other by more than their resolution of 0.001 explains.
const negativeUse = -0.005

type meterBalance struct {
	meter     data.Meter
	rise, sum float64
}

type homeBalance struct {
	meters          []meterBalance
	solar, ownSolar float64 // kWh made, and used at home, in steps that have both
	negative, steps int
	worst           int // the row with the lowest household use
}

// rise is the last reading less the one before the period, or the first in it.
func (r *reading) rise(m data.Meter) float64 {
	from, to := r.inPeriod()
	readings := r.stored(m.Original())
	if r.err != nil {
		return data.Null()
	}
	readings = data.SkipNulls(readings[max(from-1, 0):to])
	for _, last := range slices.Backward(readings) {
		if !data.IsNull(last) {
			return (last - readings[0]) * r.scale
		}
	}
	return data.Null()
}

func (r *reading) balance() (b homeBalance) {
	from, to := r.inPeriod()
	for _, m := range data.Meters() {
		// The readings rise across gaps too, so the sum always has the imputed Diffs.
		if diffs := r.amounts(data.Describe(m.CalculatedDiff()), false); diffs != nil && from < to {
			sum, _ := data.Sum(diffs[from:to])
			if b.meters = append(b.meters, meterBalance{m, r.rise(m), sum}); m == data.Solar {
				for row, own := range r.amounts(data.Describe(data.SelfConsumption.String()), r.job.MeasuredOnly) {
					if row >= from && row < to && !data.IsNull(own) {
						b.solar, b.ownSolar = b.solar+diffs[row], b.ownSolar+own
					}
				}
			}
		}
		r.release()
	}
	defer r.release()
	domestic, lowest := r.derived(data.DomesticTotal), math.Inf(1)
	for row, v := range domestic.values {
		if !data.IsNull(v) {
			if b.steps++; v < negativeUse*r.scale {
				b.negative++
			}
			if v < lowest {
				lowest, b.worst = v, domestic.offset+row
			}
		}
	}
	return b
}

func (j *job) balance() error {
	j.Units = "each meter's unit" + map[bool]string{true: " per 100 m²"}[j.PerArea]
	homes := j.table("homes", data.HouseholdID, "deviation_kwh", "pv_kwh", "self_consumption_percent", "negative_steps", "negative_percent")
	meters := j.table("meters", data.HouseholdID, "meter", "unit", "rise_of_readings", "sum_of_diffs", "deviation")
	if j.MeasuredOnly {
		j.note("the sums of the Diffs still have the imputed ones, since the readings rise across gaps")
	}
	var all homeBalance
	points := Line{Name: "homes", Style: Points}
	err := eachHome(j, j.homes, (*reading).balance, func(h *home, b homeBalance) {
		deviation := 0.0
		for _, m := range b.meters {
			meters.Add(h.ID, m.meter.String(), m.meter.Unit(), m.rise, m.sum, m.sum-m.rise)
			if meters.Links = append(meters.Links, Link{Household: h.ID, Variable: m.meter.Check()}); m.meter.Unit() == data.KWh && !data.IsNull(m.rise) {
				deviation += math.Abs(m.sum - m.rise)
			}
		}
		solar := b.solar
		if solar == 0 {
			solar = data.Null()
		}
		homes.Add(h.ID, deviation, solar, 100*b.ownSolar/solar, b.negative, 100*float64(b.negative)/float64(b.steps))
		homes.Links = append(homes.Links, j.link(h, data.DomesticTotal.String(), b.worst, nil))
		all.solar, all.ownSolar, all.negative, all.steps = all.solar+b.solar, all.ownSolar+b.ownSolar, all.negative+b.negative, all.steps+b.steps
		points.X, points.Y = append(points.X, float64(h.ID)), append(points.Y, deviation)
	})
	if all.solar > 0 {
		j.fact("self_consumption", all.ownSolar/all.solar, "%s of the PV is used at home", data.Percent(all.ownSolar/all.solar))
	}
	j.fact("negative_steps", float64(all.negative), "household use is below %v kWh in %s of %s", negativeUse, data.Thousands(int64(all.negative)), data.Count(all.steps, "step"))
	if all.steps == 0 {
		j.note("household use is unknown, since it needs meters that these homes lack")
	}
	j.Figures = append(j.Figures, Figure{XLabel: data.HouseholdID, YLabel: "kWh between Diffs and readings", Lines: []Line{points}})
	return err
}
