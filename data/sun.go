package data

import "math"

// SolarDay returns the hour of solar noon in UTC, and the hours from there to sunset.
// It is NOAA's short series, which is good to a few minutes.
func SolarDay(dayOfYear int, latitude, longitude float64) (noon, half float64) {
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
	return noon, Round10(math.Acos(min(max(cosine, -1), 1)) / degree / degreesPerHour)
}
