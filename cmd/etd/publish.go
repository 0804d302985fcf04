package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/publish"
)

type publishFlags struct {
	dataset datasetFlags
	options publish.Options
}

func publishCommand() *cobra.Command {
	var f publishFlags
	command := &cobra.Command{
		Use:   "publish [DIR] --out FOLDER",
		Short: "Write what may leave the building, and what it takes to repeat the run",
		Long: `Publish writes the project tables, a report and a data dictionary to a new folder,
with the settings, corrections and fingerprints that a colleague needs to repeat the run.

No value rests on fewer than --min-homes homes, nor does what follows from subtracting
columns or intervals. No notes, supplier ids, metadata or paths go out unless named.`,
		Example: `  etd publish --out public
  etd publish --out for-research --household-tables --index-columns Oppervlakte,WoningType`,
		Args: cobra.MaximumNArgs(1),
		RunE: f.run,
	}
	o := &f.options
	flags := command.Flags()
	flags.StringVar(&o.Folder, "out", "", "the `FOLDER` to make, which must be new or empty")
	flags.IntVar(&o.MinHomes, "min-homes", publish.DefaultMinHomes, "withhold a value that rests on fewer than `N` homes")
	flags.BoolVar(&o.HouseholdTables, "household-tables", false,
		"add each home's tables under a fresh pseudonym; they remain personal data")
	flags.StringSliceVar(&o.Columns, "index-columns", nil, "`COLUMNS` of the index to give with the household tables")
	cobra.CheckErr(command.MarkFlagRequired("out"))
	f.dataset.register(command)
	f.dataset.registerWeather(command)
	f.dataset.registerZone(command)
	return command
}

func (f *publishFlags) run(command *cobra.Command, args []string) error {
	if f.options.MinHomes == 0 {
		return errors.New("--min-homes must be above 0") // in the options, 0 stands for the default
	}
	if err := f.options.Validate(); err != nil {
		return err
	}
	a, err := f.dataset.open(args, f.options.Folder)
	if err != nil {
		return err
	}
	display := newProgressDisplay(command.ErrOrStderr())
	f.options.OnProgress = display.update
	outcome, err := publish.Write(command.Context(), a, f.options)
	display.clear()
	if err != nil {
		return failed(err)
	}
	out := command.OutOrStdout()
	printLine(out, "wrote %s to %s", data.Count(len(outcome.Files), "file"), f.options.Folder)
	printLines(out, "", outcome.Summary)
	printLines(out, "warning: ", outcome.Warnings...)
	return nil
}
