package transform

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/internal/engine"
	"github.com/etd-explorer/etd/transform/internal/settings"
	"github.com/etd-explorer/etd/transform/internal/stage"
)

// Settings are those of the [Options] that decide what the outputs hold: Review, Sample, Limits,
// Meters, Method, Bins, Tables and Layout. The same inputs with the same settings give the same files.
type Settings = settings.Settings

// Options describes a run. With only Folders set, it makes everything.
//
// A setting that is given holds for the aggregate folder from then on; see [Options.Resolve].
type Options struct {
	Folders store.Folders

	// Review is the path of a review workbook, which overrides the index.
	Review string
	// Sample is a condition on the homes' ids and metadata. A run then has only those homes, also in
	// its averages. It needs an aggregate folder that holds no run of all homes.
	Sample string
	// Limits replaces the default limits of some meters.
	Limits data.Limits
	// Meters selects the meters to average and impute. The others keep their
	// original Diffs. The default is all.
	Meters []data.Meter
	// Method fills the gaps. The default is [Analog].
	Method Method
	// Bins are those of the resampled tables. The default is [data.ExactBins].
	Bins data.Bins
	// Tables selects the outputs to write; see [FindTables]. The default is all.
	Tables []data.Table
	// Layout is that of the outputs on disk. The default is [data.SingleFiles].
	Layout data.Layout
	// Defaults forgets the settings that earlier runs were given.
	Defaults bool

	// Clock is that of the stamps, for a mapped folder that does not know its own.
	Clock *data.Clock
	// Zone is where answers tell clock times.
	Zone data.Zone
	// Billing has the rates of the analysis bill, if there are any. SourceCache is the folder
	// that keeps what a service has answered, such as its prices.
	Billing     *Billing
	SourceCache string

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
	// Cluster, if set, has other machines compute the projects. Package cluster has one, Server.
	Cluster Cluster

	// Environment is a name for the run's record.
	Environment string
	// Assertions must hold, or the run replaces nothing.
	Assertions []Assertion
	// Backtest, if set, adds the [BacktestMetrics] to the record. Package backtest has one, Metrics.
	Backtest func(context.Context, Options) (map[string]float64, error)
	// Track, if set, is called with the folders once a run has left its record. Its error fails no run.
	Track func(context.Context, store.Folders) error

	// OnProgress and OnNote, if set, are called from the goroutine that called Run.
	OnProgress func(Progress)
	OnNote     func(Note)

	layers layers
}

// Settings returns those of the options.
func (o Options) Settings() Settings {
	return Settings{
		Review: o.Review,
		Sample: o.Sample,
		Limits: o.Limits,
		Meters: o.Meters,
		Method: o.Method,
		Bins:   o.Bins,
		Tables: o.Tables,
		Layout: o.Layout,
	}
}

// WithSettings returns the options with all their settings replaced.
func (o Options) WithSettings(s Settings) Options {
	o.Review = s.Review
	o.Sample = s.Sample
	o.Limits = s.Limits
	o.Meters = s.Meters
	o.Method = s.Method
	o.Bins = s.Bins
	o.Tables = s.Tables
	o.Layout = s.Layout
	return o
}

// FindTables returns the outputs that some names stand for.
// A name is that of a table or its file, a pattern such as project_*, or all.
func FindTables(names ...string) ([]data.Table, error) { return stage.FindTables(names) }

// maxWorkers is far above any machine's cores. Each worker has buffers of its own.
const maxWorkers = 1024

// Validate reports options that no dataset could be run with.
func (o Options) Validate() error {
	if err := o.Settings().Validate(); err != nil {
		return err
	}
	switch {
	case o.Folders.Aggregate == "":
		return errors.New("no aggregate folder is given")
	case o.Workers < 0 || o.Workers > maxWorkers:
		return fmt.Errorf("the number of workers must be from 1 to %d", maxWorkers)
	case slices.ContainsFunc(o.Stages, func(s Stage) bool { return s < 0 || s >= NumStages }):
		return errors.New("an unknown stage is selected")
	case slices.ContainsFunc(o.Intervals, func(i data.Interval) bool { return i.Step() == 0 }):
		return errors.New("an unknown interval is selected")
	case o.Cluster != nil && !startsUnbroken(settings.Selected(Stages(), o.Stages)):
		return errors.New("a cluster runs the stages from the first on, and skips none")
	}
	return o.Folders.CheckSeparate()
}

func startsUnbroken(stages []Stage) bool { return slices.Equal(stages, Stages()[:len(stages)]) }

// request spells out what resolved options leave empty, and puts the selections in order.
func (o Options) request() engine.Request {
	return engine.Request{
		Folders:   o.Folders,
		Settings:  o.Settings(),
		Stages:    settings.Selected(Stages(), o.Stages),
		Intervals: settings.Selected(data.Intervals(), o.Intervals),
		Workers:   cmp.Or(o.Workers, runtime.GOMAXPROCS(0)),
		Cluster:   o.Cluster,
		Clock:     *o.Clock,
		Rerun:     o.Rerun || o.Force,
		Force:     o.Force,
		Choices:   o.layers.choices,
		Version:   Version(),
	}
}
