package main

import (
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/audit"
)

type verifyFlags struct {
	dataset datasetFlags
	asJSON  bool
}

func verifyCommand() *cobra.Command {
	f := verifyFlags{dataset: datasetFlags{access: readsOnly}}
	command := &cobra.Command{
		Use:   "verify [DIR]",
		Short: "Check the outputs against their checksums and the pipeline's invariants",
		Long: `Verify reads the outputs and checks that each has the manifest's checksum, that
no filled Diff is negative or over its limit, that closed gaps sum to their jump,
and that the tables of homes agree on rows and energy. It writes nothing.`,
		Example: `  etd verify ~/etd
  etd verify --aggregate /data/from-etdtransform`,
		Args: cobra.MaximumNArgs(1),
		RunE: f.run,
	}
	addJSON(command, &f.asJSON)
	f.dataset.register(command)
	return command
}

func (f *verifyFlags) run(command *cobra.Command, args []string) error {
	options, err := f.dataset.options(args, "")
	if err != nil {
		return err
	}
	files, homes, problems, err := audit.Verify(command.Context(), options)
	if err != nil {
		return failed(errors.Join(append(problems, err)...))
	}
	if err := f.print(command.OutOrStdout(), files, homes, problems); err != nil {
		return failed(err)
	}
	if len(problems) > 0 {
		advice := errors.New("'etd run --force' makes the outputs again")
		return failed(errors.Join(append(problems, advice)...))
	}
	return nil
}

func (f *verifyFlags) print(out io.Writer, files, homes int, problems []error) error {
	if f.asJSON {
		return printJSON(out, map[string]any{"files": files, "homes": homes, "problems": orEmpty(data.Texts(problems))})
	}
	checksums := "the checksums of " + data.Count(files, "file")
	if files == 0 {
		checksums = "no checksums, for lack of a manifest,"
	}
	found := data.Count(len(problems), "problem")
	printLine(out, "checked %s and the invariants of %s: %s", checksums, data.Count(homes, "home"), found)
	return nil
}
