// Package metered decides which homes have the meters to count in the mean of a variable.
//
// The formulas take an absent meter as 0. That is true of a home that lacks the device too, and
// false of one whose device has no meter, which would drag the mean down.
package metered

import (
	"context"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/parallel"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/transform/internal/coverage"
	"github.com/etd-explorer/etd/transform/internal/derive"
)

// Among says for each variable, which is a meter's or a derived one, which of a group's homes count in its mean.
// The homes' rows may be of any table.
func Among(ctx context.Context, homes []*query.Selection, variables ...data.Variable) ([][]bool, error) {
	meters := data.Meters()
	if len(variables) == 1 {
		meters = metersToKnow(variables[0])
	}
	group := make([]equipment, len(homes))
	err := parallel.Each(ctx, len(homes), func(i int) (err error) {
		group[i], err = equipmentOf(homes[i], meters)
		return err
	})
	if err != nil {
		return nil, err
	}

	heatPumps := 0
	for _, own := range group {
		if own.has(data.HeatPump) {
			heatPumps++
		}
	}
	heatPumpsAreUsual := 2*heatPumps >= len(group)

	counts := make([][]bool, len(variables))
	for at, v := range variables {
		counts[at] = make([]bool, len(homes))
		for i, home := range homes {
			// Without a PV meter, a home that exports has no value in the columns that need one.
			isUnknown := v.Role == data.RoleDerived && home.Has(v.Name) && home.AllNull(v.Name)
			counts[at][i] = !isUnknown && group[i].measures(v, heatPumpsAreUsual)
		}
	}
	return counts, nil
}

// Alone reports whether a home that has been assessed has the meters for a variable, whatever its neighbours have.
func Alone(home *coverage.Household, v data.Variable) bool {
	var e equipment
	for m := range home.Meters {
		e.delivered[m] = home.Meters[m].Present
		e.rose[m] = home.Meters[m].Peak > 0
	}
	return e.measures(v, false)
}

// has reports whether the home has a meter. Suppliers fill the column of one that is not there with zeros,
// so one that never rose is absent. But a home may well export nothing, or import in one tariff alone.
func (e equipment) has(m data.Meter) bool {
	switch {
	case m.IsExport():
		return e.delivered[m]
	case m.IsImport():
		return e.delivered[m] && e.anyRose(data.ImportTotal)
	}
	return e.rose[m]
}

func (e equipment) anyRose(d data.Derived) bool {
	return slices.ContainsFunc(derive.Meters(d), func(m data.Meter) bool { return e.rose[m] })
}

func (e equipment) hasAnyOf(d data.Derived) bool { return slices.ContainsFunc(derive.Meters(d), e.has) }

// measures reports whether a home's column is what it says.
func (e equipment) measures(v data.Variable, heatPumpsAreUsual bool) bool {
	if v.Role != data.RoleDerived {
		return e.has(v.Meter)
	}
	exportIsKnown := e.hasAnyOf(data.ExportTotal) || !e.has(data.Solar)
	solarIsKnown := e.has(data.Solar) || !e.anyRose(data.ExportTotal)
	seemsToHaveHeatPump := e.has(data.Booster) || e.has(data.HeatDelivered) || heatPumpsAreUsual && !e.has(data.Gas)
	heatPumpIsKnown := e.has(data.HeatPump) || !seemsToHaveHeatPump
	switch v.Derived {
	case data.HeatPumpTotal:
		return e.has(data.HeatPump)
	case data.BuildingTotal:
		return e.hasAnyOf(data.BuildingTotal) && heatPumpIsKnown
	case data.SelfConsumption:
		return e.has(data.Solar) && e.hasAnyOf(data.ExportTotal)
	case data.NetExchange:
		return e.hasAnyOf(data.ImportTotal) && exportIsKnown
	case data.GrossTotal:
		return e.hasAnyOf(data.ImportTotal) && exportIsKnown && solarIsKnown
	case data.DomesticTotal:
		return e.hasAnyOf(data.ImportTotal) && exportIsKnown && solarIsKnown && heatPumpIsKnown
	default:
		return e.hasAnyOf(v.Derived)
	}
}

// metersToKnow lists those that measures looks at, so that the others need not be read.
func metersToKnow(v data.Variable) []data.Meter {
	switch {
	case v.Role != data.RoleDerived && v.Meter.IsImport():
		return derive.Meters(data.ImportTotal)
	case v.Role != data.RoleDerived:
		return []data.Meter{v.Meter}
	case v.Derived == data.ImportTotal, v.Derived == data.ExportTotal, v.Derived == data.HeatPumpTotal:
		return derive.Meters(v.Derived)
	}
	return data.Meters()
}
