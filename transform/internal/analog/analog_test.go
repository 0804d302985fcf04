package analog_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/analog"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// These are in rows.
const (
	hour = 12
	day  = 288
)

// monday is the first stamp of every home.
var monday = data.StampOf(time.Date(2023, time.January, 2, 0, 0, 0, 0, time.UTC))

// home has true Diffs, and readings that tests damage.
type home struct {
	grid            data.Grid
	truth, readings [data.NumMeters][]float64
	averages        [data.NumMeters][]float64
}

func newHome(days int) *home {
	return &home{grid: data.Grid{Start: monday, Step: data.BaseStep, Len: days * day}}
}

func (h *home) with(m data.Meter, value func(row int) float64) *home {
	total := 1000.0
	h.truth[m] = make([]float64, h.grid.Len)
	h.readings[m] = make([]float64, h.grid.Len)
	for row := range h.grid.Len {
		if row > 0 {
			h.truth[m][row] = math.Round(1000*value(row)) / 1000
		}
		total += h.truth[m][row]
		h.readings[m][row] = math.Round(1000*total) / 1000
	}
	return h
}

// amounts returns the Diffs of a meter that counts some values for some days.
func amounts(days int, value func(row int) float64) []float64 {
	return newHome(days).with(data.ImportLow, value).truth[data.ImportLow]
}

// lose makes the Diffs of some rows null, in some meters or else in all.
func (h *home) lose(from, to int, meters ...data.Meter) *home {
	for m, readings := range h.readings {
		if readings != nil && (meters == nil || slices.Contains(meters, data.Meter(m))) {
			data.Fill(readings[from:to-1], data.Null())
		}
	}
	return h
}

type filled [data.NumMeters]*impute.Series

func (h *home) fillETD() (all filled) {
	for m, readings := range h.readings {
		if readings == nil {
			continue
		}
		s := &impute.Series{Readings: readings, Original: make([]float64, h.grid.Len), Average: h.averages[m]}
		impute.Diffs(s.Original, readings)
		if s.Average == nil {
			s.Average = data.Nulls(h.grid.Len)
		}
		s.Limit = impute.OwnLimit(s.Original, data.Limits{}.PerStep(data.Meter(m), h.grid.Step))
		s.Fill()
		all[m] = s
	}
	return all
}

func (h *home) fillWith(t *testing.T, filler *analog.Filler, workers int) filled {
	t.Helper()
	all := h.fillETD()
	var meters [data.NumMeters]analog.Meter
	for m, s := range all {
		meters[m] = analog.Meter{Series: s, Impute: true}
		for _, average := range h.averages[m] {
			homes := int32(20)
			if data.IsNull(average) {
				homes = 0
			}
			meters[m].Homes = append(meters[m].Homes, homes)
		}
	}
	if err := filler.Fill(t.Context(), workers, h.grid, meters); err != nil {
		t.Fatal(err)
	}
	return all
}

func (h *home) fill(t *testing.T) filled { return h.fillWith(t, &analog.Filler{}, 1) }

func sum(values []float64) float64 {
	total, _ := data.Sum(values)
	return total
}

func wantNear(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %v, want %v ± %v", what, got, want, tolerance)
	}
}

func wantRows(t *testing.T, got, want []float64, from, to int, tolerance float64) {
	t.Helper()
	for row := from; row < to; row++ {
		if !(math.Abs(got[row]-want[row]) <= tolerance) {
			t.Fatalf("day %d, row %d is %v, want %v", row/day, row%day, got[row], want[row])
		}
	}
}

// dinner is a base load with an hour of cooking from 18:00.
func dinner(row int) float64 {
	if row%day/hour == 18 {
		return 0.25
	}
	return 0.01
}

func sun(row int) float64 { return 0.4 * max(math.Sin(float64(row%day-6*hour)/(12*hour)*math.Pi), 0) }

func TestAHabitComesBack(t *testing.T) {
	for _, gap := range []impute.Rows{
		{From: 17 * hour, To: 19*hour + 6},
		{From: 10 * hour, To: day},
		{From: 3 * hour, To: day + 3*hour},
		{From: 0, To: 7 * day},
		{From: 5 * hour, To: 20 * day},
	} {
		from := 20*day + gap.From
		to := 20*day + gap.To
		h := newHome(60).with(data.ImportLow, dinner).lose(from, to)
		s := h.fill(t)[data.ImportLow]
		wantRows(t, s.Filled, h.truth[data.ImportLow], 0, h.grid.Len, 0.02)
		want := data.LinearFill | data.Analog
		if s.Methods[from] != want || s.Methods[to-1] != want || s.Methods[to] != 0 || want.String() != "analog fill" {
			t.Errorf("rows %v have the type %d (%v)", gap, s.Methods[from], s.Methods[from])
		}
	}
}

func TestWithLittleHistoryItIsTheETDMethodUpToTheHomesRecord(t *testing.T) {
	const from = day + 17*hour
	const to = day + 20*hour
	h := newHome(3).with(data.ImportLow, dinner).lose(from, to)
	h.averages[data.ImportLow] = amounts(3, func(row int) float64 { return 1 + sun(row) })
	want := h.fillETD()[data.ImportLow]
	got := h.fill(t)[data.ImportLow]
	isSame := slices.Equal(got.Filled, want.Filled) && slices.Equal(got.Methods, want.Methods)
	if !isSame || got.Methods[from] != data.ScaledFill {
		t.Error("the fill is not the ETD method's")
	}
	// The neighbours use all of theirs in the first hour.
	h.averages[data.ImportLow] = amounts(3, sun)
	got = h.fill(t)[data.ImportLow]
	wantNear(t, "the peak", slices.Max(got.Filled), 0.25, 1e-9)
	wantNear(t, "the sum", sum(got.Filled), sum(h.truth[data.ImportLow]), 1e-6)
}

func TestAReplacedMeterGetsAnEstimate(t *testing.T) {
	from := 20 * day
	to := 30 * day
	h := newHome(50).with(data.HeatPump, dinner).lose(from, to)
	for row := to - 1; row < h.grid.Len; row++ {
		h.readings[data.HeatPump][row] -= 1100
	}
	if zeros := h.fillETD()[data.HeatPump]; sum(zeros.Filled[from:to]) != 0 {
		t.Fatal("the ETD's method should fill zeros here")
	}
	s := h.fill(t)[data.HeatPump]
	truth := sum(h.truth[data.HeatPump][from:to])
	wantNear(t, "the amount", sum(s.Filled[from:to]), truth, truth/50)
	if s.Methods[from] != data.NegativeJump|data.Analog {
		t.Errorf("the type is %v", s.Methods[from])
	}

	// A new meter that reads far higher leaves the ETD's method without any value.
	higher := newHome(50).with(data.HeatPump, dinner).lose(from, to)
	for row := to - 1; row < h.grid.Len; row++ {
		higher.readings[data.HeatPump][row] += 9000
	}
	wantNear(t, "the amount after a rejected jump", sum(higher.fill(t)[data.HeatPump].Filled[from:to]), truth, truth/50)

	// In a cold spell the neighbours use twice as much, and so will this home have.
	h.averages[data.HeatPump] = slices.Repeat([]float64{0.05}, h.grid.Len)
	data.Fill(h.averages[data.HeatPump][from:to], 0.1)
	wantNear(t, "the amount in a cold spell", sum(h.fill(t)[data.HeatPump].Filled[from:to]), 2*truth, truth/10)
}

func TestNoSunAtNightWithoutNeighbours(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	from := 20*day + 3*hour
	to := 34 * day
	cloudy := func(row int) float64 { return sun(row) * (0.3 + 0.7*random.Float64()) }
	h := newHome(60).with(data.Solar, cloudy).lose(from, to)
	s := h.fill(t)[data.Solar]
	for row := from; row < to; row++ {
		if sun(row) < 1e-9 && s.Filled[row] > 0 {
			t.Fatalf("%v at %v", s.Filled[row], h.grid.At(row))
		}
	}
	wantNear(t, "the sum", sum(s.Filled[from:to]), sum(h.truth[data.Solar][from:to]), 1e-6)
	wantNear(t, "the peak", slices.Max(s.Filled[from:to]), slices.Max(h.truth[data.Solar][from:to]), 0.02)
}

func TestASeasonWithoutHistory(t *testing.T) {
	// The sun grows eightfold, and the grid's meters stop in the dark season.
	const days = 150
	const from = 25 * day
	h := wholeHome(rand.New(rand.NewPCG(9, 9)), days, func(int) bool { return false })
	was := h.truth
	h.with(data.Solar, func(row int) float64 {
		return was[data.Solar][row] * (0.25 + 1.75*math.Pow(float64(row)/days/day, 2))
	})
	for m, sign := range map[data.Meter]float64{data.ImportLow: 1, data.ExportLow: -1} {
		h.with(m, func(row int) float64 {
			return max(sign*(was[data.ImportLow][row]-was[data.ExportLow][row]+was[data.Solar][row]-h.truth[data.Solar][row]), 0)
		})
		data.Fill(h.readings[m][from:], data.Null())
		h.averages[m] = slices.Repeat([]float64{0.01}, h.grid.Len)
	}
	h.averages[data.Solar] = h.truth[data.Solar]
	f := h.lose(from+day, 140*day, data.Solar).fill(t)
	for _, m := range []data.Meter{data.Solar, data.ImportLow, data.ExportLow} {
		truth := h.truth[m][from : 140*day]
		wantNear(t, m.Label(), sum(f[m].Filled[from:140*day]), sum(truth), sum(truth)/10)
		wantNear(t, "the peak of "+m.Label(), slices.Max(f[m].Filled[from:140*day]), slices.Max(truth), slices.Max(truth)/5)
	}
}

func isHighTariff(row int) bool { return row/day%7 < 5 && row%day >= 7*hour && row%day < 23*hour }

// wholeHome has PV, a heat pump that cycles and a grid connection with two tariffs.
func wholeHome(random *rand.Rand, days int, high func(row int) bool) *home {
	h := newHome(days)
	cloud := 1.0
	running := false
	h.with(data.Solar, func(row int) float64 {
		cloud = min(max(cloud+0.05*random.NormFloat64(), 0.1), 1)
		return sun(row) * cloud
	}).with(data.HeatPump, func(int) float64 {
		running = running != (random.IntN(15) == 0)
		if running {
			return 0.12
		}
		return 0.002
	})
	use := amounts(days, func(row int) float64 { return dinner(row) * (0.8 + 0.4*random.Float64()) })
	for _, m := range []data.Meter{data.ImportHigh, data.ImportLow, data.ExportHigh, data.ExportLow} {
		h.with(m, func(row int) float64 {
			net := use[row] + h.truth[data.HeatPump][row] - h.truth[data.Solar][row]
			if m == data.ExportHigh || m == data.ExportLow {
				net = -net
			}
			if high(row) != (m == data.ImportHigh || m == data.ExportHigh) {
				return 0
			}
			return max(net, 0)
		})
	}
	return h
}

func (f filled) householdUse(row int) float64 {
	at := func(m data.Meter) float64 { return f[m].Filled[row] }
	net := at(data.ImportHigh) + at(data.ImportLow) - at(data.ExportHigh) - at(data.ExportLow)
	return net + at(data.Solar) - at(data.HeatPump)
}

func TestMetersAgree(t *testing.T) {
	const holiday = 23 // a Wednesday
	high := func(row int) bool { return isHighTariff(row) && row/day != holiday }
	h := wholeHome(rand.New(rand.NewPCG(3, 4)), 70, high)
	h.lose(10*day+100, 19*day+30)
	h.lose(holiday*day+20, holiday*day+280)
	h.lose(30*day+80, 30*day+90)
	h.lose(40*day, 43*day, data.Solar)
	h.lose(50*day, 52*day, data.HeatPump)
	h.lose(51*day, 54*day, data.ImportHigh, data.ImportLow)
	h.lose(60*day, 66*day, data.ExportLow)
	wrong := func(f filled) (negative, offTariff, overPV int) {
		for row := range h.grid.Len {
			at := func(m data.Meter) float64 { return f[m].Filled[row] }
			if f.householdUse(row) < -0.005 {
				negative++
			}
			onOtherTariff := at(data.ImportHigh) + at(data.ExportHigh)
			if high(row) {
				onOtherTariff = at(data.ImportLow) + at(data.ExportLow)
			}
			if onOtherTariff > 0 {
				offTariff++
			}
			if at(data.ExportHigh)+at(data.ExportLow) > at(data.Solar)+0.005 {
				overPV++
			}
		}
		return negative, offTariff, overPV
	}
	if a, b, c := wrong(h.fillETD()); min(a, b, c) < 100 {
		t.Fatalf("the ETD's method should contradict itself here: %d, %d, %d", a, b, c)
	}
	f := h.fill(t)
	if negative, offTariff, overPV := wrong(f); negative+offTariff+overPV > 0 {
		t.Errorf("rows with negative use: %d, on the wrong tariff: %d, with more export than PV: %d",
			negative, offTariff, overPV)
	}
	// The meters that still work tell when the sun shone and the heat pump ran.
	wantRows(t, f[data.Solar].Filled, h.truth[data.Solar], 40*day, 43*day, 0.06)
	wantRows(t, f[data.HeatPump].Filled, h.truth[data.HeatPump], 50*day, 50*day+18*hour, 0.03)
}

func TestABalanceThatNeverHeldIsNotForced(t *testing.T) {
	// The heat pump has a connection of its own, so the home's import does not cover it.
	h := newHome(30).with(data.ImportLow, dinner).with(data.HeatPump, func(row int) float64 { return sun(row) / 4 })
	h.lose(10*day, 12*day, data.HeatPump)
	wantRows(t, h.fill(t)[data.HeatPump].Filled, h.truth[data.HeatPump], 10*day, 12*day, 0.01)
}

// damage gives a home every kind of gap and fault.
func damage(random *rand.Rand, h *home) {
	n := h.grid.Len
	for m, readings := range h.readings {
		if readings == nil {
			continue
		}
		for range random.IntN(4) {
			at := 2 + random.IntN(n-3)
			rows := 1 + int(math.Pow(900, random.Float64()))
			switch random.IntN(8) {
			case 0, 1:
				by := []float64{-500, 0.3, 40, 900}[random.IntN(4)]
				for row := at; row < n; row++ {
					readings[row] += by
				}
			case 2:
				data.Fill(readings[at:min(at+rows, n)], readings[at])
			case 3:
				data.Fill(readings[:min(rows, n)], data.Null())
			case 4:
				data.Fill(readings[max(n-rows, 0):], data.Null())
			case 5:
				for row := at; row < n; row++ {
					if row%3 != 0 {
						readings[row] = data.Null()
					}
				}
			case 6:
				thin(random, readings, 0.4)
			}
		}
		if random.IntN(3) > 0 {
			h.averages[m] = slices.Clone(h.truth[m])
			at := random.IntN(n)
			data.Fill(h.averages[m][at:min(at+day, n)], data.Null())
		}
	}
	for range random.IntN(25) {
		at := 1 + random.IntN(n-1)
		to := min(at+1+int(math.Pow(3000, random.Float64())), n)
		one := data.Meter(random.IntN(data.NumMeters))
		if random.IntN(2) == 0 {
			h.lose(at, to)
		} else {
			h.lose(at, to, one)
		}
	}
}

// same allows for no rounding at all.
func same(a, b float64) bool { return a == b || data.IsNull(a) && data.IsNull(b) }

func TestInvariants(t *testing.T) {
	var reused analog.Filler
	borrowed := 0
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 5))
		h := wholeHome(random, 1+random.IntN(30), isHighTariff)
		for m := range h.readings {
			if random.IntN(8) == 0 {
				h.readings[m] = nil
			}
		}
		damage(random, h)
		before := h.fillETD()
		after := h.fill(t)
		again := h.fillWith(t, &reused, 3)
		for m, s := range after {
			if s == nil {
				continue
			}
			if !slices.EqualFunc(s.Filled, again[m].Filled, same) || !slices.Equal(s.Methods, again[m].Methods) {
				t.Fatalf("seed %d, %v: other workers or an earlier home changed the result", seed, data.Meter(m))
			}
			for row, v := range s.Filled {
				old := before[m].Filled[row]
				method := s.Methods[row]
				if method&data.Analog != 0 {
					borrowed++
				}
				oldMethod := before[m].Methods[row]
				isImpossible := v < 0 || v > s.Limit+data.Epsilon
				isLost := data.IsNull(v) && !data.IsNull(old)
				changedUnmarked := method&data.Analog == 0 && method == oldMethod && !same(v, old)
				wasMeasured := oldMethod == 0 && !data.IsNull(old)
				if isImpossible || isLost || changedUnmarked || wasMeasured && method != 0 {
					t.Fatalf("seed %d, %v, row %d: %v (%v) was %v", seed, data.Meter(m), row, v, method, old)
				}
			}
			gaps := s.Gaps(nil)
			if known, isKnown := reused.Gaps(data.Meter(m)); isKnown && fmt.Sprint(known) != fmt.Sprint(gaps) {
				t.Fatalf("seed %d, %v: the filler has other gaps than the series shows", seed, data.Meter(m))
			}
			for i, old := range before[m].Gaps(nil) {
				gap := gaps[i]
				isSame := gap.From == old.From && gap.To == old.To && gap.Closed() == old.Closed()
				if !isSame || gap.Closed() && math.Abs(gap.Filled-gap.Jump) > 1e-6 {
					t.Fatalf("seed %d, %v: the gap %+v was %+v", seed, data.Meter(m), gap, old)
				}
			}
		}
	}
	if borrowed < 100_000 {
		t.Errorf("only %d rows were borrowed", borrowed)
	}
}

func TestASummersWeekIsNotScaledToAWintersPeak(t *testing.T) {
	// For a week the heat pump only makes hot water, half an hour a day. Then it heats all day, as the neighbours' do.
	const known = 7 * day
	use := func(row int) float64 {
		switch {
		case row >= known:
			return 0.1
		case row%day < hour/2:
			return 0.12
		}
		return 0.002
	}
	for name, isClosed := range map[string]bool{"closed": true, "open": false} {
		h := newHome(200).with(data.HeatPump, use)
		h.averages[data.HeatPump] = h.truth[data.HeatPump]
		h.lose(known, h.grid.Len)
		if !isClosed {
			h.readings[data.HeatPump][h.grid.Len-1] = data.Null()
		}
		// Without a jump, the amount errs on the side of what the home has been seen to use.
		wantNear(t, "the peak of the "+name+" gap", slices.Max(h.fill(t)[data.HeatPump].Filled[known:]), 0.08, 0.04)
	}
}

func TestAMeterThatRanForWeeksOfAYearHasItsClues(t *testing.T) {
	// The heat pump's meter stops after two weeks. Its heat meter runs on, and shows that the use then doubles.
	const known = 14 * day
	random := rand.New(rand.NewPCG(3, 3))
	h := newHome(365).with(data.HeatPump, func(row int) float64 {
		if row < known {
			return 0.1 * random.Float64()
		}
		return 0.2 * random.Float64()
	})
	h.with(data.HeatDelivered, func(row int) float64 { return h.truth[data.HeatPump][row] / 5 })
	h.averages[data.HeatPump] = slices.Repeat([]float64{0.05}, h.grid.Len)
	data.Fill(h.readings[data.HeatPump][known:], data.Null())
	want := sum(h.truth[data.HeatPump])
	wantNear(t, "the year's use", sum(h.fill(t)[data.HeatPump].Filled), want, want/10)
}

func TestNoPVIsMadeUpBeforeThePanelsWereLaid(t *testing.T) {
	const laid = 40 * day
	for name, hadPanels := range map[string]bool{"new panels": false, "a new meter on old panels": true} {
		h := newHome(70).with(data.Solar, func(row int) float64 {
			if row < laid && !hadPanels {
				return 0
			}
			return sun(row)
		})
		net := func(row int) float64 { return 0.03 - h.truth[data.Solar][row] }
		h.with(data.ImportLow, func(row int) float64 { return max(net(row), 0) })
		h.with(data.ExportLow, func(row int) float64 { return max(-net(row), 0) })
		h.averages[data.Solar] = amounts(70, sun)
		data.Fill(h.readings[data.Solar][:laid], data.Null())
		want := sum(h.truth[data.Solar][:laid])
		wantNear(t, "the PV with "+name, sum(h.fill(t)[data.Solar].Filled[:laid]), want, want/10)
	}
}

func TestADarkWinterIsNotTakenForARoofWithoutPanels(t *testing.T) {
	grid := data.Grid{Start: data.StampOf(time.Date(2023, 1, 1, 0, 0, 0, 0, time.UTC)), Step: time.Hour, Len: 365 * 24}
	// The panels outdo the home's use for six hours a day, from March to October.
	for firstDay, want := range map[int]bool{45: false, 181: true} {
		connection := func(row int) (imported, exported float64) {
			if day := row / 24; day >= max(60, firstDay) && day < 300 && row%24/6 == 2 {
				return 0, 1
			}
			return 0.3, 0
		}
		if got := analog.HadNoPanels(grid, impute.Rows{From: 1, To: 24 * firstDay}, connection); got != want {
			t.Errorf("without PV for %d days: got %v", firstDay, got)
		}
	}
}
