package frame_test

import (
	"fmt"
	"testing"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/frame"
)

func TestASeriesOnAnotherGridIsPaddedWithNulls(t *testing.T) {
	series := frame.Series{Values: []float64{1, 2, 3}, Grid: data.Grid{Start: 10, Step: 5, Len: 3}}
	wants := map[data.Stamp]string{0: "[NaN NaN 1]", 10: "[1 2 3]", 20: "[3 NaN NaN]", 50: "[NaN NaN NaN]"}
	for start, want := range wants {
		if got := fmt.Sprint(series.On(data.Grid{Start: start, Step: 5, Len: 3})); got != want {
			t.Errorf("from %d: got %s, want %s", start, got, want)
		}
	}
}
