package query

import (
	"slices"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
)

// Mapped stands for the home tables of the mapped folder.
const Mapped data.Table = "mapped"

// HouseholdTables lists the tables with a series per home, in the pipeline's order.
func HouseholdTables() []data.Table {
	tables := []data.Table{Mapped, data.Default, data.Imputed, data.Calculated}
	for _, interval := range data.Intervals() {
		tables = append(tables, interval.Households())
	}
	return tables
}

// ProjectTables lists the tables with a series per project, in the pipeline's order.
func ProjectTables() []data.Table {
	tables := []data.Table{data.Averages, data.AggregatedDiff}
	for _, interval := range data.Intervals() {
		tables = append(tables, interval.Projects())
	}
	return tables
}

// AllTables lists the tables with a series, then those without time, and the fine data.
func AllTables() []data.Table {
	timeless := []data.Table{data.MaxBounds, data.GapStats, data.HouseholdSummary, data.ProjectSummary}
	return slices.Concat(HouseholdTables(), ProjectTables(), timeless, []data.Table{Fine})
}

// ParseTable finds a table by name, with or without ".parquet".
func ParseTable(name string) (data.Table, error) {
	var names []string
	for _, table := range AllTables() {
		names = append(names, string(table))
	}
	found, err := data.Resolve(strings.TrimSuffix(name, ".parquet"), names)
	return data.Table(found), err
}

// IsProjectTable reports whether a table has projects, and not homes.
func IsProjectTable(table data.Table) bool {
	return table == data.ProjectSummary || slices.Contains(projectTables, table)
}

// projectTables spares making the list for each home.
var projectTables = ProjectTables()

// idOf is the id by which a table knows a unit.
func idOf(table data.Table, unit store.Unit) int64 {
	if IsProjectTable(table) {
		return unit.Project
	}
	return unit.Household
}

// IntervalOf returns the interval of a resampled table.
func IntervalOf(table data.Table) (data.Interval, bool) {
	for _, interval := range data.Intervals() {
		if table == interval.Households() || table == interval.Projects() {
			return interval, true
		}
	}
	return "", false
}

// IntervalOffset is the time from the label of a resampled row to its start. Only
// etdtransform's 5-minute tables have one to speak of: their labels are the ends of the steps.
func IntervalOffset(length time.Duration, bins data.Bins) time.Duration {
	return bins.Lag(length) - length
}
