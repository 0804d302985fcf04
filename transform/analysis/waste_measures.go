package analysis

import (
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/group"
)

const (
	hoursPerYear = 8760
	nearlyAYear  = 350 // days; a project that lacks a week or two still has "a year"

	// A home is judged if it has four weeks, or half of a shorter project's days,
	// and if the others have a tenth of their amount on those days.
	fewestOwnDays = 28
	leastOwnShare = 0.1
)

// measure is a home's value on a check, and how many kWh a year one unit of it stands for.
type measure struct{ value, kWh float64 }

// season is the days on which enough of a project's homes have a record.
type season struct {
	// weights count each day of the calendar once, however many years have it. They are 0 on other days.
	weights []float64
	days    int // of the calendar
}

func (j *job) seasonOf(records []record) season {
	days := j.days.dates
	all := group.NewMean(days)
	for _, r := range records {
		from, to := valuedRows(r.daily)
		all.Add(r.home, days.At(from), r.daily[from:to])
	}
	means := all.Values(nil, all.Roster().Quorum())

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
	p := peerSums{sums: make([]float64, days), counts: make([]float64, days)}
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
			own = measure{value: r.standby + lowOf(onAll) - lowOf(onOwn), kWh: float64(hoursPerYear) / wattsPerKilowatt}
		case lowCOP:
			power := s.completed(r.daily, peers)
			own = measure{value: ratio(s.completed(r.heat, peersHeat), power), kWh: power}
		default:
			own = measure{value: s.completed(r.daily, peers), kWh: r.kWp}
		}
		// Household use below 0 comes from meters that contradict each other, and would lower the others' median.
		if own.value >= 0 {
			measures[r.home] = own
		}
	}
	return measures, s.days
}

// completed is a home's total as over the whole season. It is null if the
// home's days are too small a part of the others' amount.
func (s season) completed(own []float64, peers peerSums) float64 {
	onAll, onOwn := peers.without(own)
	if s.total(onAll) < data.Epsilon {
		return s.total(own)
	}
	if share := s.total(onOwn) / s.total(onAll); share >= leastOwnShare {
		return s.total(own) / share
	}
	return data.Null()
}
