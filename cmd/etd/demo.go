package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/synth"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/tui"
)

func demoCommand() *cobra.Command {
	var look lookFlags
	var noUI bool
	size := synth.DefaultSize
	command := &cobra.Command{
		Use:   "demo [DIR]",
		Short: "Make a synthetic dataset, run the pipeline and explore it",
		Long: `Demo makes homes with heat pumps and PV, and gives their meters every kind of gap
and fault. It writes them to DIR (default ` + tui.DemoFolder + `), runs the pipeline and opens
the explorer. It replaces an earlier demo there, and refuses any other data.`,
		Example: `  etd demo
  etd demo /tmp/large --households 100 --projects 5 --days 90 --no-ui`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if !command.Flags().Changed("projects") {
				size.Projects = min(size.Projects, size.Households)
			}
			if err := size.Validate(); err != nil {
				return err
			}
			dir := cmp.Or(append(args, tui.DemoFolder)...)
			config, err := look.config(transform.Options{Folders: store.Workspace(dir)})
			if err != nil {
				return err
			}
			fmt.Fprintf(command.ErrOrStderr(), "making %s of synthetic data for %s in %s\n",
				data.Count(size.Days, "day"), data.Count(size.Households, "household"), data.Printable(dir))
			if err := synth.Write(command.Context(), config.Options.Folders, size); err != nil {
				return failed(err)
			}
			fresh := config.Options
			fresh.Rerun = true
			fresh.Defaults = true
			if err := runPipeline(command, fresh); err != nil {
				return err
			}
			if !noUI && onTerminal() {
				err = tui.Run(command.Context(), config)
			}
			fmt.Fprintf(command.OutOrStdout(), "\nTo open this synthetic dataset: etd explore %s\n", data.Printable(dir))
			return failed(err)
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.BoolVar(&noUI, "no-ui", false, "stop before the explorer")
	flags.IntVar(&size.Households, "households", size.Households, "make `N` households")
	flags.IntVar(&size.Projects, "projects", size.Projects, "put them in `N` projects")
	flags.IntVar(&size.Days, "days", size.Days, "make `N` days, from 1 January 2023")
	flags.Uint64Var(&size.Seed, "seed", size.Seed, "the same `SEED` gives the same data")
	look.register(command)
	return command
}
