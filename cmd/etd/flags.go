package main

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/transform"
)

// datasetFlags are those of every command that reads a dataset.
type datasetFlags struct {
	mapped, aggregate, review string
	limits, columns           []string
}

func (f *datasetFlags) register(command *cobra.Command) {
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.mapped, "mapped", "", "the `FOLDER` with index.parquet and the household tables (default DIR/mapped)")
	flags.StringVar(&f.aggregate, "aggregate", "", "the `FOLDER` with the pipeline's outputs (default DIR/aggregate)")
	flags.StringVar(&f.review, "review", "", "a review workbook, `FILE.xlsx`, that overrides Meenemen and ProjectIdBSV")
	flags.StringArrayVar(&f.limits, "limit", nil, "the most that a meter can rise in 5 minutes, as `METER=VALUE`; may be repeated")
	flags.StringSliceVar(&f.columns, "columns", nil, "average and impute only these `METERS` (default all 13)")
	command.Args = cobra.MaximumNArgs(1)
}

func (f *datasetFlags) options(args []string) (options transform.Options, err error) {
	options.Folders = query.Locate(cmp.Or(append(args, ".")...))
	options.Folders.Mapped = cmp.Or(f.mapped, options.Folders.Mapped)
	options.Folders.Aggregate = cmp.Or(f.aggregate, options.Folders.Aggregate)
	options.Review = f.review
	if options.Meters, err = parseAll("--columns", f.columns, data.ParseMeter); err != nil {
		return options, err
	}
	for _, text := range f.limits {
		name, number, _ := strings.Cut(text, "=")
		meter, err := data.ParseMeter(name)
		if err != nil {
			return options, fmt.Errorf("--limit: %w", err)
		}
		if options.Limits == nil {
			options.Limits = data.Limits{}
		}
		if options.Limits[meter], err = strconv.ParseFloat(strings.TrimSpace(number), 64); err != nil {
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
