package analysis

import (
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/derive"
)

const (
	// negativeUse is the household use per step, in kWh, below which the meters
	// contradict each other by more than their resolution of 0.001 explains.
	negativeUse = -0.005
	// limitsInLeap is the most that a home's own limit can be, as a multiple of the table's.
	limitsInLeap = 3
)

type meterBalance struct {
	meter     data.Meter
	rise, sum float64
	// apparent is the last reading less the first, where a fall or a leap makes that differ from rise.
	// Otherwise it is null.
	apparent float64
}

type homeBalance struct {
	meters          []meterBalance
	solar, ownSolar float64 // kWh made, and used at home, in steps that have both
	negative, steps int
	worst           data.Stamp // the start of the step with the lowest household use
}

// isUnbroken reports whether the difference of any two readings is what the meter counted between them.
func (r *reading) isUnbroken(m data.Meter, readings []float64) bool {
	leap := limitsInLeap * r.job.audit.Options.Limits.PerStep(m, r.Grid.Step)
	previous := -1
	for row, reading := range readings {
		if data.IsNull(reading) {
			continue
		}
		if previous >= 0 {
			if rise := reading - readings[previous]; rise < -data.Epsilon || rise > leap*float64(row-previous) {
				return false
			}
		}
		previous = row
	}
	return true
}

// vouchedFor sums the Diffs of some rows, less those that were filled in where no readings tell the amount.
func (r *reading) vouchedFor(m data.Meter, diffs []float64, from, to int) (sum float64) {
	if from >= to {
		return 0
	}
	types := r.stored(m.ImputeType())
	hasOlderCodes := r.frame.IsByteWide(m.ImputeType())
	for row := from; row < to && r.err == nil; row++ {
		isEstimate := types[row] > 0 && (hasOlderCodes || data.Method(types[row]).IsEstimate())
		if !isEstimate && !data.IsNull(diffs[row]) {
			sum += diffs[row]
		}
	}
	return sum
}

// balanceOf sets what a meter counted in the period beside the sum of its Diffs. The rise is null without readings.
func (r *reading) balanceOf(m data.Meter, diffs []float64) meterBalance {
	from, to := r.inPeriod()
	b := meterBalance{meter: m, rise: data.Null(), apparent: data.Null()}
	b.sum, _ = data.Sum(diffs[from:to])
	readings := r.stored(m.Original())
	if len(data.SkipNulls(readings)) == 0 {
		return b
	}
	first := to - len(data.SkipNulls(readings[from-1:to]))
	last := to - 1
	for last > first && data.IsNull(readings[last]) {
		last--
	}
	if first >= last {
		b.rise = r.vouchedFor(m, diffs, from, to)
		return b
	}
	b.rise = (readings[last] - readings[first]) * r.scale
	if !r.isUnbroken(m, readings) {
		// The run has worked out what each reset, roll-back, error value or change of unit left true.
		counted := r.vouchedFor(m, diffs, first+1, last+1)
		if math.Abs(counted-b.rise) > data.Epsilon*float64(to-from) {
			b.apparent = b.rise
		}
		b.rise = counted
	}
	// A period may begin or end inside a gap.
	b.rise += r.vouchedFor(m, diffs, from, first+1) + r.vouchedFor(m, diffs, last+1, to)
	return b
}

func (r *reading) balance(knowsOwnUse bool) (b homeBalance) {
	defer r.release()
	for _, m := range data.Meters() {
		// The readings rise across gaps too, so the sum always has the imputed Diffs.
		if diffs := r.amounts(data.Describe(m.CalculatedDiff()), false).all; diffs != nil {
			b.meters = append(b.meters, r.balanceOf(m, diffs))
		}
		r.release()
	}
	if knowsOwnUse {
		solar := r.meter(data.Solar).values
		for row, own := range r.derived(data.SelfConsumption, r.job.MeasuredOnly).values {
			if row < len(solar) && !data.IsNull(own+solar[row]) {
				b.solar += solar[row]
				b.ownSolar += own
			}
		}
	}
	domestic := r.derived(data.DomesticTotal, r.job.MeasuredOnly)
	lowest := math.Inf(1)
	for row, v := range domestic.values {
		if !data.IsNull(v) {
			b.steps++
		}
		if v < negativeUse*r.scale {
			b.negative++
		}
		if v < lowest {
			lowest = v
			b.worst = domestic.starts.At(row)
		}
	}
	return b
}

// listMeters adds a home's rows to the table of meters, and returns its deviation in kWh, which is
// null without readings.
func (b homeBalance) listMeters(household int64, table *Table) float64 {
	doubles := derive.Doubles(func(m data.Meter) bool {
		return slices.ContainsFunc(b.meters, func(own meterBalance) bool { return own.meter == m && own.sum > 0 })
	})
	var deviations []float64
	for _, m := range b.meters {
		isDouble := slices.Contains(doubles, m.meter)
		var remark any
		switch {
		case isDouble:
			remark = "repeats the home's other registers, and is not in its total"
		case !data.IsNull(m.apparent):
			remark = "the readings fell or leapt; the last less the first is " + data.Amount(m.apparent)
		}
		table.Add(household, m.meter.String(), m.meter.Unit(), m.rise, m.sum, m.sum-m.rise, remark)
		table.Links = append(table.Links, Link{Household: household, Variable: m.meter.Check()})
		if m.meter.Unit() == data.KWh && !isDouble {
			deviations = append(deviations, math.Abs(m.sum-m.rise))
		}
	}
	if sum, count := data.Sum(deviations); count > 0 {
		return sum
	}
	return data.Null()
}

func (j *job) balance() error {
	j.Units = j.perArea("each meter's unit")
	if err := j.coverAll(); err != nil {
		return err
	}
	knowsOwnUse, err := j.metered(data.Describe(data.SelfConsumption.String()))
	if err != nil {
		return err
	}
	homes := j.table("homes", data.HouseholdID, "deviation_kwh", "pv_kwh", "self_consumption_percent",
		"negative_steps", "negative_percent")
	meters := j.table("meters", data.HouseholdID, "meter", "unit", "rise_of_readings", "sum_of_diffs", "deviation",
		"remark")
	if j.MeasuredOnly {
		j.note("the sums of the Diffs still have the imputed ones, since the readings rise across gaps")
	}
	var all homeBalance
	points := Line{Name: "homes", Style: Points}
	read := func(r *reading) homeBalance { return r.balance(knowsOwnUse[r.ID]) }
	err = eachHome(j, j.homes, read, func(h *home, b homeBalance) {
		deviation := b.listMeters(h.ID, meters)
		solar := data.Null()
		if at := slices.IndexFunc(b.meters, func(m meterBalance) bool { return m.meter == data.Solar }); at >= 0 {
			solar = b.meters[at].sum
		}
		var negative any
		if b.steps > 0 {
			negative = b.negative
		}
		homes.Add(h.ID, deviation, solar, 100*ratio(b.ownSolar, b.solar), negative,
			100*ratio(float64(b.negative), float64(b.steps)))
		homes.Links = append(homes.Links, Link{Household: h.ID, Variable: data.DomesticTotal.String(), At: b.worst})
		all.solar += b.solar
		all.ownSolar += b.ownSolar
		all.negative += b.negative
		all.steps += b.steps
		points.add(float64(h.ID), deviation)
	})
	if all.solar > 0 {
		j.fact("self_consumption", all.ownSolar/all.solar,
			"%s of the PV is used at home, in the %s with meters for PV and export",
			data.Percent(all.ownSolar/all.solar), data.Count(len(knowsOwnUse), "home"))
	}
	if all.steps > 0 {
		j.fact("negative_steps", float64(all.negative), "household use is below %v kWh in %s of %s",
			negativeUse, data.Thousands(int64(all.negative)), data.Count(all.steps, "step"))
	} else {
		j.fact("negative_steps", data.Null(), "household use is unknown, since it needs meters that these homes lack")
	}
	j.Figures = append(j.Figures, Figure{XLabel: data.HouseholdID, YLabel: "kWh between Diffs and readings", Lines: []Line{points}})
	return err
}
