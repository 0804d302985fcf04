package source

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/data/store"
)

// Outline returns the names of a source's keys, and every column that it may give, without values. It asks no
// service, leaves the dataset closed and reads only the top of a file, so it cannot know them of every source.
func Outline(ctx context.Context, s Source, r *Request) (keys []string, fields []*frame.Column, known bool) {
	outliner, can := s.(interface {
		outline(ctx context.Context, r *Request) (outline sketch, known bool)
	})
	if !can {
		return nil, nil, false
	}
	outline, known := outliner.outline(ctx, r)
	return outline.keys, outline.fields, known
}

// sketch is what a source knows beforehand.
type sketch struct {
	keys   []string
	fields []*frame.Column
}

func fieldsNamed(prefix string, names []string) (fields []*frame.Column) {
	for _, name := range names {
		fields = append(fields, frame.Numbers(prefixed(prefix, name), nil, nil, 0))
	}
	return fields
}

func (s *calendarSource) outline(ctx context.Context, r *Request) (sketch, bool) {
	series, err := s.Fetch(ctx, r)
	return sketch{fields: series.Fields}, err == nil
}

func (s *knmiSource) outline(context.Context, *Request) (sketch, bool) {
	names, err := s.columns()
	return sketch{keys: []string{data.ProjectID}, fields: fieldsNamed(s.Prefix, names)}, err == nil
}

func (s *openMeteoSource) outline(context.Context, *Request) (outline sketch, known bool) {
	for _, w := range s.wanted() {
		outline.fields = append(outline.fields, w.Column)
	}
	return outline, true
}

// otherCurrencies are those of the bidding zones outside the euro, now or earlier.
var otherCurrencies = []string{"bgn", "chf", "czk", "dkk", "gbp", "huf", "nok", "pln", "ron", "sek", "try", "uah"}

func (s *entsoeSource) outline(context.Context, *Request) (sketch, bool) {
	items, err := s.items()
	var names []string
	for _, it := range items {
		names = append(names, it.always...)
		switch {
		case it.isPrice:
			for _, currency := range otherCurrencies {
				names = append(names, it.column(&timeSeries{Currency: currency}))
			}
		case it.always == nil:
			for _, fuel := range slices.Sorted(maps.Keys(fuels)) {
				names = append(names, it.column(&timeSeries{Fuel: fuel}))
			}
		}
	}
	return sketch{fields: fieldsNamed(s.Prefix, names)}, err == nil
}

func (s *filesSource) outline(ctx context.Context, r *Request) (sketch, bool) {
	reader, _, err := s.open(ctx, r, forecastColumns{})
	if err != nil {
		return sketch{}, false
	}
	return sketch{keys: reader.by, fields: reader.fields}, true
}

func (s *forecastSource) outline(ctx context.Context, r *Request) (sketch, bool) {
	reader, _, err := s.open(ctx, r, s.ownColumns())
	if err != nil {
		return sketch{}, false
	}
	fields, err := s.choose(reader.newSet(nil), nil, []data.Stamp{r.Start, r.Start.Add(time.Hour)})
	return sketch{keys: reader.by, fields: fields}, err == nil
}

// outline knows the columns that every run makes, and gives up on any other.
func (s *etdSource) outline(context.Context, *Request) (sketch, bool) {
	table, err := query.ParseTable(s.Table)
	if err != nil || s.WithMetadata || s.WithWeather {
		return sketch{}, false
	}
	_, isResampled := query.IntervalOf(table)
	if table != data.Calculated && (!isResampled || s.Columns == nil) {
		return sketch{}, false
	}
	asked := []string(s.Columns)
	if asked == nil {
		asked = data.ResampledColumns()
	}
	var stored []store.Field
	for _, name := range asked {
		name, err := data.Resolve(name, data.ResampledColumns())
		if err != nil {
			return sketch{}, false
		}
		stored = append(stored, store.Field{Name: name})
	}
	names, err := renamed(stored, s.Rename)
	return sketch{keys: []string{data.ProjectID, data.HouseholdID}, fields: fieldsNamed(s.Prefix, names)}, err == nil
}
