package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/dataset"
	"github.com/etd-explorer/etd/transform/importer"
	"github.com/etd-explorer/etd/transform/pipeline"
)

func importCommand() *cobra.Command {
	var workspace workspaceFlags
	var given importer.Options
	var clock clockFlag
	var onConflict, dateOrder, lowTariff string
	var suggest, asJSON bool
	command := &cobra.Command{
		Use:   "import FILE...",
		Short: "Make or extend the mapped folder from suppliers' files",
		Long: `Import reads CSV, .xlsx, Parquet and NetCDF files, and folders and archives of
those, into the mapped folder. Exports of HomeWizard, DSMR-reader and Fluvius, and
the ETD's supplier and review workbooks, need no configuration. Any other file
needs an entry under imports in pipeline.yaml, which --suggest drafts.

It changes nothing unless every file can be imported, and never changes the files.`,
		Example: `  etd import P1e-2024-1-01-2024-2-01.csv --home anna
  etd import deliveries/ metadata.xlsx --mapped /data/mapped
  etd import --suggest delivery.csv >> pipeline.yaml
  etd import corrected.zip --on-conflict replace --dry-run`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, files []string) error {
			file, err := workspace.load(nil)
			if err != nil {
				return err
			} else if first := files[0]; len(files) > 1 && isOtherWorkspace(first) {
				return fmt.Errorf("%s is a workspace, and not a delivery; to import into it, give --pipeline %[1]s", first)
			} else if suggest {
				return failed(printSuggestion(command, file, files))
			}
			options := file.ImportOptions(files...)
			if err := options.OnConflict.UnmarshalText([]byte(onConflict)); err != nil {
				return fmt.Errorf("--on-conflict: %w", err)
			}
			for _, answer := range [][2]string{{importer.DateOrderFlag, dateOrder}, {importer.LowTariffFlag, lowTariff}} {
				if answer[1] == "" {
					continue
				}
				if err := options.Answer(answer[0], answer[1]); err != nil {
					return fmt.Errorf("--%s: %w", answer[0], err)
				}
			}
			options.Folders.Mapped = cmp.Or(given.Folders.Mapped, options.Folders.Mapped)
			options.Clock = clock.or(options.Clock)
			if clock.given {
				if err := dataset.CheckClock(options.Folders, clock.Clock); err != nil {
					return failed(err)
				}
			}
			options.Supplier = given.Supplier
			options.Project = given.Project
			options.Home = given.Home
			options.DryRun = given.DryRun
			return failed(runImport(command, options, asJSON))
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&given.Folders.Mapped, "mapped", "", "the `FOLDER` to make or extend (default mapped)")
	flags.StringVar(&given.Home, importer.HomeFlag, "", "the supplier's `ID` of the home that all rows are of")
	flags.StringVar(&given.Project, "project", "", "the supplier's `ID` of the project that new homes join")
	flags.StringVar(&given.Supplier, importer.SupplierFlag, "", "the `NAME` of the supplier (default the import's)")
	flags.StringVar(&onConflict, "on-conflict", string(importer.Refuse), "`WHAT` to do if two values for one moment differ: refuse, keep the earlier, or replace it")
	flags.StringVar(&dateOrder, importer.DateOrderFlag, "",
		"the `ORDER` of dates that do not show theirs: dmy, mdy, ymd, or ydm for a workbook with swapped days")
	flags.StringVar(&lowTariff, importer.LowTariffFlag, "",
		"the `REGISTER` of the low tariff in a HomeWizard or DSMR-reader export that does not show it: 1 or 2")
	flags.Var(&clock, "clock", "the fixed offset that the mapped folder's stamps have, such as UTC+1")
	flags.BoolVar(&given.DryRun, "dry-run", false, "report what would happen, and change nothing")
	flags.BoolVar(&asJSON, "json", false, "print the report as JSON")
	flags.BoolVar(&suggest, "suggest", false, "print a draft of the imports for these files, and import nothing")
	workspace.registerFile(command)
	return command
}

func isOtherWorkspace(path string) bool {
	_, noFile := os.Stat(filepath.Join(path, pipeline.FileName))
	return filepath.Clean(path) != "." && isFolder(path) && (noFile == nil || isFolder(filepath.Join(path, "mapped")))
}

func runImport(command *cobra.Command, options importer.Options, asJSON bool) error {
	display := newProgressDisplay(command.ErrOrStderr())
	options.OnProgress = display.update
	existed := options.Folders.HasIndex()
	report, err := importer.Run(command.Context(), options)
	display.finish(false)
	if err != nil {
		return err
	} else if asJSON {
		return writeJSON(command.OutOrStdout(), report)
	}
	for _, line := range report.Summary() {
		fmt.Fprintln(command.OutOrStdout(), data.Printable(line))
	}
	if path, err := filepath.Abs(options.Folders.Mapped); err == nil && !existed && options.Folders.HasIndex() {
		fmt.Fprintln(command.OutOrStdout(), "this starts a new dataset in", data.Printable(path))
	}
	return nil
}

func printSuggestion(command *cobra.Command, file *pipeline.File, files []string) error {
	draft, err := importer.Suggest(command.Context(), file.Imports, files...)
	if err != nil {
		return err
	} else if len(file.Imports) > 0 {
		fmt.Fprintf(command.ErrOrStderr(), "note: this belongs at the end of the imports that %s has\n", data.Printable(file.Path))
	}
	_, err = fmt.Fprint(command.OutOrStdout(), draft)
	return err
}
