package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/etd-explorer/etd/data/source"
)

func weatherCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "weather",
		Short:   "Get KNMI weather",
		Example: "  etd weather fetch ~/etd",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return errors.New("did you mean 'etd weather fetch'?") },
	}
	command.AddCommand(fetchCommand())
	return command
}

type fetchFlags struct {
	dataset datasetFlags
	service string
	years   int
}

func fetchCommand() *cobra.Command {
	var f fetchFlags
	command := &cobra.Command{
		Use:   "fetch [DIR]",
		Short: "Download the hours that the projects need from KNMI",
		Long: `Fetch downloads a file per station and year into the weather folder, unless that
already has KNMI's values for every hour. It sends KNMI only stations and years.`,
		Example: `  etd weather fetch ~/etd
  etd weather fetch --stations stations.xlsx --weather /data/knmi`,
		Args: cobra.MaximumNArgs(1),
		RunE: f.run,
	}
	command.Flags().StringVar(&f.service, "url", "", "the service's `URL` (default $ETD_KNMI_URL, or else KNMI's)")
	command.Flags().IntVar(&f.years, "years", 0, "get at least the `N` years up to the data's end, for a normal year")
	f.dataset.register(command)
	f.dataset.registerWeather(command)
	return command
}

func (f *fetchFlags) run(command *cobra.Command, args []string) error {
	const mostYears = 30 // a climate is reckoned over no more
	if f.years < 0 || f.years > mostYears {
		return fmt.Errorf("--years must be from 0 to %d", mostYears)
	}
	a, err := f.dataset.open(args, "")
	if err != nil {
		return err
	}
	tell := func(line string) { printLines(command.OutOrStdout(), "", line) }
	return failed(source.FetchWeather(command.Context(), a.Dataset, f.service, f.years, tell))
}
