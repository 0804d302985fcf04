package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/dataset"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/transform/backtest"
)

type runFlags struct {
	cluster                   clusterFlags
	dataset                   datasetFlags
	sample                    audit.Cohort
	stages, intervals, tables []string
	force, backtest           bool
	workers                   int
}

func runCommand() *cobra.Command {
	f := runFlags{dataset: datasetFlags{access: runsPipeline}}
	command := &cobra.Command{
		Use:   "run [DIR]",
		Short: "Run the pipeline",
		Long: `Run turns DIR/mapped into the 19 files of DIR/aggregate, through the stages
combine, average, impute, calculate, resample and aggregate. A stage that runs
without the one before it reads that stage's files.

Projects that have not changed are copied from the earlier outputs, which are
replaced only when the whole run has succeeded and its assertions hold.

Flags win over the settings in DIR/pipeline.yaml. The review, method, bins, limits,
meters, tables and layout that a run is given hold for later commands too, until
--defaults.

With --project, --household or --where, a run takes only that sample of the homes,
and writes to DIR/aggregate-sample. Other commands read that with --aggregate.`,
		Example: `  etd run ~/etd
  etd run --mapped /data/mapped --aggregate out --review review.xlsx
  etd run --method etd --bins floor --aggregate as-published
  etd run --stages resample,aggregate --intervals 15min,1h
  etd run --tables 'household_calculated,project_*' --layout parts
  etd run --project 3 --where 'Oppervlakte > 100'
  etd run --meters Zon-opwekTotaal --aggregate pv-only
  etd run --limit ElektriciteitsgebruikWarmtepomp=1.5`,
		Args: cobra.MaximumNArgs(1),
		RunE: f.run,
	}
	const (
		intervalsUsage = "resample and aggregate to these `INTERVALS` (default 5min,15min,60min,6h,24h)"
		tablesUsage    = "write only these `TABLES`, by name or as in project_* (default all)"
		layoutUsage    = "write the tables in this `LAYOUT`: files (the default), or parts, a folder with a file per project"
		forceUsage     = "recompute what is up to date, and let --meters replace the outputs of a fuller run"
	)
	flags := command.Flags()
	flags.StringSliceVar(&f.stages, "stages", nil, "run only these `STAGES` (default all six)")
	flags.StringSliceVar(&f.intervals, "intervals", nil, intervalsUsage)
	flags.StringSliceVar(&f.tables, "tables", nil, tablesUsage)
	flags.Var(parsed(&f.dataset.given.Layout, unmarshal[data.Layout]), "layout", layoutUsage)
	flags.BoolVar(&f.force, "force", false, forceUsage)
	flags.BoolVar(&f.backtest, "backtest", false, "add the backtest's scores to the run's record")
	flags.IntVar(&f.workers, "workers", 0, "compute on `N` cores (default all)")
	addCohort(command, &f.sample)
	f.dataset.register(command)
	f.cluster.register(command)
	return command
}

func (f *runFlags) run(command *cobra.Command, args []string) error {
	tables, err := transform.FindTables(f.tables...)
	if err != nil {
		return fmt.Errorf("--tables: %w", err)
	}
	f.dataset.given.Tables = tables
	f.dataset.given.Sample = f.sample.Condition()
	ws, err := f.dataset.resolve(args)
	if err != nil {
		return err
	}
	options := ws.Options
	if err := f.applyTo(&options); err != nil {
		return err
	}
	if err := errors.Join(options.Validate(), checkFlagsApply(command, options.Stages)); err != nil {
		return err
	}
	if err := f.checkSample(options); err != nil {
		return err
	}
	if pinned := ws.File.Pinned(options.Environment); pinned != "" {
		printLine(command.OutOrStdout(), "%s has the settings of run %s pinned to it", options.Environment, pinned)
	}
	return runPipeline(command, options)
}

// checkSample reports an id that picks no home, which among others would pass unnoticed.
func (f *runFlags) checkSample(options transform.Options) error {
	if len(f.sample.Projects)+len(f.sample.Households) == 0 {
		return nil
	}
	index, err := dataset.ReadIndex(options.Folders, options.Review)
	if err != nil {
		return failed(err)
	}
	return f.sample.CheckAmong(index.Households)
}

// applyTo sets what work to do. Unlike the settings, that counts for one run only.
func (f *runFlags) applyTo(options *transform.Options) error {
	stages, err := parseList("stages", f.stages, unmarshal[transform.Stage])
	if err != nil {
		return err
	}
	intervals, err := parseList("intervals", f.intervals, data.ParseInterval)
	if err != nil {
		return err
	}
	if stages != nil {
		options.Stages = stages
	}
	if intervals != nil {
		options.Intervals = intervals
	}
	if f.backtest {
		options.Backtest = backtest.Metrics
	}
	options.Force = f.force
	options.Workers = cmp.Or(f.workers, options.Workers)
	return f.cluster.applyTo(options)
}

// checkFlagsApply refuses a setting that none of the chosen stages would use.
func checkFlagsApply(command *cobra.Command, chosen []transform.Stage) error {
	if chosen == nil {
		return nil
	}
	isChosen := func(stage transform.Stage) bool { return slices.Contains(chosen, stage) }
	check := func(flag string, users ...transform.Stage) error {
		if command.Flags().Changed(flag) && !slices.ContainsFunc(users, isChosen) {
			return fmt.Errorf("--%s has no effect without one of the stages %v", flag, users)
		}
		return nil
	}
	return errors.Join(
		check("review", transform.Combine),
		check("limit", transform.Combine, transform.Average, transform.Impute),
		check("method", transform.Combine, transform.Average, transform.Impute),
		check("bins", transform.Resample),
		check("meters", transform.Average, transform.Impute),
		check("intervals", transform.Resample, transform.Aggregate),
		check("backtest", transform.Stages()[transform.Impute:]...),
	)
}

func runPipeline(command *cobra.Command, options transform.Options) error {
	display := newProgressDisplay(command.ErrOrStderr())
	options.OnProgress = display.update
	report, err := transform.Run(command.Context(), options)
	if err == nil && !report.UpToDate {
		display.keep()
	} else {
		display.clear()
	}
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
	ending := " to " + folder
	if report.UpToDate {
		ending = "; --force runs again"
	}
	lines := report.Summary()
	lines[len(lines)-1] += ending
	printLines(out, "", lines...)
	if lines := report.MainFindings(); len(lines) > 0 {
		fmt.Fprintln(out)
		printLines(out, "", append(lines, "'etd faults' lists them all, with their corrections")...)
	}
	if report.Warnings() == 0 {
		return
	}

	for kind, notes := range report.Notes {
		if len(notes) > 0 && !transform.NoteKind(kind).IsDetail() {
			fmt.Fprintf(out, "\n%v (%s)\n", transform.NoteKind(kind), data.Thousands(int64(report.NoteCounts[kind])))
			printNotes(out, notes, report.NoteCounts[kind])
		}
	}
	fmt.Fprintln(out)
	printLine(out, "every warning is listed in %s", report.WarningsPath)
}

// printNotes prints the first notes of a kind, and names the homes of the others. Count is how many there were in all.
func printNotes(out io.Writer, notes []transform.Note, count int) {
	const mostShown = 3
	var otherHomes []int64
	shown := 0
	for _, note := range notes {
		if shown >= mostShown && note.Household != transform.NoHousehold {
			otherHomes = append(otherHomes, note.Household)
			continue
		}
		printLines(out, "  ", note.String())
		shown++
	}

	more := data.Thousands(int64(count - shown))
	switch {
	case len(otherHomes) > 0:
		printLine(out, "  and %s more, also in households %s", more, data.List(otherHomes))
	case count > shown:
		printLine(out, "  and %s more in the same homes", more)
	}
}
