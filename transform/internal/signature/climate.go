package signature

import (
	"math"
	"time"

	"github.com/etd-explorer/etd/data"
)

const (
	daysPerYear = 365
	// MostYears of a record make the normal year. Older ones are too cold to stand for the years to come.
	MostYears = 20
	// fewestDates of the calendar need a temperature. A lost week or two hardly moves the year.
	fewestDates = 350
)

// The temperatures that a home may follow.
const (
	plain = iota // the day's mean
	felt         // with what the walls keep of the days before, and what the sun adds

	numTemperatures
)

// day is one day's weather.
type day struct {
	temperatures [numTemperatures]float64
	sun          float64 // kWh/m²
	date         int     // from 0 to 364
	// hasTemperature and hasSun are false where the usual value of the date stands in.
	hasTemperature, hasSun bool
}

// Climate is a station's record of daily weather, and the normal year that it gives.
type Climate struct {
	// First and Last are the days between which the normal year is taken.
	First, Last data.Stamp
	// Years is how many years of temperatures it rests on, and SunYears how many of radiation.
	Years, SunYears float64

	grid                       data.Grid
	temperature, sun           []float64
	usualTemperature, usualSun [daysPerYear]float64
	// cold and mild are the temperatures that a quarter and a half of the normal year's days stay under.
	cold, mild float64
	normal     [numKinds]exposures
}

// NewClimate takes each day's mean temperature in °C and its radiation in kWh/m², either of which may be null.
// It returns nil unless the temperatures go round the calendar.
func NewClimate(days data.Grid, temperature, sun []float64) *Climate {
	c := &Climate{grid: days, temperature: temperature, sun: sun}
	to := len(temperature)
	for to > 0 && data.IsNull(temperature[to-1]) {
		to--
	}
	if to == 0 {
		return nil
	}
	from := max(days.Row(data.StampOf(days.At(to).Time().AddDate(-MostYears, 0, 0))), 0)
	from = to - len(data.SkipNulls(temperature[from:to]))
	c.First = days.At(from)
	c.Last = days.At(to - 1)

	counts, dates := c.meansByDate(temperature, from, to, &c.usualTemperature)
	if dates < fewestDates {
		return nil
	}
	c.meansByDate(sun, from, to, &c.usualSun)
	c.completeDates()

	record := c.daysFrom(c.First, to-from)
	weights := make([]float64, len(record))
	for i, d := range record {
		if d.hasTemperature {
			// Each date counts once, however many years have it.
			weights[i] = daysPerYear / float64(dates*counts[d.date])
			c.Years += 1.0 / daysPerYear
		}
		if d.hasSun {
			c.SunYears += 1.0 / daysPerYear
		}
	}
	for kind := range c.normal {
		c.normal[kind] = exposuresOf(record, weights, Kind(kind))
	}
	sorted := data.Sorted(temperature[from:to])
	c.cold = data.Quantile(sorted, 0.25)
	c.mild = data.Quantile(sorted, 0.5)
	return c
}

// dateOf counts 29 February as the 28th.
func dateOf(day data.Stamp) int {
	const leapDay = 31 + 29
	t := day.Time()
	date := t.YearDay()
	if date >= leapDay && time.Date(t.Year(), time.December, 31, 0, 0, 0, 0, time.UTC).YearDay() > daysPerYear {
		date--
	}
	return date - 1
}

// meansByDate returns how many values each date has, and how many dates have any. The others' means are null.
func (c *Climate) meansByDate(
	values []float64, from, to int, means *[daysPerYear]float64,
) (counts [daysPerYear]int, dates int) {
	for row := from; row < to; row++ {
		if !data.IsNull(values[row]) {
			date := dateOf(c.grid.At(row))
			means[date] += values[row]
			counts[date]++
		}
	}
	for date, count := range counts {
		means[date] /= float64(count)
		dates += min(count, 1)
	}
	return counts, dates
}

// completeDates gives a usual value to the dates that no year has.
func (c *Climate) completeDates() {
	for i := range 2 * daysPerYear { // twice, for those at the start of January
		date := i % daysPerYear
		if data.IsNull(c.usualTemperature[date]) {
			c.usualTemperature[date] = c.usualTemperature[(date+daysPerYear-1)%daysPerYear]
		}
		if data.IsNull(c.usualSun[date]) {
			c.usualSun[date] = dutchSun(date)
		}
	}
}

// meanSun is a Dutch day's radiation in kWh/m², over the year.
const meanSun = 2.9

// dutchSun is the radiation of a date on average, as a wave that is lowest on the shortest day.
func dutchSun(date int) float64 {
	const (
		swing             = 2.6
		daysSinceSolstice = 11 // on 1 January
	)
	return meanSun - swing*math.Cos(2*math.Pi*float64(date+daysSinceSolstice)/daysPerYear)
}

// daysFrom returns the weather of some days, which may lie outside the record.
func (c *Climate) daysFrom(first data.Stamp, count int) []day {
	const (
		// The shares of a day and of the two before it in the temperature that a building feels.
		today     = 0.6
		yesterday = 0.3
		dayBefore = 0.1
		// degreesPerSun is how much warmer a kWh/m² of sun makes a day for a building.
		degreesPerSun = 0.75
		lead          = 2
	)
	days := make([]day, lead+count)
	for i := range days {
		at := first.Add(time.Duration(i-lead) * data.Day)
		d := &days[i]
		d.date = dateOf(at)
		d.temperatures[plain], d.hasTemperature = valueOr(c.temperature, c.grid.Row(at), c.usualTemperature[d.date])
		d.sun, d.hasSun = valueOr(c.sun, c.grid.Row(at), c.usualSun[d.date])
		if i >= lead {
			d.temperatures[felt] = today*d.temperatures[plain] + yesterday*days[i-1].temperatures[plain] +
				dayBefore*days[i-2].temperatures[plain] + degreesPerSun*(d.sun-meanSun)
		}
	}
	return days[lead:]
}

func valueOr(values []float64, row int, usual float64) (value float64, isOwn bool) {
	if row < 0 || row >= len(values) || data.IsNull(values[row]) {
		return usual, false
	}
	return values[row], true
}

// exposures has one for each temperature and limit.
type exposures [numTemperatures][numLimits]exposure

func exposuresOf(days []day, weights []float64, kind Kind) (all exposures) {
	for temperature := range all {
		var s sample
		for i, weight := range weights {
			if weight > 0 {
				s.add(days[i].temperatures[temperature], kind.sunOf(days[i]), 0, weight)
			}
		}
		all[temperature] = s.exposures()
	}
	return all
}
