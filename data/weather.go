package data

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
	return TemperatureColumns{name + "RA", "Koudste2Wk" + name, name + "ISOWk", "Koudste2ISOWk" + name}
}

// WeatherVariables lists the columns that the weather adds to a table.
func WeatherVariables() []Variable {
	variables := []Variable{
		{Name: StationNumber, Label: "KNMI station"}, {Name: Station, Label: "weather station"},
		{Name: WeatherDate, Label: "date of the weather, UTC"}, {Name: WeatherHour, Label: "hour that the weather ends, UTC"},
		{Name: WindSpeed, Label: "wind speed", Unit: "m/s"}, {Name: Humidity, Label: "outdoor humidity", Unit: "%"},
		{Name: VapourPressure, Label: "vapour pressure", Unit: "hPa"},
	}
	for _, t := range []Variable{{Name: Temperature, Label: "outdoor temperature", Unit: "°C"}, {Name: ApparentTemperature, Label: "apparent temperature", Unit: "°C"}} {
		derived := ColumnsOfTemperature(t.Name)
		variables = append(variables, t,
			Variable{Name: derived.Rolling, Label: t.Label + ", mean of 14 days", Unit: t.Unit},
			Variable{Name: derived.ColdestFortnight, Label: "in the coldest 14 days by " + t.Label},
			Variable{Name: derived.Weekly, Label: t.Label + ", mean of the ISO week", Unit: t.Unit},
			Variable{Name: derived.ColdestWeeks, Label: "in the year's two coldest weeks by " + t.Label})
	}
	return variables
}
