package synth

import (
	"slices"

	"github.com/etd-explorer/etd/data"
)

// hiddenFaults are those that look like data. The last home is a copy of the first, which is sound.
var hiddenFaults = []fault{
	{"sound", func(*delivery) {}},
	{"heat pump meter frozen", func(d *delivery) { d.rescale(data.HeatPump, d.part(0.06), d.part(0.13), 0) }},
	{"tariffs swapped", func(d *delivery) { d.swap(data.TariffPairs()) }},
	{"clock an hour late", func(d *delivery) {
		for _, readings := range d.readings {
			if len(readings) > stepsPerHour {
				copy(readings[stepsPerHour:], readings)
				data.Fill(readings[:stepsPerHour], readings[stepsPerHour])
			}
		}
	}},
	{"import and export swapped", func(d *delivery) { d.swap(data.DirectionPairs()[:4]) }},
	{"PV counts a tenth from July", func(d *delivery) { d.rescale(data.Solar, d.part(0.5), d.rows, 0.1) }},
	{"booster meter also counts a neighbour's heater", func(d *delivery) {
		const heaterKWh = 0.15 // per step, which is 1.8 kW
		from := d.part(0.62)
		for row := from; row < d.rows; row++ {
			extra := heaterKWh * float64(min(row, d.part(0.68))-from)
			d.readings[data.Booster][row] = thousandths(d.readings[data.Booster][row] + extra)
		}
	}},
	{"a copy of another home", func(*delivery) {}},
}

// brokenHomes makes the project that comes after the others.
func brokenHomes(size Size) (homes []*home) {
	for i, f := range hiddenFaults {
		h := newHome(size, size.Households+i)
		h.project = size.Projects + 1
		h.isBroken = true
		h.faults = []fault{f}
		h.waste = ""
		h.hasCar = false
		homes = append(homes, h)
	}
	homes[1].hasLegionellaRun = true
	last := homes[len(homes)-1]
	last.original = homes[0]
	return homes
}

// rescale multiplies what a meter counts in some rows.
func (d *delivery) rescale(m data.Meter, from, to int, factor float64) {
	readings := d.readings[m]
	was := slices.Clone(readings)
	for row := max(from, 1); row < len(readings); row++ {
		counted := was[min(row, to-1)] - was[max(from-1, 0)]
		readings[row] = thousandths(was[row] - (1-factor)*counted)
	}
}

func (d *delivery) swap(pairs []data.Meter) {
	for pair := range slices.Chunk(pairs, 2) {
		d.readings[pair[0]], d.readings[pair[1]] = d.readings[pair[1]], d.readings[pair[0]]
	}
}
