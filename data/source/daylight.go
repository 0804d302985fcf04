package source

import (
	"math"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
)

// daylight is in hours on the local clock. A polar day or night has no sunrise or sunset.
type daylight struct{ sunrise, sunset, hours float64 }

func (a *almanac) addDaylight(latitude, longitude float64) {
	days := make([]daylight, len(a.times))
	for row, t := range a.times {
		if row > 0 && t.YearDay() == a.times[row-1].YearDay() && t.Year() == a.times[row-1].Year() {
			days[row] = days[row-1]
		} else {
			days[row] = daylightOn(t, latitude, longitude)
		}
	}
	round := func(hours float64) float64 { return math.Round(hours*1e4) / 1e4 }
	a.add("sunrise", store.Float, func(row int) float64 { return round(days[row].sunrise) })
	a.add("sunset", store.Float, func(row int) float64 { return round(days[row].sunset) })
	a.add("daylight_hours", store.Float, func(row int) float64 { return round(days[row].hours) })
}

func daylightOn(day time.Time, latitude, longitude float64) daylight {
	noon, half := data.SolarDay(day.YearDay(), latitude, longitude)
	// On the day that the clock changes, it has done so by noon.
	_, offset := time.Date(day.Year(), day.Month(), day.Day(), 12, 0, 0, 0, day.Location()).Zone()
	noon += float64(offset) / time.Hour.Seconds()
	if half == 0 || half == 12 {
		noon = data.Null()
	}
	return daylight{sunrise: noon - half, sunset: noon + half, hours: 2 * half}
}
