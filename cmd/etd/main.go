// Command etd runs and explores the Energietransitie Dataset's pipeline.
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
	"github.com/spf13/pflag"

	"github.com/etd-explorer/etd/data"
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
	// A hang-up is no such demand, though it comes twice: from the terminal and from the shell. Under nohup it stays ignored.
	if !signal.Ignored(syscall.SIGHUP) {
		ctx, _ = signal.NotifyContext(ctx, syscall.SIGHUP)
	}
	os.Exit(execute(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

// failure is an error from doing what was asked. Any other is wrong use.
type failure struct{ error }

func (f failure) Unwrap() error { return f.error }

func failed(err error) error {
	if err == nil || errors.Is(err, export.ErrNotAnExport) { // a flag mends that
		return err
	}
	return failure{err}
}

func execute(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	root := rootCommand()
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	if errors.Is(err, syscall.EPIPE) {
		return exitFailure // the reader has seen enough, as head does
	}
	if errors.Is(err, context.Canceled) {
		fmt.Fprintln(stderr, "etd: cancelled; earlier files are as they were")
		return exitFailure
	}
	for line := range strings.SplitSeq(strings.TrimSpace(err.Error()), "\n") {
		fmt.Fprintln(stderr, "etd:", data.Printable(line))
	}
	if _, ok := errors.AsType[failure](err); ok {
		return exitFailure
	}
	fmt.Fprintf(stderr, "See '%s --help'.\n", command.CommandPath())
	return exitWrongUse
}

func rootCommand() *cobra.Command {
	root := exploreCommand()
	root.Use = "etd [DIR]"
	root.Version = transform.Version()
	root.Long = `etd turns the ETD's mapped household tables into its aggregate files, and shows
what was imputed and why. Without a command it opens the explorer.

DIR is a workspace, by default the current folder. It holds the folders mapped/ and
aggregate/, and may have settings in pipeline.yaml.`
	root.Example = `  etd demo              make a synthetic dataset and explore it
  etd import P1e.csv    bring a meter's export into mapped/
  etd run ~/etd         run the whole pipeline
  etd ~/etd             open the explorer
  etd summary ~/etd     print the households, worst first`
	root.SilenceErrors = true
	root.SilenceUsage = true
	root.SuggestionsMinimumDistance = 2
	root.Args = func(command *cobra.Command, args []string) error {
		if len(args) > 0 && !isFolder(args[0]) {
			hint := ""
			if similar := command.SuggestionsFor(args[0]); len(similar) > 0 {
				hint = fmt.Sprintf("; did you mean %q?", slices.Min(similar))
			}
			return fmt.Errorf("%q is neither a command nor a folder%s", args[0], hint)
		}
		return cobra.MaximumNArgs(1)(command, args)
	}
	root.AddCommand(initCommand(), checkCommand(), importCommand(), runsCommand(), runCommand(), exploreCommand(), demoCommand(), summaryCommand(), statusCommand(), verifyCommand(),
		backtestCommand(), featuresCommand(), exportCommand(), analyseCommand(), reportCommand(), weatherCommand())
	root.SetFlagErrorFunc(explainFlag)
	forEachCommand(root, addOverwrite)
	forEachCommand(root, refuseSecondValues)
	addCompletions(root)
	return root
}

func forEachCommand(command *cobra.Command, do func(*cobra.Command)) {
	do(command)
	for _, below := range command.Commands() {
		forEachCommand(below, do)
	}
}

// onceValue is the value of a flag that takes one. The library would keep the last of several.
type onceValue struct {
	pflag.Value
	given bool
}

var errSecondValue = errors.New("it takes one value")

func (v *onceValue) Set(text string) error {
	first := v.String()
	if err := v.Value.Set(text); err != nil {
		return err
	}
	if v.given && v.String() != first {
		return fmt.Errorf("%w, and was given both %q and %q", errSecondValue, first, text)
	}
	v.given = true
	return nil
}

func refuseSecondValues(command *cobra.Command) {
	command.Flags().VisitAll(func(flag *pflag.Flag) {
		_, isList := flag.Value.(pflag.SliceValue)
		picksHomes := slices.Contains([]string{"project", "household", "where"}, flag.Name) // these add up
		if !isList && !picksHomes {
			flag.Value = &onceValue{Value: flag.Value}
		}
	})
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// explainFlag adds the way on for the slips that one command's flags invite in another.
func explainFlag(command *cobra.Command, err error) error {
	if bad, is := errors.AsType[*pflag.InvalidValueError](err); is && errors.Is(err, errSecondValue) {
		return fmt.Errorf("--%s: %w", bad.GetFlag().Name, errors.Unwrap(bad))
	}
	if bad, is := errors.AsType[*pflag.InvalidValueError](err); is && bad.GetFlag().Value.Type() == "int64" {
		return fmt.Errorf("--%s takes a number that 'etd summary' lists; for a supplier's id, use --where '%s == \"…\"'", bad.GetFlag().Name, data.SupplierHouseholdID)
	}
	if unknown, is := errors.AsType[*pflag.NotExistError](err); is {
		akin := map[string]string{"from": "start", "start": "from", "to": "end", "end": "to", "home": "household", "house": "household", "household": "home"}
		if other := akin[unknown.GetSpecifiedName()]; command.Flags().Lookup(other) != nil {
			return fmt.Errorf("%w; this command has --%s", err, other)
		}
	}
	return err
}
