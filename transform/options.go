// Package transform runs the ETD pipeline: it turns a mapped folder, with a
// table of readings per household, into the 19 files of an aggregate folder.
//
// [Run] takes one household at a time and spreads its columns over all cores,
// so memory does not depend on the number of households, nor results on the
// number of workers. Stages that run together share one pass over the data.
package transform

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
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

	NumStages = 6
)

var stageNames = []string{"combine", "average", "impute", "calculate", "resample", "aggregate"}

func (s Stage) String() string { return stageNames[s] }

// Stages returns all stages in order.
func Stages() []Stage { return []Stage{Combine, Average, Impute, Calculate, Resample, Aggregate} }

// ParseStage finds a stage by name, in any letter case.
func ParseStage(name string) (Stage, error) {
	if i := slices.Index(stageNames, strings.ToLower(strings.TrimSpace(name))); i >= 0 {
		return Stage(i), nil
	}
	return 0, fmt.Errorf("%q is not a stage; the stages are %s", name, strings.Join(stageNames, ", "))
}

// MarshalText stores a stage by name.
func (s Stage) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText is [ParseStage].
func (s *Stage) UnmarshalText(name []byte) (err error) {
	*s, err = ParseStage(string(name))
	return err
}

// Tables returns what a stage writes for some intervals.
func (s Stage) Tables(intervals []data.Interval) []data.Table {
	tables := map[Stage][]data.Table{
		Combine:   {data.Default},
		Average:   {data.MaxBounds, data.Averages},
		Impute:    {data.Imputed, data.AggregatedDiff, data.GapStats, data.HouseholdSummary, data.ProjectSummary},
		Calculate: {data.Calculated},
	}
	for _, interval := range intervals {
		tables[Resample] = append(tables[Resample], interval.Households())
		tables[Aggregate] = append(tables[Aggregate], interval.Projects())
	}
	return tables[s]
}

// Method is how gaps are filled.
type Method string

const (
	// ETD is the published method, which shapes a gap like the project's average.
	ETD Method = "etd"
	// Analog borrows from the home's own history, and keeps its peaks.
	Analog Method = "analog"
)

// ParseMethod finds a method by name, in any letter case.
func ParseMethod(name string) (Method, error) {
	method := Method(strings.ToLower(strings.TrimSpace(name)))
	if method != ETD && method != Analog {
		return "", fmt.Errorf("%q is not a method; the methods are %s and %s", name, ETD, Analog)
	}
	return method, nil
}

// UnmarshalText is [ParseMethod].
func (m *Method) UnmarshalText(name []byte) (err error) {
	*m, err = ParseMethod(string(name))
	return err
}

// Options describes a run. With only Folders set, it makes everything.
//
// The settings are Review, Limits, Meters, Method and Bins. One that is given
// holds for the aggregate folder from then on; see [Options.Resolve].
type Options struct {
	Folders store.Folders
	// Review is the path of a review workbook, which overrides the index.
	Review string
	// Limits replaces the default limits of some meters.
	Limits data.Limits
	// Meters selects the meters to average and impute. The others keep their
	// original Diffs. The default is all.
	Meters []data.Meter
	// Method fills the gaps. The default is [Analog].
	Method Method
	// Bins are those of the resampled tables. The default is [data.ExactBins].
	Bins data.Bins
	// Defaults forgets the settings that earlier runs were given.
	Defaults bool
	// Clock is that of the stamps, for a mapped folder that does not know its own.
	Clock *data.Clock
	// Zone is where answers tell clock times.
	Zone data.Zone
	// Stages to run. One whose predecessor is not among them reads that stage's files. Empty means all.
	Stages []Stage
	// Intervals to resample and aggregate to. Empty means all.
	Intervals []data.Interval
	// Rerun computes everything again, also what is up to date.
	Rerun bool
	// Force is Rerun, and also lets a selection of meters replace the outputs of a fuller run.
	Force bool
	// Workers is the number of goroutines that compute. Zero means one per core.
	Workers int

	// Environment is a name for the run's record.
	Environment string
	// Assertions must hold, or the run replaces nothing.
	Assertions []Assertion
	// Backtest, if set, adds the [BacktestMetrics] to the record. Package backtest has one, Metrics.
	Backtest func(context.Context, Options) (map[string]float64, error)

	// OnProgress and OnNote, if set, are called from the goroutine that called Run.
	OnProgress func(Progress)
	OnNote     func(Note)

	layers layers
}

const maxWorkers = 1024

// Validate reports options that no dataset could be run with.
func (o Options) Validate() error {
	outOfRange := func(m data.Meter) bool { return m < 0 || m >= data.NumMeters }
	for m, limit := range o.Limits {
		if outOfRange(m) {
			return errors.New("a limit is for an unknown meter")
		}
		if limit <= 0 || math.IsNaN(limit) || math.IsInf(limit, 0) {
			return fmt.Errorf("the limit of %v must be a number above 0", m)
		}
	}
	switch {
	case o.Folders.Aggregate == "":
		return errors.New("no aggregate folder is given")
	case o.Method != "" && o.Method != ETD && o.Method != Analog:
		return errors.New("an unknown method is selected")
	case o.Bins != "" && o.Bins != data.ExactBins && o.Bins != data.FloorBins:
		return errors.New("unknown bins are selected")
	case o.Workers < 0 || o.Workers > maxWorkers:
		return fmt.Errorf("the number of workers must be from 1 to %d", maxWorkers)
	case slices.ContainsFunc(o.Meters, outOfRange):
		return errors.New("an unknown meter is selected")
	case slices.ContainsFunc(o.Stages, func(s Stage) bool { return s < 0 || s >= NumStages }):
		return errors.New("an unknown stage is selected")
	case slices.ContainsFunc(o.Intervals, func(i data.Interval) bool { return i.Step() == 0 }):
		return errors.New("an unknown interval is selected")
	}
	return o.Folders.CheckSeparate()
}

// withDefaults spells out what resolved options leave empty, and orders the selections.
func (o Options) withDefaults() Options {
	o.Stages = selected(Stages(), o.Stages)
	o.Intervals = selected(data.Intervals(), o.Intervals)
	o.Meters = selected(data.Meters(), o.Meters)
	o.Rerun = o.Rerun || o.Force
	o.Workers = cmp.Or(o.Workers, runtime.GOMAXPROCS(0))
	return o
}

func selected[T comparable](all, chosen []T) []T {
	return slices.DeleteFunc(all, func(v T) bool { return len(chosen) > 0 && !slices.Contains(chosen, v) })
}
