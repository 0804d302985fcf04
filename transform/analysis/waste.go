package analysis

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
)

// A home stands out if it passes both of these, and its check's ratio.
const (
	leastSpreads = 3   // robust standard deviations from its project's median
	leastWaste   = 100 // kWh a year; less is not worth a visit
)

const (
	fewestPeers = 4 // with fewer homes, one odd one moves the median
	// madToDeviation makes the median absolute deviation of normal data its standard deviation.
	madToDeviation = 1.4826
)

// The checks, as indexes of wasteChecks.
const (
	standby = iota
	elements
	lowCOP
	warmHeating
	weakSolar
	weakSolarUnsized

	numChecks
)

type wasteCheck struct {
	name, unit string
	// ratio is that to the median beyond which a home stands out. Below 1, less is worse.
	ratio float64
	// variable is the one to look at next.
	variable string
	// words takes the home's value, the median and the time, as in "a year".
	words string
}

var wasteChecks = [numChecks]wasteCheck{
	standby: {
		name: "standby", unit: "W", ratio: 1.75, variable: data.DomesticTotal.String(),
		words: "draws %[1]s W when nothing is on, and its project %[2]s",
	},
	elements: {
		name: "elements", unit: data.KWh, ratio: 2, variable: data.BuildingTotal.String(),
		words: "its booster and boiler element use %[1]s kWh %[3]s, and its project's %[2]s",
	},
	lowCOP: {
		name: "low COP", unit: "COP", ratio: 0.75, variable: data.HeatPump.Diff(),
		words: "its heat pump has a COP of %[1]s, and its project's %[2]s",
	},
	warmHeating: {
		name: "warm-weather heating", unit: data.KWh, ratio: 2, variable: data.HeatPump.Diff(),
		words: "its heat pump uses %[1]s kWh %[3]s on warm days, and its project's %[2]s",
	},
	weakSolar: {
		name: "weak PV", unit: "kWh/kWp", ratio: 0.75, variable: data.Solar.CalculatedDiff(),
		words: "its panels give %[1]s kWh per kWp %[3]s, and its project's %[2]s",
	},
	weakSolarUnsized: {
		name: "weak PV, size unknown", unit: data.KWh, ratio: 0.5, variable: data.Solar.CalculatedDiff(),
		words: "its panels give %[1]s kWh %[3]s, and its project's %[2]s; it may just have fewer",
	},
}

// verdict is a home's measure beside its project's.
type verdict struct {
	measure
	home           *home
	check          int
	median, spread float64
	// days is how many of the year's the project's amounts are of.
	days int
}

// worse is how far the home is from the median, in the direction that wastes.
func (v verdict) worse() float64 {
	return (v.value - v.median) * math.Copysign(1, wasteChecks[v.check].ratio-1)
}

// excess is the kWh that the home would save if it were like the median.
func (v verdict) excess() float64 {
	if v.check == lowCOP {
		return v.worse() * v.kWh / v.median // the same heat would take this much less
	}
	return v.worse() * v.kWh
}

func (v verdict) standsOut() bool {
	beyondRatio := v.worse() > math.Abs((wasteChecks[v.check].ratio-1)*v.median)
	return v.worse() > leastSpreads*v.spread && beyondRatio && v.excess() >= leastWaste
}

func (v verdict) period() string {
	if v.days >= nearlyAYear {
		return "a year"
	}
	return "in " + data.Count(v.days, "day")
}

func (v verdict) unit() string {
	unit := wasteChecks[v.check].unit
	switch {
	case v.check == standby || v.check == lowCOP:
		return unit
	case v.days < nearlyAYear:
		return unit + " " + v.period()
	case unit == data.KWh:
		return unit + "/year"
	default:
		return unit
	}
}

// waste compares each home with its project, on each of the checks.
func (j *job) waste() error {
	j.Units = j.perArea("kWh a year")
	var verdicts []verdict
	for _, asked := range byProject(j.homes) {
		own, err := j.checkProject(asked)
		if err != nil {
			return err
		}
		verdicts = append(verdicts, own...)
	}
	if err := j.coverAll(); err != nil {
		return err
	}

	var remarks []remark
	perHome := map[int64]float64{} // of those that were checked
	for _, v := range verdicts {
		perHome[v.home.ID] = 0
		if v.standsOut() {
			remarks = append(remarks, v.remark())
		}
	}
	remarks, err := j.addHeatPumps(remarks, perHome)
	if err != nil {
		return err
	}
	if remarks, err = j.addAppliances(remarks, perHome); err != nil {
		return err
	}
	// One whose cost is unknown comes last.
	slices.SortStableFunc(remarks, func(a, b remark) int { return cmp.Compare(b.kWh, a.kWh) })
	j.listRemarks(remarks)
	all := j.table("measures", data.HouseholdID, "check", "unit", "value", "project_median", "project_spread")
	for _, v := range verdicts {
		all.Add(v.home.ID, wasteChecks[v.check].name, v.unit(), v.value, v.median, v.spread)
	}
	j.sumUpWaste(remarks, perHome)
	return nil
}

func (v verdict) remark() remark {
	check := wasteChecks[v.check]
	words := fmt.Sprintf(check.words, data.Amount(v.value), data.Amount(v.median), v.period())
	return remark{home: v.home, check: check.name, variable: check.variable, kWh: v.excess(), words: words}
}

// addHeatPumps adds what stands out in a heat pump by itself, unless its project has shown the same already.
// A home with such a finding counts as checked.
func (j *job) addHeatPumps(remarks []remark, checked map[int64]float64) ([]remark, error) {
	type finding struct {
		home  int64
		check string
	}
	isKnown := map[finding]bool{}
	for _, r := range remarks {
		isKnown[finding{r.home.ID, r.check}] = true
		if r.check == wasteChecks[elements].name {
			isKnown[finding{r.home.ID, backupCheck}] = true
		}
	}

	// A compressor's power is judged as it is, and only the cost is per 100 m².
	unscaled := j.aside()
	unscaled.homes = nil
	scales := map[int64]float64{}
	for _, h := range j.homes {
		unscaled.homes = append(unscaled.homes, &home{Household: h.Household, Selection: h.Selection, scale: 1})
		scales[h.ID] = h.scale
	}
	pumps, err := unscaled.readHeatPumps(nil)
	for _, p := range pumps {
		for _, r := range p.remarks() {
			if !isKnown[finding{r.home.ID, r.check}] {
				r.kWh *= scales[r.home.ID]
				remarks = append(remarks, r)
				checked[r.home.ID] = 0
			}
		}
	}
	return remarks, err
}

func (j *job) sumUpWaste(remarks []remark, perHome map[int64]float64) {
	wasteful := map[int64]bool{}
	for _, r := range remarks {
		wasteful[r.home.ID] = true
		if !data.IsNull(r.kWh) {
			perHome[r.home.ID] += r.kWh
		}
	}
	var ids []int64
	var excesses []float64
	for _, h := range j.homes {
		if excess, checked := perHome[h.ID]; checked {
			ids = append(ids, h.ID)
			excesses = append(excesses, excess)
		}
	}
	j.figure(barsOfHomes("excess", j.Units, ids, excesses))
	if len(perHome) == 0 {
		j.fact("findings", data.Null(), "no home could be checked: that takes a project of %d homes, "+
			"or an import of four weeks of a home's P1 log", fewestPeers)
		j.note("a P1 log at steps of a minute or less gives advice on appliances; without one, " +
			"day-profile shows what a home takes at night, and heat-pump checks its heat pump")
		j.Facts["kwh_per_year"] = data.Null()
		return
	}
	total, _ := data.Sum(excesses)
	j.fact("findings", float64(len(remarks)), "%s in %d of the %s checked",
		data.Count(len(remarks), "finding"), len(wasteful), data.Count(len(perHome), "home"))
	j.fact("kwh_per_year", total, "%s %s in all", data.Amount(total), j.Units)
}

// checkProject compares some homes with their whole project, whichever of it was asked for.
func (j *job) checkProject(asked []*home) (verdicts []verdict, err error) {
	id := asked[0].Project
	project, err := remember(j, peersOf(id), func() (*projectPeers, error) { return j.readPeers(id) })
	if errors.Is(err, errNoValues) {
		j.note("project %d is not checked: %v", id, err)
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	for _, note := range project.Notes {
		j.note("%s", note)
	}
	for _, h := range asked {
		j.used[h.ID] = project.used[h.ID]
	}
	if len(project.homes) < fewestPeers {
		j.note("project %d is not checked: it takes %d homes to say what is usual", id, fewestPeers)
		return nil, nil
	}

	for check := range wasteChecks {
		verdicts = append(verdicts, j.judge(check, project, asked)...)
	}
	return verdicts, nil
}

// judge gives the verdicts on one check of some homes of a project, from the records of all that it has.
func (j *job) judge(check int, project *projectPeers, asked []*home) []verdict {
	records := project.records[check]
	measures := project.measures[check]
	days := project.days[check]
	hasPeers := len(measures) >= fewestPeers
	median, spread := medianAndSpread(measures)
	var verdicts []verdict
	var unjudged []int64
	for _, h := range asked {
		own, isMeasured := measures[h.ID]
		switch {
		case isMeasured && hasPeers:
			v := verdict{measure: own, home: h, check: check, median: median, spread: spread, days: days}
			verdicts = append(verdicts, v)
		case slices.ContainsFunc(records, func(r record) bool { return r.home == h.ID }):
			unjudged = append(unjudged, h.ID)
		}
	}

	if len(unjudged) > 0 {
		j.note("no verdict on %s, for lack of enough days or of homes to compare with: %s",
			wasteChecks[check].name, nameHomes(unjudged))
	}
	if check != standby && hasPeers && days < nearlyAYear {
		j.note("project %d has only part of a year, and nothing is scaled up: a whole year loses at least this much",
			asked[0].Project)
	}
	return verdicts
}

func medianAndSpread(measures map[int64]measure) (median, spread float64) {
	var values []float64
	for _, own := range measures {
		values = append(values, own.value)
	}
	median = data.Median(values)
	for i, v := range values {
		values[i] = math.Abs(v - median)
	}
	return median, madToDeviation * data.Median(values)
}
