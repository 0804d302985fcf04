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

// The usage of flags that several commands declare.
const (
	variableUsage = "the `VARIABLE`, by its name or its label (default import)"
	tableUsage    = "the `TABLE` to read, such as household_60min, project_24h, mapped or fine"
)

// addCohort adds the flags that choose homes.
func addCohort(command *cobra.Command, cohort *audit.Cohort) {
	flags := command.Flags()
	const theseIDs = " with these `IDS`, as in 1,2; may be repeated"
	flags.Var(idsValue{ids: &cohort.Projects}, "project", "only the projects"+theseIDs)
	flags.Var(idsValue{ids: &cohort.Households}, "household", "only the homes"+theseIDs)
	flags.Var(conditionsValue{all: &cohort.Where}, "where", "only what this `CONDITION` holds for; may be repeated")
}

// idsValue takes numbers with commas between them.
type idsValue struct{ ids *[]int64 }

func (idsValue) addsUp() {}

func (idsValue) Type() string { return "ids" }

func (v idsValue) String() string { return data.List(*v.ids) }

func (v idsValue) Set(text string) error {
	for part := range strings.SplitSeq(text, ",") {
		id, err := strconv.ParseInt(strings.TrimSpace(part), 10, 64)
		if err != nil {
			const format = `it takes a number that 'etd summary' lists; for a supplier's id, use --where '%s == "…"'`
			return fmt.Errorf(format, data.SupplierHouseholdID)
		}
		if !slices.Contains(*v.ids, id) {
			*v.ids = append(*v.ids, id)
		}
	}
	return nil
}

// conditionsValue joins conditions into one, for which all of them must hold.
type conditionsValue struct{ all *string }

func (conditionsValue) addsUp() {}

func (conditionsValue) Type() string { return "condition" }

func (v conditionsValue) String() string { return *v.all }

func (v conditionsValue) Set(condition string) error {
	if *v.all != "" {
		condition = "(" + *v.all + ") && (" + condition + ")"
	}
	*v.all = condition
	return nil
}

// periodFlags bound time. They are read once the dataset's clock is known.
type periodFlags struct{ from, to string }

func (f *periodFlags) register(command *cobra.Command) {
	command.Flags().StringVar(&f.from, "from", "", "the first `DATE`, with or without a time of day")
	command.Flags().StringVar(&f.to, "to", "", "the last `DATE`, which is included")
}

func (f *periodFlags) parse(calendar data.Calendar) (data.Period, error) {
	period, err := calendar.ParsePeriod(f.from, f.to)
	if err != nil {
		return period, fmt.Errorf("--from and --to: %w", err)
	}
	return period, nil
}

// addSeed takes its default from the variable.
func addSeed(command *cobra.Command, seed *uint64) {
	command.Flags().Uint64Var(seed, "seed", *seed, "the same `SEED` makes the same random choices")
}
