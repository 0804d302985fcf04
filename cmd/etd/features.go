package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/etd-explorer/etd/transform/features"
)

type featuresFlags struct {
	dataset     datasetFlags
	period      periodFlags
	output      outputFlags
	end         string
	partitionBy string
	noCache     bool
}

func featuresCommand() *cobra.Command {
	var f featuresFlags
	command := &cobra.Command{
		Use:   "features [FILE] --from DATE --to DATE --out PATH",
		Short: "Build a table of homes joined with prices, weather, calendars and forecasts",
		Long: `Features builds the table that a pipeline file's sources, transformers and validators
describe. FILE is by default pipeline.yaml, and may be a workspace that has one.

A date is a whole day in the file's timezone. Today, today_d-7 and today_d+1 are dates too.

` + tableFormats + `
With --partition-by it takes a folder.`,
		Example: `  etd features --from 2023-01-01 --to 2023-12-31 --out features.parquet
  etd features prices.yaml --from today_d-7 --to today --out -
  etd features wind.yaml --from 2018-07-01 --to 2018-07-31 --out training --partition-by masterid`,
		Args: cobra.MaximumNArgs(1),
		RunE: f.run,
	}
	const partitionUsage = "write a folder KEY=value for each value of this `KEY`, and leave the others as they are"
	flags := command.Flags()
	f.period.register(command)
	alsoAnswerTo(command, "start", "from")
	cobra.CheckErr(command.MarkFlagRequired("from"))
	// This is not just the older name of --to: it leaves out a moment that has a time of day.
	flags.StringVar(&f.end, "end", "", "")
	cobra.CheckErr(flags.MarkHidden("end"))
	f.output.registerRequired(command)
	flags.StringVar(&f.partitionBy, "partition-by", "", partitionUsage)
	flags.BoolVar(&f.noCache, "no-cache", false, "neither use nor keep the services' answers")
	f.dataset.registerFolders(command)
	f.dataset.registerWeather(command)
	return command
}

func (f *featuresFlags) run(command *cobra.Command, args []string) error {
	switch {
	case f.period.to == "" && f.end == "":
		return errors.New(`required flag(s) "to" not set`)
	case f.period.to != "" && f.end != "":
		return errors.New("give --to or --end, but not both")
	}
	ws, err := f.dataset.resolve(f.dataset.takeFile(args))
	if err != nil {
		return err
	}
	options, err := ws.File.FeatureOptions(ws.Options)
	if err != nil {
		return failed(err)
	}
	options.From = f.period.from
	options.To = f.period.to
	options.End = f.end
	options.Out = f.output.path
	options.PartitionBy = f.partitionBy
	options.CheckReplace = f.output.checkReplace
	if f.noCache {
		options.CacheFolder = ""
	}
	if err := options.Validate(); err != nil {
		return err
	}
	if isFile(options.Out) {
		if err := ws.CheckOut(options.Out); err != nil {
			return failed(err)
		}
	}
	return failed(f.build(command, options))
}

func (f *featuresFlags) build(command *cobra.Command, options features.Options) error {
	display := newProgressDisplay(command.ErrOrStderr())
	options.Stdout = command.OutOrStdout()
	if isFile(options.Out) { // on a terminal, the progress would draw over the rows
		options.OnProgress = display.update
	}
	report, err := features.Run(command.Context(), options)
	display.clear()
	if err != nil {
		return err
	}
	printLines(f.output.remarks(command), "", report.Summary()...)
	return nil
}
