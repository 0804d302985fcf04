package frame_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/frame"
)

// Whatever the steps on either side, binning keeps an amount's total, and a mean lies between the extremes.
func TestBinningKeepsTotals(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 3))
		c := frame.Numbers("v", nil, nil, 0)
		edges := []data.Stamp{0}
		total := 0.0
		at := data.Stamp(0)
		for range 50 {
			v := float64(random.IntN(100))
			c.Stamps = append(c.Stamps, at)
			c.Ends = append(c.Ends, at.Add(time.Duration(1+random.IntN(200))*time.Minute))
			c.Values = append(c.Values, v)
			total += v
			at = c.End().Add(time.Duration(random.IntN(2)) * time.Hour)
		}
		for last := edges[0]; last < c.End(); edges = append(edges, last) {
			last = last.Add(time.Duration(1+random.IntN(300)) * time.Minute)
		}
		stats := frame.Binning{Edges: edges}.Bin(c, frame.Sum, frame.Min, frame.Mean, frame.Max)
		if got, _ := data.Sum(stats[0]); math.Abs(got-total) > 1e-6 {
			t.Errorf("seed %d: the total is %v, want %v", seed, got, total)
		}
		for row := range stats[0] {
			if !slices.IsSorted([]float64{stats[1][row], stats[2][row], stats[3][row]}) {
				t.Errorf("seed %d: bin %d has %v, %v and %v", seed, row, stats[1][row], stats[2][row], stats[3][row])
			}
		}
	}
}
