package query

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/cache"
	"github.com/etd-explorer/etd/data/internal/knmi"
	"github.com/etd-explorer/etd/data/store"
)

// Weather is one station's columns. The grid's stamps are the starts of hours on the dataset's clock.
type Weather struct {
	knmi.Station
	Grid    data.Grid
	Columns map[string][]float64
	clock   data.Clock
	record  *knmi.Observations
	// isAssumed says that no home names a station, and that the weather folder has no other.
	isAssumed bool
}

// Record returns all hours that the weather folder has of the station, also those far from the dataset's dates.
// The temperature is in °C and the radiation in kWh/m².
func (w *Weather) Record() (hours data.Grid, temperature, radiation []float64) {
	hours = w.record.Grid
	hours.Start = hours.Start.Add(time.Duration(w.clock))
	return hours, w.record.Temperature, w.record.Radiation
}

var errNoWeatherFolder = errors.New("there is no weather folder")

// LacksWeather reports an error that a download, or the choice of a station, may end.
func LacksWeather(err error) bool {
	return errors.Is(err, errNoWeatherFolder) || errors.Is(err, knmi.ErrNoFiles) || errors.Is(err, ErrNoStation)
}

func (d *Dataset) readWeather() (map[int]*knmi.Observations, error) {
	observations, err := knmi.ReadFolder(d.Folders.Weather)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w %s; name one with --weather, or run 'etd weather fetch'",
			errNoWeatherFolder, d.Folders.Weather)
	}
	return observations, err
}

// StationOf chooses a home's station: its project's in the stations file,
// else the index's, else the nearest candidate to its project's position.
func (d *Dataset) StationOf(h data.Household, candidates []knmi.Station) (knmi.Station, error) {
	project := d.projectMetadata[h.Project]
	name := cmp.Or(project[data.StationFileNumber], project[data.Station], h.Metadata[data.Station])
	if name != "" {
		station, _ := knmi.Find(name, candidates...)
		if station.Number == 0 {
			return station, fmt.Errorf("project %d has weather station %q, which KNMI does not; "+
				"give its %s in a stations file", h.Project, name, data.StationFileNumber)
		}
		return station, nil
	}
	degrees := func(name string) (float64, error) {
		return strconv.ParseFloat(strings.ReplaceAll(h.Metadata[name], ",", "."), 64)
	}
	latitude, noLatitude := degrees(data.Latitude)
	longitude, noLongitude := degrees(data.Longitude)
	if noLatitude == nil && noLongitude == nil {
		if station, found := knmi.Nearest(candidates, latitude, longitude); found {
			return station, nil
		}
	}
	return knmi.Station{}, unplacedError{project: h.Project}
}

// unplacedError is about a project of which nothing says where it lies.
type unplacedError struct{ project int64 }

func (e unplacedError) Error() string {
	return fmt.Sprintf("project %d has no %s, and no %s and %s; "+
		"give --stations, or the pipeline file's stations, a CSV file with the columns %s and %[2]s",
		e.project, data.Station, data.Latitude, data.Longitude, data.ProjectID)
}

// placesNoHome reports a dataset without any station or position, as an import of meter data alone leaves it.
func (d *Dataset) placesNoHome(candidates []knmi.Station) bool {
	isPlaced := func(h data.Household) bool {
		_, err := d.StationOf(h, candidates)
		return !errors.As(err, new(unplacedError))
	}
	placesNone, _ := cache.Get(d.Cache, "places no home", func() (bool, int, error) {
		homes, err := d.Households()
		return err == nil && !slices.ContainsFunc(homes, isPlaced), 0, nil
	})
	return placesNone
}

// ErrNoStation marks a home for which the weather folder has nothing.
var ErrNoStation = errors.New("no weather")

// WeatherOf returns the weather at a home's station. It is shared, and must not be changed.
func (d *Dataset) WeatherOf(h data.Household) (*Weather, error) {
	observations, err := d.observations()
	if err != nil {
		return nil, err
	}
	span, err := d.Span()
	if err != nil {
		return nil, err
	}
	days := data.Period{
		First: d.Clock.UTC(span.First.Floor(data.Day)),
		Last:  d.Clock.UTC(span.Last.Floor(data.Day).Add(data.Day - 1)),
	}
	candidates, _ := cache.Get(d.Cache, "stations", func() ([]knmi.Station, int, error) {
		return knmi.Covering(observations, days), 0, nil
	})
	station, err := d.StationOf(h, candidates)
	isAssumed := err != nil && len(candidates) == 1 && d.placesNoHome(candidates)
	if isAssumed {
		station = candidates[0]
		err = nil
	}
	o := observations[station.Number]
	if err == nil && o == nil {
		err = fmt.Errorf("%s has no file of station %d %s", d.Folders.Weather, station.Number, station.Name)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNoStation, err)
	}
	return cache.Get(d.Cache, o, func() (*Weather, int, error) {
		grid, columns := o.Around(days)
		grid.Start = grid.Start.Add(time.Duration(d.Clock))
		w := &Weather{Station: o.Station, Grid: grid, Columns: columns, clock: d.Clock, record: o, isAssumed: isAssumed}
		return w, 8 * w.Grid.Len * len(w.Columns), nil
	})
}

func weatherKind(v data.Variable) store.Kind {
	switch {
	case v.Name == data.Station:
		return store.Text
	case v.Name == data.StationNumber || v.Name == data.WeatherDate || v.Name == data.WeatherHour:
		return store.Int
	case v.Unit == "":
		return store.Bool
	}
	return store.Float
}

// over returns a column's mean, or for a flag whether any is set, in some hours
// from the one that holds a stamp. It is null if none of them has a value.
func (w *Weather) over(name string, start data.Stamp, hours int, isFlag bool) float64 {
	series := w.Columns[name]
	from := w.Grid.Row(start)
	clip := func(row int) int { return min(max(row, 0), len(series)) }
	sum, count := data.Sum(series[clip(from):clip(from+hours)])
	if isFlag && count > 0 {
		return min(sum, 1)
	}
	return sum / float64(count)
}

// join fills a weather column for rows whose intervals have some starts and a length. A nil Weather gives nulls.
func (w *Weather) join(field store.Field, starts []data.Stamp, length time.Duration, into *store.Column) {
	hours := max(int(length/time.Hour), 1)
	switch {
	case w == nil, field.Name == data.WeatherHour && hours > 1:
		into.Repeat(field.Kind, "", len(starts))
		return
	case field.Name == data.Station:
		into.Repeat(field.Kind, w.Name, len(starts))
		return
	case field.Name == data.StationNumber:
		into.Repeat(field.Kind, strconv.Itoa(w.Number), len(starts))
		return
	}
	into.Reset(field.Kind, len(starts))
	hour := data.NoStamp
	value := data.Null()
	for row, start := range starts {
		if start == data.NoStamp {
			hour = start
			value = data.Null()
		} else if start < hour || start >= hour.Add(time.Hour) {
			hour = start.Floor(time.Hour)
			value = w.valueAt(field, hour, hours)
		}
		into.SetNumber(row, value)
	}
}

// valueAt gives a column's value for some hours from one on. KNMI's dates are YYYYMMDD and its hours 1 to 24, in UTC.
func (w *Weather) valueAt(field store.Field, hour data.Stamp, hours int) float64 {
	utc := w.clock.UTC(hour).Time()
	switch field.Name {
	case data.WeatherDate:
		return float64(utc.Year()*10000 + int(utc.Month())*100 + utc.Day())
	case data.WeatherHour:
		return float64(utc.Hour() + 1)
	}
	return w.over(field.Name, hour, hours, field.Kind == store.Bool)
}

// DescribeAssumption is empty unless the station was taken for lack of any other.
func (w *Weather) DescribeAssumption() string {
	if !w.isAssumed {
		return ""
	}
	return fmt.Sprintf("no project names a weather station, so this takes %d %s, the only one in the weather folder",
		w.Number, w.Name)
}

// DescribeLacking says how many hours from one stamp to another have no temperature. It is empty if all have one.
func (w *Weather) DescribeLacking(first, last data.Stamp) string {
	hours := w.Grid.Row(last) - w.Grid.Row(first) + 1
	from, to := data.Period{First: first.Floor(time.Hour), Last: last}.Rows(w.Grid)
	_, measured := data.Sum(w.Columns[data.Temperature][from:to])
	if measured == hours {
		return ""
	}
	return fmt.Sprintf("station %d %s has no temperature for %s of the %s from %v to %v", w.Number, w.Name,
		data.Thousands(int64(hours-measured)), data.Count(hours, "hour"), first, last.Floor(time.Minute))
}
