package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/analysis"
	"github.com/etd-explorer/etd/transform/report"
)

func reportCommand() *cobra.Command {
	var dataset datasetFlags
	var homes cohortFlags
	var out string
	command := &cobra.Command{
		Use:   "report [DIR] --out FILE.html",
		Short: "Write one page with the quality, the coverage and the main plots",
		Long: `Report writes a self-contained HTML page about a dataset, a project or a cohort.
It names households by HuisIdBSV, and has no supplier ids, metadata or notes.`,
		Example: `  etd report --out report.html
  etd report --project 2 --out project-2.html`,
		RunE: func(command *cobra.Command, args []string) error {
			if !strings.HasSuffix(strings.ToLower(out), ".html") {
				return errors.New("--out must name a file that ends in .html")
			}
			a, err := dataset.open(args, out)
			if err != nil {
				return err
			}
			if err := checkReplace(command, out, nil); err != nil {
				return err
			}
			if err := homes.checkKnown(a); err != nil {
				return failed(err)
			}
			request := analysis.Request{Where: homes.condition(command)}
			title := "ETD data report"
			if len(homes.projects) == 1 {
				title += ": project " + homes.projects.String()
			} else if len(homes.projects) > 1 {
				title += ": projects " + homes.projects.String()
			}
			page, err := report.Page(command.Context(), a, title, request)
			if err == nil {
				err = store.ReplaceWith(out, page)
			}
			if err == nil {
				fmt.Fprintln(command.OutOrStdout(), "wrote", data.Printable(out))
			}
			return failed(err)
		},
	}
	command.Flags().StringVar(&out, "out", "", "the `FILE.html` to write")
	homes.register(command, "only the homes for whose ids and metadata this `CONDITION` holds")
	dataset.register(command)
	dataset.registerWeather(command)
	dataset.registerZone(command)
	return command
}
