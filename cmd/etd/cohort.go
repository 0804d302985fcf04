package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/etd-explorer/etd/data"
)

// cohortFlags pick households.
type cohortFlags struct {
	project, household int64
	where              string
}

func (f *cohortFlags) register(command *cobra.Command, whereHelp string) {
	command.Flags().Int64Var(&f.project, "project", 0, "only the project with this `ID`")
	command.Flags().Int64Var(&f.household, "household", 0, "only the household with this `ID`")
	command.Flags().StringVar(&f.where, "where", "", whereHelp)
}

// ids is the condition that --project and --household stand for.
func (f *cohortFlags) ids(command *cobra.Command) (condition string) {
	if command.Flags().Changed("project") {
		condition += fmt.Sprintf("%s == %d ", data.ProjectID, f.project)
	}
	if command.Flags().Changed("household") {
		condition += fmt.Sprintf("%s == %d ", data.HouseholdID, f.household)
	}
	return condition
}

func (f *cohortFlags) condition(command *cobra.Command) string {
	if ids := f.ids(command); ids != "" {
		return ids + "(" + f.where + ")"
	}
	return f.where
}

// periodFlags bound time.
type periodFlags struct{ from, to string }

func (f *periodFlags) register(command *cobra.Command) {
	command.Flags().StringVar(&f.from, "from", "", "the first `DATE` or stamp, on the dataset's own clock")
	command.Flags().StringVar(&f.to, "to", "", "the last `DATE` or stamp, which is included")
}

func (f *periodFlags) parse() (data.Period, error) {
	period, err := data.ParsePeriod(f.from, f.to)
	if err != nil {
		return period, fmt.Errorf("--from and --to: %w", err)
	}
	return period, nil
}
