package appliance

import (
	"cmp"
	"math"
	"slices"
)

const (
	hopeless    = 0.004 // a chance by the looks that no repeats make up for
	exampleFrom = 0.1   // the least chance of a candidate that is learnt from
	listedFrom  = 0.3   // the least chance of a cycle that is listed
	surest      = 0.98  // no evidence from the mains alone rules out a look-alike
)

// machine is how the cycles of a washing machine or a dishwasher are found. Heating blocks make candidates, clues
// in the power give each its odds, and lessons from the home's other candidates revise them.
type machine struct {
	kind    Kind
	propose func(h *home) []*candidate // in order of time
	clues   []evidence[*home]
	lessons []evidence[*season]
	alike   func(a, b *candidate) float64                   // 1 for one programme of one machine, down to 0
	hidden  func(s *season, sure []*candidate) []*candidate // cycles under other loads. It may be nil
	clear   float64                                         // the chance that one of a real machine's cycles reaches
	measure func(h *home, chosen []*candidate) []run
}

// evidence is one thing that speaks for or against a cycle. Its weight times its value adds to the log odds.
type evidence[T any] struct {
	name   string
	weight float64
	of     func(T, *candidate) float64
}

// weigh returns the value of each piece of evidence, and the log odds that they give.
func weigh[T any](all []evidence[T], from T, c *candidate) (values []float64, odds float64) {
	values = make([]float64, len(all))
	for i, e := range all {
		values[i] = e.of(from, c)
		odds += e.weight * values[i]
	}
	return values, odds
}

func always[T any](T, *candidate) float64 { return 1 }

// candidate is heating that may be one cycle of a machine.
type candidate struct {
	first, last block // the same block for a washing machine
	span              // what the cycle would take, and no other cycle of the machine can

	clues   []float64 // the values of the machine's clues
	odds    float64   // the log odds by those alone
	lessons []float64 // the values of its lessons, unless it was hopeless
	chance  float64

	course *course // of a wash, once it is asked for
}

func (c *candidate) kW() float64 { return (c.first.kW + c.last.kW) / 2 }

func (m *machine) find(h *home) []run { return m.measure(h, m.choose(h, m.candidates(h))) }

// candidates returns what may be cycles, with their odds by the clues.
func (m *machine) candidates(h *home) []*candidate {
	candidates := m.propose(h)
	for _, c := range candidates {
		c.clues, c.odds = weigh(m.clues, h, c)
	}
	return candidates
}

// choose returns the candidates that are cycles, in order of time.
func (m *machine) choose(h *home, candidates []*candidate) (chosen []*candidate) {
	for _, within := range h.parts(longestSeason) {
		chosen = append(chosen, m.newSeason(h, within, candidates).cycles()...)
	}
	return apart(chosen, listedFrom)
}

// apart returns the likeliest candidates that do not overlap, in order of time.
func apart(candidates []*candidate, leastChance float64) (kept []*candidate) {
	ranked := slices.DeleteFunc(slices.Clone(candidates), func(c *candidate) bool { return c.chance < leastChance })
	slices.SortStableFunc(ranked, likelier)
	for _, c := range ranked {
		at, _ := slices.BinarySearchFunc(kept, c, func(a, b *candidate) int { return cmp.Compare(a.from, b.from) })
		if (at == 0 || !kept[at-1].overlaps(c.span)) && (at == len(kept) || !kept[at].overlaps(c.span)) {
			kept = slices.Insert(kept, at, c)
		}
	}
	return kept
}

func likelier(a, b *candidate) int { return cmp.Compare(b.chance, a.chance) }

func chanceOf(logOdds float64) float64 { return 1 / (1 + math.Exp(-logOdds)) }
