package metered

import (
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// equipment says which meters a home delivered, and which of those ever rose.
type equipment struct{ delivered, rose [data.NumMeters]bool }

// equipmentOf finds out which of some meters a home has. It reads only those of which the footer leaves doubt.
func equipmentOf(home *query.Selection, meters []data.Meter) (equipment, error) {
	var e equipment
	var doubtful []data.Meter
	for _, m := range meters {
		readings, diffs := deliveredColumns(home, m)
		switch {
		// The footers of a run's outputs can be trusted. A delivered table may have NaN for null.
		case home.Has(m.Columns().Original) && home.SurelyPositive(m.Columns().OldDiff):
			e.delivered[m] = true
			e.rose[m] = true
		case !home.AllNull(readings) || !home.AllNull(diffs):
			doubtful = append(doubtful, m)
		}
	}
	if len(doubtful) == 0 {
		return e, nil
	}

	table, err := home.Open()
	if err != nil {
		return e, err
	}
	defer table.Close()
	var readingsMemory, diffsMemory store.Column
	for _, m := range doubtful {
		readingsName, diffsName := deliveredColumns(home, m)
		readings, err := table.ReadSeries(readingsName, &readingsMemory)
		if err != nil {
			return e, err
		}
		diffs, err := table.ReadSeries(diffsName, &diffsMemory)
		if err != nil {
			return e, err
		}
		e.delivered[m] = !impute.Absent(readings, diffs)
		e.rose[m] = impute.Rose(readings, diffs)
	}
	return e, nil
}

// deliveredColumns names those of a table that come nearest to what a meter delivered.
func deliveredColumns(home *query.Selection, m data.Meter) (readings, diffs string) {
	firstOf := func(names ...string) string { return names[max(slices.IndexFunc(names, home.Has), 0)] }
	return firstOf(m.Columns().Original, m.String()), firstOf(m.Columns().OldDiff, m.Diff(), m.CalculatedDiff())
}
