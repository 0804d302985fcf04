package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/pipeline"
	"github.com/etd-explorer/etd/transform/runs"
)

// historyFlags say where the records are.
type historyFlags struct {
	workspaceFlags
	aggregate string
	asJSON    bool
}

func (f *historyFlags) open(args []string, environment string) (pipeline.History, error) {
	file, err := f.load(args)
	if err != nil {
		return pipeline.History{}, err
	}
	options, err := file.Options(environment)
	options.Folders.Aggregate = cmp.Or(f.aggregate, options.Folders.Aggregate)
	return file.History(options), failed(err)
}

var runID = regexp.MustCompile(`^([^/\\]+-)?\d+$`)

// splitFolder takes the DIR, if there is one, off the end of some ids.
func splitFolder(args []string) (ids, folder []string) {
	if last := len(args) - 1; last > 0 && isFolder(args[last]) && !runID.MatchString(args[last]) {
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

func (f *historyFlags) find(ids, folder []string) (records []*runs.Record, err error) {
	history, err := f.open(folder, "")
	for i := 0; i < len(ids) && err == nil; i++ {
		var r *runs.Record
		r, err = history.Find(ids[i])
		records = append(records, r)
		err = failed(err)
	}
	return records, err
}

func (f *historyFlags) registerWhere(command *cobra.Command) {
	command.Flags().StringVar(&f.aggregate, "aggregate", "", "the `FOLDER` with the outputs and their records")
	f.registerFile(command)
}

func runsCommand() *cobra.Command {
	var f historyFlags
	var last int
	command := &cobra.Command{
		Use:   "runs [DIR]",
		Short: "List, compare and promote recorded runs",
		Long: `Runs lists the records of a workspace's runs, in all its environments, newest first.
A record has a run's settings, the fingerprints of its inputs, its timings and its metrics.`,
		Example: `  etd runs
  etd runs show 3
  etd runs compare 3 trial-1
  etd runs promote trial-1 --env production`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) > 0 && !isFolder(args[0]) {
				return fmt.Errorf("%q is neither show, compare, promote nor a folder", args[0])
			}
			history, err := f.open(args, f.environment)
			if err != nil {
				return err
			}
			if f.environment != "" {
				history = history.Of(f.environment)
			}
			records, err := history.List(cmp.Or(max(last, 0), math.MaxInt))
			if f.asJSON {
				return failed(errors.Join(err, writeJSON(command.OutOrStdout(), append([]*runs.Record{}, records...))))
			}
			return failed(errors.Join(err, printRuns(command.OutOrStdout(), history, records)))
		},
	}
	command.Flags().IntVar(&last, "last", 20, "list the last `N`, or with 0 all")
	command.Flags().BoolVar(&f.asJSON, "json", false, "print the whole records as JSON")
	command.Flags().StringVar(&f.environment, "env", "", "only the runs in the environment with this `NAME`")
	f.registerWhere(command)
	command.AddCommand(compareCommand("show ID [DIR]", "Print a run's record", "show 3", cobra.ExactArgs(1)),
		compareCommand("compare ID ID... [DIR]", "Print runs side by side, and mark what differs", "compare 3 trial-1", cobra.MinimumNArgs(2)), promoteCommand())
	return command
}

func printRuns(out io.Writer, history pipeline.History, records []*runs.Record) error {
	if len(records) == 0 {
		_, err := fmt.Fprintln(out, "no run has been recorded; 'etd run' makes one")
		return err
	}
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	columns := history.Columns(records)
	for row := -1; row < len(records); row++ {
		var cells []string
		for _, column := range columns {
			cells = append(cells, column.Title)
			if row >= 0 {
				cells[len(cells)-1] = data.Printable(column.Cells[row])
			}
		}
		fmt.Fprintln(w, strings.TrimRight(strings.Join(cells, "\t"), "\t"))
	}
	return w.Flush()
}

func compareCommand(use, short, example string, count cobra.PositionalArgs) *cobra.Command {
	var f historyFlags
	command := &cobra.Command{
		Use: use, Short: short, Example: "  etd runs " + example, Args: idsThenFolder(count),
		RunE: func(command *cobra.Command, args []string) error {
			ids, folder := splitFolder(args)
			records, err := f.find(ids, folder)
			if err != nil {
				return err
			} else if f.asJSON {
				return failed(writeJSON(command.OutOrStdout(), records))
			}
			w := tabwriter.NewWriter(command.OutOrStdout(), 0, 0, 2, ' ', 0)
			section := ""
			fmt.Fprintf(w, "\t%s\t\n", strings.Join(ids, "\t"))
			for _, line := range runs.Compare(transform.MetricNames(), records...) {
				if line.Section != section {
					fmt.Fprintf(w, "%s%s\n", line.Section, strings.Repeat("\t", len(ids)+1))
				}
				cells := slices.Concat([]string{map[bool]string{true: "* ", false: "  "}[line.Differs()] + line.Name}, line.Values, []string{line.Change})
				for i, cell := range cells {
					cells[i] = data.Printable(cell)
				}
				section = line.Section
				fmt.Fprintln(w, strings.Join(cells, "\t"))
			}
			return failed(w.Flush())
		},
	}
	command.Flags().BoolVar(&f.asJSON, "json", false, "print the records as JSON")
	f.registerWhere(command)
	return command
}

func promoteCommand() *cobra.Command {
	var f historyFlags
	command := &cobra.Command{
		Use:   "promote ID [DIR] --env NAME",
		Short: "Pin a run's settings to an environment",
		Long: `Promote writes a run's method, bins, limits, columns, intervals and review under
the environment's promotions, and leaves the rest of the pipeline file as it is.
The earlier ones stay as its history; promoting one again goes back to it.`,
		Example: "  etd runs promote trial-1 --env production",
		Args:    idsThenFolder(cobra.ExactArgs(1)),
		RunE: func(command *cobra.Command, args []string) error {
			if err := pipeline.CheckName(f.environment); err != nil {
				return fmt.Errorf("--env: %w", err)
			}
			records, err := f.find(splitFolder(args))
			if err != nil {
				return err
			}
			_, known := f.file.Environments[f.environment]
			if err := f.file.Promote(records[0], f.environment, time.Now()); err != nil {
				return failed(err)
			} else if !known {
				fmt.Fprintln(command.OutOrStdout(), "added the new environment", f.environment)
			}
			fmt.Fprintf(command.OutOrStdout(), "pinned the settings of run %s to %s in %s; 'etd run --env %[2]s' uses them\n", records[0].ID(), f.environment, data.Printable(f.file.Path))
			return nil
		},
	}
	command.Flags().StringVar(&f.environment, "env", "", "the `NAME` of the environment, which is added if it is new")
	cobra.CheckErr(command.MarkFlagRequired("env"))
	f.registerWhere(command)
	return command
}
