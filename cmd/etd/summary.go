package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/transform/qc"
)

func summaryCommand() *cobra.Command {
	var dataset datasetFlags
	var project, household int64
	var asJSON bool
	command := &cobra.Command{
		Use:   "summary [DIR]",
		Short: "Print the triage and imputation tables",
		Long: `Summary prints the projects and households, worst first, and what was imputed per
meter, method and gap length. Where the outputs are missing or out of date, it
previews the run in memory. It writes nothing.

The review workbook, limits and columns are the last run's unless given.`,
		Example: `  etd summary ~/etd
  etd summary --household 117
  etd summary --project 2 --json | jq '.households[] | select(.imputed > 40) | .household'`,
		RunE: func(command *cobra.Command, args []string) error {
			options, err := dataset.optionsOfLastRun(args)
			if err != nil {
				return err
			}
			a, err := audit.Open(options)
			if err != nil {
				return failed(err)
			}
			flags := command.Flags()
			chosen := slices.DeleteFunc(slices.Clone(a.Households), func(h data.Household) bool {
				return flags.Changed("project") && h.Project != project || flags.Changed("household") && h.ID != household
			})
			if len(chosen) == 0 {
				return failed(errors.New("the dataset has no household that matches --project and --household"))
			}
			households, unreadable := triageAll(command.Context(), a, chosen)
			if err := command.Context().Err(); err != nil {
				return err
			}
			tables := summaryTables(a, households, flags.Changed("household"))
			if asJSON {
				return failed(errors.Join(printJSON(command.OutOrStdout(), tables), unreadable))
			}
			return failed(errors.Join(printTables(command.OutOrStdout(), tables), unreadable))
		},
	}
	dataset.register(command)
	command.Flags().Int64Var(&project, "project", 0, "only the project with this `ID`")
	command.Flags().Int64Var(&household, "household", 0, "only the household with this `ID`")
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON, with a list of objects for each table")
	return command
}

// triageAll also returns the errors of included households, which would stop a run.
func triageAll(ctx context.Context, a *audit.Audit, households []data.Household) ([]*audit.Triage, error) {
	triages, errs := make([]*audit.Triage, len(households)), make([]error, len(households))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, h := range households {
		group.Go(func() error {
			quality, err := a.Quality(ctx, h.ID)
			if triages[i] = audit.TriageHousehold(h, quality, err); err != nil && h.Status == data.Included {
				errs[i] = fmt.Errorf("household %d: %w", h.ID, err)
			}
			return nil
		})
	}
	return triages, errors.Join(group.Wait(), errors.Join(errs...))
}

// summaryTable is printed as text or as JSON.
type summaryTable struct {
	name, title string
	rows        [][]summaryCell
}

type summaryCell struct {
	name  string
	value any
	text  string
}

func wordCell(name, text string) summaryCell { return summaryCell{name, text, text} }

func countCell[T int | int64](name string, n T) summaryCell {
	return summaryCell{name, n, strconv.FormatInt(int64(n), 10)}
}

func numberCell(name string, v float64, text string) summaryCell {
	if data.IsNull(v) || math.IsInf(v, 0) {
		return summaryCell{name, nil, text}
	}
	return summaryCell{name, v, text}
}

func amountCell(name string, v float64) summaryCell { return numberCell(name, v, data.Amount(v)) }

func projectCell(id int64) summaryCell {
	if id == data.NoProject {
		return summaryCell{"project", nil, "-"}
	}
	return countCell("project", id)
}

func triageCells(t *audit.Triage, cells ...summaryCell) []summaryCell {
	for _, m := range audit.Measures {
		cells = append(cells, numberCell(m.Name, m.Value(t), m.Text(t)))
	}
	return append(cells, summaryCell{"reasons", append([]string{}, t.Reasons...), strings.Join(t.Reasons, "; ")})
}

func summaryTables(a *audit.Audit, triages []*audit.Triage, oneHousehold bool) []summaryTable {
	projects, households := summaryTable{name: "projects", title: "Projects"}, summaryTable{name: "households", title: "Households, worst first"}
	whole := triages[0]
	if !oneHousehold {
		whole = audit.TriageProject(data.NoProject, triages)
		for _, t := range audit.TriageProjects(triages) {
			projects.rows = append(projects.rows, triageCells(t, projectCell(t.Project), countCell("homes", t.Homes)))
		}
	}
	slices.SortFunc(triages, audit.WorstFirst)
	for _, t := range triages {
		source := "outputs"
		if a.Previews(t.ID) {
			source = "preview"
		}
		households.rows = append(households.rows,
			triageCells(t, countCell("household", t.ID), projectCell(t.Project), wordCell("status", t.Status.String()), wordCell("source", source)))
	}
	return append([]summaryTable{projects, households}, imputationTables(whole)...)
}

func imputationTables(whole *audit.Triage) []summaryTable {
	meters := summaryTable{name: "meters", title: "Imputation per meter"}
	methods, lengths := summaryTable{name: "methods", title: "By method"}, summaryTable{name: "gap_lengths", title: "By gap length"}
	for _, m := range data.Meters() {
		if q := whole.Meters[m]; q.Present {
			meters.rows = append(meters.rows, []summaryCell{
				wordCell("meter", m.String()), wordCell("unit", m.Unit()), countCell("rows", q.Rows), countCell("null_before", q.Missing),
				countCell("imputed_rows", q.Imputed), countCell("null_after", q.StillMissing), numberCell("imputed", 100*q.Share(), data.Percent(q.Share())),
				amountCell("total", q.Total), amountCell("added", q.Added), amountCell("removed", q.Removed),
			})
		}
	}
	tally := func(name, label string, t qc.Tally) []summaryCell {
		return []summaryCell{wordCell(name, label), countCell("gaps", t.Gaps), countCell("rows", t.Rows)}
	}
	for _, t := range whole.All.ByMethod {
		methods.rows = append(methods.rows, append(tally("method", audit.MethodLabel(t.Method), t), countCell("type", int64(t.Method))))
	}
	for class, t := range whole.All.ByLength {
		lengths.rows = append(lengths.rows, tally("length", audit.LengthLabel(class), t))
	}
	return []summaryTable{meters, methods, lengths}
}

func printTables(out io.Writer, tables []summaryTable) error {
	w, separator := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0), ""
	for _, table := range tables {
		for i, row := range table.rows {
			var names, texts []string
			for _, cell := range row {
				names, texts = append(names, cell.name), append(texts, data.Printable(cell.text))
			}
			if i == 0 {
				fmt.Fprintf(w, "%s%s\n%s\n", separator, table.title, strings.Join(names, "\t"))
			}
			fmt.Fprintln(w, strings.Join(texts, "\t"))
			separator = "\n"
		}
	}
	return w.Flush()
}

func printJSON(out io.Writer, tables []summaryTable) error {
	document := map[string][]map[string]any{}
	for _, table := range tables {
		document[table.name] = []map[string]any{}
		for _, row := range table.rows {
			object := map[string]any{}
			for _, cell := range row {
				object[cell.name] = cell.value
			}
			document[table.name] = append(document[table.name], object)
		}
	}
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	return encoder.Encode(document)
}
