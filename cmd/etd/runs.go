package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"time"

	"github.com/spf13/cobra"

	"github.com/etd-explorer/etd/data/export"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/pipeline"
	"github.com/etd-explorer/etd/transform/runs"
)

// historyFlags are those of 'etd runs' and the commands below it.
type historyFlags struct {
	workspace   workspaceFlags
	aggregate   string
	environment string
	asJSON      bool
	last        int
}

func (f *historyFlags) registerFolders(command *cobra.Command) {
	addAggregate(command, &f.aggregate)
	f.workspace.register(command)
}

func runsCommand() *cobra.Command {
	const usualLast = 20 // what fits on a small terminal
	var f historyFlags
	command := &cobra.Command{
		Use:   "runs [DIR]",
		Short: "List, compare and promote recorded runs",
		Long: `Runs lists the records of a workspace, newest first: of all its environments, or of
the one that --env names. A record has a job's settings, the fingerprints of its
inputs, its timings and its metrics. With --json, it prints the whole records.`,
		Example: `  etd runs
  etd runs show 3
  etd runs compare 3 trial-1
  etd runs promote trial-1 --env production`,
		Args: cobra.MaximumNArgs(1),
		RunE: f.list,
	}
	command.Flags().IntVar(&f.last, "last", usualLast, "list the last `N`, or with 0 all")
	addJSON(command, &f.asJSON)
	addEnv(command, &f.environment)
	f.registerFolders(command)
	command.AddCommand(showCommand(), compareCommand(), promoteCommand())
	return command
}

func showCommand() *cobra.Command {
	var f historyFlags
	command := &cobra.Command{
		Use:     "show ID [DIR]",
		Short:   "Print a run's record",
		Example: "  etd runs show 3",
		Args:    idsThenFolder(cobra.ExactArgs(1)),
		RunE:    f.compare,
	}
	addJSON(command, &f.asJSON)
	f.registerFolders(command)
	return command
}

func compareCommand() *cobra.Command {
	var f historyFlags
	command := &cobra.Command{
		Use:     "compare ID ID... [DIR]",
		Short:   "Print runs side by side, and mark what differs",
		Example: "  etd runs compare 3 trial-1",
		Args:    idsThenFolder(cobra.MinimumNArgs(2)),
		RunE:    f.compare,
	}
	addJSON(command, &f.asJSON)
	f.registerFolders(command)
	return command
}

func promoteCommand() *cobra.Command {
	var f historyFlags
	command := &cobra.Command{
		Use:   "promote ID [DIR] --env NAME",
		Short: "Pin a run's settings to an environment",
		Long: `Promote writes a run's method, bins, limits, meters, intervals and review under
the environment's promotions, and leaves the rest of the pipeline file as it is.
The earlier ones stay as its history; promoting one again goes back to it.
An environment that is new is added.`,
		Example: "  etd runs promote trial-1 --env production",
		Args:    idsThenFolder(cobra.ExactArgs(1)),
		RunE:    f.promote,
	}
	addEnv(command, &f.environment)
	cobra.CheckErr(command.MarkFlagRequired("env"))
	f.registerFolders(command)
	return command
}

// runID matches an id such as 3 or trial-1, which a folder could be called too.
var runID = regexp.MustCompile(`^([^/\\]+-)?\d+$`)

// splitFolder takes the DIR, if there is one, off the end of some ids.
func splitFolder(args []string) (ids, dir []string) {
	last := len(args) - 1
	if last > 0 && store.IsFolder(args[last]) && !runID.MatchString(args[last]) {
		return args[:last], args[last:]
	}
	return args, nil
}

// idsThenFolder holds the ids among the arguments to a rule.
func idsThenFolder(rule cobra.PositionalArgs) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		ids, _ := splitFolder(args)
		return rule(command, ids)
	}
}

// open returns the records of all environments. The flag --aggregate stands for the folder of the one that is named.
func (f *historyFlags) open(dir []string, environment string) (pipeline.History, error) {
	if err := f.workspace.load(dir); err != nil {
		return pipeline.History{}, err
	}
	options, err := f.workspace.file.Options(environment)
	if err != nil {
		return pipeline.History{}, failed(err)
	}
	options.Folders.Aggregate = cmp.Or(f.aggregate, options.Folders.Aggregate)
	return pipeline.Workspace{File: f.workspace.file, Options: options}.History(), nil
}

// find returns the records that some arguments name. An id says which environment it is of.
func (f *historyFlags) find(args []string) (records []*runs.Record, err error) {
	ids, dir := splitFolder(args)
	history, err := f.open(dir, "")
	if err != nil {
		return nil, err
	}
	for _, id := range ids {
		record, err := history.Find(id)
		if err != nil {
			return nil, failed(err)
		}
		records = append(records, record)
	}
	return records, nil
}

func (f *historyFlags) list(command *cobra.Command, args []string) error {
	if len(args) > 0 && !store.IsFolder(args[0]) {
		return fmt.Errorf("%q is neither show, compare, promote nor a folder", args[0])
	}
	history, err := f.open(args, f.environment)
	if err != nil {
		return err
	}
	if f.environment != "" {
		history = history.Of(f.environment)
	}
	most := f.last
	if most <= 0 {
		most = math.MaxInt
	}

	// The records that can be read are listed, also if others cannot.
	records, readErr := history.List(most)
	out := command.OutOrStdout()
	switch {
	case f.asJSON:
		err = printJSON(out, orEmpty(records))
	case len(records) == 0:
		printLine(out, "no run has been recorded; 'etd run' makes one")
	default:
		err = history.Table(records).Print(out)
	}
	return failed(errors.Join(readErr, err))
}

func (f *historyFlags) compare(command *cobra.Command, args []string) error {
	records, err := f.find(args)
	if err != nil {
		return err
	}
	if f.asJSON {
		return failed(printJSON(command.OutOrStdout(), records))
	}
	return failed(sideBySide(records).Print(command.OutOrStdout()))
}

// sideBySide has a column for each run, and a row for each fact under the name of its section.
func sideBySide(records []*runs.Record) *export.ResultTable {
	headings := []string{""}
	for _, record := range records {
		headings = append(headings, record.ID())
	}
	table := export.NewResultTable("facts", append(headings, "")...)
	add := func(name string, values []string, change string) {
		cells := []any{name}
		for _, value := range values {
			cells = append(cells, value)
		}
		table.Add(append(cells, change)...)
	}

	section := ""
	for _, fact := range runs.Compare(transform.MetricNames(), records...) {
		if fact.Section != section {
			section = fact.Section
			add(section, make([]string, len(records)), "")
		}
		mark := "  "
		if fact.Differs() {
			mark = "* "
		}
		add(mark+fact.Name, fact.Values, fact.Change)
	}
	return table
}

func (f *historyFlags) promote(command *cobra.Command, args []string) error {
	if err := pipeline.CheckName(f.environment); err != nil {
		return fmt.Errorf("--env: %w", err)
	}
	records, err := f.find(args)
	if err != nil {
		return err
	}
	file := f.workspace.file
	_, wasKnown := file.Environments[f.environment]
	if err := file.Promote(records[0], f.environment, time.Now()); err != nil {
		return failed(err)
	}

	out := command.OutOrStdout()
	if !wasKnown {
		printLines(out, "added the new environment ", f.environment)
	}
	const format = "pinned the settings of run %s to %s in %s; 'etd run --env %[2]s' uses them"
	printLine(out, format, records[0].ID(), f.environment, file.Path)
	if line, _ := file.Announce(command.Context(), records[0], f.environment); line != "" {
		printLines(out, "", line)
	}
	return nil
}
