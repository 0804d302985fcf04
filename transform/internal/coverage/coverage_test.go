package coverage_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/coverage"
	"github.com/etd-explorer/etd/transform/internal/impute"
	"github.com/etd-explorer/etd/transform/internal/seriestest"
)

// letters has one for each state: measured, coarse, imputed, outage and missing.
const letters = ".cio_"

func gridOf(rows int) data.Grid { return data.Grid{Step: data.BaseStep, Len: rows} }

// covered reads a letter for each row. An empty text is an absent meter.
func covered(text string) *coverage.Coverage {
	c := &coverage.Coverage{Grid: gridOf(len(text)), Absent: text == ""}
	for row, letter := range text {
		if letter != '.' {
			state := coverage.State(strings.IndexRune(letters, letter))
			c.Stretches = append(c.Stretches, coverage.Stretch{From: int32(row), To: int32(row + 1), State: state})
		}
	}
	return c
}

func spell(c *coverage.Coverage) string {
	text := []byte(strings.Repeat(".", c.Grid.Len))
	for _, stretch := range c.Stretches {
		data.Fill(text[stretch.From:stretch.To], letters[stretch.State])
	}
	return string(text)
}

func filled(readings, average string) (*impute.Series, []impute.Gap) {
	s := &impute.Series{Readings: seriestest.Parse(readings), Average: seriestest.Parse(average), Limit: 1.5}
	s.Original = make([]float64, len(s.Readings))
	impute.Diffs(s.Original, s.Readings)
	s.Fill()
	return s, s.Gaps(nil)
}

func TestCover(t *testing.T) {
	for name, c := range map[string]struct {
		readings, average, want string
		cadence                 time.Duration
	}{
		"all measured":                  {"0 1 2", "1x3", "...", 0},
		"a gap":                         {"0 1 _ 3 4", "1x5", "..ii.", 0},
		"the neighbours lack it too":    {"0 1 _ 3 4", "1 1 _ 1 1", "..oi.", 0},
		"the neighbours hardly have it": {"0 1 _ 3 4", "1 _x4", "..ii.", 0},
		"nothing to fill with":          {"0 1 2 _ _", "1x4 _", "...i_", 0},
		"four reports in a rhythm":      {"0 _ 1 _ 2 _ 3 _ 4 5", "1x10", ".cccccccc.", 10 * time.Minute},
		"three may be bad luck":         {"0 _ 1 _ 2 _ 3 4", "1x8", ".iiiiii.", 0},
	} {
		s, gaps := filled(c.readings, c.average)
		got := coverage.Cover(s, gaps, gridOf(len(s.Readings)), true)
		if spell(&got) != c.want || got.Cadence != c.cadence {
			t.Errorf("%s: got %s every %v, want %s every %v", name, spell(&got), got.Cadence, c.want, c.cadence)
		}
	}
}

func TestNullsAreMissing(t *testing.T) {
	if got := spell(coverage.Nulls(seriestest.Parse("1 _ _ 0"), gridOf(4))); got != ".__." {
		t.Errorf("got %s", got)
	}
}

func TestMergeOnce(t *testing.T) {
	for name, c := range map[string]struct{ high, low, single, want string }{
		"a sum has the worst state":             {"i.c_", ".co.", "", "ico_"},
		"a double has the best":                 {"ii._", "...i", ".__o", ".i.o"},
		"one tariff beside the single register": {"ii..", "", "...i", "...i"},
		"no meter at all":                       {"", "", "", ""},
	} {
		var parts [data.NumMeters]*coverage.Coverage
		parts[data.ImportHigh] = covered(c.high)
		parts[data.ImportLow] = covered(c.low)
		parts[data.ImportSingle] = covered(c.single)
		got := coverage.MergeOnce(parts)
		if spell(got) != c.want || got.Absent != (c.want == "") {
			t.Errorf("%s: got %s, want %s", name, spell(got), c.want)
		}
	}
}

func TestAStretchCountsInEachPeriodThatItTouches(t *testing.T) {
	c := coverage.Nulls(seriestest.Parse("1 1 _x5 1"), gridOf(8))
	want := []coverage.Cell{
		{coverage.Measured: 2, coverage.Missing: 1},
		{coverage.Missing: 3},
		{coverage.Measured: 1, coverage.Missing: 1},
	}
	if got := c.Cells(coverage.Periods(c.Grid, 3)); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestLook(t *testing.T) {
	for _, c := range []struct {
		rows  string
		state coverage.State
		shade int
	}{
		{"..........", coverage.Measured, 0},
		{"c.........", coverage.Coarse, 0},
		{"i..........", coverage.Imputed, 0},
		{"icccc.....", coverage.Imputed, 1},
		{"iiii......", coverage.Imputed, 1},
		{"iiiio.....", coverage.Imputed, 2},
		{"iio.......", coverage.Outage, 1},
		{"iiiiiiiii_", coverage.Missing, 2},
	} {
		rows := covered(c.rows)
		state, shade := rows.Cells(coverage.Periods(rows.Grid, 1))[0].Look()
		if state != c.state || shade != c.shade {
			t.Errorf("%s looks %v in shade %d, want %v in %d", c.rows, state, shade, c.state, c.shade)
		}
	}
}

func TestNextGoesToTheStartOfAGap(t *testing.T) {
	const none = -1
	rows := covered(".io.cc_.")
	for _, c := range []struct {
		from     int
		backward bool
		want     int
	}{
		{0, false, 1}, {1, false, 6}, {6, false, none},
		{7, true, 6}, {6, true, 1}, {1, true, none},
	} {
		got := none
		if start, found := rows.Next(rows.Grid.At(c.from), c.backward); found {
			got = rows.Grid.Row(start)
		}
		if got != c.want {
			t.Errorf("%+v: got row %d", c, got)
		}
	}
}

func TestTheLastClassOfLengthsHasNoBound(t *testing.T) {
	for class, want := range map[int]string{0: "up to 15min", len(coverage.GapLengths): "longer"} {
		if got := coverage.LengthLabel(class); got != want {
			t.Errorf("class %d is %q, want %q", class, got, want)
		}
	}
}

func TestAssessAndAdd(t *testing.T) {
	// A gap of 2 kWh, a jump of 90 that becomes the average, a new meter in a gap, and an open end.
	s, gaps := filled("10 11 _ 13 103 _ 0 1.25 _", ".5x9")
	home := coverage.NewHousehold(1, gridOf(9))
	home.Assess(data.ImportLow, s, gaps)
	home.AddRemovedAtImport(map[data.Meter]float64{data.ImportLow: 7})
	q := &home.Meters[data.ImportLow]
	if q.Peak != 1.25 || q.PeakAt != home.Grid.At(7) || q.LongestGap != 10*time.Minute {
		t.Errorf("the peak is %v at %v, and the longest gap %v", q.Peak, q.PeakAt, q.LongestGap)
	}

	var twice coverage.Meter
	twice.Add(q)
	twice.Add(q)
	twice.Add(&home.Meters[data.Gas]) // which was not assessed
	for name, c := range map[string]struct{ got, each float64 }{
		"total":          {twice.Total, 1 + 2 + .5 + 1.25 + .5},
		"imputed amount": {twice.ImputedAmount, 2 + .5 + .5},
		"added":          {twice.Added, .5},
		"removed":        {twice.Removed, 90 - .5 + 7},
		"imputed rows":   {float64(twice.Imputed), 6},
		"resets":         {float64(twice.Resets), 1},
		"over the limit": {float64(twice.OverLimit), 1},
		"short gaps":     {float64(twice.ByLength[0].Gaps), 4},
	} {
		if c.got != 2*c.each {
			t.Errorf("%s: got %v for two homes, want %v each", name, c.got, c.each)
		}
	}
}
