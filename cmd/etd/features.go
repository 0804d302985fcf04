package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/export"
	"github.com/etd-explorer/etd/transform/features"
)

func featuresCommand() *cobra.Command {
	dataset := datasetFlags{hasOwnColumns: true, hasOwnMethod: true}
	var given features.Options
	var noCache bool
	command := &cobra.Command{
		Use:   "features [FILE] --start DATE --end DATE --out PATH",
		Short: "Build a table of homes joined with prices, weather, calendars and forecasts",
		Long: `Features builds the table that a pipeline file's sources, transformers and validators
describe. FILE is by default pipeline.yaml, and may be a workspace that has one.

A date is a whole day in the file's timezone, so the end is included. Today,
today_d-7 and today_d+1 are dates too. An end with a time of day is not included.`,
		Example: `  etd features --start 2023-01-01 --end 2023-12-31 --out features.parquet
  etd features prices.yaml --start today_d-7 --end today --out -
  etd features wind.yaml --start 2018-07-01 --end 2018-07-31 --out training --partition-by masterid`,
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) > 0 && dataset.path == "" {
				dataset.path = args[0]
				args = nil
			}
			homes, err := dataset.options(args)
			if err != nil {
				return err
			}
			options, err := dataset.file.FeatureOptions(homes)
			if err != nil {
				return failed(err)
			}
			options.Start = given.Start
			options.End = given.End
			options.Out = given.Out
			options.PartitionBy = given.PartitionBy
			options.File = dataset.file.Path
			options.CheckReplace = func(columns, heldBack []string) error {
				return checkReplace(command, given.Out, columns, heldBack...)
			}
			if noCache {
				options.CacheFolder = ""
			}
			if err := options.Validate(); err != nil {
				return err
			}
			if err := dataset.checkOut(homes, given.Out); err != nil {
				return failed(err)
			}
			return failed(buildFeatures(command, options))
		},
	}
	flags := command.Flags()
	flags.StringVar(&given.Start, "start", "", "the first `DATE`")
	flags.StringVar(&given.End, "end", "", "the last `DATE`")
	flags.StringVar(&given.Out, "out", "", "a .csv, .parquet, .jsonl or .xlsx `PATH`, - for CSV on standard output, or a folder for partitions")
	flags.StringVar(&given.PartitionBy, "partition-by", "", "write a folder KEY=value for each value of this `KEY`, and leave the others as they are")
	flags.BoolVar(&noCache, "no-cache", false, "neither use nor keep the services' answers")
	dataset.register(command)
	dataset.registerWeather(command)
	cobra.CheckErr(errors.Join(command.MarkFlagRequired("start"), command.MarkFlagRequired("end"), command.MarkFlagRequired("out"), flags.MarkHidden("limit")))
	return command
}

func buildFeatures(command *cobra.Command, options features.Options) error {
	display := newProgressDisplay(command.ErrOrStderr())
	out := command.OutOrStdout()
	options.Stdout = out
	options.OnProgress = display.update
	if options.Out == export.Stdout {
		out = command.ErrOrStderr()
		options.OnProgress = nil
	}
	report, err := features.Run(command.Context(), options)
	display.finish(false)
	if err != nil {
		return err
	}
	for _, line := range report.Summary() {
		fmt.Fprintln(out, data.Printable(line))
	}
	return nil
}
