package analysis

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
)

const (
	hoursPerYear = 8760
	// A home stands out if it is this many robust standard deviations from its
	// project's median, beyond the check's ratio, and it costs at least so many kWh a year.
	spreads, leastWaste = 3, 100
	fewestPeers         = 4
	madToDeviation      = 1.4826
	standbyShare        = 0.05
	warmDay             = 18 // °C, as the day's mean
)

// The checks.
const (
	standby = iota
	elements
	lowCOP
	warmHeating
	weakSolar
	weakSolarUnsized

	numChecks = 6
)

// wasteChecks has, per check, the ratio to the median beyond which a home stands out. Below 1, less is worse.
var wasteChecks = [numChecks]struct {
	name, unit, words string
	ratio             float64
	variable          string
}{
	standby:          {"standby", "W", "draws %s W when nothing is on, and its project %s", 1.75, data.DomesticTotal.String()},
	elements:         {"elements", "kWh/year", "its booster and boiler element use %s kWh a year, and its project's %s", 2, data.BuildingTotal.String()},
	lowCOP:           {"low COP", "COP", "its heat pump has a COP of %s, and its project's %s", 0.75, data.HeatPump.Diff()},
	warmHeating:      {"warm-weather heating", "kWh/year", "its heat pump uses %s kWh a year on warm days, and its project's %s", 2, data.HeatPump.Diff()},
	weakSolar:        {"weak PV", "kWh/kWp", "its panels give %s kWh per kWp a year, and its project's %s", 0.75, data.Solar.CalculatedDiff()},
	weakSolarUnsized: {"weak PV, size unknown", "kWh/year", "its panels give %s kWh a year, and its project's %s; it may just have fewer", 0.5, data.Solar.CalculatedDiff()},
}

// measure is a home's value on a check, and how many kWh a year one unit of it stands for.
type measure struct{ value, kWh float64 }

// yearly is a series' total at its mean pace, or null.
func (j *job) yearly(s placed) float64 {
	sum, count := data.Sum(s.values)
	return sum / (float64(count) * j.grid.Step.Hours()) * hoursPerYear
}

func (r *reading) wasteMeasures(temperature []float64) (measures [numChecks]measure) {
	defer r.release()
	j := r.job
	data.Fill(measures[:], measure{data.Null(), 1})
	// Filled meters contradict each other, which would pass for a very low standby.
	hours := data.Sorted(j.sum(r.series(data.Describe(data.DomesticTotal.String()), true), time.Hour))
	measures[standby] = measure{1000 * data.Quantile(hours, standbyShare), hoursPerYear / 1000.0}

	if sum, count := data.Sum([]float64{j.yearly(r.meter(data.Booster)), j.yearly(r.meter(data.Boiler))}); count > 0 {
		measures[elements].value = sum
	}
	pump := r.meter(data.HeatPump)
	var both heatAndPower
	for _, day := range r.heatPerDay(r.meter(data.HeatDelivered), pump) {
		both.add(day)
	}
	measures[lowCOP] = measure{both.cop(), j.yearly(pump)}

	var warmUse, warmDays, allWarm float64
	for day, use := range j.sum(pump, data.Day) {
		if temperature != nil && temperature[day] > warmDay {
			if allWarm++; !data.IsNull(use) {
				warmUse, warmDays = warmUse+use, warmDays+1
			}
		}
	}
	measures[warmHeating].value = warmUse / warmDays * allWarm * 365 / max(float64(len(temperature)), 365)

	solar := j.yearly(r.meter(data.Solar))
	if peak := r.number(data.SolarPanels) * r.number(data.PanelPower) / 1000 * r.scale; peak > 0 {
		measures[weakSolar] = measure{solar / peak, peak}
	} else {
		measures[weakSolarUnsized].value = solar
	}
	return measures
}

type finding struct {
	*home
	check                 int
	value, median, excess float64
}

func (j *job) waste() error {
	j.Units = "kWh a year" + map[bool]string{true: " per 100 m²"}[j.PerArea]
	if span := time.Duration(j.grid.Len) * j.grid.Step; span < 350*data.Day {
		j.note("the data spans %s, so amounts per year assume that the rest of the year is alike, except that only these warm days count", data.FormatDuration(span))
	}
	found, all := j.table("findings", data.HouseholdID, "check", "kwh_per_year", "in_words"), j.table("measures", data.HouseholdID, "check", "unit", "value", "project_median", "project_spread")
	var findings []finding
	for start, end := 0, 0; start < len(j.homes); start = end {
		for end < len(j.homes) && j.homes[end].Project == j.homes[start].Project {
			end++
		}
		own, err := j.checkProject(j.homes[start:end], all)
		if findings = append(findings, own...); err != nil {
			return err
		}
	}
	slices.SortStableFunc(findings, func(a, b finding) int { return cmp.Compare(b.excess, a.excess) })
	total, perHome := 0.0, map[int64]float64{}
	for _, f := range findings {
		check := wasteChecks[f.check]
		found.Add(f.ID, check.name, f.excess, fmt.Sprintf(check.words, data.Amount(f.value), data.Amount(f.median)))
		found.Links = append(found.Links, Link{Household: f.ID, Variable: check.variable})
		total, perHome[f.ID] = total+f.excess, perHome[f.ID]+f.excess
	}
	j.fact("findings", float64(len(findings)), "%s in %d of the %s checked", data.Count(len(findings), "finding"), len(perHome), data.Count(len(j.homes), "home"))
	j.fact("kwh_per_year", total, "%s %s in all", data.Amount(total), j.Units)
	points := Line{Name: "homes", Style: Points}
	for _, h := range j.homes {
		points.X, points.Y = append(points.X, float64(h.ID)), append(points.Y, perHome[h.ID])
	}
	j.Figures = append(j.Figures, Figure{XLabel: data.HouseholdID, YLabel: j.Units, Lines: []Line{points}})
	return nil
}

// checkProject compares some homes with their whole project, whichever of it was asked for.
func (j *job) checkProject(asked []*home, all *Table) (findings []finding, err error) {
	project := asked[0].Project
	members, err := j.dataset.Cohort(fmt.Sprintf("%s == %d", data.ProjectID, project))
	if err != nil {
		return nil, err
	}
	peers, err := j.open(members)
	if err != nil {
		return nil, err
	}
	var temperature []float64
	if o, err := j.outdoors(peers); err != nil {
		j.note("project %d is not checked for heating in warm weather: %v", project, err)
	} else {
		temperature = o.daily
	}
	measures := map[int64][numChecks]measure{}
	err = eachHome(j, peers, func(r *reading) [numChecks]measure { return r.wasteMeasures(temperature) }, func(h *home, own [numChecks]measure) { measures[h.ID] = own })
	if len(peers) < fewestPeers {
		j.note("project %d is not checked: it takes %d homes to say what is usual", project, fewestPeers)
	}
	for c, check := range wasteChecks {
		var values []float64
		for _, own := range measures {
			values = append(values, own[c].value)
		}
		if values = data.Sorted(values); len(values) < fewestPeers {
			continue
		}
		median := data.Quantile(values, 0.5)
		for i, v := range values {
			values[i] = math.Abs(v - median)
		}
		spread := madToDeviation * data.Quantile(data.Sorted(values), 0.5)
		for _, h := range asked {
			own := measures[h.ID][c]
			if data.IsNull(own.value) {
				continue
			}
			all.Add(h.ID, check.name, check.unit, own.value, median, spread)
			worse := (own.value - median) * math.Copysign(1, check.ratio-1)
			excess := worse * own.kWh
			if c == lowCOP {
				excess /= median // the same heat would take this much less
			}
			if worse > spreads*spread && worse > math.Abs((check.ratio-1)*median) && excess >= leastWaste {
				findings = append(findings, finding{h, c, own.value, median, excess})
			}
		}
	}
	return findings, err
}
