package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/export"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/audit"
)

type exportFlags struct {
	dataset datasetFlags
	cohort  audit.Cohort
	period  periodFlags
	output  outputFlags
	table   string
	query   query.Query
}

func exportCommand() *cobra.Command {
	var f exportFlags
	command := &cobra.Command{
		Use:   "export [DIR] --table TABLE --out PATH",
		Short: "Write some columns and rows of a table to a file",
		Long: `Export streams a table to CSV, Parquet, JSON lines or a workbook. The ids and
ReadingDate always come along. Naming a column of the index or the weather joins
it. A column that the ETD's model does not know to be harmless, such as a
supplier's id or a tenant's name, comes only if --columns names it in full.

A condition may name any column, and chooses rows. Dates are on the dataset's clock.
` + tableFormats,
		Example: `  etd export --table household_60min --out hours.csv
  etd export --table household_15min --columns '*Diff,Oppervlakte,Temperatuur' \
    --where 'ProjectIdBSV == 1 && Oppervlakte >= 100' --from 2023-01-01 --to 2023-03-31 --out winter.parquet
  etd export --table project_24h --with-weather --out - | head`,
		Args: cobra.MaximumNArgs(1),
		RunE: f.run,
	}
	flags := command.Flags()
	flags.StringVar(&f.table, "table", "", tableUsage)
	cobra.CheckErr(command.MarkFlagRequired("table"))
	flags.StringSliceVar(&f.query.Columns, "columns", nil, "these `COLUMNS`, by name or by a pattern with * (default all)")
	flags.BoolVar(&f.query.Metadata, "with-metadata", false, "add the index's columns that are known to be harmless")
	flags.BoolVar(&f.query.Weather, "with-weather", false, "add all weather columns")
	addCohort(command, &f.cohort)
	f.period.register(command)
	f.output.registerRequired(command)
	f.dataset.register(command)
	f.dataset.registerWeather(command)
	return command
}

func (f *exportFlags) run(command *cobra.Command, args []string) (err error) {
	f.query.Where = f.cohort.Condition()
	f.query.Table, err = query.ParseTable(f.table)
	if err != nil {
		return fmt.Errorf("--table: %w", err)
	}
	if err := export.CheckPath(f.output.path); err != nil {
		return err
	}
	options, err := f.dataset.options(args, f.output.path)
	if err != nil {
		return err
	}
	f.query.Period, err = f.period.parse(data.Calendar{Clock: *options.Clock})
	if err != nil {
		return err
	}
	return failed(f.write(command, options))
}

func (f *exportFlags) write(command *cobra.Command, options transform.Options) error {
	opened, err := transform.OpenDataset(options)
	if err != nil {
		return err
	}
	if err := f.checkIDs(opened); err != nil {
		return err
	}
	job := audit.ExportJob{
		Query:      f.query,
		Path:       f.output.path,
		Stdout:     command.OutOrStdout(),
		MayReplace: f.output.checkReplace,
	}
	rows, columns, notes, err := audit.Export(command.Context(), opened, options, job)
	if err != nil {
		return err
	}
	printLines(command.ErrOrStderr(), "note: ", notes...)
	if isFile(job.Path) {
		size := data.Count(int(rows), "row") + " of " + data.Count(columns, "column")
		printLine(command.OutOrStdout(), "wrote %s to %s", size, job.Path)
	}
	return nil
}

// checkIDs refuses numbers that the table has no rows for. A condition that chooses nothing is no error.
func (f *exportFlags) checkIDs(opened *query.Dataset) error {
	ids := audit.Cohort{Projects: f.cohort.Projects, Households: f.cohort.Households}.Condition()
	if ids == "" {
		return nil
	}
	if scan, err := opened.Scan(query.Query{Table: f.query.Table, Where: ids}); err == nil && scan.Empty() {
		if f.query.Table == query.Fine {
			return fmt.Errorf("no home with %s has fine data", ids)
		}
		const advice = "'etd summary' lists the homes, and which are left out"
		return fmt.Errorf("%s has no rows with %s; %s", f.query.Table, ids, advice)
	}
	return nil
}
