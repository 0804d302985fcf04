package resample_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/resample"
)

func TestSum(t *testing.T) {
	null, at := data.Null(), func(minutes int) data.Stamp { return data.Stamp(time.Duration(minutes) * time.Minute) }
	for name, c := range map[string]struct {
		start, step, interval int
		values                []float64
		want                  string
	}{
		"5-minute stamps are floored":       {5, 5, 15, []float64{1, 2, 3, 4, 5, 6}, "00:00 [NaN 12 NaN]"},
		"an hourly 11:00 goes to 10:00":     {660, 60, 60, []float64{1, 2}, "10:00 [1 2]"},
		"quarters end the hour they are in": {15, 15, 60, []float64{1, 2, 3, 4, 5, null, 7, 8}, "00:00 [10 NaN]"},
	} {
		grid, interval := data.Grid{Start: at(c.start), Step: time.Duration(at(c.step)), Len: len(c.values)}, time.Duration(at(c.interval))
		got := fmt.Sprint(resample.Grid(grid, interval).Start.Time().Format("15:04 "), resample.Sum(nil, c.values, grid, interval))
		if got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestMeanNeedsSixtyPercent(t *testing.T) {
	var mean resample.Mean
	mean.Reset(3)
	mean.Add(0, []float64{1, 1, data.Null()})
	mean.Add(0, []float64{2, 3})
	mean.AddWithin(0, []float64{6, 99, -1}, 10)
	if got := fmt.Sprint(mean.Values(nil), mean.Quorate(nil, []int64{5, 4, 1})); got != "[3 2 NaN] [3 NaN NaN]" {
		t.Errorf("got %s", got)
	}
}
