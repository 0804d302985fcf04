package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/knmi"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/data/store"
)

func weatherCommand() *cobra.Command {
	var dataset datasetFlags
	var service string
	fetch := &cobra.Command{
		Use:   "fetch [DIR]",
		Short: "Download the hours that the projects need from KNMI",
		Long: `Fetch downloads a file per station and year into the weather folder, unless that
already has KNMI's values for every hour. It sends KNMI only stations and years.`,
		Example: `  etd weather fetch ~/etd
  etd weather fetch --stations stations.xlsx --weather /data/knmi`,
		RunE: func(command *cobra.Command, args []string) error {
			a, err := dataset.open(args, "")
			if err != nil {
				return err
			}
			return failed(fetchWeather(command, a.Dataset, cmp.Or(service, os.Getenv("ETD_KNMI_URL"), knmi.Service)))
		},
	}
	dataset.register(fetch)
	dataset.registerWeather(fetch)
	fetch.Flags().StringVar(&service, "url", "", "the service's `URL` (default $ETD_KNMI_URL, or else KNMI's)")
	command := &cobra.Command{
		Use: "weather", Short: "Get KNMI weather", Example: "  etd weather fetch ~/etd", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return errors.New("did you mean 'etd weather fetch'?") },
	}
	command.AddCommand(fetch)
	return command
}

func fetchWeather(command *cobra.Command, dataset *query.Dataset, service string) error {
	folder := dataset.Folders.Weather
	if err := (store.Folders{Mapped: dataset.Folders.Mapped}).CheckExport(folder); err != nil {
		return err
	}
	span, err := dataset.Span()
	if err != nil {
		return err
	}
	households, _ := dataset.Households()
	open := knmi.Stations(span)
	stations := map[int]knmi.Station{}
	problems := map[string]error{}
	for _, h := range households {
		if station, err := dataset.StationOf(h, open); err == nil && h.Status == data.Included {
			stations[station.Number] = station
		} else if h.Status == data.Included {
			problems[err.Error()] = err
		}
	}
	have, err := knmi.ReadFolder(folder)
	if err != nil && !errors.Is(err, os.ErrNotExist) && !errors.Is(err, knmi.ErrNoFiles) {
		return err
	}
	// The first rolling means and ISO weeks need the two weeks before the data.
	first := dataset.Clock.UTC(span.First).Add(-knmi.FortnightHours * time.Hour)
	last := dataset.Clock.UTC(span.Last)
	for _, number := range slices.Sorted(maps.Keys(stations)) {
		for year := first.Time().Year(); year <= last.Time().Year(); year++ {
			start := time.Date(year, time.January, 1, 0, 0, 0, 0, time.UTC)
			needed := data.Period{First: max(first, data.StampOf(start)).Floor(time.Hour), Last: min(last, data.StampOf(start.AddDate(1, 0, 0))-1)}
			what := fmt.Sprintf("station %d %s, %d", number, stations[number].Name, year)
			if have[number].Covers(needed) && !have[number].Synthetic {
				fmt.Fprintln(command.OutOrStdout(), what+": already there")
				continue
			}
			content, err := knmi.FetchYear(command.Context(), service, number, year)
			if errors.Is(err, knmi.ErrNoHours) {
				problems[what] = fmt.Errorf("%s: %w", what, err)
				continue
			}
			path := filepath.Join(folder, fmt.Sprintf("knmi_%d_%d.txt", number, year))
			if err == nil {
				err = os.MkdirAll(folder, 0o777)
			}
			if err == nil {
				err = store.ReplaceWith(path, content)
			}
			if err != nil {
				return fmt.Errorf("%s: %w", what, err)
			}
			fmt.Fprintf(command.OutOrStdout(), "%s: wrote %s\n", what, data.Printable(path))
		}
	}
	var errs []error
	for _, key := range slices.Sorted(maps.Keys(problems)) {
		errs = append(errs, problems[key])
	}
	return errors.Join(errs...)
}
