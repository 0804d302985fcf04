package main

import (
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/analysis"
	"github.com/etd-explorer/etd/transform/backtest"
	"github.com/etd-explorer/etd/transform/pipeline"
)

// flagValues is called only while a shell completes, so that other starts do not pay for it.
func flagValues(flag string, args []string) []string {
	switch flag {
	case "env":
		dir := "."
		if at := slices.IndexFunc(args, isFolder); at >= 0 {
			dir = args[at]
		}
		if file, err := pipeline.Open(dir); err == nil {
			return slices.Sorted(maps.Keys(file.Environments))
		}
	case "table":
		return data.Texts(query.AllTables())
	case "variable":
		return analysis.Variables()
	}
	return map[string][]string{
		"method": data.Texts([]transform.Method{transform.ETD, transform.Analog}), "stages": data.Texts(transform.Stages()), "intervals": data.Texts(data.Intervals()), "theme": themes.Names(),
		"bins": data.Texts([]data.Bins{data.ExactBins, data.FloorBins}),
		"unit": {"kW", "kWh"}, "season": {"summer", "winter"}, "day-type": {"weekday", "weekend"}, "outage": data.Texts(backtest.Outages),
		"by": {"length", "project", "household"}, "on-conflict": {"refuse", "keep", "replace"},
	}[flag]
}

// addCompletions has the shells offer the values of flags, the analyses, and only folders for a DIR.
func addCompletions(command *cobra.Command) {
	for _, flag := range strings.Fields("env table variable method bins stages intervals theme unit season day-type outage by on-conflict") {
		if command.Flags().Lookup(flag) != nil {
			cobra.CheckErr(command.RegisterFlagCompletionFunc(flag, func(_ *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
				return flagValues(flag, args), cobra.ShellCompDirectiveNoFileComp
			}))
		}
	}
	command.ValidArgsFunction = func(_ *cobra.Command, args []string, typed string) (names []cobra.Completion, _ cobra.ShellCompDirective) {
		switch {
		case command.Name() == "analyse" && len(args) == 0:
			for _, a := range analysis.All() {
				names = append(names, cobra.CompletionWithDesc(a.Name, a.Help))
			}
			return names, cobra.ShellCompDirectiveNoFileComp
		case strings.Contains(command.Use, "FILE]") || command.Name() == "import":
			return nil, cobra.ShellCompDirectiveDefault
		case command.HasSubCommands() && !strings.ContainsAny(typed, `./\~`):
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return nil, cobra.ShellCompDirectiveFilterDirs
	}
	for _, below := range command.Commands() {
		addCompletions(below)
	}
}
