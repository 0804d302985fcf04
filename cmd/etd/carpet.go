package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/analysis"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/transform/carpet"
	"github.com/etd-explorer/etd/transform/report"
	"github.com/etd-explorer/etd/tui"
)

// printedCarpetLines are those of the cells in a terminal, which makes a slot half an hour.
const printedCarpetLines = 24

type carpetFlags struct {
	dataset datasetFlags
	cohort  audit.Cohort
	period  periodFlags
	output  outputFlags
	look    lookFlags
	table   string
	request carpet.Request
}

func carpetCommand() *cobra.Command {
	var f carpetFlags
	command := &cobra.Command{
		Use:   "carpet [DIR]",
		Short: "Draw days across, the time of day down, and a variable as colour",
		Long: `Carpet draws one variable as colour, with imputed and missing cells marked.
Days and times are those of the display zone, and --from and --to take whole days.

Of one home or one project it draws any column of any table, or a preview before the
first run. Of other homes, by default all, it draws the mean of an amount.

` + tableFormats + `
An .svg or a .png file gets the picture.`,
		Example: `  etd carpet --household 14 --variable heat-pump
  etd carpet --project 2 --variable Netuitwisseling --out net.png
  etd carpet --household 3 --from 2023-03 --to 2023-04 --slot 1h --out hours.csv`,
		Args: cobra.MaximumNArgs(1),
		RunE: f.run,
	}
	flags := command.Flags()
	flags.StringVar(&f.request.Variable, "variable", "", variableUsage)
	flags.StringVar(&f.table, "table", "", tableUsage)
	flags.Var(parsed(&f.request.Slot, data.ParseDuration), "slot", "with --out, the `LENGTH` of a cell (default 15min)")
	addCohort(command, &f.cohort)
	f.period.register(command)
	f.output.register(command)
	f.dataset.register(command)
	f.dataset.registerWeather(command)
	f.dataset.registerZone(command)
	f.look.register(command)
	return command
}

// check refuses what is wrong whatever the dataset, and completes the request.
func (f *carpetFlags) check(command *cobra.Command) error {
	if !f.isOfOne() && f.table != "" {
		return errors.New("--table needs one home or one project")
	}
	f.request.Table = data.Table(f.table)
	if command.Flags().Changed("slot") {
		if f.output.path == "" {
			return errors.New("--slot needs --out, since a terminal has room for half hours only")
		}
		if err := carpet.CheckSlot(f.request.Slot); err != nil {
			return fmt.Errorf("--slot: %w", err)
		}
	}
	if f.output.path == "" {
		f.request.Slot = data.Day / (2 * printedCarpetLines)
		return nil
	}
	return report.CheckPath(f.output.path)
}

func (f *carpetFlags) run(command *cobra.Command, args []string) error {
	if err := f.check(command); err != nil {
		return err
	}
	config, err := f.look.config()
	if err != nil {
		return err
	}
	a, err := f.dataset.open(args, f.output.path)
	if err != nil {
		return err
	}
	if f.request.Days, err = f.period.parse(data.Calendar{}); err != nil { // on the wall, so on no clock
		return err
	}
	if err := f.cohort.Check(a); err != nil {
		return failed(err)
	}
	picture, err := f.read(command.Context(), a)
	if err != nil {
		return failed(err)
	}
	if err := f.output.checkReplace(nil, nil); err != nil {
		return err
	}

	printRemarks(f.output.remarks(command), []string{picture.Caption, picture.RestsOn}, picture.Notes, config.ASCII)
	out := command.OutOrStdout()
	if f.output.path != "" {
		return failed(report.WriteCarpet(command.Context(), f.output.path, out, picture))
	}
	_, err = fmt.Fprintf(out, "\n%s\n", tui.Carpet(out, config, picture.Carpet, plotWidth(out), printedCarpetLines))
	return failed(err)
}

// isOfOne reports whether the flags name one home or one project, and nothing else.
func (f *carpetFlags) isOfOne() bool {
	return len(f.cohort.Households)+len(f.cohort.Projects) == 1 && f.cohort.Where == ""
}

func (f *carpetFlags) read(ctx context.Context, a *audit.Audit) (*carpet.Picture, error) {
	if f.isOfOne() {
		f.request.ID = slices.Concat(f.cohort.Households, f.cohort.Projects)[0]
		f.request.OfProject = len(f.cohort.Projects) > 0
		return carpet.Read(ctx, a, f.request)
	}
	asked := analysis.Request{Where: f.cohort.Condition(), Variable: f.request.Variable}
	source, result, err := analysis.CarpetSource(ctx, a, asked, nil)
	if err != nil {
		return nil, err
	}
	picture, err := f.request.Picture(source, "mean of "+data.Count(result.Homes, "home"), result.Method.Describe())
	if err == nil {
		picture.Notes = result.Notes
	}
	return picture, err
}
