package source

import (
	"context"
	"errors"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/internal/knmi"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/data/store"
)

// Station is one of KNMI's.
type Station = knmi.Station

// WeatherNeed is what a download of a dataset's weather asks for.
type WeatherNeed struct {
	// Stations are those of the included homes, by number. Choices are all that measured on the dataset's dates.
	Stations, Choices []Station
	// Unplaced are the projects that have no station.
	Unplaced []int64

	period   data.Period // in UTC
	problems []error
}

// NeedOfWeather sends nothing, and reads no weather.
func NeedOfWeather(d *query.Dataset) (*WeatherNeed, error) {
	span, err := d.Span()
	if err != nil {
		return nil, err
	}
	need := &WeatherNeed{
		Choices: knmi.Stations(span),
		period:  data.Period{First: d.Clock.UTC(span.First), Last: d.Clock.UTC(span.Last)},
	}
	sites, lacking, err := sitesOfHomes(d, need.Choices)
	if err != nil {
		return nil, err
	}
	stations := map[int]Station{}
	for _, site := range sites {
		stations[site.station.Number] = site.station
	}
	for _, number := range slices.Sorted(maps.Keys(stations)) {
		need.Stations = append(need.Stations, stations[number])
	}
	for _, problem := range lacking {
		need.problems = append(need.problems, problem)
		if !slices.Contains(need.Unplaced, problem.project) {
			need.Unplaced = append(need.Unplaced, problem.project)
		}
	}
	return need, nil
}

func (n *WeatherNeed) periodWith(normalYears int) data.Period {
	period := n.period
	period.First = min(period.First, data.StampOf(period.Last.Time().AddDate(-normalYears, 0, 0)))
	return period
}

// Years are the first and the last that [FetchWeather] may ask for.
func (n *WeatherNeed) Years(normalYears int) (first, last int) {
	period := knmi.WithLead(n.periodWith(normalYears))
	return period.First.Time().Year(), period.Last.Time().Year()
}

// WeatherHost names the server that [FetchWeather] asks if it is given no address.
func WeatherHost() (string, error) {
	address, err := url.Parse(knmi.Download{}.URL())
	if err != nil || address.Host == "" {
		return "", errors.New("ETD_KNMI_URL must be an address that starts with https:// or http://")
	}
	return address.Host, nil
}

// FetchWeather downloads the years that a dataset's included homes need into its weather folder, unless that has them.
// With normalYears above 0, it also gets that many years before the dataset's last, for a normal year.
// An empty address stands for $ETD_KNMI_URL, or else KNMI's own. Report gets a line for each station and year.
//
// A project without a station, or a year of which KNMI has nothing, is an error only after all else is fetched.
func FetchWeather(ctx context.Context, d *query.Dataset, address string, normalYears int, report func(string)) error {
	if err := (store.Folders{Mapped: d.Folders.Mapped}).CheckExport(d.Folders.Weather); err != nil {
		return err
	}
	need, err := NeedOfWeather(d)
	if err != nil {
		return err
	}
	folder, err := knmi.ReadAny(d.Folders.Weather)
	if err != nil {
		return err
	}

	problems := need.problems
	download := knmi.Download{Address: address, Folder: d.Folders.Weather, Report: report}
	for _, station := range need.Stations {
		_, absent, err := download.Complete(ctx, station, folder[station.Number], need.periodWith(normalYears))
		if err != nil {
			return err
		}
		problems = append(problems, absent...)
	}

	// The homes of a project all give the same error.
	slices.SortFunc(problems, func(a, b error) int { return strings.Compare(a.Error(), b.Error()) })
	return errors.Join(slices.CompactFunc(problems, func(a, b error) bool { return a.Error() == b.Error() })...)
}
