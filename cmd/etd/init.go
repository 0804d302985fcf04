package main

import (
	"github.com/spf13/cobra"

	"github.com/etd-explorer/etd/transform/pipeline"
)

func initCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "init [DIR]",
		Short:   "Write a commented pipeline.yaml",
		Long:    "Init starts a workspace: it writes DIR/pipeline.yaml, with an example of each section.",
		Example: "  etd init ~/etd",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			path, err := pipeline.Init(firstOr(args, "."))
			if err != nil {
				return failed(err)
			}
			printLine(command.OutOrStdout(), "wrote %s; in that folder, 'etd import FILE' brings data in", path)
			return nil
		},
	}
}
