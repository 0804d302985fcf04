package main

import (
	"errors"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/audit"
)

func statusCommand() *cobra.Command {
	var dataset datasetFlags
	command := &cobra.Command{
		Use:   "status [DIR]",
		Short: "Say which outputs are out of date, and why",
		Long:  `Status compares the outputs with the inputs and the settings. It writes nothing.`,
		Example: `  etd status ~/etd
  etd status --review new-review.xlsx`,
		RunE: func(command *cobra.Command, args []string) error {
			options, err := dataset.optionsForReading(args)
			if err != nil {
				return err
			}
			opened, err := query.Open(options.Folders, options.Review)
			if err != nil {
				return failed(err)
			}
			status, err := transform.CheckStatus(options, opened.Index)
			if err != nil {
				return failed(err)
			}
			w := tabwriter.NewWriter(command.OutOrStdout(), 0, 0, 2, ' ', 0)
			for _, stage := range transform.Stages() {
				fmt.Fprintf(w, "%v\t%v\t%s\n", stage, status.Stages[stage], describeStage(stage, status))
			}
			for _, reason := range status.Reasons {
				fmt.Fprintln(w, "because:", data.Printable(reason))
			}
			for _, warning := range opened.Index.Warnings() {
				fmt.Fprintln(w, "warning:", warning)
			}
			fmt.Fprintln(w, "settings:", data.Printable(options.DescribeSettings()))
			if names := options.Remembered(); len(names) > 0 {
				fmt.Fprintf(w, "from an earlier run: %s; 'etd run --defaults' undoes that\n", data.List(names))
			}
			return failed(w.Flush())
		},
	}
	dataset.register(command)
	return command
}

func describeStage(stage transform.Stage, status transform.Status) string {
	var parts, lacking []string
	if written := status.Written[stage]; !written.IsZero() {
		parts = append(parts, "written "+written.Format(time.DateTime)+" UTC")
	}
	for _, table := range stage.Tables(data.Intervals()) {
		if status.Tables[table] == transform.NotRun && status.Stages[stage] != transform.NotRun {
			lacking = append(lacking, string(table))
		}
	}
	if len(lacking) > 0 {
		parts = append(parts, "lacks "+strings.Join(lacking, ", "))
	}
	return strings.Join(parts, "; ")
}

func verifyCommand() *cobra.Command {
	var dataset datasetFlags
	command := &cobra.Command{
		Use:   "verify [DIR]",
		Short: "Check the outputs against their checksums and the pipeline's invariants",
		Long: `Verify reads the outputs and checks that each has the manifest's checksum, that
no filled Diff is negative or over its limit, that closed gaps sum to their jump,
and that the household tables agree on rows and energy. It writes nothing.`,
		Example: `  etd verify ~/etd
  etd verify --aggregate /data/from-etdtransform`,
		RunE: func(command *cobra.Command, args []string) error {
			options, err := dataset.optionsForReading(args)
			if err != nil {
				return err
			}
			return failed(verify(command, options))
		},
	}
	dataset.register(command)
	return command
}

func verify(command *cobra.Command, options transform.Options) error {
	files, problems, err := transform.VerifyChecksums(command.Context(), options.Folders)
	if err != nil {
		return err
	}
	a, err := audit.Open(options)
	if err != nil {
		return errors.Join(append(problems, err)...)
	}
	households, broken, err := a.VerifyInvariants(command.Context())
	problems = append(problems, broken...)
	if err != nil {
		return errors.Join(append(problems, err)...)
	}
	if files+households+len(problems) == 0 {
		return fmt.Errorf("%s has no outputs to verify", options.Folders.Aggregate)
	}
	checked := "the checksums of " + data.Count(files, "file")
	if files == 0 {
		checked = "no checksums, for lack of a manifest,"
	}
	fmt.Fprintf(command.OutOrStdout(), "checked %s and the invariants of %s: %s\n", checked, data.Count(households, "household"), data.Count(len(problems), "problem"))
	if len(problems) > 0 {
		problems = append(problems, errors.New("'etd run --force' makes the outputs again"))
	}
	return errors.Join(problems...)
}
