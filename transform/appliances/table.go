package appliances

import (
	"context"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/transform/internal/correct"
	"github.com/etd-explorer/etd/transform/internal/derive"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// device is a meter that household use leaves out or adds: PV, a battery, a heat pump and the like.
type device struct {
	meter data.Meter
	// sign is 1 if it feeds the home, and -1 if it draws.
	sign float64
	// kW is its mean in each row of the home's table, and fine is nil unless it is known more finely.
	kW      []float64
	fine    *source
	spoiled []bool
}

func rose(kW []float64) bool { return impute.Rose(nil, kW) }

// readTable reads the home's table as it was delivered, which is how its fine data is too.
func (m *meters) readTable(a *audit.Audit, id int64) error {
	table, err := a.Select(query.Mapped, id)
	if err != nil {
		return err
	}
	m.rows = data.Grid{Start: table.Grid.At(-1), Step: table.Grid.Step, Len: table.Grid.Len}
	m.spoiled = make([]bool, m.rows.Len)
	var imports, exports [][]float64
	signs := derive.Signs(data.DomesticTotal)
	for _, meter := range derive.Meters(data.DomesticTotal) {
		kW, err := powerOf(table, meter)
		if err != nil {
			return err
		}
		d := &device{meter: meter, sign: signs[meter], kW: kW, spoiled: make([]bool, m.rows.Len)}
		switch {
		case meter == data.Solar:
			if !rose(kW) {
				d.kW = nil // suppliers deliver zeros for a meter that is not there
			}
			m.devices = slices.Insert(m.devices, 0, d)
		case !rose(kW):
		case meter.IsImport():
			imports = append(imports, kW)
		case meter.IsExport():
			exports = append(exports, kW)
		default:
			m.devices = append(m.devices, d)
		}
	}
	// What feeds the home comes first, so that what draws can be held against all that the home had.
	slices.SortStableFunc(m.devices, func(a, b *device) int { return int(b.sign - a.sign) })
	m.surplus = surplusOf(imports, exports, m.rows)
	m.sunny = sunnyRows(m.surplus, m.rows.Step)
	return nil
}

// powerOf returns a meter's kW in each row. It is nil for a meter that the home lacks.
func powerOf(table *query.Selection, m data.Meter) ([]float64, error) {
	if table.AllNull(m.String()) && table.AllNull(m.Diff()) {
		return nil, nil
	}
	readings, err := table.Series(m.String())
	if err != nil {
		return nil, err
	}
	diffs, err := table.Series(m.Diff())
	if err != nil {
		return nil, err
	}
	hours := table.Grid.Step.Hours()
	kW := data.Nulls(len(diffs))
	last := 0 // the row of the last reading
	for row := 1; row < len(kW); row++ {
		if diffs[row] >= 0 {
			kW[row] = diffs[row] / hours
		}
		if data.IsNull(readings[row]) {
			continue
		}
		// A gap hides nothing if the meter rose no more than an idle device makes it, in an hour at most.
		rows := row - last
		kWh := readings[row] - readings[last]
		mean := kWh / (float64(rows) * hours)
		if data.IsNull(kW[row]) && kWh >= 0 && (rows == 1 || kWh <= idleKW*min(float64(rows)*hours, 1)) {
			data.Fill(kW[last+1:row+1], mean)
		}
		last = row
	}
	return kW, nil
}

// markFaults marks the rows in which a meter cannot be believed as it was delivered.
func (m *meters) markFaults(ctx context.Context, a *audit.Audit, id int64) error {
	home, _ := a.Household(id)
	for _, c := range home.Corrections {
		if changesPower(c) {
			m.spoil(c.Period, c.IsAbout)
		}
	}
	findings, err := a.Findings(ctx)
	for _, f := range findings {
		if !slices.Contains(f.Homes, id) {
			continue
		}
		period := correct.AsDelivered(data.Correction{Period: f.Period}, home.Corrections).Period
		stands := f.State == transform.Open || f.State == transform.Repaired
		switch {
		case f.Kind == data.Coarse:
			m.forgetTable(period, f.IsAbout)
		case stands && f.Kind.SpoilsAmounts() && f.Kind != data.Duplicate: // a copy's cycles are still those of a home
			m.spoil(period, f.IsAbout)
		}
	}
	return err
}

// changesPower reports a correction after which the meters add up to another power than was delivered.
func changesPower(c data.Correction) bool {
	switch c.Verb {
	case data.Swap:
		return !slices.Equal(c.Meters, data.TariffPairs())
	case data.Shift:
		return len(c.Meters) > 0 // that of a whole home only moves its cycles
	}
	return c.Verb == data.Blank || c.Verb == data.LeaveOut || c.Verb == data.Scale
}

// rowsOf takes a period of the table's stamps, which close their rows.
func (m *meters) rowsOf(period data.Period) (from, to int) {
	return period.Rows(data.Grid{Start: m.rows.At(1), Step: m.rows.Step, Len: m.rows.Len})
}

func (m *meters) spoil(period data.Period, isAbout func(data.Meter) bool) {
	from, to := m.rowsOf(period)
	if slices.ContainsFunc(derive.Meters(data.NetExchange), isAbout) {
		data.Fill(m.spoiled[from:to], true)
	}
	for _, d := range m.devices {
		if isAbout(d.meter) {
			data.Fill(d.spoiled[from:to], true)
		}
	}
}

// forgetTable is for a meter that passes its use on in lumps, so that its rows do not say when the device ran.
func (m *meters) forgetTable(period data.Period, isAbout func(data.Meter) bool) {
	from, to := m.rowsOf(period)
	for _, d := range m.devices {
		if isAbout(d.meter) && d.kW != nil {
			data.Fill(d.kW[from:to], data.Null())
		}
	}
}
