package analysis

import (
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/transform/internal/resample"
)

const (
	wattsPerKilowatt = 1000
	// standbyShare is the share of a home's hours in which nothing is taken to be on.
	standbyShare = 0.05
	// warmDay is the day's mean in °C above which no home needs heating.
	warmDay = 18
	// A PV or heat meter that stands still for its first week was not yet in use.
	idleStart = 7 * data.Day
)

// record is what one check needs of a home, per day of the project. A day that the home lacks is null.
type record struct {
	home int64
	// daily is in kWh, or per kWp. For standby it is the lowest hour in W, and for the COP the electricity.
	daily []float64
	heat  []float64 // for the COP
	// standby is over all the home's hours, in W.
	standby float64
	kWp     float64 // or 1
}

// projectPeers is all of a project's homes, with their records and measures per check, and notes of its own.
type projectPeers struct {
	*job
	records  [numChecks][]record
	measures [numChecks]map[int64]measure
	days     [numChecks]int
}

// peersOf is the key under which a project's are remembered.
type peersOf int64

func (j *job) readPeers(project int64) (p *projectPeers, err error) {
	p = &projectPeers{job: j.aside()}
	p.Result = &Result{OutOfDate: j.OutOfDate}
	if p.homes, err = p.open(j.audit.Included(project)); err != nil {
		return nil, err
	}
	p.homes = p.inPeriod(p.homes)
	if p.records, err = p.readRecords(); err != nil {
		return nil, err
	}
	for check, records := range p.records {
		p.measures[check], p.days[check] = p.compare(check, records)
	}
	return p, nil
}

// readRecords returns, per check, those of the job's homes that have the meters for it.
func (j *job) readRecords() (records [numChecks][]record, err error) {
	if err := j.coverAll(); err != nil {
		return records, err
	}
	knowsDomestic, err := j.metered(totalOf(data.DomesticTotal))
	if err != nil {
		return records, err
	}
	working, err := j.workingMeters()
	if err != nil {
		return records, err
	}
	var temperature []float64
	if weather, err := j.outdoors(); err != nil {
		j.note("project %d is not checked for heating in warm weather: %v", j.homes[0].Project, err)
	} else {
		temperature = weather.daily
	}
	read := func(r *reader) [numChecks]record { return r.records(temperature, knowsDomestic[r.ID], working) }
	err = eachHome(j, j.homes, read, func(h *home, own [numChecks]record) {
		for c, r := range own {
			if r.daily != nil {
				r.home = h.ID
				records[c] = append(records[c], r)
			}
		}
	})
	return records, err
}

// metersOfHomes has, per meter, the ids of the homes in which it counts.
type metersOfHomes map[data.Meter]map[int64]bool

// workingMeters also names the meters that never rose, since one of them may be a device that has failed.
func (j *job) workingMeters() (working metersOfHomes, err error) {
	working = metersOfHomes{}
	for _, m := range []data.Meter{data.Booster, data.Boiler, data.HeatPump, data.HeatDelivered, data.Solar} {
		if working[m], err = j.metered(amountOf(m)); err != nil {
			return nil, err
		}
		var still []int64
		for _, h := range j.homes {
			if !working[m][h.ID] && !h.AllNull(m.Columns().Original) {
				still = append(still, h.ID)
			}
		}
		if len(still) > 0 {
			j.note("the meter for %s never rose, and counts as absent: %s", m.Label(), nameHomes(still))
		}
	}
	return working, nil
}

// records has no daily values for a check whose meters the home lacks. Temperature is per day, or nil.
func (r *reader) records(temperature []float64, knowsDomestic bool, working metersOfHomes) [numChecks]record {
	defer r.release()
	inService := func(m data.Meter) placed {
		if !working[m][r.ID] {
			return placed{}
		}
		return r.inService(m)
	}
	var records [numChecks]record
	if knowsDomestic {
		records[standby] = r.standbyRecord()
	}
	records[elements] = elementsRecord(r.perDay(inService(data.Booster)), r.perDay(inService(data.Boiler)))

	pump := inService(data.HeatPump)
	records[lowCOP] = copRecord(r.heatPerDay(sinceFirstUse(inService(data.HeatDelivered)), pump))
	if peakOf(temperature) > warmDay {
		records[warmHeating] = warmHeatingRecord(r.perDay(pump), temperature)
	}

	solar := r.perDay(sinceFirstUse(inService(data.Solar)))
	kWp := r.number(data.SolarPanels) * r.number(data.PanelPower) / wattsPerKilowatt * r.scale
	if kWp > 0 && solar != nil {
		records[weakSolar] = record{daily: scaled(solar, 1/kWp), kWp: kWp}
	} else {
		records[weakSolarUnsized] = record{daily: solar, kWp: 1}
	}
	return records
}

// elementsRecord adds up the two, either of which may be nil.
func elementsRecord(booster, boiler []float64) record {
	if booster == nil {
		return record{daily: boiler, kWp: 1}
	}
	for day, use := range boiler {
		booster[day] += use
	}
	return record{daily: booster, kWp: 1}
}

func copRecord(days []heatAndPower) record {
	var own record
	for _, day := range days {
		if day.steps == 0 {
			day = heatAndPower{heat: data.Null(), power: data.Null()}
		}
		own.daily = append(own.daily, day.power)
		own.heat = append(own.heat, day.heat)
	}
	return own
}

// warmHeatingRecord takes the use as 0 on the days that are not known to be warm.
func warmHeatingRecord(use, temperature []float64) record {
	for day := range use {
		isWarm := temperature[day] > warmDay
		if !isWarm && !data.IsNull(use[day]) {
			use[day] = 0
		}
	}
	return record{daily: use, kWp: 1}
}

// perDay is nil if the home lacks the meter.
func (r *reader) perDay(s placed) []float64 {
	if s.values == nil {
		return nil
	}
	return r.job.days.sums(s.values, s.starts)
}

// sinceFirstUse makes the zeros null with which a meter starts that was installed later than the home's others.
func sinceFirstUse(s placed) placed {
	if s.values == nil {
		return s
	}
	read := data.SkipNulls(s.own.all[1:])
	idle := slices.IndexFunc(read, func(v float64) bool { return v > 0 })
	if time.Duration(idle)*s.starts.Step > idleStart {
		data.Fill(read[:idle], data.Null())
	}
	return s
}

func (r *reader) standbyRecord() record {
	// Filled meters contradict each other, which would pass for a very low standby.
	domestic := r.derived(data.DomesticTotal, true)
	days := r.job.days
	watts := data.Nulls(days.hours().Len)
	if domestic.values != nil {
		kWh := resample.Sum(nil, domestic.values, domestic.starts, time.Hour)
		hourly := frame.Series{Values: scaled(kWh, wattsPerKilowatt), Grid: resample.Grid(domestic.starts, time.Hour)}
		watts = hourly.On(days.hours())
	}
	return record{daily: days.ofHours(watts, lowestOf), standby: data.QuantileOf(watts, standbyShare)}
}
