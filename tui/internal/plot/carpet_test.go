package plot

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/transform/carpet"
	"github.com/etd-explorer/etd/tui/internal/canvas"
)

func TestAnyCarpetHasAScaleAndEveryColumnInView(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	odd := []float64{0, 1, -1, 1e-300, 1e12, 1e12 + 0.001, -math.MaxFloat64, math.MaxFloat64, math.Inf(1), data.Null()}
	steps := []time.Duration{data.BaseStep, 15 * time.Minute, time.Hour, 6 * time.Hour, data.Day}
	for range 300 {
		kinds := []float64{odd[random.IntN(len(odd))], odd[random.IntN(len(odd))]}
		values := make([]float64, 1+random.IntN(300))
		for row := range values {
			values[row] = kinds[random.IntN(len(kinds))]
		}
		grid := data.Grid{Start: data.Stamp(19_700 * data.Day), Step: steps[random.IntN(len(steps))], Len: len(values)}
		source := carpet.Source{
			Steps:    frame.Series{Values: values, Grid: grid},
			Variable: data.Describe([]string{data.NetExchange.String(), data.RoomTemperature}[random.IntN(2)]),
			Wall:     data.WallClock{Zone: data.Dutch()},
		}
		height, slot := FitCarpet(random.IntN(80), grid.Step)
		daily := carpet.Fold(source, slot)
		view := Carpet{Width: 2 + random.IntN(150), Height: height, Cursor: &CarpetCursor{}}
		view.Carpet = daily.Squeeze(carpet.Fit(daily.Days, view.Width))
		view.Scale = view.Carpet.Scale()
		area := canvas.New(Gutter+view.Width, height+CarpetAxisLines).Area()
		view.Draw(area)
		view.DrawMeans(area)
		view.DrawLegend(area)

		if ticks := view.Scale.Ticks(); !(ticks[0].Position < ticks[len(ticks)-1].Position) {
			t.Fatalf("values %v have the ticks %v", kinds, ticks)
		}
		for column := range view.Days.Len {
			if got := view.ColumnAt(view.MiddleOf(column)); got != column {
				t.Fatalf("column %d of %d is not drawn in a width of %d", column, view.Days.Len, view.Width)
			}
		}
	}
}
