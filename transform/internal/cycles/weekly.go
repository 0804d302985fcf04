package cycles

import (
	"time"

	"github.com/etd-explorer/etd/data"
)

const (
	hoursPerDay  = 24
	daysPerWeek  = 7
	hoursPerWeek = hoursPerDay * daysPerWeek
	// window is the hours in which a timer's run may start. It waits for the compressor, and may keep summer time.
	window = 3
)

// Weekly returns the runs that a weekly timer starts, as for legionella: those in the same hours of one day of
// the week, if the other days lack them and chance does not explain them. It is empty if there is no such timer.
func (p Power) Weekly(runs []Run) (timed []Run) {
	const (
		leastWeeks = 0.4  // of those measured, so that a fortnightly timer counts too
		mostOthers = 0.33 // as often on the other days
		mostChance = 1e-4 // for one window, of which a week has 168
	)
	origin := p.Starts.Start.Floor(time.Hour)
	hourOf := func(row int) int { return int(time.Duration(p.Starts.At(row)-origin) / time.Hour) }
	hasStart := make([]bool, hourOf(len(p.KW))+window+1)
	for _, run := range runs {
		hasStart[hourOf(run.From)] = hasStart[hourOf(run.From)] || run.HasStart
	}

	// Each window is counted under the hour of the week in which it opens.
	var hits, weeks [hoursPerWeek]float64
	for hour := range len(hasStart) - window {
		middle := p.Starts.Row(origin.Add(time.Duration(hour)*time.Hour + window*time.Hour/2))
		isHit := hasStart[hour] || hasStart[hour+1] || hasStart[hour+2]
		if isHit {
			hits[hour%hoursPerWeek]++
		}
		if isHit || middle < len(p.KW) && !data.IsNull(p.KW[middle]) {
			weeks[hour%hoursPerWeek]++
		}
	}
	allHits, _ := data.Sum(hits[:])
	allWeeks, _ := data.Sum(weeks[:])

	best := -1
	for hour, own := range hits {
		var otherHits, otherWeeks float64
		for day := 1; day < daysPerWeek; day++ {
			otherHits += hits[(hour+day*hoursPerDay)%hoursPerWeek]
			otherWeeks += weeks[(hour+day*hoursPerDay)%hoursPerWeek]
		}
		// A start is in as many windows as one has hours.
		usual := max(otherHits/otherWeeks, (allHits-window*own)/allWeeks)
		rate := own / weeks[hour]
		isTimer := own >= 2 && rate >= leastWeeks && usual <= mostOthers*rate
		if isTimer && chanceOf(own, weeks[hour], usual) <= mostChance && (best < 0 || own > hits[best]) {
			best = hour
		}
	}
	if best < 0 {
		return nil
	}
	lastWeek := -1
	for _, run := range runs {
		since := hourOf(run.From) - best + hoursPerWeek
		if run.HasStart && since%hoursPerWeek < window && since/hoursPerWeek != lastWeek {
			timed = append(timed, run)
			lastWeek = since / hoursPerWeek
		}
	}
	return timed
}

// chanceOf is an upper bound of the chance of so many hits in some tries, at a usual rate.
func chanceOf(hits, tries, usual float64) float64 {
	chance := 1.0
	for i := 0.0; i < hits; i++ {
		chance *= usual * (tries - i) / (i + 1)
	}
	return chance
}
