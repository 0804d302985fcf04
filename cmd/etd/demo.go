package main

import (
	"github.com/spf13/cobra"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/synth"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/tui"
)

type demoFlags struct {
	size synth.Size
	look lookFlags
	noUI bool
	// ofAppliances makes one home with fine data in place of the usual ones.
	ofAppliances bool
}

func demoCommand() *cobra.Command {
	f := demoFlags{size: synth.DefaultSize}
	command := &cobra.Command{
		Use:   "demo [DIR]",
		Short: "Make a synthetic dataset, run the pipeline and explore it",
		Long: `Demo makes homes with heat pumps and PV, and gives their meters every kind of gap
and fault. It writes them to DIR (default ` + tui.DemoFolder + `), runs the pipeline and opens
the explorer. It replaces an earlier demo there, and refuses any other data.

Unless --households or --projects is given, it adds a fourth project of eight homes,
whose faults look like data: see 'etd faults'.

With --appliances it makes one home with eight weeks at 10 s instead: see 'etd appliances'.`,
		Example: `  etd demo
  etd demo /tmp/large --households 100 --projects 5 --days 90 --no-ui`,
		Args: cobra.MaximumNArgs(1),
		RunE: f.run,
	}
	flags := command.Flags()
	flags.BoolVar(&f.noUI, "no-ui", false, "stop before the explorer")
	flags.IntVar(&f.size.Households, "households", f.size.Households, "make `N` homes")
	flags.IntVar(&f.size.Projects, "projects", f.size.Projects, "put them in `N` projects")
	flags.IntVar(&f.size.Days, "days", f.size.Days, "make `N` days, from 1 January 2023")
	flags.BoolVar(&f.ofAppliances, "appliances", false, "make one home with a P1 log, in which appliances show")
	command.MarkFlagsMutuallyExclusive("appliances", "households")
	command.MarkFlagsMutuallyExclusive("appliances", "projects")
	addSeed(command, &f.size.Seed)
	f.look.register(command)
	return command
}

func (f *demoFlags) run(command *cobra.Command, args []string) error {
	if !command.Flags().Changed("projects") {
		f.size.Projects = min(f.size.Projects, f.size.Households)
	}
	f.size.WithBroken = !command.Flags().Changed("households") && !command.Flags().Changed("projects")
	write := synth.Write
	if f.ofAppliances {
		write = synth.WriteAppliances
		f.size = synth.Size{Households: 1, Projects: 1, Days: f.size.Days, Seed: f.size.Seed}
	}
	if f.ofAppliances && !command.Flags().Changed("days") {
		f.size.Days = synth.ApplianceDays
	}
	if err := f.size.Validate(); err != nil {
		return err
	}
	config, err := f.look.config()
	if err != nil {
		return err
	}

	dir := firstOr(args, tui.DemoFolder)
	folders := store.Workspace(dir)
	days := data.Count(f.size.Days, "day")
	homes := data.Count(f.size.Homes(), "home")
	printLine(command.ErrOrStderr(), "making %s of synthetic data for %s in %s", days, homes, dir)
	if err := write(command.Context(), folders, f.size); err != nil {
		return failed(err)
	}
	if err := runPipeline(command, transform.Options{Folders: folders, Rerun: true, Defaults: true}); err != nil {
		return err
	}

	if !f.noUI && onTerminal() {
		config.Options.Folders = folders
		err = tui.Run(command.Context(), config)
	}
	printLines(command.OutOrStdout(), "\nTo open this synthetic dataset: etd explore ", dir)
	return failed(err)
}
