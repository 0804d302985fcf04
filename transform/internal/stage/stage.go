// Package stage names the six steps of the pipeline, with the tables that each writes and reads.
package stage

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
)

// Stage is one step of the pipeline.
type Stage int

// The stages, in order.
const (
	Combine Stage = iota
	Average
	Impute
	Calculate
	Resample
	Aggregate

	Count = 6
)

var names = []string{"combine", "average", "impute", "calculate", "resample", "aggregate"}

// All returns the stages in order.
func All() []Stage { return Range(Combine, Aggregate) }

// Range returns the stages from first to last.
func Range(first, last Stage) (stages []Stage) {
	for s := first; s <= last; s++ {
		stages = append(stages, s)
	}
	return stages
}

func (s Stage) String() string { return names[s] }

// MarshalText stores a stage by name.
func (s Stage) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText finds a stage by name, in any letter case.
func (s *Stage) UnmarshalText(name []byte) error {
	at := slices.Index(names, strings.ToLower(strings.TrimSpace(string(name))))
	if at < 0 {
		return fmt.Errorf("%q is not a stage; the stages are %s", name, strings.Join(names, ", "))
	}
	*s = Stage(at)
	return nil
}

// Tables returns what a stage writes for some intervals.
func (s Stage) Tables(intervals []data.Interval) (tables []data.Table) {
	switch s {
	case Combine:
		return []data.Table{data.Default}
	case Average:
		return []data.Table{data.MaxBounds, data.Averages}
	case Impute:
		return []data.Table{data.Imputed, data.AggregatedDiff, data.GapStats, data.HouseholdSummary, data.ProjectSummary}
	case Calculate:
		return []data.Table{data.Calculated}
	case Resample:
		for _, interval := range intervals {
			tables = append(tables, interval.Households())
		}
	case Aggregate:
		for _, interval := range intervals {
			tables = append(tables, interval.Projects())
		}
	}
	return tables
}

// AllTables returns every output, in the order of the stages.
func AllTables() (tables []data.Table) {
	for _, s := range All() {
		tables = append(tables, s.Tables(data.Intervals())...)
	}
	return tables
}

// FindTables returns the outputs that some names stand for, in the order of the stages.
// A name is that of a table or its file, a pattern such as project_*, or all.
func FindTables(names []string) ([]data.Table, error) {
	isNamed := map[data.Table]bool{}
	for _, name := range names {
		pattern := strings.TrimSuffix(strings.ToLower(strings.TrimSpace(name)), ".parquet")
		found := false
		for _, table := range AllTables() {
			matches, _ := path.Match(pattern, string(table)) // a bad pattern matches nothing
			if matches || pattern == "all" {
				isNamed[table] = true
				found = true
			}
		}
		if !found {
			return nil, fmt.Errorf("no such output: %w", data.Unknown(name, data.Texts(AllTables())))
		}
	}
	return slices.DeleteFunc(AllTables(), func(table data.Table) bool { return !isNamed[table] }), nil
}

// Of returns the stage that writes a table. A home's table in the mapped folder counts as the first stage's.
func Of(table data.Table) Stage {
	for _, s := range All() {
		if slices.Contains(s.Tables(data.Intervals()), table) {
			return s
		}
	}
	return Combine
}

// Sources returns the outputs that an output is made from.
func Sources(table data.Table) []data.Table {
	switch Of(table) {
	case Average:
		return []data.Table{data.Default}
	case Impute:
		return []data.Table{data.Default, data.Averages}
	case Calculate:
		return []data.Table{data.Imputed}
	case Resample:
		return []data.Table{data.Calculated}
	case Aggregate:
		intervals := data.Intervals()
		at := slices.IndexFunc(intervals, func(i data.Interval) bool { return i.Projects() == table })
		return []data.Table{intervals[at].Households()}
	}
	return nil
}
