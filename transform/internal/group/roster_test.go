package group_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/group"
)

func days(from, to int) group.Span {
	return group.Span{From: data.Stamp(from) * data.Stamp(data.Day), To: data.Stamp(to) * data.Stamp(data.Day)}
}

func homes(n, from, to int) []group.Span { return slices.Repeat([]group.Span{days(from, to)}, n) }

func TestRoster(t *testing.T) {
	for name, c := range map[string]struct {
		homes, counted []group.Span
	}{
		"one starts early":         {slices.Concat(homes(27, 14, 60), homes(1, 0, 60)), homes(1, 14, 60)},
		"one starts late":          {slices.Concat(homes(3, 0, 180), homes(1, 120, 180)), homes(1, 0, 180)},
		"half start late":          {slices.Concat(homes(28, 0, 180), homes(28, 120, 180)), homes(1, 0, 180)},
		"one runs for much longer": {slices.Concat(homes(4, 100, 114), homes(1, 0, 999)), homes(1, 100, 114)},
		"two years barely overlap": {slices.Concat(homes(4, 0, 370), homes(4, 365, 730)), homes(1, 0, 730)},
		"two homes never meet": {slices.Concat(homes(1, 0, 5), homes(1, 9, 12)),
			[]group.Span{days(0, 5), days(9, 12)}},
		"nobody runs": {homes(2, 3, 3), nil},
	} {
		if got := group.NewRoster(c.homes).Counted; !slices.Equal(got, c.counted) {
			t.Errorf("%s: %v counts, want %v", name, got, c.counted)
		}
	}
}

func TestOneHomeCannotMoveTheOthersPeriod(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		from := random.IntN(400)
		spans := append(homes(2+random.IntN(40), 100, 200), days(from, from+1+random.IntN(400)))
		if got := group.NewRoster(spans).Counted; !slices.Equal(got, homes(1, 100, 200)) {
			t.Fatalf("with %v beside %d homes, %v counts", spans[len(spans)-1], len(spans)-1, got)
		}
	}
}

func TestCommonStep(t *testing.T) {
	const (
		five    = 5 * time.Minute
		quarter = 15 * time.Minute
		hour    = time.Hour
	)
	for want, steps := range map[time.Duration][]time.Duration{
		five:    {hour, five, hour, five},
		quarter: {five, five, quarter, hour, hour},
		hour:    {hour, five, hour},
	} {
		if got := group.CommonStep(steps); got != want {
			t.Errorf("%v give %v, want %v", steps, got, want)
		}
	}
}

func TestRosterOfCounts(t *testing.T) {
	grid := data.Grid{Step: data.Day, Len: 6}
	roster := group.RosterOfCounts([]float64{1, 4, 4, 4, 1, data.Null()}, grid)
	got := fmt.Sprint(roster.Keep([]float64{1, 2, 3, 4, 5, 6}, grid))
	if want := "[NaN 2 3 4 NaN NaN]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
