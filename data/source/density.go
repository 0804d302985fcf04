package source

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/data/ingest"
	"github.com/etd-explorer/etd/data/store"
)

// density names the columns that air density follows from.
type density struct {
	Pressure         string `yaml:"pressure"`
	Temperature      string `yaml:"temperature"`
	PressureUnits    string `yaml:"pressure_units"`
	TemperatureUnits string `yaml:"temperature_units"`
}

// Validate implements the loader's check.
func (d *density) Validate() error {
	if ingest.Quantity(d.PressureUnits) != "pressure" || ingest.Quantity(d.TemperatureUnits) != "temperature" {
		return errors.New("it needs pressure_units, such as Pa or hPa, and temperature_units, such as degC or K")
	}
	return nil
}

// fill gives the density of dry air in kg/m³. Own has the file's names of the columns.
func (d *density) fill(densities []float64, own []store.Field, columns []*frame.Column) error {
	const (
		gasConstant = 287.05 // of dry air, in J/(kg·K)
		// Air on earth lies between that of the top of the Andes and that of a Siberian winter.
		thinnest = 0.68
		thickest = 1.7
	)
	convert := func(name, from, to string) ([]float64, error) {
		at, err := findField(own, name)
		if err != nil {
			return nil, fmt.Errorf("density: %w", err)
		}
		values := slices.Clone(columns[at].Values)
		return values, ingest.Convert(values, from, to)
	}
	pressure, err := convert(d.Pressure, d.PressureUnits, "Pa")
	if err != nil {
		return err
	}
	temperature, err := convert(d.Temperature, d.TemperatureUnits, "K")
	if err != nil {
		return err
	}

	for row := range densities {
		densities[row] = math.Round(pressure[row]/(gasConstant*temperature[row])*1e6) / 1e6
		if !data.IsFinite(densities[row]) {
			densities[row] = data.Null()
		}
	}
	if median := data.Median(densities); median < thinnest || median > thickest {
		return fmt.Errorf("the air's density comes out near %s kg/m³; check pressure_units and temperature_units",
			data.Amount(median))
	}
	return nil
}
