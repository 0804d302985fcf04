package parquet

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// randomLevels has stretches of all lengths, so that words are empty, full and mixed.
func randomLevels(random *rand.Rand) (levels []uint64) {
	longest := 1 << random.IntN(10)
	for range 1 + random.IntN(60) {
		levels = append(levels, slices.Repeat([]uint64{random.Uint64N(2)}, 1+random.IntN(longest))...)
	}
	return levels
}

func TestAnyRowsOfAPageGetTheirOwnValues(t *testing.T) {
	const null = 0
	random := rand.New(rand.NewPCG(7, 7))
	for range 2000 {
		// A row that has a value holds its number from 1.
		var written bitmap
		var rows []uint64
		for row, level := range randomLevels(random) {
			written.addRepeat(level, 1)
			rows = append(rows, level*uint64(row+1))
		}
		values := slices.DeleteFunc(slices.Clone(rows), func(cell uint64) bool { return cell == null })
		encoded := slices.Grow(appendLevels(nil, &written)[lengthBytes:], slack)

		from := random.IntN(len(rows))
		want := span{from, from + 1 + random.IntN(len(rows)-from)}
		var read bitmap
		before, all, err := decodeLevels(&read, encoded, len(rows), want)
		if err != nil || all != len(values) {
			t.Fatalf("%d values, want %d: %v", all, len(values), err)
		}
		got := make([]uint64, want.len())
		copy(got, values[before:])
		read.spread(got, read.ones(), null)
		if !slices.Equal(got, rows[want.from:want.to]) {
			t.Fatalf("rows %v are %v, want %v", want, got, rows[want.from:want.to])
		}
	}
}
