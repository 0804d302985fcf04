package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/export"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/transform"
)

func exportCommand() *cobra.Command {
	dataset := datasetFlags{hasOwnColumns: true}
	var homes cohortFlags
	var period periodFlags
	var q query.Query
	var table, out string
	command := &cobra.Command{
		Use:   "export [DIR] --table TABLE --out FILE",
		Short: "Write some columns and rows of a table to a file",
		Long: `Export streams a table to CSV, Parquet, JSON lines or a workbook. The ids and
ReadingDate always come along. Naming a column of the index or the weather joins
it. A column that the ETD's model does not know to be harmless, such as a
supplier's id or a tenant's name, comes only if --columns names it in full.`,
		Example: `  etd export --table household_60min --out hours.csv
  etd export --table household_15min --columns '*Diff,Oppervlakte,Temperatuur' \
    --where 'ProjectIdBSV == 1 && Oppervlakte >= 100' --from 2023-01-01 --to 2023-03-31 --out winter.parquet
  etd export --table project_24h --with-weather --out - | head`,
		RunE: func(command *cobra.Command, args []string) (err error) {
			if q.Table, err = query.ParseTable(table); err != nil {
				return fmt.Errorf("--table: %w", err)
			}
			q.Where = homes.condition(command)
			q.Period, err = period.parse()
			if err := errors.Join(err, export.CheckPath(out)); err != nil {
				return err
			}
			options, err := dataset.optionsForWriting(args, out)
			if err != nil {
				return err
			}
			opened, err := query.Open(options.Folders, options.Review)
			if err != nil {
				return failed(err)
			}
			opened.Clock = *options.Clock
			if ids := homes.ids(command); ids != "" {
				if scan, err := opened.Scan(query.Query{Table: q.Table, Where: ids}); err == nil && scan.Empty() {
					return failed(fmt.Errorf("%s has no rows with %s; 'etd summary' lists the homes, and which are left out", q.Table, strings.TrimSpace(ids)))
				}
			}
			return failed(runExport(command, opened, options, q, out))
		},
	}
	flags := command.Flags()
	flags.StringVar(&table, "table", "", "the `TABLE` to read, such as household_60min, project_24h or mapped")
	flags.StringVar(&out, "out", "", "a .csv, .parquet, .jsonl or .xlsx `FILE`, or - for CSV on standard output")
	flags.StringSliceVar(&q.Columns, "columns", nil, "these `COLUMNS`, by name or by a pattern with * (default all)")
	homes.register(command, "only the rows for which this `CONDITION` holds")
	period.register(command)
	flags.BoolVar(&q.Metadata, "with-metadata", false, "add the index's columns that are known to be harmless")
	flags.BoolVar(&q.Weather, "with-weather", false, "add all weather columns")
	dataset.register(command)
	dataset.registerWeather(command)
	cobra.CheckErr(errors.Join(command.MarkFlagRequired("table"), command.MarkFlagRequired("out")))
	return command
}

func runExport(command *cobra.Command, opened *query.Dataset, options transform.Options, q query.Query, out string) error {
	var status transform.Status
	var checking errgroup.Group
	checking.Go(func() (err error) {
		status, err = transform.CheckStatus(options, opened.Index)
		return err
	})
	scan, err := opened.Scan(q)
	checked := checking.Wait()
	if err := cmp.Or(err, checked); err != nil {
		return err
	}
	origin, err := transform.OriginOf(opened, status, q.Table)
	if err != nil {
		return err
	}
	if err := origin.Check(options); err != nil {
		return err
	}
	if err := checkReplace(command, out, export.Names(scan.Fields), scan.HeldBack()...); err != nil {
		return err
	}
	rows, err := export.Write(command.Context(), out, command.OutOrStdout(), scan.Fields, scan)
	if err != nil {
		return err
	}
	for _, note := range slices.Concat(origin.Notes(), status.Caveats(q.Table), opened.Index.Warnings(), scan.Notes()) {
		fmt.Fprintln(command.ErrOrStderr(), "note:", data.Printable(note))
	}
	if out != export.Stdout {
		fmt.Fprintf(command.OutOrStdout(), "wrote %s of %s to %s\n", data.Count(int(rows), "row"), data.Count(len(scan.Fields), "column"), data.Printable(out))
	}
	return nil
}
