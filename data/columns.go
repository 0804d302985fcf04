package data

import (
	"strings"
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

	// HouseholdCount is the number of homes behind a row of a project table.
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

// ResampledColumns returns the 18 value columns that every resampled and project table has:
// the Diffs of the electricity meters but for the optional ones, then the derived columns.
func ResampledColumns() []string {
	var names []string
	for _, m := range Meters() {
		if m.Unit() == KWh && !m.IsOptional() {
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
	switch name {
	case "index", "level_0", "__index_level_0__", "comparable_to_impute_mask", "diff_avg_sum", "cum_diff_sum":
		return true
	default:
		return false
	}
}

// The columns that an import's quality control adds start with these.
const (
	// FlagsPrefix is for the masks of the tests that each value failed.
	FlagsPrefix = "qc_"
	// RawPrefix is for the values as they were delivered, if any was changed.
	RawPrefix = "raw_"
)

// EstimateRule is the test that flags what a supplier has estimated, or an import has shared out from a day.
const EstimateRule = "ETD estimate"

// EstimateMask is the bit of [EstimateRule] among a column's tests, or 0 if it has none.
func EstimateMask(tests []Test) int64 {
	for _, test := range tests {
		if test.Rule == EstimateRule {
			return test.Mask
		}
	}
	return 0
}

// Test is what one bit of a column of flags stands for.
type Test struct {
	Mask       int64  `json:"mask"`
	Rule       string `json:"rule"`
	Meaning    string `json:"meaning"`
	Assessment string `json:"assessment"`
}

// IsSupplierID reports whether a column has a supplier's own ids, which can lead back to an address.
func IsSupplierID(name string) bool {
	name = strings.ToLower(name)
	return strings.HasSuffix(name, "idleverancier") || name == "huisid" || name == "projectid"
}
