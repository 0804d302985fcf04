package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/audit"
)

// cohortFlags pick households.
type cohortFlags struct {
	projects, households idsFlag
	// where is all the conditions as one.
	where string
}

// conditionsFlag may be repeated, and then all its conditions must hold.
type conditionsFlag struct{ all *string }

func (f conditionsFlag) String() string { return *f.all }

func (conditionsFlag) Type() string { return "CONDITION" }

func (f conditionsFlag) Set(condition string) error {
	if *f.all != "" {
		condition = "(" + *f.all + ") && (" + condition + ")"
	}
	*f.all = condition
	return nil
}

// idsFlag takes ids with commas between them, and may be repeated.
type idsFlag []int64

func (f *idsFlag) String() string { return data.List(*f) }

// Type is that of one id, by which explainFlag knows the flag.
func (*idsFlag) Type() string { return "int64" }

func (f *idsFlag) Set(text string) error {
	for part := range strings.SplitSeq(text, ",") {
		id, err := strconv.ParseInt(strings.TrimSpace(part), 10, 64)
		if err != nil {
			return err
		}
		if !slices.Contains(*f, id) {
			*f = append(*f, id)
		}
	}
	return nil
}

// condition holds for any of the ids. It is empty if there are none.
func (f idsFlag) condition(column string) string {
	terms := make([]string, len(f))
	for i, id := range f {
		terms[i] = fmt.Sprintf("%s == %d", column, id)
	}
	switch len(terms) {
	case 0:
		return ""
	case 1:
		return terms[0] + " "
	}
	return "(" + strings.Join(terms, " || ") + ") "
}

func (f *cohortFlags) register(command *cobra.Command, whereHelp string) {
	command.Flags().Var(&f.projects, "project", "only the projects with these `IDS`, as in 1,2; may be repeated")
	command.Flags().Var(&f.households, "household", "only the households with these `IDS`; may be repeated")
	command.Flags().Var(conditionsFlag{&f.where}, "where", whereHelp)
}

// ids is the condition that --project and --household stand for.
func (f *cohortFlags) ids(*cobra.Command) string {
	return f.projects.condition(data.ProjectID) + f.households.condition(data.HouseholdID)
}

// checkKnown reports an id that the dataset lacks, which among others would pass unnoticed.
func (f *cohortFlags) checkKnown(a *audit.Audit) error {
	for _, id := range f.projects {
		if !slices.Contains(a.Projects(), id) {
			return fmt.Errorf("there is no project %d; the projects are %s", id, data.Some(a.Projects()))
		}
	}
	for _, id := range f.households {
		h, found := a.Household(id)
		if !found {
			return fmt.Errorf("there is no household %d; 'etd summary' lists them", id)
		}
		if len(f.projects) > 0 && !slices.Contains(f.projects, h.Project) {
			return fmt.Errorf("household %d is in project %d, which --project leaves out", id, h.Project)
		}
	}
	return nil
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
