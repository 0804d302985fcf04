package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/pipeline"
)

// workspaceFlags choose the pipeline file. Most commands also take its folder as the argument DIR.
type workspaceFlags struct {
	path string
	file *pipeline.File // once it is loaded
}

func (f *workspaceFlags) register(command *cobra.Command) {
	const usage = "the pipeline `FILE`, or its folder (default DIR/" + pipeline.FileName + ")"
	command.Flags().StringVar(&f.path, "pipeline", "", usage)
}

// load takes the file that the flag names, or else that of the folder in the arguments.
func (f *workspaceFlags) load(dir []string) (err error) {
	switch {
	case f.path != "" && len(dir) > 0:
		return fmt.Errorf("give %s or --pipeline, but not both: the file says where the data is", dir[0])
	case f.path != "" && !store.IsFolder(f.path):
		f.file, err = pipeline.Load(f.path)
	default:
		f.file, err = pipeline.Open(firstOr(dir, cmp.Or(f.path, ".")))
	}
	return failed(err)
}

// takeFile is for a command whose argument may be a pipeline file as well as a workspace. It returns what is left.
func (f *workspaceFlags) takeFile(args []string) []string {
	if len(args) == 0 || f.path != "" {
		return args
	}
	f.path = args[0]
	return nil
}

func addEnv(command *cobra.Command, environment *string) {
	command.Flags().StringVar(environment, "env", "", "the `NAME` of the environment to work in")
}

func addMapped(command *cobra.Command, folder *string) {
	const usage = "the `FOLDER` with the index and the homes' tables (default DIR/mapped)"
	command.Flags().StringVar(folder, "mapped", "", usage)
}

func addAggregate(command *cobra.Command, folder *string) {
	const usage = "the `FOLDER` with the pipeline's outputs and records (default DIR/aggregate)"
	command.Flags().StringVar(folder, "aggregate", "", usage)
}

// addClock leaves the clock nil unless the flag is given.
func addClock(command *cobra.Command, clock **data.Clock) {
	parse := func(text string) (*data.Clock, error) {
		given, err := data.ParseClock(text)
		return &given, err
	}
	const usage = "the `CLOCK` of the stamps, such as UTC+1, for a mapped folder that has not stored one"
	command.Flags().Var(parsed(clock, parse), "clock", usage)
}
