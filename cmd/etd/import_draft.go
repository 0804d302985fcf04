package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/importer"
	"github.com/etd-explorer/etd/transform/importer/draft"
	"github.com/etd-explorer/etd/transform/pipeline"
)

// draftFlags are those for files that no import describes.
type draftFlags struct {
	suggest, accept bool
	answers         []string
}

func (f *draftFlags) register(command *cobra.Command) {
	flags := command.Flags()
	flags.BoolVar(&f.suggest, "suggest", false, "print a draft of the imports for these files, and import nothing")
	flags.BoolVar(&f.accept, "accept-draft", false,
		"for files that no import fits, save the draft in pipeline.yaml and use it without asking")
	flags.StringArrayVar(&f.answers, "column", nil,
		"tell a draft what a column is, as `NAME=ANSWER`: a meter, skip, a unit, readings or energy, or a time zone")
}

const howToAnswer = "answer with --column 'NAME=ANSWER', such as import, export, pv, gas or skip, a unit, or a zone"

// importOrDraft imports the files, or drafts an import for them.
func (f *draftFlags) importOrDraft(
	command *cobra.Command, file *pipeline.File, options importer.Options, importFiles func(importer.Options) error,
) error {
	wanted := draft.Options{Files: options.Files, Imports: file.Imports, Zone: file.Timezone, OnlyUnknown: !f.suggest}
	if f.suggest {
		drafts, err := draft.Make(command.Context(), wanted)
		if err != nil {
			return err
		}
		return f.printSuggestion(command, file, options, drafts)
	}

	misfit := importFiles(options)
	if misfit == nil && f.answers != nil {
		printLine(command.ErrOrStderr(), "note: --column did nothing, since an import fits each file")
	}
	if !errors.Is(misfit, importer.ErrNoImport) {
		return misfit
	}
	drafts, err := draft.Make(command.Context(), wanted)
	if err != nil {
		return errors.Join(misfit, err)
	}
	if err := f.answer(drafts); err != nil {
		return err
	}
	if err := f.confirm(command, drafts, misfit); err != nil {
		return err
	}

	imports, err := drafts.Imports()
	if err != nil {
		return err
	}
	if !options.DryRun {
		if err := drafts.Save(file.Path); err != nil {
			return err
		}
		printLine(command.ErrOrStderr(), "saved the draft in %s", file.Path)
	}
	options.Imports = append(options.Imports, imports...)
	return importFiles(options)
}

func (f *draftFlags) answer(drafts draft.Drafts) error {
	for _, text := range f.answers {
		if err := drafts.Answer(text); err != nil {
			return fmt.Errorf("--column: %w", err)
		}
	}
	return nil
}

func (f *draftFlags) printSuggestion(
	command *cobra.Command, file *pipeline.File, options importer.Options, drafts draft.Drafts,
) error {
	if err := f.answer(drafts); err != nil {
		return err
	}
	entries := drafts.Entries()
	if len(file.Imports) > 0 {
		printLine(command.ErrOrStderr(), "note: this belongs at the end of the imports that %s has", file.Path)
	} else if entries != "" {
		entries = "imports:\n" + entries
	}
	if f.answers == nil && isBuiltIn(command.Context(), options, drafts) {
		printLine(command.ErrOrStderr(), "note: etd knows this format, so the draft is a comment; take the # off to use it")
		for line := range strings.Lines(entries) {
			fmt.Fprint(command.OutOrStdout(), "# "+line)
		}
		return nil
	}
	if _, err := fmt.Fprint(command.OutOrStdout(), entries); err != nil {
		return err
	}
	printLines(command.ErrOrStderr(), "note: ", drafts.Lost()...)
	if err := drafts.Check(); err != nil {
		return fmt.Errorf("%w\nfill in each \"?\" of the draft, or %s", err, howToAnswer)
	}
	return nil
}

// isBuiltIn reports files that give as many meters without a draft, which would put a guess in the place of knowledge.
func isBuiltIn(ctx context.Context, options importer.Options, drafts draft.Drafts) bool {
	options.Imports = nil
	options.DryRun = true
	report, err := importer.Run(ctx, options)
	return err == nil && len(report.Totals) >= max(drafts.Meters(), 1)
}

// confirm shows the guesses, and returns nil once they have no questions left and the user has accepted them.
func (f *draftFlags) confirm(command *cobra.Command, drafts draft.Drafts, misfit error) error {
	out := command.ErrOrStderr()
	if !f.accept && onTerminal() {
		return converse(bufio.NewScanner(command.InOrStdin()), out, drafts)
	}
	printGuesses(out, drafts)
	if err := drafts.Check(); err != nil {
		return fmt.Errorf("%w\nnothing was imported; %s, and add --accept-draft", err, howToAnswer)
	}
	if !f.accept {
		return fmt.Errorf("%w\nnothing was imported; if the guess above is right, --accept-draft saves and uses it", misfit)
	}
	return nil
}

func printGuesses(out io.Writer, drafts draft.Drafts) {
	for _, d := range drafts {
		printLine(out, "no import fits %s, so this is a guess:", d.File)
		table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
		row := func(title, guess, remark string) {
			if remark != "" {
				guess += " (" + remark + ")"
			}
			fmt.Fprintf(table, "  %s\t%s\n", data.Printable(title), data.Printable(guess))
		}
		row(d.Time.Title, "time: "+d.Time.Guess(), d.Time.Remark())
		for _, c := range d.Columns {
			row(c.Title, c.Guess(), c.Remark())
		}
		_ = table.Flush() // the user's own terminal has nowhere else to report a failure
	}
}

var errNotAccepted = errors.New("nothing was imported, and the draft was not saved")

// converse puts each open question, and then takes changes until the user says yes or no.
func converse(in *bufio.Scanner, out io.Writer, drafts draft.Drafts) error {
	for {
		printGuesses(out, drafts)
		title, question, answer := drafts.NextQuestion()
		if question != "" {
			printLine(out, "%s: %s.", title, question)
			fmt.Fprint(out, "Answer, such as import, export, pv, gas, skip, a unit or a zone: ")
		} else {
			fmt.Fprint(out, "Save this and import? Type y, n, or a change such as NAME=gas: ")
		}
		if !in.Scan() {
			return errNotAccepted
		}

		var err error
		text := strings.TrimSpace(in.Text())
		switch small := strings.ToLower(text); {
		case small == "" || small == "n" || small == "no":
			return errNotAccepted
		case strings.Contains(text, "="):
			err = drafts.Answer(text)
		case question != "":
			err = answer(text)
		case small == "y" || small == "yes":
			return drafts.Check()
		}
		if err != nil {
			printLine(out, "%v", err)
		}
	}
}
