package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/data/ingest"
	"github.com/etd-explorer/etd/data/store"
)

// Forecast is files in which each row has the time that it is about and the time that it was issued.
// Each step gets the latest issue that was published by the step's origin, and never a later one.
type Forecast struct {
	Files       `yaml:",inline"`
	IssueColumn string `yaml:"issue_column"`
	// Origin is a time of day on the pipeline's clock, which comes round Every so often, or one date and time.
	Origin string      `yaml:"origin"`
	Every  data.Length `yaml:"origin_every"`
	// MinHorizon is how long before a step its origin must be, and Delay how long after its issue time a forecast is published.
	MinHorizon data.Duration `yaml:"min_horizon,omitempty"`
	Delay      data.Duration `yaml:"delay,omitempty"`
	Freq       data.Length   `yaml:"freq"`
	Density    *Density      `yaml:"density,omitempty"`
}

// Density names the columns that air density follows from.
type Density struct {
	Pressure         string `yaml:"pressure"`
	Temperature      string `yaml:"temperature"`
	PressureUnits    string `yaml:"pressure_units"`
	TemperatureUnits string `yaml:"temperature_units"`
}

// Validate implements the loader's check.
func (d *Density) Validate() error {
	if ingest.Quantity(d.PressureUnits) != "pressure" || ingest.Quantity(d.TemperatureUnits) != "temperature" {
		return errors.New("it needs pressure_units, such as Pa or hPa, and temperature_units, such as degC or K")
	}
	return nil
}

// Validate implements the loader's check.
func (s *Forecast) Validate() error {
	if s.IssueColumn == "" || !s.Freq.IsFixed() || s.Every.Duration() > 4*7*data.Day || s.Marks == "end" {
		return errors.New("it needs an issue_column, a freq of hours or minutes, an origin at least every 4 weeks, and stamps that open their steps")
	}
	_, err := s.origins(frame.Span{End: 1, Zone: time.UTC})
	return cmp.Or(s.Files.Validate(), err)
}

func (s *Forecast) ownColumns() forecastColumns {
	columns := forecastColumns{issueColumn: s.IssueColumn}
	if s.Density != nil {
		columns.ofDensity = []string{s.Density.Pressure, s.Density.Temperature}
	}
	return columns
}

// origins returns them in order, from one that is early enough for the span's start.
func (s *Forecast) origins(span frame.Span) ([]data.Stamp, error) {
	clock, err := time.Parse("15:04", s.Origin)
	if err != nil {
		at, err := data.Calendar{Zone: span.Zone}.ParseMoment(s.Origin)
		if err != nil {
			err = fmt.Errorf(`the origin %q is neither a time of day, such as "12:00", nor a date and time`, s.Origin)
		}
		return []data.Stamp{at.First}, err
	}
	if time.Duration(span.End-span.Start+data.Stamp(s.MinHorizon))/s.Every.Duration() > frame.MaxRows {
		return nil, errors.New("origin_every is too short for this period")
	}
	// They are counted on the wall clock, from the one on the span's first day.
	anchor := span.Start.Wall(span.Zone).Floor(data.Day).Add(sinceMidnight(clock))
	at := func(n int) data.Stamp { return s.Every.Move(anchor, n, time.UTC).FromWall(span.Zone) }
	n := 0
	for at(n) > span.Start.Add(-time.Duration(s.MinHorizon)) {
		n--
	}
	origins := []data.Stamp{at(n)}
	for n++; at(n) < span.End; n++ {
		origins = append(origins, at(n))
	}
	return slices.Compact(origins), nil
}

// Fetch implements Source.
func (s *Forecast) Fetch(ctx context.Context, r *Request) (Series, error) {
	if err := s.Validate(); err != nil {
		return Series{}, err
	}
	origins, errOrigins := s.origins(r.Span)
	edges, err := r.Edges(s.Freq)
	if err := cmp.Or(errOrigins, err); err != nil {
		return Series{}, err
	}
	return s.fetch(ctx, r, s.ownColumns(), func(rows *rowSet) ([]*frame.Column, error) {
		if err := rows.settle(s.Duplicates, r.Note); err != nil {
			return nil, err
		}
		return s.choose(rows, origins, edges)
	})
}

// longestHold is the coarsest step of a weather model. Values that are further apart are for their own step alone.
const longestHold = 6 * time.Hour

func (s *Forecast) choose(rows *rowSet, origins, edges []data.Stamp) ([]*frame.Column, error) {
	steps := edges[:len(edges)-1]
	var columns []*frame.Column
	add := func(c frame.Column) []float64 {
		c.Stamps = steps
		c.Ends = edges[1:]
		c.Values = data.Nulls(len(steps))
		c.Step = s.Freq.Duration()
		columns = append(columns, &c)
		return c.Values
	}
	own := func(name string, kind store.Kind) []float64 {
		return add(frame.Column{Name: prefixed(s.Prefix, name), Kind: kind})
	}
	given := rows.columns()
	for _, c := range given {
		add(*c)
	}
	hours := map[bool]store.Kind{true: store.Int, false: store.Float}[s.Freq.Duration()%time.Hour == 0 && !slices.ContainsFunc(origins, func(o data.Stamp) bool { return (o-steps[0])%data.Stamp(time.Hour) != 0 })]
	issued := own("issue_time", store.Time)
	origin := own("origin", store.Time)
	set := own("set", store.Int)
	horizon := own("horizon", hours)
	lead := own("lead", store.Float)
	// known has, per step, the last issue time that it may use.
	known := slices.Repeat([]data.Stamp{data.NoStamp}, len(steps))
	for row, step := range steps {
		if at, _ := slices.BinarySearch(origins, step.Add(-time.Duration(s.MinHorizon))+1); at > 0 {
			known[row] = origins[at-1].Add(-time.Duration(s.Delay))
			origin[row] = frame.Seconds(origins[at-1])
			set[row] = float64(at - 1)
			horizon[row] = time.Duration(step - origins[at-1]).Hours()
		}
	}
	// Each issue overwrites the earlier ones, in the steps that may use it and for which it has anything.
	for from, to := 0, 0; from < len(rows.issues); from = to {
		issue := rows.issues[from]
		to, _ = slices.BinarySearch(rows.issues, issue+1)
		first, _ := slices.BinarySearch(known, issue)
		begins, _ := slices.BinarySearch(edges[1:], rows.stamps[from]+1)
		last, _ := slices.BinarySearch(steps, rows.stamps[to-1].Add(longestHold))
		first = max(first, begins)
		if first >= last {
			continue
		}
		binned := make([][]float64, len(given))
		starts, ends := frame.Periods(rows.stamps[from:to], false)
		for i, start := range starts {
			if ends[i] > start.Add(longestHold) {
				ends[i] = start + 1
			}
		}
		for i, c := range given {
			part := *c
			part.Stamps = starts
			part.Ends = ends
			part.Values = c.Values[from:to]
			binned[i] = frame.Binning{Edges: edges[first : last+1]}.Bin(&part, c.Fitting(frame.Mean))[0]
		}
		for row := first; row < last; row++ {
			if slices.ContainsFunc(binned, func(values []float64) bool { return !data.IsNull(values[row-first]) }) {
				issued[row] = frame.Seconds(issue)
				lead[row] = time.Duration(steps[row] - issue).Hours()
				for i, values := range binned {
					columns[i].Values[row] = values[row-first]
				}
			}
		}
	}
	if s.Density == nil {
		return columns, nil
	}
	err := s.Density.fill(own("rho", store.Float), rows.own, columns)
	return columns, err
}

// fill gives the density of dry air in kg/m³.
func (d *Density) fill(density []float64, own []store.Field, columns []*frame.Column) error {
	const gasConstant = 287.05 // J/(kg·K)
	convert := func(name, from, to string) ([]float64, error) {
		at, err := findField(own, name)
		if err != nil {
			return nil, fmt.Errorf("density: %w", err)
		}
		values := slices.Clone(columns[at].Values)
		return values, (&ingest.Units{Input: from}).Convert(values, to)
	}
	pressure, errPressure := convert(d.Pressure, d.PressureUnits, "Pa")
	temperature, err := convert(d.Temperature, d.TemperatureUnits, "K")
	if err := cmp.Or(errPressure, err); err != nil {
		return err
	}
	for row := range density {
		density[row] = math.Round(pressure[row]/(gasConstant*temperature[row])*1e6) / 1e6
		if !data.IsFinite(density[row]) {
			density[row] = data.Null()
		}
	}
	// From the top of the Andes to a Siberian winter.
	if sorted := data.Sorted(density); len(sorted) > 0 && (data.Quantile(sorted, 0.5) < 0.68 || data.Quantile(sorted, 0.5) > 1.7) {
		return fmt.Errorf("the air's density comes out near %s kg/m³; check pressure_units and temperature_units", data.Amount(data.Quantile(sorted, 0.5)))
	}
	return nil
}
