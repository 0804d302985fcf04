package main

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/dataset"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/analysis"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/transform/pipeline"
)

// access is what a command may do to the workspace.
type access int

const (
	// The zero value lets it note which homes the numbers in decisions and reviews stand for.
	_ access = iota
	// readsOnly is for a command that promises to write nothing there.
	readsOnly
	// runsPipeline also lets it write outputs.
	runsPipeline
)

// datasetFlags are those of every command that reads a dataset.
type datasetFlags struct {
	workspaceFlags
	access access
	// given is what the flags say, and nothing else. The two lists are added by parse.
	given          transform.Options
	limits, meters []string
}

// register adds the flags that choose a dataset, and all its settings.
func (f *datasetFlags) register(command *cobra.Command) {
	f.registerFolders(command)
	f.registerMeters(command)
	f.registerMethod(command)
}

// registerFolders adds the flags that say where the dataset is, and who is in it.
func (f *datasetFlags) registerFolders(command *cobra.Command) {
	addMapped(command, &f.given.Folders.Mapped)
	addAggregate(command, &f.given.Folders.Aggregate)
	addEnv(command, &f.given.Environment)
	f.workspaceFlags.register(command)
	flags := command.Flags()
	flags.StringVar(&f.given.Review, "review", "", "a review, an .xlsx or .csv `FILE`, that overrides the index")
	flags.BoolVar(&f.given.Defaults, "defaults", false, "forget the settings that earlier runs were given")
}

func (f *datasetFlags) registerMeters(command *cobra.Command) {
	flags := command.Flags()
	const limitUsage = "the most that a meter can rise in 5 minutes, as `METER=VALUE`; may be repeated"
	flags.StringArrayVar(&f.limits, "limit", nil, limitUsage)
	flags.StringSliceVar(&f.meters, "meters", nil, "average and impute only these `METERS` (default all)")
	if flags.Lookup("columns") == nil { // on export, that picks what to write
		alsoAnswerTo(command, "columns", "meters")
	}
}

func (f *datasetFlags) registerMethod(command *cobra.Command) {
	const (
		methodUsage = "fill gaps by this `METHOD`: analog (the default), or etd, the published one"
		binsUsage   = "resample into these `BINS`: exact (the default), or floor, as the published tables"
	)
	command.Flags().Var(parsed(&f.given.Method, unmarshal[transform.Method]), "method", methodUsage)
	command.Flags().Var(parsed(&f.given.Bins, unmarshal[data.Bins]), "bins", binsUsage)
}

func (f *datasetFlags) registerStations(command *cobra.Command) {
	const usage = "an .xlsx or .csv `FILE` with each project's weather station and other metadata"
	command.Flags().StringVar(&f.given.Folders.Stations, "stations", "", usage)
}

// registerWeather adds all that it takes to join the weather to the homes.
func (f *datasetFlags) registerWeather(command *cobra.Command) {
	const usage = "the `FOLDER` with KNMI's hourly files (default DIR/weather)"
	command.Flags().StringVar(&f.given.Folders.Weather, "weather", "", usage)
	f.registerStations(command)
	addClock(command, &f.given.Clock)
}

func (f *datasetFlags) registerZone(command *cobra.Command) {
	const usage = "the time `ZONE` in which times are shown (default " + analysis.DefaultZone + ")"
	command.Flags().Var(parsed(&f.given.Zone, data.ParseZone), "zone", usage)
}

// parseLimits reads texts such as "Gasgebruik=2.5".
func parseLimits(texts []string) (data.Limits, error) {
	var limits data.Limits
	for _, text := range texts {
		name, number, _ := strings.Cut(text, "=")
		meter, err := data.ParseMeter(name)
		if err != nil {
			return nil, fmt.Errorf("--limit: %w", err)
		}
		limit, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
		if err != nil {
			return nil, fmt.Errorf("--limit: %q needs a number with a decimal point, as in %v=2.5", text, meter)
		}
		limits = limits.With(data.Limits{meter: limit})
	}
	// A limit that cannot be one is wrong use, whatever the workspace has.
	if err := (transform.Options{Folders: store.Workspace(""), Limits: limits}).Validate(); err != nil {
		return nil, err
	}
	return limits, nil
}

func (f *datasetFlags) parse() (err error) {
	f.given.Meters, err = parseList("meters", f.meters, data.ParseMeter)
	if err != nil {
		return err
	}
	f.given.Limits, err = parseLimits(f.limits)
	return err
}

// resolve lays the flags over the pipeline file and the earlier runs of a workspace, which need not be there yet.
func (f *datasetFlags) resolve(dir []string) (ws pipeline.Workspace, err error) {
	if err := f.parse(); err != nil {
		return ws, err
	}
	if err := f.load(dir); err != nil {
		return ws, err
	}
	ws = pipeline.Workspace{File: f.file, Given: f.given}
	ws.Options, err = f.file.Resolve(f.given)
	if err != nil && ws.Options.Validate() != nil {
		return ws, err // the environment or the folders were named wrongly
	}
	if err != nil {
		return ws, failed(err)
	}

	if f.access == runsPipeline {
		if err := ws.CheckAggregate(); err != nil {
			return ws, err
		}
	}
	if f.access != readsOnly && ws.Options.Folders.HasIndex() {
		_ = dataset.Record(ws.Options.Folders, ws.Options.Review) // reading the index reports what is wrong with these
	}
	return ws, nil
}

// options is resolve for a command that needs the workspace to be there.
// It also refuses to write out, which may be empty, over a file that belongs to a workspace.
func (f *datasetFlags) options(dir []string, out string) (transform.Options, error) {
	ws, err := f.resolve(dir)
	switch {
	case err != nil:
	case len(dir) > 0 && !store.IsFolder(dir[0]):
		err = failed(fmt.Errorf("there is no folder %s", dir[0]))
	case isFile(out):
		err = ws.CheckOut(out)
	}
	return ws.Options, err
}

// open opens the dataset that options gives.
func (f *datasetFlags) open(dir []string, out string) (*audit.Audit, error) {
	options, err := f.options(dir, out)
	if err != nil {
		return nil, err
	}
	a, err := audit.Open(options)
	return a, failed(err)
}
