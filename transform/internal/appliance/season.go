package appliance

import (
	"math"
	"slices"
)

const (
	day  = 24 * 60.0 // minutes
	week = 7 * day

	// A home's machines are learnt anew each season, as tap water warms and machines are replaced.
	// With these limits on what a candidate is compared with, the work grows linearly.
	longestSeason = 13 * week
	mostExamples  = 150
	mostPeers     = 600

	// A home has a machine only if the chances of its cycles add up to this. Fewer are the odd look-alikes.
	leastCyclesAWeek = 0.4

	sureFrom = 0.8 // the least chance of a cycle that others are sought by
)

// parts cuts the home's time into equal parts of up to so many minutes.
func (p *power) parts(longest float64) (spans []span) {
	count := math.Ceil(p.minutes() / longest)
	length := p.minutes() / count
	for i := range int(count) {
		spans = append(spans, span{float64(i) * length, float64(i+1) * length})
	}
	return spans
}

// season is what some weeks of one home teach about one of its machines.
type season struct {
	*machine
	home       *home
	within     span
	weeks      float64 // that have readings
	candidates []*candidate
	peers      []*candidate // an even sample of the candidates
	examples   []*candidate // the likeliest by their clues
	strongest  float64      // the most support that any heater has
}

func (m *machine) newSeason(h *home, within span, candidates []*candidate) *season {
	s := &season{machine: m, home: h, within: within, weeks: h.known(within.from, within.to) / week}
	for _, c := range candidates {
		if !within.holds(c.first.from) {
			continue
		}
		c.chance = chanceOf(c.odds)
		if c.chance > hopeless {
			s.candidates = append(s.candidates, c)
		}
	}
	for i := 0; i < len(s.candidates); i += 1 + len(s.candidates)/mostPeers {
		s.peers = append(s.peers, s.candidates[i])
	}
	s.examples = apart(s.candidates, exampleFrom)
	slices.SortStableFunc(s.examples, likelier)
	s.examples = s.examples[:min(len(s.examples), mostExamples)]
	for _, e := range s.examples {
		s.strongest = max(s.strongest, s.heaterSupport(e))
	}
	return s
}

// cycles revises the candidates by the lessons, and returns those that are cycles.
func (s *season) cycles() []*candidate {
	odds := make([]float64, len(s.candidates))
	for i, c := range s.candidates {
		c.lessons, odds[i] = weigh(s.lessons, s, c)
	}
	for i, c := range s.candidates {
		c.chance = chanceOf(odds[i])
	}
	cycles := apart(s.candidates, listedFrom)
	if !s.hasMachine(cycles) {
		return nil
	}
	if s.hidden != nil {
		cycles = append(cycles, s.hidden(s, apart(cycles, sureFrom))...)
	}
	return cycles
}

// hasMachine tells whether the cycles are clear and frequent enough to be those of a machine.
func (s *season) hasMachine(cycles []*candidate) bool {
	expected := 0.0
	clearest := 0.0
	for _, c := range cycles {
		expected += c.chance
		clearest = max(clearest, c.chance)
	}
	// A day holds no repeats that could make a cycle clear.
	return clearest >= 0.5+(s.clear-0.5)*min(1, s.weeks) && expected >= leastCyclesAWeek*s.weeks
}

// trust is how much an example counts. A doubtful one counts for little.
func (c *candidate) trust() float64 { return c.chance * c.chance }

func heaterAlike(a, b *candidate) float64 { return bell(misfit(a.kW(), b.kW()), sameHeater) }

// heaterSupport counts the examples at other times that have the candidate's heater.
func (s *season) heaterSupport(c *candidate) (support float64) {
	for _, e := range s.examples {
		if !e.overlaps(c.span) {
			support += e.trust() * heaterAlike(c, e)
		}
	}
	return support
}

func byClues(_ *season, c *candidate) float64 { return c.odds }

// ownHeater is 0 for the heater that the home's likely cycles share, and negative for any other.
func (s *season) ownHeater(c *candidate) float64 {
	const doubt = 0.5 // cycles
	return math.Log((s.heaterSupport(c) + doubt) / (s.strongest + doubt))
}

// kin is the log of the mean chance of the candidate's look-alikes. It lifts a cycle whose clues were hidden this
// time, and sinks the one time that an oven looked like a machine.
func (s *season) kin(c *candidate) float64 {
	// One look-alike is supposed. Over weeks it is a doubtful one, as a machine would have had real ones.
	const strangerChance = 0.1
	sum := c.chance + (strangerChance-c.chance)*min(1, s.weeks)
	count := 1.0
	for _, peer := range s.peers {
		if !peer.overlaps(c.span) {
			alike := s.alike(c, peer)
			sum += alike * peer.chance
			count += alike
		}
	}
	return math.Log(sum / count)
}
