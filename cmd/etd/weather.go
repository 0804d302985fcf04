package main

import (
	"errors"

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
	f.dataset.register(command)
	f.dataset.registerWeather(command)
	return command
}

func (f *fetchFlags) run(command *cobra.Command, args []string) error {
	a, err := f.dataset.open(args, "")
	if err != nil {
		return err
	}
	tell := func(line string) { printLines(command.OutOrStdout(), "", line) }
	return failed(source.FetchWeather(command.Context(), a.Dataset, f.service, tell))
}
