package main

import (
	"cmp"
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/tui"
)

// lookFlags are those of every command that opens the explorer.
type lookFlags struct {
	theme string
	ascii bool
}

func (f *lookFlags) register(command *cobra.Command) {
	command.Flags().StringVar(&f.theme, "theme", "", "a `THEME`: "+strings.Join(themes.Names(), ", ")+", or a theme file")
	command.Flags().BoolVar(&f.ascii, "ascii", false, "draw with ASCII characters only")
}

func (f *lookFlags) config(options transform.Options) (tui.Config, error) {
	theme, err := themes.Find(cmp.Or(f.theme, os.Getenv("ETD_THEME")))
	return tui.Config{Options: options, Theme: theme, ASCII: f.ascii}, err
}

func onTerminal() bool {
	return term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stdout.Fd()))
}

func exploreCommand() *cobra.Command {
	var dataset datasetFlags
	var look lookFlags
	command := &cobra.Command{
		Use:   "explore [DIR]",
		Short: "Open the explorer",
		Long: `Explore browses a dataset in the terminal, and runs the pipeline in the background.
DIR may also be a mapped or an aggregate folder itself. Press ? for the keys.`,
		Example: `  etd explore ~/etd
  etd explore --aggregate /data/from-etdtransform
  etd explore --theme light --ascii`,
		RunE: func(command *cobra.Command, args []string) error {
			if _, err := dataset.optionsForReading(args); err != nil {
				return err
			}
			given, err := dataset.given()
			if err != nil {
				return err
			}
			config, err := look.config(given)
			if err != nil {
				return err
			}
			config.Pipeline = dataset.file
			if !onTerminal() {
				return errors.New("the explorer needs a terminal; scripts can use 'etd run' and 'etd summary'")
			}
			return failed(tui.Run(command.Context(), config))
		},
	}
	dataset.register(command)
	dataset.registerWeather(command)
	dataset.registerZone(command)
	look.register(command)
	return command
}
