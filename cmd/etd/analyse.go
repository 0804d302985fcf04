package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/analysis"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/transform/report"
	"github.com/etd-explorer/etd/tui"
)

type analyseFlags struct {
	dataset datasetFlags
	cohort  audit.Cohort
	period  periodFlags
	output  outputFlags
	look    lookFlags
	request analysis.Request
	part    string
}

// choiceFlags are those that only some analyses have a use for.
var choiceFlags = []struct {
	name    string
	setting analysis.Setting
}{
	{name: "variable", setting: analysis.UsesVariable},
	{name: "unit", setting: analysis.UsesUnit},
	{name: "per-100m2", setting: analysis.UsesArea},
	{name: "threshold", setting: analysis.UsesThreshold},
	{name: "homes", setting: analysis.UsesDesign},
	{name: "design-temperature", setting: analysis.UsesDesign},
	{name: "against", setting: analysis.UsesGuarantee},
	{name: "mean-days", setting: analysis.UsesDays},
}

func analyseCommand() *cobra.Command {
	var f analyseFlags
	command := &cobra.Command{
		Use:     "analyse NAME [DIR]",
		Aliases: []string{"analyze"},
		Short:   "Answer a question about a home, a project or a cohort",
		Long: `Analyse plots and tabulates the mean of some homes, by default all that are included.
It reads the last run's outputs, and names their method. A home counts if it has the
meters, and dates and a step like the others'; notes name the rest.

A condition may name the ids and the metadata. --from and --to are in the display zone.
` + tableFormats + `
An .svg or a .png file gets the plot, and --json has all tables. NAME is one of these.` + listAnalyses(),
		Example: `  etd analyse day-profile --project 2 --season winter --day-type weekday
  etd analyse load-duration --where 'Oppervlakte >= 100' --threshold 2 --out curve.png
  etd analyse day-profile --by WoningType --when 'Temperatuur < 0'
  etd analyse design-peak --homes 10,50,250
  etd analyse peaks --project 1 --part homes --out peaks.csv
  etd analyse signature --household 117,118 --json`,
		Args: checkAnalyseArgs,
		RunE: f.run,
	}
	f.registerChoices(command)
	addCohort(command, &f.cohort)
	f.period.register(command)
	f.output.registerWithJSON(command)
	f.dataset.register(command)
	f.dataset.registerWeather(command)
	f.dataset.registerZone(command)
	f.look.register(command)
	return command
}

func (f *analyseFlags) registerChoices(command *cobra.Command) {
	const (
		stepUsage      = "sum the homes to this `STEP`, such as 15min or 1h (default that of most homes)"
		thresholdUsage = "load-duration: the `LEVEL` to count the time above"
		daysUsage      = "extremes and simultaneity: take the trailing mean over `N` days"
	)
	r := &f.request
	flags := command.Flags()
	flags.StringVar(&r.Variable, "variable", "", variableUsage)
	flags.StringVar(&r.Unit, "unit", "", "the `UNIT`, kW or kWh (the default suits the analysis)")
	flags.BoolVar(&r.PerArea, "per-100m2", false, "scale each home by its floor area")
	flags.BoolVar(&r.MeasuredOnly, "measured-only", false, "leave imputed values out")
	flags.Var(parsed(&r.Step, data.ParseDuration), "step", stepUsage)
	flags.StringVar(&r.Season, "season", "", "only this `SEASON`: winter, spring, summer or autumn")
	flags.StringVar(&r.DayType, "day-type", "", "only this `TYPE` of day, weekday or weekend")
	flags.StringVar(&r.When, "when", "", "only times whose weather meets a `CONDITION`, such as 'Temperatuur < 0'")
	flags.StringVar(&r.Against, "against", "", "statement: the index's `COLUMN` with each home's guarantee, in kWh a year")
	flags.StringVar(&r.By, "by", "", "compare groups of homes by this `COLUMN` of the index")
	flags.Float64Var(&r.Threshold, "threshold", analysis.DefaultThreshold, thresholdUsage)
	flags.IntVar(&r.Days, "mean-days", analysis.DefaultDays, daysUsage)
	flags.StringVar(&r.Sizes, "homes", analysis.DefaultSizes, "design-peak: the `SIZES` of the groups, in homes")
	r.DesignTemperature = flags.Float64("design-temperature", analysis.DefaultDesignTemperature,
		"design-peak: the mean of the coldest day to design for, in `CELSIUS`")
	alsoAnswerTo(command, "days", "mean-days")
	flags.StringVar(&f.part, "part", "", "the `TABLE` to print or write, where there are several (default the first)")
}

func listAnalyses() string {
	var list strings.Builder
	var question string
	for _, a := range analysis.All() {
		if a.Question != question {
			question = a.Question
			fmt.Fprintf(&list, "\n\n%s", question)
		}
		fmt.Fprintf(&list, "\n  %-14s %s", a.Name, a.Help)
	}
	return list.String()
}

func checkAnalyseArgs(command *cobra.Command, args []string) error {
	if len(args) == 0 {
		return errors.New("name an analysis:" + listAnalyses())
	}
	return cobra.MaximumNArgs(2)(command, args)
}

func (f *analyseFlags) run(command *cobra.Command, args []string) error {
	f.request.Name = args[0]
	f.request.Where = f.cohort.Condition()
	if err := f.check(command); err != nil {
		return err
	}
	config, err := f.look.config()
	if err != nil {
		return err
	}
	a, err := f.dataset.open(args[1:], f.output.path)
	if err != nil {
		return err
	}
	f.request.Period, err = f.period.parse(a.WallClock().Calendar())
	if err != nil {
		return err
	}
	if err := f.cohort.Check(a); err != nil {
		return failed(err)
	}

	result, err := analysis.Run(command.Context(), a, f.request, nil)
	if err != nil {
		return failed(err)
	}
	table, err := result.Part(f.part)
	if err != nil {
		return fmt.Errorf("--part: %w", err)
	}
	return failed(f.show(command, config, result, table))
}

// check refuses what is wrong whatever the dataset, such as a flag that the analysis would pass over.
func (f *analyseFlags) check(command *cobra.Command) error {
	chosen, err := f.request.Resolve()
	if err != nil {
		return err
	}
	for _, flag := range choiceFlags {
		if command.Flags().Changed(flag.name) && chosen.Uses&flag.setting == 0 {
			return fmt.Errorf("--%s has no effect on %s", flag.name, chosen.Name)
		}
	}
	// In a request, 0 stands for the default.
	if f.request.Threshold == 0 {
		return errors.New("--threshold must be above 0")
	}
	if f.request.Days == 0 {
		return errors.New("--mean-days must be above 0")
	}
	if f.output.path != "" {
		return report.CheckPath(f.output.path)
	}
	return nil
}

func (f *analyseFlags) show(
	command *cobra.Command, config tui.Config, result *analysis.Result, table *analysis.Table,
) error {
	out := command.OutOrStdout()
	if f.output.asJSON {
		return printJSON(out, result)
	}
	if err := f.checkReplace(result); err != nil {
		return err
	}
	printHeading(f.output.remarks(command), result, config.ASCII)
	if f.output.path != "" {
		return report.Write(command.Context(), f.output.path, out, result, table)
	}

	printFigures(out, config, result.Figures)
	fmt.Fprintln(out)
	printTable := printRows
	if f.request.By != "" && f.part == "" {
		// The groups side by side say more than a few rows of each one's own table.
		table = result.Tables[len(result.Tables)-1]
		printTable = printGroups
	}
	if err := printTable(out, table); err != nil {
		return err
	}
	if len(result.Tables) > 1 {
		var names []string
		for _, other := range result.Tables {
			names = append(names, other.Name)
		}
		printLine(out, "--part chooses among the tables %s", data.List(names))
	}
	return nil
}

// checkReplace accepts a file with any of the result's tables, since the first release may have put another first.
func (f *analyseFlags) checkReplace(result *analysis.Result) (err error) {
	for _, table := range result.Tables {
		err = f.output.checkReplace(table.Names(), nil)
		if err == nil {
			break
		}
	}
	return err
}
