package data

import "slices"

// The weather columns that others rest on. [WeatherVariables] has them all.
const (
	StationNumber       = "STN"
	WeatherDate         = "YYYYMMDD"
	WeatherHour         = "HH"
	Temperature         = "Temperatuur"
	WindSpeed           = "Windsnelheid"
	Humidity            = "Vochtigheid"
	VapourPressure      = "Dampdruk"
	ApparentTemperature = "Gevoelstemperatuur"

	// Columns of the stations file.
	StationFileNumber = "Nummer"
	Latitude          = "Latitude"
	Longitude         = "Longitude"
)

// TemperatureColumns names what is derived from a temperature.
type TemperatureColumns struct{ Rolling, ColdestFortnight, Weekly, ColdestWeeks string }

// ColumnsOfTemperature takes Temperature or ApparentTemperature.
func ColumnsOfTemperature(name string) TemperatureColumns {
	return TemperatureColumns{
		Rolling:          name + "RA",
		ColdestFortnight: "Koudste2Wk" + name,
		Weekly:           name + "ISOWk",
		ColdestWeeks:     "Koudste2ISOWk" + name,
	}
}

// WeatherVariables lists the columns that the weather adds to a table.
func WeatherVariables() []Variable {
	variables := []Variable{
		{Name: StationNumber, Label: "KNMI station"},
		{Name: Station, Label: "weather station"},
		{Name: WeatherDate, Label: "date of the weather, UTC"},
		{Name: WeatherHour, Label: "hour that the weather ends, UTC"},
		{Name: WindSpeed, Label: "wind speed", Unit: "m/s"},
		{Name: Humidity, Label: "outdoor humidity", Unit: "%"},
		{Name: VapourPressure, Label: "vapour pressure", Unit: "hPa"},
	}
	temperatures := []Variable{
		{Name: Temperature, Label: "outdoor temperature", Unit: "°C"},
		{Name: ApparentTemperature, Label: "apparent temperature", Unit: "°C"},
	}
	for _, t := range temperatures {
		derived := ColumnsOfTemperature(t.Name)
		variables = append(variables, t,
			Variable{Name: derived.Rolling, Label: t.Label + ", mean of 14 days", Unit: t.Unit},
			Variable{Name: derived.ColdestFortnight, Label: "in the coldest 14 days by " + t.Label},
			Variable{Name: derived.Weekly, Label: t.Label + ", mean of the ISO week", Unit: t.Unit},
			Variable{Name: derived.ColdestWeeks, Label: "in the year's two coldest weeks by " + t.Label})
	}
	return variables
}

// FortnightHours is the length of the rolling mean of a temperature, and of its coldest period.
const FortnightHours = 14 * 24

// ColdestFortnight returns the first row and the mean of the 336 hours with the lowest mean.
func ColdestFortnight(hourly []float64) (first int, mean float64, found bool) {
	if len(hourly) < FortnightHours {
		return 0, Null(), false
	}
	means := TrailingMean(hourly, FortnightHours)[FortnightHours-1:]
	mean, _ = Extremes(means)
	return slices.Index(means, mean), mean, !IsNull(mean)
}
