package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/pipeline"
)

// workspaceFlags choose the pipeline file, and an environment in it.
type workspaceFlags struct {
	path, environment string
	file              *pipeline.File // once it is loaded
}

func (f *workspaceFlags) registerFile(command *cobra.Command) {
	command.Flags().StringVar(&f.path, "pipeline", "", "the pipeline `FILE`, or its folder (default "+pipeline.FileName+" in the workspace)")
}

func (f *workspaceFlags) register(command *cobra.Command) {
	command.Flags().StringVar(&f.environment, "env", "", "use the settings and the outputs of the environment with this `NAME`")
	f.registerFile(command)
}

// load takes the file that the flag names, or else that of the folder in the arguments.
func (f *workspaceFlags) load(args []string) (file *pipeline.File, err error) {
	switch {
	case f.path != "" && len(args) > 0:
		return nil, fmt.Errorf("give %s or --pipeline, but not both: the file says where the data is", args[0])
	case f.path != "" && !isFolder(f.path):
		f.file, err = pipeline.Load(f.path)
	default:
		f.file, err = pipeline.Open(cmp.Or(append(args, f.path, ".")...))
	}
	return f.file, failed(err)
}

func initCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "init [DIR]",
		Short:   "Write a commented pipeline.yaml",
		Long:    "Init starts a workspace: it writes DIR/pipeline.yaml, with an example of each section.",
		Example: "  etd init ~/etd",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			path, err := pipeline.Init(cmp.Or(append(args, ".")...))
			if err == nil {
				fmt.Fprintf(command.OutOrStdout(), "wrote %s; in that folder, 'etd import FILE' brings data in\n", data.Printable(path))
			}
			return failed(err)
		},
	}
}

func checkCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "check [FILE]",
		Short: "Validate a pipeline file",
		Long: `Check reads a pipeline file, by default pipeline.yaml, and names each fault with
its line. FILE may also be a folder that has one. Of the data it reads only the
headers of the sources' files.`,
		Example: "  etd check\n  etd check ~/etd/features.yaml",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			// Reading YAML cannot be interrupted, and there is nothing to clear up after it.
			var verdict string
			done := make(chan error, 1)
			go func() {
				var err error
				verdict, err = checkFile(command.Context(), cmp.Or(args...))
				done <- err
			}()
			select {
			case <-command.Context().Done():
				return command.Context().Err()
			case err := <-done:
				fmt.Fprint(command.OutOrStdout(), verdict)
				return err
			}
		},
	}
}

func checkFile(ctx context.Context, path string) (verdict string, err error) {
	file, err := (&workspaceFlags{path: path}).load(nil)
	if err != nil {
		return "", err
	}
	if !file.Exists {
		return "", failed(fmt.Errorf("there is no %s; 'etd init' writes one", file.Path))
	}
	if err := file.Check(); err != nil {
		return "", failed(err)
	}
	if err := file.CheckNames(ctx); err != nil {
		return "", failed(fmt.Errorf("%s: %w", file.Path, err))
	}
	parts := []string{
		data.Count(len(file.Imports), "import"), data.Count(len(file.Assertions), "assertion"),
		data.Count(len(file.Environments), "environment"), data.Count(len(file.Sources), "source"),
	}
	return fmt.Sprintf("%s is valid: %s\n", data.Printable(file.Path), strings.Join(parts, ", ")), nil
}
