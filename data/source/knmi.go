package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/component"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/data/knmi"
	"github.com/etd-explorer/etd/data/web"
)

// KNMI is a station's measured weather: from the weather folder if that has the station, and else from KNMI's service.
type KNMI struct {
	// Station is a name or a number. Without one, each project of the dataset gets its own.
	Station string                 `yaml:"station,omitempty"`
	Columns component.List[string] `yaml:"columns,omitempty,flow"`
	Prefix  string                 `yaml:"prefix,omitempty"`
	BaseURL string                 `yaml:"base_url,omitempty"`
}

func (s *KNMI) columns() (names []string, err error) {
	known := slices.Sorted(maps.Keys((&knmi.Observations{Grid: data.Grid{Step: time.Hour}}).Columns(data.Period{})))
	if s.Columns == nil {
		return []string{data.Temperature, data.WindSpeed, data.Humidity, data.ApparentTemperature}, nil
	}
	for _, name := range s.Columns {
		name, problem := data.Resolve(name, known)
		names = append(names, name)
		err = cmp.Or(err, problem)
	}
	return names, err
}

// Validate implements the loader's check.
func (s *KNMI) Validate() error {
	_, err := s.columns()
	return err
}

// Fetch implements Source.
func (s *KNMI) Fetch(ctx context.Context, r *Request) (series Series, err error) {
	have, err := knmi.ReadFolder(r.Weather)
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, knmi.ErrNoFiles) {
		return series, err
	}
	local := knmi.Covering(have, data.Period{First: r.Start, Last: r.End - 1})
	keys, stations, err := s.stations(r, local)
	byStation := map[int]Series{}
	for i := 0; i < len(stations) && err == nil; i++ {
		one, known := byStation[stations[i].Number]
		if !known {
			if one, err = s.fetchStation(ctx, r, stations[i], have[stations[i].Number]); err != nil {
				return series, fmt.Errorf("station %d %s: %w", stations[i].Number, stations[i].Name, err)
			}
		}
		byStation[stations[i].Number] = one
		series.Fields = one.Fields
		series.Parts = append(series.Parts, Part{keys[i], one.Parts[0].Load})
	}
	return series, err
}

func (s *KNMI) stations(r *Request, local []knmi.Station) (keys []frame.Key, stations []knmi.Station, err error) {
	if s.Station != "" {
		if station, _ := knmi.Find(s.Station, local...); station.Number != 0 {
			return []frame.Key{nil}, []knmi.Station{station}, nil
		}
		return nil, nil, fmt.Errorf("KNMI has no station %q; give its number", s.Station)
	}
	d, err := r.Dataset()
	if err != nil {
		return nil, nil, fmt.Errorf("it needs a station, or a dataset whose projects have one: %w", err)
	} else if local == nil {
		local = knmi.Stations(data.Period{First: r.Start, Last: r.End - 1})
	}
	households, err := d.Households()
	var lacking []error
	for _, h := range slices.DeleteFunc(slices.Clone(households), func(h data.Household) bool { return h.Status != data.Included }) {
		key := frame.Key{{Name: data.ProjectID, Value: strconv.FormatInt(h.Project, 10)}}
		if len(keys) > 0 && slices.Equal(key, keys[len(keys)-1]) {
			continue
		}
		station, problem := d.StationOf(h, local)
		if problem == nil {
			keys = append(keys, key)
			stations = append(stations, station)
		} else {
			lacking = append(lacking, problem)
			r.Note(problem.Error())
		}
	}
	if keys == nil {
		err = cmp.Or(err, cmp.Or(lacking...), errors.New("the dataset includes no household"))
	}
	return keys, stations, err
}

func (s *KNMI) fetchStation(ctx context.Context, r *Request, station knmi.Station, o *knmi.Observations) (Series, error) {
	names, err := s.columns()
	if err != nil {
		return Series{}, err
	}
	period := data.Period{First: r.Start, Last: r.End - 1}
	advice := ""
	// The demo's weather stands in for KNMI's only on the demo's dates.
	if o == nil || o.Synthetic && o.Within(period).Grid.Len == 0 {
		if o, err = s.download(ctx, r, station.Number); err != nil {
			return Series{}, err
		}
	} else {
		r.Input(r.Weather)
		advice = "; 'etd weather fetch' adds years to the weather folder"
	}
	if o.Synthetic {
		r.Note("this is the demo's synthetic weather; 'etd weather fetch' gets KNMI's")
	}
	// Only the ISO years around the span matter, and a folder may have decades.
	const margin = 380 * data.Day
	o = o.Within(data.Period{First: r.Start.Add(-margin), Last: r.End.Add(margin)})
	if !o.Covers(period) {
		r.Note(fmt.Sprintf("station %d %s lacks some hours, which are null%s", station.Number, station.Name, advice))
	}
	all := o.Columns(period)
	stamps := o.Grid.Stamps()
	var columns []*frame.Column
	for _, name := range names {
		columns = append(columns, frame.Numbers(prefixed(s.Prefix, name), stamps, all[name], time.Hour))
	}
	return Of(columns...), nil
}

func (s *KNMI) download(ctx context.Context, r *Request, station int) (*knmi.Observations, error) {
	service := address(s.BaseURL, "ETD_KNMI_URL", knmi.Service)
	answers, err := web.Answers(ctx, r.Cache, web.Query[[]byte]{
		Name: "knmi", Settings: fmt.Sprint(service, " ", station), MostDays: knmi.MostDays,
		Fetch: func(ctx context.Context, days web.Range) ([]byte, error) {
			return knmi.Fetch(ctx, service, station, days.From.Time(), (days.To - 1).Time())
		},
		Read: func(answer []byte, days web.Range) ([]byte, bool, error) {
			o, err := knmi.Parse(station, answer)
			if errors.Is(err, knmi.ErrNoHours) {
				return answer, false, nil
			}
			return answer, o.Covers(data.Period{First: days.From, Last: days.To - 1}), err
		},
	}, r.Start.Add(-knmi.FortnightHours*time.Hour), r.End) // the rolling means need the weeks before
	if err != nil {
		return nil, err
	}
	return knmi.Parse(station, answers...)
}
