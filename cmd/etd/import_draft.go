package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/etd-explorer/etd/transform/importer"
	"github.com/etd-explorer/etd/transform/pipeline"
)

// draftFlags are those for files that no import describes.
type draftFlags struct{ suggest bool }

func (f *draftFlags) register(command *cobra.Command) {
	command.Flags().BoolVar(&f.suggest, "suggest", false, "print a draft of the imports for these files, and import nothing")
}

// importOrDraft imports the files, or drafts an import for them.
func (f *draftFlags) importOrDraft(
	command *cobra.Command, file *pipeline.File, options importer.Options, importFiles func(importer.Options) error,
) error {
	if f.suggest {
		return printSuggestion(command, file, options.Files)
	}
	return importFiles(options)
}

func printSuggestion(command *cobra.Command, file *pipeline.File, files []string) error {
	draft, err := importer.Suggest(command.Context(), file.Imports, files...)
	if err != nil {
		return err
	}
	if len(file.Imports) > 0 {
		printLine(command.ErrOrStderr(), "note: this belongs at the end of the imports that %s has", file.Path)
	}
	_, err = fmt.Fprint(command.OutOrStdout(), draft)
	return err
}
