package plot

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/tui/internal/canvas"
)

func TestASilhouetteTellsZeroFromMissingAndImputedFromMeasured(t *testing.T) {
	measured := audit.Cell{audit.Measured: 12}
	shape := Silhouette{
		Scale:  Fit(Span{Extent: data.Grid{Step: time.Hour, Len: 7}, Width: 7}),
		Values: []float64{0, 1, 3, 3, data.Null(), 9, 3},
		Cells: []audit.Cell{
			measured, measured, measured, {audit.Imputed: 12}, {audit.Missing: 12}, measured,
			{audit.Measured: 11, audit.Imputed: 1},
		},
		Range: Range{High: 3},
	}
	frame := canvas.New(7, 1)
	shape.Draw(frame.Area())
	const want = "⣀⣤⣿⡫x↑⣿"
	if got := frame.Render(&canvas.Palette{}, false); got != want {
		t.Errorf("drew %s, want %s", got, want)
	}
}

func TestARoundRangeHoldsItsValuesAndWastesLittle(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		size := 1e-3 * float64(int(1)<<random.IntN(30))
		low := -size * random.Float64() * float64(random.IntN(2))
		high := size * (0.1 + random.Float64())
		r := RangeOf([]float64{low, data.Null()}, []float64{high})
		slack := 0.02 * (high - low)
		if r.Low > low+slack || r.High < high*(1-noise) || r.High-r.Low > 1.5*(high-low) {
			t.Fatalf("%v to %v gets %v", low, high, r)
		}
	}
}
