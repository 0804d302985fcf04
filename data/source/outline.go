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

// An Outliner is a source that may know its columns without a service, the dataset, or more of a file than its top.
type Outliner interface {
	Outline(ctx context.Context, r *Request) (outline Outline, known bool)
}

// Outline has the names of a source's keys, and every column that it may give, without values.
type Outline struct {
	Keys   []string
	Fields []*frame.Column
}

func fieldsNamed(prefix string, names []string) (fields []*frame.Column) {
	for _, name := range names {
		fields = append(fields, frame.Numbers(prefixed(prefix, name), nil, nil, 0))
	}
	return fields
}

// Outline implements Outliner.
func (s *Calendar) Outline(ctx context.Context, r *Request) (Outline, bool) {
	series, err := s.Fetch(ctx, r)
	return Outline{Fields: series.Fields}, err == nil
}

// Outline implements Outliner.
func (s *KNMI) Outline(context.Context, *Request) (Outline, bool) {
	names, err := s.columns()
	return Outline{Keys: []string{data.ProjectID}, Fields: fieldsNamed(s.Prefix, names)}, err == nil
}

// Outline implements Outliner.
func (s *OpenMeteo) Outline(context.Context, *Request) (outline Outline, known bool) {
	for _, w := range s.wanted() {
		outline.Fields = append(outline.Fields, w.Column)
	}
	return outline, true
}

// otherCurrencies are those of the bidding zones outside the euro, now or earlier.
var otherCurrencies = []string{"bgn", "chf", "czk", "dkk", "gbp", "huf", "nok", "pln", "ron", "sek", "try", "uah"}

// Outline implements Outliner.
func (s *Entsoe) Outline(context.Context, *Request) (Outline, bool) {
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
	return Outline{Fields: fieldsNamed(s.Prefix, names)}, err == nil
}

// Outline implements Outliner.
func (s *Files) Outline(ctx context.Context, r *Request) (Outline, bool) {
	reader, _, err := s.open(ctx, r, forecastColumns{})
	if err != nil {
		return Outline{}, false
	}
	return Outline{Keys: reader.by, Fields: reader.fields}, true
}

// Outline implements Outliner.
func (s *Forecast) Outline(ctx context.Context, r *Request) (Outline, bool) {
	reader, _, err := s.open(ctx, r, s.ownColumns())
	if err != nil {
		return Outline{}, false
	}
	fields, err := s.choose(reader.newSet(nil), nil, []data.Stamp{r.Start, r.Start.Add(time.Hour)})
	return Outline{Keys: reader.by, Fields: fields}, err == nil
}

// Outline implements Outliner. It knows the columns that every run makes, and gives up on any other.
func (s *ETD) Outline(context.Context, *Request) (Outline, bool) {
	table, err := query.ParseTable(s.Table)
	if err != nil || s.WithMetadata || s.WithWeather {
		return Outline{}, false
	}
	_, isResampled := query.IntervalOf(table)
	if table != data.Calculated && (!isResampled || s.Columns == nil) {
		return Outline{}, false
	}
	asked := []string(s.Columns)
	if asked == nil {
		asked = data.ResampledColumns()
	}
	var stored []store.Field
	for _, name := range asked {
		name, err := query.Resolve(name, data.ResampledColumns())
		if err != nil {
			return Outline{}, false
		}
		stored = append(stored, store.Field{Name: name})
	}
	names, err := renamed(stored, s.Rename)
	return Outline{Keys: []string{data.ProjectID, data.HouseholdID}, Fields: fieldsNamed(s.Prefix, names)}, err == nil
}
