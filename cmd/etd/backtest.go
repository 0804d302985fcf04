package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/transform/backtest"
)

type backtestFlags struct {
	dataset                datasetFlags
	cohort                 audit.Cohort
	output                 outputFlags
	request                backtest.Request
	outage                 string
	lengths, by, variables []string
}

func backtestCommand() *cobra.Command {
	f := backtestFlags{dataset: datasetFlags{access: readsOnly}}
	command := &cobra.Command{
		Use:   "backtest [DIR]",
		Short: "Measure how well each method fills gaps in this dataset",
		Long: `Backtest hides stretches of measured data, fills them as a run would, and scores
the methods linear, etd and analog against what was hidden. It writes nothing
to the dataset, and needs no earlier run.

A condition may name the ids and the metadata.
` + tableFormats,
		Example: `  etd backtest ~/etd
  etd backtest --project 2 --lengths own
  etd backtest --outage project --variables Zon-opwekTotaal --by length
  etd backtest --by household,length --out scores.csv`,
		Args: cobra.MaximumNArgs(1),
		RunE: f.run,
	}
	const (
		lengthsUsage = "hide these `LENGTHS`, or with own those of the dataset's gaps (default 2h,6h,1d,1w)"
		outageUsage  = "`WHAT` loses its data: a meter, a home or a project"
		byUsage      = "a row for each variable and for each of these `KEYS`: length, project, household"
	)
	flags := command.Flags()
	flags.StringSliceVar(&f.lengths, "lengths", nil, lengthsUsage)
	flags.StringVar(&f.outage, "outage", string(backtest.HomeOutage), outageUsage)
	flags.IntVar(&f.request.Rounds, "rounds", 0, "repeat `N` times with other stretches (default more for less data)")
	addSeed(command, &f.request.Seed)
	flags.StringSliceVar(&f.variables, "variables", nil, "give only the scores of these `VARIABLES`")
	alsoAnswerTo(command, "variable", "variables")
	flags.StringSliceVar(&f.by, "by", nil, byUsage)
	addCohort(command, &f.cohort)
	f.output.registerWithJSON(command)
	f.dataset.registerFolders(command)
	f.dataset.registerMeters(command)
	f.dataset.registerStations(command)
	return command
}

func (f *backtestFlags) run(command *cobra.Command, args []string) error {
	if err := f.parseRequest(); err != nil {
		return err
	}
	grouping, err := backtest.GroupBy(f.by, f.variables)
	if err != nil {
		return err
	}
	if err := f.output.checkFormat(); err != nil {
		return err
	}
	a, err := f.dataset.open(args, f.output.path)
	if err != nil {
		return err
	}
	if err := f.cohort.Check(a); err != nil {
		return failed(err)
	}

	display := newProgressDisplay(command.ErrOrStderr())
	result, err := backtest.Run(command.Context(), a, f.request, display.update)
	display.clear()
	if err != nil {
		return failed(err)
	}
	return failed(f.show(command, result, grouping))
}

func (f *backtestFlags) parseRequest() (err error) {
	f.request.Where = f.cohort.Condition()
	f.request.Outage = backtest.Outage(strings.ToLower(f.outage))
	f.request.OwnLengths = len(f.lengths) == 1 && strings.EqualFold(f.lengths[0], "own")
	if !f.request.OwnLengths {
		f.request.Lengths, err = parseList("lengths", f.lengths, data.ParseDuration)
		if err != nil {
			return err
		}
	}
	return f.request.Validate()
}

func (f *backtestFlags) show(command *cobra.Command, result *backtest.Result, grouping backtest.Grouping) error {
	scores, err := result.Report(grouping)
	if err != nil {
		return err
	}
	out := command.OutOrStdout()
	switch {
	case f.output.asJSON:
		return printJSON(out, scores)
	case f.output.path != "":
		printLines(command.ErrOrStderr(), "", result.Hidden, result.Speed)
		return f.output.writeTable(command, scores.Table)
	}
	fmt.Fprintf(out, "%s\n\n", result.Hidden)
	if err := printTables(out, scores.Printed...); err != nil {
		return err
	}
	_, err = fmt.Fprintf(out, "\n%s\n%s\n", scores.Legend, result.Speed)
	return err
}
