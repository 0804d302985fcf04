// Package private tells the columns that may be exported unasked from those that might say who lives in a home.
package private

import (
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
)

// harmlessMetadata has what the ETD's data model marks as not sensitive under the GDPR. That leaves
// out the suppliers' ids, and the use of gas and electricity before a renovation.
var harmlessMetadata = []string{
	data.ProjectID, data.HouseholdID, data.Station, data.FloorArea,
	"Compactheid", "Warmtebehoefte", "PrimairFossielGebruik",
	data.BuildYear, "Renovatiejaar", data.HouseType, "WoningTypeDetail",
	"WarmteopwekkerType", "WarmteopwekkerCategorie", "Warmteopwekker", "Ventilatiesysteem", "Kookinstallatie",
	"PVJaarbundel", "PVMerk", "PVType", data.SolarPanels, data.PanelPower, "EPV",
	// These are from the ETD's workbooks: the roof's shape, the review's verdict and the supplier's own name.
	"PlatOfZadelDak", data.Include, data.Supplier,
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
	if data.IsKey(name) || name == data.HouseholdCount || name == data.FlagsPrefix+"time" ||
		slices.Contains(summaryColumns, name) {
		return true
	}
	name = strings.TrimPrefix(strings.TrimPrefix(name, data.FlagsPrefix), data.RawPrefix)
	isBound := func(m data.Meter) bool {
		return name == m.Columns().HouseholdMax || name == m.Columns().UpperBound
	}
	isWeather := func(v data.Variable) bool { return v.Name == name }
	return data.Describe(name).Role != data.RoleOther ||
		slices.ContainsFunc(data.Meters(), isBound) ||
		slices.ContainsFunc(data.WeatherVariables(), isWeather)
}
