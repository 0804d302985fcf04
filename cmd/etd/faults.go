package main

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/audit"
)

type faultsFlags struct {
	dataset     datasetFlags
	cohort      audit.Cohort
	output      outputFlags
	kinds       []string
	all, withID bool
}

func faultsCommand() *cobra.Command {
	f := faultsFlags{dataset: datasetFlags{access: readsOnly}}
	command := &cobra.Command{
		Use:   "faults [DIR]",
		Short: "List what is wrong with which meter, and when",
		Long: `Faults finds meters that froze, were swapped, have a wrong clock or factor, start
late, stop early or repeat another home. It prints them with most kWh at stake first,
each with its evidence and a correction for 'etd fix'. It needs no run, and changes nothing.

Gaps, resets, spikes and coarse meters are mended by every run, and are printed
only with --all. JSON and files always have them.

With --out it writes the list for the supplier, with a row for each home and each gap.
That is of the data as it was delivered, so it also has what you have corrected.
` + tableFormats,
		Example: `  etd faults ~/etd
  etd faults --kind frozen,clock --project 2
  etd faults --out for-supplier.xlsx --supplier-ids
  etd faults --json | jq -r '.findings[].correction // empty' | etd fix -`,
		Args: cobra.MaximumNArgs(1),
		RunE: f.run,
	}
	flags := command.Flags()
	flags.StringSliceVar(&f.kinds, "kind", nil, "only the findings of these `KINDS`")
	flags.BoolVar(&f.all, "all", false, "also print what every run mends")
	flags.BoolVar(&f.withID, "supplier-ids", false, "give --out the supplier's own ids of the homes")
	addCohort(command, &f.cohort)
	f.output.registerWithJSON(command)
	f.dataset.register(command)
	addClock(command, &f.dataset.given.Clock)
	return command
}

func (f *faultsFlags) run(command *cobra.Command, args []string) error {
	kinds, err := parseList("kind", f.kinds, data.ParseFault)
	if err := errors.Join(err, f.output.checkFormat()); err != nil {
		return err
	}
	if f.withID && f.output.path == "" {
		return errors.New("--supplier-ids is for the file of --out")
	}
	a, err := f.dataset.open(args, f.output.path)
	if err != nil {
		return err
	}
	if err := f.cohort.Check(a); err != nil {
		return failed(err)
	}
	list, err := a.FindingsOf(command.Context(), f.cohort, kinds...)
	if err != nil {
		return failed(err)
	}

	switch {
	case f.output.asJSON:
		err = printJSON(command.OutOrStdout(), list)
	case f.output.path != "":
		err = f.writeForSupplier(command, list)
	default:
		printFindings(command.OutOrStdout(), list.Findings, a.Clock, f.all || len(kinds) > 0)
	}
	// A home that cannot be read has no findings, which must not pass for a clean bill.
	return failed(errors.Join(err, list.Unread))
}

func (f *faultsFlags) writeForSupplier(command *cobra.Command, list audit.FindingList) error {
	table, err := list.ForSupplier(command.Context(), f.withID)
	if err != nil {
		return err
	}
	if err = f.output.writeTable(command, table); err == nil && isFile(f.output.path) {
		printLine(command.OutOrStdout(), "wrote %s to %s", data.Count(len(table.Rows), "row"), f.output.path)
	}
	return err
}

func printFindings(out io.Writer, findings []transform.Finding, clock data.Clock, withMended bool) {
	isHidden := func(f transform.Finding) bool { return f.State == transform.Mended && !withMended }
	for _, f := range slices.DeleteFunc(slices.Clone(findings), isHidden) {
		printLine(out, "%s, %s (%s), %s kWh, %v to %v %v",
			f.Who(), f.Title(), f.Standing(), data.Amount(f.KWh), f.Period.First, f.Period.Last, clock)
		printLines(out, "  ", f.Why)
		switch {
		case f.State == transform.Repaired:
			printLine(out, "  every run applies: %s", f.Line())
		case f.Outdated != nil:
			printLine(out, "  etd fix --remove '%s'", f.OutdatedLine())
		case f.Fix != nil:
			printLine(out, "  etd fix '%s'", f.Line())
		}
		fmt.Fprintln(out)
	}
	printLines(out, "", transform.CountFindings(findings))
	if slices.ContainsFunc(findings, isHidden) {
		printLines(out, "", "--all prints the mended ones too")
	}
}
