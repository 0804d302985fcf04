package group_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/group"
)

var (
	null     = data.Null()
	fiveDays = data.Grid{Step: data.Day, Len: 5}
)

func TestQuorums(t *testing.T) {
	// Home 1 starts a day before the others, and homes 2 and 3 lack the last day.
	mean := group.NewMean(fiveDays)
	mean.Add(1, fiveDays.At(0), []float64{9, 1, 1, 1, 1})
	mean.Add(2, fiveDays.At(1), []float64{2, 2, null, null})
	mean.Add(3, fiveDays.At(1), []float64{6, null, 3, null})
	for want, quorum := range map[string]group.Quorum{
		"[9 3 1.5 2 1]":       group.Anyone{},
		"[9 3 1.5 2 NaN]":     group.Published{Present: []int64{1, 3, 3, 3, 3}},
		"[9 3 NaN NaN NaN]":   group.Published{Present: []int64{1, 5, 4, 4, 4}},
		"[NaN 3 1.5 2 NaN]":   mean.Roster().Quorum(),
		"[NaN 3 NaN NaN NaN]": group.Running{Fewest: 3},
	} {
		if got := fmt.Sprint(mean.Values(nil, quorum)); got != want {
			t.Errorf("%#v gives %s, want %s", quorum, got, want)
		}
	}
}

func TestMembersHaveAValueOnTheGrid(t *testing.T) {
	mean := group.NewMean(fiveDays)
	mean.Add(1, fiveDays.At(-2), []float64{7, 7, 1, 1})
	mean.Add(2, fiveDays.At(0), []float64{3, 3, 3, 3, 3, 7})
	if mean.Add(3, fiveDays.At(3), []float64{null, null, 7}) {
		t.Error("a home without a value on the grid counts")
	}
	got := fmt.Sprint(mean.Values(nil, group.Anyone{}), mean.Homes(mean.Roster()))
	if want := "[2 2 3 3 3] [1 2]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestImplausibleValuesDoNotCount(t *testing.T) {
	mean := group.NewMean(fiveDays)
	mean.AddPlausible(fiveDays.Start, []float64{6, 99, -1, null, 0}, 10)
	mean.AddPlausible(fiveDays.Start, []float64{10, 2}, 10)
	if got := fmt.Sprint(mean.Values(nil, group.Anyone{})); got != "[8 2 NaN NaN 0]" {
		t.Errorf("got %s", got)
	}
}

func TestImputedPart(t *testing.T) {
	mean := group.NewMean(fiveDays)
	mean.Add(1, fiveDays.Start, []float64{4, 4})
	mean.Add(2, fiveDays.Start, []float64{2, 2})
	mean.AddImputed(1, 4)
	if mean.Imputed(0) != 0 || mean.Imputed(1) != 2 {
		t.Errorf("got %v and %v, want 0 and 2", mean.Imputed(0), mean.Imputed(1))
	}
	mean.Reset(fiveDays)
	if mean.Imputed(1) != 0 {
		t.Error("a reset keeps what was imputed")
	}
}

func TestEachRowCountsTheHomesThatHaveIt(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 6))
	var mean group.Mean
	for range 200 {
		grid := data.Grid{Step: data.Day, Len: 1 + random.IntN(300)}
		mean.Reset(grid)
		want := make([]int32, grid.Len)
		for home := range int64(5) {
			from := random.IntN(grid.Len) - random.IntN(grid.Len)
			values := data.Nulls(1 + random.IntN(2*grid.Len))
			share := random.Float64()
			for i := range values {
				if random.Float64() > share*share {
					values[i] = 1
				}
				if row := from + i; row >= 0 && row < grid.Len && values[i] == 1 {
					want[row]++
				}
			}
			mean.Add(home, grid.At(from), values)
		}
		if got := mean.Counts(); !slices.Equal(got, want) {
			t.Fatalf("the counts are %v, want %v", got, want)
		}
		for row, v := range mean.Values(nil, group.Anyone{}) {
			if (v == 1) != (want[row] > 0) {
				t.Fatalf("the mean of %d ones is %v", want[row], v)
			}
		}
	}
}
