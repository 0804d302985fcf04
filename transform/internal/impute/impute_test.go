package impute_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/impute"
	"github.com/etd-explorer/etd/transform/internal/seriestest"
)

const limit = 1.5

func TestBlank(t *testing.T) {
	for name, c := range map[string]struct{ readings, want string }{
		"dip":                            {"10 11 0 0 12 13", "10 11 _ _ 12 13"},
		"dip that recovers in two steps": {"10 11 0 5 12 13", "10 11 _ _ 12 13"},
		"spike":                          {"10 11 500 12 13", "10 11 _ 12 13"},
		"jitter":                         {"10 11 10.999 11 12", "10 11 _ 11 12"},
		"replaced meter":                 {"10 11 0 1 2", "10 11 _ 1 2"},
		"dead meter":                     {"10 11 0 0 0", "10 11 _ _ _"},
		"a jump that stands":             {"10 11 500 501", "10 11 500 501"},
		"a rise that the gap explains":   {"10 _ _ 14 12 15", "10 _ _ 14 _ 15"},
		"frozen for more than a day":     {"10 0x400 12", "10 _x400 12"},
		"moving for more than a day":     {"10 0 1x400 12", "10 _ 1x400 12"},
		"a spike of more than a day":     {"10 500x300 11 12", "10 500x300 _ 12"},
	} {
		readings := seriestest.Parse(c.readings)
		impute.Blank(readings, limit, data.BaseStep)
		if !seriestest.Equal(readings, seriestest.Parse(c.want)) {
			t.Errorf("%s: got %v, want %s", name, readings, c.want)
		}
	}
	readings := seriestest.Parse("10 0 1x30 12")
	impute.Blank(readings, 12*limit, time.Hour)
	if !seriestest.Equal(readings, seriestest.Parse("10 _ 1x30 12")) {
		t.Errorf("at a step of an hour, 31 rows are over a day: got %v", readings)
	}
}

func fill(readings, average []float64) *impute.Series {
	s := &impute.Series{Readings: readings, Original: make([]float64, len(readings)), Average: average}
	impute.Diffs(s.Original, readings)
	s.Limit = impute.OwnLimit(s.Original, limit)
	s.Fill()
	return s
}

func TestFill(t *testing.T) {
	for name, c := range map[string]struct{ readings, average, filled, types string }{
		"negative jump":        {"5 _ 2", "1 1 1", "0 0 0", "0 1 1"},
		"no jump":              {"5 _ 5", "1 1 1", "0 0 0", "0 2 2"},
		"no shape":             {"5 _ 6", "0 0 0", "0 .5 .5", "0 4 4"},
		"no average":           {"5 _ 6", "_ _ _", "0 .5 .5", "0 4 4"},
		"scaled":               {"5 _ 6", "0 .1 .3", "0 .25 .75", "0 8 8"},
		"a hole in the shape":  {"5 _ _ 6.2", "0 .1 _ .3", "0 .2 .4 .6", "0 8 8 8"},
		"capped":               {"0 _ _ 3", "0 .1 .2 .9", "0 .5 1 1.5", "0 136x3"},
		"capped, then evenly":  {"0 _ _ 2.5", "0 0 1 0", "0 .5 1.5 .5", "0 136x3"},
		"cut at each reading":  {"0 _ 1 _ 3", "1x5", "0 .5 .5 1 1", "0 8x4"},
		"starts at zero":       {"_ _ 0 1", "1x4", "0 0 0 1", "0 16 16 0"},
		"starts later":         {"_ _ 9 10", "0 _ 2 1", "0 _ 1.5 1", "0 0 32 0"},
		"ends early":           {"0 .4 .8 1.2 _ _", "0 .2 .2 .2 .3 .9", "0 .4 .4 .4 .6 1.5", "0x4 64 192"},
		"too little to scale":  {"0 .4 _ _ _", "0 .2 .3 _ .1", "0 .4 .3 _ .1", "0 0 64 0 64"},
		"a negative reading":   {"-1 _ 5", "0 .2 .3", "0 .2 .3", "0 32 32"},
		"over the limit":       {"0 1 90 91", "0 1 .7 1", "0 1 .7 1", "0 0 128 0"},
		"over it in a gap":     {"0 1 _ 90", "0 1 .7 _", "0 1 .7 _", "0 0 128 0"},
		"fell, and no average": {"5 6 2 3", "_x4", "0 1 _ 1", "0 0 128 0"},
		"stuck":                {"0 1 1 1 4", "1x5", "0 1 1 1 1", "0 0 136x3"},
		"stuck into a gap":     {"0 1 1 _ 4.6", "_ 1 1 1 1", "0 1 1.2x3", "0 0 136x3"},
		"zeros, then nonsense": {"0 0 0 0 4", "0 .01 .01 .01 .01", "0 0 0 0 .01", "0x4 128"},
		"a 22 kW charger":      {"0 1.8 3.6 _ 7.2", "0 1 1 1 1", "0 1.8x4", "0 0 0 8 8"},
		"absent":               {"_ _ _", "1 1 1", "0 _ _", "0 0 0"},
	} {
		s := fill(seriestest.Parse(c.readings), seriestest.Parse(c.average))
		types := make([]float64, len(s.Methods))
		for row, method := range s.Methods {
			types[row] = float64(method)
		}
		if !seriestest.Equal(s.Filled, seriestest.Parse(c.filled)) || !seriestest.Equal(types, seriestest.Parse(c.types)) {
			t.Errorf("%s: got %v with types %v, want %s with %s", name, s.Filled, types, c.filled, c.types)
		}
	}
}

func TestRose(t *testing.T) {
	for name, c := range map[string]struct {
		readings, diffs string
		want            bool
	}{
		"a column of zeros":  {"0x4", "0x4", false},
		"an absent meter":    {"_x4", "0 _x3", false},
		"only a fall":        {"5 5 2 2", "0 0 -3 0", false},
		"only amounts":       {"", "0 0 .1 0", true},
		"every third row":    {"5 _ _ 6", "0 _x3", true},
		"those Diffs, alone": {"", "0 _x3", false},
	} {
		if got := impute.Rose(seriestest.Parse(c.readings), seriestest.Parse(c.diffs)); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestScaleIsOnlyForFillsInTheAveragesShape(t *testing.T) {
	s := fill(seriestest.Parse("5 _ 6 _ 7"), seriestest.Parse("0 .1 .3 _ _"))
	var scales []float64
	for _, gap := range s.Gaps(nil) {
		scales = append(scales, gap.Scale())
	}
	if !seriestest.Equal(scales, seriestest.Parse("2.5 _")) {
		t.Errorf("got %v, want 1 ÷ 0.4 and null", scales)
	}
}

func TestUpperBound(t *testing.T) {
	// numpy.percentile([1, 2, 3, 10], 95) is 8.95.
	if got := impute.UpperBound(seriestest.Parse("10 0 3 _ 1 2")); math.Abs(got-17.9) > 1e-12 {
		t.Errorf("got %v, want 17.9", got)
	}
	if got := impute.UpperBound(seriestest.Parse("0 _")); !data.IsNull(got) {
		t.Errorf("got %v for meters that never moved, want null", got)
	}
}

// troubledMeter returns readings with gaps, jumps, resets and stuck runs, and a spiky average with holes.
func troubledMeter(random *rand.Rand) (readings, average []float64) {
	total := 100.0
	level := 1.6 * random.Float64()
	held := 0.0
	var stuck, lost int // the rows that are left of each trouble
	for len(readings) < 400 {
		total += math.Round(1000*level*random.Float64()) / 1000
		switch random.IntN(120) {
		case 0:
			total += 50 * random.Float64()
		case 1:
			total = random.Float64()
		case 2, 3:
			stuck = random.IntN(20)
			held = total
		case 4, 5, 6, 7, 8, 9:
			lost = random.IntN(25)
		}
		readings = append(readings, total)
		average = append(average, []float64{data.Null(), 0, 0.01, 0.3, 4}[random.IntN(5)]*random.Float64())
		last := &readings[len(readings)-1]
		if lost > 0 {
			*last = data.Null()
		} else if stuck > 0 {
			*last = held
		}
		stuck--
		lost--
	}
	return readings, average
}

func TestFillProperties(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	closedGaps := 0
	stuckRows := 0
	for trial := range 1000 {
		s := fill(troubledMeter(random))
		previous := -1 // the last row with a reading
		for row, d := range s.Filled {
			if d < 0 || d > s.Limit+data.Epsilon {
				t.Fatalf("trial %d: row %d is %v, outside 0 to %v", trial, row, d, s.Limit)
			}
			if o := s.Original[row]; o >= 0 && o <= s.Limit && d != o {
				stuckRows++
				end := row + slices.IndexFunc(s.Original[row:], func(v float64) bool { return v != 0 })
				if o != 0 || s.Methods[end] != s.Methods[row] || s.Methods[row]&data.LimitAdjusted == 0 {
					t.Fatalf("trial %d: the measured %v in row %d became %v outside a stuck run", trial, o, row, d)
				}
			}
			if data.IsNull(s.Readings[row]) {
				continue
			}
			if rows := row - previous; previous >= 0 && rows > 1 {
				sum, _ := data.Sum(s.Filled[previous+1 : row+1])
				if jump := s.Readings[row] - s.Readings[previous]; jump >= 0 && jump <= s.Limit*float64(rows) {
					closedGaps++
					if math.Abs(sum-jump) > data.Epsilon {
						t.Fatalf("trial %d: the gap up to row %d sums to %v, and its jump is %v", trial, row, sum, jump)
					}
				}
			}
			previous = row
		}
		checkGapsMatchColumns(t, s)
	}
	if closedGaps < 1000 || stuckRows < 1000 {
		t.Errorf("only %d closed gaps and %d stuck rows were tried", closedGaps, stuckRows)
	}
}

func checkGapsMatchColumns(t *testing.T, s *impute.Series) {
	t.Helper()
	var want impute.Summary
	for row := range s.Filled {
		if data.IsNull(s.Original[row]) {
			want.Missing++
		}
		if data.IsNull(s.Filled[row]) {
			want.StillMissing++
		} else if s.Methods[row] != 0 {
			want.Imputed++
		}
	}
	gaps := s.Gaps(nil)
	got := s.Summarise(gaps)
	if got.Missing != want.Missing || got.Imputed != want.Imputed || got.StillMissing != want.StillMissing {
		t.Fatalf("the gaps sum up to %+v, and the columns to %+v", got, want)
	}
	for _, gap := range gaps {
		if gap.Stuck && math.Abs(gap.Filled-gap.Jump) > data.Epsilon {
			t.Fatalf("a stuck run lost energy: %+v", gap)
		}
	}
}
