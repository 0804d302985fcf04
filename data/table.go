package data

import (
	"fmt"
	"time"
)

// Table is the name of a file in the aggregate folder, without ".parquet".
type Table string

// The tables that do not depend on an [Interval].
const (
	Default          Table = "household_default"
	MaxBounds        Table = "household_diff_max_bounds"
	Averages         Table = "avg_diffs"
	Imputed          Table = "household_imputed"
	AggregatedDiff   Table = "household_aggregated_diff"
	GapStats         Table = "impute_gap_stats"
	HouseholdSummary Table = "impute_summary_household"
	ProjectSummary   Table = "impute_summary_project"
	Calculated       Table = "household_calculated"
)

// File is the table's file name.
func (t Table) File() string { return string(t) + ".parquet" }

// Interval is a length of time that homes are resampled to, as the names of their tables spell it.
type Interval string

var intervalSteps = map[Interval]time.Duration{
	"5min": BaseStep, "15min": 15 * time.Minute, "60min": time.Hour, "6h": 6 * time.Hour, "24h": Day,
}

// Intervals returns all intervals, shortest first.
func Intervals() []Interval { return []Interval{"5min", "15min", "60min", "6h", "24h"} }

// ParseInterval finds an interval by any spelling of its length, so 1h gives 60min and "1 day" gives 24h.
func ParseInterval(text string) (Interval, error) {
	step, _ := ParseDuration(text) // What is no length is no interval either.
	for _, interval := range Intervals() {
		if interval.Step() == step {
			return interval, nil
		}
	}
	return "", fmt.Errorf("%q is not an interval; the intervals are 5min, 15min, 60min, 6h and 24h", text)
}

// UnmarshalText is [ParseInterval].
func (i *Interval) UnmarshalText(name []byte) (err error) {
	*i, err = ParseInterval(string(name))
	return err
}

// Step is the interval's length.
func (i Interval) Step() time.Duration { return intervalSteps[i] }

// Households is the table with each home at this interval.
func (i Interval) Households() Table { return Table("household_" + i) }

// Projects is the table with each project's mean at this interval.
func (i Interval) Projects() Table { return Table("project_" + i) }
