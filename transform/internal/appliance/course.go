package appliance

import (
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
)

const courseMinutes = 90 // after the heating

// course is how a wash goes before and after its heating. A programme's timer makes it the same each time.
type course struct {
	drum  []float64 // how restless each part is
	spins []float64 // how the power rises and falls, as a vector of length 1
}

func (h *home) courseOf(c *candidate) *course {
	if c.course == nil {
		c.course = &course{h.drumCourse(c.first), h.spinCourse(c.first)}
	}
	return c.course
}

func (h *home) drumCourse(b block) []float64 {
	const part = 10 // minutes
	drum := []float64{h.drummingBefore(b), h.drumming(b.from-fillingMinutes, b.from), h.drumming(b.from, b.to)}
	for after := 0.0; after <= courseMinutes; after += part {
		drum = append(drum, h.drumming(b.to+after, b.to+after+part))
	}
	return drum
}

func (h *home) spinCourse(b block) (spins []float64) {
	const part = 2.0 // minutes
	add := func(at float64) {
		change := h.meanKW(at, at+part) - h.meanKW(at-2*part, at-part)
		if !(math.Abs(change) < mostMotorKW) {
			change = 0
		}
		// The root keeps one lamp from outweighing all the rinses.
		spins = append(spins, math.Copysign(math.Sqrt(math.Abs(change)), change))
	}
	for before := 11.0; before > part; before -= part {
		add(b.from - before)
	}
	for after := 1.0; after < courseMinutes; after += part {
		add(b.to + after)
	}
	if length := math.Sqrt(dot(spins, spins)); length > 0 {
		for i := range spins {
			spins[i] /= length
		}
	}
	return spins
}

// teaches tells whether an example is another cycle of the candidate's heater.
func teaches(example, c *candidate) bool {
	return !example.overlaps(c.span) && misfit(example.kW(), c.kW()) < sameHeater
}

// otherDrum is how far the drum's course is from those of the nearest likely washes, in tenths.
func (s *season) otherDrum(c *candidate) float64 {
	const (
		nearest    = 3   // washes
		likelyFrom = 0.4 // their least chance
		unknown    = 0.2 // stands in for each wash that is lacking
	)
	own := s.home.courseOf(c).drum
	var distances []float64
	for _, e := range s.examples {
		if e.chance < likelyFrom || !teaches(e, c) {
			continue
		}
		sum := 0.0
		for i, restless := range s.home.courseOf(e).drum {
			sum += math.Abs(restless - own[i])
		}
		distances = append(distances, sum/float64(len(own)))
	}
	slices.Sort(distances)
	sum, count := data.Sum(distances[:min(nearest, len(distances))])
	return 10 * (sum + unknown*float64(nearest-count)) / nearest
}

// sameSpins is the mean correlation of the rises and falls with those of the likely washes.
func (s *season) sameSpins(c *candidate) float64 {
	own := s.home.courseOf(c).spins
	sum := 0.0
	count := 1.0
	for _, e := range s.examples {
		if teaches(e, c) {
			sum += e.trust() * dot(own, s.home.courseOf(e).spins)
			count += e.trust()
		}
	}
	return sum / count
}
