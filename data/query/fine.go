package query

import (
	"errors"
	"os"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/cache"
	"github.com/etd-explorer/etd/data/store"
)

// Fine stands for the mapped folder's tables of values that are under five minutes apart.
// A [Scan] of it visits a day of a home at a time. It has no grid, so [Dataset.SelectFine] takes the place of Select.
const Fine data.Table = "fine"

var (
	errNoFine  = errors.New("no home has fine data, which an import keeps of values that are under 5 minutes apart")
	errOffGrid = errors.New("the table fine has no steps; 'etd export' reads it")
)

func (d *Dataset) hasFine() bool {
	return d.Index != nil && slices.ContainsFunc(d.Index.Households, func(h data.Household) bool {
		_, err := os.Stat(d.Folders.FinePath(h.ID))
		return err == nil
	})
}

// fineUnits has a unit for each day of each home, so that a period reads only its own days.
func (d *Dataset) fineUnits() (units []store.Unit, err error) {
	for _, h := range d.Index.Households {
		table, err := d.Folders.OpenFine(h.ID)
		if err != nil {
			return nil, err
		}
		for _, day := range table.Days {
			units = append(units, store.Unit{Project: h.Project, Household: h.ID, Rows: day.Rows})
		}
	}
	return units, nil
}

// FineSelection reads one variable of a home from its fine table. It holds no values itself.
type FineSelection struct {
	// Unit is that of its values: kW for electricity, an amount per hour for another meter, or a sensor's own.
	Unit string

	days []store.FineDay
	// sums are the ways to add the variable up from the table's. The first that has a value counts.
	sums [][]string
}

// SelectFine finds a sensor, a meter's Diff, or the total of import or export in a home's fine table.
// It reports false if the table does not have it.
func (d *Dataset) SelectFine(id int64, variable string) (selection FineSelection, found bool, err error) {
	table, err := d.fineTable(id)
	if err != nil || len(table.Days) == 0 {
		return selection, false, err
	}
	v := data.Describe(variable)
	selection = FineSelection{Unit: v.Unit, days: table.Days}
	var sums [][]data.Meter
	switch {
	case v.Role == data.RoleDiff:
		sums = [][]data.Meter{{v.Meter}}
	case v.Name == data.ImportTotal.String():
		sums, err = d.registersOf(id, data.ImportHigh, data.ImportLow, data.ImportSingle)
	case v.Name == data.ExportTotal.String():
		sums, err = d.registersOf(id, data.ExportHigh, data.ExportLow, data.ExportSingle)
	case !v.OfMeter() && slices.Contains(table.Variables, variable):
		selection.sums = [][]string{{variable}}
	}
	for _, meters := range sums {
		if names := fineVariables(table, meters); names != nil {
			selection.sums = append(selection.sums, names)
			selection.Unit = meters[0].RateUnit()
		}
	}
	return selection, selection.sums != nil, err
}

func (d *Dataset) fineTable(id int64) (store.FineTable, error) {
	if d.Index == nil {
		return store.FineTable{}, nil
	}
	return cache.Get(d.Cache, selectionKey{table: Fine, id: id}, func() (store.FineTable, int, error) {
		const bytesPerChunk = 200 // in the footer
		table, err := d.Folders.OpenFine(id)
		return table, bytesPerChunk * len(table.Days) * (len(table.Variables) + 1), err
	})
}

// registersOf lists the ways in which a home's meters add up to all that goes in one direction.
func (d *Dataset) registersOf(id int64, high, low, single data.Meter) ([][]data.Meter, error) {
	rows, err := d.Folders.MappedRows(id)
	if err != nil {
		return nil, err
	}
	// An import gives each meter readings, and even an absent one a first Diff of 0.
	isAbsent := func(m data.Meter) bool { return rows.AllNull(m.String()) }
	tariffs := slices.DeleteFunc([]data.Meter{high, low}, isAbsent)
	if len(tariffs) == 1 && !isAbsent(single) {
		return [][]data.Meter{{single}}, nil
	}
	return [][]data.Meter{tariffs, {single}}, nil
}

// fineVariables returns the rate or else the readings of each meter, or nil unless the table has them all.
func fineVariables(table store.FineTable, meters []data.Meter) (names []string) {
	for _, m := range meters {
		switch {
		case slices.Contains(table.Variables, m.Rate()):
			names = append(names, m.Rate())
		case slices.Contains(table.Variables, m.String()):
			names = append(names, m.String())
		default:
			return nil
		}
	}
	return names
}

// IsOfReadings reports a rate that is worked out from readings, and so is no finer than their last digit.
func (s FineSelection) IsOfReadings() bool {
	return data.Describe(s.sums[0][0]).Role == data.RoleReading
}

// Days lists the midnights that begin the days on which the variable has values.
func (s FineSelection) Days() (starts []data.Stamp) {
	names := slices.Concat(s.sums...)
	for _, day := range s.days {
		if slices.ContainsFunc(names, func(name string) bool { return !day.AllNull(name) }) {
			starts = append(starts, day.Start)
		}
	}
	return starts
}

// Columns are those of the table that the variable comes from.
func (s FineSelection) Columns() []string { return store.FineColumns(slices.Concat(s.sums...)...) }
