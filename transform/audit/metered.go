package audit

import (
	"context"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/parallel"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/internal/derive"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// equipment says which meters a home delivered, and which of those ever rose.
type equipment struct{ delivered, rose [data.NumMeters]bool }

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

// measures reports whether a home's column is what it says. The formulas take
// an absent meter as 0, which is true only if the home lacks the device too.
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

// metersToKnow lists those that measures looks at.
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

// Metered says for each of a group's homes whether it has the meters to count
// in a mean of a variable, which is a meter's or a derived one.
func Metered(ctx context.Context, v data.Variable, homes []*query.Selection) ([]bool, error) {
	group := make([]equipment, len(homes))
	err := parallel.Each(ctx, len(homes), func(i int) (err error) {
		group[i], err = equipmentOf(homes[i], metersToKnow(v))
		return err
	})
	metered := meteredAmong(v, group)
	for i, home := range homes {
		// Without a PV meter, a home that exports has no value in the columns that need one.
		if v.Role == data.RoleDerived && home.Has(v.Name) && home.AllNull(v.Name) {
			metered[i] = false
		}
	}
	return metered, err
}

func meteredAmong(v data.Variable, group []equipment) []bool {
	heatPumps := 0
	for _, e := range group {
		if e.has(data.HeatPump) {
			heatPumps++
		}
	}
	metered := make([]bool, len(group))
	for i, e := range group {
		metered[i] = e.measures(v, 2*heatPumps >= len(group))
	}
	return metered
}

// equipmentOf finds out which of some meters a home's rows of any table have.
func equipmentOf(home *query.Selection, meters []data.Meter) (e equipment, err error) {
	firstOf := func(names ...string) string { return names[max(slices.IndexFunc(names, home.Has), 0)] }
	var frame *store.Frame
	var readings, diffs store.Column
	for _, m := range meters {
		readingsName := firstOf(m.Original(), m.String())
		diffsName := firstOf(m.OldDiff(), m.Diff(), m.CalculatedDiff())
		// The footers of a run's outputs can be trusted. A delivered table may have NaN for null.
		if home.Has(m.Original()) && home.SurelyPositive(m.OldDiff()) {
			e.delivered[m] = true
			e.rose[m] = true
			continue
		}
		if home.AllNull(readingsName) && home.AllNull(diffsName) {
			continue
		}
		if frame == nil {
			if frame, err = home.Open(); err != nil {
				return e, err
			}
			defer frame.Close()
		}
		if _, err = frame.ReadSeries(readingsName, &readings); err != nil {
			return e, err
		}
		if _, err = frame.ReadSeries(diffsName, &diffs); err != nil {
			return e, err
		}
		e.delivered[m] = !impute.Absent(readings.Floats(), diffs.Floats())
		e.rose[m] = everRose(readings.Floats(), diffs.Floats())
	}
	return e, nil
}

func everRose(readings, diffs []float64) bool {
	previous := data.Null()
	for _, reading := range readings {
		if reading > previous {
			return true
		}
		if !data.IsNull(reading) {
			previous = reading
		}
	}
	return data.AnyPositive(diffs)
}
