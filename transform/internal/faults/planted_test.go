package faults

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/parallel"
	"github.com/etd-explorer/etd/data/store/storetest"
)

// planting is a fault of one size. Its plant reports false for a home that lacks what it takes.
type planting struct {
	kind  data.Fault
	name  string
	plant func(h *testHome, other testHome, random *rand.Rand) bool
}

// stretch returns random rows, away from the ends, in which a channel counts a share of its total.
func (h testHome) stretch(c channel, share float64, random *rand.Rand) (from, to int, found bool) {
	wanted := share * h.sum(c, 0, h.grid.Len)
	for range 20 {
		from = h.rowsPerDay() + random.IntN(h.grid.Len)
		sum := 0.0
		for to = from; to < h.grid.Len-h.rowsPerDay(); to++ {
			sum += h.sum(c, to, to+1)
			if sum > wanted {
				return from, to + 1, true
			}
		}
	}
	return 0, 0, false
}

// since returns the rows from which a fault lasts: a share of all, at the end.
func (h testHome) since(share float64) int { return int((1 - share) * float64(h.grid.Len)) }

func freezing(c channel, share float64) planting {
	return planting{data.Frozen, fmt.Sprint(c, " ", share), func(h *testHome, _ testHome, random *rand.Rand) bool {
		from, to, found := h.stretch(c, share, random)
		for _, m := range h.meters(c) {
			clear(h.amounts[m][from:to])
		}
		return found && (c != exports || h.sum(exports, 0, h.grid.Len) > 0.1*h.sum(imports, 0, h.grid.Len))
	}}
}

func scaling(c channel, factor, share float64) planting {
	name := fmt.Sprint(c, " x", factor, " in ", share)
	return planting{data.WrongScale, name, func(h *testHome, _ testHome, random *rand.Rand) bool {
		from := h.since(share)
		if share < 1 {
			from -= random.IntN(h.grid.Len / 10)
		}
		meters := h.meters(c)
		if c == imports {
			meters = append(meters, h.meters(exports)...)
		}
		// The factor comes after the meter, which has rounded.
		for _, m := range meters {
			for row := from; row < h.grid.Len; row++ {
				h.amounts[m][row] = float64(int64(1000*h.amounts[m][row]+0.5)) / 1000 * factor
			}
		}
		h.factor = factor
		h.decimals = []int{3, 7}[random.IntN(2)]
		if factor < 0.01 {
			h.decimals = 7
		}
		return len(h.meters(c)) > 0
	}}
}

func swapping(kind data.Fault, pairs []data.Meter, share float64) planting {
	return planting{kind, fmt.Sprint(share), func(h *testHome, _ testHome, _ *rand.Rand) bool {
		for pair := range slices.Chunk(pairs, 2) {
			if kind == data.SwappedDirection && h.has(pair[0]) && !h.has(pair[1]) {
				h.amounts[pair[1]] = make([]float64, h.grid.Len)
			}
			for row := h.since(share); row < h.grid.Len && h.has(pair[0]) && h.has(pair[1]); row++ {
				a := h.amounts[pair[0]]
				b := h.amounts[pair[1]]
				a[row], b[row] = b[row], a[row]
			}
		}
		return kind == data.SwappedDirection || h.has(data.ImportHigh)
	}}
}

func shifting(name string, late func(data.Stamp) time.Duration) planting {
	return planting{data.WrongClock, name, func(h *testHome, _ testHome, _ *rand.Rand) bool {
		was := h.clone()
		moved := 0
		for row := range h.grid.Len {
			source := min(max(row-int(late(h.grid.At(row))/h.grid.Step), 0), h.grid.Len-1)
			for m := range h.amounts {
				h.amounts[m][row] = was.amounts[m][source]
			}
			h.lost[row] = was.lost[source]
			if source != row {
				moved++
			}
		}
		return (h.has(data.ImportHigh) || h.has(data.Solar)) && moved > 14*h.rowsPerDay()
	}}
}

func plantings() (all []planting) {
	for _, share := range []float64{0.021, 0.05, 0.2} {
		all = append(all, freezing(imports, share), freezing(exports, share), freezing(pv, share), freezing(heatPump, share))
		all = append(all, planting{data.Stopped, fmt.Sprint(share), func(h *testHome, _ testHome, random *rand.Rand) bool {
			data.Fill(h.lost[h.since(share):], true)
			if random.IntN(2) == 0 && h.id > 1 {
				*h = h.cut(0, h.since(share))
			}
			return true
		}}, planting{data.Late, fmt.Sprint(share), func(h *testHome, other testHome, random *rand.Rand) bool {
			data.Fill(h.lost[:h.since(1-share)], true)
			if random.IntN(2) == 0 && h.id > 1 && other.grid.Start == h.grid.Start {
				*h = h.cut(h.since(1-share), h.grid.Len)
			}
			return true
		}})
	}
	for _, share := range []float64{0.1, 0.4, 1} {
		all = append(all,
			swapping(data.SwappedTariffs, data.TariffPairs(), share),
			swapping(data.SwappedDirection, data.DirectionPairs(), share),
			planting{data.Duplicate, fmt.Sprint(share), func(h *testHome, other testHome, _ *rand.Rand) bool {
				if other.grid != h.grid || other.id >= h.id {
					return false
				}
				for m := range h.amounts {
					copy(h.amounts[m][h.since(share):], other.amounts[m][h.since(share):])
				}
				copy(h.lost[h.since(share):], other.lost[h.since(share):])
				return true
			}})
	}
	for _, factor := range []float64{0.001, 0.1, 0.5, 2, 4, 10, 1000} {
		for _, c := range []channel{imports, pv, heatPump} {
			all = append(all, scaling(c, factor, 0.3), scaling(c, factor, 1))
		}
	}
	for _, by := range []time.Duration{-2 * time.Hour, -time.Hour, time.Hour} {
		all = append(all, shifting(by.String(), func(data.Stamp) time.Duration { return by }))
	}
	return append(all,
		shifting("local time", func(s data.Stamp) time.Duration { return time.Duration(s.Wall(data.Dutch()) - s) }),
		shifting("in summer", func(s data.Stamp) time.Duration { return time.Duration(s.Wall(data.Dutch())-s) - time.Hour }),
	)
}

// score counts found and planted faults.
type score struct{ found, planted, wrongFactors, unsure int }

func (s score) plus(other score) score {
	s.found += other.found
	s.planted += other.planted
	s.wrongFactors += other.wrongFactors
	s.unsure += other.unsure
	return s
}

func (s score) rate() float64 { return float64(s.found) / float64(s.planted) }

func (s score) String() string { return fmt.Sprintf("%d of %d", s.found, s.planted) }

// try plants a fault in a few homes of a set, one at a time.
func (p planting) try(set realSet, clean []*Sketch, seed uint64) (s score, wrong []string) {
	const tries = 6
	random := rand.New(rand.NewPCG(seed, 2))
	for range tries {
		at := random.IntN(len(set.homes))
		h := set.homes[at].clone()
		if !p.plant(&h, set.homes[random.IntN(max(at, 1))], random) {
			continue
		}
		sketches := slices.Clone(clean)
		sketches[at] = h.sketch()
		own := slices.DeleteFunc(findingsIn(sketches), func(f Finding) bool {
			return !slices.Contains(f.Homes, h.id) || !needsALook(f)
		})
		s.planted++
		if slices.ContainsFunc(own, func(f Finding) bool { return f.Kind == p.kind }) {
			s.found++
			isWrong := func(f Finding) bool {
				return f.Kind == p.kind && f.Fix != nil && math.Abs(f.Fix.Factor*h.factor-1) > 0.01
			}
			if h.factor != 0 && slices.ContainsFunc(own, isWrong) {
				s.wrongFactors++
				wrong = append(wrong, fmt.Sprintf("%s at %v: found as %s", set.name, h.grid.Step, linesOf(own)))
			}
			isUnsure := func(f Finding) bool { return f.Kind == p.kind && f.Fix == nil }
			if h.factor != 0 && slices.ContainsFunc(own, isUnsure) {
				s.unsure++
			}
		} else {
			wrong = append(wrong, fmt.Sprintf("%s, home %d at %v: %s", set.name, h.id, h.grid.Step, CountKinds(own)))
		}
	}
	return s, wrong
}

// With -v this prints the rates that docs/faults.md gives, and every miss.
func TestPlantedFaultsAreFoundInRealHomes(t *testing.T) {
	storetest.Long(t)
	all := plantings()
	scores := make([]score, len(all))
	misses := make([][]string, len(all))
	for _, step := range []time.Duration{15 * time.Minute, time.Hour} {
		var accused score
		for _, set := range realSets(t) {
			var clean []*Sketch
			for i, h := range set.homes {
				set.homes[i] = h.at(step)
				clean = append(clean, set.homes[i].sketch())
			}
			accused = accused.plus(score{found: countAccused(t, set.name, clean), planted: len(clean)})
			storetest.Must(t, parallel.Each(t.Context(), len(all), func(i int) error {
				own, missed := all[i].try(set, clean, uint64(i)+uint64(step))
				scores[i] = scores[i].plus(own)
				misses[i] = append(misses[i], missed...)
				return nil
			}))
		}
		t.Logf("at %v, %v untouched homes have a finding", step, accused)
		if accused.rate() > 1.0/30 {
			t.Errorf("that is more than 1 in 30")
		}
	}

	var whole score
	byKind := map[data.Fault]score{}
	for i, p := range all {
		whole = whole.plus(scores[i])
		byKind[p.kind] = byKind[p.kind].plus(scores[i])
		if len(misses[i]) > 0 {
			t.Logf("%s %s: %v\n%s", p.kind, p.name, scores[i], strings.Join(misses[i], "\n"))
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(byKind)) {
		t.Logf("%s: %v", kind, byKind[kind])
	}
	t.Logf("all: %v; %d of those with another factor, and %d with none", whole, whole.wrongFactors, whole.unsure)
	if whole.rate() < 0.95 {
		t.Errorf("only %v planted faults were found", whole)
	}
}

// countAccused passes over what the files truly have: homes that start or stop at another time than the rest.
func countAccused(t *testing.T, name string, clean []*Sketch) int {
	accused := map[int64]bool{}
	for _, f := range findingsIn(clean) {
		if needsALook(f) {
			t.Logf("%s untouched: %v (%v)", name, f.String(), f.Period.First)
		}
		for _, id := range f.Homes {
			if needsALook(f) && f.Kind != data.Late && f.Kind != data.Stopped {
				accused[id] = true
			}
		}
	}
	return len(accused)
}
