package data

import (
	"fmt"
	"maps"
	"strings"
	"time"
)

// Meter is one of the cumulative columns.
type Meter int

// The meters, in the order of the ETD's files.
const (
	ImportHigh Meter = iota
	ImportLow
	ExportHigh
	ExportLow
	Gas
	Ventilation
	HeatPump
	Booster
	Boiler
	Radiator
	HeatDelivered
	HotWater
	Solar
	// The ETD's 2026 model adds these two, which count in both tariffs.
	ImportSingle
	ExportSingle
	// The ETD has no meters for a home battery, so these two are our own. They count on the home's side of it.
	BatteryIn
	BatteryOut

	NumMeters = 17
)

// KWh is the unit of the electricity meters and of every derived column.
const KWh = "kWh"

// The limits, per 5 minutes, assume a 3×25 A connection.
var meters = [NumMeters]struct {
	name, short, label, unit string
	limit                    float64
}{
	ImportHigh:    {"ElektriciteitNetgebruikHoog", "import-high", "import, high tariff", KWh, 1.5},
	ImportLow:     {"ElektriciteitNetgebruikLaag", "import-low", "import, low tariff", KWh, 1.5},
	ExportHigh:    {"ElektriciteitTerugleveringHoog", "export-high", "export, high tariff", KWh, 1.5},
	ExportLow:     {"ElektriciteitTerugleveringLaag", "export-low", "export, low tariff", KWh, 1.5},
	Gas:           {"Gasgebruik", "gas", "gas", "m3", 0.8333},
	Ventilation:   {"ElektriciteitsgebruikWTW", "ventilation", "ventilation", KWh, 0.32},
	HeatPump:      {"ElektriciteitsgebruikWarmtepomp", "heat-pump", "heat pump", KWh, 0.96},
	Booster:       {"ElektriciteitsgebruikBooster", "booster", "booster", KWh, 0.32},
	Boiler:        {"ElektriciteitsgebruikBoilervat", "boiler", "boiler", KWh, 0.32},
	Radiator:      {"ElektriciteitsgebruikRadiator", "radiator", "radiator", KWh, 0.32},
	HeatDelivered: {"WarmteproductieWarmtepomp", "heat", "heat delivered", "GJ", 0.0576},
	HotWater:      {"WatergebruikWarmTapwater", "hot-water", "hot water", "l", 100},
	Solar:         {"Zon-opwekTotaal", "pv", "PV", KWh, 0.96},
	ImportSingle:  {"ElektriciteitNetgebruik", "import-single", "import, one register", KWh, 1.5},
	ExportSingle:  {"ElektriciteitTeruglevering", "export-single", "export, one register", KWh, 1.5},
	BatteryIn:     {"BatterijLaden", "battery-in", "battery charge", KWh, 1.5},
	BatteryOut:    {"BatterijOntladen", "battery-out", "battery discharge", KWh, 1.5},
}

// Meters returns all meters in file order.
func Meters() []Meter {
	all := make([]Meter, NumMeters)
	for i := range all {
		all[i] = Meter(i)
	}
	return all
}

// IsOptional reports a meter whose columns the outputs have only if some home has it. They always have the others.
func (m Meter) IsOptional() bool { return m.IsSingleTariff() || m.IsBattery() }

// IsBattery reports whether the meter counts what goes into a home battery, or what comes out of it.
func (m Meter) IsBattery() bool { return m == BatteryIn || m == BatteryOut }

// IsSingleTariff reports a meter that counts in both tariffs.
func (m Meter) IsSingleTariff() bool { return m == ImportSingle || m == ExportSingle }

// IsImport reports whether the meter counts what the home takes from the grid.
func (m Meter) IsImport() bool { return m == ImportHigh || m == ImportLow || m == ImportSingle }

// IsExport reports whether the meter counts what the home gives to the grid.
func (m Meter) IsExport() bool { return m == ExportHigh || m == ExportLow || m == ExportSingle }

// ParseMeter finds a meter by the name of its readings or its Diff, or by its short name, in any letter case.
func ParseMeter(name string) (Meter, error) {
	canonical := Canonical(name)
	names := make([]string, NumMeters)
	for _, m := range Meters() {
		if canonical == m.String() || canonical == m.Diff() || strings.EqualFold(name, m.Short()) {
			return m, nil
		}
		names[m] = m.String()
	}
	return 0, fmt.Errorf("%q is not a meter; the meters are %s", name, strings.Join(names, ", "))
}

// String is the name of the meter's cumulative column.
func (m Meter) String() string { return meters[m].name }

// MarshalText stores a meter by name.
func (m Meter) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalText is [ParseMeter].
func (m *Meter) UnmarshalText(name []byte) (err error) {
	*m, err = ParseMeter(string(name))
	return err
}

// Short is the one English word by which corrections name the meter.
func (m Meter) Short() string { return meters[m].short }

// Label says in English what the meter measures.
func (m Meter) Label() string { return meters[m].label }

// Unit is the unit of the meter's readings and Diffs.
func (m Meter) Unit() string { return meters[m].unit }

// Diff names the column with the rise since the previous row.
func (m Meter) Diff() string { return m.String() + "Diff" }

// CalculatedDiff names the Diff column from the calculate stage on, which renames PV.
func (m Meter) CalculatedDiff() string {
	if m == Solar {
		return solarGross
	}
	return m.Diff()
}

// MeterColumns names the columns that the pipeline keeps beside a meter's readings and its Diff.
type MeterColumns struct {
	Original     string // the readings before imputation
	OldDiff      string // the Diffs before imputation
	Check        string // the row-to-row drift of the imputed sum from the readings
	Average      string // the project's mean Diff
	ImputeType   string // each row's [Method]
	IsImputed    string // whether a row was imputed
	HouseholdMax string // a home's largest original Diff
	UpperBound   string // the project's bound on those maxima
}

var meterColumns = func() (all [NumMeters]MeterColumns) {
	for _, m := range Meters() {
		all[m] = MeterColumns{
			Original:     m.String() + "Original",
			OldDiff:      m.String() + "OldDiff",
			Check:        m.String() + "Check",
			Average:      m.Diff() + "_avg",
			ImputeType:   m.Diff() + "_impute_type",
			IsImputed:    m.Diff() + "_is_imputed",
			HouseholdMax: m.Diff() + "_huis_max",
			UpperBound:   m.Diff() + "_upper_bound",
		}
	}
	return all
}()

// Columns returns the names of the meter's other columns.
func (m Meter) Columns() MeterColumns { return meterColumns[m] }

// Limits replaces the default limit, per 5 minutes, of some meters. Nil keeps all defaults.
type Limits map[Meter]float64

// With returns these limits with others laid over them, and changes neither.
func (l Limits) With(others Limits) Limits {
	if len(others) == 0 {
		return l
	}
	both := Limits{}
	maps.Copy(both, l)
	maps.Copy(both, others)
	return both
}

// PerStep returns the most that a meter can plausibly rise in one step.
func (l Limits) PerStep(m Meter, step time.Duration) float64 {
	limit, ok := l[m]
	if !ok {
		limit = meters[m].limit
	}
	return limit * float64(step/BaseStep)
}
