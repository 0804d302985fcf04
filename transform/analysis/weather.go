package analysis

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/transform/internal/group"
)

const celsius = "°C"

var errNoTemperature = errors.New("the weather has no temperature")

// LacksWeather reports an error of [Run] that a download, or the choice of a station, may end.
func LacksWeather(err error) bool { return query.LacksWeather(err) || errors.Is(err, errNoTemperature) }

// outdoors is the temperature over the job's days, averaged over the stations of the homes that run at the time.
type outdoors struct {
	hourly, daily []float64
}

// weatherOf is a column's mean over the stations of those of some homes that run, for each hour of the job's days.
func (j *job) weatherOf(name string, homes []*home) ([]float64, error) {
	hours := j.days.hours()
	mean := group.NewMean(hours)
	for _, h := range homes {
		weather, err := j.audit.WeatherOf(h.Household)
		if err != nil {
			return nil, err
		}
		span := j.span(h.Grid)
		ownDays := j.days.around(span)
		from, to := ownDays.Rows(hours)
		values := frame.Series{Values: weather.Columns[name], Grid: weather.Grid}.On(hours)
		mean.Add(h.ID, hours.At(from), values[from:to])
		j.note("%s", weather.DescribeAssumption())
		j.note("%s", weather.DescribeLacking(j.grid.Start, j.grid.At(j.grid.Len)-1))
	}
	return mean.Values(nil, group.Anyone{}), nil
}

func (j *job) outdoors() (*outdoors, error) {
	stations, err := j.stations()
	if err != nil {
		return nil, err
	}
	o := &outdoors{}
	if o.hourly, err = j.weatherOf(data.Temperature, j.homes); err != nil {
		return nil, err
	}
	if !hasValues(o.hourly) {
		return nil, fmt.Errorf("%w from %s", errNoTemperature, j.days.extent())
	}
	if len(stations) > 1 {
		j.note("the temperature is the mean over the homes, which have %d stations", len(stations))
	}
	o.daily = j.days.ofHours(o.hourly, data.Mean)
	return o, nil
}

// keepHomesWithWeather fails only if no home has a station.
func (j *job) keepHomesWithWeather() error {
	var kept []*home
	var cause error
	for _, h := range j.homes {
		if _, err := j.audit.WeatherOf(h.Household); errors.Is(err, query.ErrNoStation) {
			cause = err
		} else {
			kept = append(kept, h)
		}
	}
	if cause == nil || len(kept) == 0 {
		return cause
	}
	j.note("%s left out: %v", data.Count(len(j.homes)-len(kept), "home"), cause)
	j.homes = kept
	return nil
}

// usePerDay is the homes' mean of a variable on each of the job's days, in the result's unit.
type usePerDay struct {
	variable data.Variable
	values   []float64
	perStep  groupMean
}

// dailyUse returns the use and the temperature.
func (j *job) dailyUse(otherwise data.Derived) (*usePerDay, *outdoors, error) {
	v, err := j.variable(otherwise)
	if err != nil {
		return nil, nil, err
	}
	if err := j.keepHomesWithWeather(); err != nil {
		return nil, nil, err
	}
	if err := j.chooseHomes(v, cmp.Or(j.Step, longestStep)); err != nil {
		return nil, nil, err
	}
	if j.Step != 0 {
		j.note("the steps are summed to days, so the step only decides which homes count")
	}
	mean, err := j.mean(v, nil)
	if err != nil {
		return nil, nil, err
	}
	use := scaled(j.days.sums(mean.values, j.grid), j.unit(v, data.Day))
	if unit, _ := v.UnitAt(data.Day, j.inPower); unit == kW {
		use = j.days.per24Hours(use)
	}
	if !hasValues(use) {
		return nil, nil, fmt.Errorf("%w of %s for a whole day", errNoValues, v.Name)
	}
	j.Steps = []time.Duration{data.Day}
	weather, err := j.outdoors()
	return &usePerDay{variable: v, values: use, perStep: mean}, weather, err
}

// againstTemperature sets daily use beside the temperature, and points out the coldest two weeks.
func (j *job) againstTemperature() error {
	daily, weather, err := j.dailyUse(data.ImportTotal)
	if err != nil {
		return err
	}
	use := daily.values
	days := j.days
	first, last, temperature, found := j.coldestDays(weather)
	var marks [][2]float64
	if found {
		dates := describeDates(days.dates.At(first).Time(), days.dates.At(last).Time())
		j.fact("coldest_mean_temperature", temperature, "coldest two weeks: %s, %.2f %s", dates, temperature, celsius)
		useThen := data.Mean(use[first : last+1])
		j.fact("use_in_coldest", useThen, "%s %s then", data.Amount(useThen), j.Units)
		marks = [][2]float64{{days.seconds(first), days.seconds(last)}}
	}
	j.fact("use", data.Mean(use), "%s %s over all", data.Amount(data.Mean(use)), j.Units)

	inColdest := data.ColumnsOfTemperature(data.Temperature).ColdestFortnight
	table := j.curve("days", "day", "value", data.Temperature, inColdest)
	for _, day := range j.chosenDays() {
		table.Add(days.date(day), use[day], weather.daily[day], found && first <= day && day <= last)
	}
	plot := func(name, unit string, y []float64) {
		lines := []Line{{Name: name, X: days.axis(), Y: y}}
		j.figure(Figure{Axis: WallTime, YLabel: unit, Lines: lines, Marks: marks, MarkName: "coldest two weeks"})
	}
	plot("use", j.Units, use)
	plot("outdoor temperature", celsius, weather.daily)
	return nil
}

// coldestDays returns the first and the last day that lie for more than half in the coldest two weeks of hours,
// and those hours' mean. The two weeks lie within one run of the chosen times.
func (j *job) coldestDays(weather *outdoors) (first, last int, mean float64, found bool) {
	const halfDay = hoursPerDay / 2
	hours := j.days.hours()
	firstHour := 0
	for from, to := range j.chosenRuns(hours) {
		start, own, has := data.ColdestFortnight(weather.hourly[from:to])
		if has && (!found || own < mean) {
			firstHour = from + start
			mean = own
			found = true
		}
	}
	lastHour := firstHour + data.FortnightHours - 1
	return j.days.dayOf(hours.At(firstHour + halfDay - 1)), j.days.dayOf(hours.At(lastHour - halfDay)), mean, found
}
