package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/export"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/analysis"
	"github.com/etd-explorer/etd/transform/report"
	"github.com/etd-explorer/etd/tui"
)

func analyseCommand() *cobra.Command {
	var dataset datasetFlags
	var homes cohortFlags
	var period periodFlags
	var look lookFlags
	var request analysis.Request
	var out, part string
	var asJSON bool
	list := ""
	for _, a := range analysis.All() {
		list += fmt.Sprintf("\n  %-14s %s", a.Name, a.Help)
	}
	command := &cobra.Command{
		Use:     "analyse NAME [DIR]",
		Aliases: []string{"analyze"},
		Short:   "Answer a question about a home, a project or a cohort",
		Long: `Analyse plots and tabulates the mean of some homes, by default all that are included.
It reads the last run's outputs, and names their method. A home counts if it has the
meters, and dates and a step like the others'; notes name the rest. NAME is one of:
` + list,
		Example: `  etd analyse day-profile --project 2 --season winter --day-type weekday
  etd analyse load-duration --where 'Oppervlakte >= 100' --threshold 2 --out curve.png
  etd analyse peaks --project 1 --part homes --out peaks.csv
  etd analyse signature --household 117,118 --json`,
		RunE: func(command *cobra.Command, args []string) (err error) {
			request.Name = args[0]
			request.Where = homes.condition(command)
			request.Period, err = period.parse()
			if err != nil {
				return err
			}
			if err := request.Validate(); err != nil {
				return err
			}
			if err := checkAnalysisFlags(command, request.Name); err != nil {
				return err
			}
			config, err := look.config(transform.Options{})
			if err == nil && out != "" {
				err = report.CheckPath(out)
			}
			if err != nil {
				return err
			}
			a, err := dataset.open(args[1:], out)
			if err != nil {
				return err
			}
			if err := homes.checkKnown(a); err != nil {
				return failed(err)
			}
			result, err := analysis.Run(command.Context(), a, request, nil)
			if err != nil {
				return failed(err)
			}
			if err := checkReplaceByResult(command, out, result); err != nil {
				return err
			}
			return showResult(command, config, result, part, out, asJSON)
		},
	}
	flags := command.Flags()
	homes.register(command, "only the homes for whose ids and metadata this `CONDITION` holds")
	flags.StringVar(&request.Variable, "variable", "", "a Diff or a derived `COLUMN` (default import)")
	flags.StringVar(&request.Unit, "unit", "", "the `UNIT`, kW or kWh (the default suits the analysis)")
	flags.BoolVar(&request.PerArea, "per-100m2", false, "scale each home by its floor area")
	flags.BoolVar(&request.MeasuredOnly, "measured-only", false, "leave imputed values out")
	flags.Func("step", "sum the homes to this `STEP`, such as 15min or 1h (default that of most homes)",
		func(text string) (err error) {
			request.Step, err = data.ParseDuration(text)
			return err
		})
	period.register(command)
	flags.StringVar(&request.Season, "season", "", "profiles: only this `SEASON`, summer or winter")
	flags.StringVar(&request.DayType, "day-type", "", "profiles: only this `TYPE` of day, weekday or weekend")
	flags.Float64Var(&request.Threshold, "threshold", analysis.DefaultThreshold, "load-duration: the `LEVEL` to count the time above")
	flags.IntVar(&request.Days, "days", analysis.DefaultDays, "extremes and simultaneity: the `DAYS` of the trailing mean")
	flags.BoolVar(&asJSON, "json", false, "print JSON, with all tables")
	flags.StringVar(&out, "out", "", "write the table (.csv, .parquet, .jsonl, .xlsx, -) or the plot (.svg, .png) to a `FILE`")
	flags.StringVar(&part, "part", "", "the `TABLE` to print or write, where there are several (default the first)")
	dataset.register(command)
	dataset.registerWeather(command)
	dataset.registerZone(command)
	look.register(command)
	command.Args = func(command *cobra.Command, args []string) error {
		if len(args) == 0 {
			return errors.New("name an analysis:" + list)
		}
		return cobra.MaximumNArgs(2)(command, args)
	}
	command.MarkFlagsMutuallyExclusive("json", "out")
	return command
}

// checkAnalysisFlags refuses a flag that the analysis would pass over.
func checkAnalysisFlags(command *cobra.Command, name string) error {
	a, _ := analysis.Find(name)
	for flag, setting := range map[string]analysis.Setting{
		"variable": analysis.UsesVariable, "unit": analysis.UsesUnit, "per-100m2": analysis.UsesArea, "season": analysis.UsesCalendar,
		"day-type": analysis.UsesCalendar, "threshold": analysis.UsesThreshold, "days": analysis.UsesDays,
		"step": analysis.UsesStep,
	} {
		if given := command.Flags().Lookup(flag); given.Changed && a.Uses&setting == 0 {
			return fmt.Errorf("--%s has no effect on %s", flag, a.Name)
		} else if given.Value.String() == "0" {
			return fmt.Errorf("--%s must be above 0", flag)
		}
	}
	return nil
}

func showResult(command *cobra.Command, config tui.Config, result *analysis.Result, part, out string, asJSON bool) error {
	var names []string
	for _, table := range result.Tables {
		names = append(names, table.Name)
	}
	at := slices.IndexFunc(names, func(name string) bool { return part == "" || strings.EqualFold(name, part) })
	stdout := command.OutOrStdout()
	switch {
	case at < 0:
		return fmt.Errorf("--part: %w", data.Unknown(part, names))
	case asJSON:
		return failed(writeJSON(stdout, resultDocument(result)))
	case out == export.Stdout:
		printHeading(command.ErrOrStderr(), result, config.ASCII)
	default:
		printHeading(stdout, result, config.ASCII)
	}
	if out != "" {
		return failed(report.Write(command.Context(), out, stdout, result, result.Tables[at]))
	}
	printFigures(stdout, config, result)
	err := printResultTable(stdout, result.Tables[at])
	if len(names) > 1 {
		fmt.Fprintf(stdout, "--part chooses among the tables %s\n", strings.Join(names, ", "))
	}
	return failed(err)
}

func resultDocument(r *analysis.Result) map[string]any {
	facts := map[string]any{}
	tables := map[string]any{}
	for _, fact := range r.Facts {
		facts[fact.Name] = nil
		if data.IsFinite(fact.Value) {
			facts[fact.Name] = fact.Value
		}
	}
	for _, table := range r.Tables {
		tables[table.Name] = table.Columns().Records()
	}
	var method any // null for another program's
	if r.Method != "" {
		method = r.Method
	}
	return map[string]any{
		"method": method, "step": r.DescribeSteps(), "out_of_date": r.OutOfDate,
		"analysis": r.Analysis, "subject": r.Subject, "unit": r.Units, "clock": r.Clock, "from": r.From, "to": r.To, "homes": r.Homes,
		"imputed": 100 * r.Imputed, "imputed_left_out": r.ImputedLeftOut, "facts": facts, "notes": append([]string{}, r.Notes...), "tables": tables,
	}
}

func printHeading(out io.Writer, result *analysis.Result, ascii bool) {
	lines := []string{result.Heading(), result.Basis(), result.From + " to " + result.To, result.Headline()}
	for _, note := range result.Notes {
		lines = append(lines, "note: "+note)
	}
	for _, line := range lines {
		if ascii {
			line = strings.Map(themes.ASCII, line)
		}
		fmt.Fprintln(out, data.Printable(line))
	}
}

func printFigures(out io.Writer, config tui.Config, result *analysis.Result) {
	const height, widest = 16, 120
	width := 100
	if file, ok := out.(*os.File); ok {
		if columns, _, err := term.GetSize(int(file.Fd())); err == nil && columns > 0 {
			width = min(columns-1, widest)
		}
	}
	for _, figure := range result.Figures {
		fmt.Fprintf(out, "\n%s\n", tui.Figure(out, config, &figure, width, height))
	}
}

// printResultTable prints every row, except of a long curve. That it thins out evenly, and says so.
func printResultTable(out io.Writer, table *analysis.Table) error {
	const mostRows = 40
	every := 1
	if table.IsCurve {
		every = (table.Len() + mostRows - 1) / mostRows
	}
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	cells := make([]string, len(table.Columns()))
	for i, column := range table.Columns() {
		cells[i] = column.Name
	}
	fmt.Fprintln(w)
	if every > 1 {
		fmt.Fprintf(w, "one in %d of the %s is shown; --out and --json give all\n", every, data.Count(table.Len(), "row"))
	}
	fmt.Fprintln(w, strings.Join(cells, "\t"))
	for row := 0; row < table.Len(); row += every {
		for i := range cells {
			cells[i] = data.Printable(table.Text(i, row))
		}
		fmt.Fprintln(w, strings.Join(cells, "\t"))
	}
	return w.Flush()
}

// checkReplaceByResult accepts any of the result's tables, since the first release may have put another one first.
func checkReplaceByResult(command *cobra.Command, out string, result *analysis.Result) (err error) {
	for _, table := range result.Tables {
		err = checkReplace(command, out, export.Names(table.Columns().Fields()))
		if err == nil {
			break
		}
	}
	return err
}
