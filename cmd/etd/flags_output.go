package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/etd-explorer/etd/data/export"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/tui"
)

// tableFormats is the line of a command's help that says what --out can write a table to.
const tableFormats = "--out takes a .csv, .parquet, .jsonl or .xlsx file, or - for CSV on standard output."

func addJSON(command *cobra.Command, asJSON *bool) {
	command.Flags().BoolVar(asJSON, "json", false, "print the result as JSON")
}

// outputFlags say where a result goes in place of the terminal.
type outputFlags struct {
	path      string
	overwrite bool
	asJSON    bool
}

func (f *outputFlags) register(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&f.path, "out", "", "write the result to this `PATH`, in the format of its extension")
	flags.BoolVar(&f.overwrite, "overwrite", false, "let --out replace a file that is not an earlier export")
}

// registerRequired is for a command that has nothing to print.
func (f *outputFlags) registerRequired(command *cobra.Command) {
	f.register(command)
	cobra.CheckErr(command.MarkFlagRequired("out"))
}

// registerWithJSON is for a command that can print its result for people or for programs, or write it.
func (f *outputFlags) registerWithJSON(command *cobra.Command) {
	addJSON(command, &f.asJSON)
	f.register(command)
	command.MarkFlagsMutuallyExclusive("json", "out")
}

// isFile reports whether the value of --out names a file.
func isFile(out string) bool { return out != "" && out != export.Stdout }

// checkFormat refuses a path that no table can be written to.
func (f *outputFlags) checkFormat() error {
	if f.path == "" {
		return nil
	}
	return export.CheckPath(f.path)
}

// checkReplace is [export.CheckReplace], unless the command may overwrite.
func (f *outputFlags) checkReplace(columns, heldBack []string) error {
	if f.overwrite || !isFile(f.path) {
		return nil
	}
	if err := export.CheckReplace(f.path, columns, heldBack...); err != nil {
		return fmt.Errorf("%w; name another file, or replace it with --overwrite", err)
	}
	return nil
}

func (f *outputFlags) writeTable(command *cobra.Command, table *export.ResultTable) error {
	if err := f.checkReplace(table.Names(), nil); err != nil {
		return err
	}
	return table.Write(command.Context(), f.path, command.OutOrStdout())
}

// remarks is where text for people goes: beside the result, if that is on standard output.
func (f *outputFlags) remarks(command *cobra.Command) io.Writer {
	if f.path == export.Stdout {
		return command.ErrOrStderr()
	}
	return command.OutOrStdout()
}

// lookFlags are those of every command that draws.
type lookFlags struct {
	theme string
	ascii bool
}

func (f *lookFlags) register(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&f.theme, "theme", "", "a `THEME`: "+strings.Join(themes.Names(), ", ")+", or a theme file")
	flags.BoolVar(&f.ascii, "ascii", false, "draw with ASCII characters only")
}

func (f *lookFlags) config() (tui.Config, error) {
	theme, err := themes.Find(cmp.Or(f.theme, os.Getenv("ETD_THEME")))
	return tui.Config{Theme: theme, ASCII: f.ascii}, err
}
