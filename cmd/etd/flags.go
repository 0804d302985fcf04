package main

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/analysis"
	"github.com/etd-explorer/etd/transform/audit"
)

// datasetFlags are those of every command that reads a dataset.
type datasetFlags struct {
	workspaceFlags
	mapped, aggregate, review string
	method                    string
	limits, columns           []string
	weather, stations, zone   string
	clock                     clockFlag
	// hasOwnColumns is for a command in which --columns means something else.
	hasOwnColumns bool
	// hasOwnMethod is for one that uses every method.
	hasOwnMethod bool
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
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.mapped, "mapped", "", "the `FOLDER` with index.parquet and the household tables (default DIR/mapped)")
	flags.StringVar(&f.aggregate, "aggregate", "", "the `FOLDER` with the pipeline's outputs (default DIR/aggregate)")
	flags.StringVar(&f.review, "review", "", "a review workbook, `FILE.xlsx`, that overrides Meenemen and ProjectIdBSV")
	flags.StringArrayVar(&f.limits, "limit", nil, "the most that a meter can rise in 5 minutes, as `METER=VALUE`; may be repeated")
	if !f.hasOwnMethod {
		flags.StringVar(&f.method, "method", "", "fill gaps by this `METHOD`: etd, the published one, or analog, which keeps peaks")
	}
	if !f.hasOwnColumns {
		flags.StringSliceVar(&f.columns, "columns", nil, "average and impute only these `METERS` (default all 13)")
	}
	f.workspaceFlags.register(command)
	command.Args = cobra.MaximumNArgs(1)
}

func (f *datasetFlags) registerWeather(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&f.weather, "weather", "", "the `FOLDER` with KNMI's hourly files (default DIR/weather)")
	flags.StringVar(&f.stations, "stations", "", "a workbook or CSV `FILE` with each project's weather station")
	flags.Var(&f.clock, "clock", "the fixed offset that the stamps have, such as UTC+1")
}

func (f *datasetFlags) registerZone(command *cobra.Command) {
	command.Flags().StringVar(&f.zone, "zone", "", "the time `ZONE` in which analyses tell clock times (default "+analysis.DefaultZone+")")
}

// optionsForWriting is optionsOfLastRun for a command that writes to a path, or to none.
func (f *datasetFlags) optionsForWriting(args []string, out string) (transform.Options, error) {
	options, err := f.optionsOfLastRun(args)
	if err == nil && out != "" {
		err = options.Folders.CheckExport(out, options.Review)
	}
	return options, err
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
	a.Clock = f.clock.Clock
	return a, nil
}

// cohortFlags pick households.
type cohortFlags struct {
	project, household int64
	where              string
}

func (f *cohortFlags) register(command *cobra.Command, whereHelp string) {
	command.Flags().Int64Var(&f.project, "project", 0, "only the project with this `ID`")
	command.Flags().Int64Var(&f.household, "household", 0, "only the household with this `ID`")
	command.Flags().StringVar(&f.where, "where", "", whereHelp)
}

// ids is the condition that --project and --household stand for.
func (f *cohortFlags) ids(command *cobra.Command) (condition string) {
	if command.Flags().Changed("project") {
		condition += fmt.Sprintf("%s == %d ", data.ProjectID, f.project)
	}
	if command.Flags().Changed("household") {
		condition += fmt.Sprintf("%s == %d ", data.HouseholdID, f.household)
	}
	return condition
}

func (f *cohortFlags) condition(command *cobra.Command) string {
	if ids := f.ids(command); ids != "" {
		return ids + "(" + f.where + ")"
	}
	return f.where
}

// periodFlags bound time.
type periodFlags struct{ from, to string }

func (f *periodFlags) register(command *cobra.Command) {
	command.Flags().StringVar(&f.from, "from", "", "the first `DATE` or stamp, on the dataset's own clock")
	command.Flags().StringVar(&f.to, "to", "", "the last `DATE` or stamp, which is included")
}

func (f *periodFlags) parse() (data.Period, error) {
	period, err := data.ParsePeriod(f.from, f.to)
	if err != nil {
		return period, fmt.Errorf("--from and --to: %w", err)
	}
	return period, nil
}

// options lays the flags over the pipeline file. It also settles the clock and the zone.
func (f *datasetFlags) options(args []string) (options transform.Options, err error) {
	file, err := f.load(args)
	if err != nil {
		return options, err
	}
	if options, err = file.Options(f.environment); err != nil {
		return options, err
	}
	if f.clock.Clock = f.clock.or(file.Clock); !file.Timezone.IsZero() {
		f.zone = cmp.Or(f.zone, file.Timezone.String())
	}
	f.zone = cmp.Or(f.zone, analysis.DefaultZone)
	folders := &options.Folders
	folders.Mapped, folders.Aggregate = cmp.Or(f.mapped, folders.Mapped), cmp.Or(f.aggregate, folders.Aggregate)
	folders.Weather, folders.Stations = cmp.Or(f.weather, folders.Weather), cmp.Or(f.stations, folders.Stations)
	if options.Review = cmp.Or(f.review, options.Review); f.method != "" {
		if options.Method, err = transform.ParseMethod(f.method); err != nil {
			return options, fmt.Errorf("--method: %w", err)
		}
	}
	if err := cmp.Or(analysis.CheckZone(f.zone), override(&options.Meters, "--columns", f.columns, data.ParseMeter)); err != nil {
		return options, err
	}
	for _, text := range f.limits {
		name, number, _ := strings.Cut(text, "=")
		meter, err := data.ParseMeter(name)
		if err != nil {
			return options, fmt.Errorf("--limit: %w", err)
		}
		limit, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
		if options.Limits = options.Limits.With(data.Limits{meter: limit}); err != nil {
			return options, fmt.Errorf("--limit: %q needs a number with a decimal point, as in %v=2.5", text, meter)
		}
	}
	return options, options.Validate()
}

// optionsOfLastRun is for commands that look at outputs, and so need the settings that made them.
func (f *datasetFlags) optionsOfLastRun(args []string) (transform.Options, error) {
	options, err := f.options(args)
	if err != nil {
		return options, err
	}
	if len(args) > 0 && !isFolder(args[0]) {
		return options, failed(fmt.Errorf("there is no folder %s", args[0]))
	}
	options, err = options.WithLastSettings()
	return options, failed(err)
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
