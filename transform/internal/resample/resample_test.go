package resample_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/resample"
)

func TestSum(t *testing.T) {
	null := data.Null()
	at := func(minutes int) data.Stamp { return data.Stamp(time.Duration(minutes) * time.Minute) }
	for name, c := range map[string]struct {
		start, step, interval int
		values                []float64
		exact, floor          string
	}{
		"5-minute stamps":      {0, 5, 15, []float64{0, 2, 3, 4, 5, 6, 7}, "00:00 [9 18]", "00:00 [5 15 NaN]"},
		"the step itself":      {600, 5, 5, []float64{0, 2, 3}, "10:00 [2 3]", "10:00 [0 2 3]"},
		"an hourly 11:00":      {660, 60, 60, []float64{1, 2}, "11:00 [2]", "10:00 [1 2]"},
		"quarters in an hour":  {15, 15, 60, []float64{1, 2, 3, 4, 5, 6, 7, 8}, "00:00 [NaN 26]", "00:00 [10 26]"},
		"a null in an hour":    {60, 30, 60, []float64{0, 2, 3, null, 5}, "01:00 [5 NaN]", "00:00 [NaN 5 NaN]"},
		"only the first stamp": {60, 5, 60, []float64{0}, "01:00 []", "01:00 [NaN]"},
	} {
		grid := data.Grid{Start: at(c.start), Step: time.Duration(at(c.step)), Len: len(c.values)}
		for bins, want := range map[data.Bins]string{data.ExactBins: c.exact, data.FloorBins: c.floor} {
			sums, labels := resample.Stamped(c.values, grid, bins, time.Duration(at(c.interval)))
			if got := fmt.Sprint(labels.Start.Time().Format("15:04 "), sums); got != want {
				t.Errorf("%s, %s: got %s, want %s", name, bins, got, want)
			}
		}
	}
}

func TestALadderGivesTheSumsOfTheStepsInAnyOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	var ladder resample.Ladder
	for range 300 {
		step := time.Duration([]int{5, 10, 15, 30, 60}[random.IntN(5)]) * time.Minute
		grid := data.Grid{Start: data.Stamp(step) * data.Stamp(random.IntN(500)), Step: step, Len: 2 + random.IntN(1500)}
		values := make([]float64, grid.Len)
		for row := range values {
			values[row] = float64(random.IntN(900)) / 1000
		}
		values[random.IntN(grid.Len)] = data.Null()
		bins := []data.Bins{data.ExactBins, data.FloorBins}[random.IntN(2)]

		ladder.Start(values, grid, bins)
		for _, i := range random.Perm(len(data.Intervals())) {
			interval := data.Intervals()[i]
			if !resample.Fits(step, interval.Step()) {
				continue
			}
			want, _ := resample.Stamped(values, grid, bins, interval.Step())
			if got := ladder.Sum(interval); fmt.Sprintf("%.9f", got) != fmt.Sprintf("%.9f", want) {
				t.Fatalf("%s of %+v in %s bins: got %v, want %v", interval, grid, bins, got, want)
			}
		}
	}
}
