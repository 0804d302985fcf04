package plausible

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
)

const (
	rowsInDay = 96
	rowsInAll = 42 * rowsInDay
)

// household has a base load, appliances that are likelier in the evening, and days that differ in how busy they are.
func household(seed uint64) []float64 {
	random := rand.New(rand.NewPCG(seed, 1))
	values := make([]float64, rowsInAll)
	var busy float64
	for row := range values {
		if row%rowsInDay == 0 {
			busy = 0.5 + random.Float64()
		}
		chance := 0.08 * busy
		if hour := row % rowsInDay / 4; hour >= 17 && hour < 22 {
			chance *= 4
		}
		values[row] = 0.03 + 0.02*random.Float64()
		if random.Float64() < chance {
			values[row] += 0.2 * random.ExpFloat64()
		}
	}
	return values
}

// withGap spreads the true amount of some rows evenly over them, which is the poorest fill that keeps it.
func withGap(truth []float64, from, to int, kind Kind, seed uint64) Series {
	s := Series{
		Grid:   data.Grid{Step: 15 * time.Minute, Len: len(truth)},
		Values: slices.Clone(truth),
		Kinds:  make([]Kind, len(truth)),
		Seed:   int64(seed),
	}
	sum, _ := data.Sum(truth[from:to])
	for row := from; row < to; row++ {
		s.Values[row] = sum / float64(to-from)
		s.Kinds[row] = kind
	}
	return s
}

// anyGap lasts from two rows to ten days.
func anyGap(seed uint64, kind Kind) (s Series, from, to int) {
	random := rand.New(rand.NewPCG(seed, 2))
	rows := 2 + int(math.Pow(random.Float64(), 3)*10*rowsInDay)
	from = random.IntN(rowsInAll - rows)
	return withGap(household(seed), from, from+rows, kind, seed), from, from + rows
}

// whole writes one fill out as a series of its own.
func whole(f Fills, stated []float64, fill int) []float64 {
	values := slices.Clone(stated)
	for row, changes := range f.Between(0, len(values)) {
		values[row] += float64(changes[fill])
	}
	return values
}

// rangeOf is the range of a figure that is worked out on each fill by itself.
func rangeOf(f Fills, stated []float64, figure func([]float64) float64) Range {
	var figures Figures
	for fill := range figures {
		figures[fill] = figure(whole(f, stated, fill))
	}
	return figures.Around(figure(stated))
}

func sumOf(values []float64) float64 {
	sum, _ := data.Sum(values)
	return sum
}

func wantRange(t *testing.T, what string, got, want Range, within float64) {
	t.Helper()
	if !(math.Abs(got.Low-want.Low) <= within && math.Abs(got.High-want.High) <= within) {
		t.Errorf("%s: the range is %v, want %v", what, got, want)
	}
}

func TestARangeLeavesOutATenth(t *testing.T) {
	var figures Figures
	for fill := range figures {
		figures[fill] = float64(Count - fill)
	}
	wantRange(t, "1 to 39", figures.Around(20), Range{Low: 2, High: 38}, 0)
	wantRange(t, "a stated figure beyond them", figures.Around(50), Range{Low: 2, High: 50}, 0)
	for fill := range figures {
		figures[fill] = max(figures[fill], 10)
	}
	wantRange(t, "a measured peak of 10", figures.Around(10), Range{Low: 10, High: 36}, 0)
}

func TestFillsKeepWhatTheReadingsSay(t *testing.T) {
	for seed := range uint64(60) {
		s, from, to := anyGap(seed, Closed)
		before := slices.Clone(s.Values)
		fills := s.Draw(0, rowsInAll)
		if fills.IsEmpty() || !slices.Equal(s.Values, before) {
			t.Fatalf("seed %d: there are no fills, or drawing them changed the series", seed)
		}
		for fill := range Count {
			values := whole(fills, s.Values, fill)
			keepsMeasured := slices.Equal(values[:from], before[:from]) && slices.Equal(values[to:], before[to:])
			moved := sumOf(values) - sumOf(before)
			if !keepsMeasured || math.Abs(moved) > 1e-4 || slices.Min(values) < -1e-6 {
				t.Fatalf("seed %d, fill %d: keeps measured rows %v, adds %v kWh, goes down to %v",
					seed, fill, keepsMeasured, moved, slices.Min(values))
			}
		}
		if total := fills.Total(s.Values, 0, rowsInAll); total.Width() != 0 {
			t.Errorf("seed %d: a total that the readings fix has the range %v", seed, total)
		}
	}
}

func TestAGapsFillsDoNotDependOnThePeriod(t *testing.T) {
	s := withGap(household(1), 2000, 2300, Open, 1)
	alone := s.Draw(2100, 2101)
	if all := s.Draw(0, rowsInAll); !reflect.DeepEqual(alone, all) {
		t.Error("asking for one row of a gap gives it other fills")
	}
	s.Seed++
	if reflect.DeepEqual(alone, s.Draw(0, rowsInAll)) {
		t.Error("two homes have the same fills")
	}
}

func TestQuickFiguresAreThoseOfEachFill(t *testing.T) {
	for seed := range uint64(6) {
		s, from, to := anyGap(seed, Closed+Kind(seed%2))
		fills := s.Draw(0, rowsInAll)
		byHand := func(figure func([]float64) float64) Range { return rangeOf(fills, s.Values, figure) }

		want := byHand(func(v []float64) float64 { return slices.Max(v[from:to]) })
		wantRange(t, "the peak", fills.Peak(s.Values, from, to), want, 1e-6)

		for _, end := range []int{(from + to) / 2, rowsInAll} {
			want = byHand(func(v []float64) float64 { return sumOf(v[:end]) })
			wantRange(t, "the total", fills.Total(s.Values, 0, end), want, 1e-3)
			quick, _ := s.Total(s.Values, 0, end)
			wantRange(t, "the total without shapes", quick, want, 1e-3)
		}

		const threshold = 0.2
		want = byHand(func(v []float64) float64 {
			return float64(len(slices.DeleteFunc(slices.Clone(v), func(x float64) bool { return x <= threshold })))
		})
		wantRange(t, "the count above a threshold", fills.Above(s.Values, threshold), want, 0)

		const place = 200
		ranked := func(v []float64) float64 { return data.Sorted(v)[len(v)-1-place] }
		got := fills.Ranked(s.Values, []int{place}, []float64{ranked(s.Values)})
		wantRange(t, "a rank", got[0], byHand(ranked), 1e-3)
	}
}

func TestTrailingMeansAreThoseOfEachFill(t *testing.T) {
	const fill = 7
	s := withGap(household(1), 2000, 2300, Open, 1)
	fills := s.Draw(0, rowsInAll)
	meanAt := func(values []float64, row int) float64 { return sumOf(values[row+1-rowsInDay:row+1]) / rowsInDay }
	means := slices.Repeat([]float64{data.Null()}, rowsInAll)
	for row := rowsInDay; row < rowsInAll; row++ {
		means[row] = meanAt(s.Values, row)
	}
	values := whole(fills, s.Values, fill)
	rows := 0
	for row, figures := range fills.Trailing(s.Values, means, rowsInDay) {
		rows++
		if want := meanAt(values, row); math.Abs(figures[fill]-want) > 1e-6 {
			t.Fatalf("row %d has the mean %v, want %v", row, figures[fill], want)
		}
	}
	if rows != rowsInAll-rowsInDay {
		t.Errorf("%d rows have a mean", rows)
	}
}

func TestAGroupsHoursAreTheMeansOfItsHomes(t *testing.T) {
	const (
		perHour = 4
		hours   = rowsInAll / perHour
		fill    = 3
	)
	hourly := func(values []float64) (sums []float64) {
		for hour := range slices.Chunk(values, perHour) {
			sums = append(sums, sumOf(hour))
		}
		return sums
	}
	group := NewGroup(hours + 1)
	stated := make([]float64, hours+1)
	want := make([]float64, hours+1)
	// The second home starts an hour later.
	for offset := range 2 {
		s := withGap(household(uint64(offset)), 1001, 1203, Closed, uint64(offset))
		fills := s.Draw(0, rowsInAll)
		sums := hourly(s.Values)
		for hour, sum := range hourly(whole(fills, s.Values, fill)) {
			want[offset+hour] += sum / 2
			stated[offset+hour] += sums[hour] / 2
		}
		group.Add(fills.Resampled(sums, 0, perHour), offset)
	}
	got := whole(group.Fills(func(int) float64 { return 0.5 }), stated, fill)
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-6 }) {
		t.Error("the group's fill is not the mean of its homes' fills")
	}
}

func TestAGapWithNothingToBorrowIsNotJudged(t *testing.T) {
	s := withGap(household(1)[:3*rowsInDay], rowsInDay, 2*rowsInDay, Open, 1)
	if fills := s.Draw(0, s.Grid.Len); !fills.IsEmpty() || fills.Unjudged != rowsInDay {
		t.Errorf("two measured days give fills, with %d rows unjudged", fills.Unjudged)
	}
}

func TestRangesHoldTheTruthNineTimesInTen(t *testing.T) {
	const cases = 400
	held := map[string]float64{"a gap's peak": 0, "half of its total": 0}
	count := func(figure string, r Range, truth float64) {
		if r.Low <= truth && truth <= r.High {
			held[figure] += 1.0 / cases
		}
	}
	for seed := range uint64(cases) {
		truth := household(seed)
		s, from, to := anyGap(seed, Closed)
		fills := s.Draw(from, to)
		half := (from + to) / 2
		count("a gap's peak", fills.Peak(s.Values, from, to), slices.Max(truth[from:to]))
		count("half of its total", fills.Total(s.Values, from, half), sumOf(truth[from:half]))
	}
	for figure, share := range held {
		if share < 0.85 || share > 0.95 {
			t.Errorf("the range of %s held the truth in %.0f%% of the cases", figure, 100*share)
		}
	}
}
