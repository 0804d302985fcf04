package analysis

import (
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/derive"
	"github.com/etd-explorer/etd/transform/internal/plausible"
)

const (
	// negativeUse is the household use per step, in kWh, below which the meters
	// contradict each other by more than their resolution explains.
	negativeUse = -0.005
	// resolution is that of a meter, in kWh.
	resolution = 0.001
)

type homeBalance struct {
	meters          []meterBalance
	solar, ownSolar float64    // kWh made, and used at home, in steps that have both
	negative, steps int        // the steps with negative household use, and all that have a value
	worst           data.Stamp // the start of the step with the lowest household use
}

func (r *reader) balance(knowsOwnUse bool) homeBalance {
	defer r.release()
	var b homeBalance
	for _, m := range data.Meters() {
		// The readings rise across gaps too, so the sum always has the imputed Diffs.
		if diffs := r.amounts(amountOf(m), false); diffs.all != nil {
			isTakenOver := r.dropTakenOver(m, diffs.all)
			own := r.balanceOf(m, diffs.all)
			own.isTakenOver = isTakenOver
			own.ofSum = r.totalRange(amountOf(m), diffs)
			b.meters = append(b.meters, own)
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

// of has a null sum for a meter that the home lacks.
func (b *homeBalance) of(m data.Meter) meterBalance {
	for _, own := range b.meters {
		if own.meter == m {
			return own
		}
	}
	return meterBalance{meter: m, sum: data.Null(), ofSum: unknownRange}
}

// takesOver reports a single register that counts in the place of the tariffs' for some of the time.
func (b *homeBalance) takesOver(m data.Meter) bool {
	return slices.ContainsFunc(derive.Directions[:], func(d derive.Registers) bool {
		return d.Single == m && (b.of(d.High).isTakenOver || b.of(d.Low).isTakenOver)
	})
}

// listMeters adds a home's rows to the table of meters, and returns its deviation in kWh, which is
// null without readings.
func (b *homeBalance) listMeters(home int64, table *Table) float64 {
	// A register counts here only if it rose in this period, whatever it did in others.
	doubles := derive.Doubles(func(m data.Meter) bool { return b.of(m).sum > 0 })
	var deviations []float64
	for _, m := range b.meters {
		isDouble := slices.Contains(doubles, m.meter)
		var remark any
		switch {
		case m.isTakenOver:
			remark = "leaves out the time in which the single register counts in its place"
		case isDouble && b.takesOver(m.meter):
			remark = "counts in the home's total where the tariffs' registers have no readings"
		case isDouble:
			remark = "repeats the home's other registers, and is not in its total"
		case !data.IsNull(m.apparent):
			remark = "the readings fell or leapt; the last less the first is " + data.Amount(m.apparent)
		}
		table.Add(home, m.meter.String(), m.meter.Unit(), m.rise, m.sum, m.sum-m.rise, remark, m.ofSum.Low, m.ofSum.High)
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
		"negative_steps", "negative_percent", "pv_low", "pv_high")
	meters := j.table("meters", data.HouseholdID, "meter", "unit", "rise_of_readings", "sum_of_diffs", "deviation",
		"remark", "sum_low", "sum_high")
	if j.MeasuredOnly {
		j.note("the sums of the Diffs still have the imputed ones, since the readings rise across gaps")
	}
	var all homeBalance
	var ids []int64
	var deviations, ownUse, solar []float64
	var ofSolar []plausible.Range
	read := func(r *reader) homeBalance { return r.balance(knowsOwnUse[r.ID]) }
	err = eachHome(j, j.homes, read, func(h *home, b homeBalance) {
		deviation := b.listMeters(h.ID, meters)
		b.listHome(h.ID, deviation, homes)
		ids = append(ids, h.ID)
		// What is left below a meter's resolution is rounding, which must not fill the figure.
		deviations = append(deviations, math.Round(deviation/resolution)*resolution)
		ownUse = append(ownUse, 100*ratio(b.ownSolar, b.solar))
		made := b.of(data.Solar)
		solar = append(solar, made.sum)
		if !data.IsNull(made.sum) {
			ofSolar = append(ofSolar, made.ofSum)
		}
		all.solar += b.solar
		all.ownSolar += b.ownSolar
		all.negative += b.negative
		all.steps += b.steps
	})
	if err != nil {
		return err
	}
	j.stateBalance(all, len(knowsOwnUse))
	j.figure(barsOfHomes("Diffs against readings", "kWh apart", ids, deviations))
	if hasValues(ownUse) {
		j.figure(barsOfHomes("PV used at home", "% of PV", ids, ownUse))
	}
	if hasValues(solar) {
		figure := barsOfHomes("PV made", j.perArea(data.KWh), ids, solar)
		figure.Lines[0].setRanges(ofSolar)
		j.figure(figure)
	}
	return nil
}

func (b *homeBalance) listHome(home int64, deviation float64, table *Table) {
	var negative any // null if household use is unknown
	if b.steps > 0 {
		negative = b.negative
	}
	negativeShare := ratio(float64(b.negative), float64(b.steps))
	solar := b.of(data.Solar)
	table.Add(home, deviation, solar.sum, 100*ratio(b.ownSolar, b.solar), negative, 100*negativeShare,
		solar.ofSum.Low, solar.ofSum.High)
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
