// Command etd runs and explores the Energietransitie Dataset's pipeline.
//
// This package has only flags, printing and exit codes. Each command has a file of its own,
// and the flags that several of them take are declared once, in the files named flags_*.go.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/etd-explorer/etd/data/export"
	"github.com/etd-explorer/etd/transform"
)

const (
	exitFailure  = 1
	exitWrongUse = 2
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// After the first signal, a second one kills as usual.
	context.AfterFunc(ctx, stop)
	// A hang-up is no such demand, though it comes twice: from the terminal and from the shell.
	// Under nohup it stays ignored.
	if !signal.Ignored(syscall.SIGHUP) {
		ctx, _ = signal.NotifyContext(ctx, syscall.SIGHUP)
	}
	os.Exit(execute(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

// failure is an error from doing what was asked. Any other is wrong use.
type failure struct{ error }

func (f failure) Unwrap() error { return f.error }

// failed marks an error as a failure. A file that is in the way stays wrong use, since a flag mends that.
func failed(err error) error {
	if err == nil || errors.Is(err, export.ErrNotAnExport) {
		return err
	}
	return failure{error: err}
}

// execute runs a command line, and returns its exit code.
func execute(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	root := rootCommand()
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	command, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, syscall.EPIPE):
		return exitFailure // the reader has seen enough, as head does
	case errors.Is(err, context.Canceled):
		fmt.Fprintln(stderr, "etd: cancelled; earlier files are as they were")
		return exitFailure
	}

	printLines(stderr, "etd: ", strings.Split(strings.TrimSpace(err.Error()), "\n")...)
	if _, ok := errors.AsType[failure](err); ok {
		return exitFailure
	}
	fmt.Fprintf(stderr, "See '%s --help'.\n", command.CommandPath())
	return exitWrongUse
}

// rootCommand is 'etd explore', with all commands below it.
func rootCommand() *cobra.Command {
	root := exploreCommand()
	root.Use = "etd [DIR]"
	root.Version = transform.Version()
	root.Long = `etd turns the ETD's mapped tables of homes into its aggregate files, and shows
what was imputed and why. Without a command it opens the explorer.

DIR is a workspace, by default the current folder. It holds the folders mapped/ and
aggregate/, and may have settings in pipeline.yaml.`
	root.Example = `  etd demo              make a synthetic dataset and explore it
  etd import P1e.csv    bring a meter's export into mapped/
  etd run ~/etd         run the whole pipeline
  etd ~/etd             open the explorer
  etd faults ~/etd      list the broken meters
  etd summary ~/etd     print the homes, worst first`
	root.SilenceErrors = true
	root.SilenceUsage = true
	root.SuggestionsMinimumDistance = 2
	root.Args = checkRootArgs
	root.SetFlagErrorFunc(explainFlag)
	root.AddCommand(
		analyseCommand(), backtestCommand(), checkCommand(), demoCommand(), exploreCommand(), exportCommand(),
		faultsCommand(), featuresCommand(), fixCommand(), importCommand(), initCommand(), publishCommand(),
		reportCommand(), runCommand(), runsCommand(), statusCommand(), summaryCommand(), verifyCommand(),
		weatherCommand(), carpetCommand(), appliancesCommand(), watchCommand(), workerCommand(),
	)
	forEachCommand(root, func(command *cobra.Command) {
		command.Flags().SortFlags = false // a command's own come first
		refuseSecondValues(command)
		addCompletions(command)
	})
	return root
}

func checkRootArgs(root *cobra.Command, args []string) error {
	if len(args) == 0 || isFolder(args[0]) {
		return cobra.MaximumNArgs(1)(root, args)
	}
	if similar := root.SuggestionsFor(args[0]); len(similar) > 0 {
		return fmt.Errorf("%q is neither a command nor a folder; did you mean %q?", args[0], slices.Min(similar))
	}
	return fmt.Errorf("%q is neither a command nor a folder", args[0])
}

func forEachCommand(command *cobra.Command, do func(*cobra.Command)) {
	do(command)
	for _, below := range command.Commands() {
		forEachCommand(below, do)
	}
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// firstOr returns the argument of a command that takes one at most.
func firstOr(args []string, otherwise string) string {
	if len(args) == 0 || args[0] == "" {
		return otherwise
	}
	return args[0]
}
