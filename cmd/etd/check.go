package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/etd-explorer/etd/data"
)

type checkFlags struct{ workspace workspaceFlags }

func checkCommand() *cobra.Command {
	var f checkFlags
	command := &cobra.Command{
		Use:   "check [FILE]",
		Short: "Validate a pipeline file",
		Long: `Check reads a pipeline file, by default pipeline.yaml, and names each fault with
its line. FILE may also be a workspace that has one. Of the data it reads only the
headers of the sources' files.`,
		Example: `  etd check
  etd check ~/etd/features.yaml`,
		Args: cobra.MaximumNArgs(1),
		RunE: f.run,
	}
	f.workspace.register(command)
	return command
}

func (f *checkFlags) run(command *cobra.Command, args []string) error {
	// Reading YAML cannot be interrupted. There is nothing to clear up after it, so a signal need not wait.
	ctx := command.Context()
	done := make(chan error, 1)
	go func() { done <- f.check(ctx, args) }()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case err := <-done:
		if err != nil {
			return err
		}
	}

	file := f.workspace.file
	contents := []string{
		data.Count(len(file.Imports), "import"),
		data.Count(len(file.Assertions), "assertion"),
		data.Count(len(file.Environments), "environment"),
		data.Count(len(file.Sources), "source"),
	}
	printLine(command.OutOrStdout(), "%s is valid: %s", file.Path, strings.Join(contents, ", "))
	return nil
}

func (f *checkFlags) check(ctx context.Context, args []string) error {
	if err := f.workspace.load(f.workspace.takeFile(args)); err != nil {
		return err
	}
	file := f.workspace.file
	if !file.Exists {
		return failed(fmt.Errorf("there is no %s; 'etd init' writes one", file.Path))
	}
	if err := file.Check(); err != nil {
		return failed(err)
	}
	if err := file.CheckNames(ctx); err != nil {
		return failed(fmt.Errorf("%s: %w", file.Path, err))
	}
	return nil
}
