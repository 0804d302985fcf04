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
	"strings"
	"syscall"
	"time"

	"github.com/etd-explorer/etd/cmd/etd/internal/ballast"
	"github.com/etd-explorer/etd/data/export"
)

const (
	exitFailure  = 1
	exitWrongUse = 2
)

func main() {
	// A short command is over by then, and each collection would have cost it a tenth of its time.
	time.AfterFunc(time.Second, ballast.Drop)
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

// firstOr returns the argument of a command that takes one at most.
func firstOr(args []string, otherwise string) string {
	if len(args) == 0 || args[0] == "" {
		return otherwise
	}
	return args[0]
}
