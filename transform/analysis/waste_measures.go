package analysis

import (
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/resample"
)

const (
	hoursPerYear = 8760
	nearlyAYear  = 350 // days
	standbyShare = 0.05
	warmDay      = 18 // °C, as the day's mean

	// A home is judged if it has four weeks, or half of a shorter project's days,
	// and if the others have a tenth of their amount on those days.
	fewestOwnDays = 28
	leastOwnShare = 0.1
	// A PV or heat meter that stands still for its first week was not yet in use.
	idleStart = 7 * data.Day
)

// record is what one check needs of a home, per day of the project. A day that the home lacks is null.
type record struct {
	household int64
	// daily is in kWh, or per kWp. For standby it is the lowest hour in W, and for the COP the electricity.
	daily []float64
	heat  []float64 // for the COP
	// standby is over all the home's hours, in W.
	standby float64
	kWp     float64 // or 1
}

// measure is a home's value on a check, and how many kWh a year one unit of it stands for.
type measure struct{ value, kWh float64 }

// readRecords returns, per check, those of the job's homes that have the meters for it.
func (j *job) readRecords() (records [numChecks][]record, err error) {
	if err := j.coverAll(); err != nil {
		return records, err
	}
	knowsDomestic, err := j.metered(data.Describe(data.DomesticTotal.String()))
	if err != nil {
		return records, err
	}
	working, err := j.workingMeters()
	if err != nil {
		return records, err
	}
	var temperature []float64
	if o, err := j.outdoors(j.homes); err != nil {
		j.note("project %d is not checked for heating in warm weather: %v", j.homes[0].Project, err)
	} else {
		temperature = o.daily
	}
	read := func(r *reading) [numChecks]record { return r.records(temperature, knowsDomestic[r.ID], working) }
	err = eachHome(j, j.homes, read, func(h *home, own [numChecks]record) {
		for c, r := range own {
			if r.daily != nil {
				r.household = h.ID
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
		if working[m], err = j.metered(data.Describe(m.CalculatedDiff())); err != nil {
			return nil, err
		}
		var still []int64
		for _, h := range j.homes {
			if !working[m][h.ID] && !h.AllNull(m.Original()) {
				still = append(still, h.ID)
			}
		}
		if len(still) > 0 {
			j.note("the meter for %s never rose, and counts as absent: %s", m.Label(), nameHomes(still))
		}
	}
	return working, nil
}

func (r *reading) records(temperature []float64, knowsDomestic bool,
	working metersOfHomes) (records [numChecks]record) {
	defer r.release()
	inService := func(m data.Meter) placed {
		if !working[m][r.ID] {
			return placed{}
		}
		return r.inService(m)
	}
	if knowsDomestic {
		records[standby] = r.standbyRecord()
	}
	records[elements] = record{daily: r.perDay(inService(data.Booster)), kWp: 1}
	if boiler := r.perDay(inService(data.Boiler)); records[elements].daily == nil {
		records[elements].daily = boiler
	} else {
		for day, use := range boiler {
			records[elements].daily[day] += use
		}
	}

	pump := inService(data.HeatPump)
	for _, day := range r.heatPerDay(sinceFirstUse(inService(data.HeatDelivered)), pump) {
		if day.steps == 0 {
			day = heatAndPower{heat: data.Null(), power: data.Null()}
		}
		records[lowCOP].daily = append(records[lowCOP].daily, day.power)
		records[lowCOP].heat = append(records[lowCOP].heat, day.heat)
	}
	if slices.ContainsFunc(temperature, func(t float64) bool { return t > warmDay }) {
		use := r.perDay(pump)
		for day := range use {
			if !data.IsNull(use[day]) && !(temperature[day] > warmDay) {
				use[day] = 0
			}
		}
		records[warmHeating] = record{daily: use, kWp: 1}
	}

	solar := r.perDay(sinceFirstUse(inService(data.Solar)))
	if kWp := r.number(data.SolarPanels) * r.number(data.PanelPower) / 1000 * r.scale; kWp > 0 && solar != nil {
		records[weakSolar] = record{daily: scaled(solar, 1/kWp), kWp: kWp}
	} else {
		records[weakSolarUnsized] = record{daily: solar, kWp: 1}
	}
	return records
}

// perDay is nil if the home lacks the meter.
func (r *reading) perDay(s placed) []float64 {
	if s.values == nil {
		return nil
	}
	return r.job.sum(s.values, s.starts, data.Day)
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

func (r *reading) standbyRecord() record {
	// Filled meters contradict each other, which would pass for a very low standby.
	domestic := r.derived(data.DomesticTotal, true)
	watts := scaled(r.job.sum(domestic.values, domestic.starts, time.Hour), 1000)
	days := r.job.intervals(data.Day)
	hours := data.Regrid(watts, r.job.intervals(time.Hour),
		data.Grid{Start: days.Start, Step: time.Hour, Len: 24 * days.Len})
	own := record{daily: data.Nulls(days.Len), standby: data.Quantile(data.Sorted(watts), standbyShare)}
	for day := range own.daily {
		if _, count := data.Sum(hours[24*day:][:24]); count >= fewestHours {
			own.daily[day], _ = data.Extremes(hours[24*day:][:24])
		}
	}
	return own
}

// season is the days on which enough of a project's homes have a record.
type season struct {
	// weights count each day of the calendar once, however many years have it. They are 0 on other days.
	weights []float64
	days    int // of the calendar
}

func (j *job) seasonOf(records []record) season {
	days := j.intervals(data.Day)
	var all resample.Group
	all.Reset(days.Len)
	var spans []resample.Span
	for _, r := range records {
		from, to := valuedRows(r.daily)
		all.Add(from, r.daily[from:to])
		spans = append(spans, resample.Span{From: days.At(from), To: days.At(to)})
	}
	means := all.Values(nil, resample.NewRoster(spans).Fewest)
	dateOf := func(day int) string { return days.At(day).Time().Format("01-02") }
	years := map[string]int{}
	for day, mean := range means {
		if !data.IsNull(mean) {
			years[dateOf(day)]++
		}
	}
	s := season{weights: make([]float64, days.Len), days: len(years)}
	for day, mean := range means {
		if !data.IsNull(mean) {
			s.weights[day] = 1 / float64(years[dateOf(day)])
		}
	}
	return s
}

// valuedRows runs from the first row with a value up to and with the last.
func valuedRows(values []float64) (from, to int) {
	from = len(values) - len(data.SkipNulls(values))
	to = len(values)
	for to > from && data.IsNull(values[to-1]) {
		to--
	}
	return from, to
}

// total sums the values of the season's days.
func (s season) total(daily []float64) (sum float64) {
	for day, v := range daily {
		if !data.IsNull(v) {
			sum += s.weights[day] * v
		}
	}
	return sum
}

// valuesOf returns those of the season's days, in ascending order.
func (s season) valuesOf(daily []float64) []float64 {
	values := slices.Clone(daily)
	for day, weight := range s.weights {
		if weight == 0 {
			values[day] = data.Null()
		}
	}
	return data.Sorted(values)
}

// peerSums adds up a project's homes per day, so that any one of them can be taken out.
type peerSums struct{ sums, counts []float64 }

func sumPeers(records []record, of func(record) []float64, days int) peerSums {
	p := peerSums{make([]float64, days), make([]float64, days)}
	for _, r := range records {
		for day, v := range of(r) {
			if !data.IsNull(v) {
				p.sums[day] += v
				p.counts[day]++
			}
		}
	}
	return p
}

// without returns the mean of the other homes on all days, and on only those that the home has.
func (p peerSums) without(own []float64) (onAll, onOwn []float64) {
	onAll = make([]float64, len(own))
	onOwn = data.Nulls(len(own))
	for day, v := range own {
		if data.IsNull(v) {
			onAll[day] = ratio(p.sums[day], p.counts[day])
			continue
		}
		onAll[day] = ratio(p.sums[day]-v, p.counts[day]-1)
		onOwn[day] = onAll[day]
	}
	return onAll, onOwn
}

// compare gives each home's measure as over all of the project's days, and the number of those in a year.
// A home that lacks some is completed by what the others did on them, never by time: PV from
// October on is no weak year.
func (j *job) compare(check int, records []record) (measures map[int64]measure, days int) {
	s := j.seasonOf(records)
	peers := sumPeers(records, func(r record) []float64 { return r.daily }, len(s.weights))
	peersHeat := sumPeers(records, func(r record) []float64 { return r.heat }, len(s.weights))
	// completed is null if the home's days are too small a part of the others' amount.
	completed := func(own []float64, peers peerSums) float64 {
		onAll, onOwn := peers.without(own)
		if s.total(onAll) < data.Epsilon {
			return s.total(own)
		}
		if share := s.total(onOwn) / s.total(onAll); share >= leastOwnShare {
			return s.total(own) / share
		}
		return data.Null()
	}
	measures = map[int64]measure{}
	for _, r := range records {
		if s.days == 0 || len(s.valuesOf(r.daily)) < min(fewestOwnDays, (s.days+1)/2) {
			continue
		}
		var own measure
		switch check {
		case standby:
			onAll, onOwn := peers.without(r.daily)
			lowOf := func(daily []float64) float64 { return data.Quantile(s.valuesOf(daily), standbyShare) }
			own = measure{r.standby + lowOf(onAll) - lowOf(onOwn), hoursPerYear / 1000.0}
		case lowCOP:
			power := completed(r.daily, peers)
			own = measure{ratio(completed(r.heat, peersHeat), power), power}
		default:
			own = measure{completed(r.daily, peers), r.kWp}
		}
		if !data.IsNull(own.value) {
			measures[r.household] = own
		}
	}
	return measures, s.days
}
