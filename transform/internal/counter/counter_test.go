package counter_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/counter"
	"github.com/etd-explorer/etd/transform/internal/impute"
	"github.com/etd-explorer/etd/transform/internal/seriestest"
)

func meterOf(m data.Meter, rows int) counter.Meter {
	grid := data.Grid{Step: data.BaseStep, Len: rows}
	return counter.Meter{Meter: m, Grid: grid, Limit: data.Limits{}.PerStep(m, grid.Step)}
}

func read(m data.Meter, readings []float64) *counter.Count {
	diffs := make([]float64, len(readings))
	impute.Diffs(diffs, readings)
	count := &counter.Count{}
	count.Read(meterOf(m, len(readings)), readings, diffs)
	return count
}

func TestOnlyUntrueReadingsAreBlanked(t *testing.T) {
	for name, c := range map[string]struct{ readings, want string }{
		"dip":                             {"10 11 0 0 12 13", "10 11 _ _ 12 13"},
		"dip that recovers in two steps":  {"10 11 0 5 12 13", "10 11 _ _ 12 13"},
		"spike":                           {"10 11 500 12 13", "10 11 _ 12 13"},
		"spike under the limit":           {"10 10.1 11.4 10.3 10.4", "10 10.1 _ 10.3 10.4"},
		"jitter":                          {"10 11 10.999 11 12", "10 11 _ 11 12"},
		"dead meter":                      {"10 11 0 0 0", "10 11 _ _ _"},
		"error value for days":            {"10 11 21474836.47x900 99 100", "10 11 _x900 99 100"},
		"two error values":                {"10 11 999999x400 0x400 -1x9 99", "10 11 _x809 99"},
		"error value to the end":          {"10 11 999999x5", "10 11 _x5"},
		"error value at the start":        {"99999x5 10 11", "_x5 10 11"},
		"zeros at the start":              {"0x5 5000 5001", "_x5 5000 5001"},
		"error value before a new meter":  {"5000 5001 999999x9 0 1", "5000 5001 _x9 0 1"},
		"another meter's count for hours": {"5000 5001 70+.1x30 5004", "5000 5001 _x30 5004"},
		"replaced meter":                  {"10 11 0 1 2", "10 11 0 1 2"},
		"idle, and then replaced":         {"4321.5x5 0 1 2", "4321.5x5 0 1 2"},
		"roll-back":                       {"10+.2x20 10+.2x30", "10+.2x20 10+.2x30"},
		"roll-back of a whole-kWh counter": {
			"1x5 2x5 3x5 4x5 5x5 1x5 2x5 3x5 4x5 5x5 6",
			"1x5 2x5 3x5 4x5 5x5 1x5 2x5 3x5 4x5 5x5 6",
		},
		"shallow roll-back, and then a busy step": {"9 10 10.1 9.5+.01x9 10.5 11.5", "9 10 10.1 9.5+.01x9 10.5 11.5"},
		"young meter reset before a gap":          {"0+.2x20 0 .2 _x24 5.2+.2x40", "0+.2x20 0 .2 _x24 5.2+.2x40"},
		"shallow offset that ends in one step":    {"9+.1x9 9+.1x5 10.4+.1x9", "9+.1x9 _x5 10.4+.1x9"},
		"deep dip that ends in a gap":             {"90+.2x20 0 .2 _x80 110.4+.2x99", "90+.2x20 _x82 110.4+.2x99"},
		"a jump that stands":                      {"10 11 500 501", "10 11 500 501"},
		"a change of unit":                        {"5000+1x5 5.005+.001x5", "5000+1x5 5.005+.001x5"},
	} {
		readings := seriestest.Parse(c.readings)
		counter.Blank(meterOf(data.ImportLow, len(readings)), readings, make([]float64, len(readings)))
		if !seriestest.Equal(readings, seriestest.Parse(c.want)) {
			t.Errorf("%s: got %v, want %s", name, readings, c.want)
		}
	}
}

func TestWhatWasCounted(t *testing.T) {
	for name, c := range map[string]struct {
		meter           data.Meter
		readings, diffs string
	}{
		"to MWh":                 {data.ImportLow, "5000+.2x9 5.0018+.0002x9", "0 .2x17"},
		"to Wh":                  {data.ImportLow, "5000+.2x9 5001800+200x20", "0 .2x28"},
		"from Wh":                {data.ImportLow, "5000000+200x20 5004+.2x9", "0 .2x28"},
		"from Wh in a dark week": {data.ExportLow, "5000000+1x9 5000.208+.2x20", "0 .001x8 .2x20"},
		"to Wh and back":         {data.HeatPump, "700+.2x9 701800+200x3 702.4+.2x9", "0 .2x20"},
		"to MWh in a gap":        {data.ImportLow, "5000+.2x9 _ 5.002+.0002x9", "0 .2x8 _ _ .2x8"},
		"a decimal point":        {data.ImportLow, "5000+.2x20 500.4+.02x9", "0 .2x28"},
		"heat from GJ to kWh":    {data.HeatDelivered, "36+.0036x20 10020+1x9", "0 .0036x28"},
		"a full counter":         {data.ImportLow, "99999.5+.2x3 .1 .3", "0 .2x4"},
		"a new meter":            {data.ImportLow, "5000+.2x9 5.002+.2x9", "0 .2x8 _ .2x8"},
		"defrost":                {data.HeatDelivered, "9 9.002 9.001 9.003", "0 .002 0 .002"},
		"standby":                {data.Solar, "9 9.1 9.099 9.098 9.097 9.2", "0 .1 0 0 0 .103"},
		"stuck":                  {data.ImportLow, "0+.3x9 2.4x7 4.8+.3x4", "0 .3x8 _x8 .3x3"},
		"stuck within a limit":   {data.ImportLow, "0+.1x20 1.9x5 2.5+.1x20", "0 .1x19 _x6 .1x19"},
		"a little too high":      {data.ImportLow, "0+.1x14 3.8+.1x3", "0 .1 .3x12 .1x3"},
		"far too high":           {data.ImportLow, "0+.1x14 91.3+.1x3", "0 .1x13 90 .1x2"},
		"three whole kWh":        {data.HeatPump, "7x4 8x4 9x4 10", "0 .25x12"},
	} {
		got := read(c.meter, seriestest.Parse(c.readings))
		if !seriestest.Equal(got.Diffs, seriestest.Parse(c.diffs)) || got.Doubt != nil {
			t.Errorf("%s: got %v (%v), want %s", name, got.Diffs, got.Doubt, c.diffs)
		}
	}
}

func TestDevicesAreNotTakenForCoarseMeters(t *testing.T) {
	const day = 288
	for name, amount := range map[string]func(row int) float64{
		"a daily pulse":        func(row int) float64 { return map[int]float64{100: 0.2}[row%day] },
		"1.2 kW, on and off":   func(row int) float64 { return float64(row/7%2) * 0.1 },
		"standby in whole Wh":  func(row int) float64 { return map[int]float64{0: 0.001}[row%5] },
		"bursts without order": func(row int) float64 { return map[int]float64{0: 0.17}[row*row%97%11] },
		"short cycles, and one long run a day": func(row int) float64 {
			if row%3 == 0 || row%day < 9 {
				return 0.15
			}
			return 0
		},
	} {
		readings := []float64{1000}
		for row := 1; row < 30*day; row++ {
			readings = append(readings, data.Round10(readings[row-1]+amount(row)))
		}
		if count := read(data.HeatPump, readings); len(count.Repairs) > 0 {
			t.Errorf("%s: measured values were changed, first in %+v", name, count.Repairs[0])
		}
	}
}

func TestWhatCannotBeToldIsAsked(t *testing.T) {
	for want, readings := range map[string]string{
		"a register for both directions": "50+.2x30 55.7+-.1x9 55+.2x30",
		"in the right unit":              "50+200x99",
		"as if its unit changes":         "50+.213x40 58.307213+.000213x40",
	} {
		doubt := read(data.ImportHigh, seriestest.Parse(readings)).Doubt
		if doubt == nil || !strings.Contains(doubt.Error(), want) {
			t.Errorf("got %v, want a question with %q", doubt, want)
		}
	}
}

func TestAnotherProgramsCorrectionStays(t *testing.T) {
	readings := seriestest.Parse("10 11 500 12 13")
	diffs := seriestest.Parse("0 1 .4 .6 1")
	var count counter.Count
	count.Read(meterOf(data.ImportLow, len(readings)), readings, diffs)
	if !seriestest.Equal(count.Diffs, diffs) || len(count.Repairs) > 0 {
		t.Errorf("got %v", count.Diffs)
	}
}

// FuzzRead takes each byte for a move of the readings.
func FuzzRead(f *testing.F) {
	f.Add([]byte("aaa\x00\x00aa\x01aa\x02aa\x03\x03\x03aa\x04a\x05a\x06a"), uint8(data.Solar))
	f.Add([]byte(strings.Repeat("\x07\x07\x07\x08", 30)+"\x00\x00\x01\x08"), uint8(data.HeatPump))
	f.Fuzz(func(t *testing.T, moves []byte, meter uint8) {
		var readings []float64
		count := 5000.0
		for _, move := range moves {
			special := []float64{data.Null(), 0, 999999, count, count / 1000, count * 1000, count - 3, count, count + 1}
			shown := count + float64(move)/1000
			if int(move) < len(special) {
				shown = special[move]
			}
			if move > 2 && shown < 1e12 {
				count = shown
			}
			readings = append(readings, data.Round10(shown))
		}
		delivered := slices.Clone(readings)
		got := read(data.Meter(meter%data.NumMeters), readings)
		if !seriestest.Equal(readings, delivered) {
			t.Error("the delivered readings changed")
		}
		for _, repair := range got.Repairs {
			if repair.From < 1 || repair.To > len(readings) || repair.Len() < 1 {
				t.Errorf("repair %+v of %d rows", repair, len(readings))
			}
		}
		if slices.ContainsFunc(got.Diffs, func(d float64) bool { return math.IsInf(d, 0) }) {
			t.Errorf("got %v", got.Diffs)
		}
	})
}

func TestDaysThatAreSentAgainAreAGap(t *testing.T) {
	const day = 288
	truth := make([]float64, 9*day)
	for row := 1; row < len(truth); row++ {
		truth[row] = data.Round10(truth[row-1] + 0.01*float64(1+row*row%7))
	}
	readings := slices.Clone(truth)
	copy(readings[4*day:6*day], truth[2*day:])
	counter.Blank(meterOf(data.ImportLow, len(readings)), readings, make([]float64, len(readings)))
	data.Fill(truth[4*day:6*day], data.Null())
	if !seriestest.Equal(readings, truth) {
		t.Error("the two repeated days are not the only ones that are blanked")
	}
}
