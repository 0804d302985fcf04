package analysis

import (
	"fmt"

	"github.com/etd-explorer/etd/data"
)

// A heat pump stands out by these, whatever its neighbours do.
const (
	// About one in twenty of 500 Swiss heat pumps starts more often on a running day.
	manyStarts = 18
	// Many starts are no fault if the runs still last soundRun minutes, unless they are over mostStarts.
	soundRun   = 20
	mostStarts = 30

	// A weekly legionella run takes a few percent, on one day in seven.
	mostBackupShare = 0.1
	mostBackupDays  = 0.5
	// leastElementKW tells an element from a booster heat pump, which is meant to run every day.
	leastElementKW = 1

	mostStandbyWatts = 120
	leastCOP         = 2

	// The savings are reckoned against a sound heat pump.
	soundStandbyWatts = 50
	soundCOP          = 3

	// fewestPumpDays are needed for a finding, so that one odd day is none.
	fewestPumpDays = 3
)

// remark is something that stands out in a home, as a row of a table of findings.
type remark struct {
	home            *home
	check, variable string
	// at is a moment that shows it, or 0.
	at data.Stamp
	// kWh is what it costs in a year, or in the period if that is shorter. It is null if the meters cannot tell.
	kWh   float64
	words string
}

// remarks lists what stands out in a heat pump.
func (p *heatPump) remarks() (remarks []remark) {
	const daysPerYear = hoursPerYear / hoursPerDay
	add := func(check string, m data.Meter, kWh float64, format string, args ...any) {
		kWh /= max(p.days/daysPerYear, 1)
		words := fmt.Sprintf(format, args...)
		remarks = append(remarks, remark{home: p.home, check: check, variable: m.Diff(), kWh: kWh, words: words})
	}
	cyclesOften := p.runs.perDay > mostStarts || p.runs.perDay > manyStarts && p.runs.medianMinutes < soundRun
	if cyclesOften && p.runs.runningDays >= fewestPumpDays {
		add("short cycles", data.HeatPump, data.Null(),
			"its heat pump starts %.0f times on a running day, and half of its runs last %.0f minutes or less",
			p.runs.perDay, p.runs.medianMinutes)
	}
	if p.days < fewestPumpDays {
		return remarks
	}
	if b := p.backup; b.share > mostBackupShare && b.daysUsed > mostBackupDays && b.kW >= leastElementKW {
		add(backupCheck, data.Booster, b.kWh*(1-1.0/soundCOP),
			"its booster runs on %.0f%% of the days, and takes %.0f%% of the heat pump's electricity",
			100*b.daysUsed, 100*b.share)
	}
	// A compressor that never stops has a low power that is no standby.
	if p.standbyWatts > mostStandbyWatts && p.runs.perDay >= 1 {
		add("heat pump standby", data.HeatPump, (p.standbyWatts-soundStandbyWatts)*p.restingHours/wattsPerKilowatt,
			"its heat pump draws %.0f W at rest", p.standbyWatts)
	}
	// Hot water alone has a low COP in any heat pump, but takes less than this in a summer.
	const heatingKWh = 500
	if all := sumOfDays(p.heat); all.cop() < leastCOP && all.power >= heatingKWh {
		add(wasteChecks[lowCOP].name, data.HeatPump, all.power-all.heat/soundCOP,
			"its heat pump has a COP of %s", data.Amount(all.cop()))
	}
	return remarks
}

const backupCheck = "backup element"

// listRemarks adds the table of findings.
func (j *job) listRemarks(remarks []remark) {
	table := j.table("findings", data.HouseholdID, "check", "kwh_per_year", "in_words")
	for _, r := range remarks {
		table.Add(r.home.ID, r.check, r.kWh, r.words)
		table.Links = append(table.Links, Link{Household: r.home.ID, Variable: r.variable, At: r.at})
	}
}
