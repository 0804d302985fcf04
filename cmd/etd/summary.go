package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/export"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/audit"
)

func summaryCommand() *cobra.Command {
	var dataset datasetFlags
	var homes cohortFlags
	var out string
	var asJSON bool
	command := &cobra.Command{
		Use:   "summary [DIR]",
		Short: "Print the triage and imputation tables",
		Long: `Summary prints the projects and households, worst first, and what was imputed per
meter, method and gap length. Where the outputs are missing or out of date, it
previews the run in memory. It changes nothing in the dataset.

It names the method, which like the other settings is the one that a run would use.`,
		Example: `  etd summary ~/etd
  etd summary --household 117
  etd summary --project 2 --json | jq '.households[] | select(.imputed > 40) | .household'`,
		RunE: func(command *cobra.Command, args []string) error {
			if out != "" {
				if err := export.CheckPath(out); err != nil {
					return err
				}
			}
			a, err := dataset.open(args, out)
			if err != nil {
				return err
			}
			chosen, err := a.Cohort(homes.ids(command))
			if err != nil {
				return failed(err)
			}
			triages, err := a.TriageMatching(command.Context(), chosen, homes.where)
			if err != nil {
				return failed(err)
			}
			method, err := methodOf(a, triages)
			if err != nil {
				return failed(err)
			}
			tables := a.SummaryTables(triages, command.Flags().Changed("household"))
			switch {
			case out != "":
				fmt.Fprintln(command.ErrOrStderr(), "note: method", method)
				err = writeTable(command, out, tables[1].Columns())
			case asJSON:
				err = printSummaryJSON(command.OutOrStdout(), tables, method)
			default:
				err = printTables(command.OutOrStdout(), tables)
				fmt.Fprintln(command.OutOrStdout(), "\nGaps are filled by method", method)
			}
			return failed(errors.Join(err, unreadable(a, triages)))
		},
	}
	dataset.register(command)
	command.Flags().StringVar(&dataset.stations, "stations", "", "a workbook or CSV `FILE` with metadata of the projects")
	homes.register(command, "only the households for which this `CONDITION` holds, as in the explorer's filter")
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON, with a list of objects for each table")
	command.Flags().StringVar(&out, "out", "", "write the households to a .csv, .parquet, .jsonl or .xlsx `FILE`")
	return command
}

// methodOf names the one behind some triages, which are of a preview or of the outputs.
func methodOf(a *audit.Audit, triages []*audit.Triage) (string, error) {
	isStored := func(t *audit.Triage) bool { return !a.Previews(t.ID) }
	if !slices.ContainsFunc(triages, isStored) {
		return string(a.Options.Method), nil
	}
	origin, err := transform.OriginOf(a.Dataset, a.Status, data.Imputed)
	if err != nil {
		return "", err
	}
	return cmp.Or(string(origin.Method), "unknown"), origin.Check(a.Options)
}

// unreadable returns the errors of included households, which would stop a run.
func unreadable(a *audit.Audit, triages []*audit.Triage) (err error) {
	for _, t := range triages {
		if t.Quality == nil && t.Status == data.Included && (a.Index != nil || a.Has(data.Imputed)) {
			err = errors.Join(err, fmt.Errorf("household %d: %s", t.ID, t.Reasons[0]))
		}
	}
	return err
}

func printTables(out io.Writer, tables []audit.SummaryTable) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	separator := ""
	for _, table := range tables {
		for i, row := range table.Rows {
			var names, texts []string
			for _, cell := range row {
				names = append(names, cell.Name)
				texts = append(texts, data.Printable(cell.Text))
			}
			if i == 0 {
				fmt.Fprintf(w, "%s%s\n%s\n", separator, table.Title, strings.Join(names, "\t"))
			}
			fmt.Fprintln(w, strings.Join(texts, "\t"))
			separator = "\n"
		}
	}
	return w.Flush()
}

func printSummaryJSON(out io.Writer, tables []audit.SummaryTable, method string) error {
	document := map[string][]map[string]any{"settings": {{"method": method}}}
	for _, table := range tables {
		document[table.Name] = []map[string]any{}
		for _, row := range table.Rows {
			object := map[string]any{}
			for _, cell := range row {
				object[cell.Name] = cell.Value
			}
			document[table.Name] = append(document[table.Name], object)
		}
	}
	return writeJSON(out, document)
}

func writeJSON(out io.Writer, document any) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	return encoder.Encode(document)
}
