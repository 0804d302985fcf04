package draft

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
)

// kind is a variable's key values.
type kind string

const (
	readings kind = "readings"
	amounts  kind = "energy"
	power    kind = "power"
)

// point is a value at a time on the home's wall clock.
type point struct {
	at    data.Stamp
	home  int32
	value float64
}

// series is a column's values in order of home and time, without the nulls.
type series []point

func (s series) sort() {
	slices.SortStableFunc(s, func(a, b point) int { return cmp.Or(cmp.Compare(a.home, b.home), byTime(a, b)) })
}

// eachPair visits the points that follow each other in one home.
func (s series) eachPair(visit func(before, after point)) {
	for i := 1; i < len(s); i++ {
		if s[i].home == s[i-1].home && s[i].at > s[i-1].at {
			visit(s[i-1], s[i])
		}
	}
}

// step is the median time between the points, and an hour for a single one.
func (s series) step() time.Duration {
	var spans []time.Duration
	s.eachPair(func(before, after point) { spans = append(spans, time.Duration(after.at-before.at)) })
	if spans == nil {
		return time.Hour
	}
	slices.Sort(spans)
	return spans[len(spans)/2]
}

func (s series) sum() (total float64) {
	for _, p := range s {
		total += p.value
	}
	return total
}

// median is null for no points.
func (s series) median() float64 {
	values := make([]float64, len(s))
	for i, p := range s {
		values[i] = p.value
	}
	return data.Median(values)
}

// size is the mean without regard to sign.
func (s series) size() (mean float64) {
	for _, p := range s {
		mean += math.Abs(p.value) / float64(len(s))
	}
	return mean
}

func (s series) where(holds func(point) bool) (picked series) {
	for _, p := range s {
		if holds(p) {
			picked = append(picked, p)
		}
	}
	return picked
}

func (s series) byTime() map[point]float64 {
	values := make(map[point]float64, len(s))
	for _, p := range s {
		values[p.when()] = p.value
	}
	return values
}

func (p point) when() point { return point{at: p.at, home: p.home} }

func (p point) isZero() bool { return p.value == 0 }

func (p point) isWhole() bool { return p.value == math.Trunc(p.value) }

func (p point) isPositive() bool { return p.value > 0 }

func (p point) isNegative() bool { return p.value < 0 }

// isAtNight keeps to the hours that are dark all year, also if the clock is two hours off.
func (p point) isAtNight() bool {
	hour := p.at.Time().Hour()
	return hour >= 23 || hour < 3
}

func (p point) isOffPeak() bool {
	day := p.at.Time().Weekday()
	return day == time.Saturday || day == time.Sunday || p.isAtNight()
}

// movement counts how a series goes from each value to the next.
type movement struct {
	rises, falls, restarts, days int
	// travel is the mean size of the changes.
	travel float64
}

// restartShare is what a counter that starts again has at most, of what it had before.
const restartShare = 0.2

func isRestart(before, after point) bool {
	return before.value > 0 && after.value >= 0 && after.value < restartShare*before.value
}

func (s series) movement() (m movement) {
	s.eachPair(func(before, after point) {
		switch {
		case after.value > before.value:
			m.rises++
		case isRestart(before, after):
			m.restarts++
		case after.value < before.value:
			m.falls++
		}
		if after.at.Floor(data.Day) != before.at.Floor(data.Day) {
			m.days++
		}
		m.travel += math.Abs(after.value-before.value) / float64(len(s))
	})
	return m
}

func (m movement) isStill() bool { return m.rises+m.falls+m.restarts == 0 }

// isCounting reports values that rise, but for a rare fault or a restart once a day.
func (m movement) isCounting() bool {
	const (
		risesPerFall    = 10
		risesPerRestart = 3
		risesPerDropout = 50
	)
	restartsDaily := m.restarts <= m.days+1 && m.restarts*risesPerRestart <= m.rises
	return m.rises > 0 && m.falls*risesPerFall <= m.rises && (restartsDaily || m.restarts*risesPerDropout <= m.rises)
}

// changes returns what a counter added in each step, at the step's start.
func (s series) changes() (added series) {
	highest := 0.0
	s.eachPair(func(before, after point) {
		highest = max(highest, before.value)
		// After a dropout the counter comes back to where it was.
		isBack := before.value == 0 && highest > 0 && after.value >= highest
		if !isRestart(before, after) && !isBack {
			added = append(added, point{at: before.at, home: before.home, value: after.value - before.value})
		}
	})
	return added
}

// perHour is the mean pace of a counter.
func (s series) perHour() float64 {
	hours := 0.0
	s.eachPair(func(before, after point) { hours += time.Duration(after.at - before.at).Hours() })
	if hours == 0 {
		return 0
	}
	added := s.changes()
	return added.size() * float64(len(added)) / hours
}

// verdict is the answer to a question that the values may be too few or too coarse for.
type verdict int

const (
	cannotTell verdict = iota
	yes
	no
)

func verdictOf(holds bool) verdict {
	if holds {
		return yes
	}
	return no
}

// tellsHours reports a step that is short enough to tell night from day.
func tellsHours(step time.Duration) bool { return step <= 2*time.Hour }

// runsAtNight tells amounts that cannot be the sun's.
func (s series) runsAtNight() verdict {
	const (
		standbyShare = 0.1
		// A counter that catches up after a gap runs in few steps.
		stepsPerRunning = 10
	)
	night := s.where(point.isAtNight)
	if !tellsHours(s.step()) || len(night) == 0 || s.size() == 0 {
		return cannotTell
	}
	running := len(night) - len(night.where(point.isZero))
	return verdictOf(night.size() > standbyShare*s.size() && running*stepsPerRunning > len(night))
}

// during returns the points at which another series is at its highest, if that has enough to tell.
func (s series) during(other series) series {
	const fewestSteps = 8
	running := other.where(func(p point) bool { return !p.isZero() })
	if !tellsHours(s.step()) || len(running) < fewestSteps {
		return nil
	}
	slices.SortFunc(running, func(a, b point) int { return cmp.Compare(math.Abs(b.value), math.Abs(a.value)) })
	highest := running[:len(running)/4].byTime()
	return s.where(func(p point) bool {
		_, found := highest[p.when()]
		return found
	})
}

// givesWayTo tells whether amounts stop while others are at their highest, as import does while a home exports.
func (s series) givesWayTo(other series) verdict {
	const leftShare = 0.15
	meanwhile := s.during(other)
	if meanwhile == nil || s.size() == 0 {
		return cannotTell
	}
	return verdictOf(meanwhile.median() < leftShare*s.size())
}

// distanceTo is the mean difference from another series, at the times of that one less a lag.
func (s series) distanceTo(other series, lag time.Duration) float64 {
	values := s.byTime()
	var differences series
	for _, p := range other {
		p.at = p.at.Add(-lag)
		if value, found := values[p.when()]; found {
			differences = append(differences, point{value: value - p.value})
		}
	}
	if differences == nil {
		return math.Inf(1)
	}
	return differences.size()
}

// means divides the points over some bins. An empty bin is null.
func (s series) means(bins int, binOf func(point) int) []float64 {
	sums := make([]float64, bins)
	counts := make([]float64, bins)
	for _, p := range s {
		sums[binOf(p)] += p.value
		counts[binOf(p)]++
	}
	for i := range sums {
		sums[i] /= counts[i]
	}
	return sums
}

func byTime(a, b point) int { return cmp.Compare(a.at, b.at) }
