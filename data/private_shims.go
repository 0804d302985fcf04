package data

import (
	"slices"
	"strings"
)

// SHIM: this file has moved to data/internal/private.

// harmlessMetadata has what the ETD's data model marks as not sensitive under the GDPR. That leaves
// out the suppliers' ids, and the use of gas and electricity before a renovation.
var harmlessMetadata = []string{
	ProjectID, HouseholdID, Station, FloorArea, "Compactheid", "Warmtebehoefte", "PrimairFossielGebruik",
	BuildYear, "Renovatiejaar", HouseType, "WoningTypeDetail",
	"WarmteopwekkerType", "WarmteopwekkerCategorie", "Warmteopwekker", "Ventilatiesysteem", "Kookinstallatie",
	"PVJaarbundel", "PVMerk", "PVType", SolarPanels, PanelPower, "EPV",
	// These are from the ETD's workbooks: the roof's shape, the review's verdict and the supplier's own name.
	"PlatOfZadelDak", Include, Supplier,
	// The 2026 line adds the step and the batch.
	"Gegevensfrequentie", "HuisBatchIdBSV", "PartOfHuisIdBSV",
}

// IsHarmlessMetadata reports whether a column of the index is known not to say who lives in a home.
// Any other might, whatever it is called.
func IsHarmlessMetadata(name string) bool {
	return slices.ContainsFunc(harmlessMetadata, func(known string) bool { return strings.EqualFold(known, name) })
}

// summaryColumns are those of the tables that sum the imputation up.
var summaryColumns = []string{
	"column", "diff_col_total", "cum_col_min_max_diff", "deviation", "missing", "imputed", "imputed_na",
	"bitwise_methods", "total_records", "percentage_imputed",
}

// IsModelColumn reports whether a column of a table is one of the ETD's variables, or what an import or a run makes
// of them. Any other came with a delivery, and might say who lives in a home.
func IsModelColumn(name string) bool {
	if IsKey(name) || name == HouseholdCount || name == FlagsPrefix+"time" || slices.Contains(summaryColumns, name) {
		return true
	}
	name = strings.TrimPrefix(strings.TrimPrefix(name, FlagsPrefix), RawPrefix)
	isBound := func(m Meter) bool { return name == m.Columns().HouseholdMax || name == m.Columns().UpperBound }
	isWeather := func(v Variable) bool { return v.Name == name }
	return Describe(name).Role != RoleOther ||
		slices.ContainsFunc(Meters(), isBound) ||
		slices.ContainsFunc(WeatherVariables(), isWeather)
}
