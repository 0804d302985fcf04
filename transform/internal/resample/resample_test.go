package resample_test

import (
	"fmt"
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
