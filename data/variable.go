package data

import (
	"strings"
	"sync"
	"time"
)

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
	RoleFine           // a meter's rate or its time, which only a fine table has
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
		add(of(m.Rate(), ", rate", m.RateUnit(), RoleFine))
		add(of(m.Seconds(), ", time of the rate", "s", RoleFine))
	}
	for d := range Derived(NumDerived) {
		add(Variable{Name: d.String(), Label: derived[d].label, Unit: KWh, Role: RoleDerived, Derived: d})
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
		StationFileNumber: "KNMI station", Latitude: "degrees north", Longitude: "degrees east",
		SolarPanels: "PV panels", PanelPower: "Wp per panel",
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

// NameOfLabel returns the meter or derived column that has an English label, and any other text as it is.
func NameOfLabel(label string) string {
	for _, m := range Meters() {
		if strings.EqualFold(m.Label(), label) {
			return m.String()
		}
	}
	for d := range Derived(NumDerived) {
		if strings.EqualFold(derived[d].label, label) {
			return d.String()
		}
	}
	return label
}
