package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/export"
	"github.com/etd-explorer/etd/transform/appliances"
	"github.com/etd-explorer/etd/transform/audit"
)

type appliancesFlags struct {
	dataset datasetFlags
	cohort  audit.Cohort
	period  periodFlags
	output  outputFlags
	kinds   []string
}

func appliancesCommand() *cobra.Command {
	f := appliancesFlags{dataset: datasetFlags{access: readsOnly}}
	command := &cobra.Command{
		Use:   "appliances [DIR]",
		Short: "List the cycles of washing machines, dishwashers, dryers, fridges and cars",
		Long: `Appliances finds cycles in a home's power at steps of a minute or less, such as a P1 log.
It takes PV and metered devices out first. It needs no run, and changes nothing.

Each cycle has its household, appliance, start and end in UTC, and kWh. A summary
per appliance and any advice follow. --from and --to are in the display zone.
` + tableFormats,
		Example: `  etd appliances ~/etd --out cycles.csv
  etd appliances --household 1 --appliance washing_machine,dishwasher --from 2024-03`,
		Args: cobra.MaximumNArgs(1),
		RunE: f.run,
	}
	const kindsUsage = "list only the cycles of these `KINDS`, such as dishwasher"
	command.Flags().StringSliceVar(&f.kinds, "appliance", nil, kindsUsage)
	addCohort(command, &f.cohort)
	f.period.register(command)
	f.output.registerWithJSON(command)
	f.dataset.register(command)
	addClock(command, &f.dataset.given.Clock)
	f.dataset.registerZone(command)
	return command
}

func (f *appliancesFlags) run(command *cobra.Command, args []string) error {
	kinds, err := parseList("appliance", f.kinds, appliances.ParseKind)
	if err := errors.Join(err, f.output.checkFormat()); err != nil {
		return err
	}
	if len(kinds) == 0 {
		kinds = appliances.Kinds()
	}
	a, err := f.dataset.open(args, f.output.path)
	if err != nil {
		return err
	}
	period, err := f.period.parse(a.WallClock().Calendar())
	if err != nil {
		return err
	}
	homes, notes, err := f.find(command.Context(), a, period)
	if err != nil {
		return failed(err)
	}

	cycles := appliances.CycleTable(homes, kinds, a.Clock)
	summary := appliances.SummaryTable(homes)
	advice := appliances.AdviceTable(homes)
	out := f.output.remarks(command)
	switch {
	case f.output.asJSON:
		return failed(printJSON(out, map[string]any{
			cycles.Name:  cycles.Records(),
			summary.Name: summary.Records(),
			advice.Name:  advice.Records(),
			"notes":      append([]string{}, notes...),
		}))
	case f.output.path == "":
		err = cycles.Print(out)
	default:
		if err = f.output.writeTable(command, cycles); err == nil && isFile(f.output.path) {
			printLine(out, "wrote %s to %s", data.Count(len(cycles.Rows), "cycle"), f.output.path)
		}
	}
	if err != nil {
		return failed(err)
	}
	return failed(printBelowCycles(out, notes, summary, advice))
}

// find looks at the included homes that were asked for.
func (f *appliancesFlags) find(
	ctx context.Context, a *audit.Audit, period data.Period,
) (homes []*appliances.Home, notes []string, err error) {
	if err := f.cohort.Check(a); err != nil {
		return nil, nil, err
	}
	cohort, err := a.Cohort(f.cohort.Condition())
	if err != nil {
		return nil, nil, err
	}
	var leftOut []int64
	for _, h := range cohort {
		if h.Status != data.Included {
			leftOut = append(leftOut, h.ID)
			continue
		}
		home, err := appliances.Find(ctx, a, h.ID)
		if err != nil {
			return nil, nil, err
		}
		homes = append(homes, home.Within(period.Holds))
	}
	if len(homes) == 0 {
		return nil, nil, errors.New("no included home matches; 'etd summary' says which are left out")
	}
	notes = appliances.Notes(homes)
	if len(leftOut) > 0 {
		notes = append(notes, fmt.Sprintf("not included: %s (%s)", data.Count(len(leftOut), "home"), data.Some(leftOut)))
	}
	return homes, notes, appliances.CheckAny(homes)
}

func printBelowCycles(out io.Writer, notes []string, tables ...*export.ResultTable) error {
	for _, table := range tables {
		if len(table.Rows) == 0 {
			continue
		}
		fmt.Fprintln(out)
		if err := table.Print(out); err != nil {
			return err
		}
	}
	printRemarks(out, nil, notes, false)
	return nil
}
