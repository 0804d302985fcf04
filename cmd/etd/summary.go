package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/etd-explorer/etd/transform/audit"
)

type summaryFlags struct {
	dataset datasetFlags
	cohort  audit.Cohort
	output  outputFlags
}

func summaryCommand() *cobra.Command {
	f := summaryFlags{dataset: datasetFlags{access: readsOnly}}
	command := &cobra.Command{
		Use:   "summary [DIR]",
		Short: "Print the triage and imputation tables",
		Long: `Summary prints the projects and the homes, worst first, and what was imputed per
meter, method and gap length. Where the outputs are missing or out of date, it
previews the run in memory. It changes nothing in the dataset.

It names the method, which like the other settings is the one that a run would use.
A condition may name the measures as well as the metadata, as a filter in the explorer.

With --out it writes the table of homes.
` + tableFormats,
		Example: `  etd summary ~/etd
  etd summary --household 117
  etd summary --where 'imputed > 10' --out doubtful.csv
  etd summary --project 2 --json | jq '.households[] | select(.imputed > 40) | .household'`,
		Args: cobra.MaximumNArgs(1),
		RunE: f.run,
	}
	addCohort(command, &f.cohort)
	f.output.registerWithJSON(command)
	f.dataset.register(command)
	f.dataset.registerStations(command)
	return command
}

func (f *summaryFlags) run(command *cobra.Command, args []string) error {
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
	summary, err := a.Summary(command.Context(), f.cohort)
	if err != nil {
		return failed(err)
	}
	// A home that cannot be read is in the tables too, so those are given first.
	return failed(errors.Join(f.show(command, summary), summary.Unreadable))
}

func (f *summaryFlags) show(command *cobra.Command, summary *audit.Summary) error {
	out := command.OutOrStdout()
	switch {
	case f.output.asJSON:
		return printJSON(out, summary)
	case f.output.path != "":
		printLines(command.ErrOrStderr(), "note: method ", summary.Method)
		return f.output.writeTable(command, summary.Homes)
	}
	if err := printTables(out, summary.Tables...); err != nil {
		return err
	}
	_, err := fmt.Fprintln(out, "\nGaps are filled by method", summary.Method)
	return err
}
