package analysis

import (
	"fmt"
	"iter"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
)

const kWhPerGigajoule = 277.778

// heatAndPower is kWh in steps in which both meters have a value.
type heatAndPower struct {
	heat, power float64
	steps       int
}

func (p *heatAndPower) add(other heatAndPower) {
	p.heat += other.heat
	p.power += other.power
	p.steps += other.steps
}

func (p heatAndPower) cop() float64 { return ratio(p.heat, p.power) }

// cop divides the homes' heat by their heat pumps' electricity: over all, by month and by temperature.
func (j *job) cop() error {
	perDay, err := j.readHeatAndPower()
	if err != nil {
		return err
	}
	j.Units = "kWh of heat per kWh"
	all := sumOfDays(perDay)
	j.fact("cop", all.cop(), "COP %s over all", data.Amount(all.cop()))

	j.showCOP(perDay, copClasses{
		name:  "month",
		label: "month",
		xOf: func(day int) float64 {
			t := j.days.dates.At(day).Time()
			return float64(t.AddDate(0, 0, 1-t.Day()).Unix())
		},
		cellOf: func(seconds float64) any { return time.Unix(int64(seconds), 0).UTC().Format("2006-01") },
	})

	weather, err := j.outdoors()
	if err != nil {
		j.note("no COP by temperature: %v", err)
		return nil
	}
	j.showCOP(perDay, temperatureClasses(weather.daily))
	return nil
}

func sumOfDays(perDay []heatAndPower) (all heatAndPower) {
	for _, day := range perDay {
		all.add(day)
	}
	return all
}

// readHeatAndPower sums, for each of the job's days, the homes that have both meters.
func (j *job) readHeatAndPower() ([]heatAndPower, error) {
	for _, m := range []data.Meter{data.HeatDelivered, data.HeatPump} {
		if err := j.keepMetered(data.Describe(m.Diff())); err != nil {
			return nil, err
		}
	}
	if len(j.homes) == 0 {
		return nil, fmt.Errorf("%w: COP needs a home with both %v and %v", errNoValues, data.HeatDelivered, data.HeatPump)
	}
	if err := j.coverAll(); err != nil {
		return nil, err
	}
	doubts, err := j.doubts()
	if err != nil {
		return nil, err
	}

	perDay := make([]heatAndPower, j.days.count())
	read := func(r *reader) []heatAndPower {
		believed := func(m data.Meter) placed {
			own := r.inService(m).own
			r.dropDoubted(amountOf(m), own.all, doubts[r.ID])
			return r.placeAmounts(own, r.step())
		}
		return r.heatPerDay(believed(data.HeatDelivered), believed(data.HeatPump))
	}
	err = eachHome(j, j.homes, read, func(h *home, own []heatAndPower) {
		if own == nil {
			delete(j.used, h.ID)
		}
		for day, p := range own {
			perDay[day].add(p)
		}
	})
	if err != nil {
		return nil, err
	}
	isUnused := func(h *home) bool { return j.used[h.ID].rows == 0 }
	j.homes = j.leaveOut(j.homes, "for lack of values of heat or its electricity", isUnused)
	if !slices.ContainsFunc(perDay, func(p heatAndPower) bool { return p.power > 0 }) {
		return nil, fmt.Errorf("%w: no step has both heat and the electricity for it", errNoValues)
	}
	return perDay, nil
}

// heatPerDay is nil for a home that lacks either meter. Heat that a defrost takes back counts.
func (r *reader) heatPerDay(heat, power placed) []heatAndPower {
	if heat.values == nil || power.values == nil {
		return nil
	}
	perDay := make([]heatAndPower, r.job.days.count())
	for day := range perDay {
		from, to := r.job.days.span(day).Rows(heat.starts)
		for row := from; row < to; row++ {
			gigajoules := heat.values[row]
			kWh := power.values[row]
			if !data.IsNull(gigajoules + kWh) {
				perDay[day].add(heatAndPower{heat: gigajoules * kWhPerGigajoule, power: kWh, steps: 1})
			}
		}
	}
	return perDay
}

// copClasses is a way to group days.
type copClasses struct {
	name, label string
	// xOf gives a day's class as a number, or null. cellOf gives that as the table has it.
	xOf    func(day int) float64
	cellOf func(x float64) any
}

// temperatureClasses takes each day's mean.
func temperatureClasses(daily []float64) copClasses {
	const classDegrees = 2
	return copClasses{
		name:   "temperature",
		label:  "the day's mean outdoor temperature, " + celsius,
		xOf:    func(day int) float64 { return math.Floor(daily[day]/classDegrees+0.5+data.Epsilon) * classDegrees },
		cellOf: func(degrees float64) any { return degrees },
	}
}

// sums yields each class that has values, in ascending order.
func (c copClasses) sums(perDay []heatAndPower) iter.Seq2[float64, heatAndPower] {
	sums := map[float64]heatAndPower{}
	for day, p := range perDay {
		x := c.xOf(day)
		if !data.IsNull(x) && p.steps > 0 {
			p.add(sums[x])
			sums[x] = p
		}
	}
	return func(yield func(float64, heatAndPower) bool) {
		for _, x := range slices.Sorted(maps.Keys(sums)) {
			if !yield(x, sums[x]) {
				return
			}
		}
	}
}

func (c copClasses) plot(perDay []heatAndPower) Figure {
	figure := Figure{Axis: Category, XLabel: c.label, YLabel: "COP"}
	bars := Line{Name: "COP by " + c.name, Style: Bars}
	for x, sum := range c.sums(perDay) {
		bars.add(float64(len(figure.Categories)), sum.cop())
		figure.Categories = append(figure.Categories, fmt.Sprint(c.cellOf(x)))
	}
	figure.Lines = []Line{bars}
	return figure
}

// showCOP adds a table and a figure of the COP in each class.
func (j *job) showCOP(perDay []heatAndPower, classes copClasses) {
	table := j.table(classes.name+"s", classes.name, "heat_kwh", "electricity_kwh", "cop")
	for x, sum := range classes.sums(perDay) {
		table.Add(classes.cellOf(x), sum.heat, sum.power, sum.cop())
	}
	j.figure(classes.plot(perDay))
}
