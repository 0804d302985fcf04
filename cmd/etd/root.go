package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform"
)

// rootCommand is 'etd explore', with all commands below it.
func rootCommand() *cobra.Command {
	root := exploreCommand()
	root.Use = "etd [DIR]"
	root.Version = transform.Version()
	root.Long = `etd explores homes' meter data. It finds and mends broken meters, fills the gaps,
writes the tables of the Energietransitie Dataset, and answers questions about them.

Without a command it opens the explorer, with the flags of 'etd explore'.
DIR is a workspace, by default the current folder. It holds the folders mapped/ and
aggregate/, and may have settings in pipeline.yaml.`
	root.Example = `  etd demo                    make a synthetic dataset and explore it
  etd init ~/etd              start a workspace of your own
  etd import ~/etd P1e.csv    bring a meter's export into it
  etd ~/etd                   explore it; r runs the pipeline, and ? lists the keys`
	root.SilenceErrors = true
	root.SilenceUsage = true
	root.SuggestionsMinimumDistance = 2
	root.Args = checkRootArgs
	root.SetFlagErrorFunc(explainFlag)
	hideRootFlags(root)

	addJob(root, "Get started", demoCommand(), initCommand(), exploreCommand())
	addJob(root, "Bring data in", importCommand(), weatherCommand(), watchCommand())
	addJob(root, "Find and mend faults", faultsCommand(), fixCommand(), summaryCommand(), carpetCommand())
	addJob(root, "Run the pipeline", runCommand(), statusCommand(), runsCommand(), workerCommand())
	addJob(root, "Check the work", checkCommand(), verifyCommand(), backtestCommand())
	addJob(root, "Get answers", analyseCommand(), appliancesCommand(), reportCommand())
	addJob(root, "Take tables out", exportCommand(), featuresCommand(), publishCommand())

	forEachCommand(root, func(command *cobra.Command) {
		command.Flags().SortFlags = false // a command's own come first
		refuseSecondValues(command)
		addCompletions(command)
	})
	return root
}

func init() {
	// The help lists a job's commands in the order in which they are used.
	cobra.EnableCommandSorting = false
}

// addJob adds commands that the help lists under one title.
func addJob(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, command := range commands {
		command.GroupID = title
	}
	root.AddCommand(commands...)
}

// hideRootFlags keeps the explorer's flags from pushing the commands off the screen. They still complete.
func hideRootFlags(root *cobra.Command) {
	const condition = ".HasAvailableLocalFlags"
	root.SetUsageTemplate(strings.Replace(root.UsageTemplate(), condition, "and .HasParent "+condition, 1))
}

func checkRootArgs(root *cobra.Command, args []string) error {
	if len(args) == 0 || store.IsFolder(args[0]) {
		return cobra.MaximumNArgs(1)(root, args)
	}
	if similar := root.SuggestionsFor(args[0]); len(similar) > 0 {
		return fmt.Errorf("%q is neither a command nor a folder; did you mean %q?", args[0], slices.Min(similar))
	}
	return fmt.Errorf("%q is neither a command nor a folder", args[0])
}

func forEachCommand(command *cobra.Command, do func(*cobra.Command)) {
	do(command)
	for _, below := range command.Commands() {
		forEachCommand(below, do)
	}
}
