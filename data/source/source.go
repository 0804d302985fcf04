// Package source gets the series that a feature table starts from: the dataset's
// homes, other files, calendars, weather, prices and forecasts.
package source

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/component"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/web"
)

// A Source finds its series for a span of time. What lies outside that is cut off afterwards.
type Source interface {
	Fetch(ctx context.Context, r *Request) (Series, error)
}

var hourly = data.Length{Count: 1, Unit: data.Hours}

func init() {
	files := func() Source { return &Files{} }
	for class, create := range map[string]func() Source{
		"CsvSource": files, "ParquetSource": files, "PartitionedSource": files,
		"EtdSource":       func() Source { return &ETD{Table: string(data.Calculated)} },
		"KnmiSource":      func() Source { return &KNMI{} },
		"CalendarSource":  func() Source { return &Calendar{Freq: hourly} },
		"EntsoeSource":    func() Source { return &Entsoe{} },
		"OpenMeteoSource": func() Source { return &OpenMeteo{API: previousRuns, Horizon: 6} },
		"ForecastSource":  func() Source { return &Forecast{Freq: hourly, Every: data.Length{Count: 1, Unit: data.Days}} },
	} {
		component.Register(class, create)
	}
}

// Request is what a source is asked, and what it has to work with.
type Request struct {
	frame.Span
	// Timezone is the pipeline's, if it has one.
	Timezone data.Zone
	Cache    web.Cache
	// Weather is the folder with KNMI's files. Dataset opens the workspace's, once.
	Weather string
	Dataset func() (*query.Dataset, error)
	// Note tells the user something, and Input gives the run's record a file that was read. Both are safe for concurrent use.
	Note  func(text string)
	Input func(path string)
}

// Series is what a source has.
type Series struct {
	// Fields has each column without its values.
	Fields []*frame.Column
	// Parts have keys with the same names. One without a key joins all of the other sources'.
	Parts []Part
}

// Part is the series of one key, such as a household.
type Part struct {
	Key frame.Key
	// Load returns a column for each field. Several parts may load at the same time.
	Load func(ctx context.Context) ([]*frame.Column, error)
}

// Of makes a series of columns that are in memory, which is the simplest way to write a [Source].
func Of(columns ...*frame.Column) Series {
	s := Series{Parts: []Part{{Load: func(context.Context) ([]*frame.Column, error) { return columns, nil }}}}
	for _, c := range columns {
		s.Fields = append(s.Fields, c.Within(0, 0))
	}
	return s
}

// Inherit returns the zone that a component goes by: its own or the pipeline's, which must agree, or else a default.
func Inherit(own, pipeline data.Zone, otherwise *time.Location) (*time.Location, error) {
	if !own.IsZero() && !pipeline.IsZero() && own.String() != pipeline.String() {
		return nil, fmt.Errorf("its zone %v contradicts the pipeline's timezone %v; leave it out", own, pipeline)
	}
	return cmp.Or(own.Location, pipeline.Location, otherwise), nil
}

func prefixed(prefix, name string) string {
	if prefix == "" {
		return name
	}
	return prefix + "_" + name
}

// address prefers a param to an environment variable, and that to the service's own.
func address(param, variable, usual string) string { return cmp.Or(param, os.Getenv(variable), usual) }

// words gives each different text a number.
type words struct {
	list    []string
	numbers map[string]float64
}

func (w *words) number(text string) float64 {
	if text == "" {
		return data.Null()
	} else if w.numbers == nil {
		w.numbers = map[string]float64{}
	}
	n, known := w.numbers[text]
	if !known {
		n = float64(len(w.list))
		w.list = append(w.list, strings.Clone(text))
		w.numbers[w.list[len(w.list)-1]] = n
	}
	return n
}

func kindOf(stored store.Kind) store.Kind {
	return map[store.Kind]store.Kind{
		store.Empty: store.Float, store.Bool: store.Int, store.Int: store.Int, store.Float: store.Float, store.Time: store.Time, store.Date: store.Time, store.Text: store.Text, store.Binary: store.Text,
	}[stored]
}
