package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/transform/report"
)

type reportFlags struct {
	dataset datasetFlags
	cohort  audit.Cohort
	output  outputFlags
}

func reportCommand() *cobra.Command {
	var f reportFlags
	command := &cobra.Command{
		Use:   "report [DIR] --out FILE.html",
		Short: "Write one page with the quality, the coverage and the main plots",
		Long: `Report writes a self-contained HTML page about a dataset, a project or a cohort.
It names homes by HuisIdBSV, and has no supplier ids, metadata or notes.

A condition may name the ids and the metadata.`,
		Example: `  etd report --out report.html
  etd report --project 2 --out project-2.html`,
		Args: cobra.MaximumNArgs(1),
		RunE: f.run,
	}
	addCohort(command, &f.cohort)
	f.output.registerRequired(command)
	f.dataset.register(command)
	f.dataset.registerWeather(command)
	f.dataset.registerZone(command)
	return command
}

func (f *reportFlags) run(command *cobra.Command, args []string) error {
	path := f.output.path
	if err := report.CheckPagePath(path); err != nil {
		return fmt.Errorf("--out: %w", err)
	}
	a, err := f.dataset.open(args, path)
	if err != nil {
		return err
	}
	if err := f.output.checkReplace(nil, nil); err != nil {
		return err
	}
	page, err := report.HTML(command.Context(), a, f.cohort)
	if err != nil {
		return failed(err)
	}
	if err := store.ReplaceWith(path, page); err != nil {
		return failed(err)
	}
	printLines(command.OutOrStdout(), "wrote ", path)
	return nil
}
