package main

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/etd-explorer/etd/data/dataset"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/importer"
	"github.com/etd-explorer/etd/transform/runs"
)

// earlierFlags are those of 'etd import' that are about earlier imports, and take no files.
type earlierFlags struct {
	history, undo, forGood bool
	remove                 []string
}

func (f *earlierFlags) register(command *cobra.Command) {
	flags := command.Flags()
	flags.BoolVar(&f.history, "history", false, "list what each import brought, or all of it for one, such as i2")
	flags.BoolVar(&f.undo, "undo", false, "take back the last import")
	flags.StringSliceVar(&f.remove, "remove-home", nil, "delete the homes with these `NUMBERS` from the mapped folder")
	flags.BoolVar(&f.forGood, "for-good", false, "confirm --remove-home, which cannot be undone")
}

// action is the name of the flag that asks for something else than an import, if any does.
func (f *earlierFlags) action() string {
	switch {
	case f.history:
		return "history"
	case f.undo:
		return "undo"
	case f.remove != nil:
		return "remove-home"
	}
	return ""
}

// importID matches that of an import's record.
var importID = regexp.MustCompile(`^i\d+$`)

// checkArgs refuses files and flags that the action would leave unused.
func (f *earlierFlags) checkArgs(command *cobra.Command, args []string) (err error) {
	action := f.action()
	if f.forGood && action != "remove-home" {
		return errors.New("--for-good goes with --remove-home")
	}
	if action == "" {
		return cobra.MinimumNArgs(1)(command, args)
	}
	command.Flags().Visit(func(flag *pflag.Flag) {
		if !slices.Contains([]string{action, "for-good", "dry-run", "json", "mapped", "pipeline"}, flag.Name) {
			err = fmt.Errorf("--%s does not go with --%s", flag.Name, action)
		}
	})
	if _, dir := f.splitID(args); len(dir) > 1 || len(dir) == 1 && !store.IsFolder(dir[0]) {
		return fmt.Errorf("--%s takes no files, and only a workspace's folder: %s", action, strings.Join(dir, " "))
	}
	return err
}

// splitID takes the id that --history may have out of the arguments.
func (f *earlierFlags) splitID(args []string) (id string, dir []string) {
	at := slices.IndexFunc(args, importID.MatchString)
	if at < 0 || !f.history {
		return "", args
	}
	return args[at], slices.Delete(slices.Clone(args), at, at+1)
}

// runOnEarlier does what the action asks.
func (f *importFlags) runOnEarlier(command *cobra.Command, args []string) error {
	id, dir := f.earlier.splitID(args)
	options, err := f.options(dir, nil)
	if err != nil {
		return err
	}
	if f.earlier.history {
		return failed(f.printHistory(command, options.Folders, id))
	}
	if f.earlier.undo {
		withdrawal, err := importer.Undo(options.Folders, f.dryRun)
		if err != nil {
			return failed(err)
		}
		return f.printWithdrawal(command, withdrawal)
	}
	return f.removeHomes(command, options.Folders)
}

func (f *importFlags) removeHomes(command *cobra.Command, folders store.Folders) error {
	ids, err := parseList("remove-home", f.earlier.remove, dataset.ParseID)
	if err != nil {
		return err
	}
	withdrawal, err := importer.Remove(folders, ids, f.dryRun || !f.earlier.forGood)
	if err != nil {
		return failed(err)
	}
	if err := f.printWithdrawal(command, withdrawal); err != nil || f.dryRun || f.earlier.forGood {
		return err
	}
	return errors.New("nothing was removed; add --for-good if you mean it, since this cannot be undone")
}

func (f *importFlags) printWithdrawal(command *cobra.Command, withdrawal *importer.Withdrawal) error {
	if f.asJSON {
		return failed(printJSON(command.OutOrStdout(), withdrawal))
	}
	printLines(command.OutOrStdout(), "", withdrawal.Summary()...)
	return nil
}

// printHistory prints the records that can be read, also if others cannot.
func (f *importFlags) printHistory(command *cobra.Command, folders store.Folders, id string) (err error) {
	records, readErr := importer.History(folders)
	if id != "" {
		records = slices.DeleteFunc(records, func(r *runs.Record) bool { return r.ID() != id })
	}
	out := command.OutOrStdout()
	switch {
	case id != "" && len(records) == 0:
		err = fmt.Errorf("there is no import %s; 'etd import --history' lists them", id)
	case f.asJSON:
		err = printJSON(out, orEmpty(records))
	case len(records) == 0:
		printLine(out, "no import has been recorded")
	case id == "":
		printLines(out, "", importer.HistoryLines(records)...)
	default:
		printLines(out, "", importer.Headline(records[0]))
		err = printTables(out, runs.ChangeTable(records[0].Changes))
	}
	return errors.Join(readErr, err)
}

// conflictValue is that of --on-conflict, which may be repeated for more homes.
type conflictValue struct {
	answers *importer.Answers
	texts   []string
}

func (v *conflictValue) Set(text string) error {
	if text == "" {
		return nil
	}
	earlier := v.answers.OnConflict
	if err := v.answers.Answer(importer.OnConflictFlag, text); err != nil {
		return err
	}
	if earlier != "" && earlier != v.answers.OnConflict {
		return fmt.Errorf("it takes one value for all homes, and was given both %q and %q", earlier, text)
	}
	v.texts = append(v.texts, text)
	return nil
}

func (v *conflictValue) String() string { return strings.Join(v.texts, ",") }

func (*conflictValue) Type() string { return "string" }

func (*conflictValue) addsUp() {}
