package source

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/component"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/data/ingest"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/data/store"
)

// ETD is a query on the workspace's dataset. It has a part for each household or project.
type ETD struct {
	Table string `yaml:"table"`
	// Columns are by default the energy that the resampled tables have.
	Columns      component.List[string] `yaml:"columns,omitempty,flow"`
	Where        string                 `yaml:"where,omitempty"`
	WithMetadata bool                   `yaml:"with_metadata,omitempty"`
	WithWeather  bool                   `yaml:"with_weather,omitempty"`
	// Unit is kWh per step, or kW for its mean power.
	Unit   string            `yaml:"unit,omitempty"`
	Rename map[string]string `yaml:"rename,omitempty"`
	Prefix string            `yaml:"prefix,omitempty"`
}

// Validate implements the loader's check.
func (s *ETD) Validate() error {
	if !slices.Contains([]string{"", "kwh", "kw"}, strings.ToLower(s.Unit)) {
		return errors.New("the unit is kWh or kW")
	}
	_, err := query.ParseTable(s.Table)
	return err
}

// Fetch implements Source.
func (s *ETD) Fetch(_ context.Context, r *Request) (series Series, err error) {
	d, err := r.Dataset()
	if err != nil {
		return series, err
	}
	// A stamp may be up to a step after the start of its period.
	clock := time.Duration(d.Clock)
	q := query.Query{Columns: s.Columns, Where: s.Where, Metadata: s.WithMetadata, Weather: s.WithWeather, Period: data.Period{First: r.Start.Add(clock), Last: r.End.Add(clock + time.Hour)}}
	if q.Table, err = query.ParseTable(s.Table); err != nil {
		return series, err
	} else if q.Table == data.Calculated && q.Columns == nil {
		q.Columns = data.ResampledColumns()
	}
	scan, err := d.Scan(q)
	if err != nil {
		return series, err
	} else if scan.Empty() {
		return series, fmt.Errorf("%s has no rows from %v to %v that match", q.Table, r.Start, r.End)
	}
	for _, note := range scan.Notes() {
		r.Note(note)
	}
	stored := slices.DeleteFunc(slices.Clone(scan.Fields), func(f store.Field) bool { return data.IsKey(f.Name) })
	names, err := renamed(stored, s.Rename)
	for i, field := range stored {
		c := &frame.Column{Name: prefixed(s.Prefix, names[i]), Kind: kindOf(field.Kind)}
		if data.Describe(field.Name).PerStep() && !s.inPower(field.Name) {
			c.Nature = frame.Amount
		}
		series.Fields = append(series.Fields, c)
	}
	path, _ := d.Folders.TablePath(q.Table)
	r.Input(map[bool]string{true: d.Folders.IndexPath(), false: path}[q.Table == query.Mapped])
	for i, h := range scan.Homes() {
		key := frame.Key{{Name: data.ProjectID, Value: strconv.FormatInt(h.Project, 10)}}
		id := h.Project
		if !query.IsProjectTable(q.Table) {
			key = append(key, frame.KeyPart{Name: data.HouseholdID, Value: strconv.FormatInt(h.ID, 10)})
			id = h.ID
		}
		series.Parts = append(series.Parts, Part{key, func(context.Context) ([]*frame.Column, error) {
			columns, err := scan.Read(i, append([]store.Field{{Name: data.ReadingDate, Kind: store.Time}}, stored...))
			if err != nil {
				return nil, err
			}
			selection, err := d.Select(q.Table, id)
			if err != nil {
				return nil, err
			}
			stamps := columns[0].Stamps()
			step := selection.Grid.Step
			// The resampled tables have the starts of their periods, and the others the ends.
			toStart := -step
			if _, resampled := query.IntervalOf(q.Table); resampled {
				toStart = query.IntervalOffset(step, selection.Bins())
			}
			for row := range stamps {
				stamps[row] = stamps[row].Add(toStart - clock)
				if row > 0 && stamps[row] <= stamps[row-1] {
					return nil, fmt.Errorf("%s is not in order of time at row %d; the combine stage makes a table that is", q.Table, row+1)
				}
			}
			return s.convert(series.Fields, stored, columns[1:], stamps, step), nil
		}})
	}
	return series, err
}

func (s *ETD) inPower(name string) bool {
	v := data.Describe(name)
	return strings.EqualFold(s.Unit, "kW") && v.PerStep() && v.Unit == data.KWh
}

func renamed(fields []store.Field, rename map[string]string) (names []string, err error) {
	for _, field := range fields {
		names = append(names, field.Name)
	}
	old := slices.Clone(names)
	for from, to := range rename {
		at, err := (&ingest.Table{Header: old}).Column(from, data.Canonical(from))
		if err != nil {
			return old, fmt.Errorf("rename: %w", err)
		}
		names[at] = to
	}
	return names, nil
}

func (s *ETD) convert(fields []*frame.Column, stored []store.Field, read []*store.Column, stamps []data.Stamp, step time.Duration) (columns []*frame.Column) {
	for i, from := range read {
		c := *fields[i]
		texts := words{}
		c.Stamps = stamps
		c.Step = step
		c.Values = from.Floats()
		if from.Kind != store.Float {
			c.Values = data.Nulls(from.Len())
		}
		for row := 0; row < from.Len() && from.Kind != store.Float; row++ {
			switch {
			case from.IsNull(row):
			case c.Kind == store.Text:
				c.Values[row] = texts.number(from.Text(row))
			case c.Kind == store.Time:
				c.Values[row] = frame.Seconds(from.Stamps()[row])
			default:
				c.Values[row] = float64(from.Ints()[row])
			}
		}
		if s.inPower(stored[i].Name) {
			for row, perHour := 0, 1/step.Hours(); row < len(c.Values); row++ {
				c.Values[row] = data.Round12(c.Values[row] * perHour)
			}
		}
		c.Words, columns = texts.list, append(columns, &c)
	}
	return columns
}
