package signature_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform/internal/signature"
)

func daysFrom(year int, month time.Month, count int) data.Grid {
	return data.Grid{Start: data.StampOf(time.Date(year, month, 1, 0, 0, 0, 0, time.UTC)), Step: data.Day, Len: count}
}

// sky is weather with seasons, and with spells that last some days.
type sky struct {
	days             data.Grid
	temperature, sun []float64
}

func newSky(random *rand.Rand, days data.Grid) sky {
	s := sky{days: days}
	spell := 0.0
	for day := range days.Len {
		season := 2 * math.Pi * float64(days.At(day).Time().YearDay()) / 365
		spell = 0.8*spell + 1.9*random.NormFloat64()
		s.temperature = append(s.temperature, 10.5-7*math.Cos(season-0.35)+spell)
		s.sun = append(s.sun, (2.9-2.5*math.Cos(season+0.18))*(0.4+1.2*random.Float64()))
	}
	return s
}

// knownOn has the use of only some days.
func knownOn(use []float64, from, to int) signature.Days {
	known := signature.Days{
		Counted: make([]float64, len(use)),
		Lacking: slices.Repeat([]float64{1}, len(use)),
		Blurred: make([]bool, len(use)),
	}
	for day := from; day < to; day++ {
		if !data.IsNull(use[day]) {
			known.Counted[day] = use[day]
			known.Lacking[day] = 0
		}
	}
	return known
}

func sum(values []float64) float64 {
	total, _ := data.Sum(values)
	return total
}

// score tells how a number of predictions did.
type score struct {
	errors, widths []float64
	held           int
}

func (s *score) add(a signature.Amount, truth float64) {
	low, high := a.Interval()
	s.errors = append(s.errors, math.Abs(a.Value/truth-1))
	s.widths = append(s.widths, (high-low)/2/truth)
	if low <= truth && truth <= high {
		s.held++
	}
}

func (s *score) check(t *testing.T, name string, mostError, leastHeld float64) {
	t.Helper()
	errors := data.Sorted(s.errors)
	held := float64(s.held) / float64(len(errors))
	t.Logf("%s: %d cases, error %.1f%% in the median and %.1f%% at worst, interval ±%.0f%%, held %.0f%%",
		name, len(errors), 100*data.Quantile(errors, 0.5), 100*data.Quantile(errors, 1),
		100*data.Median(s.widths), 100*held)
	if !(data.Quantile(errors, 0.5) <= mostError && held >= leastHeld) {
		t.Errorf("%s: want an error within %v, and %v held", name, mostError, leastHeld)
	}
}

func TestFitFindsAPlantedLine(t *testing.T) {
	want := signature.Line{Limit: 14.3, Base: 2, Slope: 1.5}
	temperatures := newSky(rand.New(rand.NewPCG(1, 1)), daysFrom(2023, time.January, 365)).temperature
	var use []float64
	for _, degrees := range temperatures {
		use = append(use, 2+1.5*max(14.3-degrees, 0))
	}
	got, found := signature.Fit(temperatures, use)
	if !found || got.Limit != want.Limit || math.Abs(got.Base-want.Base)+math.Abs(got.Slope-want.Slope) > 1e-9 {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if _, found := signature.Fit(temperatures, slices.Repeat([]float64{3.3}, 365)); found {
		t.Error("a steady use has a line")
	}
}

func TestAWholeYearIsCorrectedByItsOwnLine(t *testing.T) {
	s := newSky(rand.New(rand.NewPCG(2, 1)), daysFrom(2001, time.January, 3*365))
	var use, yield []float64
	for day, degrees := range s.temperature {
		use = append(use, 2+1.5*max(15-degrees, 0))
		yield = append(yield, 4*s.sun[day])
	}
	year := signature.NewClimate(s.days, s.temperature, s.sun).Year(daysFrom(2003, time.January, 365))
	for kind, all := range map[signature.Kind][]float64{signature.Use: use, signature.Yield: yield} {
		own := all[2*365:]
		got := year.Reckon(knownOn(own, 0, 365), kind)
		if got.Total.Value != sum(own) || got.Total.Error != 0 || math.Abs(got.Normal.Value-sum(all)/3) > 1e-3 {
			t.Errorf("kind %d: got %+v, want %v and in a normal year %v", kind, got, sum(own), sum(all)/3)
		}
	}
}

func TestADayTooFewOfAnyKindGivesNoNumber(t *testing.T) {
	s := newSky(rand.New(rand.NewPCG(3, 1)), daysFrom(2023, time.January, 365))
	year := signature.NewClimate(s.days, s.temperature, s.sun).Year(s.days)
	use := slices.Repeat([]float64{5}, 365)
	for want, days := range map[signature.Lack][2]int{signature.NoWinter: {59, 334}, signature.FewDays: {0, 119}} {
		got := year.Reckon(knownOn(use, days[0], days[1]), signature.Use)
		if got.Lack != want || !data.IsNull(got.Total.Value) || !data.IsNull(got.Normal.Value) {
			t.Errorf("days %v: got %+v, want %q", days, got, want)
		}
	}
	short := signature.NewClimate(s.days, s.temperature[:300], s.sun[:300])
	if got := short.Year(s.days).Reckon(knownOn(use, 0, 365), signature.Use); got.Lack != signature.NoClimate ||
		got.Total.Value != 5*365 {
		t.Errorf("with 300 days of weather: %+v", got)
	}
}

// simulatedUse is not of the model's form: the COP falls with the cold, each home has its own lag and gains from
// the sun, hot water follows the season, and habits drift over weeks.
func simulatedUse(random *rand.Rand, s sky) (use []float64) {
	limit := 12 + 6*random.Float64()
	loss := 2 + 4*random.Float64()
	gains := 1.2 * random.Float64()
	keeps := 0.7 * random.Float64()
	hotWater := 1 + 3*random.Float64()
	walls := s.temperature[0]
	habit := 0.0
	for day, degrees := range s.temperature {
		walls = keeps*walls + (1-keeps)*degrees
		habit = 0.95*habit + 0.04*random.NormFloat64()
		heating := loss * max(limit-walls-gains*(s.sun[day]-2.9), 0) / (3.2 + 0.09*degrees)
		use = append(use, (heating+hotWater*(1.2-0.02*degrees))*math.Exp(habit+0.15*random.NormFloat64()))
	}
	return use
}

func TestIntervalsCoverOnSimulatedHomes(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 1))
	var halves, nearlyWhole score
	for range 200 {
		s := newSky(random, daysFrom(2021, time.January, 2*365))
		start := []time.Month{1, 2, 7, 8, 9, 10, 11, 12}[random.IntN(8)]
		days := daysFrom(2021, start, 365)
		use := simulatedUse(random, s)[s.days.Row(days.Start):][:365]
		year := signature.NewClimate(s.days, s.temperature, s.sun).Year(days)
		if half := year.Reckon(knownOn(use, 0, 182), signature.Use); half.Lack == "" {
			halves.add(half.Total, sum(use))
		}
		nearlyWhole.add(year.Reckon(knownOn(use, 0, 335), signature.Use).Total, sum(use))
	}
	halves.check(t, "half a year", 0.06, 0.87)
	nearlyWhole.check(t, "eleven months", 0.01, 0.87)
}

// swissDays returns a home's use and temperature per day, from 00:15 on its first.
func swissDays(t *testing.T, home, column string) (days data.Grid, use, temperature []float64) {
	table := storetest.Read(t, storetest.Real(t, "heat_pumps", "swiss", "home_"+home+".parquet"))
	perDay := func(name string) (means []float64) {
		for quarters := range slices.Chunk(table.Floats(name), 96) {
			total, count := data.Sum(quarters)
			means = append(means, total/float64(count))
		}
		return means
	}
	for _, kWh := range perDay(column) {
		use = append(use, 96*kWh)
	}
	first := map[string]string{"1058711": "2019-03-01", "1166611": "2018-02-23", "6677103": "2017-12-20"}[home]
	start, err := time.Parse(time.DateOnly, first)
	storetest.Must(t, err)
	return data.Grid{Start: data.StampOf(start), Step: data.Day, Len: len(use)}, use, perDay("outdoor_c")
}

// Each twelve months from the first of a month are predicted from their first half, and from their second.
func TestHalfAYearPredictsTheSwissHomes(t *testing.T) {
	for _, column := range []string{"heat_pump_kwh", "total_kwh", "other_kwh"} {
		var all score
		refused := 0
		for _, home := range []string{"1058711", "1166611", "6677103"} {
			days, use, temperature := swissDays(t, home, column)
			climate := signature.NewClimate(days, temperature, data.Nulls(days.Len))
			for first := 0; first+365 <= days.Len; first++ {
				if days.At(first).Time().Day() != 1 {
					continue
				}
				year := climate.Year(data.Grid{Start: days.At(first), Step: data.Day, Len: 365})
				for _, from := range []int{0, 183} {
					got := year.Reckon(knownOn(use[first:][:365], from, from+182), signature.Use)
					month := days.At(first + from + 5).Time().Month()
					switch hasWinter := month < time.March || month > time.June; {
					case hasWinter && got.Lack != "":
						refused++
					case hasWinter:
						all.add(got.Total, sum(use[first:][:365]))
					case got.Lack == "":
						t.Errorf("home %s has a year from the half that starts in %v", home, month)
					}
				}
			}
		}
		all.check(t, column, 0.10, 0.8)
		if refused > 0 {
			t.Errorf("%s: %d halves with winter are refused", column, refused)
		}
	}
}
