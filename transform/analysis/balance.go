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

// meterBalance is what a meter's readings rose by in the period, beside the sum of its Diffs.
type meterBalance struct {
	meter     data.Meter
	rise, sum float64
	// apparent is the last reading less the first, where a fall or a leap makes that differ from rise.
	// Otherwise it is null.
	apparent float64
}

type homeBalance struct {
	meters          []meterBalance
	solar, ownSolar float64    // kWh made, and used at home, in steps that have both
	negative, steps int        // the steps with negative household use, and all that have a value
	worst           data.Stamp // the start of the step with the lowest household use
}

// isUnbroken reports whether the difference of any two readings is what the meter counted between them.
func (r *reader) isUnbroken(m data.Meter, readings []float64) bool {
	leap := limitsInLeap * r.job.audit.Options.Limits.PerStep(m, r.Grid.Step)
	previous := -1
	for row, reading := range readings {
		if data.IsNull(reading) {
			continue
		}
		if previous >= 0 {
			rise := reading - readings[previous]
			if rise < -data.Epsilon || rise > leap*float64(row-previous) {
				return false
			}
		}
		previous = row
	}
	return true
}

// vouchedFor sums the Diffs of some rows, less those that were filled in where no readings tell the amount.
func (r *reader) vouchedFor(m data.Meter, diffs []float64, from, to int) (sum float64) {
	if from >= to {
		return 0
	}
	types := r.stored(m.Columns().ImputeType)
	if r.err != nil {
		return 0
	}
	hasOlderCodes := r.table.IsByteWide(m.Columns().ImputeType)
	for row := from; row < to; row++ {
		isEstimate := types[row] > 0 && (hasOlderCodes || data.Method(types[row]).IsEstimate())
		if !isEstimate && !data.IsNull(diffs[row]) {
			sum += diffs[row]
		}
	}
	return sum
}

// balanceOf sets what a meter counted in the period beside the sum of its Diffs. The rise is null without readings.
func (r *reader) balanceOf(m data.Meter, diffs []float64) meterBalance {
	from, to := r.inPeriod()
	b := meterBalance{meter: m, rise: data.Null(), apparent: data.Null()}
	b.sum, _ = data.Sum(diffs[from:to])
	readings := r.stored(m.Columns().Original)
	if !hasValues(readings) {
		return b
	}
	// The reading before the period's first step is where its rise starts.
	before := from - 1
	start, end := valuedRows(readings[before:to])
	first := before + start
	last := before + end - 1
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

func (r *reader) balance(knowsOwnUse bool) homeBalance {
	defer r.release()
	var b homeBalance
	for _, m := range data.Meters() {
		// The readings rise across gaps too, so the sum always has the imputed Diffs.
		if diffs := r.amounts(amountOf(m), false).all; diffs != nil {
			b.meters = append(b.meters, r.balanceOf(m, diffs))
		}
		r.release()
	}
	if knowsOwnUse {
		solar := r.meter(data.Solar).values
		b.addOwnUse(solar, r.derived(data.SelfConsumption, r.job.MeasuredOnly).values)
	}
	b.countNegative(r.derived(data.DomesticTotal, r.job.MeasuredOnly), negativeUse*r.scale)
	return b
}

func (b *homeBalance) addOwnUse(solar, own []float64) {
	for row := range min(len(solar), len(own)) {
		if !data.IsNull(own[row] + solar[row]) {
			b.solar += solar[row]
			b.ownSolar += own[row]
		}
	}
}

func (b *homeBalance) countNegative(domestic placed, below float64) {
	lowest := math.Inf(1)
	for row, v := range domestic.values {
		if !data.IsNull(v) {
			b.steps++
		}
		if v < below {
			b.negative++
		}
		if v < lowest {
			lowest = v
			b.worst = domestic.starts.At(row)
		}
	}
}

// sumOf is null for a meter that the home lacks.
func (b *homeBalance) sumOf(m data.Meter) float64 {
	for _, own := range b.meters {
		if own.meter == m {
			return own.sum
		}
	}
	return data.Null()
}

// listMeters adds a home's rows to the table of meters, and returns its deviation in kWh, which is
// null without readings.
func (b *homeBalance) listMeters(home int64, table *Table) float64 {
	// A register counts here only if it rose in this period, whatever it did in others.
	doubles := derive.Doubles(func(m data.Meter) bool { return b.sumOf(m) > 0 })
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
		table.Add(home, m.meter.String(), m.meter.Unit(), m.rise, m.sum, m.sum-m.rise, remark)
		table.Links = append(table.Links, Link{Household: home, Variable: m.meter.Columns().Check})
		if m.meter.Unit() == data.KWh && !isDouble {
			deviations = append(deviations, math.Abs(m.sum-m.rise))
		}
	}
	if sum, count := data.Sum(deviations); count > 0 {
		return sum
	}
	return data.Null()
}

// balance checks each home's Diffs against its readings, and its meters against each other.
func (j *job) balance() error {
	j.Units = j.perArea("each meter's unit")
	if err := j.coverAll(); err != nil {
		return err
	}
	knowsOwnUse, err := j.metered(totalOf(data.SelfConsumption))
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
	read := func(r *reader) homeBalance { return r.balance(knowsOwnUse[r.ID]) }
	err = eachHome(j, j.homes, read, func(h *home, b homeBalance) {
		deviation := b.listMeters(h.ID, meters)
		b.listHome(h.ID, deviation, homes)
		points.add(float64(h.ID), deviation)
		all.solar += b.solar
		all.ownSolar += b.ownSolar
		all.negative += b.negative
		all.steps += b.steps
	})
	if err != nil {
		return err
	}
	j.stateBalance(all, len(knowsOwnUse))
	j.figure(Figure{XLabel: data.HouseholdID, YLabel: "kWh between Diffs and readings", Lines: []Line{points}})
	return nil
}

func (b *homeBalance) listHome(home int64, deviation float64, table *Table) {
	var negative any // null if household use is unknown
	if b.steps > 0 {
		negative = b.negative
	}
	negativeShare := ratio(float64(b.negative), float64(b.steps))
	table.Add(home, deviation, b.sumOf(data.Solar), 100*ratio(b.ownSolar, b.solar), negative, 100*negativeShare)
	table.Links = append(table.Links, Link{Household: home, Variable: data.DomesticTotal.String(), At: b.worst})
}

func (j *job) stateBalance(all homeBalance, homesWithOwnUse int) {
	if all.solar > 0 {
		share := all.ownSolar / all.solar
		j.fact("self_consumption", share, "%s of the PV is used at home, in the %s with meters for PV and export",
			data.Percent(share), data.Count(homesWithOwnUse, "home"))
	}
	if all.steps == 0 {
		j.fact("negative_steps", data.Null(), "household use is unknown, since it needs meters that these homes lack")
		return
	}
	j.fact("negative_steps", float64(all.negative), "household use is below %v kWh in %s of %s",
		negativeUse, data.Thousands(int64(all.negative)), data.Count(all.steps, "step"))
}
