package source

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/component"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/data/internal/knmi"
	"github.com/etd-explorer/etd/data/query"
)

// knmiSource is a station's measured weather: from the weather folder, which it first completes from KNMI's service.
type knmiSource struct {
	// Station is a name or a number. Without one, each project of the dataset gets its own.
	Station string                 `yaml:"station,omitempty"`
	Columns component.List[string] `yaml:"columns,omitempty,flow"`
	Prefix  string                 `yaml:"prefix,omitempty"`
	BaseURL string                 `yaml:"base_url,omitempty"`
}

// Validate implements the loader's check.
func (s *knmiSource) Validate() error {
	_, err := s.columns()
	return err
}

func (s *knmiSource) columns() (names []string, err error) {
	if s.Columns == nil {
		return []string{data.Temperature, data.WindSpeed, data.Humidity, data.ApparentTemperature}, nil
	}
	empty := &knmi.Observations{Grid: data.Grid{Step: time.Hour}}
	known := slices.Sorted(maps.Keys(empty.Columns(data.Period{})))
	for _, typed := range s.Columns {
		name, err := data.Resolve(typed, known)
		if err != nil {
			return nil, err
		}
		names = append(names, name)
	}
	return names, nil
}

// Fetch implements Source.
func (s *knmiSource) Fetch(ctx context.Context, r *Request) (Series, error) {
	names, err := s.columns()
	if err != nil {
		return Series{}, err
	}
	folder, err := knmi.ReadAny(r.Weather)
	if err != nil {
		return Series{}, err
	}
	period := data.Period{First: r.Start, Last: r.End - 1}
	sites, err := s.sites(r, candidateStations(folder, period))
	if err != nil {
		return Series{}, err
	}

	var series Series
	byStation := map[int]Series{}
	for _, site := range sites {
		number := site.station.Number
		if _, known := byStation[number]; !known {
			observations, err := s.observe(ctx, r, site.station, folder, period)
			if err != nil {
				return Series{}, err
			}
			byStation[number] = s.seriesOf(observations, names, period)
		}
		series.Fields = byStation[number].Fields
		series.Parts = append(series.Parts, Part{Key: site.key, Load: byStation[number].Parts[0].Load})
	}
	return series, nil
}

// candidateStations are those that a project may be nearest to. Where users filled the folder, they have chosen them.
// What earlier downloads happened to leave there must not sway the choice.
func candidateStations(folder map[int]*knmi.Observations, period data.Period) []knmi.Station {
	covering := knmi.Covering(folder, period)
	if slices.ContainsFunc(covering, func(s knmi.Station) bool { return !folder[s.Number].Fetched }) {
		return covering
	}
	return knmi.Stations(period)
}

// site is a station, and the key of the part that it gives.
type site struct {
	key     frame.Key
	station knmi.Station
}

func (s *knmiSource) sites(r *Request, candidates []knmi.Station) ([]site, error) {
	if s.Station != "" {
		station, _ := knmi.Find(s.Station, candidates...)
		if station.Number == 0 {
			return nil, fmt.Errorf("KNMI has no station %q; give its number", s.Station)
		}
		return []site{{station: station}}, nil
	}

	d, err := r.Dataset()
	if err != nil {
		return nil, fmt.Errorf("it needs a station, or a dataset whose projects have one: %w", err)
	}
	sites, lacking, err := sitesOfHomes(d, candidates)
	for _, problem := range lacking {
		r.Note(problem.Error())
	}
	switch {
	case err != nil:
		return nil, err
	case len(sites) > 0:
		// The first home of a project speaks for it.
		return slices.CompactFunc(sites, func(a, b site) bool { return slices.Equal(a.key, b.key) }), nil
	case len(lacking) > 0:
		return nil, lacking[0]
	default:
		return nil, errors.New("the dataset includes no home")
	}
}

// noStationError says why a project has no station.
type noStationError struct {
	error
	project int64
}

// sitesOfHomes returns the station of each included home under its project's key, and why the others have none.
func sitesOfHomes(d *query.Dataset, candidates []Station) (sites []site, lacking []noStationError, err error) {
	homes, err := d.Households()
	for _, home := range homes {
		if home.Status != data.Included {
			continue
		}
		station, problem := d.StationOf(home, candidates)
		if problem != nil {
			lacking = append(lacking, noStationError{error: problem, project: home.Project})
			continue
		}
		sites = append(sites, site{key: projectKey(home.Project), station: station})
	}
	return sites, lacking, err
}

// observe returns a station's hours, and downloads what the folder should have and does not.
func (s *knmiSource) observe(
	ctx context.Context, r *Request, station knmi.Station, folder map[int]*knmi.Observations, period data.Period,
) (*knmi.Observations, error) {
	observations := folder[station.Number]
	// The demo's weather stands in for KNMI's only on the demo's dates.
	isAbsent := observations == nil || observations.Synthetic && observations.Within(period).Grid.Len == 0
	advice := "; 'etd weather fetch' adds years to the weather folder"

	if isAbsent || observations.Fetched && !observations.Covers(period) {
		advice = ""
		completed, _, err := s.download(r, folder).Complete(ctx, station, observations, period)
		switch {
		case err != nil && (isAbsent || ctx.Err() != nil):
			return nil, err
		case err != nil:
			r.Note(err.Error()) // What the folder has will do.
		case completed == nil:
			return nil, fmt.Errorf("station %d %s: %w", station.Number, station.Name, knmi.ErrNoHours)
		default:
			observations = completed
		}
	}

	r.Input(r.Weather)
	if observations.Synthetic {
		r.Note("this is the demo's synthetic weather; 'etd weather fetch' gets KNMI's")
	}
	if !observations.Covers(period) {
		r.Note(fmt.Sprintf("station %d %s lacks some hours, which are null%s", station.Number, station.Name, advice))
	}
	return observations, nil
}

// download keeps its files in the weather folder, unless nothing may be kept or they would displace the demo's weather.
func (s *knmiSource) download(r *Request, folder map[int]*knmi.Observations) knmi.Download {
	download := knmi.Download{Address: s.BaseURL}
	for _, observations := range folder {
		if observations.Synthetic {
			return download
		}
	}
	if r.KeepWeather {
		download.Folder = r.Weather
	}
	return download
}

func (s *knmiSource) seriesOf(observations *knmi.Observations, names []string, period data.Period) Series {
	grid, all := observations.Around(period)
	stamps := grid.Stamps()
	var columns []*frame.Column
	for _, name := range names {
		columns = append(columns, frame.Numbers(prefixed(s.Prefix, name), stamps, all[name], grid.Step))
	}
	return Of(columns...)
}
