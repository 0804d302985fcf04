package appliance

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data/store/storetest"
)

// TestFit fits the weights again and holds those in the code to them. It scores each home with weights that were
// fitted without it. With -v it prints the scores, and how often a cycle of each sureness is true.
func TestFit(t *testing.T) {
	storetest.Long(t)
	r := readReal(t)
	var scenes []scene
	for _, s := range r.homes {
		scenes = append(scenes, s, s.inWholeWh())
		if s.Step < time.Minute {
			coarse := s.coarser(time.Minute)
			coarse.Name += " at 1 minute"
			scenes = append(scenes, coarse)
		}
	}
	for _, s := range r.days {
		s.Group = "short days"
		scenes = append(scenes, s)
	}
	scenes = append(scenes, overlay(r.homes, r.days, r.washers, r.dishwashers, r.dryers)...)
	var homes []*home
	for _, s := range scenes {
		homes = append(homes, newHome(newPower(s.KW, s.Step)))
	}
	for _, m := range []machine{dishwasher, washer} {
		var samples []sample
		for i, s := range scenes {
			samples = append(samples, newSample(&m, s, homes[i]))
		}
		whole := fitted(m, samples, "")
		checkWeights(t, m.kind, m.clues, whole.clues)
		checkWeights(t, m.kind, m.lessons, whole.lessons)
		without := map[string]*machine{}
		scores := newScores(m.kind)
		for _, s := range samples {
			if without[s.Home] == nil {
				without[s.Home] = fitted(m, samples, s.Home)
			}
			runs := m.measure(s.home, s.choose(without[s.Home]))
			if m.kind == Dishwasher {
				s.home.dishes = runs
			}
			if s.weight > 0 {
				scores.add(s.scene, runs)
			}
		}
		scores.check(t, leftOutFloors[m.kind])
	}
}

var leftOutFloors = map[Kind]floors{
	WashingMachine: {f1: map[string]float64{
		"refit_20":                0.86,
		"refit_20 at 1 minute":    0.78,
		"refit_20 in whole Wh":    0.71,
		"ukdale_2":                0.92,
		"ideal_175":               0.6,
		"short days":              0.6,
		"overlaid":                0.81,
		"overlaid, busy":          0.63,
		"overlaid, repeated days": 0.75,
	}, kWhError: 0.21, mostFooled: 1},
	Dishwasher: {f1: map[string]float64{
		"refit_20":                0.94,
		"refit_20 at 1 minute":    0.93,
		"refit_20 in whole Wh":    0.94,
		"ukdale_2":                0.98,
		"short days":              0.75,
		"overlaid":                0.91,
		"overlaid, busy":          0.74,
		"overlaid, repeated days": 0.91,
	}, kWhError: 0.07, mostFooled: 4},
}

func checkWeights[T any](t *testing.T, kind Kind, inCode, fit []evidence[T]) {
	t.Helper()
	for i, e := range fit {
		if math.Abs(e.weight-inCode[i].weight) > 0.15 {
			t.Errorf("%v: %q has the weight %v, and fits as %v", kind, e.name, inCode[i].weight, e.weight)
		}
	}
}

// sample is a scene's candidates with what is true of them.
type sample struct {
	scene
	home       *home
	candidates []*candidate
	truth      []float64 // 1 for a cycle's own heating, 0 for other loads, and -1 for its lesser blocks
	weight     float64
}

func newSample(m *machine, s scene, h *home) sample {
	candidates := m.candidates(h)
	truth := make([]float64, len(candidates))
	asked := 0
	for _, cycle := range s.Cycles {
		if cycle.Appliance != m.kind.String() {
			continue
		}
		asked++
		best := -1
		most := 0.0
		for i, c := range candidates {
			if c.first.from > cycle.To || c.last.to < cycle.From || !cycle.heats(c.first) || !cycle.heats(c.last) {
				continue
			}
			truth[i] = -1
			if kWh := c.first.kWh() + c.last.kWh(); kWh > most {
				best = i
				most = kWh
			}
		}
		if best >= 0 {
			truth[best] = 1
		}
	}
	// A home of over a year must not outweigh the others.
	const mostCycles = 80.0
	weight := min(1, mostCycles/float64(asked))
	if m.kind == Dishwasher && s.Home == faultyDishwasher && s.Group == "" {
		weight = 0
	}
	return sample{s, h, candidates, truth, weight}
}

// heats tells whether the sub-meter shows most of a block.
func (c trueCycle) heats(b block) bool {
	row := func(minute float64) int { return max(0, min(len(c.KW), int((minute-c.From)/traceStep.Minutes()))) }
	kWh := 0.0
	for _, kW := range c.KW[row(b.from):row(b.to)] {
		if kW > 0 {
			kWh += kW * traceStep.Hours()
		}
	}
	return kWh > b.kWh()/2
}

// choose is machine.choose with the machine's present weights, on clues that were read once.
func (s sample) choose(m *machine) []*candidate {
	for _, c := range s.candidates {
		c.lessons = nil
		c.odds = 0
		for i, clue := range m.clues {
			c.odds += clue.weight * c.clues[i]
		}
	}
	return m.choose(s.home, s.candidates)
}

// fitted returns the machine with its weights fitted to the samples of all homes but one.
func fitted(m machine, samples []sample, leftOut string) *machine {
	samples = slices.DeleteFunc(slices.Clone(samples), func(s sample) bool { return s.Home == leftOut })
	m.clues = slices.Clone(m.clues)
	m.lessons = slices.Clone(m.lessons)
	for i, weight := range regress(samples, len(m.clues), func(c *candidate) []float64 { return c.clues }) {
		m.clues[i].weight = weight
	}
	for _, s := range samples {
		s.choose(&m)
	}
	for i, weight := range regress(samples, len(m.lessons), func(c *candidate) []float64 { return c.lessons }) {
		m.lessons[i].weight = weight
	}
	return &m
}

// regress is logistic regression by Newton's method, with a slight pull of the weights to 0.
func regress(samples []sample, size int, of func(*candidate) []float64) []float64 {
	const (
		pull   = 0.5
		rounds = 9
	)
	weights := make([]float64, size)
	for range rounds {
		system := make([][]float64, size) // the curvature, with the slope as its last column
		for i := range system {
			system[i] = make([]float64, size+1)
			system[i][i] = pull
			system[i][size] = -pull * weights[i]
		}
		for _, s := range samples {
			for at, c := range s.candidates {
				values := of(c)
				if values == nil || s.truth[at] < 0 {
					continue
				}
				chance := chanceOf(dot(weights, values))
				for i, value := range values {
					system[i][size] += s.weight * value * (s.truth[at] - chance)
					curve := s.weight * value * chance * (1 - chance)
					for j, other := range values {
						system[i][j] += curve * other
					}
				}
			}
		}
		for i, change := range solve(system) {
			weights[i] += change
		}
	}
	for i := range weights {
		weights[i] = math.Round(weights[i]*10) / 10
	}
	return weights
}

// solve solves a positive definite system by elimination.
func solve(system [][]float64) (solution []float64) {
	for i, pivot := range system {
		for j, row := range system {
			if j == i {
				continue
			}
			factor := row[i] / pivot[i]
			for k := range row {
				row[k] -= factor * pivot[k]
			}
		}
	}
	for i, row := range system {
		solution = append(solution, row[len(system)]/row[i])
	}
	return solution
}
