package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/export"
	"github.com/etd-explorer/etd/transform/backtest"
)

// backtestFlags say what to hide, and which scores to give.
type backtestFlags struct {
	request                backtest.Request
	lengths, by, variables []string
	outage, out            string
	asJSON                 bool
	grouping               backtest.Grouping
}

func backtestCommand() *cobra.Command {
	dataset := datasetFlags{hasOwnMethod: true}
	var homes cohortFlags
	var f backtestFlags
	command := &cobra.Command{
		Use:   "backtest [DIR]",
		Short: "Measure how well each method fills gaps in this dataset",
		Long: `Backtest hides stretches of measured data, fills them as a run would, and scores
the methods linear, etd and analog against what was hidden. It writes nothing
to the dataset, and needs no earlier run.`,
		Example: `  etd backtest ~/etd
  etd backtest --project 2 --lengths own
  etd backtest --outage project --variable Zon-opwekTotaal --by length
  etd backtest --by household,length --out scores.csv`,
		RunE: func(command *cobra.Command, args []string) error {
			f.request.Where = homes.condition(command)
			if err := f.parse(); err != nil {
				return err
			}
			a, err := dataset.open(args, f.out)
			if err != nil {
				return err
			}
			display := newProgressDisplay(command.ErrOrStderr())
			result, err := backtest.Run(command.Context(), a, f.request, display.update)
			display.finish(false)
			if err != nil {
				return failed(err)
			}
			return failed(f.show(command, result))
		},
	}
	flags := command.Flags()
	flags.StringSliceVar(&f.lengths, "lengths", nil, "hide these `LENGTHS`, or with own those of the dataset's gaps (default 2h,6h,1d,1w)")
	flags.StringVar(&f.outage, "outage", string(backtest.HomeOutage), "`WHAT` loses its data: a meter, a home or a project")
	flags.Uint64Var(&f.request.Seed, "seed", 0, "the same `SEED` hides the same stretches")
	flags.IntVar(&f.request.Rounds, "rounds", 0, "repeat `N` times with other stretches (default more for less data)")
	homes.register(command, "only the homes for whose ids and metadata this `CONDITION` holds")
	flags.StringSliceVar(&f.variables, "variable", nil, "give only the scores of these `COLUMNS`")
	flags.StringSliceVar(&f.by, "by", nil, "a row for each variable and for each of these `KEYS`: length, project, household")
	flags.BoolVar(&f.asJSON, "json", false, "print JSON")
	flags.StringVar(&f.out, "out", "", "write the scores to a .csv, .parquet, .jsonl or .xlsx `FILE`")
	dataset.register(command)
	command.MarkFlagsMutuallyExclusive("json", "out")
	return command
}

func (f *backtestFlags) parse() (err error) {
	f.request.Outage = backtest.Outage(strings.ToLower(f.outage))
	f.request.OwnLengths = len(f.lengths) == 1 && strings.EqualFold(f.lengths[0], "own")
	if !f.request.OwnLengths {
		if f.request.Lengths, err = parseAll("--lengths", f.lengths, data.ParseDuration); err != nil {
			return err
		}
	}
	if f.variables, err = parseAll("--variable", f.variables, parseScoredVariable); err != nil {
		return err
	}
	if f.grouping, err = backtest.ParseGrouping(f.by); err != nil {
		return fmt.Errorf("--by: %w", err)
	}
	if f.out != "" {
		err = export.CheckPath(f.out)
	}
	return cmp.Or(err, f.request.Validate())
}

func parseScoredVariable(name string) (string, error) {
	if scored := backtest.VariableFor(name); slices.Contains(backtest.Variables(), scored) {
		return scored, nil
	}
	return "", data.Unknown(name, backtest.Variables())
}

func (f *backtestFlags) show(command *cobra.Command, result *backtest.Result) error {
	out := command.OutOrStdout()
	forPeople := f.out == "" && !f.asJSON
	f.grouping.Length = f.grouping.Length || f.by == nil && !forPeople
	keys := result.Keys(f.grouping, f.variables...)
	switch {
	case len(keys) == 0:
		return fmt.Errorf("nothing could be hidden of %s", strings.Join(f.variables, ", "))
	case f.asJSON:
		seconds := map[string]float64{}
		for method, took := range result.Took {
			seconds[backtest.Method(method).String()] = took.Seconds()
		}
		return writeJSON(out, map[string]any{
			"outage": result.Request.Outage, "seed": result.Request.Seed, "rounds": result.Rounds, "homes": result.Homes,
			"stretches": result.Stretches, "seconds": seconds, "scores": result.Table(keys).Records(),
		})
	case f.out != "":
		fmt.Fprintf(command.ErrOrStderr(), "%s\n%s\n", result.Basis(), result.Timing())
		return writeTable(command, f.out, result.Table(keys))
	}
	fmt.Fprintln(out, result.Basis())
	byLength := backtest.Grouping{Length: true}
	if f.by != nil || len(keys) > 1 {
		printScores(out, result, f.grouping, keys)
	}
	if f.by == nil {
		printScores(out, result, byLength, result.Keys(byLength, keys[0].Variable))
	}
	_, err := fmt.Fprintf(out, `
Step is the sum of |filled - true| as a share of the truth, and Duration the same
after sorting each gap. Peak kept is the gaps' filled peaks over their true ones.
Proj mean, Day peak and Top peak are the errors of the project's mean: in the
hidden steps, in those days' peaks, and in its highest peak.
%s
`, result.Timing())
	return err
}

func printScores(out io.Writer, result *backtest.Result, g backtest.Grouping, keys []backtest.Key) {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	measures := slices.DeleteFunc(slices.Clone(backtest.Measures), func(m backtest.Measure) bool { return m.OfProject && g.Household })
	line := func(project, household, variable, length any, rest ...string) {
		for i, cell := range []any{project, household, variable, length} {
			if []bool{g.Project, g.Household, true, g.Length}[i] {
				fmt.Fprint(w, cell, "\t")
			}
		}
		fmt.Fprintln(w, strings.Join(rest, "\t"))
	}
	titles := []string{"Gaps", "Method"}
	for _, m := range measures {
		titles = append(titles, m.Title)
	}
	fmt.Fprintln(w)
	line("Project", "House", "Variable", "Length", titles...)
	for _, key := range keys {
		scores, _ := result.Scores(key)
		for method := range backtest.Method(backtest.NumMethods) {
			cells := []string{"", method.String()}
			for _, m := range measures {
				cells = append(cells, m.Text(scores, method))
			}
			if method > 0 {
				line("", "", "", "", cells...)
				continue
			}
			cells[0] = data.Thousands(int64(scores[method].Gaps))
			line(key.Project, key.Household, data.Describe(key.Variable).Label, result.LengthName(key), cells...)
		}
	}
	_ = w.Flush() // the last line reports a failed write
}
