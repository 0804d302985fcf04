package source

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/data/store"
)

// forecastSource is files in which each row has the time that it is about and the time that it was issued.
// Each step gets the latest issue that was published by the step's origin, and never a later one.
type forecastSource struct {
	filesSource `yaml:",inline"`
	IssueColumn string `yaml:"issue_column"`
	// Origin is a time of day on the pipeline's clock, which comes round Every so often, or one date and time.
	Origin string      `yaml:"origin"`
	Every  data.Length `yaml:"origin_every"`
	// MinHorizon is how long before a step its origin must be.
	MinHorizon data.Duration `yaml:"min_horizon,omitempty"`
	// Delay is how long after its issue time a forecast is published.
	Delay   data.Duration `yaml:"delay,omitempty"`
	Freq    data.Length   `yaml:"freq"`
	Density *density      `yaml:"density,omitempty"`
}

// Validate implements the loader's check.
func (s *forecastSource) Validate() error {
	// A month is longer, and an origin on its 31st day would not come round in each.
	const longestBetweenOrigins = 28 * data.Day
	if s.IssueColumn == "" || !s.Freq.IsFixed() || s.Every.Duration() > longestBetweenOrigins || s.Marks == "end" {
		return errors.New("it needs an issue_column, a freq of hours or minutes, " +
			"an origin at least every 4 weeks, and stamps that open their steps")
	}
	if err := s.filesSource.Validate(); err != nil {
		return err
	}
	_, err := s.origins(frame.Span{End: 1, Zone: time.UTC})
	return err
}

func (s *forecastSource) ownColumns() forecastColumns {
	columns := forecastColumns{issueColumn: s.IssueColumn}
	if s.Density != nil {
		columns.ofDensity = []string{s.Density.Pressure, s.Density.Temperature}
	}
	return columns
}

// origins returns them in order, from one that is early enough for the span's start.
func (s *forecastSource) origins(span frame.Span) ([]data.Stamp, error) {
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
func (s *forecastSource) Fetch(ctx context.Context, r *Request) (Series, error) {
	if err := s.Validate(); err != nil {
		return Series{}, err
	}
	origins, err := s.origins(r.Span)
	if err != nil {
		return Series{}, err
	}
	edges, err := r.Edges(s.Freq)
	if err != nil {
		return Series{}, err
	}
	return s.fetch(ctx, r, s.ownColumns(), func(rows *rowSet) ([]*frame.Column, error) {
		if err := rows.settle(); err != nil {
			return nil, err
		}
		return s.choose(rows, origins, edges)
	})
}

// longestHold is the coarsest step of a weather model. Values that are further apart are for their own step alone.
const longestHold = 6 * time.Hour

// choice is one key's columns, while the issues are laid over them.
type choice struct {
	*forecastSource
	// edges are the starts of the steps, and then the end of the last.
	edges, steps []data.Stamp
	columns      []*frame.Column
	// known has, per step, the last issue time that it may use.
	known        []data.Stamp
	issued, lead []float64
}

// choose gives each step the values of its issue, and adds the columns that say which one that is.
func (s *forecastSource) choose(rows *rowSet, origins, edges []data.Stamp) ([]*frame.Column, error) {
	c := &choice{forecastSource: s, edges: edges, steps: edges[:len(edges)-1]}
	given := rows.Columns
	for _, column := range given {
		c.add(*column)
	}
	c.issued = c.addOwn("issue_time", store.Time)
	c.addOrigins(origins)
	c.lead = c.addOwn("lead", store.Float)

	// Each issue overwrites the earlier ones.
	for from := 0; from < len(rows.Issues); {
		issue := rows.Issues[from]
		to, _ := slices.BinarySearch(rows.Issues, issue+1)
		c.layOver(issue, given, from, to)
		from = to
	}

	if s.Density == nil {
		return c.columns, nil
	}
	densities := c.addOwn("rho", store.Float)
	return c.columns, s.Density.fill(densities, rows.own, c.columns)
}

// add appends a column of nulls on the steps that is otherwise like another, and returns its values.
func (c *choice) add(like frame.Column) []float64 {
	like.Stamps = c.steps
	like.Ends = c.edges[1:]
	like.Values = data.Nulls(len(c.steps))
	like.Step = c.Freq.Duration()
	c.columns = append(c.columns, &like)
	return like.Values
}

func (c *choice) addOwn(name string, kind store.Kind) []float64 {
	return c.add(frame.Column{Name: prefixed(c.Prefix, name), Kind: kind})
}

// addOrigins finds each step's origin, and with that the last issue that it may use.
func (c *choice) addOrigins(origins []data.Stamp) {
	isOffTheHour := func(origin data.Stamp) bool { return (origin-c.steps[0])%data.Stamp(time.Hour) != 0 }
	horizonKind := store.Int
	if c.Freq.Duration()%time.Hour != 0 || slices.ContainsFunc(origins, isOffTheHour) {
		horizonKind = store.Float
	}
	times := c.addOwn("origin", store.Time)
	sets := c.addOwn("set", store.Int)
	horizons := c.addOwn("horizon", horizonKind)

	c.known = slices.Repeat([]data.Stamp{data.NoStamp}, len(c.steps))
	for row, step := range c.steps {
		earlier, _ := slices.BinarySearch(origins, step.Add(-time.Duration(c.MinHorizon))+1)
		if earlier == 0 {
			continue
		}
		origin := origins[earlier-1]
		c.known[row] = origin.Add(-time.Duration(c.Delay))
		times[row] = frame.Seconds(origin)
		sets[row] = float64(earlier - 1)
		horizons[row] = time.Duration(step - origin).Hours()
	}
}

// layOver puts an issue, which has some rows of the given columns, in the steps that may use it and that it is about.
func (c *choice) layOver(issue data.Stamp, given []*frame.Column, from, to int) {
	if len(given) == 0 {
		return
	}
	stamps := given[0].Stamps[from:to]
	allowed, _ := slices.BinarySearch(c.known, issue)
	begins, _ := slices.BinarySearch(c.edges[1:], stamps[0]+1)
	first := max(allowed, begins)
	end, _ := slices.BinarySearch(c.steps, stamps[len(stamps)-1].Add(longestHold))
	if first >= end {
		return
	}

	starts, ends := frame.Periods(stamps, false)
	for i, start := range starts {
		if ends[i] > start.Add(longestHold) {
			ends[i] = start + 1
		}
	}
	binning := frame.Binning{Edges: c.edges[first : end+1]}
	binned := make([][]float64, len(given))
	for i, column := range given {
		part := *column
		part.Stamps = starts
		part.Ends = ends
		part.Values = column.Values[from:to]
		binned[i] = binning.Bin(&part, column.Fitting(frame.Mean))[0]
	}

	for row := first; row < end; row++ {
		hasValue := func(values []float64) bool { return !data.IsNull(values[row-first]) }
		if !slices.ContainsFunc(binned, hasValue) {
			continue
		}
		c.issued[row] = frame.Seconds(issue)
		c.lead[row] = time.Duration(c.steps[row] - issue).Hours()
		for i, values := range binned {
			c.columns[i].Values[row] = values[row-first]
		}
	}
}
