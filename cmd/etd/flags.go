package main

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/dataset"
	"github.com/etd-explorer/etd/data/export"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/analysis"
	"github.com/etd-explorer/etd/transform/audit"
)

// datasetFlags are those of every command that reads a dataset.
type datasetFlags struct {
	workspaceFlags
	mapped, aggregate, review string
	method, bins              string
	defaults                  bool
	limits, columns           []string
	weather, stations, zone   string
	clock                     clockFlag
	// hasOwnColumns is for a command in which --columns means something else.
	hasOwnColumns bool
	// hasOwnMethod is for one that uses every method.
	hasOwnMethod bool

	command *cobra.Command
}

type clockFlag struct {
	data.Clock
	given bool
}

func (f *clockFlag) or(otherwise data.Clock) data.Clock {
	if f.given {
		return f.Clock
	}
	return otherwise
}

func (f *clockFlag) Set(text string) (err error) {
	f.Clock, err = data.ParseClock(text)
	f.given = true
	return err
}

func (*clockFlag) Type() string { return "CLOCK" }

func (f *datasetFlags) register(command *cobra.Command) {
	f.command = command
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.mapped, "mapped", "", "the `FOLDER` with index.parquet and the household tables (default DIR/mapped)")
	flags.StringVar(&f.aggregate, "aggregate", "", "the `FOLDER` with the pipeline's outputs (default DIR/aggregate)")
	flags.StringVar(&f.review, "review", "", "a review, an .xlsx or .csv `FILE`, that overrides Meenemen and ProjectIdBSV")
	flags.StringArrayVar(&f.limits, "limit", nil, "the most that a meter can rise in 5 minutes, as `METER=VALUE`; may be repeated")
	if !f.hasOwnMethod {
		flags.StringVar(&f.method, "method", "", "fill gaps by this `METHOD`: analog (the default), or etd, the published one")
		flags.StringVar(&f.bins, "bins", "", "resample into these `BINS`: exact (the default), or floor, as the published tables")
	}
	flags.StringSliceVar(&f.columns, "meters", nil, "average and impute only these `METERS` (default all)")
	if !f.hasOwnColumns {
		flags.StringSliceVar(&f.columns, "columns", nil, "average and impute only these `METERS` (default all)")
	}
	flags.BoolVar(&f.defaults, "defaults", false, "forget the settings that earlier runs were given")
	f.workspaceFlags.register(command)
	command.Args = cobra.MaximumNArgs(1)
}

func (f *datasetFlags) registerWeather(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&f.weather, "weather", "", "the `FOLDER` with KNMI's hourly files (default DIR/weather)")
	flags.StringVar(&f.stations, "stations", "", "a workbook or CSV `FILE` with each project's weather station")
	flags.Var(&f.clock, "clock", "the fixed offset of the stamps, such as UTC+1, for a mapped folder that no import made")
}

func (f *datasetFlags) registerZone(command *cobra.Command) {
	command.Flags().StringVar(&f.zone, "zone", "", "the time `ZONE` in which analyses tell clock times (default "+analysis.DefaultZone+")")
}

// optionsForWriting is optionsForReading for a command that writes to a path, or to none.
func (f *datasetFlags) optionsForWriting(args []string, out string) (transform.Options, error) {
	options, err := f.optionsForReading(args)
	if err != nil {
		return options, err
	}
	return options, f.checkOut(options, out)
}

const overwriteFlag = "overwrite"

// addOverwrite gives each command that has --out the flag that goes with it.
func addOverwrite(command *cobra.Command) {
	if command.Flags().Lookup("out") != nil {
		command.Flags().Bool(overwriteFlag, false, "let --out replace a table that is not an earlier export")
	}
}

// checkOut refuses a path that belongs to a workspace. The options must have been resolved by these flags.
func (f *datasetFlags) checkOut(options transform.Options, out string) error {
	if out == "" || out == export.Stdout {
		return nil
	}
	return f.file.CheckOut(options, out)
}

// checkReplace is [export.CheckReplace], unless the command may overwrite.
func checkReplace(command *cobra.Command, out string, columns []string, heldBack ...string) error {
	overwrite, _ := command.Flags().GetBool(overwriteFlag)
	if overwrite || out == "" || out == export.Stdout {
		return nil
	}
	if err := export.CheckReplace(out, columns, heldBack...); err != nil {
		return fmt.Errorf("%w; name another file, or replace it with --%s", err, overwriteFlag)
	}
	return nil
}

// writeTable writes a table where --out says.
func writeTable(command *cobra.Command, out string, table export.Table) error {
	if err := checkReplace(command, out, export.Names(table.Fields())); err != nil {
		return err
	}
	return table.Write(command.Context(), out, command.OutOrStdout())
}

func (f *datasetFlags) open(args []string, out string) (*audit.Audit, error) {
	options, err := f.optionsForWriting(args, out)
	if err != nil {
		return nil, err
	}
	a, err := audit.Open(options)
	if err != nil {
		return nil, failed(err)
	}
	return a, nil
}

// given returns what the flags say, and nothing else.
func (f *datasetFlags) given() (given transform.Options, err error) {
	given = transform.Options{
		Folders:     store.Folders{Mapped: f.mapped, Aggregate: f.aggregate, Weather: f.weather, Stations: f.stations},
		Environment: f.environment, Review: f.review, Defaults: f.defaults,
	}
	if f.clock.given {
		given.Clock = new(f.clock.Clock)
	}
	if f.zone != "" {
		if given.Zone, err = data.ParseZone(f.zone); err != nil {
			return given, fmt.Errorf("--zone: %w", err)
		}
	}
	if f.method != "" {
		if given.Method, err = transform.ParseMethod(f.method); err != nil {
			return given, fmt.Errorf("--method: %w", err)
		}
	}
	if f.bins != "" {
		if err := given.Bins.UnmarshalText([]byte(f.bins)); err != nil {
			return given, fmt.Errorf("--bins: %w", err)
		}
	}
	if given.Meters, err = parseAll("--columns", f.columns, data.ParseMeter); err != nil {
		return given, err
	}
	if given.Limits, err = parseLimits(f.limits); err != nil {
		return given, err
	}
	return given, transform.Options{Folders: store.Workspace(""), Limits: given.Limits}.Validate()
}

func parseLimits(texts []string) (limits data.Limits, err error) {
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
	return limits, nil
}

// options resolves the flags with the workspace's pipeline file and its earlier runs.
func (f *datasetFlags) options(args []string) (transform.Options, error) {
	given, err := f.given()
	if err != nil {
		return given, err
	}
	file, err := f.load(args)
	if err != nil {
		return given, err
	}
	options, err := file.Resolve(given)
	if err != nil && options.Validate() != nil {
		return options, err // the environment or the folders were named wrongly
	}
	if err != nil {
		return options, failed(err)
	}
	return options, f.prepare(options)
}

// prepare does what depends on whether the command writes.
func (f *datasetFlags) prepare(options transform.Options) error {
	switch f.command.Name() {
	case "status", "verify", "summary", "backtest":
		return nil // they promise to write nothing
	case "run", "explore", "etd":
		if err := f.file.CheckAggregate(options); err != nil {
			return err
		}
	}
	if options.Folders.HasIndex() {
		// Reading the index reports what is wrong with these.
		_ = dataset.RecordDecisions(options.Folders)
		_ = options.Folders.RecordNumbers(options.Review)
	}
	return nil
}

// optionsForReading is options for a command that needs the workspace to be there.
func (f *datasetFlags) optionsForReading(args []string) (transform.Options, error) {
	options, err := f.options(args)
	if err == nil && len(args) > 0 && !isFolder(args[0]) {
		return options, failed(fmt.Errorf("there is no folder %s", args[0]))
	}
	return options, err
}

// override replaces a list if its flag was given.
func override[T any](list *[]T, flag string, texts []string, parse func(string) (T, error)) (err error) {
	if texts != nil {
		*list, err = parseAll(flag, texts, parse)
	}
	return err
}

// parseAll refuses a flag that was given with nothing in it, which would otherwise mean everything.
func parseAll[T any](flag string, texts []string, parse func(string) (T, error)) ([]T, error) {
	if texts != nil && len(texts) == 0 {
		return nil, fmt.Errorf("%s is empty", flag)
	}
	var values []T
	for _, text := range texts {
		value, err := parse(text)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", flag, err)
		}
		values = append(values, value)
	}
	return values, nil
}
