package parquet_test

import (
	"math/rand/v2"
	"path/filepath"
	"testing"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
)

func TestASeriesAndItsTailReadBackInArrow(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		values := make([]float64, 2+random.IntN(600))
		distinct := 1 + random.IntN(1<<random.IntN(12))
		nullShare := []float64{0, 0.3, 1}[random.IntN(3)]
		for row := range values {
			values[row] = float64(random.IntN(distinct))
			if random.Float64() < nullShare {
				values[row] = data.Null()
			}
		}
		values[0] = []float64{-1, 0, data.Null()}[random.IntN(3)]

		whole, tail := store.EncodeWithTail(values)
		for skipped, chunk := range []*store.Chunk{whole, tail} {
			path := filepath.Join(t.TempDir(), "series.parquet")
			storetest.Must(t, store.WriteChunks(path, []string{"x"}, []*store.Chunk{chunk}, store.Notes{}))
			want := values[skipped:]
			if got := storetest.Read(t, path).Floats("x"); !data.SameBits(got, want) {
				t.Fatalf("got %v, want %v", got, want)
			}
			file, err := store.Open(path)
			storetest.Must(t, err)
			if sorted := data.Sorted(want); len(sorted) > 0 {
				if bounds := file.Rows().Bounds("x").Floats(); bounds[0] != sorted[0] || bounds[1] != sorted[len(sorted)-1] {
					t.Fatalf("the bounds of %v are %v", want, bounds)
				}
			}
		}
	}
}
