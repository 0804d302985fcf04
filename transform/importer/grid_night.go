package importer

import (
	"fmt"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// This file keeps PV out of the dark.

// longestNight is how long an inverter may be silent without an outage.
const longestNight = 20 * time.Hour

// restNights gives 0 to the nights in which an inverter sleeps, and so logs no amount or power.
// A run would take those for gaps, and has no measured night to fill them from.
func (j *job) restNights(g *placed) {
	if g.meter != data.Solar || !g.isAmounts() {
		return
	}
	// duskShare of its highest step is the most that PV makes in the first and the last of a day.
	const duskShare = 0.15
	_, highest := data.Extremes(g.cells)
	last := -1 // the row with a value before a gap
	for row, v := range g.cells {
		if data.IsNull(v) {
			continue
		}
		from := last
		last = row
		if from < 0 || row == from+1 || max(g.cells[from], v) > duskShare*highest {
			continue
		}
		dusk := g.grid.At(from)
		dawn := g.grid.At(row - 1)
		if time.Duration(dawn-dusk) <= longestNight && j.touchesNight(g.from.Time.Zone, dusk, dawn) {
			data.Fill(g.cells[from+1:row], 0)
			j.report.adjustCells(asleep, nil, row-from-1, 0, fmt.Sprintf("%s, %v", g.name, g.grid.At(from+1)))
		}
	}
}

// touchesNight reports a time with a part from 23:00 to 03:00, when it is dark in every season.
func (j *job) touchesNight(zone data.Zone, from, to data.Stamp) bool {
	var ahead time.Duration
	if !zone.IsZero() {
		_, offset := j.Clock.UTC(from).Time().In(zone.Location).Zone()
		ahead = time.Duration(offset)*time.Second - time.Duration(j.Clock)
	}
	return from.Add(ahead-3*time.Hour).Floor(data.Day) < to.Add(ahead+time.Hour).Floor(data.Day)
}

// followSun moves the equal shares of a day's PV into the hours of the Dutch sun, unless the home lies far from that.
func (g *placed) followSun() {
	zone := g.from.Time.Zone
	if g.meter != data.Solar || g.kind != kindEnergy || !zone.IsZero() && !zone.IsEuropean() {
		return
	}
	var sun *impute.Daylight
	for i, end := range g.Stamps {
		if !isDaily(g.partOf(i).spacing) {
			continue
		}
		if sun == nil {
			sun = impute.NewDaylight(g.grid, func(int) float64 { return data.Null() })
		}
		from := g.grid.Row(g.periodStart(i)) + 1
		cells := g.cells[from : g.grid.Row(end)+1]
		total, known := data.Sum(cells)
		strength := 0.0
		for row := range cells {
			strength += sun.Strength(from + row)
		}
		if known < len(cells) || strength == 0 {
			continue
		}
		for row := range cells {
			cells[row] = data.Round10(total * sun.Strength(from+row) / strength)
		}
	}
}
