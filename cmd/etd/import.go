package main

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/dataset"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/importer"
	"github.com/etd-explorer/etd/transform/pipeline"
)

type importFlags struct {
	workspace workspaceFlags
	mapped    string
	clock     *data.Clock
	answers   importer.Answers

	draft   draftFlags
	earlier earlierFlags

	dryRun, asJSON bool
}

func importCommand() *cobra.Command {
	var f importFlags
	command := &cobra.Command{
		Use:   "import [DIR] FILE...",
		Short: "Make or extend the mapped folder from suppliers' files",
		Long: `Import reads CSV, .xlsx, JSON, Parquet and NetCDF files and P1 telegrams, and
folders and archives of those, into the mapped folder. The exports of most Dutch
suppliers, inverters and loggers need no configuration, and neither do the ETD's
workbooks. For any other file etd shows a draft of an import for you to confirm.

The first of several arguments is the workspace DIR if it is another folder than
the current one, and has a pipeline.yaml or a mapped/.

It changes nothing unless every file can be imported, and never changes the files.
It reports what is new, backfilled, revised and absent. With --history, --undo
or --remove-home it takes no files.`,
		Example: `  etd import P1e-2024-1-01-2024-2-01.csv --home anna
  etd import ~/etd deliveries/ metadata.xlsx
  etd import --suggest delivery.csv >> pipeline.yaml
  etd import corrected.zip --on-conflict 8=replace --dry-run
  etd import --history
  etd import --undo`,
		Args: f.earlier.checkArgs,
		RunE: f.run,
	}
	f.registerAnswers(command)
	flags := command.Flags()
	flags.BoolVar(&f.dryRun, "dry-run", false, "report what would happen, and change nothing")
	f.draft.register(command)
	f.earlier.register(command)
	addJSON(command, &f.asJSON)
	addMapped(command, &f.mapped)
	f.workspace.register(command)
	addClock(command, &f.clock)
	return command
}

// registerAnswers adds a flag for each question that the importer may have about a delivery.
func (f *importFlags) registerAnswers(command *cobra.Command) {
	add := func(name, question, usage string) {
		answer := func(text string) (string, error) { return text, f.answers.Answer(question, text) }
		command.Flags().Var(parsed(new(string), answer), name, usage)
	}
	add("home", importer.HomeFlag, "the supplier's `ID` of the home that all rows are of")
	add("supplier-project", importer.ProjectFlag, "the supplier's `ID` of the project that new homes join")
	alsoAnswerTo(command, "project", "supplier-project")
	add("supplier", importer.SupplierFlag, "the `NAME` of the supplier (default the import's)")
	command.Flags().Var(&conflictValue{answers: &f.answers}, importer.OnConflictFlag,
		"`WHAT` to do if two values for one moment differ: refuse (the default), keep the earlier, or replace it; "+
			"8=replace is for household 8 alone")
	add("date-order", importer.DateOrderFlag,
		"the `ORDER` of dates that do not show theirs: dmy, mdy, ymd, or ydm for a workbook with swapped days")
	add("low-tariff", importer.LowTariffFlag,
		"the `REGISTER` of the low tariff in a HomeWizard or DSMR-reader export that does not show it: 1 or 2")
}

func (f *importFlags) run(command *cobra.Command, args []string) error {
	if f.earlier.action() != "" {
		return f.runOnEarlier(command, args)
	}
	options, err := f.options(splitWorkspace(args))
	if err != nil {
		return err
	}
	if f.clock != nil {
		if err := dataset.CheckClock(options.Folders, *f.clock); err != nil {
			return failed(err)
		}
		options.Clock = *f.clock
	}
	importFiles := func(options importer.Options) error { return f.importFiles(command, options) }
	return failed(f.draft.importOrDraft(command, f.workspace.file, options, importFiles))
}

// options loads the workspace, and lays the flags over it.
func (f *importFlags) options(dir, files []string) (importer.Options, error) {
	if err := f.workspace.load(dir); err != nil {
		return importer.Options{}, err
	}
	options := f.workspace.file.ImportOptions(files...)
	options.Folders.Mapped = cmp.Or(f.mapped, options.Folders.Mapped)
	options.Answers = f.answers
	options.DryRun = f.dryRun
	return options, nil
}

// splitWorkspace takes the DIR, if there is one, off the front of some files.
// A folder may also be a delivery, and the current one always is.
func splitWorkspace(args []string) (dir, files []string) {
	first := args[0]
	if len(args) == 1 || filepath.Clean(first) == "." {
		return nil, args
	}
	_, err := os.Stat(filepath.Join(first, pipeline.FileName))
	if err == nil || store.IsFolder(store.Workspace(first).Mapped) {
		return args[:1], args[1:]
	}
	return nil, args
}

func (f *importFlags) importFiles(command *cobra.Command, options importer.Options) error {
	display := newProgressDisplay(command.ErrOrStderr())
	options.OnProgress = display.update
	existed := options.Folders.HasIndex()
	report, err := importer.Run(command.Context(), options)
	display.clear()
	out := command.OutOrStdout()
	if f.asJSON && report != nil { // a conflict has one too
		return errors.Join(err, printJSON(out, report))
	}
	if err != nil {
		return err
	}
	printLines(out, "", report.Summary()...)
	if existed || !options.Folders.HasIndex() {
		return nil
	}
	if path, err := filepath.Abs(options.Folders.Mapped); err == nil {
		printLines(out, "this starts a new dataset in ", path)
	}
	return nil
}
