package data

import (
	"slices"
	"strings"
	"sync"
	"time"
)

// Key columns and index columns.
const (
	ReadingDate = "ReadingDate"
	HouseholdID = "HuisIdBSV"
	ProjectID   = "ProjectIdBSV"
	Include     = "Meenemen"
	Notes       = "Notities"
	FloorArea   = "Oppervlakte"
	BuildYear   = "Bouwjaar"
	HouseType   = "WoningType"
	Station     = "Weerstation"
	Supplier    = "Dataleverancier"
	SolarPanels = "PVAantalPanelen"
	PanelPower  = "PVWattpiekPerPaneel"

	SupplierHouseholdID = "HuisIdLeverancier"
	SupplierProjectID   = "ProjectIdLeverancier"

	// HouseholdCount is the number of households behind a row of a project table.
	HouseholdCount = "n"
	// CheckPrefix starts the names of the flags that etdmap's checks leave.
	CheckPrefix = "validate_"

	solarGross = "ZonopwekBruto"
)

// Momentary variables, which are never imputed.
const (
	Power               = "ElektriciteitVermogen"
	SolarPower          = "Zon-opwekMomentaan"
	RoomTemperature     = "TemperatuurWoonkamer"
	RoomSetpoint        = "TemperatuurSetpointWoonkamer"
	HotWaterTemperature = "TemperatuurWarmTapwater"
	CO2                 = "CO2"
	IndoorHumidity      = "Luchtvochtigheid"
	AirFlow             = "Ventilatiedebiet"
)

// DeliveredColumns lists the ETD's variables: the meters' readings, and then the momentary ones.
func DeliveredColumns() (names []string) {
	for _, m := range Meters() {
		names = append(names, m.String())
	}
	return append(names, Power, SolarPower, RoomTemperature, RoomSetpoint, HotWaterTemperature, CO2, IndoorHumidity, AirFlow)
}

// Derived is one of the eight columns that the calculate stage adds.
type Derived int

// The derived columns, in file order.
const (
	ExportTotal Derived = iota
	ImportTotal
	NetExchange
	HeatPumpTotal
	BuildingTotal
	DomesticTotal
	SelfConsumption
	GrossTotal

	NumDerived = 8
)

var derived = [NumDerived]struct{ name, label string }{
	ExportTotal:     {"TerugleveringTotaalNetto", "export"},
	ImportTotal:     {"ElektriciteitsgebruikTotaalNetto", "import"},
	NetExchange:     {"Netuitwisseling", "net exchange"},
	HeatPumpTotal:   {"ElektriciteitsgebruikTotaalWarmtepomp", "heat pump and booster"},
	BuildingTotal:   {"ElektriciteitsgebruikTotaalGebouwgebonden", "building-related use"},
	DomesticTotal:   {"ElektriciteitsgebruikTotaalHuishoudelijk", "household use"},
	SelfConsumption: {"Zelfgebruik", "self-consumption"},
	GrossTotal:      {"ElektriciteitsgebruikTotaalBruto", "gross use"},
}

// String is the column's name.
func (d Derived) String() string { return derived[d].name }

// Label says in English what the column holds.
func (d Derived) Label() string { return derived[d].label }

// ElectricMeters returns the meters that the resampled tables keep.
func ElectricMeters() []Meter {
	return slices.DeleteFunc(Meters(), func(m Meter) bool { return m.Unit() != KWh })
}

// ResampledColumns returns the 18 value columns that every resampled and project table has:
// the Diffs of [ElectricMeters] but for the single-tariff ones, then the derived columns.
func ResampledColumns() []string {
	var names []string
	for _, m := range ElectricMeters() {
		if !m.IsSingleTariff() {
			names = append(names, m.CalculatedDiff())
		}
	}
	for d := range Derived(NumDerived) {
		names = append(names, d.String())
	}
	return names
}

// IsKey reports whether a column says whose row it is, or when.
func IsKey(name string) bool { return name == ReadingDate || name == HouseholdID || name == ProjectID }

// IsScratch reports whether a column is a by-product of pandas or etdtransform.
func IsScratch(name string) bool {
	return slices.Contains([]string{"index", "level_0", "__index_level_0__", "comparable_to_impute_mask", "diff_avg_sum", "cum_diff_sum"}, name)
}

// Role is what a column holds.
type Role int

// The roles of columns.
const (
	RoleOther     Role = iota
	RoleReading        // a meter's cumulative value
	RoleDiff           // a meter's rise per step, filled if the table is imputed
	RoleHelper         // an amount per step that imputation keeps beside a Diff
	RoleFlag           // how a Diff was imputed
	RoleDerived        // a formula over Diffs
	RoleMomentary      // a sensor's value at the stamp
)

// Variable describes a column.
type Variable struct {
	Name, Label, Unit string
	Role              Role
	Meter             Meter   // for readings, Diffs, helpers and flags
	Derived           Derived // for RoleDerived
}

// PerStep reports whether values are amounts per step, which may be summed over time.
func (v Variable) PerStep() bool {
	return v.Role == RoleDiff || v.Role == RoleHelper || v.Role == RoleDerived
}

// UnitAt returns how a variable's values at a step are shown, and what to multiply them by. InPower turns kWh into kW.
func (v Variable) UnitAt(step time.Duration, inPower bool) (unit string, factor float64) {
	switch {
	case !v.PerStep():
		return v.Unit, 1
	case inPower && v.Unit == KWh:
		return "kW", 1 / step.Hours()
	}
	return v.Unit + "/" + FormatDuration(step), 1
}

// Caption is the label with the unit.
func (v Variable) Caption() string {
	if v.Unit == "" {
		return v.Label
	}
	return v.Label + " (" + v.Unit + ")"
}

// OfMeter reports whether v.Meter is set.
func (v Variable) OfMeter() bool { return v.Role >= RoleReading && v.Role <= RoleFlag }

// catalogue maps every known spelling, in lower case, to its variable.
var catalogue = sync.OnceValue(func() map[string]Variable {
	known := map[string]Variable{}
	add := func(v Variable, aliases ...string) {
		// etdtransform's 2026 line writes the PV columns without a hyphen.
		for _, name := range append(aliases, v.Name, strings.ReplaceAll(v.Name, "-", "")) {
			known[strings.ToLower(name)] = v
		}
	}
	for _, m := range Meters() {
		of := func(name, label, unit string, role Role) Variable {
			return Variable{Name: name, Label: m.Label() + label, Unit: unit, Role: role, Meter: m}
		}
		add(of(m.String(), ", cumulative", m.Unit(), RoleReading))
		add(of(m.Columns().Original, ", readings", m.Unit(), RoleReading))
		add(of(m.Diff(), "", m.Unit(), RoleDiff))
		add(of(m.CalculatedDiff(), "", m.Unit(), RoleDiff))
		add(of(m.Columns().OldDiff, ", as delivered", m.Unit(), RoleHelper))
		add(of(m.Columns().Average, ", project average", m.Unit(), RoleHelper))
		add(of(m.Columns().Check, ", drift from the readings", m.Unit(), RoleHelper))
		add(of(m.Columns().ImputeType, ", method", "", RoleFlag))
		add(of(m.Columns().IsImputed, ", imputed", "", RoleFlag), m.String()+"_is_imputed")
	}
	for d := range Derived(NumDerived) {
		add(Variable{Name: d.String(), Label: d.Label(), Unit: KWh, Role: RoleDerived, Derived: d})
	}
	sensor := func(name, label, unit string, aliases ...string) {
		add(Variable{Name: name, Label: label, Unit: unit, Role: RoleMomentary}, aliases...)
	}
	sensor(Power, "import power", "W")
	sensor(SolarPower, "PV power", "kW")
	sensor(RoomTemperature, "living room temperature", "°C")
	sensor(RoomSetpoint, "living room setpoint", "°C", "TemperatuurWoonkamerSetpoint")
	sensor(HotWaterTemperature, "hot water temperature", "°C")
	sensor(CO2, "CO2", "ppm")
	sensor(IndoorHumidity, "humidity", "%")
	sensor(AirFlow, "air flow", "m3/h")
	for _, v := range WeatherVariables() {
		add(v)
	}
	add(Variable{Name: HouseholdID, Label: "household"}, "HuisCode")
	add(Variable{Name: FloorArea, Label: "floor area", Unit: "m2"})
	for name, label := range map[string]string{
		ReadingDate: "end of the step", ProjectID: "project", Include: "included", Notes: "notes",
		BuildYear: "year built", HouseType: "type of house", Supplier: "data supplier",
		StationFileNumber: "KNMI station", Latitude: "degrees north", Longitude: "degrees east", SolarPanels: "PV panels", PanelPower: "Wp per panel",
	} {
		add(Variable{Name: name, Label: label})
	}
	return known
})

// Describe looks a column up by any of its spellings. An unknown column has only its name.
func Describe(name string) Variable {
	if v, ok := catalogue()[strings.ToLower(strings.TrimSpace(name))]; ok {
		return v
	}
	return Variable{Name: name}
}

// Canonical returns the spelling of a column's name that our files use.
func Canonical(name string) string { return Describe(name).Name }

// The columns that an import's quality control adds start with these.
const (
	// FlagsPrefix is for the masks of the tests that each value failed.
	FlagsPrefix = "qc_"
	// RawPrefix is for the values as they were delivered, if any was changed.
	RawPrefix = "raw_"
)

// Test is what one bit of a column of flags stands for.
type Test struct {
	Mask       int64  `json:"mask"`
	Rule       string `json:"rule"`
	Meaning    string `json:"meaning"`
	Assessment string `json:"assessment"`
}

// NameOfLabel returns the meter or derived column that has an English label, and any other text as it is.
func NameOfLabel(label string) string {
	for _, m := range Meters() {
		if strings.EqualFold(m.Label(), label) {
			return m.String()
		}
	}
	for d := range Derived(NumDerived) {
		if strings.EqualFold(d.Label(), label) {
			return d.String()
		}
	}
	return label
}
