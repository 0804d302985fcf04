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
	"github.com/etd-explorer/etd/data/internal/web"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/data/store"
)

// A Source finds its series for a span of time. What lies outside that is cut off afterwards.
type Source interface {
	Fetch(ctx context.Context, r *Request) (Series, error)
}

var (
	hourly = data.Length{Count: 1, Unit: data.Hours}
	daily  = data.Length{Count: 1, Unit: data.Days}
)

func init() {
	for _, class := range []string{"CsvSource", "ParquetSource", "PartitionedSource"} {
		component.Register(class, func() Source { return &filesSource{} })
	}
	component.Register("ForecastSource", func() Source { return &forecastSource{Freq: hourly, Every: daily} })
	component.Register("EtdSource", func() Source { return &etdSource{Table: string(data.Calculated)} })
	component.Register("CalendarSource", func() Source { return &calendarSource{Freq: hourly} })
	component.Register("KnmiSource", func() Source { return &knmiSource{} })
	component.Register("EntsoeSource", func() Source { return &entsoeSource{} })
	component.Register("OpenMeteoSource", func() Source {
		return &openMeteoSource{API: previousRuns, Horizon: longestHorizon}
	})
}

// Request is what a source is asked, and what it has to work with. Its functions are safe for concurrent use.
type Request struct {
	frame.Span
	// Timezone is the pipeline's, if it has one.
	Timezone data.Zone
	// Now tells which days a service may still correct.
	Now time.Time
	// CacheFolder keeps the services' answers. If it is empty, none are kept.
	CacheFolder string
	// Weather is the folder with KNMI's files. KeepWeather says that downloads may be added to it.
	Weather     string
	KeepWeather bool
	// Dataset opens the workspace's dataset, once.
	Dataset func() (*query.Dataset, error)

	// Note tells the user something.
	Note func(text string)
	// Input gives the job's record a file or a folder that was read. The output may not replace it.
	Input func(path string)
	// HoldBack names columns that the source leaves out unless they are asked for, since they may be personal.
	HoldBack func(names ...string)
}

// ZoneFor returns the zone that a component goes by: its own or the pipeline's, which must agree, or else a default.
func (r *Request) ZoneFor(own data.Zone, otherwise *time.Location) (*time.Location, error) {
	if !own.IsZero() && !r.Timezone.IsZero() && own.String() != r.Timezone.String() {
		return nil, fmt.Errorf("its zone %v contradicts the pipeline's timezone %v; leave it out", own, r.Timezone)
	}
	return cmp.Or(own.Location, r.Timezone.Location, otherwise), nil
}

func (r *Request) cache() web.Cache { return web.Cache{Folder: r.CacheFolder, Now: r.Now} }

// Series is what a source has found: which columns there are, and how to load them for each key.
type Series struct {
	// Fields has each column without its values.
	Fields []*frame.Column
	// Parts have keys with the same names. One without a key joins all of the other sources'.
	Parts []Part
}

// Part is the series of one key, such as a home.
type Part struct {
	Key frame.Key
	// Load returns a column for each field. Several parts may load at the same time.
	Load func(ctx context.Context) ([]*frame.Column, error)
}

// Of makes a series of columns that are in memory, which is the simplest way to write a [Source].
func Of(columns ...*frame.Column) Series {
	load := func(context.Context) ([]*frame.Column, error) { return columns, nil }
	series := Series{Parts: []Part{{Load: load}}}
	for _, c := range columns {
		series.Fields = append(series.Fields, c.Within(0, 0))
	}
	return series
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
	}
	if w.numbers == nil {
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

// kindOf returns which of a [frame.Column]'s four kinds holds that of a file.
func kindOf(stored store.Kind) store.Kind {
	switch stored {
	case store.Empty, store.Float:
		return store.Float
	case store.Bool, store.Int:
		return store.Int
	case store.Time, store.Date:
		return store.Time
	case store.Text, store.Binary:
		return store.Text
	default:
		return store.Empty
	}
}
