package carpet_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/transform/carpet"
	"github.com/etd-explorer/etd/transform/internal/coverage"
)

func date(month time.Month, day int) data.Stamp {
	return data.StampOf(time.Date(2023, month, day, 0, 0, 0, 0, time.UTC))
}

// year is the Dutch 2023, with stamps in UTC and a power in kW for each local time.
func year(step time.Duration, power func(time.Time) float64) carpet.Source {
	grid := data.Grid{Start: date(1, 1).Add(-time.Hour), Step: step, Len: int(365 * data.Day / step)}
	values := make([]float64, grid.Len)
	for row := range values {
		values[row] = power(grid.At(row).Time().In(data.Dutch())) * step.Hours()
	}
	return carpet.Source{
		Steps:    frame.Series{Values: values, Grid: grid},
		Variable: data.Describe(data.ImportTotal.String()),
		Wall:     data.WallClock{Zone: data.Dutch()},
	}
}

func isNear(a, b float64) bool { return math.Abs(a-b) <= 1e-9*max(math.Abs(b), 1) }

func TestCellsFollowTheWallThroughBothClockChanges(t *testing.T) {
	c := carpet.Fold(year(data.BaseStep, func(at time.Time) float64 { return float64(at.Hour()) }), time.Hour)
	want := []carpet.Change{{Day: date(3, 26), Length: 23 * time.Hour}, {Day: date(10, 29), Length: 25 * time.Hour}}
	if c.Days.Len != 365 || c.Unit != "kW" || !slices.Equal(c.Changes, want) {
		t.Fatalf("got %d days in %s, with the changes %v", c.Days.Len, c.Unit, c.Changes)
	}
	lengthAtTwo := map[data.Stamp]time.Duration{date(3, 26): 0, date(10, 29): 2 * time.Hour}
	for day := range c.Days.Len {
		for hour, cell := range c.Column(day) {
			length, changes := lengthAtTwo[c.Days.At(day)]
			if !changes || hour != 2 {
				length = time.Hour
			}
			if cell.Length != length || length > 0 && !isNear(cell.Mean(), float64(hour)) {
				t.Fatalf("%v, hour %d: %v kW for %v", c.Days.At(day), hour, cell.Mean(), cell.Length)
			}
		}
	}
}

func TestFoldingAndSqueezingLoseNoEnergyAndNoTime(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	// Santiago changes its clock at midnight, and Lord Howe by half an hour.
	zones := []string{data.DutchZone, "UTC", "America/Santiago", "Australia/Lord_Howe", "Asia/Kathmandu"}
	steps := []time.Duration{data.BaseStep, 15 * time.Minute, time.Hour, 6 * time.Hour, data.Day}
	slots := []time.Duration{20 * time.Minute, 45 * time.Minute, time.Hour, data.Day}
	for range 60 {
		source := year(steps[random.IntN(len(steps))], func(time.Time) float64 {
			if random.IntN(10) == 0 {
				return data.Null()
			}
			return random.NormFloat64()
		})
		source.Wall.Zone, _ = time.LoadLocation(zones[random.IntN(len(zones))])
		source.Wall.Stamps = data.Clock(time.Duration(random.IntN(3)) * time.Hour)
		daily := carpet.Fold(source, slots[random.IntN(len(slots))])
		most := 1 + random.IntN(200)
		squeezed := daily.Squeeze(carpet.Fit(daily.Days, most))

		energy, count := data.Sum(source.Steps.Values)
		hours := float64(count) * source.Steps.Grid.Step.Hours()
		total := squeezed.Total()
		if total.Length != 365*data.Day || !isNear(total.Mean(), energy/hours) || squeezed.Days.Len > most ||
			!isNear(total.Missing(), 1-hours/(365*24)) {
			t.Fatalf("%v in %v: %v kW for %v, want %v", source.Steps.Grid, source.Wall, total.Mean(), total.Length, energy/hours)
		}
	}
}

// weeks returns a year as a terminal of 80 columns has it.
func weeks(power func(time.Time) float64) *carpet.Carpet {
	daily := carpet.Fold(year(15*time.Minute, power), time.Hour)
	return daily.Squeeze(carpet.Fit(daily.Days, 70))
}

func runsPerHour(c *carpet.Carpet) (runs [24]int) {
	for column := range c.Days.Len {
		for hour, cell := range c.Column(column) {
			if cell.RunDay != 0 {
				runs[hour]++
			}
		}
	}
	return runs
}

func TestAWeeklyRunSurvivesColumnsOfAWeek(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	c := weeks(func(at time.Time) float64 {
		use := 0.4 * random.ExpFloat64()
		if at.Weekday() == time.Tuesday && at.Hour() == 13 {
			return use + 2
		}
		return use
	})
	runs := runsPerHour(c)
	if c.Days.Step != 7*data.Day || runs[13] < 50 {
		t.Errorf("%d of the 52 runs show, in columns of %v", runs[13], c.Days.Step)
	}
	runs[13] = 0
	if slices.Max(runs[:]) > 4 {
		t.Errorf("chance makes runs in these hours: %v", runs)
	}
	if cell := c.Column(20)[13]; cell.Drawn() < 2 || cell.Mean() > 1 || cell.RunDay.Time().Weekday() != time.Tuesday {
		t.Errorf("the run is %v on %v, and the mean %v", cell.Drawn(), cell.RunDay, cell.Mean())
	}
}

func TestWeekendsOnTheLowTariffAreNoRuns(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	c := weeks(func(at time.Time) float64 {
		if day := at.Weekday(); day == time.Saturday || day == time.Sunday || at.Hour() < 7 {
			return 0.2 + 0.4*random.ExpFloat64()
		}
		return 0
	})
	if runs := runsPerHour(c); slices.Max(runs[7:]) > 0 {
		t.Errorf("runs per hour: %v", runs)
	}
}

func TestScales(t *testing.T) {
	hour := func(at time.Time) float64 { return float64(at.Hour()) }
	isSpike := func(at time.Time) bool { return at.YearDay() == 100 && at.Hour() == 9 }
	for name, test := range map[string]struct {
		power func(time.Time) float64
		want  []string
	}{
		"a spike": {want: []string{"0", "0.6", "≥2.4"}, power: func(at time.Time) float64 {
			if isSpike(at) {
				return 1e6
			}
			return hour(at) / 10
		}},
		"a device that seldom runs": {want: []string{"0", "0.5", "2"}, power: func(at time.Time) float64 {
			if at.Day() == 1 && at.Hour() == 3 {
				return 2
			}
			return 0
		}},
		"net":         {want: []string{"-20", "0", "4"}, power: func(at time.Time) float64 { return hour(at) - 19 }},
		"a high base": {want: []string{"40", "52", "64"}, power: func(at time.Time) float64 { return hour(at) + 40 }},
		"frozen":      {want: []string{"0", "0.3", "1.2"}, power: func(time.Time) float64 { return 0 }},
	} {
		ticks := carpet.Fold(year(time.Hour, test.power), time.Hour).Scale().Ticks()
		var labels []string
		for i, tick := range ticks {
			labels = append(labels, tick.Label)
			if i == 1 && !isNear(tick.Position, 0.5) {
				t.Errorf("%s: the middle tick is at %v", name, tick.Position)
			}
		}
		if !slices.Equal(labels, test.want) {
			t.Errorf("%s: got %v, want %v", name, labels, test.want)
		}
	}
}

func TestImputedSharesAreOfTheHomesThatHaveAValue(t *testing.T) {
	quarters := data.Grid{Start: date(1, 1), Step: 15 * time.Minute, Len: 12}
	provenance := &audit.Provenance{Homes: []*audit.Coverage{
		{Grid: quarters, Stretches: []coverage.Stretch{{From: 2, To: 8, State: audit.Imputed}}},
		{Grid: quarters, Stretches: []coverage.Stretch{
			{From: 4, To: 8, State: audit.Missing}, {From: 8, To: 12, State: audit.Coarse},
		}},
	}}
	got := carpet.ImputedShares(provenance, data.Grid{Start: date(1, 1), Step: time.Hour, Len: 3})
	if want := []float64{0.25, 1, 0}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
