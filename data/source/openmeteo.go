package source

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/component"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/data/ingest"
	"github.com/etd-explorer/etd/data/internal/web"
)

// openMeteoSource is hourly weather from Open-Meteo: as it was forecast, as it is forecast now, or as it turned out.
type openMeteoSource struct {
	Latitude  *float64               `yaml:"latitude"`
	Longitude *float64               `yaml:"longitude"`
	Columns   component.List[string] `yaml:"columns,omitempty,flow"`
	// API is previous_runs, forecast or archive. With the first, a row has the forecasts for 1 to Horizon days later.
	API      string    `yaml:"api"`
	Horizon  int       `yaml:"horizon"`
	Model    string    `yaml:"model,omitempty"`
	Timezone data.Zone `yaml:"timezone,omitempty"`
	Prefix   string    `yaml:"prefix,omitempty"`
	BaseURL  string    `yaml:"base_url,omitempty"`
}

const (
	previousRuns = "previous_runs"
	// meteoDaysAhead is the last day that the service forecasts, counted from today in UTC.
	// It refuses to be asked for later ones.
	meteoDaysAhead = 15
	// longestHorizon is in days. The service keeps the runs of 7 days, and a row needs the run of one day more.
	longestHorizon = 6
	// meteoDays is what a request may span: a quarter of a year.
	meteoDays = 92
)

var (
	meteoAddresses = map[string]string{
		previousRuns: "https://previous-runs-api.open-meteo.com/v1/forecast",
		"forecast":   "https://api.open-meteo.com/v1/forecast",
		"archive":    "https://archive-api.open-meteo.com/v1/archive",
	}
	meteoColumns = strings.Fields("temperature_2m rain showers snowfall relative_humidity_2m dew_point_2m " +
		"apparent_temperature precipitation weather_code surface_pressure pressure_msl cloud_cover " +
		"wind_speed_10m wind_direction_10m")
	meteoVariable = regexp.MustCompile(`^[a-z][a-zA-Z0-9_]{1,60}$`)
	// These go by a name without its underscores, since the service knows both wind_gusts_10m and windgusts_10m.
	// It stamps the first two at the end of the hour that they are the sum, the mean or the highest of.
	meteoSums = regexp.MustCompile(
		`^(precipitation|rain|showers|snowfall(waterequivalent)?|runoff|sunshineduration|(et0fao)?evapotranspiration)$`)
	meteoPastHour = regexp.MustCompile(`(radiation|irradiance|probability|^windgusts\d+m|^temperature2m(max|min))$`)
	meteoAngles   = regexp.MustCompile(`^winddirection|direction$`)
	meteoLead     = regexp.MustCompile(`_previous_day\d$`)
)

var openMeteo = web.Service{
	Name:   "Open-Meteo",
	Limits: []*rate.Limiter{web.Limit(600, time.Minute), web.Limit(5000, time.Hour), web.Limit(10_000, data.Day)},
	// A refusal starts with the limit that was passed.
	Wait: func(reply web.Reply) time.Duration {
		switch limit, _, _ := strings.Cut(meteoReason(reply.Body), " "); limit {
		case "Minutely":
			return 60 * web.FirstWait
		case "Hourly":
			return time.Hour
		case "Daily":
			return data.Day
		default:
			return 0
		}
	},
}

// Validate implements the loader's check.
func (s *openMeteoSource) Validate() error {
	for _, name := range s.Columns {
		if !meteoVariable.MatchString(name) {
			return fmt.Errorf("%q is not the name of a variable, such as temperature_2m", name)
		}
	}
	switch {
	case s.Latitude == nil || s.Longitude == nil || !onEarth(*s.Latitude, *s.Longitude):
		return errors.New("it needs a latitude and a longitude, in degrees")
	case meteoAddresses[s.API] == "":
		return fmt.Errorf("the api is previous_runs, forecast or archive, and not %q", s.API)
	case s.Horizon < 1 || s.Horizon > longestHorizon:
		return fmt.Errorf("the horizon is from 1 to %d days; the service has no older forecast that a row could have known",
			longestHorizon)
	}
	return nil
}

// wanted is a column, and the variable that it has the values of, from some time later.
type wanted struct {
	*frame.Column
	variable string
	later    time.Duration
}

// wanted takes, for k days later, the forecast made k+1 days before that. One made k days before would
// stem from the row's own hour, and so from a model run that had not been published by then.
func (s *openMeteoSource) wanted() (all []wanted) {
	names := s.Columns
	if names == nil {
		names = meteoColumns
	}
	for _, name := range names {
		w := wanted{Column: frame.Numbers(prefixed(s.Prefix, name), nil, nil, time.Hour), variable: name}
		switch plain := plainName(meteoLead.ReplaceAllString(name, "")); {
		case meteoSums.MatchString(plain):
			w.later = time.Hour
			w.Nature = frame.Amount
		case meteoPastHour.MatchString(plain):
			w.later = time.Hour
		case meteoAngles.MatchString(plain):
			w.Nature = frame.Angle
		case plain == "weathercode":
			w.Nature = frame.Grade
		}
		if s.API != previousRuns {
			all = append(all, w)
			continue
		}
		for days := 1; days <= s.Horizon; days++ {
			all = append(all, wanted{
				Column:   w.Named(fmt.Sprintf("%s_d+%d", w.Name, days)),
				variable: fmt.Sprintf("%s_previous_day%d", name, days+1),
				later:    w.later + time.Duration(days)*data.Day,
			})
		}
	}
	return all
}

// Fetch implements Source.
func (s *openMeteoSource) Fetch(ctx context.Context, r *Request) (Series, error) {
	if err := s.Validate(); err != nil {
		return Series{}, err
	}
	if _, err := r.ZoneFor(s.Timezone, time.UTC); err != nil {
		return Series{}, err
	}

	all := s.wanted()
	var variables []string
	nearest := time.Duration(math.MaxInt64)
	furthest := time.Duration(0)
	for _, w := range all {
		variables = append(variables, w.variable)
		nearest = min(nearest, w.later)
		furthest = max(furthest, w.later)
	}

	values := url.Values{
		"latitude":        {strconv.FormatFloat(*s.Latitude, 'f', -1, 64)},
		"longitude":       {strconv.FormatFloat(*s.Longitude, 'f', -1, 64)},
		"hourly":          {strings.Join(variables, ",")},
		"timezone":        {"GMT"}, // In any other zone, the service gives all hours today's offset.
		"wind_speed_unit": {"ms"},
	}
	if s.Model != "" {
		values.Set("models", s.Model)
	}
	service := address(s.BaseURL, "ETD_OPENMETEO_URL", meteoAddresses[s.API])
	answers, err := web.Answers(ctx, r.cache(), web.Query[[]*frame.Column]{
		Name: "openmeteo", Settings: s.API + " " + service + "?" + values.Encode(), MostDays: meteoDays,
		Fetch: func(ctx context.Context, days web.Range) ([]byte, error) {
			return askMeteo(ctx, service, values, days, len(variables))
		},
		Read: func(answer []byte, within web.Range) ([]*frame.Column, bool, error) {
			return readMeteo(answer, within, variables)
		},
	}, r.Start.Add(nearest), min(r.End.Add(furthest), s.reach(r.Now)))
	if err != nil {
		return Series{}, err
	}
	var columns []*frame.Column
	for i, w := range all {
		for _, parts := range answers {
			for _, stamp := range parts[i].Stamps {
				w.Stamps = append(w.Stamps, stamp.Add(-w.later))
			}
			w.Values = append(w.Values, parts[i].Values...)
		}
		columns = append(columns, w.Column)
	}
	s.noteLacking(r, columns)
	return Of(columns...), nil
}

// reach is the end of what the service may be asked for.
func (s *openMeteoSource) reach(now time.Time) data.Stamp {
	if s.API == "archive" {
		return data.StampOf(now)
	}
	return data.StampOf(now).Floor(data.Day).Add((meteoDaysAhead + 1) * data.Day)
}

func (s *openMeteoSource) noteLacking(r *Request, columns []*frame.Column) {
	var empty, partial []string
	for _, c := range columns {
		_, hours := data.Sum(c.Within(r.Start, r.End).Values)
		switch {
		case hours == 0:
			empty = append(empty, c.Name)
		case hours < int(time.Duration(r.End-r.Start)/time.Hour):
			partial = append(partial, c.Name)
		}
	}
	if empty != nil {
		r.Note("Open-Meteo has no values in this period of " + data.Some(empty))
	}
	if partial != nil {
		r.Note("Open-Meteo has no values in part of this period of " + data.Some(partial))
	}
	if len(empty)+len(partial) > 0 && s.API == previousRuns && s.Model == "" && r.Start.Time().Year() < 2024 {
		r.Note("most models' previous runs start in January 2024; 'model: jma_seamless' has coarser ones from 2018")
	}
}

func askMeteo(ctx context.Context, service string, values url.Values, days web.Range, variables int) ([]byte, error) {
	values = maps.Clone(values)
	values["start_date"] = []string{days.From.Time().Format(time.DateOnly)}
	values["end_date"] = []string{(days.To - 1).Time().Format(time.DateOnly)}
	// Each 10 variables over two weeks count as one call.
	weight := max(float64(variables)/10, 1) * max(time.Duration(days.To-days.From).Hours()/(14*24), 1)
	reply, err := openMeteo.Ask(ctx, web.Request{Address: service, Values: values, Weight: int(math.Ceil(weight))})
	if err != nil || reply.Status == http.StatusOK {
		return reply.Body, err
	}
	if reason := meteoReason(reply.Body); reason != "" {
		return nil, fmt.Errorf("Open-Meteo refused the request: %.300s", reason)
	}
	return nil, openMeteo.Refusal(reply)
}

func meteoReason(body []byte) string {
	const longest = 4096 // of a refusal
	var refusal struct{ Reason string }
	_ = json.Unmarshal(body[:min(len(body), longest)], &refusal) // any other reply has no reason
	return refusal.Reason
}

// readMeteo returns a column for each variable, as the service stamps it. An answer is complete if none lacks an hour.
func readMeteo(
	answer []byte, within web.Range, variables []string,
) (parts []*frame.Column, complete bool, err error) {
	var reply struct {
		Offset int                        `json:"utc_offset_seconds"`
		Units  map[string]string          `json:"hourly_units"`
		Hourly map[string]json.RawMessage `json:"hourly"`
	}
	var times []string
	if json.Unmarshal(answer, &reply) != nil || json.Unmarshal(reply.Hourly["time"], &times) != nil {
		return nil, false, errors.New("the answer of Open-Meteo has no hours")
	}
	stamps := make([]data.Stamp, len(times))
	for row, text := range times {
		t, err := time.Parse("2006-01-02T15:04", text)
		stamps[row] = data.StampOf(t).Add(-time.Duration(reply.Offset) * time.Second)
		if err != nil || row > 0 && stamps[row] <= stamps[row-1] {
			return nil, false, fmt.Errorf("the answer of Open-Meteo has the hour %.20q out of place", text)
		}
	}
	complete = true
	for _, variable := range variables {
		var cells []*float64
		if json.Unmarshal(reply.Hourly[variable], &cells) != nil || len(cells) != len(stamps) {
			return nil, false, fmt.Errorf("the answer of Open-Meteo lacks %s", variable)
		}
		values := data.Nulls(len(cells))
		for row, cell := range cells {
			if cell != nil {
				values[row] = *cell
			}
		}
		if unit := reply.Units[variable]; ingest.Quantity(unit) == "speed" {
			_ = ingest.Convert(values, unit, "m/s") // both are speeds
		}
		part := frame.Numbers("", stamps, values, 0).Within(within.From, within.To)
		_, hours := data.Sum(part.Values)
		complete = complete && hours >= int(time.Duration(within.To-within.From)/time.Hour)
		parts = append(parts, part)
	}
	return parts, complete, nil
}
