package synth

import (
	"math"
	"math/rand/v2"

	"github.com/etd-explorer/etd/data"
)

// fault is something that goes wrong with real meters. The index notes it.
type fault struct {
	note  string
	apply func(*delivery)
}

// faults come in the order that the default dataset's homes get them, so the
// last four land in the project whose Diffs the pipeline has to make itself.
var faults = []fault{
	{"offline for weeks", func(d *delivery) {
		d.disconnect(d.part(0.1), d.part(0.16))
		d.disconnect(d.part(0.55), d.part(0.6))
	}},
	{"PV meter sticks and catches up", func(d *delivery) {
		midnight := d.part(0.45) / stepsPerDay * stepsPerDay
		from := midnight + 9*stepsPerHour
		data.Fill(d.readings[data.Solar][from:from+5*stepsPerHour], d.readings[data.Solar][from])
	}},
	{"ventilation reports hourly", func(d *delivery) {
		for row := range d.rows {
			if row%stepsPerHour != 0 {
				d.readings[data.Ventilation][row] = data.Null()
			}
		}
	}},
	{"heat pump meter replaced", func(d *delivery) {
		readings := d.readings[data.HeatPump]
		at := d.part(0.3)
		shift(readings[at:], -readings[at])
		data.Fill(readings[at-stepsPerHour:at], data.Null())
	}},
	{"import jumps by 400 kWh", func(d *delivery) { shift(d.readings[data.ImportLow][d.part(0.7):], 400) }},
	{"connected late, PV installed later", func(d *delivery) {
		d.disconnect(0, d.part(0.08))
		readings := d.readings[data.Solar]
		at := d.part(0.12)
		shift(readings[at:], -readings[at])
		data.Fill(readings[:at], data.Null())
	}},
	{"heat pump meter repeats its reading between hourly updates", func(d *delivery) {
		for row := range d.rows {
			d.readings[data.HeatPump][row] = d.readings[data.HeatPump][row-row%stepsPerHour]
		}
	}},
	{"stops reporting halfway", func(d *delivery) { d.disconnect(d.part(0.52), d.rows) }},
	{"import reading dips to zero", func(d *delivery) {
		from := d.part(0.2)
		data.Fill(d.readings[data.ImportHigh][from:from+2*stepsPerHour], 0)
	}},
	{"export reading spikes", func(d *delivery) {
		from := d.part(0.4)
		shift(d.readings[data.ExportLow][from:from+3], 9000)
	}},
	{"ventilation meter dies", func(d *delivery) { data.Fill(d.readings[data.Ventilation][d.part(0.85):], 0) }},
	{"import jumps during an outage", func(d *delivery) {
		from := d.part(0.6)
		to := from + 8*stepsPerHour
		shift(d.readings[data.ImportLow][to-1:], 90)
		d.disconnect(from, to)
	}},
}

// part returns the row at a share of the period.
func (d *delivery) part(share float64) int { return int(share * float64(d.rows)) }

func shift(readings []float64, by float64) {
	for row := range readings {
		readings[row] = thousandths(readings[row] + by)
	}
}

// disconnect loses all of the home's values in some rows.
func (d *delivery) disconnect(from, to int) {
	for _, column := range append(d.readings[:], d.power, d.room) {
		if column != nil {
			data.Fill(column[from:min(to, d.rows)], data.Null())
		}
	}
}

// loseConnection adds the gaps that every home has: short and long ones of its
// own, and the outages that it shares with its project.
func (d *delivery) loseConnection(project *rand.Rand) {
	outages := func(random *rand.Rand, perDay float64, longest int) {
		for range 1 + int(perDay*float64(d.rows/stepsPerDay)) {
			from := 1 + random.IntN(d.rows-2)
			// Lengths are even on a logarithmic scale, and none takes over a twelfth of the period.
			rows := math.Pow(float64(min(longest, d.rows/12)), random.Float64())
			d.disconnect(from, min(from+int(rows), d.rows-1))
		}
	}
	outages(d.random, 0.15, stepsPerHour)
	outages(d.random, 0.03, 4*stepsPerDay)
	outages(project, 0.008, 2*stepsPerDay)

	// Each project has one long outage, late in the period.
	from := d.part(0.75 + 0.1*project.Float64())
	d.disconnect(from, from+min(2*stepsPerDay, d.rows/24))
}
