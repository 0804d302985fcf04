package peak

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/etd-explorer/etd/data/parallel"
)

const (
	// draws is the number of groups of each size. It leaves about 1% of chance in the median of groups of ten.
	draws = 500
	// turns is how often one shuffle is used, each time from a quarter further on. Every home is then in as many
	// groups of a quarter and of a half of the sample, which takes most of the chance out of their means.
	turns = 4
	// tileRows is how many rows are summed at a time. Their sums stay in the fastest cache.
	tileRows = 256
)

// Group is some homes of a sample, at their highest step together.
type Group struct {
	// Members are places in the sample.
	Members []int
	// Peak is per home, and Row is its step.
	Peak  float64
	Row   int
	place int // of the row in the sample's order
}

// Groups draws up to 500 different groups of each of some sizes, which may not pass that of the sample.
// Each home is a group of one. The same sample always gives the same groups, whatever other sizes are asked for.
func (s *Sample) Groups(ctx context.Context, sizes []int) (map[int][]Group, error) {
	bySize := map[int][]Group{}
	if len(s.rows) == 0 {
		return bySize, nil
	}
	sizes = slices.Compact(slices.Sorted(slices.Values(sizes)))
	if len(sizes) > 0 && sizes[0] == 1 {
		sizes = sizes[1:]
		for home, values := range s.homes {
			bySize[1] = append(bySize[1], s.groupAt([]int{home}, slices.Index(values, slices.Max(values))))
		}
	}

	random := rand.New(rand.NewPCG(1, 1))
	orders := drawOrders(random, len(s.homes))
	ceilings := s.ceilings(sizes)
	drawn := make([][]Group, len(orders))
	err := parallel.Each(ctx, len(orders), func(i int) error {
		drawn[i] = s.firstOf(orders[i], sizes, ceilings)
		return nil
	})
	if err != nil {
		return nil, err
	}

	// The sum of its members' random marks tells a group from any other.
	marks := make([]uint64, len(s.homes))
	for home := range marks {
		marks[home] = random.Uint64()
	}
	seen := map[uint64]bool{}
	for _, g := range slices.Concat(drawn...) {
		var mark uint64
		for _, member := range g.Members {
			mark += marks[member]
		}
		if !seen[mark] {
			seen[mark] = true
			bySize[len(g.Members)] = append(bySize[len(g.Members)], g)
		}
	}
	return bySize, nil
}

func drawOrders(random *rand.Rand, homes int) (orders [][]int) {
	for range draws / turns {
		order := random.Perm(homes)
		for turn := range turns {
			start := turn * homes / turns
			orders = append(orders, slices.Concat(order[start:], order[:start]))
		}
	}
	return orders
}

// ceilings has, for each tile of rows and each size, a sum that no group of that size can pass in the tile.
// The mean of k of n numbers lies at most √((n-k)/k) standard deviations above that of all.
func (s *Sample) ceilings(sizes []int) (byTile [][]float32) {
	for rows := range slices.Chunk(s.rows, tileRows) {
		bySize := make([]float32, len(sizes))
		for i, size := range sizes {
			deviations := math.Sqrt(float64(len(s.homes)-size) / float64(size))
			ceiling := math.Inf(-1)
			for _, row := range rows {
				ceiling = max(ceiling, s.Mean[row]+deviations*s.spread[row])
			}
			bySize[i] = float32(ceiling * float64(size))
		}
		byTile = append(byTile, bySize)
	}
	return byTile
}

// firstOf gives the groups of the first so many homes in an order. The heaviest rows come first,
// so that most of the later ones need not be summed for the large groups.
func (s *Sample) firstOf(order, sizes []int, ceilings [][]float32) []Group {
	highest := slices.Repeat([]float32{-math.MaxFloat32}, len(sizes))
	places := make([]int, len(sizes))
	var memory [tileRows]float32
	for tile, ceiling := range ceilings {
		from := tile * tileRows
		sums := memory[:min(tileRows, len(s.rows)-from)]
		clear(sums)
		summed := 0
		for i, size := range sizes {
			if ceiling[i] <= highest[i] {
				continue
			}
			s.add(sums, order[summed:size], from)
			summed = size
			if at := highestAbove(sums, highest[i]); at >= 0 {
				highest[i] = sums[at]
				places[i] = from + at
			}
		}
	}
	groups := make([]Group, len(sizes))
	for i, size := range sizes {
		groups[i] = s.groupAt(order[:size], places[i])
	}
	return groups
}

// highestAbove is the place of the highest value, or -1 if none passes a level.
func highestAbove(values []float32, level float32) int {
	place := -1
	for i, v := range values {
		if v > level {
			level = v
			place = i
		}
	}
	return place
}

// add takes four homes in one pass while it can, which is twice as fast.
func (s *Sample) add(sums []float32, members []int, from int) {
	tileOf := func(member int) []float32 { return s.homes[member][from:][:len(sums)] }
	for ; len(members) >= 4; members = members[4:] {
		a := tileOf(members[0])
		b := tileOf(members[1])
		c := tileOf(members[2])
		d := tileOf(members[3])
		for i := range sums {
			sums[i] += (a[i] + b[i]) + (c[i] + d[i])
		}
	}
	for _, member := range members {
		for i, v := range tileOf(member) {
			sums[i] += v
		}
	}
}

func (s *Sample) groupAt(members []int, place int) Group {
	g := Group{Members: members, Row: s.rows[place], place: place}
	for _, member := range members {
		g.Peak += s.Value(g, member)
	}
	g.Peak /= float64(len(members))
	return g
}
