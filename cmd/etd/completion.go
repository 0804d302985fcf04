package main

import (
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/analysis"
	"github.com/etd-explorer/etd/transform/backtest"
	"github.com/etd-explorer/etd/transform/pipeline"
)

// fixedValues has the values of each flag that takes one of a few. They are
// functions, so that a start that is not for a shell's completion does not pay for them.
var fixedValues = map[string]func() []string{
	"table":       func() []string { return data.Texts(query.AllTables()) },
	"stages":      func() []string { return data.Texts(transform.Stages()) },
	"intervals":   func() []string { return data.Texts(data.Intervals()) },
	"outage":      func() []string { return data.Texts(backtest.Outages) },
	"variable":    analysis.Variables,
	"variables":   analysis.Variables,
	"theme":       themes.Names,
	"meters":      func() []string { return data.Texts(data.Meters()) },
	"method":      oneOf(string(transform.ETD), string(transform.Analog)),
	"layout":      oneOf(string(data.SingleFiles), string(data.Parts)),
	"bins":        oneOf(string(data.ExactBins), string(data.FloorBins)),
	"unit":        oneOf("kW", "kWh"),
	"season":      analysis.Seasons,
	"day-type":    analysis.DayTypes,
	"by":          oneOf("length", "project", "household"),
	"on-conflict": oneOf("refuse", "keep", "replace"),
}

func oneOf(values ...string) func() []string {
	return func() []string { return values }
}

// addCompletions has the shells offer the values of a command's flags, and its arguments.
func addCompletions(command *cobra.Command) {
	command.ValidArgsFunction = completeArgument
	command.Flags().VisitAll(func(flag *pflag.Flag) {
		if flag.Name == "env" {
			cobra.CheckErr(command.RegisterFlagCompletionFunc(flag.Name, completeEnvironment))
		}
		values := fixedValues[flag.Name]
		if flag.Name == "by" && command.Name() == "analyse" {
			values = oneOf(data.ProjectID, data.HouseType, data.FloorArea, data.BuildYear) // the usual ones
		}
		if values != nil {
			complete := func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
				return values(), cobra.ShellCompDirectiveNoFileComp
			}
			cobra.CheckErr(command.RegisterFlagCompletionFunc(flag.Name, complete))
		}
	})
}

func completeEnvironment(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	dir := "."
	if at := slices.IndexFunc(args, store.IsFolder); at >= 0 {
		dir = args[at]
	}
	file, err := pipeline.Open(dir)
	if err != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return slices.Sorted(maps.Keys(file.Environments)), cobra.ShellCompDirectiveNoFileComp
}

// completeArgument offers the analyses for a NAME, any file for a FILE, and only folders for a DIR.
func completeArgument(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	startsAPath := strings.ContainsAny(typed, `./\~`)
	switch {
	case command.Name() == "analyse" && len(args) == 0:
		var names []string
		for _, a := range analysis.All() {
			names = append(names, cobra.CompletionWithDesc(a.Name, a.Help))
		}
		return names, cobra.ShellCompDirectiveNoFileComp
	case strings.Contains(command.Use, "[FILE]") || strings.Contains(command.Use, "FILE..."):
		return nil, cobra.ShellCompDirectiveDefault
	case command.HasSubCommands() && !startsAPath:
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return nil, cobra.ShellCompDirectiveFilterDirs
}
