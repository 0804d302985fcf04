package publish

import (
	"math/bits"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/etd-explorer/etd/data"
)

// rankWithout is that of some columns over the meters of all homes but some, by a singular value decomposition.
func rankWithout(all columns, chosen columnSet, homes []state, without uint) int {
	weights := make([]float64, len(all)) // a row of zeros, since a matrix needs one
	for i, h := range homes {
		for _, m := range data.Meters() {
			if without>>i&1 != 0 || !h.live.has(m) {
				continue
			}
			row := make([]float64, len(all))
			for c := range all {
				if (chosen & h.in).has(c) {
					row[c] = all[c].weights[m]
				}
			}
			weights = append(weights, row...)
		}
	}
	var svd mat.SVD
	svd.Factorize(mat.NewDense(len(weights)/len(all), len(all), weights), mat.SVDNone)
	return svd.Rank(1e-9)
}

// randomHome mostly has the usual meters, and is now and then missing from a column.
func randomHome(random *rand.Rand, all columns, usual meterSet) (h state) {
	h.live = usual
	meters := electricityMeters()
	for random.IntN(3) == 0 {
		h.live ^= 1 << meters[random.IntN(len(meters))]
	}
	h.own = h.live
	for c, column := range all {
		if column.Role == data.RoleDerived || h.live.has(column.Meter) {
			h.in |= 1 << c
		}
	}
	if random.IntN(6) == 0 {
		h.in &^= 1 << random.IntN(len(all))
	}
	h.countOnce()
	return h
}

// If a combination of columns rested on a few homes alone, the columns would be dependent without those homes.
func TestNoCombinationOfOpenColumnsRestsOnTooFewHomes(t *testing.T) {
	const minHomes = 3
	const usual = 1<<data.ImportHigh | 1<<data.ImportLow | 1<<data.ExportLow | 1<<data.Solar | 1<<data.HeatPump
	all := columnsAmong(data.ResampledColumns())
	random := rand.New(rand.NewPCG(1, 2))
	opened := 0
	const rounds = 150
	for range rounds {
		homes := make([]state, minHomes+random.IntN(5))
		counts := map[state]int{}
		for i := range homes {
			homes[i] = randomHome(random, all, usual)
			counts[homes[i]]++
		}
		open := all.open(classesOf(counts), minHomes)
		opened += bits.OnesCount32(uint32(open))
		whole := rankWithout(all, open, homes, 0)
		for few := range uint(1) << len(homes) {
			if bits.OnesCount(few) == minHomes-1 && rankWithout(all, open, homes, few) < whole {
				t.Fatalf("the columns %b give homes %b away, among %+v", open, few, homes)
			}
		}
	}
	if opened < rounds*data.NumDerived {
		t.Errorf("only %d columns are open in %d rounds", opened, rounds)
	}
}
