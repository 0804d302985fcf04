package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/etd-explorer/etd/tui"
)

type exploreFlags struct {
	dataset datasetFlags
	look    lookFlags
	cluster clusterFlags
}

func exploreCommand() *cobra.Command {
	f := exploreFlags{dataset: datasetFlags{access: runsPipeline}}
	command := &cobra.Command{
		Use:   "explore [DIR]",
		Short: "Open the explorer",
		Long: `Explore browses a dataset in the terminal, and runs the pipeline in the background.
DIR may also be a mapped or an aggregate folder itself. Press ? for the keys.`,
		Example: `  etd explore ~/etd
  etd explore --aggregate /data/from-etdtransform
  etd explore --theme light --ascii`,
		Args: cobra.MaximumNArgs(1),
		RunE: f.run,
	}
	f.look.register(command)
	f.dataset.register(command)
	f.dataset.registerWeather(command)
	f.dataset.registerZone(command)
	f.cluster.register(command)
	return command
}

func (f *exploreFlags) run(command *cobra.Command, args []string) error {
	// The explorer resolves the options itself, each time that it opens the dataset. This reports wrong use first.
	if _, err := f.dataset.options(args, ""); err != nil {
		return err
	}
	config, err := f.look.config()
	if err != nil {
		return err
	}
	config.Options = f.dataset.given
	config.Pipeline = f.dataset.file
	if err := f.cluster.applyTo(&config.Options); err != nil {
		return err
	}
	if !onTerminal() {
		return errors.New("the explorer needs a terminal; scripts can use 'etd run' and 'etd summary'")
	}
	return failed(tui.Run(command.Context(), config))
}

func onTerminal() bool {
	return term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stdout.Fd()))
}
