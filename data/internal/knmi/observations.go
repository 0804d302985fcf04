// Package knmi reads and fetches the hourly observations of the Royal
// Netherlands Meteorological Institute, and derives the ETD's weather columns.
package knmi

import (
	"time"

	"github.com/etd-explorer/etd/data"
)

// Observations are a station's hours. The grid's stamps are their starts, in UTC.
type Observations struct {
	Station
	Grid data.Grid
	// Temperature is in °C at the end of the hour, WindSpeed in m/s and Humidity in %.
	Temperature, WindSpeed, Humidity []float64
	// Radiation is the sun's on a level surface, in kWh/m². Not every station measures it.
	Radiation []float64
	// Synthetic says that the demo made them up.
	Synthetic bool
	// Fetched says that a [Download] has kept a file of this station, as opposed to a user alone.
	Fetched bool
}

// Within returns the observations in a period, in the same memory.
func (o *Observations) Within(period data.Period) *Observations {
	from, to := period.Rows(o.Grid)
	part := *o
	part.Grid = data.Grid{Start: o.Grid.At(from), Step: time.Hour, Len: to - from}
	part.Temperature = o.Temperature[from:to]
	part.WindSpeed = o.WindSpeed[from:to]
	part.Humidity = o.Humidity[from:to]
	part.Radiation = o.Radiation[from:to]
	return &part
}

// hours lists the observations one by one, as a file does.
func (o *Observations) hours() []hour {
	hours := make([]hour, o.Grid.Len)
	for row := range hours {
		values := [...]float64{o.Temperature[row], o.WindSpeed[row], o.Humidity[row], o.Radiation[row]}
		hours[row] = hour{start: o.Grid.At(row), values: values}
	}
	return hours
}

// Covers reports whether every hour that starts in a period has a temperature, and also the wind and the
// humidity if the station has any then. Nil observations have none.
func (o *Observations) Covers(period data.Period) bool {
	if o == nil {
		return false
	}
	part := o.Within(period)
	needed := int(time.Duration(period.Last-period.First)/time.Hour) + 1
	_, temperatures := data.Sum(part.Temperature)
	_, winds := data.Sum(part.WindSpeed)
	_, humidities := data.Sum(part.Humidity)
	return temperatures >= needed && (winds == 0 || winds >= needed) && (humidities == 0 || humidities >= needed)
}
