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
	noon, half := solarDay(day.YearDay(), latitude, longitude)
	// On the day that the clock changes, it has done so by noon.
	_, offset := time.Date(day.Year(), day.Month(), day.Day(), 12, 0, 0, 0, day.Location()).Zone()
	noon += float64(offset) / time.Hour.Seconds()
	if half == 0 || half == 12 {
		noon = data.Null()
	}
	return daylight{sunrise: noon - half, sunset: noon + half, hours: 2 * half}
}

// solarDay returns the hour of solar noon in UTC, and the hours from there to sunset.
// It is NOAA's short series, which is good to a few minutes.
func solarDay(dayOfYear int, latitude, longitude float64) (noon, half float64) {
	const (
		degree = math.Pi / 180
		// The sun sets when its middle is just below the horizon, since it has a size and the air bends its light.
		zenithAtSunset   = 90.833 * degree
		minutesPerDegree = 4
		degreesPerHour   = 15
	)
	year := 2 * math.Pi / 365 * float64(dayOfYear-1) // as an angle
	declination := 0.006918 - 0.399912*math.Cos(year) + 0.070257*math.Sin(year) -
		0.006758*math.Cos(2*year) + 0.000907*math.Sin(2*year) -
		0.002697*math.Cos(3*year) + 0.00148*math.Sin(3*year)
	minutesAhead := 229.18 * (0.000075 + 0.001868*math.Cos(year) - 0.032077*math.Sin(year) -
		0.014615*math.Cos(2*year) - 0.040849*math.Sin(2*year))
	noon = (12*60 - minutesPerDegree*longitude - minutesAhead) / 60

	cosine := math.Cos(zenithAtSunset)/(math.Cos(latitude*degree)*math.Cos(declination)) -
		math.Tan(latitude*degree)*math.Tan(declination)
	return noon, data.Round10(math.Acos(min(max(cosine, -1), 1)) / degree / degreesPerHour)
}
