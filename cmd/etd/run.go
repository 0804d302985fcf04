package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/backtest"
)

func runCommand() *cobra.Command {
	var dataset datasetFlags
	var stages, intervals []string
	var force, scored bool
	var workers int
	command := &cobra.Command{
		Use:   "run [DIR]",
		Short: "Run the pipeline",
		Long: `Run turns DIR/mapped into the 19 files of DIR/aggregate, through the stages
combine, average, impute, calculate, resample and aggregate. A stage that runs
without the one before it reads that stage's files.

Projects that have not changed are copied from the earlier outputs, which are
replaced only when the whole run has succeeded and its assertions hold.

Flags win over the settings in DIR/pipeline.yaml. The review, method, bins, limits
and columns that a run is given hold for later commands too, until --defaults.`,
		Example: `  etd run ~/etd
  etd run --mapped /data/mapped --aggregate out --review review.xlsx
  etd run --method etd --bins floor --aggregate as-published
  etd run --stages resample,aggregate --intervals 15min,60min
  etd run --columns Zon-opwekTotaal --aggregate pv-only
  etd run --limit ElektriciteitsgebruikWarmtepomp=1.5`,
		RunE: func(command *cobra.Command, args []string) error {
			options, err := dataset.options(args)
			if err != nil {
				return err
			}
			options.Force = force
			options.Workers = cmp.Or(workers, options.Workers)
			if scored {
				options.Backtest = backtest.Metrics
			}
			err = cmp.Or(override(&options.Stages, "--stages", stages, transform.ParseStage), override(&options.Intervals, "--intervals", intervals, data.ParseInterval))
			if err := cmp.Or(err, errors.Join(options.Validate(), checkFlagsApply(command, options))); err != nil {
				return err
			}
			if pinned := dataset.file.Pinned(options.Environment); pinned != "" {
				fmt.Fprintf(command.OutOrStdout(), "%s has the settings of run %s pinned to it\n", options.Environment, data.Printable(pinned))
			}
			return runPipeline(command, options)
		},
	}
	dataset.register(command)
	command.Flags().StringSliceVar(&stages, "stages", nil, "run only these `STAGES` (default all six)")
	command.Flags().StringSliceVar(&intervals, "intervals", nil, "resample and aggregate to these `INTERVALS` (default 5min,15min,60min,6h,24h)")
	command.Flags().BoolVar(&force, "force", false, "recompute what is up to date, and let --columns replace the outputs of a fuller run")
	command.Flags().BoolVar(&scored, "backtest", false, "add the backtest's scores to the run's record")
	command.Flags().IntVar(&workers, "workers", 0, "compute on `N` cores (default all)")
	return command
}

// checkFlagsApply refuses a setting that none of the chosen stages would use.
func checkFlagsApply(command *cobra.Command, options transform.Options) error {
	check := func(flag string, users ...transform.Stage) error {
		chosen := func(s transform.Stage) bool { return slices.Contains(options.Stages, s) }
		if command.Flags().Changed(flag) && options.Stages != nil && !slices.ContainsFunc(users, chosen) {
			return fmt.Errorf("--%s has no effect without one of the stages %v", flag, users)
		}
		return nil
	}
	return errors.Join(
		check("review", transform.Combine),
		check("limit", transform.Combine, transform.Average, transform.Impute),
		check("method", transform.Combine, transform.Average, transform.Impute),
		check("bins", transform.Resample),
		check("columns", transform.Average, transform.Impute),
		check("intervals", transform.Resample, transform.Aggregate),
		check("backtest", transform.Stages()[transform.Impute:]...),
	)
}

func runPipeline(command *cobra.Command, options transform.Options) error {
	display := newProgressDisplay(command.ErrOrStderr())
	options.OnProgress = display.update
	report, err := transform.Run(command.Context(), options)
	display.finish(err == nil && !report.UpToDate)
	if errors.Is(err, transform.ErrRejected) {
		err = fmt.Errorf("%w\nthe outputs are as they were; 'etd summary' shows which homes are worst", err)
	}
	if err != nil {
		return failed(err)
	}
	printReport(command.OutOrStdout(), report, options.Folders.Aggregate)
	return nil
}

func printReport(out io.Writer, report *transform.Report, folder string) {
	const shownPerKind = 3
	lines := report.Summary()
	if last := &lines[len(lines)-1]; report.UpToDate {
		*last += "; --force runs again"
	} else {
		*last += " to " + data.Printable(folder)
	}
	for _, line := range lines {
		fmt.Fprintln(out, line)
	}
	if report.Warnings() == 0 {
		return
	}
	for kind, notes := range report.Notes {
		if len(notes) == 0 {
			continue
		}
		fmt.Fprintf(out, "\n%v (%s)\n", transform.NoteKind(kind), data.Thousands(int64(report.NoteCounts[kind])))
		var others []string
		shown := 0
		for _, note := range notes {
			if shown < shownPerKind || note.Household == transform.NoHousehold {
				fmt.Fprintln(out, " ", data.Printable(note.String()))
				shown++
			} else {
				others = append(others, strconv.FormatInt(note.Household, 10))
			}
		}
		if more := data.Thousands(int64(report.NoteCounts[kind] - shown)); len(others) > 0 {
			fmt.Fprintf(out, "  and %s more, also in households %s\n", more, strings.Join(others, ", "))
		} else if report.NoteCounts[kind] > shown {
			fmt.Fprintf(out, "  and %s more in the same households\n", more)
		}
	}
	fmt.Fprintf(out, "\n%s, listed in %s\n", data.Count(report.Warnings(), "warning"), data.Printable(report.WarningsPath))
}
